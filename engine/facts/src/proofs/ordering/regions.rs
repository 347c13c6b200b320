//! Where the work-items of a kernel may part, and what lies between its barriers.

use crate::lists::{Lists, closure};
use crate::proofs::items::walk::{EXIT, Point, Walk};
use crate::rejoin::{region, rejoins};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::cell::OnceCell;

/// The steps per point for finding what lies between forks and their ends.
const STEPS_PER_POINT: usize = 64;

pub(super) struct Regions {
    predecessors: Lists<usize>,
    /// The points that follow a fork round a barrier. There, work-items may wait at different barriers.
    pub is_out_of_step: Vec<bool>,
    /// The forks at which some work-items are done. They pass no later fence.
    is_leaving: Vec<bool>,
    /// The points of copies that go on after their instruction.
    lasting: Vec<usize>,
}

/// What lies on one side of a barrier.
#[derive(Default)]
pub(super) struct Side {
    /// Sorted.
    pub visits: Vec<usize>,
    /// The barriers at which it ends.
    pub stops: Vec<usize>,
    pub steps: usize,
}

fn flood(neighbours: &Lists<usize>, roots: impl IntoIterator<Item = usize>) -> Vec<bool> {
    closure(neighbours.len(), roots, |point, work| work.extend(&neighbours[point]))
}

impl Regions {
    pub fn new(walk: &Walk) -> Self {
        let (points, successors) = (&walk.points, &walk.successors);
        let arcs = successors.pairs().map(|(from, to)| (to as u32, from as usize)).collect_vec();
        let predecessors = Lists::new(points.len(), &arcs);
        let is_busy = flood(
            &predecessors,
            points.iter().positions(|it| matches!(it, Point::Visit(_) | Point::Barrier(..))),
        );
        let keeps_step = |point: usize| match points[point] {
            Point::Visit(visit) => walk.visits[visit].access.is_some(),
            Point::Barrier(..) => false,
            _ => true,
        };
        let (mut is_leaving, mut is_covered) = (vec![false; points.len()], vec![false; points.len()]);
        let (rejoins, mut parting, mut steps) = (OnceCell::new(), Vec::new(), STEPS_PER_POINT * points.len());
        for fork in points.iter().positions(|point| matches!(point, Point::Fork)) {
            if successors[fork].iter().filter(|&&arm| is_busy[arm]).count() < 2 {
                is_leaving[fork] = true;
            } else if !is_covered[fork] {
                let rejoin = rejoins.get_or_init(|| self::rejoins(successors, EXIT))[fork];
                match region(successors, (fork, rejoin), &mut steps, keeps_step) {
                    Some(region) => region.into_iter().for_each(|point| is_covered[point] = true),
                    None => parting.push(fork),
                }
            }
        }
        let lasts = |point: &Point| matches!(*point, Point::Visit(visit) if walk.visits[visit].access.is_some_and(|it| it.0.touch.dma));
        let lasting = points.iter().positions(lasts).collect();
        Self { predecessors, is_out_of_step: flood(successors, parting), is_leaving, lasting }
    }

    /// What may be done before the barrier at `point`, back to where it `stops`.
    pub fn before(&self, walk: &Walk, point: usize, stops: impl Fn(usize) -> bool) -> Side {
        let mut side = Side::default();
        let mut seen = side.spread(walk, &self.predecessors, &[point], stops);
        if !self.lasting.is_empty() {
            let earlier = flood(&self.predecessors, [point]);
            seen.extend(self.lasting.iter().filter(|&&copy| earlier[copy]));
            side.steps += earlier.len();
        }
        side.with_visits(walk, seen)
    }

    /// What may be done after it. Once work-items can have left, no barrier orders what those did.
    pub fn after(&self, walk: &Walk, point: usize, stops: impl Fn(usize) -> bool) -> Side {
        let mut side = Side::default();
        let mut seen = side.spread(walk, &walk.successors, &[point], stops);
        let leaving = seen.iter().copied().filter(|&point| self.is_leaving[point]).collect_vec();
        seen.extend(side.spread(walk, &walk.successors, &leaving, |_| false));
        side.with_visits(walk, seen)
    }
}

impl Side {
    fn spread(
        &mut self,
        walk: &Walk,
        neighbours: &Lists<usize>,
        from: &[usize],
        stops: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let mut work = from.iter().flat_map(|&point| &neighbours[point]).copied().collect_vec();
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(point) = work.pop() {
            self.steps += 1;
            if !seen.insert(point) {
                continue;
            } else if matches!(walk.points[point], Point::Barrier(..)) && stops(point) {
                self.stops.push(point);
            } else {
                found.push(point);
                work.extend(&neighbours[point]);
            }
        }
        found
    }

    fn with_visits(self, walk: &Walk, points: Vec<usize>) -> Self {
        let visit =
            |point: usize| if let Point::Visit(visit) = walk.points[point] { Some(visit) } else { None };
        Self { visits: points.into_iter().filter_map(visit).sorted_unstable().dedup().collect(), ..self }
    }
}
