//! Intervals of integers, read as signed.

use lds_model::ir::{Op, Predicate};

/// The integers from `min` to `max`; none if `min` is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub min: i128,
    pub max: i128,
}

impl Interval {
    pub const EMPTY: Self = Self { min: 1, max: 0 };

    pub fn new(min: i128, max: i128) -> Self {
        Self { min, max }
    }

    pub fn point(value: impl Into<i128>) -> Self {
        let value = value.into();
        Self::new(value, value)
    }

    /// Every value of `bits` bits, of which there are at most 64.
    pub fn full(bits: u32) -> Self {
        Self::new(-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
    }

    pub fn is_empty(self) -> bool {
        self.min > self.max
    }

    pub fn single(self) -> Option<i128> {
        (self.min == self.max).then_some(self.min)
    }

    pub fn within(self, outer: Self) -> bool {
        self.is_empty() || outer.min <= self.min && self.max <= outer.max
    }

    pub fn meet(self, other: Self) -> Self {
        Self::new(self.min.max(other.min), self.max.min(other.max))
    }

    pub fn join(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self::new(self.min.min(other.min), self.max.max(other.max)),
        }
    }

    /// The same `bits` bits, read as unsigned.
    pub fn unsigned(self, bits: u32) -> Self {
        match (self.min >= 0, self.max < 0) {
            (true, _) => self,
            (_, true) => self.plus(Self::point(1i128 << bits)),
            _ => Self::new(0, (1 << bits) - 1),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self::new(self.min.saturating_add(other.min), self.max.saturating_add(other.max))
    }

    pub fn times(self, other: Self) -> Self {
        let corners = [self.min, self.max].map(|a| [other.min, other.max].map(|b| a.saturating_mul(b)));
        corners.into_iter().flatten().map(Self::point).fold(Self::EMPTY, Self::join)
    }

    /// The results of an operation on `bits` bits, before they wrap.
    pub fn apply(self, op: Op, other: Self, bits: u32) -> Option<Self> {
        let shift = other.single().filter(|shift| (0..bits.into()).contains(shift));
        let (unsigned, is_natural) = (self.unsigned(bits), self.min >= 0 && other.min >= 0);
        Some(match op {
            Op::Add => self.plus(other),
            Op::Sub => self.plus(Self::new(-other.max, -other.min)),
            Op::Mul => self.times(other),
            Op::Shl => self.times(Self::point(1i128 << shift?)),
            Op::LShr => Self::new(unsigned.min >> shift?, unsigned.max >> shift?),
            Op::AShr => Self::new(self.min >> shift?, self.max >> shift?),
            Op::And => {
                Self::new(0, [self, other].iter().filter(|side| side.min >= 0).map(|side| side.max).min()?)
            }
            Op::Or | Op::Xor if is_natural => {
                let ones = (self.max.max(other.max) as u128 + 1).next_power_of_two() as i128 - 1;
                Self::new(0, ones.min(self.max + other.max))
            }
            Op::UDiv if other.min > 0 => Self::new(unsigned.min / other.max, unsigned.max / other.min),
            Op::SDiv if other.min > 0 && self.min >= 0 => {
                Self::new(self.min / other.max, self.max / other.min)
            }
            Op::SDiv if other.min > 0 => Self::new(self.min / other.min, self.max.max(0) / other.min),
            Op::URem if other.min >= 0 && other.max > 0 => Self::new(0, unsigned.max.min(other.max - 1)),
            Op::SRem if other.min >= 0 && other.max > 0 => {
                Self::new(self.min.clamp(1 - other.max, 0), self.max.clamp(0, other.max - 1))
            }
            _ => return None,
        })
    }

    /// Those of the values that can stand in `predicate` to one of `other`.
    pub fn satisfying(self, predicate: Predicate, other: Self) -> Self {
        let (below, above) =
            (|max| Self::new(self.min, self.max.min(max)), |min| Self::new(self.min.max(min), self.max));
        match predicate {
            Predicate::Eq => self.meet(other),
            Predicate::Ne if other.single() == Some(self.min) => above(self.min + 1),
            Predicate::Ne if other.single() == Some(self.max) => below(self.max - 1),
            Predicate::Slt => below(other.max - 1),
            Predicate::Sle => below(other.max),
            Predicate::Sgt => above(other.min + 1),
            Predicate::Sge => above(other.min),
            Predicate::Ult if other.min >= 0 => self.meet(Self::new(0, other.max - 1)),
            Predicate::Ule if other.min >= 0 => self.meet(Self::new(0, other.max)),
            Predicate::Ugt if self.min >= 0 => above(other.min + 1),
            Predicate::Uge if self.min >= 0 => above(other.min),
            _ => self,
        }
    }
}
