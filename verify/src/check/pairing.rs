//! Finds out which variable an LDS access of AFTER belongs to.
//!
//! AFTER has only addresses, but BEFORE has variables, and a lowering keeps the order of the accesses. So
//! the two traces are walked side by side, and each variable's first access shows where it went. A variable
//! whose accesses stop matching, because it was removed, reshaped or misplaced, is left out from there on.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::observe::{Site, Variable};
use crate::run::Event;

/// A read in AFTER that found other bytes than its twin in BEFORE.
pub struct BadRead {
    pub read: Event,
    pub variable: String,
    /// The last write of another variable to those bytes, and that variable.
    pub overwriter: Option<(Event, String)>,
}

#[derive(Default)]
pub struct Pairing {
    /// The first overwritten read, or else the first bad one.
    pub bad_read: Option<BadRead>,
    /// The variables that were left out, in that order.
    pub lost: Vec<String>,
    /// The variable of AFTER's last access.
    pub last: Option<String>,
    /// Whether the two runs made the same accesses in the same order.
    pub is_exact: bool,
    variables: Vec<Variable>,
    placements: Vec<Placement>,
    /// The variables that each instruction of AFTER accessed.
    accessed: FxHashMap<Site, SmallVec<[usize; 2]>>,
}

impl Pairing {
    /// The variable that an instruction of AFTER means by an address, if only one fits.
    pub fn owner(&self, site: Site, address: u64) -> Option<&str> {
        let holds = |&&index: &&usize| {
            let Placement::Moved(distance) = self.placements[index] else { return false };
            let variable = &self.variables[index];
            u64::from((address as u32).wrapping_sub(distance)).wrapping_sub(variable.address) < variable.size
        };
        let mut owners = self.accessed.get(&site)?.iter().filter(holds);
        owners.next().filter(|_| owners.next().is_none()).map(|&index| &self.variables[index].name[..])
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Placement {
    Unseen,
    /// What AFTER adds to BEFORE's addresses.
    Moved(u32),
    Lost,
}

struct Walk<'a> {
    after: &'a [Event],
    /// The first access of AFTER that is not yet passed.
    next: usize,
    /// Whether every access so far had a twin.
    is_exact: bool,
    /// For each byte of AFTER's LDS, the last write and its variable, if that write had a twin.
    writers: Writers,
    /// How many more accesses may be searched in vain, before a twin must be near.
    patience: usize,
}

/// The searches for twins that fail may pass over AFTER's accesses this many times.
const PATIENCE: usize = 16;
const NEAR: usize = 256;

const BLOCK: usize = 1024;

/// A map from LDS addresses to an index in AFTER's trace and a variable.
#[derive(Default)]
struct Writers(FxHashMap<usize, Vec<Option<(u32, u32)>>>);

impl Writers {
    /// The entries of an access's bytes, block by block.
    fn visit(&mut self, event: &Event, mut action: impl FnMut(&mut [Option<(u32, u32)>])) {
        let (mut at, end) =
            (event.address as usize, event.address as usize + (event.size as usize).min(1 << 20));
        while at < end {
            let length = (BLOCK - at % BLOCK).min(end - at);
            action(
                &mut self.0.entry(at / BLOCK).or_insert_with(|| vec![None; BLOCK])[at % BLOCK..][..length],
            );
            at += length;
        }
    }
}

/// The spans by address. Those that overlap in BEFORE already are one variable.
fn disjoint(spans: &[Variable]) -> Vec<Variable> {
    let mut spans = spans.to_vec();
    spans.sort_by_key(|span| span.address);
    spans.dedup_by(|later, earlier| {
        let distance = later.address - earlier.address;
        let overlaps = distance < earlier.size;
        earlier.size =
            if overlaps { earlier.size.max(distance.saturating_add(later.size)) } else { earlier.size };
        overlaps
    });
    spans
}

pub fn pair(before: &[Event], spans: &[Variable], after: &[Event]) -> Pairing {
    let spans = disjoint(spans);
    let mut placements = vec![Placement::Unseen; spans.len()];
    let mut walk = Walk {
        after,
        next: 0,
        is_exact: true,
        writers: Writers::default(),
        patience: PATIENCE * after.len(),
    };
    let (mut pairing, mut previous) = (Pairing::default(), None);
    for event in before {
        if walk.next == after.len() {
            break;
        }
        let address = u64::from(event.address);
        let index = spans.partition_point(|span| span.address <= address).checked_sub(1);
        let Some(variable) = index
            .filter(|&index| address - spans[index].address + u64::from(event.size) <= spans[index].size)
        else {
            continue;
        };
        let name = || spans[variable].name.clone();
        let Some(twin) = walk.find(event, placements[variable], variable) else {
            if std::mem::replace(&mut placements[variable], Placement::Lost) != Placement::Lost {
                pairing.lost.push(name());
            }
            continue;
        };
        placements[variable] = Placement::Moved(twin.address.wrapping_sub(event.address));
        if previous.replace((twin.place.site, variable)) != Some((twin.place.site, variable)) {
            let accessed = pairing.accessed.entry(twin.place.site).or_default();
            accessed.extend((accessed.len() < NEAR && !accessed.contains(&variable)).then_some(variable));
        }
        if walk.next == after.len() {
            pairing.last = Some(name());
        }
        let is_bad = event.data != twin.data;
        if event.is_write || event.data.is_none() || !(is_bad || walk.is_exact) {
            continue;
        }
        let overwriter =
            walk.overwriter(&twin, variable).map(|(write, other)| (write, spans[other].name.clone()));
        if overwriter.is_some() {
            pairing.bad_read = Some(BadRead { read: twin, variable: name(), overwriter });
            break;
        }
        if is_bad && pairing.bad_read.is_none() {
            pairing.bad_read = Some(BadRead { read: twin, variable: name(), overwriter });
        }
    }
    Pairing {
        is_exact: walk.is_exact && before.len() == after.len(),
        variables: spans,
        placements,
        ..pairing
    }
}

impl Walk<'_> {
    /// Finds the twin of an access of BEFORE, and moves past it.
    fn find(&mut self, event: &Event, placement: Placement, variable: usize) -> Option<Event> {
        let is_twin = |other: &Event| {
            let is_alike = event.data.zip(other.data).is_none_or(|(a, b)| a == b);
            let is_placed = match placement {
                Placement::Moved(distance) => {
                    other.address == event.address.wrapping_add(distance) && (is_alike || !event.is_write)
                }
                _ => is_alike,
            };
            is_placed
                && (other.place.item, other.size, other.is_write)
                    == (event.place.item, event.size, event.is_write)
        };
        let window = if placement == Placement::Lost { 0 } else { self.patience.max(NEAR) };
        let skipped = self.after[self.next..].iter().take(window).position(is_twin);
        if skipped.is_none() {
            self.patience = self.patience.saturating_sub(window.min(self.after.len() - self.next));
        }
        self.is_exact &= skipped == Some(0);
        let twin = self.next + skipped?;
        for index in self.next..=twin {
            if self.after[index].is_write {
                let writer = (index == twin).then_some((index as u32, variable as u32));
                self.writers.visit(&self.after[index], |entries| entries.fill(writer));
            }
        }
        self.next = twin + 1;
        Some(self.after[twin])
    }

    fn overwriter(&mut self, read: &Event, variable: usize) -> Option<(Event, usize)> {
        let mut found = None;
        self.writers.visit(read, |entries| {
            found =
                found.or(entries.iter().flatten().copied().find(|&(_, other)| other as usize != variable));
        });
        found.map(|(index, other)| (self.after[index as usize], other as usize))
    }
}
