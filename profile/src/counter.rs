//! The observer that counts. It keeps one entry for each instruction and variable, however long the run.

use crate::figures::Counts;
use crate::subject::Subject;
use crate::widths::{self, Misaligned, Piece};
use lds_launch::MAX_DYNAMIC_LDS;
use lds_model::banks::{Family, Request};
use lds_verify::observe::{Access, AccessKind, Barrier, Observer, Site, Space, View};
use std::collections::BTreeMap;

/// The interpreter keeps memory without an address in the frame above this.
const FRAME_END: u64 = 2 * MAX_DYNAMIC_LDS as u64;
const UNNAMED: &str = "(no variable)";

/// What one instruction did to one variable.
#[derive(Debug, Default)]
pub struct Entry {
    pub counts: Counts,
    pub widths: BTreeMap<u64, u64>,
    /// The first request with the most conflicts: those, its wave, and itself.
    pub worst: Option<(u64, usize, Request)>,
}

/// What the instructions of a run did.
#[derive(Debug, Default)]
pub struct Tally {
    pub wave_size: usize,
    /// By variable, then by instruction and kind of access.
    pub lds: BTreeMap<String, BTreeMap<(Site, &'static str), Entry>>,
    /// Barriers and global traffic.
    pub others: BTreeMap<Site, Counts>,
}

impl Tally {
    /// Every instruction's counts, with its variable if they are of LDS.
    pub fn counts(&self) -> impl Iterator<Item = (Site, Option<&str>, Counts)> {
        let lds = self.lds.iter().flat_map(|(variable, entries)| {
            entries.iter().map(|(&(site, _), entry)| (site, Some(variable.as_str()), entry.counts))
        });
        lds.chain(self.others.iter().map(|(&site, &counts)| (site, None, counts)))
    }
}

pub struct Counter {
    family: &'static Family,
    misaligned: Misaligned,
    holders: Vec<(u64, Option<String>)>,
    last_barrier: Site,
    touched: Vec<u64>,
    pub tally: Tally,
}

impl Counter {
    pub fn new(subject: &Subject) -> Self {
        Self {
            family: Family::of(&subject.frame.cpu),
            misaligned: subject.misaligned,
            holders: subject.holders(),
            last_barrier: Site::default(),
            touched: Vec::new(),
            tally: Tally::default(),
        }
    }

    /// An instruction belongs to the variable of its first active lane.
    fn count(&mut self, access: &Access, Piece { offset, bytes }: Piece, view: &View) {
        let first = access.addresses[access.lanes.trailing_zeros() as usize] + offset;
        let (name, base) = match view.variable(first) {
            Some(variable) if first >= FRAME_END => (&*variable.name, variable.address),
            named => {
                let holder = &self.holders[self.holders.partition_point(|&(start, _)| start <= first) - 1].1;
                (holder.as_deref().or(named.map(|variable| &*variable.name)).unwrap_or(UNNAMED), 0)
            }
        };
        // No source gives the phases of a transposing read, so they are taken to be those of 8 bytes.
        let width = if access.kind == AccessKind::TransposedLoad { 8 } else { bytes };
        let shifted = |address: u64| (address + offset).checked_sub(base).unwrap_or(address + offset);
        let request = Request {
            service: self.family.service(width, access.kind.writes()),
            wave_size: self.tally.wave_size,
            lanes: access.each_lane().map(|(lane, address)| (lane, shifted(address))).collect(),
            bytes,
            is_atomic: access.kind == AccessKind::Update,
        };
        let cost = request.cost(&mut self.touched);
        let (read, written) = traffic(access, bytes);
        if !self.tally.lds.contains_key(name) {
            self.tally.lds.insert(name.into(), BTreeMap::new());
        }
        let entries = self.tally.lds.get_mut(name).expect("it was just added");
        let entry = entries.entry((access.origin.site, kind(access.kind))).or_default();
        entry.counts += Counts {
            lds_instructions: 1,
            lds_cycles: cost.cycles.iter().sum(),
            bank_conflicts: cost.conflicts,
            address_conflicts: cost.address_conflicts,
            lds_bytes_read: read,
            lds_bytes_written: written,
            ..Counts::default()
        };
        *entry.widths.entry(bytes).or_default() += 1;
        if cost.conflicts > entry.worst.as_ref().map_or(0, |worst| worst.0) {
            entry.worst = Some((cost.conflicts, access.origin.wave, request));
        }
    }
}

impl Observer for Counter {
    fn start(&mut self, _: usize, wave_size: usize) {
        self.tally.wave_size = wave_size;
    }

    fn access(&mut self, access: &Access, view: &View) {
        if access.space == Space::Lds {
            widths::cut(access, self.misaligned, |piece| self.count(access, piece, view));
        } else if !view.describes_launch(access.addresses[access.lanes.trailing_zeros() as usize]) {
            let (global_bytes_read, global_bytes_written) = traffic(access, access.size);
            *self.tally.others.entry(access.origin.site).or_default() +=
                Counts { global_bytes_read, global_bytes_written, ..Counts::default() };
        }
    }

    fn arrive(&mut self, barrier: &Barrier) {
        self.last_barrier = barrier.origin.site;
    }

    fn pass(&mut self) {
        self.tally.others.entry(self.last_barrier).or_default().barriers += 1;
    }
}

/// The bytes that are read and those that are written, if each lane moves this many.
fn traffic(access: &Access, bytes: u64) -> (u64, u64) {
    let moved = bytes * u64::from(access.lanes.count_ones());
    let reads = !access.kind.writes() || access.kind == AccessKind::Update;
    (moved * u64::from(reads), moved * u64::from(access.kind.writes()))
}

fn kind(kind: AccessKind) -> &'static str {
    match kind {
        AccessKind::Update => "atomic",
        AccessKind::DirectLoad => "direct load",
        AccessKind::TransposedLoad => "transposing read",
        _ if kind.writes() => "write",
        _ => "read",
    }
}
