//! A proof of how often a loop's header can run.

use super::recurrence::Recurrence;
use crate::Facts;
use crate::address::ranges::guards::{self, Guard};
use crate::address::ranges::{Interval, Ranges};
use crate::integers::{fold, wrap};
use crate::locals::Term;
use itertools::Itertools;
use lds_model::ir::{Op, Predicate};
use lds_model::{BlockId, FunctionId};

/// A counter that is shifted, multiplied or divided is followed for so many trips.
const MAX_FOLLOWED: u64 = 66;
/// A loop with more ways round has no tests.
const MAX_LATCHES: usize = 16;

/// The comparisons that hold whenever the loop at `header` goes round.
pub(super) fn tests(facts: &Facts, header: BlockId) -> Vec<Guard> {
    let latches = facts.flow(facts.module.blocks[header].function).latches(header).collect_vec();
    if latches.len() > MAX_LATCHES {
        return Vec::new();
    }
    let each = latches.into_iter().map(|latch| guards::on_edge(facts, latch, header));
    each.reduce(|all, one| all.into_iter().filter(|test| one.contains(test)).collect()).unwrap_or_default()
}

/// The most runs of the header of the loop `index` that `counter` and the loop's `tests` allow.
pub(super) fn at_most(facts: &Facts, index: usize, counter: &Recurrence, tests: &[Guard]) -> Option<u64> {
    let function = facts.module.blocks[counter.header].function;
    let trips = Trips { facts, function, index, counter };
    let bound = |test: &Guard| match counter.step {
        Some(step) => trips.stepped(step, test),
        None => trips.followed(test),
    };
    tests.iter().filter_map(bound).min()
}

struct Trips<'f, 'm> {
    facts: &'f Facts<'m>,
    function: FunctionId,
    index: usize,
    counter: &'f Recurrence,
}

impl Trips<'_, '_> {
    /// The range of an integer, given what is known on entry.
    fn range(&self, term: Term) -> Interval {
        let (flow, header) = (self.facts.flow(self.function), self.counter.header);
        let entries = flow.predecessors(header).iter().filter(|&&from| !flow.dominates(header, from));
        let guards =
            entries.exactly_one().map_or(Vec::new(), |&from| guards::on_edge(self.facts, from, header));
        Ranges::new(self.facts, self.function).ask_term(term, self.counter.bits, &guards)
    }

    fn stepped(&self, step: i64, test: &Guard) -> Option<u64> {
        use Predicate::*;
        let (facts, bits, step) = (self.facts, self.counter.bits, i128::from(step));
        let (base, ahead) = facts.without_constant(self.function, test.left);
        (base == self.counter.phi && step != 0).then_some(())?;
        let ahead = i128::from(wrap(ahead.into(), bits));
        let is_fixed = facts.is_invariant(self.function, self.index, test.right);
        if let (Ne, Some(distance)) = (test.predicate, self.distance(test.right)) {
            let distance = i128::from(wrap(distance - ahead, bits));
            return (distance % step == 0)
                .then(|| u64::try_from(distance / step).ok())?
                .map(|trips| trips + 1);
        }
        let Term::Value(next) = self.counter.next else { return None };
        facts.module.types.bits(facts.module.type_of(next)?)?;
        let (mut start, mut bound, mut all) =
            (self.range(self.counter.start), self.range(test.right), Interval::full(bits));
        if matches!(test.predicate, Ult | Ule | Ugt | Uge) {
            [start, bound, all] = [start, bound, all].map(|range| range.unsigned(bits));
        }
        let mut first = start.plus(Interval::point(ahead));
        first.within(all).then_some(())?;
        if step < 0 {
            [first, bound, all] = [first, bound, all].map(|range| Interval::new(-range.max, -range.min));
        }
        // The greatest value that passes the test.
        let last = match (test.predicate, step > 0) {
            (Slt | Ult, true) | (Sgt | Ugt, false) => bound.max - 1,
            (Sle | Ule, true) | (Sge | Uge, false) => bound.max,
            (Ne, _) if is_fixed && step.abs() == 1 && first.max <= bound.min => bound.max - 1,
            _ => return None,
        };
        (last + step.abs() <= all.max).then_some(())?;
        u64::try_from(((last - first.min).div_euclid(step.abs()) + 1).max(0) + 1).ok()
    }

    /// `end` less the counter's start, if that is a constant.
    fn distance(&self, end: Term) -> Option<i128> {
        let split = |term| match self.facts.without_constant(self.function, term) {
            (Term::Value(value), added) if let Some(integer) = self.facts.module.integer(value) => {
                Some((None, i128::from(integer) + i128::from(added)))
            }
            (base, added) => {
                self.facts.is_invariant(self.function, self.index, base).then_some((Some(base), added.into()))
            }
        };
        let ((from, start), (to, end)) = (split(self.counter.start)?, split(end)?);
        (from == to).then_some(end - start)
    }

    /// Runs a counter such as `s >>= 1` from the start and against the bound that keep it going longest.
    fn followed(&self, test: &Guard) -> Option<u64> {
        use Predicate::*;
        let (module, &Recurrence { phi, next, bits, .. }) = (self.facts.module, self.counter);
        let Term::Value(value) = next else { return None };
        let update = module.operation(value).filter(|_| test.left == phi || test.left == next)?;
        let &[left, right] = &update.operands[..] else { return None };
        module.types.bits(module.type_of(value)?)?;
        let by = module.integer(right).filter(|_| self.facts.locals(self.function).resolve(left) == phi)?;
        let (start, bound) = (self.range(self.counter.start), self.range(test.right));
        let falls =
            matches!(update.op, Op::LShr | Op::AShr | Op::UDiv | Op::SDiv) && by > 0 && start.min >= 0;
        let (mut now, bound) = match (start.single(), bound.single(), test.predicate) {
            (Some(start), Some(bound), _) => (start, bound),
            (_, Some(0), Ne) if falls => (start.max, 0),
            (.., Sgt | Sge | Ugt | Uge) if falls && bound.min >= 0 => (start.max, bound.min),
            (Some(start), _, Slt | Sle) => (start, bound.max),
            (Some(start), _, Ult | Ule) if bound.min >= 0 => (start, bound.max),
            _ => return None,
        };
        for trips in 1..=MAX_FOLLOWED {
            let after = fold(update, now as i64, by, bits)?;
            if !test.predicate.holds(if test.left == phi { now as i64 } else { after }, bound as i64) {
                return Some(trips);
            }
            now = after.into();
        }
        None
    }
}
