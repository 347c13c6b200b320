//! Solves the parts of a problem side by side. A part's answer depends on no other, nor on who solves it.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::choice::Chooser;
use crate::index::Index;
use crate::parts::{self, Part};
use crate::search::{self, Outcome};
use crate::state::State;
use crate::{Frame, Solution, TieBreaks};

/// A thread pays for itself with about so many slots to place.
const SLOTS_PER_THREAD: usize = 1000;
/// Each holds a state for the whole problem.
const MOST_THREADS: usize = 4;
/// The exact search recurses for each firing and each variable of a part.
const STACK_BYTES: usize = 16 << 20;

/// How many threads are worth starting.
pub(crate) fn useful_threads(index: &Index) -> usize {
    match (index.slots.count() / SLOTS_PER_THREAD).min(MOST_THREADS) {
        0 | 1 => 1,
        wanted => wanted.min(thread::available_parallelism().map_or(1, usize::from)),
    }
}

pub(crate) fn solve(index: &Index, effort: u32, tie_breaks: &TieBreaks, threads: usize) -> Solution {
    let parts = parts::split(index);
    let mut largest_first: Vec<usize> = (0..parts.len()).collect();
    largest_first.sort_by_key(|&at| Reverse(parts[at].firings.len()));
    let (chooser, next) = (Chooser::new(index), AtomicUsize::new(0));
    let work = || {
        let (mut state, mut chooser) = (State::new(index), chooser.clone());
        let taken = std::iter::from_fn(|| largest_first.get(next.fetch_add(1, Ordering::Relaxed)));
        let solve =
            |&at: &usize| (at, search::solve(&mut state, &mut chooser, &parts[at], effort, tie_breaks));
        let outcomes: Vec<_> = taken.map(solve).collect();
        (state, outcomes)
    };
    let (state, mut outcomes) = thread::scope(|scope| {
        // If one cannot be started, the others do its share.
        let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (1..threads.min(parts.len())).filter_map(start).collect();
        let (mut state, mut outcomes) = work();
        for helper in helpers {
            let (other, more) = helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            more.iter().for_each(|&(at, _)| state.copy_answer(&other, &parts[at]));
            outcomes.extend(more);
        }
        (state, outcomes)
    });
    outcomes.sort_by_key(|&(at, _)| at);
    gather(state, parts.iter().zip(outcomes.into_iter().map(|(_, outcome)| outcome)))
}

fn gather<'p>(state: State, outcomes: impl Iterator<Item = (&'p Part, Outcome)>) -> Solution {
    let (mut frames, mut groups) = (vec![Frame::default(); state.extents.len()], Vec::new());
    for (part, outcome) in outcomes {
        for (&kernel, frame) in part.kernels.iter().zip(outcome.frames) {
            frames[kernel as usize] = frame;
        }
        groups.extend((!part.kernels.is_empty()).then_some(outcome.group));
    }
    Solution { faults: state.faults(), chosen: state.chosen, frames, groups }
}
