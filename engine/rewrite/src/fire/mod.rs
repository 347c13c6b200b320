//! Matches the rules in the e-graph, and turns each match into a firing.

mod apply;
mod candidates;
mod commit;
mod extract;
mod measure;
mod pairs;

use crate::diagnosis::Diagnosis;
use crate::equate;
use crate::graph::seed::{self, Wanted};
use crate::graph::{Caches, Graph, Head, State};
use crate::pass::Part;
use apply::{Fire, MAX_MATCHES, too_many};
use candidates::Search;
pub(crate) use commit::{MAX_PLACED, too_many_placements};
use itertools::Itertools;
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

/// Where a rule's matches come from.
enum Source {
    /// The search with this index.
    Search(usize),
    Pairs(Box<Pairs>),
}

fn fire(graph: &mut Graph, wanted: &Wanted) -> Result<(), Diagnosis> {
    let rules = graph.analysis.rules;
    let (mut searches, mut sources) = (Vec::<Search>::new(), Vec::new());
    for (index, rule) in rules.rules.iter().enumerate() {
        if graph.analysis.parts[index] == Part::Absent {
            continue;
        }
        let source = Pairs::of(rule, graph).map(|it| Source::Pairs(Box::new(it))).unwrap_or_else(|| {
            let search = Search::new(&rule.clauses, &rule.locals);
            Source::Search(searches.iter().position(|it| it.is_like(&search)).unwrap_or_else(|| {
                searches.push(search);
                searches.len() - 1
            }))
        });
        sources.push((Fire { rule: index }, source));
    }
    loop {
        let (variables, uses) = (graph.analysis.variables.len(), graph.analysis.reachers.count());
        // All rules search before any applies, so that their order cannot matter.
        let is_whole = searches.iter_mut().map(|search| search.run(graph, MAX_MATCHES)).collect_vec();
        // Room that is never touched costs nothing, and growing would copy it all.
        let expected = sources.iter().map(|(_, source)| match source {
            Source::Search(at) => searches[*at].found.iter().filter(|it| it.is_new).count(),
            Source::Pairs(pairs) => pairs.rows(),
        });
        let expected = expected.sum();
        graph.analysis.matches.reserve(expected);
        graph.analysis.firings.reserve(expected);
        for (fire, source) in &sources {
            match source {
                Source::Search(at) if is_whole[*at] => fire.apply(graph, &searches[*at].found)?,
                Source::Search(_) => return Err(too_many(rules, fire.rule, MAX_MATCHES)),
                Source::Pairs(pairs) => pairs.apply(fire, graph)?,
            }
        }
        wanted.announce_variables(graph, variables);
        graph.rebuild();
        if (variables, uses) == (graph.analysis.variables.len(), graph.analysis.reachers.count()) {
            return Ok(());
        }
        for (_, source) in &mut sources {
            if let Source::Pairs(pairs) = source {
                pairs.search(graph);
            }
        }
    }
}
