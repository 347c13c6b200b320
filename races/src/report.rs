//! What `races` says of a module.

use itertools::Itertools;
use lds_launch::Data;
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

/// The findings in a module's kernels.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// The version of this format: 1.
    pub version: u32,
    /// In the module's order; those that cannot be run come last.
    pub kernels: Vec<Kernel>,
}

impl Report {
    /// A report on these kernels.
    pub fn new(kernels: Vec<Kernel>) -> Self {
        Self { version: 1, kernels }
    }

    /// Every finding, with its kernel.
    pub fn findings(&self) -> impl Iterator<Item = (&Kernel, &Finding)> {
        self.kernels.iter().flat_map(|kernel| kernel.findings.iter().map(move |finding| (kernel, finding)))
    }
}

/// What the runs of one kernel showed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Kernel {
    /// Its symbol.
    pub name: String,
    /// The outcome.
    pub status: Status,
    /// Why the check is incomplete, if it is. There may be findings all the same.
    pub reason: Option<String>,
    /// Its faults.
    pub findings: Vec<Finding>,
    /// How many of its instructions that access LDS ran.
    pub lds_accesses: Coverage,
    /// The launches whose findings count.
    pub launches: Vec<Launch>,
    /// What was seen, and is no finding.
    pub notes: Vec<String>,
}

impl Kernel {
    /// A kernel that was not run.
    pub fn not_checked(name: String, reason: String) -> Self {
        Self { reason: Some(reason), ..Self::empty(name, Status::NotChecked) }
    }

    pub(crate) fn empty(name: String, status: Status) -> Self {
        let (findings, lds_accesses, launches, notes) = Default::default();
        Self { name, status, reason: None, findings, lds_accesses, launches, notes }
    }
}

/// The outcome for a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// It ran to its end, with no finding.
    Clean,
    /// It has findings.
    Faulty,
    /// It has no finding, but stopped early or never reached its LDS.
    NotChecked,
    /// It has neither LDS nor a barrier.
    NoLds,
}

/// A share of a kernel's instructions.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Coverage {
    /// Those that ran.
    pub ran: usize,
    /// Those that it can reach.
    pub total: usize,
}

/// One fault.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong.
    pub kind: Kind,
    /// The same, in more detail.
    pub cause: Cause,
    /// The variable's symbol, or `argument N`; null for a barrier. Variables that share the byte are joined by ` | `.
    pub variable: Option<String>,
    /// The byte's distance from the variable's start.
    pub offset: Option<i64>,
    /// The element that holds the byte, outermost index first; empty if the variable is no array.
    pub element: Vec<i64>,
    /// The finding in words.
    pub message: String,
    /// The instructions; the first is the one to look at.
    pub places: Vec<Place>,
    /// How to cure it.
    pub help: String,
    /// How many instructions, or pairs of them for a race, have this fault.
    pub instances: usize,
    /// The launch that shows it.
    pub launch: Launch,
}

/// The kinds of finding.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// Two work-items access one byte, one of them writes, and nothing orders them.
    Race,
    /// Bytes that nothing wrote reach global memory, an address or a branch.
    Uninitialised,
    /// An access lies outside its variable.
    OutOfBounds,
    /// Only some waves reach a barrier.
    DivergentBarrier,
}

/// What leads to a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// No barrier lies between a read and a write.
    ReadWrite,
    /// No barrier lies between two writes.
    WriteWrite,
    /// The barrier between two accesses lacks the release fence before it.
    NoRelease,
    /// The barrier between two accesses lacks the acquire fence after it.
    NoAcquire,
    /// A direct-to-LDS load may still be in flight.
    NoWait,
    /// Lanes of one wave rely on running in step.
    Lanes,
    /// Unwritten bytes are written to global memory.
    ReachesMemory,
    /// Unwritten bytes become an address.
    ReachesAddress,
    /// Unwritten bytes decide a branch.
    ReachesBranch,
    /// A read lies outside its variable.
    ReadOutside,
    /// A write lies outside its variable.
    WriteOutside,
    /// A wave ends while another waits at a barrier.
    WaveEnds,
    /// Two waves wait at different barriers.
    OtherBarrier,
    /// Only some lanes of a wave reach a barrier.
    SomeLanes,
}

impl Cause {
    /// The kind of finding that it leads to.
    pub fn kind(self) -> Kind {
        use Cause::*;
        match self {
            ReadWrite | WriteWrite | NoRelease | NoAcquire | NoWait | Lanes => Kind::Race,
            ReachesMemory | ReachesAddress | ReachesBranch => Kind::Uninitialised,
            ReadOutside | WriteOutside => Kind::OutOfBounds,
            WaveEnds | OtherBarrier | SomeLanes => Kind::DivergentBarrier,
        }
    }
}

/// An instruction that takes part in a finding.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Place {
    /// Its part.
    pub role: Role,
    /// The same in words.
    pub label: String,
    /// The x, y and z ids of the work-item that executes it.
    pub work_item: Option<[u32; 3]>,
    /// The symbol of its function.
    pub function: String,
    /// Its text.
    pub instruction: String,
    /// Its line in the module's text; for bitcode, in what `llvm-dis` prints.
    pub ir_line: Option<usize>,
    /// Where it comes from; null without debug information.
    pub source: Option<SourceLine>,
    #[serde(skip)]
    pub(crate) span: Option<Range<usize>>,
}

/// The part that an instruction has in a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// It reads the byte.
    Read,
    /// It writes the byte.
    Write,
    /// It uses what was read.
    Use,
    /// It is a barrier.
    Barrier,
    /// A barrier before it would order the two accesses.
    Cure,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SourceLine {
    /// The folder that `file` is relative to.
    pub directory: String,
    /// The file, as the compiler was given it.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// In bytes from 1, or 0 if it is not known.
    pub column: u32,
}

/// The inputs of one run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Launch {
    /// The extents of the work-group.
    pub group_size: [u32; 3],
    /// The group that runs.
    pub group_index: [u32; 3],
    /// The number of groups in the grid.
    pub groups: [u32; 3],
    /// The lanes of a wave.
    pub wave_size: usize,
    /// The bytes of dynamic LDS; null if they are not known, and the kernel may then use 64 KiB.
    pub dynamic_lds: Option<u32>,
    /// The values of the parameters that are no pointers, by index.
    pub arguments: BTreeMap<usize, String>,
    /// What global memory holds.
    pub data: Data,
    /// The parts that neither the user nor the IR gave.
    pub assumed: Assumed,
}

/// The parts of a launch that are guesses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Assumed {
    /// Whether the group size is one.
    pub group_size: bool,
    /// The indices of the arguments that are.
    pub arguments: Vec<usize>,
}

/// `--group-size 16,16 --arg 2=64, with floats in memory`.
impl fmt::Display for Launch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "--group-size {}", axes(self.group_size, self.group_size))?;
        if let Some(bytes) = self.dynamic_lds.filter(|&bytes| bytes > 0) {
            write!(f, " --dynamic-lds {bytes}")?;
        }
        self.arguments.iter().try_for_each(|(index, value)| write!(f, " --arg {index}={value}"))?;
        write!(f, ", with {} in memory", if self.data == Data::Ints { "ints" } else { "floats" })?;
        match self.groups {
            [1, 1, 1] => Ok(()),
            groups => write!(f, ", in group {} of {}", axes(self.group_index, groups), axes(groups, groups)),
        }
    }
}

/// `values` with commas between them, on as many axes as `extents` uses.
pub(crate) fn axes(values: [u32; 3], extents: [u32; 3]) -> String {
    values[..=extents.iter().rposition(|&extent| extent > 1).unwrap_or(0)].iter().join(",")
}
