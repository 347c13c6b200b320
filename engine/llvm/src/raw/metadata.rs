//! Metadata. The C API shows nodes and strings as values, and constants as themselves.

use super::*;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::*;

impl Ctx {
    calls! {
        fn wrap(metadata: Md) -> Val = LLVMMetadataAsValue;
    }

    /// The number of a kind of attachment.
    pub fn kind(self, name: &str) -> u32 {
        // SAFETY: the length is the name's.
        unsafe { LLVMGetMDKindIDInContext(self.0, name.as_ptr().cast(), name.len() as u32) }
    }
}

impl Mod {
    /// A `DIExpression`.
    pub fn debug_expression(self, operations: &[u64]) -> Md {
        // SAFETY: the length is the list's, and the node belongs to the context.
        unsafe {
            let builder = LLVMCreateDIBuilder(self.0);
            let node =
                LLVMDIBuilderCreateExpression(builder, operations.as_ptr().cast_mut(), operations.len());
            LLVMDisposeDIBuilder(builder);
            Md(node)
        }
    }
}

impl Val {
    calls! {
        /// Of a variable. It joins those that are there.
        fn add_debug_info(description: Md) = LLVMGlobalAddDebugInfo;
        /// Of a node.
        fn set_item(index: u32, item: Md) = LLVMReplaceMDNodeOperandWith;
        /// Of an instruction.
        fn metadata(kind: u32) -> Option<Val> = LLVMGetMetadata;
        fn is_node() -> bool = LLVMIsAMDNode;
        fn is_string() -> bool = LLVMIsAMDString;
        fn debug_location() -> Option<Md> = LLVMInstructionGetDebugLoc;
        /// Of an instruction, a function or a variable; 0 if unknown.
        fn debug_line() -> u32 = LLVMGetDebugLocLine;
        /// Of an instruction.
        fn debug_column() -> u32 = LLVMGetDebugLocColumn;
    }

    /// The directory and the file that go with [`Val::debug_line`].
    pub fn debug_file(self) -> (String, String) {
        // SAFETY: it is an instruction, a function or a variable.
        unsafe {
            let directory = text(|length| LLVMGetDebugLocDirectory(self.0, length));
            (directory, text(|length| LLVMGetDebugLocFilename(self.0, length)))
        }
    }

    /// The kinds and nodes attached to a variable or a function.
    pub fn attachments(self) -> Vec<(u32, Md)> {
        let mut count = 0;
        // SAFETY: it is a variable or a function.
        let entries = unsafe { LLVMGlobalCopyAllMetadata(self.0, &mut count) };
        take_entries(entries, count)
    }

    /// The node of one kind attached to a variable or a function.
    pub fn attachment(self, kind: u32) -> Option<Val> {
        let (_, node) = self.attachments().into_iter().find(|&(found, _)| found == kind)?;
        Some(self.ty().context().wrap(node))
    }

    /// The items of a node, but for null ones. Anything else has none.
    pub fn items(self) -> Vec<Val> {
        if !self.is_node() {
            return Vec::new();
        }
        // SAFETY: it is a node, and the list has room for its items.
        let items: Vec<Option<Val>> =
            unsafe { filled(LLVMGetMDNodeNumOperands(self.0), |list| LLVMGetMDNodeOperands(self.0, list)) };
        items.into_iter().flatten().collect()
    }

    /// The text, if it is a metadata string.
    pub fn string(self) -> Option<String> {
        // SAFETY: it is a string.
        self.is_string().then(|| text(|length| unsafe { LLVMGetMDString(self.0, length) }))
    }
}

/// Copies and frees a list of attachments that LLVM made.
pub(super) fn take_entries(entries: *mut LLVMValueMetadataEntry, count: usize) -> Vec<(u32, Md)> {
    // SAFETY: the entries are read within their count, and before they are freed.
    unsafe {
        let entry = |index| {
            (
                LLVMValueMetadataEntriesGetKind(entries, index),
                Md(LLVMValueMetadataEntriesGetMetadata(entries, index)),
            )
        };
        let list = (0..count as u32).map(entry).collect();
        LLVMDisposeValueMetadataEntries(entries);
        list
    }
}
