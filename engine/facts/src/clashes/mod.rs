//! Whether two variables can share their bytes in a kernel.

mod assembly;
mod claims;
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
use timeline::Cause;

impl Facts<'_> {
    /// The accesses that forbid `a` and `b` to share bytes in `kernel`, the most telling first. Each is a
    /// variable and a position in its [`traced`](Self::traced) list. The caller must rule out escapes.
    pub fn traced_clashes(&self, a: GlobalId, b: GlobalId, kernel: FunctionId) -> Vec<(GlobalId, usize)> {
        let timeline = self.timelines[kernel.index()].get_or_init(|| {
            let events = self.events.get_or_init(|| Events::new(self));
            Box::new(expand::expand(self, events, kernel).map(Timeline::new))
        });
        let mut clashes = Vec::new();
        for (own, other) in [(a, b), (b, a)] {
            let traced = self.traced(Object::Variable(own));
            let Some(timeline) = &**timeline else {
                let runs = |access: &crate::Access| {
                    self.reachers(self.module.function_of(access.inst)).binary_search(&kernel).is_ok()
                };
                clashes.extend(
                    traced.list.iter().positions(runs).map(|index| (Cause::Untracked, 0, own, index)),
                );
                continue;
            };
            for &(point, index) in timeline.accesses(own) {
                let access = &traced.list[index];
                let is_untracked = access.dma || !access.exclusive && traced.escape.is_some();
                let cause =
                    is_untracked.then_some(Cause::Untracked).or_else(|| timeline.claim(self, other, point));
                clashes.extend(cause.map(|cause| (cause, point, own, index)));
            }
        }
        clashes.sort_unstable();
        clashes.into_iter().map(|(_, _, variable, index)| (variable, index)).unique().collect()
    }

    /// The same, as positions in [`accesses`](Self::accesses). The caller must rule out the escapes of that list.
    pub fn clashes(&self, a: GlobalId, b: GlobalId, kernel: FunctionId) -> Vec<(GlobalId, usize)> {
        let listed = |(variable, index): (GlobalId, usize)| {
            let object = Object::Variable(variable);
            Some((variable, self.bare_accesses(object).position(&self.traced(object).list[index])?))
        };
        self.traced_clashes(a, b, kernel).into_iter().filter_map(listed).collect()
    }
}
