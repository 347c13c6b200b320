//! Whether two variables can share their bytes in a kernel.

mod events;
mod expand;
mod liveness;
mod places;
mod timeline;

pub(crate) use events::Events;
pub(crate) use timeline::Timeline;

use crate::{Facts, Object};
use itertools::Itertools;
use lds_model::{FunctionId, GlobalId};

/// Why an access forbids sharing, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    /// It is DMA, or may touch another object.
    Untracked,
    /// The other variable may have been written, and may yet be read.
    Live,
    /// No fenced barrier lies between it and an earlier access to the other.
    Unordered,
    /// Other work-items may be accessing the other on another path.
    Concurrent,
}

impl Facts<'_> {
    /// The accesses that forbid `a` and `b` to share bytes in `kernel`, the most telling first. Each is a
    /// variable and a position in its [`accesses`](Self::accesses). The caller must rule out escapes.
    pub fn clashes(&self, a: GlobalId, b: GlobalId, kernel: FunctionId) -> Vec<(GlobalId, usize)> {
        let list = |variable| &self.bare_accesses(Object::Variable(variable)).list;
        let timeline = self.timelines[kernel.index()].get_or_init(|| {
            Box::new(
                expand::expand(self, self.events.get_or_init(|| Events::new(self)), kernel)
                    .map(Timeline::new),
            )
        });
        let mut clashes = Vec::new();
        for (own, other) in [(a, b), (b, a)] {
            let Some(timeline) = &**timeline else {
                let runs = |access: &crate::Access| {
                    self.reachers(self.module.function_of(access.inst)).binary_search(&kernel).is_ok()
                };
                clashes
                    .extend(list(own).iter().positions(runs).map(|index| (Cause::Untracked, 0, own, index)));
                continue;
            };
            for &(point, index) in timeline.accesses(own) {
                let access = &list(own)[index];
                let untracked = (access.dma || !access.exclusive).then_some(Cause::Untracked);
                let cause = untracked.or_else(|| timeline.claim(self, other, point));
                clashes.extend(cause.map(|cause| (cause, point, own, index)));
            }
        }
        clashes.sort_unstable();
        clashes.into_iter().map(|(_, _, variable, index)| (variable, index)).unique().collect()
    }
}
