//! Last touches, for what the objective does not decide.

use super::Search;
use crate::cost::Objective;
use crate::repair::Growth;
use crate::{FiringId, Site, Term};

impl<'p> Search<'_, 'p> {
    /// `padded` has the levels that preferred alignments may not raise, if that is not all of them.
    pub(super) fn tidy(&mut self, padded: Option<Objective<'p>>) {
        self.take_free_savings();
        let unpadded = self.state.cost;
        self.widen_alignments(padded.unwrap_or(self.objective));
        if self.objective.compare(&self.state.cost, &unpadded).is_gt() {
            self.tighten_all();
            self.shrink_on(self.objective, self.deadline(2000, 4));
        }
        self.take_free_savings();
        // Dropping a firing can move variables, and so leave a share idle that was not.
        for cutoff in [0, self.cutoff(), 0] {
            self.drop_idle_firings(cutoff);
        }
    }

    /// Moves each site to the cheapest, then earliest, firing that the layout already suits.
    pub(super) fn take_free_savings(&mut self) {
        let index = self.index;
        for &site in &self.part.sites {
            for &firing in &index.claimants[site] {
                let Some(holder) = self.state.holder(site) else { break };
                let is_candidate = index.price(firing) < index.price(holder) || firing < holder;
                let could_win =
                    index.price(firing) <= index.price(holder) || !self.objective.counts(Term::Access);
                if is_candidate && could_win && self.chooser.is_allowed(firing) && self.suits(firing) {
                    let start = self.state.mark();
                    self.chooser.switch(self.state, &[firing]);
                    let worked = self.state.repair(Growth::Within(self.objective));
                    let order =
                        self.objective.compare(&self.state.cost, &start.cost).then(firing.cmp(&holder));
                    self.keep_if(start, worked && order.is_lt());
                    self.state.commit();
                }
            }
        }
    }

    /// Whether a firing could be chosen with no variable moving.
    fn suits(&self, firing: FiringId) -> bool {
        let (index, state) = (self.index, &self.state);
        let mut ties = index.ties_of[firing].iter().map(|&tie| &index.ties[tie as usize]);
        index.firing(firing).parents.iter().all(|&parent| state.is_chosen(parent))
            && index.placed[firing].iter().all(|&slot| state.is_live(slot))
            && ties.all(|tie| {
                let address = tie.at.unwrap_or(state.address(tie.slots[0]));
                tie.slots.iter().all(|&slot| state.address(slot) == address)
            })
            && index.conditions_of[firing].iter().all(|&condition| state.meets(condition))
    }

    /// Drops the firings that nothing asks for and that win nothing, such as shares of pairs that lie apart.
    /// Until step `cutoff`, variables may move for it.
    fn drop_idle_firings(&mut self, cutoff: u64) {
        let index = self.index;
        for &id in self.part.firings.iter().rev() {
            let firing = index.firing(id);
            let is_asked_for = firing.claims.iter().any(|&site| index.site(site) != Site::Optional);
            if !self.state.is_chosen(id) || firing.must || is_asked_for || firing.is_gainful() {
                continue;
            }
            let start = self.state.mark();
            self.chooser.dismiss(self.state, &[id]);
            let may_go = self.state.pending.is_empty() || self.state.steps < cutoff;
            let worked = may_go && self.state.repair(Growth::Within(self.objective));
            self.keep_if_no_worse(start, worked);
            self.state.commit();
        }
    }
}
