//! The address analysis: where pointers go, and what their offsets are made of. All its answers are proofs.
//!
//! `trace` goes forward from an object to its accesses. `origins` goes back from a pointer one step at a time, and
//! `bits` and `sum` are built on those steps. Integers are known by their `identity` and their `ranges`.

mod accesses;
pub(crate) mod bits;
pub(crate) mod effect;
pub(crate) mod identity;
pub(crate) mod known;
mod list;
mod low_bits;
mod origins;
mod pointers;
pub(crate) mod ranges;
mod split;
mod sum;
mod trace;

pub(crate) use accesses::{Local, Whole};
pub use known::Known;
pub use list::{Access, Accesses, Address, Index, Traced};
pub(crate) use pointers::Sums;
