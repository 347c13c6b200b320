//! Runs the kernels of two AMDGPU modules in an interpreter and compares them.
//!
//! [`Program::from_module`] translates an LLVM module into plain data, and [`verify`] compares two such
//! programs. [`observe`] runs one kernel for other tools. The crate shares no code with the engine whose output it checks.
#![warn(missing_docs)]

mod check;
mod float;
mod matrix;
pub mod observe;
mod options;
mod processor;
mod program;
mod read;
mod report;
mod run;
mod scalar;
mod seed;

pub use check::verify;
pub use options::{Argument, GroupSize, Options, OptionsError};
pub use program::Program;
pub use report::{Coverage, Fault, FaultKind, KernelReport, LaunchReport, Position, Report, Verdict};
