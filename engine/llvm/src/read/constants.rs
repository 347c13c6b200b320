//! Constants, read from the inside out.

use super::Reader;
use crate::raw::{Kind, Val};
use lds_model::ir::{Constant, ConstantKind, Value};
use lds_model::{ConstantId, TypeId};

/// Longer lists of integers are data that no analysis follows.
const MAX_INTEGERS: u64 = 4096;

impl Reader {
    pub(super) fn constant(&mut self, root: Val) -> Value {
        let mut work = vec![(root, false)];
        while let Some((constant, parts_are_read)) = work.pop() {
            if parts_are_read {
                let ty = self.ty(constant.ty());
                let kind = self.constant_kind(constant, ty);
                let id = ConstantId::new(self.module.constants.len());
                self.module.annotations.floats.extend(constant.real().map(|value| (id, value)));
                self.shared.insert(constant, Value::Constant(id));
                self.module.constants.push(Constant { ty, kind });
                self.handles.constants.push(constant);
            } else if !self.shared.contains_key(&constant) {
                work.push((constant, true));
                work.extend(parts(constant).into_iter().rev().map(|part| (part, false)));
            }
        }
        self.shared[&root]
    }

    fn constant_kind(&mut self, constant: Val, ty: TypeId) -> ConstantKind {
        let parts = || parts(constant).iter().map(|part| self.shared[part]).collect();
        let other = || ConstantKind::Other(parts());
        match constant.kind() {
            Kind::LLVMConstantIntValueKind if let Some(value) = constant.integer() => {
                ConstantKind::Int(value)
            }
            Kind::LLVMConstantIntValueKind | Kind::LLVMConstantFPValueKind if constant.is_zero() => {
                ConstantKind::Zero
            }
            Kind::LLVMConstantPointerNullValueKind | Kind::LLVMConstantAggregateZeroValueKind => {
                ConstantKind::Zero
            }
            Kind::LLVMUndefValueValueKind | Kind::LLVMPoisonValueKind => ConstantKind::Undefined,
            Kind::LLVMConstantArrayValueKind
            | Kind::LLVMConstantStructValueKind
            | Kind::LLVMConstantVectorValueKind => ConstantKind::Aggregate(parts()),
            Kind::LLVMConstantDataArrayValueKind | Kind::LLVMConstantDataVectorValueKind => {
                self.integers(constant, ty).map_or_else(other, ConstantKind::Integers)
            }
            Kind::LLVMConstantExprValueKind => {
                ConstantKind::Expression(self.operation(constant, constant.constant_opcode()))
            }
            Kind::LLVMInlineAsmValueKind => ConstantKind::Assembly(constant.assembly()),
            _ => other(),
        }
    }

    fn integers(&self, constant: Val, ty: TypeId) -> Option<Vec<i64>> {
        let (_, length) = self.module.types.elements(ty).filter(|&(_, length)| length <= MAX_INTEGERS)?;
        (0..length as u32).map(|index| constant.aggregate_element(index)?.integer()).collect()
    }
}

fn parts(constant: Val) -> Vec<Val> {
    match constant.kind() {
        Kind::LLVMBlockAddressValueKind => vec![constant.block_address_function()],
        _ if constant.is_constant() => constant.operands().collect(),
        _ => Vec::new(),
    }
}
