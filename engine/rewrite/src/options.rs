//! Settings other than the rules and the cost model.

use crate::cost::CostModel;
use lds_dsl::checked::RuleSet;
use lds_facts::Reach;
use std::convert::Infallible;
use std::str::FromStr;

/// All that decides a result, but for the module.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub rules: &'a RuleSet,
    pub cost: &'a CostModel,
    pub options: &'a Options,
}

/// How to analyse and search.
#[derive(Clone, Debug)]
pub struct Options {
    /// The processor of kernels without a `target-cpu`.
    pub cpu: Option<String>,
    /// How to decide which variables a kernel reaches.
    pub reach: Reach,
    /// How many steps the search may take, in proportion. With 0, emitted code is not simplified.
    pub effort: u32,
    /// Matches that may not fire.
    pub forbid: Vec<Selector>,
    /// Matches that must be chosen if they fire.
    pub force: Vec<Selector>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cpu: None,
            reach: Reach::default(),
            effort: lds_solver::DEFAULT_EFFORT,
            forbid: vec![],
            force: vec![],
        }
    }
}

/// A rule, or some of its matches: `RULE`, or `RULE@NAME,...`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector {
    /// The rule's name.
    pub rule: String,
    /// Variables and functions that a match must all bind, as [`crate::names::is_named`] reads them.
    pub site: Vec<String>,
}

impl FromStr for Selector {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let (rule, site) = text.split_once('@').unwrap_or((text, ""));
        let site = site.split(',').filter(|name| !name.is_empty()).map(str::to_owned).collect();
        Ok(Self { rule: rule.to_owned(), site })
    }
}
