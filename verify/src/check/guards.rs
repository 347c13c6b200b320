//! Looks for arguments that take the edges which no launch has taken yet.
//!
//! A run that halts at the branch says how far its condition is from holding. Each argument in turn is then
//! set to what the failing comparison suggests, or moved in growing steps while that brings it closer.

use rustc_hash::{FxHashMap, FxHashSet};

use super::knobs::Knob;
use super::search::Search;
use crate::program::{Class, Op, Site};
use crate::run::{Gap, Goal, Launch, Setup};

/// The steps that the search may take once a launch has agreed. Until then it gets the step limit.
const FURTHER_STEPS: u64 = 20_000;
/// What starting a run counts as.
const STEPS_PER_RUN: u64 = 50;
/// One edge gets at most this many runs.
const MAX_RUNS: u32 = 1000;
/// The arguments are gone through this often, as one may only help once another has changed.
const ROUNDS: usize = 3;

/// The edges that the runs have taken, and the launches that reached a branch first.
#[derive(Default)]
pub struct Edges {
    taken: FxHashSet<Goal>,
    launches: Vec<Launch>,
    /// Each edge of the branches that ran, with its index in `launches`.
    seen: Vec<(Goal, usize)>,
    known: FxHashSet<(u32, u32)>,
}

impl Search<'_> {
    pub(super) fn note_edges(&mut self, launch: &Launch, taken: &FxHashSet<Goal>) {
        let edges = &mut self.edges;
        let mut new = Vec::from_iter(taken.iter().filter(|&&goal| edges.taken.insert(goal)));
        new.retain(|goal| edges.known.insert((goal.function, goal.op)));
        new.sort_unstable();
        for &goal in &new {
            if let Op::Branch { cases, .. } =
                &self.pair.before.program.functions[goal.function as usize].ops[goal.op as usize]
            {
                let all = (0..=cases.len() as u32).map(|edge| (Goal { edge, ..*goal }, edges.launches.len()));
                edges.seen.extend(all);
            }
        }
        edges.launches.extend((!new.is_empty()).then(|| launch.clone()));
    }

    pub(super) fn pass_guards(&mut self) {
        let knobs = self.pair.knobs();
        let (start, mut agreed_at, mut goals) = (self.steps, None, Vec::new());
        while !knobs.is_empty() && !self.evidence.differs() {
            agreed_at = agreed_at.or(self.evidence.has_agreed().then_some(self.steps));
            let limit = match agreed_at {
                Some(steps) => steps.saturating_add(FURTHER_STEPS),
                None => start.saturating_add(self.pair.options.steps),
            };
            if !self.edges.seen.is_empty() {
                self.queue_goals(&mut goals);
            }
            let Some((goal, base)) = goals.pop().filter(|_| self.steps < limit) else { return };
            if !self.edges.taken.contains(&goal) {
                let base = self.edges.launches[base].clone();
                if let Some(launch) = (Descent { search: self, goal, limit, runs: 0 }).solve(base, &knobs) {
                    self.try_guided(&launch);
                }
            }
        }
    }

    /// The edges that may lead to an LDS access which has not run are taken from `goals` first.
    fn queue_goals(&mut self, goals: &mut Vec<(Goal, usize)>) {
        goals.extend(self.edges.seen.drain(..).rev().filter(|(goal, _)| !self.edges.taken.contains(goal)));
        let mut promising = FxHashMap::default();
        goals.sort_by_cached_key(|&(Goal { function, op, edge }, _)| {
            let ops = &self.pair.before.program.functions[function as usize].ops;
            let Op::Branch { cases, default, .. } = &ops[op as usize] else { return false };
            let target = cases.get(edge as usize).map_or(default, |case| &case.1).target;
            promising.entry(function).or_insert_with(|| self.promising_ops(function))[target as usize]
        });
    }

    /// For each operation, whether it leads forwards to a call or to an LDS access that has not run.
    fn promising_ops(&self, id: u32) -> Vec<bool> {
        let function = &self.pair.before.program.functions[id as usize];
        let mut leads = vec![false; function.ops.len() + 1];
        for (index, op) in function.ops.iter().enumerate().rev() {
            leads[index] = match op {
                Op::Branch { cases, default, .. } => {
                    cases.iter().map(|case| &case.1).chain([default]).any(|edge| leads[edge.target as usize])
                }
                Op::Return(_) | Op::Trap => false,
                Op::Call { .. } => true,
                _ => {
                    leads[index + 1]
                        || self.evidence.misses(Site { function: id, instruction: function.origins[index] })
                }
            };
        }
        leads
    }
}

/// A launch, and how far it is from the goal.
type Point = (Launch, Gap);

struct Descent<'s, 'a> {
    search: &'s mut Search<'a>,
    goal: Goal,
    /// The search's step count at which it gives up.
    limit: u64,
    runs: u32,
}

impl Descent<'_, '_> {
    fn solve(&mut self, base: Launch, knobs: &[Knob]) -> Option<Launch> {
        let mut best = self.measure(base)?;
        if self.is_out_of_reach(&best, knobs) {
            return None;
        }
        for _ in 0..ROUNDS {
            let size = best.1.size;
            for &knob in knobs {
                self.improve(&mut best, knob);
                if best.1.size == 0.0 {
                    return Some(best.0);
                }
            }
            (best.1.size < size).then_some(())?;
        }
        None
    }

    fn measure(&mut self, launch: Launch) -> Option<Point> {
        let search = &mut *self.search;
        self.runs += 1;
        let steps = self.limit.checked_sub(search.steps).filter(|_| self.runs <= MAX_RUNS)?;
        let setup =
            Setup { goal: Some(self.goal), steps: steps.min(search.step_limit()), ..Setup::default() };
        let record = search.pair.before.run(&launch, setup, search.spare).record;
        search.steps = search.steps.saturating_add(record.steps + STEPS_PER_RUN);
        Some((launch, record.gap?))
    }

    fn turned(&mut self, from: &Point, knob: Knob, value: u64) -> Option<Point> {
        let launch = self.search.pair.turn(&from.0, knob, value).filter(|launch| *launch != from.0)?;
        self.measure(launch)
    }

    /// Most conditions depend on no knob, which turning them all at once shows.
    fn is_out_of_reach(&mut self, base: &Point, knobs: &[Knob]) -> bool {
        let pair = self.search.pair;
        let ways: [fn(u64, u64) -> u64; 2] =
            [|value, index| value.wrapping_mul(2).wrapping_add(67 + index), |_, _| 0];
        ways.into_iter().all(|way| {
            let turn = |launch: Launch, (&knob, index)| {
                pair.turn(&launch, knob, way(knob.get(&launch), index)).unwrap_or(launch)
            };
            let launch = knobs.iter().zip(0..).fold(base.0.clone(), turn);
            self.measure(launch).is_some_and(|(_, gap)| gap == base.1)
        })
    }

    fn improve(&mut self, best: &mut Point, knob: Knob) {
        let value = knob.get(&best.0);
        let mut nudges = [value.wrapping_add(1), value.wrapping_mul(2).wrapping_add(67), 0].into_iter();
        if best.1.size == 0.0
            || !nudges.any(|nudge| self.turned(best, knob, nudge).is_some_and(|(_, gap)| gap != best.1))
        {
            return;
        }
        let suggested = best.1.failing.iter().take(4).flat_map(|&[a, b]| {
            let moved = [
                value.wrapping_add(b.wrapping_sub(a)),
                value.wrapping_add(a.wrapping_sub(b)),
                value ^ a ^ b,
                a,
                b,
            ];
            moved.into_iter().flat_map(|value| [value, value.wrapping_add(1), value.wrapping_sub(1)])
        });
        let mut jumps = Vec::from_iter(suggested.chain([0, 1, u64::MAX]));
        if let Class::Float(format) = knob.class() {
            jumps.extend([-1.0, 1.0, -1e4, 1e4].map(|number| format.encode(number)));
        }
        let mut tried = FxHashSet::default();
        for jump in jumps.into_iter().filter(|&jump| tried.insert(jump)) {
            // A jump that only comes closer may have done so by an overflow, which leads nowhere.
            if let Some(point) =
                self.turned(best, knob, jump).filter(|(_, gap)| gap.failing.len() < best.1.failing.len())
            {
                *best = point;
                return;
            }
        }
        while self.stride(best, knob, 1) || self.stride(best, knob, -1) {}
    }

    /// Moves a knob by doubling steps until that brings the goal no closer, and says whether it moved.
    fn stride(&mut self, best: &mut Point, knob: Knob, direction: i64) -> bool {
        let size = best.1.size;
        for power in 0..63 {
            let value = knob.get(&best.0).wrapping_add_signed(direction << power);
            match self.turned(best, knob, value) {
                Some(point) if point.1.size < best.1.size => *best = point,
                // A quotient changes only with a longer step.
                Some(point) if point.1.size == size && power < 16 => {}
                _ => break,
            }
        }
        best.1.size < size && best.1.size > 0.0
    }
}
