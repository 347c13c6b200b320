//! What rules call an instruction, and what kind of work it is.

use lds_model::intrinsics::Meaning;
use lds_model::ir::{Detail, Module, Op};
use lds_model::types::{TypeKind, Types};
use lds_model::{InstId, TypeId};

/// The name by which patterns know an instruction.
pub fn op_name(module: &Module, inst: InstId) -> &'static str {
    match module.insts[inst].operation.op {
        Op::GetElementPtr => "offset",
        Op::AddrSpaceCast => "cast",
        Op::Call => match module.meaning(inst) {
            Some(Meaning::Memcpy { inline: false }) => "memcpy",
            Some(Meaning::Memmove) => "memmove",
            Some(Meaning::Memset { inline: false }) => "memset",
            _ => "call",
        },
        op => op.into(),
    }
}

/// Whether an instruction may touch memory or synchronise.
pub fn has_effects(module: &Module, inst: InstId) -> bool {
    let operation = &module.insts[inst].operation;
    matches!(operation.op, Op::Call | Op::Fence | Op::Other)
        || matches!(operation.detail, Detail::Memory { .. })
}

/// The instructions for an operation on two integers, the second of which may be a known number.
pub fn price_of(op: Op, second: Option<i64>) -> u64 {
    match (op, second) {
        (Op::UDiv | Op::URem, Some(divisor)) if divisor.count_ones() == 1 => 1,
        (Op::UDiv | Op::SDiv, Some(_)) => 3,
        (Op::URem | Op::SRem, Some(_)) => 5,
        (Op::UDiv | Op::SDiv | Op::URem | Op::SRem, None) => 20,
        (Op::Trunc | Op::Freeze | Op::BitCast | Op::PtrToInt | Op::IntToPtr, _) => 0,
        _ => 1,
    }
}

/// The widest value that is taken apart or put together.
pub const MAX_RAW_BITS: u32 = 2048;

/// The width of a type whose values are nothing but their bytes.
pub fn raw_bits(types: &Types, ty: TypeId) -> Option<u32> {
    let (element, length) = match types[ty].kind {
        TypeKind::Vector { element, length } if types.space(element).is_none() => (element, length),
        _ => (ty, 1),
    };
    let is_whole = match &types[element].kind {
        TypeKind::Int(bits) => bits.is_multiple_of(8),
        TypeKind::Float(_) | TypeKind::Pointer(..=lds_model::types::space::PRIVATE) => true,
        TypeKind::Other(name) => name == "bfloat",
        _ => false,
    };
    let bits = u32::try_from(types[element].store_size.saturating_mul(length.saturating_mul(8))).ok();
    bits.filter(|&bits| is_whole && bits <= MAX_RAW_BITS)
}
