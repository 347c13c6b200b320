//! Joint choice of rule firings and placement of LDS variables.
//!
//! A *slot* is a variable in one kernel. Chosen firings tie slots into *blocks* with one address; slots
//! that nothing ties are *fluid*, and are packed around the blocks kernel by kernel. `docs/search.md`
//! describes the method.

mod answer;
mod bound;
mod choice;
mod conditions;
mod cost;
mod index;
mod late;
mod lists;
mod pack;
mod parts;
mod problem;
mod reject;
mod repair;
mod search;
mod seat;
mod slots;
mod solution;
mod state;
mod workers;

pub use pack::record_layout;
pub use problem::*;
pub use reject::{contests, rejections};
pub use solution::*;

/// The effort at which more rarely finds a better answer.
pub const DEFAULT_EFFORT: u32 = 10;

/// Chooses firings and lays out every frame. The steps of the search grow linearly with `effort`; 0 keeps
/// the first, greedy answer. Alignments must be powers of two.
pub fn solve(problem: &Problem, effort: u32) -> Solution {
    solve_with(problem, effort, &TieBreaks::default())
}

/// Like [`solve`], with a say in which of equally good layouts is taken.
pub fn solve_with(problem: &Problem, effort: u32, tie_breaks: &TieBreaks) -> Solution {
    let index = index::Index::new(problem);
    workers::solve(&index, effort, tie_breaks, workers::useful_threads(&index))
}

/// Like [`solve_with`], on so many threads. The answer is the same for any number.
pub fn solve_on(problem: &Problem, effort: u32, tie_breaks: &TieBreaks, threads: usize) -> Solution {
    workers::solve(&index::Index::new(problem), effort, tie_breaks, threads)
}
