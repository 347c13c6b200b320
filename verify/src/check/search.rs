//! Looks for launches on which BEFORE runs well, and compares those that show something new.

use std::cmp::Reverse;

use super::Pair;
use super::evidence::{Evidence, Extent};
use super::guards::Edges;
use super::judge::{Depth, Judgement};
use super::launches::STYLES;
use crate::program::Input;
use crate::run::{Launch, Outcome, Setup, Spare, Stop};

/// Looking for launches ends after this many times the step limit.
const SEARCH_EFFORT: u64 = 3;
/// Once a launch has agreed, a further one gets only this fraction of the step limit.
const FURTHER_EFFORT: u64 = 16;
/// A variation gets twice the steps of the launch that it varies, and this many more.
const VARIATION_STEPS: u64 = 2000;
/// After this many group sizes that complete but not cleanly, the best of them is taken, and after twice as
/// many if all their output is undefined.
const MAX_UNCLEAN_RUNS: usize = 8;
/// The groups of a grid that shares out work which is too much for one.
const LARGE_GRID: u32 = 1024;

/// A launch of at most this many steps is quick to vary.
const QUICK_STEPS: u64 = 4000;

/// The launch to vary: of those that exercised the most, the busiest quick one, or else the quickest.
struct Best {
    launch: Launch,
    merit: (bool, usize, bool),
    steps: u64,
    work: u64,
}

impl Best {
    fn rank(&self) -> impl Ord {
        (self.merit, (self.steps <= QUICK_STEPS).then_some(self.work), Reverse(self.steps))
    }
}

pub struct Search<'a> {
    pub(super) pair: &'a Pair<'a>,
    pub(super) spare: &'a mut Spare,
    pub(super) steps: u64,
    pub(super) evidence: Evidence,
    pub(super) edges: Edges,
    /// The group size that suits the kernel, once known.
    group: Option<[u32; 3]>,
    groups: u32,
    best: Option<Best>,
}

impl<'a> Search<'a> {
    pub fn run(pair: &'a Pair<'a>, spare: &'a mut Spare) -> Evidence {
        let mut evidence = Evidence::new(pair.before.reach, pair.after.reach);
        evidence.failure = pair.forbidden_group();
        let (edges, group) = (Edges::default(), pair.fixed_group());
        let mut search = Search { pair, spare, steps: 0, evidence, edges, group, groups: 1, best: None };
        if search.evidence.failure.is_none() {
            search.try_styles();
            search.pass_guards();
            if let Some(launch) = search.best.as_ref().map(|best| best.launch.clone()) {
                search.vary(&launch);
            }
            search.try_alone();
        }
        search.evidence.fault = search.evidence.fault.take().or_else(|| pair.misplaced_variable());
        search.evidence
    }

    fn try_styles(&mut self) {
        for style in STYLES {
            let mut launch = self.pair.launch(style, self.group.unwrap_or([1; 3]));
            launch.groups[0] = self.groups;
            let stop = self.try_inputs(&launch);
            // A loop that strides by the grid's size is short in a large grid.
            let reads_grid = self.pair.reads(&[Input::Dispatch, Input::ImplicitArguments]);
            if matches!(stop, Some(Stop::Steps))
                && reads_grid
                && self.groups == 1
                && !self.evidence.has_agreed()
            {
                self.groups = LARGE_GRID.min(self.pair.before.kernel().max_groups[0]);
                launch.groups[0] = self.groups;
                self.try_inputs(&launch);
            }
            let is_complete = self.evidence.is_complete() && !self.pair.has_seeded_integers();
            if self.evidence.differs() || self.is_exhausted() || is_complete {
                break;
            }
        }
    }

    fn is_exhausted(&self) -> bool {
        self.steps / SEARCH_EFFORT >= self.pair.options.steps
    }

    /// Tries arguments and memory with a group that suits them, and says why BEFORE stopped if it did.
    fn try_inputs(&mut self, launch: &Launch) -> Option<Stop> {
        if self.group.is_some() { self.try_launch(launch) } else { self.try_groups(launch) }
    }

    /// Tries a launch that was made to pass a guard. The code behind it may need another group size.
    pub(super) fn try_guided(&mut self, launch: &Launch) {
        let failure = self.evidence.failure.clone();
        let is_outside = matches!(self.try_launch(launch), Some(Stop::OutsideLds { .. }));
        if is_outside && self.pair.fixed_group().is_none() {
            self.try_groups(launch);
        }
        // Guards also keep out what is invalid, so that failure says little once a launch has agreed.
        if self.evidence.has_agreed() {
            self.evidence.failure = failure;
        }
    }

    /// A single work-item has no races, so it can show a fault that they hide. It proves too little to agree.
    fn try_alone(&mut self) {
        let is_allowed = self.pair.fixed_group().is_none() && self.pair.before.kernel().allows([1; 3]);
        if !is_allowed || !self.evidence.is_open() || self.evidence.differs() {
            return;
        }
        let launch = self.pair.launch(STYLES[0], [1; 3]);
        let mut before = self.run_before(&launch, self.step_limit());
        let extent = Extent::of(&mut before);
        if before.stop.is_none() {
            let trial = self.pair.judge(&launch, before, Depth::Full, self.spare);
            if matches!(trial.judgement, Judgement::Differs(..)) {
                self.evidence.add(trial, extent, self.pair.describe_launch(&launch));
            }
        }
    }

    /// Compares with the largest group that runs cleanly, or else with the one that comes closest.
    fn try_groups(&mut self, inputs: &Launch) -> Option<Stop> {
        let mut groups = vec![[self.pair.before.kernel().group_range.1, 1, 1]];
        let (mut tried, mut completed, mut failure) = (Vec::new(), Vec::new(), None);
        while let Some(&group) = groups.iter().find(|group| !tried.contains(*group)) {
            tried.push(group);
            let launch = Launch { group, ..inputs.clone() };
            let mut outcome = self.run_before(&launch, self.step_limit());
            if outcome.stop.is_none() {
                let extent = Extent::of(&mut outcome);
                if extent.is_clean() {
                    self.compare(&launch, outcome, extent);
                    return None;
                }
                completed.push((extent.merit(), group));
            }
            failure = self.pair.before.excuse(&outcome).zip(outcome.stop.as_ref().map(|stop| stop.0.clone()));
            // No other group size mends these.
            let is_hopeless = failure.as_ref().is_some_and(|(_, stop)| {
                matches!(stop, Stop::Deadlock)
                    || (stop.is_the_interpreters() && !matches!(stop, Stop::Limit("stack")))
            });
            let has_output = completed.iter().any(|&((_, defined), _)| defined > 0);
            let is_enough = completed.len() >= MAX_UNCLEAN_RUNS * if has_output { 1 } else { 2 };
            if is_hopeless || is_enough || self.is_exhausted() {
                break;
            }
            groups = self.pair.groups(&outcome.memory.lds.variables, outcome.record.reads_y);
        }
        if let Some((_, group)) = completed.into_iter().rev().max_by_key(|&(merit, _)| merit) {
            return self.try_launch(&Launch { group, ..inputs.clone() });
        }
        let (reason, stop) = failure?;
        self.note_failure(Some(reason), &stop);
        Some(stop)
    }

    fn note_failure(&mut self, failure: Option<String>, stop: &Stop) {
        // It had only a fraction of the limit, so saying that it reached the limit would mislead.
        if !(matches!(stop, Stop::Steps) && self.evidence.has_agreed()) {
            self.evidence.failure = self.evidence.failure.take().or(failure);
        }
    }

    pub(super) fn step_limit(&self) -> u64 {
        self.pair.options.steps / if self.evidence.has_agreed() { FURTHER_EFFORT } else { 1 }
    }

    fn run_before<'l>(&mut self, launch: &'l Launch, steps: u64) -> Outcome<'l>
    where
        'a: 'l,
    {
        let outcome = self.pair.before.run(launch, Setup { steps, ..Setup::default() }, self.spare);
        self.steps = self.steps.saturating_add(outcome.record.steps);
        self.evidence.sites.extend(&outcome.record.sites);
        self.note_edges(launch, &outcome.record.edges);
        outcome
    }

    fn try_launch(&mut self, launch: &Launch) -> Option<Stop> {
        let mut before = self.run_before(launch, self.step_limit());
        if let Some((stop, _)) = &before.stop {
            self.note_failure(self.pair.before.excuse(&before), stop);
            return Some(stop.clone());
        }
        let extent = Extent::of(&mut before);
        self.compare(launch, before, extent);
        None
    }

    /// Compares a launch that BEFORE completed, if it shows something new.
    fn compare(&mut self, launch: &Launch, before: Outcome, extent: Extent) {
        let (merit, steps, work) = (extent.breadth(), before.record.steps, extent.work());
        let candidate = Best { launch: launch.clone(), merit, steps, work };
        if self.best.as_ref().is_none_or(|best| candidate.rank() > best.rank()) {
            self.best = Some(candidate);
        }
        if let Some(depth) = self.evidence.depth_for(&extent) {
            let trial = self.pair.judge(launch, before, depth, self.spare);
            self.evidence.add(trial, extent, self.pair.describe_launch(launch));
        }
        self.group = self.group.or(self.evidence.has_agreed().then_some(launch.group));
    }

    /// Compares a launch that the kernel may not be meant for, so that only a clear result counts. It says
    /// whether the launch exercised as much as the best one, or the search is over.
    pub(super) fn try_variation(&mut self, launch: &Launch) -> bool {
        let Some(best) = self.best.as_ref().filter(|_| !self.evidence.differs()) else { return true };
        let (merit, steps) = (best.merit, best.steps.saturating_mul(2).saturating_add(VARIATION_STEPS));
        let mut before = self.run_before(launch, steps.min(self.pair.options.steps));
        if before.stop.is_some() {
            return false;
        }
        let extent = Extent::of(&mut before);
        let is_enough = extent.breadth() >= merit;
        let mut trial = self.pair.judge(launch, before, Depth::Once, self.spare);
        if matches!(trial.judgement, Judgement::Agrees | Judgement::Differs(..)) {
            trial.input_faults.retain(|_| !self.evidence.has_agreed());
            self.evidence.add(trial, extent, self.pair.describe_launch(launch));
        }
        is_enough
    }
}
