//! Matches the rules in the e-graph, and turns each match into a firing.

mod apply;
mod commit;
mod extract;
mod measure;
mod pairs;

use crate::diagnosis::Diagnosis;
use crate::equate;
use crate::graph::search::{self, rewrite};
use crate::graph::seed::{self, Wanted};
use crate::graph::{Caches, Graph, Head, Node, State};
use crate::pass::Part;
use apply::{Fire, MAX_MATCHES, too_many};
pub(crate) use commit::{MAX_PLACED, too_many_placements};
use egg::SearchMatches;
use pairs::Pairs;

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

/// What a rule's search finds.
enum Found<'r> {
    Matches(Vec<SearchMatches<'r, Node>>),
    /// Those of each clause, which are joined as they are tried.
    Halves([Vec<egg::Subst>; 2]),
}

impl Found<'_> {
    /// The entries that it is likely to add to the trace.
    fn len(&self) -> usize {
        match self {
            Self::Matches(found) => found.iter().map(|matches| matches.substs.len()).sum(),
            Self::Halves([firsts, _]) => firsts.len(),
        }
    }
}

fn fire(graph: &mut Graph, wanted: &Wanted) -> Result<(), Diagnosis> {
    let rules = graph.analysis.rules;
    let (mut rewrites, mut pairs) = (Vec::new(), Vec::new());
    for (index, rule) in rules.rules.iter().enumerate() {
        if graph.analysis.parts[index] != Part::Absent {
            let (join, binder) = search::compile_clauses(&rule.clauses, &rule.locals);
            let fire = Fire { rule: index, binder };
            rewrites.push((rewrite(&rule.name, join, fire.clone()), fire));
            pairs.push(Pairs::of(rule, graph));
        }
    }
    loop {
        let (variables, uses) = (graph.analysis.variables.len(), graph.analysis.reachers.len());
        // All rules search before any applies, so that their order cannot matter.
        let found: Vec<_> = (rewrites.iter().zip(&pairs))
            .map(|((rewrite, _), pairs)| match pairs {
                Some(pairs) => Found::Halves(pairs.search(graph)),
                None => Found::Matches(rewrite.searcher.search_with_limit(graph, MAX_MATCHES)),
            })
            .collect();
        // Room that is never touched costs nothing, and growing would copy it all.
        let expected =
            found.iter().map(Found::len).sum::<usize>().saturating_sub(graph.analysis.matches.len());
        graph.analysis.matches.reserve(expected);
        graph.analysis.firings.reserve(expected);
        for (((rewrite, fire), pairs), found) in rewrites.iter().zip(&mut pairs).zip(&found) {
            match found {
                Found::Halves(halves) => pairs.iter_mut().try_for_each(|it| it.apply(fire, graph, halves))?,
                Found::Matches(_) if found.len() >= MAX_MATCHES => {
                    return Err(too_many(rules, fire.rule, MAX_MATCHES));
                }
                Found::Matches(found) => drop(rewrite.apply(graph, found)),
            }
            graph.analysis.error.take().map_or(Ok(()), Err)?;
        }
        wanted.announce_variables(graph, variables);
        graph.rebuild();
        if (variables, uses) == (graph.analysis.variables.len(), graph.analysis.reachers.len()) {
            return Ok(());
        }
    }
}
