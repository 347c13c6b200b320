//! Says why firings were not chosen, by choosing each and seeing what goes wrong.

use crate::choice::Chooser;
use crate::cost::{Cost, Extent};
use crate::index::Index;
use crate::lists::sorted_set;
use crate::repair::{Growth, THOROUGH};
use crate::state::State;
use crate::{Contest, Firing, FiringId, Frame, Kernel, KernelId, Problem, Rejection, Solution, Term, Tier};
use std::cmp::Reverse;

/// Why each of `firings`, which `solution` does not choose, lost.
pub fn rejections(problem: &Problem, solution: &Solution, firings: &[FiringId]) -> Vec<Rejection> {
    contests(problem, solution, firings, false).into_iter().map(|contest| contest.rejection).collect()
}

/// The same. If `priced`, with the two sides and their prices for those that lost on cost.
pub fn contests(problem: &Problem, solution: &Solution, firings: &[FiringId], priced: bool) -> Vec<Contest> {
    let index = Index::new(problem);
    let mut state = State::new(&index);
    let kernels: Vec<KernelId> = (0..problem.kernels.len() as KernelId).collect();
    let chosen: Vec<FiringId> =
        (0..).zip(&solution.chosen).filter(|pair| *pair.1).map(|pair| pair.0).collect();
    let addresses = (0..index.slots.count() as u32).filter_map(|slot| {
        let given = &index.slots[slot];
        Some((slot, solution.frames[given.kernel as usize].address(given.variable)?))
    });
    state.adopt(&kernels, &chosen, addresses);
    state.commit();
    state.floors = solution.frames.iter().map(|frame| frame.floor).collect();
    let before = state.extents.clone();
    let mut trial = Trial { chooser: Chooser::new(&index), state, solution, before };
    firings.iter().map(|&firing| trial.contest(firing, priced)).collect()
}

impl Kernel {
    /// The fewest bytes to take out of the variables that `frame` cannot do without, so that an optional
    /// firing gets `wanted` bytes; `None` if no amount does. It is `wanted - left` of
    /// [`Rejection::OverBudget`], unless freeing that much lifts the kernel into a better tier, which the
    /// firing then may not leave.
    pub fn bytes_to_free(&self, frame: &Frame, wanted: u64) -> Option<u64> {
        let needed = frame.size.saturating_add(frame.reserved.unwrap_or(0)).saturating_add(wanted);
        let fits = |tier: &Tier| {
            let freed = needed.max(frame.baseline).saturating_sub(tier.up_to.min(self.limit));
            let rest = frame.baseline.checked_sub(freed).filter(|&rest| rest >= self.occupied)?;
            (self.tier(rest) == *tier).then_some(freed)
        };
        self.tiers.iter().filter_map(fits).min().filter(|_| !self.sealed)
    }
}

struct Trial<'p> {
    state: State<'p>,
    chooser: Chooser<'p>,
    solution: &'p Solution,
    /// By kernel, in the solution.
    before: Vec<Extent>,
}

impl Trial<'_> {
    fn contest(&mut self, firing: FiringId, priced: bool) -> Contest {
        let start = self.state.mark();
        let rejection = self.reject(firing, &start.cost);
        let mut contest = Contest { rejection, firings: Default::default(), prices: Vec::new() };
        if priced
            && matches!(contest.rejection, Rejection::Outbid { .. })
            && self.state.cost.broken <= start.cost.broken
        {
            let toggled = self.state.toggled_since(start);
            contest.firings = <[_; 2]>::from(toggled.into_iter().partition(|&id| self.state.is_chosen(id)));
            contest.prices = self.prices(&contest.firings, start.cost);
        }
        self.state.undo(start);
        contest
    }

    /// What each side costs, beyond all that the two have in common. The state has the first side chosen.
    fn prices(&mut self, [own, rivals]: &[Vec<FiringId>; 2], before: Cost) -> Vec<(Term, [i128; 2])> {
        if own.is_empty() {
            return Vec::new();
        }
        let (index, after) = (self.state.index, self.state.cost);
        let kernels = sorted_set(own.iter().chain(rivals).flat_map(|&id| {
            let (firing, placed) =
                (index.firing(id), index.placed[id].iter().map(|&it| index.slots[it].kernel));
            placed.chain(firing.shares.iter().map(|it| it.2)).chain(firing.reserves.iter().map(|it| it.0))
        }));
        let mut frames = Cost::default();
        kernels.iter().for_each(|&id| frames += self.state.kernel_cost(id, &self.before[id as usize]));
        own.iter().for_each(|&id| self.state.toggle(id));
        let price = |term| {
            let is_of_firings = matches!(term, Term::Gain | Term::Access);
            let common = if is_of_firings { self.state.cost[term] } else { before[term] - frames[term] };
            (term, [after[term] - common, before[term] - common])
        };
        [Term::Occupancy, Term::LlcOccupancy, Term::Gain, Term::Allocated, Term::Access, Term::Bytes]
            .map(price)
            .into()
    }

    fn reject(&mut self, firing: FiringId, cost: &Cost) -> Rejection {
        let index = self.state.index;
        if let Some(&parent) = index.firing(firing).parents.iter().find(|&&id| !self.state.is_chosen(id)) {
            return Rejection::Parent(parent);
        }
        if let Some(site) = self.chooser.role(firing).dead_end {
            return Rejection::Unclaimable(site);
        }
        let rivals = || index.rivals(firing).filter(|&rival| self.state.is_chosen(rival));
        if let Some(must) =
            rivals().find(|&rival| index.firing(rival).must || self.chooser.role(rival).forced)
        {
            return Rejection::Outbid { winner: Some(must), term: None };
        }
        // Of several in its way, the one that holds most of its sites won them; then the one that is worth most.
        let claims = &index.firing(firing).claims;
        let held = |rival: &Firing| rival.claims.iter().filter(|site| claims.contains(site)).count();
        let strength = |&id: &FiringId| (held(index.firing(id)), index.firing(id).worth(), Reverse(id));
        let winner = sorted_set(rivals()).into_iter().max_by_key(strength);
        self.force(firing, winner, cost)
    }

    /// Chooses a firing, and reports the first thing that is then worse than `cost`.
    fn force(&mut self, firing: FiringId, winner: Option<FiringId>, cost: &Cost) -> Rejection {
        let index = self.state.index;
        self.chooser.switch(&mut self.state, &[firing]);
        if self.state.cost.broken > cost.broken {
            return self.blocked(firing, winner);
        }
        let is_same_place = winner.is_some_and(|winner| index.placed[winner] == index.placed[firing]);
        let loss = index.objective.first_loss(&self.state.cost, cost);
        if is_same_place && loss.is_some() {
            return Rejection::Outbid { winner, term: loss };
        }
        let reserved = index.firing(firing).reserves.iter().map(|reserve| reserve.0);
        let kernels = sorted_set(index.kernels_of(&self.state.pending).into_iter().chain(reserved));
        self.state.repair(Growth::Least);
        for &kernel in kernels.iter().filter(|_| !is_same_place) {
            self.state.tighten(kernel, THOROUGH);
        }
        self.state.settle();
        let overruns = kernels.iter().filter_map(|&kernel| self.overrun(firing, kernel));
        if let Some((_, rejection)) = overruns.rev().max_by_key(|overrun| overrun.0) {
            return rejection;
        }
        let mut misplaced = kernels.iter().flat_map(|&k| self.state.misplaced(k, self.state.extent(k).size));
        if let Some((_, slot, _)) = misplaced.next().filter(|_| self.state.cost.broken > cost.broken) {
            return Rejection::BadAddress(index.slots[slot].variable);
        }
        if let Some(&id) = index.conditions_of[firing].iter().find(|&&id| self.state.unmet[id as usize]) {
            return Rejection::Unmet(index.conditions[id as usize].position);
        }
        if self.state.cost.broken > cost.broken {
            return self.blocked(firing, winner);
        }
        Rejection::Outbid { winner, term: index.objective.first_loss(&self.state.cost, cost) }
    }

    /// The reason when choosing a firing breaks a constraint of some other firing.
    fn blocked(&self, firing: FiringId, winner: Option<FiringId>) -> Rejection {
        let (index, state) = (self.state.index, &self.state);
        let was_chosen = |id: &FiringId| self.solution.chosen[*id as usize];
        let is_broken = |&site: &u32| {
            let holder = state.holder(site);
            holder.is_none_or(|id| index.conditions_of[id].iter().any(|&c| state.unmet[c as usize]))
        };
        if let Some(site) = index.made[firing].iter().copied().find(is_broken) {
            return Rejection::Unclaimable(site);
        }
        let children = index.children[firing].iter().copied().filter(|&child| state.is_chosen(child));
        let opposed = children.flat_map(|child| index.rivals(child)).find(was_chosen);
        let upset =
            || index.conditions.iter().zip(&state.unmet).find(|pair| *pair.1).map(|pair| pair.0.firing);
        Rejection::Outbid { winner: winner.or(opposed).or_else(upset).filter(was_chosen), term: None }
    }

    /// By how much a kernel now passes what it may take, with the rejection that says so.
    fn overrun(&self, firing: FiringId, kernel: KernelId) -> Option<(u64, Rejection)> {
        let given = self.state.index.kernel(kernel);
        let (old, new) = (&self.before[kernel as usize], self.state.extent(kernel));
        let (had, needs) = (old.needed(), new.needed());
        let (tier, next) = (given.tier(had), given.tier(needs));
        let limit = if given.sealed && new.size > given.occupied { had } else { given.limit };
        let objective = self.state.index.objective;
        let guards_tier = self.chooser.role(firing).spare || {
            let gains = self.state.index.firing(firing).is_gainful();
            gains && objective.before_gains().counts(Term::Occupancy)
        };
        let budget = if guards_tier { tier.up_to.min(limit) } else { limit };
        let waves = match (tier.waves, next.waves) {
            _ if budget == limit => None,
            (from, to) if from == to => Some((tier.llc_waves, next.llc_waves)),
            waves => Some(waves),
        };
        let (wanted, left) = (needs.checked_sub(had)?, budget.saturating_sub(had));
        (wanted > left).then(|| (wanted - left, Rejection::OverBudget { kernel, wanted, left, waves }))
    }
}
