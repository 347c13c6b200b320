//! Instructions and constant expressions.

use super::Reader;
use crate::raw::{AtomicOrdering, IntPredicate, Opcode, Val};
use lds_model::ir::{Copied, Detail, Op, Operation, Ordering, Predicate, Value};
use lds_model::types::TypeKind;

/// Declares a conversion in both directions between one of LLVM's enums and the model's.
macro_rules! pairs {
    ($to_model:ident, $to_llvm:ident: $llvm:ident <=> $model:ident { $($left:ident $right:ident),* $(,)? }) => {
        #[allow(unreachable_patterns)]
        fn $to_model(value: $llvm) -> Option<$model> {
            match value {
                $($llvm::$left => Some($model::$right),)*
                _ => None,
            }
        }

        /// LLVM's name for it.
        #[allow(unreachable_patterns)]
        pub fn $to_llvm(value: $model) -> Option<$llvm> {
            match value {
                $($model::$right => Some($llvm::$left),)*
                _ => None,
            }
        }
    };
}

pairs!(op, llvm_opcode: Opcode <=> Op {
    LLVMRet Ret, LLVMBr Br, LLVMSwitch Switch, LLVMUnreachable Unreachable,
    LLVMAdd Add, LLVMSub Sub, LLVMMul Mul, LLVMUDiv UDiv, LLVMSDiv SDiv, LLVMURem URem, LLVMSRem SRem,
    LLVMShl Shl, LLVMLShr LShr, LLVMAShr AShr, LLVMAnd And, LLVMOr Or, LLVMXor Xor,
    LLVMFNeg FNeg, LLVMFAdd FAdd, LLVMFSub FSub, LLVMFMul FMul, LLVMFDiv FDiv, LLVMFRem FRem,
    LLVMAlloca Alloca, LLVMLoad Load, LLVMStore Store, LLVMGetElementPtr GetElementPtr, LLVMFence Fence,
    LLVMAtomicCmpXchg CmpXchg, LLVMAtomicRMW AtomicRmw,
    LLVMTrunc Trunc, LLVMZExt ZExt, LLVMSExt SExt, LLVMFPToUI FpToUi, LLVMFPToSI FpToSi, LLVMUIToFP UiToFp,
    LLVMSIToFP SiToFp, LLVMFPTrunc FpTrunc, LLVMFPExt FpExt, LLVMPtrToInt PtrToInt, LLVMPtrToAddr PtrToInt,
    LLVMIntToPtr IntToPtr, LLVMBitCast BitCast, LLVMAddrSpaceCast AddrSpaceCast,
    LLVMICmp ICmp, LLVMFCmp FCmp, LLVMPHI Phi, LLVMSelect Select, LLVMFreeze Freeze,
    LLVMCall Call, LLVMInvoke Call, LLVMCallBr Call,
    LLVMExtractElement ExtractElement, LLVMInsertElement InsertElement, LLVMShuffleVector ShuffleVector,
    LLVMExtractValue ExtractValue, LLVMInsertValue InsertValue,
});

pairs!(predicate, llvm_predicate: IntPredicate <=> Predicate {
    LLVMIntEQ Eq, LLVMIntNE Ne, LLVMIntUGT Ugt, LLVMIntUGE Uge, LLVMIntULT Ult, LLVMIntULE Ule,
    LLVMIntSGT Sgt, LLVMIntSGE Sge, LLVMIntSLT Slt, LLVMIntSLE Sle,
});

pairs!(ordering, llvm_ordering: AtomicOrdering <=> Ordering {
    LLVMAtomicOrderingAcquire Acquire, LLVMAtomicOrderingRelease Release,
    LLVMAtomicOrderingAcquireRelease AcqRel, LLVMAtomicOrderingSequentiallyConsistent SeqCst,
});

impl Reader {
    pub(super) fn operation(&mut self, user: Val, opcode: Opcode) -> Operation {
        let op = op(opcode).unwrap_or(Op::Other);
        let operands = match op {
            Op::Br | Op::Switch => {
                branch_operands(user, op).into_iter().map(|value| self.value(value)).collect()
            }
            _ => user.operands().map(|value| self.value(value)).collect(),
        };
        Operation { op, operands, detail: self.detail(user, op) }
    }

    fn detail(&mut self, user: Val, op: Op) -> Detail {
        match op {
            Op::Load => self.access(user, user),
            Op::Store => self.access(user, user.operand(0)),
            Op::AtomicRmw | Op::CmpXchg => self.access(user, user.operand(1)),
            Op::Alloca => Detail::Alloca { ty: self.ty(user.allocated_type()), align: alignment(user) },
            Op::GetElementPtr => self.offset(user),
            Op::Call => {
                let align = |place| user.attribute(place, self.kinds.align).map_or(1, |align| align.number());
                let arguments = user.argument_count();
                Detail::Call { arguments, aligns: [1, 2].map(align), copied: self.copied(user, arguments) }
            }
            Op::FCmp => {
                let inst = lds_model::InstId::new(self.module.insts.len());
                self.module.annotations.float_predicates.insert(inst, user.float_predicate());
                Detail::None
            }
            Op::ICmp => predicate(user.predicate()).map_or(Detail::None, Detail::Compare),
            Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Or => {
                let (readable, wraps) = (user.is_instruction(), op != Op::Or);
                Detail::Flags {
                    no_unsigned_wrap: readable && wraps && user.has_nuw(),
                    no_signed_wrap: readable && wraps && user.has_nsw(),
                    disjoint: readable && !wraps && user.is_disjoint(),
                }
            }
            Op::Phi => {
                let blocks = (0..user.operand_count() as u32).map(|index| user.incoming_block(index).value());
                let id = |block| if let Value::Block(id) = self.local[&block] { Some(id) } else { None };
                Detail::Phi(blocks.filter_map(id).collect())
            }
            Op::ExtractValue | Op::InsertValue => Detail::Indices(user.indices()),
            Op::Fence => self.fence(user),
            _ => Detail::None,
        }
    }

    /// Which of the `count` arguments of a call or a function are passed as copies.
    pub(super) fn copied(&self, holder: Val, count: u32) -> Copied {
        let has = |index: u32, kind| holder.attribute(index + 1, kind).is_some();
        let copied = (0..count).filter(|&index| self.kinds.copies.iter().any(|&kind| has(index, kind)));
        copied.fold(Copied::default(), Copied::with)
    }

    fn access(&mut self, inst: Val, data: Val) -> Detail {
        let ty = self.ty(data.ty());
        Detail::Memory { ty, align: alignment(inst), volatile: inst.is_volatile(), atomic: inst.is_atomic() }
    }

    fn offset(&mut self, gep: Val) -> Detail {
        let mut ty = self.ty(gep.indexed_type());
        let base = gep.operand(0).ty();
        let base = self.ty(base.parts().pop().unwrap_or(base));
        let types = &self.module.types;
        let (mut offset, mut strides) = (0i64, Vec::new());
        for (index, position) in gep.operands().zip(0..).skip(1) {
            if position > 1 {
                if let TypeKind::Struct { fields, .. } = &types[ty].kind {
                    // In a vector of pointers, every lane names the same field.
                    let number = index.integer().or_else(|| index.aggregate_element(0)?.integer());
                    let (start, field) = fields[number.unwrap_or(0) as usize];
                    (offset, ty) = (offset.wrapping_add(start as i64), field);
                    continue;
                }
                ty = types.elements(ty).map_or(ty, |(element, _)| element);
            }
            let stride = types[ty].size as i64;
            match index.integer() {
                Some(index) => offset = offset.wrapping_add(index.wrapping_mul(stride)),
                None => strides.push((position, stride)),
            }
        }
        let offset = if types[base].size == 4 { i64::from(offset as i32) } else { offset };
        Detail::Offset { offset, strides: strides.into(), inbounds: gep.is_inbounds() }
    }

    fn fence(&mut self, fence: Val) -> Detail {
        // Only the printer names a scope, and it is slow.
        let scope = self.scopes.entry(fence.sync_scope()).or_insert_with(|| {
            let text = fence.print();
            let quoted = text.split_once("syncscope(\"").and_then(|(_, rest)| rest.split('"').next());
            quoted.unwrap_or_default().into()
        });
        let mmra = fence.metadata(self.kinds.mmra);
        if !mmra.is_some_and(|mmra| leaves_out(mmra, "global")) {
            self.module.annotations.global_fences.insert(lds_model::InstId::new(self.module.insts.len()));
        }
        Detail::Fence {
            ordering: ordering(fence.ordering()).unwrap_or(Ordering::SeqCst),
            scope: scope.clone(),
            partial: mmra.is_some_and(|mmra| leaves_out(mmra, "local")),
        }
    }
}

/// The C API gives LLVM's largest alignment, 2^32, as 0.
fn alignment(inst: Val) -> u64 {
    Some(inst.align().into()).filter(|&align| align != 0).unwrap_or(1 << 32)
}

fn branch_operands(branch: Val, op: Op) -> Vec<Val> {
    let count = branch.successor_count();
    let mut operands: Vec<Val> =
        (op == Op::Switch || count == 2).then(|| branch.operand(0)).into_iter().collect();
    for index in 0..count {
        if op == Op::Switch && index > 0 {
            operands.push(branch.case_value(index));
        }
        operands.push(branch.successor(index).value());
    }
    operands
}

/// `!mmra` is one tag or a list of them, each a prefix and a suffix.
fn leaves_out(mmra: Val, wanted: &str) -> bool {
    let tags = std::iter::once(mmra).chain(mmra.items());
    let spaces: Vec<String> = tags
        .filter_map(|tag| match tag.items()[..] {
            [prefix, space] if matches!(&*prefix.string()?, "amdgpu-synchronize-as" | "amdgpu-as") => {
                space.string()
            }
            _ => None,
        })
        .collect();
    !spaces.is_empty() && !spaces.iter().any(|space| space == wanted)
}
