//! The solver against its contract.

mod brute;
mod build;
mod check;
mod properties;
mod random;
