//! Moves sites to cheaper firings, which tie addresses together.

use std::cmp::Reverse;

use super::Search;
use crate::cost::Cost;
use crate::lists::{USUAL, pick, sorted_set};
use crate::repair::{Block, Growth};
use crate::slots::SlotId;
use crate::state::Hold;
use crate::{FiringId, KernelId, SiteId, Term};

/// Blocks up to this wide may be released for the sake of any site.
const NARROW: usize = 12;
/// The most blocks that one move releases.
const MOST_RELEASED: u32 = 8;

/// With no more wishes than this left, some moves go for two of them.
const FEW_WISHES: usize = 4;

impl<'p> Search<'_, 'p> {
    pub(super) fn add_ties(&mut self) {
        if !self.objective.counts(Term::Access) {
            return;
        }
        if !self.wishes().is_empty() && !self.tie_all_at_once() {
            self.tie_widest_first();
            self.pursue_wishes(self.deadline(15_000, 20), false);
        }
        self.take_free_savings();
        self.part.sites.iter().for_each(|&site| self.gather_addresses(site));
        self.pursue_wishes(self.deadline(15_000, 10), true);
    }

    /// Makes way for one wish after another. With `gathers`, a site that loses its tie may take a firing
    /// that needs few addresses; that is slower, and holds more slots in place.
    fn pursue_wishes(&mut self, deadline: u64, gathers: bool) {
        for round in 1..=self.effort * 15 {
            let wishes = self.wishes();
            self.state.steps += 4 * self.part.sites.len() as u64;
            if wishes.is_empty() || self.state.steps >= deadline {
                return;
            }
            for &(site, firing) in &wishes {
                // Wide ties take long to try, so they get fewer turns.
                let period = 1 + (self.index.placed[firing].len() / 16) as u64;
                if self.state.steps < deadline && round % period == 0 && self.wish(site) == Some(firing) {
                    // Some savings need two ties at once, such as those that free a function of its lookups.
                    let other = pick(&mut self.state.rng, &wishes).filter(|_| wishes.len() <= FEW_WISHES);
                    let other = other.map(|wish| wish.1).filter(|_| self.state.rng.bool());
                    self.make_way_for(&sorted_set(other.into_iter().chain([firing])), gathers);
                    self.state.commit();
                }
            }
        }
    }

    /// How far kernels may grow to save the price of an access.
    pub(super) fn growth(&self) -> Growth<'p> {
        if self.objective.trades(Term::Access) {
            return Growth::Least;
        }
        Growth::Within(self.objective.before(Term::Access))
    }

    /// The firings that would make a site cheaper, cheapest first.
    pub(super) fn offers(&self, site: SiteId) -> Vec<FiringId> {
        let Some(holder) = self.state.holder(site).filter(|&id| self.index.price(id) > 0) else {
            return Vec::new();
        };
        let gain = self.index.firing(holder).gain;
        let is_offer = |&id: &FiringId| {
            let firing = self.index.firing(id);
            let is_ready = firing.parents.iter().all(|&parent| self.state.is_chosen(parent));
            let is_better = self.index.price(id) < self.index.price(holder) && firing.gain >= gain;
            is_better && is_ready && !firing.optional && self.chooser.is_allowed(id)
        };
        let mut offers: Vec<FiringId> = self.index.claimants[site].iter().copied().filter(is_offer).collect();
        offers.sort_by_key(|&id| self.index.price(id));
        offers
    }

    /// The cheapest firing that a site lacks, of those whose conditions packing can meet.
    fn wish(&self, site: SiteId) -> Option<FiringId> {
        self.offers(site)
            .into_iter()
            .find(|&id| self.index.requires(id).all(|condition| condition.is_window()))
    }

    fn wishes(&self) -> Vec<(SiteId, FiringId)> {
        self.part.sites.iter().filter_map(|&site| Some((site, self.wish(site)?))).collect()
    }

    /// Grants every wish, and keeps the result if that cost nothing that matters more.
    fn tie_all_at_once(&mut self) -> bool {
        let start = self.state.mark();
        let firings: Vec<FiringId> = self.wishes().into_iter().map(|wish| wish.1).collect();
        self.chooser.switch(self.state, &firings);
        let worked = self.state.reseat(&[], Growth::Least);
        let is_free = self.objective.before(Term::Access).compare(&self.state.cost, &start.cost).is_le();
        self.keep_if_better(start, worked && is_free && !self.objective.trades(Term::Access))
    }

    /// Grants wishes a variable at a time, and site by site where that fails.
    fn tie_widest_first(&mut self) {
        let index = self.index;
        let variable =
            |firing: FiringId| index.placed[firing].first().map(|&slot| index.slots[slot].variable);
        let mut wishes = self.wishes();
        wishes.sort_by_key(|&(_, firing)| (variable(firing), Reverse(index.placed[firing].len())));
        let mut batches: Vec<_> = wishes.chunk_by(|a, b| variable(a.1) == variable(b.1)).collect();
        batches.sort_by_cached_key(|batch| {
            let slots = sorted_set(batch.iter().flat_map(|wish| &index.placed[wish.1]));
            Reverse((slots.len(), slots.first().map(|&&slot| index.slots[slot].align)))
        });
        let cutoff = self.cutoff();
        for batch in batches {
            if self.state.steps > cutoff {
                return;
            }
            let firings: Vec<FiringId> = batch.iter().map(|wish| wish.1).collect();
            if !self.try_switch(&firings, self.growth()) && firings.len() > 1 {
                firings.iter().for_each(|&firing| _ = self.try_switch(&[firing], self.growth()));
            }
            self.state.commit();
        }
    }

    /// Releases some blocks around `firings`, chooses those, and seats the blocks again or unties them.
    fn make_way_for(&mut self, firings: &[FiringId], gathers: bool) {
        let (index, start) = (self.index, self.state.mark());
        let slots: Vec<SlotId> = firings.iter().flat_map(|&firing| &index.placed[firing]).copied().collect();
        let kernels = index.kernels_of(&slots);
        let mut blocks = self.release_around(&kernels, NARROW.max(3 * kernels.len()));
        let turn = self.state.rng.u32(..=blocks.len() as u32 / 2) as usize;
        let variable = |slot: SlotId| index.slots[slot].variable;
        blocks
            .sort_by_cached_key(|block| slots.iter().any(|&slot| variable(slot) == variable(block.slots[0])));
        let levels = self.objective.through(Term::Access);
        let (early, late) = blocks.split_at(turn);
        let mut worked = early.iter().all(|block| self.state.reseat(&block.slots, self.growth()));
        if worked {
            self.chooser.switch(self.state, firings);
            worked = self.state.reseat(&[], self.growth());
        }
        // Conditions on released slots may fail until all are seated.
        let is_on_course =
            |cost: Cost| levels.compare(&cost.with_broken(start.cost.broken), &start.cost).is_le();
        worked = worked
            && late.iter().all(|block| self.reseat_or_untie(block, gathers) && is_on_course(self.state.cost))
            && self.gather_again(&blocks, self.growth());
        self.keep_if(start, worked && levels.compare(&self.state.cost, &start.cost).is_le());
    }

    /// Releases a few blocks in and next to `kernels`, and lists them roughly from the widest.
    pub(super) fn release_around(&mut self, kernels: &[KernelId], widest: usize) -> Vec<Block> {
        let count = self.state.rng.u32(1..=MOST_RELEASED) as usize;
        let (mut blocks, mut pinned) = (Vec::<Block>::with_capacity(count), Vec::with_capacity(USUAL));
        let mut focus = pick(&mut self.state.rng, kernels);
        for _ in 0..2 * count {
            let Some(kernel) = focus.filter(|_| blocks.len() < count) else { break };
            pinned.clear();
            pinned.extend(
                self.index.slots.of(kernel).filter(|&slot| self.state.spot(slot).hold == Hold::Pinned),
            );
            self.state.steps += 8 + self.index.slots.of(kernel).len() as u64;
            self.state.forget_blocks();
            let block = pick(&mut self.state.rng, &pinned).and_then(|slot| self.state.block(slot, widest));
            if let Some(block) = block.filter(|block| block.at.is_none()) {
                self.state.release(&block);
                blocks.push(block);
            }
            focus = match (self.state.rng.u32(..4), blocks.last()) {
                (0, Some(block)) => {
                    pick(&mut self.state.rng, &block.slots).map(|s| self.index.slots[s].kernel)
                }
                (1, _) => pick(&mut self.state.rng, kernels),
                _ if pinned.len() <= 1 => pick(&mut self.state.rng, kernels),
                _ => focus,
            };
        }
        blocks.sort_by_cached_key(|block| Reverse(block.slots.len() as u64 * self.state.rng.u64(4..16)));
        blocks
    }

    fn reseat_or_untie(&mut self, block: &Block, gathers: bool) -> bool {
        let start = self.state.mark();
        if self.state.reseat(&block.slots, self.growth()) {
            return true;
        }
        self.state.undo(start);
        let ties = block.slots.iter().flat_map(|&slot| self.state.ties_at(slot));
        let mut firings = sorted_set(ties.map(|tie| self.index.ties[tie as usize].firing));
        self.chooser.dismiss(self.state, &firings);
        if !self.state.reseat(&block.slots, self.growth()) {
            return false;
        }
        if firings.len() > 1 {
            firings.sort_by_cached_key(|_| self.state.rng.u32(..));
            firings.iter().for_each(|&firing| _ = self.try_switch(&[firing], self.growth()));
        }
        let index = self.index;
        for &firing in firings.iter().filter(|_| gathers) {
            index.firing(firing).claims.iter().for_each(|&site| self.gather_addresses(site));
        }
        true
    }
}
