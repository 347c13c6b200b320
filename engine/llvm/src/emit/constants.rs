//! Looking into constants, and making them anew over other operands.

use super::Emitter;
use super::error::{Result, unsupported};
use crate::raw::{Kind, Opcode, Shape, Val};
use rustc_hash::FxHashSet;

/// What a constant is made of. An alias is made of its aliasee; variables and functions are whole.
pub fn parts(constant: Val) -> Vec<Val> {
    match constant.kind() {
        Kind::LLVMGlobalVariableValueKind | Kind::LLVMFunctionValueKind => Vec::new(),
        _ => constant.operands().collect(),
    }
}

/// Whether it is a variable or a function, and so not part of what holds it.
pub fn is_object(value: Val) -> bool {
    matches!(value.kind(), Kind::LLVMGlobalVariableValueKind | Kind::LLVMFunctionValueKind)
}

/// Calls `visit` with each instruction, variable or function that names `root`, directly or through
/// constants and aliases that are not yet `seen`, and with the operand that it names it by.
pub fn each_user(root: Val, seen: &mut FxHashSet<Val>, mut visit: impl FnMut(Val, Val)) {
    let mut work = vec![root];
    while let Some(value) = work.pop() {
        for user in value.users() {
            if user.is_instruction() || is_object(user) {
                visit(user, value);
            } else if seen.insert(user) {
                work.push(user);
            }
        }
    }
}

impl Emitter<'_> {
    /// `constant` with other parts: a constant if they all are, else instructions at the builder.
    pub(super) fn rebuild(&self, constant: Val, parts: &[Val]) -> Result<Val> {
        use Opcode::*;
        let builder = self.builder;
        match constant.kind() {
            Kind::LLVMGlobalAliasValueKind => return Ok(parts[0]),
            Kind::LLVMConstantArrayValueKind
            | Kind::LLVMConstantStructValueKind
            | Kind::LLVMConstantVectorValueKind => {
                return Ok(self.aggregate(constant, parts));
            }
            Kind::LLVMConstantExprValueKind => {}
            _ => return unsupported(format!("`{}` over another address", constant.print())),
        }
        Ok(match (constant.constant_opcode(), parts) {
            (LLVMGetElementPtr, [base, indices @ ..]) => {
                let flags = if self.uses.are_redirected { 0 } else { constant.gep_flags() };
                builder.gep(constant.indexed_type(), *base, indices, flags)
            }
            (LLVMExtractElement, &[vector, index]) => builder.extract_element(vector, index),
            (LLVMInsertElement, &[vector, element, index]) => builder.insert_element(vector, element, index),
            (opcode @ (LLVMAdd | LLVMSub | LLVMXor), &[left, right]) => builder.binary(opcode, left, right),
            (cast, &[value]) => builder.cast(cast, value, constant.ty()),
            _ => return unsupported(format!("`{}` over another address", constant.print())),
        })
    }

    fn aggregate(&self, constant: Val, parts: &[Val]) -> Val {
        let ty = constant.ty();
        let fixed: Vec<Val> =
            parts.iter().map(|&part| if part.is_constant() { part } else { part.ty().poison() }).collect();
        let computed = parts.iter().zip(0..).filter(|(part, _)| !part.is_constant());
        computed.fold(ty.aggregate(&fixed), |whole, (&part, index)| match ty.shape() {
            Shape::LLVMVectorTypeKind => {
                self.builder.insert_element(whole, part, self.context.int(32).constant(index.into()))
            }
            _ => self.builder.insert_value(whole, part, index),
        })
    }
}
