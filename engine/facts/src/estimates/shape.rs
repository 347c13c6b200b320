//! The work-group that a kernel seems to be written for. It is an estimate, and nothing sound may rest on it.

use super::folds::split;
use crate::{Facts, Object};
use lds_model::intrinsics::Meaning;
use lds_model::ir::{Module, Op, Value};
use lds_model::{FunctionId, GlobalId};

/// An index is taken apart into at most so many terms.
const MAX_TERMS: usize = 16;
/// A smaller group is more likely a guarded access to a small array.
const LEAST_ITEMS: u64 = 32;
const MOST_ITEMS: u64 = 1024;

impl Facts<'_> {
    /// The extents that the kernel's own `variables` leave room for, where its ids index them. `None` unless
    /// every id that it reads does so.
    pub fn guess_group(&self, kernel: FunctionId, variables: &[GlobalId]) -> Option<[u32; 3]> {
        let module = self.module;
        let mut extents = [0u64; 3];
        for &variable in variables {
            let size = module.types[module.globals[variable].ty].size;
            let accesses = self.bare_accesses(Object::Variable(variable)).list.iter();
            for access in accesses.filter(|access| module.function_of(access.inst) == kernel) {
                let pointer = access.pointer(module);
                let terms = linear_terms(module, split(module, pointer).0.indices.into_vec());
                for &(axis, stride) in &terms {
                    let Some(axis) = axis else { continue };
                    let room =
                        terms.iter().map(|term| term.1).filter(|&outer| outer > stride).fold(size, u64::min);
                    extents[axis] = extents[axis].max(room / stride);
                }
            }
        }
        let mut is_read = [false; 3];
        for inst in module.functions[kernel].inst_ids() {
            if let Some(Meaning::WorkItemId(axis)) = module.meaning(inst) {
                is_read[axis] = true;
            }
        }
        // Arrays have padding and halos, and groups are mostly powers of two.
        let extent =
            |axis: usize| if is_read[axis] { Some(1u64 << extents[axis].checked_ilog2()?) } else { Some(1) };
        let shape = [extent(0)?, extent(1)?, extent(2)?];
        let items = shape.into_iter().fold(1, u64::saturating_mul);
        (LEAST_ITEMS..=MOST_ITEMS).contains(&items).then(|| shape.map(|extent| extent as u32))
    }
}

/// The terms of a sum of indices times strides: the axis, if the term is a work-item's id, and the stride.
fn linear_terms(module: &Module, mut work: Vec<(Value, i64)>) -> Vec<(Option<usize>, u64)> {
    let mut terms = Vec::new();
    for _ in 0..MAX_TERMS {
        let Some((value, stride)) = work.pop() else { break };
        let (op, operands) =
            module.operation(value).map_or((Op::Other, &[][..]), |it| (it.op, &it.operands[..]));
        let factor = operands.get(1).and_then(|&operand| module.integer(operand));
        match (op, factor, value) {
            _ if module.integer(value).is_some() || stride == 0 => {}
            (Op::ZExt | Op::SExt | Op::Trunc, ..) => work.push((operands[0], stride)),
            (Op::Add | Op::Or, ..) => work.extend(operands.iter().map(|&operand| (operand, stride))),
            (Op::Mul, Some(factor), _) => work.push((operands[0], stride.saturating_mul(factor))),
            (Op::Shl, Some(bits @ 0..32), _) => work.push((operands[0], stride.saturating_mul(1 << bits))),
            (_, _, Value::Inst(inst)) if let Some(Meaning::WorkItemId(axis)) = module.meaning(inst) => {
                terms.push((Some(axis), stride.unsigned_abs()))
            }
            _ => terms.push((None, stride.unsigned_abs())),
        }
    }
    terms
}
