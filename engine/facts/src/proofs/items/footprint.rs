//! The bytes that each work-item may touch in one access, and who may meet whom there.

use super::form::{Form, OFFSET_BITS, Parts, gcd, spread};
use super::group::{Group, Items, Sharing};
use crate::program::arithmetic::{lane, signed};
use crate::proofs::relation::Relation;
use crate::{Facts, Object};
use itertools::Itertools;
use std::ops::Range;

/// Sums of a few numbers below this do not wrap.
const SMALL: i64 = 1 << 29;
/// Two footprints that take more steps to compare are taken to overlap.
const MAX_STEPS: usize = 1 << 17;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Footprint {
    /// `None` if it may be anywhere.
    pub objects: Option<Vec<Object>>,
    /// Each work-item that may make the access, after its offset without the symbols. Sorted.
    starts: Vec<(i32, u16)>,
    /// The first and the last of those work-items.
    ends: (usize, usize),
    parts: Parts,
    size: Option<i64>,
}

/// The numbers that a sum of symbols may add, up to wrapping: the multiples of `stride` in a range.
#[derive(Clone, Copy)]
struct Moves {
    low: i64,
    high: i64,
    stride: i64,
    is_bounded: bool,
}

impl Moves {
    fn of(parts: &Parts, are_starts_small: bool) -> Self {
        let (low, high) = spread(parts, OFFSET_BITS);
        let factors = parts.iter().map(|part| signed(part.1, OFFSET_BITS).unsigned_abs());
        if are_starts_small && high - low <= i128::from(2 * SMALL) {
            Self {
                low: low as i64,
                high: high as i64,
                stride: factors.fold(0, gcd).max(1) as i64,
                is_bounded: true,
            }
        } else {
            let stride = factors.fold(1 << OFFSET_BITS, gcd) as i64;
            Self { low: -1 << 40, high: 1 << 40, stride, is_bounded: false }
        }
    }

    /// Whether one of them lies strictly between two numbers.
    fn any_between(self, below: i64, above: i64) -> bool {
        let (first, last) = (self.low.max(below + 1), self.high.min(above - 1));
        first <= last && last - last.rem_euclid(self.stride) >= first
    }
}

impl Footprint {
    pub(super) fn new(objects: Option<Vec<Object>>, offset: &Form, size: Option<u64>, active: Items) -> Self {
        let starts = active.iter().map(|item| (lane(&offset.lanes, item) as i32, item as u16));
        Self {
            objects,
            starts: starts.sorted_unstable().collect(),
            ends: active.iter().minmax().into_option().unwrap_or_default(),
            parts: offset.parts.clone(),
            size: size.filter(|&size| size < SMALL as u64 / 2).map(|size| size as i64),
        }
    }

    /// The least and the greatest start, without the symbols.
    fn hull(&self) -> (i64, i64) {
        (self.starts[0].0.into(), self.starts[self.starts.len() - 1].0.into())
    }

    fn is_small(&self) -> bool {
        -SMALL <= self.hull().0 && self.hull().1 <= SMALL
    }

    /// How it lies to `objects`, at worst.
    pub fn relation(&self, facts: &Facts, objects: Option<&[Object]>) -> Relation {
        let Some((own, others)) = self.objects.as_ref().zip(objects) else { return Relation::Unknown };
        let pairs = own.iter().cartesian_product(others);
        pairs.map(|(&a, &b)| facts.relation(a, b)).max().unwrap_or(Relation::Apart)
    }

    /// The work-items that may touch the byte at `offset`, or any byte.
    pub fn touchers(&self, offset: Option<i64>) -> impl Iterator<Item = usize> {
        let moves = Moves::of(&self.parts, self.is_small() && offset.is_none_or(|offset| offset <= SMALL));
        let covers = move |start: i64| {
            offset
                .zip(self.size)
                .is_none_or(|(at, size)| moves.any_between(at - start - size, at - start + 1))
        };
        self.starts.iter().filter(move |start| covers(start.0.into())).map(|start| start.1.into())
    }

    /// The offsets that hold all that it may touch.
    pub fn extent(&self) -> Option<Range<i64>> {
        let (moves, (first, last)) = (Moves::of(&self.parts, self.is_small()), self.hull());
        moves.is_bounded.then_some(first + moves.low..last + moves.high + self.size?)
    }

    /// The smallest set that holds any work-item of this access and any of `other` that may touch one byte, and
    /// the steps that it took to find.
    pub fn sharing(&self, other: &Self, facts: &Facts, group: Group) -> (Sharing, usize) {
        let worst = group.around(self.ends.0.min(other.ends.0), self.ends.1.max(other.ends.1));
        match (self.relation(facts, other.objects.as_deref()), self.size.zip(other.size)) {
            (Relation::Apart, _) => (Sharing::WorkItem, 1),
            (Relation::Same, Some(sizes)) if worst > Sharing::WorkItem => {
                self.search(other, sizes, group, worst)
            }
            _ => (worst, 1),
        }
    }

    /// What the symbols can add to this access's offsets, as seen from `other`. The fixed ones cancel.
    fn moves_from(&self, other: &Self) -> Moves {
        let mut parts = self.parts.clone();
        for &(symbol, factor) in &other.parts {
            match parts.iter_mut().find(|part| part.0 == symbol && symbol.is_fixed) {
                Some(part) => part.1 = part.1.wrapping_sub(factor),
                None => parts.push((symbol, factor.wrapping_neg())),
            }
        }
        Moves::of(&parts, self.is_small() && other.is_small())
    }

    fn search(
        &self,
        other: &Self,
        (size, other_size): (i64, i64),
        group: Group,
        worst: Sharing,
    ) -> (Sharing, usize) {
        let (moves, (first, last)) = (self.moves_from(other), self.hull());
        if !moves.any_between(other.hull().0 - last - size, other.hull().1 - first + other_size) {
            return (Sharing::WorkItem, 1);
        }
        // Candidates are near in their offsets or, if the symbols take long strides, in their remainders.
        let period = Some(moves.stride).filter(|&stride| stride > 2 * (size + other_size));
        let key = |start: i32| period.map_or(start.into(), |period| i64::from(start).rem_euclid(period));
        let by_remainder =
            period.map(|_| other.starts.iter().copied().sorted_by_key(|it| key(it.0)).collect_vec());
        let candidates = by_remainder.as_deref().unwrap_or(&other.starts);
        let shifts = match period {
            Some(period) => vec![(-period, -period), (0, 0), (period, period)],
            None => vec![(moves.low, moves.high)],
        };
        let (mut found, mut steps) = (Sharing::WorkItem, by_remainder.as_ref().map_or(1, Vec::len));
        for (&(start, item), &(low, high)) in self.starts.iter().cartesian_product(&shifts) {
            let near =
                &candidates[candidates.partition_point(|it| key(it.0) <= key(start) + low - other_size)..];
            steps += 1;
            for &(other_start, other_item) in
                near.iter().take_while(|it| key(it.0) < key(start) + high + size)
            {
                let (distance, around) =
                    (i64::from(other_start) - i64::from(start), group.around(item.into(), other_item.into()));
                if around > found && moves.any_between(distance - size, distance + other_size) {
                    found = around;
                }
                steps += 1;
                if found >= worst || steps > MAX_STEPS {
                    return (worst, steps);
                }
            }
        }
        (found, steps)
    }
}
