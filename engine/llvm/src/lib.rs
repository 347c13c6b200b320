//! Reads AMDGPU LLVM IR into plain data, and applies a finished plan to it.
#![allow(unsafe_code)]

mod backend;
mod emit;
mod ir;
mod listing;
mod parse;
mod raw;
mod read;

pub use backend::{BackendError, Compilation, Compiled};
pub use emit::EmitError;
pub use ir::{Ir, Item, SourceLocation};
pub use listing::Listing;
pub use parse::{ReadError, ReadErrorKind};
pub use raw::process::{llvm_version, on_fatal_error};
