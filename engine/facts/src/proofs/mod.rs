//! What holds for every launch that is allowed. Only these answers may allow a rewrite.

pub(crate) mod bits;
pub(crate) mod items;
pub(crate) mod known;
pub(crate) mod ordering;
pub(crate) mod origins;
pub(crate) mod overlap;
mod relation;
mod traced;

pub use items::{Sharing, Touchers};
pub use known::Known;
pub use ordering::{Barrier, Hazard, Hazards, WaveTrips};
pub use traced::Traced;
