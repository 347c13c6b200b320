//! Runs one launch, and decides which of the things that it shows are faults.

use crate::Options;
use crate::code::Code;
use crate::fault::{Detail, Fault};
use crate::follow::{Fate, Follower};
use crate::report::{Cause, Kind};
use crate::variables::{Spot, Variables};
use crate::watch::{Group, WORD, Watch};
use lds_profile::Subject;
use lds_verify::OptionsError;
use lds_verify::observe::{self, Ending, Launch, Observer, Read, Scope, Site, Stray, Use, View};
use rustc_hash::FxHashSet;

/// A kernel, with all that its runs need.
pub struct Bench<'a> {
    pub code: &'a Code<'a>,
    pub subject: &'a Subject,
    pub variables: Variables<'a>,
    pub options: &'a Options,
}

/// What one launch showed.
pub struct Trial {
    pub launch: Launch,
    pub ending: Ending,
    pub wave_size: usize,
    /// The instructions that accessed LDS, and the barriers that were reached.
    pub accesses: FxHashSet<Site>,
    pub barriers: FxHashSet<Site>,
    /// All but the races.
    pub faults: Vec<Fault>,
    /// Whether `poison` became an address or decided a branch, so that what followed means nothing.
    pub is_undefined: bool,
    /// The possible races, which [`Bench::races`] looks into.
    groups: Vec<Group>,
}

impl Trial {
    pub fn has(&self, kind: Kind) -> bool {
        self.faults.iter().any(|fault| fault.kind() == kind)
    }

    pub fn may_race(&self) -> bool {
        !self.groups.is_empty()
    }

    pub fn has_run(&self, site: Site) -> bool {
        self.accesses.contains(&site) || self.barriers.contains(&site)
    }

    pub fn stopped_by(&self, cause: &observe::Cause) -> bool {
        self.ending.stop.as_ref().is_some_and(|stop| stop.cause == *cause)
    }

    pub fn items(&self) -> u32 {
        self.launch.group_size.iter().product()
    }
}

impl Bench<'_> {
    pub fn kernel(&self) -> &str {
        &self.subject.frame.name
    }

    pub fn has_lds(&self, scope: &Scope) -> bool {
        scope.may_access_lds || self.subject.frame.bytes > 0 || self.subject.frame.dynamic
    }

    /// Runs a launch that [`Self::trial`] has run before.
    pub fn repeat(&self, launch: &Launch, observer: &mut dyn Observer) -> Ending {
        observe::run(&self.code.program, self.kernel(), launch, observer).expect("the launch has run before")
    }

    pub fn trial(&self, launch: Launch) -> Result<Trial, OptionsError> {
        let mut watch = Watch::new(self, launch.group_size.iter().product::<u32>() as usize);
        let ending = observe::run(&self.code.program, self.kernel(), &launch, &mut watch)?;
        let unwritten = self.unwritten_reads(&watch, &launch);
        let Watch { strays, barriers, clashes, wave_size, sites, is_undefined, .. } = watch;
        let strays = strays.into_values().map(|(fault, _)| fault);
        Ok(Trial {
            faults: strays.chain(unwritten).chain(barriers.divergence.or(barriers.partial)).collect(),
            groups: clashes.groups.into_values().collect(),
            accesses: sites,
            barriers: barriers.sites,
            is_undefined,
            launch,
            ending,
            wave_size,
        })
    }

    /// The variable that an access outside all of them is meant for. Its pointer says so best.
    pub fn stray_spot(&self, stray: &Stray, view: &View) -> Option<Spot> {
        let near = self.variables.near(view, stray.address);
        match self.code.base(stray.origin.site, self.kernel()) {
            Some(base) if !base.is_empty() && near.as_ref().is_none_or(|near| near.variable != base) => {
                Some(Spot { variable: base, offset: None, size: 0 })
            }
            _ => near,
        }
    }

    /// One fault for each variable whose unwritten bytes have an effect.
    fn unwritten_reads(&self, watch: &Watch, launch: &Launch) -> Vec<Fault> {
        if watch.unwritten.is_empty() || !watch.uses_undefined {
            return Vec::new();
        }
        let follower = Follower::of_effects(self, launch);
        // A write that came too late or went astray is reported as that.
        let is_missed =
            |spot: &Spot| watch.strays.contains_key(&(Some(spot.variable.clone()), Cause::WriteOutside));
        let variables = watch.unwritten.iter().filter(|(_, spot)| !is_missed(spot));
        let fault = |(&start, spot): (&u64, &Spot)| {
            let suspects = |read: &Read, _, view: &View| match read.unwritten {
                0 => 0,
                _ if self.variables.start(view, read.address) != start => 0,
                bits => bits & !bits_in(read, |word| watch.clashes.words.contains(&word)),
            };
            let Fate::Used(flow) = follower.follow(&suspects) else { return None };
            let cause = match flow.usage {
                Use::Branch => Cause::ReachesBranch,
                Use::Address => Cause::ReachesAddress,
                _ => Cause::ReachesMemory,
            };
            let spot = Some(Spot { offset: Some((flow.address - start) as i64), ..spot.clone() });
            Some(Fault {
                cause,
                spot,
                detail: Detail::Unwritten { read: flow.read, user: flow.user },
                instances: 1,
            })
        };
        variables.filter_map(fault).collect()
    }

    /// The races of a launch that are not `known`, and then those whose reads are all discarded.
    pub fn races(&self, trial: &Trial, known: impl Fn(&Fault) -> bool) -> [Vec<Fault>; 2] {
        let follower = Follower::of_any_use(self, &trial.launch);
        let (mut races, mut harmless) = (Vec::new(), Vec::new());
        for group in &trial.groups {
            let (first, spot) = &group.first;
            let race = |clash: observe::Clash| {
                let offset =
                    spot.offset.map(|offset| offset + clash.address.wrapping_sub(first.address) as i64);
                Fault {
                    cause: group.cause,
                    spot: Some(Spot { offset, ..spot.clone() }),
                    detail: Detail::Race { clash, barrier: group.barrier },
                    instances: group.pairs.len(),
                }
            };
            if known(&race(*first)) {
                continue;
            }
            let is_meant =
                || [first.first, first.second].iter().any(|racer| self.code.is_dead_load(racer.site));
            let Some(reads) = group.reads.as_ref().filter(|_| !self.options.unused_reads && !is_meant())
            else {
                races.push(race(*first));
                continue;
            };
            let suspects = |read: &Read, passed, _: &View| {
                bits_in(read, |word| reads.contains_key(&(read.origin.wave, word, passed)))
            };
            match follower.follow(&suspects) {
                Fate::Used(flow) => {
                    races.push(race(reads[&(flow.wave, flow.address / WORD, flow.barriers_passed)]))
                }
                Fate::Unknown => races.push(race(*first)),
                Fate::Unused => harmless.push(race(*first)),
            }
        }
        [races, harmless]
    }
}

/// The bits of a read that lie in chosen words.
fn bits_in(read: &Read, is_chosen: impl Fn(u64) -> bool) -> u64 {
    let bytes = (0..read.size).filter(|byte| is_chosen((read.address + byte) / WORD));
    bytes.fold(0, |bits, byte| bits | 0xff << (8 * byte))
}
