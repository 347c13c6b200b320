//! Reads the trace of a rewrite: why each rule did or did not apply, where the bytes went, and what rules can see.
//!
//! Programs use it through `lds-engine`.
#![warn(missing_docs)]

mod contents;
pub mod explain;
mod mark;
pub mod report;
mod select;
pub mod survey;
mod words;
