//! Rule files and places in them.

use miette::{NamedSource, SourceSpan};
use std::sync::Arc;

/// A range of bytes in one of the [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub(crate) fn new(file: u32, start: usize, end: usize) -> Self {
        Self { file, start: start as u32, end: end as u32 }
    }

    /// The least span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// Its start, for a label on something too long to show.
    pub(crate) fn beginning(self) -> Span {
        Span { end: self.start, ..self }
    }
}

/// The text without a byte order mark, and with plain line ends. Spans count bytes of this text.
pub fn normalize(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

impl From<Span> for SourceSpan {
    fn from(span: Span) -> Self {
        (span.start as usize..span.end as usize).into()
    }
}

/// The text of every file that was loaded.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<(String, Arc<str>)>,
}

impl Sources {
    /// Adds a file, and gives the number that its spans carry.
    pub fn add(&mut self, name: String, text: Arc<str>) -> u32 {
        self.files.push((name, text));
        self.files.len() as u32 - 1
    }

    /// The name and text of each file.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(name, text)| (name.as_str(), &**text))
    }

    /// The file of `span`, for a diagnostic.
    pub fn named(&self, span: Span) -> NamedSource<Arc<str>> {
        let (name, text) = &self.files[span.file as usize];
        NamedSource::new(name, text.clone())
    }

    /// The text that `span` covers.
    pub fn text(&self, span: Span) -> &str {
        self.files[span.file as usize].1.get(span.start as usize..span.end as usize).unwrap_or("")
    }

    /// The file name, line and column at which `span` starts, counted from 1.
    pub fn position(&self, span: Span) -> (&str, usize, usize) {
        let (name, text) = &self.files[span.file as usize];
        let before = text.get(..span.start as usize).unwrap_or("");
        let line = before.rsplit('\n').next().unwrap_or("");
        (name, before.matches('\n').count() + 1, line.chars().count() + 1)
    }
}
