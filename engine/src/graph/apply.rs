//! The egg appliers: one unites equal values, the other turns a rule's matches into firings.

use super::commit::commit;
use super::node::Node;
use super::search::Binder;
use super::state::{Bindings, Graph, Match, Site, SiteId, State, Verdict};
use crate::eval::{Eval, Failure, Val, fail};
use crate::{Selector, names};
use egg::{Applier, Id, PatternAst, SearchMatches, Subst, Symbol};
use lds_dsl::checked::{BinaryOp, Expr, ExprKind, Rule, Type};
use lds_solver::FiringId;
use smallvec::SmallVec;

/// A rule that has this many of its own firings behind a match is taken to feed itself without end.
const MAX_SELF_FEEDS: usize = 4;

pub struct Equate {
    pub equality: usize,
    pub binder: Binder,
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

pub struct Fire {
    pub rule: usize,
    pub binder: Binder,
    pub max_nodes: usize,
}

impl<'a> Applier<Node, State<'a>> for Fire {
    fn apply_matches(&self, graph: &mut Graph<'a>, found: &[SearchMatches<Node>], _: Symbol) -> Vec<Id> {
        let substs = found.iter().flat_map(|matches| &matches.substs);
        let rule = &graph.analysis.rules.rules[self.rule];
        let bound = substs.filter_map(|subst| self.binder.bind(graph, subst));
        let bound: Vec<_> = bound.filter(|(bindings, _)| !is_mirror(rule, bindings)).collect();
        let mut keyed: Vec<_> = bound
            .into_iter()
            .filter(|(_, uses)| !uses.iter().any(|&site| is_own_mention(&graph.analysis, site, self.rule)))
            .map(|(bindings, uses)| (key(graph, &bindings, &uses), bindings, uses))
            .collect();
        // In the module's order, whichever way egg keeps its classes.
        keyed.sort_by(|a, b| a.0.cmp(&b.0));
        let earlier = graph.analysis.matches.len();
        for (key, bindings, uses) in keyed {
            let next = graph.analysis.matches.len();
            let index = *graph.analysis.caches.seen.entry((self.rule, key)).or_insert(next);
            // Another spelling of a pointer may meet the conditions that the first did not.
            let retry = (earlier..next).contains(&index)
                && !matches!(graph.analysis.matches[index].verdict, Verdict::Fired(_));
            if index != next && !retry {
                continue;
            }
            let mut found = Match { rule: self.rule, bindings, uses, verdict: Verdict::Narrowed };
            match self.try_match(graph, &found, index) {
                Ok(verdict) => found.verdict = verdict,
                Err(failure) => {
                    graph.analysis.error = Some(failure.in_match(&graph.analysis, &found));
                    break;
                }
            }
            if index == next {
                graph.analysis.matches.push(found);
            } else if matches!(found.verdict, Verdict::Fired(_)) {
                graph.analysis.matches[index] = found;
            }
        }
        vec![]
    }

    fn apply_one(
        &self,
        graph: &mut Graph<'a>,
        eclass: Id,
        subst: &Subst,
        _: Option<&PatternAst<Node>>,
        name: Symbol,
    ) -> Vec<Id> {
        self.apply_matches(graph, &[SearchMatches { eclass, substs: vec![subst.clone()], ast: None }], name)
    }
}

impl Fire {
    fn try_match(&self, graph: &mut Graph, found: &Match, index: usize) -> Result<Verdict, Failure> {
        let rule = &graph.analysis.rules.rules[self.rule];
        if graph.total_size() + graph.analysis.variables.len() > self.max_nodes {
            return fail(
                rule.span,
                format!("the e-graph has grown past its limit of {} nodes", self.max_nodes),
            );
        }
        let mut eval = Eval::new(graph, &rule.locals, &found.bindings, &found.uses);
        if let Some(verdict) = eval.screen(rule)? {
            return Ok(verdict);
        }
        let state = &eval.graph.analysis;
        let selects =
            |selectors: &[Selector]| selectors.iter().any(|selector| selects(selector, state, found));
        if selects(&state.options.forbid) {
            return Ok(Verdict::Forbidden);
        }
        let parents = parents(state, found);
        if own_ancestors(state, &parents, self.rule) >= MAX_SELF_FEEDS {
            return fail(
                rule.span,
                "it keeps matching what its own firings make, and would never end; `not v.new` in its conditions stops that",
            );
        }
        let must = rule.must || selects(&state.options.force);
        eval.run(&rule.body)?;
        let mut draft = eval.finish();
        (draft.firing.origin, draft.firing.rule) = (index, self.rule);
        (draft.firing.demands.must, draft.firing.demands.parents) = (must, parents);
        commit(graph, draft).map(Verdict::Fired)
    }
}

/// Whether a condition like `a < b` rules the match out. It is there to take each pair once, so what it
/// drops is no candidate, and stays out of the trace.
fn is_mirror(rule: &Rule, bindings: &Bindings) -> bool {
    let bound = |expr: &Expr| match expr.kind {
        ExprKind::Local(local) if expr.ty == Type::Lds => {
            bindings.iter().find(|binding| binding.0 == local).map(|binding| &binding.1)
        }
        _ => None,
    };
    rule.conditions.iter().any(|condition| match &condition.kind {
        ExprKind::Binary(BinaryOp::Lt, a, b) => bound(a).zip(bound(b)).is_some_and(|(a, b)| a >= b),
        _ => false,
    })
}

/// Whether the rule's own code made this use of a variable that was there before. Naming the variable that
/// it matched is natural for a rule, and is no reason for it to fire again.
fn is_own_mention(state: &State, site: SiteId, rule: usize) -> bool {
    let Site::Uses { variable, maker: Some(maker), .. } = *state.site(site) else { return false };
    state.firings[maker as usize].rule == rule && state.variables[variable].maker() != Some(maker)
}

/// What tells one match of a rule from another. The spelling of a pointer does not.
fn key(graph: &Graph, bindings: &Bindings, uses: &[SiteId]) -> SmallVec<[u64; 4]> {
    let parts = bindings.iter().filter_map(|(_, value)| match value {
        Val::Term(term) if graph.analysis.types.space(graph[term.class].data).is_some() => None,
        Val::Term(term) => Some(usize::from(graph.find(term.class)) as u64),
        value => value.identity(),
    });
    parts.chain(uses.iter().map(|&site| site.into())).collect()
}

/// The firings that made what the match binds.
fn parents(state: &State, found: &Match) -> Vec<FiringId> {
    let of_variables = found.bindings.iter().filter_map(|(_, value)| match *value {
        Val::Variable(variable) => state.variables[variable].maker(),
        _ => None,
    });
    let of_uses = found.uses.iter().filter_map(|&site| match *state.site(site) {
        Site::Uses { maker, .. } => maker,
        _ => None,
    });
    let mut parents: Vec<_> = of_variables.chain(of_uses).collect();
    parents.sort_unstable();
    parents.dedup();
    parents
}

/// The most firings of `rule` on one chain of dependencies that ends in `parents`.
fn own_ancestors(state: &State, parents: &[FiringId], rule: usize) -> usize {
    let chain = |&parent: &FiringId| {
        let firing = &state.firings[parent as usize];
        usize::from(firing.rule == rule) + own_ancestors(state, &firing.demands.parents, rule)
    };
    parents.iter().map(chain).max().unwrap_or(0)
}

fn selects(selector: &Selector, state: &State, found: &Match) -> bool {
    let binds = |wanted: &String| {
        found
            .bindings
            .iter()
            .filter_map(|(_, value)| value.symbol(state))
            .any(|symbol| names::is_named(symbol, wanted))
    };
    selector.takes(&state.rules.rules[found.rule]) && selector.site.iter().all(binds)
}
