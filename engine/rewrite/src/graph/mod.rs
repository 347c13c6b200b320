//! The e-graph: its language, what its nodes refer to, and how it is filled and searched.

pub mod aspects;
pub mod bits;
mod build;
mod describe;
mod ids;
mod layouts;
mod matches;
mod node;
pub mod origins;
pub mod search;
pub mod seed;
mod state;
mod val;

pub use build::Build;
pub use ids::{ColumnId, Kernels, SiteId};
pub use layouts::subject;
pub use matches::spellings;
pub use node::{Head, Node};
pub use state::*;
pub use val::{Access, Hazard, List, Term, Val, scalar_type};

/// The most nodes in the graph.
pub const MAX_NODES: usize = 4_000_000;
