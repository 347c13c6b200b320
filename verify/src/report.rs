//! The result of a verification, as data and as text.

use std::fmt;

use serde::Serialize;

/// Starts each note or reason that blames the input.
pub(crate) const INPUT_FAULT: &str = "the input is at fault: ";

/// The verdicts for a module's kernels, in the order of BEFORE.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The version of the JSON form.
    pub version: u32,
    /// One entry for each checked kernel.
    pub kernels: Vec<KernelReport>,
}

/// What the runs of one kernel showed.
#[derive(Clone, Debug, Serialize)]
pub struct KernelReport {
    /// The IR symbol.
    pub name: String,
    /// The result.
    pub verdict: Verdict,
    /// Why it differs or was not checked.
    pub reason: Option<String>,
    /// Set if it differs.
    pub fault: Option<Fault>,
    /// How many of BEFORE's instructions that access LDS ran.
    pub lds_accesses: Coverage,
    /// The most bytes of global memory that one run compared.
    pub bytes_compared: u64,
    /// The launches that agreed or, if it differs, the one that shows it.
    pub launches: Vec<LaunchReport>,
    /// What makes a `same` weaker than it sounds.
    pub notes: Vec<String>,
}

/// The result for one kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Both modules wrote the same to global memory, without a fault.
    Same,
    /// AFTER wrote something else, or had a fault.
    Differs,
    /// No run allowed a comparison.
    NotChecked,
}

/// A count of instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Coverage {
    /// Those that ran in a compared launch.
    pub ran: usize,
    /// Those that the kernel reaches.
    pub total: usize,
}

/// The inputs of a run.
#[derive(Clone, Debug, Serialize)]
pub struct LaunchReport {
    /// The work-group's size in x, y and z.
    pub group_size: [u32; 3],
    /// The work-group's x index. A later group's y and z indices, if the kernel reads them, are 1 and 2 more.
    pub group_index: u32,
    /// The value of each parameter.
    pub arguments: Vec<String>,
    /// The pattern in unwritten global memory.
    pub memory: &'static str,
}

/// What went wrong in AFTER.
#[derive(Clone, Debug, Serialize)]
pub struct Fault {
    /// The kind of fault.
    pub kind: FaultKind,
    /// The work-item and the instruction, if the fault has one.
    #[serde(flatten)]
    pub at: Option<Position>,
    /// The LDS variables involved, by their names in BEFORE.
    pub variables: Vec<String>,
}

/// The ways in which a kernel can differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    /// Global memory ends up different.
    Output,
    /// An LDS access lies outside the frame.
    OutsideFrame,
    /// An LDS access lacks the alignment that it states.
    Misaligned,
    /// A read finds bytes that another variable overwrote, or there is a race that BEFORE lacks.
    Overwritten,
    /// An input is used although an `amdgpu-no-*` attribute denies it.
    DeniedInput,
    /// The kernel id is read in a kernel that has none.
    NoKernelId,
    /// AFTER traps, hangs, leaves an alloca or calls what is no function.
    Crash,
    /// AFTER lacks the kernel, or cannot be launched wherever BEFORE can.
    MissingKernel,
}

/// A work-item at an instruction.
#[derive(Clone, Debug, Serialize)]
pub struct Position {
    /// The work-item's x, y and z ids.
    pub work_item: [u32; 3],
    /// The symbol of the function.
    pub function: String,
    /// The instruction's text.
    pub instruction: String,
    /// `file:line`, if there is debug information.
    pub source: Option<String>,
}

impl KernelReport {
    /// The faults of BEFORE itself, such as races, that the reason and the notes name.
    pub fn input_faults(&self) -> impl Iterator<Item = &str> {
        self.reason.iter().chain(&self.notes).filter_map(|text| text.strip_prefix(INPUT_FAULT))
    }
}

impl Report {
    /// The number of kernels with this verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.kernels.iter().filter(|kernel| kernel.verdict == verdict).count()
    }

    /// Whether no kernel differs and, if `strict`, every kernel was checked.
    pub fn passes(&self, strict: bool) -> bool {
        self.count(Verdict::Differs) == 0 && !(strict && self.count(Verdict::NotChecked) > 0)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Verdict::Same => "same",
            Verdict::Differs => "differs",
            Verdict::NotChecked => "not-checked",
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.kernels.iter().try_for_each(|kernel| write!(f, "{kernel}"))?;
        let [same, differs, unchecked] =
            [Verdict::Same, Verdict::Differs, Verdict::NotChecked].map(|v| self.count(v));
        writeln!(f, "kernels: {same} same, {differs} differing, {unchecked} not checked")
    }
}

impl fmt::Display for KernelReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Coverage { ran, total } = self.lds_accesses;
        write!(f, "{}: {} ({ran} of {total} LDS accesses ran", self.name, self.verdict)?;
        if self.verdict == Verdict::Same {
            write!(f, ", {} bytes compared", self.bytes_compared)?;
        }
        writeln!(f, ")")?;
        self.reason.iter().try_for_each(|reason| writeln!(f, "  {reason}"))?;
        if let Some(fault) = &self.fault {
            write!(f, "{fault}")?;
            self.launches.iter().try_for_each(|launch| writeln!(f, "  launch: {launch}"))?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "  note: {note}"))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(Position { work_item: [x, y, z], function, instruction, source }) = &self.at {
            let source = source.as_ref().map_or(String::new(), |source| format!(" ({source})"));
            writeln!(f, "  work-item {x},{y},{z} in @{function}{source}: {instruction}")?;
        }
        if self.variables.is_empty() {
            Ok(())
        } else {
            writeln!(f, "  variables: {}", self.variables.join(", "))
        }
    }
}

impl fmt::Display for LaunchReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let LaunchReport { group_size: [x, y, z], group_index, arguments, memory } = self;
        write!(
            f,
            "group {group_index} of size {x},{y},{z}, arguments ({}), {memory} memory",
            arguments.join("; ")
        )
    }
}
