//! A rewrite that is decided and not yet carried out.

use lds_explain::explain::{self, Decision, Explanation, Query};
use lds_explain::report::{self, Report};
use lds_explain::survey::{self, Found};
use lds_llvm::{Ir, Listing};
use lds_rewrite::analysis::{KernelSummary, Rewritten};
use lds_rewrite::diagnosis::Diagnosis;
use lds_rewrite::outcome::Tally;
use std::collections::BTreeMap;

/// A module after all stages but the last, which places its variables.
pub struct Stages<'a>(pub(crate) lds_rewrite::stages::Stages<'a>);

/// What the rules would do to a module, and the trace of how that was decided.
pub struct Analysis<'a>(pub(crate) lds_rewrite::analysis::Analysis<'a>);

impl Stages<'_> {
    /// Runs the last stage. The analysis speaks for all stages, and applies to the module that they started from.
    pub fn analyze(&self) -> Result<Analysis<'_>, Diagnosis> {
        self.0.analyze().map(Analysis)
    }
}

impl Analysis<'_> {
    /// Rewrites `ir`, from which the input was read.
    pub fn apply(&self, ir: &mut Ir) -> Result<Rewritten, Diagnosis> {
        self.0.apply(ir)
    }

    /// Why the module cannot be rewritten, if it cannot.
    pub fn check(&self) -> Result<(), Diagnosis> {
        self.0.check()
    }

    /// The figures of each kernel whose processor is known.
    pub fn kernels(&self) -> Vec<KernelSummary> {
        self.0.kernels()
    }

    /// Counts the outcomes of all matches.
    pub fn tally(&self) -> Tally {
        self.0.tally()
    }

    /// For each kernel's symbol, how many applied firings of each rule concern it.
    pub fn firings_by_kernel(&self) -> BTreeMap<String, BTreeMap<String, u64>> {
        self.0.firings_by_kernel()
    }

    /// Whether the budget, a `require` or the proof of a `layout` stops some firing of the rule.
    pub fn is_blocked(&self, rule: &str) -> bool {
        self.0.is_blocked(rule)
    }

    /// The decisions that `query` asks for. `ir` is the input, still unchanged. Messages name values as `listing`
    /// does; with `Listing::default()`, they describe them.
    ///
    /// It fails only if the query names a kernel or a variable that does not exist.
    pub fn explain(&mut self, ir: &Ir, listing: &Listing, query: &Query) -> Result<Explanation, Diagnosis> {
        explain::explain(&mut self.0, ir, listing, query)
    }

    /// Draws the e-graph around the decisions' sites, for Graphviz.
    pub fn dot(&self, ir: &Ir, listing: &Listing, decisions: &[Decision]) -> String {
        explain::dot(&self.0, ir, listing, decisions)
    }

    /// Describes the frames of all kernels, or of those with some name, of which there must be one.
    pub fn report(&self, listing: &Listing, kernel: Option<&str>) -> Result<Report, Diagnosis> {
        report::report(&self.0, listing, kernel)
    }

    /// The value of every field and every one-argument fact, for each kernel, variable, alloca, and function with LDS.
    pub fn facts(&mut self) -> serde_json::Value {
        survey::facts(&mut self.0)
    }

    /// The matches that meet their rule's conditions, in the module's order.
    pub fn found(&self) -> Vec<Found> {
        survey::found(&self.0)
    }
}
