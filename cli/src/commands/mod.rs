//! The commands, one to a file.

mod batch;
mod cc;
mod check;
mod compare;
mod explain;
mod facts;
mod fingerprint;
mod fmt;
mod generate;
mod lsp;
mod new;
mod profile;
mod query;
mod races;
mod report;
mod rewrite;
mod rules;
mod test;
mod verify;
mod worker;

use crate::Failure;
use crate::output::{self, Format};

/// Lowers and rewrites LDS (shared memory) in AMDGPU LLVM IR, by rules.
#[derive(Debug, clap::Parser)]
#[command(name = "lds-opt", version = version(), after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// With `json`, each diagnostic on stderr is one line of JSON
    #[arg(long, value_enum, default_value_t, global = true, help_heading = "Messages")]
    message_format: Format,
}

const EXIT_CODES: &str = "Exit codes: 0 done; 1 the module cannot be rewritten, or a check, test or verification \
failed; 2 wrong usage, or an unreadable input or rule file.";

#[derive(Debug, clap::Subcommand)]
enum Command {
    Rewrite(rewrite::Args),
    Cc(cc::Args),
    Explain(explain::Args),
    Report(report::Args),
    Profile(profile::Args),
    Races(races::Args),
    Verify(verify::Args),
    Batch(batch::Args),
    Compare(compare::Args),
    Check(check::Args),
    Test(test::Args),
    Fmt(fmt::Args),
    Lsp(lsp::Args),
    New(new::Args),
    Rules(rules::Args),
    Facts(facts::Args),
    Query(query::Args),
    Fingerprint(fingerprint::Args),
    Generate(generate::Args),
    #[command(hide = true)]
    Worker(worker::Args),
}

impl Cli {
    pub(crate) fn run(self) -> Result<(), Failure> {
        output::set_message_format(self.message_format);
        match self.command {
            Command::Cc(args) => args.run(),
            Command::Fingerprint(args) => args.run(),
            Command::Rewrite(args) => args.run(),
            Command::Verify(args) => args.run(),
            Command::Explain(args) => args.run(),
            Command::Report(args) => args.run(),
            Command::Profile(args) => args.run(),
            Command::Races(args) => args.run(),
            Command::Batch(args) => args.run(),
            Command::Compare(args) => args.run(),
            Command::Generate(args) => args.run(),
            Command::Worker(args) => args.run(),
            Command::Fmt(args) => args.run(),
            Command::Lsp(args) => args.run(),
            Command::New(args) => args.run(),
            Command::Facts(args) => args.run(),
            Command::Query(args) => args.run(),
            Command::Check(args) => args.run(),
            Command::Test(args) => args.run(),
            Command::Rules(args) => args.run(),
        }
    }
}

fn version() -> &'static str {
    format!("{} (LLVM {})", env!("CARGO_PKG_VERSION"), lds_engine::llvm_version()).leak()
}
