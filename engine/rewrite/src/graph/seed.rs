//! Puts into the e-graph what the rules can match, and no more.

use super::build::Build;
use super::ids::{Kernels, SiteId};
use super::node::{Head, Node};
use super::state::{Graph, Site};
use crate::input::{Origin, VariableId, initial_value, op_name};
use crate::pass::Part;
use egg::Id;
use lds_dsl::checked::{ClauseKind, Pattern, PatternKind, RuleSet, Type};
use lds_model::ir::{ConstantKind, Detail, Module, Op, Operation, Role, Value};
use lds_model::types::{TypeKind, space};
use lds_model::{FunctionId, InstId};
use rustc_hash::FxHashSet;

/// The kinds of fact and instruction that some clause asks for.
#[derive(Default)]
pub struct Wanted<'r> {
    variables: bool,
    functions: bool,
    reached: bool,
    /// Operations at the root of a clause, and whether only in kernels. `None` is any.
    roots: Vec<(Option<&'r str>, bool)>,
    /// Operations anywhere in a pattern.
    operations: FxHashSet<&'r str>,
}

impl<'r> Wanted<'r> {
    pub fn by(rules: &'r RuleSet, parts: &[Part]) -> Self {
        let mut wanted = Self::default();
        let present = rules.rules.iter().zip(parts).filter(|(_, part)| **part != Part::Absent);
        for (rule, clause) in
            present.flat_map(|(rule, _)| rule.clauses.iter().map(move |clause| (rule, clause)))
        {
            match &clause.kind {
                ClauseKind::Variable(_) => wanted.variables = true,
                ClauseKind::Function(_) => wanted.functions = true,
                ClauseKind::Reached { .. } => wanted.reached = true,
                ClauseKind::Use { .. } | ClauseKind::Item { .. } => {}
                ClauseKind::Instruction { pattern, function } => {
                    if let PatternKind::Operation { op, .. } = &pattern.kind {
                        let in_kernel = function.is_some_and(|local| rule.locals[local].ty == Type::Kernel);
                        wanted.roots.push((op.as_deref(), in_kernel));
                    }
                    wanted.note_operations(pattern);
                }
            }
        }
        wanted
    }

    fn note_operations(&mut self, pattern: &'r Pattern) {
        if let PatternKind::Operation { op, operands, .. } = &pattern.kind {
            self.operations.extend(op.as_deref());
            operands.iter().flatten().for_each(|operand| self.note_operations(operand));
        }
    }

    /// Whether rules can match in a kernel that has no LDS.
    pub fn sees_all_kernels(&self) -> bool {
        self.functions || !self.roots.is_empty()
    }

    /// Adds the input's variables, functions and instructions.
    pub fn seed(&self, graph: &mut Graph) {
        let input = graph.analysis.input.clone();
        for used in input.unplaced_uses().filter(|used| !used.reachers.is_empty()) {
            let state = &mut graph.analysis;
            let known = state.variable_of.get(&used.variable).copied();
            let variable = known.unwrap_or_else(|| state.add_variable(input.variable(used.variable)));
            if initial_value(input.module, used.variable).is_some() {
                state.site_id(Site::Initializer(variable));
            }
            add_uses(graph, variable, used.function, None, used.reachers.clone());
        }
        self.announce_variables(graph, 0);
        // No clause matches these, but `named_variables` lists them.
        for used in input.unplaced_uses().filter(|used| input.facts.call_graph_reached(used.function)) {
            if !graph.analysis.variable_of.contains_key(&used.variable) {
                graph.analysis.add_variable(input.variable(used.variable));
            }
        }
        let mut roots = Vec::new();
        for id in input.module.function_ids() {
            let function = &input.module.functions[id];
            let is_kernel = function.role == Role::Kernel;
            if function.is_declaration() {
                continue;
            }
            if self.functions {
                let function = leaf(graph, Value::Function(id));
                fact(graph, Head::IsFunction, [function]);
            }
            let here = || self.roots.iter().filter(|&&(_, in_kernel)| is_kernel || !in_kernel);
            if here().next().is_some() {
                let is_root = |&inst: &InstId| {
                    here().any(|&(op, _)| op.is_none_or(|op| op == op_name(input.module, inst)))
                };
                roots.extend(function.inst_ids().filter(is_root).map(Value::Inst));
            }
        }
        expand(graph, roots, &|op| self.operations.contains(op));
    }

    /// Lets `v: lds` clauses see the variables from index `first` on.
    pub fn announce_variables(&self, graph: &mut Graph, first: usize) {
        for variable in (first..graph.analysis.variables.len()).map(VariableId::new) {
            if graph.analysis.variables[variable].is_growth {
                continue;
            }
            let class = variable_class(graph, variable);
            if self.variables {
                fact(graph, Head::IsVariable, [class]);
            }
            if self.reached {
                for &kernel in graph.analysis.reachers_of(variable).iter() {
                    let kernel = leaf(graph, Value::Function(kernel));
                    fact(graph, Head::ReachedBy, [class, kernel]);
                }
            }
        }
    }
}

/// Adds a site for a variable's uses in a function, which placing rules can then match.
pub fn add_uses(
    graph: &mut Graph,
    variable: VariableId,
    function: FunctionId,
    maker: Option<u32>,
    reachers: Kernels,
) {
    let state = &mut graph.analysis;
    let site = state.site_id(Site::Uses { variable, function, maker });
    let is_reached = !reachers.is_empty();
    state.reachers.insert(site, reachers);
    // No kernel could hold the variable, so no rule may place it, and the firing that made it is dropped.
    if !is_reached {
        return;
    }
    if maker.is_none_or(|maker| state.variables[variable].origin == Origin::Firing(maker)) {
        state.uses[variable.index()].push(site);
    }
    let children =
        [site_class(graph, site), variable_class(graph, variable), leaf(graph, Value::Function(function))];
    fact(graph, Head::UsedIn, children);
}

/// Adds a node that is no value.
pub fn fact(graph: &mut Graph, head: Head, children: impl IntoIterator<Item = Id>) -> Id {
    let void = graph.analysis.types.void();
    graph.add(Node::new(head, void, children))
}

pub fn site_class(graph: &mut Graph, site: SiteId) -> Id {
    graph.analysis.caches.site_classes.get(site).copied().unwrap_or_else(|| {
        let class = fact(graph, Head::Site(site), []);
        graph.analysis.caches.site_classes.insert(site, class);
        class
    })
}

pub fn variable_class(graph: &mut Graph, variable: VariableId) -> Id {
    let ty = graph.analysis.types.pointer(space::LDS);
    graph.add(Node::new(Head::Variable(variable), ty, []))
}

/// The class of a value of the input. A constant is taken apart, as it may hold a variable's address.
pub fn value_class(graph: &mut Graph, value: Value) -> Id {
    if !matches!(value, Value::Inst(_)) {
        expand(graph, vec![value], &|_| false);
    }
    let class = leaf(graph, value);
    graph.find(class)
}

/// The head of the pure operation that patterns call `name`.
pub fn pure_head(name: &str) -> Option<Head> {
    lds_dsl::builtins::OPERATIONS.iter().find(|&&(known, _, pure)| pure && known == name)?;
    match name {
        "offset" => Some(Head::Offset),
        "cast" => Some(Head::Pure(Op::AddrSpaceCast)),
        name => name.parse().ok().map(Head::Pure),
    }
}

/// An instruction's operands in the order of its pattern.
pub fn pattern_operands(module: &Module, inst: InstId) -> Vec<Value> {
    let Operation { operands, detail, .. } = &module.insts[inst].operation;
    let mut values: Vec<Value> = match (op_name(module, inst), detail) {
        ("call", &Detail::Call { arguments, .. }) => {
            operands.last().into_iter().chain(&operands[..arguments as usize]).copied().collect()
        }
        (_, Detail::Call { .. }) => operands[..3].to_vec(),
        _ => operands.to_vec(),
    };
    values.retain(|&value| module.type_of(value).is_some());
    values
}

fn leaf(graph: &mut Graph, value: Value) -> Id {
    let module = graph.analysis.input.module;
    let ty = module.type_of(value).unwrap_or_else(|| graph.analysis.types.void());
    match value {
        Value::Global(global) if graph.analysis.variable_of.contains_key(&global) => {
            variable_class(graph, graph.analysis.variable_of[&global])
        }
        Value::Constant(constant) => match module.constants[constant].kind {
            ConstantKind::Int(value) => graph.integer(value, ty),
            _ => graph.add(Node::new(Head::Input(value), ty, [])),
        },
        _ => graph.add(Node::new(Head::Input(value), ty, [])),
    }
}

/// Adds the structure of each value, and of its operands as far as they are pure or `is_wanted`.
fn expand(graph: &mut Graph, mut work: Vec<Value>, is_wanted: &dyn Fn(&str) -> bool) {
    let module = graph.analysis.input.module;
    let mut done = FxHashSet::default();
    work.reverse();
    while let Some(value) = work.pop() {
        if !done.insert(value) {
            continue;
        }
        let mut spellings = Vec::new();
        let pure = module.operation(value).and_then(|operation| pure_form(graph, value, operation));
        if let Some(node) = &pure {
            work.extend(module.operation(value).into_iter().flat_map(|operation| &operation.operands));
            spellings.push(graph.add(node.clone()));
        }
        match value {
            Value::Inst(inst) => {
                let name = op_name(module, inst);
                let site = graph.analysis.site_id(Site::Inst(inst));
                let handles =
                    [site_class(graph, site), leaf(graph, Value::Function(module.function_of(inst)))];
                let ty = module.insts[inst].ty;
                spellings.push(graph.add(Node::new(Head::AnyOperands(None), ty, handles)));
                if is_wanted(name) {
                    let operands = pattern_operands(module, inst);
                    let classes = match pure {
                        Some(node) => node.children,
                        None => operands.iter().map(|&operand| leaf(graph, operand)).collect(),
                    };
                    spellings.push(graph.add(Node::new(Head::AnyOperands(Some(name)), ty, handles)));
                    spellings.push(graph.add(Node::new(
                        Head::Inst(name),
                        ty,
                        handles.into_iter().chain(classes),
                    )));
                    work.extend(operands);
                }
            }
            Value::Global(global)
                if module.globals[global].is_alias && module.globals[global].space == space::LDS =>
            {
                work.extend(module.globals[global].initializer);
                spellings.extend(module.globals[global].initializer.map(|aliasee| leaf(graph, aliasee)));
            }
            _ => {}
        }
        for spelling in spellings {
            let class = leaf(graph, value);
            graph.union(class, spelling);
        }
    }
}

/// The node for an operation that is a function of its operands alone.
fn pure_form(graph: &mut Graph, value: Value, operation: &Operation) -> Option<Node> {
    let ty = graph.analysis.input.module.type_of(value)?;
    let Detail::Offset { offset, strides, .. } = &operation.detail else {
        let head = pure_head(if operation.op == Op::AddrSpaceCast { "cast" } else { operation.op.into() })?;
        return Some(Node::new(
            head,
            ty,
            operation.operands.iter().map(|&operand| leaf(graph, operand)).collect::<Vec<_>>(),
        ));
    };
    // The offsets of buffer pointers are narrower than the pointers.
    if !matches!(graph.analysis.types[ty].kind, TypeKind::Pointer(space::FLAT..=space::PRIVATE)) {
        return None;
    }
    let (mut steps, width) = (Vec::new(), graph.offset_type(ty));
    for &(operand, stride) in strides {
        let index = leaf(graph, operation.operands[operand as usize]);
        steps.push(graph.scaled(index, stride, width));
    }
    if *offset != 0 || steps.is_empty() {
        steps.push(graph.integer(*offset, width));
    }
    let last = steps.pop()?;
    let base = leaf(graph, operation.operands[0]);
    let base =
        steps.into_iter().fold(base, |base, step| graph.add(Node::new(Head::Offset, ty, [base, step])));
    Some(Node::new(Head::Offset, ty, [base, last]))
}

/// Lets an access through a flat cast match as an access through the pointer that was cast.
pub fn see_through_casts(graph: &mut Graph) {
    let source = |graph: &Graph, class: Id| {
        let is_flat = graph.analysis.types.space(graph[class].data) == Some(space::FLAT);
        graph[class]
            .iter()
            .find(|node| is_flat && node.head == Head::Pure(Op::AddrSpaceCast))
            .map(|node| node.children[0])
    };
    let mut variants = Vec::new();
    for (class, node) in graph.classes().flat_map(|class| class.iter().map(move |node| (class.id, node))) {
        let addresses: &[usize] = match node.head {
            Head::Inst("load" | "atomicrmw" | "cmpxchg" | "memset") => &[2],
            Head::Inst("store") => &[3],
            Head::Inst("memcpy" | "memmove") => &[2, 3],
            _ => continue,
        };
        let mut forms = vec![node.clone()];
        for &position in addresses {
            if let Some(source) = source(graph, node.children[position]) {
                forms.extend(forms.clone().into_iter().map(|mut form| {
                    form.children[position] = source;
                    form
                }));
            }
        }
        variants.extend(forms.into_iter().skip(1).map(|form| (class, form)));
    }
    for (class, node) in variants {
        let variant = graph.add(node);
        graph.union(class, variant);
    }
    graph.rebuild();
}
