//! Findings as diagnostics that point into the source, or else into the module's text.

use super::Input;
use crate::report::{Finding, Kernel, Place, SourceLine};
use indexmap::IndexMap;
use itertools::Itertools;
use lds_table::printable;
use miette::{Diagnostic, LabeledSpan, NamedSource, Severity, SourceCode};
use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A longer line is named, and not shown.
const LONGEST_SHOWN_LINE: usize = 2000;

/// The texts that diagnostics quote.
pub struct Sources<'a> {
    input: Input<'a>,
    module: Arc<String>,
    read: &'a dyn Fn(&Path) -> Option<String>,
    files: HashMap<PathBuf, Option<Arc<String>>>,
}

/// The labels in one text.
struct Excerpt {
    text: Arc<String>,
    labels: IndexMap<Range<usize>, Vec<String>>,
}

impl<'a> Sources<'a> {
    /// `read` gives the text of a file that the debug information names, if it can be read.
    pub fn new(input: Input<'a>, read: &'a dyn Fn(&Path) -> Option<String>) -> Self {
        Self { input, module: harmless(input.text), read, files: HashMap::new() }
    }

    /// A finding of `kernel`, ready to be rendered.
    pub fn diagnostic(&mut self, kernel: &Kernel, finding: &Finding) -> impl Diagnostic + use<> {
        let (mut excerpts, mut unquoted) = (IndexMap::<String, Excerpt>::new(), Vec::new());
        for place in &finding.places {
            let quoted = place.source.as_ref().and_then(|source| self.in_source(source));
            let label = match &place.source {
                Some(source) if quoted.is_none() => {
                    format!("{}:{}: {}", source.file, source.line, place.label)
                }
                _ => place.label.clone(),
            };
            match quoted.or_else(|| self.in_module(place)) {
                Some((name, text, span)) => {
                    let excerpt = excerpts.entry(name).or_insert(Excerpt { text, labels: IndexMap::new() });
                    excerpt.labels.entry(span).or_default().push(printable(&label));
                }
                None => unquoted.push(format!("{label}: `{}` in @{}", place.instruction, place.function)),
            }
        }
        let mut parts = excerpts.into_iter().map(Part::quoting);
        let help = unquoted.into_iter().chain(finding.advice()).map(|line| printable(&line)).join("\n");
        Part {
            message: printable(&finding.title(kernel)),
            code: Some(format!("lds::{}", finding.kind)),
            help: Some(help),
            ..parts.next().unwrap_or_default().with_related(parts.collect())
        }
    }

    fn in_source(&mut self, source: &SourceLine) -> Option<(String, Arc<String>, Range<usize>)> {
        let path = Path::new(&source.directory).join(&source.file);
        let read = |path: &PathBuf| Some(harmless(&(self.read)(path)?));
        let text = self.files.entry(path).or_insert_with_key(read).clone()?;
        let mut lines = text.split_inclusive('\n');
        let start: usize = lines.by_ref().take(source.line.checked_sub(1)? as usize).map(str::len).sum();
        let line = lines.next()?.trim_end();
        let span = token(line, source.column as usize).filter(|_| line.len() <= LONGEST_SHOWN_LINE)?;
        Some((source.file.clone(), text.clone(), start + span.start..start + span.end))
    }

    fn in_module(&self, place: &Place) -> Option<(String, Arc<String>, Range<usize>)> {
        let span = place.span.clone().filter(|span| span.len() <= LONGEST_SHOWN_LINE)?;
        let name = format!("{}{}", self.input.name, if self.input.is_text { "" } else { " (disassembled)" });
        Some((name, self.module.clone(), span))
    }
}

/// The word or sign at a column, or the whole line if the column is not in it.
fn token(line: &str, column: usize) -> Option<Range<usize>> {
    let Some((start, rest)) =
        column.checked_sub(1).and_then(|at| Some((at, line.get(at..)?))).filter(|it| !it.1.is_empty())
    else {
        return Some(line.len() - line.trim_start().len()..line.len()).filter(|span| !span.is_empty());
    };
    let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
    Some(start..start + word.max(rest.chars().next()?.len_utf8()))
}

/// The text with the same offsets, but without characters that would steer a terminal.
fn harmless(text: &str) -> Arc<String> {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\r' | '\t' => shown.push(character),
            _ if character.is_control() => shown.extend(std::iter::repeat_n('?', character.len_utf8())),
            _ => shown.push(character),
        }
    }
    Arc::new(shown)
}

/// A diagnostic quotes one file, so the labels in other files become related ones.
#[derive(Debug, Default)]
struct Part {
    message: String,
    code: Option<String>,
    help: Option<String>,
    source: Option<NamedSource<Arc<String>>>,
    labels: Vec<LabeledSpan>,
    related: Vec<Part>,
}

impl Part {
    fn quoting((name, Excerpt { text, labels }): (String, Excerpt)) -> Self {
        let label = |(index, (span, labels)): (usize, (Range<usize>, Vec<String>))| match index {
            0 => LabeledSpan::new_primary_with_span(Some(labels.join("; ")), span),
            _ => LabeledSpan::at(span, labels.join("; ")),
        };
        Self {
            message: format!("and in {}", printable(&name)),
            source: Some(NamedSource::new(printable(&name), text)),
            labels: labels.into_iter().enumerate().map(label).collect(),
            ..Self::default()
        }
    }

    fn with_related(self, related: Vec<Part>) -> Self {
        Self { related, ..self }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Part {}

impl Diagnostic for Part {
    fn code(&self) -> Option<Box<dyn fmt::Display + '_>> {
        self.code.as_ref().map(|code| Box::new(code) as _)
    }

    fn severity(&self) -> Option<Severity> {
        self.code.is_none().then_some(Severity::Advice)
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        self.help.as_ref().map(|help| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.source.as_ref().map(|source| source as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn Diagnostic> + '_>> {
        (!self.related.is_empty())
            .then(|| Box::new(self.related.iter().map(|part| part as &dyn Diagnostic)) as _)
    }
}
