//! The end of a rewrite: plan, check, emit.

use crate::analysis::{Analysis, Rewritten};
use crate::diagnosis::Diagnosis;
use crate::stages::Stages;
use crate::{absent, admit, check, plan, refuse, sharing};
use lds_llvm::Ir;
use lds_model::ir::Module;

impl Analysis<'_> {
    /// Rewrites `ir`, from which the input was read.
    pub fn apply(&self, ir: &mut Ir) -> Result<Rewritten, Diagnosis> {
        let state = self.state();
        if self.needs_stages() {
            return Stages::run(state.setup(), ir, state.input.module)?.analyze()?.apply(ir);
        }
        self.check()?;
        let plan::Planned { plan, expected, mut warnings } = plan::make(self)?;
        check::check(&state.input.facts, &plan, &expected).map_err(|fault| {
            Diagnosis::error("layout", format!("the rules give a wrong layout: {fault}")).with_help(
                "a rule must `place` a variable in every kernel that can run the uses that it replaces",
            )
        })?;
        self.replay(ir)?;
        sharing::recheck(self, ir)?;
        self.emit(ir, &plan)?;
        let summaries = || self.earlier.iter().map(|round| &round.summary);
        warnings.splice(..0, summaries().flat_map(|it| &it.warnings).chain(&state.warnings).cloned());
        warnings.dedup_by(|a, b| a.to_string() == b.to_string());
        let input = self.earlier.first().map_or(state.input.module, |round| &round.module);
        warnings.splice(..0, absent::absent_names(state.setup(), input));
        if ir.lost_debug_info() {
            warnings.push(Diagnosis::warning(
                "debug-info",
                "its debug info is invalid or of another version, and is dropped",
            ));
        }
        let over_budget = summaries().flat_map(|it| &it.over_budget).cloned().chain(self.budget_notes());
        Ok(Rewritten { kernels: self.kernels(), warnings, over_budget: over_budget.collect() })
    }

    /// Why the module cannot be rewritten, if it cannot.
    pub fn check(&self) -> Result<(), Diagnosis> {
        admit::check_addresses(&self.state().input)?;
        let early = self.earlier.iter().find_map(|round| round.summary.refusal.clone());
        early.or_else(|| refuse::first_fault(self)).map_or(Ok(()), Err)
    }

    /// Whether all rules were run at once, and some of the chosen firings cannot be emitted together.
    fn needs_stages(&self) -> bool {
        let state = self.state();
        let lays_out = |id| !state.firings[id as usize].notes().layouts.is_empty();
        state.pass.stage.is_none() && (!self.waiting.is_empty() || self.chosen().any(lays_out))
    }

    /// Does to `ir` what the early stages did to their copy of it.
    fn replay(&self, ir: &mut Ir) -> Result<(), Diagnosis> {
        let results =
            self.earlier.iter().skip(1).map(|round| &*round.module).chain([self.state().input.module]);
        for (round, expected) in
            self.earlier.iter().zip(results).filter(|(round, _)| !round.plan.edits.is_empty())
        {
            let result = ir.advance(&round.module, &round.plan);
            if !result.is_ok_and(|(module, _)| is_same_code(&module, expected)) {
                return Err(Diagnosis::error("emit", "the module is not the one that was analysed"));
            }
        }
        Ok(())
    }
}

fn is_same_code(a: &Module, b: &Module) -> bool {
    let code = |inst: &lds_model::ir::Inst| (inst.operation.op, inst.ty, inst.operation.operands.clone());
    a.insts.iter().map(code).eq(b.insts.iter().map(code))
        && a.globals.iter().map(|it| &it.name).eq(b.globals.iter().map(|it| &it.name))
}
