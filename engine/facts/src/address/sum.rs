//! An offset as a constant plus values times their strides, and the questions that it answers.

use super::identity::Identity;
use super::low_bits::ADDRESS_BITS;
use super::ranges::Interval;
use crate::values::Node;
use itertools::Itertools;
use lds_model::ir::Value;

/// A pointer's offset from the start of whichever object it points into, or an integer on the way to one.
#[derive(Clone, Default)]
pub(crate) struct Sum {
    pub offset: i128,
    /// No part has the scale 0.
    pub parts: Vec<Part>,
    /// Only the low 32 bits of the sum are certain to be those of the offset.
    pub may_wrap: bool,
    /// The pointer's own function names the object.
    pub is_own: bool,
}

/// An integer, or the offset of a pointer that is not taken apart, times a factor.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub node: Node,
    pub identity: Identity,
    /// The integer, if the code at hand computes it.
    pub value: Option<Value>,
    pub signed: bool,
    pub scale: i128,
    pub range: Interval,
}

impl Part {
    pub fn is_like(&self, other: &Self) -> bool {
        (self.identity, self.signed) == (other.identity, other.signed)
    }
}

impl Sum {
    pub fn constant(offset: i128) -> Self {
        Self { offset, ..Self::default() }
    }

    pub fn of(part: Part) -> Self {
        Self { parts: Vec::from_iter((part.scale != 0).then_some(part)), ..Self::default() }
    }

    pub fn add(&mut self, other: Self) {
        self.offset += other.offset;
        self.may_wrap |= other.may_wrap;
        self.is_own |= other.is_own;
        for part in other.parts {
            match self.parts.iter_mut().find(|old| old.is_like(&part)) {
                Some(old) => (old.scale, old.value) = (old.scale + part.scale, old.value.or(part.value)),
                None => self.parts.push(part),
            }
        }
        self.parts.retain(|part| part.scale != 0);
    }

    /// The values of the sum, before it wraps.
    pub fn range(&self) -> Interval {
        let terms = self.parts.iter().map(|part| part.range.times(Interval::point(part.scale)));
        terms.fold(Interval::point(self.offset), Interval::plus)
    }

    /// The values of the offset, unless it may differ from the sum.
    pub fn bounds(&self) -> Option<Interval> {
        Some(self.range()).filter(|range| !self.may_wrap || range.within(Interval::full(ADDRESS_BITS)))
    }

    /// What it adds to its constant, in a form that can be compared.
    pub fn terms(&self) -> Vec<(Identity, bool, i128)> {
        self.parts.iter().map(|part| (part.identity, part.signed, part.scale)).sorted().collect()
    }

    /// A sum that stands for both, if they differ only in what is known of their parts.
    pub fn either(mut self, other: &Self) -> Option<Self> {
        (self.offset == other.offset && self.terms() == other.terms()).then_some(())?;
        for part in &mut self.parts {
            let like = other.parts.iter().find(|it| it.is_like(part))?;
            // Where the other was used, this one may be poison.
            (part.range, part.value) =
                (part.range.join(like.range), part.value.filter(|_| part.value == like.value));
        }
        Some(Self { may_wrap: self.may_wrap || other.may_wrap, is_own: self.is_own && other.is_own, ..self })
    }
}
