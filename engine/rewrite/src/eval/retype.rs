//! Whether the pointers derived from one can all move to another address space.

use crate::input::Input;
use crate::input::op_name;
use lds_model::InstId;
use lds_model::intrinsics::Meaning;
use lds_model::ir::{ConstantKind, Value};
use lds_model::types::space;
use rustc_hash::FxHashSet;

/// True if every derived pointer is only offset, merged with its like, compared, cast to flat or accessed.
/// Anything else could depend on the space: a cast back, `is.private`, a call.
pub(super) fn is_retypable(input: &Input, root: InstId) -> bool {
    let module = input.module;
    let space_of = |inst: InstId| module.types.space(module.insts[inst].ty);
    let (mut derived, mut work, mut merges) = (FxHashSet::from_iter([root]), vec![root], Vec::new());
    while let Some(pointer) = work.pop() {
        for &user in input.facts.users(pointer) {
            let operands = &module.insts[user].operation.operands;
            let is_at = |index: usize| operands.get(index) == Some(&Value::Inst(pointer));
            let name = op_name(module, user);
            match name {
                "load" | "memcpy" | "memmove" | "memset" => {}
                "store" if !is_at(0) => {}
                "atomicrmw" | "cmpxchg" if !is_at(1) && !is_at(2) => {}
                "call" if module.meaning(user) == Some(Meaning::Lifetime) => {}
                "offset" if space_of(user).is_some() => work.extend(derived.insert(user).then_some(user)),
                "cast" if space_of(user) == Some(space::FLAT) => {
                    work.extend(derived.insert(user).then_some(user))
                }
                "phi" | "select" | "icmp" => {
                    // A flat pointer means the same wherever it points.
                    merges.extend(
                        (space_of(pointer) != Some(space::FLAT))
                            .then_some(&operands[usize::from(name == "select")..]),
                    );
                    work.extend((name != "icmp" && derived.insert(user)).then_some(user));
                }
                _ => return false,
            }
        }
    }
    let moves = |&operand: &Value| match operand {
        Value::Inst(inst) => derived.contains(&inst),
        Value::Constant(constant) => matches!(module.constants[constant].kind, ConstantKind::Undefined),
        _ => false,
    };
    space_of(root).is_some() && merges.into_iter().flatten().all(moves)
}
