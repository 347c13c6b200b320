//! What is certain about a kernel's work-items and their waves.

use crate::Facts;
use lds_model::FunctionId;

const MOST_ITEMS: usize = 1024;
/// No wave is smaller, and a larger one holds whole waves of this size.
const LEAST_WAVE: usize = 32;

/// The smallest set of work-items that holds all that touch any one byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sharing {
    WorkItem,
    Wave,
    Group,
}

/// A set of work-items, by their flat numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Items([u64; MOST_ITEMS / 64]);

impl Items {
    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        (0..).zip(self.0).flat_map(|(index, word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| 64 * index + rest.trailing_zeros() as usize)
        })
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn with(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }

    pub fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & !other.0[index]))
    }

    pub fn meets(self, other: Self) -> bool {
        self.without(other) != self
    }
}

impl FromIterator<usize> for Items {
    fn from_iter<I: IntoIterator<Item = usize>>(numbers: I) -> Self {
        let mut items = Self::default();
        numbers.into_iter().for_each(|number| items.0[number / 64] |= 1 << (number % 64));
        items
    }
}

/// The work-groups that a kernel may be launched with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Group {
    /// Without one, work-item 0 stands for all, and its ids are unknown.
    pub shape: Option<[u32; 3]>,
    pub most_items: usize,
    /// `None` if it may be 32 or 64.
    pub wave_size: Option<usize>,
    /// A work-item's number in `shape` is its number in the hardware. A group at the edge of a grid may be cut,
    /// which renumbers the rows after the first.
    pub is_numbered: bool,
}

impl Group {
    pub fn of(facts: &Facts, kernel: FunctionId) -> Self {
        let function = &facts.module.functions[kernel];
        let count = |shape: [u32; 3]| shape.iter().fold(1usize, |all, &it| all.saturating_mul(it as usize));
        let shape = facts.fixed_shape(kernel).filter(|&shape| (1..=MOST_ITEMS).contains(&count(shape)));
        let promise = facts.module.launches.get(&kernel).filter(|launch| launch.is_promised);
        let is_whole = promise.is_some_and(|launch| launch.group_shape.is_some())
            || function.attribute("uniform-work-group-size") == Some("true");
        let has = |feature| {
            function.attribute("target-features").is_some_and(|all| all.split(',').any(|it| it == feature))
        };
        let wave_size = match function.attribute("target-cpu").and_then(|cpu| cpu.strip_prefix("gfx")) {
            Some(model) if model.starts_with(['6', '7', '8', '9']) => Some(64),
            _ if has("+wavefrontsize32") == has("+wavefrontsize64") => None,
            _ => Some(if has("+wavefrontsize32") { 32 } else { 64 }),
        };
        Self {
            shape,
            most_items: count(facts.group_bounds(kernel))
                .min(shape.map_or(facts.most_items(kernel) as usize, count)),
            wave_size,
            is_numbered: shape
                .is_some_and(|shape| is_whole || shape.iter().filter(|&&it| it > 1).count() <= 1),
        }
    }

    /// The number of work-items that are told apart.
    pub fn len(self) -> usize {
        if self.shape.is_some() { self.most_items } else { 1 }
    }

    /// The smallest set that holds the whole group.
    pub fn whole(self) -> Sharing {
        match self.most_items {
            1 => Sharing::WorkItem,
            items if items <= self.wave_size.unwrap_or(LEAST_WAVE) => Sharing::Wave,
            _ => Sharing::Group,
        }
    }

    /// The smallest set that holds both work-items.
    pub fn around(self, a: usize, b: usize) -> Sharing {
        let wave = self.wave_size.unwrap_or(LEAST_WAVE);
        match self.shape {
            Some(_) if a == b => Sharing::WorkItem,
            Some(_) if self.is_numbered && a ^ b < wave => Sharing::Wave,
            _ => self.whole(),
        }
    }
}
