//! A choice of firings with a layout, its cost, and a journal to take changes back.

use crate::cost::{Cost, Extent};
use crate::index::{ConditionId, Index};
use crate::lists::Marks;
use crate::pack::{Item, Packer, Span, Window, align_up};
use crate::parts::Part;
use crate::slots::SlotId;
use crate::{FiringId, KernelId, Site, SiteId, Term, VariableId};

/// How firmly a slot has its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hold {
    /// It has none. Variables at the end never have one of their own.
    Absent,
    /// Packing its kernel may move it.
    Fluid,
    Pinned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spot {
    pub address: u64,
    pub hold: Hold,
    /// The variable's alignment, or a wider one that it has been granted.
    pub align: u64,
}

enum Undo {
    Toggle(FiringId),
    Spot(SlotId, Spot),
    Extent(KernelId, Extent),
    Unmet(ConditionId),
}

/// A state to return to.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    journal: usize,
    pub cost: Cost,
}

pub(crate) struct State<'p> {
    pub index: &'p Index<'p>,
    pub chosen: Vec<bool>,
    /// By slot: how many chosen firings place it.
    pub placers: Vec<u32>,
    pub spots: Vec<Spot>,
    pub extents: Vec<Extent>,
    /// By kernel: the most bytes that it may need.
    pub ceilings: Vec<u64>,
    /// By kernel: a `top` that packing need not try to beat.
    pub floors: Vec<u64>,
    pub unmet: Vec<bool>,
    /// Of the part that is being solved.
    pub cost: Cost,
    /// Work done, in units of a few machine instructions.
    pub steps: u64,
    pub rng: fastrand::Rng,
    pub packer: Packer,
    /// Slots whose firings changed since the last repair.
    pub pending: Vec<SlotId>,
    /// Kernels whose end may have to move with those that it is tied to.
    pub uneven: Vec<KernelId>,
    pub seen_slots: Marks,
    pub seen_ties: Marks,
    /// By slot: how many conditions of chosen firings read it. Most have many, and none that counts.
    watchers: Vec<u32>,
    doubtful: Vec<ConditionId>,
    seen_conditions: Marks,
    /// By site: the chosen firings that claim it, and that only rely on it.
    claims: Vec<[u32; 2]>,
    /// By variable: the chosen firings that touch it, and that share it.
    accesses: Vec<[u32; 2]>,
    /// By operation.
    payers: Vec<u32>,
    journal: Vec<Undo>,
}

impl<'p> State<'p> {
    /// Nothing is chosen.
    pub fn new(index: &'p Index<'p>) -> Self {
        let problem = index.problem;
        let slots = index.slots.count();
        let absent = |slot| Spot { address: 0, hold: Hold::Absent, align: index.slots[slot].align };
        let empty = |top| Extent { top, size: top, ..Extent::default() };
        Self {
            index,
            chosen: vec![false; problem.firings.len()],
            placers: vec![0; slots],
            spots: (0..slots as SlotId).map(absent).collect(),
            extents: problem.kernels.iter().map(|kernel| empty(kernel.occupied)).collect(),
            ceilings: problem.kernels.iter().map(|kernel| kernel.limit).collect(),
            floors: vec![0; problem.kernels.len()],
            unmet: vec![false; index.conditions.len()],
            cost: Cost::default(),
            steps: 0,
            rng: fastrand::Rng::with_seed(0),
            packer: Packer::default(),
            pending: Vec::new(),
            uneven: Vec::new(),
            seen_slots: Marks::new(slots),
            seen_ties: Marks::new(index.ties.len()),
            watchers: vec![0; slots],
            doubtful: Vec::new(),
            seen_conditions: Marks::new(index.conditions.len()),
            claims: vec![[0; 2]; problem.sites.len()],
            accesses: vec![[0; 2]; problem.variables.len()],
            payers: vec![0; problem.prices.len()],
            journal: Vec::new(),
        }
    }

    /// Starts counting the cost of a part in which nothing is chosen. Nothing of the part before may steer it.
    pub fn enter(&mut self, part: &Part) {
        self.journal.clear();
        self.pending.clear();
        self.uneven.clear();
        self.doubtful.clear();
        self.rng.seed(0);
        self.cost = Cost::default();
        self.cost.broken = part.sites.iter().map(|&site| self.site_faults(site)).sum();
        for &kernel in &part.kernels {
            self.cost += self.kernel_cost(kernel, self.extent(kernel));
        }
    }

    /// Takes the finished answer for a part from the state that found it. Its cost is not counted.
    pub fn copy_answer(&mut self, other: &Self, part: &Part) {
        for &firing in part.firings.iter().filter(|&&firing| other.is_chosen(firing)) {
            self.flip(firing);
        }
        for &condition in part.firings.iter().flat_map(|&firing| &self.index.conditions_of[firing]) {
            self.unmet[condition as usize] = other.unmet[condition as usize];
        }
        for &kernel in &part.kernels {
            self.extents[kernel as usize] = *other.extent(kernel);
            self.index.slots.of(kernel).for_each(|slot| self.spots[slot as usize] = other.spot(slot));
        }
    }

    pub fn is_chosen(&self, firing: FiringId) -> bool {
        self.chosen[firing as usize]
    }

    pub fn is_live(&self, slot: SlotId) -> bool {
        self.placers[slot as usize] > 0
    }

    pub fn spot(&self, slot: SlotId) -> Spot {
        self.spots[slot as usize]
    }

    pub fn span(&self, slot: SlotId) -> Span {
        Span::new(slot, self.spot(slot).address, self.index.slots[slot].size)
    }

    pub fn extent(&self, kernel: KernelId) -> &Extent {
        &self.extents[kernel as usize]
    }

    pub fn kernel_cost(&self, kernel: KernelId, extent: &Extent) -> Cost {
        extent.cost(self.index.kernel(kernel), self.ceilings[kernel as usize])
    }

    /// The address of a slot that has one, or is at the end.
    pub fn address(&self, slot: SlotId) -> u64 {
        let given = &self.index.slots[slot];
        if given.at_end { self.extent(given.kernel).size } else { self.spot(slot).address }
    }

    pub fn holder(&self, site: SiteId) -> Option<FiringId> {
        self.index.claimants[site].iter().copied().find(|&firing| self.is_chosen(firing))
    }

    /// Whether a site needs a firing and has none.
    pub fn is_open(&self, site: SiteId) -> bool {
        self.claims[site as usize][0] == 0
            && match self.index.site(site) {
                Site::Optional => false,
                Site::Required => true,
                Site::MadeBy(maker) => self.is_chosen(maker),
            }
    }

    /// Whether a chosen firing lets two slots of one kernel overlap.
    pub fn may_overlap(&self, a: SlotId, b: SlotId) -> bool {
        self.index.shares_at[a].iter().any(|&(other, firing)| other == b && self.is_chosen(firing))
    }

    /// The conditions that read a slot; none if all are of firings that are not chosen.
    pub fn conditions_at(&self, slot: SlotId) -> &'p [ConditionId] {
        if self.watchers[slot as usize] == 0 { &[] } else { &self.index.conditions_at[slot] }
    }

    /// What packing has to know about slots of one variable that get one address.
    pub fn item(&self, slots: &[SlotId]) -> Item {
        let index = self.index;
        let (slot, given) = (slots[0], &index.slots[slots[0]]);
        let (mut align, mut window) = (1, Window::OPEN);
        for &slot in slots {
            align = self.spot(slot).align.max(align);
            let conditions = self.conditions_at(slot).iter().map(|&id| &index.conditions[id as usize]);
            for condition in conditions.filter(|condition| self.is_chosen(condition.firing)) {
                condition.narrow(&mut window, index.problem, &index.slots);
            }
        }
        Item { slot, size: given.size, align, preferred_align: given.preferred_align, window }
    }

    pub fn mark(&self) -> Mark {
        Mark { journal: self.journal.len(), cost: self.cost }
    }

    /// The firings that are chosen now or were at the mark, and not both.
    pub fn toggled_since(&self, mark: Mark) -> Vec<FiringId> {
        let toggle = |undo: &Undo| if let Undo::Toggle(firing) = *undo { Some(firing) } else { None };
        let mut all: Vec<_> = self.journal[mark.journal..].iter().filter_map(toggle).collect();
        all.sort_unstable();
        all.chunk_by(|a, b| a == b).filter(|run| run.len() % 2 == 1).map(|run| run[0]).collect()
    }

    /// Forgets how to return to earlier marks.
    pub fn commit(&mut self) {
        self.journal.clear();
    }

    pub fn undo(&mut self, mark: Mark) {
        while self.journal.len() > mark.journal {
            match self.journal.pop() {
                Some(Undo::Toggle(firing)) => self.flip(firing),
                Some(Undo::Spot(slot, spot)) => self.write_spot(slot, spot),
                Some(Undo::Extent(kernel, extent)) => self.write_extent(kernel, extent),
                Some(Undo::Unmet(condition)) => self.unmet[condition as usize] ^= true,
                None => break,
            }
        }
        self.pending.clear();
        self.cost = mark.cost;
    }

    /// Chooses or drops one firing, whatever that breaks. The layout then needs a repair.
    pub fn toggle(&mut self, firing: FiringId) {
        let index = self.index;
        self.journal.push(Undo::Toggle(firing));
        self.flip(firing);
        self.pending.extend(&index.placed[firing]);
        self.pending.extend(index.requires(firing).flat_map(|condition| &condition.slots));
        for &(kernel, _) in &index.firing(firing).reserves {
            self.measure(kernel);
        }
        for &(a, b, kernel) in &index.firing(firing).shares {
            let Some((a, b)) = index.slots.find(a, kernel).zip(index.slots.find(b, kernel)) else { continue };
            let present = self.spot(a).hold != Hold::Absent && self.spot(b).hold != Hold::Absent;
            if present && self.span(a).meets(&self.span(b)) && !self.may_overlap(a, b) {
                let evicted = if self.spot(a).hold == Hold::Fluid { a } else { b };
                self.set_hold(evicted, Hold::Absent);
                self.pending.push(evicted);
            }
        }
    }

    fn flip(&mut self, id: FiringId) {
        let (index, firing) = (self.index, self.index.firing(id));
        let change = if self.is_chosen(id) { -1 } else { 1 };
        let step = |count: &mut u32| *count = count.wrapping_add_signed(change);
        let open = |state: &Self| index.made[id].iter().filter(|&&site| state.is_open(site)).count() as i64;
        self.steps += 8 + index.placed[id].len() as u64;
        self.cost.broken -= open(self);
        self.chosen[id as usize] ^= true;
        self.cost.broken += open(self);
        let relied = firing.relies_on.iter().filter(|site| !firing.claims.contains(site));
        for (&site, role) in firing.claims.iter().map(|site| (site, 0)).chain(relied.map(|site| (site, 1))) {
            self.cost.broken -= self.site_faults(site);
            step(&mut self.claims[site as usize][role]);
            self.cost.broken += self.site_faults(site);
        }
        let shared = firing.shares.iter().flat_map(|&(a, b, _)| [(a, 1), (b, 1)]);
        for (variable, role) in firing.touches.iter().map(|&variable| (variable, 0)).chain(shared) {
            self.cost.broken -= i64::from(self.is_contested(variable));
            step(&mut self.accesses[variable as usize][role]);
            self.cost.broken += i64::from(self.is_contested(variable));
        }
        for &operation in &firing.operations {
            let payers = &mut self.payers[operation as usize];
            let was_paid = *payers > 0;
            step(payers);
            if was_paid != (*payers > 0) {
                self.cost[Term::Access] +=
                    i128::from(change) * i128::from(index.problem.prices[operation as usize]);
            }
        }
        self.cost[Term::Gain] -= i128::from(change) * i128::from(firing.gain);
        for (total, charge) in self.cost.charges.iter_mut().zip(firing.charges) {
            *total += i64::from(change) * i64::from(charge);
        }
        index.placed[id].iter().for_each(|&slot| step(&mut self.placers[slot as usize]));
        let watched = index.requires(id).flat_map(|condition| &condition.slots);
        watched.for_each(|&slot| step(&mut self.watchers[slot as usize]));
        self.doubtful.extend(&index.conditions_of[id]);
    }

    fn site_faults(&self, site: SiteId) -> i64 {
        let [claims, relies] = self.claims[site as usize];
        i64::from(self.is_open(site)) + i64::from(claims.saturating_sub(1)) + i64::from(claims.min(relies))
    }

    /// Whether chosen firings both touch and share a variable.
    pub fn is_contested(&self, variable: VariableId) -> bool {
        !self.accesses[variable as usize].contains(&0)
    }

    pub fn set_spot(&mut self, slot: SlotId, spot: Spot) {
        if spot != self.spot(slot) {
            self.journal.push(Undo::Spot(slot, self.spot(slot)));
            self.write_spot(slot, spot);
        }
    }

    pub fn set_hold(&mut self, slot: SlotId, hold: Hold) {
        self.set_spot(slot, Spot { hold, ..self.spot(slot) });
    }

    pub fn put(&mut self, slot: SlotId, address: u64, hold: Hold) {
        self.set_spot(slot, Spot { address, hold, ..self.spot(slot) });
    }

    fn write_spot(&mut self, slot: SlotId, spot: Spot) {
        self.steps += 1;
        self.spots[slot as usize] = spot;
        self.doubt(self.conditions_at(slot));
    }

    pub fn set_extent(&mut self, kernel: KernelId, extent: Extent) {
        let old = *self.extent(kernel);
        if extent != old {
            self.steps += 10;
            self.journal.push(Undo::Extent(kernel, old));
            self.cost -= self.kernel_cost(kernel, &old);
            self.cost += self.kernel_cost(kernel, &extent);
            self.write_extent(kernel, extent);
        }
    }

    fn write_extent(&mut self, kernel: KernelId, extent: Extent) {
        self.extents[kernel as usize] = extent;
        self.doubt(&self.index.conditions_in[kernel]);
    }

    fn doubt(&mut self, conditions: &[ConditionId]) {
        for &condition in conditions {
            if self.is_chosen(self.index.conditions[condition as usize].firing) {
                self.doubtful.push(condition);
            }
        }
    }

    /// Brings a kernel's extent up to date. An end that is tied to others is finished by `level_ends`.
    pub fn measure(&mut self, kernel: KernelId) {
        let index = self.index;
        let mut extent = Extent { top: index.kernel(kernel).occupied, ..Extent::default() };
        let mut is_tied = false;
        self.steps += index.slots.of(kernel).len() as u64 / 2;
        for slot in index.slots.of(kernel) {
            if self.spot(slot).hold != Hold::Absent {
                extent.top = extent.top.max(self.span(slot).end);
            } else if index.slots[slot].at_end && self.is_live(slot) {
                extent.end_align = extent.end_align.max(Some(index.slots[slot].align));
                is_tied |= self.ties_at(slot).next().is_some();
            }
        }
        extent.size = align_up(extent.top, extent.end_align.unwrap_or(1));
        if is_tied {
            extent.size = extent.size.max(self.extent(kernel).size);
            self.uneven.push(kernel);
        }
        let reserves = index.reserves_in[kernel].iter().filter(|reserve| self.is_chosen(reserve.0));
        extent.reserved = reserves.map(|reserve| reserve.1).max();
        extent.misplaced = self.misplaced(kernel, extent.size).count() as u32;
        self.set_extent(kernel, extent);
    }

    /// The chosen placements in a frame of `size` that lack the address that they ask for.
    pub fn misplaced(&self, kernel: KernelId, size: u64) -> impl Iterator<Item = (FiringId, SlotId, u64)> {
        self.index.addresses_in[kernel].iter().copied().filter(move |&(firing, slot, at)| {
            let address = if self.index.slots[slot].at_end { size } else { self.spot(slot).address };
            self.is_chosen(firing) && address != at
        })
    }

    /// The chosen ties that hold a slot.
    pub fn ties_at(&self, slot: SlotId) -> impl Iterator<Item = u32> {
        let ties = self.index.ties_at[slot].iter().copied();
        ties.filter(|&tie| self.is_chosen(self.index.ties[tie as usize].firing))
    }

    /// Whether the layout meets a condition.
    pub fn meets(&self, condition: ConditionId) -> bool {
        self.index.conditions[condition as usize].program.holds(|kernel, variable| match variable {
            None => Some(self.extent(kernel).size),
            Some(variable) => {
                let slot = self.index.slots.find(variable, kernel)?;
                self.is_live(slot).then(|| self.address(slot))
            }
        })
    }

    /// Evaluates the conditions whose inputs changed.
    pub fn check_conditions(&mut self) {
        self.seen_conditions.clear();
        while let Some(id) = self.doubtful.pop() {
            if !self.seen_conditions.insert(id) {
                continue;
            }
            let condition = &self.index.conditions[id as usize];
            let applies = self.is_chosen(condition.firing);
            self.steps += if applies { 3 * condition.program.steps() } else { 1 };
            let unmet = applies && !self.meets(id);
            if unmet != self.unmet[id as usize] {
                self.journal.push(Undo::Unmet(id));
                self.unmet[id as usize] = unmet;
                self.cost.broken += if unmet { 1 } else { -1 };
            }
        }
    }
}
