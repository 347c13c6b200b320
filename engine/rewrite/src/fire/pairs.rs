//! Rules whose two clauses multiply, such as one that matches any two variables of a kernel.
//!
//! Past a number of pairs, the trace cannot keep each. A *row* is one match of the first clause with all its
//! partners. Its pairs that fail alike are one entry, and those that only share bytes are one firing.

use super::apply::{Fire, MAX_MATCHES, too_many};
use super::candidates::{Candidate, Key, Search};
use super::commit::commit;
use crate::diagnosis::Diagnosis;
use crate::eval::{Draft, Failure, Val};
use crate::graph::{Graph, Match, Stop, Verdict};
use itertools::Itertools;
use lds_dsl::checked::{ClauseKind, LocalId, Rule};
use std::rc::Rc;

/// From so many pairs, and so many for each row on average, rows are kept in their place.
const MANY_PAIRS: usize = 100_000;
const LONG_ROW: usize = 16;
/// The most pairs that one rule tries.
const MAX_PAIRS: usize = 100_000_000;

pub struct Pairs {
    clauses: [Search; 2],
    /// The names that both clauses bind.
    shared: Vec<LocalId>,
}

/// What has come of a row so far.
#[derive(Default)]
struct Row {
    /// The entries of the trace that stand for several pairs.
    entries: Vec<usize>,
    /// The firing that gathers its shares, and its entry.
    sharing: Option<(Draft, usize)>,
}

impl Pairs {
    /// `None` unless the rule has many pairs in the graph.
    pub fn of(rule: &Rule, graph: &mut Graph) -> Option<Self> {
        let names_no_code =
            |kind: &_| !matches!(kind, ClauseKind::Instruction { .. } | ClauseKind::Item { .. });
        let clauses =
            rule.clauses.as_array::<2>().filter(|both| both.iter().all(|it| names_no_code(&it.kind)))?;
        let clauses = clauses.each_ref().map(|it| Search::new(std::slice::from_ref(it), &rule.locals));
        let shared = clauses[0].locals().filter(|&local| clauses[1].locals().contains(&local)).collect();
        let mut pairs = Self { clauses, shared };
        pairs.search(graph);
        let [firsts, seconds] = pairs.clauses.each_ref().map(|it| &it.found);
        let partners = seconds.iter().counts_by(|half| pairs.joint(half));
        let total: usize = firsts.iter().filter_map(|half| partners.get(&pairs.joint(half))).sum();
        (total >= MANY_PAIRS.max(LONG_ROW * firsts.len())).then_some(pairs)
    }

    pub fn search(&mut self, graph: &mut Graph) {
        self.clauses.iter_mut().for_each(|clause| _ = clause.run(graph, usize::MAX));
    }

    pub fn rows(&self) -> usize {
        self.clauses[0].found.len()
    }

    /// Tries the pairs that it has not tried yet.
    pub fn apply(&self, fire: &Fire, graph: &mut Graph) -> Result<(), Diagnosis> {
        let [firsts, seconds] = self.clauses.each_ref().map(|it| &it.found);
        let partners = seconds.iter().into_group_map_by(|half| self.joint(half));
        let rows =
            firsts.iter().filter_map(|half| Some((half, partners.get(&self.joint(half))?))).collect_vec();
        if rows.iter().map(|(_, seconds)| seconds.len()).sum::<usize>() >= MAX_PAIRS {
            return Err(too_many(graph.analysis.rules, fire.rule, MAX_PAIRS));
        }
        let earlier = graph.analysis.matches.len();
        for (first, seconds) in rows {
            let (mut row, mut pair) =
                (Row::default(), Match::new(fire.rule, first.bindings.clone(), first.uses.clone()));
            for second in seconds.iter().filter(|second| first.is_new || second.is_new) {
                let bindings = Rc::make_mut(&mut pair.bindings);
                bindings.truncate(first.bindings.len());
                bindings.extend(second.bindings.iter().filter(|it| !self.shared.contains(&it.0)).cloned());
                pair.uses.truncate(first.uses.len());
                pair.uses.extend_from_slice(&second.uses);
                if fire.is_candidate(&graph.analysis, &pair.bindings, &pair.uses)
                    && fire.is_due(&graph.analysis, &pair)
                {
                    row.add(fire, graph, &pair)
                        .map_err(|failure| failure.in_match(&graph.analysis, &pair))?;
                }
            }
            row.finish(graph).map_err(|failure| failure.in_match(&graph.analysis, &pair))?;
            if graph.analysis.matches.len() - earlier >= MAX_MATCHES {
                return Err(too_many(graph.analysis.rules, fire.rule, MAX_MATCHES));
            }
        }
        Ok(())
    }

    fn joint(&self, half: &Candidate) -> Key {
        let value = |local: &LocalId| half.bindings.iter().find(|(bound, _)| bound == local).map(|it| &it.1);
        self.shared.iter().filter_map(value).filter_map(Val::identity).collect()
    }
}

impl Row {
    fn add(&mut self, fire: &Fire, graph: &mut Graph, pair: &Match) -> Result<(), Failure> {
        let (next, variables) = (graph.analysis.matches.len(), graph.analysis.variables.len());
        let drafted = fire.draft(graph, pair, next)?;
        let (state, joins) = (&mut graph.analysis, |draft: &Draft| draft.only_shares());
        let is_joinable = state.variables.len() == variables && drafted.as_ref().is_ok_and(joins);
        // The row's firing is known by its first pair, so what stopped that stops them all.
        let is_disturbed = |verdict| matches!(verdict, Verdict::Stopped(at) if matches!(state.stops[at], Stop::Disturbed(_)));
        let alike = self.entries.iter().copied().find(|&entry| match &drafted {
            Err(verdict) => state.matches[entry].verdict == *verdict,
            Ok(_) => is_joinable && is_disturbed(state.matches[entry].verdict),
        });
        let verdict = match (drafted, alike, &mut self.sharing) {
            (_, Some(entry), _) => {
                state.matches[entry].others += 1;
                return Ok(());
            }
            (Ok(draft), _, Some((all, entry)))
                if is_joinable && draft.firing.demands.must == all.firing.demands.must =>
            {
                all.firing.demands.shares.extend(&draft.firing.demands.shares);
                all.firing.notes_mut().reads.extend(&draft.firing.notes().reads);
                state.matches[*entry].others += 1;
                return Ok(());
            }
            (Ok(draft), _, None) if is_joinable => {
                self.sharing = Some((draft, next));
                pair.verdict
            }
            (Ok(draft), ..) => Verdict::Fired(commit(graph, draft)?),
            (Err(verdict), ..) => {
                self.entries.push(next);
                verdict
            }
        };
        graph.analysis.matches.push(Match { verdict, ..pair.clone() });
        Ok(())
    }

    fn finish(self, graph: &mut Graph) -> Result<(), Failure> {
        let Some((mut draft, entry)) = self.sharing else { return Ok(()) };
        let reads = &mut draft.firing.notes_mut().reads;
        *reads = reads.drain(..).sorted_unstable().dedup().collect();
        reads.shrink_to_fit();
        draft.firing.demands.shares.shrink_to_fit();
        graph.analysis.matches[entry].verdict = Verdict::Fired(commit(graph, draft)?);
        Ok(())
    }
}
