//! Looking at values and blocks.

use super::*;
use inkwell::llvm_sys::comdat::LLVMGetComdat;
use inkwell::llvm_sys::core::*;
use std::iter::successors;

/// Calling conventions.
pub const AMDGPU_KERNEL: u32 = 91;
const SPIR_KERNEL: u32 = 76;

impl Val {
    calls! {
        /// Constants that the C API has no kind for pass as instructions.
        fn kind() -> Kind = LLVMGetValueKind;
        fn ty() -> Ty = LLVMTypeOf;
        fn is_zero() -> bool = LLVMIsNull;
        fn print() -> String = LLVMPrintValueToString;
        fn is_constant() -> bool = LLVMIsAConstant;
        fn is_instruction() -> bool = LLVMIsAInstruction;
        fn operand_count() -> i32 = LLVMGetNumOperands;
        fn operand(index: u32) -> Val = LLVMGetOperand;

        // Constants.
        fn signed() -> i64 = LLVMConstIntGetSExtValue;
        fn constant_opcode() -> Opcode = LLVMGetConstOpcode;
        fn aggregate_element(index: u32) -> Option<Val> = LLVMGetAggregateElement;
        fn block_address_function() -> Val = LLVMGetBlockAddressFunction;

        // Globals.
        fn value_type() -> Ty = LLVMGlobalGetValueType;
        fn linkage() -> Link = LLVMGetLinkage;
        fn initializer() -> Option<Val> = LLVMGetInitializer;
        fn is_read_only() -> bool = LLVMIsGlobalConstant;
        fn is_externally_initialized() -> bool = LLVMIsExternallyInitialized;
        fn unnamed_address() -> inkwell::llvm_sys::LLVMUnnamedAddr = LLVMGetUnnamedAddress;
        fn comdat() -> LLVMComdatRef = LLVMGetComdat;
        fn next_variable() -> Option<Val> = LLVMGetNextGlobal;
        fn next_alias() -> Option<Val> = LLVMGetNextGlobalAlias;

        // Functions.
        fn next_function() -> Option<Val> = LLVMGetNextFunction;
        fn convention() -> u32 = LLVMGetFunctionCallConv;
        fn parameter_count() -> u32 = LLVMCountParams;
        fn parameter(index: u32) -> Val = LLVMGetParam;
        fn first_block() -> Option<Blk> = LLVMGetFirstBasicBlock;
        fn has_personality() -> bool = LLVMHasPersonalityFn;
        fn personality() -> Val = LLVMGetPersonalityFn;
        fn has_prefix() -> bool = LLVMHasPrefixData;
        fn prefix() -> Val = LLVMGetPrefixData;
        fn has_prologue() -> bool = LLVMHasPrologueData;
        fn prologue() -> Val = LLVMGetPrologueData;

        // Instructions.
        fn opcode() -> Opcode = LLVMGetInstructionOpcode;
        fn next() -> Option<Val> = LLVMGetNextInstruction;
        /// Also of a variable, where 0 means none.
        fn align() -> u32 = LLVMGetAlignment;
        fn is_volatile() -> bool = LLVMGetVolatile;
        fn is_atomic() -> bool = LLVMIsAtomic;
        fn ordering() -> AtomicOrdering = LLVMGetOrdering;
        fn sync_scope() -> u32 = LLVMGetAtomicSyncScopeID;
        fn allocated_type() -> Ty = LLVMGetAllocatedType;
        fn indexed_type() -> Ty = LLVMGetGEPSourceElementType;
        fn is_inbounds() -> bool = LLVMIsInBounds;
        fn argument_count() -> u32 = LLVMGetNumArgOperands;
        fn predicate() -> IntPredicate = LLVMGetICmpPredicate;
        fn has_nuw() -> bool = LLVMGetNUW;
        fn has_nsw() -> bool = LLVMGetNSW;
        fn is_disjoint() -> bool = LLVMGetIsDisjoint;
        fn incoming_block(index: u32) -> Blk = LLVMGetIncomingBlock;
        fn successor_count() -> u32 = LLVMGetNumSuccessors;
        fn successor(index: u32) -> Blk = LLVMGetSuccessor;
        fn case_value(successor: u32) -> Val = LLVMGetSwitchCaseValue;
    }

    pub fn name(self) -> String {
        // SAFETY: any value may be asked.
        text(|length| unsafe { LLVMGetValueName2(self.0, length) })
    }

    pub fn is_kernel(self) -> bool {
        matches!(self.convention(), AMDGPU_KERNEL | SPIR_KERNEL)
    }

    pub fn assembly(self) -> String {
        // SAFETY: the value is inline assembly.
        text(|length| unsafe { LLVMGetInlineAsmAsmString(self.0, length) })
    }

    pub fn operands(self) -> impl DoubleEndedIterator<Item = Val> + ExactSizeIterator {
        (0..self.operand_count() as u32).map(move |index| self.operand(index))
    }

    /// Its value, sign-extended, if it is an integer constant of at most 64 bits.
    pub fn integer(self) -> Option<i64> {
        let fits = |ty: Ty| ty.shape() == Shape::LLVMIntegerTypeKind && ty.bits() <= 64;
        (self.kind() == Kind::LLVMConstantIntValueKind && fits(self.ty())).then(|| self.signed())
    }

    /// Its value, if it is a constant `half`, `float` or `double`.
    pub fn real(self) -> Option<f64> {
        use Shape::*;
        let is_real = self.kind() == Kind::LLVMConstantFPValueKind
            && matches!(self.ty().shape(), LLVMHalfTypeKind | LLVMFloatTypeKind | LLVMDoubleTypeKind);
        // SAFETY: it is such a constant.
        is_real.then(|| unsafe { LLVMConstRealGetDouble(self.0, &mut 0) })
    }

    /// LLVM's number for the predicate of an `fcmp`.
    pub fn float_predicate(self) -> u8 {
        // SAFETY: it takes any value, and gives "false" for all but an `fcmp`.
        unsafe { LLVMGetFCmpPredicate(self.0) as u8 }
    }

    /// Like [`Val::integer`], zero-extended.
    pub fn unsigned(self) -> Option<u64> {
        self.integer().map(|value| value as u64 & u64::MAX >> (64 - self.ty().bits()))
    }

    /// Of an `extractvalue` or `insertvalue`.
    pub fn indices(self) -> Box<[u32]> {
        // SAFETY: these have at least one index.
        unsafe { std::slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize) }
            .into()
    }

    /// The tags of a call's operand bundles.
    pub fn bundle_tags(self) -> Vec<String> {
        // SAFETY: it is a call, and each copy of a bundle is freed after its tag is copied.
        unsafe {
            let tag = |index| {
                let bundle = LLVMGetOperandBundleAtIndex(self.0, index);
                let tag = text(|length| LLVMGetOperandBundleTag(bundle, length));
                LLVMDisposeOperandBundle(bundle);
                tag
            };
            (0..LLVMGetNumOperandBundles(self.0)).map(tag).collect()
        }
    }

    pub fn parameters(self) -> impl Iterator<Item = Val> {
        (0..self.parameter_count()).map(move |index| self.parameter(index))
    }

    pub fn blocks(self) -> impl Iterator<Item = Blk> {
        successors(self.first_block(), |block| block.next())
    }
}

impl Blk {
    calls! {
        fn value() -> Val = LLVMBasicBlockAsValue;
        fn next() -> Option<Blk> = LLVMGetNextBasicBlock;
        fn first() -> Option<Val> = LLVMGetFirstInstruction;
    }

    pub fn insts(self) -> impl Iterator<Item = Val> {
        successors(self.first(), |inst| inst.next())
    }
}

/// The number of the intrinsic with this name, or 0.
pub fn intrinsic_named(name: &str) -> u32 {
    // SAFETY: the length is the name's.
    unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) }
}

/// The name of an intrinsic without its type suffixes.
pub fn intrinsic_stem(id: u32) -> String {
    // SAFETY: the number is one that LLVM gave.
    String::from_utf8_lossy(&bytes(|length| unsafe { LLVMIntrinsicGetName(id, length) })).into()
}

/// The function type of an intrinsic. `types` must have one of the right kind for each of its suffixes, and at least one.
pub fn intrinsic_type(id: u32, types: &[Ty]) -> Ty {
    // SAFETY: a handle is its pointer, and LLVM only reads the list.
    Ty(unsafe {
        LLVMIntrinsicGetType(types[0].context().0, id, types.as_ptr().cast_mut().cast(), types.len())
    })
}
