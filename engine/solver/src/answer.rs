//! Reads the frames and the faults out of a finished state.

use crate::pack::Span;
use crate::slots::SlotId;
use crate::state::State;
use crate::{Fault, FiringId, Frame, KernelId, SiteId};

impl State<'_> {
    pub(crate) fn frame(&self, kernel: KernelId) -> Frame {
        let extent = self.extent(kernel);
        let live = self.index.slots.of(kernel).filter(|&slot| self.is_live(slot));
        Frame {
            size: extent.size,
            addresses: live.map(|slot| (self.index.slots[slot].variable, self.address(slot))).collect(),
            end_align: extent.end_align,
            reserved: extent.reserved,
            ..Frame::default()
        }
    }

    /// Every reason why the state is no valid answer: causes in the choice first, then their effects.
    pub(crate) fn faults(&self) -> Vec<Fault> {
        let (index, problem) = (self.index, self.index.problem);
        let open = (0..problem.sites.len() as SiteId).filter(|&site| self.is_open(site));
        let mut faults: Vec<Fault> = open.map(Fault::Unclaimed).collect();
        for id in (0..problem.firings.len() as FiringId).filter(|&id| self.is_chosen(id)) {
            let firing = index.firing(id);
            let rival = index.rivals(id).filter(|&rival| rival < id && self.is_chosen(rival)).min();
            let voids_itself =
                firing.shares.iter().any(|(a, b, _)| firing.touches.iter().any(|v| v == a || v == b));
            faults.extend(rival.or(voids_itself.then_some(id)).map(|rival| Fault::Conflict(rival, id)));
        }
        let kernels = || problem.kernels.iter().zip(&self.extents).zip(0..);
        for ((_, extent), kernel) in kernels() {
            for (firing, slot, at) in self.misplaced(kernel, extent.size) {
                let fault = self.address_fault(firing, slot, at);
                if !faults.contains(&fault) {
                    faults.push(fault);
                }
            }
        }
        for ((given, extent), kernel) in kernels() {
            faults.extend((given.sealed && extent.size > given.occupied).then_some(Fault::Sealed(kernel)));
            faults.extend((extent.needed() > given.limit).then_some(Fault::OverLimit(kernel)));
        }
        let unmet = index.conditions.iter().zip(&self.unmet).filter(|(_, unmet)| **unmet);
        faults.extend(unmet.map(|(condition, _)| Fault::Unmet(condition.firing, condition.position)));
        faults
    }

    /// Why `slot` is not at the address `at` that `firing` asks for.
    fn address_fault(&self, firing: FiringId, slot: SlotId, at: u64) -> Fault {
        let index = self.index;
        let given = &index.slots[slot];
        let wanted = Span::new(slot, at, given.size);
        let ties = index.ties.iter().filter(|tie| tie.firing != firing && self.is_chosen(tie.firing));
        let mut named = ties.filter(|tie| tie.at == Some(self.address(tie.slots[0])));
        let is_in_way = |&other: &SlotId| {
            let theirs = &index.slots[other];
            if theirs.variable == given.variable {
                return self.address(other) == self.address(slot);
            }
            let is_neighbour =
                index.slots.find(given.variable, theirs.kernel).is_some_and(|s| self.is_live(s));
            is_neighbour && self.span(other).meets(&wanted)
        };
        let is_possible = at.is_multiple_of(given.align) && at >= index.kernel(given.kernel).occupied;
        match named.find(|tie| is_possible && tie.slots.iter().any(is_in_way)) {
            Some(tie) => Fault::Conflict(tie.firing.min(firing), tie.firing.max(firing)),
            None => Fault::BadAddress(firing, given.variable),
        }
    }
}
