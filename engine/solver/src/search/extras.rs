//! Firings that change what is in the frames: those with a gain, and ways out of a broken choice.

use rustc_hash::FxHashMap;

use super::Search;
use crate::lists::{pick, sorted_set};
use crate::repair::{Growth, THOROUGH};
use crate::slots::SlotId;
use crate::{CHARGES, FiringId, KernelId, Site, Term};

/// A firing that does more than give one site an address.
struct Extra {
    firing: FiringId,
    kernels: Vec<KernelId>,
    bytes: u64,
}

impl Search<'_, '_> {
    /// Tries the other firings of each site while that could remove a fault or free bytes.
    pub(super) fn mend(&mut self) {
        let levels = self.objective.before(Term::Access);
        let deadline = self.cutoff();
        for &firing in &self.part.firings {
            if self.state.is_chosen(firing) && self.state.cost.broken > 0 {
                let start = self.state.mark();
                let worked = self.gather_for(firing, Growth::Least);
                self.keep_if_better(start, worked);
            }
            let is_open = !self.chooser.role(firing).forced && self.chooser.is_allowed(firing);
            if !is_open || self.is_extra(firing) || self.state.steps > deadline {
                continue;
            }
            let holder = self.index.firing(firing).claims.first().and_then(|&site| self.state.holder(site));
            let could_free = holder.is_some_and(|holder| {
                let differs = self.index.placed[holder] != self.index.placed[firing];
                let mut kernels = self.index.placed[holder].iter().map(|&slot| self.index.slots[slot].kernel);
                (differs || !self.index.ties_of[holder].is_empty())
                    && kernels.any(|k| self.is_swollen(k, levels))
            });

            if self.state.cost.broken > 0 || could_free {
                self.try_toggle(firing);
            }
        }
    }

    fn is_extra(&self, id: FiringId) -> bool {
        let firing = self.index.firing(id);
        let is_way = matches!(firing.claims[..], [site] if self.index.site(site) != Site::Optional);
        !is_way
            || firing.optional
            || firing.gain != 0
            || firing.charges != [0; CHARGES]
            || !self.index.children[id].is_empty()
    }

    /// The slots that a firing and the loosest firings for the sites that it makes would place.
    fn footprint(&self, firing: FiringId) -> Vec<SlotId> {
        let children =
            self.index.made[firing].iter().filter_map(|&site| self.chooser.loosest_first[site].first());
        sorted_set(children.chain([&firing]).flat_map(|&id| &self.index.placed[id]).copied())
    }

    /// The extras that the search may decide, by falling gain per byte.
    fn extras(&self) -> Vec<Extra> {
        let open = self.part.firings.iter().copied().filter(|&id| {
            let role = self.chooser.role(id);
            !role.forced && role.dead_end.is_none() && self.chooser.is_allowed(id) && self.is_extra(id)
        });
        let describe = |firing| {
            let slots = self.footprint(firing);
            let bytes = slots.iter().map(|&slot| self.index.slots[slot].size).fold(0, u64::saturating_add);
            Extra { firing, kernels: self.index.kernels_of(&slots), bytes }
        };
        let mut extras: Vec<Extra> = open.map(describe).collect();
        extras.sort_by_cached_key(|extra| {
            let gain = i128::from(self.index.firing(extra.firing).worth());
            std::cmp::Reverse((
                extra.bytes == 0 && gain > 0,
                (gain << 40) / i128::from(extra.bytes.max(1)),
                gain,
            ))
        });
        extras
    }

    /// Chooses or drops a firing, and packs what that touches.
    fn toggle(&mut self, firing: FiringId) -> bool {
        let shares = &self.index.firing(firing).shares;
        if self.state.is_chosen(firing) {
            self.chooser.dismiss(self.state, &[firing]);
        } else {
            self.chooser.switch(self.state, &[firing]);
        }
        let mut kernels = self.index.kernels_of(&self.state.pending);
        kernels.extend(shares.iter().map(|share| share.2));
        let worked = self.state.repair(Growth::Least);
        kernels.into_iter().for_each(|kernel| self.tighten_if_it_counts(kernel));
        self.state.settle();
        worked
    }

    /// Packs a kernel with care, unless its variables alone are too much for it.
    fn tighten_if_it_counts(&mut self, kernel: KernelId) {
        let live = self.index.slots.of(kernel).filter(|&slot| self.state.is_live(slot));
        let bytes = live.map(|slot| self.index.slots[slot].size).fold(0, u64::saturating_add);
        if bytes <= self.state.ceilings[kernel as usize] || !self.index.shares_in[kernel].is_empty() {
            self.state.tighten(kernel, THOROUGH);
        }
    }

    fn try_toggle(&mut self, firing: FiringId) -> bool {
        let start = self.state.mark();
        let worked = self.toggle(firing);
        self.keep_if_better(start, worked)
    }

    /// Takes extras greedily, then trades some that are chosen for others.
    pub(super) fn choose_extras(&mut self) {
        let extras = self.extras();
        for _ in 0..3 {
            let before = self.state.cost;
            for extra in &extras {
                let is_idle_share =
                    self.index.only_shares(extra.firing) && self.state.is_chosen(extra.firing);
                if !is_idle_share || !self.state.cost.is_valid() {
                    self.try_toggle(extra.firing);
                }
                self.state.commit();
            }
            if self.state.cost == before || self.is_at_target(self.objective) {
                break;
            }
        }
        self.trade_extras(&extras);
    }

    fn trade_extras(&mut self, extras: &[Extra]) {
        let mut by_kernel: FxHashMap<KernelId, Vec<usize>> = FxHashMap::default();
        for (position, extra) in extras.iter().enumerate() {
            extra.kernels.iter().for_each(|&kernel| by_kernel.entry(kernel).or_default().push(position));
        }
        let deadline = self.deadline(10_000, 400);
        for _ in 0..self.effort {
            let is_wanted = |extra: &&Extra| {
                self.index.firing(extra.firing).is_gainful() && !self.state.is_chosen(extra.firing)
            };
            let wanted: Vec<&Extra> =
                extras.iter().filter(is_wanted).filter(|extra| !extra.kernels.is_empty()).collect();
            if wanted.is_empty() {
                return;
            }
            for extra in wanted {
                if self.state.steps > deadline {
                    return;
                }
                let Some(kernel) = pick(&mut self.state.rng, &extra.kernels) else { continue };
                if !self.state.is_chosen(extra.firing) {
                    self.trade(
                        extra.firing,
                        by_kernel[&kernel].iter().map(|&other| extras[other].firing).collect(),
                    );
                    self.state.commit();
                }
            }
        }
    }

    /// Chooses `wanted`, drops neighbours at random until it fits, and fills up with others.
    fn trade(&mut self, wanted: FiringId, mut neighbours: Vec<FiringId>) {
        let start = self.state.mark();
        neighbours.retain(|&other| other != wanted);
        neighbours.sort_by_cached_key(|_| self.state.rng.u32(..));
        let mut worked = self.toggle(wanted);
        let levels = self.objective.before_gains();
        for &other in &neighbours {
            if self.state.is_chosen(other) && levels.compare(&self.state.cost, &start.cost).is_gt() {
                worked &= self.toggle(other);
            }
        }
        if worked && levels.compare(&self.state.cost, &start.cost).is_le() {
            for &other in neighbours.iter().rev() {
                if !self.state.is_chosen(other) {
                    self.try_toggle(other);
                }
            }
        }
        self.keep_if_no_worse(start, worked);
    }
}
