//! Finds races between waves by happens-before, so that one run shows them whatever its order.

mod clocks;
mod history;

use rustc_hash::FxHashSet;

use self::clocks::Clocks;
use self::history::{History, Touch};
use super::{Access, AccessKind, Barrier, Fence, Observer, Site, Space, Variable, View, Wait};

const WORD: u64 = 4;
/// No more races than this are kept.
const MAX_RACES: usize = 4096;

/// Two accesses to one byte, at least one of them a write, that nothing orders.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Race {
    /// The memory.
    pub space: Space,
    /// A byte that both access.
    pub address: u64,
    /// The LDS variable that holds it.
    pub variable: Option<Variable>,
    /// The access that came first in this run.
    pub first: Racer,
    /// The other. It may be of the same wave, if the first is a direct-to-LDS load that is still in flight.
    pub second: Racer,
}

/// One side of a race.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Racer {
    /// The instruction.
    pub site: Site,
    /// The work-item's flat number.
    pub item: u32,
    /// What it does.
    pub kind: AccessKind,
    /// How many accesses its wave had made to that memory before.
    pub number: u32,
}

/// One occurrence of a race, on one word.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Clash {
    /// As in [`Race`].
    pub address: u64,
    /// The access that came first in this run.
    pub first: Racer,
    /// The other.
    pub second: Racer,
    /// Whether an acquire fence before the second would have ordered them.
    pub is_released: bool,
}

impl Clash {
    /// Two accesses that nothing orders, even in part.
    pub fn new(address: u64, first: Racer, second: Racer) -> Clash {
        Clash { address, first, second, is_released: false }
    }
}

impl Racer {
    /// An access with these fields.
    pub fn new(site: Site, item: u32, kind: AccessKind, number: u32) -> Racer {
        Racer { site, item, kind, number }
    }

    fn of(touch: &Touch) -> Racer {
        Racer::new(touch.site, touch.item.into(), touch.kind, touch.number)
    }
}

/// An observer that collects one race for each pair of instructions and variable.
///
/// A barrier orders the accesses before a release fence, or before a wait for them, with those after an
/// acquire fence. Atomics order as their orderings say. Two atomics, the lanes of one wave, and writes of the
/// value that is there anyway do not race. Its memory grows with the words touched, not with the steps run.
pub struct Races {
    watched: Vec<Watched>,
    wave_size: usize,
    is_one_wave: bool,
    spares_same_values: bool,
    found: Found,
}

struct Watched {
    space: Space,
    clocks: Clocks,
    history: History,
    /// By wave.
    accesses: Vec<u32>,
}

#[derive(Default)]
struct Found {
    races: Vec<Race>,
    known: FxHashSet<(Site, Site, Option<u64>)>,
}

impl Found {
    #[cold]
    fn add(&mut self, space: Space, Clash { address, first, second, .. }: Clash, view: &View) {
        let variable = (space == Space::Lds).then(|| view.variable(address)).flatten();
        let key = (
            first.site.min(second.site),
            first.site.max(second.site),
            variable.map(|variable| variable.address),
        );
        if self.races.len() < MAX_RACES && self.known.insert(key) {
            self.races.push(Race { space, address, variable: variable.cloned(), first, second });
        }
    }
}

impl Races {
    /// Watches these kinds of memory.
    pub fn new(spaces: &[Space]) -> Races {
        let watch = |&space| Watched {
            space,
            clocks: Clocks::default(),
            history: History::default(),
            accesses: Vec::new(),
        };
        let watched = spaces.iter().map(watch).collect();
        Races { watched, wave_size: 0, is_one_wave: false, spares_same_values: true, found: Found::default() }
    }

    /// Sets whether a write of the value that is there anyway races too.
    pub fn with_same_values(self, do_race: bool) -> Races {
        Races { spares_same_values: !do_race, ..self }
    }

    /// Takes an access as [`Observer::access`] does, but hands each clash to `report` and collects nothing.
    pub fn inspect(&mut self, access: &Access, view: &View, report: impl FnMut(Clash)) {
        let Some(ordering) = access.ordering else { return self.check(access, view, report) };
        let (wave, kind) = (access.origin.wave, access.kind);
        let mut locations = Vec::from_iter(access.each_lane().map(|(_, address)| (access.space, address)));
        locations.dedup();
        for clocks in self.clocks(None).filter(|_| kind != AccessKind::Store) {
            locations.iter().for_each(|&location| clocks.take(wave, location, ordering));
        }
        self.check(access, view, report);
        for clocks in self.clocks(None).filter(|_| kind.writes()) {
            locations.iter().for_each(|&location| clocks.give(wave, location, kind, ordering));
            clocks.tick(wave);
        }
    }

    /// The races of the run, in the order in which they showed.
    pub fn into_races(self) -> Vec<Race> {
        self.found.races
    }

    fn clocks(&mut self, only: Option<Space>) -> impl Iterator<Item = &mut Clocks> {
        let watched = self.watched.iter_mut();
        watched.filter(move |watched| only.is_none_or(|only| only == watched.space)).map(|w| &mut w.clocks)
    }

    fn check(&mut self, access: &Access, view: &View, mut report: impl FnMut(Clash)) {
        let Access { origin, space, kind, .. } = *access;
        // A lone wave can only race with its own direct loads.
        self.is_one_wave &= kind != AccessKind::DirectLoad;
        let watched = self.watched.iter_mut().find(|watched| watched.space == space);
        let Some(Watched { clocks, history, accesses, .. }) = watched else { return };
        let number = accesses[origin.wave];
        accesses[origin.wave] = number.saturating_add(1);
        if self.is_one_wave {
            return;
        }
        let (thread, time) = clocks.stamp(origin.wave, kind);
        let mut previous = None;
        for (lane, start) in access.each_lane() {
            if previous.replace(start) == Some(start) {
                continue;
            }
            let (mut at, end) = (start, start.saturating_add(access.size));
            while at < end {
                let (word, shift) = (at / WORD, 8 * (at % WORD));
                let size = (WORD - at % WORD).min(end - at);
                let value = view.load(space, at, size as usize).unwrap_or_default();
                let new = Touch {
                    site: origin.site,
                    time,
                    since: time,
                    value: ((value.bits & !value.undefined) << shift) as u32,
                    mask: u32::MAX >> (32 - 8 * size) << shift,
                    undefined: (value.undefined << shift) as u32,
                    number,
                    item: (origin.wave * self.wave_size + lane) as u16,
                    thread: thread as u8,
                    kind,
                    is_atomic: access.ordering.is_some(),
                    is_outdated: false,
                };
                let race = |old: &Touch| {
                    let address = word * WORD + u64::from((old.mask & new.mask).trailing_zeros() / 8);
                    let is_released = old.is_before(clocks.offered(origin.wave));
                    report(Clash { address, first: Racer::of(old), second: Racer::of(&new), is_released });
                };
                history.word(word).add(
                    new,
                    clocks.now(origin.wave),
                    &clocks.settled,
                    self.spares_same_values,
                    race,
                );
                at += size;
            }
        }
    }
}

impl Observer for Races {
    fn start(&mut self, waves: usize, wave_size: usize) {
        (self.wave_size, self.is_one_wave, self.found) = (wave_size, waves == 1, Found::default());
        for watched in &mut self.watched {
            (watched.clocks, watched.history) = (Clocks::new(waves), History::default());
            watched.accesses = vec![0; waves];
        }
    }

    fn access(&mut self, access: &Access, view: &View) {
        let mut found = std::mem::take(&mut self.found);
        self.inspect(access, view, |clash| found.add(access.space, clash, view));
        self.found = found;
    }

    fn wait(&mut self, wait: &Wait) {
        let wave = wait.origin.wave;
        for clocks in self.clocks(Some(Space::Lds)) {
            clocks.complete_direct_loads(wave, wait.direct_loads_left);
            if wait.completes_lds {
                clocks.release(wave);
            }
            if wait.is_explicit {
                clocks.wait_by_hand(wave);
            }
        }
    }

    fn fence(&mut self, fence: &Fence) {
        for clocks in self.clocks(fence.only) {
            if fence.ordering.acquires() {
                clocks.acquire(fence.origin.wave);
            }
            if fence.ordering.releases() {
                clocks.release(fence.origin.wave);
            }
        }
    }

    fn arrive(&mut self, barrier: &Barrier) {
        self.clocks(None).for_each(|clocks| clocks.arrive(barrier.origin.wave));
    }

    fn pass(&mut self) {
        self.clocks(None).for_each(Clocks::pass);
    }

    fn end(&mut self, wave: usize) {
        self.clocks(None).for_each(|clocks| clocks.end(wave));
    }
}
