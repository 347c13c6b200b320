//! What came of each match, in one word.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What came of a rule at one site.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    /// It fired and was chosen.
    Applied,
    /// The pattern does not fit.
    NoMatch,
    /// A `where` or a `require` is false, or an import or `--forbid` rules it out.
    ConditionFailed,
    /// It needs more LDS than a kernel has left.
    OverBudget,
    /// The cost model prefers another firing, or none.
    Outbid,
}

/// For each rule, how many of its matches had each outcome.
pub type Tally = BTreeMap<String, BTreeMap<Outcome, usize>>;

impl Outcome {
    /// Every outcome, from the most that came of a rule to the least.
    pub const ALL: [Self; 5] =
        [Self::Applied, Self::OverBudget, Self::Outbid, Self::ConditionFailed, Self::NoMatch];

    /// Its place in [`Self::ALL`].
    #[doc(hidden)]
    pub fn rank(self) -> usize {
        Self::ALL.iter().position(|&other| other == self).unwrap_or(0)
    }
}
