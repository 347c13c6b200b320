//! Which constant offsets the back end would like to fold into `ds_*` instructions. It is an estimate, for
//! choosing among layouts.

use crate::Access;
use crate::query::{is_cast, space_of};
use crate::{Facts, Object};
use itertools::Itertools;
use lds_model::ir::{Detail, Module, Op, Value};
use lds_model::types::space;
use lds_model::{BlockId, GlobalId};
use smallvec::SmallVec;

/// The largest offset of a single access, in bytes, and of each of a pair, in elements.
const SINGLE_REACH: i64 = u16::MAX as i64;
const PAIR_REACH: i64 = u8::MAX as i64;
const WIDE_STEP: i64 = 64;
/// A pointer is followed back through so many offsets and casts.
const MAX_CHAIN: usize = 16;

/// An addition that code saves if its variable starts low enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fold {
    /// The highest address of the variable at which the offset still fits its field.
    pub last: u64,
    /// It is for two accesses that become one instruction.
    pub is_pair: bool,
}

/// Accesses that can share an address register.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Family {
    base: Value,
    pub indices: SmallVec<[(Value, i64); 2]>,
}

/// Accesses that the back end can merge, if they are near each other.
type Batch = (BlockId, bool, Option<u64>);

impl Facts<'_> {
    /// The additions that depend on where `variable` starts.
    pub fn folds(&self, variable: GlobalId) -> Vec<Fold> {
        let mut folds = Vec::new();
        for family in self.families(variable).chunk_by(|a, b| a.0 == b.0) {
            let mut add =
                |last: i64, is_pair| folds.extend(u64::try_from(last).map(|last| Fold { last, is_pair }));
            // A constant address needs no index, so nothing is added to it.
            if family[0].0.indices.is_empty() {
                continue;
            }
            add(SINGLE_REACH - family.iter().map(|member| member.2).max().unwrap_or(0), false);
            for batch in family.chunk_by(|a, b| a.1 == b.1) {
                let Some(size @ (4 | 8)) = batch[0].1.2.map(|size| size as i64) else { continue };
                for pair in batch.chunks_exact(2) {
                    // The wide form counts in 64 elements, so any move of the variable may spoil it.
                    let is_wide = pair.iter().all(|member| member.2 % (WIDE_STEP * size) == 0);
                    let last = PAIR_REACH * size - pair[1].2;
                    add(if is_wide { last.max(0) } else { last }, true);
                }
            }
        }
        folds
    }

    /// Whether two accesses of `variable` lie side by side, so that a wider alignment could make them one.
    pub fn has_adjacent_accesses(&self, variable: GlobalId) -> bool {
        self.families(variable)
            .iter()
            .tuple_windows()
            .any(|(a, b)| a.0 == b.0 && a.1 == b.1 && a.1.2.is_some_and(|size| b.2 - a.2 == size as i64))
    }

    /// The plain LDS accesses of `variable`, each with its constant offset. Sorted.
    fn families(&self, variable: GlobalId) -> Vec<(Family, Batch, i64)> {
        let module = self.module;
        let member = |access: &Access| {
            let inst = &module.insts[access.inst];
            let pointer = access.pointer(module);
            let is_ds = inst.operation.op != Op::Call && space_of(module, pointer) == Some(space::LDS);
            let (family, offset) = is_ds.then(|| split(module, pointer))?;
            Some((family, (inst.block, access.writes, access.size), offset))
        };
        let accesses = self.bare_accesses(Object::Variable(variable)).list.iter();
        accesses.filter_map(member).sorted_unstable().dedup().collect()
    }
}

/// A pointer as the back end sees it when it picks an instruction: a base with indices, and a constant offset.
pub(super) fn split(module: &Module, pointer: Value) -> (Family, i64) {
    let (mut family, mut constant) = (Family { base: pointer, indices: SmallVec::new() }, 0i32);
    for _ in 0..MAX_CHAIN {
        let Some(step) = module.operation(family.base) else { break };
        if let Detail::Offset { offset, strides, .. } = &step.detail {
            constant = constant.wrapping_add(*offset as i32);
            for &(at, stride) in strides {
                let (index, added) = without_constant(module, step.operands[at as usize]);
                constant = constant.wrapping_add(added.wrapping_mul(stride) as i32);
                family.indices.push((index, stride));
            }
        } else if !is_cast(step.op) {
            break;
        }
        family.base = step.operands[0];
    }
    family.indices.sort_unstable();
    (family, constant.into())
}

fn without_constant(module: &Module, index: Value) -> (Value, i64) {
    let sum = module.operation(index).filter(|operation| {
        operation.op == Op::Add || matches!(operation.detail, Detail::Flags { disjoint: true, .. })
    });
    sum.and_then(|sum| Some((sum.operands[0], module.integer(sum.operands[1])?))).unwrap_or((index, 0))
}
