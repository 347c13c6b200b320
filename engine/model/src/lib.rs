//! Plain data that the stages of lds-opt exchange: the module as read, and the plan to emit.

pub mod banks;
mod ids;
pub mod intrinsics;
pub mod ir;
pub mod plan;
pub mod processors;
pub mod types;

pub use ids::*;
