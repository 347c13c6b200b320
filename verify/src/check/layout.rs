//! Judges the places that AFTER declares for BEFORE's variables, beyond the bytes that one launch touches.

use rustc_hash::FxHashMap;

use super::judge::{Judgement, Trial};
use crate::observe::Variable;
use crate::run::Outcome;

/// At most this many pairs of overlapping variables are examined.
const MAX_OVERLAPS: usize = 1024;

impl Trial<'_> {
    pub(super) fn judge_layout(&self, after: &Outcome) -> Option<Judgement> {
        let program = self.pair.after.program;
        let is_placed = |variable: &&Variable| {
            let declared =
                program.variable_ids.get(&variable.name).map(|&id| &program.variables[id as usize]);
            declared.is_some_and(|declared| declared.absolute.is_some() && declared.size > 0)
        };
        let placed: FxHashMap<_, _> =
            after.memory.lds.variables.iter().filter(is_placed).map(|v| (&v.name, v)).collect();
        (!placed.is_empty() && !self.before.memory.is_lowered()).then_some(())?;
        // BEFORE's accesses to those variables: AFTER's variable, the address, and whether it writes.
        let accesses = self.before.record.trace.iter().filter_map(|event| {
            let variable = self.before.memory.lds.variable_at(event.address.into())?;
            Some((*placed.get(&variable.name)?, event.address, event.is_write))
        });
        let flaw =
            |v: &Variable| self.pair.after.flaw(&v.name, [v.address, v.size, 1], after.memory.static_size);
        if placed.values().any(|variable| flaw(variable).is_some())
            && let Some((reason, fault)) = accesses.clone().find_map(|access| flaw(access.0))
        {
            return Some(Judgement::Differs(reason, fault));
        }
        let [a, b] = rivals(overlaps(placed.values().copied().collect()), accesses)?;
        Some(Judgement::Open(format!(
            "AFTER overlaps `{a}` and `{b}` while both hold values, though no launch that was found makes them collide"
        )))
    }
}

type Overlaps<'v> = FxHashMap<&'v str, Vec<&'v str>>;

fn overlaps(mut variables: Vec<&Variable>) -> Overlaps<'_> {
    variables.sort_by_key(|variable| (variable.address, &variable.name));
    let pairs = variables.iter().enumerate().flat_map(|(index, low)| {
        let above = variables[index + 1..].iter().take_while(|high| high.address - low.address < low.size);
        above.map(|high| [&low.name[..], &high.name[..]])
    });
    let mut overlaps = Overlaps::default();
    for [a, b] in pairs.take(MAX_OVERLAPS) {
        overlaps.entry(a).or_default().push(b);
        overlaps.entry(b).or_default().push(a);
    }
    overlaps
}

/// A variable, and one that overlaps it and was written between a write of the first and its read.
fn rivals<'v>(
    overlaps: Overlaps<'v>,
    accesses: impl Iterator<Item = (&'v Variable, u32, bool)>,
) -> Option<[&'v str; 2]> {
    (!overlaps.is_empty()).then_some(())?;
    let (mut by_address, mut by_variable) = (FxHashMap::default(), FxHashMap::default());
    for (time, (variable, address, is_write)) in accesses.enumerate() {
        let Some(others) = overlaps.get(&variable.name[..]) else { continue };
        if is_write {
            by_address.insert(address, time);
            by_variable.insert(&variable.name[..], time);
        } else if let Some(written) = by_address.get(&address)
            && let Some(other) = others.iter().find(|&other| by_variable.get(other) > Some(written))
        {
            return Some([&variable.name, other]);
        }
    }
    None
}
