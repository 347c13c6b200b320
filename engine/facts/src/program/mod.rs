//! A kernel as one program: its calls expanded, and its addresses and conditions as terms over the work-item's
//! ids. Estimates run it on likely values, and proofs on symbols.

pub(crate) mod arithmetic;
mod blocks;
mod builtins;
mod cycles;
mod floats;
pub(crate) mod memory;
mod shape;
mod terms;

pub(crate) use shape::*;

use crate::Facts;
use lds_model::FunctionId;

impl Facts<'_> {
    /// The program of `kernel`, which has a body.
    pub(crate) fn program(&self, kernel: FunctionId) -> &Program {
        self.lazy().programs[kernel.index()].get_or_init(|| {
            let mut program = terms::translate(self, blocks::lay_out(self, kernel));
            cycles::describe(&mut program);
            Box::new(program)
        })
    }
}
