//! Splits LLVM's text into tokens, leaving out space and comments.

use std::ops::Range;

/// A word, a name with its sigil, a string, or one other character.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    /// The brackets around it. A bracket is outside itself.
    pub depth: usize,
    pub starts_line: bool,
}

impl Token<'_> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// The name that a token such as `@"a\22b"` spells. A numbered value has an empty one.
    pub fn name(&self) -> String {
        let name = &self.text[1..];
        let Some(quoted) = name.strip_prefix('"') else {
            return if name.bytes().all(|byte| byte.is_ascii_digit()) { String::new() } else { name.into() };
        };
        let (mut rest, mut bytes) = (quoted.strip_suffix('"').unwrap_or(quoted).as_bytes(), Vec::new());
        let digit = |byte: &u8| char::from(*byte).to_digit(16);
        while let [first, tail @ ..] = rest {
            let escape = tail.first().and_then(digit).zip(tail.get(1).and_then(digit));
            let (byte, length) = match (first, escape) {
                (b'\\', Some((high, low))) => ((high * 16 + low) as u8, 3),
                (b'\\', _) if tail.starts_with(b"\\") => (b'\\', 2),
                _ => (*first, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        String::from_utf8_lossy(&bytes).into()
    }
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let (mut at, mut depth, mut line_is_new) = (0, 0usize, true);
    std::iter::from_fn(move || {
        while let Some(length) = blank(&text[at..]) {
            line_is_new |= text[at..].starts_with('\n');
            at += length;
        }
        let token = &text[at..at + token_length(&text[at..])?];
        depth = depth.saturating_sub(matches!(token, ")" | "]" | "}").into());
        let token = Token { text: token, start: at, depth, starts_line: std::mem::take(&mut line_is_new) };
        depth += usize::from(matches!(token.text, "(" | "[" | "{"));
        at += token.text.len();
        Some(token)
    })
}

/// The length of the space or comment that `text` starts with.
fn blank(text: &str) -> Option<usize> {
    match text.chars().next()? {
        ';' => Some(text.find('\n').unwrap_or(text.len())),
        '/' if text.starts_with("/*") => Some(text.find("*/").map_or(text.len(), |end| end + 2)),
        space @ (' ' | '\t' | '\r' | '\n' | '\u{feff}') => Some(space.len_utf8()),
        _ => None,
    }
}

fn token_length(text: &str) -> Option<usize> {
    let first = text.chars().next()?;
    let sigil = usize::from(matches!(first, '%' | '@' | '!' | '#' | '$'));
    if let Some(quoted) = text[sigil..].strip_prefix('"') {
        return Some(quoted.find('"').map_or(text.len(), |end| sigil + end + 2));
    }
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$-".contains(byte);
    Some((sigil + text[sigil..].bytes().take_while(in_word).count()).max(first.len_utf8()))
}

/// The text with these ranges, which are in order and apart, replaced.
pub fn splice(text: &str, edits: impl IntoIterator<Item = (Range<usize>, impl AsRef<str>)>) -> String {
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for (range, new) in edits {
        result.extend([&text[done..range.start], new.as_ref()]);
        done = range.end;
    }
    result + &text[done..]
}
