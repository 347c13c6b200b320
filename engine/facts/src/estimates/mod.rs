//! What a work-group is likely to do. These answers may be wrong, so they may only set prices.

mod folds;
mod guesses;
mod likely;
mod run_length;
mod shape;
mod tally;
mod trips;
mod trust;
mod wave;

pub use folds::Fold;
pub use likely::Likely;
pub use tally::Sample;

use crate::Facts;
use crate::program::{Kind, Program};
use guesses::{Guesses, TRIALS};
use lds_model::types::space;
use lds_model::{FunctionId, InstId};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;
use tally::Tally;
use wave::Wave;

/// The estimates that were last made for a kernel.
pub(crate) type Cached = RefCell<Option<(Likely, Rc<Estimates>)>>;

/// What work-group 0 of a kernel is likely to do.
#[derive(Debug, Default)]
pub struct Estimates {
    /// The first instruction of each piece of a block, with the piece's end and its runs. Sorted.
    runs: Vec<(u32, u32, u64)>,
    samples: FxHashMap<(InstId, u32), Vec<Sample>>,
}

impl Estimates {
    /// How often a wave executes `inst`, summed over the waves. Code behind a call through a pointer has 0.
    pub fn runs(&self, inst: InstId) -> u64 {
        let earlier = &self.runs[..self.runs.partition_point(|piece| piece.0 <= inst.0)];
        let overlapping = earlier.iter().rev().take_while(|piece| piece.1 > inst.0);
        overlapping.fold(0, |sum, piece| sum.saturating_add(piece.2))
    }

    /// Where in LDS the pointer that is this operand of `inst` points. Their counts add up to the runs in which it
    /// points inside one object that is known. An index that the program does not explain has none.
    pub fn samples(&self, inst: InstId, operand: u32) -> &[Sample] {
        self.samples.get(&(inst, operand)).map_or(&[], Vec::as_slice)
    }
}

impl Facts<'_> {
    /// Runs the addresses and branches of `kernel` for each wave of a `likely` launch. The arguments in the
    /// module's `launches` count too.
    pub fn estimates(&self, kernel: FunctionId, likely: &Likely) -> Rc<Estimates> {
        let mut cached = self.lazy().estimates[kernel.index()].get_or_init(Box::default).borrow_mut();
        cached.take_if(|(old, _)| old != likely);
        cached.get_or_insert_with(|| (likely.clone(), Rc::new(self.estimate(kernel, likely)))).1.clone()
    }

    fn estimate(&self, kernel: FunctionId, likely: &Likely) -> Estimates {
        if self.module.functions[kernel].is_declaration() {
            return Estimates::default();
        }
        let (program, likely) = (self.program(kernel), likely.with_hints(self.module, kernel));
        let needed = program.slice(|access| access.may_be_lds);
        let is_guessed = |(expr, &is_needed): (&crate::program::Expr, &bool)| match expr.kind {
            Kind::Argument(index) => is_needed && likely.argument(index).is_none(),
            Kind::Load { space, .. } => is_needed && space == space::CONSTANT && expr.bits == 32,
            _ => false,
        };
        let trials = if program.exprs.iter().zip(&needed).any(is_guessed) { TRIALS } else { 1 };
        let (mut tally, trust) = (Tally::new(program.blocks.len()), trust::of_terms(program));
        for trial in 0..trials {
            let guesses = Guesses::new(self, program, &likely, trial);
            let mut wave = Wave::new(program, &needed, &trust, &guesses, &mut tally);
            (0..likely.waves()).for_each(|number| wave.run(number));
            tally.settle();
            if !misses_lds(program, &tally) {
                break;
            }
        }
        let pieces = program.blocks.iter().zip(&tally.runs).filter(|(block, _)| !block.insts.is_empty());
        let mut runs: Vec<_> =
            pieces.map(|(block, &runs)| (block.insts.start, block.insts.end, runs)).collect();
        runs.sort_unstable();
        Estimates { runs, samples: tally.finish() }
    }
}

/// Whether some access of LDS or some barrier has not run yet.
fn misses_lds(program: &Program, tally: &Tally) -> bool {
    use crate::program::Action;
    let missed = program.blocks.iter().zip(&tally.runs).filter(|(_, runs)| **runs == 0);
    missed.flat_map(|(block, _)| &block.events).any(|event| match event.action {
        Action::Access(access) => access.may_be_lds,
        action => matches!(action, Action::Barrier),
    })
}
