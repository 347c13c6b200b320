//! Results go to stdout, diagnostics to stderr.

use crate::Failure;
use miette::{Diagnostic, GraphicalReportHandler, GraphicalTheme, Severity};
use serde::Serialize;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::OnceLock;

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

static MESSAGE_FORMAT: OnceLock<Format> = OnceLock::new();

/// Decides how diagnostics are written from now on.
pub fn set_message_format(format: Format) {
    MESSAGE_FORMAT.get_or_init(|| format);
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
    remark(message(diagnostic, io::stderr().is_terminal()));
}

/// A diagnostic as it goes to stderr: rendered, or as one line of JSON.
pub fn message(diagnostic: &dyn Diagnostic, for_terminal: bool) -> String {
    if MESSAGE_FORMAT.get() != Some(&Format::Json) {
        return render(diagnostic, for_terminal);
    }
    let severity = match diagnostic.severity().unwrap_or_default() {
        Severity::Advice => "note",
        Severity::Warning => "warning",
        Severity::Error => "error",
    };
    let object = serde_json::json!({
        "version": JSON_VERSION,
        "severity": severity,
        "code": diagnostic.code().map(|code| code.to_string()),
        "message": diagnostic.to_string(),
        "help": diagnostic.help().map(|help| help.to_string()),
        "rendered": render(diagnostic, false),
    });
    format!("{object}\n")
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
