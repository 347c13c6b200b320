//! Known low bits, by a look at the few nearest operations. Ranges rest on these, and the full known bits on ranges.

use super::effect::{Effect, effect};
use super::known::Known;
use crate::integers::mask;
use lds_model::ir::{Detail, Module, Op, Operation, Value};

/// LDS and private addresses have this many bits.
pub(crate) const ADDRESS_BITS: u32 = 32;
/// How many operations are looked at behind one index.
const STEPS: u32 = 24;

/// What holds of both offsets.
pub(crate) fn either(a: Known, b: Known) -> Known {
    lowest(a.ones, known_run(a.join(b)))
}

/// The offset of `pointer`, if that of the pointer from which it is made is `before`.
pub(crate) fn made(module: &Module, pointer: Value, before: Known) -> Known {
    match module.operation(pointer) {
        Some(gep) if gep.op == Op::GetElementPtr => moved(module, before, gep),
        Some(call) if call.op == Op::Call && !matches!(effect(module, pointer, 0), Effect::Same) => {
            Known::unknown(ADDRESS_BITS)
        }
        _ => before,
    }
}

fn moved(module: &Module, base: Known, gep: &Operation) -> Known {
    let Detail::Offset { offset, strides, .. } = &gep.detail else { return Known::unknown(ADDRESS_BITS) };
    let zeros = |&(operand, stride): &(u32, i64)| {
        stride.trailing_zeros() + trailing_zeros(module, gep.operands[operand as usize])
    };
    lowest(base.ones.wrapping_add(*offset as u64), strides.iter().map(zeros).fold(known_run(base), u32::min))
}

fn known_run(known: Known) -> u32 {
    (known.zeros | known.ones).trailing_ones().min(ADDRESS_BITS)
}

/// An offset that has the lowest `bits` bits of `value`.
fn lowest(value: u64, bits: u32) -> Known {
    Known::new(!value & mask(bits) | !mask(ADDRESS_BITS), value & mask(bits), u64::MAX)
}

/// A counter keeps the zeros that its start and its step share. So an `input` that adds to its phi stands for
/// what it adds.
pub(crate) fn step_or_start(module: &Module, input: Value, is_phi: impl Fn(Value) -> bool) -> Value {
    let step = module.operation(input).filter(|add| add.op == Op::Add && is_phi(add.operands[0]));
    step.map_or(input, |add| add.operands[1])
}

/// The number of low bits of `value` that are known to be zero, however it is extended.
pub(crate) fn trailing_zeros(module: &Module, value: Value) -> u32 {
    zeros_within(module, value, &mut { STEPS })
}

fn zeros_within(module: &Module, value: Value, steps: &mut u32) -> u32 {
    if let Some(integer) = module.integer(value) {
        return integer.trailing_zeros().min(ADDRESS_BITS);
    }
    let Some(operation) = module.operation(value).filter(|_| *steps > 0) else { return 0 };
    *steps -= 1;
    let operands = &operation.operands;
    let mut of = |operand: usize| zeros_within(module, operands[operand], steps);
    let zeros = match operation.op {
        Op::ZExt | Op::SExt | Op::Trunc => of(0),
        Op::Add | Op::Sub | Op::Or | Op::Xor => of(0).min(of(1)),
        Op::And => of(1).max(of(0)),
        Op::Mul => of(1) + of(0),
        Op::Shl => of(0) + module.integer(operands[1]).map_or(0, |shift| shift.clamp(0, 64) as u32),
        Op::Select => of(1).min(of(2)),
        Op::Phi if operands.len() <= 4 => {
            let sources = operands.iter().map(|&input| step_or_start(module, input, |it| it == value));
            sources.map(|source| zeros_within(module, source, steps)).min().unwrap_or(0)
        }
        _ => 0,
    };
    zeros.min(ADDRESS_BITS)
}
