//! `lds-opt verify`.

use crate::Failure;
use crate::files::Source;
use crate::output::{self, Format};
use lds_verify::{Argument, GroupSize, Options, Program, Report, Verdict};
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

/// Fails if a kernel differs, or under `strict` if one was not checked.
pub fn judge(report: &Report, strict: bool) -> Result<(), Failure> {
    let fails = |verdict| verdict == Verdict::Differs || strict && verdict == Verdict::NotChecked;
    if report.kernels.iter().any(|kernel| fails(kernel.verdict)) { Err(Failure::silent()) } else { Ok(()) }
}
