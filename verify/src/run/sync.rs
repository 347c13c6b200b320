//! Fences, waits and barriers, and the direct-to-LDS loads that they wait for.
//!
//! Memory changes at once, so none of this affects a value. It tells observers what is ordered.

use std::collections::VecDeque;

use super::Machine;
use crate::observe::{Barrier, Fence, Ordering, Space, Wait};
use crate::program::{Counts, Site};

/// The hardware's counter of loads holds no more, so a further load waits for the oldest.
const MAX_IN_FLIGHT: usize = 63;

struct DirectLoad {
    site: Site,
    /// How many loads the wave had issued, this one included.
    number: u64,
    /// The back end never waits for an asynchronous load by itself.
    is_async: bool,
}

/// A wave's direct-to-LDS loads that are in flight. They complete in order.
#[derive(Default)]
pub struct InFlight {
    loads: VecDeque<DirectLoad>,
    issued: u64,
}

impl InFlight {
    /// An ordinary load from global memory takes a place in the same counter.
    pub fn count_load(&mut self) {
        self.issued += u64::from(self.loads.back().is_some_and(|load| !load.is_async));
    }
}

impl Machine<'_, '_> {
    pub(super) fn issue_direct_load(&mut self, is_async: bool) {
        let (site, in_flight) = (self.site(), &mut self.wave.in_flight);
        in_flight.issued += 1;
        in_flight.loads.push_back(DirectLoad { site, number: in_flight.issued, is_async });
        if in_flight.loads.len() > MAX_IN_FLIGHT {
            self.complete(1, false, false);
        }
    }

    fn complete(&mut self, direct_loads: usize, completes_lds: bool, is_explicit: bool) {
        self.wave.in_flight.loads.drain(..direct_loads);
        let (origin, direct_loads_left) = (self.origin(), self.wave.in_flight.loads.len());
        if let Some(observer) = &mut self.observer {
            observer.wait(&Wait { origin, direct_loads_left, completes_lds, is_explicit });
        }
    }

    /// Waits as the back end does, for the latest load that `needs` picks and all before it.
    fn await_direct_loads(&mut self, needs: impl Fn(Site) -> bool) {
        let loads = &self.wave.in_flight.loads;
        if let Some(last) = loads.iter().rposition(|load| !load.is_async && needs(load.site)) {
            self.complete(last + 1, false, false);
        }
    }

    /// An LDS access with alias scopes waits only for the loads that have scopes too, and may alias it.
    pub(super) fn await_before_access(&mut self) {
        if !self.wave.in_flight.loads.is_empty() {
            let program = self.program;
            let scopes = |site| program.instruction(site).scopes.as_deref();
            let own = scopes(self.site());
            self.await_direct_loads(|load| {
                own.is_none_or(|own| scopes(load).is_some_and(|other| own.may_alias(other)))
            });
        }
    }

    pub(super) fn await_before_release(&mut self) {
        self.await_direct_loads(|_| true);
    }

    pub(super) fn wait(&mut self, counts: Counts) {
        let (loads, is_async, lds) = match counts {
            Counts::Packed(operand) => {
                let (loads, lds) = self.processor().wait_counts(operand);
                (Some(loads), false, Some(lds))
            }
            Counts::Named { loads, lds } => (loads, false, lds),
            Counts::Async(loads) => (Some(loads), true, None),
        };
        let InFlight { loads: in_flight, issued } = &self.wave.in_flight;
        let is_done = |load: &&DirectLoad| {
            load.is_async == is_async && loads.is_some_and(|left| issued - load.number >= left.into())
        };
        self.record.synchronisation.waits += 1;
        self.complete(in_flight.iter().take_while(is_done).count(), lds == Some(0), true);
    }

    pub(super) fn fence(&mut self, ordering: Ordering, only: Option<Space>) {
        let halves = u64::from(ordering.acquires()) + u64::from(ordering.releases());
        if only != Some(Space::Lds) {
            self.record.synchronisation.global_fences += halves;
        }
        if only != Some(Space::Global) {
            self.record.synchronisation.lds_fences += halves;
            if ordering.releases() {
                self.await_before_release();
            }
        }
        let origin = self.origin();
        if let Some(observer) = &mut self.observer {
            observer.fence(&Fence { origin, ordering, only });
        }
    }

    pub(super) fn arrive(&mut self) {
        self.record.synchronisation.barriers += 1;
        let barrier = Barrier { origin: self.origin(), lanes: self.wave.frame.active };
        if let Some(observer) = &mut self.observer {
            observer.arrive(&barrier);
        }
    }
}

/// How much the waves of a run did to order their accesses.
#[derive(Clone, Copy, Default)]
pub struct Synchronisation {
    barriers: u64,
    lds_fences: u64,
    global_fences: u64,
    waits: u64,
}

impl Synchronisation {
    pub fn is_less_than(self, other: Synchronisation) -> bool {
        self.barriers < other.barriers
            || self.lds_fences < other.lds_fences
            || self.global_fences < other.global_fences
            || self.waits < other.waits
    }
}
