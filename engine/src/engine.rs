//! The driver.

use crate::analysis::{Analysis, Stages};
use crate::rules;
use lds_dsl::checked::RuleSet;
use lds_llvm::Ir;
use lds_model::ir::Module;
use lds_rewrite::analysis::Rewritten;
use lds_rewrite::cost::CostModel;
use lds_rewrite::diagnosis::Diagnosis;
use lds_rewrite::options::{Options, Setup};
use lds_rewrite::pass::Pass;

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
    /// Rewrites a module in place. After an error, the module may be half changed.
    pub fn rewrite(&self, ir: &mut Ir) -> Result<Rewritten, Diagnosis> {
        let module = ir.read();
        self.stage(ir, &module)?.analyze()?.apply(ir)
    }

    /// Runs the stages that change code, on a copy of `ir`, from which `module` was read.
    pub fn stage<'a>(&'a self, ir: &Ir, module: &'a Module) -> Result<Stages<'a>, Diagnosis> {
        lds_rewrite::stages::Stages::run(self.setup(), ir, module).map(Stages)
    }

    /// Matches all rules at once on the module as it is, chooses among their firings and places the variables.
    /// A kernel over its limit is no error yet, so that it can be explained.
    pub fn analyze<'a>(&'a self, module: &'a Module) -> Result<Analysis<'a>, Diagnosis> {
        self.setup().analyze(module, Pass::default()).map(Analysis)
    }

    /// A warning for each name in the cost model or in a parameter that matches nothing in the module. A rewrite
    /// has these among its own.
    pub fn absent_names(&self, module: &Module) -> Vec<Diagnosis> {
        lds_rewrite::absent_names(self.setup(), module)
    }

    fn setup(&self) -> Setup<'_> {
        Setup { rules: &self.rules, cost: &self.cost, options: &self.options }
    }
}

/// The shipped rule set and cost model `default`.
impl Default for Engine {
    fn default() -> Self {
        let rules = rules::shipped(&[lds_rules::DEFAULT]).expect("the shipped rules are valid");
        Self { rules, cost: CostModel::default(), options: Options::default() }
    }
}
