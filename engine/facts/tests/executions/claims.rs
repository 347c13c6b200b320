//! Holds each proof to what a run did.

use crate::record::{Record, Touch};
use itertools::Itertools;
use lds_facts::{Facts, Hazards, Index, Sharing};
use lds_model::InstId;
use lds_model::ir::Predicate;
use lds_model::types::space;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// So many bytes of a run are asked for their touchers.
const ASKED_BYTES: usize = 64;

/// How many claims of each kind were checked.
pub type Checked = BTreeMap<&'static str, usize>;

/// The work-items that touched each byte, each with its instruction and whether it wrote.
type Bytes = FxHashMap<(u32, u64), FxHashSet<(usize, InstId, bool)>>;

/// `counters` has the counter of the loop at each barrier that was passed, or is empty.
pub fn check(facts: &Facts, record: &Record, counters: &[u64]) -> Checked {
    let mut checked = Checked::new();
    let mut count = |kind| *checked.entry(kind).or_default() += 1;
    offsets(facts, record, &mut count);
    owners(facts, record, &mut count);
    hazards(facts, record, counters, &mut count);
    checked
}

/// Every access is traced, and its offset is as it is known to be.
fn offsets(facts: &Facts, record: &Record, count: &mut impl FnMut(&'static str)) {
    let mut extents = BTreeMap::new();
    for (touch, object, start) in record.in_lds().filter(|it| facts.traced(it.1).escape.is_none()) {
        let list = &facts.traced(object).list;
        let at = list
            .iter()
            .position(|it| it.inst == touch.inst && it.writes == touch.writes)
            .expect("not traced");
        let (known, address) =
            (facts.known_offset(list[at].pointer(facts.module)), &facts.traced_addresses(object)[at]);
        let last = facts.last_offset(object, &list[at]);
        let extent =
            extents.entry(object).or_insert_with(|| facts.touched_bytes(object).unwrap_or(0..u64::MAX));
        for offset in touch.lanes.iter().map(|lane| lane.1 - start) {
            assert!(known.allows(offset), "{:?} at {offset}: {known:?}", touch.inst);
            assert!(
                extent.start <= offset && offset + touch.size <= extent.end,
                "{offset} is not in {extent:?}"
            );
            assert!(offset <= last, "{:?} at {offset}, after {last}", touch.inst);
            count("offsets");
            if let Some(address) = address {
                assert!(
                    can_be(offset as i64 - address.offset, &address.indices),
                    "{offset} is no {address:?}"
                );
                count("exact addresses");
            }
        }
    }
}

/// Whether `bytes` is between the least and the greatest sum of the indices, and a multiple of all that divides the strides.
fn can_be(bytes: i64, indices: &[Index]) -> bool {
    let ends =
        || indices.iter().map(|it| [it.min, it.max].map(|end| i128::from(end) * i128::from(it.stride)));
    let zeros = indices.iter().map(|it| it.stride.trailing_zeros()).min().unwrap_or(64);
    (ends().map(|[a, b]| a.min(b)).sum()..=ends().map(|[a, b]| a.max(b)).sum()).contains(&i128::from(bytes))
        && bytes.trailing_zeros() >= zeros
}

fn bytes<'t>(record: &Record, touches: impl Iterator<Item = &'t Touch>) -> Bytes {
    let mut bytes = Bytes::default();
    for touch in touches {
        let space = if touch.object.is_some() { space::LDS } else { space::GLOBAL };
        for (&(lane, address), byte) in touch.lanes.iter().cartesian_product(0..touch.size) {
            let item = touch.wave * record.wave_size + lane;
            bytes.entry((space, address + byte)).or_default().insert((item, touch.inst, touch.writes));
        }
    }
    bytes
}

/// No byte is shared more widely than its object, nor touched by any but its touchers.
fn owners(facts: &Facts, record: &Record, count: &mut impl FnMut(&'static str)) {
    for (object, start) in record.in_lds().map(|it| (it.1, it.2)).unique() {
        let bytes = bytes(record, record.in_lds().filter(|it| it.1 == object).map(|it| it.0));
        let (width, kind) = match facts.sharing(object) {
            Sharing::WorkItem => (1, "private objects"),
            Sharing::Wave => (record.wave_size, "objects of a wave"),
            Sharing::Group => (usize::MAX, "shared objects"),
        };
        assert!(
            bytes.values().all(|all| all.iter().map(|it| it.0 / width).all_equal()),
            "{object:?} is shared"
        );
        count(kind);
        for ((_, address), all) in bytes.iter().step_by(bytes.len().div_ceil(ASKED_BYTES)) {
            let touchers = facts.touchers(record.kernel, object, address - start, record.wave_size as u32);
            for &(item, ..) in all {
                assert!(
                    touchers.items.contains(&(item as u32)),
                    "{item} touches {object:?} at {}",
                    address - start
                );
                assert!(touchers.waves.contains(&((item / record.wave_size) as u32)));
            }
            count("touchers");
        }
    }
}

/// Calls `visit` with each conflict across the barrier that was passed `at`-th, up to those that `hold`, and
/// whether it is within a wave.
fn conflicts(
    record: &Record,
    at: usize,
    holds: impl Fn(usize) -> bool,
    mut visit: impl FnMut((InstId, InstId, u32), bool),
) {
    let first = (0..at).rfind(|&pass| holds(pass)).map_or(0, |pass| pass + 1);
    let last = (at + 1..record.barriers.len()).find(|&pass| holds(pass)).unwrap_or(record.barriers.len());
    let [before, after] =
        [first..=at, at + 1..=last].map(|it| bytes(record, record.epochs[it].iter().flatten()));
    let mut seen = FxHashSet::default();
    for (byte, earlier) in &before {
        let Some(later) = after.get(byte) else { continue };
        // The least and the greatest work-item of an instruction stand for all between.
        let [earlier, later] = [earlier, later].map(|all| {
            let items =
                all.iter().map(|&(item, inst, writes)| ((inst, writes), item)).into_grouping_map().minmax();
            items.into_iter().map(|(key, items)| (key, items.into_option().unwrap())).collect_vec()
        });
        for (&((a, a_writes), x), &((b, b_writes), y)) in earlier.iter().cartesian_product(&later) {
            let (least, greatest) = (x.0.min(y.0), x.1.max(y.1));
            let found = ((a, b, byte.0), least / record.wave_size == greatest / record.wave_size);
            if (a_writes || b_writes) && least != greatest && seen.insert(found) {
                visit(found.0, found.1);
            }
        }
    }
}

/// Each barrier's list has all that it ordered, and all that the lists allow can be done together.
fn hazards(facts: &Facts, record: &Record, counters: &[u64], count: &mut impl FnMut(&'static str)) {
    let all = facts.barriers(record.kernel).iter().map(|it| (it.inst, facts.hazards(record.kernel, it.inst)));
    let all: BTreeMap<InstId, Hazards> = all.collect();
    let of = |pass: usize| &all[&record.barriers[pass]];
    let is_needless = |pass| of(pass).list.iter().all(|hazard| hazard.within_wave);
    let is_wave_trip = |pass: usize| {
        of(pass).wave_trips.zip(counters.get(pass)).is_some_and(|(trips, &counter)| match trips.predicate {
            Predicate::Ule => counter <= trips.bound,
            _ => counter >= trips.bound,
        })
    };
    for (pass, &barrier) in record.barriers.iter().enumerate() {
        let hazards = of(pass);
        if hazards.list.iter().any(|hazard| hazard.before == barrier) {
            assert!(!is_needless(pass) || record.waves == 1);
            count(if is_needless(pass) { "barriers of a wave" } else { "unknown barriers" });
            continue;
        }
        for (memory, relied) in [(space::LDS, &hazards.relies_on), (space::GLOBAL, &hazards.relies_on_global)]
        {
            assert!(relied.iter().all(|other| all[other].list.iter().any(|it| !it.within_wave)));
            let holds = |other| relied.contains(&record.barriers[other]) && !is_wave_trip(other);
            conflicts(record, pass, holds, |found, is_within_wave| {
                let listed = hazards.list.iter().find(|it| (it.before, it.after, it.space) == found);
                let is_listed = listed.is_some_and(|it| is_within_wave || !it.within_wave);
                assert!(found.2 != memory || is_listed, "{barrier:?} orders {found:?}");
                count("hazards");
            });
            if is_wave_trip(pass) {
                let holds = |other| holds(other) || record.barriers[other] == barrier && !is_wave_trip(other);
                conflicts(record, pass, holds, |found, is_within_wave| {
                    assert!(found.2 != memory || is_within_wave)
                });
            }
        }
        let is_global = |it: &Hazards| it.list.iter().any(|hazard| hazard.space == space::GLOBAL);
        assert!(hazards.relies_on_global.iter().all(|other| is_global(&all[other])));
        count(match hazards.wave_trips {
            _ if hazards.list.is_empty() => "barriers with no hazard",
            _ if is_needless(pass) => "barriers of a wave",
            _ if is_wave_trip(pass) => "barriers in trips of a wave",
            Some(_) => "barriers with trips of a wave",
            None if is_global(hazards) => "barriers of both spaces",
            None => "barriers of LDS",
        });
    }
}
