//! How nodes and values refer to what the graph's state holds.

use lds_model::FunctionId;
use std::sync::Arc;

/// A sorted set of kernels.
pub type Kernels = Arc<[FunctionId]>;

/// An index into its `sites`.
pub type SiteId = lds_solver::SiteId;
/// An index into its `columns`.
pub type ColumnId = u32;
