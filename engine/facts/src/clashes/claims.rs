//! Where a variable needs its bytes for itself.

use super::events::Event;
use super::overwrites::Overwrites;
use super::timeline::{Cause, Progress, Timeline, flood};
use crate::{Facts, Object};
use lds_model::GlobalId;

impl Timeline {
    /// The accesses that forbid `a` and `b` to share bytes: each one's cause, point, variable and position.
    pub(super) fn clashes(
        &self,
        facts: &Facts,
        a: GlobalId,
        b: GlobalId,
    ) -> impl Iterator<Item = (Cause, usize, GlobalId, usize)> {
        [(a, b), (b, a)].into_iter().flat_map(move |(own, other)| {
            let traced = facts.traced(Object::Variable(own));
            self.accesses(own).iter().filter_map(move |&(point, index)| {
                let access = &traced.list[index];
                let is_untracked = access.dma || !access.exclusive && traced.escape.is_some();
                let cause =
                    is_untracked.then_some(Cause::Untracked).or_else(|| self.claim(facts, other, point));
                Some((cause?, point, own, index))
            })
        })
    }

    /// Why no other variable may touch the bytes of `variable` at `point`.
    fn claim(&self, facts: &Facts, variable: GlobalId, point: usize) -> Option<Cause> {
        self.variables.get(&variable)?.claims.get_or_init(|| self.claims(facts, variable))[point]
    }

    fn claims(&self, facts: &Facts, variable: GlobalId) -> Vec<Option<Cause>> {
        let accesses = &facts.traced(Object::Variable(variable)).list;
        let live = self.live(self.accesses(variable), accesses, &Overwrites::new(facts, variable));
        let points: Vec<_> = self.accesses(variable).iter().map(|&(point, _)| point).collect();
        let progress = self.progress(&points);
        let upcoming = flood(&self.predecessors, points);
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
            _ if live[point] => Some(Cause::Live),
            _ if progress[point] != Progress::Ordered => Some(Cause::Unordered),
            _ => concurrent[point].then_some(Cause::Concurrent),
        };
        (0..self.events.len()).map(cause).collect()
    }

    fn touches(&self, point: usize, variable: GlobalId) -> bool {
        matches!(self.events[point], Event::Access(accessed, _) if accessed == variable)
    }
}
