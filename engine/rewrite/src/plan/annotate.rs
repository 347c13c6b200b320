//! Tells LLVM what the layout knows about accesses, so that they stay wide and freely scheduled, and takes
//! back what the rewrite makes untrue.

use super::Planner;
use crate::graph::{Action, Site};
use crate::input::op_name;
use crate::input::{VariableId, WIDEST_ACCESS};
use lds_facts::{Access, Object};
use lds_model::FunctionId;
use lds_model::ir::{Detail, Module, Op, Value};
use lds_model::plan::Edit;
use std::collections::BTreeMap;

impl Planner<'_, '_> {
    pub(super) fn annotate(&mut self) {
        let (state, module) = (self.state, self.state.input.module);
        let (disturbed, mut known) = (self.disturbed(), Vec::new());
        for (variable, id) in state.variables.iter().zip((0..).map(VariableId)) {
            let (Some(global), Some(aligns)) = (variable.global(), self.base_aligns(id)) else { continue };
            let accesses = state.input.facts.bare_accesses(Object::Variable(global)).list.iter().enumerate();
            for (index, access) in accesses.filter(|(_, it)| it.exclusive && !disturbed.contains(&it.inst)) {
                let Some(&base) = aligns.get(&module.function_of(access.inst)) else { continue };
                let align = access.offset_align.min(base);
                if align > access.align
                    && op_name(module, access.inst) != "call"
                    && is_worth_stating(module, access, variable.is_dynamic())
                {
                    self.plan.edits.push(Edit::Align { inst: access.inst, index: access.operand, align });
                }
                known.push((id, index));
            }
        }
        self.plan.overlapping = self.overlapping();
        self.plan.aliasing = self.scopes(&known);
        self.plan.edits.extend(self.moved().into_iter().map(|inst| Edit::Moved { inst }));
    }

    /// The alignment of the variable's address in each function that uses it; `None` if some use no longer
    /// points at it.
    fn base_aligns(&self, id: VariableId) -> Option<BTreeMap<FunctionId, u64>> {
        let state = self.state;
        let align = |site: &u32| {
            let Site::Uses { function, .. } = *state.site(*site) else { return None };
            let frames = state.reachers[*site]
                .iter()
                .map(|&kernel| Some(&self.analysis.solution.frames[state.input.kernel_id(kernel)? as usize]));
            let bits = frames
                .map(|frame| frame?.address(id.0))
                .try_fold(WIDEST_ACCESS, |bits, address| Some(bits | address?))?;
            matches!(self.winners[site], (firing, Action::Replace(..)) if self.analysis.places(firing, id))
                .then(|| (function, 1 << bits.trailing_zeros()))
        };
        state.uses[id.index()].iter().map(align).collect()
    }
}

/// The back end is told the alignments that LLVM's lowering tells it, and those that save it from splitting an
/// access. More would only stir its use of registers.
fn is_worth_stating(module: &Module, access: &Access, is_dynamic: bool) -> bool {
    // Two halves still make one instruction.
    let is_split = access.size.is_some_and(|size| size > 2 * access.align);
    is_split || !is_dynamic && !is_indexed(module, access.pointer(module))
}

/// Whether a pointer has an offset that is no constant.
fn is_indexed(module: &Module, pointer: Value) -> bool {
    // Unreachable code may derive a pointer from itself.
    let mut chain =
        std::iter::successors(module.operation(pointer), |step| module.operation(*step.operands.first()?))
            .take(64);
    chain.any(|step| match &step.detail {
        Detail::Offset { strides, .. } => !strides.is_empty(),
        _ => step.op != Op::AddrSpaceCast,
    })
}
