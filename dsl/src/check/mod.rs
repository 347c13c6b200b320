//! From syntax trees to checked rules: names, types, and what may stand where.

mod calls;
mod declarations;
mod expr;
mod lint;
mod names;
mod narrowing;
mod operators;
mod pattern;
mod rules;
mod scope;
mod statements;
mod test_blocks;

pub(crate) use operators::calculate;

use crate::checked::RuleSet;
use crate::imports::{Origin, Program};
use crate::index::Index;
use crate::problem::{Code, Problem};
use crate::source::Span;
use crate::syntax::{Item, ItemKind};
use crate::{equalities, limits};
use declarations::Declarations;
use std::collections::BTreeSet;

/// What checking learns besides the rules themselves.
#[derive(Default)]
pub(crate) struct Findings {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    pub index: Index,
    used_parameters: BTreeSet<usize>,
    /// Unknown names that were not reported, because an earlier error may be their cause.
    hidden: usize,
}

impl Findings {
    fn absorb(&mut self, other: Findings) {
        self.errors.extend(other.errors);
        self.warnings.extend(other.warnings);
        self.index.mentions.extend(other.index.mentions);
        self.index.gaps.extend(other.index.gaps);
        self.used_parameters.extend(other.used_parameters);
        self.hidden += other.hidden;
    }

    /// No more errors would be shown, so checking can stop.
    fn is_full(&self) -> bool {
        self.errors.len() + self.hidden >= limits::PROBLEMS
    }
}

/// Checks all modules. The rules are whole only if there is no error; they lack their `sources`.
pub(crate) fn check(program: &Program, shipped: &[(&str, &str)]) -> (RuleSet, Findings) {
    let mut findings = Findings::default();
    if let Some((_, item)) = items(program).nth(limits::ITEMS) {
        let problem = Problem::new(Code::Limit, format!("more than {} declarations", limits::ITEMS));
        findings.errors.push(problem.at(item.node.span.beginning(), "the first too many"));
        return (RuleSet::default(), findings);
    }
    let mut declarations = Declarations::collect(program, &mut findings);
    let definitions = declarations.check_definitions(&mut findings);
    let rules = rules::check_rules(&declarations, &mut findings);
    let equalities = rules::check_equalities(&declarations, &mut findings);
    let tests = test_blocks::check_tests(&declarations, shipped, &mut findings);
    let is_whole = findings.errors.is_empty() && program.problems.is_empty();
    if is_whole {
        declarations.warn_of_unused_parameters(&mut findings);
    }
    // Nobody can act on a warning about a shipped set.
    let is_users = |span: Span| matches!(program.modules[span.file as usize].origin, Origin::File(_));
    findings.warnings.retain(|warning| warning.span().is_some_and(is_users));
    let parameters = declarations.into_parameters();
    let rules = RuleSet { sources: Default::default(), rules, equalities, definitions, parameters, tests };
    // The shipped equalities are tested with the project, so that no run pays for them.
    if is_whole {
        let (warnings, errors): (Vec<_>, _) =
            equalities::test(&rules, is_users).into_iter().partition(Problem::is_warning);
        findings.warnings.extend(warnings);
        findings.errors = errors;
        findings.errors.extend(rules.ties().filter_map(|(rule, ties)| rules::misplaced(rule, ties)));
    }
    (rules, findings)
}

/// Every declaration with its module, in an order that does not depend on that of roots and imports.
fn items(program: &Program) -> impl Iterator<Item = (usize, &Item)> {
    let mut modules: Vec<_> = program.modules.iter().enumerate().collect();
    modules.sort_by_key(|(_, module)| (&module.set, &module.origin));
    let items =
        modules.into_iter().flat_map(|(id, module)| module.tree.items.iter().map(move |item| (id, item)));
    items.filter(|(_, item)| !matches!(*item.node, ItemKind::Import(_)))
}

/// The error for two things of one name.
fn duplicate(message: String, first: Span, second: Span) -> Problem {
    Problem::new(Code::Duplicate, message).at(second, "declared here").at(first, "the other one")
}

/// All of the items if none is missing. Unlike `collect`, it looks at every one, so that each reports.
fn every<T>(items: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    items.collect::<Vec<_>>().into_iter().collect()
}
