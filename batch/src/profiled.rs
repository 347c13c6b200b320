//! Records with the counts of `--profile`.

use crate::record::{Cause, Fault, Record};
use lds_engine::launch::{Given, Source};
use lds_engine::{Analysis, Ir, Module};
use lds_profile::{Figures, Measurement, Options, Subject};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What came of one module. Each line of `results.jsonl` is one of these, sorted by `file`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Record")]
#[non_exhaustive]
pub struct ProfiledRecord {
    /// What every run records.
    #[serde(flatten)]
    pub record: Record,
    /// The counts of each kernel; absent without `--profile`, and if the module failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<Vec<KernelProfile>>,
}

/// What one kernel does in LDS after the rewrite.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct KernelProfile {
    /// Its symbol.
    pub name: String,
    /// Its processor.
    pub cpu: String,
    /// The extents of the work-group that ran.
    pub group_size: [u32; 3],
    /// Whether they were given or required, and every scalar argument was given.
    pub is_launch_known: bool,
    /// The counts.
    #[serde(flatten)]
    pub figures: Figures,
    /// For each rule, how many of its applied firings concern this kernel. Empty if the module was only measured.
    pub firings: BTreeMap<String, u64>,
}

impl From<Record> for ProfiledRecord {
    fn from(record: Record) -> Self {
        Self { record, profile: None }
    }
}

impl std::ops::Deref for ProfiledRecord {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.record
    }
}

impl ProfiledRecord {
    /// The counts by symbol.
    pub(crate) fn profiles(&self) -> BTreeMap<&str, &KernelProfile> {
        self.profile.iter().flatten().map(|kernel| (kernel.name.as_str(), kernel)).collect()
    }
}

/// What profiling must note of a module before it is rewritten.
pub(crate) struct Profiler {
    subjects: Vec<Subject>,
    pub firings: BTreeMap<String, BTreeMap<String, u64>>,
    options: Options,
}

impl Profiler {
    pub fn new(
        analysis: &Analysis,
        (ir, module): (&Ir, &Module),
        (given, path): (&Given, &str),
        options: Options,
    ) -> Result<Self, Fault> {
        let (subjects, _) = Subject::all(analysis, ir, module, given, path, None)?;
        Ok(Self { subjects, firings: analysis.firings_by_kernel(), options })
    }

    pub fn run(mut self, rewritten: &Ir) -> Result<Vec<KernelProfile>, Fault> {
        let measured = lds_profile::measure(rewritten, &self.subjects, &self.options);
        let measured = measured.map_err(|error| Fault::new(Cause::Refused, error.to_string()))?;
        let profile = |Measurement { name, cpu, launch, figures, .. }| KernelProfile {
            firings: self.firings.remove(&name).unwrap_or_default(),
            name,
            cpu,
            group_size: launch.group_size,
            is_launch_known: launch.missing_arguments.is_empty()
                && !matches!(launch.source, Source::Guessed | Source::Bounds),
            figures,
        };
        Ok(measured.into_iter().map(profile).collect())
    }
}

/// Sums over the kernels that ran to their end.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct ProfileTotals {
    pub kernels: u64,
    pub lds_cycles: u128,
    pub bank_conflicts: u128,
    pub barriers: u128,
    /// The other kernels.
    pub incomplete: u64,
    /// Those of `kernels` in which no LDS access ran.
    pub idle: u64,
}

impl ProfileTotals {
    pub fn add(&mut self, Figures { counts, complete, .. }: &Figures) {
        if !complete {
            self.incomplete += 1;
            return;
        }
        self.kernels += 1;
        self.lds_cycles += u128::from(counts.lds_cycles);
        self.bank_conflicts += u128::from(counts.bank_conflicts);
        self.barriers += u128::from(counts.barriers);
        self.idle += u64::from(counts.lds_instructions == 0);
    }

    pub fn figures(&self) -> [(&'static str, u128); 6] {
        [
            ("kernels counted", self.kernels.into()),
            ("kernels without an LDS access", self.idle.into()),
            ("kernels stopped early", self.incomplete.into()),
            ("LDS cycles", self.lds_cycles),
            ("bank conflicts", self.bank_conflicts),
            ("barriers", self.barriers),
        ]
    }
}
