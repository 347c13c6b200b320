//! What a match is about, and what it is known by.

use super::ids::{Kernels, SiteId};
use super::node::Head;
use super::state::{Bindings, Graph, Match, State, Verdict};
use super::val::Val;
use crate::pass::Key;
use itertools::Itertools;
use lds_dsl::checked::{ClauseKind, PatternKind};
use lds_model::ir::Value;
use lds_model::{FunctionId, InstId};
use smallvec::SmallVec;
use std::rc::Rc;

impl Match {
    /// One that is yet to be tried.
    pub fn new(rule: usize, bindings: Rc<Bindings>, uses: SmallVec<[SiteId; 1]>) -> Self {
        Self { rule, bindings, uses, verdict: Verdict::Narrowed, others: 0 }
    }

    /// The variables and functions that it binds, for a message.
    pub fn site(&self, state: &State) -> String {
        self.values().filter_map(|value| value.symbol(state)).unique().map(crate::names::quoted).join(" and ")
    }

    pub fn values(&self) -> impl Iterator<Item = &Val> + Clone {
        self.bindings.iter().map(|(_, value)| value)
    }

    /// The instructions that it binds to the roots of its clauses, or takes from lists.
    pub fn roots(&self, state: &State) -> impl Iterator<Item = InstId> {
        let locals = state.rules.rules[self.rule].clauses.iter().filter_map(|clause| match &clause.kind {
            ClauseKind::Instruction { pattern, .. } => match pattern.kind {
                PatternKind::Operation { name, .. } => name,
                _ => None,
            },
            &ClauseKind::Item { local, .. } => Some(local),
            _ => None,
        });
        locals.filter_map(|local| self.bindings.iter().find(|(bound, _)| *bound == local)?.1.inst(state))
    }

    /// The function that holds its site.
    pub fn function(&self, state: &State) -> Option<FunctionId> {
        let bound = |value: &Val| if let &Val::Function(function) = value { Some(function) } else { None };
        let of_root = self.roots(state).next().map(|inst| state.input.module.function_of(inst));
        of_root.or_else(|| self.values().find_map(bound))
    }

    /// The kernels that can run its site.
    pub fn kernels(&self, state: &State) -> Kernels {
        let bound = |value: &Val| if let &Val::Variable(variable) = value { Some(variable) } else { None };
        match (self.uses.first(), self.function(state), self.values().find_map(bound)) {
            (Some(&site), ..) => state.reachers[site].clone(),
            (_, Some(function), _) => state.input.facts.reachers(function).clone(),
            (.., Some(variable)) => state.reachers_of(variable),
            _ => Kernels::default(),
        }
    }

    /// Run-time values are left out: they follow from the instructions that the match binds.
    pub fn key(&self, state: &State) -> Key {
        let birth = |inst: InstId| state.pass.lineage.as_ref().map_or(inst.0, |it| it.birth(inst)).into();
        let mut key = Key { rule: self.rule, numbers: Vec::new(), symbols: Vec::new() };
        for value in self.values() {
            match *value {
                Val::Int(number) => key.numbers.push(number as u64),
                Val::Variable(_) | Val::Function(_) => {
                    key.symbols.extend(value.symbol(state).map(str::to_owned))
                }
                Val::Hazard(hazard) => key.numbers.extend([birth(hazard.before), birth(hazard.after)]),
                Val::Loop(function, index) => {
                    key.numbers.push(birth(state.input.facts.loops(function)[index].before))
                }
                Val::Term(_) => {}
                _ => match value.inst(state) {
                    Some(inst) => key.numbers.push(birth(inst)),
                    None => key.symbols.push(value.describe(state)),
                },
            }
        }
        key
    }
}

/// The values of the input in a class.
pub fn spellings<'g>(graph: &'g Graph, class: egg::Id) -> impl Iterator<Item = Value> + 'g {
    graph[class].iter().filter_map(|node| if let Head::Input(value) = node.head { Some(value) } else { None })
}
