//! What came of each match, in one word.

use crate::analysis::Analysis;
use crate::diagnosis::Diagnosis;
use crate::graph::Verdict;
use crate::names;
use itertools::Itertools;
use lds_solver::{FiringId, Rejection};
use miette::Severity;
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
    pub(crate) fn rank(self) -> usize {
        Self::ALL.iter().position(|&other| other == self).unwrap_or(0)
    }

    /// The outcome of a match, given the rejections by firing.
    pub(crate) fn of_verdict(verdict: Verdict, rejections: &[Option<Rejection>]) -> Self {
        match verdict {
            Verdict::Fired(id) => Self::of(rejections[id as usize].as_ref()),
            _ => Self::ConditionFailed,
        }
    }

    fn of(rejection: Option<&Rejection>) -> Self {
        match rejection {
            None => Self::Applied,
            Some(Rejection::Unmet(_) | Rejection::BadAddress(_) | Rejection::Unclaimable(_)) => {
                Self::ConditionFailed
            }
            Some(Rejection::OverBudget { .. }) => Self::OverBudget,
            Some(Rejection::Outbid { .. } | Rejection::Parent(_)) => Self::Outbid,
        }
    }
}

impl Analysis<'_> {
    /// Counts the outcomes of all matches.
    pub fn tally(&self) -> Tally {
        let (state, rejections) = (self.state(), self.rejections(|_| true));
        let mut counts = vec![BTreeMap::new(); state.rules.rules.len()];
        for found in &state.matches {
            *counts[found.rule].entry(Outcome::of_verdict(found.verdict, &rejections)).or_default() += 1;
        }
        state.rules.rules.iter().map(|rule| rule.name.clone()).zip(counts).collect()
    }

    /// Whether the budget or a `require` stops some firing of the rule.
    pub fn is_blocked(&self, rule: &str) -> bool {
        let mut rejections = self.rejections(|id| self.state().rule_name(id) == rule).into_iter().flatten();
        let is_fault = |fault: &lds_solver::Fault| matches!(*fault, lds_solver::Fault::Unmet(id, _) if self.state().rule_name(id) == rule);
        rejections.any(|rejection| matches!(rejection, Rejection::OverBudget { .. } | Rejection::Unmet(_)))
            || self.solution.faults.iter().any(is_fault)
    }

    /// By firing: why it was not chosen, for the unchosen ones that `wanted` picks.
    pub(crate) fn rejections(&self, wanted: impl Fn(FiringId) -> bool) -> Vec<Option<Rejection>> {
        let chosen = &self.solution.chosen;
        let ids: Vec<_> =
            (0..chosen.len() as FiringId).filter(|&id| !chosen[id as usize] && wanted(id)).collect();
        let mut by_firing = vec![None; chosen.len()];
        if !ids.is_empty() {
            for (&id, rejection) in
                ids.iter().zip(lds_solver::rejections(&self.problem, &self.solution, &ids))
            {
                by_firing[id as usize] = Some(rejection);
            }
        }
        by_firing
    }

    /// Only optional firings count: a way to place a variable that loses to another is no news.
    pub(crate) fn budget_notes(&self) -> Vec<Diagnosis> {
        let state = self.state();
        let rejections = self.rejections(|id| self.problem.firings[id as usize].optional);
        let blocked = rejections.into_iter().zip(0..).filter_map(|(rejection, id)| match rejection? {
            Rejection::OverBudget { kernel, wanted, left, .. } => {
                Some((state.rule_name(id), (kernel, wanted, left)))
            }
            _ => None,
        });
        let note = |(rule, sites): (&str, Vec<(u32, u64, u64)>)| {
            let (kernel, wanted, left) = sites[0];
            let function = state.input.kernels[kernel as usize].function;
            let kernel = names::quoted(state.input.function_name(function));
            let others = if sites.len() > 1 {
                format!(", and at {} more sites", sites.len() - 1)
            } else {
                String::new()
            };
            let message = format!(
                "rule `{rule}` is over budget in kernel {kernel}, where it wants {wanted} bytes and {left} are left{others}"
            );
            Diagnosis::new(Severity::Advice, "over-budget", message)
                .with_help(format!("`lds-opt explain --rule {rule}` says who holds the rest"))
                .about(function)
        };
        blocked.into_group_map().into_iter().sorted().map(note).collect()
    }
}
