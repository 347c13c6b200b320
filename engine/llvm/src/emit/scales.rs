//! Writes `pointer + index * stride` as a front end does: one `getelementptr`, for one multiply-add of the hardware.

use super::Emitter;
use crate::raw::{Opcode, Val};
use lds_model::types::space;

impl Emitter<'_> {
    pub(super) fn fold_scales(&mut self) {
        for address in std::mem::take(&mut self.pending.offsets) {
            let (base, bytes) = (address.operand(0), address.operand(1));
            if address.ty().space() != space::LDS || bytes.ty() != self.context.int(32) {
                continue;
            }
            self.builder.before(address);
            if let Some(folded) = self.scaled(base, bytes, address) {
                address.replace_uses(folded);
                self.pending.maybe_unused(address);
            }
        }
        self.pending.erase_orphans();
    }

    /// `None` if there is no product to fold. One from another block may have been taken out of a loop, and stays.
    fn scaled(&self, base: Val, bytes: Val, address: Val) -> Option<Val> {
        let is_here = |value: Val, opcode| value.is(opcode) && value.block() == address.block();
        let stride = |value: Val| {
            is_here(value, Opcode::LLVMMul).then(|| value.operand(1).integer()).flatten().filter(|&it| it > 1)
        };
        let step = |base: Val, bytes: Val| {
            let (byte, stride) = (self.context.int(8), stride(bytes));
            match stride {
                Some(stride) => self.builder.gep(byte.array(stride as u64), base, &[bytes.operand(0)], 0),
                None => self.builder.gep(byte, base, &[bytes], 0),
            }
        };
        if stride(bytes).is_some() {
            return Some(step(base, bytes));
        }
        let is_sum = is_here(bytes, Opcode::LLVMAdd) && bytes.users().count() == 1;
        let has_product = || bytes.operands().any(|part| stride(part).is_some());
        (is_sum && has_product()).then(|| bytes.operands().fold(base, step))
    }
}
