//! Quick layouts, which are often the best ones.

use std::cmp::Reverse;

use super::{Item, Packer, Span, record_layout};

/// How many of the items that leave the most padding are each tried in last place.
const TRIED_LAST: usize = 3;

impl Packer {
    pub(super) fn pack_greedily(&mut self) {
        self.first_fit();
        if !self.taken.is_empty() {
            self.first_fit_by(|item| Reverse(item.size));
        }
        if self.items.first().is_some_and(|item| item.window.last != u64::MAX) {
            self.first_fit_by(|item| item.window.last.saturating_add(item.size));
        }
        self.try_ragged_last();
        if self.taken.is_empty() {
            self.least_padding(|item| item.align);
            self.least_padding(|item| item.preferred_align.max(item.align));
        }
    }

    fn first_fit_by<K: Ord>(&mut self, key: impl Fn(&Item) -> K) {
        if !self.is_done() {
            self.order.sort_unstable_by_key(|&item| (key(&self.items[item]), item));
            self.first_fit();
            self.order.sort_unstable();
        }
    }

    /// Gives each item, in `order`, the lowest free address.
    fn first_fit(&mut self) {
        if self.is_done() {
            return;
        }
        self.spans.clone_from(&self.taken);
        let mut top = self.start;
        for &position in &self.order {
            let item = &self.items[position];
            self.steps += 2 + self.spans.len() as u64 / 2;
            let Some(address) = item.next_free(self.start, &self.spans) else { return };
            let span = Span::new(item.slot, address, item.size);
            top = top.max(span.end);
            if top > self.most {
                return;
            }
            self.trial[position] = address;
            let after = self.spans.partition_point(|other| other.start < address);
            match self.spans[..after].last_mut() {
                Some(before) if before.end == address => before.end = span.end,
                _ => self.spans.insert(after, span),
            }
        }
        self.offer(top);
    }

    /// The padding after the last item is free.
    fn try_ragged_last(&mut self) {
        let mut tried = u64::MAX;
        for _ in 0..TRIED_LAST {
            let paddings = self.items.iter().map(|item| item.padding(item.align)).zip(0..);
            let next = paddings.filter(|&(padding, _)| 0 < padding && padding < tried).max();
            let Some((padding, last)) = next.filter(|_| !self.is_done()) else { return };
            tried = padding;
            self.order[last..].rotate_left(1);
            self.first_fit();
            self.order[last..].rotate_right(1);
        }
    }

    /// Trying the layout of compilers means never doing worse than they do.
    fn least_padding(&mut self, align: impl Fn(&Item) -> u64) {
        if self.is_done() {
            return;
        }
        let fields: Vec<_> = self.items.iter().map(|item| (item.size, align(item))).collect();
        let aligns = fields.iter().fold(0, |all, field| all | field.1).count_ones();
        self.steps += fields.len() as u64 * u64::from(2 + aligns);
        self.trial = record_layout(self.start, &fields);
        let placed = || self.items.iter().zip(&self.trial);
        if placed().all(|(item, &address)| item.allows(address)) {
            self.offer(
                placed().map(|(item, address)| address.saturating_add(item.size)).fold(self.start, u64::max),
            );
        }
    }
}
