//! What holds for every launch that is allowed. Only these answers may allow a rewrite.

pub(crate) mod bits;
pub(crate) mod known;
pub(crate) mod origins;
pub(crate) mod overlap;
mod traced;

pub use known::Known;
pub use traced::Traced;
