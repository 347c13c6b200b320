//! What some expressions mention, with the definitions that they call.

use crate::checked::{Expr, ExprKind, Generator, Literal, LocalId, RuleSet};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Mentions {
    pub numbers: BTreeSet<i64>,
    /// Not those of the definitions.
    pub locals: BTreeSet<LocalId>,
    pub has_parameter: bool,
    definitions: BTreeSet<usize>,
}

impl Mentions {
    pub fn of<'a>(exprs: impl IntoIterator<Item = &'a Expr>, rules: &'a RuleSet) -> Mentions {
        let mut mentions = Mentions::default();
        let mut work: Vec<_> = exprs.into_iter().map(|expr| (expr, true)).collect();
        while let Some((expr, is_own)) = work.pop() {
            match &expr.kind {
                ExprKind::Literal(literal) => mentions.literal(literal),
                &ExprKind::Local(local) if is_own => _ = mentions.locals.insert(local),
                &ExprKind::Parameter(index) => {
                    mentions.has_parameter = true;
                    mentions.literal(&rules.parameters[index].value);
                }
                &ExprKind::Call(index, _) if mentions.definitions.insert(index) => {
                    work.extend(rules.definitions[index].result.iter().map(|result| (result, false)));
                }
                _ => {}
            }
            work.extend(parts(expr).into_iter().map(|part| (part, is_own)));
        }
        mentions
    }

    fn literal(&mut self, literal: &Literal) {
        match literal {
            &Literal::Int(value) => _ = self.numbers.insert(value),
            Literal::List(items) => items.iter().for_each(|item| self.literal(item)),
            Literal::Map(entries) => self.numbers.extend(entries.iter().map(|entry| entry.1)),
            Literal::Bool(_) | Literal::String(_) => {}
        }
    }
}

/// The expressions directly inside one that can stand in an `equal`.
fn parts(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Builtin(_, items) | ExprKind::Call(_, items) | ExprKind::List(items) => {
            items.iter().collect()
        }
        ExprKind::Not(operand) => vec![operand],
        ExprKind::Binary(_, a, b) | ExprKind::Index(a, b) | ExprKind::ArrayType(a, b) => vec![a, b],
        ExprKind::If(condition, then, otherwise) => vec![condition, then, otherwise],
        ExprKind::Comprehension(Generator { list, filter, .. }, item)
        | ExprKind::Any(Generator { list, filter, .. }, item)
        | ExprKind::All(Generator { list, filter, .. }, item) => {
            [list, item].into_iter().chain(filter).map(|part| &**part).collect()
        }
        _ => Vec::new(),
    }
}
