//! What holds of the work-items of a group, for every launch that is allowed.

pub(crate) mod items;
pub(crate) mod ordering;
pub(crate) mod overlap;
pub(crate) mod relation;

pub use items::{Sharing, Touchers};
pub use ordering::{Barrier, Hazard, Hazards, WaveTrips};
