//! LLVM's integer operations on values of at most 64 bits, which are kept sign-extended.

use lds_model::ir::{Detail, Op, Operation};

/// The low `bits` bits of `value`, sign-extended.
pub(crate) fn wrap(value: i128, bits: u32) -> i64 {
    ((value << (128 - bits)) >> (128 - bits)) as i64
}

/// The low `bits` bits of `value`.
pub(crate) fn unsigned(value: i64, bits: u32) -> i128 {
    i128::from(value) & ((1 << bits) - 1)
}

/// Whether the operation promises not to wrap as (signed, unsigned). A disjoint `or` is such an `add`.
pub(crate) fn no_wrap(operation: &Operation) -> (bool, bool) {
    match operation.detail {
        Detail::Flags { no_signed_wrap, no_unsigned_wrap, disjoint } => {
            (no_signed_wrap || disjoint, no_unsigned_wrap || disjoint)
        }
        _ => (false, false),
    }
}

/// The result of a binary operation or a comparison on `bits` bits; `None` if it is poison or undefined.
pub(crate) fn fold(operation: &Operation, a: i64, b: i64, bits: u32) -> Option<i64> {
    let (sa, sb, ua, ub) = (i128::from(a), i128::from(b), unsigned(a, bits), unsigned(b, bits));
    let shift = u32::try_from(ub).ok().filter(|&shift| shift < bits);
    let (as_signed, as_unsigned) = match (operation.op, &operation.detail) {
        (Op::ICmp, &Detail::Compare(predicate)) => return Some(-i64::from(predicate.holds(a, b))),
        (Op::Or, Detail::Flags { disjoint: true, .. }) if a & b != 0 => return None,
        (Op::Add, _) => (sa + sb, ua + ub),
        (Op::Sub, _) => (sa - sb, ua - ub),
        (Op::Mul, _) => (sa * sb, ua.saturating_mul(ub)),
        (Op::Shl, _) => (sa << shift?, ua << shift?),
        (Op::And, _) => return Some(a & b),
        (Op::Or, _) => return Some(a | b),
        (Op::Xor, _) => return Some(a ^ b),
        (Op::LShr, _) => return Some(wrap(ua >> shift?, bits)),
        (Op::AShr, _) => return Some(a >> shift?),
        (Op::UDiv, _) => return Some(wrap(ua.checked_div(ub)?, bits)),
        (Op::URem, _) => return Some(wrap(ua.checked_rem(ub)?, bits)),
        (Op::SDiv, _) => return Some(wrap(sa.checked_div(sb)?, bits)),
        (Op::SRem, _) => return Some(wrap(sa.checked_rem(sb)?, bits)),
        _ => return None,
    };
    let (result, (no_signed_wrap, no_unsigned_wrap)) = (wrap(as_signed, bits), no_wrap(operation));
    let is_poison = no_signed_wrap && i128::from(result) != as_signed
        || no_unsigned_wrap && unsigned(result, bits) != as_unsigned;
    (!is_poison).then_some(result)
}

/// The low `bits` bits.
pub(crate) fn mask(bits: u32) -> u64 {
    u64::MAX.checked_shr(64 - bits.min(64)).unwrap_or(0)
}
