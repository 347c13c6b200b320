//! What a run did, in a few lines or as the table of a sweep.

use crate::VERSION;
use crate::profiled::{ProfileTotals, ProfiledRecord};
use crate::record::{Record, Verified};
use crate::totals::Totals;
use itertools::Itertools;
use lds_engine::Outcome;
use lds_table::{Table, counted};
use serde::Serialize;
use std::fmt;

/// What a run did.
#[derive(Debug, Serialize)]
pub struct Summary {
    version: u32,
    /// One for each value of a sweep, or just one.
    runs: Vec<Run>,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct Run {
    /// `NAME=VALUE` in a sweep.
    setting: Option<String>,
    modules: usize,
    ok: usize,
    failed: usize,
    reused: usize,
    warnings: usize,
    /// Over the modules that are ok.
    totals: Totals,
    verify: Option<Verified>,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<ProfileTotals>,
    #[serde(skip)]
    failures: Vec<Record>,
}

impl Run {
    pub fn new<'a>(
        setting: Option<String>,
        records: impl Iterator<Item = &'a ProfiledRecord>,
        reused: usize,
    ) -> Self {
        let mut run = Self { setting, reused, ..Self::default() };
        records.for_each(|record| run.add(record));
        run
    }

    fn add(&mut self, ProfiledRecord { record, profile }: &ProfiledRecord) {
        self.modules += 1;
        for kernel in profile.iter().flatten() {
            self.profile.get_or_insert_default().add(&kernel.figures);
        }
        self.warnings += record.warnings.len();
        if let Some(verified) = record.verify {
            let sum = self.verify.get_or_insert_default();
            sum.same += verified.same;
            sum.differs += verified.differs;
            sum.not_checked += verified.not_checked;
        }
        if record.is_ok() {
            self.ok += 1;
            self.totals.add_module(record);
            record.kernels.iter().for_each(|kernel| self.totals.add_kernel(kernel));
        } else {
            self.failed += 1;
            self.failures.push(record.clone());
        }
    }

    /// Its column of a sweep's table, each cell with the name of its row.
    fn column(&self, rules: &[&String], is_profiled: bool) -> Vec<(String, String)> {
        let mut counts =
            vec![("modules ok", self.ok), ("modules failed", self.failed), ("reused", self.reused)];
        counts.push(("warnings", self.warnings));
        let mut cells: Vec<_> =
            counts.iter().map(|&(name, count)| (name.into(), count.to_string())).collect();
        let figures = self.totals.figures().into_iter();
        cells.extend(figures.map(|(name, value, decimals)| (name.into(), format!("{value:.decimals$}"))));
        let counts = self.profile.unwrap_or_default().figures().into_iter().filter(|_| is_profiled);
        cells.extend(counts.map(|(name, count)| (name.into(), count.to_string())));
        for rule in rules {
            let count = self.totals.count(rule, Outcome::Applied).unwrap_or(0);
            cells.push((format!("firings of {rule}"), count.to_string()));
        }
        cells
    }
}

impl Summary {
    pub(crate) fn new(runs: Vec<Run>) -> Self {
        Self { version: VERSION, runs }
    }

    /// The records of the modules that failed, each with its setting if this is a sweep.
    pub fn failures(&self) -> impl Iterator<Item = (Option<&str>, &Record)> {
        self.runs.iter().flat_map(|run| run.failures.iter().map(|record| (run.setting.as_deref(), record)))
    }

    fn sweep_table(&self) -> Table {
        let rules: Vec<_> =
            self.runs.iter().flat_map(|run| run.totals.rules.keys()).sorted().dedup().collect();
        let is_profiled = self.runs.iter().any(|run| run.profile.is_some());
        let columns: Vec<_> = self.runs.iter().map(|run| run.column(&rules, is_profiled)).collect();
        let rows = columns[0].iter().enumerate().map(|(row, (name, _))| {
            std::iter::once(name).chain(columns.iter().map(|column| &column[row].1)).cloned().collect()
        });
        let settings: Vec<_> = self.runs.iter().filter_map(|run| run.setting.as_deref()).collect();
        Table::new(&format!("Sweep over {}", counted(self.runs[0].modules, "module")), &[""], &settings, rows)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.runs[..] {
            [run] if run.setting.is_none() => write!(f, "{run}")?,
            _ => write!(f, "{}", self.sweep_table())?,
        }
        for run in &self.runs {
            if let Some(Verified { same, differs, not_checked }) = run.verify {
                let setting =
                    run.setting.as_ref().map_or(String::new(), |setting| format!(" with {setting}"));
                writeln!(
                    f,
                    "verified{setting}: {same} same, {differs} differing, {not_checked} not checked"
                )?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { modules, ok, failed, reused, warnings, totals, .. } = self;
        writeln!(f, "{}: {ok} ok, {failed} failed; {reused} reused", counted(modules, "module"))?;
        let (kernels, lookups) = (counted(totals.kernels, "kernel"), counted(totals.lookups, "lookup"));
        writeln!(f, "{kernels}: {} of LDS, {lookups}", counted(totals.bytes, "byte"))?;
        if let Some(ProfileTotals { kernels, lds_cycles, bank_conflicts, barriers, incomplete, idle }) =
            self.profile
        {
            let sums = [
                counted(lds_cycles, "LDS cycle"),
                counted(bank_conflicts, "bank conflict"),
                counted(barriers, "barrier"),
            ];
            let (sums, kernels) = (sums.join(", "), counted(kernels, "kernel"));
            writeln!(
                f,
                "{kernels} counted: {sums}; no LDS access ran in {idle}, and {incomplete} more stopped early"
            )?;
        }
        if *warnings > 0 { writeln!(f, "{} in the records", counted(warnings, "warning")) } else { Ok(()) }
    }
}
