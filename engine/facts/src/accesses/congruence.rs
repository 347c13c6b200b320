//! The low bits of offsets, from which alignments follow.

use lds_model::ir::{Detail, Module, Op, Operation, Value};

/// LDS and private addresses have this many bits.
const ADDRESS_BITS: u32 = 32;
/// How many operations are looked at behind one index.
const STEPS: u32 = 24;

/// An integer of which the low `bits` bits are those of `residue`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Congruence {
    residue: u64,
    bits: u32,
}

impl Congruence {
    pub const UNKNOWN: Self = Self { residue: 0, bits: 0 };
    pub const ZERO: Self = Self { residue: 0, bits: ADDRESS_BITS };

    fn new(residue: u64, bits: u32) -> Self {
        let bits = bits.min(ADDRESS_BITS);
        Self { residue: residue & ((1 << bits) - 1), bits }
    }

    /// What holds for both.
    pub fn join(self, other: Self) -> Self {
        Self::new(
            self.residue,
            self.bits.min(other.bits).min((self.residue ^ other.residue).trailing_zeros()),
        )
    }

    /// The offset after a `getelementptr`.
    pub fn after(self, module: &Module, gep: &Operation) -> Self {
        let Detail::Offset { offset, strides, .. } = &gep.detail else { return Self::UNKNOWN };
        let zeros = |&(operand, stride): &(u32, i64)| {
            stride.trailing_zeros() + trailing_zeros(module, gep.operands[operand as usize])
        };
        Self::new(
            self.residue.wrapping_add(*offset as u64),
            strides.iter().map(zeros).fold(self.bits, u32::min),
        )
    }

    /// The largest power of two that divides it.
    pub fn align(self) -> u64 {
        1 << self.residue.trailing_zeros().min(self.bits)
    }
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
            // A counter keeps the zeros that its start and its step share.
            let step =
                |next| module.operation(next).filter(|add| add.op == Op::Add && add.operands[0] == value);
            let sources = operands.iter().map(|&next| step(next).map_or(next, |add| add.operands[1]));
            sources.map(|source| zeros_within(module, source, steps)).min().unwrap_or(0)
        }
        _ => 0,
    };
    zeros.min(ADDRESS_BITS)
}
