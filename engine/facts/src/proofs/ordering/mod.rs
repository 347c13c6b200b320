//! The work-group's barriers, and what each of them orders.

mod barriers;
mod hazards;
mod order;
mod regions;

pub use barriers::Barrier;
pub use hazards::{Hazard, Hazards};
pub(crate) use order::Order;
pub use order::WaveTrips;
