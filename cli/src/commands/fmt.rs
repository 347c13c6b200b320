//! `lds-opt fmt`.

use crate::{Failure, files, output, setup};
use lds_dsl::{Form, Root};
use std::path::Path;

/// Lay out rule files in place, or print them in the other form
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Rule files; with --to, also the names of shipped sets
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    /// Change nothing, and fail if a file is not laid out
    #[arg(long, conflicts_with = "to")]
    check: bool,
    /// Print the file in this form, and leave it as it is
    #[arg(long, value_enum)]
    to: Option<To>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum To {
    Ldsr,
    Yaml,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        // All are laid out before any is written, so that an error leaves every file as it was.
        let results = self.files.iter().map(|name| self.lay_out(name)).collect::<Result<Vec<_>, _>>()?;
        let mut is_tidy = true;
        for (name, (before, after)) in self.files.iter().zip(results) {
            if self.to.is_some() {
                output::print(after)?;
            } else if before != after && self.check {
                is_tidy = false;
                output::say(format!("{name} is not laid out; `lds-opt fmt` would change it\n"))?;
            } else if before != after {
                files::write_over(Path::new(name), after.as_bytes())?;
            }
        }
        if is_tidy { Ok(()) } else { Err(Failure::silent()) }
    }

    fn lay_out(&self, name: &str) -> Result<(String, String), Failure> {
        let shipped = lds_rules::rule_set(name)
            .filter(|_| self.to.is_some() && matches!(setup::root(name), Root::Shipped(_)));
        let text = match shipped {
            Some(text) => text.to_owned(),
            None => files::read_text(Path::new(name), lds_dsl::limits::FILE_BYTES)
                .map_err(|error| Failure::usage(format!("cannot read {name}: {error}")))?,
        };
        let form = match self.to {
            Some(To::Ldsr) => Form::Ldsr,
            Some(To::Yaml) => Form::Yaml,
            None => Form::of(name),
        };
        let laid_out = lds_dsl::format(name, &text, form)?;
        Ok((text, laid_out))
    }
}
