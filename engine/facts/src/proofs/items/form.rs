//! A value for all work-items at once: a number for each, plus multiples of unknown symbols.

use super::group::Items;
use crate::address::known::Known;
use crate::integers::mask;
use crate::program::Base;
use crate::program::arithmetic::{lane, signed, zip};
use itertools::{EitherOrBoth, Itertools};
use smallvec::{SmallVec, smallvec};
use std::rc::Rc;

/// The width of offsets. Two addresses that differ in their low bits differ.
pub(super) const OFFSET_BITS: u32 = 32;
/// What a condition is for a work-item that may go either way.
pub(super) const UNSURE: u64 = 2;

/// An unknown number from 0 to `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Symbol {
    pub id: u32,
    pub max: u64,
    /// It is the same for all work-items, throughout the kernel.
    pub is_fixed: bool,
}

/// Symbols with their factors, none of which is 0. Sorted.
pub(super) type Parts = SmallVec<[(Symbol, u64); 2]>;

/// The sum of a work-item's number in `lanes` and of `parts`, wrapping. For a pointer it is the offset in
/// whichever object it points into. It says nothing of work-items that do not compute it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub bits: u32,
    pub base: Option<Base>,
    /// One number for all, or one for each.
    pub lanes: Rc<[u64]>,
    pub parts: Parts,
    /// Only its low 32 bits are right.
    pub is_low: bool,
}

pub(super) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The least and the greatest sum of `parts`, with the factors read as signed.
pub(super) fn spread(parts: &[(Symbol, u64)], bits: u32) -> (i128, i128) {
    let ends =
        parts.iter().map(|&(symbol, factor)| i128::from(signed(factor, bits)) * i128::from(symbol.max));
    // Anything beyond this wraps at every width.
    let ends = ends.map(|end| end.clamp(-1 << 80, 1 << 80));
    ends.fold((0, 0), |(low, high), end| (low + end.min(0), high + end.max(0)))
}

impl Form {
    pub fn constant(value: u64, bits: u32) -> Self {
        Self { bits, base: None, lanes: Rc::new([value & mask(bits)]), parts: Parts::new(), is_low: false }
    }

    /// These values, of which only those of the `active` work-items matter.
    pub fn of_lanes(values: Vec<u64>, bits: u32, active: Items) -> Self {
        let common = active.iter().map(|item| lane(&values, item)).all_equal_value();
        Self {
            lanes: common.map_or_else(|_| values.into(), |value| Rc::from([value])),
            ..Self::constant(0, bits)
        }
    }

    /// `symbol` times `factor`.
    pub fn multiple(symbol: Symbol, factor: u64, bits: u32) -> Self {
        let is_zero = symbol.max == 0 || factor & mask(bits) == 0;
        let parts = if is_zero { Parts::new() } else { smallvec![(symbol, factor & mask(bits))] };
        Self { parts, ..Self::constant(0, bits) }
    }

    fn is_unsure(&self) -> bool {
        self.bits == 1 && self.lanes.contains(&UNSURE)
    }

    pub fn is_exact(&self) -> bool {
        self.parts.is_empty() && !self.is_low && !self.is_unsure()
    }

    /// The one value that it has.
    pub fn as_constant(&self) -> Option<u64> {
        (self.lanes.len() == 1 && self.is_exact()).then(|| self.lanes[0])
    }

    /// Whether it is the same for all work-items, and equal to every other form that is spelled the same.
    pub fn is_fixed(&self) -> bool {
        self.lanes.len() == 1
            && !self.is_low
            && !self.is_unsure()
            && self.parts.iter().all(|it| it.0.is_fixed)
    }

    /// 0, 1 or [`UNSURE`], for a condition.
    pub fn truth(&self, item: usize) -> u64 {
        if self.parts.is_empty() { lane(&self.lanes, item) } else { UNSURE }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let (all, mut lanes) = (mask(self.bits), Vec::new());
        zip(&mut lanes, &self.lanes, &other.lanes, |a, b| a.wrapping_add(b) & all);
        let pairs = self.parts.iter().merge_join_by(&other.parts, |a, b| a.0.cmp(&b.0));
        let parts = pairs.map(|pair| match pair {
            EitherOrBoth::Both(a, b) => (a.0, a.1.wrapping_add(b.1) & all),
            EitherOrBoth::Left(&part) | EitherOrBoth::Right(&part) => part,
        });
        let parts = parts.filter(|part| part.1 != 0).collect();
        Self { lanes: lanes.into(), parts, is_low: self.is_low || other.is_low, ..*self }
    }

    pub fn times(&self, factor: u64) -> Self {
        self.mapped(self.bits, |value| value.wrapping_mul(factor))
    }

    /// With `function` applied to each number and each factor, at a new width.
    pub fn mapped(&self, bits: u32, function: impl Fn(u64) -> u64) -> Self {
        let apply = |value| function(value) & mask(bits);
        let parts = self.parts.iter().map(|&(symbol, factor)| (symbol, apply(factor)));
        Self {
            bits,
            base: self.base,
            lanes: self.lanes.iter().map(|&value| apply(value)).collect(),
            parts: parts.filter(|part| part.1 != 0).collect(),
            is_low: self.is_low && bits > OFFSET_BITS,
        }
    }

    /// A function that gives each work-item's least and greatest value, unless it may wrap.
    pub fn ranges(&self, is_signed: bool) -> impl Fn(usize) -> Option<(i128, i128)> {
        let ((low, high), all) = (spread(&self.parts, self.bits), i128::from(mask(self.bits)));
        let least = if is_signed { -(all + 1) / 2 } else { 0 };
        move |item| {
            let value = lane(&self.lanes, item);
            let first = (i128::from(value) + low - least) & all;
            let is_told = !self.is_low && (self.bits > 1 || value != UNSURE);
            (is_told && first + high - low <= all).then(|| (first + least, first + least + high - low))
        }
    }

    /// The same integer at a greater width, if it never wraps.
    pub fn widened(&self, bits: u32, is_signed: bool, active: Items) -> Option<Self> {
        let (ranges, (low, _)) = (self.ranges(is_signed), spread(&self.parts, self.bits));
        self.telling(active).iter().all(|item| ranges(item).is_some()).then_some(())?;
        let number = |item| ranges(item).map_or(0, |(first, _)| (first - low) as u64 & mask(bits));
        let wide = self.mapped(bits, |factor| signed(factor, self.bits) as u64);
        Some(Self { lanes: (0..self.lanes.len()).map(number).collect(), ..wide })
    }

    /// Those of the `active` work-items that need looking at.
    fn telling(&self, active: Items) -> Items {
        if self.lanes.len() == 1 { Items::from_iter([0]) } else { active }
    }

    /// What holds for all the `active` work-items.
    pub fn known(&self, active: Items) -> Known {
        let (items, ranges) = (self.telling(active).iter(), self.ranges(false));
        let values = items.clone().map(|item| lane(&self.lanes, item));
        let (any, all) = values.fold((0, u64::MAX), |(any, all), value| (any | value, all & value));
        let told = if self.is_unsure() {
            0
        } else if self.is_low {
            OFFSET_BITS
        } else {
            64
        };
        let steady = mask(self.parts.iter().map(|part| part.1.trailing_zeros()).fold(told, u32::min));
        let bits = Known::new(!any & steady, all & steady, u64::MAX).truncate(self.bits);
        let hull = items.map(ranges).try_fold((i128::MAX, 0), |(min, max), range| {
            range.map(|(first, last)| (min.min(first), max.max(last)))
        });
        hull.map_or(bits, |(min, max)| bits.meet(Known::between(min as u64, max as u64)))
    }
}
