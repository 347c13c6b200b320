//! Meets conditions that allow a variable only a few different addresses.

use std::cmp::Reverse;

use super::Search;
use crate::conditions::Shape;
use crate::lists::sorted_set;
use crate::repair::{Block, Growth};
use crate::slots::SlotId;
use crate::{FiringId, SiteId};

/// How often gathering starts again with the block that fitted nowhere.
const RETRIES: usize = 4;

impl<'p> Search<'_, 'p> {
    /// Moves a site to a cheaper firing that has conditions on several addresses, if they can be met.
    pub(super) fn gather_addresses(&mut self, site: SiteId) {
        for firing in self.offers(site) {
            if self.index.requires(firing).all(|condition| condition.is_window()) {
                continue;
            }
            let start = self.state.mark();
            self.chooser.switch(self.state, &[firing]);
            let worked = self.state.repair(self.growth()) && self.gather_for(firing, self.growth());
            if self.keep_if_better(start, worked) {
                return;
            }
        }
    }

    /// Works on the conditions that moving `blocks` has broken. False if the state must be undone.
    pub(super) fn gather_again(&mut self, blocks: &[Block], growth: Growth<'p>) -> bool {
        let index = self.index;
        let conditions =
            blocks.iter().flat_map(|block| &block.slots).flat_map(|&slot| &index.conditions_at[slot]);
        let unmet = conditions.filter(|&&id| self.state.unmet[id as usize]);
        let firings = sorted_set(unmet.map(|&id| index.conditions[id as usize].firing));
        firings.into_iter().all(|firing| self.gather_for(firing, growth))
    }

    /// Works on a chosen firing's unmet conditions. False if the state must be undone.
    pub(super) fn gather_for(&mut self, firing: FiringId, growth: Growth<'p>) -> bool {
        let index = self.index;
        index.conditions_of[firing].iter().all(|&id| {
            let condition = &index.conditions[id as usize];
            let Shape::Few(most) = condition.shape else { return true };
            !self.state.unmet[id as usize] || self.gather(&condition.slots, most, growth)
        })
    }

    fn gather(&mut self, slots: &[SlotId], most: usize, growth: Growth<'p>) -> bool {
        self.state.forget_blocks();
        let live: Vec<SlotId> = slots.iter().copied().filter(|&slot| self.state.is_live(slot)).collect();
        let mut blocks: Vec<Block> =
            live.into_iter().filter_map(|slot| self.state.block(slot, usize::MAX)).collect();
        blocks.sort_by_key(|block| Reverse((block.at.is_some(), block.slots.len())));
        let start = self.state.mark();
        for _ in 0..=RETRIES {
            let mut addresses = Vec::new();
            let Some(stuck) = blocks.iter().position(|block| !self.join(block, &mut addresses, most, growth))
            else {
                self.state.settle();
                return true;
            };
            self.state.undo(start);
            blocks[..=stuck].rotate_right(1);
        }
        false
    }

    /// Moves a block to one of `addresses`, or adds one for it if there are fewer than `most`.
    fn join(&mut self, block: &Block, addresses: &mut Vec<u64>, most: usize, growth: Growth<'p>) -> bool {
        let current = self.state.spot(block.slots[0]).address;
        if addresses.contains(&current) {
            return true;
        }
        if block.at.is_none() {
            let start = self.state.mark();
            self.state.release(block);
            if self.state.seat_among(block, addresses, growth) {
                return true;
            }
            if !self.state.seat(block, growth) {
                self.state.undo(start);
            }
        }
        addresses.push(self.state.spot(block.slots[0]).address);
        addresses.len() <= most
    }
}
