//! What the solver is asked: plain numbers, with no names, IR or rules in them.

use std::sync::Arc;

/// An index into [`Problem::kernels`].
pub type KernelId = u32;
/// An index into [`Problem::variables`].
pub type VariableId = u32;
/// An index into [`Problem::sites`].
pub type SiteId = u32;
/// An index into [`Problem::firings`].
pub type FiringId = u32;
/// An index into [`Problem::late`].
pub type LateId = u32;
/// An index into [`Problem::prices`].
pub type OperationId = u32;

/// Which firings to choose, and where their variables go.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub kernels: Vec<Kernel>,
    pub variables: Vec<Variable>,
    pub sites: Vec<Site>,
    /// A firing comes after those that it depends on. Of equally good ones, the earlier wins.
    pub firings: Vec<Firing>,
    /// Expressions over the final layout. Operands come first.
    pub late: Vec<Late>,
    /// The price of each emitted operation. It is paid once, however many chosen firings list it.
    pub prices: Vec<u64>,
    /// Levels compared in order, each a weighted sum of terms. Fitting the limits comes before them all.
    pub objective: Vec<Vec<(Term, u64)>>,
}

/// What decides among layouts that the objective finds equally good. Both lists are by variable, and may be
/// short.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TieBreaks {
    /// A frame is laid out like a struct whose fields come in this order, if that is as good as any other way.
    pub ranks: Vec<u32>,
    /// Addresses, each with the price of putting the variable above it. A lower price goes before the ranks.
    pub reaches: Vec<Vec<(u64, u64)>>,
}

/// A quantity to make small, summed over kernels with their weights, or over chosen firings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// Waves lost against an empty frame, as the hardware allocates.
    Occupancy,
    /// Waves lost against an empty frame, as `llc` counts.
    LlcOccupancy,
    /// Declared gain, negated.
    Gain,
    /// Bytes rounded up to the granule; exact bytes where the kernel has dynamic LDS.
    Allocated,
    /// The prices of emitted operations.
    Access,
    /// Exact bytes.
    Bytes,
    /// One of the firings' `charges`.
    Charge(u8),
}

/// How many charges a firing has.
pub const CHARGES: usize = 4;

/// A kernel's budget.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// The most that its frame and what is reserved after it may take.
    pub limit: u64,
    /// Bytes from address 0 that an earlier lowering holds.
    pub occupied: u64,
    /// An earlier lowering fixed the start of dynamic LDS at `occupied`, so the frame cannot grow.
    pub sealed: bool,
    /// It is launched with dynamic LDS, even if no dynamic variable is placed in it.
    pub dynamic: bool,
    pub granule: u64,
    pub weight: u64,
    /// By rising `up_to`. Sizes past the last have no waves.
    pub tiers: Arc<[Tier]>,
}

/// A range of frame sizes with one occupancy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tier {
    /// The largest size in the range.
    pub up_to: u64,
    pub waves: u32,
    pub llc_waves: u32,
}

/// An LDS variable. Sizes may be near `u64::MAX`; sums saturate.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub size: u64,
    pub align: u64,
    /// A wider alignment to give it where that costs nothing under the objective.
    pub preferred_align: u64,
    /// That alignment is known to save instructions. Where the objective ends with `Bytes` and has
    /// `Allocated` before it, preferred alignments in its group may then take bytes that are allocated anyway.
    pub is_worth_padding: bool,
}

/// Something that at most one chosen firing may claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    Optional,
    /// Exactly one chosen firing claims it.
    Required,
    /// Required if this firing, which made it, is chosen. Firings that claim it depend on that one.
    MadeBy(FiringId),
}

/// One way to apply a rule: all of it happens, or none.
#[derive(Clone, Debug, Default)]
pub struct Firing {
    /// It is chosen whenever its `parents` are.
    pub must: bool,
    /// It is there for its gain. Unless a required site has no other firing, choosing it may leave no
    /// kernel in a lower tier than the best choice without optional firings does.
    pub optional: bool,
    /// It can be chosen only with all of these.
    pub parents: Vec<FiringId>,
    pub claims: Vec<SiteId>,
    /// Optional sites that it relies on and that no other chosen firing may claim. Firings can share these.
    pub relies_on: Vec<SiteId>,
    pub placements: Vec<Placement>,
    /// Pairs that may overlap in a kernel.
    pub shares: Vec<(VariableId, VariableId, KernelId)>,
    /// Variables that it adds an access to. It excludes every firing that shares one of them.
    pub touches: Vec<VariableId>,
    /// Bytes to keep free after a kernel's frame. The largest counts, towards the limit and the occupancy.
    pub reserves: Vec<(KernelId, u64)>,
    /// Conditions that the final layout must meet.
    pub requires: Vec<LateId>,
    pub gain: i64,
    pub operations: Vec<OperationId>,
    /// What it adds to each [`Term::Charge`]; a saving is negative.
    pub charges: [i32; CHARGES],
}

impl Firing {
    /// Its gain and savings in one number, by which the search orders what it tries.
    pub fn worth(&self) -> i64 {
        self.charges.iter().fold(self.gain, |worth, &charge| worth.saturating_sub(charge.into()))
    }

    /// Whether it improves some term by itself.
    pub fn is_gainful(&self) -> bool {
        self.gain > 0 || self.charges.iter().any(|&charge| charge < 0)
    }
}

/// Allocates a variable in some kernels, at one address. It has one address per kernel, whichever
/// firings place it there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    pub variable: VariableId,
    /// Sorted, without repeats, not empty.
    pub kernels: Arc<[KernelId]>,
    pub position: Position,
}

/// Where a placement goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Anywhere,
    At(u64),
    /// Where the frame ends. All such variables of a kernel have no size and one address, aligned for the
    /// strictest. The frame is padded up to it, which is how the ends of several kernels are made equal.
    End,
}

/// An integer that depends on the layout. Truth is 1 and falsehood 0. A condition in which arithmetic
/// overflows or divides by zero is not met.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Late {
    Int(i64),
    /// The firing that asks for it also places it.
    Address(VariableId, KernelId),
    /// The size of a kernel's frame.
    Bytes(KernelId),
    Binary(LateOp, LateId, LateId),
    /// `Add`, `And`, `Or`, `Min` or `Max` over one or more operands.
    Fold(LateOp, Vec<LateId>),
    /// The number of different values.
    Distinct(Vec<LateId>),
    /// Condition, value if true, value if false.
    If(LateId, LateId, LateId),
}

/// An operator on late integers. `And` and `Or` are bitwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum LateOp { Add, Sub, Mul, Div, Rem, Shl, Shr, And, Or, Xor, Min, Max, Eq, Ne, Lt, Le, Gt, Ge }
