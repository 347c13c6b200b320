//! The solver against its contract.

mod brute;
mod build;
mod check;
mod choices;
mod late;
mod packing;
mod properties;
mod random;
mod refusals;

use lds_solver::{DEFAULT_EFFORT, Problem, Solution, solve};

/// The answer to a problem that has one, checked.
fn solved(problem: &Problem) -> Solution {
    let solution = solve(problem, DEFAULT_EFFORT);
    assert_eq!(solution.faults, []);
    check::check(problem, &solution).unwrap();
    solution
}
