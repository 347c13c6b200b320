//! Finds one address for a block in all its kernels.

use std::cmp::Reverse;

use crate::KernelId;
use crate::cost::Cost;
use crate::lists::{USUAL, sorted_set};
use crate::pack::{Goal, Item, Span, Window, merge};
use crate::repair::{Block, Growth, QUICK, THOROUGH};
use crate::slots::SlotId;
use crate::state::{Hold, State};

/// How many addresses of each kind are tried for a block.
const TRIED_PER_KIND: usize = 5;

impl<'p> State<'p> {
    /// Pins a released block, and packs its kernels around it. False, with no change, if that takes more
    /// than `growth`.
    pub fn seat(&mut self, block: &Block, growth: Growth<'p>) -> bool {
        let mut slots = self.tightest_first(&block.slots, growth);
        let addresses = self.addresses_for(block, growth, slots[0].0);
        if let Growth::Within(_) = growth {
            return addresses.iter().any(|&address| self.fit_at(&mut slots, address));
        }
        let start = self.mark();
        let mut best: Option<(Cost, u64)> = None;
        for (tried, &address) in addresses.iter().enumerate() {
            if self.force_at(&mut slots, address, best.as_ref().map(|best| &best.0)) {
                let is_free = self.index.objective.compare(&self.cost, &start.cost).is_le();
                if is_free || tried + 1 == addresses.len() {
                    return true;
                }
                best = Some((self.cost, address));
            }
            self.undo(start);
        }
        best.is_some_and(|(_, address)| self.force_at(&mut slots, address, None))
    }

    /// Pins a released block at the first of `addresses` that is free of cost under `growth`, if any is.
    pub fn seat_among(&mut self, block: &Block, addresses: &[u64], growth: Growth<'p>) -> bool {
        let mut slots = self.tightest_first(&block.slots, growth);
        let (item, (start, taken)) = (self.item(&block.slots), self.obstacles(&block.slots));
        addresses
            .iter()
            .any(|&address| is_free(&item, address, start, &taken) && self.fit_at(&mut slots, address))
    }

    /// The slots, each after the room of its kernel. The smallest room is the likeliest to refuse.
    fn tightest_first(&mut self, slots: &[SlotId], growth: Growth<'p>) -> Vec<(u64, SlotId)> {
        self.steps += 8 * slots.len() as u64;
        let room = |kernel| match growth {
            Growth::Within(levels) => self.room(kernel, levels),
            Growth::Least => self.extent(kernel).top,
        };
        sorted_set(slots.iter().map(|&slot| (room(self.index.slots[slot].kernel), slot)))
    }

    /// Pins the slots at `address` if each kernel then stays within its room.
    fn fit_at(&mut self, slots: &mut [(u64, SlotId)], address: u64) -> bool {
        let start = self.mark();
        let refusing = slots.iter().position(|&(room, slot)| {
            let goal = Goal { most: room, enough: room, steps: QUICK };
            !self.slide(slot, address, room) && !self.pack(self.index.slots[slot].kernel, goal)
        });
        if let Some(position) = refusing {
            slots[..=position].rotate_right(1);
            self.undo(start);
        }
        refusing.is_none()
    }

    /// Pins the slots at `address`, and gives up as soon as that costs as much as `bar`.
    fn force_at(&mut self, slots: &mut [(u64, SlotId)], address: u64, bar: Option<&Cost>) -> bool {
        let refusing = slots.iter().position(|&(top, slot)| {
            if !self.slide(slot, address, top) {
                self.pack_anyhow(self.index.slots[slot].kernel, top, QUICK);
            }
            bar.is_some_and(|bar| self.index.objective.compare(&self.cost, bar).is_ge())
        });
        refusing.inspect(|&position| slots[..=position].rotate_right(1)).is_none()
    }

    /// Pins a slot at `address`. True if nothing else has to move and it ends within `room`.
    fn slide(&mut self, slot: SlotId, address: u64, room: u64) -> bool {
        let kernel = self.index.slots[slot].kernel;
        self.put(slot, address, Hold::Pinned);
        let span = self.span(slot);
        let is_in_way = |other| {
            let is_there = other != slot && self.spot(other).hold != Hold::Absent;
            is_there && self.span(other).meets(&span) && !self.may_overlap(slot, other)
        };
        let is_clear = span.end <= room && !self.index.slots.of(kernel).any(is_in_way);
        if is_clear {
            self.measure(kernel);
        }
        is_clear
    }

    /// The first address that is free in all kernels of `slots`, and what is pinned in the way of them.
    fn obstacles(&mut self, slots: &[SlotId]) -> (u64, Vec<Span>) {
        let index = self.index;
        let (mut start, mut taken) = (0, Vec::with_capacity(USUAL.max(4 * slots.len())));
        for &slot in slots {
            let kernel = index.slots[slot].kernel;
            start = index.kernel(kernel).occupied.max(start);
            self.steps += index.slots.of(kernel).len() as u64;
            let pinned = index.slots.of(kernel).filter(|&other| self.spot(other).hold == Hold::Pinned);
            taken
                .extend(pinned.filter(|&other| !self.may_overlap(slot, other)).map(|other| self.span(other)));
        }
        merge(&mut taken);
        (start, taken)
    }

    /// Addresses worth trying, none of them in the way of a pinned slot. `room` is the smallest of the
    /// block's kernels.
    fn addresses_for(&mut self, block: &Block, growth: Growth, room: u64) -> Vec<u64> {
        let (start, taken) = self.obstacles(&block.slots);
        let mut item = self.item(&block.slots);
        if let Some(at) = block.at.filter(|&at| is_free(&open(&item), at, start, &taken)) {
            return vec![at];
        }
        if item.next_free(start, &taken).is_none() {
            item = open(&item);
        }
        let reach = if let Growth::Within(_) = growth { room } else { u64::MAX };
        let fits = |&address: &u64| {
            address.saturating_add(item.size) <= reach && is_free(&item, address, start, &taken)
        };
        let after = std::iter::successors(item.next_free(start, &taken), |&address| {
            item.next_free(
                taken.iter().find(|span| span.end > address.saturating_add(item.size))?.end,
                &taken,
            )
        });
        let mut addresses: Vec<u64> = after.take_while(fits).take(TRIED_PER_KIND).collect();
        let ends = taken.iter().map(|span| span.start).chain([room]);
        let before = ends.filter_map(|end| Some(end.checked_sub(item.size)? & !(item.align - 1)));
        let current = self.commonest_addresses(&block.slots);
        for kind in [current, before.collect()] {
            let new = kind.into_iter().filter(|address| fits(address) && !addresses.contains(address));
            addresses.extend(new.take(TRIED_PER_KIND).collect::<Vec<_>>());
        }
        addresses
    }

    /// The addresses that the slots have, the most frequent first.
    fn commonest_addresses(&self, slots: &[SlotId]) -> Vec<u64> {
        let mut all: Vec<u64> = slots.iter().map(|&slot| self.spot(slot).address).collect();
        all.sort_unstable();
        let counted = all.chunk_by(|a, b| a == b).map(|run| (Reverse(run.len()), run[0]));
        sorted_set(counted).into_iter().map(|(_, address)| address).collect()
    }

    /// Pins many released blocks at low addresses, those with the same kernels packed as one frame, with no
    /// regard for fluid slots. Returns the kernels, which have to be packed again.
    pub fn stack(&mut self, blocks: &[Block]) -> Vec<KernelId> {
        let index = self.index;
        let mut keyed: Vec<_> = blocks.iter().map(|block| (index.kernels_of(&block.slots), block)).collect();
        keyed.sort_by(|(a, x), (b, y)| (x.at.is_none(), b.len(), a).cmp(&(y.at.is_none(), a.len(), b)));
        let is_plain = |kernels: &[KernelId], block: &Block| {
            block.at.is_none() && kernels.iter().all(|&kernel| index.shares_in[kernel].is_empty())
        };
        for class in keyed.chunk_by(|(a, x), (b, _)| a == b && is_plain(a, x)) {
            let (start, taken) = self.obstacles(&class[0].1.slots);
            let mut class: Vec<&Block> = class.iter().map(|entry| entry.1).collect();
            class.sort_by_key(|block| block.slots[0]);
            for (slot, address) in self.pack_class(&class, start, taken) {
                let block = class[class.partition_point(|block| block.slots[0] < slot)];
                block.slots.iter().for_each(|&member| self.put(member, address, Hold::Pinned));
            }
        }
        keyed.into_iter().flat_map(|entry| entry.0).collect()
    }

    /// An address for the first slot of each block.
    fn pack_class(&mut self, class: &[&Block], start: u64, taken: Vec<Span>) -> Vec<(SlotId, u64)> {
        let items: Vec<_> = class.iter().map(|block| self.item(&block.slots)).collect();
        if let Some(at) = class[0].at.filter(|&at| is_free(&open(&items[0]), at, start, &taken)) {
            return vec![(items[0].slot, at)];
        }
        self.packer.reset(start);
        self.packer.items = items;
        self.packer.taken = taken;
        let goal = Goal { most: u64::MAX, enough: 0, steps: THOROUGH };
        if self.packer.pack(goal).is_none() {
            self.packer.items.iter_mut().for_each(|item| item.window = Window::OPEN);
            self.packer.pack(goal);
        }
        self.steps += self.packer.steps;
        self.packer.items.iter().map(|item| item.slot).zip(self.packer.addresses.iter().copied()).collect()
    }
}

/// The item without the conditions on its address.
fn open(item: &Item) -> Item {
    Item { window: Window::OPEN, ..*item }
}

fn is_free(item: &Item, address: u64, start: u64, taken: &[Span]) -> bool {
    address >= start && item.next_free(address, taken) == Some(address)
}
