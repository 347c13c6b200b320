//! `lds-opt verify`.

use crate::Failure;
use crate::launch::LaunchArgs;
use crate::output::{self, Format};
use crate::source::{InputArgs, Source};
use lds_engine::launch::Given;
use lds_launch::names::Spellings;
use lds_launch::{DynamicLds, Launch};
use lds_verify::{Argument, GroupSize, Options, OptionsError, Program, Report, Verdict};
use miette::{MietteDiagnostic, Severity};
use std::path::{Path, PathBuf};

/// Run each kernel of two modules in an interpreter, and compare what they write
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The module before a rewrite
    before: PathBuf,
    /// The module after it, whoever lowered it
    after: PathBuf,
    /// The processor of kernels that have no `target-cpu`
    #[arg(long, value_name = "CPU")]
    mcpu: Option<String>,
    /// How to print the verdicts
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    verification: VerifyArgs,
    #[command(flatten)]
    launch: LaunchArgs,
    #[command(flatten)]
    source: InputArgs,
}

/// How kernels are run.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Verification")]
pub struct VerifyArgs {
    /// Fail if a kernel cannot be checked
    #[arg(long)]
    pub strict: bool,
    /// Decides the arguments, global memory and the orders of the waves
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    pub seed: u64,
    /// How many orders of the waves to try
    #[arg(long, value_name = "N", default_value_t = Options::default().orders)]
    orders: u32,
    /// The most operations in one run
    #[arg(long, value_name = "N", default_value_t = Options::default().steps)]
    pub steps: u64,
    /// Check only the kernel with this symbol
    #[arg(long, value_name = "K")]
    kernel: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let (given, before) = (self.launch.given()?, self.read(&self.before)?);
        let programs =
            [&before, &self.read(&self.after)?].map(|source| Program::from_module(source.ir.module()));
        if self.launch.has_file() {
            before.launched(&given)?;
        }
        let launched = Launched { args: &self.launch, given: &given, path: &before.name };
        let report = self.verification.compare(&programs[0], &programs[1], self.mcpu, launched)?;
        match self.format {
            Format::Text => output::say(report.to_string())?,
            Format::Json => output::print_json(&report)?,
        }
        judge(&report, self.verification.strict)
    }

    fn read(&self, path: &Path) -> Result<Source, Failure> {
        let source = self.source.read(path, self.mcpu.as_deref(), None)?;
        lds_engine::check_triple(&source.ir.triple()).map_err(|error| source.refused(error))?;
        Ok(source)
    }
}

/// The launches of the module at `path`.
#[derive(Clone, Copy)]
pub struct Launched<'a> {
    pub args: &'a LaunchArgs,
    pub given: &'a Given,
    pub path: &'a str,
}

impl VerifyArgs {
    pub fn compare(
        &self,
        before: &Program,
        after: &Program,
        cpu: Option<String>,
        launched: Launched,
    ) -> Result<Report, Failure> {
        let Self { seed, orders, steps, kernel, .. } = self.clone();
        let options = Options { seed, orders, steps, kernel, cpu, ..Options::default() };
        let report = match launched.args.has_file() {
            true => kernel_by_kernel(before, after, &options, launched),
            false => lds_verify::verify(before, after, &with_flags(options, before, launched.args)),
        };
        report.map_err(|error| Failure::usage(error.to_string()))
    }
}

/// The flags hold for all kernels alike, and one that suits none is an error.
fn with_flags(options: Options, before: &Program, args: &LaunchArgs) -> Options {
    let (flags, mut arguments) = (args.flags(), Vec::new());
    for given in &flags.arguments {
        let is_named =
            |symbol: &&str| given.kernel.as_ref().is_some_and(|name| Spellings::of(symbol).is_named(name));
        let symbols: Vec<_> =
            before.kernel_names().filter(is_named).map(|symbol| Some(symbol.to_owned())).collect();
        let kernels = if symbols.is_empty() { vec![given.kernel.clone()] } else { symbols };
        arguments.extend(kernels.into_iter().map(|kernel| argument(kernel, &given.argument)));
    }
    let group_size = flags.group_size.map(|size| GroupSize(size.extents()));
    Options { group_size, dynamic_lds: flags.dynamic_lds.and_then(|lds| lds.bytes(0)), arguments, ..options }
}

fn argument(kernel: Option<String>, given: &lds_launch::Argument) -> Argument {
    Argument { kernel, parameter: given.parameter.clone(), value: given.value.clone() }
}

fn kernel_by_kernel(
    before: &Program,
    after: &Program,
    options: &Options,
    launched: Launched,
) -> Result<Report, OptionsError> {
    let mut report = Report { version: output::JSON_VERSION, kernels: Vec::new() };
    for symbol in
        options.kernel.as_deref().map_or_else(|| before.kernel_names().collect(), |symbol| vec![symbol])
    {
        let Launch { group_size, dynamic_lds, arguments, .. } =
            launched.given.launches.of(launched.path, symbol);
        let mut options = Options {
            kernel: Some(symbol.into()),
            group_size: group_size.map(|size| GroupSize(size.value.extents())),
            // A trace's total does not say how much of it is dynamic.
            dynamic_lds: dynamic_lds
                .and_then(|lds| if let DynamicLds::Bytes(bytes) = lds.value { Some(bytes) } else { None }),
            arguments: arguments.iter().map(|given| argument(None, &given.value)).collect(),
            ..options.clone()
        };
        report.kernels.extend(loop {
            match lds_verify::verify(before, after, &options) {
                // An entry for many kernels may name a parameter that only some have.
                Err(OptionsError::UnknownParameter(name)) => {
                    options.arguments.retain(|it| it.parameter != name)
                }
                result => break result?.kernels,
            }
        });
    }
    Ok(report)
}

/// A rewrite that goes ahead must not look verified where it is not.
pub fn warn_of_gaps(report: &Report, input: &str) {
    for kernel in &report.kernels {
        let (name, fault) = (&kernel.name, kernel.input_faults().next());
        let message = match (kernel.verdict, fault) {
            (Verdict::NotChecked, Some(_)) => {
                format!("nothing was checked for `{name}`, as the input is at fault")
            }
            (Verdict::NotChecked, None) => format!("nothing was checked for `{name}`"),
            (Verdict::Same, Some(_)) => {
                format!("the input is at fault in `{name}`, so nothing was checked that depends on the fault")
            }
            _ => continue,
        };
        let mut warning =
            MietteDiagnostic::new(format!("{input}: {message}")).with_severity(Severity::Warning);
        warning.help = fault.or(kernel.reason.as_deref()).map(String::from);
        output::diagnose(&warning);
    }
}

/// Fails if a kernel differs, or under `strict` if one was not checked.
pub fn judge(report: &Report, strict: bool) -> Result<(), Failure> {
    let fails = |verdict| verdict == Verdict::Differs || strict && verdict == Verdict::NotChecked;
    if report.kernels.iter().any(|kernel| fails(kernel.verdict)) { Err(Failure::silent()) } else { Ok(()) }
}
