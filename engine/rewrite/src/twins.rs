//! Shows the solver one site in place of many that have the same ways.
//!
//! *Twins* are uses of a variable, in several functions, that the same many kernels run. What suits one suits all,
//! so they are decided together, and the problem grows with the placements that differ.

use crate::diagnosis::Diagnosis;
use crate::eval::Failure;
use crate::fire::{MAX_PLACED, too_many_placements};
use crate::graph::State;
use itertools::Itertools;
use lds_solver::{Contest, Fault, Firing, FiringId, Problem, Rejection, Site, SiteId, Solution};
use rustc_hash::{FxHashMap, FxHashSet};

/// The problem that the solver gets.
pub struct Merged {
    pub problem: Problem,
    /// For each of its firings, the one that it is made from.
    origins: Vec<FiringId>,
    /// For each firing of the full problem, the one that stands for it.
    stand_ins: Vec<FiringId>,
    /// By a twin's site and a stand-in, its own firing.
    own: FxHashMap<(SiteId, FiringId), FiringId>,
}

impl Merged {
    /// `None` if every firing holds its own placements, and the solver can take `full` as it is.
    pub fn of(state: &State, full: &Problem) -> Result<Option<Self>, Diagnosis> {
        if state.firings.iter().all(|firing| firing.placed_like.is_none()) {
            return Ok(None);
        }
        let Problem { kernels, variables, sites, late, prices, objective, .. } = full;
        let problem = Problem {
            kernels: kernels.clone(),
            variables: variables.clone(),
            sites: sites.clone(),
            firings: Vec::new(),
            late: late.clone(),
            prices: prices.clone(),
            objective: objective.clone(),
        };
        let mut merged =
            Self { problem, origins: Vec::new(), stand_ins: Vec::new(), own: Default::default() };
        let (leaders, mut placed) = (leaders(state, full), 0);
        for (firing, id) in full.firings.iter().zip(0..) {
            if let Some(&leader) = leaders.get(&id) {
                merged.absorb(id, firing, merged.stand_ins[leader as usize]);
                continue;
            }
            let placer = state.placer(id) as usize;
            let placements = full.firings[placer].placements.clone();
            placed += placements.iter().map(|placement| placement.kernels.len()).sum::<usize>();
            if placed > MAX_PLACED {
                let failure = Failure::new(state.firings[placer].place_spans[0], too_many_placements());
                return Err(failure.in_match(state, state.match_of(id)));
            }
            let parents = firing.parents.iter().map(|&parent| merged.stand_ins[parent as usize]).collect();
            merged.stand_ins.push(merged.origins.len() as FiringId);
            merged.origins.push(id);
            merged.problem.firings.push(Firing { placements, parents, ..firing.clone() });
        }
        for firing in &mut merged.problem.firings {
            firing.operations.sort_unstable();
            firing.operations.dedup();
        }
        for site in &mut merged.problem.sites {
            if let Site::MadeBy(maker) = site {
                *maker = merged.stand_ins[*maker as usize];
            }
        }
        Ok(Some(merged))
    }

    fn absorb(&mut self, id: FiringId, twin: &Firing, stand_in: FiringId) {
        let all = &mut self.problem.firings[stand_in as usize];
        all.operations.extend(&twin.operations);
        all.gain = all.gain.saturating_add(twin.gain);
        all.charges.iter_mut().zip(twin.charges).for_each(|(sum, charge)| *sum = sum.saturating_add(charge));
        self.problem.sites[twin.claims[0] as usize] = Site::Optional;
        self.own.insert((twin.claims[0], stand_in), id);
        self.stand_ins.push(stand_in);
    }

    /// The answer to the full problem.
    pub fn spread(&self, mut solution: Solution) -> Solution {
        solution.chosen = self.stand_ins.iter().map(|&id| solution.chosen[id as usize]).collect();
        let origin = |id: &mut FiringId| *id = self.origins[*id as usize];
        for fault in &mut solution.faults {
            match fault {
                Fault::Unmet(firing, _) | Fault::BadAddress(firing, _) => origin(firing),
                Fault::Conflict(a, b) => [a, b].into_iter().for_each(origin),
                Fault::Unclaimed(_) | Fault::OverLimit(_) | Fault::Sealed(_) => {}
            }
        }
        solution
    }

    /// Why firings of the full problem lost. The prices are those of all twins together.
    pub fn contests(
        &self,
        full: &Problem,
        solution: &Solution,
        firings: &[FiringId],
        priced: bool,
    ) -> Vec<Contest> {
        let chosen = self.origins.iter().map(|&id| solution.chosen[id as usize]).collect();
        let solution = Solution { chosen, frames: solution.frames.clone(), ..Solution::default() };
        let asked = firings.iter().map(|&id| self.stand_ins[id as usize]).sorted().dedup().collect_vec();
        let contests = lds_solver::contests(&self.problem, &solution, &asked, priced);
        let translate = |&id: &FiringId| {
            let mut contest = contests[asked.partition_point(|&it| it < self.stand_ins[id as usize])].clone();
            let own = |other: &mut FiringId| {
                let twin =
                    full.firings[id as usize].claims.first().and_then(|&site| self.own.get(&(site, *other)));
                *other = *twin.unwrap_or(&self.origins[*other as usize]);
            };
            if let Rejection::Parent(other) | Rejection::Outbid { winner: Some(other), .. } =
                &mut contest.rejection
            {
                own(other);
            }
            contest.firings.iter_mut().flatten().for_each(own);
            contest
        };
        firings.iter().map(translate).collect()
    }
}

/// For each firing of a twin, the like firing of the first of those twins.
fn leaders(state: &State, full: &Problem) -> FxHashMap<FiringId, FiringId> {
    let parents = full.firings.iter().flat_map(|firing| firing.parents.iter().copied());
    let makers =
        full.sites.iter().filter_map(|&site| if let Site::MadeBy(id) = site { Some(id) } else { None });
    let entangled: FxHashSet<_> = parents.chain(makers).collect();
    let likeness = |&id: &FiringId| {
        let it = &full.firings[id as usize];
        let others =
            [it.parents.len(), it.relies_on.len(), it.shares.len(), it.touches.len(), it.reserves.len()];
        (it.claims.len() == 1 && others == [0; 5] && !entangled.contains(&id))
            .then(|| (state.placer(id), &it.requires, it.must, it.optional, it.gain, it.charges))
    };
    let mut claimants = vec![Vec::new(); full.sites.len()];
    for (firing, id) in full.firings.iter().zip(0..) {
        firing.claims.iter().for_each(|&site| claimants[site as usize].push(id));
    }
    let (mut firsts, mut leaders) = (FxHashMap::default(), FxHashMap::default());
    for (_, ways) in full.sites.iter().zip(&claimants).filter(|(site, _)| **site == Site::Required) {
        let Some(key) = ways.iter().map(likeness).collect::<Option<Vec<_>>>() else { continue };
        let first = *firsts.entry(key).or_insert(ways);
        if first.iter().zip(ways).all(|(leader, way)| leader < way) {
            leaders.extend(ways.iter().copied().zip(first.iter().copied()));
        }
    }
    leaders
}
