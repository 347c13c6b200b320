//! `lds-opt compare`.

use super::worker::PoolArgs;
use crate::launch::LaunchArgs;
use crate::output::{self, Format};
use crate::setup::ModuleArgs;
use crate::{Failure, files};
use lds_batch::{Comparison, Handler, LaunchedMeasurer, Side, TableForm};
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
    /// Count cycles, conflicts and barriers in a side that is measured here
    #[arg(long)]
    profile: bool,
    #[command(flatten)]
    views: Views,
    #[command(flatten)]
    pool: PoolArgs,
    #[command(flatten, next_help_heading = "Modules")]
    modules: ModuleArgs,
    #[command(flatten)]
    launch: LaunchArgs,
}

/// How a comparison is shown.
#[derive(Debug, clap::Args)]
pub struct Views {
    /// Also write the comparison as a page with plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write each kernel's counts as a table for a paper: .tex, .md or .csv
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,
    /// The most rows in a list; by default 10 in text and 100 on the page. JSON has all
    #[arg(long, value_name = "N")]
    top: Option<usize>,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let settings = self.with_measurer(|measurer| Ok(measurer.settings()))?;
        self.views.check()?;
        let load = |path: &Path| self.pool.with_pool(|pool| Side::load(path, pool, settings));
        self.views.show(&[load(&self.a)?, load(&self.b)?], self.format)
    }

    /// Works for a parent that has the same arguments.
    pub fn serve(self) -> Result<(), Failure> {
        self.with_measurer(|measurer| self.pool.serve(measurer))
    }

    fn with_measurer<T>(&self, work: impl FnOnce(&dyn Handler) -> Result<T, Failure>) -> Result<T, Failure> {
        let (engine, given) =
            (self.modules.engine(lds_engine::rules::shipped(&["default"])?)?, self.launch.given()?);
        work(&LaunchedMeasurer::new(&engine, &given).profiling(self.profile.then(Default::default)))
    }
}

impl Views {
    /// The files that it writes.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.html.iter().chain(&self.table)
    }

    /// Refuses what is wrong whatever the sides hold, before any work is done.
    pub fn check(&self) -> Result<(), Failure> {
        self.table.as_deref().map(TableForm::of).transpose().map_err(Failure::unusable)?;
        files::check_unread(self.files())
    }

    pub fn show(&self, sides: &[Side; 2], format: Format) -> Result<(), Failure> {
        self.files()
            .try_for_each(|file| check_unread(file, sides.iter().any(|side| side.was_read_from(file))))?;
        let comparison = Comparison::new(&sides[0], &sides[1]);
        if let Some(path) = &self.table {
            let table = TableForm::of(path).and_then(|form| comparison.to_table(form));
            files::write(path, &table.map_err(Failure::unusable)?)?;
        }
        if let Some(page) = &self.html {
            files::write(page, comparison.to_html(self.top.unwrap_or(100)).as_bytes())?;
        }
        match format {
            _ if self.html.as_deref().is_some_and(files::is_standard_stream) => Ok(()),
            Format::Text => output::say(comparison.to_text(self.top.unwrap_or(10))),
            Format::Json => output::print_json(&comparison),
        }
    }
}

/// Refuses an output that is an input.
pub fn check_unread(output: &Path, is_input: bool) -> Result<(), Failure> {
    if is_input {
        let message = format!("the output {} is an input, which would be lost", output.display());
        return Err(Failure::usage_with_help(message, "write to another file"));
    }
    Ok(())
}
