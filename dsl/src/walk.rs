//! Questions about all the code of a rule set.

use crate::checked::{ClauseKind, Expr, ExprKind, RuleSet, Stmt, StmtKind};
use crate::imports::stem;
use crate::source::Sources;
use crate::syntax::ItemKind;
use crate::{Form, parse};
use std::collections::BTreeSet;

impl RuleSet {
    /// The terms that some rule charges with `cost`, sorted.
    pub fn charged_terms(&self) -> Vec<&str> {
        let terms = statements(self.bodies()).filter_map(|stmt| match &stmt.kind {
            StmtKind::Cost(term, _) => Some(term.as_str()),
            _ => None,
        });
        terms.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The expressions of its rules and definitions, at any depth.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let heads = self.rules.iter().flat_map(|rule| {
            let lists = rule.clauses.iter().filter_map(|clause| match &clause.kind {
                ClauseKind::Item { list, .. } => Some(list),
                _ => None,
            });
            lists.chain(&rule.conditions).chain(rule.narrowings.iter().flatten())
        });
        expressions(self.bodies(), heads.chain(self.definitions.iter().flat_map(|it| &it.result)))
    }

    /// Whether some rule makes variables with this source name.
    pub fn makes(&self, wanted: &str) -> bool {
        self.expressions().any(|expr| matches!(&expr.kind, ExprKind::NewLds { name, .. } if name == wanted))
    }

    /// Whether a set of this name is among those that were loaded or imported.
    pub fn has_set(&self, name: &str) -> bool {
        self.sources.files().any(|(file, _)| stem(file.as_ref()) == stem(name.as_ref()))
    }

    /// The names of a set and of all that it imports, directly or not. It is empty if the set is not loaded.
    pub fn sets_in(&self, name: &str) -> BTreeSet<String> {
        let (mut sets, mut work) = (BTreeSet::new(), vec![name.to_owned()]);
        while let Some(set) = work.pop().map(|target| stem(target.as_ref())) {
            let file = self.sources.files().find(|(file, _)| stem(file.as_ref()) == set);
            let Some((file, text)) = file.filter(|_| sets.insert(set.clone())) else { continue };
            let tree = parse(file, text, Form::of(file), &mut Sources::default());
            for item in tree.iter().flat_map(|tree| &tree.items) {
                if let ItemKind::Import(import) = &*item.node {
                    work.push(import.target.kind.clone());
                }
            }
        }
        sets
    }

    fn bodies(&self) -> impl Iterator<Item = &Stmt> {
        self.rules.iter().map(|rule| &rule.body).chain(self.definitions.iter().map(|it| &it.body)).flatten()
    }
}

/// Some statements, and all inside them.
pub(crate) fn statements<'r>(body: impl IntoIterator<Item = &'r Stmt>) -> impl Iterator<Item = &'r Stmt> {
    let mut work = Vec::from_iter(body);
    std::iter::from_fn(move || work.pop().inspect(|stmt| work.extend(stmt.parts().1)))
}

/// The expressions in some statements, some others, and all inside them.
pub(crate) fn expressions<'r>(
    body: impl IntoIterator<Item = &'r Stmt>,
    others: impl IntoIterator<Item = &'r Expr>,
) -> impl Iterator<Item = &'r Expr> {
    let mut work: Vec<_> = statements(body).flat_map(|stmt| stmt.parts().0).chain(others).collect();
    std::iter::from_fn(move || work.pop().inspect(|expr| work.extend(expr.operands())))
}

impl Stmt {
    /// The expressions and the statements directly inside it.
    pub(crate) fn parts(&self) -> (Vec<&Expr>, Vec<&Stmt>) {
        use StmtKind::*;
        let (exprs, blocks): (Vec<&Expr>, &[&Vec<Stmt>]) = match &self.kind {
            Let(_, a) | Do(a) | Remove(a) | Require(a) | Gain(a) | Cost(_, a) => (vec![a], &[]),
            Replace(a, b) | Reserve(a, b) | Layout { variable: a, map: b, .. } => (vec![a, b], &[]),
            Share(a, b, c) => (vec![a, b, c], &[]),
            Set { arguments, value, .. } => (arguments.iter().chain([value]).collect(), &[]),
            For(over, body) => (over.filter.iter().chain([&over.list]).map(|it| &**it).collect(), &[body]),
            If(condition, then, otherwise) => (vec![condition], &[then, otherwise]),
            Insert(_, place, body) => (vec![place], &[body]),
            Loop { start, end, step, body, .. } => (vec![start, end, step], &[body]),
            Stage(_) => (vec![], &[]),
        };
        (exprs, blocks.iter().copied().flatten().collect())
    }
}
