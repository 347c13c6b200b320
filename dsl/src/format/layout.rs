//! Lays out expressions and patterns. Lines break only where the grammar allows it.

use crate::checked::{BinaryOp, Expectation};
use crate::literal::quote;
use crate::syntax::{
    Clause, Expr, ExprKind, Generator, Name, Pattern, PatternKind, Position, Quantifier, Range,
};
use pretty::RcDoc;

/// Text with places where it may break.
pub type Doc = RcDoc<'static>;

/// The spaces of one level of indentation.
pub const INDENT: usize = 2;

pub fn text(text: impl ToString) -> Doc {
    RcDoc::text(text.to_string())
}

pub fn concat(parts: impl IntoIterator<Item = Doc>) -> Doc {
    // A balanced tree, since a long chain of appends is dropped by recursion.
    let mut parts: Vec<_> = parts.into_iter().collect();
    while parts.len() > 1 {
        parts = parts.chunks(2).map(|pair| RcDoc::concat(pair.iter().cloned())).collect();
    }
    parts.pop().unwrap_or_else(RcDoc::nil)
}

pub fn indented(doc: Doc) -> Doc {
    doc.nest(INDENT as isize)
}

/// A space and `doc`, on a line of its own unless it fits on this one.
pub fn wrapped(doc: Doc) -> Doc {
    indented(RcDoc::line().append(doc).group())
}

/// Items with commas between, as many to a line as fit.
pub fn filled(items: impl IntoIterator<Item = Doc>) -> Doc {
    let mut items = items.into_iter();
    let first = items.next();
    concat(first.into_iter().chain(items.map(|item| text(",").append(wrapped(item)))))
}

/// `body` in brackets: on one line, or indented on lines of its own.
fn bracketed(open: &str, body: Doc, close: &str) -> Doc {
    concat([text(open), indented(RcDoc::line_().append(body)), RcDoc::line_(), text(close)]).group()
}

/// Items in brackets: on one line, or filling lines of their own.
pub fn listed(open: &str, items: impl IntoIterator<Item = Doc>, close: &str) -> Doc {
    let mut items = items.into_iter();
    let Some(first) = items.next() else { return text(format!("{open}{close}")) };
    let rest = items.map(|item| text(",").append(RcDoc::line().append(item).group()));
    bracketed(open, concat([first].into_iter().chain(rest)), close)
}

/// ` where A, B`, or nothing.
pub fn filters(conditions: &[Expr]) -> Doc {
    if conditions.is_empty() {
        RcDoc::nil()
    } else {
        wrapped(text("where ").append(filled(conditions.iter().map(expr))))
    }
}

pub fn expr(node: &Expr) -> Doc {
    match &node.kind {
        ExprKind::Int(integer) => text(&integer.text),
        ExprKind::Bool(value) => text(value),
        ExprKind::String(string) => text(quote(string)),
        ExprKind::Name(name) => text(name),
        ExprKind::Parenthesized(inner) => concat([text("("), expr(inner), text(")")]),
        ExprKind::Field(owner, name) => expr(owner).append(text(format!(".{}", name.kind))),
        ExprKind::Call(name, arguments) => {
            listed(&format!("{}(", name.kind), arguments.iter().map(expr), ")")
        }
        ExprKind::Not(inner) => text("not ").append(expr(inner)),
        ExprKind::Negate(inner) => text("-").append(expr(inner)),
        ExprKind::Binary(op, left, right) => operation(op.symbol(), left, right),
        ExprKind::NotIn(item, list) => operation(&format!("not {}", BinaryOp::In.symbol()), item, list),
        ExprKind::If(..) => choice(node).group(),
        ExprKind::List(items) => listed("[", items.iter().map(expr), "]"),
        ExprKind::Map(entries) => listed(
            "{",
            entries.iter().map(|(key, value)| text(format!("{}: ", quote(key))).append(expr(value))),
            "}",
        ),
        ExprKind::Each(quantifier, over, body) => {
            let (open, word, close) = match quantifier {
                Quantifier::List => ("[", "for ", "]"),
                Quantifier::Any => ("any(", "", ")"),
                Quantifier::All => ("all(", "", ")"),
            };
            bracketed(open, concat([text(word), generator(over), text(":"), wrapped(expr(body))]), close)
        }
        ExprKind::Index(base, index) => concat([expr(base), text("["), expr(index), text("]")]),
        ExprKind::ArrayType(element, length) => {
            concat([text("["), expr(element), text("; "), expr(length), text("]")])
        }
        ExprKind::NewLds(ty, align) => concat(
            [text("new lds "), expr(ty)]
                .into_iter()
                .chain(align.iter().flat_map(|align| [text(" align "), expr(align)])),
        ),
        ExprKind::NewConst(items) => text("new const ").append(expr(items)),
        ExprKind::Place(variable, position, kernels) => {
            let position = match position {
                Position::Anywhere => RcDoc::nil(),
                Position::At(address) => text(" at ").append(expr(address)),
                Position::End => text(" at end"),
            };
            concat([text("place "), expr(variable), position, text(" in "), expr(kernels)])
        }
    }
}

fn operation(symbol: &str, left: &Expr, right: &Expr) -> Doc {
    expr(left).append(wrapped(text(format!("{symbol} ")).append(expr(right))))
}

/// An `if` and the `else if`s after it, which all break together.
fn choice(node: &Expr) -> Doc {
    let ExprKind::If(condition, yes, no) = &node.kind else { return expr(node) };
    concat([
        text("if "),
        expr(condition),
        RcDoc::line(),
        text("then "),
        expr(yes),
        RcDoc::line(),
        text("else "),
        choice(no),
    ])
}

/// `x in LIST`, without the filters.
pub fn source(generator: &Generator) -> Doc {
    text(format!("{} in ", generator.name.kind)).append(expr(&generator.list))
}

pub fn generator(generator: &Generator) -> Doc {
    source(generator).append(filters(&generator.filters))
}

pub fn range(Range { counter, start, end, step }: &Range) -> Doc {
    let step = step.iter().map(|step| wrapped(text("step ").append(expr(step))));
    let bounds =
        [text(format!("{} from ", counter.kind)), expr(start), wrapped(text("to ").append(expr(end)))];
    concat(bounds.into_iter().chain(step))
}

/// `NAME = VALUE`.
pub fn binding(name: &Name, value: &Expr) -> Doc {
    text(format!("{} =", name.kind)).append(wrapped(expr(value)))
}

/// `name` or `name: type`.
pub fn typed(name: &Name, ty: Option<&Name>) -> Doc {
    ty.map_or_else(|| text(&name.kind), |ty| text(format!("{}: {}", name.kind, ty.kind)))
}

pub fn pattern(node: &Pattern) -> Doc {
    match &node.kind {
        PatternKind::Int(integer) => text(&integer.text),
        PatternKind::Bind(name, constraint) => typed(name, constraint.as_ref()),
        PatternKind::Item(name, list) => text(format!("{} in ", name.kind)).append(expr(list)),
        PatternKind::Operation { name, op, operands } => {
            let open = name.as_ref().map_or(String::new(), |name| format!("{}: ", name.kind)) + op + "(";
            match operands {
                Some(operands) => listed(&open, operands.iter().map(pattern), ")"),
                None => text(open + "..)"),
            }
        }
    }
}

/// `NAME => EXPR`.
pub fn mapping(name: &Name, value: &Expr) -> Doc {
    text(format!("{} =>", name.kind)).append(wrapped(expr(value)))
}

pub fn clause(clause: &Clause) -> Doc {
    let word = if clause.used { " used in " } else { " in " };
    let within = clause.within.iter().flat_map(|(name, ty)| [text(word), typed(name, ty.as_ref())]);
    concat([pattern(&clause.pattern)].into_iter().chain(within))
}

pub fn expectation(expectation: &Expectation) -> Doc {
    text(match expectation {
        Expectation::Fires(rule) => format!("{rule} fires"),
        Expectation::Skips(rule) => format!("{rule} skips"),
        Expectation::Blocked(rule) => format!("{rule} blocked"),
        Expectation::Bytes(kernel, bytes) => format!("bytes {} = {bytes}", quote(kernel)),
        Expectation::Error(part) => format!("error {}", quote(part)),
    })
}
