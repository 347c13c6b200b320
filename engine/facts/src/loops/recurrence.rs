//! The phis that each trip of a loop changes in the same way.

use crate::Facts;
use crate::integers::{no_wrap, wrap};
use crate::locals::Term;
use crate::query::width;
use itertools::Itertools;
use lds_model::ir::{Detail, Op, Value};
use lds_model::{BlockId, FunctionId};

/// So many additions are taken off a term.
const MAX_ADDITIONS: usize = 32;

/// A phi in a loop's header that has one value on entry, and one more on the way round.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recurrence {
    pub phi: Term,
    pub header: BlockId,
    pub start: Term,
    pub next: Term,
    /// What each trip adds, if that is all that it does. For a pointer it is in bytes.
    pub step: Option<i64>,
    pub bits: u32,
}

impl Facts<'_> {
    /// How `phi`, an integer or a pointer of `function`, goes round its loop.
    pub(crate) fn recurrence(&self, function: FunctionId, phi: Term) -> Option<Recurrence> {
        let (module, locals) = (self.module, self.locals(function));
        let incoming = locals.incoming(module, phi)?;
        let (header, flow) = (locals.block(module, locals.slot(phi)?), self.flow(function));
        let inputs = |is_latch| {
            let edges = incoming.iter().filter(move |(from, _)| flow.dominates(header, *from) == is_latch);
            edges.map(|&(_, input)| input)
        };
        let (start, next) = (inputs(false).all_equal_value().ok()?, inputs(true).all_equal_value().ok()?);
        let Term::Value(value) = next else { return None };
        let bits = width(module, value)?;
        Some(Recurrence { phi, header, start, next, step: self.step(function, phi, next, bits), bits })
    }

    /// What `next` adds to `phi`, if that is all that it does. Both have `bits` bits.
    pub(crate) fn step(&self, function: FunctionId, phi: Term, next: Term, bits: u32) -> Option<i64> {
        let (base, added) = self.without_constant(function, next);
        (base == phi).then(|| wrap(added.into(), bits))
    }

    /// `term` as another plus a constant, where the sum may wrap.
    pub(crate) fn without_constant(&self, function: FunctionId, mut term: Term) -> (Term, i64) {
        let (module, locals, mut sum) = (self.module, self.locals(function), 0i64);
        for _ in 0..MAX_ADDITIONS {
            let Term::Value(value) = term else { break };
            let Some(operation) = module.operation(value) else { break };
            let constant = || match locals.resolve(operation.operands[1]) {
                Term::Value(value) => module.integer(value),
                _ => None,
            };
            let added = match (operation.op, &operation.detail) {
                (Op::Add, _) => constant(),
                (Op::Or, _) if no_wrap(operation).0 => constant(),
                (Op::Sub, _) => constant().map(i64::wrapping_neg),
                (_, Detail::Offset { offset, strides, .. }) if strides.is_empty() => Some(*offset),
                _ => None,
            };
            let Some(added) = added else { break };
            (term, sum) = (locals.resolve(operation.operands[0]), sum.wrapping_add(added));
        }
        (term, sum)
    }

    /// Whether `term` is computed outside the loop `index` of `function`.
    pub(crate) fn is_invariant(&self, function: FunctionId, index: usize, term: Term) -> bool {
        let locals = self.locals(function);
        match locals.slot(term) {
            Some(slot) => !self.forest(function).contains(index, locals.block(self.module, slot)),
            None => match term {
                Term::Value(value @ Value::Constant(_)) => {
                    self.module.integer(value).is_some() || self.module.operation(value).is_some()
                }
                _ => term != Term::Undefined,
            },
        }
    }
}
