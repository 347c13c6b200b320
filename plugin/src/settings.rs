//! The options of `lds-opt rewrite`, as a compiler hands them over.

use clap::Parser;
use lds_engine::Engine;
use lds_engine::launch::Given;
use lds_opt::Failure;
use lds_opt::launch::LaunchArgs;
use lds_opt::setup::RewriteArgs;

/// What the compiler asks for.
pub struct Settings {
    /// Options as a shell would take them: `--rules table --param max_bytes=32`.
    pub flags: String,
    /// Options as a pass pipeline has them: `rules=table;param=max_bytes=32`.
    pub parameters: String,
    /// The compiler's processor, or nothing.
    pub cpu: String,
    /// Whether anyone listens to remarks.
    pub wants_remarks: bool,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true, args_override_self = true)]
struct Args {
    #[command(flatten)]
    engine: RewriteArgs,
    #[command(flatten)]
    launch: LaunchArgs,
    #[arg(long, value_parser = ["over-budget"])]
    deny: Option<String>,
}

/// The settings, checked and loaded.
pub struct Setup {
    pub args: RewriteArgs,
    pub engine: Engine,
    pub launches: Given,
    pub denies_over_budget: bool,
}

impl Settings {
    pub fn load(&self) -> Result<Setup, Failure> {
        let flags = shlex::split(&self.flags)
            .ok_or_else(|| Failure::usage(format!("a quotation is not closed in `{}`", self.flags)))?;
        let parameters = self.parameters.split(';').filter(|text| !text.is_empty());
        let words = flags.into_iter().chain(parameters.map(|text| format!("--{text}")));
        let args = Args::try_parse_from(words).map_err(|error| wrong_usage(&error))?;
        let mut engine = args.engine.engine()?;
        if engine.options.cpu.is_none() && !self.cpu.is_empty() {
            engine.options.cpu = Some(self.cpu.clone());
        }
        Ok(Setup {
            engine,
            launches: args.engine.given(&args.launch)?,
            denies_over_budget: args.deny.is_some(),
            args: args.engine,
        })
    }
}

/// Keeps the cause and the tips. The usage line would be that of a command that does not exist.
fn wrong_usage(error: &clap::Error) -> Failure {
    let text = error.to_string();
    let lines = text.trim_start_matches("error: ").lines().take_while(|line| !line.starts_with("Usage:"));
    Failure::usage_with_help(
        lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"),
        "`lds-opt rewrite --help` lists the options under \"Rules and cost\" and \"Launch\"",
    )
}
