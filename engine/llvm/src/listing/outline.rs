//! Finds the globals, functions and instructions in LLVM's text, without parsing them.

use crate::tokens::{Token, tokens};
use lds_model::ir::Op;
use std::ops::Range;

/// Where something stands, and where its name does.
#[derive(Clone, Debug)]
pub struct Place {
    pub span: Range<usize>,
    pub name: Option<Range<usize>>,
}

/// A global or a function.
pub struct Symbol {
    pub name: String,
    pub place: Place,
    pub is_alias: bool,
    pub parameters: Vec<Option<Range<usize>>>,
    pub insts: Vec<(Op, Place)>,
}

#[derive(Default)]
pub struct Outline {
    pub globals: Vec<Symbol>,
    pub functions: Vec<Symbol>,
}

/// Instructions that the model has no opcode of their own for.
const OTHER_OPS: [&str; 9] = [
    "indirectbr",
    "resume",
    "landingpad",
    "va_arg",
    "catchswitch",
    "catchpad",
    "catchret",
    "cleanuppad",
    "cleanupret",
];

pub fn outline(text: &str) -> Outline {
    let (mut outline, mut entity) = (Outline::default(), Vec::new());
    for token in tokens(text) {
        if token.depth == 0 && starts_entity(&token) {
            outline.add(&entity);
            entity.clear();
        }
        entity.push(token);
    }
    outline.add(&entity);
    outline
}

fn starts_entity(token: &Token) -> bool {
    let named = token.text.starts_with(['@', '%', '!', '$', '^']);
    matches!(token.text, "define" | "declare")
        || token.starts_line
            && (named || matches!(token.text, "attributes" | "target" | "module" | "uselistorder"))
}

impl Outline {
    fn add(&mut self, entity: &[Token]) {
        match entity {
            [first, ..] if matches!(first.text, "define" | "declare") => {
                self.functions.extend(function(entity))
            }
            _ if entity.iter().any(|token| token.text == "ifunc") => {}
            [name, equals, ..] if name.text.starts_with('@') && equals.text == "=" => {
                self.globals.push(symbol(name, entity));
            }
            _ => {}
        }
    }
}

fn span(tokens: &[Token]) -> Range<usize> {
    tokens[0].start..tokens[tokens.len() - 1].span().end
}

fn symbol(name: &Token, tokens: &[Token]) -> Symbol {
    Symbol {
        name: name.name(),
        place: Place { span: span(tokens), name: Some(name.span()) },
        is_alias: tokens.iter().any(|token| token.text == "alias"),
        parameters: Vec::new(),
        insts: Vec::new(),
    }
}

fn function(entity: &[Token]) -> Option<Symbol> {
    let name = entity.iter().position(|token| token.text.starts_with('@'))?;
    let (header, body) = match entity[0].text {
        "define" => entity.split_at(entity.iter().rposition(|token| token.depth == 0 && token.text == "{")?),
        _ => (entity, &[][..]),
    };
    let list = inside(header.get(name + 1..)?);
    let parameter = |tokens: &[Token]| match tokens {
        [_, .., last] if last.text.starts_with('%') => Some(last.span()),
        _ => None,
    };
    let parameters = list.split(|token| token.depth == 1 && token.text == ",").map(parameter).collect();
    Some(Symbol { parameters, insts: instructions(inside(body)), ..symbol(&entity[name], header) })
}

/// What stands between the outermost bracket that `tokens` starts with and its partner.
fn inside<'a, 'b>(tokens: &'a [Token<'b>]) -> &'a [Token<'b>] {
    let rest = tokens.get(1..).unwrap_or_default();
    &rest[..rest.iter().take_while(|token| token.depth > 0).count()]
}

fn instructions(body: &[Token]) -> Vec<(Op, Place)> {
    let text = |index: usize| body.get(index).map_or("", |token| token.text);
    let starts_statement = |&index: &usize| {
        let token = &body[index];
        let leads = index == 0 || token.starts_line || text(index - 1) == ":";
        let is_keyword =
            || op(token.text).is_some() || token.text.starts_with("#dbg_") || token.text == "uselistorder";
        token.depth == 1 && (matches!(text(index + 1), "=" | ":") || leads && is_keyword())
    };
    let starts: Vec<usize> = (0..body.len()).filter(starts_statement).chain([body.len()]).collect();
    starts.windows(2).filter_map(|ends| instruction(&body[ends[0]..ends[1]])).collect()
}

fn instruction(tokens: &[Token]) -> Option<(Op, Place)> {
    let (name, keyword) = match tokens {
        [_, colon, ..] if colon.text == ":" => return None,
        [name, equals, keyword, ..] if equals.text == "=" => (Some(name.span()), keyword),
        _ => (None, &tokens[0]),
    };
    // The parser turns these calls into debug records.
    let is_record = tokens.iter().any(|token| token.text.starts_with("@llvm.dbg."));
    Some((op(keyword.text).filter(|_| !is_record)?, Place { span: span(tokens), name }))
}

fn op(keyword: &str) -> Option<Op> {
    match keyword {
        "tail" | "musttail" | "notail" | "invoke" | "callbr" => Some(Op::Call),
        "ptrtoaddr" => Some(Op::PtrToInt),
        _ if OTHER_OPS.contains(&keyword) => Some(Op::Other),
        _ => keyword.parse().ok(),
    }
}
