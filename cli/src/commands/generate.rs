//! `lds-opt generate`.

use crate::{Cli, Failure, files, output};
use clap::CommandFactory;
use clap_complete::Shell;
use std::path::{Path, PathBuf};

/// Make the man pages, or completions for a shell
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(Debug, clap::Subcommand)]
enum What {
    /// Write a man page for each command
    Man {
        /// The folder to write to, such as ~/.local/share/man/man1
        folder: PathBuf,
    },
    /// Print a shell's completion script
    Completions {
        /// The shell that will read it
        shell: Shell,
    },
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let mut command = Cli::command();
        match self.what {
            What::Man { folder } => {
                let mut command = command.disable_help_subcommand(true);
                command.build();
                write_pages(&command, &folder)
            }
            What::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut command, "lds-opt", &mut script);
                // The generator spells a name with a hyphen in two ways, and bash then completes nothing.
                output::print(String::from_utf8_lossy(&script).replace("lds__subcmd__opt", "lds__opt"))
            }
        }
    }
}

fn write_pages(command: &clap::Command, folder: &Path) -> Result<(), Failure> {
    let man = clap_mangen::Man::new(command.clone()).source(concat!("lds-opt ", env!("CARGO_PKG_VERSION")));
    let mut page = Vec::new();
    std::fs::create_dir_all(folder)
        .and_then(|()| man.render(&mut page))
        .map_err(|error| Failure::usage(format!("cannot write to {}: {error}", folder.display())))?;
    files::write(&folder.join(man.get_filename()), &page)?;
    command.get_subcommands().filter(|sub| !sub.is_hide_set()).try_for_each(|sub| write_pages(sub, folder))
}
