//! A term's value for many work-items at once. Integers are kept without their sign, and one value stands for
//! all. What is poison in LLVM gets some value.

use super::shape::{Expr, Kind, Program, Pure};
use crate::integers::mask;
use lds_model::ir::Op;

/// `value`, which has `bits` bits, with its sign.
pub(crate) fn signed(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

/// The value of one work-item.
pub(crate) fn lane(values: &[u64], index: usize) -> u64 {
    values[index.min(values.len() - 1)]
}

/// Sets `out` to `function` of each work-item's pair.
pub(crate) fn zip(out: &mut Vec<u64>, a: &[u64], b: &[u64], function: impl Fn(u64, u64) -> u64) {
    out.clear();
    match (a, b) {
        (_, &[b]) => out.extend(a.iter().map(|&a| function(a, b))),
        (&[a], _) => out.extend(b.iter().map(|&b| function(a, b))),
        _ => out.extend(a.iter().zip(b).map(|(&a, &b)| function(a, b))),
    }
}

/// Sets `out` to the value of `expr`, unless that depends on more than its inputs' values.
pub(crate) fn compute(program: &Program, expr: &Expr, inputs: &[&[u64]], out: &mut Vec<u64>) -> Option<()> {
    let (bits, from) = (expr.bits, program.exprs[*expr.inputs.first()?].bits);
    let (a, b, all) = (inputs[0], *inputs.get(1).unwrap_or(&inputs[0]), mask(bits));
    let mut each = |function: &dyn Fn(u64, u64, u64) -> u64| {
        let len = inputs.iter().map(|input| input.len()).max().unwrap_or(1);
        out.clear();
        out.extend(
            (0..len).map(|at| function(lane(a, at), lane(b, at), lane(inputs[inputs.len() - 1], at)) & all),
        );
    };
    match expr.kind {
        Kind::Binary(op) => binary(op, a, b, bits, out),
        Kind::DisjointOr => binary(Op::Or, a, b, bits, out),
        Kind::Compare(predicate) => {
            zip(out, a, b, |a, b| predicate.holds(signed(a, from), signed(b, from)).into())
        }
        Kind::Cast { signed: true } => zip(out, a, a, |a, _| signed(a, from) as u64 & all),
        Kind::Cast { signed: false } | Kind::Freeze => zip(out, a, a, |a, _| a & all),
        Kind::Select => each(&|condition, yes, no| if condition != 0 { yes } else { no }),
        Kind::Pure(pure) => each(&|a, b, c| call(pure, [a, b, c], bits)),
        _ => return None,
    }
    Some(())
}

fn binary(op: Op, a: &[u64], b: &[u64], bits: u32, out: &mut Vec<u64>) {
    let (all, sign) = (mask(bits), |value| signed(value, bits));
    let amount = |b: u64| b & u64::from(bits.next_power_of_two() - 1);
    match op {
        Op::Add => zip(out, a, b, |a, b| a.wrapping_add(b) & all),
        Op::Sub => zip(out, a, b, |a, b| a.wrapping_sub(b) & all),
        Op::Mul => zip(out, a, b, |a, b| a.wrapping_mul(b) & all),
        Op::And => zip(out, a, b, |a, b| a & b),
        Op::Or => zip(out, a, b, |a, b| a | b),
        Op::Shl => zip(out, a, b, |a, b| a << amount(b) & all),
        Op::LShr => zip(out, a, b, |a, b| a >> amount(b)),
        Op::AShr => zip(out, a, b, |a, b| (sign(a) >> amount(b)) as u64 & all),
        Op::UDiv => zip(out, a, b, |a, b| a.checked_div(b).unwrap_or(0)),
        Op::URem => zip(out, a, b, |a, b| a.checked_rem(b).unwrap_or(0)),
        Op::SDiv => zip(out, a, b, |a, b| sign(a).checked_div(sign(b)).unwrap_or(0) as u64 & all),
        Op::SRem => zip(out, a, b, |a, b| sign(a).checked_rem(sign(b)).unwrap_or(0) as u64 & all),
        _ => zip(out, a, b, |a, b| a ^ b),
    }
}

fn call(pure: Pure, [a, b, c]: [u64; 3], bits: u32) -> u64 {
    use lds_model::intrinsics::IntegerFunction::*;
    let is_less = |is_signed| if is_signed { signed(a, bits) < signed(b, bits) } else { a < b };
    match pure {
        Pure::Minimum { signed } => [b, a][usize::from(is_less(signed))],
        Pure::Maximum { signed } => [a, b][usize::from(is_less(signed))],
        Pure::Other(Absolute) => signed(a, bits).unsigned_abs(),
        Pure::Other(LeadingZeros) => (a.leading_zeros() - (64 - bits)).into(),
        Pure::Other(TrailingZeros) => a.trailing_zeros().min(bits).into(),
        Pure::Other(Ones) => a.count_ones().into(),
        Pure::Other(Reversed) => a.reverse_bits() >> (64 - bits),
        Pure::Other(SaturatingSub) => a.saturating_sub(b),
        Pure::Other(Funnel { left }) => {
            let amount = (c % u64::from(bits)) as u32;
            ((u128::from(a) << bits | u128::from(b)) >> if left { bits - amount } else { amount }) as u64
        }
    }
}

/// What `mbcnt` counts in a lane: the lower lanes in `half`, a mask that starts at lane `first`.
pub(crate) fn lanes_below(half: u64, first: u32, lane: usize) -> u64 {
    (half << first & mask(lane as u32)).count_ones().into()
}

/// The id along `axis` of the work-item with this flat number.
pub(crate) fn work_item_id(shape: [u32; 3], axis: usize, number: u32) -> u64 {
    (number / shape[..axis].iter().product::<u32>() % shape[axis]).into()
}
