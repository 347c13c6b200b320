//! YAML strings, with the place in the file of each of their characters.

use crate::source::Span;
use saphyr_parser::ScalarStyle;

/// A string after quotes, escapes, folding and indentation are undone.
pub struct Scalar {
    pub text: String,
    /// It has no quotes, and is no block.
    pub is_plain: bool,
    /// From its first character in the file to its last, without a block's header.
    pub extent: Span,
    /// The range in the file that each byte of `text` came from.
    places: Vec<(u32, u32)>,
}

impl Scalar {
    /// Follows `text` through `source`, from the scalar's start. YAML adds and drops only white space,
    /// so the other characters pair up one to one.
    pub fn new(text: String, style: ScalarStyle, source: &str, start: Span) -> Self {
        let from = start.start as usize;
        let is_quoted = matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted);
        let first = match style {
            ScalarStyle::Literal | ScalarStyle::Folded => {
                source[from..].find('\n').map_or(source.len(), |end| from + end)
            }
            _ => from + usize::from(is_quoted),
        };
        let (mut places, mut end) = (Vec::with_capacity(text.len()), first);
        for c in text.chars() {
            let mut begin = end;
            if !is_space(c) {
                (begin, end) = next_visible(source, end, style);
            }
            places.extend(std::iter::repeat_n((begin as u32, end as u32), c.len_utf8()));
        }
        let extent = match is_quoted {
            true => Span::new(start.file, from, next_visible(source, end, style).1),
            false => Span::new(start.file, first, end),
        };
        Self { text, is_plain: style == ScalarStyle::Plain, extent, places }
    }

    /// Where a range of `text` stands in the file.
    pub fn locate(&self, start: usize, end: usize) -> Span {
        let last = self.places.last().map_or(self.extent.start, |place| place.1);
        let from = self.places.get(start).map_or(last, |place| place.0);
        let to = if start < end { self.places[end - 1].1 } else { from };
        Span { start: from, end: to, ..self.extent }
    }
}

fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n')
}

/// The range of the first character or escape from `offset` on that does not stand for white space.
fn next_visible(source: &str, mut offset: usize, style: ScalarStyle) -> (usize, usize) {
    while let Some(c) = source[offset..].chars().next() {
        let rest = &source[offset..];
        let (length, is_blank) = match (style, c) {
            (ScalarStyle::DoubleQuoted, '\\') => escape(rest),
            (ScalarStyle::SingleQuoted, '\'') if rest.starts_with("''") => (2, false),
            _ => (c.len_utf8(), is_space(c)),
        };
        if !is_blank {
            return (offset, offset + length);
        }
        offset += length;
    }
    (offset, offset)
}

/// The length of the escape that `text` starts with, and whether it gives white space or nothing.
fn escape(text: &str) -> (usize, bool) {
    let Some(kind) = text[1..].chars().next() else { return (1, false) };
    let digits = match kind {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        _ => return (1 + kind.len_utf8(), is_space(kind) || matches!(kind, 'n' | 't')),
    };
    match text.get(2..2 + digits).and_then(|hex| u32::from_str_radix(hex, 16).ok()) {
        Some(code) => (2 + digits, char::from_u32(code).is_some_and(is_space)),
        None => (2, false),
    }
}
