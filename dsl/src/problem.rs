//! Errors and warnings about rule files.

use crate::limits;
use crate::source::{Sources, Span};
use miette::{Diagnostic, LabeledSpan, NamedSource, Severity, SourceCode};
use std::fmt::{self, Display};
use std::sync::Arc;

/// The kind of a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case", prefix = "rules::")]
pub enum Code {
    /// A file or set that was asked for cannot be read.
    Unreadable,
    Syntax,
    Version,
    Limit,
    Import,
    UnknownName,
    Duplicate,
    Type,
    Pattern,
    /// Something stands where it cannot.
    Misplaced,
    Recursion,
    /// Constants overflow or divide by zero, or an `equal` is false or could not be tested.
    Arithmetic,
    Parameter,
    Test,
    /// A file has no spelling in the form that was asked for.
    Format,
    Unused,
    NeverFires,
    NoEffect,
}

/// An error or a warning.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", self.0.message)]
pub struct Problem(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    code: Code,
    message: String,
    help: Option<String>,
    /// The first is the problem's own place.
    labels: Vec<(Span, String)>,
    source: Option<NamedSource<Arc<str>>>,
    /// Labels in other files, each as a note.
    notes: Vec<Problem>,
    is_note: bool,
    is_warning: bool,
}

impl Problem {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        let (message, labels, notes) = (message.into(), Vec::new(), Vec::new());
        let (is_note, is_warning) = (false, matches!(code, Code::Unused | Code::NeverFires | Code::NoEffect));
        Self(Box::new(Details {
            code,
            message,
            help: None,
            labels,
            source: None,
            notes,
            is_note,
            is_warning,
        }))
    }

    pub(crate) fn into_warning(mut self) -> Self {
        self.0.is_warning = true;
        self
    }

    pub(crate) fn at(mut self, span: Span, label: impl Into<String>) -> Self {
        self.0.labels.push((span, label.into()));
        self
    }

    pub(crate) fn advise(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Offers the candidate nearest to `name`, in place of any other advice, if one is near.
    pub(crate) fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(name, candidates) {
            Some(near) => self.advise(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    /// Attaches the text that the labels point into.
    fn locate(mut self, sources: &Sources) -> Self {
        let Some(own) = self.span() else { return self };
        self.0.source = Some(sources.named(own));
        for (span, label) in self.0.labels.iter().filter(|(span, _)| span.file != own.file) {
            let mut note = Problem::new(self.0.code, label).at(*span, "here").locate(sources);
            note.0.is_note = true;
            self.0.notes.push(note);
        }
        self
    }

    /// What kind of problem it is.
    pub fn kind(&self) -> Code {
        self.0.code
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about it.
    pub fn advice(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// Where it is, if in a file.
    pub fn span(&self) -> Option<Span> {
        self.0.labels.first().map(|label| label.0)
    }

    /// Every place that it points at, its own first.
    pub fn places(&self) -> &[(Span, String)] {
        &self.0.labels
    }

    /// The rules can be used in spite of it.
    pub fn is_warning(&self) -> bool {
        self.0.is_warning
    }
}

impl Diagnostic for Problem {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        (!self.0.is_note).then(|| Box::new(self.0.code) as _)
    }

    fn severity(&self) -> Option<Severity> {
        Some(match (self.0.is_note, self.is_warning()) {
            (true, _) => Severity::Advice,
            (_, true) => Severity::Warning,
            _ => Severity::Error,
        })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.advice().map(|help| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.0.source.as_ref().map(|source| source as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let own = self.span()?;
        let here = self.0.labels.iter().filter(move |(span, _)| span.file == own.file);
        Some(Box::new(here.map(move |(span, text)| match *span == own {
            true => LabeledSpan::new_primary_with_span(Some(text.clone()), *span),
            false => LabeledSpan::new_with_span(Some(text.clone()), *span),
        })))
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn Diagnostic> + '_>> {
        Some(Box::new(self.0.notes.iter().map(|note| note as _)))
    }
}

/// All that is wrong with some rule files, in the order of the text. As a diagnostic it is the first
/// error, with the other errors related to it.
#[derive(Clone, Debug, Default)]
pub struct Problems {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

impl Problems {
    pub(crate) fn new(mut found: Vec<Problem>, sources: &Sources) -> Self {
        found.sort_by_key(Problem::span);
        // A narrowing is checked once for each rule, and a YAML alias once for each use.
        found.dedup_by(|a, b| a.span() == b.span() && a.message() == b.message());
        let (warnings, errors) = found.into_iter().partition(Problem::is_warning);
        let locate = |list: Vec<Problem>| {
            list.into_iter().take(limits::PROBLEMS).map(|problem| problem.locate(sources)).collect()
        };
        Self { errors: locate(errors), warnings: locate(warnings) }
    }

    /// The errors, then the warnings.
    pub fn iter(&self) -> impl Iterator<Item = &Problem> {
        self.errors.iter().chain(&self.warnings)
    }

    /// A file or set that was asked for could not be read at all.
    pub fn is_unreadable(&self) -> bool {
        self.errors.iter().any(|error| error.kind() == Code::Unreadable)
    }
}

impl Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.errors.first().map_or("no errors", Problem::message))
    }
}

impl std::error::Error for Problems {}

impl Diagnostic for Problems {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        self.errors.first()?.code()
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.errors.first()?.help()
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.errors.first()?.source_code()
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        self.errors.first()?.labels()
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn Diagnostic> + '_>> {
        let (first, others) = self.errors.split_first()?;
        Some(Box::new(first.0.notes.iter().chain(others).map(|problem| problem as _)))
    }
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 80;
    let tolerance = (name.len() + 1) / 3;
    let lower = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|other| {
            *other != name && name.len() <= LONGEST && other.len().abs_diff(name.len()) <= tolerance
        })
        .map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other))
        .filter(|(distance, _)| *distance <= tolerance)
        .min()
        .map(|(_, other)| other)
}

/// `a`, `a or b`, `a, b or c`.
pub(crate) fn one_of<T: AsRef<str>>(choices: impl IntoIterator<Item = T>) -> String {
    let mut choices: Vec<String> = choices.into_iter().map(|choice| choice.as_ref().to_owned()).collect();
    let last = choices.pop().unwrap_or_default();
    if choices.is_empty() { last } else { format!("{} or {last}", choices.join(", ")) }
}

/// The same, with each choice quoted as code.
pub(crate) fn one_of_quoted<T: Display>(choices: impl IntoIterator<Item = T>) -> String {
    one_of(choices.into_iter().map(|choice| format!("`{choice}`")))
}
