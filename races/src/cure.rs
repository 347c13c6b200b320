//! Finds where a barrier would order two racing accesses: at an instruction between them that every work-item
//! executes equally often.

use crate::trial::{Bench, Trial};
use itertools::Itertools;
use lds_verify::observe::{Access, Clash, Observer, Origin, Racer, Site, Space, View};
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;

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
    let wanted = clashes.iter().flat_map(|clash| [clash.first, clash.second]).map(|racer| (key(racer), 0));
    let waves = vec![Default::default(); items.div_ceil(wave_size)];
    let common = tally.common();
    let mut anchors = Anchors { common: &common, waves, found: wanted.collect() };
    bench.repeat(&trial.launch, &mut Steps(&mut anchors));

    let gap = |clash: &Clash| {
        let [first, second] = [clash.first, clash.second].map(|racer| anchors.found[&key(racer)]);
        Gap { between: first.min(second) + 1..=first.max(second), is_reversed: second < first, best: None }
    };
    let mut choice = Choice { common: &common, passed: 0, gaps: clashes.iter().map(gap).collect() };
    bench.repeat(&trial.launch, &mut Steps(&mut choice));
    let cure = |gap: &Gap| gap.best.map(|(_, before)| Cure { before, is_reversed: gap.is_reversed });
    choice.gaps.iter().map(cure).collect()
}

/// The instructions that every work-item executes equally often, and how often that is.
type Common = FxHashMap<Site, u64>;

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
    fn common(&self) -> Common {
        let even = |counts: &[u64]| counts.iter().all_equal_value().ok().copied();
        self.counts.iter().filter_map(|(&site, counts)| Some((site, even(counts.as_ref()?)?))).collect()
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

/// Notes how many common instructions came up to some accesses, each known by its wave and its number.
struct Anchors<'a> {
    common: &'a Common,
    /// The common instructions and the LDS accesses of each, so far.
    waves: Vec<(u64, u32)>,
    found: FxHashMap<(usize, u32), u64>,
}

impl Walker for Anchors<'_> {
    fn step(&mut self, Origin { wave, site, .. }: Origin, _: u64, is_lds_access: bool) {
        let (passed, accesses) = &mut self.waves[wave];
        *passed += u64::from(self.common.contains_key(&site));
        if is_lds_access {
            self.found.entry((wave, *accesses)).and_modify(|found| *found = *passed);
            *accesses = accesses.saturating_add(1);
        }
    }
}

/// The common instructions between two accesses, numbered from 1 as they run.
struct Gap {
    between: RangeInclusive<u64>,
    is_reversed: bool,
    best: Option<(u64, Site)>,
}

/// Picks the instruction of each gap that runs least often. There a barrier is cheapest, and is outside the loops
/// that work-items may leave at different times on another launch.
struct Choice<'a> {
    common: &'a Common,
    passed: u64,
    gaps: Vec<Gap>,
}

impl Walker for Choice<'_> {
    fn step(&mut self, Origin { wave, site, .. }: Origin, _: u64, _: bool) {
        let Some(&count) = self.common.get(&site).filter(|_| wave == 0) else { return };
        self.passed += 1;
        for gap in self.gaps.iter_mut().filter(|gap| gap.between.contains(&self.passed)) {
            gap.best = gap.best.filter(|&(least, _)| least < count).or(Some((count, site)));
        }
    }
}
