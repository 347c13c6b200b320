//! Making types, constants, globals and metadata.

use super::*;
use inkwell::llvm_sys::LLVMUnnamedAddr;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::{LLVMMetadataReplaceAllUsesWith, LLVMTemporaryMDNode};

impl Ctx {
    /// A struct type without a name.
    pub fn record(self, fields: &[Ty]) -> Ty {
        // SAFETY: the length is the list's.
        Ty(unsafe { LLVMStructTypeInContext(self.0, array(fields), fields.len() as u32, 0) })
    }

    calls! {
        fn void() -> Ty = LLVMVoidTypeInContext;
        fn int(bits: u32) -> Ty = LLVMIntTypeInContext;
        fn half() -> Ty = LLVMHalfTypeInContext;
        fn float() -> Ty = LLVMFloatTypeInContext;
        fn double() -> Ty = LLVMDoubleTypeInContext;
        fn pointer(space: u32) -> Ty = LLVMPointerTypeInContext;
        fn attribute(kind: u32, number: u64) -> Attr = LLVMCreateEnumAttribute;
        fn block_before(next: Blk, name: &CStr) -> Blk = LLVMInsertBasicBlockInContext;
    }

    pub fn sync_scope(self, name: &str) -> u32 {
        // SAFETY: the length is the name's.
        unsafe { LLVMGetSyncScopeID(self.0, name.as_ptr().cast(), name.len()) }
    }

    pub fn string_attribute(self, name: &str, value: &str) -> Attr {
        let (name_length, value_length) = (name.len() as u32, value.len() as u32);
        // SAFETY: the lengths are the strings'.
        Attr(unsafe {
            LLVMCreateStringAttribute(
                self.0,
                name.as_ptr().cast(),
                name_length,
                value.as_ptr().cast(),
                value_length,
            )
        })
    }

    pub fn string(self, text: &str) -> Md {
        // SAFETY: the length is the text's.
        Md(unsafe { LLVMMDStringInContext2(self.0, text.as_ptr().cast(), text.len()) })
    }

    /// An `i32` in metadata.
    pub fn number(self, number: u64) -> Md {
        self.int(32).constant(number as i64).as_metadata()
    }

    pub fn node(self, items: &[Md]) -> Md {
        // SAFETY: the length is the list's.
        Md(unsafe { LLVMMDNodeInContext2(self.0, array(items), items.len()) })
    }

    /// A node that holds itself and then `items`, and so equals no other.
    pub fn distinct_node(self, items: &[Md]) -> Md {
        // SAFETY: replacing the temporary frees it, and makes the node distinct in place.
        unsafe {
            let temporary = Md(LLVMTemporaryMDNode(self.0, std::ptr::null_mut(), 0));
            let node = self.node(&[&[temporary], items].concat());
            LLVMMetadataReplaceAllUsesWith(temporary.0, node.0);
            node
        }
    }
}

impl Ty {
    calls! {
        fn array(length: u64) -> Ty = LLVMArrayType2;
        fn vector(length: u32) -> Ty = LLVMVectorType;
        fn poison() -> Val = LLVMGetPoison;
        fn zero() -> Val = LLVMConstNull;
    }

    pub fn is_pointer(self) -> bool {
        self.shape() == Shape::LLVMPointerTypeKind
    }

    pub fn is_integer(self) -> bool {
        self.shape() == Shape::LLVMIntegerTypeKind
    }

    /// The integer of this type with the low bits of `value`, or with its sign in further ones.
    pub fn constant(self, value: i64) -> Val {
        let spare = 64u32.saturating_sub(self.bits());
        // SAFETY: the value fits the type as a signed number.
        Val(unsafe { LLVMConstInt(self.0, (value << spare >> spare) as u64, 1) })
    }

    /// The pointer of this type to `address`.
    pub fn address(self, address: i64) -> Val {
        let bits = if matches!(self.space(), 2 | 3 | 5 | 6) { 32 } else { 64 };
        // SAFETY: it casts an integer to a pointer.
        Val(unsafe { LLVMConstIntToPtr(self.context().int(bits).constant(address).0, self.0) })
    }

    /// The array, vector or struct of this type that holds the constants `parts`.
    pub fn aggregate(self, parts: &[Val]) -> Val {
        // SAFETY: the length is the list's.
        Val(unsafe {
            match self.shape() {
                Shape::LLVMArrayTypeKind => {
                    LLVMConstArray2(self.element().0, array(parts), parts.len() as u64)
                }
                Shape::LLVMVectorTypeKind => LLVMConstVector(array(parts), parts.len() as u32),
                _ => LLVMConstNamedStruct(self.0, array(parts), parts.len() as u32),
            }
        })
    }

    /// The type of functions that return this one.
    pub fn function(self, parameters: &[Ty]) -> Ty {
        // SAFETY: the length is the list's.
        Ty(unsafe { LLVMFunctionType(self.0, array(parameters), parameters.len() as u32, 0) })
    }
}

impl Mod {
    calls! {
        /// An external declaration. A name that is taken gets a number.
        fn add_variable(ty: Ty, name: &CStr, space: u32) -> Val = LLVMAddGlobalInAddressSpace;
        fn add_function(name: &CStr, ty: Ty) -> Val = LLVMAddFunction;
        fn variable(name: &CStr) -> Option<Val> = LLVMGetNamedGlobal;
        fn function(name: &CStr) -> Option<Val> = LLVMGetNamedFunction;
    }

    /// An internal constant whose address means nothing.
    pub fn add_constant(self, value: Val, name: &CStr, space: u32) -> Val {
        let variable = self.add_variable(value.ty(), name, space);
        variable.set_initializer(Some(value));
        variable.set_linkage(Link::LLVMInternalLinkage);
        // SAFETY: it is a variable.
        unsafe {
            LLVMSetGlobalConstant(variable.0, 1);
            LLVMSetUnnamedAddress(variable.0, LLVMUnnamedAddr::LLVMGlobalUnnamedAddr);
        }
        variable
    }
}
