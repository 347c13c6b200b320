//! Types and their layout.

use super::*;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::target::*;

impl Ty {
    calls! {
        fn shape() -> Shape = LLVMGetTypeKind;
        fn context() -> Ctx = LLVMGetTypeContext;
        fn print() -> String = LLVMPrintTypeToString;
        fn is_sized() -> bool = LLVMTypeIsSized;
        fn bits() -> u32 = LLVMGetIntTypeWidth;
        /// Of a pointer, or a vector of them.
        fn space() -> u32 = LLVMGetPointerAddressSpace;
        fn element() -> Ty = LLVMGetElementType;
        fn result() -> Ty = LLVMGetReturnType;
        fn array_length() -> u64 = LLVMGetArrayLength2;
        fn vector_length() -> u32 = LLVMGetVectorSize;
        fn struct_name() -> String = LLVMGetStructName;
        fn is_packed() -> bool = LLVMIsPackedStruct;
        fn field_count() -> u32 = LLVMCountStructElementTypes;
        fn field(index: u32) -> Ty = LLVMStructGetTypeAtIndex;
        fn target_name() -> String = LLVMGetTargetExtTypeName;
    }

    /// Of a function's type.
    pub fn parameters(self) -> Vec<Ty> {
        // SAFETY: the list has room for them all, and a handle is its pointer.
        unsafe {
            let mut types = vec![self; LLVMCountParamTypes(self.0) as usize];
            LLVMGetParamTypes(self.0, types.as_mut_ptr().cast());
            types
        }
    }

    /// The types directly inside it.
    pub fn parts(self) -> Vec<Ty> {
        match self.shape() {
            Shape::LLVMArrayTypeKind | Shape::LLVMVectorTypeKind => vec![self.element()],
            Shape::LLVMStructTypeKind => (0..self.field_count()).map(|index| self.field(index)).collect(),
            _ => Vec::new(),
        }
    }
}

impl Layout {
    calls! {
        fn size(ty: Ty) -> u64 = LLVMABISizeOfType;
        fn store_size(ty: Ty) -> u64 = LLVMStoreSizeOfType;
        fn align(ty: Ty) -> u32 = LLVMABIAlignmentOfType;
        fn preferred_align(ty: Ty) -> u32 = LLVMPreferredAlignmentOfType;
    }
}
