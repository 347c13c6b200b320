//! Counts the outcomes of a pass, and of those before it.

use crate::analysis::{Analysis, Contests};
use crate::diagnosis::Diagnosis;
use crate::graph::{Match, State, Stop, Verdict};
use crate::history::Summary;
use crate::names;
use crate::outcome::{Outcome, Tally};
use crate::pass::{Loss, Part};
use itertools::Itertools;
use lds_solver::{FiringId, Rejection};
use miette::Severity;
use std::collections::{BTreeMap, BTreeSet};

impl Outcome {
    /// The outcome of a match, given why firings lost.
    #[doc(hidden)]
    pub fn of_verdict(state: &State, verdict: Verdict, contests: &Contests) -> Self {
        match verdict {
            Verdict::Fired(id) => Self::of(contests.get(&id).map(|contest| &contest.rejection)),
            Verdict::Stopped(index) => match &state.stops[index] {
                Stop::Layout(..) => Self::ConditionFailed,
                Stop::Withdrawn(_, Loss::Room { .. }) => Self::OverBudget,
                Stop::Withdrawn(..) | Stop::Disturbed(_) | Stop::Lapsed(_) | Stop::Repeated => Self::Outbid,
            },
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
        let (state, contests) =
            (self.state(), self.unpriced_contests(|id| self.is_decided(self.state().match_of(id))));
        let mut counts = vec![BTreeMap::new(); state.rules.rules.len()];
        for found in state.matches.iter().filter(|found| self.is_decided(found)) {
            *counts[found.rule].entry(Outcome::of_verdict(state, found.verdict, &contests)).or_default() +=
                1 + found.others as usize;
        }
        let mut tally: Tally = state.rules.rules.iter().map(|rule| rule.name.clone()).zip(counts).collect();
        self.earlier.iter().for_each(|round| add_up(&mut tally, &round.summary.tally));
        tally
    }

    /// For each kernel's symbol, how many applied firings of each rule concern it.
    pub fn firings_by_kernel(&self) -> BTreeMap<String, BTreeMap<String, u64>> {
        let (state, mut counts) = (self.state(), BTreeMap::<_, BTreeMap<_, u64>>::new());
        for id in self.emitted() {
            for &kernel in state.match_of(id).kernels(state).iter() {
                let rules = counts.entry(state.input.function_name(kernel).to_owned()).or_default();
                *rules.entry(state.rule_name(id).to_owned()).or_default() += 1;
            }
        }
        self.earlier.iter().for_each(|round| add_up(&mut counts, &round.summary.firings_by_kernel));
        counts
    }

    /// Whether the budget, a `require` or the proof of a `layout` stops some firing of the rule.
    pub fn is_blocked(&self, rule: &str) -> bool {
        self.earlier.iter().any(|round| round.summary.blocked.contains(rule)) || self.blocked().contains(rule)
    }

    fn blocked(&self) -> BTreeSet<String> {
        let (state, contests) =
            (self.state(), self.unpriced_contests(|id| self.is_decided(self.state().match_of(id))));
        let is_blocked = |found: &&Match| match found.verdict {
            Verdict::Fired(id) => {
                matches!(
                    contests.get(&id).map(|it| &it.rejection),
                    Some(Rejection::OverBudget { .. } | Rejection::Unmet(_))
                ) || self
                    .solution
                    .faults
                    .iter()
                    .any(|it| matches!(*it, lds_solver::Fault::Unmet(own, _) if own == id))
            }
            Verdict::Stopped(index) => {
                matches!(state.stops[index], Stop::Layout(..) | Stop::Withdrawn(_, Loss::Room { .. }))
            }
            _ => false,
        };
        let blocked = state.matches.iter().filter(|found| self.is_decided(found)).filter(is_blocked);
        blocked.map(|found| state.rules.rules[found.rule].name.clone()).collect()
    }

    /// Whether this pass has the last word on a match.
    pub fn is_decided(&self, found: &Match) -> bool {
        let state = self.state();
        let waits = matches!(found.verdict, Verdict::Fired(id) if self.waiting.contains_key(&id));
        !state.pass.is_early() || state.parts[found.rule] == Part::Emits && !waits
    }

    pub fn summary(&self) -> Summary {
        let variables = self.state().variables.iter().filter(|variable| !variable.is_growth);
        Summary {
            tally: self.tally(),
            blocked: self.blocked(),
            firings_by_kernel: self.firings_by_kernel(),
            variables: variables.map(|variable| variable.name.clone()).collect(),
            warnings: self.state().warnings.clone(),
            over_budget: self.budget_notes(),
            refusal: None,
        }
    }

    /// Only optional firings count: a way to place a variable that loses to another is no news.
    pub fn budget_notes(&self) -> Vec<Diagnosis> {
        let state = self.state();
        let subjects = |id: FiringId| {
            state.firings[id as usize].notes().layouts.iter().map(|it| it.subject.variables[0].object)
        };
        let laid_out: BTreeSet<_> = self.emitted().flat_map(subjects).collect();
        // Nor is a layout that would gain nothing, or whose variable gets another.
        let is_missed = |id| {
            subjects(id)
                .all(|object| self.problem.firings[id as usize].is_gainful() && !laid_out.contains(&object))
        };
        let contests = self.unpriced_contests(|id| {
            self.can_do_without(id) && self.is_decided(state.match_of(id)) && is_missed(id)
        });
        let blocked = contests.into_iter().sorted_by_key(|it| it.0).filter_map(|(id, contest)| match contest
            .rejection
        {
            Rejection::OverBudget { kernel, wanted, left, .. } => {
                Some((state.rule_name(id), (kernel, wanted, left)))
            }
            _ => None,
        });
        let withdrawn = state.matches.iter().filter_map(|found| match found.verdict {
            Verdict::Stopped(index) => match state.stops[index] {
                Stop::Withdrawn(kernel, Loss::Room { wanted, left, .. }) => Some((
                    &*state.rules.rules[found.rule].name,
                    (state.input.kernel_id(kernel)?, wanted, left),
                )),
                _ => None,
            },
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
        blocked.chain(withdrawn).into_group_map().into_iter().sorted().map(note).collect()
    }
}

fn add_up<K: Ord + Clone, N: Copy + Default + std::ops::AddAssign>(
    total: &mut BTreeMap<String, BTreeMap<K, N>>,
    more: &BTreeMap<String, BTreeMap<K, N>>,
) {
    for (name, counts) in more {
        let own = total.entry(name.clone()).or_default();
        counts.iter().for_each(|(key, &count)| *own.entry(key.clone()).or_default() += count);
    }
}
