//! Why a rule has no match at all: the first of its clauses that nothing fits.

use super::Finding;
use super::decision::Reason;
use crate::words::one_line;
use egg::Searcher;
use itertools::Itertools;
use lds_dsl::checked::{Clause, ClauseKind, Rule};
use lds_rewrite::eval::Eval;
use lds_rewrite::graph::{Bindings, Graph, SiteId, search};
use smallvec::SmallVec;

/// So many matches of the clauses so far are taken on to the next.
const MAX_KEPT: usize = 10_000;

type Partial = (Bindings, SmallVec<[SiteId; 1]>);

pub(super) fn finding(graph: &mut Graph, rule: usize) -> Finding {
    let (rules, is_item) = (graph.analysis.rules, |it: &&Clause| matches!(it.kind, ClauseKind::Item { .. }));
    let (rule, text) = (&rules.rules[rule], |span| one_line(rules.sources.text(span)));
    // As in matching, patterns come before lists.
    let clauses = rule.clauses.iter().sorted_by_key(is_item).cloned().collect_vec();
    let mut found = Vec::new();
    let lacking = (0..clauses.len()).find(|&index| {
        found = extend(graph, rule, &clauses[..=index], std::mem::take(&mut found));
        found.is_empty()
    });
    let fitting = clauses[..lacking.unwrap_or(clauses.len())].iter().map(|it| text(it.span)).join(", ");
    let span = lacking.map_or(clauses.last().map_or(rule.span, |it| it.span), |index| clauses[index].span);
    let expected = text(span);
    let message = match lacking {
        Some(0) => format!("nothing fits `{expected}`"),
        Some(_) => format!("`{fitting}` fits, but nothing goes with it as `{expected}`"),
        None => format!("`{fitting}` fits, but never with two different variables of the input"),
    };
    let matched = lacking.unwrap_or(clauses.len()) as u32;
    Finding::new(Reason::Pattern { expected, matched }, message, span, "this finds nothing")
}

/// The matches of `clauses`, given those of all but the last.
fn extend(graph: &mut Graph, rule: &Rule, clauses: &[Clause], earlier: Vec<Partial>) -> Vec<Partial> {
    let Some(ClauseKind::Item { local, list }) = clauses.last().map(|clause| &clause.kind) else {
        let (join, binder) = search::compile_clauses(clauses, &rule.locals);
        let substs =
            join.search_with_limit(graph, 100 * MAX_KEPT).into_iter().flat_map(|it| it.substs).collect_vec();
        return substs.iter().filter_map(|subst| binder.bind(graph, subst)).take(MAX_KEPT).collect();
    };
    let longer = earlier.into_iter().flat_map(|(bindings, uses)| {
        let items = Eval::new(graph, &rule.locals, &bindings, &uses).list(list);
        let with = |item| (bindings.iter().cloned().chain([(*local, item)]).collect(), uses.clone());
        items.iter().flat_map(|items| items.iter()).take(MAX_KEPT).map(with).collect_vec()
    });
    longer.take(MAX_KEPT).collect()
}
