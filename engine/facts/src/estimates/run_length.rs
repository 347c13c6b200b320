//! For how many neighbouring work-items a value stays the same. It is an estimate for choosing among
//! rewrites, and nothing sound may rest on it.

use crate::Facts;
use crate::divergence::Sources;
use crate::locals::Term;
use lds_model::FunctionId;
use lds_model::intrinsics::Meaning;
use lds_model::ir::{Op, Role, Value};
use rustc_hash::FxHashSet;

/// The whole of the largest work-group.
const UNIFORM: u64 = 1024;
/// The extent of a work-group along x, where the kernel does not say.
const USUAL_WIDTH: u64 = 32;
const MAX_STEPS: usize = 256;

impl Facts<'_> {
    /// The length of the runs of work-items along x that share `value`: 1 for the work-item's id, 32 for
    /// `id >> 5`, and 1,024 if all share it.
    pub fn run_length(&self, function: FunctionId, value: Value) -> u64 {
        let (module, locals) = (self.module, self.locals(function));
        let divergent =
            if module.functions[function].role == Role::Kernel { Sources::WORK_ITEM } else { Sources::ALL };
        let width = module.functions[function].group_shape.map_or(USUAL_WIDTH, |shape| shape[0].into());
        // Each entry is a value that the result depends on, and the factor by which it is slowed on the way.
        let (mut work, mut seen, mut shortest) =
            (vec![(locals.resolve(value), 1u64)], FxHashSet::default(), UNIFORM);
        while let Some((term, factor)) = work.pop() {
            if factor >= shortest || !self.sources(function, term).meets(divergent) {
                continue;
            }
            let Some(slot) = locals.slot(term).filter(|_| seen.len() < MAX_STEPS) else {
                shortest = factor;
                continue;
            };
            let (run, slowed) = match term {
                Term::Value(Value::Inst(inst)) => {
                    let operation = &module.insts[inst].operation;
                    let constant = operation.operands.get(1).and_then(|&operand| module.integer(operand));
                    match (operation.op, constant, module.meaning(inst)) {
                        (_, _, Some(Meaning::WorkItemId(1 | 2))) => (Some(width), 1),
                        (Op::Call | Op::Load | Op::AtomicRmw, ..) => (Some(1), 1),
                        (Op::LShr | Op::AShr, Some(bits @ 0..32), _) => (None, 1 << bits),
                        (Op::UDiv | Op::SDiv, Some(divisor @ 1..), _) => (None, divisor as u64),
                        _ => (None, 1),
                    }
                }
                _ => (None, 1),
            };
            match run {
                Some(run) => shortest = shortest.min(run.saturating_mul(factor)),
                None if seen.insert((slot, factor)) => {
                    locals
                        .for_inputs(module, slot, |input| work.push((input, factor.saturating_mul(slowed))));
                }
                None => {}
            }
        }
        shortest
    }
}
