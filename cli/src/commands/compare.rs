//! `lds-opt compare`.

use super::worker::PoolArgs;
use crate::launch::LaunchArgs;
use crate::output::{self, Format};
use crate::setup::ModuleArgs;
use crate::{Failure, files};
use lds_batch::{Comparison, Handler, LaunchedMeasurer, Side};
use lds_engine::Engine;
use std::path::{Path, PathBuf};

const SIDES: &str = "A side is a folder that `batch` wrote, a folder that holds those of its shards, a \
results.jsonl, or a folder of modules that any tool has lowered. Only the last is measured here, with the options \
for workers, modules and launches.";

/// Show what got better and what got worse between two runs over a corpus
#[derive(Debug, clap::Args)]
#[command(after_help = SIDES)]
pub struct Args {
    /// The side to compare with
    a: PathBuf,
    /// The side to judge
    b: PathBuf,
    /// How to print the comparison
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write it as a page with plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// The most rows in a list; by default 10 in text and 100 on the page. JSON has all
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[command(flatten)]
    pool: PoolArgs,
    #[command(flatten, next_help_heading = "Modules")]
    modules: ModuleArgs,
    #[command(flatten)]
    launch: LaunchArgs,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let settings = LaunchedMeasurer::new(&self.engine()?, &self.launch.given()?).settings();
        let load = |path: &Path| self.pool.with_pool(|pool| Side::load(path, pool, settings));
        let sides = [load(&self.a)?, load(&self.b)?];
        let comparison = Comparison::new(&sides[0], &sides[1]);
        if let Some(page) = &self.html {
            check_page(page, &sides)?;
            self.launch.check_distinct(page)?;
            files::write(page, comparison.to_html(self.top.unwrap_or(100)).as_bytes())?;
        }
        match self.format {
            _ if self.html.as_deref().is_some_and(files::is_standard_stream) => Ok(()),
            Format::Text => output::print(comparison.to_text(self.top.unwrap_or(10))),
            Format::Json => output::print_json(&comparison),
        }
    }

    /// Works for a parent that has the same arguments.
    pub fn serve(self) -> Result<(), Failure> {
        self.pool.serve(&LaunchedMeasurer::new(&self.engine()?, &self.launch.given()?))
    }

    fn engine(&self) -> Result<Engine, Failure> {
        self.modules.engine(lds_engine::rules::shipped(&["default"])?)
    }
}

fn check_page(page: &Path, sides: &[Side]) -> Result<(), Failure> {
    if sides.iter().any(|side| side.was_read_from(page)) {
        let message = format!("the page {} is an input, which would be lost", page.display());
        return Err(Failure::usage_with_help(message, "write to another file"));
    }
    Ok(())
}
