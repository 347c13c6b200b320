//! A rule engine for LDS rewrites on AMDGPU LLVM IR.
//!
//! An [`Engine`] holds checked rules, a cost model and options, and rewrites any number of modules.
//!
//! ```
//! use lds_engine::{Engine, Ir};
//!
//! let text = r#"
//!     target triple = "amdgcn-amd-amdhsa"
//!     @tile = internal addrspace(3) global [64 x i32] poison
//!     define amdgpu_kernel void @k() "target-cpu"="gfx942" {
//!       store i32 1, ptr addrspace(3) @tile
//!       ret void
//!     }"#;
//! let mut ir = Ir::parse("k.ll", text.as_bytes())?;
//! let rewritten = Engine::default().rewrite(&mut ir)?;
//! assert_eq!(rewritten.kernels[0].bytes, 256);
//! assert!(ir.to_text().contains(r#""amdgpu-lds-size"="256""#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Engine::stage`] and then [`Stages::analyze`] stop before the module is changed, and their [`Analysis`] says
//! what would happen and why.
#![warn(missing_docs)]

mod analysis;
mod engine;
pub mod rules;

pub use analysis::{Analysis, Stages};
pub use engine::Engine;
pub use lds_dsl::checked::RuleSet;
pub use lds_facts::Reach;
pub use lds_llvm::{
    BackendError, Compilation, Compiled, Ir, Listing, ReadError, ReadErrorKind, Reading, Release,
    ResizeError, UnpackError, WriteError, is_bitcode, llvm_version, on_fatal_error, unpack,
};
pub use lds_model::ir::Module;
pub use lds_rewrite::analysis::{KernelSummary, Rewritten};
pub use lds_rewrite::cost::CostModel;
pub use lds_rewrite::diagnosis::Diagnosis;
pub use lds_rewrite::options::{Options, Selector};
pub use lds_rewrite::outcome::{Outcome, Tally};
pub use lds_rewrite::{check_triple, names};

/// Cost models: what the solver makes small, and the processors that it knows.
pub mod cost {
    pub use lds_rewrite::cost::{
        CostModel, KernelSettings, Launch, Level, MAX_SIZE, Operation, Target, Term, Unit,
    };
}

/// What the host gives a kernel, as a hint or as a promise.
pub mod launch {
    pub use lds_rewrite::launch::{Given, Launches, RunCounter, Source};
}

/// Why each rule did or did not apply: the answer of [`Analysis::explain`].
pub mod explain {
    pub use lds_explain::explain::{
        Advice, Change, Decision, Explanation, Holder, Listing, Location, Mark, Membership, Presence, Price,
        Query, Reading, Reason, Scene,
    };
}

/// Where every LDS byte of each kernel went: the answer of [`Analysis::report`].
pub mod report {
    pub use lds_explain::report::{Cost, Group, Kernel, Launched, PrivateArray, Report, Step, Variable};
}

/// Where patterns match: the answer of [`Analysis::found`].
pub mod survey {
    pub use lds_explain::survey::{Bound, Found};
}
