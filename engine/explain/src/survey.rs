//! What rules can see in a module, and where their patterns match.

use lds_dsl::builtins::{Builtin, Kind};
use lds_model::InstId;
use lds_model::ir::Module;
use lds_model::ir::{Op, Role};
use lds_rewrite::analysis::Analysis;
use lds_rewrite::eval::{Eval, Val};
use lds_rewrite::graph::Verdict;
use serde_json::{Map, Value, json};

/// A match that meets its rule's conditions.
#[derive(Clone, Debug)]
pub struct Found {
    /// Each name that the pattern binds, and what it is bound to.
    pub bindings: Vec<(String, Bound)>,
}

/// What a name in a pattern stands for.
#[derive(Clone, Debug)]
pub enum Bound {
    /// An instruction.
    Inst(InstId),
    /// A variable or a function, by its symbol.
    Symbol(String),
    /// A constant.
    Int(i64),
    /// Any other value of the input.
    Value(lds_model::ir::Value),
}

/// The value of every field and every one-argument fact, for each kernel, variable, alloca, and function
/// with LDS. It asks the evaluator, so it shows just what a rule would get.
pub fn facts(analysis: &mut Analysis) -> Value {
    let input = analysis.state().input.clone();
    let module: &Module = input.module;
    let kernels = input.kernels.iter().map(|kernel| Val::Function(kernel.function)).collect();
    let variables = analysis.state().reached_variables().map(Val::Variable).collect();
    let mut functions: Vec<_> = input.unplaced_uses().map(|used| used.function).collect();
    functions.sort();
    functions.dedup();
    let functions = functions
        .into_iter()
        .filter(|&id| module.functions[id].role != Role::Kernel)
        .map(Val::Function)
        .collect();
    let insts = input.kernels.iter().flat_map(|kernel| module.functions[kernel.function].inst_ids());
    let allocas =
        insts.filter(|&inst| module.insts[inst].operation.op == Op::Alloca).map(Val::Inst).collect();

    let mut eval = Eval::new(&mut analysis.graph, &[], &Vec::new(), &[]);
    let sections: [(&str, Vec<Val>); 4] =
        [("kernels", kernels), ("variables", variables), ("functions", functions), ("allocas", allocas)];
    sections
        .into_iter()
        .map(|(name, items)| (name, items.iter().map(|item| describe(&mut eval, item)).collect::<Value>()))
        .collect()
}

/// The matches that meet their rule's conditions, in the module's order.
pub fn found(analysis: &Analysis) -> Vec<Found> {
    let state = analysis.state();
    let bound = |value: &Val| match *value {
        Val::Inst(inst) => Some(Bound::Inst(inst)),
        Val::Int(value) => Some(Bound::Int(value)),
        Val::Term(term) => analysis.graph[term.class].iter().find_map(|node| match node.head {
            lds_rewrite::graph::Head::Input(value) => Some(Bound::Value(value)),
            lds_rewrite::graph::Head::Int(value) => Some(Bound::Int(value)),
            lds_rewrite::graph::Head::Variable(variable) => {
                Some(Bound::Symbol(state.variables[variable].name.clone()))
            }
            _ => None,
        }),
        _ => value.symbol(state).map(|symbol| Bound::Symbol(symbol.to_owned())),
    };
    let fired = state.matches.iter().filter(|found| matches!(found.verdict, Verdict::Fired(_)));
    let named = |found: &lds_rewrite::graph::Match| {
        let locals = &state.rules.rules[found.rule].locals;
        let bindings = found
            .bindings
            .iter()
            .filter_map(|(local, value)| Some((locals[*local].name.clone(), bound(value)?)));
        Found { bindings: bindings.collect() }
    };
    fired.map(named).collect()
}

/// An object with each fact that takes `subject` as its only argument.
fn describe(eval: &mut Eval, subject: &Val) -> Value {
    let types: &[&str] = match *subject {
        Val::Variable(_) => &["lds"],
        Val::Function(function) if eval.graph.analysis.input.kernel_id(function).is_some() => {
            &["function", "kernel"]
        }
        Val::Function(_) => &["function"],
        Val::Inst(_) => &["inst"],
        Val::Access(_) => &["access"],
        _ => &["index"],
    };
    let mut facts = Map::new();
    for &builtin in
        Builtin::ALL.iter().filter(|builtin| matches!(builtin.kind(), Kind::Fact | Kind::Settable))
    {
        let (head, result) = builtin.signature().split_once(" -> ").unwrap_or_default();
        let call = || head.strip_suffix(')')?.split_once('(').map(|(name, ty)| (ty, name));
        let name =
            head.split_once('.').or_else(call).filter(|(ty, _)| types.contains(ty)).map(|(_, name)| name);
        // Run-time values and lists of bare instructions say nothing without the IR beside them.
        if let Some(name) = name.filter(|_| !matches!(result, "value" | "site" | "[inst]"))
            && let Ok(value) = eval.builtin(builtin, std::slice::from_ref(subject), Default::default())
        {
            facts.insert(name.to_owned(), plain(eval, &value));
        }
    }
    facts.into()
}

fn plain(eval: &mut Eval, value: &Val) -> Value {
    let state = &eval.graph.analysis;
    match value {
        Val::Int(value) => json!(value),
        Val::Bool(value) => json!(value),
        Val::String(text) => json!(**text),
        &Val::Inst(inst) => json!(format!(
            "{} in {}",
            lds_rewrite::input::op_name(state.input.module, inst),
            value.symbol(state).unwrap_or("")
        )),
        Val::Variable(_) | Val::Function(_) => json!(value.symbol(state)),
        Val::Map(entries) => entries.iter().cloned().collect(),
        Val::List(list) => list.iter().map(|item| plain(eval, &item)).collect(),
        Val::Access(_) | Val::Index(..) => describe(eval, value),
        _ => json!(value.describe(state)),
    }
}
