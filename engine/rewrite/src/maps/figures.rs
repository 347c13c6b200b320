//! What accesses are estimated to cost.

use std::iter::Sum;

/// In one work-group of each kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    pub cycles: u64,
    pub conflicts: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Estimate {
    /// By access. An instruction that serves several counts for the first.
    pub traffic: Vec<Traffic>,
    /// The LDS instructions that waves execute.
    pub instructions: u64,
}

impl Sum for Traffic {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            cycles: a.cycles.saturating_add(b.cycles),
            conflicts: a.conflicts.saturating_add(b.conflicts),
        })
    }
}

impl Estimate {
    pub fn cycles(&self) -> u64 {
        self.traffic.iter().copied().sum::<Traffic>().cycles
    }
}
