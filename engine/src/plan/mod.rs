//! Turns the chosen firings and the layout into a plan for the emitter.

mod annotate;
mod ids;
mod lookup;
mod terms;
mod unreached;

use crate::analysis::Analysis;
use crate::check::Expected;
use crate::diagnosis::Diagnosis;
use crate::graph::{Action, Head, Interned, Site, SiteId, State};
use crate::input::VariableId;
use egg::Id;
use lds_facts::Object;
use lds_model::ir::Content;
use lds_model::plan::{Edit, Frame, Plan, Point, Table, Term, TermKind};
use lds_model::types::space;
use lds_model::{FunctionId, TermId};
use lds_solver::{FiringId, KernelId, Late};
use rustc_hash::{FxHashMap, FxHashSet};

/// A plan, what to check it against, and what to tell the user about it.
pub(crate) struct Planned {
    pub plan: Plan,
    pub expected: Expected,
    pub warnings: Vec<Diagnosis>,
}

struct Planner<'p, 'a> {
    analysis: &'p Analysis<'a>,
    state: &'p State<'a>,
    plan: Plan,
    expected: Expected,
    warnings: Vec<Diagnosis>,
    terms: Interned<Term>,
    tables: Interned<Table>,
    /// The chosen firing and its action for each site that has one.
    winners: FxHashMap<SiteId, (FiringId, &'p Action)>,
    ids: ids::KernelIds,
    /// Variables that their kernel's own code names through the frame.
    named: FxHashSet<(VariableId, KernelId)>,
}

pub(crate) fn make(analysis: &Analysis) -> Result<Planned, Diagnosis> {
    let state = analysis.state();
    let actions = || {
        analysis
            .chosen()
            .flat_map(|id| state.firings[id as usize].actions.iter().map(move |action| (id, action)))
    };
    let mut planner = Planner {
        analysis,
        state,
        plan: Plan { types: state.types.clone(), ..Plan::default() },
        expected: Expected::default(),
        warnings: Vec::new(),
        terms: Default::default(),
        tables: Default::default(),
        winners: actions().filter_map(|(id, action)| Some((action.site()?, (id, action)))).collect(),
        ids: ids::assign(analysis)?,
        named: Default::default(),
    };
    actions().try_for_each(|(firing, action)| planner.action(firing, action))?;
    planner.frames();
    planner.annotate();
    planner.unreached()?;

    let Planner { mut plan, expected, warnings, terms, tables, ids, .. } = planner;
    (plan.terms, plan.tables) = (terms.into_iter().collect(), tables.into_iter().collect());
    plan.kernel_ids = ids.new_ones(state.input.module);
    Ok(Planned { plan, expected, warnings })
}

impl Planner<'_, '_> {
    fn action(&mut self, firing: FiringId, action: &Action) -> Result<(), Diagnosis> {
        let module = self.state.input.module;
        let site = action.site().map(|site| (site, self.state.site(site)));
        let edit = match (action, site) {
            (&Action::Insert(at, ref code), _) => {
                let function = match at {
                    Point::Entry(function) => function,
                    Point::Before(inst) | Point::After(inst) => module.function_of(inst),
                };
                let mut scope = terms::Scope::new(firing, function);
                let code = code.iter().map(|step| step.try_map(&mut |&term| self.resolve(term, &mut scope)));
                Edit::Insert { at, code: code.collect::<Result<_, _>>()? }
            }
            (_, Some((site, &Site::Uses { variable, function, maker: None }))) => {
                self.uses(site, variable, function)?
            }
            (&Action::Replace(_, term), Some((_, &Site::Inst(inst)))) => Edit::Replace {
                inst,
                with: self.resolve(term, &mut terms::Scope::new(firing, module.function_of(inst)))?,
            },
            (&Action::Replace(_, term), Some((_, &Site::Operand(inst, index)))) => Edit::Operand {
                inst,
                index,
                with: self.resolve(term, &mut terms::Scope::new(firing, module.function_of(inst)))?,
            },
            (Action::Remove(_), Some((_, &Site::Inst(inst)))) => Edit::Remove { inst },
            (&Action::Align(_, align), Some((_, &Site::Align(inst, index)))) => {
                Edit::Align { inst, index, align }
            }
            (Action::Attribute(_, value), Some((_, &Site::Attribute(function, ref name)))) => {
                Edit::Attribute { function, name: name.clone(), value: value.clone() }
            }
            // Uses in emitted code are resolved with that code, and an initialiser goes with its variable.
            _ => return Ok(()),
        };
        self.plan.edits.push(edit);
        Ok(())
    }

    fn uses(&mut self, site: SiteId, id: VariableId, function: FunctionId) -> Result<Edit, Diagnosis> {
        let (state, (firing, action)) = (self.state, self.winners[&site]);
        let variable =
            state.variables[id].global().expect("only the input's variables have uses in the input");
        let with = match *action {
            Action::Replace(_, term) if let Some(direct) = self.through_frame(id, function, term) => direct,
            _ => self.replacement(site, function)?,
        };
        let places_others = self.analysis.problem.firings[firing as usize]
            .placements
            .iter()
            .any(|placement| placement.variable != id.0);
        let is_redirected = match *action {
            Action::Replace(_, term) => {
                !self.places(firing, id) && (places_others || self.mentions_variable(term))
            }
            _ => true,
        };
        if is_redirected {
            self.expected.redirected.insert((variable, function));
        }
        // A kernel that runs the function but none of these uses has no address to look up.
        let runners = state.input.use_in(variable, function).map_or(0, |used| used.runners.len());
        let at_each_use = runners < state.input.facts.reachers(function).len();
        Ok(Edit::Uses { variable, function, with, at_each_use })
    }

    /// In a kernel, an address that stays there is an offset into the frame's global, which the back end
    /// folds best. One that leaves could be propagated into a callee, where only a number is right.
    fn through_frame(&mut self, id: VariableId, function: FunctionId, term: Id) -> Option<TermId> {
        let (state, kernel) = (self.state, self.state.input.kernel_id(function)?);
        let Head::Late(late) = state.term(term).head else { return None };
        let accesses = state.input.facts.bare_accesses(Object::Variable(state.variables[id].global()?));
        if state.late[late as usize] != Late::Address(id.0, kernel)
            || accesses.leaves.binary_search(&function).is_ok()
        {
            return None;
        }
        self.named.insert((id, kernel));
        let address = self.analysis.solution.frames[kernel as usize].address(id.0)?;
        let ty = self.plan.types.pointer(space::LDS);
        Some(self.term(
            ty,
            if state.variables[id].is_dynamic() { TermKind::Dynamic } else { TermKind::Frame(address) },
        ))
    }

    fn places(&self, firing: FiringId, variable: VariableId) -> bool {
        self.analysis.problem.firings[firing as usize]
            .placements
            .iter()
            .any(|placement| placement.variable == variable.0)
    }

    fn mentions_variable(&self, term: Id) -> bool {
        let (mut work, mut seen) = (vec![term], FxHashSet::default());
        while let Some(node) = work.pop().map(|term| self.state.term(term)) {
            if matches!(node.head, Head::Variable(_)) {
                return true;
            }
            work.extend(node.children.iter().filter(|&&child| seen.insert(child)));
        }
        false
    }

    fn frames(&mut self) {
        let (analysis, state) = (self.analysis, self.state);
        let placers = analysis.placers();
        for ((kernel, frame), id) in state.input.kernels.iter().zip(&analysis.solution.frames).zip(0..) {
            let is_reserving = frame.reserved.is_some() && !kernel.budget.sealed;
            if frame.addresses.is_empty() && !is_reserving && !kernel.understated {
                continue;
            }
            let placed =
                || frame.addresses.iter().map(|&(variable, address)| (VariableId(variable), address));
            let content = |(variable, address): (VariableId, u64)| Content {
                name: state.variables[variable].name.clone(),
                address,
                size: state.variables[variable].size,
                strategy: analysis.strategy(&placers, variable, id),
            };
            let statics = || {
                placed()
                    .map(|(variable, _)| variable)
                    .filter(|&variable| !state.variables[variable].is_dynamic())
            };
            self.plan.frames.push(Frame {
                kernel: kernel.function,
                size: frame.size,
                align: statics()
                    .map(|variable| state.variables[variable].preferred_align())
                    .max()
                    .unwrap_or(1),
                dynamic_align: frame.end_align.or((is_reserving || kernel.budget.sealed).then_some(1)),
                explicit_use: kernel.budget.occupied > 0
                    || statics().any(|variable| !self.named.contains(&(variable, id))),
                contents: placed().map(content).collect(),
            });
            let limit = kernel.budget.limit.saturating_sub(frame.reserved.unwrap_or(0));
            let most = if kernel.budget.sealed { kernel.budget.occupied } else { limit };
            self.expected.room.insert(kernel.function, (kernel.budget.occupied, most));
        }
        for variable in &state.variables {
            self.expected.shapes.insert(variable.name.clone(), (variable.size, variable.align));
            self.expected.names.extend(variable.global().map(|global| (global, variable.name.clone())));
        }
        for (a, b, kernel) in self.shares() {
            let [a, b] = [a, b].map(|variable| state.variables[variable].name.clone());
            self.expected.shares.insert((state.input.kernels[kernel as usize].function, a, b));
        }
    }

    fn shares(&self) -> Vec<(VariableId, VariableId, KernelId)> {
        let shares = self.analysis.chosen().flat_map(|id| &self.analysis.problem.firings[id as usize].shares);
        shares.map(|&(a, b, kernel)| (VariableId(a), VariableId(b), kernel)).collect()
    }
}
