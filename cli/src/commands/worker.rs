//! `lds-opt worker COMMAND...`, which `batch` and `compare` start with their own arguments.

use super::{batch, compare};
use crate::{Failure, process};
use indicatif::{ProgressBar, ProgressStyle};
use lds_batch::{Handler, Pool};
use std::num::NonZeroUsize;
use std::time::Duration;

const MEBIBYTE: u64 = 1 << 20;

/// Do the modules that a parent process sends
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    parent: Parent,
}

#[derive(Debug, clap::Subcommand)]
enum Parent {
    Batch(Box<batch::Args>),
    Compare(Box<compare::Args>),
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        match self.parent {
            Parent::Batch(args) => args.serve(),
            Parent::Compare(args) => args.serve(),
        }
    }
}

/// How many workers there are, and what each may use.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Workers")]
pub struct PoolArgs {
    /// How many modules to do at once; by default, one for each core
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// The longest that a module may take
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds)]
    timeout: Duration,
    /// The most memory that a module may take, as in 500M or 4G; a bare number is in MiB
    #[arg(long, value_name = "SIZE", default_value = "4G", value_parser = size)]
    memory: u64,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("write a number of seconds above 0")
}

fn size(text: &str) -> Result<u64, &'static str> {
    let units = parse_size::Config::new().with_binary().with_default_factor(MEBIBYTE);
    units
        .parse_size(text)
        .ok()
        .filter(|&bytes| bytes >= MEBIBYTE)
        .ok_or("write a size of 1M or more, as in 500M or 4G")
}

impl PoolArgs {
    /// Gives `work` a pool, whose progress shows if stderr is a terminal.
    pub fn with_pool<T>(
        &self,
        work: impl FnOnce(&Pool) -> Result<T, lds_batch::Error>,
    ) -> Result<T, Failure> {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left").expect("it is valid");
        let bar = ProgressBar::no_length().with_style(style);
        let progress = |done: usize, total: usize| {
            if done == 0 {
                bar.set_length(total as u64);
            }
            bar.set_position(done as u64);
        };
        let cores = || std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let result = work(&Pool {
            arguments: [process::restart_arguments(), &["worker".into()], &process::arguments()].concat(),
            jobs: self.jobs.and_then(|jobs| NonZeroUsize::new(jobs.into())).unwrap_or_else(cores),
            timeout: self.timeout,
            progress: &progress,
        });
        bar.finish_and_clear();
        result.map_err(Failure::unusable)
    }

    /// Makes this process one of the workers.
    pub fn serve(&self, handler: &dyn Handler) -> Result<(), Failure> {
        lds_batch::serve(handler, self.memory)
            .map_err(|error| Failure::usage(format!("cannot work: {error}")))
    }
}
