//! The accesses behind a clash, for people.

use super::events::Event;
use super::timeline::{Cause, Progress, Timeline};
use crate::lists::Lists;
use crate::{Access, Facts, Object};
use lds_model::{FunctionId, GlobalId, InstId};
use std::collections::VecDeque;

/// So many of the nearest accesses are tried as the one that is not ordered.
const MAX_TRIED: usize = 32;

/// Why one variable cannot have the bytes of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clash {
    pub variable: GlobalId,
    /// An access of that variable.
    pub inst: InstId,
    pub cause: ClashCause,
}

/// What the other variable has to do with the access. The instructions are accesses of the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClashCause {
    /// The kernel is too large to follow.
    Unknown,
    /// The access is a direct load, which ends at some later time.
    Direct,
    /// The access may touch another object.
    Mixed,
    /// The other holds a value from `write` to `read`. Without a write, it is read before it is written.
    Live { write: Option<InstId>, read: InstId },
    /// No fenced barrier lies on some way from `earlier`. A bare one does if `has_barrier`.
    Unordered { earlier: InstId, has_barrier: bool },
    /// Other work-items may be at `other` at the same time.
    Concurrent { other: InstId },
}

impl Facts<'_> {
    /// The first of the [`traced_clashes`](Self::traced_clashes), with its cause.
    pub fn first_clash(&self, a: GlobalId, b: GlobalId, kernel: FunctionId) -> Option<Clash> {
        let access = |variable, index: usize| &self.traced(Object::Variable(variable)).list[index];
        let Some(timeline) = self.timeline(kernel) else {
            let &(variable, index) = self.traced_clashes(a, b, kernel).first()?;
            return Some(Clash { variable, inst: access(variable, index).inst, cause: ClashCause::Unknown });
        };
        let (cause, point, variable, index) = timeline.clashes(self, a, b).min()?;
        let access = access(variable, index);
        let cause = timeline.witness(self, access, cause, point, if variable == a { b } else { a });
        Some(Clash { variable, inst: access.inst, cause: cause.unwrap_or(ClashCause::Unknown) })
    }
}

impl Timeline {
    fn witness(
        &self,
        facts: &Facts,
        own: &Access,
        cause: Cause,
        point: usize,
        other: GlobalId,
    ) -> Option<ClashCause> {
        let list = &facts.traced(Object::Variable(other)).list;
        let access = |at: usize| match self.events[at] {
            Event::Access(variable, index) if variable == other => Some((at, &list[index])),
            _ => None,
        };
        let mut earlier = by_distance(&self.predecessors, point).filter_map(access);
        let mut later = by_distance(&self.successors, point).filter_map(access);
        Some(match cause {
            Cause::Untracked if own.dma => ClashCause::Direct,
            Cause::Untracked => ClashCause::Mixed,
            Cause::Live => ClashCause::Live {
                write: earlier.find(|(_, it)| it.writes).map(|(_, it)| it.inst),
                read: later.find(|(_, it)| it.reads)?.1.inst,
            },
            Cause::Unordered => {
                let is_unordered = |&(at, _): &(usize, _)| self.progress(&[at])[point] != Progress::Ordered;
                let (at, found) = earlier.take(MAX_TRIED).find(is_unordered)?;
                let arcs = self
                    .successors
                    .pairs()
                    .filter(|&(from, _)| !matches!(self.events[from as usize], Event::Barrier { .. }));
                let unbarred = Lists::new(self.events.len(), &arcs.collect::<Vec<_>>());
                ClashCause::Unordered {
                    earlier: found.inst,
                    has_barrier: by_distance(&unbarred, at).all(|it| it != point),
                }
            }
            Cause::Concurrent => {
                let beside =
                    self.concurrent.iter().filter(|region| region.contains(&point)).flatten().copied();
                let all = self.accesses(other).iter().map(|&(at, _)| at);
                ClashCause::Concurrent { other: beside.chain(all).find_map(access)?.1.inst }
            }
        })
    }
}

/// The points that follow `start`, the nearest first.
fn by_distance(neighbours: &Lists<usize>, start: usize) -> impl Iterator<Item = usize> {
    let (mut seen, mut queue) =
        (vec![false; neighbours.len()], VecDeque::from_iter(neighbours[start].iter().copied()));
    std::iter::from_fn(move || {
        let next =
            std::iter::from_fn(|| queue.pop_front()).find(|&at| !std::mem::replace(&mut seen[at], true))?;
        queue.extend(&neighbours[next]);
        Some(next)
    })
}
