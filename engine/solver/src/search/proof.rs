//! What the two halves of the exact search share.

use super::Snapshot;
use crate::CHARGES;
use crate::cost::Cost;

/// The progress of an exact search.
pub(super) struct Proof {
    pub best: Snapshot,
    /// The cheapest layout that failed only a condition on several addresses or on a size. The search does
    /// not pad or reorder for those, so it cannot rule out a valid answer at this cost.
    pub doubt: Option<Cost>,
    pub deadline: u64,
    /// By site of the part: the least that a claimant adds to `Access`.
    pub prices: Vec<u64>,
    /// By position in the part's firings: the most that it and later ones can gain.
    pub gains: Vec<i128>,
    /// The same for each charge.
    pub savings: Vec<[i64; CHARGES]>,
}
