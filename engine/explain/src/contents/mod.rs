//! The variables in each kernel's frame: those that the rules place, and those that were placed before.

mod earlier;
mod variable;

pub(crate) use earlier::is_lowered_by_llvm;
pub use variable::Variable;

use earlier::Earlier;
use lds_facts::PATH_ENDS;
use lds_llvm::Listing;
use lds_rewrite::analysis::{Analysis, Placers};
use lds_rewrite::input::VariableId;
use lds_solver::KernelId;

/// Lists frames.
pub(crate) struct Contents<'c, 'a> {
    analysis: &'c Analysis<'a>,
    placers: Placers,
    earlier: Earlier<'c>,
}

impl<'c, 'a> Contents<'c, 'a> {
    pub fn new(analysis: &'c Analysis<'a>, listing: &'c Listing) -> Self {
        Self {
            analysis,
            placers: analysis.placers(),
            earlier: Earlier::new(&analysis.state().input, listing),
        }
    }

    /// A kernel's variables, by address.
    pub fn of(&self, id: KernelId) -> Vec<Variable> {
        let state = self.analysis.state();
        let kernel = state.input.kernels[id as usize].function;
        let mut variables = self.earlier.of(kernel);
        for &(variable, address) in &self.analysis.solution.frames[id as usize].addresses {
            let (variable, found) = (VariableId(variable), &state.variables[VariableId(variable)]);
            let call_path = found.global().map(|global| state.input.call_path(kernel, global, PATH_ENDS));
            variables.push(Variable {
                name: found.name.clone(),
                address,
                size: found.size,
                strategy: self.analysis.strategy(&self.placers, variable, id),
                made_by: state.made_by(variable).map(str::to_owned),
                placed_earlier: false,
                call_path: call_path.unwrap_or_default(),
            });
        }
        variables.sort_by_key(|variable| (variable.address, variable.size == 0));
        variables
    }
}
