//! Results go to stdout, diagnostics to stderr.

use crate::Failure;
use miette::{Diagnostic, GraphicalReportHandler, GraphicalTheme};
use serde::Serialize;
use std::io::{self, ErrorKind, IsTerminal, Write};

/// The version of the JSON that commands print.
pub const JSON_VERSION: u32 = 1;

/// How to print results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people.
    #[default]
    Text,
    /// For programs.
    Json,
}

/// Writes to stdout. A reader that has seen enough and closed the pipe is no error.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::usage(format!("cannot write to stdout: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a value to stdout as JSON.
pub fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    print(serde_json::to_string_pretty(value).map_err(|error| Failure::usage(error.to_string()))? + "\n")
}

/// Writes to stderr. If that fails, there is nowhere to say so.
pub fn remark(text: impl AsRef<str>) {
    let _ = io::stderr().write_all(text.as_ref().as_bytes());
}

/// Writes a diagnostic to stderr.
pub fn diagnose(diagnostic: &dyn Diagnostic) {
    remark(render(diagnostic, io::stderr().is_terminal()));
}

/// A diagnostic as text. Lines are not wrapped, so that names and figures can be searched for.
pub fn render(diagnostic: &dyn Diagnostic, for_terminal: bool) -> String {
    let is_coloured = for_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let theme = if is_coloured { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let mut text = String::new();
    match GraphicalReportHandler::new_themed(theme)
        .with_links(false)
        .with_wrap_lines(false)
        .render_report(&mut text, diagnostic)
    {
        Ok(()) => text,
        Err(_) => format!("{diagnostic}\n"),
    }
}
