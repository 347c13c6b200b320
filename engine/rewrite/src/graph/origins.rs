//! Which variables' addresses a term or a value of the input comes from.

use super::node::Head;
use super::state::{Interned, State};
use crate::input::{VariableId, is_unplaced};
use egg::Id;
use lds_model::GlobalId;
use lds_model::ir::{Inst, Module, Op, Value};
use lds_solver::{Late, LateId};
use rustc_hash::FxHashSet;

/// The variables from whose addresses a term is computed.
pub fn of_term(state: &State, term: Id) -> Vec<VariableId> {
    let (mut found, mut work, mut seen) = (Vec::new(), vec![term], FxHashSet::default());
    while let Some(term) = work.pop() {
        let node = state.term(term);
        match node.head {
            Head::Variable(variable) => found.push(variable),
            Head::Late(late) => found.extend(addressed(&state.late, late)),
            Head::Input(value) => {
                let globals = of_value(state.input.module, value);
                found.extend(globals.iter().filter_map(|global| state.variable_of.get(global)));
            }
            _ => work.extend(node.children.iter().filter(|&&child| seen.insert(child))),
        }
    }
    found
}

/// The variables whose addresses a late integer adds up.
fn addressed(all: &Interned<Late>, late: LateId) -> Vec<VariableId> {
    let (mut found, mut work) = (Vec::new(), vec![late]);
    while let Some(late) = work.pop() {
        match &all[late as usize] {
            &Late::Address(variable, _) => found.push(VariableId(variable)),
            &Late::Binary(_, a, b) => work.extend([a, b]),
            Late::Fold(_, items) => work.extend(items),
            _ => {}
        }
    }
    found
}

/// The unplaced variables that a constant holds, or that a pointer is derived from.
pub fn of_value(module: &Module, value: Value) -> Vec<GlobalId> {
    let (mut work, mut seen) = (vec![value], FxHashSet::from_iter([value]));
    while let Some(value) = work.pop() {
        if let Value::Inst(inst) = value
            && let Inst { ty, operation, .. } = &module.insts[inst]
            && module.types.space(*ty).is_some()
            && operation.op != Op::Load
        {
            work.extend(operation.operands.iter().filter(|&&operand| seen.insert(operand)));
        }
    }
    let globals = module
        .leaves(seen)
        .into_iter()
        .filter_map(|leaf| if let Value::Global(global) = leaf { Some(global) } else { None });
    globals.filter(|&global| is_unplaced(&module.globals[global])).collect()
}
