//! The rewriting core of lds-opt: it matches rules, chooses among their firings, and emits the result.
//!
//! Programs use it through `lds-engine`. The modules that are public here are shared with `lds-explain`, and may change.
//! Each module uses only those before it in `tests/layers.rs`.

mod absent;
mod admit;
pub mod analysis;
mod apply;
mod check;
pub mod cost;
pub mod diagnosis;
mod equate;
pub mod eval;
mod fire;
pub mod graph;
pub mod history;
pub mod input;
pub mod launch;
mod layout;
pub mod lineage;
pub mod maps;
pub mod names;
pub mod options;
mod order;
pub mod outcome;
pub mod pass;
mod plan;
mod problem;
mod refuse;
mod sharing;
mod simplify;
pub mod stages;
mod tally;
mod twins;

pub use absent::absent_names;
pub use admit::check_triple;
