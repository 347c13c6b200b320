//! Places in a launch file, and errors that point at them.

use miette::{Diagnostic, LabeledSpan, NamedSource, SourceCode, SourceSpan};
use std::fmt::{self, Debug, Display};
use std::ops::Range;
use std::sync::Arc;

/// The name and text of a file, which all places in it share.
#[derive(Clone)]
pub(crate) struct Source(Arc<NamedSource<String>>);

impl Source {
    /// Drops a byte order mark, and makes line ends plain.
    pub fn new(name: &str, mut text: String) -> Self {
        if text.contains(['\r', '\u{feff}']) {
            text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        }
        Self(Arc::new(NamedSource::new(name, text)))
    }

    pub fn text(&self) -> &str {
        self.0.inner()
    }

    /// The place of these bytes, without the white space around them.
    pub fn place(&self, range: Range<usize>) -> Place {
        let text = self.text().get(range.clone()).unwrap_or_default();
        let start = range.start + text.len() - text.trim_start().len();
        let start = if text.trim().is_empty() { range.start.min(self.text().len()) } else { start };
        Place { source: self.clone(), span: (start, text.trim().len()).into() }
    }

    /// The place from this byte to the end of its line.
    pub fn rest_of_line(&self, start: usize) -> Place {
        let line = self.text().get(start..).and_then(|rest| rest.lines().next()).unwrap_or_default();
        self.place(start..start + line.len())
    }
}

/// Some text in a launch file. It is displayed as `FILE:LINE`.
#[derive(Clone)]
pub struct Place {
    source: Source,
    span: SourceSpan,
}

impl Place {
    /// The file's name.
    pub fn file(&self) -> &str {
        self.source.0.name()
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        1 + self.source.text().bytes().take(self.span.offset()).filter(|&byte| byte == b'\n').count()
    }

    /// The file, for a diagnostic.
    pub fn source_code(&self) -> &Arc<NamedSource<String>> {
        &self.source.0
    }

    /// The bytes in [`Self::source_code`].
    pub fn span(&self) -> SourceSpan {
        self.span
    }

    pub(crate) fn error(self, message: impl Display) -> FileError {
        FileError { place: self, message: message.to_string(), help: None }
    }

    /// A label, for a diagnostic.
    pub(crate) fn labels(&self) -> Box<dyn Iterator<Item = LabeledSpan>> {
        Box::new([LabeledSpan::at(self.span, "here")].into_iter())
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file(), self.line())
    }
}

// By hand, so as not to print the file.
impl Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}@{}", self.file(), self.span.offset())
    }
}

/// Where a part of a launch was given. It is displayed as the flag, or as `FILE:LINE`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Origin {
    /// On the command line, by this flag.
    Flag(&'static str),
    /// In an entry or a row. In a trace, it is the first dispatch with that launch.
    File(Place),
}

impl Origin {
    /// The place, if it is in a file.
    pub fn place(&self) -> Option<&Place> {
        if let Origin::File(place) = self { Some(place) } else { None }
    }
}

impl Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Origin::Flag(flag) => f.write_str(flag),
            Origin::File(place) => Display::fmt(place, f),
        }
    }
}

/// Why a launch file cannot be read.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{place}: {message}")]
pub struct FileError {
    place: Place,
    message: String,
    help: Option<String>,
}

impl FileError {
    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

/// Longer lines are no text that a person could be shown.
const LONGEST_SHOWN_LINE: usize = 4096;

impl Diagnostic for FileError {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new("launch::file"))
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.help.as_ref().map(|help| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.place.source_code())
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let is_readable = self.place.source.text().lines().all(|line| line.len() <= LONGEST_SHOWN_LINE);
        is_readable.then(|| self.place.labels())
    }
}
