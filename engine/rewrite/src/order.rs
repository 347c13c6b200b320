//! Keeps together only firings that could have been applied one after another.
//!
//! Each firing was decided on the module as it is. It can come after others that change nothing that it read, or
//! before others whose reads it leaves alone. One that can do neither has to wait for fresh facts.

use crate::graph::{State, aspects};
use itertools::Itertools;
use lds_solver::{FiringId, Problem};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Those of the `chosen` firings that must wait, each with one that disturbs it. The more valuable go ahead.
pub(crate) fn waiting(state: &State, problem: &Problem, chosen: &[FiringId]) -> BTreeMap<FiringId, FiringId> {
    let (demands, firing) =
        (|id: FiringId| &problem.firings[id as usize], |id: FiringId| &state.firings[id as usize]);
    let mut waiting = BTreeMap::new();
    let does_more_than_place = |&id: &FiringId| {
        let is_address = |site| matches!(state.site(site), crate::graph::Site::Uses { .. });
        let places = !demands(state.placer(id)).placements.is_empty();
        !firing(id).notes().layouts.is_empty()
            || firing(id).actions.iter().any(|action| !(places && action.site().is_some_and(is_address)))
    };
    if !chosen.iter().any(does_more_than_place) {
        return waiting;
    }
    // Any rule may rely on two variables being apart, so sharing comes after all else.
    let is_share = |id| !demands(id).shares.is_empty();
    let rank = |&&id: &&FiringId| (is_share(id), !demands(id).must, Reverse(demands(id).worth()));
    let (mut writers, mut readers) = (FxHashMap::default(), FxHashMap::default());
    for &id in chosen.iter().sorted_by_key(rank) {
        let reads = aspects::read(state, firing(id), &demands(id).shares);
        let writes =
            aspects::written(state, firing(id), &demands(id).shares, &demands(state.placer(id)).placements);
        // A `must rule` applies at all its matches at once, and a firing is made for its parent's code.
        let is_foreign = |other: &FiringId| {
            let is_one_step = demands(id).must && firing(id).notes().layouts.is_empty();
            !(is_one_step && firing(*other).rule == firing(id).rule || demands(id).parents.contains(other))
        };
        let among = |owners: &FxHashMap<_, Owners>, aspects: &[_]| {
            aspects.iter().filter_map(|aspect| owners.get(aspect)).flatten().copied().find(is_foreign)
        };
        match among(&writers, &reads) {
            Some(disturber) if is_share(id) || among(&readers, &writes).is_some() => {
                _ = waiting.insert(id, disturber)
            }
            _ => {
                let add = |owners: &mut Owners| {
                    let is_known =
                        owners.iter().filter(|&&it| firing(it).rule == firing(id).rule).count() > 1;
                    owners.extend((!is_known && !owners.contains(&id)).then_some(id));
                };
                reads.into_iter().for_each(|aspect| add(readers.entry(aspect).or_default()));
                writes.into_iter().for_each(|aspect| add(writers.entry(aspect).or_default()));
            }
        }
    }
    for &id in chosen {
        let disturber = demands(id).parents.iter().find_map(|parent| waiting.get(parent).copied());
        waiting.extend(disturber.map(|disturber| (id, disturber)));
    }
    waiting
}

/// Some firings that read or write an aspect: up to two of each rule, so that one is not the asker's parent.
type Owners = smallvec::SmallVec<[FiringId; 2]>;
