//! Chooses the barriers of a kernel that the others may rely on.
//!
//! Of two barriers in a row each is needless while the other stays. So they are tried one by one, and each that
//! turns out needless is not relied on any more. Then all can be given up together.

use super::regions::Regions;
use crate::Facts;
use crate::proofs::items::Sharing;
use crate::proofs::items::walk::{Point, Visit, Walk};
use itertools::Itertools;
use lds_model::ir::{Predicate, Value};
use lds_model::types::space;
use lds_model::{FunctionId, InstId};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The steps for all the choices in a kernel, and for one search.
const STEPS_TO_CHOOSE: usize = 1 << 24;
pub(super) const STEPS_TO_SEARCH: usize = 1 << 22;
pub(super) const SPACES: [u32; 2] = [space::LDS, space::GLOBAL];

/// The trips of a loop in which a barrier orders nothing between waves: those with `counter predicate bound`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WaveTrips {
    /// A phi in the header of the innermost loop around the barrier. All work-items agree on it there.
    pub counter: Value,
    /// `Ule` or `Uge`.
    pub predicate: Predicate,
    pub bound: u64,
}

/// A kernel's barriers, as far as they are understood.
pub(crate) struct Order {
    regions: Regions,
    /// The points of each barrier that all work-items pass in step.
    pub(super) points: BTreeMap<InstId, Vec<usize>>,
    /// For each of [`SPACES`], the points of barriers that are relied on.
    holds: [Vec<bool>; 2],
    pub(super) wave_trips: BTreeMap<InstId, WaveTrips>,
    /// What two footprints share, and the steps that it took to find.
    compared: RefCell<FxHashMap<(usize, usize), (Sharing, usize)>>,
}

/// A search for what some points of a barrier order in one space.
pub(super) struct Search<'a, 'm> {
    pub facts: &'a Facts<'m>,
    pub walk: &'a Walk,
    pub order: &'a Order,
    /// An index into [`SPACES`].
    pub memory: usize,
    pub steps: usize,
}

impl Search<'_, '_> {
    /// Calls `visit` with each two visits round one of `points` that could conflict, until it returns `None`.
    /// Returns the barriers that end the search, unless it is cut short.
    pub fn pairs(
        &mut self,
        points: &[usize],
        mut visit: impl FnMut(&mut Self, &Visit, &Visit) -> Option<()>,
    ) -> Option<Vec<usize>> {
        let (walk, regions, memory, mut stops) = (self.walk, &self.order.regions, self.memory, Vec::new());
        let (holds, is_own) = (&self.order.holds[memory], |point| points.binary_search(&point).is_ok());
        let is_inside = |it: &&Visit| {
            it.access.is_none_or(|(it, _)| it.touch.dma || [it.may_be_lds, it.may_be_global][memory])
        };
        let is_active =
            |it: &&Visit| it.access.is_none_or(|(it, _)| it.touch.writes || it.touch.dma || it.signals);
        for &point in points {
            // Each pair is found at the first of the points that lies between them.
            let before = regions.before(walk, point, |other| holds[other] || is_own(other));
            let after = regions.after(walk, point, |other| holds[other] && !is_own(other));
            self.steps = self.steps.checked_sub(before.steps + after.steps)?;
            let later = after.visits.iter().map(|&it| &walk.visits[it]).filter(is_inside).collect_vec();
            let active = later.iter().copied().filter(is_active).collect_vec();
            for earlier in before.visits.iter().map(|&it| &walk.visits[it]).filter(is_inside) {
                for later in if is_active(&earlier) { &later } else { &active } {
                    self.steps = self.steps.checked_sub(1)?;
                    visit(self, earlier, later)?;
                }
            }
            stops.extend(before.stops.into_iter().chain(after.stops).filter(|&stop| !is_own(stop)));
        }
        Some(stops)
    }

    /// The smallest set that holds any two work-items whose visits need ordering.
    pub fn sharing(&mut self, a: &Visit, b: &Visit) -> Sharing {
        let (walk, Some(((a, first), (b, second)))) = (self.walk, a.access.zip(b.access)) else {
            return Sharing::Group;
        };
        if a.touch.dma || b.touch.dma {
            return Sharing::Group;
        } else if SPACES[self.memory] == space::GLOBAL && (a.signals || b.signals) {
            // By a signal, other work-groups learn of what was done to any other object.
            return walk.group.whole().max(Sharing::Wave);
        } else if !a.touch.writes && !b.touch.writes {
            return Sharing::WorkItem;
        }
        let compare = || walk.footprints[first].sharing(&walk.footprints[second], self.facts, walk.group);
        let (sharing, steps) =
            *self.order.compared.borrow_mut().entry((first, second)).or_insert_with(compare);
        self.steps = self.steps.saturating_sub(steps);
        sharing
    }
}

struct Chooser<'a, 'm> {
    facts: &'a Facts<'m>,
    walk: &'a Walk,
    order: Order,
    steps: usize,
}

impl Facts<'_> {
    pub(super) fn order(&self, kernel: FunctionId) -> Option<(&Order, &Walk)> {
        let walk = self.walk(kernel)?;
        let choose = || {
            let mut chooser =
                Chooser { facts: self, walk, order: Order::new(self, kernel, walk), steps: STEPS_TO_CHOOSE };
            chooser.choose();
            Box::new(chooser.order)
        };
        Some((self.lazy().orders[kernel.index()].get_or_init(choose), walk))
    }
}

impl Order {
    fn new(facts: &Facts, kernel: FunctionId, walk: &Walk) -> Self {
        let (regions, mut points) = (Regions::new(walk), BTreeMap::<_, Vec<_>>::new());
        points.extend(facts.barriers(kernel).iter().map(|barrier| (barrier.inst, Vec::new())));
        for (index, point) in walk.points.iter().enumerate() {
            if let Point::Barrier(inst, _) = point {
                points.entry(*inst).or_default().push(index);
            }
        }
        let has_hidden_code = facts.program(kernel).has_hidden_code;
        points.retain(|&inst, points| {
            let is_seen = !has_hidden_code || facts.module.function_of(inst) == kernel;
            is_seen && points.iter().all(|&point| !regions.is_out_of_step[point])
        });
        let holds = SPACES.map(|memory| {
            let mut holds = vec![false; walk.points.len()];
            let fenced = points.iter().filter(|(inst, _)| facts.is_fenced(**inst, memory));
            fenced.flat_map(|(_, points)| points).for_each(|&point| holds[point] = true);
            holds
        });
        Self { regions, points, holds, wave_trips: BTreeMap::new(), compared: RefCell::default() }
    }
}

impl Chooser<'_, '_> {
    fn choose(&mut self) {
        let rank = |(inst, points): &(InstId, Vec<usize>)| {
            Reverse((self.facts.loop_depth(*inst), points.len(), *inst))
        };
        let mut barriers = self.order.points.clone().into_iter().sorted_by_cached_key(rank).collect_vec();
        barriers.retain(|(_, points)| !self.give_up(points));
        for (inst, points) in &barriers {
            if let Some(trips) = self.wave_trips(points) {
                self.order.wave_trips.insert(*inst, trips);
            }
        }
        for (_, points) in &barriers {
            if self.is_within(points, 1, Sharing::WorkItem) {
                points.iter().for_each(|&point| self.order.holds[1][point] = false);
            }
        }
    }

    /// Whether all that `points` order in one space stays within sets of work-items of this size.
    fn is_within(&mut self, points: &[usize], memory: usize, limit: Sharing) -> bool {
        let steps = self.steps.min(STEPS_TO_SEARCH);
        let mut search = Search { facts: self.facts, walk: self.walk, order: &self.order, memory, steps };
        let stops = search.pairs(points, |search, a, b| (search.sharing(a, b) <= limit).then_some(()));
        self.steps -= steps - search.steps;
        stops.is_some()
    }

    /// Stops relying on `points`, if they order nothing between waves.
    fn give_up(&mut self, points: &[usize]) -> bool {
        let is_needless = (0..SPACES.len()).all(|memory| self.is_within(points, memory, Sharing::Wave));
        for (holds, &point) in (0..SPACES.len()).cartesian_product(points).filter(|_| is_needless) {
            self.order.holds[holds][point] = false;
        }
        is_needless
    }

    /// Gives up the trips with the least or the greatest values of some counter.
    fn wave_trips(&mut self, points: &[usize]) -> Option<WaveTrips> {
        let walk = self.walk;
        let counters = |point: usize| match &walk.points[point] {
            Point::Barrier(_, counters) => &counters[..],
            _ => &[],
        };
        let tries = counters(*points.first()?).iter().cartesian_product([Predicate::Ule, Predicate::Uge]);
        tries.into_iter().find_map(|(&(counter, _), predicate)| {
            let value = |&point: &usize| Some((counters(point).iter().find(|it| it.0 == counter)?.1, point));
            let trips = points.iter().map(value).collect::<Option<Vec<_>>>()?.into_iter().into_group_map();
            let mut trips = trips.into_iter().sorted().collect_vec();
            if predicate == Predicate::Uge {
                trips.reverse();
            }
            let (bound, _) = trips.into_iter().take_while(|(_, points)| self.give_up(points)).last()?;
            Some(WaveTrips { counter, predicate, bound })
        })
    }
}
