//! The order of a kernel's events, and where its work-items may part.

use super::events::Event;
use super::expand::Expansion;
use crate::lists::{Lists, closure};
use crate::rejoin::{region, rejoins};
use lds_model::GlobalId;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;

/// The steps per point for finding what lies between forks and their ends, or between writes and reads.
pub(super) const STEPS_PER_POINT: usize = 64;

/// Why an access forbids sharing, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause {
    /// It is DMA, or may touch another object.
    Untracked,
    /// The other variable may have been written, and may yet be read.
    Live,
    /// No fenced barrier lies between it and an earlier access to the other.
    Unordered,
    /// Other work-items may be accessing the other on another path.
    Concurrent,
}

/// How far the latest access is on its way to being ordered before all that other work-items do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Progress {
    Made,
    Released,
    Signalled,
    Passed,
    Ordered,
}

/// A kernel's events, with what is known about work-items that part.
pub(crate) struct Timeline {
    pub(super) events: Vec<Event>,
    pub(super) successors: Lists<usize>,
    pub(super) runs: FxHashMap<usize, usize>,
    pub(super) doubtful: FxHashSet<usize>,
    pub(super) predecessors: Lists<usize>,
    /// For forks that end before any barrier, the points on their arms. These run at the same time.
    pub(super) concurrent: Vec<Vec<usize>>,
    /// The forks after which work-items may be at different barriers.
    pub(super) out_of_step: Vec<usize>,
    /// The other forks after which some work-items may be gone.
    pub(super) leaving: Vec<usize>,
    pub(super) variables: FxHashMap<GlobalId, Variable>,
}

#[derive(Default)]
pub(super) struct Variable {
    /// Each point with its access.
    accesses: Vec<(usize, usize)>,
    /// Why no other variable may touch its bytes, at each point.
    pub claims: OnceCell<Vec<Option<Cause>>>,
}

impl Progress {
    fn after(self, event: Event) -> Self {
        match (self, event) {
            (Self::Made, Event::Fence { releases: true, .. }) => Self::Released,
            (Self::Released, Event::Barrier { signals: true, waits: false }) => Self::Signalled,
            (Self::Released, Event::Barrier { signals: true, waits: true })
            | (Self::Signalled, Event::Barrier { waits: true, .. }) => Self::Passed,
            (Self::Passed, Event::Fence { acquires: true, .. }) => Self::Ordered,
            _ => self,
        }
    }
}

impl Timeline {
    pub(super) fn new(Expansion { mut events, successors, exit, runs, doubtful, .. }: Expansion) -> Self {
        let reachable = flood(&successors, [0]);
        let mut variables = FxHashMap::<_, Variable>::default();
        for (point, event) in events.iter_mut().enumerate() {
            match *event {
                _ if !reachable[point] => *event = Event::Nothing,
                Event::Access(variable, index) => {
                    variables.entry(variable).or_default().accesses.push((point, index))
                }
                _ => {}
            }
        }
        let arcs: Vec<_> = successors.pairs().map(|(from, to)| (to as u32, from as usize)).collect();
        let predecessors = Lists::new(events.len(), &arcs);
        let mut timeline = Self {
            events,
            successors,
            predecessors,
            concurrent: Vec::new(),
            out_of_step: Vec::new(),
            leaving: Vec::new(),
            runs,
            doubtful,
            variables,
        };
        timeline.classify_forks(exit);
        timeline
    }

    fn classify_forks(&mut self, exit: usize) {
        let points = 0..self.events.len();
        let is_access = |point: usize| matches!(self.events[point], Event::Access(..));
        let is_barrier = |point: usize| matches!(self.events[point], Event::Barrier { .. });
        let is_busy =
            flood(&self.predecessors, points.clone().filter(|&point| is_access(point) || is_barrier(point)));
        let returns = flood(&self.predecessors, [exit]);
        let rejoins = OnceCell::new();
        let (mut is_covered, mut steps) = (vec![false; points.len()], STEPS_PER_POINT * points.len());
        for fork in points.filter(|&point| self.events[point] == Event::Fork) {
            if is_covered[fork] {
                continue;
            }
            // Work-items that have nothing left to do are in nobody's way, and no barrier waits for them.
            if self.successors[fork].iter().filter(|&&arm| is_busy[arm]).count() < 2 {
                self.leaving.push(fork);
                continue;
            }
            let rejoin = rejoins.get_or_init(|| self::rejoins(&self.successors, exit))[fork];
            let keeps_step = |point| !is_barrier(point) && (returns[point] || !is_access(point));
            match region(&self.successors, (fork, rejoin), &mut steps, keeps_step) {
                Some(mut region) => {
                    region.iter().for_each(|&point| is_covered[point] = true);
                    self.leaving.extend(region.iter().any(|&point| !returns[point]).then_some(fork));
                    region.retain(|&point| is_access(point));
                    self.concurrent.push(region);
                }
                None => self.out_of_step.push(fork),
            }
        }
    }

    /// The points at which `variable` is accessed, each with the access's position in its list.
    pub(super) fn accesses(&self, variable: GlobalId) -> &[(usize, usize)] {
        self.variables.get(&variable).map_or(&[], |variable| &variable.accesses)
    }

    /// The least progress, on any path, of `accesses` before each point. They are sorted points.
    pub(super) fn progress(&self, accesses: &[usize]) -> Vec<Progress> {
        let mut before = vec![Progress::Ordered; self.events.len()];
        let mut work = accesses.to_vec();
        while let Some(point) = work.pop() {
            let after = if accesses.binary_search(&point).is_ok() {
                Progress::Made
            } else {
                before[point].after(self.events[point])
            };
            for &next in &self.successors[point] {
                if after < before[next] {
                    before[next] = after;
                    work.push(next);
                }
            }
        }
        before
    }
}

pub(super) fn flood(neighbours: &Lists<usize>, roots: impl IntoIterator<Item = usize>) -> Vec<bool> {
    closure(neighbours.len(), roots, |point, work| work.extend(&neighbours[point]))
}
