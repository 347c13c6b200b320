//! Symbols and sizes as people read them.

use cpp_demangle::{DemangleOptions, Symbol};
pub use lds_dsl::nearest;

/// The C++ name behind a symbol, or the symbol itself.
pub fn demangled(symbol: &str) -> String {
    demangle(symbol, &DemangleOptions::new().no_return_type())
}

/// The demangled name without its argument list.
pub fn short(symbol: &str) -> String {
    demangle(symbol, &DemangleOptions::new().no_return_type().no_params())
}

/// The last identifier of the demangled name: `tile` for `gemm<float>(int)::tile`.
pub fn source_name(symbol: &str) -> String {
    let mut depth = 0u32;
    let mut outside_brackets = short(symbol);
    outside_brackets.retain(|c| {
        let before = depth;
        match c {
            '<' | '(' => depth += 1,
            '>' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        before == 0 && depth == 0
    });
    outside_brackets.rsplit("::").next().unwrap_or_default().to_owned()
}

/// Whether `wanted` names the symbol: as it is, demangled, or by its source name. `*` stands for any text.
pub fn is_named(symbol: &str, wanted: &str) -> bool {
    let wanted = wanted.strip_prefix('@').unwrap_or(wanted);
    glob(symbol, wanted)
        || (symbol.starts_with("_Z") || symbol.contains("::"))
            && [demangled, short, source_name].iter().any(|form| glob(&form(symbol), wanted))
}

/// The symbol or source name that is most like `wanted`, however little that is.
pub(crate) fn likest<'s>(wanted: &str, symbols: impl Iterator<Item = &'s str>) -> Option<String> {
    let spellings = symbols.flat_map(|symbol| [source_name(symbol), symbol.to_owned()]);
    spellings.min_by_key(|name| lds_launch::name_distance(wanted, name))
}

/// A symbol in backticks, after its C++ name if it has one.
pub(crate) fn quoted(symbol: &str) -> String {
    match short(symbol) {
        name if name == symbol => format!("`{symbol}`"),
        name => format!("`{name}` (`{symbol}`)"),
    }
}

/// `69632 bytes (68 KiB)`. The larger unit is rounded to a tenth, and left out for small sizes.
pub fn bytes(count: u64) -> String {
    let Some((shift, unit)) =
        [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|(shift, _)| count >> shift > 0)
    else {
        return if count == 1 { "1 byte".into() } else { format!("{count} bytes") };
    };
    let tenths = (u128::from(count) * 10 + (1 << (shift - 1))) >> shift;
    let fraction = if tenths % 10 == 0 { String::new() } else { format!(".{}", tenths % 10) };
    let at_least = if count == u64::MAX { "at least " } else { "" };
    format!("{at_least}{count} bytes ({}{fraction} {unit})", tenths / 10)
}

pub(crate) fn glob(text: &str, pattern: &str) -> bool {
    text == pattern
        || pattern.contains('*') && wildmatch::WildMatchPattern::<'*', '\0'>::new(pattern).matches(text)
}

fn demangle(symbol: &str, options: &DemangleOptions) -> String {
    // Without the prefix, a plain name such as `i` would read as the type `int`.
    let parsed = symbol.starts_with("_Z").then(|| Symbol::new(symbol).ok()).flatten();
    parsed.and_then(|parsed| parsed.demangle_with_options(options).ok()).unwrap_or_else(|| symbol.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_local_static_is_found_by_its_source_name() {
        assert_eq!(source_name("_ZZ4gemmIfLi16EEvPKT_S2_PS0_iE2ta"), "ta");
        assert!(is_named("_Z4gemmIfLi16EEvPKT_S2_PS0_i", "gemm"));
        assert!(is_named("_Z4gemmIfLi16EEvPKT_S2_PS0_i", "gemm<float*"));
        assert!(!is_named("i", "int"));
    }

    #[test]
    fn sizes_show_kib_from_one_up() {
        assert_eq!(bytes(69632), "69632 bytes (68 KiB)");
        assert_eq!(bytes(1536), "1536 bytes (1.5 KiB)");
        assert_eq!(bytes(5 << 30), "5368709120 bytes (5 GiB)");
        assert_eq!(bytes(12), "12 bytes");
    }
}
