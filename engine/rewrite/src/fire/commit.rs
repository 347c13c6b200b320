//! Turns what a rule's body asked for into a firing: its ways, the uses that it makes, and what it relies on.

use crate::eval::{Draft, Failure, fail};
use crate::graph::origins;
use crate::graph::seed::{add_uses, fact, site_class};
use crate::graph::{Action, Firing, Graph, Kernels, Site, SiteId, State};
use crate::graph::{Head, Node};
use crate::input::op_name;
use crate::input::{Input, VariableId};
use egg::Id;
use itertools::Itertools;
use lds_dsl::source::Span;
use lds_facts::{Access, Object};
use lds_model::ir::Value;
use lds_model::plan::Point;
use lds_model::types::TypeKind;
use lds_model::{FunctionId, InstId};
use lds_solver::{FiringId, Position};
use rustc_hash::{FxHashSet, FxHasher};
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

/// The most placements of all firings, each counted once for each of its kernels.
pub const MAX_PLACED: usize = 20_000_000;
/// From so many, a firing's are looked for among those of earlier ones.
const MANY_PLACED: usize = 64;

/// One firing on its way into the graph.
pub(super) struct Extractor<'g, 'a> {
    pub graph: &'g mut Graph<'a>,
    pub input: Rc<Input<'a>>,
    pub id: FiringId,
    pub firing: Firing,
    pub spellings: Vec<Value>,
    pub written: FxHashSet<Node>,
    pub mentions: BTreeMap<(VariableId, FunctionId), Kernels>,
    pub claims: FxHashSet<SiteId>,
}

/// Records the firing that `draft` describes.
pub fn commit(graph: &mut Graph, draft: Draft) -> Result<FiringId, Failure> {
    let id = graph.analysis.firings.len() as FiringId;
    let input = graph.analysis.input.clone();
    let Draft { firing, actions, spellings, written, .. } = draft;
    let mut extractor = Extractor {
        graph,
        input,
        id,
        firing,
        spellings,
        written,
        mentions: BTreeMap::new(),
        claims: FxHashSet::default(),
    };
    let mut removed = Vec::new();
    for (action, span) in actions {
        removed.extend(extractor.action(action, span)?.map(|gone| (gone, span)));
    }
    for (gone, span) in removed {
        match gone {
            Site::Address(variable, function) => extractor.check_unaccessed(variable, function, span)?,
            Site::Result(inst) => extractor.check_unused(inst, span)?,
            _ => {}
        }
    }
    extractor.rely_on_storage();
    // Layouts that must apply do so in turn, a round each.
    let layouts = extractor.firing.notes().layouts.iter().filter(|_| !extractor.firing.demands.must);
    for object in layouts.flat_map(|layout| &layout.subject.variables).map(|it| it.object).collect_vec() {
        let site = extractor.graph.analysis.site_id(Site::Layout(object));
        extractor.claim(site, None);
    }

    let Extractor { graph, mut firing, mentions, claims, .. } = extractor;
    for ((variable, function), reachers) in mentions {
        add_uses(graph, variable, function, Some(id), reachers);
    }
    super::measure::charge(&graph.analysis, &mut firing);
    let demands = &mut firing.demands;
    demands.relies_on.retain(|site| !claims.contains(site));
    for list in [&mut demands.relies_on, &mut demands.operations, &mut demands.touches] {
        list.sort_unstable();
        list.dedup();
    }
    // There are many firings, and most have one of each.
    demands.placements.shrink_to_fit();
    firing.actions.shrink_to_fit();
    hold_placements(&mut graph.analysis, &mut firing)?;
    graph.analysis.firings.push(firing);
    Ok(id)
}

/// A rule makes the same placements for each of a variable's uses that the same kernels run. Many are held once.
fn hold_placements(state: &mut State, firing: &mut Firing) -> Result<(), Failure> {
    let own = &firing.demands.placements;
    let count: usize = own.iter().map(|placement| placement.kernels.len()).sum();
    if count >= MANY_PLACED {
        let mut hasher = FxHasher::default();
        own.iter()
            .for_each(|it| (firing.rule, it.variable, it.kernels[0], it.kernels.len()).hash(&mut hasher));
        let id = *state.caches.placers.entry(hasher.finish()).or_insert(state.firings.len() as FiringId);
        let is_same = |first: &Firing| {
            (first.rule, &first.place_spans, &first.demands.placements)
                == (firing.rule, &firing.place_spans, own)
        };
        if state.firings.get(id as usize).is_some_and(is_same) {
            (firing.placed_like, firing.demands.placements, firing.place_spans) = (Some(id), vec![], vec![]);
            return Ok(());
        }
    }
    state.placed += count;
    match state.placed > MAX_PLACED {
        true => fail(firing.place_spans[0], too_many_placements()),
        false => Ok(()),
    }
}

pub fn too_many_placements() -> String {
    format!("the rules place variables in kernels more than {MAX_PLACED} times in all")
}

impl Extractor<'_, '_> {
    /// Adds one action. Gives the result or the address that it takes away, if any.
    fn action(&mut self, action: Action, span: Span) -> Result<Option<Site>, Failure> {
        let (site, class) = match action {
            Action::Insert(point, code) => {
                let mut anchor = self.anchor(point, span);
                let code = self.steps(&code, &mut anchor)?;
                if let Point::Before(inst) | Point::After(inst) = point {
                    self.rely_on(Site::Inst(inst));
                }
                self.firing.actions.push(Action::Insert(point, code));
                return Ok(None);
            }
            Action::Replace(site, class) => {
                let mut anchor = self.anchor_of(site, span);
                let term = self.term(class, &mut anchor)?;
                self.note_redirection(site, term);
                self.firing.actions.push(Action::Replace(site, term));
                (site, Some(class))
            }
            Action::Remove(site) | Action::Align(site, _) | Action::Attribute(site, _) => {
                self.firing.actions.push(action);
                (site, None)
            }
        };
        if self.claims.contains(&site) {
            return fail(span, "it changes the same site twice");
        }
        self.claim(site, class);
        let has_value = class
            .is_some_and(|class| self.graph.analysis.types[self.graph[class].data].kind != TypeKind::Void);
        let gone = match *self.graph.analysis.site(site) {
            Site::Inst(inst) if !has_value => Site::Result(inst),
            Site::Uses { variable, function, maker: None } if !has_value || !self.places(variable) => {
                Site::Address(variable, function)
            }
            Site::Operand(inst, _) | Site::Align(inst, _) => {
                self.rely_on(Site::Inst(inst));
                return Ok(None);
            }
            _ => return Ok(None),
        };
        let id = self.graph.analysis.site_id(gone.clone());
        self.claim(id, None);
        Ok((!has_value).then_some(gone))
    }

    /// Code that is pointed at a variable adds accesses to it, just as new code does.
    fn note_redirection(&mut self, site: SiteId, term: Id) {
        let state = &self.graph.analysis;
        if state.types.space(state.term(term).ty).is_none() {
            return;
        }
        let is_own = |&variable: &VariableId| {
            matches!(*state.site(site), Site::Uses { variable: replaced, .. } if replaced == variable)
                || self.firing.demands.shares.iter().any(|&(a, b, _)| variable.0 == a || variable.0 == b)
        };
        let targets =
            origins::of_term(state, term).into_iter().filter(|variable| !is_own(variable)).collect_vec();
        self.firing.demands.touches.extend(targets.into_iter().map(|variable| variable.0));
    }

    /// Adds the firing's way to the site's class. The site is not united with the term: they are equal
    /// only if the firing is chosen.
    fn claim(&mut self, site: SiteId, term: Option<Id>) {
        let (class, way) = (site_class(self.graph, site), fact(self.graph, Head::Way(self.id, site), term));
        self.graph.union(class, way);
        self.claims.insert(site);
    }

    pub(super) fn rely_on(&mut self, site: Site) {
        self.firing.demands.relies_on.push(self.graph.analysis.site_id(site));
    }

    /// A firing that accesses a variable, or gives it an address, needs all its uses to stay.
    fn rely_on_storage(&mut self) {
        let (state, demands) = (&self.graph.analysis, &self.firing.demands);
        let pinned =
            demands.placements.iter().filter(|placement| matches!(placement.position, Position::At(_)));
        let variables =
            demands.touches.iter().copied().chain(pinned.map(|placement| placement.variable)).unique();
        let addresses = variables.flat_map(|variable| &state.uses[variable as usize]).filter_map(|&site| {
            match *state.site(site) {
                Site::Uses { variable, function, maker: None } => Some(Site::Address(variable, function)),
                _ => None,
            }
        });
        addresses.collect_vec().into_iter().for_each(|site| self.rely_on(site));
    }

    fn places(&self, variable: VariableId) -> bool {
        self.firing.demands.placements.iter().any(|placement| placement.variable == variable.0)
    }

    fn is_claimed(&self, site: Site) -> bool {
        self.graph.analysis.find_site(&site).is_some_and(|site| self.claims.contains(&site))
    }

    fn check_unaccessed(
        &self,
        variable: VariableId,
        function: FunctionId,
        span: Span,
    ) -> Result<(), Failure> {
        let Some(global) = self.graph.analysis.variables[variable].global() else { return Ok(()) };
        let accesses = self.input.accesses(Object::Variable(global));
        let stays = |access: &Access| {
            let own = self.input.module.function_of(access.inst);
            (own == function || accesses.is_traced && !self.input.facts.reachers(own).is_empty())
                && !self.is_claimed(Site::Inst(access.inst))
                && !self.is_claimed(Site::Operand(access.inst, access.operand))
        };
        if accesses.escape.is_some() || accesses.list.iter().any(stays) {
            return fail(span, "it removes the uses of a variable that escapes, or that is still accessed");
        }
        Ok(())
    }

    fn check_unused(&self, inst: InstId, span: Span) -> Result<(), Failure> {
        let is_changed = |user: InstId| {
            let mut operands = self.input.module.insts[user].operation.operands.iter().zip(0..);
            self.is_claimed(Site::Inst(user))
                || operands.all(|(&operand, index)| {
                    operand != Value::Inst(inst) || self.is_claimed(Site::Operand(user, index))
                })
        };
        let result = self.graph.analysis.find_site(&Site::Result(inst));
        let name = |inst| op_name(self.input.module, inst);
        match self.input.facts.users(inst).iter().find(|&&user| !is_changed(user)) {
            Some(&user) => fail(
                span,
                format!(
                    "it takes away the result of a `{}` that is still used, by `{}`",
                    name(inst),
                    name(user)
                ),
            ),
            None if result.is_some_and(|result| self.firing.demands.relies_on.contains(&result)) => {
                fail(span, format!("it takes away the result of a `{}` that its own code uses", name(inst)))
            }
            None => Ok(()),
        }
    }
}
