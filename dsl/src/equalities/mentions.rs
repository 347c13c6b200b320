//! What some expressions mention, with the definitions that they call.

use crate::checked::{Expr, ExprKind, Literal, LocalId, RuleSet};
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
            work.extend(expr.operands().into_iter().map(|part| (part, is_own)));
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
