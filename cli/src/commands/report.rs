//! `lds-opt report`.

use crate::Failure;
use crate::files;
use crate::launch::LaunchArgs;
use crate::output::{self, Format};
use crate::setup::RewriteArgs;
use crate::source::InputArgs;
use lds_engine::Diagnosis;
use lds_engine::explain::{Listing, Query};
use lds_engine::report::Report;
use std::path::PathBuf;

/// Show each kernel's LDS: its variables, its limit and its occupancy
#[derive(Debug, clap::Args)]
pub struct Args {
    /// LLVM IR, as text or bitcode, lowered or not; `-` is stdin
    input: PathBuf,
    /// Only this kernel: its symbol or source name; `*` stands for any text
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write a self-contained web page, with the rules' decisions, in place of the text
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    engine: RewriteArgs,
    #[command(flatten)]
    launch: LaunchArgs,
    #[command(flatten)]
    source: InputArgs,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        if self.format == Format::Json && self.html.as_deref().is_some_and(files::is_standard_stream) {
            return Err(Failure::usage("the page and the JSON cannot both go to stdout"));
        }
        let engine = self.engine.engine()?;
        let source = self.source.read(&self.input, engine.options.cpu.as_deref(), None)?;
        let module = source.launched(&self.engine.given(&self.launch)?)?;
        source.warn(&engine.absent_names(&module));
        let refused = |error| source.refused(error);
        let stages = engine.stage(&source.ir, &module).map_err(refused)?;
        let mut analysis = stages.analyze().map_err(refused)?;
        let needs_listing = self.html.is_some() || Report::needs_listing(&module);
        let listing = if needs_listing { source.listing(&module) } else { Listing::default() };
        let unknown = |error: Diagnosis| Failure::unusable(error.in_file(&source.name));
        let report = analysis.report(&listing, self.kernel.as_deref()).map_err(unknown)?;

        if let Some(page) = &self.html {
            let query = Query { kernel: self.kernel.clone(), advise: true, ..Query::default() };
            let explanation = analysis.explain(&source.ir, &listing, &query).map_err(unknown)?;
            files::write(page, report.html(&source.name, &explanation).as_bytes())?;
        }
        match self.format {
            Format::Json => output::print_json(&report),
            Format::Text if self.html.is_none() => output::say(report.to_string()),
            Format::Text => Ok(()),
        }
    }
}
