//! Branch and bound over which firings are chosen. `skyline` finds the best layout of each choice.

use super::Search;
use super::proof::Proof;
use super::skyline::Skyline;
use crate::bound::private_prices;
use crate::cost::{Cost, Extent};
use crate::pack::align_up;
use crate::{CHARGES, FiringId, Term};

/// Larger parts are left to local search.
const MOST_SLOTS: u64 = 200;
const MOST_FIRINGS: usize = 400;

impl Search<'_, '_> {
    /// Looks for a better answer, and raises the bound if it gets through all of them.
    pub(super) fn prove(&mut self) {
        if self.is_proven()
            || self.effort == 0
            || self.size > MOST_SLOTS
            || self.part.firings.len() > MOST_FIRINGS
        {
            return;
        }
        let gain =
            |&id: &FiringId| if self.chooser.is_allowed(id) { self.index.firing(id).gain.max(0) } else { 0 };
        let mut gains: Vec<i128> = self.part.firings.iter().map(|id| gain(id).into()).chain([0]).collect();
        (1..gains.len()).rev().for_each(|position| gains[position - 1] += gains[position]);
        let mut savings = vec![[0; CHARGES]; gains.len()];
        for (position, &id) in self.part.firings.iter().enumerate().rev() {
            let charges = self.index.firing(id).charges;
            savings[position] =
                std::array::from_fn(|at| savings[position + 1][at] + i64::from(charges[at].min(0)));
        }
        let start = self.state.mark();
        let mut proof = Proof {
            best: self.snapshot(),
            doubt: None,
            deadline: self.deadline(if start.cost.is_valid() { 15_000 } else { 150_000 }, 0),
            prices: private_prices(self.index, self.chooser, self.part, &[]),
            gains,
            savings,
        };
        self.clear();
        let is_complete = self.branch(0, &mut proof);
        self.state.undo(start);
        if proof.best.cost != start.cost {
            self.restore(&proof.best);
        }
        self.state.commit();
        if is_complete && proof.best.cost.is_valid() {
            self.bound = proof.doubt.filter(|doubt| self.beats(doubt, &proof)).unwrap_or(proof.best.cost);
        }
    }

    /// Whether an answer of this cost would be valid and the best so far.
    pub(super) fn beats(&self, cost: &Cost, proof: &Proof) -> bool {
        cost.is_valid() && self.objective.compare(cost, &proof.best.cost).is_lt()
    }

    /// Decides the part's firings from `position` on. False if the steps ran out.
    fn branch(&mut self, position: usize, proof: &mut Proof) -> bool {
        let Some(&id) = self.part.firings.get(position) else {
            let is_whole = !self.part.sites.iter().any(|&site| self.state.is_open(site));
            return !is_whole || Skyline::new(self).search(self, proof);
        };
        let (index, firing) = (self.index, self.index.firing(id));
        let is_ready = firing.parents.iter().all(|&parent| self.state.is_chosen(parent));
        let is_last_chance =
            |&site: &u32| self.state.is_open(site) && index.claimants[site].last() == Some(&id);
        let is_needed = self.chooser.role(id).forced
            || firing.must && is_ready
            || firing.claims.iter().any(is_last_chance);
        if is_ready
            && self.chooser.is_allowed(id)
            && !index.rivals(id).any(|rival| self.state.is_chosen(rival))
        {
            let start = self.state.mark();
            self.state.toggle(id);
            let is_void = firing.touches.iter().any(|&variable| self.state.is_contested(variable));
            let is_complete = is_void || self.descend(position, proof);
            self.state.undo(start);
            if !is_complete || !is_void && self.is_harmless(id) {
                return is_complete;
            }
        }
        is_needed || self.descend(position, proof)
    }

    fn descend(&mut self, position: usize, proof: &mut Proof) -> bool {
        self.state.steps += 20 * self.part.kernels.len() as u64 + self.size + self.part.sites.len() as u64;
        self.state.steps < proof.deadline
            && (!self.beats(&self.optimistic_cost(position + 1, proof), proof)
                || self.branch(position + 1, proof))
    }

    /// Whether no answer gets worse by choosing a firing as well.
    fn is_harmless(&self, id: FiringId) -> bool {
        let (index, firing) = (self.index, self.index.firing(id));
        let is_free = firing.gain >= 0
            && firing.charges == [0; CHARGES]
            && index.price(id) == 0
            && firing.reserves.is_empty();
        let is_alone =
            index.rivals(id).next().is_none() && index.children[id].is_empty() && index.made[id].is_empty();
        index.only_shares(id) && is_free && is_alone && firing.requires.is_empty()
    }

    /// The terms that depend only on which firings are chosen.
    pub(super) fn firing_cost(&self) -> Cost {
        let mut cost = Cost::default();
        [Term::Access, Term::Gain].into_iter().for_each(|term| cost[term] = self.state.cost[term]);
        cost.charges = self.state.cost.charges;
        cost
    }

    /// No way of deciding the firings from `position` on costs less.
    fn optimistic_cost(&self, position: usize, proof: &Proof) -> Cost {
        let (index, state) = (self.index, &self.state);
        let mut cost = self.firing_cost();
        let open = self.part.sites.iter().zip(&proof.prices).filter(|(site, _)| state.is_open(**site));
        cost[Term::Access] += open.map(|(_, &price)| i128::from(price)).sum::<i128>();
        cost[Term::Gain] -= proof.gains[position];
        cost.charges.iter_mut().zip(proof.savings[position]).for_each(|(charge, saving)| *charge += saving);
        for (&kernel, floor) in self.part.kernels.iter().zip(&self.floors) {
            let apart =
                index.slots.of(kernel).filter(|&s| state.is_live(s) && index.shares_in[kernel].is_empty());
            let bytes = apart
                .map(|slot| index.slots[slot].size)
                .fold(index.kernel(kernel).occupied, u64::saturating_add);
            let size = align_up(bytes, floor.extent.end_align.unwrap_or(1)).max(floor.extent.size);
            let reserved = floor.extent.reserved.max(state.extent(kernel).reserved);
            cost += state.kernel_cost(kernel, &Extent { size, reserved, ..floor.extent });
        }
        cost
    }
}
