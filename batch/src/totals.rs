//! Sums over many modules.

use crate::record::Record;
use lds_engine::{KernelSummary, Outcome, Tally};
use serde::Serialize;

/// Sums over some kernels and the modules that hold them.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Totals {
    pub kernels: u64,
    pub over_limit: u64,
    pub bytes: u128,
    pub allocated: u128,
    /// The sum of the kernels' occupancies.
    pub waves: u64,
    pub llc_waves: u64,
    pub lookups: u128,
    pub rules: Tally,
}

impl Totals {
    pub fn add_kernel(&mut self, kernel: &KernelSummary) {
        self.kernels += 1;
        self.over_limit += u64::from(kernel.bytes > kernel.limit);
        self.bytes += u128::from(kernel.bytes);
        self.allocated += u128::from(kernel.allocated);
        self.waves += u64::from(kernel.occupancy);
        self.llc_waves += u64::from(kernel.llc_occupancy);
    }

    /// Adds what belongs to the module as a whole, and not its kernels.
    pub fn add_module(&mut self, record: &Record) {
        self.lookups += u128::from(record.lookups);
        for (rule, outcomes) in &record.rules {
            let sums = self.rules.entry(rule.clone()).or_default();
            for (&outcome, &count) in outcomes {
                let sum = sums.entry(outcome).or_default();
                *sum = sum.saturating_add(count);
            }
        }
    }

    /// How many matches of a rule had an outcome, if the rule was in use.
    pub fn count(&self, rule: &str, outcome: Outcome) -> Option<usize> {
        self.rules.get(rule).map(|outcomes| outcomes.get(&outcome).copied().unwrap_or(0))
    }

    /// The figures for people: each with its name, and the decimals to show.
    pub fn figures(&self) -> [(&'static str, f64, usize); 7] {
        let mean = |sum: u64| sum as f64 / self.kernels.max(1) as f64;
        [
            ("kernels", self.kernels as f64, 0),
            ("kernels over the limit", self.over_limit as f64, 0),
            ("bytes", self.bytes as f64, 0),
            ("bytes allocated", self.allocated as f64, 0),
            ("mean occupancy", mean(self.waves), 2),
            ("mean occupancy by llc", mean(self.llc_waves), 2),
            ("lookups", self.lookups as f64, 0),
        ]
    }
}
