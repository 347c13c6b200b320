//! The command line of lds-opt: arguments, files, output and exit codes.

mod commands;
mod failure;
mod files;
mod guard;
pub mod launch;
mod output;
pub mod setup;

pub use commands::Cli;
pub use failure::Failure;

use clap::Parser;
use std::process::ExitCode;

/// LLVM recurses over nested constants and types. The pages are only touched if it does.
const STACK_BYTES: usize = 256 << 20;

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    guard::install();
    let run = || {
        guard::hold_autopsy();
        Cli::parse().run().map_or_else(Failure::report, |()| ExitCode::SUCCESS)
    };
    match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run) {
        Ok(thread) => thread.join().unwrap_or(ExitCode::FAILURE),
        Err(error) => Failure::usage(format!("cannot start: {error}")).report(),
    }
}
