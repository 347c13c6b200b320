//! When, in one kernel, each variable needs its bytes for itself.

use super::Cause;
use super::events::Event;
use super::expand::Expansion;
use crate::Access;
use crate::lists::{Lists, closure};
use crate::rejoin::{region, rejoins};
use lds_model::GlobalId;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

/// The steps for finding what lies between forks and their ends, per point.
const STEPS_PER_POINT: usize = 64;

/// How far the latest access is on its way to being ordered before all that other work-items do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    Made,
    Released,
    Signalled,
    Passed,
    Ordered,
}

/// A kernel's events, with what is known about work-items that part.
pub(crate) struct Timeline {
    events: Vec<Event>,
    successors: Lists<usize>,
    predecessors: Lists<usize>,
    /// For forks that end before any barrier, the points on their arms. These run at the same time.
    concurrent: Vec<Vec<usize>>,
    /// The forks after which work-items may be at different barriers.
    out_of_step: Vec<usize>,
    variables: FxHashMap<GlobalId, Variable>,
}

#[derive(Default)]
struct Variable {
    /// Each point with its access.
    accesses: Vec<(usize, usize)>,
    /// Why no other variable may touch its bytes, at each point.
    claims: OnceCell<Vec<Option<Cause>>>,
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
    pub(super) fn new(Expansion { mut events, successors, exit }: Expansion) -> Self {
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
            // Work-items that have nothing left to do are in nobody's way, and no barrier waits for them.
            if is_covered[fork] || self.successors[fork].iter().filter(|&&arm| is_busy[arm]).count() < 2 {
                continue;
            }
            let rejoin = rejoins.get_or_init(|| self::rejoins(&self.successors, exit))[fork];
            let keeps_step = |point| !is_barrier(point) && (returns[point] || !is_access(point));
            match region(&self.successors, (fork, rejoin), &mut steps, keeps_step) {
                Some(mut region) => {
                    region.iter().for_each(|&point| is_covered[point] = true);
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

    /// Why no other variable may touch the bytes of `variable`, which has these accesses, at `point`.
    pub(super) fn claim(&self, variable: GlobalId, accesses: &[Access], point: usize) -> Option<Cause> {
        self.variables.get(&variable)?.claims.get_or_init(|| self.claims(variable, accesses))[point]
    }

    fn claims(&self, variable: GlobalId, accesses: &[Access]) -> Vec<Option<Cause>> {
        let points = |wanted: fn(&Access) -> bool| {
            self.accesses(variable)
                .iter()
                .filter(move |(_, index)| wanted(&accesses[*index]))
                .map(|&(point, _)| point)
        };
        let written = flood(&self.successors, points(|access| access.writes));
        let needed = flood(&self.predecessors, points(|access| access.reads));
        let progress = self.progress(variable);
        let upcoming = flood(&self.predecessors, points(|_| true));
        let forks = self
            .out_of_step
            .iter()
            .copied()
            .filter(|&fork| upcoming[fork] || progress[fork] != Progress::Ordered);
        let mut concurrent = flood(&self.successors, forks);
        for region in
            self.concurrent.iter().filter(|region| region.iter().any(|&point| self.touches(point, variable)))
        {
            region.iter().for_each(|&point| concurrent[point] = true);
        }
        let cause = |point: usize| match () {
            _ if written[point] && needed[point] => Some(Cause::Live),
            _ if progress[point] != Progress::Ordered => Some(Cause::Unordered),
            _ => concurrent[point].then_some(Cause::Concurrent),
        };
        (0..self.events.len()).map(cause).collect()
    }

    /// The least progress, on any path, of the variable's accesses before each point.
    fn progress(&self, variable: GlobalId) -> Vec<Progress> {
        let mut before = vec![Progress::Ordered; self.events.len()];
        let mut work: Vec<_> = self.accesses(variable).iter().map(|&(point, _)| point).collect();
        while let Some(point) = work.pop() {
            let after = if self.touches(point, variable) {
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

    fn touches(&self, point: usize, variable: GlobalId) -> bool {
        matches!(self.events[point], Event::Access(accessed, _) if accessed == variable)
    }
}

fn flood(neighbours: &Lists<usize>, roots: impl IntoIterator<Item = usize>) -> Vec<bool> {
    closure(neighbours.len(), roots, |point, work| work.extend(&neighbours[point]))
}
