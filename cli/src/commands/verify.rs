//! `lds-opt verify`.

use crate::Failure;
use crate::files::Source;
use crate::output::{self, Format};
use lds_verify::{Argument, GroupSize, Options, Program, Report, Verdict};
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
    seed: u64,
    /// The work-group size; by default, sizes that suit each kernel
    #[arg(long, value_name = "X[,Y[,Z]]")]
    group_size: Option<GroupSize>,
    /// Set a kernel argument, by name or index; repeatable
    #[arg(long, value_name = "[KERNEL:]ARG=VALUE")]
    arg: Vec<Argument>,
    /// The bytes of dynamic LDS; by default, as many as the kernel uses
    #[arg(long, value_name = "BYTES")]
    dynamic_lds: Option<u32>,
    /// How many orders of the waves to try
    #[arg(long, value_name = "N", default_value_t = Options::default().orders)]
    orders: u32,
    /// The most operations in one run
    #[arg(long, value_name = "N", default_value_t = Options::default().steps)]
    steps: u64,
    /// Check only the kernel with this symbol
    #[arg(long, value_name = "K")]
    kernel: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let report = self.verification.compare(&program(&self.before)?, &program(&self.after)?, self.mcpu)?;
        match self.format {
            Format::Text => output::print(report.to_string())?,
            Format::Json => output::print_json(&report)?,
        }
        judge(&report, self.verification.strict)
    }
}

fn program(path: &Path) -> Result<Program, Failure> {
    let source = Source::read(path)?;
    lds_engine::check_triple(&source.ir.triple())
        .map_err(|error| Failure::refused(error.in_file(&source.name)))?;
    Ok(Program::from_module(source.ir.module()))
}

impl VerifyArgs {
    pub fn compare(&self, before: &Program, after: &Program, cpu: Option<String>) -> Result<Report, Failure> {
        let Self { seed, group_size, arg: arguments, dynamic_lds, orders, steps, kernel, .. } = self.clone();
        let options = Options { seed, group_size, arguments, dynamic_lds, orders, steps, kernel, cpu };
        lds_verify::verify(before, after, &options).map_err(|error| Failure::usage(error.to_string()))
    }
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
