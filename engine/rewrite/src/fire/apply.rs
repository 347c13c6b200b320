//! Tries a rule on its matches, and records each with its verdict.

use super::candidates::Candidate;
use super::commit::commit;
use crate::diagnosis::Diagnosis;
use crate::eval::{Draft, Eval, Failure, Val, fail};
use crate::graph::MAX_NODES;
use crate::graph::{Bindings, Graph, Match, Site, SiteId, State, Stop, Verdict};
use crate::input::op_name;
use crate::maps::Obstacle;
use crate::options::Selector;
use crate::pass::{Part, Pass};
use crate::{layout, names};
use lds_dsl::checked::{BinaryOp, ClauseKind, Expr, ExprKind, LocalId, Rule, RuleSet, Type};
use lds_solver::FiringId;
use std::rc::Rc;

/// The most matches of one rule.
pub const MAX_MATCHES: usize = 1_000_000;
/// A rule that has this many of its own firings behind a match is taken to feed itself without end.
const MAX_SELF_FEEDS: usize = 4;

pub fn too_many(rules: &RuleSet, rule: usize, limit: usize) -> Diagnosis {
    let rule = &rules.rules[rule];
    Diagnosis::error("limit", format!("rule `{}` has {limit} matches or more", rule.name))
        .at_rule(&rules.sources, rule.span, "this rule")
        .with_help("let its clauses share a name, such as the function, so that they do not multiply")
}

pub struct Fire {
    pub rule: usize,
}

impl Fire {
    /// Tries the rule on those of its clauses' matches that are new.
    pub fn apply(&self, graph: &mut Graph, found: &[Candidate]) -> Result<(), Diagnosis> {
        let is_open =
            |it: &&Candidate| it.is_new && self.is_candidate(&graph.analysis, &it.bindings, &it.uses);
        let mut candidates: Vec<_> = found.iter().filter(is_open).cloned().collect();
        for clause in &graph.analysis.rules.rules[self.rule].clauses {
            if let ClauseKind::Item { local, list } = &clause.kind {
                candidates = self.for_each_item(graph, candidates, *local, list)?;
            }
        }
        candidates
            .chunk_by(|a, b| a.key == b.key)
            .try_for_each(|spellings| self.try_spellings(graph, spellings))
    }

    /// Another spelling of a pointer may meet the conditions that the first did not.
    fn try_spellings(&self, graph: &mut Graph, spellings: &[Candidate]) -> Result<(), Diagnosis> {
        let (index, mut kept) = (graph.analysis.matches.len(), None);
        for spelling in spellings {
            let mut found = Match::new(self.rule, spelling.bindings.clone(), spelling.uses.clone());
            if !self.is_due(&graph.analysis, &found) {
                continue;
            }
            let verdict = self.try_match(graph, &found, index);
            found.verdict = verdict.map_err(|failure| failure.in_match(&graph.analysis, &found))?;
            if matches!(found.verdict, Verdict::Fired(_)) {
                kept = Some(found);
                break;
            }
            kept.get_or_insert(found);
        }
        graph.analysis.matches.extend(kept);
        Ok(())
    }

    /// What is no candidate stays out of the trace.
    pub fn is_candidate(&self, state: &State, bindings: &Bindings, uses: &[SiteId]) -> bool {
        let is_real = |&id: &FiringId| state.parts[state.firings[id as usize].rule] == Part::Emits;
        !is_mirror(&state.rules.rules[self.rule], bindings)
            && !uses.iter().any(|&site| is_own_mention(state, site, self.rule))
            && match state.parts[self.rule] {
                Part::Follows => !parents(state, bindings, uses).is_empty(),
                // What the placing rules make here is only there for its price.
                Part::Emits if state.pass.is_early() => parents(state, bindings, uses).iter().all(is_real),
                _ => true,
            }
    }

    /// Makes a match of each of `matches` with each item of a list.
    fn for_each_item(
        &self,
        graph: &mut Graph,
        matches: Vec<Candidate>,
        local: LocalId,
        list: &Expr,
    ) -> Result<Vec<Candidate>, Diagnosis> {
        let (rule, mut longer) = (&graph.analysis.rules.rules[self.rule], Vec::new());
        for Candidate { key, bindings, uses, is_new } in matches {
            let items = Eval::new(graph, &rule.locals, &bindings, &uses).list(list).and_then(|items| {
                match longer.len() + items.len() < MAX_MATCHES {
                    true => Ok(items),
                    false => fail(list.span, format!("with this list it has {MAX_MATCHES} matches or more")),
                }
            });
            let found = Match::new(self.rule, bindings, uses);
            for (item, index) in items.map_err(|it| it.in_match(&graph.analysis, &found))?.iter().zip(0..) {
                let bindings = Rc::new(found.bindings.iter().cloned().chain([(local, item)]).collect());
                let key = key.iter().copied().chain([index]).collect();
                longer.push(Candidate { key, bindings, uses: found.uses.clone(), is_new });
            }
        }
        longer.sort_by(|a, b| a.key.cmp(&b.key));
        Ok(longer)
    }

    /// A stage's later rounds try only the matches that had to wait.
    pub fn is_due(&self, state: &State, found: &Match) -> bool {
        let waiting = state.pass.waiting.as_ref().filter(|_| state.parts[self.rule] == Part::Emits);
        waiting.is_none_or(|keys| keys.contains(&found.key(state)))
    }

    /// What an earlier try of the stages has found against an optional match.
    fn objection(&self, state: &State, found: &Match) -> Option<Stop> {
        let Pass { limits, disturbed, .. } = &state.pass;
        let is_limited = !limits.is_empty() && state.pass.is_early() && state.parts[self.rule] == Part::Emits;
        let key = (is_limited || !disturbed.is_empty()).then(|| found.key(state))?;
        let kernels = if is_limited { found.kernels(state) } else { Default::default() };
        let mut limits = kernels.iter().filter_map(|kernel| limits.get_key_value(kernel));
        let withdrawn = limits.find(|(_, limit)| !limit.allowed.contains(&key));
        (withdrawn.map(|(&kernel, limit)| Stop::Withdrawn(kernel, limit.loss.clone())))
            .or_else(|| disturbed.get(&key).cloned().map(Stop::Disturbed))
    }

    fn try_match(&self, graph: &mut Graph, found: &Match, index: usize) -> Result<Verdict, Failure> {
        self.draft(graph, found, index)?.map_or_else(Ok, |draft| commit(graph, draft).map(Verdict::Fired))
    }

    /// What the rule asks for at a match, or why it does not fire. The match will have `index` in the trace.
    pub fn draft(
        &self,
        graph: &mut Graph,
        found: &Match,
        index: usize,
    ) -> Result<Result<Draft, Verdict>, Failure> {
        let rule = &graph.analysis.rules.rules[self.rule];
        if graph.total_size() + graph.analysis.variables.len() > MAX_NODES {
            return fail(rule.span, format!("the e-graph has grown past its limit of {} nodes", MAX_NODES));
        }
        let held = &graph.analysis.pass.held;
        let is_held = !held.is_empty() && held.contains(&found.key(&graph.analysis));
        let mut eval = Eval::new(graph, &rule.locals, &found.bindings, &found.uses);
        if let Some(verdict) = eval.screen(rule)?.filter(|_| !is_held) {
            return Ok(Err(verdict));
        }
        let state = &eval.graph.analysis;
        let selects =
            |selectors: &[Selector]| selectors.iter().any(|selector| selects(selector, state, found));
        if selects(&state.options.forbid) {
            return Ok(Err(Verdict::Forbidden));
        }
        let parents = parents(state, &found.bindings, &found.uses);
        if own_ancestors(state, &parents, self.rule) >= MAX_SELF_FEEDS {
            return fail(
                rule.span,
                "it keeps matching what its own firings make, and would never end; `not v.new` in its conditions stops that",
            );
        }
        let must = rule.must || selects(&state.options.force);
        if let Some(stop) = self.objection(state, found).filter(|_| !must) {
            return Ok(Err(stopped(graph, stop)));
        }
        let mut draft = eval.apply(self.rule)?;
        draft.firing.origin = index;
        // Of a variable's candidates for a layout, `--force` wants the best, and not all in turn.
        let is_forced_layout = must && !rule.must && !draft.layouts.is_empty();
        (draft.firing.demands.must, draft.firing.demands.parents) = (must && !is_forced_layout, parents);
        if is_forced_layout {
            draft.firing.notes_mut().is_forced = true;
        }
        match layout::settle(&mut graph.analysis, &mut draft)? {
            Err(Stop::Layout(span, Obstacle { message, inst, .. })) if rule.must => {
                let module = graph.analysis.input.module;
                let place = |inst| {
                    format!(
                        " (see the `{}` in {})",
                        op_name(module, inst),
                        names::quoted(&module.functions[module.function_of(inst)].name)
                    )
                };
                let place = inst.map(place).unwrap_or_default();
                fail(span, format!("its layout cannot be applied: {message}{place}"))
            }
            Err(stop) => Ok(Err(stopped(graph, stop))),
            Ok(()) => Ok(Ok(draft)),
        }
    }
}

fn stopped(graph: &mut Graph, stop: Stop) -> Verdict {
    graph.analysis.stops.push(stop);
    Verdict::Stopped(graph.analysis.stops.len() - 1)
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

/// The firings that made what the match binds.
fn parents(state: &State, bindings: &Bindings, uses: &[SiteId]) -> Vec<FiringId> {
    let of_variables = bindings.iter().filter_map(|(_, value)| match *value {
        Val::Variable(variable) => state.variables[variable].maker(),
        _ => None,
    });
    let of_uses = uses.iter().filter_map(|&site| match *state.site(site) {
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
    selector.rule == state.rules.rules[found.rule].name && selector.site.iter().all(binds)
}
