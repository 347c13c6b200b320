//! A module's profile, as `--format json` prints it.

use crate::figures::{Counts, Figures};
use crate::launch::KernelLaunch;
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::HashMap;

/// What a module's kernels do in LDS.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Profile {
    /// The version of this format: 1.
    pub version: u32,
    /// In the module's order.
    pub kernels: Vec<Kernel>,
    /// The kernels that have no counts.
    pub skipped: Vec<Skipped>,
}

/// One kernel. With two sides, its own fields are those of AFTER.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Kernel {
    /// The figures.
    #[serde(flatten)]
    pub measurement: Measurement,
    /// Those of BEFORE; null if there is one side, or BEFORE lacks the kernel.
    pub before: Option<Measurement>,
}

/// A kernel without counts.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Skipped {
    /// Its symbol.
    pub name: String,
    /// Why it has none.
    pub reason: String,
}

/// One run of one kernel.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Measurement {
    /// The kernel's symbol.
    pub name: String,
    /// Its processor.
    pub cpu: String,
    /// The lanes of a wave.
    pub wave_size: usize,
    /// How it was launched.
    pub launch: KernelLaunch,
    /// The kernel as a whole.
    #[serde(flatten)]
    pub figures: Figures,
    /// The variables that were accessed: most conflicts first, then most cycles.
    pub variables: Vec<Variable>,
    /// The source lines with LDS accesses, barriers or global traffic, in that order. Empty without debug information.
    pub lines: Vec<Line>,
    /// The instructions that accessed LDS, in that order.
    pub accesses: Vec<Access>,
}

/// The accesses to one variable.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Variable {
    /// Its symbol. Where variables share bytes, their symbols with ` | ` between them.
    pub name: String,
    /// The counts.
    #[serde(flatten)]
    pub counts: Counts,
    /// Other data, or other values of arguments that were not given, gave other counts.
    pub varies: bool,
}

/// A line of a source file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SourceLine {
    /// The file, as the compiler was given it.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
}

/// What one source line did.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Line {
    /// The line; null for the code that has none.
    pub source: Option<SourceLine>,
    /// The counts.
    #[serde(flatten)]
    pub counts: Counts,
    /// Other data, or other values of arguments that were not given, gave other counts.
    pub varies: bool,
}

/// What one instruction of the IR did to one variable.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Access {
    /// The symbol of its function.
    pub function: String,
    /// Its text, as the back end's passes on IR leave it.
    pub instruction: String,
    /// Its source line, or null.
    pub source: Option<SourceLine>,
    /// The variable's name, as in `variables`.
    pub variable: String,
    /// `read`, `write`, `atomic`, `direct load` or `transposing read`.
    pub kind: &'static str,
    /// For each width in bytes, how many LDS instructions had it.
    pub widths: std::collections::BTreeMap<u64, u64>,
    /// The counts.
    #[serde(flatten)]
    pub counts: Counts,
    /// Other data, or other values of arguments that were not given, gave other counts.
    pub varies: bool,
    /// Its LDS instruction with the most conflicts. Only the first ten accesses with conflicts have it.
    pub worst: Option<Worst>,
}

/// One LDS instruction of one wave.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Worst {
    /// The wave's number in the group.
    pub wave: usize,
    /// The bytes that each lane accesses.
    pub bytes: u64,
    /// How many banks serve it.
    pub banks: u64,
    /// The sets of lanes that are served together.
    pub phases: Vec<Phase>,
}

/// Lanes that can conflict with each other.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Phase {
    /// The cycles that they take.
    pub cycles: u64,
    /// The lanes.
    pub lanes: Vec<Lane>,
}

/// A lane in a phase.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Lane {
    /// Its number in the wave.
    pub lane: usize,
    /// Its LDS address; null if it is not active. In memory that is placed later, the offset in the variable.
    pub address: Option<u64>,
}

impl Profile {
    /// Pairs kernels by their symbols. `skipped` are the symbols of those without a known processor.
    pub fn new(before: Vec<Measurement>, after: Vec<Measurement>, skipped: Vec<String>) -> Self {
        let names = Vec::from_iter(before.iter().map(|kernel| kernel.name.clone()));
        let mut before: HashMap<_, _> = names.iter().zip(before).collect();
        let pair =
            |measurement: Measurement| Kernel { before: before.remove(&measurement.name), measurement };
        let kernels = after.into_iter().map(pair).collect();
        let skip = |name, reason: &str| Skipped { name, reason: reason.into() };
        let unknown = skipped
            .into_iter()
            .map(|name| skip(name, "it has no name or no known processor, or is left to AddressSanitizer"));
        let lost = names.iter().filter(|name| before.contains_key(name));
        let skipped = unknown.chain(lost.map(|name| skip(name.clone(), "only BEFORE has it"))).collect();
        Self { version: 1, kernels, skipped }
    }

    /// Every run, with the side that it is on if there are two.
    pub fn runs(&self) -> impl Iterator<Item = (Option<&'static str>, &Measurement)> {
        self.kernels.iter().flat_map(Kernel::sides)
    }
}

impl Kernel {
    /// Its runs, each with the name of its side if there are two.
    pub fn sides(&self) -> impl Iterator<Item = (Option<&'static str>, &Measurement)> {
        let before = self.before.iter().map(|before| (Some("before"), before));
        before.chain([(self.before.as_ref().map(|_| "after"), &self.measurement)])
    }
}

impl std::fmt::Display for SourceLine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
