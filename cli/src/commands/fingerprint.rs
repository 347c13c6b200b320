//! `lds-opt fingerprint`.

use super::rewrite::How;
use crate::{Failure, output, process};
use lds_batch::Digest;

/// Print a hash of this build and of the options and their files, for the key of a cache of rewrites
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    how: How,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let code = process::library().cloned().unwrap_or_else(process::program);
        let build = (Digest::of_file(&code).map_err(Failure::unusable)?, lds_engine::llvm_version());
        let (engine, given) = (self.how.engine.engine()?, self.how.launch.given()?);
        output::print(format!(
            "{}\n",
            Digest::of((build, Digest::of_engine(&engine), given, self.how.checks()))
        ))
    }
}
