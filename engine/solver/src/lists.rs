//! Small containers for dense ids.

use std::ops::Index;

/// A list for each id, all in one allocation.
#[derive(Clone)]
pub(crate) struct Lists<T> {
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// Groups `(id, item)` pairs, keeping their order within each id.
    pub fn new(ids: usize, pairs: impl IntoIterator<Item = (u32, T)>) -> Self {
        let pairs: Vec<_> = pairs.into_iter().collect();
        let mut starts = vec![0; ids + 1];
        for &(id, _) in &pairs {
            starts[id as usize] += 1;
        }
        for id in 0..ids {
            starts[id + 1] += starts[id];
        }
        let mut items = vec![T::default(); pairs.len()];
        for &(id, item) in pairs.iter().rev() {
            starts[id as usize] -= 1;
            items[starts[id as usize]] = item;
        }
        Self { starts, items }
    }
}

impl<T> Index<u32> for Lists<T> {
    type Output = [T];

    fn index(&self, id: u32) -> &[T] {
        &self.items[self.starts[id as usize]..self.starts[id as usize + 1]]
    }
}

/// A set of ids that is emptied in constant time.
#[derive(Clone)]
pub(crate) struct Marks {
    stamps: Vec<u64>,
    current: u64,
}

impl Marks {
    pub fn new(ids: usize) -> Self {
        Self { stamps: vec![0; ids], current: 1 }
    }

    pub fn clear(&mut self) {
        self.current += 1;
    }

    pub fn contains(&self, id: u32) -> bool {
        self.stamps[id as usize] == self.current
    }

    /// Whether `id` is new.
    pub fn insert(&mut self, id: u32) -> bool {
        std::mem::replace(&mut self.stamps[id as usize], self.current) != self.current
    }
}

/// Most lists of a move are no longer than this. With room for so many, they need not grow.
pub(crate) const USUAL: usize = 16;

/// The items in order, each once.
pub(crate) fn sorted_set<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// One of `items`, at random. The draw does not depend on the width of `usize`.
pub(crate) fn pick<T: Copy>(rng: &mut fastrand::Rng, items: &[T]) -> Option<T> {
    (!items.is_empty()).then(|| items[rng.u32(..items.len() as u32) as usize])
}
