//! Frames in which some pairs may overlap: a local search over the order of a first fit.

use std::cmp::Reverse;

use super::{Goal, Packer, Span};
use crate::lists::Lists;
use crate::slots::SlotId;

/// For each slot, those that it may overlap. The lists go by the distance from the first slot that shares.
struct Partners {
    first: SlotId,
    span: usize,
    lists: Lists<SlotId>,
}

impl Partners {
    fn new(pairs: &[(SlotId, SlotId)]) -> Self {
        let (first, last) =
            pairs.iter().fold((SlotId::MAX, 0), |all, &(a, b)| (all.0.min(a).min(b), all.1.max(a).max(b)));
        let span = (last - first) as usize + 1;
        let both_ways = pairs.iter().flat_map(|&(a, b)| [(a - first, b), (b - first, a)]);
        Self { first, span, lists: Lists::new(span, both_ways) }
    }

    fn position(&self, slot: SlotId) -> usize {
        slot.wrapping_sub(self.first) as usize
    }

    fn of(&self, slot: SlotId) -> &[SlotId] {
        if self.position(slot) < self.span { &self.lists[slot - self.first] } else { &[] }
    }
}

impl Packer {
    pub(super) fn pack_overlapping(&mut self, goal: Goal) {
        let partners = &Partners::new(&self.sharing);
        self.taken.sort_unstable();
        let by_alignment = self.order.clone();
        self.order.sort_by_key(|&item| Reverse(self.items[item].size));
        self.lower = self.start.saturating_add(self.bytes_apart(partners));
        self.enough = goal.enough.max(self.lower);
        let mut current = self.fit_overlapping(partners);
        let by_size = std::mem::replace(&mut self.order, by_alignment);
        match self.fit_overlapping(partners) {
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
            match self.fit_overlapping(partners) {
                top if top <= current => current = top,
                _ => self.order.swap(a, b),
            }
        }
    }

    /// The bytes of some items of which no two may overlap, picked greedily in `order`.
    fn bytes_apart(&self, partners: &Partners) -> u64 {
        let mut apart: Vec<SlotId> = Vec::new();
        let mut bytes = 0u64;
        for item in self.order.iter().map(|&item| &self.items[item]) {
            if !partners.of(item.slot).iter().any(|other| apart.contains(other)) {
                apart.push(item.slot);
                bytes = bytes.saturating_add(item.size);
            }
        }
        bytes
    }

    /// Offers the first fit in `order`, and returns where it ends.
    fn fit_overlapping(&mut self, partners: &Partners) -> u64 {
        self.spans.clone_from(&self.taken);
        let mut top = self.start;
        let mut blocking = Vec::new();
        // For each slot that shares: the latest item that may overlap it.
        let mut latest = vec![SlotId::MAX; partners.span];
        for &position in &self.order {
            let item = &self.items[position];
            self.steps += 2 + self.spans.len() as u64;
            blocking.clear();
            partners.of(item.slot).iter().for_each(|&other| latest[partners.position(other)] = item.slot);
            let blocks = |span: &&Span| latest.get(partners.position(span.slot)) != Some(&item.slot);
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
