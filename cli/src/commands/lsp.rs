//! `lds-opt lsp`.

use crate::{Failure, setup};

/// Serve an editor: diagnostics, hover, completion, definitions and formatting for rule files
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Accepted for clients that pass it; there is no other transport
    #[arg(long)]
    stdio: bool,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        // The protocol asks for the exit code 1.
        let stopped =
            |error| Failure { code: 1, ..Failure::usage(format!("the language server stopped: {error}")) };
        lds_lsp::serve(&setup::disk()).map_err(stopped)
    }
}
