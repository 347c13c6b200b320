//! Gets between the steps of the user's own clang.
//!
//! The driver is asked for its jobs. If one generates device code, all are run from here, and that one in two halves
//! with the rewrite between. If the device code is generated in a link, the driver runs as usual, but finds a stand-in
//! for its linker.

mod compile;
mod jobs;
mod link;
mod rewriter;
mod run;

pub use jobs::Clang;
pub use link::link;
pub use rewriter::{FALL_BACK, Rewriter};

use crate::Failure;
use jobs::Plan;
use run::{command, run, scratch};
use std::ffi::OsString;

/// Does what the compiler's command would, with its device code rewritten.
pub fn launch(rewriter: &Rewriter, words: &[OsString]) -> Result<(), Failure> {
    let scratch = scratch()?;
    let plain = || run(&mut command(words));
    if words.iter().any(|word| word == "-###" || word == "-fdriver-only") {
        return plain();
    }
    let Some(plan) = Plan::of(words, scratch.path())? else {
        // Usually the command is wrong, and the compiler says why.
        plain()?;
        let names_device = words.iter().any(|word| jobs::names_device(&word.to_string_lossy()));
        let message =
            format!("{} does not list its jobs with -###, so nothing was rewritten", words[0].display());
        return if names_device { rewriter.give_up(Failure::usage(message)) } else { Ok(()) };
    };
    let (compiles, links) =
        (plan.jobs.iter().any(jobs::Job::generates_device_code), plan.may_link_device_code());
    if !compiles && !links {
        return plain();
    } else if let Err(failure) = plan.clang.release() {
        return rewriter.give_up(failure).and_then(|()| plain());
    }
    match compiles {
        true => compile::replay(&plan, rewriter, words, scratch.path()),
        false => link::intercept(&plan, rewriter, words, scratch.path()),
    }
}
