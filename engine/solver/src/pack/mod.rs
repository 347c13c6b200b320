//! Packs the variables of one frame around those that may not move.

mod exhaustive;
mod greedy;
mod overlapping;
mod record;

pub use record::record_layout;

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::slots::SlotId;

/// The next multiple of a power of two. It saturates.
pub(crate) fn align_up(address: u64, align: u64) -> u64 {
    address.checked_add(align - 1).map_or(u64::MAX, |end| end & !(align - 1))
}

/// The addresses that conditions leave to a variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    pub last: u64,
    /// Sorted.
    only: Option<Arc<[u64]>>,
}

impl Window {
    pub const OPEN: Self = Self { last: u64::MAX, only: None };

    pub fn keep_only(&mut self, listed: &Arc<[u64]>) {
        self.only = Some(match &self.only {
            Some(old) => {
                old.iter().copied().filter(|address| listed.binary_search(address).is_ok()).collect()
            }
            None => listed.clone(),
        });
    }
}

/// Something to give an address.
#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub slot: SlotId,
    pub size: u64,
    pub align: u64,
    pub preferred_align: u64,
    pub window: Window,
}

impl Item {
    /// The first address that it may have, from `from` on.
    #[inline]
    pub fn next(&self, from: u64) -> Option<u64> {
        let address = match &self.window.only {
            None => align_up(from, self.align),
            Some(only) => {
                let later = &only[only.partition_point(|&address| address < from)..];
                *later.iter().find(|&address| address % self.align == 0)?
            }
        };
        (address <= self.window.last).then_some(address)
    }

    /// The first such address at which it meets none of `taken`, which is sorted by start.
    #[inline]
    pub fn next_free(&self, from: u64, taken: &[Span]) -> Option<u64> {
        let mut address = self.next(from)?;
        for span in taken {
            if address.saturating_add(self.size) <= span.start {
                break;
            }
            if address < span.end {
                address = self.next(span.end)?;
            }
        }
        Some(address)
    }

    pub fn allows(&self, address: u64) -> bool {
        self.next(address) == Some(address)
    }

    /// The bytes between its end and the next multiple of `align`, if it starts at one.
    fn padding(&self, align: u64) -> u64 {
        self.size.wrapping_neg() & (align - 1)
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.size, self.align) == (other.size, other.align) && self.window == other.window
    }
}

/// Bytes that a slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub start: u64,
    pub end: u64,
    pub slot: SlotId,
}

impl Span {
    pub fn new(slot: SlotId, start: u64, size: u64) -> Self {
        Self { start, end: start.saturating_add(size), slot }
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.start.max(other.start) < self.end.min(other.end)
    }
}

/// Sorts spans, and joins those that touch.
pub(crate) fn merge(spans: &mut Vec<Span>) {
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
}

/// What a packing has to reach.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    /// A layout that ends past this is of no use.
    pub most: u64,
    /// A layout that ends here is not worth improving.
    pub enough: u64,
    pub steps: u64,
}

/// A frame to pack, and the best layout found. It is reused, to save allocations.
#[derive(Default)]
pub(crate) struct Packer {
    pub items: Vec<Item>,
    pub taken: Vec<Span>,
    /// Pairs of slots that may overlap.
    pub sharing: Vec<(SlotId, SlotId)>,
    /// The first free address.
    start: u64,
    /// By item, after a successful [`Self::pack`], which reorders the items.
    pub addresses: Vec<u64>,
    /// No layout ends before this.
    pub lower: u64,
    /// The work of the last call.
    pub steps: u64,
    top: Option<u64>,
    most: u64,
    enough: u64,
    trial: Vec<u64>,
    order: Vec<usize>,
    spans: Vec<Span>,
    choices: Vec<(u64, usize)>,
    seen: FxHashMap<u128, u64>,
}

impl Packer {
    /// Starts an empty frame.
    pub fn reset(&mut self, start: u64) {
        self.start = start;
        self.items.clear();
        self.taken.clear();
        self.sharing.clear();
    }

    /// Where the last item of the best layout found ends, if one meets the goal.
    pub fn pack(&mut self, goal: Goal) -> Option<u64> {
        self.open_idle_windows();
        self.items.sort_unstable_by_key(|item| {
            let ragged = item.padding(item.align) != 0;
            (item.window.last, Reverse(item.align), ragged, Reverse(item.size), item.slot)
        });
        self.steps = 8 + (self.items.len() + self.taken.len()) as u64;
        self.top = None;
        self.most = goal.most;
        self.trial.resize(self.items.len(), 0);
        self.order.clear();
        self.order.extend(0..self.items.len());
        if self.sharing.is_empty() {
            merge(&mut self.taken);
            self.lower = self.lower_bound();
            self.enough = goal.enough.max(self.lower);
            self.pack_greedily();
            self.pack_exhaustively(goal.steps);
        } else {
            self.pack_overlapping(goal);
        }
        self.top
    }

    /// Drops the upper bounds on addresses that no packing could pass, since they disturb the order.
    fn open_idle_windows(&mut self) {
        if self.items.iter().all(|item| item.window.only.is_none()) {
            let start = self.taken.iter().map(|span| span.end).fold(self.start, u64::max);
            let worst =
                self.items.iter().flat_map(|item| [item.size, item.align]).fold(start, u64::saturating_add);
            self.items
                .iter_mut()
                .filter(|item| item.window.last >= worst)
                .for_each(|item| item.window = Window::OPEN);
        }
    }

    fn is_done(&self) -> bool {
        self.lower > self.most || self.top.is_some_and(|top| top <= self.enough)
    }

    /// Keeps the layout in `trial`, which ends at `top`, if it is the best so far.
    fn offer(&mut self, top: u64) {
        if top <= self.most && self.top.is_none_or(|best| top < best) {
            self.top = Some(top);
            self.most = top.saturating_sub(1);
            self.addresses.clone_from(&self.trial);
        }
    }

    fn lower_bound(&self) -> u64 {
        let bytes = self.items.iter().map(|item| item.size).fold(0, u64::saturating_add);
        let smallest = self.items.iter().map(|item| item.size).min().unwrap_or(0);
        poured(self.start, bytes, smallest, &self.taken).max(aligned_bound(self.start, self.items.iter()))
    }
}

/// Where `bytes` end if they flow from `from` into every gap that holds `smallest` or more.
fn poured(mut from: u64, mut bytes: u64, smallest: u64, taken: &[Span]) -> u64 {
    for span in taken {
        let gap = span.start.saturating_sub(from);
        if bytes <= gap {
            break;
        }
        if gap >= smallest {
            bytes -= gap;
        }
        from = from.max(span.end);
    }
    from.saturating_add(bytes)
}

/// Items aligned to A or more take whole multiples of A, all but the last of them.
fn aligned_bound<'a>(from: u64, items: impl Iterator<Item = &'a Item> + Clone) -> u64 {
    let mut aligns = items.clone().fold(0, |all, item| all | item.align) & !1;
    let mut bound = from;
    while aligns != 0 {
        let align = 1 << aligns.trailing_zeros();
        aligns ^= align;
        let (mut end, mut spared) = (align_up(from, align), 0);
        for item in items.clone().filter(|item| item.align >= align && item.size > 0) {
            end = end.saturating_add(align_up(item.size, align));
            spared = spared.max(item.padding(align));
        }
        bound = bound.max(end - spared);
    }
    bound
}
