//! LDS address 0, which LLVM spells `null` although it is a valid address.

use super::Emitter;
use crate::raw::{Opcode, Val};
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
}
