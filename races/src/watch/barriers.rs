//! Which waves come to each barrier, and which accesses a barrier lies between.

use crate::fault::{Detail, Fault, Step};
use crate::report::Cause;
use lds_verify::observe::{AccessKind, Barrier, Clash, Site};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Default)]
struct Wave {
    /// Its LDS accesses: so far, when it last arrived, and when it arrived at the last barrier that the group passed.
    accesses: u32,
    at_arrival: u32,
    before_barrier: u32,
    /// Its LDS accesses when the group last passed a barrier. With a split barrier, these are more.
    at_pass: u32,
    waits_at: Option<Site>,
    has_ended: bool,
}

#[derive(Default)]
pub struct Barriers {
    waves: Vec<Wave>,
    wave_size: usize,
    items: usize,
    /// How many the group has passed, and the last of them.
    pub passed: u32,
    pub last: Option<Site>,
    pub sites: FxHashSet<Site>,
    /// Only the first, as the waves are out of step after it.
    pub divergence: Option<Fault>,
    pub partial: Option<Fault>,
}

impl Barriers {
    pub fn new(items: usize, wave_size: usize) -> Self {
        Self { waves: vec![Wave::default(); items.div_ceil(wave_size)], wave_size, items, ..Self::default() }
    }

    pub fn count_access(&mut self, wave: usize) {
        self.waves[wave].accesses = self.waves[wave].accesses.saturating_add(1);
    }

    pub fn wave_of(&self, item: u32) -> usize {
        item as usize / self.wave_size
    }

    /// Whether the group has passed no barrier since the first access.
    pub fn is_recent(&self, clash: &Clash) -> bool {
        clash.first.number >= self.waves[self.wave_of(clash.first.item)].at_pass
    }

    pub fn cause(&self, clash: &Clash) -> Cause {
        let (first, second, wave) = (clash.first, clash.second, self.wave_of(clash.first.item));
        let is_separated = first.number < self.waves[wave].before_barrier;
        let is_own = wave == self.wave_of(second.item);
        match first.kind {
            _ if is_separated && clash.is_released => Cause::NoAcquire,
            AccessKind::DirectLoad if is_separated => Cause::NoWait,
            _ if is_own => Cause::NoWait,
            _ if is_separated => Cause::NoRelease,
            kind if kind.writes() && second.kind.writes() => Cause::WriteWrite,
            _ => Cause::ReadWrite,
        }
    }

    pub fn arrive(&mut self, barrier: &Barrier, needs_all_lanes: bool) {
        let (site, first) = (barrier.origin.site, barrier.origin.wave * self.wave_size);
        let wave = &mut self.waves[barrier.origin.wave];
        (wave.waits_at, wave.at_arrival) = (Some(site), wave.accesses);
        self.sites.insert(site);
        let absent = barrier.lanes.trailing_ones() as usize;
        if needs_all_lanes && self.partial.is_none() && absent < self.wave_size.min(self.items - first) {
            let barrier = Step { site, item: first as u32 + barrier.lanes.trailing_zeros() };
            self.partial = Some(divergent(Cause::SomeLanes, barrier, first + absent, None));
        }
    }

    pub fn pass(&mut self) {
        self.divergence = self.divergence.take().or_else(|| self.find_divergence());
        self.last = self.waves.iter().find_map(|wave| wave.waits_at);
        self.passed = self.passed.saturating_add(1);
        for wave in &mut self.waves {
            (wave.before_barrier, wave.at_pass, wave.waits_at) = (wave.at_arrival, wave.accesses, None);
        }
    }

    pub fn end(&mut self, wave: usize) {
        let wave = &mut self.waves[wave];
        (wave.has_ended, wave.at_arrival) = (true, wave.accesses);
    }

    fn find_divergence(&self) -> Option<Fault> {
        let waiting =
            || self.waves.iter().enumerate().filter_map(|(number, wave)| Some((number, wave.waits_at?)));
        let (number, site) = waiting().next()?;
        let barrier = Step { site, item: (number * self.wave_size) as u32 };
        if let Some((other, instead)) = waiting().find(|&(_, other)| other != site) {
            return Some(divergent(Cause::OtherBarrier, barrier, other * self.wave_size, Some(instead)));
        }
        let ended = self.waves.iter().position(|wave| wave.has_ended && wave.waits_at.is_none())?;
        Some(divergent(Cause::WaveEnds, barrier, ended * self.wave_size, None))
    }
}

fn divergent(cause: Cause, barrier: Step, absent: usize, instead: Option<Site>) -> Fault {
    Fault {
        cause,
        spot: None,
        detail: Detail::Divergent { barrier, absent: absent as u32, instead },
        instances: 1,
    }
}
