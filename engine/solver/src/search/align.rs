//! Gives variables their preferred alignment where that costs nothing that matters more.

use std::cmp::Reverse;

use super::Search;
use crate::KernelId;
use crate::cost::Objective;
use crate::pack::Goal;
use crate::repair::{Block, Growth, QUICK};
use crate::slots::SlotId;
use crate::state::{Hold, Spot};

impl<'p> Search<'_, 'p> {
    /// Widens alignments at no cost on `levels`.
    pub(super) fn widen_alignments(&mut self, levels: Objective<'p>) {
        let mut blocks = self.blocks();
        blocks.retain(|block| {
            block.slots.iter().any(|&slot| self.state.spot(slot).align < self.preferred(block))
        });
        if blocks.is_empty() {
            return;
        }
        blocks.sort_by_key(|block| Reverse((self.index.slots[block.slots[0]].size, block.slots.len())));
        self.part.kernels.iter().for_each(|&kernel| self.align_all_fluid(kernel, levels));
        // Small variables that are aligned by luck may still have to make way for large ones.
        let cutoff = self.cutoff();
        blocks.retain(|block| {
            self.state.steps >= cutoff || !self.realign(block, self.preferred(block), levels, false)
        });
        let deadline = self.deadline(5000, 8);
        for _ in 0..self.effort {
            if blocks.is_empty() || self.state.steps >= deadline {
                break;
            }
            blocks.retain(|block| {
                self.state.steps >= deadline || !self.realign(block, self.preferred(block), levels, true)
            });
        }
        for block in &blocks {
            let halves = std::iter::successors(Some(self.preferred(block) / 2), |align| Some(align / 2));
            let least = self.state.spot(block.slots[0]).align;
            let mut halves = halves.take_while(|&align| align > least);
            halves.any(|align| self.state.steps >= cutoff || self.realign(block, align, levels, false));
        }
    }

    fn preferred(&self, block: &Block) -> u64 {
        self.index.slots[block.slots[0]].preferred_align
    }

    /// Makes later moves keep a slot at a multiple of `align`.
    fn demand(&mut self, slot: SlotId, align: u64) {
        self.state.set_spot(slot, Spot { align, ..self.state.spot(slot) });
    }

    /// Grants `align` to a block that happens to have it.
    fn keep_alignment(&mut self, block: &Block, align: u64) -> bool {
        let has_it = self.state.spot(block.slots[0]).address.is_multiple_of(align);
        block.slots.iter().filter(|_| has_it).for_each(|&slot| self.demand(slot, align));
        has_it
    }

    fn align_all_fluid(&mut self, kernel: KernelId, levels: Objective) {
        let (index, start) = (self.index, self.state.mark());
        let mut is_aligned = true;
        for slot in index.slots.of(kernel) {
            if self.state.spot(slot).hold == Hold::Fluid {
                is_aligned &= self.state.spot(slot).address.is_multiple_of(index.slots[slot].preferred_align);
                self.demand(slot, index.slots[slot].preferred_align);
            }
        }
        let worked = is_aligned || self.repack(kernel, levels);
        self.keep_if(start, worked && levels.compare(&self.state.cost, &start.cost).is_le());
        self.state.commit();
    }

    fn repack(&mut self, kernel: KernelId, levels: Objective) -> bool {
        let room = self.state.room(kernel, levels);
        let worked = self.state.pack(kernel, Goal { most: room, enough: room, steps: 4 * QUICK });
        self.state.settle();
        worked
    }

    /// Moves a block to a multiple of `align`; with `disturb`, other blocks may move too.
    fn realign(&mut self, block: &Block, align: u64, levels: Objective<'p>, disturb: bool) -> bool {
        if self.keep_alignment(block, align) {
            return true;
        }
        let (start, growth) = (self.state.mark(), Growth::Within(levels));
        let kernels = self.index.kernels_of(&block.slots);
        let is_rigid = self.state.is_rigid(block);
        self.state.release(block);
        let others =
            if disturb { self.release_around(&kernels, 8.max(2 * kernels.len())) } else { Vec::new() };
        block.slots.iter().for_each(|&slot| self.demand(slot, align));
        let worked = (!disturb || !others.is_empty())
            && block.at.is_none()
            && if is_rigid {
                self.state.reseat(&block.slots, growth)
            } else {
                self.repack(kernels[0], levels)
            }
            && others.iter().all(|other| self.state.reseat(&other.slots, growth));
        let is_kept = self.keep_if(start, worked && levels.compare(&self.state.cost, &start.cost).is_le());
        self.state.commit();
        is_kept
    }
}
