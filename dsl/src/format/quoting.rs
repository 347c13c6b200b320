//! Writes strings and the values of parameters as YAML.

use crate::checked::Literal;
use crate::problem::Problem;
use crate::syntax::{Expr, ExprKind};

/// It can stand in a YAML file as it is. Some parsers end a line at the last two.
pub fn is_printable(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}' | '\u{2028}' | '\u{2029}')
}

/// One line of YAML for a string, with quotes only if it needs them.
pub fn scalar(text: &str) -> String {
    // Other tools would take these for something other than a string or a number.
    const SPECIAL: &[&str] = &["null", "yes", "no", "on", "off"];
    let starts_plainly = text.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '(' | '/'));
    let is_plain = starts_plainly
        && text.chars().all(is_printable)
        && !(text.contains(": ") || text.contains(" #") || text.ends_with([':', ' ']))
        && !SPECIAL.iter().any(|word| text.eq_ignore_ascii_case(word));
    if is_plain { text.to_owned() } else { quoted(text) }
}

pub fn quoted(text: &str) -> String {
    if text.contains(['"', '\\']) && text.chars().all(is_printable) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let escape = |c| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        _ if is_printable(c) => c.to_string(),
        _ => format!("\\u{:04x}", c as u32),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// The value of a parameter, which must be written out.
pub fn literal(value: &Expr) -> Result<String, Problem> {
    Literal::written(value).map(|_| flow(value))
}

fn flow(value: &Expr) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match &value.kind {
        ExprKind::String(text) => quoted(text),
        ExprKind::List(items) => format!("[{}]", joined(items.iter().map(flow).collect())),
        ExprKind::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| format!("{}: {}", quoted(key), flow(value)));
            format!("{{{}}}", joined(entries.collect()))
        }
        _ => super::layout::expr(value).pretty(usize::MAX).to_string(),
    }
}
