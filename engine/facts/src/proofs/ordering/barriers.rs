//! The barriers of a kernel, and the fences that belong to each.

use crate::Facts;
use crate::signals::{is_wide_scope, synchronisation_of};
use lds_model::intrinsics::Synchronisation;
use lds_model::ir::{Detail, Op, Ordering};
use lds_model::types::space;
use lds_model::{FunctionId, InstId};

/// A call of `llvm.amdgcn.s.barrier`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Barrier {
    pub inst: InstId,
    /// The fences of work-group scope that go with it: a release just before it, and an acquire just after. No
    /// fence belongs to two barriers.
    pub fences: Vec<InstId>,
}

impl Facts<'_> {
    /// The barriers in the functions that `kernel` can run. Sorted.
    pub fn barriers(&self, kernel: FunctionId) -> &[Barrier] {
        self.lazy().barriers[kernel.index()].get_or_init(|| {
            let all = self.lazy().barrier_calls.get_or_init(|| self.calls_of(|it| it.sync == Synchronisation::Barrier));
            let runs = |&&inst: &&InstId| self.reachers(self.module.function_of(inst)).binary_search(&kernel).is_ok();
            let is_own = |&fence: &InstId| {
                matches!(&self.module.insts[fence].operation.detail, Detail::Fence { scope, .. } if &**scope == "workgroup")
            };
            let describe = |&inst| Barrier { inst, fences: self.fences_of(inst).into_iter().flatten().filter(is_own).collect() };
            Box::new(all.iter().filter(runs).map(describe).collect())
        })
    }

    /// Whether the fences next to `barrier` make it order the accesses of this address space.
    pub(super) fn is_fenced(&self, barrier: InstId, memory: u32) -> bool {
        self.fences_of(barrier)
            .into_iter()
            .flatten()
            .filter(|fence| match self.module.insts[*fence].operation.detail {
                Detail::Fence { partial, .. } if memory == space::LDS => !partial,
                _ => self.module.annotations.global_fences.contains(fence),
            })
            .count()
            == 2
    }

    /// The release before `barrier` and the acquire after it. A fence between two barriers serves the first.
    fn fences_of(&self, barrier: InstId) -> [Option<InstId>; 2] {
        let block = &self.module.blocks[self.module.insts[barrier].block].insts;
        let acquire = |barrier: InstId| {
            self.next_effect(barrier.0 + 1..block.end).filter(|&it| self.is_fence(it, Ordering::Release))
        };
        let before = |inst: InstId| self.next_effect((block.start..inst.0).rev());
        let is_taken =
            |fence| before(fence).is_some_and(|it| self.is_barrier(it) && acquire(it) == Some(fence));
        [
            before(barrier).filter(|&it| self.is_fence(it, Ordering::Acquire) && !is_taken(it)),
            acquire(barrier),
        ]
    }

    /// Whether `inst` is a fence for the whole work-group, with an ordering other than `unless`.
    fn is_fence(&self, inst: InstId, unless: Ordering) -> bool {
        let detail = &self.module.insts[inst].operation.detail;
        matches!(detail, Detail::Fence { ordering, scope, .. } if *ordering != unless && is_wide_scope(scope))
    }

    fn is_barrier(&self, inst: InstId) -> bool {
        let callee = self.module.callee(inst).map(|callee| &self.module.functions[callee]);
        callee.is_some_and(|callee| synchronisation_of(callee) == Synchronisation::Barrier)
    }

    /// The first of `insts` that does more than compute.
    fn next_effect(&self, insts: impl Iterator<Item = u32>) -> Option<InstId> {
        use Op::*;
        let has_effect = |op| matches!(op, Load | Store | Fence | CmpXchg | AtomicRmw | Call | Other);
        insts.map(InstId).find(|&inst| has_effect(self.module.insts[inst].operation.op))
    }
}
