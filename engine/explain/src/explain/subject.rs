//! What a decision is about.

use super::decision::Mark;
use crate::words::{Words, counted};
use itertools::Itertools;
use lds_dsl::checked::ClauseKind;
use lds_model::ir::Role;
use lds_model::{FunctionId, InstId};
use lds_rewrite::analysis::Analysis;
use lds_rewrite::eval::Val;
use lds_rewrite::graph::{Kernels, Match, State, Verdict};
use lds_rewrite::input::VariableId;
use lds_solver::FiringId;

/// The things of the module that a match binds, or a lone instruction. The default is the whole module.
#[derive(Default)]
pub(super) struct Subject {
    pub inst: Option<InstId>,
    pub function: Option<FunctionId>,
    pub variables: Vec<VariableId>,
    /// The variables that its firing makes.
    pub made: Vec<VariableId>,
    pub kernels: Kernels,
    /// The plain values that it takes from lists, as `bits = 3`.
    items: Vec<String>,
    /// How many more matches it stands for, and the variables that those let share bytes.
    others: (u32, Vec<VariableId>),
}

impl Subject {
    pub fn of_inst(state: &State, inst: InstId) -> Self {
        let function = state.input.module.function_of(inst);
        let kernels = state.input.facts.reachers(function).clone();
        Self { inst: Some(inst), function: Some(function), kernels, ..Self::default() }
    }

    pub fn of_match(state: &State, found: &Match) -> Self {
        let variables = (found.values())
            .filter_map(|value| if let &Val::Variable(variable) = value { Some(variable) } else { None })
            .collect_vec();
        let (inst, function, kernels) =
            (found.roots(state).next(), found.function(state), found.kernels(state));
        let made = if let Verdict::Fired(id) = found.verdict { made_by(state, id).collect() } else { vec![] };
        let locals = &state.rules.rules[found.rule].locals;
        let items = state.rules.rules[found.rule].clauses.iter().filter_map(|clause| {
            let ClauseKind::Item { local, .. } = clause.kind else { return None };
            let (_, value) = found.bindings.iter().find(|(bound, _)| *bound == local)?;
            matches!(
                value,
                Val::Int(_) | Val::String(_) | Val::Bool(_) | Val::Type(_) | Val::List(_) | Val::Object(_)
            )
            .then(|| format!("{} = {}", locals[local].name, value.describe(state)))
        });
        Self {
            inst,
            function,
            variables,
            made,
            kernels,
            items: items.collect(),
            others: (found.others, vec![]),
        }
    }

    /// The same, with the variables of the matches that it stands for.
    pub fn with_partners(analysis: &Analysis, found: &Match) -> Self {
        let mut subject = Self::of_match(analysis.state(), found);
        if let (Verdict::Fired(id), 1..) = (found.verdict, found.others) {
            let shares = analysis.problem.firings[id as usize].shares.iter();
            subject.others.1 = shares.flat_map(|&(a, b, _)| [a, b]).map(VariableId).collect();
        }
        subject
    }

    pub fn symbols<'s>(&self, state: &'s State) -> impl Iterator<Item = &'s str> {
        self.variables
            .iter()
            .chain(&self.made)
            .chain(&self.others.1)
            .unique()
            .map(|&id| state.variables[id].name.as_str())
    }

    /// `the store on line 9 in kernel `k``.
    pub fn site(&self, state: &State, words: &Words) -> String {
        let place = match (self.place(state, words), self.others.0) {
            (place, _) if place.is_empty() => "the module".into(),
            (place, 0) => place,
            (place, others) => format!("{place}, and {} like it", counted(others, "more pair")),
        };
        if self.items.is_empty() { place } else { format!("{place} with {}", self.items.join(", ")) }
    }

    fn place(&self, state: &State, words: &Words) -> String {
        let variables = self.variables.iter().map(|&id| words.symbol(&state.variables[id].name));
        let what = self.inst.map(|inst| words.inst(inst)).into_iter().chain(variables).join(" and ");
        let Some(function) = self.function else { return what };
        let place = match (words.module.functions[function].role, &self.kernels[..]) {
            (Role::Kernel, _) => format!("kernel {}", words.function(function)),
            (_, []) => words.function(function),
            (_, &[only]) => format!("{} (kernel {})", words.function(function), words.function(only)),
            (_, kernels) => format!("{} ({})", words.function(function), counted(kernels.len(), "kernel")),
        };
        if what.is_empty() { place } else { format!("{what} in {place}") }
    }

    /// The instruction that stands for it: the matched one, or a use of its variable.
    pub fn anchor(&self, state: &State) -> Option<InstId> {
        let Some(&variable) = self.variables.first().filter(|_| self.inst.is_none()) else {
            return self.inst;
        };
        let Some(global) = state.variables[variable].global() else {
            let maker = &state.firings[state.variables[variable].maker()? as usize];
            return Self::of_match(state, &state.matches[maker.origin]).anchor(state);
        };
        let uses = state.input.facts.uses_of(global);
        let used = match self.function {
            Some(function) => &uses[uses.binary_search_by_key(&function, |used| used.function).ok()?],
            None => uses.iter().find(|used| !used.reachers.is_empty())?,
        };
        used.insts.first().copied()
    }

    /// Its places in the IR.
    pub fn marks(&self, state: &State, words: &Words, anchor: Option<InstId>) -> Vec<Mark> {
        let globals = self.variables.iter().filter_map(|&id| state.variables[id].global());
        let is_made = self.variables.first().is_some_and(|&id| state.variables[id].global().is_none());
        match (self.inst, anchor, self.function) {
            (Some(inst), ..) => vec![words.mark(inst, "the site")],
            (_, Some(inst), _) if is_made => vec![words.mark(inst, "a rule makes the variable for this")],
            (_, Some(inst), Some(_)) if self.variables.len() == 1 => vec![words.mark(inst, "used here")],
            (_, _, Some(function)) if globals.clone().next().is_none() => {
                vec![words.mark(function, "the site")]
            }
            _ => globals.map(|global| words.mark(global, "the variable")).collect(),
        }
    }
}

/// The variables that a firing makes. They are in the order of their makers.
pub(super) fn made_by(state: &State, firing: FiringId) -> impl Iterator<Item = VariableId> + use<> {
    let before = |firing| state.variables.partition_point(|variable| variable.maker() < Some(firing));
    let made = (before(firing)..before(firing + 1)).filter(|&index| !state.variables[index].is_growth);
    made.map(VariableId::new).collect_vec().into_iter()
}
