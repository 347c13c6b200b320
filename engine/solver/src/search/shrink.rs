//! Closes the holes that ties leave.

use std::cmp::Reverse;

use super::Search;
use crate::cost::Objective;
use crate::repair::{Growth, QUICK, THOROUGH};
use crate::{KernelId, Term};

impl Search<'_, '_> {
    /// Packs each kernel's fluid slots with care.
    pub(super) fn tighten_all(&mut self) {
        for &kernel in &self.part.kernels {
            self.state.tighten(kernel, THOROUGH);
        }
        self.state.settle();
        self.state.commit();
    }

    /// Seats blocks anew around the kernels that are larger than they would be alone.
    pub(super) fn shrink(&mut self) {
        self.tighten_all();
        let coarse = self.objective.before(Term::Bytes);
        if self.effort > 0 && self.part.kernels.iter().any(|&kernel| self.is_swollen(kernel, coarse)) {
            self.restack();
        }
        self.shrink_on(coarse, self.deadline(30_000, 50));
        self.shrink_on(self.objective, self.deadline(4000, 8));
    }

    /// Works on the kernels that are swollen on `levels`.
    pub(super) fn shrink_on(&mut self, levels: Objective, deadline: u64) {
        for _ in 0..self.effort * 10 {
            let is_broken = self.state.cost.broken > 0;
            let kernels = self.part.kernels.iter().copied();
            let swollen: Vec<_> =
                kernels.filter(|&kernel| is_broken || self.is_swollen(kernel, levels)).collect();
            self.state.steps += 10 * self.part.kernels.len() as u64;
            if swollen.is_empty() || self.state.steps >= deadline {
                return;
            }
            for kernel in swollen {
                if self.state.steps < deadline {
                    self.rearrange(kernel);
                    self.state.commit();
                }
            }
        }
    }

    /// Stacks all blocks again in other orders. A block lifts all that come after it in its kernels, so
    /// small ones do well low down.
    fn restack(&mut self) {
        let mut blocks = self.blocks();
        blocks.retain(|block| self.state.is_rigid(block) && block.at.is_none());
        let cutoff = self.cutoff();
        for width_matters in [true, false] {
            blocks.sort_by_cached_key(|block| {
                let width = if width_matters { block.slots.len() as u64 } else { 1 };
                (self.index.slots[block.slots[0]].size.saturating_mul(64) / width, Reverse(block.slots.len()))
            });
            let start = self.state.mark();
            blocks.iter().for_each(|block| self.state.release(block));
            for block in &blocks {
                self.state.stack(std::slice::from_ref(block));
                if self.state.steps > cutoff {
                    return self.state.undo(start);
                }
            }
            self.part.kernels.iter().for_each(|&kernel| self.state.rebuild(kernel));
            self.state.settle();
            self.keep_if_better(start, true);
        }
    }

    fn rearrange(&mut self, kernel: KernelId) {
        let start = self.state.mark();
        let widest = 4 << self.state.rng.u32(..5);
        let blocks = self.release_around(&[kernel], widest);
        let slots: Vec<_> = blocks.iter().flat_map(|block| &block.slots).copied().collect();
        self.index.kernels_of(&slots).into_iter().for_each(|kernel| self.state.tighten(kernel, QUICK));
        let is_no_worse = |search: &Self| {
            // Conditions on released slots may fail until all are seated.
            let cost = search.state.cost.with_broken(start.cost.broken);
            search.objective.compare(&cost, &start.cost).is_le()
        };
        let worked =
            blocks.iter().all(|block| self.state.reseat(&block.slots, Growth::Least) && is_no_worse(self));
        self.keep_if_no_worse(start, worked);
    }
}
