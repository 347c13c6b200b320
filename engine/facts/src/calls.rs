//! What a call instruction can call, and whose address is taken.

use crate::query::{arguments, constant, is_cast, is_used_list, space_of};
use crate::references::{Reference, References};
use lds_model::intrinsics::Meaning;
use lds_model::ir::{ConstantKind, Function, Linkage, Module, Op, Role, Value};
use lds_model::types::space;
use lds_model::{FunctionId, InstId};
use rustc_hash::FxHashSet;

/// Mnemonics that call; the last two are gfx1250's spellings.
const CALLING_MNEMONICS: [&str; 5] = ["s_swappc", "s_setpc", "s_call", "s_swap_pc", "s_set_pc"];
/// A longer chain of aliases and casts counts as a pointer.
const MAX_ALIAS_CHAIN: usize = 64;

/// The target of a call, as far as its text tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    /// An intrinsic or inline assembly that calls nothing.
    Leaf,
    /// An intrinsic or inline assembly that calls something.
    Opaque,
    /// This function, unless the linker picks another because it is `replaceable`.
    Named {
        function: FunctionId,
        replaceable: bool,
    },
    Pointer,
}

/// The target of `inst`, if it is a call.
pub(crate) fn callee(module: &Module, inst: InstId) -> Option<Callee> {
    let call = &module.insts[inst].operation;
    let &target = call.operands.last().filter(|_| call.op == Op::Call)?;
    if let Some(ConstantKind::Assembly(text)) = constant(module, target) {
        let calls =
            assembly_calls(text) || arguments(call).iter().any(|&value| resolve(module, value).is_some());
        return Some(if calls { Callee::Opaque } else { Callee::Leaf });
    }
    Some(match resolve(module, target) {
        Some((function, _)) if let Some(intrinsic) = module.functions[function].intrinsic() => {
            let is_flat = |&value: &Value| space_of(module, value) == Some(space::FLAT);
            let may_call = !intrinsic.is_known()
                && module.functions[function].attribute("nocallback").is_none()
                && arguments(call).iter().any(is_flat);
            if may_call || intrinsic.meaning == Meaning::Call { Callee::Opaque } else { Callee::Leaf }
        }
        Some((function, replaceable)) => Callee::Named { function, replaceable },
        None => Callee::Pointer,
    })
}

fn assembly_calls(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    CALLING_MNEMONICS.iter().any(|mnemonic| text.contains(mnemonic))
}

/// The function behind aliases and casts, and whether the linker may put another in its place.
fn resolve(module: &Module, mut value: Value) -> Option<(FunctionId, bool)> {
    let mut replaceable = false;
    for _ in 0..MAX_ALIAS_CHAIN {
        value = match value {
            Value::Function(function) => {
                return Some((function, replaceable || is_replaceable(&module.functions[function])));
            }
            Value::Global(global) if module.globals[global].is_alias => {
                replaceable |= module.globals[global].linkage == Linkage::Replaceable;
                module.globals[global].initializer?
            }
            Value::Constant(_) => module.operation(value).filter(|cast| is_cast(cast.op))?.operands[0],
            _ => return None,
        };
    }
    None
}

/// Whether the function has a body that the linker may swap for another.
pub(crate) fn is_replaceable(function: &Function) -> bool {
    function.linkage == Linkage::Replaceable && !function.is_declaration()
}

/// Whether the function is declared only, and may call back into this module.
pub(crate) fn calls_back(function: &Function) -> bool {
    function.is_declaration() && !function.is_intrinsic() && function.attribute("nocallback").is_none()
}

/// Whether `reference`, which holds a function, does more than call it or keep it alive.
pub(crate) fn takes_address(module: &Module, reference: Reference) -> bool {
    match reference.user {
        Value::Inst(inst) => {
            let is_last = reference.operand as usize + 1 == module.insts[inst].operation.operands.len();
            !(is_last && matches!(callee(module, inst), Some(Callee::Named { .. })))
        }
        Value::Global(global) => !is_used_list(&module.globals[global]),
        _ => true,
    }
}

/// The functions that an unknown call may reach, sorted.
pub(crate) fn address_taken(module: &Module, references: &References) -> Vec<FunctionId> {
    let in_assembly = named_in_assembly(module);
    let is_taken = |&id: &FunctionId| {
        let function = &module.functions[id];
        function.role == Role::Callable
            && !function.is_intrinsic()
            && (in_assembly.binary_search(&id).is_ok()
                || references.outermost(Value::Function(id)).iter().any(|&at| takes_address(module, at)))
    };
    module.function_ids().filter(is_taken).collect()
}

/// The functions whose symbol stands in inline assembly, sorted.
pub(crate) fn named_in_assembly(module: &Module) -> Vec<FunctionId> {
    let texts = module.constants.iter().filter_map(|constant| match &constant.kind {
        ConstantKind::Assembly(text) => Some(text),
        _ => None,
    });
    let words: FxHashSet<&str> =
        texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && !"_.$".contains(c))).collect();
    let is_named = |function: &Function| !function.name.is_empty() && words.contains(function.name.as_str());
    module.function_ids().filter(|&id| is_named(&module.functions[id])).collect()
}
