//! Joint choice of rule firings and placement of LDS variables.

mod problem;
mod solution;

pub use problem::*;
pub use solution::*;
