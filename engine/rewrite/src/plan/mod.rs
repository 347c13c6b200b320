//! Turns the chosen firings and the layout into a plan for the emitter.

mod annotate;
mod base;
mod ids;
mod lookup;
mod moved;
mod promise;
mod scopes;
mod terms;
mod unreached;

use crate::analysis::Analysis;
use crate::check::{Expected, Shape};
use crate::diagnosis::Diagnosis;
use crate::eval::Failure;
use crate::graph::{Action, Head, Interned, Site, SiteId, State};
use crate::input::VariableId;
use egg::Id;
use lds_model::FunctionId;
use lds_model::ir::Content;
use lds_model::plan::{Edit, Frame, Plan, Point, Table, Term};
use lds_solver::FiringId;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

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
    /// The functions with new code that reads the kernel id.
    id_readers: FxHashSet<FunctionId>,
    /// The functions that name variables through the base.
    on_base: FxHashSet<FunctionId>,
    keeps: Keeps,
    /// The variables that grow.
    sizes: BTreeMap<VariableId, u64>,
}

pub(crate) fn make(analysis: &Analysis) -> Result<Planned, Diagnosis> {
    let mut planner = Planner { ids: ids::assign(analysis)?, ..Planner::new(analysis) };
    planner.bind_promised_launches();
    planner.on_base = planner.functions_on_base();
    planner.actions()?;
    planner.frames();
    planner.annotate();
    planner.unreached()?;
    Ok(planner.finish())
}

/// What the chosen firings do to the code, with the variables left unplaced. Ids of globals and functions stay.
pub(crate) fn code_only(analysis: &Analysis) -> Result<Plan, Diagnosis> {
    let mut planner = Planner { keeps: Keeps::Inputs, ids: ids::assign(analysis)?, ..Planner::new(analysis) };
    planner.bind_promised_launches();
    planner.actions()?;
    Ok(planner.finish().plan)
}

/// What an early stage emits. Every variable stays without an address.
pub(crate) fn unplaced(analysis: &Analysis) -> Result<Plan, Diagnosis> {
    let mut planner = Planner { keeps: Keeps::All, ..Planner::new(analysis) };
    for id in analysis.emitted() {
        for layout in &analysis.state().firings[id as usize].notes().layouts {
            planner.sizes.extend(layout.grown.iter().copied());
            let globals =
                layout.subject.variables.iter().filter_map(|it| analysis.state().variables[it.id?].global());
            planner.plan.edits.extend(globals.map(|variable| Edit::Rearranged { variable }));
        }
    }
    planner.actions()?;
    for variable in planner.sizes.keys().copied().collect::<Vec<_>>() {
        let declared = planner.declared(variable);
        planner.plan.edits.push(Edit::Declare(declared));
    }
    planner.plan.edits.extend(planner.moved().into_iter().map(|inst| Edit::Moved { inst }));
    planner.plan.edits.extend(planner.unbound().into_iter().map(|inst| Edit::Unbound { inst }));
    Ok(Plan { kernel_ids: Vec::new(), ..planner.finish().plan })
}

/// The variables that stay in the module as they are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keeps {
    None,
    /// Those of the input, so that the analyses can follow them in the result.
    Inputs,
    All,
}

impl<'p, 'a> Planner<'p, 'a> {
    fn new(analysis: &'p Analysis<'a>) -> Self {
        let state = analysis.state();
        Self {
            analysis,
            state,
            plan: Plan { types: state.types.clone(), ..Plan::default() },
            expected: Expected::default(),
            warnings: Vec::new(),
            terms: Default::default(),
            tables: Default::default(),
            winners: analysis
                .actions()
                .filter_map(|(id, action)| Some((action.site()?, (id, action))))
                .collect(),
            ids: Default::default(),
            id_readers: Default::default(),
            on_base: Default::default(),
            keeps: Keeps::None,
            sizes: BTreeMap::new(),
        }
    }

    fn finish(self) -> Planned {
        let Self { state, mut plan, expected, warnings, terms, tables, mut ids, id_readers, .. } = self;
        (plan.terms, plan.tables) = (terms.into_iter().collect(), tables.into_iter().collect());
        ids.cover_callers(&state.input.facts, id_readers);
        plan.kernel_ids = ids.new_ones(state.input.module);
        Planned { plan, expected, warnings }
    }

    fn actions(&mut self) -> Result<(), Diagnosis> {
        let analysis = self.analysis;
        analysis.actions().try_for_each(|(firing, action)| self.action(firing, action))
    }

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
                let edit = self.uses(site, variable, function)?;
                if self.keeps == Keeps::Inputs && !self.is_redirected(site) {
                    return Ok(());
                }
                edit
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
            (_, Some((_, &Site::Initializer(variable)))) if self.keeps == Keeps::All => {
                let Some(variable) = self.state.variables[variable].global() else { return Ok(()) };
                Edit::Uninitialise { variable }
            }
            (_, Some((_, Site::Uses { .. }))) if self.keeps == Keeps::All => {
                let (rule, found) = (self.state.firings[firing as usize].rule, self.state.match_of(firing));
                let message = "it replaces uses in the code of another firing; give it `stage place`";
                return Err(
                    Failure::new(self.state.rules.rules[rule].span, message).in_match(self.state, found)
                );
            }
            // Uses in emitted code are resolved with that code, and an initialiser goes with its variable.
            _ => return Ok(()),
        };
        self.plan.edits.push(edit);
        Ok(())
    }

    fn uses(&mut self, site: SiteId, id: VariableId, function: FunctionId) -> Result<Edit, Diagnosis> {
        let (state, (_, action)) = (self.state, self.winners[&site]);
        let variable =
            state.variables[id].global().expect("only the input's variables have uses in the input");
        let with = match *action {
            Action::Replace(_, term)
                if self.keeps != Keeps::All
                    && let Some(direct) = self.through_global(id, function, term) =>
            {
                direct
            }
            _ => self.replacement(site, function)?,
        };
        if self.is_redirected(site) {
            self.expected.redirected.insert((variable, function));
        }
        // A kernel that runs the function but none of these uses has no address to look up.
        let runners = state.input.use_in(variable, function).map_or(0, |used| used.runners.len());
        let at_each_use = runners < state.input.facts.reachers(function).len();
        Ok(Edit::Uses { variable, function, with, at_each_use })
    }

    /// Whether the chosen way removes a variable's uses, or points them at another variable.
    fn is_redirected(&self, site: SiteId) -> bool {
        let (&Site::Uses { variable, .. }, (firing, &Action::Replace(_, term))) =
            (self.state.site(site), self.winners[&site])
        else {
            return true;
        };
        let places_any = self.analysis.placements(firing).next().is_some();
        !self.analysis.places(firing, variable)
            && (places_any || self.keeps == Keeps::All || self.mentions_variable(term))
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
            let statics =
                placed().map(|(id, _)| &state.variables[id]).filter(|variable| !variable.is_dynamic());
            self.plan.frames.push(Frame {
                kernel: kernel.function,
                size: frame.size,
                align: statics.map(|variable| variable.preferred_align()).max().unwrap_or(1),
                dynamic_align: frame.end_align.or((is_reserving || kernel.budget.sealed).then_some(1)),
                explicit_use: true,
                contents: placed().map(content).collect(),
            });
            let limit = kernel.budget.limit.saturating_sub(frame.reserved.unwrap_or(0));
            let most = if kernel.budget.sealed { kernel.budget.occupied } else { limit };
            self.expected.room.insert(kernel.function, (kernel.budget.occupied, most));
        }
        for (variable, id) in state.variables.iter().zip(0..) {
            self.expected
                .shapes
                .insert(variable.name.clone(), Shape { id, size: variable.size, align: variable.align });
            self.expected.names.extend(variable.global().map(|global| (global, variable.name.clone())));
        }
        for (a, b, kernel) in analysis.overlaps() {
            self.expected.shares.insert((
                state.input.kernels[kernel as usize].function,
                a.min(b).0,
                a.max(b).0,
            ));
        }
    }
}
