//! Counts what AMDGPU kernels do in LDS, without a GPU.
//!
//! [`Subject::all`] notes each kernel's frame and launch before a rewrite is applied. [`measure`] then has LLVM's back
//! end prepare the rewritten module, runs work-group 0 of each kernel in the interpreter, and counts.
//!
//! ```
//! use lds_engine::{Engine, Ir, launch::Given};
//! use lds_profile::{Options, Subject, measure};
//!
//! let text = r#"
//!     target triple = "amdgcn-amd-amdhsa"
//!     @tile = internal addrspace(3) global [64 x [32 x i32]] poison
//!     define amdgpu_kernel void @k() "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" {
//!       %id = call i32 @llvm.amdgcn.workitem.id.x()
//!       %row = getelementptr [32 x i32], ptr addrspace(3) @tile, i32 %id
//!       store i32 1, ptr addrspace(3) %row
//!       ret void
//!     }"#;
//! let (mut ir, engine) = (Ir::parse("k.ll", text.as_bytes())?, Engine::default());
//! let module = ir.read();
//! let analysis = engine.analyze(&module)?;
//! let (subjects, _) = Subject::all(&analysis, &ir, &module, &Given::default(), "k.ll", None)?;
//! analysis.apply(&mut ir)?;
//! assert_eq!(measure(&ir, &subjects, &Options::default())?[0].figures.counts.bank_conflicts, 62);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![warn(missing_docs)]

mod counter;
mod figures;
pub mod launch;
mod measure;
mod profile;
mod runs;
mod show;
mod subject;
mod widths;

pub use figures::{Backend, Counts, Figures, Stop, StopCause};
pub use measure::{Options, measure};
pub use profile::{
    Access, Kernel, Lane, Line, Measurement, Phase, Profile, Skipped, SourceLine, Variable, Worst,
};
pub use runs::BlockCounter;
pub use subject::Subject;
