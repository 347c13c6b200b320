//! Results go to stdout, diagnostics to stderr.

use crate::Failure;
use miette::{Diagnostic, GraphicalReportHandler, GraphicalTheme, Severity};
use serde::Serialize;
use std::fmt::Display;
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

/// Writes text for people to stdout. It may hold names from the input.
pub fn say(text: impl AsRef<str>) -> Result<(), Failure> {
    print(escaped_text(text.as_ref()))
}

/// Text with the characters spelled out that could steer a terminal.
pub fn escaped_text(text: &str) -> String {
    escaped(text, char::escape_default)
}

/// Writes a value to stdout as JSON.
pub fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    print(json(&serde_json::to_string_pretty(value).map_err(|error| Failure::usage(error.to_string()))?))
}

/// Writes text for people to stderr.
pub fn remark(text: impl AsRef<str>) {
    write_error(&escaped_text(text.as_ref()));
}

/// If that fails, there is nowhere to say so.
fn write_error(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Whether a character can steer a terminal, or turn the text round.
fn is_steering(character: char) -> bool {
    character.is_control() && !matches!(character, '\n' | '\t')
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escaped<E: Display>(text: &str, escape: impl Fn(char) -> E) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_steering(character) { shown += &escape(character).to_string() } else { shown.push(character) }
    }
    shown
}

/// JSON itself lets some of those characters stand in strings.
fn json(text: &str) -> String {
    escaped(text, |character| format!("\\u{:04x}", u32::from(character))) + "\n"
}

/// Writes a diagnostic to stderr.
pub fn diagnose(diagnostic: &dyn Diagnostic) {
    write_error(&message(diagnostic, io::stderr().is_terminal()));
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
    json(&object.to_string())
}

/// A diagnostic as text. Lines are not wrapped, so that names and figures can be searched for.
pub fn render(diagnostic: &dyn Diagnostic, for_terminal: bool) -> String {
    let is_coloured = for_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let plain = render_with(diagnostic, GraphicalTheme::unicode_nocolor());
    // Colours are control characters too, so a text that needs escaping goes without.
    match is_coloured && !plain.contains(is_steering) {
        true => render_with(diagnostic, GraphicalTheme::unicode()),
        false => escaped_text(&plain),
    }
}

fn render_with(diagnostic: &dyn Diagnostic, theme: GraphicalTheme) -> String {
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
