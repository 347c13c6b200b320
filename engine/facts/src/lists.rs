//! Many short lists in one allocation.

use std::cell::OnceCell;
use std::ops::Index;

/// A result for each function, global or instruction, computed on demand.
pub(crate) type Cells<T> = Vec<OnceCell<Box<T>>>;

pub(crate) fn cells<T>(len: usize) -> Cells<T> {
    std::iter::repeat_with(OnceCell::new).take(len).collect()
}

/// A list for each of the keys `0..len`.
#[derive(Clone, Debug)]
pub(crate) struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Groups `pairs` by key, keeping their order within a key.
    pub fn new(keys: usize, pairs: &[(u32, T)]) -> Self {
        let mut starts = vec![0; keys + 1];
        for &(key, _) in pairs {
            starts[key as usize] += 1;
        }
        for key in 1..=keys {
            starts[key] += starts[key - 1];
        }
        let mut items: Vec<T> = pairs.iter().map(|&(_, item)| item).collect();
        for &(key, item) in pairs.iter().rev() {
            starts[key as usize] -= 1;
            items[starts[key as usize] as usize] = item;
        }
        Self { starts, items }
    }

    /// Every item with its key.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, T)> {
        (0..self.len()).flat_map(|key| self[key].iter().map(move |&item| (key as u32, item)))
    }
}

impl<T> Lists<T> {
    /// The number of keys.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];
    fn index(&self, key: usize) -> &[T] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

/// Marks the nodes of `0..len` that `roots` lead to. `successors` adds a node's successors to the list.
pub(crate) fn closure(
    len: usize,
    roots: impl IntoIterator<Item = usize>,
    mut successors: impl FnMut(usize, &mut Vec<usize>),
) -> Vec<bool> {
    let mut seen = vec![false; len];
    let mut work: Vec<usize> = roots.into_iter().collect();
    while let Some(node) = work.pop() {
        if !std::mem::replace(&mut seen[node], true) {
            successors(node, &mut work);
        }
    }
    seen
}
