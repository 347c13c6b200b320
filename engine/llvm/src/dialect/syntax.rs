//! Printed IR in the words of an older LLVM, where LLVM 22 cannot be made to print those itself.

use super::release::{Release, WriteError};
use super::retired;
use crate::tokens::{Token, splice, tokens};
use std::ops::Range;

const FAST_MATH: [&str; 8] = ["fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"];

/// Fields of debug info that can be left out, each with its node and the first release that has it.
const FIELDS: [(&str, &str, u32); 13] = [
    ("!DIBasicType", "num_extra_inhabitants", 20),
    ("!DIBasicType", "dataSize", 22),
    ("!DICompileUnit", "sourceLanguageVersion", 22),
    ("!DICompositeType", "num_extra_inhabitants", 20),
    ("!DICompositeType", "specification", 20),
    ("!DICompositeType", "bitStride", 21),
    ("!DICompositeType", "enumKind", 21),
    ("!DILabel", "column", 21),
    ("!DILabel", "coroSuspendIdx", 21),
    ("!DILabel", "isArtificial", 21),
    ("!DILocation", "atomGroup", 21),
    ("!DILocation", "atomRank", 21),
    ("!DISubprogram", "keyInstructions", 21),
];

/// Words for which there is no older spelling.
const WORDS: [(&str, u32); 9] = [
    ("usub_cond", 20),
    ("usub_sat", 20),
    ("fmaximum", 21),
    ("fminimum", 21),
    ("!DIFixedPointType", 21),
    ("!DISubrangeType", 21),
    ("#dbg_declare_value", 22),
    ("amdgpu_gfx_whole_wave", 22),
    ("sourceLanguageName", 22),
];

pub fn make_old(text: &str, release: Release) -> Result<String, WriteError> {
    let tokens: Vec<_> = tokens(text).collect();
    let (mut edits, mut nodes, mut function) = (Vec::new(), Vec::new(), "");
    for (index, token) in tokens.iter().enumerate() {
        // A label may have any name.
        if token.starts_line && text[token.span().end..].starts_with(':') {
            continue;
        }
        if token.depth == 0
            && token.text.starts_with(['@', '!'])
            && (token.starts_line || is_called(&tokens, index))
        {
            function = token.text;
        }
        if token.text == "(" {
            nodes.resize(token.depth, "");
            nodes.push(tokens[index - 1].text);
        }
        if let Some(&(word, since)) =
            WORDS.iter().find(|&&(word, _)| word == token.text && !release.is_snapshot)
        {
            release.require(since, || format!("`{word}`, which is in {function}"))?;
        }
        let node = token.depth.checked_sub(1).and_then(|depth| nodes.get(depth));
        edits.extend(edit(&tokens, index, node.unwrap_or(&""), release));
    }
    Ok(splice(text, edits))
}

fn is_called(tokens: &[Token], index: usize) -> bool {
    tokens[index].text.starts_with('@') && tokens.get(index + 1).is_some_and(|next| next.text == "(")
}

/// What becomes of the token at `index`, which stands in the brackets of `node`.
fn edit(tokens: &[Token], index: usize, node: &str, release: Release) -> Option<(Range<usize>, String)> {
    let (token, syntax) = (tokens[index], release.syntax());
    let replaced = |new: &str| Some((token.span(), new.to_owned()));
    let removed = |first: usize, last: usize| {
        Some((tokens[first - 1].span().end..tokens[last].span().end, String::new()))
    };
    let is_newer_field =
        |&(owner, field, since): &(_, _, u32)| (owner, field) == (node, token.text) && since > syntax;
    match token.text {
        "samesign" if syntax < 20 => removed(index, index),
        // It says no more than that the pointer's provenance is not exposed.
        "ptrtoaddr" => replaced("ptrtoint"),
        // Only `captures(none)` is left.
        "captures" if syntax < 21 => Some((token.start..tokens[index + 3].span().end, "nocapture".into())),
        "!\"amdgpu-synchronize-as\"" if release.major < 21 => replaced("!\"amdgpu-as\""),
        "fpext" | "fptrunc" if syntax < 20 => {
            let flags = tokens[index + 1..].iter().take_while(|flag| FAST_MATH.contains(&flag.text));
            removed(index + 1, index + flags.count())
        }
        // A field's value is one token, and these are never the first.
        _ if FIELDS.iter().any(is_newer_field) => removed(index - 1, index + 2),
        name => retired::reveal(name).map(|name| (token.span(), name)),
    }
}
