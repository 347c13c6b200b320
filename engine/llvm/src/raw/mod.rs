//! LLVM's C API as methods on handles.
//!
//! A handle is valid while its module lives and its value is not erased, and a method named for one
//! kind of value needs that kind. No handle leaves the crate.

/// Declares methods that pass their arguments, in order, to one function of the C API.
macro_rules! calls {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)? = $function:path;)*) => {$(
        $(#[$doc])*
        pub fn $name(self, $($argument: $ty),*) $(-> $result)? {
            // SAFETY: handles are live and of the right kind, as the module's documentation requires.
            $crate::raw::FromRaw::from_raw(unsafe {
                $function($crate::raw::ToRaw::raw(self), $($crate::raw::ToRaw::raw($argument)),*)
            })
        }
    )*};
}

/// Declares handles, each a pointer that is not null.
macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident($raw:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(pub $raw);

        impl ToRaw<$raw> for $name {
            fn raw(self) -> $raw {
                self.0
            }
        }

        impl ToRaw<$raw> for Option<$name> {
            fn raw(self) -> $raw {
                self.map_or(std::ptr::null_mut(), |handle| handle.0)
            }
        }

        impl FromRaw<$raw> for $name {
            fn from_raw(raw: $raw) -> Self {
                Self(raw)
            }
        }

        impl FromRaw<$raw> for Option<$name> {
            fn from_raw(raw: $raw) -> Self {
                (!raw.is_null()).then_some($name(raw))
            }
        }
    )*};
}

mod attribute;
mod builder;
mod change;
pub mod child;
pub mod codegen;
mod make;
mod metadata;
mod module;
pub mod process;
mod ty;
mod value;

pub use attribute::{FUNCTION, attribute_kind};
pub use builder::OwnedBuilder;
pub use inkwell::llvm_sys::{
    LLVMAtomicOrdering as AtomicOrdering, LLVMGEPFlagInBounds as IN_BOUNDS, LLVMIntPredicate as IntPredicate,
    LLVMLinkage as Link, LLVMOpcode as Opcode, LLVMTypeKind as Shape, LLVMValueKind as Kind,
};
pub use value::{AMDGPU_KERNEL, intrinsic_named, intrinsic_stem, intrinsic_type};

use inkwell::llvm_sys::core::LLVMDisposeMessage;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::target::LLVMTargetDataRef;
use std::ffi::{CStr, c_char};

handles! {
    /// A context.
    Ctx(LLVMContextRef);
    /// A module.
    Mod(LLVMModuleRef);
    /// A data layout.
    Layout(LLVMTargetDataRef);
    /// A type.
    Ty(LLVMTypeRef);
    /// A value.
    Val(LLVMValueRef);
    /// A basic block.
    Blk(LLVMBasicBlockRef);
    /// Metadata.
    Md(LLVMMetadataRef);
    /// One use of a value.
    Use(LLVMUseRef);
    /// Inserts instructions at a position.
    Builder(LLVMBuilderRef);
    /// An attribute.
    Attr(LLVMAttributeRef);
}

/// Becomes an argument of the C API.
pub trait ToRaw<R> {
    fn raw(self) -> R;
}

/// Is made from a result of the C API.
pub trait FromRaw<R> {
    fn from_raw(raw: R) -> Self;
}

impl<T> ToRaw<T> for T {
    fn raw(self) -> T {
        self
    }
}

impl<T> FromRaw<T> for T {
    fn from_raw(raw: T) -> T {
        raw
    }
}

impl ToRaw<LLVMBool> for bool {
    fn raw(self) -> LLVMBool {
        self.into()
    }
}

impl ToRaw<*const c_char> for &CStr {
    fn raw(self) -> *const c_char {
        self.as_ptr()
    }
}

impl FromRaw<LLVMBool> for bool {
    fn from_raw(raw: LLVMBool) -> bool {
        raw != 0
    }
}

/// The `LLVMIsA` functions answer with the value or null.
impl FromRaw<LLVMValueRef> for bool {
    fn from_raw(raw: LLVMValueRef) -> bool {
        !raw.is_null()
    }
}

/// Text that LLVM keeps.
impl FromRaw<*const c_char> for String {
    fn from_raw(raw: *const c_char) -> String {
        // SAFETY: LLVM ends such text with a zero.
        if raw.is_null() { String::new() } else { unsafe { CStr::from_ptr(raw) }.to_string_lossy().into() }
    }
}

/// Text that the caller must free.
impl FromRaw<*mut c_char> for String {
    fn from_raw(raw: *mut c_char) -> String {
        let text = String::from_raw(raw.cast_const());
        // SAFETY: LLVM allocated it for us, and null is allowed.
        unsafe { LLVMDisposeMessage(raw) };
        text
    }
}

/// Copies the bytes whose address `get` returns and whose length it stores.
fn bytes<N: Default + TryInto<usize>>(get: impl FnOnce(&mut N) -> *const c_char) -> Vec<u8> {
    let mut length = N::default();
    let start = get(&mut length);
    match length.try_into() {
        // SAFETY: LLVM owns that many bytes there.
        Ok(length) if !start.is_null() => {
            unsafe { std::slice::from_raw_parts(start.cast(), length) }.to_vec()
        }
        _ => Vec::new(),
    }
}

/// Like [`bytes`], as text.
fn text<N: Default + TryInto<usize>>(get: impl FnOnce(&mut N) -> *const c_char) -> String {
    String::from_utf8(bytes(get)).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}

/// The `count` handles that `fill` writes.
fn filled<R, H: FromRaw<*mut R>>(count: u32, fill: impl FnOnce(*mut *mut R)) -> Vec<H> {
    let mut list = vec![std::ptr::null_mut(); count as usize];
    fill(list.as_mut_ptr());
    list.into_iter().map(H::from_raw).collect()
}

/// A slice of handles as the C API takes it. LLVM only reads it.
fn array<H: ToRaw<*mut R>, R>(handles: &[H]) -> *mut *mut R {
    const { assert!(size_of::<H>() == size_of::<*mut R>()) };
    handles.as_ptr().cast_mut().cast()
}
