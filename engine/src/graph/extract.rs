//! Turns what a rule's body asked for into a firing: picks, for each class in its code, a spelling that
//! is available there, and adds the firing's ways and the uses that it makes to the graph.

use super::node::{Head, Node};
use super::seed::{add_uses, fact, site_class};
use super::state::{Action, Firing, Graph, Kernels, Site, SiteId, union};
use crate::cost::Operation;
use crate::eval::{Draft, Failure, fail};
use crate::input::{Input, VariableId, is_unplaced};
use egg::Id;
use itertools::Itertools;
use lds_dsl::source::Span;
use lds_facts::{Access, Object};
use lds_model::ir::{Inst, Module, Op, Value};
use lds_model::plan::{Effect, Point, Step};
use lds_model::types::{TypeKind, space};
use lds_model::{FunctionId, GlobalId, InstId};
use lds_solver::{FiringId, Position};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;

/// The deepest term that a rule may emit.
const MAX_DEPTH: usize = 400;

/// Where a piece of code goes.
struct Anchor {
    point: Point,
    function: FunctionId,
    reachers: Kernels,
    loops: u32,
    span: Span,
    /// The term chosen for each class; `None` while it is being looked for, or if there is none.
    chosen: FxHashMap<Id, Option<Id>>,
    noted: FxHashSet<Id>,
}

struct Extractor<'g, 'a> {
    graph: &'g mut Graph<'a>,
    input: Rc<Input<'a>>,
    id: FiringId,
    firing: Firing,
    spellings: Vec<Value>,
    mentions: BTreeMap<(VariableId, FunctionId), Kernels>,
    claims: FxHashSet<SiteId>,
}

/// Records the firing that `draft` describes.
pub fn commit(graph: &mut Graph, draft: Draft) -> Result<FiringId, Failure> {
    let id = graph.analysis.firings.len() as FiringId;
    let input = graph.analysis.input.clone();
    let Draft { firing, actions, spellings } = draft;
    let mut extractor = Extractor {
        graph,
        input,
        id,
        firing,
        spellings,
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

    let Extractor { graph, mut firing, mentions, claims, .. } = extractor;
    for ((variable, function), reachers) in mentions {
        add_uses(graph, variable, function, Some(id), reachers);
    }
    let demands = &mut firing.demands;
    demands.relies_on.retain(|site| !claims.contains(site));
    for list in [&mut demands.relies_on, &mut demands.operations, &mut demands.touches] {
        list.sort_unstable();
        list.dedup();
    }
    graph.analysis.firings.push(firing);
    Ok(id)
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

    /// Adds the firing's way to the site's class. The site is not united with the term: they are equal
    /// only if the firing is chosen.
    fn claim(&mut self, site: SiteId, term: Option<Id>) {
        let (class, way) = (site_class(self.graph, site), fact(self.graph, Head::Way(self.id, site), term));
        self.graph.union(class, way);
        self.claims.insert(site);
    }

    fn rely_on(&mut self, site: Site) {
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
        let accesses = self.input.facts.bare_accesses(Object::Variable(global));
        let stays = |access: &Access| {
            self.input.module.function_of(access.inst) == function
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
        let name = |inst| super::seed::op_name(self.input.module, inst);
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

    fn anchor(&self, point: Point, span: Span) -> Anchor {
        let (function, loops) = match point {
            Point::Entry(function) => (function, 0),
            Point::Before(inst) | Point::After(inst) => {
                (self.input.module.function_of(inst), self.input.facts.loop_depth(inst))
            }
        };
        let reachers = self.input.facts.reachers(function).clone();
        Anchor {
            point,
            function,
            reachers,
            loops,
            span,
            chosen: Default::default(),
            noted: Default::default(),
        }
    }

    fn anchor_of(&self, site: SiteId, span: Span) -> Anchor {
        let state = &self.graph.analysis;
        match *state.site(site) {
            Site::Uses { variable, function, maker } => {
                let global = state.variables[variable].global().filter(|_| maker.is_none());
                let uses = global.map_or(&[][..], |global| self.input.facts.uses_of(global));
                let used = uses
                    .binary_search_by_key(&function, |used| used.function)
                    .map_or(&[][..], |at| &uses[at].insts);
                let loops = used.iter().map(|&inst| self.input.facts.loop_depth(inst)).max().unwrap_or(0);
                Anchor {
                    reachers: state.reachers[&site].clone(),
                    loops,
                    ..self.anchor(Point::Entry(function), span)
                }
            }
            Site::Inst(inst) | Site::Operand(inst, _) => self.anchor(Point::Before(inst), span),
            ref other => unreachable!("the evaluator replaces no {other:?}"),
        }
    }

    fn steps(&mut self, code: &[Step<Id>], anchor: &mut Anchor) -> Result<Vec<Step<Id>>, Failure> {
        code.iter().map(|step| step.try_map(&mut |&class| self.term(class, anchor))).collect()
    }

    fn term(&mut self, class: Id, anchor: &mut Anchor) -> Result<Id, Failure> {
        let Some(term) = self.choose(class, anchor, 0) else {
            let message = format!(
                "a value in this code is not available where the code goes, or is nested over {MAX_DEPTH} deep"
            );
            return fail(anchor.span, message);
        };
        self.note(term, anchor)?;
        Ok(term)
    }

    /// A spelling of `class` that can be computed at the anchor. What the rule matched comes before other
    /// instructions of the same value, whose flags may make them poison.
    fn choose(&mut self, class: Id, anchor: &mut Anchor, depth: usize) -> Option<Id> {
        let class = self.graph.find(class);
        if let Some(&chosen) = anchor.chosen.get(&class) {
            return chosen;
        } else if depth > MAX_DEPTH {
            return None;
        }
        anchor.chosen.insert(class, None);
        let rank = |node: &Node| match node.head {
            Head::Int(_) | Head::Variable(_) => Some(0),
            Head::Input(value) if !self.is_available(value, anchor) => None,
            Head::Input(value) => Some(if self.spellings.contains(&value) { 1 } else { 3 }),
            Head::Inst(_) | Head::AnyOperands(_) => None,
            _ => Some(2),
        };
        let mut nodes: Vec<_> =
            self.graph[class].iter().filter_map(|node| Some((rank(node)?, node.clone()))).collect();
        nodes.sort();
        let chosen = nodes.into_iter().find_map(|(_, mut node)| {
            for child in &mut node.children {
                *child = self.choose(*child, anchor, depth + 1)?;
            }
            Some(Id::from(self.graph.analysis.terms.insert_full(node).0))
        });
        anchor.chosen.insert(class, chosen);
        chosen
    }

    fn is_available(&self, value: Value, anchor: &Anchor) -> bool {
        let Input { module, facts, .. } = &*self.input;
        match (value, anchor.point) {
            (Value::Argument(function, _), _) => function == anchor.function,
            (Value::Inst(inst), _) if module.function_of(inst) != anchor.function => false,
            (Value::Inst(_), Point::Entry(_)) => false,
            (Value::Inst(inst), Point::Before(at)) => facts.dominates(inst, at),
            (Value::Inst(inst), Point::After(at)) => inst == at || facts.dominates(inst, at),
            // A constant that holds a variable's address is built anew, so that the use gets its own site.
            _ => variables_behind(module, value).is_empty(),
        }
    }

    /// Records what emitting a term costs and needs.
    fn note(&mut self, term: Id, anchor: &mut Anchor) -> Result<(), Failure> {
        if !anchor.noted.insert(term) {
            return Ok(());
        }
        let node = self.graph.analysis.term(term).clone();
        node.children.iter().try_for_each(|&child| self.note(child, anchor))?;
        match node.head {
            Head::Variable(variable) => {
                let known = self
                    .mentions
                    .entry((variable, anchor.function))
                    .or_insert_with(|| anchor.reachers.clone());
                if *known != anchor.reachers {
                    *known = union([&*known, &anchor.reachers]);
                }
            }
            Head::Input(Value::Inst(inst)) => {
                self.rely_on(Site::Result(inst));
                for variable in self.variables_in(term) {
                    self.rely_on(Site::Address(variable, anchor.function));
                }
            }
            Head::KernelId => self.firing.id_readers.push(anchor.reachers.clone()),
            Head::Table(column) | Head::ByKernel(column) => {
                if let Some(keys) = &self.graph.analysis.columns[column as usize].keys {
                    if let Some(&missing) =
                        anchor.reachers.iter().find(|kernel| keys.binary_search(kernel).is_err())
                    {
                        let kernel = self.input.function_name(missing);
                        return fail(
                            anchor.span,
                            format!("kernel `{kernel}` can run this lookup, but is not in its list"),
                        );
                    }
                    self.firing.columns.push(column);
                }
            }
            Head::Effect(..) => {
                let types = &self.graph.analysis.types;
                let pointers = node
                    .children
                    .iter()
                    .filter(|&&child| types.space(self.graph.analysis.term(child).ty).is_some());
                let touched: Vec<_> = pointers.flat_map(|&pointer| self.variables_in(pointer)).collect();
                self.firing.demands.touches.extend(touched.into_iter().map(|variable| variable.0));
            }
            _ => {}
        }
        self.charge(term, &node, anchor);
        Ok(())
    }

    fn charge(&mut self, term: Id, node: &Node, anchor: &Anchor) {
        let state = &mut self.graph.analysis;
        let operation = match &node.head {
            Head::KernelId => Operation::KernelId,
            Head::ByKernel(_) => Operation::ByKernel,
            Head::Pure(Op::IntToPtr | Op::PtrToInt | Op::BitCast) => return,
            Head::Pure(_) | Head::Compare(_) | Head::Offset => Operation::Arithmetic,
            Head::Effect(effect, _) => match **effect {
                Effect::Load { .. } => match state.types.space(state.term(node.children[0]).ty) {
                    Some(space::CONSTANT) => Operation::ConstantLoad,
                    Some(space::LDS) => Operation::LdsLoad,
                    _ => Operation::Load,
                },
                Effect::Store { .. } => Operation::Store,
                Effect::Memcpy { .. } | Effect::Memset { .. } => Operation::Copy,
                Effect::Fence { .. } => Operation::Fence,
                Effect::Intrinsic(_) => Operation::Intrinsic,
            },
            _ => return,
        };
        let (index, is_new) = state.operations.insert_full((anchor.function, term));
        if is_new {
            state.prices.push(
                state.cost.price(operation, if operation == Operation::KernelId { 0 } else { anchor.loops }),
            );
        }
        self.firing.demands.operations.push(index as u32);
    }

    /// The variables from whose addresses a term is computed.
    fn variables_in(&self, term: Id) -> Vec<VariableId> {
        let state = &self.graph.analysis;
        let (mut found, mut work, mut seen) = (Vec::new(), vec![term], FxHashSet::default());
        while let Some(term) = work.pop() {
            let node = state.term(term);
            match node.head {
                Head::Variable(variable) => found.push(variable),
                Head::Late(late) => found.extend(addressed(&state.late, late)),
                Head::Input(value) => {
                    let globals = variables_behind(self.input.module, value);
                    found.extend(globals.iter().filter_map(|global| state.variable_of.get(global)));
                }
                _ => work.extend(node.children.iter().filter(|&&child| seen.insert(child))),
            }
        }
        found
    }
}

/// The variables whose addresses a late integer adds up.
fn addressed(all: &super::state::Interned<lds_solver::Late>, late: lds_solver::LateId) -> Vec<VariableId> {
    let (mut found, mut work) = (Vec::new(), vec![late]);
    while let Some(late) = work.pop() {
        match &all[late as usize] {
            &lds_solver::Late::Address(variable, _) => found.push(VariableId(variable)),
            &lds_solver::Late::Binary(_, a, b) => work.extend([a, b]),
            lds_solver::Late::Fold(_, items) => work.extend(items),
            _ => {}
        }
    }
    found
}

/// The unplaced variables that a constant holds, or that a pointer is derived from.
fn variables_behind(module: &Module, value: Value) -> Vec<GlobalId> {
    let (mut work, mut seen) = (vec![value], FxHashSet::from_iter([value]));
    while let Some(value) = work.pop() {
        if let Value::Inst(inst) = value
            && let Inst { ty, operation, .. } = &module.insts[inst]
            && module.types.space(*ty).is_some()
            && operation.op != Op::Load
        {
            work.extend(operation.operands.iter().filter(|&&operand| seen.insert(operand)));
        }
    }
    let globals = module
        .leaves(seen)
        .into_iter()
        .filter_map(|leaf| if let Value::Global(global) = leaf { Some(global) } else { None });
    globals.filter(|&global| is_unplaced(&module.globals[global])).collect()
}
