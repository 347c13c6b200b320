//! The private arrays that `llc` may move into LDS after the lowering.

use super::PrivateArray;
use lds_facts::Object;
use lds_llvm::Listing;
use lds_model::ir::{Detail, Module, Value};
use lds_model::types::TypeKind;
use lds_model::{BlockId, InstId, TypeId};
use lds_rewrite::analysis::Analysis;
use lds_rewrite::graph::Site;
use lds_rewrite::input::Input;
use lds_rewrite::input::op_name;
use lds_solver::KernelId;
use rustc_hash::FxHashSet;

/// The back end first turns an array of scalars up to this size into a vector.
const VECTOR_BYTES: u64 = 128;
/// It does that within a quarter of the registers, of which a work-item has at least 64.
const VECTOR_BUDGET: u64 = 64;

/// The instructions that chosen firings replace or remove.
pub(super) fn replaced(analysis: &Analysis) -> FxHashSet<InstId> {
    let claims = analysis.chosen().flat_map(|id| &analysis.problem.firings[id as usize].claims);
    claims
        .filter_map(
            |&site| if let &Site::Inst(inst) = analysis.state().site(site) { Some(inst) } else { None },
        )
        .collect()
}

/// Those of a kernel that fit the room that the back end allows itself, each taken alone.
pub(super) fn arrays(
    analysis: &Analysis,
    id: KernelId,
    replaced: &FxHashSet<InstId>,
    listing: &Listing,
) -> Vec<PrivateArray> {
    let input = &analysis.state().input;
    let (module, kernel, frame) =
        (input.module, &input.kernels[id as usize], &analysis.solution.frames[id as usize]);
    let function = &module.functions[kernel.function];
    let features = function.attribute("target-features").unwrap_or("");
    let is_off = function.attribute("optnone").is_some()
        || features.split(',').any(|feature| feature == "-promote-alloca");
    // With dynamic LDS, it cannot know how much is left.
    if is_off || kernel.budget.dynamic || frame.reserved.is_some() {
        return vec![];
    }
    let entry = &module.blocks[BlockId(function.blocks.start)];
    let array = |inst: InstId| {
        let operation = &module.insts[inst].operation;
        let Detail::Alloca { ty, align } = operation.detail else { return None };
        let size = module.types[ty].size;
        let bytes = size.saturating_mul(kernel.launch.group_size.1.into());
        let end = frame.size.checked_next_multiple_of(align)?.saturating_add(bytes);
        let is_single = module.integer(operation.operands[0]) == Some(1) && !replaced.contains(&inst);
        let fits = size > 0 && end <= kernel.launch.promotion_limit(frame.size);
        (is_single && fits && !becomes_vector(input, inst, ty) && has_plain_uses(input, inst)).then(|| {
            PrivateArray { name: listing.name(Value::Inst(inst)).unwrap_or("alloca").into(), size, bytes }
        })
    };
    entry.insts.clone().map(InstId).filter_map(array).collect()
}

/// Whether it is sure to: a larger one depends on the registers left.
fn becomes_vector(input: &Input, alloca: InstId, ty: TypeId) -> bool {
    let types = &input.module.types;
    let element = std::iter::successors(Some(ty), |&ty| Some(types.elements(ty)?.0)).last().unwrap_or(ty);
    let is_scalar =
        matches!(types[element].kind, TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_));
    let unit = types[element].size.max(1);
    let is_element = |access: &lds_facts::Access| access.size == Some(unit) && access.offset_align >= unit;
    is_scalar
        && (2 * unit..=VECTOR_BYTES.min(VECTOR_BUDGET)).contains(&types[ty].size)
        && input.facts.accesses(Object::Alloca(alloca)).list.iter().all(is_element)
}

fn has_plain_uses(input: &Input, alloca: InstId) -> bool {
    let accesses = input.facts.accesses(Object::Alloca(alloca));
    let is_plain = |inst: InstId| match input.module.insts[inst].operation.detail {
        Detail::Memory { volatile, .. } => !volatile,
        _ => op_name(input.module, inst) != "call",
    };
    accesses.leaves.is_empty()
        && accesses.list.iter().all(|access| is_plain(access.inst))
        && input.facts.users(alloca).iter().all(|&user| is_in_bounds(input.module, user))
}

fn is_in_bounds(module: &Module, inst: InstId) -> bool {
    !matches!(module.insts[inst].operation.detail, Detail::Offset { inbounds: false, .. })
}
