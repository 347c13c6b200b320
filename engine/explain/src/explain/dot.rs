//! The e-graph around some sites, for Graphviz.

use super::decision::Decision;
use crate::words::Words;
use egg::Id;
use indexmap::IndexMap;
use lds_llvm::Ir;
use lds_llvm::Listing;
use lds_model::ir::Value;
use lds_model::plan::Effect;
use lds_model::{TypeId, types::TypeKind};
use lds_rewrite::analysis::Analysis;
use lds_rewrite::graph::{Head, Node, Site, Verdict};
use lds_rewrite::input::VariableId;

/// How far from a site to go, and the most classes to draw.
const MAX_DEPTH: u32 = 5;
const MAX_CLASSES: usize = 200;

/// Draws the classes of the decisions' sites, with the ways to replace them and what those compute.
/// A dashed box is a class; the ways that were chosen are green.
pub fn dot(analysis: &Analysis, ir: &Ir, listing: &Listing, decisions: &[Decision]) -> String {
    let (lineage, listing) = (analysis.state().pass.lineage.as_deref(), &*analysis.own_listing(listing));
    let (graph, words) = (&analysis.graph, Words::new(analysis.state().input.module, ir, listing, lineage));
    let mut depths = IndexMap::<Id, u32>::new();
    let mut roots = decisions.iter().flat_map(|decision| classes_of(analysis, decision));
    let (mut boxes, mut edges) = (String::new(), String::new());
    for next in 0.. {
        // One site is finished before the next begins, so that the limit cuts off whole sites.
        if next == depths.len() && next < MAX_CLASSES {
            depths.extend(roots.find(|root| !depths.contains_key(root)).map(|root| (root, 0)));
        }
        let Some((&class, &depth)) = depths.get_index(next) else { break };
        boxes += &format!("  subgraph cluster_{class} {{\n");
        for (index, node) in graph[class].iter().filter(|node| !is_index(node)).enumerate() {
            let label =
                label(analysis, node, &words).replace('`', "").replace('\\', r"\\").replace('"', "\\\"");
            boxes += &format!("    n{class}_{index} [label=\"{label}\"{}];\n", style(analysis, node));
            for child in operands(node).iter().map(|&child| graph.find(child)) {
                if depths.contains_key(&child) || depth < MAX_DEPTH && depths.len() < 2 * MAX_CLASSES {
                    depths.entry(child).or_insert(depth + 1);
                    let head =
                        if child == class { String::new() } else { format!(" [lhead=cluster_{child}]") };
                    edges += &format!("  n{class}_{index} -> n{child}_0{head};\n");
                }
            }
        }
        boxes += "  }\n";
    }
    let style = "compound=true; graph [style=\"dashed,rounded\"]; node [shape=box, style=rounded];";
    format!("digraph egraph {{\n  {style}\n{boxes}{edges}}}\n")
}

fn classes_of(analysis: &Analysis, decision: &Decision) -> Vec<Id> {
    let state = analysis.state();
    let found = decision.origin.map(|origin| &state.matches[origin]);
    let mut sites: Vec<_> = found.iter().flat_map(|found| found.uses.iter().copied()).collect();
    if let Some(Verdict::Fired(id)) = found.map(|found| found.verdict) {
        sites.extend(state.firings[id as usize].actions.iter().filter_map(|action| action.site()));
        sites.extend(&analysis.problem.firings[id as usize].claims);
    }
    let void = (0..state.types.count()).map(TypeId::new).find(|&ty| state.types[ty].kind == TypeKind::Void);
    let sites = sites.into_iter().filter_map(|site| Some(Node::new(Head::Site(site), void?, [])));
    let inst = decision
        .inst
        .map(|inst| Node::new(Head::Input(Value::Inst(inst)), state.input.module.insts[inst].ty, []));
    inst.into_iter().chain(sites).filter_map(|node| analysis.graph.lookup(node)).collect()
}

fn label(analysis: &Analysis, node: &Node, words: &Words) -> String {
    let state = analysis.state();
    let variable = |id: VariableId| words.symbol(&state.variables[id].name);
    match &node.head {
        &Head::Input(Value::Inst(inst)) => words.inst(inst),
        &Head::Input(value) => words.value(value),
        Head::Int(value) => value.to_string(),
        &Head::Variable(id) => variable(id),
        Head::Late(_) => "a number from the layout".into(),
        Head::Table(_) => "a table".into(),
        Head::KernelId => "kernel_id".into(),
        Head::ByKernel(_) => "by_kernel".into(),
        &Head::Pure(op) => <&str>::from(op).into(),
        &Head::Compare(predicate) => format!("icmp {}", <&str>::from(predicate)),
        &Head::Inst(op) => op.into(),
        Head::Effect(effect, _) => match &**effect {
            Effect::Intrinsic(name) => name.to_string(),
            other => first_word(other),
        },
        &Head::Way(firing, _) => format!("rule {}", state.rule_name(firing)),
        &Head::Site(site) => match *state.site(site) {
            Site::Uses { variable: id, function, .. } => {
                format!("site: {} in {}", variable(id), words.function(function))
            }
            Site::Inst(inst) => format!("site: {}", words.inst(inst)),
            Site::Operand(inst, index) => format!("site: operand {index} of {}", words.inst(inst)),
            ref other => format!("site: {}", first_word(other)),
        },
        other => first_word(other),
    }
}

fn style(analysis: &Analysis, node: &Node) -> &'static str {
    match node.head {
        Head::Way(id, _) if analysis.solution.chosen[id as usize] => ", style=filled, fillcolor=palegreen",
        Head::Way(..) => ", style=filled, fillcolor=gray90",
        Head::Site(_) => ", style=filled, fillcolor=lightblue",
        _ => "",
    }
}

/// Whether a node only serves to find instructions by their operation.
fn is_index(node: &Node) -> bool {
    matches!(node.head, Head::AnyOperands(_))
}

/// A node's children, without an instruction's site and function.
fn operands(node: &Node) -> &[Id] {
    &node.children[if matches!(node.head, Head::Inst(_)) { 2 } else { 0 }..]
}

/// The name of an enum's variant, in lower case.
fn first_word(variant: &impl std::fmt::Debug) -> String {
    format!("{variant:?}").chars().take_while(char::is_ascii_alphabetic).collect::<String>().to_lowercase()
}
