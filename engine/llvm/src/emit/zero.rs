//! LDS address 0, which LLVM spells `null` although it is a valid address.

use super::Emitter;
use crate::raw::{Opcode, Ty, Val, attribute_kind};
use lds_model::ir::Op;
use lds_model::types::space;

impl Emitter<'_> {
    /// The optimiser of OpenMP modules deletes accesses through a flat cast of `null`. There, address 0
    /// becomes a cast of 2^32, which means the same and does not fold.
    pub(super) fn hide_zero(&self, value: Val) -> Val {
        let lds = self.context.pointer(space::LDS);
        if !self.is_openmp || value != lds.zero() {
            return value;
        }
        self.builder.cast(Opcode::LLVMIntToPtr, self.context.int(64).constant(1 << 32), lds)
    }

    /// A last entry that keeps a load from a table of zeros from folding to `null`.
    pub(super) fn table_padding(&self, values: &[i64]) -> Option<i64> {
        (self.is_openmp && values.iter().all(|&value| value == 0)).then_some(-1)
    }

    /// Passing `null` as `nonnull` is undefined behaviour in any address space.
    pub(super) fn drop_nonnull(&self) {
        if self.plan.frames.is_empty() {
            return;
        }
        let (attribute, metadata) = (attribute_kind("nonnull"), self.context.kind("nonnull"));
        let lds = self.context.pointer(space::LDS);
        let strip = |owner: Val, result: Ty, arguments: &mut dyn Iterator<Item = Val>| {
            let places = std::iter::once(result).chain(arguments.map(Val::ty)).zip(0..);
            places
                .filter(|&(ty, _)| ty == lds)
                .for_each(|(_, place)| owner.remove_attribute(place, attribute));
        };
        for &function in &self.handles.functions {
            strip(function, function.value_type().result(), &mut function.parameters());
        }
        for (data, &inst) in self.module.insts.iter().zip(&self.handles.insts) {
            match data.operation.op {
                Op::Call => strip(inst, inst.ty(), &mut inst.operands().take(inst.argument_count() as usize)),
                Op::Load if inst.ty() == lds => inst.set_metadata(metadata, None),
                _ => {}
            }
        }
    }
}
