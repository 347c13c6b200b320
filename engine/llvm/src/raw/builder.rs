//! Making instructions. With constant operands, most of these give a constant and insert nothing.

use super::*;
use inkwell::llvm_sys::core::*;

/// Declares methods that pass their arguments to a function of the builder, and leave the result unnamed.
macro_rules! builds {
    ($(fn $name:ident($($argument:ident: $ty:ty),*) = $function:path;)*) => {$(
        pub fn $name(self, $($argument: $ty),*) -> Val {
            // SAFETY: the builder has a position, and the operands have the types that the instruction needs.
            Val(unsafe { $function(self.0, $(ToRaw::raw($argument),)* c"".as_ptr()) })
        }
    )*};
}

/// A builder that is freed with this value.
pub struct OwnedBuilder(Builder);

impl OwnedBuilder {
    pub fn new(context: Ctx) -> Self {
        // SAFETY: the context is live.
        Self(Builder(unsafe { LLVMCreateBuilderInContext(context.0) }))
    }
}

impl std::ops::Deref for OwnedBuilder {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.0
    }
}

impl Drop for OwnedBuilder {
    fn drop(&mut self) {
        // SAFETY: it is ours.
        unsafe { LLVMDisposeBuilder(self.0.0) }
    }
}

impl Builder {
    calls! {
        /// New instructions take the debug location of `inst`.
        fn before(inst: Val) = LLVMPositionBuilderBefore;
        fn store(value: Val, pointer: Val) -> Val = LLVMBuildStore;
        fn jump(to: Blk) -> Val = LLVMBuildBr;
        fn branch(condition: Val, then: Blk, otherwise: Blk) -> Val = LLVMBuildCondBr;
        fn memcpy(to: Val, to_align: u32, from: Val, from_align: u32, bytes: Val) -> Val = LLVMBuildMemCpy;
        fn memset(to: Val, byte: Val, bytes: Val, align: u32) -> Val = LLVMBuildMemSet;
    }

    builds! {
        fn binary(opcode: Opcode, left: Val, right: Val) = LLVMBuildBinOp;
        fn negate(value: Val) = LLVMBuildFNeg;
        fn cast(opcode: Opcode, value: Val, ty: Ty) = LLVMBuildCast;
        fn compare(predicate: IntPredicate, left: Val, right: Val) = LLVMBuildICmp;
        fn select(condition: Val, then: Val, otherwise: Val) = LLVMBuildSelect;
        fn freeze(value: Val) = LLVMBuildFreeze;
        fn alloca(ty: Ty) = LLVMBuildAlloca;
        fn phi(ty: Ty) = LLVMBuildPhi;
        fn load(ty: Ty, pointer: Val) = LLVMBuildLoad2;
        fn fence(ordering: AtomicOrdering, scope: u32) = LLVMBuildFenceSyncScope;
        fn extract_element(vector: Val, index: Val) = LLVMBuildExtractElement;
        fn insert_element(vector: Val, element: Val, index: Val) = LLVMBuildInsertElement;
        fn insert_value(aggregate: Val, element: Val, index: u32) = LLVMBuildInsertValue;
    }

    /// New instructions have no debug location.
    pub fn at_end(self, block: Blk) {
        // SAFETY: null stands for no location.
        unsafe {
            LLVMPositionBuilderAtEnd(self.0, block.0);
            LLVMSetCurrentDebugLocation2(self.0, std::ptr::null_mut());
        }
    }

    /// Moves an instruction here, with its name and its debug location.
    pub fn adopt(self, inst: Val) {
        let (name, location) = (inst.raw_name(), inst.debug_location());
        inst.unlink();
        // SAFETY: the instruction is in no block.
        unsafe { LLVMInsertIntoBuilder(self.0, inst.0) };
        inst.set_debug_location(location);
        inst.set_name(&name);
    }

    pub fn gep(self, ty: Ty, base: Val, indices: &[Val], flags: u32) -> Val {
        let count = indices.len() as u32;
        // SAFETY: the length is the list's.
        Val(unsafe {
            LLVMBuildGEPWithNoWrapFlags(self.0, ty.0, base.0, array(indices), count, c"".as_ptr(), flags)
        })
    }

    pub fn call(self, function: Val, arguments: &[Val]) -> Val {
        let (ty, count) = (function.value_type(), arguments.len() as u32);
        // SAFETY: the length is the list's.
        Val(unsafe { LLVMBuildCall2(self.0, ty.0, function.0, array(arguments), count, c"".as_ptr()) })
    }

    /// Calls a function without arguments, with an operand bundle of one value.
    pub fn call_with_bundle(self, function: Val, tag: &str, mut value: Val) -> Val {
        let (ty, none) = (function.value_type(), std::ptr::null_mut());
        // SAFETY: the lengths are right, and the call copies the bundle.
        unsafe {
            let mut bundle = LLVMCreateOperandBundle(tag.as_ptr().cast(), tag.len(), &mut value.0, 1);
            let call = LLVMBuildCallWithOperandBundles(
                self.0,
                ty.0,
                function.0,
                none,
                0,
                &mut bundle,
                1,
                c"".as_ptr(),
            );
            LLVMDisposeOperandBundle(bundle);
            Val(call)
        }
    }
}
