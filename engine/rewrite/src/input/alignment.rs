//! How aligned a variable, and the end of a frame, must be.
//!
//! LLVM's lowering widens every variable's alignment, and code comes to rely on that. Less will do only where
//! every use of the address is known.

use super::variable::{Variable, WIDEST_ACCESS, is_unplaced, widened};
use itertools::Itertools;
use lds_facts::{Facts, Object};
use lds_model::ir::Module;
use lds_model::{FunctionId, GlobalId};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

/// The least alignment for `variable`, which has its declared one.
pub fn of_variable(facts: &Facts, frames: &LlvmFrames, global: GlobalId, variable: &Variable) -> u64 {
    let object = Object::Variable(global);
    let needed = facts.needed_align(object);
    if !variable.is_dynamic() {
        return needed.unwrap_or(WIDEST_ACCESS).clamp(variable.align, variable.preferred_align());
    }
    // LLVM widens no dynamic variable, but the frame before it often ends at a round address.
    let by_luck = || {
        let kernels = facts.uses_of(global).iter().flat_map(|used| used.reachers.iter());
        kernels.map(|&kernel| frames.end_align(facts, kernel)).min().unwrap_or(1)
    };
    let accesses = facts.bare_accesses(object).list.iter();
    let claimed = accesses.map(|access| if access.dma { WIDEST_ACCESS } else { access.align });
    claimed.chain(needed.is_none().then(by_luck)).fold(1, u64::max).min(WIDEST_ACCESS).max(variable.align)
}

/// The static frames that LLVM's lowering would add, taken as one struct for each kernel.
#[derive(Default)]
pub struct LlvmFrames(OnceCell<FxHashMap<FunctionId, u64>>);

impl LlvmFrames {
    /// The alignment that the end of a kernel's frame would happen to have.
    pub fn end_align(&self, facts: &Facts, kernel: FunctionId) -> u64 {
        1 << (self.size(facts, kernel) | WIDEST_ACCESS).trailing_zeros()
    }

    pub fn size(&self, facts: &Facts, kernel: FunctionId) -> u64 {
        let sizes = self.0.get_or_init(|| {
            let uses = facts.uses().iter().filter(|used| is_unplaced(&facts.module.globals[used.variable]));
            let reached = uses.flat_map(|used| used.reachers.iter().map(|&kernel| (kernel, used.variable)));
            let frames = reached.into_group_map().into_iter();
            frames.map(|(kernel, variables)| (kernel, struct_size(facts.module, &variables))).collect()
        });
        sizes.get(&kernel).copied().unwrap_or(0)
    }
}

fn struct_size(module: &Module, variables: &[GlobalId]) -> u64 {
    let globals =
        variables.iter().dedup().map(|&id| &module.globals[id]).sorted_by_key(|global| &global.name);
    let statics = globals
        .map(|global| (&module.types[global.ty], global.align))
        .filter(|(ty, _)| ty.size > 0)
        .collect_vec();
    let fields = statics.iter().map(|&(ty, align)| (ty.size, widened(ty.size, align))).collect_vec();
    let ends = lds_solver::record_layout(0, &fields)
        .into_iter()
        .zip(&fields)
        .map(|(at, field)| at.saturating_add(field.0));
    let align = statics.iter().map(|(ty, _)| ty.align).fold(1, u64::max);
    ends.max().and_then(|end| end.checked_next_multiple_of(align)).unwrap_or(0)
}
