//! How aligned a variable, and the end of a frame, must be.
//!
//! LLVM's lowering widens every variable's alignment, and code comes to rely on that. Less will do only where
//! every use of the address is known.

use crate::input::{Input, Variable, WIDEST_ACCESS};
use itertools::Itertools;
use lds_facts::Object;
use lds_model::{FunctionId, GlobalId};
use lds_solver::Solution;

/// The alignment that LLVM's lowering gives a variable of `size` bytes.
pub(crate) fn widened(size: u64, align: u64) -> u64 {
    size.min(WIDEST_ACCESS).next_power_of_two().max(align)
}

/// The least alignment for `variable`, which has its declared one.
pub(crate) fn of_variable(input: &Input, global: GlobalId, variable: &Variable) -> u64 {
    let (facts, object) = (&input.facts, Object::Variable(global));
    let needed = facts.needed_align(object);
    if !variable.is_dynamic() {
        return needed.unwrap_or(WIDEST_ACCESS).clamp(variable.align, variable.preferred_align());
    }
    // LLVM widens no dynamic variable, but the frame before it often ends at a round address.
    let by_luck = || {
        let kernels = facts.uses_of(global).iter().flat_map(|used| used.reachers.iter());
        kernels.map(|&kernel| end_align_with_llvm(input, kernel)).min().unwrap_or(1)
    };
    let accesses = facts.bare_accesses(object).list.iter();
    let claimed = accesses.map(|access| if access.dma { WIDEST_ACCESS } else { access.align });
    claimed.chain(needed.is_none().then(by_luck)).fold(1, u64::max).min(WIDEST_ACCESS).max(variable.align)
}

/// Pads the frames whose size is where their code takes dynamic LDS to start.
pub(crate) fn pad_ends(input: &Input, solution: &mut Solution) {
    for (kernel, frame) in input.kernels.iter().zip(&mut solution.frames) {
        if kernel.reads_static_size && frame.end_align.is_none() && !frame.addresses.is_empty() {
            let padded = frame.size.checked_next_multiple_of(end_align_with_llvm(input, kernel.function));
            frame.size = padded.filter(|&size| size <= kernel.budget.limit).unwrap_or(frame.size);
        }
    }
}

/// The alignment of the size of a struct of the kernel's static variables.
fn end_align_with_llvm(input: &Input, kernel: FunctionId) -> u64 {
    let (globals, types) = (&input.module.globals, &input.module.types);
    let of_struct = |variables: Vec<GlobalId>| {
        let statics =
            variables.iter().dedup().map(|&id| &globals[id]).filter(|global| types[global.ty].size > 0);
        let statics = statics.sorted_by_key(|global| &global.name).collect_vec();
        let shape = |size, align| (size, widened(size, align));
        let fields = statics.iter().map(|global| shape(types[global.ty].size, global.align)).collect_vec();
        let ends = lds_solver::record_layout(0, &fields)
            .into_iter()
            .zip(&fields)
            .map(|(at, field)| at.saturating_add(field.0));
        let align = statics.iter().map(|global| types[global.ty].align).fold(1, u64::max);
        let size = ends.max().and_then(|end| end.checked_next_multiple_of(align)).unwrap_or(0);
        1 << (size | WIDEST_ACCESS).trailing_zeros()
    };
    let aligns = input.end_aligns.get_or_init(|| {
        let reached = input
            .unplaced_uses()
            .flat_map(|used| used.reachers.iter().map(|&kernel| (kernel, used.variable)));
        reached
            .into_group_map()
            .into_iter()
            .map(|(kernel, variables)| (kernel, of_struct(variables)))
            .collect()
    });
    aligns.get(&kernel).copied().unwrap_or(1)
}
