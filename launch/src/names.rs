//! The names by which people and profilers know a kernel.

use cpp_demangle::{DemangleOptions, Symbol};
use wildmatch::WildMatchPattern;

/// The ways to spell one symbol.
#[derive(Clone, Debug)]
pub struct Spellings<'a> {
    symbol: &'a str,
    /// `void ns::gemm<float>(float*)`, and the same without its result. None for a C name.
    whole: Vec<String>,
    /// `ns::gemm<float>` and `gemm`.
    short: Vec<String>,
}

impl<'a> Spellings<'a> {
    /// Demangles the symbol, if it is a C++ one.
    pub fn of(symbol: &'a str) -> Self {
        // The demangler would also read a C name such as `f` as a type.
        let parsed = Some(symbol)
            .filter(|symbol| symbol.starts_with("_Z"))
            .and_then(|symbol| Symbol::new(symbol).ok());
        let spell = |options: DemangleOptions| parsed.as_ref()?.demangle_with_options(&options).ok();
        let bare = DemangleOptions::new().no_return_type();
        let whole = [DemangleOptions::new(), bare].into_iter().filter_map(spell).collect();
        let short = spell(bare.no_params()).map(|scoped| [last_identifier(&scoped), scoped]);
        Self { symbol, whole, short: short.into_iter().flatten().rev().collect() }
    }

    /// Whether `wanted` is the symbol, its C++ name with or without arguments, or its name in the source.
    /// `*` stands for any text.
    pub fn is_named(&self, wanted: &str) -> bool {
        let wanted = wanted.strip_prefix('@').unwrap_or(wanted);
        let pattern = wanted.contains('*').then(|| WildMatchPattern::<'*', '\0'>::new(wanted));
        self.all().any(|name| pattern.as_ref().map_or(name == wanted, |pattern| pattern.matches(name)))
            || wanted.contains(['(', '<']) && self.keys().concat().contains(&key(wanted))
    }

    pub(crate) fn symbol(&self) -> &'a str {
        self.symbol
    }

    /// The name that is shown to people.
    pub(crate) fn readable(&self) -> &str {
        self.short.first().map_or(self.symbol, String::as_str)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &str> {
        [self.symbol].into_iter().chain(self.whole.iter().chain(&self.short).map(String::as_str))
    }

    /// The keys of the names that mean this kernel alone, and of those that overloads share with it.
    pub(crate) fn keys(&self) -> [Vec<String>; 2] {
        let whole = [self.symbol].into_iter().chain(self.whole.iter().map(String::as_str));
        [whole.map(key).collect(), self.short.iter().map(|name| key(name)).collect()]
    }
}

/// `gemm` for `ns::gemm<a::b>`.
fn last_identifier(name: &str) -> String {
    let (mut depth, mut outside) = (0usize, String::new());
    for c in name.chars() {
        match c {
            '<' | '(' => depth += 1,
            '>' | ')' => depth = depth.saturating_sub(1),
            _ => outside.extend((depth == 0).then_some(c)),
        }
    }
    outside.rsplit("::").next().unwrap_or_default().into()
}

/// A name without the mark of a kernel descriptor, which is `.kd`, or demangled `(.kd)` or `[clone .kd]`.
pub(crate) fn without_descriptor(name: &str) -> &str {
    let Some((before, after)) = name.rsplit_once(".kd") else { return name };
    let bare = match after {
        "" => Some(before),
        ")" => before.strip_suffix('('),
        "]" => before.trim_end().strip_suffix("[clone"),
        _ => None,
    };
    bare.map_or(name, str::trim_end)
}

/// A name without what demanglers spell differently: spaces, the types of numbers (`4u`, `(unsigned int)4`),
/// and vectors (`vector[4]`, `__vector(4)`).
pub(crate) fn key(name: &str) -> String {
    let (mut key, mut rest) = (String::new(), without_descriptor(name));
    // Ours writes a pointer to a member type as `T*::type`, so the `*` waits for the end of the type.
    let mut qualifiers = String::new();
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    while let Some(first) = rest.chars().next() {
        let end =
            if is_word(first) { rest.find(|c| !is_word(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
        let token;
        (token, rest) = rest.split_at(end);
        match token {
            "*" | "&" | "const" => qualifiers += token,
            "," | ">" | ")" => key.extend(qualifiers.drain(..).chain([first])),
            "[" => key.push('('),
            "]" => key.push(')'),
            "__vector" => key += "vector",
            _ if first.is_whitespace() => {}
            _ if first.is_ascii_digit() || first == '-' => {
                drop_cast(&mut key);
                key += token.trim_end_matches(['u', 'l']);
            }
            _ => key += token,
        }
    }
    key + &qualifiers
}

/// Removes a type in brackets from the end.
fn drop_cast(text: &mut String) {
    let Some(inside) = text.strip_suffix(')') else { return };
    let mut depth = 1;
    let start = inside.rfind(|c| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth == 0
    });
    text.truncate(start.unwrap_or(0));
}
