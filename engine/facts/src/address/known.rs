//! What is certain about the bits of an integer.

use crate::integers::mask;
use lds_model::ir::Op;

/// What is certain about an integer of at most 64 bits, read as unsigned. The bits above its width are among
/// the `zeros`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Known {
    /// The bits that are 0.
    pub zeros: u64,
    /// The bits that are 1.
    pub ones: u64,
    /// No value is greater.
    pub max: u64,
}

impl Known {
    /// Each field is tightened by the others.
    pub fn new(zeros: u64, ones: u64, max: u64) -> Self {
        let (free, mut greatest) = (!zeros & !ones, ones);
        if max >= ones | free {
            return Self { zeros, ones, max: ones | free };
        }
        let (mut zeros, mut left) = (zeros, free);
        while let Some(bit) = left.checked_ilog2().map(|at| 1 << at) {
            left ^= bit;
            if greatest | bit <= max {
                greatest |= bit;
            } else if ones | bit > max {
                zeros |= bit;
            }
        }
        Self { zeros, ones, max: greatest }
    }

    /// The low `bits` bits of `value`.
    pub fn constant(value: u64, bits: u32) -> Self {
        let value = value & mask(bits);
        Self { zeros: !value, ones: value, max: value }
    }

    /// Any integer of `bits` bits.
    pub fn unknown(bits: u32) -> Self {
        Self { zeros: !mask(bits), ones: 0, max: mask(bits) }
    }

    /// The integers from `min` to `max`.
    pub fn between(min: u64, max: u64) -> Self {
        let shared = !mask(64 - (min ^ max).leading_zeros());
        Self::new(!max & shared, max & shared, max)
    }

    /// The value, if there is only one.
    pub fn as_constant(self) -> Option<u64> {
        (self.zeros | self.ones == u64::MAX).then_some(self.ones)
    }

    /// Whether the integer can be `value`.
    pub fn allows(self, value: u64) -> bool {
        value & self.zeros == 0 && value & self.ones == self.ones && value <= self.max
    }

    /// The number of low bits that are 0.
    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// What is known of a value of which both hold.
    pub fn meet(self, other: Self) -> Self {
        Self::new(self.zeros | other.zeros, self.ones | other.ones, self.max.min(other.max))
    }

    /// What is known of a value of which at least one holds.
    pub fn join(self, other: Self) -> Self {
        Self::new(self.zeros & other.zeros, self.ones & other.ones, self.max.max(other.max))
    }

    /// The low `bits` bits.
    pub fn truncate(self, bits: u32) -> Self {
        Self::new(self.zeros | !mask(bits), self.ones & mask(bits), self.max)
    }

    /// An integer of `from` bits, extended with its sign or truncated to `to` bits.
    pub fn sign_extend(self, from: u32, to: u32) -> Self {
        let (sign, high) = (1 << (from - 1), !mask(from));
        if self.zeros & sign != 0 {
            return self.truncate(to);
        }
        let ones = if self.ones & sign != 0 { self.ones | high } else { self.ones };
        Self::new(self.zeros & !high, ones, self.max | high).truncate(to)
    }

    /// The result of `op` on integers of `bits` bits, wrapping. It says nothing true of a division by 0 or a
    /// shift by `bits` or more. An operation that is not integer arithmetic gives an unknown result.
    pub fn apply(op: Op, a: Self, b: Self, bits: u32) -> Self {
        let (a, b, all) = (a.truncate(bits), b.truncate(bits), mask(bits));
        let is_natural = a.max.max(b.max) <= all >> 1;
        let result = match op {
            Op::And => Self::new(a.zeros | b.zeros, a.ones & b.ones, a.max.min(b.max)),
            Op::Or => Self::new(a.zeros & b.zeros, a.ones | b.ones, a.max.saturating_add(b.max)),
            Op::Xor => {
                let (known, ones) = ((a.zeros | a.ones) & (b.zeros | b.ones), a.ones ^ b.ones);
                Self::new(known & !ones, known & ones, a.max.saturating_add(b.max))
            }
            Op::Add => a.add(b, 0, a.max.saturating_add(b.max)),
            Op::Sub => {
                let max = if a.ones >= b.max { a.max.wrapping_sub(b.ones) } else { u64::MAX };
                a.add(Self { zeros: b.ones, ones: b.zeros, max: u64::MAX }, 1, max)
            }
            Op::Mul => a.multiply(b, bits),
            Op::Shl | Op::LShr | Op::AShr => {
                let amounts = (b.ones..=b.max.min(u64::from(bits) - 1)).filter(|&amount| b.allows(amount));
                let results = amounts.map(|amount| a.shift(op, amount as u32, bits).truncate(bits));
                results.reduce(Self::join).unwrap_or(Self::unknown(bits))
            }
            Op::UDiv | Op::URem => a.divide(op, b, bits),
            Op::SDiv if is_natural => a.divide(Op::UDiv, b, bits),
            Op::SRem if is_natural => a.divide(Op::URem, b, bits),
            _ => Self::unknown(bits),
        };
        result.truncate(bits)
    }

    /// A carry is known where the least and the greatest sum agree on it.
    fn add(self, other: Self, carry: u64, max: u64) -> Self {
        let greatest = (!self.zeros).wrapping_add(!other.zeros).wrapping_add(carry);
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry);
        let carries = !(greatest ^ self.zeros ^ other.zeros) | (least ^ self.ones ^ other.ones);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & carries;
        Self::new(!least & known, least & known, max)
    }

    fn multiply(self, other: Self, bits: u32) -> Self {
        let max = self.max.saturating_mul(other.max);
        for (value, factor) in [(self, other), (other, self)] {
            if let Some(factor) = factor.as_constant().filter(|factor| factor.is_power_of_two()) {
                return value.shift(Op::Shl, factor.trailing_zeros(), bits);
            }
        }
        let exact = |side: Self| (side.zeros | side.ones).trailing_ones();
        let known = mask((exact(self) + other.trailing_zeros()).min(exact(other) + self.trailing_zeros()));
        let product = self.ones.wrapping_mul(other.ones);
        Self::new(!product & known, product & known, max)
    }

    fn shift(self, op: Op, amount: u32, bits: u32) -> Self {
        if op == Op::Shl {
            let max = self.max.saturating_mul(1 << amount);
            return Self::new(self.zeros << amount | mask(amount), self.ones << amount, max);
        }
        let moved = Self::new(!(!self.zeros >> amount), self.ones >> amount, self.max >> amount);
        if op == Op::AShr { moved.sign_extend(bits - amount, bits) } else { moved }
    }

    fn divide(self, op: Op, by: Self, bits: u32) -> Self {
        match (op, by.as_constant().filter(|&by| by > 0), self.as_constant()) {
            _ if by.max == 0 => Self::unknown(bits),
            (Op::UDiv, Some(by), _) if by.is_power_of_two() => {
                self.shift(Op::LShr, by.trailing_zeros(), bits)
            }
            (Op::UDiv, ..) => Self::between(self.ones / by.max, self.max / by.ones.max(1)),
            (_, Some(by), Some(value)) => Self::constant(value % by, bits),
            _ if self.max < by.ones => self,
            _ => {
                let kept = mask(by.trailing_zeros());
                Self::new(self.zeros & kept, self.ones & kept, self.max.min(by.max - 1))
            }
        }
    }
}
