//! What an instruction does with a pointer operand.

use crate::query::{arguments, constant, is_cast, space_of};
use lds_model::InstId;
use lds_model::intrinsics::{Meaning, PointerUse, Size};
use lds_model::ir::{ConstantKind, Detail, Module, Op, Operation, Value};
use lds_model::types::space;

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
    /// The result is its address as an integer.
    Integer,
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
        (Op::PtrToInt, ..) => Effect::Integer,
        (Op::Call, _, Value::Inst(inst)) => call(module, inst, operand),
        _ => Effect::Escape,
    }
}

fn plain(module: &Module, operation: &Operation) -> Effect {
    let Detail::Memory { ty, align, .. } = operation.detail else { return Effect::Escape };
    let (reads, writes) = (operation.op != Op::Store, operation.op != Op::Load);
    Effect::Touch(Touch { size: Some(module.types[ty].store_size), align, reads, writes, dma: false })
}

fn call(module: &Module, inst: InstId, operand: u32) -> Effect {
    let operation = &module.insts[inst].operation;
    let (Some(intrinsic), Detail::Call { aligns, .. }) = (module.intrinsic(inst), &operation.detail) else {
        return Effect::Escape;
    };
    if operand as usize >= arguments(operation).len() {
        let only_marks = matches!(intrinsic.meaning, Meaning::Assume | Meaning::Marker);
        return if only_marks { Effect::Nothing } else { Effect::Escape };
    }
    match intrinsic.pointer(operand) {
        PointerUse::Access(touch) => Effect::Touch(Touch {
            size: match touch.size {
                Size::OfResult => Some(module.types[module.insts[inst].ty].store_size),
                Size::Argument(at) => {
                    module.integer(operation.operands[at as usize]).and_then(|length| length.try_into().ok())
                }
                _ => None,
            },
            align: aligns.get(operand as usize).copied().unwrap_or(1).max(touch.align),
            reads: touch.reads,
            writes: touch.writes,
            dma: touch.is_async,
        }),
        PointerUse::Returned => Effect::Same,
        PointerUse::Masked if space_of(module, Value::Inst(inst)).is_some() => Effect::Masked,
        // Only an LDS pointer means the same in every lane.
        PointerUse::Broadcast if space_of(module, Value::Inst(inst)) == Some(space::LDS) => Effect::Masked,
        PointerUse::Inspected => Effect::Nothing,
        _ => Effect::Escape,
    }
}

/// The operands through which `inst` touches memory.
pub(crate) fn touches(module: &Module, inst: InstId) -> impl Iterator<Item = (u32, Touch)> {
    let operation = &module.insts[inst].operation;
    let operands = match operation.op {
        Op::Load | Op::Store | Op::AtomicRmw | Op::CmpXchg => &operation.operands[..],
        _ => arguments(operation),
    };
    let pointers = (0..).zip(operands).filter(|&(_, &value)| space_of(module, value).is_some());
    pointers.filter_map(move |(operand, _)| match effect(module, Value::Inst(inst), operand) {
        Effect::Touch(touch) => Some((operand, touch)),
        _ => None,
    })
}

/// The two pointers, if `value` is the difference of their addresses in one address space.
pub(crate) fn subtracted(module: &Module, value: Value) -> Option<[Value; 2]> {
    let sub = module.operation(value).filter(|sub| sub.op == Op::Sub)?;
    let pointer =
        |at: usize| Some(module.operation(sub.operands[at]).filter(|it| it.op == Op::PtrToInt)?.operands[0]);
    let (a, b) = (pointer(0)?, pointer(1)?);
    (module.type_of(a) == module.type_of(b)).then_some([a, b])
}

/// Whether a comparison with `pointer` says nothing of where an object is.
pub(crate) fn is_null(module: &Module, pointer: Value) -> bool {
    matches!(constant(module, pointer), Some(ConstantKind::Zero)) || is_nowhere(module, pointer)
}

/// Whether no access may go through `pointer`. `ptr addrspace(3) null` is not such a one: it is address 0.
pub(crate) fn is_nowhere(module: &Module, pointer: Value) -> bool {
    let is_flat_null = |value| {
        matches!(constant(module, value), Some(ConstantKind::Zero))
            && space_of(module, value) == Some(space::FLAT)
    };
    match constant(module, pointer) {
        Some(ConstantKind::Undefined) => true,
        Some(ConstantKind::Expression(cast)) => is_cast(cast.op) && is_flat_null(cast.operands[0]),
        _ => is_flat_null(pointer),
    }
}
