//! Tells IR that LLVM 22 cannot read because it is newer from IR that is damaged.

use super::release::OWN;
use crate::tokens::tokens;

/// Words that only later releases write.
const WORDS: [&str; 3] = ["denormal_fpenv", "target_mem", "noipa"];
const CLANG: &str = "clang version ";

/// What wrote the text, if that is newer than LLVM 22.
pub fn text_producer(text: &str) -> Option<String> {
    let version = text.split_once(CLANG).and_then(|(_, rest)| rest.split([' ', '"']).next());
    if let Some(version) = version.filter(|version| is_newer(version)) {
        return Some(format!("clang {version}"));
    }
    let mut last = ["", ""];
    let shows_age = tokens(text).any(|token| {
        let is_triple = last == ["triple", "="] && token.text.starts_with("\"amdgpu");
        last = [last[1], token.text];
        let is_word = WORDS.contains(&token.text) || token.text.starts_with("f0x");
        is_triple || is_word && !text[token.span().end..].starts_with(":\n")
    });
    shows_age.then(|| format!("an LLVM newer than {OWN}"))
}

/// The same for bitcode, which starts with a block that holds its producer's name in six bits to a character.
pub fn bitcode_producer(bytes: &[u8]) -> Option<String> {
    const ALPHABET: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    /// The magic word, the block's header and the abbreviation of its record take so many bits.
    const RECORD: usize = 96 + 27;
    /// The record starts with that abbreviation's number.
    const ABBREVIATION: usize = 4;
    let field = |at: usize, width: usize| -> Option<usize> {
        (0..width)
            .map(|bit| Some(usize::from(bytes.get((at + bit) / 8)? >> ((at + bit) % 8) & 1) << bit))
            .sum()
    };
    let length = field(RECORD + 5, 6).filter(|_| field(RECORD, 5) == Some(ABBREVIATION));
    let letter = |index| field(RECORD + 11 + 6 * index, 6).map(|code| char::from(ALPHABET[code]));
    let name: String = (0..length?).map(letter).collect::<Option<_>>()?;
    name.strip_prefix("LLVM").filter(|version| is_newer(version)).map(|version| format!("LLVM {version}"))
}

fn is_newer(version: &str) -> bool {
    version.split('.').next().and_then(|major| major.parse().ok()).is_some_and(|major: u32| major > OWN)
}
