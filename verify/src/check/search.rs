//! Looks for launches on which BEFORE runs well, and compares those that show something new.

use super::evidence::{Evidence, Extent};
use super::judge::Judgement;
use super::launches::{STYLES, Style, folded};
use super::{Pair, reach};
use crate::report::KernelReport;
use crate::run::{Launch, Outcome, Setup, Spare, Stop};

/// Looking for launches ends after this many times the step limit.
const SEARCH_EFFORT: u64 = 3;
/// Once a launch has agreed, a further one gets only this fraction of the step limit.
const FURTHER_EFFORT: u64 = 16;
/// After this many group sizes that complete but not cleanly, the best of them is taken.
const MAX_UNCLEAN_RUNS: usize = 8;

pub struct Search<'a> {
    pair: &'a Pair<'a>,
    spare: &'a mut Spare,
    steps: u64,
    /// The group size that suits the kernel, once known.
    group: Option<[u32; 3]>,
    reads_y: bool,
    evidence: Evidence,
}

impl<'a> Search<'a> {
    pub fn run(pair: &'a Pair<'a>, spare: &'a mut Spare) -> KernelReport {
        let mut evidence = Evidence::default();
        evidence.sites = reach::lds_accesses(pair.before.program, pair.before.kernel);
        evidence.failure = pair.forbidden_group();
        let mut search =
            Search { pair, spare, steps: 0, group: pair.fixed_group(), reads_y: false, evidence };
        if search.evidence.failure.is_none() {
            search.try_styles();
        }
        search.evidence.report(pair.before.program.functions[pair.before.kernel].name.clone())
    }

    fn try_styles(&mut self) {
        for style in STYLES {
            self.try_style(style);
            let is_complete = self.evidence.is_complete() && !self.pair.has_seeded_integers();
            if self.evidence.differs() || self.is_exhausted() || is_complete {
                break;
            }
        }
        if self.evidence.is_open() && !self.evidence.differs() {
            self.try_alone();
        }
    }

    fn is_exhausted(&self) -> bool {
        self.steps / SEARCH_EFFORT >= self.pair.options.steps
    }

    fn try_style(&mut self, style: Style) {
        let Some(group) = self.group.or_else(|| self.choose_group(style)) else { return };
        self.try_launch(&self.pair.launch(style, group), false);
        if self.group.is_some() || !self.evidence.has_agreed() {
            return;
        }
        self.group = Some(group);
        // Only a group with several rows shows whether AFTER numbers its work-items rightly.
        if let Some(group) = folded(group).filter(|_| self.reads_y && !self.evidence.differs()) {
            self.try_launch(&self.pair.launch(style, group), true);
        }
    }

    /// A single work-item has no races, so it can show a fault that they hide. It proves too little to agree.
    fn try_alone(&mut self) {
        if self.pair.fixed_group().is_some() || self.pair.kernel.group_range.0 > 1 {
            return;
        }
        let launch = self.pair.launch(STYLES[0], [1; 3]);
        let mut before = self.run_before(&launch);
        let extent = Extent::of(&mut before);
        if before.stop.is_none()
            && let fault @ Judgement::Differs(..) = self.pair.judge(&launch, before, self.spare)
        {
            self.evidence.add(fault, extent, self.pair.describe_launch(&launch));
        }
    }

    /// The largest group that runs cleanly, or else the one that comes closest.
    fn choose_group(&mut self, style: Style) -> Option<[u32; 3]> {
        let mut groups = vec![[self.pair.kernel.group_range.1, 1, 1]];
        let (mut tried, mut completed, mut failure) = (Vec::new(), Vec::new(), None);
        while let Some(&group) = groups.iter().find(|group| !tried.contains(*group)) {
            tried.push(group);
            let launch = self.pair.launch(style, group);
            let mut outcome = self.run_before(&launch);
            if outcome.stop.is_none() {
                let extent = Extent::of(&mut outcome);
                if extent.is_clean() {
                    return Some(group);
                }
                completed.push((extent.merit(), group));
            }
            failure = self.pair.before.excuse(&outcome);
            // No other group size mends these.
            let is_hopeless = matches!(
                outcome.stop,
                Some((
                    Stop::Unknown | Stop::NoBody { .. } | Stop::Steps | Stop::Limit(_) | Stop::Deadlock,
                    _
                ))
            );
            if is_hopeless || completed.len() == MAX_UNCLEAN_RUNS || self.is_exhausted() {
                break;
            }
            groups = self.pair.groups(&outcome.memory.spans, self.reads_y);
        }
        self.note_failure(failure.filter(|_| completed.is_empty()));
        completed.into_iter().rev().max_by_key(|&(merit, _)| merit).map(|(_, group)| group)
    }

    fn note_failure(&mut self, failure: Option<String>) {
        self.evidence.failure = self.evidence.failure.take().or(failure);
    }

    fn run_before<'l>(&mut self, launch: &'l Launch) -> Outcome<'l>
    where
        'a: 'l,
    {
        let setup = self.pair.setup(0);
        let steps = if self.evidence.has_agreed() { setup.steps / FURTHER_EFFORT } else { setup.steps };
        let outcome = self.pair.before.run(launch, Setup { steps, ..setup }, self.spare);
        self.steps = self.steps.saturating_add(outcome.record.steps);
        self.reads_y |= outcome.record.reads_y;
        self.evidence.sites.extend(&outcome.record.sites);
        outcome
    }

    fn try_launch(&mut self, launch: &Launch, always: bool) {
        let mut before = self.run_before(launch);
        match before.stop {
            // It had only a fraction of the limit, so saying that it reached the limit would mislead.
            Some((Stop::Steps, _)) if self.evidence.has_agreed() => return,
            Some(_) => return self.note_failure(self.pair.before.excuse(&before)),
            None => {}
        }
        let extent = Extent::of(&mut before);
        if always || self.evidence.lacks(&extent) {
            let judgement = self.pair.judge(launch, before, self.spare);
            self.evidence.add(judgement, extent, self.pair.describe_launch(launch));
        }
    }
}
