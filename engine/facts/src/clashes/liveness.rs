//! Where a variable holds a value that was written earlier and may be read later.

use super::overwrites::Overwrites;
use super::timeline::{Progress, STEPS_PER_POINT, Timeline, flood};
use crate::Access;
use crate::lists::closure;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

impl Timeline {
    /// Marks the points at which a variable is live. `points` has each of its points with its access.
    pub(super) fn live(
        &self,
        points: &[(usize, usize)],
        accesses: &[Access],
        overwrites: &Overwrites,
    ) -> Vec<bool> {
        let (mut live, reads) = self.supplied(points, accesses, overwrites);
        let writes = points.iter().filter(|&&(_, index)| accesses[index].writes);
        let group =
            |point, index: usize| overwrites.groups[index].filter(|_| !self.doubtful.contains(&point));
        let groups = writes.map(|&(point, index)| (group(point, index), point)).into_group_map();
        for (group, writes) in groups.into_iter().sorted() {
            let written = flood(&self.successors, writes.iter().copied());
            let renewals = if group.is_some() { self.made_by_all(&writes, &written) } else { Vec::new() };
            for (point, is_needed) in self.needed(&reads, &renewals).into_iter().enumerate() {
                live[point] |= is_needed && written[point];
            }
        }
        live
    }

    /// Marks the points between reads and the writes that supply them, and lists the other reads.
    fn supplied(
        &self,
        points: &[(usize, usize)],
        accesses: &[Access],
        overwrites: &Overwrites,
    ) -> (Vec<bool>, Vec<usize>) {
        let in_run: FxHashMap<_, _> = points
            .iter()
            .filter_map(|&(point, index)| Some(((*self.runs.get(&point)?, index), point)))
            .collect();
        let supplier = |point, index: usize| {
            let write = in_run.get(&(*self.runs.get(&point)?, overwrites.suppliers[index]?));
            write.copied().filter(|write| !self.doubtful.contains(write))
        };
        let reads = points.iter().filter(|&&(_, index)| accesses[index].reads);
        let groups = reads.map(|&(point, index)| (supplier(point, index), point)).into_group_map();
        let len = self.successors.len();
        let (mut latest, mut others, mut steps) = (vec![None; len], Vec::new(), STEPS_PER_POINT * len);
        for (write, mut work) in groups.into_iter().sorted() {
            if write.is_none() || steps == 0 {
                others.append(&mut work);
            }
            while let Some(point) = work.pop() {
                steps = steps.saturating_sub(1);
                if std::mem::replace(&mut latest[point], write) != write && Some(point) != write {
                    work.extend(&self.predecessors[point]);
                }
            }
        }
        (latest.iter().map(Option::is_some).collect(), others)
    }

    /// Those of a group's `writes` that no work-item can miss once it has made one of them.
    fn made_by_all(&self, writes: &[usize], written: &[bool]) -> Vec<usize> {
        let leaving = self.leaving.iter().filter(|&&fork| written[fork]);
        let parted = flood(&self.successors, leaving.chain(&self.out_of_step).copied());
        let on_arms: FxHashSet<_> = self.concurrent.iter().flatten().collect();
        writes.iter().copied().filter(|point| !parted[*point] && !on_arms.contains(point)).collect()
    }

    /// Marks the points from which a value can get to one of `reads`. It ends at one of the `renewals`, which
    /// are sorted, unless the read can overtake another work-item's write for want of a fenced barrier.
    fn needed(&self, reads: &[usize], renewals: &[usize]) -> Vec<bool> {
        let progress = self.progress(renewals);
        let (ordered, early): (Vec<_>, Vec<_>) =
            reads.iter().partition(|&&read| progress[read] == Progress::Ordered);
        let renewed = closure(self.predecessors.len(), ordered, |point, work| {
            if renewals.binary_search(&point).is_err() {
                work.extend(&self.predecessors[point]);
            }
        });
        flood(&self.predecessors, early).into_iter().zip(renewed).map(|(a, b)| a || b).collect()
    }
}
