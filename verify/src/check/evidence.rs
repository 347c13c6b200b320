//! Sums up a kernel's launches into a verdict.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::judge::{Depth, Finding, Judgement};
use super::outputs::{Written, written};
use super::reach::Reach;
use crate::program::Site;
use crate::report::{Coverage, Fault, INPUT_FAULT, KernelReport, LaunchReport, Verdict};
use crate::run::{Goal, Outcome};

/// How much of a kernel one or more runs of BEFORE exercised.
#[derive(Default)]
pub struct Extent {
    sites: BTreeSet<Site>,
    edges: FxHashSet<Goal>,
    written: Written,
    events: usize,
    /// Whether nothing undefined steered the run.
    is_certain: bool,
}

impl Extent {
    pub fn of(outcome: &mut Outcome) -> Extent {
        let (written, record) = (written(&mut outcome.memory), &outcome.record);
        Extent {
            sites: record.sites.clone(),
            edges: record.edges.clone(),
            written,
            events: record.trace.len(),
            is_certain: record.doubt.is_none(),
        }
    }

    /// Orders runs by how much they can show: certainty, then the defined 16ths of the output.
    pub fn merit(&self) -> (bool, u64) {
        let Written { comparable, undefined, .. } = self.written;
        (self.is_certain, (16 * comparable).checked_div(comparable + undefined).unwrap_or(16))
    }

    /// Orders runs by how much they exercise: certainty, then LDS accesses, then whether there is output.
    pub fn breadth(&self) -> (bool, usize, bool) {
        (self.is_certain, self.sites.len(), self.written.comparable > 0)
    }

    pub fn work(&self) -> u64 {
        self.events as u64 + self.written.comparable
    }

    pub fn is_clean(&self) -> bool {
        self.is_certain && self.written.undefined == 0
    }

    fn add(&mut self, other: Extent) {
        self.sites.extend(other.sites);
        self.edges.extend(other.edges);
        self.events = self.events.max(other.events);
        self.is_certain |= other.is_certain;
        if other.written.comparable >= self.written.comparable {
            self.written = other.written;
        }
    }
}

#[derive(Default)]
pub struct Evidence {
    /// All known LDS accesses of BEFORE.
    pub sites: BTreeSet<Site>,
    /// What the launches that agreed, or the one that differs, exercised.
    compared: Extent,
    pub launches: Vec<LaunchReport>,
    pub fault: Option<(String, Fault)>,
    /// Why a comparison had no conclusion.
    open: Option<String>,
    /// Launches that differed while BEFORE had no defined meaning.
    void: Vec<(String, Extent)>,
    /// Why BEFORE did not complete a launch that no other group size mended.
    pub failure: Option<String>,
    input_faults: Vec<(String, String)>,
    opaque: Option<String>,
    /// Whether an LDS access is due in BEFORE, and in AFTER without one having run.
    before_may_access_lds: bool,
    after_owes_access: bool,
    may_write: bool,
}

impl Evidence {
    pub fn new(before: &Reach, after: &Reach) -> Evidence {
        Evidence {
            sites: before.sites.clone(),
            before_may_access_lds: before.may_access_lds(),
            after_owes_access: !before.may_access_lds() && !after.sites.is_empty(),
            may_write: before.may_write || after.may_write,
            ..Evidence::default()
        }
    }

    pub fn add(&mut self, finding: Finding, extent: Extent, launch: LaunchReport) {
        for fault in finding.input_faults {
            if self.input_faults.iter().all(|(topic, _)| *topic != fault.0) {
                self.input_faults.push(fault);
            }
        }
        self.opaque = self.opaque.take().or(finding.opaque);
        match finding.judgement {
            Judgement::Open(reason) => self.open = self.open.take().or(Some(reason)),
            Judgement::Void(reason) => self.void.push((reason, extent)),
            Judgement::Differs(reason, fault) => {
                (self.compared, self.launches, self.fault) = (extent, vec![launch], Some((reason, fault)));
            }
            Judgement::Agrees => {
                self.after_owes_access &= !finding.after_accessed_lds;
                self.compared.add(extent);
                self.launches.push(launch);
            }
        }
    }

    pub fn differs(&self) -> bool {
        self.fault.is_some()
    }

    /// Whether an instruction is an LDS access that no compared launch has run.
    pub fn misses(&self, site: Site) -> bool {
        self.sites.contains(&site) && !self.compared.sites.contains(&site)
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Whether a launch agreed that was worth the name.
    pub fn has_agreed(&self) -> bool {
        self.compared.is_certain && !self.is_vacuous()
    }

    pub fn is_complete(&self) -> bool {
        self.compared.is_certain && self.compared.sites == self.sites && self.gap().is_none()
    }

    /// How to compare a launch of this extent, if that could change the verdict or the coverage.
    pub fn depth_for(&self, extent: &Extent) -> Option<Depth> {
        let known = &self.compared;
        if self.gap().is_some()
            || self.launches.is_empty()
            || !extent.sites.is_subset(&known.sites)
            || (extent.is_certain && !known.is_certain)
        {
            return Some(Depth::Full);
        }
        let is_more = extent.written.comparable > known.written.comparable || extent.events > known.events;
        (is_more || !extent.edges.is_subset(&known.edges)).then_some(Depth::Once)
    }

    fn lacks_lds_access(&self) -> bool {
        (self.before_may_access_lds && self.compared.sites.is_empty()) || self.after_owes_access
    }

    fn is_vacuous(&self) -> bool {
        self.compared.written.comparable == 0 || self.lacks_lds_access()
    }

    /// Why launches that agree have shown nothing.
    fn emptiness(&self) -> Option<&'static str> {
        let Written { comparable, undefined, addresses } = self.compared.written;
        if self.lacks_lds_access() {
            Some("no LDS access ran on any launch that was found; give one with --arg and --group-size")
        } else if comparable == 0 && undefined > 0 && !self.input_faults.is_empty() {
            Some("all that BEFORE writes is undefined")
        } else {
            (self.may_write && self.compared.sites.is_empty() && comparable + undefined + addresses == 0)
                .then_some("no launch that was found accessed LDS or wrote to global memory")
        }
    }

    /// Why the kernel is not checked, if it is not. Launches that agree by doing next to nothing do not
    /// make up for those that failed.
    fn gap(&self) -> Option<&String> {
        let is_outweighed =
            |extent: &Extent| self.has_agreed() && extent.sites.is_subset(&self.compared.sites);
        let void = self.void.iter().find(|(_, extent)| !is_outweighed(extent)).map(|(reason, _)| reason);
        let is_thin =
            self.is_vacuous() && (self.compared.sites.is_empty() || self.compared.sites != self.sites);
        self.open.as_ref().or(void).or(self.failure.as_ref().filter(|_| is_thin))
    }

    fn notes(&self) -> Vec<String> {
        let Written { comparable, undefined, addresses } = self.compared.written;
        let failure = self.failure.as_ref().filter(|_| self.compared.sites != self.sites);
        let notes = [
            (comparable + undefined + addresses == 0).then(|| "it wrote nothing to global memory".into()),
            (undefined > 0)
                .then(|| format!("{undefined} written bytes are undefined in BEFORE and were not compared")),
            (addresses > 0)
                .then(|| format!("{addresses} written bytes depend on addresses and were not compared")),
            self.compared.sites.is_empty().then(|| "BEFORE has no LDS access".into()),
            self.opaque.as_ref().map(|site| format!("a hash of its operands stood for the result of {site}")),
            self.void
                .first()
                .map(|(reason, _)| reason)
                .or(failure)
                .map(|reason| format!("on another launch, {}", reason.trim_start_matches(INPUT_FAULT))),
        ];
        notes.into_iter().flatten().collect()
    }

    pub fn report(mut self, name: String) -> KernelReport {
        let (verdict, reason, fault) =
            match (self.fault.take(), self.gap().map(String::as_str).or(self.emptiness())) {
                (Some((reason, fault)), _) => (Verdict::Differs, Some(reason), Some(fault)),
                (None, Some(reason)) => (Verdict::NotChecked, Some(reason.into()), None),
                (None, None) => (Verdict::Same, None, None),
            };
        let mut notes = if verdict == Verdict::Same { self.notes() } else { Vec::new() };
        let input_faults = self.input_faults.into_iter().filter(|_| verdict != Verdict::Differs);
        notes.splice(..0, input_faults.map(|(_, note)| note));
        KernelReport {
            name,
            verdict,
            reason,
            fault,
            lds_accesses: Coverage { ran: self.compared.sites.len(), total: self.sites.len() },
            bytes_compared: self.compared.written.comparable,
            notes,
            launches: self.launches,
        }
    }
}
