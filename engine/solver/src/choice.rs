//! Changes which firings are chosen, keeping the choice consistent where it can.

use crate::index::Index;
use crate::lists::{Lists, Marks};
use crate::parts::Part;
use crate::state::State;
use crate::{FiringId, Site, SiteId};

/// What is known about a firing before any search.
#[derive(Clone, Copy, Default)]
pub(crate) struct Role {
    /// Every valid answer has it.
    pub forced: bool,
    /// It, or a firing that it depends on, may spend only what is left in the tiers.
    pub spare: bool,
    /// A site that it makes, which no firing could claim.
    pub dead_end: Option<SiteId>,
}

#[derive(Clone)]
pub(crate) struct Chooser<'p> {
    index: &'p Index<'p>,
    roles: Vec<Role>,
    /// By site: its claimants, from the one that asks least of the layout.
    pub loosest_first: Lists<FiringId>,
    /// Whether spare firings may be chosen.
    pub allows_spare: bool,
    /// Firings that the current change chose or dropped, and may not reverse.
    decided: Marks,
    open: Vec<SiteId>,
}

impl<'p> Chooser<'p> {
    pub fn new(index: &'p Index<'p>) -> Self {
        let roles = roles(index);
        let looseness = |id: FiringId| {
            let ties = index.ties_of[id].iter().map(|&tie| index.ties[tie as usize].slots.len());
            let bytes =
                index.placed[id].iter().map(|&slot| index.slots[slot].size).fold(0, u64::saturating_add);
            let conditions = index.conditions_of[id].len();
            (
                roles[id as usize].spare,
                ties.sum::<usize>(),
                conditions,
                index.made[id].len(),
                bytes,
                index.price(id),
            )
        };
        let mut order: Vec<FiringId> = (0..roles.len() as FiringId).collect();
        order.sort_by_cached_key(|&id| looseness(id));
        let claims = order.iter().flat_map(|&id| index.firing(id).claims.iter().map(move |&site| (site, id)));
        Self {
            index,
            loosest_first: Lists::new(index.problem.sites.len(), claims),
            allows_spare: true,
            decided: Marks::new(roles.len()),
            roles,
            open: Vec::new(),
        }
    }

    pub fn role(&self, firing: FiringId) -> Role {
        self.roles[firing as usize]
    }

    pub fn is_allowed(&self, firing: FiringId) -> bool {
        self.allows_spare || !self.role(firing).spare
    }

    /// The loosest choice for a part in which nothing is chosen.
    pub fn start(&mut self, state: &mut State, part: &Part) {
        self.decided.clear();
        for &firing in part.firings.iter().filter(|&&firing| self.roles[firing as usize].forced) {
            self.decided.insert(firing);
            state.toggle(firing);
        }
        self.open.extend(part.sites.iter().rev());
        self.fill(state);
        for &firing in part.firings.iter().filter(|&&firing| self.index.only_shares(firing)) {
            let is_ready = self.index.firing(firing).parents.iter().all(|&parent| state.is_chosen(parent));
            let is_simple =
                self.index.children[firing].is_empty() && self.index.requires(firing).count() == 0;
            let is_unopposed = !self.index.rivals(firing).any(|rival| state.is_chosen(rival));
            if is_ready && is_simple && is_unopposed && self.is_allowed(firing) {
                self.switch(state, &[firing]);
            }
        }
    }

    /// Chooses `firings` with what they need, drops their rivals, and gives open sites their loosest firing.
    pub fn switch(&mut self, state: &mut State, firings: &[FiringId]) {
        self.decided.clear();
        firings.iter().for_each(|&firing| self.choose(state, firing));
        self.fill(state);
    }

    /// Drops what it can of `firings`, and gives open sites their loosest other firing.
    pub fn dismiss(&mut self, state: &mut State, firings: &[FiringId]) {
        self.decided.clear();
        firings.iter().for_each(|&firing| self.evict(state, firing));
        self.fill(state);
    }

    fn choose(&mut self, state: &mut State, firing: FiringId) {
        let index = self.index;
        let mut todo = vec![firing];
        while let Some(id) = todo.pop() {
            if state.is_chosen(id) {
                self.decided.insert(id);
                continue;
            }
            let parents = &index.firing(id).parents;
            parents.iter().for_each(|&parent| _ = self.decided.insert(parent));
            if let Some(&missing) = parents.iter().find(|&&parent| !state.is_chosen(parent)) {
                todo.extend([id, missing]);
                continue;
            }
            self.decided.insert(id);
            state.toggle(id);
            index.rivals(id).for_each(|rival| self.evict(state, rival));
            self.open.extend(&index.made[id]);
            todo.extend(index.children[id].iter().filter(|&&child| {
                let child = index.firing(child);
                child.must && child.parents.iter().all(|&parent| state.is_chosen(parent))
            }));
        }
    }

    /// The firing to drop so that `firing` goes: itself, or for a must one that it depends on.
    fn handle(&self, mut firing: FiringId) -> Option<FiringId> {
        let is_free = |id: &FiringId| !self.role(*id).forced && !self.decided.contains(*id);
        while is_free(&firing) && self.index.firing(firing).must {
            firing = self.index.firing(firing).parents.iter().copied().find(is_free)?;
        }
        Some(firing).filter(is_free)
    }

    fn evict(&mut self, state: &mut State, firing: FiringId) {
        if !state.is_chosen(firing) {
            return;
        }
        let mut todo = Vec::from_iter(self.handle(firing));
        while let Some(id) = todo.pop() {
            if state.is_chosen(id) {
                self.decided.insert(id);
                state.toggle(id);
                self.open.extend(&self.index.firing(id).claims);
                todo.extend(&self.index.children[id]);
            }
        }
    }

    fn fill(&mut self, state: &mut State) {
        while let Some(site) = self.open.pop() {
            if !state.is_open(site) {
                continue;
            }
            let trouble = |&id: &FiringId| {
                let rivals = || self.index.rivals(id).filter(|&rival| state.is_chosen(rival));
                let is_stuck = rivals().any(|rival| self.handle(rival).is_none());
                let is_orphan = self.index.firing(id).parents.iter().any(|&parent| !state.is_chosen(parent));
                (is_stuck, self.role(id).dead_end.is_some(), rivals().next().is_some(), is_orphan)
            };
            let offers = self.loosest_first[site].iter().copied();
            let offers = offers.filter(|&id| self.is_allowed(id) && !self.decided.contains(id));
            if let Some(firing) = offers.min_by_key(trouble) {
                self.choose(state, firing);
            }
        }
    }
}

fn roles(index: &Index) -> Vec<Role> {
    let count = index.problem.firings.len() as FiringId;
    let mut roles = vec![Role::default(); count as usize];
    for id in (0..count).rev() {
        let is_dead =
            |&site: &SiteId| index.claimants[site].iter().all(|&f| roles[f as usize].dead_end.is_some());
        roles[id as usize].dead_end = index.made[id].iter().copied().find(is_dead);
    }
    mark_forced(index, &mut roles);
    let has_no_other = |&site: &SiteId| {
        index.site(site) != Site::Optional
            && index.claimants[site].iter().all(|&id| index.firing(id).optional)
    };
    for id in 0..count {
        let firing = index.firing(id);
        let is_needed = firing.must || firing.claims.iter().any(has_no_other);
        let takes_nothing =
            index.only_shares(id) && firing.reserves.is_empty() && index.children[id].is_empty();
        let inherits = firing.parents.iter().any(|&parent| roles[parent as usize].spare);
        let role = &mut roles[id as usize];
        role.spare = !role.forced && (inherits || firing.optional && !is_needed && !takes_nothing);
    }
    roles
}

/// Musts and the only claimants of sites that need one, with all that follows from them.
fn mark_forced(index: &Index, roles: &mut [Role]) {
    let only_claimant = |site: SiteId| if let [only] = index.claimants[site] { Some(only) } else { None };
    let required =
        (0..index.problem.sites.len() as SiteId).filter(|&site| index.site(site) == Site::Required);
    let musts = index.problem.firings.iter().zip(0..).filter(|(f, _)| f.must && f.parents.is_empty());
    let mut todo: Vec<FiringId> = required.filter_map(only_claimant).chain(musts.map(|(_, id)| id)).collect();
    while let Some(id) = todo.pop() {
        if std::mem::replace(&mut roles[id as usize].forced, true) {
            continue;
        }
        todo.extend(&index.firing(id).parents);
        todo.extend(index.made[id].iter().copied().filter_map(only_claimant));
        todo.extend(index.children[id].iter().filter(|&&child| {
            let child = index.firing(child);
            child.must && child.parents.iter().all(|&parent| roles[parent as usize].forced)
        }));
    }
}
