//! Tells the races and unwritten reads of the input from those that a rewrite adds.

use super::judge::{Judgement, Trial};
use super::pairing::Pairing;
use super::{Side, outputs};
use crate::observe::{AccessKind, Race, Racer, Space};
use crate::report::{Fault, FaultKind, INPUT_FAULT};
use crate::run::{Launch, Outcome, Place, Setup, Spare};

/// At most this many variables are named for each kind of fault in the input.
const MAX_NAMED: usize = 4;
/// At most this many racing reads are followed to see whether their value matters.
const MAX_FOLLOWED: usize = 8;

fn place(racer: Racer) -> Place {
    Place { site: racer.site, item: racer.item }
}

/// Whether races of the two modules have the same work-items doing the same.
fn is_like(a: &Race, b: &Race) -> bool {
    let key = |race: &Race| (race.space, [race.first, race.second].map(|racer| (racer.item, racer.kind)));
    key(a) == key(b)
}

impl Side<'_> {
    fn describe_race(self, launch: &Launch, race: &Race) -> String {
        let [first, second] = [race.first, race.second].map(|racer| {
            let [x, y, z] = launch.item_id(racer.item);
            let verb = if racer.kind.writes() { "writes" } else { "reads" };
            format!("work-item {x},{y},{z} {verb} with {}", self.describe_site(racer.site))
        });
        let is_direct = [race.first.kind, race.second.kind].contains(&AccessKind::DirectLoad);
        format!("{first}, {second}, and no {} orders them", if is_direct { "wait" } else { "fenced barrier" })
    }

    /// The variables that a run read where nothing had written, each with the first such instruction.
    fn unwritten_reads(self, outcome: &Outcome) -> Vec<(String, String)> {
        let mut reads: Vec<(String, String)> = Vec::new();
        for &(site, address) in &outcome.record.unwritten {
            let name =
                outcome.memory.lds.variable_at(address).map_or("LDS".into(), |v| format!("`{}`", v.name));
            if reads.len() < MAX_NAMED && reads.iter().all(|(known, _)| *known != name) {
                reads.push((name, self.describe_site(site)));
            }
        }
        reads
    }
}

impl Trial<'_> {
    /// What is wrong with BEFORE on this launch, by what it concerns.
    pub(super) fn input_faults(&mut self, races: &[Race]) -> Vec<(String, String)> {
        let (side, [x, y, z]) = (self.pair.before, self.launch.group);
        let mut faults: Vec<(String, String)> = Vec::new();
        for race in races.iter().filter(|race| race.space == Space::Lds) {
            let name = race.variable.as_ref().map_or("LDS".into(), |variable| format!("`{}`", variable.name));
            let topic = format!("has a race on {name}");
            if faults.len() < MAX_NAMED && faults.iter().all(|(known, _)| *known != topic) {
                faults.push((topic, side.describe_race(self.launch, race)));
            }
        }
        let reads = side.unwritten_reads(&self.before);
        if !reads.is_empty()
            && (self.before.record.doubt.is_some() || outputs::written(&mut self.before.memory).undefined > 0)
        {
            faults.extend(
                reads.into_iter().map(|(name, site)| (format!("reads uninitialised bytes of {name}"), site)),
            );
        }
        let is_guessed = self.pair.options.group_size.is_none() && !side.kernel().has_one_size()
            || self.pair.has_seeded_integers();
        let launch = if is_guessed { "on a guessed launch, with" } else { "in" };
        let note = |(topic, details): (String, String)| {
            let note = format!("{INPUT_FAULT}BEFORE {topic} {launch} a group of {x},{y},{z}: {details}");
            (topic, note)
        };
        faults.into_iter().map(note).collect()
    }

    /// Any value of unwritten LDS may steer AFTER, and the run has tried only one.
    pub(super) fn judge_unwritten(&self, after: &Outcome) -> Option<Judgement> {
        let (before, (what, site)) = (&self.before.record, after.record.doubt?);
        let &(read, address) = after
            .record
            .unwritten
            .first()
            .filter(|_| before.unwritten.is_empty() && before.doubt.is_none())?;
        let [site, read] = [site, read].map(|site| self.pair.after.describe_site(site));
        let variables =
            Vec::from_iter(after.memory.lds.variable_at(address).map(|variable| variable.name.clone()));
        let reason = format!("AFTER reads uninitialised LDS with {read}, and {what} at {site}");
        Some(Judgement::Differs(reason, Fault { kind: FaultKind::Output, at: None, variables }))
    }

    /// Looks among AFTER's races for one that BEFORE lacks.
    pub(super) fn judge_races(
        &mut self,
        [old, new]: [&[Race]; 2],
        pairing: &Pairing,
        orders_less: bool,
        spare: &mut Spare,
    ) -> Option<Judgement> {
        let owners =
            |race: &Race| [race.first, race.second].map(|racer| pairing.owner(racer.site, race.address));
        let count = |races: &[Race], space| races.iter().filter(|race| race.space == space).count();
        let is_racy =
            |name: &str| old.iter().any(|race| race.variable.as_ref().is_none_or(|v| v.name == name));
        let is_known = |race: &Race| old.iter().any(|other| is_like(other, race));
        let has_more =
            |space| orders_less && count(new, space) > count(old, space) && !new.iter().all(is_known);
        let more = [Space::Lds, Space::Global].map(|space| (count(old, space) == 0, has_more(space)));
        let is_new = |race: &&Race| {
            let (was_free, has_more) = more[usize::from(race.space == Space::Global)];
            was_free
                || (has_more && pairing.is_exact && !is_known(race))
                || match owners(race) {
                    [Some(a), Some(b)] if race.space == Space::Lds && pairing.lost.is_empty() => {
                        a != b || !is_racy(a)
                    }
                    _ => false,
                }
        };
        let candidates = Vec::from_iter(new.iter().filter(is_new));
        // An optimiser may load what it does not use, and such a race is harmless.
        let is_plain = (pairing.is_exact || orders_less) && self.before.record.unwritten.is_empty();
        let reader = |race: &Race| [race.first, race.second].into_iter().find(|racer| !racer.kind.writes());
        let certain = candidates.iter().find(|race| is_plain || reader(race).is_none());
        let mut followed = candidates.iter().take(MAX_FOLLOWED);
        let Some(race) = certain
            .or_else(|| followed.find(|race| reader(race).is_some_and(|read| self.matters(read, spare))))
        else {
            let reason = "AFTER synchronises less and has more races, but BEFORE has races too";
            return more
                .iter()
                .any(|&(was_free, has_more)| has_more && !was_free)
                .then(|| Judgement::Open(reason.into()));
        };
        let mut variables = Vec::from_iter(owners(race).into_iter().flatten().map(String::from));
        variables.dedup();
        if variables.is_empty() || race.space == Space::Global {
            variables = Vec::from_iter(race.variable.as_ref().map(|variable| variable.name.clone()));
        }
        let on = match race.space {
            Space::Lds => format!("LDS address {}", race.address),
            Space::Global => self.pair.describe_address(self.launch, &self.before.memory, race.address),
        };
        let reason =
            format!("AFTER adds a race on {on}: {}", self.pair.after.describe_race(self.launch, race));
        let at = Some(self.pair.after.position(self.launch, place(race.second)));
        Some(Judgement::Differs(reason, Fault { kind: FaultKind::Overwritten, at, variables }))
    }

    /// Whether the value of a read reaches AFTER's output, a branch or an address.
    fn matters(&mut self, read: Racer, spare: &mut Spare) -> bool {
        let mut tainted = self.run_after(Setup { taint: Some(place(read)), ..self.after_setup() }, spare);
        tainted.record.doubt.is_some()
            || !outputs::differences(&mut self.before.memory, &mut tainted.memory).is_empty()
    }
}
