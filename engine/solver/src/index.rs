//! The problem with its cross-references, which never change during a search.

use crate::conditions::Condition;
use crate::cost::Objective;
use crate::lists::{Lists, sorted_set};
use crate::slots::{SlotId, Slots};
use crate::{Firing, FiringId, Kernel, KernelId, Position, Problem, Site, SiteId};

pub(crate) type ConditionId = u32;

/// A placement that restricts addresses: it spans several kernels, or names an address.
pub(crate) struct Tie {
    pub firing: FiringId,
    pub at: Option<u64>,
    pub slots: Vec<SlotId>,
}

/// A pair of slots that may overlap if a firing is chosen.
#[derive(Clone, Copy, Default)]
pub(crate) struct Share {
    pub firing: FiringId,
    pub slots: (SlotId, SlotId),
}

pub(crate) struct Index<'p> {
    pub problem: &'p Problem,
    pub objective: Objective<'p>,
    pub slots: Slots,
    pub ties: Vec<Tie>,
    pub conditions: Vec<Condition>,
    // By firing.
    pub placed: Lists<SlotId>,
    pub ties_of: Lists<u32>,
    pub conditions_of: Lists<ConditionId>,
    pub children: Lists<FiringId>,
    pub made: Lists<SiteId>,
    pub prices: Vec<u64>,
    // By site.
    pub claimants: Lists<FiringId>,
    pub reliers: Lists<FiringId>,
    // By variable.
    pub sharers: Lists<FiringId>,
    pub touchers: Lists<FiringId>,
    // By slot.
    pub ties_at: Lists<u32>,
    /// The other slot of each share, with its firing.
    pub shares_at: Lists<(SlotId, FiringId)>,
    pub conditions_at: Lists<ConditionId>,
    // By kernel.
    pub shares_in: Lists<Share>,
    pub reserves_in: Lists<(FiringId, u64)>,
    pub addresses_in: Lists<(FiringId, SlotId, u64)>,
    pub conditions_in: Lists<ConditionId>,
}

impl<'p> Index<'p> {
    pub fn new(problem: &'p Problem) -> Self {
        let (kernels, firings) = (problem.kernels.len(), problem.firings.len());
        let (sites, variables) = (problem.sites.len(), problem.variables.len());
        let slots = Slots::new(problem);
        let (placed, ties) = placements(problem, &slots);
        let each = || problem.firings.iter().zip(0..);
        let conditions: Vec<_> = each()
            .flat_map(|(firing, id)| (0..firing.requires.len()).map(move |position| (id, position)))
            .filter_map(|(id, position)| Condition::new(problem, &slots, id, position))
            .collect();
        let made = problem.sites.iter().zip(0..).filter_map(|(site, id)| match site {
            Site::MadeBy(maker) => Some((*maker, id)),
            _ => None,
        });
        let shares = each().flat_map(|(firing, id)| firing.shares.iter().map(move |share| (share, id)));
        let shares_in = shares.clone().filter_map(|(&(a, b, kernel), firing)| {
            Some((kernel, Share { firing, slots: (slots.find(a, kernel)?, slots.find(b, kernel)?) }))
        });
        let shares_at = shares_in
            .clone()
            .flat_map(|(_, Share { firing, slots: (a, b) })| [(a, (b, firing)), (b, (a, firing))]);
        let reserves = each().flat_map(|(f, id)| f.reserves.iter().map(move |&(k, bytes)| (k, (id, bytes))));
        let addresses = ties.iter().filter_map(|tie| Some((tie, tie.at?))).flat_map(|(tie, at)| {
            let slots = &slots;
            tie.slots.iter().map(move |&slot| (slots[slot].kernel, (tie.firing, slot, at)))
        });
        let price = |firing: &Firing| {
            firing.operations.iter().map(|&id| problem.prices[id as usize]).fold(0, u64::saturating_add)
        };
        Self {
            problem,
            objective: Objective(&problem.objective),
            placed,
            ties_of: Lists::new(firings, ties.iter().map(|tie| tie.firing).zip(0..)),
            conditions_of: Lists::new(firings, conditions.iter().map(|c| c.firing).zip(0..)),
            children: invert(firings, &problem.firings, |firing| &firing.parents),
            made: Lists::new(firings, made),
            prices: problem.firings.iter().map(price).collect(),
            claimants: invert(sites, &problem.firings, |firing| &firing.claims),
            reliers: invert(sites, &problem.firings, |firing| &firing.relies_on),
            sharers: Lists::new(variables, shares.flat_map(|(&(a, b, _), id)| [(a, id), (b, id)])),
            touchers: invert(variables, &problem.firings, |firing| &firing.touches),
            ties_at: invert(slots.count(), &ties, |tie| &tie.slots),
            shares_at: Lists::new(slots.count(), shares_at),
            conditions_at: invert(slots.count(), &conditions, |condition| &condition.slots),
            shares_in: Lists::new(kernels, shares_in),
            reserves_in: Lists::new(kernels, reserves),
            addresses_in: Lists::new(kernels, addresses),
            conditions_in: invert(kernels, &conditions, |condition| &condition.ends),
            slots,
            ties,
            conditions,
        }
    }

    pub fn firing(&self, id: FiringId) -> &'p Firing {
        &self.problem.firings[id as usize]
    }

    pub fn kernel(&self, id: KernelId) -> &'p Kernel {
        &self.problem.kernels[id as usize]
    }

    pub fn site(&self, id: SiteId) -> Site {
        self.problem.sites[id as usize]
    }

    pub fn price(&self, id: FiringId) -> u64 {
        self.prices[id as usize]
    }

    /// The kernels of `slots`, each once.
    pub fn kernels_of(&self, slots: &[SlotId]) -> Vec<KernelId> {
        sorted_set(slots.iter().map(|&slot| self.slots[slot].kernel))
    }

    /// The conditions of a firing.
    pub fn requires(&self, id: FiringId) -> impl Iterator<Item = &Condition> {
        self.conditions_of[id].iter().map(|&condition| &self.conditions[condition as usize])
    }

    /// The firings that cannot be chosen with this one, some more than once.
    pub fn rivals(&self, id: FiringId) -> impl Iterator<Item = FiringId> {
        let firing = self.firing(id);
        let by_claim = firing.claims.iter().flat_map(|&s| self.claimants[s].iter().chain(&self.reliers[s]));
        let by_reliance = firing.relies_on.iter().flat_map(|&site| &self.claimants[site]);
        let by_touch = firing.touches.iter().flat_map(|&variable| &self.sharers[variable]);
        let by_share = firing.shares.iter().flat_map(|&(a, b, _)| [a, b]).flat_map(|v| &self.touchers[v]);
        by_claim.chain(by_reliance).chain(by_touch).chain(by_share).copied().filter(move |&other| other != id)
    }

    /// Whether all that a firing does is let variables overlap.
    pub fn only_shares(&self, id: FiringId) -> bool {
        let firing = self.firing(id);
        !firing.shares.is_empty() && firing.placements.is_empty() && firing.claims.is_empty()
    }
}

/// The slots of each firing, and the ties among them.
fn placements(problem: &Problem, slots: &Slots) -> (Lists<SlotId>, Vec<Tie>) {
    let (mut placed, mut ties) = (Vec::new(), Vec::new());
    for (firing, id) in problem.firings.iter().zip(0..) {
        for placement in &firing.placements {
            let first = placed.len();
            let found = placement.kernels.iter().filter_map(|&kernel| slots.find(placement.variable, kernel));
            placed.extend(found.map(|slot| (id, slot)));
            let at = if let Position::At(address) = placement.position { Some(address) } else { None };
            if at.is_some() || placement.kernels.len() > 1 {
                ties.push(Tie { firing: id, at, slots: placed[first..].iter().map(|pair| pair.1).collect() });
            }
        }
    }
    (Lists::new(problem.firings.len(), placed), ties)
}

/// For each of `ids`, the positions of the owners that list it.
fn invert<T>(ids: usize, owners: &[T], listed: impl Fn(&T) -> &Vec<u32>) -> Lists<u32> {
    let each = owners.iter().zip(0..);
    Lists::new(ids, each.flat_map(|(owner, position)| listed(owner).iter().map(move |&id| (id, position))))
}
