//! Branch and bound over the order of a frame's items.

use super::{Item, Packer, Window, aligned_bound, poured};

/// The positions of the bits that are set.
fn members(mut set: u128) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let next = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(next)
    })
}

impl Packer {
    /// Improves on the best layout, and raises `lower` if it gets through all orders.
    pub(super) fn pack_exhaustively(&mut self, steps: u64) {
        let count = self.items.len();
        if self.is_done() || count == 0 || count > u128::BITS as usize {
            return;
        }
        if self.seen.capacity() > 1 << 10 {
            self.seen = Default::default();
        }
        self.seen.clear();
        self.choices.clear();
        let all = u128::MAX >> (u128::BITS as usize - count);
        if self.extend(self.start, all, 0, self.steps.saturating_add(steps)) {
            self.lower = self.lower.max(self.most.saturating_add(1));
        }
    }

    /// Tries the orders of `left` from address `from` on, which is past the first `passed` of `taken`.
    /// False if it stopped early.
    fn extend(&mut self, from: u64, left: u128, mut passed: usize, deadline: u64) -> bool {
        if left == 0 {
            self.offer(from);
            return !self.is_done();
        }
        self.steps += 4 + 2 * u64::from(left.count_ones());
        if self.steps > deadline {
            return false;
        }
        passed += self.taken[passed..].iter().take_while(|span| span.end <= from).count();
        if self.is_hopeless(from, left, passed) {
            return true;
        }
        let first = self.choices.len();
        self.list_choices(from, left, passed);
        for choice in first..self.choices.len() {
            let (address, item) = self.choices[choice];
            self.trial[item] = address;
            let end = address.saturating_add(self.items[item].size);
            if end <= self.most && !self.extend(end, left & !(1 << item), passed, deadline) {
                return false;
            }
        }
        self.choices.truncate(first);
        true
    }

    fn is_hopeless(&mut self, from: u64, left: u128, passed: usize) -> bool {
        let items = members(left).map(|item| &self.items[item]);
        let (bytes, smallest) = (items.clone()).fold((0u64, u64::MAX), |(sum, least), item| {
            (sum.saturating_add(item.size), least.min(item.size))
        });
        if poured(from, bytes, smallest, &self.taken[passed..]) > self.most {
            return true;
        }
        if passed == self.taken.len() && aligned_bound(from, items) > self.most {
            return true;
        }
        let earliest = self.seen.entry(left).or_insert(u64::MAX);
        let was_tried = *earliest <= from && from != u64::MAX;
        *earliest = from.min(*earliest);
        was_tried
    }

    /// Appends to `choices` the items worth placing next, with their addresses.
    fn list_choices(&mut self, from: u64, left: u128, passed: usize) {
        let taken = &self.taken[passed..];
        if let Some(item) = self.neutral(from, left).filter(|_| taken.is_empty()) {
            self.choices.push((from, item));
            return;
        }
        let first = self.choices.len();
        let mut previous: Option<&Item> = None;
        let mut soonest_end = u64::MAX;
        for position in members(left) {
            let item = &self.items[position];
            if previous.replace(item).is_some_and(|previous| previous.is_like(item)) {
                continue;
            }
            let address = item.next_free(from, taken);
            let Some(address) = address.filter(|address| address.saturating_add(item.size) <= self.most)
            else {
                self.choices.truncate(first);
                return;
            };
            soonest_end = soonest_end.min(address.saturating_add(item.size.max(1)));
            self.choices.push((address, position));
        }
        self.choices[first..].sort_unstable();
        // A gap that another item could fill is never needed.
        let useful = self.choices[first..].partition_point(|choice| choice.0 < soonest_end);
        self.choices.truncate(first + useful);
    }

    /// An item that can go first at no loss, because it moves the others by a multiple of their alignments.
    fn neutral(&self, from: u64, left: u128) -> Option<usize> {
        let widest = members(left)
            .map(|item| &self.items[item])
            .try_fold(1, |widest, item| (item.window == Window::OPEN).then_some(item.align.max(widest)))?;
        members(left).find(|&item| (from | self.items[item].size) & (widest - 1) == 0)
    }
}
