//! Bank conflicts, as the interpreter's run and as the estimates give them.

use crate::record::Record;
use itertools::Itertools;
use lds_facts::{Facts, Likely};

const BANKS: u64 = 32;

/// The conflicts of one access, which is served in phases of consecutive lanes.
fn conflicts(lanes: impl Iterator<Item = (usize, u64)>, size: u64) -> u64 {
    let size = size.min(16);
    let per_phase = (4 * BANKS / size.next_power_of_two().max(4)) as usize;
    let words = lanes
        .flat_map(|(lane, at)| (at / 4..(at + size).div_ceil(4)).map(move |word| (lane / per_phase, word)));
    let banks = words.unique().counts_by(|(phase, word)| (phase, word % BANKS));
    let phases = banks.into_iter().map(|((phase, _), words)| (phase, words as u64 - 1));
    phases.into_grouping_map().max().into_values().sum()
}

pub fn counted(record: &Record) -> u64 {
    record.in_lds().map(|(touch, ..)| conflicts(touch.lanes.iter().copied(), touch.size)).sum()
}

/// The conflicts, and the most samples that an access has.
pub fn estimated(facts: &Facts, record: &Record, likely: &Likely) -> (u64, usize) {
    let (estimates, mut sum, mut most) = (facts.estimates(record.kernel, likely), 0, 0);
    let variables = facts.uses().iter().map(|found| lds_facts::Object::Variable(found.variable));
    let objects = variables.chain(record.in_lds().map(|(_, object, _)| object)).unique();
    for access in objects.flat_map(|object| &facts.traced(object).list).unique_by(|it| (it.inst, it.operand))
    {
        let samples = estimates.samples(access.inst, access.operand);
        most = most.max(samples.len());
        for sample in samples {
            let lanes = sample.lanes.iter().map(|&(lane, offset)| (lane.into(), offset.into()));
            sum += sample.count * conflicts(lanes, access.size.unwrap_or(4));
        }
    }
    (sum, most)
}
