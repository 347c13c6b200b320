//! `lds-opt profile`.

use crate::Failure;
use crate::files;
use crate::launch::LaunchArgs;
use crate::output::{self, Format};
use crate::setup::RewriteArgs;
use crate::source::{InputArgs, Source};
use lds_engine::launch::Given;
use lds_engine::{Diagnosis, Engine, Ir, Module, names};
use lds_profile::{Measurement, Options, Profile, Subject};
use miette::{MietteDiagnostic, Severity};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const SIDES: &str = "Each module is counted as `rewrite` would leave it. With AFTER or --with there are two sides: \
IN under --rules, and AFTER, or else IN again, with the sets of --with on top.";

/// Count each kernel's LDS cycles, bank conflicts, barriers and traffic, without a GPU
#[derive(Debug, clap::Args)]
#[command(after_help = SIDES)]
pub struct Args {
    /// LLVM IR, as text or bitcode, lowered or not; `-` is stdin
    input: PathBuf,
    /// A second module, to show before and after
    after: Option<PathBuf>,
    /// Only this kernel: its symbol or source name; `*` stands for any text
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Compile and count every kernel for this processor, whatever its own
    #[arg(long, value_name = "CPU")]
    retarget: Option<String>,
    /// How to print the profile
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write a self-contained web page that draws the conflicts, in place of the text
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// The most rows in a list; by default 10 in text and 100 on the page. JSON has all
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Fail if a kernel does not run to its end, or is left out
    #[arg(long)]
    strict: bool,
    /// Decides global memory, and the arguments that are not given
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// The most operations in one run
    #[arg(long, value_name = "N", default_value_t = Options::default().steps, value_parser = clap::value_parser!(u64).range(1..))]
    steps: u64,
    #[command(flatten)]
    engine: RewriteArgs,
    #[command(flatten)]
    launch: LaunchArgs,
    #[command(flatten)]
    source: InputArgs,
}

/// What one side gave.
#[derive(Default)]
struct Side {
    measured: Vec<Measurement>,
    skipped: Vec<String>,
}

/// A copy of a module for one side to rewrite.
struct Draft<'s> {
    source: &'s Source,
    ir: Ir,
    module: Module,
}

impl<'s> Draft<'s> {
    /// With the launches of the module at `path`, and the warnings about those.
    fn of(source: &'s Source, path: &str, given: &Given) -> Result<(Self, Vec<Diagnosis>), Failure> {
        let ir = source.ir.clone();
        let (module, warnings) = given.read(&ir, path).map_err(|error| source.refused(error))?;
        Ok((Self { source, ir, module }, warnings))
    }
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        self.check_files()?;
        let (engine, given) = (self.engine.engine()?, self.engine.given(&self.launch)?);
        if let Some(cpu) = self.retarget.as_ref().filter(|cpu| engine.cost.target(cpu).is_none()) {
            let message = format!("--retarget: `{cpu}` is an unknown target");
            return Err(Failure::usage_with_help(message, engine.cost.unknown_target_help(cpu)));
        }
        let input = self.read(&self.input)?;
        let second = self.after.as_deref().map(|path| self.read(path)).transpose()?;
        files::check_unread(&self.html)?;
        let (first, warnings) = Draft::of(&input, &input.name, &given)?;
        input.warn(engine.absent_names(&first.module).iter().chain(&warnings));
        let (before, last) = if second.is_some() || !self.engine.args.with.is_empty() {
            let before = self.side(&self.engine.baseline()?, first, &input.name, &given, None)?;
            (Some(before), Draft::of(second.as_ref().unwrap_or(&input), &input.name, &given)?.0)
        } else {
            (None, first)
        };
        let after = self.side(&engine, last, &input.name, &given, before.as_ref())?;
        let profile = Profile::new(before.unwrap_or_default().measured, after.measured, after.skipped);

        let title = second.map_or(input.name.clone(), |second| format!("{} → {}", input.name, second.name));
        self.show(&profile, &title)?;
        let is_whole = profile.skipped.is_empty() && profile.runs().all(|(_, run)| run.figures.complete);
        if self.strict && (!is_whole || profile.kernels.is_empty()) { Err(Failure::silent()) } else { Ok(()) }
    }

    fn check_files(&self) -> Result<(), Failure> {
        if files::is_standard_stream(&self.input)
            && self.after.as_deref().is_some_and(files::is_standard_stream)
        {
            return Err(Failure::usage("only one of the modules can come from stdin"));
        }
        if self.format == Format::Json && self.html.as_deref().is_some_and(files::is_standard_stream) {
            return Err(Failure::usage("the page and the JSON cannot both go to stdout"));
        }
        Ok(())
    }

    fn read(&self, path: &Path) -> Result<Source, Failure> {
        let mut source = self.source.read(path, self.engine.args.mcpu.as_deref(), None)?;
        self.retarget.iter().for_each(|cpu| source.ir.retarget(cpu));
        Ok(source)
    }

    /// Rewrites a draft and measures it. Both sides take the launches of the module at `path`.
    fn side(
        &self,
        engine: &Engine,
        Draft { source, mut ir, module }: Draft,
        path: &str,
        given: &Given,
        before: Option<&Side>,
    ) -> Result<Side, Failure> {
        let refused = |error| source.refused(error);
        let stages = engine.stage(&ir, &module).map_err(refused)?;
        let analysis = stages.analyze().map_err(refused)?;
        let subjects = Subject::all(&analysis, &ir, &module, given, path, self.kernel.as_deref());
        let (mut subjects, skipped) =
            subjects.map_err(|error| Failure::unusable(error.in_file(&source.name)))?;
        analysis.apply(&mut ir).map_err(refused)?;

        let earlier: HashMap<_, _> =
            before.iter().flat_map(|side| &side.measured).map(|run| (&run.name, &run.launch)).collect();
        for subject in &mut subjects {
            earlier.get(&subject.frame.name).into_iter().for_each(|launch| subject.launch.follow(launch));
        }
        let mut options = Options::default();
        (options.seed, options.steps) = (self.seed, self.steps);
        let measured = lds_profile::measure(&ir, &subjects, &options);
        let measured = measured.map_err(|error| Failure::usage(format!("{}: {error}", source.name)))?;
        Ok(Side { measured, skipped })
    }

    fn show(&self, profile: &Profile, title: &str) -> Result<(), Failure> {
        if let Some(page) = &self.html {
            files::write(page, profile.to_html(title, self.top.unwrap_or(100)).as_bytes())?;
        }
        match self.format {
            Format::Json => output::print_json(profile)?,
            Format::Text if self.html.is_none() => output::say(profile.to_text(self.top.unwrap_or(10)))?,
            Format::Text => {}
        }
        for kernel in &profile.kernels {
            for warning in kernel.warnings() {
                let name = lds_batch::printable(&names::short(&kernel.measurement.name));
                let message = format!("{title}: the counts of `{name}` are incomplete: {warning}");
                output::diagnose(&MietteDiagnostic::new(message).with_severity(Severity::Warning));
            }
        }
        Ok(())
    }
}
