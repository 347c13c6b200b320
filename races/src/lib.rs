//! Finds races, reads of unwritten LDS, accesses outside a variable and divergent barriers, without a GPU.
//!
//! A [`Checker`] runs one work-group of a kernel in the interpreter, on the launch that is given or on several that
//! are assumed, and gives the [`Finding`]s.
//!
//! ```
//! use lds_engine::{Engine, Ir, launch::Given};
//! use lds_profile::Subject;
//! use lds_races::{Checker, Kind, Options};
//!
//! let text = r#"
//!     target triple = "amdgcn-amd-amdhsa"
//!     @last = internal addrspace(3) global i32 poison
//!     define amdgpu_kernel void @k() "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="128,128" {
//!       %id = call i32 @llvm.amdgcn.workitem.id.x()
//!       store i32 %id, ptr addrspace(3) @last
//!       ret void
//!     }"#;
//! let (ir, engine) = (Ir::parse("k.ll", text.as_bytes())?, Engine::default());
//! let (module, listing) = (ir.read(), ir.listing());
//! let (subjects, _) = Subject::all(&engine.analyze(&module)?, &ir, &module, &Given::default(), "k.ll", None)?;
//! let kernel = Checker::new(&ir, &module, &listing, Options::default()).check(&subjects[0])?;
//! assert_eq!((kernel.findings[0].kind, kernel.findings[0].variable.as_deref()), (Kind::Race, Some("last")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![warn(missing_docs)]

mod code;
mod cure;
mod describe;
mod fault;
mod follow;
mod launches;
mod report;
mod show;
mod trial;
mod variables;
mod verdict;
mod watch;

pub use report::{
    Assumed, Cause, Coverage, Finding, Kernel, Kind, Launch, Place, Report, Role, SourceLine, Status,
};
pub use show::{Input, Sources};

use code::Code;
use lds_engine::{Ir, Listing, Module};
use lds_profile::Subject;
use lds_verify::{OptionsError, Program};

/// How kernels are run, and what counts as a finding.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Decides the values in global memory, and the arguments that are not given.
    pub seed: u64,
    /// The most operations that the waves of one run may execute together.
    pub steps: u64,
    /// Lanes of one wave race too, and must all reach a barrier.
    pub lanes: bool,
    /// Accesses race even if the write leaves the value as it is.
    pub same_value: bool,
    /// A read races even if its value is discarded.
    pub unused_reads: bool,
    /// The kinds to leave out.
    pub ignored: Vec<Kind>,
}

impl Default for Options {
    fn default() -> Self {
        let lds_verify::Options { seed, steps, .. } = lds_verify::Options::default();
        Self { seed, steps, lanes: false, same_value: false, unused_reads: false, ignored: Vec::new() }
    }
}

/// Checks the kernels of one module.
pub struct Checker<'a> {
    code: Code<'a>,
    options: Options,
}

impl<'a> Checker<'a> {
    /// `module` and `listing` are those of `ir`.
    pub fn new(ir: &Ir, module: &'a Module, listing: &'a Listing, options: Options) -> Self {
        Self { code: Code { program: Program::from_module(ir.module()), module, listing }, options }
    }

    /// Checks one kernel.
    ///
    /// # Errors
    /// If an argument's value does not suit its parameter.
    pub fn check(&self, subject: &Subject) -> Result<Kernel, OptionsError> {
        let variables = variables::Variables::new(self.code.module, &subject.frame);
        verdict::check(&trial::Bench { code: &self.code, subject, variables, options: &self.options })
    }
}
