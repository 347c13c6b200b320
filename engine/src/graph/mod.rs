//! The e-graph: it matches the rules, and holds each site's alternatives.

mod apply;
mod commit;
mod extract;
mod node;
mod origins;
pub(crate) mod search;
pub(crate) mod seed;
mod state;

pub(crate) use node::{Head, Node};
pub(crate) use state::*;

use crate::diagnosis::Diagnosis;
use apply::{Equate, Fire};
use egg::Rewrite;
use seed::Wanted;

/// The most nodes in the graph, and the most matches of one rule.
const MAX_NODES: usize = 4_000_000;
const MAX_MATCHES: usize = 1_000_000;
/// The most rounds of equalities, and the most nodes that they may add for each that the input gave.
const MAX_EQUALITY_ROUNDS: usize = 24;
const MAX_EQUALITY_GROWTH: usize = 8;

/// Fills the graph from the input, and applies equalities and then rules until nothing new matches.
pub(crate) fn saturate(state: State) -> Result<Graph, Diagnosis> {
    let wanted = Wanted::by(state.rules);
    if let Some(error) = state.input.unknown_target.clone().filter(|_| wanted.sees_all_kernels()) {
        return Err(error);
    }
    let mut graph = Graph::new(state);
    if !graph.analysis.input.module.sanitized {
        wanted.seed(&mut graph);
    }
    graph.rebuild();
    // Equalities are about instructions, so a graph without any has none to find.
    if graph.classes_for_op(&std::mem::discriminant(&Head::AnyOperands(None))).is_some() {
        equate(&mut graph);
        seed::see_through_casts(&mut graph);
    }
    fire(&mut graph, &wanted)?;
    graph.analysis.caches = Caches::default();
    Ok(graph)
}

fn equate(graph: &mut Graph) {
    let rewrites: Vec<_> = (graph.analysis.rules.equalities.iter().enumerate())
        .map(|(index, equality)| {
            let (join, binder) = search::compile_pattern(&equality.pattern, &equality.locals);
            rewrite("equal", join, Equate { equality: index, binder })
        })
        .collect();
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

fn fire(graph: &mut Graph, wanted: &Wanted) -> Result<(), Diagnosis> {
    let rules = graph.analysis.rules;
    let rewrites: Vec<_> = (rules.rules.iter().enumerate())
        .map(|(index, rule)| {
            let (join, binder) = search::compile_clauses(&rule.clauses, &rule.locals);
            rewrite(&rule.name, join, Fire { rule: index, binder, max_nodes: MAX_NODES })
        })
        .collect();
    loop {
        let (variables, uses) = (graph.analysis.variables.len(), graph.analysis.reachers.len());
        // All rules search before any applies, so that their order cannot matter.
        let found: Vec<_> =
            rewrites.iter().map(|rewrite| rewrite.searcher.search_with_limit(graph, MAX_MATCHES)).collect();
        for ((rewrite, found), rule) in rewrites.iter().zip(&found).zip(&rules.rules) {
            if found.iter().map(|matches| matches.substs.len()).sum::<usize>() >= MAX_MATCHES {
                return Err(Diagnosis::error(
                    "limit",
                    format!("rule `{}` has {MAX_MATCHES} matches or more", rule.name),
                )
                .at_rule(&rules.sources, rule.span, "this rule")
                .with_help(
                    "let its clauses share a name, such as the function, so that they do not multiply",
                ));
            }
            rewrite.apply(graph, found);
            graph.analysis.error.take().map_or(Ok(()), Err)?;
        }
        wanted.announce_variables(graph, variables);
        graph.rebuild();
        if (variables, uses) == (graph.analysis.variables.len(), graph.analysis.reachers.len()) {
            return Ok(());
        }
    }
}

fn rewrite<'a>(
    name: &str,
    searcher: search::Join,
    applier: impl egg::Applier<Node, State<'a>> + Send + Sync + 'static,
) -> Rewrite<Node, State<'a>> {
    Rewrite::new(name, searcher, applier).expect("the appliers name no pattern variable to be unbound")
}
