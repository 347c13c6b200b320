//! Reads AMDGPU LLVM IR into plain data, and applies a finished plan to it.
#![allow(unsafe_code)]

mod backend;
mod container;
mod dialect;
mod emit;
mod ir;
mod listing;
mod parse;
mod raw;
mod read;
mod resize;
mod signature;
mod tokens;

pub use backend::{BackendError, Compilation, Compiled};
pub use container::{UnpackError, is_bitcode, unpack};
pub use dialect::{Reading, Release, WriteError};
pub use emit::EmitError;
pub use ir::{Ir, SourceLocation};
pub use listing::{Item, Listing};
pub use parse::{ReadError, ReadErrorKind};
pub use raw::process::{llvm_version, on_fatal_error};
pub use resize::ResizeError;
pub use signature::{NameError, intrinsic_signature};
