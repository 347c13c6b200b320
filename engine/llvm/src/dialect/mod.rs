//! Other releases of LLVM: reading what they write, and writing what they read.

mod ages;
mod attributes;
mod calls;
pub mod floats;
pub mod newer;
mod older;
mod origin;
mod private_arrays;
mod release;
pub mod retired;
mod syntax;

pub use older::write_for;
pub use origin::Origin;
pub use release::{Release, WriteError};

/// What a module may not say of itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reading {
    /// The triple of a module that has none. Without this, one with AMDGPU kernels is for `amdgcn-amd-amdhsa`.
    pub triple: Option<String>,
    /// The release that the result will be written for. Calls that only it knows are then kept as they are.
    pub release: Option<Release>,
}
