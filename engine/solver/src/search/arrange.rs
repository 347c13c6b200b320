//! Picks among a kernel's equally good layouts.

use super::Search;
use crate::cost::Objective;
use crate::pack::{Span, merge, record_layout};
use crate::slots::SlotId;
use crate::state::Hold;
use crate::{KernelId, TieBreaks};

/// Frames with more variables stay as they are, since ordering them takes quadratic time.
const MOST_ORDERED: usize = 512;
/// The prices are estimates, so a layout is given up only for one that gains this many times what it loses.
const DOUBT: u64 = 4;

impl Search<'_, '_> {
    /// Moves the variables that nothing ties, at no cost on `levels`.
    pub(super) fn arrange(&mut self, kernel: KernelId, levels: Objective, tie_breaks: &TieBreaks) {
        let index = self.index;
        let held = |hold| index.slots.of(kernel).filter(|&slot| self.state.spot(slot).hold == hold).collect();
        let (mut fluid, pinned): (Vec<SlotId>, Vec<SlotId>) = (held(Hold::Fluid), held(Hold::Pinned));
        let overlaps = index.shares_in[kernel].iter().any(|share| self.state.is_chosen(share.firing));
        if fluid.len() < 2 || overlaps || tie_breaks.ranks.is_empty() {
            return;
        }
        fluid.sort_by_key(|&slot| {
            tie_breaks.ranks.get(index.slots[slot].variable as usize).unwrap_or(&u32::MAX)
        });
        let as_record = |search: &Self, align: &dyn Fn(SlotId) -> u64| {
            let fields: Vec<_> = fluid.iter().map(|&slot| (index.slots[slot].size, align(slot))).collect();
            record_layout(search.index.kernel(kernel).occupied, &fields)
        };
        if pinned.is_empty() {
            let widest = as_record(self, &|slot| index.slots[slot].preferred_align);
            let granted = as_record(self, &|slot| self.state.spot(slot).align);
            [widest, granted].iter().any(|addresses| self.try_addresses(&fluid, addresses, levels));
        }
        if fluid.len() <= MOST_ORDERED {
            self.bring_within_reach(fluid, &pinned, levels, tie_breaks);
        }
    }

    /// Puts first the variables that gain most by a low address, for the bytes that they take.
    fn bring_within_reach(
        &mut self,
        mut fluid: Vec<SlotId>,
        pinned: &[SlotId],
        levels: Objective,
        tie_breaks: &TieBreaks,
    ) {
        let index = self.index;
        let price = |slot: SlotId, address: u64| -> u64 {
            let reaches = tie_breaks.reaches.get(index.slots[slot].variable as usize).into_iter().flatten();
            reaches.filter(|&&(last, _)| address > last).map(|&(_, price)| price).sum()
        };
        if fluid.iter().all(|&slot| price(slot, self.state.address(slot)) == 0) {
            return;
        }
        let top = self.state.extent(index.slots[fluid[0]].kernel).top;
        let weighted = |a: SlotId, b: SlotId| u128::from(price(a, top)) * u128::from(index.slots[b].size);
        fluid.sort_by_key(|&slot| self.state.address(slot));
        fluid.sort_by(|&a, &b| weighted(b, a).cmp(&weighted(a, b)));
        let Some(addresses) = self.first_fit(&fluid, pinned) else { return };
        let (mut gained, mut lost) = (0, 0);
        for (&slot, &address) in fluid.iter().zip(&addresses) {
            let (old, new) = (price(slot, self.state.address(slot)), price(slot, address));
            (gained, lost) = (gained + old.saturating_sub(new), lost + new.saturating_sub(old));
        }
        if gained > DOUBT * lost {
            self.try_addresses(&fluid, &addresses, levels);
        }
    }

    /// The lowest free address for each of `slots` in turn. None becomes less aligned than it is.
    fn first_fit(&self, slots: &[SlotId], pinned: &[SlotId]) -> Option<Vec<u64>> {
        let start = self.index.kernel(self.index.slots[slots[0]].kernel).occupied;
        let mut taken: Vec<Span> = pinned.iter().map(|&slot| self.state.span(slot)).collect();
        let place = |&slot: &SlotId| {
            let mut item = self.state.item(&[slot]);
            item.align = 1 << (self.state.address(slot) | item.preferred_align).trailing_zeros();
            merge(&mut taken);
            let address = item.next_free(start, &taken)?;
            taken.push(Span::new(slot, address, item.size));
            Some(address)
        };
        slots.iter().map(place).collect()
    }

    fn try_addresses(&mut self, slots: &[SlotId], addresses: &[u64], levels: Objective) -> bool {
        let start = self.state.mark();
        slots.iter().zip(addresses).for_each(|(&slot, &address)| self.state.put(slot, address, Hold::Fluid));
        self.state.measure(self.index.slots[slots[0]].kernel);
        self.state.settle();
        let is_kept = self.keep_if(start, levels.compare(&self.state.cost, &start.cost).is_le());
        self.state.commit();
        is_kept
    }
}
