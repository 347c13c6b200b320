//! Finds out whether the value of some reads matters, by running a launch again with those values marked.

use crate::fault::Step;
use crate::trial::Bench;
use lds_verify::observe::{Launch, Observer, Origin, Read, Site, Use, View};
use rustc_hash::FxHashMap;

/// Given a read and the number of barriers passed, the bits of it that are suspect.
pub type Suspects<'a> = &'a dyn Fn(&Read, u32, &View) -> u64;

/// The lanes of each wave that use an undefined value at an instruction even when nothing is marked.
type Noise = FxHashMap<(Site, usize), u64>;

/// A suspect read whose value is used.
pub struct Flow {
    pub read: Step,
    pub wave: usize,
    pub address: u64,
    pub barriers_passed: u32,
    pub user: Step,
    pub usage: Use,
}

pub enum Fate {
    Used(Flow),
    Unused,
    /// The run stopped before it showed either.
    Unknown,
}

pub struct Follower<'a> {
    bench: &'a Bench<'a>,
    launch: Launch,
    noise: Noise,
    /// Whether a value that is only kept in LDS or private memory counts as used.
    counts_stores: bool,
}

impl<'a> Follower<'a> {
    /// For reads that an optimiser may have added: any store of the value shows that the program wants it.
    pub fn of_any_use(bench: &'a Bench<'a>, launch: &Launch) -> Self {
        let mut launch = launch.clone();
        launch.follows_marks = true;
        Self { bench, launch, noise: Noise::default(), counts_stores: true }
    }

    /// For values that do harm only in global memory, an address or a branch.
    pub fn of_effects(bench: &'a Bench<'a>, launch: &Launch) -> Self {
        let follower = Self { counts_stores: false, ..Self::of_any_use(bench, launch) };
        Self { noise: follower.run(&|_, _, _| 0, 0, launch.steps).0.unmarked_uses, ..follower }
    }

    /// Finds the first suspect read whose value is used, by halving the number of those that are marked.
    pub fn follow(&self, suspects: Suspects) -> Fate {
        let (all, steps, has_ended) = self.run(suspects, u64::MAX, self.launch.steps);
        let Some(mut flow) = all.flow else { return if has_ended { Fate::Unused } else { Fate::Unknown } };
        let (mut harmless, mut harmful) = (0, all.marked);
        while harmful - harmless > 1 {
            // Mostly the very first is to blame.
            let middle = if harmless == 0 { 1 } else { harmless.midpoint(harmful) };
            match self.run(suspects, middle, steps).0.flow {
                Some(found) => (flow, harmful) = (found, middle),
                None => harmless = middle,
            }
        }
        Fate::Used(flow)
    }

    fn run<'r>(&'r self, suspects: Suspects<'r>, most: u64, steps: u64) -> (Marker<'r>, u64, bool) {
        let (wave_size, passed, marked, last, flow, unmarked_uses) = Default::default();
        let mut marker =
            Marker { follower: self, suspects, most, wave_size, passed, marked, last, flow, unmarked_uses };
        let mut launch = self.launch.clone();
        launch.steps = steps;
        let ending = self.bench.repeat(&launch, &mut marker);
        (marker, ending.steps, ending.stop.is_none())
    }
}

/// Marks the first `most` suspect reads, and waits for a use.
struct Marker<'r> {
    follower: &'r Follower<'r>,
    suspects: Suspects<'r>,
    most: u64,
    wave_size: usize,
    passed: u32,
    marked: u64,
    /// The last marked read, with its first marked byte and the barriers passed.
    last: Option<(Read, u64, u32)>,
    flow: Option<Flow>,
    unmarked_uses: Noise,
}

impl Marker<'_> {
    fn step(&self, origin: Origin, lane: usize) -> Step {
        Step { site: origin.site, item: (origin.wave * self.wave_size + lane) as u32 }
    }
}

impl Observer for Marker<'_> {
    fn start(&mut self, _: usize, wave_size: usize) {
        self.wave_size = wave_size;
    }

    fn pass(&mut self) {
        self.passed = self.passed.saturating_add(1);
    }

    fn mark(&mut self, read: &Read, view: &View) -> u64 {
        let bits = if self.marked < self.most { (self.suspects)(read, self.passed, view) } else { 0 };
        if bits != 0 {
            self.marked += 1;
            self.last = Some((*read, read.address + u64::from(bits.trailing_zeros() / 8), self.passed));
        }
        bits
    }

    fn undefined(&mut self, origin: Origin, lanes: u64, usage: Use) {
        if self.flow.is_some() || usage == Use::Kept && !self.follower.counts_stores {
            return;
        }
        let key = (origin.site, origin.wave);
        let Some((read, address, barriers_passed)) = self.last else {
            *self.unmarked_uses.entry(key).or_default() |= lanes;
            return;
        };
        let lanes = lanes & !self.follower.noise.get(&key).unwrap_or(&0);
        self.flow = (lanes != 0).then(|| Flow {
            read: self.step(read.origin, read.lane),
            wave: read.origin.wave,
            address,
            barriers_passed,
            user: self.step(origin, lanes.trailing_zeros() as usize),
            usage,
        });
    }

    fn has_seen_enough(&self) -> bool {
        self.flow.is_some()
    }
}
