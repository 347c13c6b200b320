//! Why a worker ended, from its status and its last words.

use crate::record::{Cause, Fault};
use itertools::Itertools;
use rustix::process::Signal;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

/// What Rust, LLVM and the C++ library say when an allocation fails. Only `new` throws inside LLVM.
const OUT_OF_MEMORY: [&str; 4] = ["memory allocation of", "out of memory", "bad_alloc", "foreign exception"];
/// The signals that a process brings on itself.
const CRASHES: [Signal; 6] =
    [Signal::ABORT, Signal::BUS, Signal::FPE, Signal::ILL, Signal::SEGV, Signal::TRAP];

pub(super) fn explain(status: ExitStatus, stderr: &str) -> Fault {
    if OUT_OF_MEMORY.iter().any(|words| stderr.contains(words)) {
        Fault::out_of_memory()
    } else if status.signal().is_some_and(|signal| !CRASHES.map(Signal::as_raw).contains(&signal)) {
        Fault::new(Cause::Killed, format!("the worker was killed by {status}").replace("signal:", "signal"))
    } else {
        let words = stderr.lines().map(str::trim).filter(|line| !line.is_empty()).join("\n");
        let cause = if words.is_empty() { status.to_string() } else { words };
        Fault::new(Cause::Crash, format!("the worker crashed: {cause}"))
            .with_help("damaged bitcode can crash LLVM; `lds-opt rewrite` on this file tells whether it is")
    }
}
