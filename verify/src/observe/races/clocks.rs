//! Happens-before among the waves of a group, for one kind of memory, as vector clocks.
//!
//! A clock has an entry for each wave, and then one for each wave's queue of direct-to-LDS loads.

use rustc_hash::FxHashMap;

use crate::observe::{AccessKind, Ordering, Space};

type Clock = Vec<u32>;

fn join(into: &mut [u32], other: &[u32]) {
    into.iter_mut().zip(other).for_each(|(time, &other)| *time = other.max(*time));
}

#[derive(Clone, Default)]
struct Wave {
    /// What happens before the wave's next access.
    now: Clock,
    /// What a barrier or a relaxed atomic of the wave hands on.
    released: Clock,
    /// What the wave's next acquire fence takes in.
    offered: Clock,
    direct_loads: u32,
    /// Code that waits by hand relies on the hardware, which needs no fence after the barrier.
    needs_no_acquire: bool,
    has_ended: bool,
}

#[derive(Default)]
pub struct Clocks {
    waves: Vec<Wave>,
    barrier: Clock,
    /// What each atomic location hands to those who read it.
    locations: FxHashMap<(Space, u64), Clock>,
    /// What happened before every wave's next access when the group last passed a barrier.
    pub settled: Clock,
}

impl Clocks {
    pub fn new(waves: usize) -> Clocks {
        let zero = vec![0; 2 * waves];
        let wave = |number: usize| {
            let mut now = zero.clone();
            now[number] = 1;
            Wave { now, released: zero.clone(), offered: zero.clone(), ..Wave::default() }
        };
        let waves = (0..waves).map(wave).collect();
        Clocks { waves, barrier: zero.clone(), locations: FxHashMap::default(), settled: zero }
    }

    pub fn now(&self, wave: usize) -> &[u32] {
        &self.waves[wave].now
    }

    /// What an acquire fence would add to that.
    pub fn offered(&self, wave: usize) -> &[u32] {
        &self.waves[wave].offered
    }

    /// The clock entry and the time of a wave's next access.
    pub fn stamp(&mut self, wave: usize, kind: AccessKind) -> (usize, u32) {
        if kind != AccessKind::DirectLoad {
            return (wave, self.waves[wave].now[wave]);
        }
        self.waves[wave].direct_loads += 1;
        (self.waves.len() + wave, self.waves[wave].direct_loads)
    }

    pub fn release(&mut self, number: usize) {
        let wave = &mut self.waves[number];
        wave.released.clone_from(&wave.now);
        wave.now[number] = wave.now[number].saturating_add(1);
    }

    pub fn acquire(&mut self, wave: usize) {
        let wave = &mut self.waves[wave];
        join(&mut wave.now, &wave.offered);
    }

    pub fn complete_direct_loads(&mut self, wave: usize, left: usize) {
        let queue = self.waves.len() + wave;
        let wave = &mut self.waves[wave];
        wave.now[queue] = wave.direct_loads.saturating_sub(left as u32);
        wave.released[queue] = wave.now[queue];
    }

    pub fn wait_by_hand(&mut self, wave: usize) {
        self.waves[wave].needs_no_acquire = true;
    }

    pub fn arrive(&mut self, wave: usize) {
        join(&mut self.barrier, &self.waves[wave].released);
    }

    pub fn pass(&mut self) {
        self.settled.fill(u32::MAX);
        for wave in self.waves.iter_mut().filter(|wave| !wave.has_ended) {
            join(&mut wave.offered, &self.barrier);
            if std::mem::take(&mut wave.needs_no_acquire) {
                join(&mut wave.now, &wave.offered);
            }
            self.settled.iter_mut().zip(&wave.now).for_each(|(time, &now)| *time = now.min(*time));
        }
    }

    /// A barrier waits for a wave that ends instead of arriving, and so for its accesses.
    pub fn end(&mut self, wave: usize) {
        self.complete_direct_loads(wave, 0);
        self.release(wave);
        self.arrive(wave);
        self.waves[wave].has_ended = true;
    }

    /// The reading half of an atomic access.
    pub fn take(&mut self, wave: usize, location: (Space, u64), ordering: Ordering) {
        if let Some(clock) = self.locations.get(&location) {
            let wave = &mut self.waves[wave];
            join(if ordering.acquires() { &mut wave.now } else { &mut wave.offered }, clock);
        }
    }

    /// The writing half of an atomic access. An update also hands on what it found.
    pub fn give(&mut self, wave: usize, location: (Space, u64), kind: AccessKind, ordering: Ordering) {
        let wave = &self.waves[wave];
        let given = if ordering.releases() { &wave.now } else { &wave.released };
        let clock = self.locations.entry(location).or_insert_with(|| given.clone());
        if kind == AccessKind::Update { join(clock, given) } else { clock.clone_from(given) }
    }

    /// Starts a new time, so that what a releasing atomic handed on excludes the wave's later accesses.
    pub fn tick(&mut self, wave: usize) {
        let time = &mut self.waves[wave].now[wave];
        *time = time.saturating_add(1);
    }
}
