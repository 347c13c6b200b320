//! Sums up a kernel's launches into a verdict.

use std::collections::BTreeSet;

use super::judge::Judgement;
use super::outputs::{Written, written};
use crate::program::Site;
use crate::report::{Coverage, Fault, KernelReport, LaunchReport, Verdict};
use crate::run::Outcome;

/// How much of a kernel one or more runs of BEFORE exercised.
#[derive(Default)]
pub struct Extent {
    sites: BTreeSet<Site>,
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

    pub fn is_clean(&self) -> bool {
        self.is_certain && self.written.undefined == 0
    }

    fn add(&mut self, other: Extent) {
        self.sites.extend(other.sites);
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
    launches: Vec<LaunchReport>,
    fault: Option<(String, Fault)>,
    /// Why a comparison had no conclusion.
    open: Option<String>,
    /// Launches that differed while BEFORE had no defined meaning.
    void: Vec<(String, Extent)>,
    /// Why BEFORE did not complete a launch that no other group size mended.
    pub failure: Option<String>,
}

impl Evidence {
    pub fn add(&mut self, judgement: Judgement, extent: Extent, launch: LaunchReport) {
        match judgement {
            Judgement::Open(reason) => self.open = self.open.take().or(Some(reason)),
            Judgement::Void(reason) => self.void.push((reason, extent)),
            Judgement::Differs(reason, fault) => {
                (self.compared, self.launches, self.fault) = (extent, vec![launch], Some((reason, fault)));
            }
            Judgement::Agrees => {
                self.compared.add(extent);
                self.launches.push(launch);
            }
        }
    }

    pub fn differs(&self) -> bool {
        self.fault.is_some()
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

    /// Whether comparing a launch of this extent could change the verdict or the coverage.
    pub fn lacks(&self, extent: &Extent) -> bool {
        let known = &self.compared;
        self.gap().is_some()
            || self.launches.is_empty()
            || !extent.sites.is_subset(&known.sites)
            || extent.written.comparable > known.written.comparable
            || extent.events > known.events
            || (extent.is_certain && !known.is_certain)
    }

    fn is_vacuous(&self) -> bool {
        self.compared.written.comparable == 0 || (self.compared.sites.is_empty() && !self.sites.is_empty())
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
            self.compared.sites.is_empty().then(|| "no LDS access ran in BEFORE".into()),
            self.void
                .first()
                .map(|(reason, _)| reason)
                .or(failure)
                .map(|reason| format!("on another launch, {reason}")),
        ];
        notes.into_iter().flatten().collect()
    }

    pub fn report(mut self, name: String) -> KernelReport {
        let (verdict, reason, fault) = match (self.fault.take(), self.gap()) {
            (Some((reason, fault)), _) => (Verdict::Differs, Some(reason), Some(fault)),
            (None, Some(reason)) => (Verdict::NotChecked, Some(reason.clone()), None),
            (None, None) => (Verdict::Same, None, None),
        };
        KernelReport {
            name,
            verdict,
            reason,
            fault,
            lds_accesses: Coverage { ran: self.compared.sites.len(), total: self.sites.len() },
            bytes_compared: self.compared.written.comparable,
            notes: if verdict == Verdict::Same { self.notes() } else { Vec::new() },
            launches: self.launches,
        }
    }
}
