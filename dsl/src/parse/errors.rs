//! Syntax errors in the user's words.

use super::{Rule, too_nested};
use crate::problem::{Code, Problem, nearest, one_of};
use crate::source::Span;
use crate::syntax::KEYWORDS;
use pest::error::{Error, ErrorVariant, InputLocation};

/// How a rule that is only a token is named in messages.
pub fn token(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::t_break | Rule::EOI => "the end of the line",
        Rule::t_done => "the end of the string",
        Rule::t_comma => "`,`",
        Rule::t_colon => "`:`",
        Rule::t_equals => "`=`",
        Rule::t_arrow => "`=>`",
        Rule::t_open => "`(`",
        Rule::t_close => "`)`",
        Rule::t_close_list => "`]`",
        Rule::t_begin => "`{`",
        Rule::t_end => "`}`",
        Rule::t_quote => "a closing `\"`",
        Rule::t_quotes => "`\"\"\"`",
        Rule::t_match => "`match`",
        Rule::t_in => "`in`",
        Rule::t_as => "`as`",
        Rule::t_with => "`with`",
        Rule::t_then => "`then`",
        Rule::t_else => "`else`",
        Rule::t_entry => "`entry`",
        Rule::t_of => "`of`",
        Rule::t_from => "`from`",
        Rule::t_to => "`to`",
        Rule::t_lds => "`lds`",
        Rule::t_const => "`const`",
        _ => return None,
    })
}

/// How a rule is named in messages. Parts that could merely continue a finished phrase have no name.
fn describe(rule: Rule) -> Option<&'static str> {
    token(rule).or(match rule {
        Rule::item => Some("`rule`, `def`, `param`, `import`, `equal` or `test`"),
        Rule::statement => Some("a statement"),
        Rule::expr | Rule::sum | Rule::term | Rule::primary => Some("an expression"),
        Rule::pattern | Rule::clause => Some("a pattern"),
        Rule::name
        | Rule::word
        | Rule::title
        | Rule::signature
        | Rule::generator
        | Rule::each
        | Rule::mapping
        | Rule::charge
        | Rule::range => Some("a name"),
        Rule::type_name => Some("a type"),
        Rule::integer => Some("an integer"),
        Rule::string => Some("a string"),
        Rule::block => Some("`{`"),
        Rule::rewrite => Some("`PATTERN => REPLACEMENT`"),
        Rule::test_line => Some("`with`, `param`, `ir`, `expect`"),
        Rule::expectation => Some("a rule's name, `bytes` or `error`"),
        Rule::outcome => Some("`fires`, `skips` or `blocked`"),
        _ => None,
    })
}

fn leading_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or(text)
}

/// Says what was expected where parsing got furthest.
pub fn explain(error: &Error<Rule>, text: &str, locate: &dyn Fn(usize, usize) -> Span) -> Problem {
    let (InputLocation::Pos(start) | InputLocation::Span((start, _))) = error.location;
    let rest = &text[start..];
    let found = match leading_word(rest) {
        "" => &rest[..rest.chars().next().filter(|&c| c != '\n').map_or(0, char::len_utf8)],
        word => word,
    };
    // There is no line to show at the very end, so point at the last character before it.
    let last = text.trim_end().char_indices().next_back().filter(|_| rest.is_empty());
    let span =
        last.map_or_else(|| locate(start, start + found.len()), |(at, c)| locate(at, at + c.len_utf8()));
    let rules = match &error.variant {
        ErrorVariant::ParsingError { positives, negatives } if !negatives.contains(&Rule::too_deep) => {
            positives
        }
        _ => return too_nested(span),
    };
    let mut expected = Vec::new();
    for name in
        rules.iter().filter(|&&rule| rule != Rule::EOI || rules.len() == 1).filter_map(|&rule| describe(rule))
    {
        if !expected.contains(&name) {
            expected.push(name);
        }
    }
    let found_name = match found {
        "" if rest.is_empty() => "the end of the text".to_owned(),
        "" => "the end of the line".to_owned(),
        _ => format!("`{}`", found.chars().take(40).flat_map(visible).collect::<String>()),
    };
    let message = match expected.is_empty() {
        true => format!("did not expect {found_name}"),
        false => format!("expected {}, found {found_name}", one_of(expected)),
    };
    let problem =
        Problem::new(Code::Syntax, message).at(span, if rest.is_empty() { "after this" } else { "here" });
    let line = text[..start].rsplit('\n').next().unwrap_or("");
    match hint(line, rest) {
        Some(hint) => problem.advise(hint),
        None => problem,
    }
}

fn visible(c: char) -> Vec<char> {
    if c.is_control() || c.is_whitespace() { c.escape_default().collect() } else { vec![c] }
}

/// Advice for the habits of other languages, and for a misspelt first word.
fn hint(before: &str, rest: &str) -> Option<String> {
    const HABITS: &[(&str, &str)] = &[
        ("&&", "write `and`"),
        ("||", "write `or`"),
        ("!", "write `not`"),
        ("#", "comments start with `//`"),
        ("/*", "comments start with `//`"),
        (";", "a statement ends with its line"),
        ("'", "strings stand in double quotes"),
        ("= ", "`==` compares"),
        ("->", "the arrow is `=>`"),
        ("where", "`where` follows `match`, before any statement; later, use `if` or `require`"),
    ];
    // The first character of a foreign operator may have passed as one of ours.
    let overlap = before.chars().next_back().filter(|c| "&|/-".contains(*c));
    let joined: String = overlap.into_iter().chain(rest.chars().take(5)).collect();
    if let Some((_, advice)) = HABITS.iter().find(|(habit, _)| joined.starts_with(habit)) {
        return Some((*advice).to_owned());
    }
    let first = leading_word(if before.trim().is_empty() { rest } else { before.trim_start() });
    let openers = KEYWORDS[..2].concat();
    let near = nearest(first, openers.iter().copied()).filter(|_| !openers.contains(&first))?;
    Some(format!("did you mean `{near}`, not `{first}`?"))
}
