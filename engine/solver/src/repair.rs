//! Makes the layout follow a change of firings.

use std::cmp::Reverse;

use crate::cost::{Extent, Objective};
use crate::lists::{USUAL, sorted_set};
use crate::pack::{Goal, Span, Window, align_up};
use crate::slots::SlotId;
use crate::state::{Hold, State};
use crate::{FiringId, KernelId};

/// With more blocks than this to seat, they are stacked in one go.
const MOST_SEATED_SINGLY: usize = 6;
/// The steps for packing one kernel within a larger move.
pub(crate) const QUICK: u64 = 300;
/// The steps for a packing that is likely to be kept.
pub(crate) const THOROUGH: u64 = 6000;

/// Slots of one variable that chosen firings give one address.
pub(crate) struct Block {
    pub slots: Vec<SlotId>,
    pub at: Option<u64>,
}

/// How far kernels may grow to make way for a block.
#[derive(Clone, Copy)]
pub(crate) enum Growth<'p> {
    /// As far as is free on these levels.
    Within(Objective<'p>),
    /// As little as possible.
    Least,
}

impl<'p> State<'p> {
    /// Gives every pending slot its place. False if that takes more than `growth`; the state must then be
    /// undone.
    pub fn repair(&mut self, growth: Growth<'p>) -> bool {
        self.lay_out(growth, true)
    }

    /// Seats released slots afresh, wherever they are now.
    pub fn reseat(&mut self, slots: &[SlotId], growth: Growth<'p>) -> bool {
        self.pending.extend(slots);
        self.lay_out(growth, false)
    }

    /// Takes over a finished answer for `kernels`, in which nothing is chosen yet.
    pub fn adopt(
        &mut self,
        kernels: &[KernelId],
        chosen: &[FiringId],
        addresses: impl Iterator<Item = (SlotId, u64)>,
    ) {
        chosen.iter().for_each(|&firing| self.toggle(firing));
        for (slot, address) in addresses {
            if self.is_live(slot) && !self.index.slots[slot].at_end {
                self.put(slot, address, Hold::Fluid);
            }
        }
        kernels.iter().for_each(|&kernel| self.measure(kernel));
        self.repair(Growth::Least);
    }

    fn lay_out(&mut self, growth: Growth<'p>, may_stay: bool) -> bool {
        let (mut blocks, mut stale) = self.sort_pending(may_stay);
        self.clear_named_addresses(&mut blocks);
        blocks.sort_by_key(|block| (block.at.is_none(), Reverse(block.slots.len())));
        if matches!(growth, Growth::Least) && blocks.len() > MOST_SEATED_SINGLY {
            stale.extend(self.stack(&std::mem::take(&mut blocks)));
        }
        for kernel in sorted_set(stale) {
            self.rebuild(kernel);
        }
        let seated = blocks.iter().all(|block| self.seat(block, growth));
        if seated {
            self.settle();
        }
        seated
    }

    /// Finishes the cost after slots have moved.
    pub fn settle(&mut self) {
        self.level_ends();
        self.check_conditions();
    }

    /// The pending blocks that need a seat, and the kernels that gained or lost a slot.
    fn sort_pending(&mut self, may_stay: bool) -> (Vec<Block>, Vec<KernelId>) {
        let index = self.index;
        let (mut blocks, mut stale, mut changed) = (Vec::new(), Vec::new(), Vec::new());
        self.forget_blocks();
        let mut pending = std::mem::take(&mut self.pending);
        for slot in pending.drain(..) {
            let kernel = index.slots[slot].kernel;
            if index.slots[slot].at_end || !index.addresses_in[kernel].is_empty() {
                changed.push(kernel);
            }
            if index.slots[slot].at_end || self.seen_slots.contains(slot) {
                continue;
            }
            if !self.is_live(slot) {
                stale.extend((self.spot(slot).hold != Hold::Absent).then_some(kernel));
                self.set_hold(slot, Hold::Absent);
                continue;
            }
            let Some(block) = self.block(slot, usize::MAX) else { continue };
            let address = block.at.unwrap_or(self.spot(slot).address);
            let mut stays = may_stay;
            for &member in &block.slots {
                let spot = self.spot(member);
                let is_lost = spot.hold == Hold::Absent || !self.item(&[member]).allows(spot.address);
                stale.extend(is_lost.then_some(index.slots[member].kernel));
                stays &= !is_lost && spot.address == address;
            }
            let is_rigid = self.is_rigid(&block);
            let hold = if is_rigid && stays { Hold::Pinned } else { Hold::Fluid };
            block.slots.iter().for_each(|&member| self.set_hold(member, hold));
            blocks.extend((is_rigid && !stays).then_some(block));
        }
        self.pending = pending;
        sorted_set(changed).into_iter().for_each(|kernel| self.measure(kernel));
        (blocks, stale)
    }

    /// Whether moving one of the slots alone could break something.
    pub fn is_rigid(&self, block: &Block) -> bool {
        let conditions = self.conditions_at(block.slots[0]).iter();
        let mut conditions = conditions.map(|&id| &self.index.conditions[id as usize]);
        block.slots.len() > 1
            || block.at.is_some()
            || conditions.any(|condition| !condition.is_window() && self.is_chosen(condition.firing))
    }

    /// Releases the blocks that lie where one of `blocks` has to be, and adds them to the list.
    fn clear_named_addresses(&mut self, blocks: &mut Vec<Block>) {
        let index = self.index;
        let named = blocks.iter().filter_map(|block| Some((block.at?, &block.slots)));
        let wanted: Vec<_> = named
            .flat_map(|(at, slots)| {
                slots.iter().map(move |&slot| Span::new(slot, at, index.slots[slot].size))
            })
            .collect();
        for span in wanted {
            for other in index.slots.of(index.slots[span.slot].kernel) {
                if self.spot(other).hold == Hold::Pinned && self.span(other).meets(&span) {
                    self.forget_blocks();
                    let block = self.block(other, usize::MAX).filter(|block| block.at.is_none());
                    block.iter().for_each(|block| self.release(block));
                    blocks.extend(block);
                }
            }
        }
    }

    /// Lets [`Self::block`] find every block again.
    pub fn forget_blocks(&mut self) {
        self.seen_slots.clear();
        self.seen_ties.clear();
    }

    /// The block of a slot, unless it was found before or has more than `widest` slots. After one that is
    /// too wide, [`Self::forget_blocks`] must come before another slot of its variable.
    pub fn block(&mut self, slot: SlotId, widest: usize) -> Option<Block> {
        let index = self.index;
        let mut block =
            self.seen_slots.insert(slot).then(|| Block { slots: Vec::with_capacity(USUAL), at: None })?;
        block.slots.push(slot);
        let mut next = 0;
        while let Some(&member) = block.slots.get(next) {
            next += 1;
            self.steps += 3 + index.ties_at[member].len() as u64;
            for &id in &index.ties_at[member] {
                let tie = &index.ties[id as usize];
                if self.is_chosen(tie.firing) && self.seen_ties.insert(id) {
                    if tie.slots.len().max(block.slots.len()) > widest {
                        return None;
                    }
                    block.at = block.at.or(tie.at);
                    block.slots.reserve(tie.slots.len());
                    block.slots.extend(tie.slots.iter().filter(|&&other| self.seen_slots.insert(other)));
                }
            }
        }
        block.slots.sort_unstable();
        Some(block)
    }

    /// Lets packing move each slot of a block on its own, until the block is seated again.
    pub fn release(&mut self, block: &Block) {
        block.slots.iter().for_each(|&slot| self.set_hold(slot, Hold::Fluid));
    }

    /// The kernels whose ends are tied to that of `kernel`, and itself, less those found before.
    pub fn end_class(&mut self, kernel: KernelId) -> Vec<KernelId> {
        let index = self.index;
        let ends = |kernel| index.slots.of(kernel).filter(|&slot| index.slots[slot].at_end);
        let (mut class, mut todo) = (Vec::new(), vec![kernel]);
        let is_known = ends(kernel).any(|slot| self.seen_slots.contains(slot));
        while let Some(kernel) = todo.pop().filter(|_| !is_known) {
            class.push(kernel);
            for block in ends(kernel).filter_map(|slot| self.block(slot, usize::MAX)) {
                todo.extend(block.slots.iter().map(|&slot| index.slots[slot].kernel));
            }
        }
        sorted_set(class)
    }

    /// Pads frames whose ends are tied to the lowest end that suits them all.
    fn level_ends(&mut self) {
        self.forget_blocks();
        while let Some(kernel) = self.uneven.pop() {
            let class = self.end_class(kernel);
            let extents = || class.iter().map(|&kernel| self.extent(kernel));
            let top = extents().map(|extent| extent.top).max().unwrap_or(0);
            let size = align_up(top, extents().filter_map(|extent| extent.end_align).max().unwrap_or(1));
            for kernel in class {
                let misplaced = self.misplaced(kernel, size).count() as u32;
                self.set_extent(kernel, Extent { size, misplaced, ..*self.extent(kernel) });
            }
        }
    }

    /// How far static variables may reach in a kernel at no cost on `levels`.
    pub fn room(&self, kernel: KernelId, levels: Objective) -> u64 {
        levels.room(self.index.kernel(kernel), self.extent(kernel), self.ceilings[kernel as usize])
    }

    /// Packs a kernel's fluid slots around its pinned ones. False, with no change, if the goal is missed.
    pub fn pack(&mut self, kernel: KernelId, goal: Goal) -> bool {
        self.load(kernel);
        self.pack_loaded(kernel, goal)
    }

    /// Packs a kernel as tightly as it can, where need be against the conditions on addresses.
    pub fn pack_anyhow(&mut self, kernel: KernelId, enough: u64, steps: u64) {
        let goal = Goal { most: u64::MAX, enough, steps };
        if !self.pack(kernel, goal) && !self.pack(kernel, Goal { steps: THOROUGH, ..goal }) {
            self.packer.items.iter_mut().for_each(|item| item.window = Window::OPEN);
            self.pack_loaded(kernel, goal);
        }
    }

    /// Lays out a kernel whose fluid slots may have no valid addresses.
    pub fn rebuild(&mut self, kernel: KernelId) {
        self.pack_anyhow(kernel, self.floors[kernel as usize], QUICK);
    }

    /// Looks for a layout of a kernel that ends sooner.
    pub fn tighten(&mut self, kernel: KernelId, steps: u64) {
        let (top, enough) = (self.extent(kernel).top, self.floors[kernel as usize]);
        if top > enough {
            self.pack(kernel, Goal { most: top - 1, enough, steps });
        }
    }

    fn load(&mut self, kernel: KernelId) {
        let index = self.index;
        self.packer.reset(index.kernel(kernel).occupied);
        for slot in index.slots.of(kernel) {
            match self.spot(slot).hold {
                Hold::Absent => {}
                Hold::Fluid => self.packer.items.push(self.item(&[slot])),
                Hold::Pinned => self.packer.taken.push(self.span(slot)),
            }
        }
        let shares = index.shares_in[kernel].iter().filter(|share| self.chosen[share.firing as usize]);
        self.packer.sharing.extend(shares.map(|share| share.slots));
        self.steps += 4 * index.shares_in[kernel].len() as u64;
    }

    fn pack_loaded(&mut self, kernel: KernelId, goal: Goal) -> bool {
        let pinned_top = self.packer.taken.iter().map(|span| span.end).max().unwrap_or(0);
        if pinned_top > goal.most {
            return false;
        }
        let found = self.packer.pack(Goal { enough: goal.enough.max(pinned_top), ..goal }).is_some();
        self.steps += self.packer.steps;
        if found {
            for position in 0..self.packer.items.len() {
                self.put(self.packer.items[position].slot, self.packer.addresses[position], Hold::Fluid);
            }
            self.measure(kernel);
        }
        found
    }
}
