//! Where the parts of a term can be computed: before one of the loops around it, or where it stands.

use crate::input::Input;
use lds_model::InstId;
use lds_model::ir::Value;

/// The places for code that an instruction needs. A *level* is an index into them; the last is the instruction.
pub struct Places<'p, 'a> {
    input: &'p Input<'a>,
    /// Each with how often it runs.
    pub homes: Vec<(InstId, u64)>,
}

impl<'p, 'a> Places<'p, 'a> {
    pub fn of(input: &'p Input<'a>, inst: InstId) -> Self {
        let loops = input.facts.loops(input.module.function_of(inst));
        let around = std::iter::successors(input.facts.loop_of(inst), |&index| loops[index].parent);
        let homes = [inst].into_iter().chain(around.map(|index| loops[index].before));
        let mut homes: Vec<_> = homes.map(|home| (home, input.runs(home))).collect();
        homes.reverse();
        Self { input, homes }
    }

    pub fn last(&self) -> usize {
        self.homes.len() - 1
    }

    /// The first level at which a value of the input is there.
    pub fn of_value(&self, value: Value) -> Option<usize> {
        let Value::Inst(inst) = value else { return Some(0) };
        self.homes.iter().position(|&(home, _)| inst != home && self.precedes(inst, home))
    }

    /// The same for what is computed just before an instruction.
    pub fn of_home(&self, other: InstId) -> Option<usize> {
        self.homes.iter().position(|&(home, _)| self.precedes(other, home))
    }

    /// The level, from `first` on, that runs least often.
    pub fn cheapest(&self, first: usize) -> usize {
        (first..self.homes.len()).min_by_key(|&level| self.homes[level].1).unwrap_or(first)
    }

    fn precedes(&self, inst: InstId, other: InstId) -> bool {
        let module = self.input.module;
        inst == other
            || module.function_of(inst) == module.function_of(other)
                && self.input.facts.dominates(inst, other)
    }
}

/// How often code for an instruction runs, if it is computed from these values where that is cheapest.
pub(crate) fn fewest_runs(input: &Input, inst: InstId, values: impl Iterator<Item = Value>) -> u64 {
    let places = Places::of(input, inst);
    let first = values.map(|value| places.of_value(value).unwrap_or(places.last())).max().unwrap_or(0);
    places.homes[places.cheapest(first)].1
}
