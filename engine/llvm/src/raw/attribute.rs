//! Attributes of functions and of calls.

use super::*;
use inkwell::llvm_sys::core::*;

/// The place of a function's own attributes. The result's is 0, and parameters count from 1.
pub const FUNCTION: u32 = u32::MAX;

/// The number of one of LLVM's own attributes, or 0.
pub fn attribute_kind(name: &str) -> u32 {
    // SAFETY: the length is the name's.
    unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
}

impl Attr {
    calls! {
        fn is_string() -> bool = LLVMIsStringAttribute;
        fn is_numeric() -> bool = LLVMIsEnumAttribute;
        fn kind() -> u32 = LLVMGetEnumAttributeKind;
        fn number() -> u64 = LLVMGetEnumAttributeValue;
    }

    /// The name and the value of a string attribute.
    pub fn strings(self) -> (String, String) {
        // SAFETY: it is a string attribute.
        unsafe {
            let name = text(|length| LLVMGetStringAttributeKind(self.0, length));
            (name, text(|length| LLVMGetStringAttributeValue(self.0, length)))
        }
    }
}

/// These take a function or a call.
impl Val {
    pub fn attributes(self, place: u32) -> Vec<Attr> {
        // SAFETY: the list has room for the count that LLVM gave.
        unsafe {
            if self.is_instruction() {
                let count = LLVMGetCallSiteAttributeCount(self.0, place);
                filled(count, |list| LLVMGetCallSiteAttributes(self.0, place, list))
            } else {
                let count = LLVMGetAttributeCountAtIndex(self.0, place);
                filled(count, |list| LLVMGetAttributesAtIndex(self.0, place, list))
            }
        }
    }

    pub fn attribute(self, place: u32, kind: u32) -> Option<Attr> {
        let get =
            if self.is_instruction() { LLVMGetCallSiteEnumAttribute } else { LLVMGetEnumAttributeAtIndex };
        // SAFETY: any place may be asked.
        FromRaw::from_raw(unsafe { get(self.0, place, kind) })
    }

    /// Replaces one of the same name.
    pub fn add_attribute(self, place: u32, attribute: Attr) {
        let add = if self.is_instruction() { LLVMAddCallSiteAttribute } else { LLVMAddAttributeAtIndex };
        // SAFETY: the verifier checks that it belongs there.
        unsafe { add(self.0, place, attribute.0) }
    }

    pub fn remove_attribute(self, place: u32, kind: u32) {
        let remove = if self.is_instruction() {
            LLVMRemoveCallSiteEnumAttribute
        } else {
            LLVMRemoveEnumAttributeAtIndex
        };
        // SAFETY: it need not be there.
        unsafe { remove(self.0, place, kind) }
    }

    /// The value of one of a function's own attributes.
    pub fn string_attribute(self, name: &str) -> Option<String> {
        // SAFETY: the length is the name's.
        let found = unsafe {
            LLVMGetStringAttributeAtIndex(self.0, FUNCTION, name.as_ptr().cast(), name.len() as u32)
        };
        // SAFETY: it is a string attribute.
        (!found.is_null()).then(|| text(|length| unsafe { LLVMGetStringAttributeValue(found, length) }))
    }

    pub fn set_string_attribute(self, name: &str, value: &str) {
        self.add_attribute(FUNCTION, self.ty().context().string_attribute(name, value));
    }

    /// Of the function's own attributes.
    pub fn remove_string_attribute(self, name: &str) {
        let remove = if self.is_instruction() {
            LLVMRemoveCallSiteStringAttribute
        } else {
            LLVMRemoveStringAttributeAtIndex
        };
        // SAFETY: the length is the name's.
        unsafe { remove(self.0, FUNCTION, name.as_ptr().cast(), name.len() as u32) }
    }
}
