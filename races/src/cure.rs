//! Finds where a barrier would order two racing accesses: at an instruction between them that every work-item
//! executes equally often.

use crate::trial::{Bench, Trial};
use lds_verify::observe::{Access, Clash, Observer, Origin, Racer, Site, Space, View};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy)]
pub struct Cure {
    /// The barrier goes before this instruction.
    pub before: Site,
    /// Whether the access that came second in the run is the earlier one in the program.
    pub is_reversed: bool,
}

/// A cure for each clash that has one.
pub fn cures(bench: &Bench, trial: &Trial, clashes: &[Clash]) -> Vec<Option<Cure>> {
    // In a run that was cut short, some waves are ahead of the others.
    if clashes.is_empty() || trial.ending.stop.is_some() {
        return vec![None; clashes.len()];
    }
    let (items, wave_size) = (trial.items() as usize, trial.wave_size);
    let mut tally = Tally { items, wave_size, counts: FxHashMap::default() };
    bench.repeat(&trial.launch, &mut Steps(&mut tally));

    let key = |racer: Racer| (racer.item as usize / wave_size, racer.number);
    let wanted = clashes.iter().flat_map(|clash| [clash.first, clash.second]).map(|racer| (key(racer), None));
    let waves = vec![Default::default(); items.div_ceil(wave_size)];
    let mut anchors = Anchors { common: tally.common(), waves, found: wanted.collect() };
    bench.repeat(&trial.launch, &mut Steps(&mut anchors));

    let cure = |clash: &Clash| {
        let [first, second] = [clash.first, clash.second].map(|racer| anchors.found[&key(racer)]);
        let (_, before) = first.max(second).filter(|_| first != second)?;
        Some(Cure { before, is_reversed: second < first })
    };
    clashes.iter().map(cure).collect()
}

/// Follows each wave's accesses and branches.
trait Walker {
    fn step(&mut self, origin: Origin, lanes: u64, is_lds_access: bool);
}

struct Steps<'a, W>(&'a mut W);

impl<W: Walker> Observer for Steps<'_, W> {
    fn access(&mut self, access: &Access, _: &View) {
        if access.space == Space::Lds {
            self.0.step(access.origin, access.lanes, true);
        }
    }

    fn branch(&mut self, origin: Origin, lanes: u64) {
        self.0.step(origin, lanes, false);
    }
}

/// How often each wave executes each instruction, until one does so with only some of its lanes.
struct Tally {
    items: usize,
    wave_size: usize,
    counts: FxHashMap<Site, Option<Vec<u64>>>,
}

impl Tally {
    fn common(&self) -> FxHashSet<Site> {
        let is_even = |counts: &Vec<u64>| counts.iter().all(|&count| count == counts[0]);
        self.counts
            .iter()
            .filter(|(_, counts)| counts.as_ref().is_some_and(is_even))
            .map(|(&site, _)| site)
            .collect()
    }
}

impl Walker for Tally {
    fn step(&mut self, Origin { wave, site, .. }: Origin, lanes: u64, _: bool) {
        let is_whole = lanes.count_ones() as usize == self.wave_size.min(self.items - wave * self.wave_size);
        match self.counts.entry(site).or_insert_with(|| Some(vec![0; self.items.div_ceil(self.wave_size)])) {
            Some(counts) if is_whole => counts[wave] += 1,
            counts => *counts = None,
        }
    }
}

/// The last common instruction that a wave has come to, after how many others.
type Anchor = Option<(u64, Site)>;

/// Notes the anchors of some accesses, each known by its wave and its number.
struct Anchors {
    common: FxHashSet<Site>,
    waves: Vec<(Anchor, u32)>,
    found: FxHashMap<(usize, u32), Anchor>,
}

impl Walker for Anchors {
    fn step(&mut self, Origin { wave, site, .. }: Origin, _: u64, is_lds_access: bool) {
        let (anchor, accesses) = &mut self.waves[wave];
        if self.common.contains(&site) {
            *anchor = Some((anchor.map_or(0, |(count, _)| count + 1), site));
        }
        if is_lds_access {
            self.found.entry((wave, *accesses)).and_modify(|found| *found = *anchor);
            *accesses = accesses.saturating_add(1);
        }
    }
}
