//! Unites the values that `equal` items say are equal.

use crate::diagnosis::Diagnosis;
use crate::eval::Eval;
use crate::graph::search::{self, Binder};
use crate::graph::{Graph, MAX_NODES, Node, State};
use egg::{Applier, Id, PatternAst, Rewrite, Subst, Symbol};
use lds_dsl::builtins::Builtin;
use lds_dsl::checked::{Equality, ExprKind, RuleSet};

/// The most rounds of equalities, and the most nodes that they may add for each that the input gave.
const MAX_EQUALITY_ROUNDS: usize = 24;
const MAX_EQUALITY_GROWTH: usize = 8;

struct Equate {
    equality: usize,
    binder: Binder,
}

impl<'a> Applier<Node, State<'a>> for Equate {
    fn apply_one(
        &self,
        graph: &mut Graph<'a>,
        class: Id,
        subst: &Subst,
        _: Option<&PatternAst<Node>>,
        _: Symbol,
    ) -> Vec<Id> {
        let equality = &graph.analysis.rules.equalities[self.equality];
        let Some((bindings, _)) = self.binder.bind(graph, subst) else { return vec![] };
        let ty = graph[class].data;
        let mut eval = Eval::new(graph, &equality.locals, &bindings, &[]);
        // An equality that overflows or has another type here does not hold here; leaving it out is safe.
        match eval.first_false(&equality.conditions).and_then(|failed| match failed {
            None => eval.value(&equality.replacement, Some(ty)).map(Some),
            Some(_) => Ok(None),
        }) {
            Ok(Some(term)) if graph[term.class].data == ty && graph.union(class, term.class) => vec![class],
            _ => vec![],
        }
    }
}

/// The equalities as egg's rewrites, with or without those that ask first whether code is being emitted.
pub(crate) fn rewrites<'a>(rules: &RuleSet, is_emitting: bool) -> Vec<Rewrite<Node, State<'a>>> {
    let only_emitting = |it: &Equality| {
        it.conditions.first().is_some_and(|it| matches!(it.kind, ExprKind::Builtin(Builtin::Emitting, _)))
    };
    let wanted = rules.equalities.iter().enumerate().filter(|(_, it)| is_emitting || !only_emitting(it));
    let compile = |(index, equality): (_, &Equality)| {
        let (join, binder) = search::compile_pattern(&equality.pattern, &equality.locals);
        Rewrite::new("equal", join, Equate { equality: index, binder })
            .expect("the applier names no pattern variable")
    };
    wanted.map(compile).collect()
}

/// Applies those that matching can use, until nothing new follows or a limit is reached.
pub(crate) fn input(graph: &mut Graph) {
    let rewrites = rewrites(graph.analysis.rules, false);
    let room = (graph.total_size() * MAX_EQUALITY_GROWTH + 10_000).min(MAX_NODES / 2);
    for _ in 0..MAX_EQUALITY_ROUNDS {
        let mut changed = false;
        for rewrite in &rewrites {
            let found = rewrite.searcher.search_with_limit(graph, room.saturating_sub(graph.total_size()));
            changed |= !rewrite.apply(graph, &found).is_empty();
            graph.rebuild();
        }
        if graph.total_size() >= room {
            break;
        } else if !changed {
            return;
        }
    }
    let message =
        format!("the equalities reached their limit of {MAX_EQUALITY_ROUNDS} rounds or {room} nodes");
    let help = "the result is right, but rules may miss values that are spelled differently";
    graph.analysis.warnings.push(Diagnosis::warning("equality-limit", message).with_help(help));
}
