//! Frames in which some pairs may overlap: a local search over the order of a first fit.

use std::cmp::Reverse;

use super::{Goal, Packer, Span};
use crate::slots::SlotId;

impl Packer {
    pub(super) fn pack_overlapping(&mut self, goal: Goal) {
        let mirrored: Vec<_> = self.sharing.iter().map(|&(a, b)| (b, a)).collect();
        self.sharing.extend(mirrored);
        self.sharing.sort_unstable();
        self.taken.sort_unstable();
        let by_alignment = self.order.clone();
        self.order.sort_by_key(|&item| Reverse(self.items[item].size));
        self.lower = self.start.saturating_add(self.bytes_apart());
        self.enough = goal.enough.max(self.lower);
        let mut current = self.fit_overlapping();
        let by_size = std::mem::replace(&mut self.order, by_alignment);
        match self.fit_overlapping() {
            top if top <= current => current = top,
            _ => self.order = by_size,
        }
        let mut rng = fastrand::Rng::with_seed(0);
        let count = self.items.len() as u32;
        for _ in 0..count.saturating_pow(3) {
            if self.is_done() || self.steps > goal.steps {
                return;
            }
            let (a, b) = (rng.u32(..count) as usize, rng.u32(..count) as usize);
            self.order.swap(a, b);
            match self.fit_overlapping() {
                top if top <= current => current = top,
                _ => self.order.swap(a, b),
            }
        }
    }

    fn may_overlap(&self, a: SlotId, b: SlotId) -> bool {
        self.sharing.binary_search(&(a, b)).is_ok()
    }

    /// The bytes of some items of which no two may overlap, picked greedily in `order`.
    fn bytes_apart(&self) -> u64 {
        let mut apart: Vec<SlotId> = Vec::new();
        let mut bytes = 0u64;
        for item in self.order.iter().map(|&item| &self.items[item]) {
            if !apart.iter().any(|&other| self.may_overlap(item.slot, other)) {
                apart.push(item.slot);
                bytes = bytes.saturating_add(item.size);
            }
        }
        bytes
    }

    /// Offers the first fit in `order`, and returns where it ends.
    fn fit_overlapping(&mut self) -> u64 {
        self.spans.clone_from(&self.taken);
        let mut top = self.start;
        let mut blocking = Vec::new();
        // By slot from the first that shares: the latest item that may overlap it.
        let (first, last) = (self.sharing[0].0, self.sharing[self.sharing.len() - 1].0);
        let mut partners = vec![SlotId::MAX; (last - first) as usize + 1];
        for &position in &self.order {
            let item = &self.items[position];
            self.steps += 2 + self.spans.len() as u64;
            blocking.clear();
            let own = &self.sharing[self.sharing.partition_point(|pair| pair.0 < item.slot)..];
            for &(_, other) in own.iter().take_while(|pair| pair.0 == item.slot) {
                partners[(other - first) as usize] = item.slot;
            }
            let blocks =
                |span: &&Span| partners.get(span.slot.wrapping_sub(first) as usize) != Some(&item.slot);
            blocking.extend(self.spans.iter().filter(blocks));
            let Some(address) = item.next_free(self.start, &blocking) else { return u64::MAX };
            let span = Span::new(item.slot, address, item.size);
            self.spans.insert(self.spans.partition_point(|other| *other < span), span);
            self.trial[position] = address;
            top = top.max(span.end);
        }
        self.offer(top);
        top
    }
}
