//! Looks for launches on which BEFORE runs well, compares those that show something new, and sums up.

use std::collections::BTreeSet;

use super::judge::Judgement;
use super::launches::{STYLES, Style, folded};
use super::outputs::{Written, written};
use super::{Pair, reach};
use crate::program::Site;
use crate::report::{Coverage, Fault, KernelReport, LaunchReport, Verdict};
use crate::run::{Launch, Outcome, Setup, Spare, Stop};

/// Looking for launches ends after this many times the step limit.
const SEARCH_EFFORT: u64 = 3;
/// Once a launch has agreed, a further one gets only this fraction of the step limit.
const FURTHER_EFFORT: u64 = 16;
/// A group size whose run is not clean is settled for after this many such runs.
const MAX_UNCLEAN_RUNS: usize = 8;

pub struct Search<'a> {
    pair: &'a Pair<'a>,
    spare: &'a mut Spare,
    steps: u64,
    /// The group size that suits the kernel, once known.
    group: Option<[u32; 3]>,
    reads_y: bool,
    /// BEFORE's LDS accesses: all known ones, and those of the launches that agreed.
    sites: BTreeSet<Site>,
    covered: BTreeSet<Site>,
    /// The most that an agreeing launch wrote, and the most LDS accesses that it made.
    written: Written,
    events: usize,
    /// Whether a launch agreed in which nothing undefined steered BEFORE.
    is_certain: bool,
    launches: Vec<LaunchReport>,
    /// Why BEFORE's first failed run failed.
    failure: Option<String>,
    /// The comparisons without a conclusion: the reason, BEFORE's accesses and its comparable bytes.
    open: Vec<(String, BTreeSet<Site>, u64)>,
    fault: Option<(String, Fault)>,
}

/// How much a completed run of BEFORE can show. Greater is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    is_certain: bool,
    /// The share of the written bytes that is defined, in 16ths.
    defined: u64,
}

impl Merit {
    const BEST: Merit = Merit { is_certain: true, defined: 16 };

    fn of(outcome: &mut Outcome) -> Merit {
        let Written { comparable, undefined, .. } = written(&mut outcome.memory);
        let defined = (16 * comparable).checked_div(comparable + undefined).unwrap_or(16);
        Merit { is_certain: outcome.record.doubt.is_none(), defined }
    }
}

impl<'a> Search<'a> {
    pub fn run(pair: &'a Pair<'a>, spare: &'a mut Spare) -> KernelReport {
        let mut search = Search {
            pair,
            spare,
            steps: 0,
            group: pair.fixed_group(),
            reads_y: false,
            sites: reach::lds_accesses(pair.before.program, pair.before.kernel),
            covered: BTreeSet::new(),
            written: Written::default(),
            events: 0,
            is_certain: false,
            launches: Vec::new(),
            failure: None,
            open: Vec::new(),
            fault: None,
        };
        for style in STYLES {
            search.try_style(style);
            if search.is_done() {
                break;
            }
        }
        search.report()
    }

    fn is_done(&self) -> bool {
        let is_complete = self.is_certain && self.covered == self.sites && self.open.is_empty();
        self.fault.is_some() || self.is_exhausted() || (is_complete && !self.pair.has_seeded_integers())
    }

    fn is_exhausted(&self) -> bool {
        self.steps / SEARCH_EFFORT >= self.pair.options.steps
    }

    fn try_style(&mut self, style: Style) {
        let is_first = self.launches.is_empty();
        let Some(group) = self.group.or_else(|| self.choose_group(style)) else { return };
        self.try_launch(&self.pair.launch(style, group), false);
        if self.launches.is_empty() || !self.is_certain {
            self.group = self.pair.fixed_group();
        }
        // Only a group with several rows shows whether AFTER numbers its work-items rightly.
        let wants_rows =
            is_first && !self.launches.is_empty() && self.reads_y && self.pair.fixed_group().is_none();
        if let Some(group) = folded(group).filter(|_| wants_rows && self.fault.is_none()) {
            self.try_launch(&self.pair.launch(style, group), true);
        }
    }

    /// The largest group that runs cleanly, or else the one that comes closest.
    fn choose_group(&mut self, style: Style) -> Option<[u32; 3]> {
        let mut groups = vec![[self.pair.kernel.group_range.1, 1, 1]];
        let mut tried = Vec::new();
        let mut completed = Vec::new();
        while let Some(&group) = groups.iter().find(|group| !tried.contains(*group)) {
            tried.push(group);
            let launch = self.pair.launch(style, group);
            let mut outcome = self.run_before(&launch);
            let merit = outcome.stop.is_none().then(|| Merit::of(&mut outcome));
            completed.extend(merit.map(|merit| (merit, group)));
            // No other group size mends these.
            let is_hopeless =
                matches!(outcome.stop, Some((Stop::Unknown(_) | Stop::Steps | Stop::Deadlock, _)));
            if merit == Some(Merit::BEST)
                || is_hopeless
                || completed.len() == MAX_UNCLEAN_RUNS
                || self.is_exhausted()
            {
                break;
            }
            groups = self.pair.groups(&outcome.memory.spans, self.reads_y);
        }
        self.group = completed.into_iter().rev().max_by_key(|&(merit, _)| merit).map(|(_, group)| group);
        self.group
    }

    fn run_before<'l>(&mut self, launch: &'l Launch) -> Outcome<'l>
    where
        'a: 'l,
    {
        let setup = self.pair.setup(0);
        let steps = if self.launches.is_empty() { setup.steps } else { setup.steps / FURTHER_EFFORT };
        let outcome = self.pair.before.run(launch, Setup { steps, ..setup }, self.spare);
        self.steps = self.steps.saturating_add(outcome.record.steps);
        self.reads_y |= outcome.record.reads_y;
        self.sites.extend(&outcome.record.sites);
        // An unknown operation explains more than a bad guess at the launch does.
        if self.failure.is_none() || matches!(outcome.stop, Some((Stop::Unknown(_), _))) {
            self.failure = self.pair.before.excuse(&outcome);
        }
        outcome
    }

    fn try_launch(&mut self, launch: &Launch, always: bool) {
        let mut before = self.run_before(launch);
        if before.stop.is_some() {
            return;
        }
        let (written, is_certain) = (written(&mut before.memory), before.record.doubt.is_none());
        let (sites, events) = (before.record.sites.clone(), before.record.trace.len());
        let is_new = !sites.is_subset(&self.covered)
            || written.comparable > self.written.comparable
            || events > self.events
            || (is_certain && !self.is_certain);
        if !(always || is_new || self.launches.is_empty() || !self.open.is_empty()) {
            return;
        }
        match self.pair.judge(launch, before, self.spare) {
            Judgement::Open(reason) => self.open.push((reason, sites, written.comparable)),
            Judgement::Differs(reason, fault) => {
                self.covered.extend(sites);
                self.launches = vec![self.pair.describe_launch(launch)];
                self.fault = Some((reason, fault));
            }
            Judgement::Agrees => {
                self.covered.extend(sites);
                self.launches.push(self.pair.describe_launch(launch));
                self.is_certain |= is_certain;
                self.events = self.events.max(events);
                if written.comparable >= self.written.comparable {
                    self.written = written;
                }
            }
        }
    }

    /// Why the kernel is not checked, if it is not. Agreeing launches outweigh a comparison without a
    /// conclusion only if they ran all its LDS accesses and compared something.
    fn gap(&self) -> Option<String> {
        let is_outweighed = |sites: &BTreeSet<Site>, bytes: u64| {
            !self.launches.is_empty()
                && sites.is_subset(&self.covered)
                && (bytes == 0 || self.written.comparable > 0)
        };
        let open = self.open.iter().find(|(_, sites, bytes)| !is_outweighed(sites, *bytes));
        open.map(|(reason, ..)| reason.clone())
            .or_else(|| self.failure.clone().filter(|_| self.launches.is_empty()))
    }

    fn notes(&self) -> Vec<String> {
        let Written { comparable, undefined, addresses } = self.written;
        let notes = [
            (comparable + undefined + addresses == 0).then(|| "it wrote nothing to global memory".into()),
            (undefined > 0)
                .then(|| format!("{undefined} written bytes are undefined in BEFORE and were not compared")),
            (addresses > 0)
                .then(|| format!("{addresses} written bytes depend on addresses and were not compared")),
            self.covered.is_empty().then(|| "no LDS access ran".into()),
            self.open.first().map(|(reason, ..)| format!("one launch gave no answer: {reason}")),
        ];
        notes.into_iter().flatten().collect()
    }

    fn report(mut self) -> KernelReport {
        let (verdict, reason, fault) = match (self.fault.take(), self.gap()) {
            (Some((reason, fault)), _) => (Verdict::Differs, Some(reason), Some(fault)),
            (None, Some(reason)) => (Verdict::NotChecked, Some(reason), None),
            (None, None) => (Verdict::Same, None, None),
        };
        KernelReport {
            name: self.pair.before.program.functions[self.pair.before.kernel].name.clone(),
            verdict,
            reason,
            fault,
            lds_accesses: Coverage { ran: self.covered.len(), total: self.sites.len() },
            bytes_compared: self.written.comparable,
            notes: if verdict == Verdict::Same { self.notes() } else { Vec::new() },
            launches: self.launches,
        }
    }
}
