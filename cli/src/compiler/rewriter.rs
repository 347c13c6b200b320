//! Rewrites the IR of a compiler, in a process of its own, so that not even a crash rules out falling back.

use super::jobs::Clang;
use super::run::{cannot_start, outcome};
use crate::{Failure, output, process};
use miette::{MietteDiagnostic, Severity};
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;

/// The flag that sets `falls_back`.
pub const FALL_BACK: &str = "--fall-back";
const LAYOUT: &str = "target datalayout = ";

/// What the user has asked for.
pub struct Rewriter {
    /// Options of `lds-opt rewrite`.
    pub options: Vec<OsString>,
    pub falls_back: bool,
}

impl Rewriter {
    /// The file of IR that `clang` should go on with in place of `input`. `name` is for messages.
    pub fn rewrite(&self, clang: &Clang, input: &Path, name: &str) -> Result<PathBuf, Failure> {
        let output = input.with_extension("rewritten.ll");
        match self.try_rewrite(clang, input, name, &output) {
            Ok(true) => Ok(output),
            Ok(false) => Ok(input.into()),
            Err(failure) => self.give_up(failure).map(|()| input.into()),
        }
    }

    /// Fails, or else says why the compiler is left to itself.
    pub fn give_up(&self, failure: Failure) -> Result<(), Failure> {
        if !self.falls_back {
            return Err(failure);
        }
        failure.tell();
        let message = "lds-opt failed, so the compiler lowers LDS itself, as --fall-back asks";
        output::diagnose(&MietteDiagnostic::new(message).with_severity(Severity::Warning));
        Ok(())
    }

    /// Says whether the module has changed.
    fn try_rewrite(&self, clang: &Clang, input: &Path, name: &str, output: &Path) -> Result<bool, Failure> {
        let lost =
            |error: std::io::Error| Failure::usage(format!("{name}: cannot hand its IR over: {error}"));
        let mut command = process::command();
        command.args(["rewrite", "-", "--one-of-many", "--format=json", &format!("--stdin-name={name}")]);
        command.args(clang.release()?.map(|release| format!("--emit-for={release}")));
        command.args(&self.options).arg("-o").arg(output);
        command.stdin(File::open(input).map_err(lost)?).stderr(Stdio::inherit());
        let result = command.output().map_err(|error| cannot_start(&command, &error))?;
        outcome(&command, result.status)?;
        let summary: serde_json::Value =
            serde_json::from_slice(&result.stdout).map_err(|error| lost(error.into()))?;
        if summary["changed"] == false {
            return Ok(false);
        }
        // Clang takes only its own data layout, and a vendor's may be no release's.
        let (before, after) =
            (fs::read_to_string(input).map_err(lost)?, fs::read_to_string(output).map_err(lost)?);
        let [own, ours] = [&before, &after].map(|text| text.lines().find(|line| line.starts_with(LAYOUT)));
        if let Some((own, ours)) = own.zip(ours).filter(|(own, ours)| own != ours) {
            fs::write(output, after.replacen(ours, own, 1)).map_err(lost)?;
        }
        Ok(true)
    }
}
