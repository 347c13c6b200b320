//! Modules as they are read, and the arguments that say how.

use crate::{Failure, files, guard, output};
use lds_engine::launch::Given;
use lds_engine::{Diagnosis, Ir, Listing, Module, ReadError, ReadErrorKind, Reading, Release};
use miette::{LabeledSpan, MietteDiagnostic, NamedSource, Report};
use std::path::Path;

/// Syntax errors in lines longer than this are shown without the line.
const LONGEST_SHOWN_LINE: usize = 2000;

/// What an input may not say of itself.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// The triple of a module that has none; by default amdgcn-amd-amdhsa, if it has AMDGPU kernels
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// What to call stdin in messages, and when its launches are looked up
    #[arg(long, value_name = "NAME", default_value = "<stdin>")]
    stdin_name: String,
}

/// A module with the bytes that it was read from.
pub struct Source {
    /// The file's name, for messages.
    pub name: String,
    /// For a bundle or an object, those of the module in it.
    pub bytes: Vec<u8>,
    pub ir: Ir,
}

impl InputArgs {
    /// `release` is the one that the result is written for.
    pub fn reading(&self, release: Option<Release>) -> Reading {
        let mut reading = Reading::default();
        (reading.triple, reading.release) = (self.mtriple.clone(), release);
        reading
    }

    /// Reads a module from a file, or from stdin for `-`. Of several in one file, it takes the one for `cpu`.
    pub fn read(&self, path: &Path, cpu: Option<&str>, release: Option<Release>) -> Result<Source, Failure> {
        let name = if files::is_standard_stream(path) {
            self.stdin_name.clone()
        } else {
            path.display().to_string()
        };
        let whole =
            files::read(path).map_err(|error| Failure::usage(format!("cannot read {name}: {error}")))?;
        let packed = lds_engine::unpack(&whole, cpu).map_err(|error| {
            Failure::unusable(
                MietteDiagnostic::new(format!("{name}: {error}"))
                    .with_code("lds::input")
                    .with_help(error.help()),
            )
        })?;
        let bytes = packed.unwrap_or(whole);
        let ir = guard::reading(&name, bytes.len(), || Ir::parse_as(&name, &bytes, &self.reading(release)));
        let ir = ir.map_err(|error| unreadable(&error, &bytes))?;
        Ok(Source { name, bytes, ir })
    }
}

impl Source {
    /// Where things stand in the user's own text, or else in the printed module.
    pub fn listing(&self, module: &Module) -> Listing {
        let text = std::str::from_utf8(&self.bytes).ok().filter(|_| !lds_engine::is_bitcode(&self.bytes));
        text.and_then(|text| Listing::of_text(text, module)).unwrap_or_else(|| self.ir.listing())
    }

    /// The module as plain data, with its launches. It prints the warnings about those.
    pub fn launched(&self, given: &Given) -> Result<Module, Failure> {
        let (module, warnings) = given.read(&self.ir, &self.name).map_err(|error| self.refused(error))?;
        self.warn(&warnings);
        Ok(module)
    }

    pub fn warn<'w>(&self, warnings: impl IntoIterator<Item = &'w Diagnosis>) {
        warnings.into_iter().for_each(|warning| output::diagnose(&warning.clone().in_file(&self.name)));
    }

    pub fn refused(&self, error: Diagnosis) -> Failure {
        Failure::refused(error.in_file(&self.name))
    }
}

fn unreadable(error: &ReadError, bytes: &[u8]) -> Failure {
    let diagnostic = MietteDiagnostic::new(error.to_string()).with_code("lds::input").with_help(error.help());
    let report = match (&error.kind, std::str::from_utf8(bytes)) {
        (&ReadErrorKind::Syntax { offset, .. }, Ok(text))
            if text.lines().all(|line| line.len() <= LONGEST_SHOWN_LINE) =>
        {
            Report::new(
                diagnostic.with_label(LabeledSpan::at_offset(text.floor_char_boundary(offset), "here")),
            )
            .with_source_code(NamedSource::new(&error.name, text.to_owned()))
        }
        _ => Report::new(diagnostic),
    };
    Failure { code: 2, diagnostics: vec![report.into()] }
}
