//! How a command ends when it does not succeed.

use crate::output;
use miette::{Diagnostic, MietteDiagnostic};
use std::process::ExitCode;

/// What to tell the user, and the exit code.
#[derive(Debug)]
pub struct Failure {
    /// 1 if the module cannot be rewritten or a check failed; 2 for wrong usage or unreadable input.
    pub code: u8,
    /// Empty if the command has already said what failed.
    pub diagnostics: Vec<Box<dyn Diagnostic + Send + Sync>>,
}

impl Failure {
    /// A check failed, and the results say which.
    pub fn silent() -> Self {
        Self { code: 1, diagnostics: Vec::new() }
    }

    /// The input was understood, but cannot be rewritten or fails a check.
    pub fn refused(diagnostic: impl Diagnostic + Send + Sync + 'static) -> Self {
        Self { code: 1, diagnostics: vec![Box::new(diagnostic)] }
    }

    /// An input, a rule file or an argument cannot be used.
    pub fn unusable(diagnostic: impl Diagnostic + Send + Sync + 'static) -> Self {
        Self { code: 2, diagnostics: vec![Box::new(diagnostic)] }
    }

    /// The same, in plain words.
    pub fn usage(message: impl Into<String>) -> Self {
        Self::unusable(MietteDiagnostic::new(message))
    }

    /// The same, with a remedy.
    pub fn usage_with_help(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::unusable(MietteDiagnostic::new(message).with_help(help))
    }

    /// Prints the diagnostics, and gives the exit code.
    pub fn report(self) -> ExitCode {
        ExitCode::from(self.tell())
    }

    pub(crate) fn tell(self) -> u8 {
        self.diagnostics.iter().for_each(|diagnostic| output::diagnose(&**diagnostic));
        self.code
    }
}

impl From<lds_dsl::Problems> for Failure {
    fn from(problems: lds_dsl::Problems) -> Self {
        Self {
            code: 2,
            diagnostics: problems.errors.into_iter().map(|problem| Box::new(problem) as _).collect(),
        }
    }
}
