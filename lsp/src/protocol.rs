//! The few shapes of the protocol that the server reads, and its positions and URIs.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// The parameters of any message about a document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    pub text_document: TextDocument,
    #[serde(default)]
    pub position: Position,
    #[serde(default)]
    pub content_changes: Vec<Change>,
}

/// A document. Only when it is opened does it come with its language and text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TextDocument {
    pub uri: String,
    #[serde(default)]
    pub language_id: String,
    #[serde(default)]
    pub text: String,
}

/// The whole new text of a document.
#[derive(Deserialize)]
pub struct Change {
    pub text: String,
}

/// A line, and a column in UTF-16 units, both from 0.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Position {
    line: usize,
    character: usize,
}

impl Position {
    fn of(text: &str, offset: usize) -> Self {
        let before = text.get(..offset).unwrap_or(text);
        let line = before.rsplit('\n').next().unwrap_or(before);
        Self { line: before.matches('\n').count(), character: line.encode_utf16().count() }
    }

    /// Its byte offset in `text`. A position past the end of its line is that end.
    pub fn offset(self, text: &str) -> usize {
        let start: usize = text.split_inclusive('\n').take(self.line).map(str::len).sum();
        let mut units = 0;
        let before = text[start..].chars().take_while(|&c| {
            units += c.len_utf16();
            c != '\n' && units <= self.character
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }
}

/// A range of a document.
#[derive(Serialize)]
pub struct Range {
    start: Position,
    end: Position,
}

impl Range {
    pub fn of(text: &str, start: usize, end: usize) -> Self {
        Self { start: Position::of(text, start), end: Position::of(text, end) }
    }
}

/// The path of a `file:` URI.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    let after_scheme = uri.strip_prefix("file://")?;
    let path = &after_scheme[after_scheme.find('/')?..];
    Some(percent_decode_str(path).decode_utf8_lossy().into_owned().into())
}

/// The URI of an absolute path.
pub fn uri_of(path: &Path) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    format!("file://{}", utf8_percent_encode(&path.to_string_lossy(), ESCAPED))
}
