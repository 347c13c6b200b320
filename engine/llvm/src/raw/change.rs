//! Following uses, and changing or deleting values.

use super::*;
use inkwell::llvm_sys::LLVMVisibility;
use inkwell::llvm_sys::comdat::LLVMSetComdat;
use inkwell::llvm_sys::core::*;
use lds_model::intrinsics::{Intrinsic, Meaning};
use std::iter::successors;

// The C API cannot delete an alias or an unused constant. These are the C++ methods, which take `this`.
unsafe extern "C" {
    #[link_name = "_ZN4llvm11GlobalValue15eraseFromParentEv"]
    fn erase_from_parent(global: LLVMValueRef);
    #[link_name = "_ZNK4llvm8Constant23removeDeadConstantUsersEv"]
    fn remove_dead_constant_users(constant: LLVMValueRef);
    #[link_name = "_ZN4llvm12BlockAddress6lookupEPKNS_10BasicBlockE"]
    fn lookup_block_address(block: LLVMBasicBlockRef) -> LLVMValueRef;
}

impl Use {
    calls! {
        fn next() -> Option<Use> = LLVMGetNextUse;
        fn user() -> Val = LLVMGetUser;
    }
}

impl Val {
    calls! {
        /// Of anything but a constant without operands.
        fn first_use() -> Option<Use> = LLVMGetFirstUse;
        fn set_operand(index: u32, value: Val) = LLVMSetOperand;
        /// Constants that hold this value are made anew, so their handles die.
        fn replace_uses(value: Val) = LLVMReplaceAllUsesWith;
        fn set_align(align: u32) = LLVMSetAlignment;
        fn as_metadata() -> Md = LLVMValueAsMetadata;
        fn block_address(block: Blk) -> Val = LLVMBlockAddress;

        // Globals.
        fn set_initializer(value: Option<Val>) = LLVMSetInitializer;
        fn set_linkage(linkage: Link) = LLVMSetLinkage;
        fn set_section(section: &CStr) = LLVMSetSection;
        fn attach(kind: u32, node: Md) = LLVMGlobalSetMetadata;
        fn detach(kind: u32) = LLVMGlobalEraseMetadata;
        /// Deletes a variable, an alias or a function that has no users.
        fn delete() = erase_from_parent;
        /// Deletes the constants that hold it and that nothing uses.
        fn drop_unused_constants() = remove_dead_constant_users;
        /// 0 if the function is no intrinsic that LLVM knows.
        fn intrinsic_id() -> u32 = LLVMGetIntrinsicID;

        // Instructions.
        fn block() -> Blk = LLVMGetInstructionParent;
        fn is_terminator() -> bool = LLVMIsATerminatorInst;
        fn callee() -> Val = LLVMGetCalledValue;
        fn gep_flags() -> u32 = LLVMGEPGetNoWrapFlags;
        fn set_gep_flags(flags: u32) = LLVMGEPSetNoWrapFlags;
        fn set_metadata(kind: u32, node: Option<Val>) = LLVMSetMetadata;
        fn set_debug_location(location: Option<Md>) = inkwell::llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;
        fn set_successor(index: u32, block: Blk) = LLVMSetSuccessor;
        fn unlink() = LLVMInstructionRemoveFromParent;
        fn erase() = LLVMInstructionEraseFromParent;
    }

    /// Once for each use.
    pub fn users(self) -> impl Iterator<Item = Val> {
        successors(self.first_use(), |edge| edge.next()).map(Use::user)
    }

    /// The function that holds an instruction.
    pub fn function(self) -> Val {
        self.block().function()
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.is_instruction() && self.opcode() == opcode
    }

    pub fn is_call(self) -> bool {
        self.is_instruction()
            && matches!(self.opcode(), Opcode::LLVMCall | Opcode::LLVMInvoke | Opcode::LLVMCallBr)
    }

    /// The intrinsic that it calls.
    pub fn intrinsic(self) -> Option<&'static Intrinsic> {
        let is_direct = self.is_call() && self.callee().kind() == Kind::LLVMFunctionValueKind;
        is_direct.then(|| Intrinsic::named(&self.callee().name())).flatten()
    }

    /// Whether it calls an intrinsic with this meaning.
    pub fn means(self, meaning: Meaning) -> bool {
        self.intrinsic().is_some_and(|intrinsic| intrinsic.meaning == meaning)
    }

    /// Its name, which need not be UTF-8.
    pub fn raw_name(self) -> Vec<u8> {
        // SAFETY: any value may be asked.
        bytes(|length| unsafe { LLVMGetValueName2(self.0, length) })
    }

    pub fn set_name(self, name: &[u8]) {
        // SAFETY: the length is the name's. Constants ignore it.
        unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    pub fn take_name(self, from: Val) {
        let name = from.raw_name();
        from.set_name(b"");
        self.set_name(&name);
    }

    pub fn replace_operand(self, old: Val, new: Val) {
        let places = (0..self.operand_count() as u32).filter(|&index| self.operand(index) == old);
        places.for_each(|index| self.set_operand(index, new));
    }

    /// Sets an operand to what `make` computes before the instruction that it is given. For a phi that
    /// ends the predecessor, and every edge from there gets the value.
    pub fn set_use<E>(self, index: u32, make: impl FnOnce(Val) -> Result<Val, E>) -> Result<(), E> {
        if !self.is(Opcode::LLVMPHI) {
            return make(self).map(|value| self.set_operand(index, value));
        }
        let block = self.incoming_block(index);
        let value = make(block.last())?;
        let edges = (0..self.operand_count() as u32).filter(|&edge| self.incoming_block(edge) == block);
        edges.for_each(|edge| self.set_operand(edge, value));
        Ok(())
    }

    /// Makes a function that is about to go name no constant.
    pub fn drop_constants(self) {
        for user in self.blocks().flat_map(Blk::insts).chain([self]) {
            for (operand, index) in user.operands().zip(0..).filter(|(operand, _)| operand.is_constant()) {
                user.set_operand(index, operand.ty().poison());
            }
        }
    }

    /// Turns a variable's definition into a declaration.
    pub fn undefine(self) {
        self.set_initializer(None);
        self.set_linkage(Link::LLVMExternalLinkage);
        // SAFETY: it is a variable.
        unsafe {
            LLVMSetComdat(self.0, std::ptr::null_mut());
            LLVMSetVisibility(self.0, LLVMVisibility::LLVMDefaultVisibility);
        }
    }

    pub fn add_incoming(self, mut value: Val, mut block: Blk) {
        // SAFETY: it is a phi, and each list has one item.
        unsafe { LLVMAddIncoming(self.0, &mut value.0, &mut block.0, 1) }
    }

    /// Gives an instruction the metadata of another.
    pub fn copy_metadata(self, from: Val) {
        let (mut count, context) = (0, self.ty().context());
        // SAFETY: LLVM gives that many entries.
        let entries = unsafe { LLVMInstructionGetAllMetadataOtherThanDebugLoc(from.0, &mut count) };
        for (kind, node) in metadata::take_entries(entries, count) {
            self.set_metadata(kind, Some(context.wrap(node)));
        }
    }
}

impl Blk {
    calls! {
        fn function() -> Val = LLVMGetBasicBlockParent;
        /// Its `blockaddress`, if that is taken.
        fn address() -> Option<Val> = lookup_block_address;
        fn last() -> Val = LLVMGetLastInstruction;
    }
}
