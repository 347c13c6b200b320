//! Loops, their counters, and how often they can go round.

pub(crate) mod forest;
pub(crate) mod recurrence;
mod trips;

use crate::Facts;
use crate::address::ranges::guards::Guard;
use crate::locals::Term;
use crate::query::terminator;
use crate::values::Node;
use lds_model::ir::Value;
use lds_model::{BlockId, FunctionId, InstId};
use recurrence::Recurrence;

/// So many phis of a header are tried as counters.
const MAX_PHIS: usize = 256;

/// A natural loop: one that is entered only at its header.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loop {
    /// The loop around it, which comes earlier in the list.
    pub parent: Option<usize>,
    /// 1 for an outermost loop.
    pub depth: u32,
    pub header: BlockId,
    /// The terminator of the header's immediate dominator.
    pub before: InstId,
    pub counter: Option<Counter>,
    /// A proof: each time that a work-item enters the loop, it runs the header at most so often. A loop that
    /// tests at its top, as at `-O0`, runs its header once more than its body.
    pub max_trips: Option<u64>,
}

/// An integer that is `start + step * trip`, wrapping, in each trip from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counter {
    /// A phi in the header or, at `-O0`, a load there.
    pub value: Value,
    pub start: Value,
    pub step: i64,
    /// What the counter, or the counter plus a constant, is compared with before every further trip. It is
    /// computed outside the loop.
    pub bound: Option<Value>,
}

impl Facts<'_> {
    /// The loops of `function`, each before those inside it.
    pub fn loops(&self, function: FunctionId) -> &[Loop] {
        if self.module.functions[function].is_declaration() {
            return &[];
        }
        self.lazy().loops[function.index()].get_or_init(|| {
            Box::new(
                (0..self.forest(function).nests.len()).map(|index| self.describe(function, index)).collect(),
            )
        })
    }

    fn describe(&self, function: FunctionId, index: usize) -> Loop {
        let forest::Nest { header, parent, depth } = self.forest(function).nests[index];
        let (locals, tests) = (self.locals(function), trips::tests(self, header));
        let phis = locals.phis_in(self.module, header).take(MAX_PHIS);
        let recurrences: Vec<_> =
            phis.filter_map(|slot| self.recurrence(function, locals.term(slot))).collect();
        let counters = recurrences.iter().filter_map(|it| self.counter(function, index, it, &tests));
        Loop {
            parent,
            depth,
            header,
            before: terminator(self.module, self.flow(function).parent(header).unwrap_or(header)),
            counter: counters.min_by_key(|counter| counter.bound.is_none()),
            max_trips: recurrences.iter().filter_map(|it| trips::at_most(self, index, it, &tests)).min(),
        }
    }

    fn counter(
        &self,
        function: FunctionId,
        index: usize,
        of: &Recurrence,
        tests: &[Guard],
    ) -> Option<Counter> {
        let module = self.module;
        let plain = |term| if let Term::Value(value) = term { Some(value) } else { None };
        let mut in_header = module.blocks[of.header].insts.clone().map(|inst| Value::Inst(InstId(inst)));
        let value = in_header.find(|&value| self.node(value) == Node::of(function, of.phi))?;
        module.types.bits(module.type_of(value)?)?;
        let is_test = |test: &&Guard| {
            self.without_constant(function, test.left).0 == of.phi
                && self.is_invariant(function, index, test.right)
        };
        let bound = tests.iter().filter(is_test).find_map(|test| plain(test.right));
        Some(Counter { value, start: plain(of.start)?, step: of.step.filter(|&step| step != 0)?, bound })
    }
}
