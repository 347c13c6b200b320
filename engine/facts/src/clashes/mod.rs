//! Whether two variables can share their bytes in a kernel.

mod assembly;
mod claims;
mod events;
mod expand;
mod liveness;
mod overwrites;
mod separators;
mod timeline;
mod witness;

pub(crate) use events::Events;
pub(crate) use separators::Openings;
pub(crate) use timeline::Timeline;
pub use witness::{Clash, ClashCause};

use crate::{Facts, Object};
use itertools::Itertools;
use lds_model::{FunctionId, GlobalId};

impl Facts<'_> {
    /// The accesses that forbid `a` and `b` to share bytes in `kernel`, the most telling first. Each is a
    /// variable and a position in its [`traced`](Self::traced) list. The caller must rule out escapes.
    pub fn traced_clashes(&self, a: GlobalId, b: GlobalId, kernel: FunctionId) -> Vec<(GlobalId, usize)> {
        let Some(timeline) = self.timeline(kernel) else {
            let runs = |access: &crate::Access| {
                self.reachers(self.module.function_of(access.inst)).binary_search(&kernel).is_ok()
            };
            let of =
                |own| self.traced(Object::Variable(own)).list.iter().positions(runs).map(move |at| (own, at));
            return of(a).chain(of(b)).sorted().dedup().collect();
        };
        let mut clashes = timeline.clashes(self, a, b).collect_vec();
        clashes.sort_unstable();
        clashes.into_iter().map(|(_, _, variable, index)| (variable, index)).unique().collect()
    }

    /// `None` if the kernel is too large.
    fn timeline(&self, kernel: FunctionId) -> Option<&Timeline> {
        let make = || Box::new(expand::expand(self, kernel, false).map(Timeline::new));
        self.timelines[kernel.index()].get_or_init(make).as_ref().as_ref()
    }

    /// The clashes as positions in [`accesses`](Self::accesses). The caller must rule out the escapes of that list.
    pub fn clashes(&self, a: GlobalId, b: GlobalId, kernel: FunctionId) -> Vec<(GlobalId, usize)> {
        let listed = |(variable, index): (GlobalId, usize)| {
            let object = Object::Variable(variable);
            Some((variable, self.bare_accesses(object).position(&self.traced(object).list[index])?))
        };
        self.traced_clashes(a, b, kernel).into_iter().filter_map(listed).collect()
    }
}
