//! All decisions on one screen.

use super::decision::{Decision, Explanation, Reason};
use crate::words::printable;
use itertools::Itertools;
use lds_rewrite::outcome::Outcome;
use std::cmp::Reverse;

/// Examples are cut to fit this many columns.
const WIDTH: usize = 120;

impl Explanation {
    /// A table of outcomes by rule, then for each rule why it did not apply where it came nearest.
    pub fn summary(&self) -> String {
        let by_rule = self.decisions.iter().into_group_map_by(|decision| &decision.rule);
        let of = |rule| by_rule.get(rule).map_or(&[][..], Vec::as_slice);
        let width = self.rules.iter().map(|rule| rule.chars().count()).fold("rule".len(), usize::max);
        let row = |name: &str, cell: &dyn Fn(Outcome) -> String| {
            let cells =
                Outcome::ALL.map(|outcome| format!("  {:>1$}", cell(outcome), outcome.to_string().len()));
            format!("{name:width$}{}\n", cells.concat())
        };
        let mut text = row("rule", &|outcome| outcome.to_string());
        for rule in &self.rules {
            text += &row(rule, &|outcome| match of(rule).iter().filter(|it| it.outcome == outcome).count() {
                0 => "-".into(),
                count => count.to_string(),
            });
        }
        let examples = self.rules.iter().filter_map(|rule| nearest(of(rule))).map(|(count, example)| {
            let times = if count > 1 { format!(" ({count} alike)") } else { String::new() };
            cut(&format!("{:width$}  {}{times}: {}", example.rule, example.outcome, example.message)) + "\n"
        });
        let examples: String = examples.collect();
        if examples.is_empty() {
            text
        } else {
            format!("{text}\nWhy not, where each came nearest:\n{examples}")
        }
    }
}

/// The decision that came nearest to being applied, and how many have its cause.
fn nearest<'d>(decisions: &[&'d Decision]) -> Option<(usize, &'d Decision)> {
    let refused = decisions.iter().copied().enumerate().filter(|(_, it)| it.outcome != Outcome::Applied);
    let causes = refused.into_group_map_by(|(_, it)| (it.outcome, it.labels[0].0));
    let best = causes.into_values().max_by_key(|alike| {
        let (index, first) = alike[0];
        let weight = match first.reason {
            Reason::Budget { .. } => (5, 0),
            Reason::Cost { .. } => (4, 0),
            Reason::Layout { .. } | Reason::Unplaceable | Reason::Forbidden => (3, 0),
            Reason::Condition { .. } => (2, first.labels[0].0.start),
            Reason::Pattern { matched, .. } => (1, matched),
            Reason::Parent { .. } | Reason::Chosen { .. } => (0, 0),
        };
        (weight, alike.len(), Reverse(index))
    })?;
    Some((best.len(), best[0].1))
}

fn cut(line: &str) -> String {
    let line = printable(line);
    if line.chars().count() <= WIDTH { line } else { line.chars().take(WIDTH - 1).chain(['…']).collect() }
}
