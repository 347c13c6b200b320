//! `lds-opt races`.

use crate::files;
use crate::launch::LaunchArgs;
use crate::setup::ModuleArgs;
use crate::source::{InputArgs, Source};
use crate::{Failure, output};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lds_engine::{Engine, Listing, Module, launch::Given};
use lds_profile::Subject;
use lds_races::{Checker, Input, Kernel, Kind, Options, Report, Sources, Status};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use strum::VariantNames;

/// The processor of a kernel for which neither the IR nor `--mcpu` names one.
const USUAL_CPU: &str = "gfx942";
/// A larger source file is not quoted.
const MAX_SOURCE_BYTES: usize = 1 << 26;

/// Find races, reads of unwritten LDS, accesses outside a variable and divergent barriers, without a GPU
#[derive(Debug, clap::Args)]
pub struct Args {
    /// LLVM IR, as text or bitcode, lowered or not; `-` is stdin
    input: PathBuf,
    /// Only this kernel: its symbol or source name; `*` stands for any text
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write the findings to a file in SARIF 2.1.0
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Also report races between lanes of one wave, and barriers that only some lanes reach
    #[arg(long)]
    lanes: bool,
    /// Also report races in which the write leaves the value as it is
    #[arg(long)]
    same_value: bool,
    /// Also report races in which the value that is read is discarded
    #[arg(long)]
    unused_reads: bool,
    /// Leave out a kind of finding; repeatable
    #[arg(long, value_name = "KIND", value_parser = PossibleValuesParser::new(Kind::VARIANTS).try_map(|kind| kind.parse::<Kind>()))]
    ignore: Vec<Kind>,
    /// Fail if a kernel cannot be checked
    #[arg(long)]
    strict: bool,
    /// Decides global memory, and the arguments that are not given
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// The most operations in one run
    #[arg(long, value_name = "N", default_value_t = Options::default().steps, value_parser = clap::value_parser!(u64).range(1..))]
    steps: u64,
    #[command(flatten)]
    module: ModuleArgs,
    #[command(flatten)]
    launch: LaunchArgs,
    #[command(flatten)]
    source: InputArgs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// For programs
    Json,
    /// For code scanners
    Sarif,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        if self.sarif.as_deref().is_some_and(files::is_standard_stream) {
            return Err(Failure::usage_with_help("--sarif takes a file", "for stdout, use --format sarif"));
        }
        let (mut engine, given) = (self.module.engine(Engine::default().rules)?, self.launch.given()?);
        let source = self.source.read(&self.input, engine.options.cpu.as_deref(), None)?;
        files::check_unread(&self.sarif)?;
        engine.options.cpu.get_or_insert_with(|| USUAL_CPU.into());
        let module = source.launched(&given)?;
        let listing = source.listing(&module);
        let report = self.check(&engine, &given, &source, &module, &listing)?;

        let folder = std::env::current_dir().unwrap_or_default();
        self.show(
            &report,
            Input::new(&source.name, listing.text(), listing.text().as_bytes() == source.bytes, &folder),
        )?;
        let is_open =
            report.kernels.is_empty() || report.kernels.iter().any(|kernel| kernel.reason.is_some());
        let is_faulty = report.kernels.iter().any(|kernel| kernel.status == Status::Faulty);
        if is_faulty || self.strict && is_open { Err(Failure::silent()) } else { Ok(()) }
    }

    fn check(
        &self,
        engine: &Engine,
        given: &Given,
        source: &Source,
        module: &Module,
        listing: &Listing,
    ) -> Result<Report, Failure> {
        let analysis =
            engine.analyze(module).map_err(|error| Failure::refused(error.in_file(&source.name)))?;
        let subjects =
            Subject::all(&analysis, &source.ir, module, given, &source.name, self.kernel.as_deref());
        let (subjects, skipped) = subjects.map_err(|error| Failure::unusable(error.in_file(&source.name)))?;

        let mut options = Options::default();
        (options.seed, options.steps, options.ignored) = (self.seed, self.steps, self.ignore.clone());
        (options.lanes, options.same_value, options.unused_reads) =
            (self.lanes, self.same_value, self.unused_reads);
        let checker = Checker::new(&source.ir, module, listing, options);
        let checked: Result<Vec<_>, _> = subjects.iter().map(|subject| checker.check(subject)).collect();
        let mut kernels = checked.map_err(|error| Failure::usage(format!("{}: {error}", source.name)))?;
        let reason = "it has no name or no known processor, or is built with AddressSanitizer";
        kernels.extend(skipped.into_iter().map(|name| Kernel::not_checked(name, reason.into())));
        Ok(Report::new(kernels))
    }

    fn show(&self, report: &Report, input: Input) -> Result<(), Failure> {
        if let Some(log) = &self.sarif {
            files::write(log, format!("{:#}\n", report.to_sarif(input)).as_bytes())?;
        }
        match self.format {
            Format::Json => output::print_json(report),
            Format::Sarif => output::print_json(&report.to_sarif(input)),
            Format::Text => {
                let mut sources = Sources::new(input, &read_source);
                for (kernel, finding) in report.findings() {
                    output::print(
                        output::render(&sources.diagnostic(kernel, finding), io::stdout().is_terminal())
                            + "\n",
                    )?;
                }
                output::say(report.summary())
            }
        }
    }
}

/// The module chooses the path, so it may well name a pipe or a device.
fn read_source(path: &Path) -> Option<String> {
    let text = path.is_file().then(|| files::read_text(path, MAX_SOURCE_BYTES))?.ok()?;
    (text.len() <= MAX_SOURCE_BYTES).then_some(text)
}
