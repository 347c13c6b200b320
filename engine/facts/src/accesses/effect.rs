//! What an instruction does with a pointer operand.

use crate::query::{arguments, intrinsic, space_of};
use lds_model::InstId;
use lds_model::ir::{Detail, Module, Op, Operation, Value};
use lds_model::types::space;

/// Intrinsics that return their first argument.
const IDENTITIES: [&str; 4] =
    ["launder.invariant.group", "strip.invariant.group", "ssa.copy", "amdgcn.addrspacecast.nonnull"];
/// Intrinsics that neither touch the memory nor keep the pointer. `invariant.start` is not one: its promise
/// would come to cover whatever shares the bytes.
const HARMLESS: [&str; 9] = [
    "lifetime.",
    "assume",
    "donothing",
    "sideeffect",
    "objectsize",
    "fake.use",
    "dbg.",
    "amdgcn.is.shared",
    "amdgcn.is.private",
];

/// How memory is touched.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub size: Option<u64>,
    pub align: u64,
    pub reads: bool,
    pub writes: bool,
    pub dma: bool,
}

/// What becomes of a pointer operand.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Effect {
    /// The result is the same address.
    Same,
    /// The result is that of a `getelementptr` on it.
    Offset,
    /// The result points somewhere into the same object.
    Masked,
    /// The result is this or another operand.
    Merge,
    Touch(Touch),
    Compare,
    Nothing,
    Escape,
}

/// What `user`, an instruction or a constant, does with the pointer that is its `operand`.
pub(crate) fn effect(module: &Module, user: Value, operand: u32) -> Effect {
    let Some(operation) = module.operation(user) else { return Effect::Escape };
    let gives_pointer = space_of(module, user).is_some();
    match (operation.op, operand, user) {
        (Op::AddrSpaceCast | Op::BitCast | Op::Freeze, ..) if gives_pointer => Effect::Same,
        (Op::GetElementPtr, 0, _) if gives_pointer => Effect::Offset,
        (Op::Phi | Op::Select, ..) if gives_pointer => Effect::Merge,
        (Op::Load | Op::AtomicRmw | Op::CmpXchg, 0, _) | (Op::Store, 1, _) => plain(module, operation),
        (Op::ICmp, _, Value::Inst(_)) => Effect::Compare,
        (Op::Call, _, Value::Inst(inst)) => call(module, inst, operand as usize),
        _ => Effect::Escape,
    }
}

fn plain(module: &Module, operation: &Operation) -> Effect {
    let Detail::Memory { ty, align, .. } = operation.detail else { return Effect::Escape };
    let (reads, writes) = (operation.op != Op::Store, operation.op != Op::Load);
    Effect::Touch(Touch { size: Some(module.types[ty].store_size), align, reads, writes, dma: false })
}

fn call(module: &Module, inst: InstId, operand: usize) -> Effect {
    let operation = &module.insts[inst].operation;
    let (Some(name), Detail::Call { aligns, .. }) = (intrinsic(module, inst), &operation.detail) else {
        return Effect::Escape;
    };
    let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let align = aligns.get(operand).copied().unwrap_or(1);
    let touch = |size, reads, writes, dma| Effect::Touch(Touch { size, align, reads, writes, dma });
    let result_size = Some(module.types[module.insts[inst].ty].store_size);
    match operand {
        _ if is(&HARMLESS) => Effect::Nothing,
        _ if operand >= arguments(operation).len() => Effect::Escape,
        0 | 1 if is(&["memcpy.", "memmove.", "memset."]) => {
            let length = operation.operands.get(2).and_then(|&length| module.integer(length));
            touch(length.and_then(|length| length.try_into().ok()), operand == 1, operand == 0, false)
        }
        0 if is(&IDENTITIES) => Effect::Same,
        0 if is(&["ptrmask", "amdgcn.readfirstlane", "amdgcn.readlane"]) && is_same_memory(module, inst) => {
            Effect::Masked
        }
        0 if is(&["amdgcn.ds.read.tr", "amdgcn.ds.load.tr"]) => touch(result_size, true, false, false),
        0 if is(&["amdgcn.ds.append", "amdgcn.ds.consume"]) => touch(result_size, true, true, false),
        1 if is(&["amdgcn."]) && space_of(module, operation.operands[1]) == Some(space::LDS) => {
            // Each lane adds its own offset, so the size is not known.
            let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
            match (has(&[".load.lds", ".load.async.lds", ".to.lds"]), has(&[".from.lds"])) {
                (false, false) => Effect::Escape,
                (writes, reads) => touch(None, reads, writes, true),
            }
        }
        _ => Effect::Escape,
    }
}

/// Whether the call's result is a pointer that means the same in every lane, or stays in its lane.
fn is_same_memory(module: &Module, inst: InstId) -> bool {
    intrinsic(module, inst).is_some_and(|name| name.starts_with("ptrmask"))
        || space_of(module, Value::Inst(inst)) == Some(space::LDS)
}
