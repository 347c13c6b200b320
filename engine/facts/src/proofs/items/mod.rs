//! What each work-item may touch, found by running a kernel's program for all of them on symbols.

mod evaluate;
pub(crate) mod footprint;
mod form;
pub(crate) mod group;
mod sharing;
pub(crate) mod walk;

pub use group::Sharing;
pub use sharing::Touchers;
