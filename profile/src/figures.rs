//! What is counted of a kernel as a whole.

use lds_engine::Compiled;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Counts for work-group 0, summed over its waves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Counts {
    /// The LDS instructions that the waves issued. A `ds_read2` or a `ds_write2` counts as two.
    pub lds_instructions: u64,
    /// The cycles that they kept the banks busy.
    pub lds_cycles: u64,
    /// The cycles beyond one for each phase of an instruction.
    pub bank_conflicts: u64,
    /// Those of the conflicts that are lanes of an atomic waiting for one address, which no layout removes.
    pub address_conflicts: u64,
    /// The bytes that the lanes read from LDS.
    pub lds_bytes_read: u64,
    /// The bytes that they wrote to it.
    pub lds_bytes_written: u64,
    /// How often the group passed a barrier.
    pub barriers: u64,
    /// The bytes that the lanes read from global and constant memory, before any cache and without the kernel's arguments.
    pub global_bytes_read: u64,
    /// The bytes that they wrote to it.
    pub global_bytes_written: u64,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.lds_instructions += other.lds_instructions;
        self.lds_cycles += other.lds_cycles;
        self.bank_conflicts += other.bank_conflicts;
        self.address_conflicts += other.address_conflicts;
        self.lds_bytes_read += other.lds_bytes_read;
        self.lds_bytes_written += other.lds_bytes_written;
        self.barriers += other.barriers;
        self.global_bytes_read += other.global_bytes_read;
        self.global_bytes_written += other.global_bytes_written;
    }
}

impl Counts {
    /// Read and written together.
    pub fn lds_bytes(&self) -> u64 {
        self.lds_bytes_read.saturating_add(self.lds_bytes_written)
    }

    /// Read and written together.
    pub fn global_bytes(&self) -> u64 {
        self.global_bytes_read.saturating_add(self.global_bytes_written)
    }
}

/// A kernel's counts, with what qualifies them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Figures {
    /// The counts.
    #[serde(flatten)]
    pub counts: Counts,
    /// The steps that the waves took in the interpreter: about one for each IR instruction, and for each element of a vector.
    #[serde(default)]
    pub operations: u64,
    /// Whether the kernel ran to its end. If not, the counts are only those up to `stop`.
    pub complete: bool,
    /// Why it did not, or null.
    pub stop: Option<Stop>,
    /// Other values in global memory gave other counts.
    pub depends_on_data: bool,
    /// Other values of the arguments that were not given gave other counts.
    pub depends_on_arguments: bool,
    /// The waves per SIMD that its LDS allows at this launch, with dynamic LDS and the hardware's granule.
    pub lds_occupancy: u32,
    /// What LLVM's back end makes of it; null if it cannot compile it.
    pub backend: Option<Backend>,
    /// What else a reader should know.
    pub notes: Vec<String>,
}

/// Why a run ended early.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Stop {
    /// The kind of cause.
    pub cause: StopCause,
    /// The cause and the place, in words.
    pub message: String,
}

/// The ways in which a run ends early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StopCause {
    /// It reached the step limit.
    StepLimit,
    /// It accessed LDS that it does not have.
    OutOfBounds,
    /// It trapped or hung.
    Crash,
    /// The interpreter lacks an operation or a function, or met a limit of its own.
    Unsupported,
}

/// The figures that `llc -O2` prints. One that it does not print for the triple is null.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Backend {
    /// Vector registers, with those for accumulation.
    pub vgprs: Option<u32>,
    /// Scalar registers.
    pub sgprs: Option<u32>,
    /// Vector registers that are spilled.
    pub vgpr_spills: Option<u32>,
    /// Scalar registers that are spilled.
    pub sgpr_spills: Option<u32>,
    /// The private memory of a work-item.
    pub scratch_bytes: Option<u32>,
    /// The static LDS, with the private arrays that the back end moved there.
    pub lds_bytes: Option<u32>,
    /// The waves per SIMD that the registers and the static LDS allow.
    pub occupancy: Option<u32>,
    /// How often each `ds_*` opcode stands in the kernel's own code.
    pub lds_opcodes: BTreeMap<String, u32>,
}

impl From<Compiled> for Backend {
    fn from(compiled: Compiled) -> Self {
        let Compiled { vgprs, sgprs, vgpr_spills, sgpr_spills, scratch_bytes, lds_bytes, occupancy, .. } =
            compiled;
        let lds_opcodes = compiled.lds_opcodes;
        Self { vgprs, sgprs, vgpr_spills, sgpr_spills, scratch_bytes, lds_bytes, occupancy, lds_opcodes }
    }
}
