//! Matches the rules in the e-graph, and turns each match into a firing.

mod apply;
mod commit;
mod extract;
mod measure;

use crate::diagnosis::Diagnosis;
use crate::equate;
use crate::graph::search::{self, rewrite};
use crate::graph::seed::{self, Wanted};
use crate::graph::{Caches, Graph, Head, State};
use crate::pass::Part;
use apply::{Fire, MAX_MATCHES};

/// Fills the graph from the input, and applies equalities and then rules until nothing new matches.
pub(crate) fn saturate(state: State) -> Result<Graph, Diagnosis> {
    let wanted = Wanted::by(state.rules, &state.parts);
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
        equate::input(&mut graph);
        seed::see_through_casts(&mut graph);
    }
    fire(&mut graph, &wanted)?;
    graph.analysis.caches = Caches::default();
    Ok(graph)
}

fn fire(graph: &mut Graph, wanted: &Wanted) -> Result<(), Diagnosis> {
    let rules = graph.analysis.rules;
    let parts = graph.analysis.parts.clone();
    let present = || rules.rules.iter().enumerate().filter(|&(index, _)| parts[index] != Part::Absent);
    let rewrites: Vec<_> = present()
        .map(|(index, rule)| {
            let (join, binder) = search::compile_clauses(&rule.clauses, &rule.locals);
            rewrite(&rule.name, join, Fire { rule: index, binder })
        })
        .collect();
    loop {
        let (variables, uses) = (graph.analysis.variables.len(), graph.analysis.reachers.len());
        // All rules search before any applies, so that their order cannot matter.
        let found: Vec<_> =
            rewrites.iter().map(|rewrite| rewrite.searcher.search_with_limit(graph, MAX_MATCHES)).collect();
        for ((rewrite, found), (_, rule)) in rewrites.iter().zip(&found).zip(present()) {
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
