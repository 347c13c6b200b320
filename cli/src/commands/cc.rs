//! `lds-opt cc`.

use super::rewrite::How;
use crate::compiler::{self, Clang, FALL_BACK, Rewriter};
use crate::{Failure, process};
use std::ffi::OsString;
use std::path::PathBuf;

const EXAMPLE: &str = "Example: cmake '-DCMAKE_HIP_COMPILER_LAUNCHER=lds-opt;cc;--with;optimize;--'";

/// Run a compiler, and rewrite the AMDGPU code that it makes; it must be a clang of version 19 or later, or call one
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    /// Where lds-opt fails, warn and let the compiler lower LDS itself
    #[arg(long)]
    fall_back: bool,
    /// Stand in for the linker, whose command this is, for the clang in this folder
    #[arg(long, hide = true, requires = "clang_version")]
    as_linker: Option<PathBuf>,
    #[arg(long, hide = true)]
    clang_version: Option<String>,
    #[command(flatten)]
    how: How,
    /// The compiler and its arguments
    #[arg(last = true, required = true, value_name = "COMPILER")]
    command: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let rewriter = Rewriter { options: self.options(), falls_back: self.fall_back };
        match self.as_linker.zip(self.clang_version) {
            Some((folder, version)) => compiler::link(&Clang { folder, version }, &rewriter, &self.command),
            None => compiler::launch(&rewriter, &self.command),
        }
    }

    /// The words that `rewrite` takes too, as they were given.
    fn options(&self) -> Vec<OsString> {
        let mut words = process::arguments();
        words.truncate(words.len() - self.command.len() - 1);
        words.remove(words.iter().position(|word| word == "cc").expect("it is this command"));
        let is_own = |word: &OsString| {
            let word = word.to_string_lossy();
            word == FALL_BACK || word.starts_with("--as-linker=") || word.starts_with("--clang-version=")
        };
        words.into_iter().filter(|word| !is_own(word)).collect()
    }
}
