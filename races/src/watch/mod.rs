//! The observer of a launch's first run, which collects whatever may be a fault.

mod barriers;
mod clashes;
mod lanes;

pub use clashes::Group;

use crate::fault::{Detail, Fault, Step};
use crate::report::Cause;
use crate::trial::Bench;
use crate::variables::Spot;
use barriers::Barriers;
use clashes::Clashes;
use indexmap::IndexMap;
use lanes::Lanes;
use lds_verify::observe::{
    Access, Barrier, Clash, Fence, Observer, Origin, Races, Site, Space, Stray, Use, View, Wait,
};
use rustc_hash::FxHashSet;

/// Accesses are told apart by words of this many bytes.
pub const WORD: u64 = 4;

pub struct Watch<'a> {
    bench: &'a Bench<'a>,
    items: usize,
    races: Races,
    lanes: Option<Lanes>,
    pub barriers: Barriers,
    pub clashes: Clashes,
    pub wave_size: usize,
    /// The instructions that accessed LDS.
    pub sites: FxHashSet<Site>,
    /// The first access outside each variable, with all instructions that do the like.
    pub strays: IndexMap<(Option<String>, Cause), (Fault, FxHashSet<Site>)>,
    /// The variables that were read where nothing had written, by their starts.
    pub unwritten: IndexMap<u64, Spot>,
    pub uses_undefined: bool,
    /// Whether one steered the run before any unwritten LDS was read.
    pub is_undefined: bool,
}

impl<'a> Watch<'a> {
    pub fn new(bench: &'a Bench<'a>, items: usize) -> Self {
        let options = bench.options;
        Self {
            bench,
            items,
            races: Races::new(&[Space::Lds]).with_same_values(options.same_value),
            lanes: options.lanes.then(|| Lanes::new(options.same_value)),
            barriers: Barriers::default(),
            clashes: Clashes::default(),
            wave_size: 0,
            sites: FxHashSet::default(),
            strays: IndexMap::new(),
            unwritten: IndexMap::new(),
            uses_undefined: false,
            is_undefined: false,
        }
    }
}

impl Observer for Watch<'_> {
    fn start(&mut self, waves: usize, wave_size: usize) {
        self.races.start(waves, wave_size);
        self.lanes.iter_mut().for_each(|lanes| lanes.start(waves, wave_size));
        (self.barriers, self.wave_size) = (Barriers::new(self.items, wave_size), wave_size);
    }

    fn access(&mut self, access: &Access, view: &View) {
        let Self { bench, races, lanes, barriers, clashes, .. } = self;
        let variables = &bench.variables;
        if access.space == Space::Lds {
            barriers.count_access(access.origin.wave);
            clashes.note_access(access);
            self.sites.insert(access.origin.site);
            for (_, address) in access.each_lane().filter(|(lane, _)| access.unwritten >> lane & 1 != 0) {
                self.unwritten
                    .entry(variables.start(view, address))
                    .or_insert_with(|| variables.spot(view, address));
            }
        }
        races.inspect(access, view, |clash: Clash| {
            clashes.add(clash, barriers.cause(&clash), barriers, variables, view);
        });
        if let Some(lanes) = lanes.as_mut().filter(|_| access.space == Space::Lds) {
            lanes.inspect(access, view, |clash| clashes.add(clash, Cause::Lanes, barriers, variables, view));
        }
    }

    fn stray(&mut self, stray: &Stray, view: &View) {
        let (site, bench) = (stray.origin.site, self.bench);
        self.sites.insert(site);
        let cause = if stray.is_write { Cause::WriteOutside } else { Cause::ReadOutside };
        let spot = bench.stray_spot(stray, view);
        let access = Step { site, item: (stray.origin.wave * self.wave_size + stray.lane) as u32 };
        let (fault, sites) = self
            .strays
            .entry((spot.as_ref().map(|spot| spot.variable.clone()), cause))
            .or_insert_with(|| {
                let detail = Detail::Outside { access, size: stray.size };
                (Fault { cause, spot, detail, instances: 0 }, FxHashSet::default())
            });
        fault.instances += usize::from(sites.insert(site));
    }

    fn wait(&mut self, wait: &Wait) {
        self.races.wait(wait);
    }

    fn fence(&mut self, fence: &Fence) {
        self.races.fence(fence);
    }

    fn wave_barrier(&mut self, origin: Origin) {
        self.lanes.iter_mut().for_each(|lanes| lanes.synchronise(origin.wave));
    }

    fn arrive(&mut self, barrier: &Barrier) {
        self.races.arrive(barrier);
        self.wave_barrier(barrier.origin);
        self.barriers.arrive(barrier, self.lanes.is_some());
    }

    fn pass(&mut self) {
        self.races.pass();
        self.barriers.pass();
    }

    fn undefined(&mut self, _: Origin, _: u64, usage: Use) {
        self.uses_undefined = true;
        self.is_undefined |= matches!(usage, Use::Address | Use::Branch) && self.unwritten.is_empty();
    }

    fn end(&mut self, wave: usize) {
        self.races.end(wave);
        self.barriers.end(wave);
    }
}
