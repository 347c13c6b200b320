//! Runs the rules that change code, stage by stage, on a copy of the module.

mod backend;
mod guard;
mod rounds;

use crate::analysis::Analysis;
use crate::diagnosis::Diagnosis;
use crate::history::{Round, Version};
use crate::options::Setup;
use crate::pass::Pass;
use lds_llvm::Ir;
use lds_model::ir::Module;
use std::rc::Rc;

/// The last stage is solved again at most so often, to part firings that disturb each other.
const MAX_RETRIES: usize = 8;

/// A module after all stages but the last, which places its variables.
pub struct Stages<'a> {
    setup: Setup<'a>,
    rounds: Vec<Round<'a>>,
    module: Version<'a>,
    pass: Pass,
}

impl<'a> Stages<'a> {
    pub fn run(setup: Setup<'a>, ir: &Ir, module: &'a Module) -> Result<Self, Diagnosis> {
        guard::run(setup, ir, module)
    }

    /// Runs the last stage. The analysis speaks for all stages, and applies to the module that they started from.
    pub fn analyze(&self) -> Result<Analysis<'_>, Diagnosis> {
        let mut pass = self.pass.clone();
        let mut analysis = self.setup.analyze(&self.module, pass.clone())?;
        for _ in 0..MAX_RETRIES {
            let state = analysis.state();
            let optional = analysis.waiting.iter().filter(|&(&id, _)| analysis.can_do_without(id));
            let known = pass.disturbed.len();
            for (&id, &disturber) in optional {
                Rc::make_mut(&mut pass.disturbed)
                    .insert(state.match_of(id).key(state), state.rule_name(disturber).into());
            }
            if pass.disturbed.len() == known {
                break;
            }
            analysis = self.setup.analyze(&self.module, pass.clone())?;
        }
        analysis.earlier = &self.rounds;
        Ok(analysis)
    }
}
