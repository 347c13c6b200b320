//! The command line of lds-opt: arguments, files, output and exit codes.

mod commands;
mod compiler;
mod failure;
mod files;
mod guard;
pub mod launch;
mod output;
mod process;
mod remedy;
pub mod setup;
mod source;

pub use commands::Cli;
pub use failure::Failure;
pub use process::Host;

use clap::Parser;
use std::process::ExitCode;

/// LLVM recurses over nested constants and types. The pages are only touched if it does.
const STACK_BYTES: usize = 256 << 20;

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    ExitCode::from(run())
}

/// Runs the command in an interpreter's process, which it takes over, and gives the exit code.
pub fn main_in(host: Host) -> u8 {
    process::set_host(host);
    run()
}

fn run() -> u8 {
    guard::install();
    let run = || {
        guard::hold_autopsy();
        let words = std::iter::once("lds-opt".into()).chain(process::arguments());
        Cli::parse_from(words).run().map_or_else(Failure::tell, |()| 0)
    };
    match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run) {
        Ok(thread) => thread.join().unwrap_or(1),
        Err(error) => Failure::usage(format!("cannot start: {error}")).tell(),
    }
}
