//! What the solver answers.

use crate::problem::{FiringId, KernelId, SiteId, Term, VariableId};

/// The chosen firings and the layout.
#[derive(Clone, Debug, Default)]
pub struct Solution {
    /// By firing.
    pub chosen: Vec<bool>,
    /// By kernel. They are filled in even if there are faults, so that the faults can be explained.
    pub frames: Vec<Frame>,
    /// Kernels that are solved together. Every kernel is in one.
    pub groups: Vec<Group>,
    /// Why this is no valid answer; empty if it is one.
    pub faults: Vec<Fault>,
}

/// One kernel's layout.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// Static bytes, with `Kernel::occupied` and the padding up to variables at the end.
    pub size: u64,
    /// The address of each variable, sorted by variable.
    pub addresses: Vec<(VariableId, u64)>,
    /// The strictest alignment among the variables at the end, if there are any.
    pub end_align: Option<u64>,
    /// What chosen firings keep free after it, if any asks.
    pub reserved: Option<u64>,
    /// No choice of firings gives this kernel a smaller frame.
    pub floor: u64,
    /// The size and reserve without optional firings, whose tier those may not leave.
    pub baseline: u64,
}

/// How good the answer is for a group of kernels.
#[derive(Clone, Debug, Default)]
pub struct Group {
    pub kernels: Vec<KernelId>,
    /// By level of the objective.
    pub cost: Vec<i128>,
    /// No answer's cost compares lower.
    pub bound: Vec<i128>,
    /// No answer is better.
    pub proven: bool,
}

/// A reason to refuse the module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// No firing can claim a required site.
    Unclaimed(SiteId),
    /// The frame and its reserve pass the limit.
    OverLimit(KernelId),
    /// A sealed frame would grow, or its end is not aligned for a variable placed there.
    Sealed(KernelId),
    /// A firing that cannot be done without has a condition (an index into `requires`) that is not met.
    Unmet(FiringId, usize),
    /// Two firings that cannot be done without claim one site, exclude each other, or ask for addresses
    /// that differ or overlap.
    Conflict(FiringId, FiringId),
    /// A firing that cannot be done without asks for an address that is misaligned or already occupied.
    BadAddress(FiringId, VariableId),
}

/// A firing that was not chosen, against what was.
#[derive(Clone, Debug)]
pub struct Contest {
    pub rejection: Rejection,
    /// If it lost on cost: the firings that choosing it would add, and those that it would drop.
    pub firings: [Vec<FiringId>; 2],
    /// The same two sides' price on each term but the charges. Frames count in the kernels that either side touches.
    pub prices: Vec<(Term, [i128; 2])>,
}

/// Why a firing was not chosen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// A firing that it depends on was not chosen.
    Parent(FiringId),
    /// Its condition with this index in `requires` could not be met.
    Unmet(usize),
    /// It needs `wanted` more bytes in `kernel`, which has `left` before its limit (`waves` is then
    /// `None`) or before falling from `waves.0` to `waves.1`.
    OverBudget { kernel: KernelId, wanted: u64, left: u64, waves: Option<(u32, u32)> },
    /// `winner` holds one of its sites or excludes it; with no winner, doing nothing is as good. `term`
    /// is the first on which it loses, and by how much; `None` for a tie or a winner that is a must.
    Outbid { winner: Option<FiringId>, term: Option<(Term, i128)> },
    /// A site that it makes has no firing that can claim it.
    Unclaimable(SiteId),
    /// The address that it asks for is misaligned or taken.
    BadAddress(VariableId),
}
