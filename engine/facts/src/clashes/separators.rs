//! Where new barriers would let two variables share their bytes.

use super::events::Event;
use super::expand::{Expansion, Gap, expand};
use super::timeline::{STEPS_PER_POINT, Timeline, flood};
use crate::Facts;
use crate::lists::{Lists, closure};
use crate::rejoin::{region, rejoins};
use itertools::Itertools;
use lds_model::{FunctionId, GlobalId, InstId};
use std::cmp::Reverse;

/// A larger set is not worth its bytes.
const MAX_SEPARATORS: usize = 8;
/// The search for one barrier that does the work of several looks at so many points in all.
const SINGLE_STEPS: usize = 1 << 18;
/// A loop is taken to make at most so many trips.
const MANY_TRIPS: u64 = 1 << 10;

/// A kernel's events, and the places that can take a barrier.
pub(crate) struct Openings {
    expansion: Expansion,
    /// Each with how often it may run. The rarest come first, and of those the latest, as a later place is under
    /// more conditions.
    places: Vec<(u64, Gap)>,
}

impl Facts<'_> {
    /// A proof: with a release fence, a work-group barrier and an acquire fence before each of these instructions
    /// of the kernel's own body, `a` and `b` have no [`traced_clashes`](Self::traced_clashes). All work-items
    /// reach each of them together, and none can be left out. Sorted. Empty if there is no clash, or if no small
    /// set is found. The caller must rule out escapes.
    pub fn separators(&self, a: GlobalId, b: GlobalId, kernel: FunctionId) -> Vec<InstId> {
        if self.traced_clashes(a, b, kernel).is_empty() {
            return Vec::new();
        }
        let openings =
            self.lazy().openings[kernel.index()].get_or_init(|| Box::new(Openings::new(self, kernel)));
        let gaps = openings.as_ref().as_ref().and_then(|openings| openings.choose(self, a, b));
        gaps.into_iter().flatten().map(|gap| gap.before).sorted().collect()
    }

    /// How often a work-item may run `inst`, going by the loops around it.
    fn most_runs(&self, inst: InstId) -> u64 {
        let loops = self.loops(self.module.function_of(inst));
        let around = std::iter::successors(self.loop_of(inst), |&index| loops[index].parent);
        let trips =
            around.map(|index| loops[index].max_trips.map_or(MANY_TRIPS, |trips| trips.min(MANY_TRIPS)));
        trips.fold(1, u64::saturating_mul)
    }
}

impl Openings {
    fn new(facts: &Facts, kernel: FunctionId) -> Option<Self> {
        // A wave that waits for a signal would wait for ever, if the sender stood at a new barrier.
        if facts.runs_with_signals(kernel) {
            return None;
        }
        let expansion = expand(facts, kernel, true)?;
        let (apart, signalled) = (apart(&expansion), signalled(&expansion));
        let gaps = expansion.gaps.iter().filter(|gap| !apart[gap.point] && !signalled[gap.point]);
        let mut places = gaps.map(|&gap| (facts.most_runs(gap.before), gap)).collect_vec();
        places.sort_unstable_by_key(|&(runs, gap)| (runs, Reverse(gap.before)));
        Some(Self { expansion, places })
    }

    fn choose(&self, facts: &Facts, a: GlobalId, b: GlobalId) -> Option<Vec<Gap>> {
        let separate = |places: &[&[(u64, Gap)]]| {
            let gaps = places.iter().copied().flatten().map(|&(_, gap)| gap);
            self.with_barriers(gaps).clashes(facts, a, b).next().is_none()
        };
        separate(&[&self.places]).then_some(())?;
        // The shortest start of the list that is enough cannot do without its last place.
        let (mut chosen, mut left) = (Vec::new(), self.places.len());
        while !separate(&[&chosen]) {
            (chosen.len() < MAX_SEPARATORS && left > 0).then_some(())?;
            let lengths = (1..left).collect_vec();
            left = lengths.partition_point(|&length| !separate(&[&chosen, &self.places[..length]]));
            chosen.push(self.places[left]);
        }
        if chosen.len() > 1 {
            let runs = chosen.iter().fold(0, |sum: u64, place| sum.saturating_add(place.0));
            let cheap = self.places.iter().copied().take_while(|place| place.0 <= runs);
            let mut tried = cheap.take(SINGLE_STEPS / self.expansion.events.len());
            chosen = tried.find(|&place| separate(&[&[place]])).map_or(chosen, |place| vec![place]);
        }
        Some(chosen.into_iter().map(|(_, gap)| gap).collect())
    }

    /// The timeline with a barrier in each of `gaps`.
    fn with_barriers(&self, gaps: impl Iterator<Item = Gap>) -> Timeline {
        let mut expansion = self.expansion.clone();
        for gap in gaps {
            expansion.events[gap.point..][..Event::FENCED_BARRIER.len()]
                .copy_from_slice(&Event::FENCED_BARRIER);
        }
        Timeline::new(expansion)
    }
}

/// Marks the points that the work-items of a group may not all reach together. An early return counts too:
/// hardware does not wait for a wave that has ended, but no language promises that.
fn apart(Expansion { events, successors, exit, .. }: &Expansion) -> Vec<bool> {
    let arcs = successors.pairs().map(|(from, to)| (to as u32, from as usize)).collect_vec();
    let returns = flood(&Lists::new(events.len(), &arcs), [*exit]);
    let keeps_step = |point: usize| returns[point] && !matches!(events[point], Event::Barrier { .. });
    let (rejoins, mut steps) = (rejoins(successors, *exit), STEPS_PER_POINT * events.len());
    let (mut on_arm, mut lasting) = (vec![false; events.len()], Vec::new());
    for (point, &event) in events.iter().enumerate() {
        if event == Event::UNKNOWN_CODE {
            lasting.push(point);
        } else if event == Event::Fork && !on_arm[point] {
            match region(successors, (point, rejoins[point]), &mut steps, keeps_step) {
                Some(arms) => arms.into_iter().for_each(|point| on_arm[point] = true),
                None => lasting.push(point),
            }
        }
    }
    flood(successors, lasting).into_iter().zip(on_arm).map(|(a, b)| a || b).collect()
}

/// Marks the points between the halves of a split barrier, where a wave may not signal again.
fn signalled(Expansion { events, successors, .. }: &Expansion) -> Vec<bool> {
    let signals = events.iter().positions(|&event| event == Event::Barrier { signals: true, waits: false });
    closure(events.len(), signals, |point, work| {
        if !matches!(events[point], Event::Barrier { waits: true, .. }) {
            work.extend(&successors[point]);
        }
    })
}
