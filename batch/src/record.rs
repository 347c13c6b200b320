//! What came of one module: a line of `results.jsonl`.

use crate::VERSION;
use lds_engine::{Diagnosis, KernelSummary, ReadError, Tally};
use miette::Diagnostic;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What came of one module. Each line of `results.jsonl` is one of these, sorted by `file`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Record {
    /// The version of this format: 1.
    pub version: u32,
    /// The module's path inside its input folder. A byte that is not UTF-8 is written `\xNN`.
    pub file: String,
    /// Whether it was rewritten.
    pub status: Status,
    /// The kind of failure, or null.
    pub cause: Option<Cause>,
    /// What went wrong, or null.
    pub error: Option<String>,
    /// What to do about it, or null.
    pub help: Option<String>,
    /// What `rewrite` would warn of.
    pub warnings: Vec<String>,
    /// The kernels whose processor is known, in the module's order. A refused module may have them too.
    pub kernels: Vec<KernelSummary>,
    /// The functions in the output that read the kernel id.
    pub lookups: u64,
    /// For each rule, how many of its matches had each outcome.
    pub rules: Tally,
    /// The verdicts of `--verify`, or null.
    pub verify: Option<Verified>,
}

/// Whether a module was rewritten.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    /// It was, and its output exists unless the run was dry.
    Ok,
    /// It was not, and has no output.
    Failed,
}

/// The kinds of failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Cause {
    /// The input is not valid LLVM IR.
    Invalid,
    /// The rules cannot rewrite it, as when a kernel is over its limit.
    Refused,
    /// `--verify` found a difference, or could not check what it had to.
    Verify,
    /// The input cannot be read.
    Read,
    /// The output cannot be written.
    Write,
    /// It took longer than `--timeout`.
    Timeout,
    /// It needed more than `--memory`.
    Memory,
    /// The worker aborted or had a fault.
    Crash,
    /// Something else ended the worker.
    Killed,
}

/// How many kernels had each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Verified {
    /// They wrote the same before and after.
    pub same: u64,
    /// They did not.
    pub differs: u64,
    /// No run allowed a comparison.
    pub not_checked: u64,
}

/// Why a module failed.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub cause: Cause,
    pub message: String,
    pub help: Option<String>,
}

impl Record {
    pub(crate) fn new(file: &str) -> Self {
        Self {
            version: VERSION,
            file: file.to_owned(),
            status: Status::Ok,
            cause: None,
            error: None,
            help: None,
            warnings: Vec::new(),
            kernels: Vec::new(),
            lookups: 0,
            rules: Tally::new(),
            verify: None,
        }
    }

    pub(crate) fn failed(self, Fault { cause, message, help }: Fault) -> Self {
        Self { status: Status::Failed, cause: Some(cause), error: Some(message), help, ..self }
    }

    /// Whether the module was rewritten.
    pub fn is_ok(&self) -> bool {
        self.status == Status::Ok
    }

    /// The file's name and the start of its error.
    pub fn complaint(&self) -> String {
        let error = self.error.as_deref().and_then(|error| error.lines().next()).unwrap_or("");
        if self.cause == Some(Cause::Invalid) { error.into() } else { format!("{}: {error}", self.file) }
    }

    /// Whether the same input and settings would give this record again.
    pub(crate) fn is_lasting(&self) -> bool {
        matches!(self.cause, None | Some(Cause::Invalid | Cause::Refused | Cause::Verify))
    }
}

impl Fault {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into(), help: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn out_of_memory() -> Self {
        Self::new(Cause::Memory, "the worker ran out of memory").with_help("raise --memory")
    }
}

impl From<Diagnosis> for Fault {
    fn from(diagnosis: Diagnosis) -> Self {
        let help = diagnosis.help().map(|help| help.to_string());
        Self { cause: Cause::Refused, message: diagnosis.to_string(), help }
    }
}

impl From<ReadError> for Fault {
    fn from(error: ReadError) -> Self {
        Self::new(Cause::Invalid, error.to_string()).with_help(error.help())
    }
}

/// A value as one line of JSON, with its end.
pub(crate) fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data with text keys") + "\n"
}
