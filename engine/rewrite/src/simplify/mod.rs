//! The e-graph's second job. Emitted code is saturated with the equalities, under what is known of its bits, and
//! is extracted by price times frequency.

mod extract;
mod places;
mod price;

pub(crate) use places::fewest_runs;

use crate::graph::{Action, Emitting, Graph, Head, Node, Site, State, bits, search};
use crate::pass::Pass;
use egg::Id;
use extract::Extractor;
use itertools::Itertools;
use lds_facts::Known;
use lds_model::InstId;
use lds_model::plan::{Point, Step};
use lds_solver::FiringId;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most rounds of equalities, the most nodes that they may add for each of the code's, and the most in all.
const MAX_ROUNDS: usize = 12;
const MAX_GROWTH: usize = 30;
const MAX_NODES: usize = 20_000;

/// A term of some action, and where it goes.
#[derive(Clone, Copy)]
struct Root {
    term: Id,
    /// The instruction before which it is computed.
    at: InstId,
    /// Nothing but straight code comes between it and that instruction.
    is_adjacent: bool,
}

/// Simplifies the code that a rule wrote.
pub(crate) fn firing(state: &mut State, id: FiringId) {
    if state.firings[id as usize].notes().layouts.is_empty() {
        let written = std::mem::take(&mut state.firings[id as usize].actions);
        state.firings[id as usize].actions = actions(state, written, FxHashMap::default()).0;
    }
}

/// The same actions with cheaper code, and an estimate of the arithmetic that waves execute for that.
pub(crate) fn actions(
    state: &mut State,
    written: Vec<Action>,
    given: FxHashMap<Id, Known>,
) -> (Vec<Action>, u64) {
    let mut roots = Vec::new();
    for action in &written {
        map_roots(state, action, &mut |root| {
            roots.push(root);
            root.term
        });
    }
    let is_computed = |root: &Root| price::has_arithmetic(state, root.term);
    let simplified =
        (state.options.effort > 0 && roots.iter().any(is_computed)).then(|| simplify(state, &roots, given));
    let keeps_effects = |new: &Vec<Id>| {
        roots.iter().zip(new).all(|(old, &new)| effects(state, old.term) == effects(state, new))
    };
    let terms = simplified
        .flatten()
        .filter(keeps_effects)
        .unwrap_or_else(|| roots.iter().map(|root| root.term).collect());
    let executed = price::executed(state, roots.iter().map(|root| root.at).zip(terms.iter().copied()));
    let mut terms = terms.into_iter();
    let mut next = |root: Root| terms.next().unwrap_or(root.term);
    (written.iter().map(|action| map_roots(state, action, &mut next)).collect(), executed)
}

/// The action with each term that has a fixed place converted.
fn map_roots(state: &State, action: &Action, convert: &mut dyn FnMut(Root) -> Id) -> Action {
    match (action, action.site().map(|site| state.site(site))) {
        (&Action::Replace(site, term), Some(&(Site::Inst(at) | Site::Operand(at, _)))) => {
            Action::Replace(site, convert(Root { term, at, is_adjacent: true }))
        }
        (&Action::Insert(point, ref code), _) => {
            let (at, is_adjacent) = match point {
                Point::Before(inst) => (inst, code.iter().all(|step| matches!(step, Step::Compute(_)))),
                Point::After(inst) => (InstId(inst.0 + 1), false),
                Point::Entry(function) => (InstId(state.input.module.functions[function].insts.start), false),
            };
            let mut convert =
                |&term: &Id| Ok::<_, std::convert::Infallible>(convert(Root { term, at, is_adjacent }));
            Action::Insert(point, code.iter().flat_map(|step| step.try_map(&mut convert)).collect())
        }
        _ => action.clone(),
    }
}

/// Runs the equalities in a graph of its own, which borrows the state.
fn simplify(state: &mut State, roots: &[Root], given: FxHashMap<Id, Known>) -> Option<Vec<Id>> {
    let stand_in = State::new(state.input.clone(), state.setup(), Pass::default());
    let mut graph = Graph::new(std::mem::replace(state, stand_in));
    let caches = std::mem::take(&mut graph.analysis.caches);
    graph.analysis.emitting = Some(Emitting { given, ..Emitting::default() });

    let mut classes = FxHashMap::default();
    roots.iter().for_each(|root| _ = import(&mut graph, root.term, &mut classes));
    saturate(&mut graph);
    let mut extractor = Extractor::new(&mut graph, &classes);
    // What comes first in the module mostly dominates the rest, which can then use its results.
    let in_order = roots.iter().enumerate().sorted_by_key(|(_, root)| root.at);
    let terms: Option<Vec<_>> = in_order.map(|(index, root)| Some((index, extractor.root(root)?))).collect();

    *state = graph.analysis;
    (state.caches, state.emitting) = (caches, None);
    Some(terms?.into_iter().sorted().map(|(_, term)| term).collect())
}

/// The node for a term, given the classes of its operands.
fn node_of(state: &State, term: Id, class: impl Fn(Id) -> Id) -> Node {
    match state.term(term) {
        &Node { head: Head::At(_), ty, .. } => Node::new(Head::Finished(term), ty, []),
        node => Node::new(node.head.clone(), node.ty, node.children.iter().copied().map(class)),
    }
}

fn import(graph: &mut Graph, term: Id, classes: &mut FxHashMap<Id, Id>) -> Id {
    if let Some(&class) = classes.get(&term) {
        return class;
    }
    let operands = node_of(&graph.analysis, term, |term| term).children;
    operands.into_iter().for_each(|operand| _ = import(graph, operand, classes));
    let class = graph.add(node_of(&graph.analysis, term, |term| classes[&term]));
    *classes.entry(term).or_insert(class)
}

fn saturate(graph: &mut Graph) {
    let rewrites = crate::equate::rewrites(graph.analysis.rules, true);
    let room = (graph.total_size() * MAX_GROWTH).min(MAX_NODES);
    for _ in 0..MAX_ROUNDS {
        let mut changed = fold_constants(graph);
        for rewrite in &rewrites {
            if graph.total_size() < room {
                let found = rewrite.searcher.search_with_limit(graph, room);
                changed |= !rewrite.apply(graph, &found).is_empty();
                graph.rebuild();
            }
        }
        if !changed {
            return;
        }
    }
    fold_constants(graph);
}

/// Unites each class whose bits are all known with that number. Other spellings of a number are of no use.
fn fold_constants(graph: &mut Graph) -> bool {
    graph.rebuild();
    graph.analysis.emitting.iter_mut().for_each(|emitting| emitting.found.clear());
    let is_integer =
        |class: &Id| graph.analysis.types.bits(graph[*class].data).is_some_and(|bits| bits <= 64);
    let open = graph
        .classes()
        .map(|class| class.id)
        .filter(is_integer)
        .filter(|&it| search::integer_of(graph, it).is_none());
    let open = open.sorted().collect_vec();
    let constants = open
        .into_iter()
        .filter_map(|class| Some((class, bits::of(graph, class).0.as_constant()?)))
        .collect_vec();
    for &(class, value) in &constants {
        let number = crate::graph::Build::integer(graph, value as i64, graph[class].data);
        graph.union(class, number);
    }
    graph.rebuild();
    for class in
        graph.classes_mut().filter(|class| class.iter().any(|node| matches!(node.head, Head::Int(_))))
    {
        class.nodes.retain(|node| matches!(node.head, Head::Int(_)));
    }
    !constants.is_empty()
}

/// The effects in a term, in the order in which they happen.
fn effects(state: &State, term: Id) -> Vec<Head> {
    fn visit(state: &State, term: Id, seen: &mut FxHashSet<Id>, found: &mut Vec<Head>) {
        if seen.insert(term) {
            let node = state.term(term);
            node.children.iter().for_each(|&child| visit(state, child, seen, found));
            found.extend(matches!(node.head, Head::Effect(_, 1..)).then(|| node.head.clone()));
        }
    }
    let mut found = Vec::new();
    visit(state, term, &mut FxHashSet::default(), &mut found);
    found
}
