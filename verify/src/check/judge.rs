//! Runs AFTER on a launch that BEFORE completed, and decides whether a difference is AFTER's fault.

use super::describe::{describe_byte, fault_kind};
use super::pairing::{Pairing, pair};
use super::{Pair, Side, outputs};
use crate::report::{Fault, FaultKind};
use crate::run::{Launch, Outcome, Place, Reference, Setup, Spare, Stop};

pub enum Judgement {
    Agrees,
    Differs(String, Fault),
    /// The runs allow no conclusion, for this reason.
    Open(String),
    /// The runs differ, but on this launch BEFORE has no defined meaning.
    Void(String),
}

/// A launch, and a completed run of BEFORE on it.
struct Trial<'a> {
    pair: &'a Pair<'a>,
    launch: &'a Launch,
    setup: Setup,
    before: Outcome<'a>,
}

impl<'a> Pair<'a> {
    /// `first` is BEFORE's run with the first order of the waves.
    pub(super) fn judge(&'a self, launch: &'a Launch, first: Outcome<'a>, spare: &mut Spare) -> Judgement {
        let orders = if launch.items() > launch.wave_size { self.options.orders } else { 1 };
        let mut first = Trial { pair: self, launch, setup: self.setup(0), before: first };
        let mut judgement = first.judge(spare);
        for setup in (1..orders).map(|order| self.setup(order)) {
            if matches!(judgement, Judgement::Differs(..)) {
                break;
            }
            let mut trial =
                Trial { pair: self, launch, setup, before: self.before.run(launch, setup, spare) };
            // An order in which BEFORE itself fails has nothing to compare.
            if trial.before.stop.is_none() {
                match trial.judge(spare) {
                    Judgement::Agrees => {}
                    other => judgement = other,
                }
            }
        }
        if orders > 1 && matches!(judgement, Judgement::Agrees) {
            judgement = first.judge_interleaved(spare);
        }
        judgement
    }

    pub(super) fn setup(&self, order: u32) -> Setup {
        Setup { order, steps: self.options.steps, ..Setup::default() }
    }
}

impl<'a> Trial<'a> {
    fn after_setup(&self) -> Setup {
        let mut reference: Reference = self.before.record.liberties;
        // Dynamic bytes that the kernel does not use would hide a frame that is too short.
        if let Some(given) = self.pair.options.dynamic_lds.filter(|_| reference.dynamic_lds > 0) {
            reference.dynamic_lds = given.into();
        }
        Setup { reference: Some(reference), steps: self.setup.steps.saturating_mul(2), ..self.setup }
    }

    /// Other legal schedules of BEFORE.
    fn schedules(&self) -> impl Iterator<Item = Setup> + use<> {
        let plain = self.setup;
        let split = Setup { splits_waves: true, steps: plain.steps.saturating_mul(8), ..plain };
        let kinds = [(plain, 3), (Setup { interleaves: true, ..plain }, 2), (split, 2)];
        kinds.into_iter().flat_map(|(setup, orders)| (0..orders).map(move |order| Setup { order, ..setup }))
    }

    fn judge(&mut self, spare: &mut Spare) -> Judgement {
        let setup = self.after_setup();
        let mut after = self.pair.after.run(self.launch, setup, spare);
        let pairing = pair(&self.before.record.trace, &self.before.memory.spans, &after.record.trace);
        let mut judgement = self.compare(&mut after, setup, &pairing, spare);
        // With variables missing from the pairing, an overwrite only explains a fault that shows otherwise.
        if (pairing.lost.is_empty() || matches!(judgement, Judgement::Differs(..)))
            && let Some((reason, fault)) = self.pair.describe_overwrite(self.launch, &pairing)
        {
            judgement = Judgement::Differs(reason, fault);
        }
        match (judgement, self.before.record.doubt) {
            (Judgement::Differs(_, fault), Some((what, site))) if !is_unconditional(fault.kind) => {
                let site = self.pair.before.describe_site(site);
                Judgement::Void(format!("the runs differ, but BEFORE {what}, at {site}"))
            }
            (judgement, _) => judgement,
        }
    }

    /// Looks for a race that AFTER adds, by switching waves after each of its writes to LDS. The two runs
    /// no longer interleave alike, so this counts only if no schedule changes BEFORE's output at all.
    fn judge_interleaved(&mut self, spare: &mut Spare) -> Judgement {
        if self.before.record.doubt.is_some() {
            return Judgement::Agrees;
        }
        let setup = Setup { interleaves: true, ..self.after_setup() };
        let mut after = self.pair.after.run(self.launch, setup, spare);
        let Judgement::Differs(reason, mut fault) =
            self.compare(&mut after, setup, &Pairing::default(), spare)
        else {
            return Judgement::Agrees;
        };
        for schedule in self.schedules() {
            let mut other = self.pair.before.run(self.launch, schedule, spare);
            let is_steady = match other.stop {
                Some((Stop::Steps | Stop::Limit(_), _)) => schedule.splits_waves,
                Some(_) => false,
                None => outputs::differences(&mut self.before.memory, &mut other.memory).is_empty(),
            };
            if !is_steady || other.record.doubt.is_some() {
                return Judgement::Agrees;
            }
        }
        fault.variables = self.before.memory.spans.iter().map(|span| span.name.clone()).collect();
        Judgement::Differs(format!("{reason}, when the waves take turns between barriers"), fault)
    }

    fn compare(
        &mut self,
        after: &mut Outcome,
        setup: Setup,
        pairing: &Pairing,
        spare: &mut Spare,
    ) -> Judgement {
        if let Some((stop, place)) = &after.stop {
            return self.judge_stop(after, stop, *place, pairing, spare);
        }
        let mut differences = outputs::differences(&mut self.before.memory, &mut after.memory);
        if differences.is_empty() {
            return Judgement::Agrees;
        }
        if let Some(excuse) = self.excuse(&mut differences, spare) {
            return excuse;
        }
        let first = differences[0];
        let [old, new] =
            [outputs::byte(&mut self.before.memory, first), outputs::byte(&mut after.memory, first)]
                .map(describe_byte);
        let place = self.pair.describe_address(self.launch, &self.before.memory, first);
        let mut reason =
            format!("{place} is {old} in BEFORE and {new} in AFTER ({} differing in all)", differences.len());
        let mut writer = |side: Side, setup| {
            let place = side.run(self.launch, Setup { watch: Some(first), ..setup }, spare).record.watched?;
            Some(side.position(self.launch, place))
        };
        let at = writer(self.pair.after, setup).or_else(|| {
            reason += "; only BEFORE writes it";
            writer(self.pair.before, self.setup)
        });
        if let Some(bad) = &pairing.bad_read {
            reason += &format!(
                "; the first LDS read that differs is {}",
                self.pair.after.describe_site(bad.read.place.site)
            );
        }
        let kind = FaultKind::Output;
        Judgement::Differs(reason, Fault { kind, at, variables: pairing.suspects(kind) })
    }

    fn judge_stop(
        &self,
        after: &Outcome,
        stop: &Stop,
        place: Place,
        pairing: &Pairing,
        spare: &mut Spare,
    ) -> Judgement {
        let side = self.pair.after;
        let Some(kind) = fault_kind(stop) else {
            return Judgement::Open(side.excuse(after).unwrap_or_default());
        };
        let reason = side.describe_stop(stop, &after.memory);
        if kind == FaultKind::Misaligned {
            let moved = self.pair.before.run(self.launch, Setup { moves_lds: true, ..self.setup }, spare);
            if moved.record.liberties.is_misaligned {
                return Judgement::Open(format!(
                    "{reason}, but BEFORE's variables do not promise that alignment"
                ));
            }
        }
        let at = Some(side.position(self.launch, place));
        Judgement::Differs(reason, Fault { kind, at, variables: pairing.suspects(kind) })
    }

    /// Drops the differences in bytes that BEFORE does not determine, and says why if none is left.
    fn excuse(&mut self, differences: &mut Vec<u64>, spare: &mut Spare) -> Option<Judgement> {
        if self.before.record.doubt.is_some() {
            return None;
        }
        let (setup, mut schedules) = (self.setup, self.schedules());
        let mut explains_all = |variation: Setup| {
            let mut other = self.pair.before.run(self.launch, variation, spare);
            differences.retain(|&address| {
                let is_steady = outputs::is_steady(&mut self.before.memory, &mut other.memory, address);
                other.stop.is_some() || (other.record.doubt.is_none() && is_steady)
            });
            differences.is_empty()
        };
        let because = |cause| format!("the outputs differ, but only in bytes that in BEFORE {cause}");
        if explains_all(Setup { moves_lds: true, ..setup }) {
            Some(Judgement::Open(because("depend on where its LDS variables lie")))
        } else if schedules.any(&mut explains_all) {
            Some(Judgement::Open(because("depend on the order of its work-items")))
        } else if explains_all(Setup { poisons_overflow: true, ..setup }) {
            Some(Judgement::Void(because("come from an overflow that `nsw` or `nuw` rules out")))
        } else {
            None
        }
    }
}

/// Whether a fault is one on whichever path it is met.
fn is_unconditional(kind: FaultKind) -> bool {
    matches!(kind, FaultKind::DeniedInput | FaultKind::NoKernelId)
}
