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
//! [`Engine::analyze`] stops before the module is changed, and its [`Analysis`] says what would happen and why.
#![warn(missing_docs)]

mod admit;
mod alignment;
mod analysis;
mod check;
pub mod cost;
mod diagnosis;
mod eval;
pub mod explain;
mod graph;
mod input;
pub mod launch;
pub mod names;
mod options;
mod outcome;
mod plan;
mod problem;
mod refuse;
pub mod report;
pub mod rules;
mod sharing;
pub mod survey;

pub use admit::check_triple;
pub use analysis::{Analysis, KernelSummary, Rewritten};
pub use cost::CostModel;
pub use diagnosis::Diagnosis;
pub use lds_dsl::checked::RuleSet;
pub use lds_facts::Reach;
pub use lds_llvm::{
    BackendError, Compilation, Compiled, Ir, Listing, ReadError, ReadErrorKind, llvm_version, on_fatal_error,
};
pub use lds_model::ir::Module;
pub use options::{Options, Selector};
pub use outcome::{Outcome, Tally};

use std::rc::Rc;

/// Rules, ready to be applied to modules.
#[derive(Clone, Debug)]
pub struct Engine {
    /// The rules, with their parameters.
    pub rules: RuleSet,
    /// How to choose among their firings.
    pub cost: CostModel,
    /// Everything else that can change the result.
    pub options: Options,
}

impl Engine {
    /// Matches the rules, chooses among their firings and places the variables. A kernel over its limit is
    /// no error yet, so that it can be explained.
    pub fn analyze<'a>(&'a self, module: &'a Module) -> Result<Analysis<'a>, Diagnosis> {
        check_triple(&module.triple)?;
        let input = Rc::new(input::Input::new(module, &self.cost, &self.options)?);
        let mut graph = graph::saturate(graph::State::new(input, &self.rules, &self.cost, &self.options))?;
        let problem = problem::pose(&mut graph);
        let tie_breaks = problem::tie_breaks(&graph.analysis);
        let mut solution = lds_solver::solve_with(&problem, self.options.effort, &tie_breaks);
        alignment::pad_ends(&graph.analysis.input, &mut solution);
        Ok(Analysis { graph, problem, solution })
    }

    /// Rewrites a module in place. After an error, the module may be half changed.
    pub fn rewrite(&self, ir: &mut Ir) -> Result<Rewritten, Diagnosis> {
        self.analyze(&ir.read())?.apply(ir)
    }
}

/// The shipped rule set and cost model `default`.
impl Default for Engine {
    fn default() -> Self {
        let rules = rules::shipped(&["default"]).expect("the shipped rules are valid");
        Self { rules, cost: CostModel::default(), options: Options::default() }
    }
}
