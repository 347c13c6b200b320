//! What a barrier orders.

use super::order::{SPACES, STEPS_TO_SEARCH, Search, WaveTrips};
use crate::Facts;
use crate::program::Action;
use crate::proofs::items::group::{Group, Sharing};
use crate::proofs::items::walk::Point;
use itertools::Itertools;
use lds_model::types::space;
use lds_model::{FunctionId, InstId};
use rustc_hash::FxHashMap;

/// Two instructions, by which two work-items may touch one byte, and at least one may write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Hazard {
    /// An access or unknown code. Where nothing could be proved, both are the barrier itself.
    pub before: InstId,
    pub after: InstId,
    /// `space::LDS` or `space::GLOBAL`.
    pub space: u32,
    /// The two work-items are always in one wave.
    pub within_wave: bool,
}

/// A proof of all that a barrier orders in one kernel, as long as the barriers that it relies on stay.
///
/// The proofs of a kernel never stand in each other's way. One can at once delete every barrier with no hazard,
/// make a wave's barrier of each with none between waves, do so in all `wave_trips`, and confine to LDS the fences
/// of each with none in global memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hazards {
    /// Sorted.
    pub list: Vec<Hazard>,
    /// The barriers that must stay with their fences, outside their own `wave_trips`. Sorted.
    pub relies_on: Vec<InstId>,
    /// Those of them whose fences must also go on ordering global memory.
    pub relies_on_global: Vec<InstId>,
    /// Where the list has hazards between waves, some trips that have none.
    pub wave_trips: Option<WaveTrips>,
}

impl Facts<'_> {
    /// What `barrier`, one of the [`barriers`](Self::barriers) of `kernel`, orders there. A barrier outside the
    /// kernel's own body may be needed by the other [`reachers`](Self::reachers) of its function.
    pub fn hazards(&self, kernel: FunctionId, barrier: InstId) -> Hazards {
        let mut hazards = Hazards::default();
        for (memory, space) in SPACES.into_iter().enumerate() {
            let unknown = || {
                let within_wave =
                    !self.module.functions[kernel].is_declaration() && self.is_one_plain_wave(kernel);
                (vec![Hazard { before: barrier, after: barrier, space, within_wave }], Vec::new())
            };
            let (list, relies_on) = self.search(kernel, barrier, memory).unwrap_or_else(unknown);
            hazards.list.extend(list);
            hazards.relies_on = hazards.relies_on.iter().merge(&relies_on).dedup().copied().collect();
            if space == space::GLOBAL {
                hazards.relies_on_global = relies_on;
            }
        }
        hazards.list.sort_unstable();
        let has_proof = hazards.list.iter().all(|hazard| hazard.before != barrier);
        let trips = self.order(kernel).and_then(|(order, _)| order.wave_trips.get(&barrier).copied());
        Hazards { wave_trips: trips.filter(|_| has_proof), ..hazards }
    }

    /// Whether the group is one wave, with no code or copy that may need a fence to wait for it.
    fn is_one_plain_wave(&self, kernel: FunctionId) -> bool {
        let mut events = self.program(kernel).blocks.iter().flat_map(|block| &block.events);
        Group::of(self, kernel).whole() <= Sharing::Wave
            && events.all(|event| match event.action {
                Action::Access(access) => !access.touch.dma,
                action => matches!(action, Action::Barrier),
            })
    }

    fn search(
        &self,
        kernel: FunctionId,
        barrier: InstId,
        memory: usize,
    ) -> Option<(Vec<Hazard>, Vec<InstId>)> {
        let ((order, walk), mut found) = (self.order(kernel)?, FxHashMap::default());
        let mut search = Search { facts: self, walk, order, memory, steps: STEPS_TO_SEARCH };
        let stops = search.pairs(order.points.get(&barrier)?, |search, before, after| {
            let worst = found.entry((before.inst, after.inst)).or_insert(Sharing::WorkItem);
            if *worst < Sharing::Group {
                *worst = search.sharing(before, after).max(*worst);
            }
            Some(())
        })?;
        let hazard = |((before, after), sharing)| {
            let within_wave = sharing == Sharing::Wave;
            (sharing > Sharing::WorkItem).then_some(Hazard {
                before,
                after,
                space: SPACES[memory],
                within_wave,
            })
        };
        let inst =
            |stop: usize| if let Point::Barrier(inst, _) = walk.points[stop] { Some(inst) } else { None };
        let relies_on = stops.into_iter().filter_map(inst).sorted().dedup().collect();
        Some((found.into_iter().filter_map(hazard).collect(), relies_on))
    }
}
