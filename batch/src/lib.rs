//! Rewrites whole corpora in worker processes, and compares the results.
//!
//! [`Corpus`] finds the modules, [`Batch`] hands them to a [`Pool`] of processes that each [`serve`] a
//! [`Rewriter`], and every module leaves a [`Record`]. A [`Comparison`] sets two [`Side`]s of records
//! against each other. Nothing here prints, except a worker to its parent.
#![warn(missing_docs)]

mod batch;
mod compare;
mod corpus;
mod digest;
mod error;
mod folder;
mod journal;
mod measure;
mod pool;
mod profiled;
mod record;
mod rewriter;
mod shard;
mod spreadsheet;
mod summary;
mod totals;

pub use batch::{Batch, Variant};
pub use compare::{Comparison, Side, TableForm};
pub use corpus::Corpus;
pub use digest::Digest;
pub use error::Error;
pub use lds_table::printable;
pub use measure::{LaunchedMeasurer, Measurer};
pub use pool::{Handler, Pool, Progress, serve};
pub use profiled::{KernelProfile, ProfiledRecord};
pub use record::{Cause, Record, Status, Verified};
pub use rewriter::{Compare, LaunchedRewriter, Rewriter, Verifier};
pub use shard::Shard;
pub use summary::Summary;

/// The version of the records, and of the JSON of summaries and comparisons.
pub const VERSION: u32 = 1;
