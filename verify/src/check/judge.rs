//! Runs AFTER on a launch that BEFORE completed, and decides whether a difference is AFTER's fault.

use super::describe::{describe_byte, fault_kind};
use super::pairing::{Pairing, pair};
use super::{Pair, outputs};
use crate::report::{Fault, FaultKind};
use crate::run::{Launch, Outcome, Reference, Setup, Spare, Stop};

pub enum Judgement {
    Agrees,
    Differs(String, Fault),
    /// The runs allow no conclusion, for this reason.
    Open(String),
}

/// Other legal executions of BEFORE. A byte on which they disagree says nothing about AFTER.
fn variations(setup: Setup) -> [(Setup, &'static str); 7] {
    const RACE: &str = "depends on the order of the work-items";
    let split = Setup { splits_waves: true, steps: setup.steps.saturating_mul(8), ..setup };
    [
        (Setup { moves_lds: true, ..setup }, "depends on where LDS variables lie"),
        (Setup { poisons_overflow: true, ..setup }, "comes from an overflow that `nsw` or `nuw` rules out"),
        (Setup { order: 0, ..setup }, RACE),
        (Setup { order: 1, ..setup }, RACE),
        (Setup { order: 2, ..setup }, RACE),
        (Setup { order: 0, ..split }, RACE),
        (Setup { order: 1, ..split }, RACE),
    ]
}

impl Pair<'_> {
    /// `first` is BEFORE's run with the first order of the waves.
    pub(super) fn judge<'l>(
        &'l self,
        launch: &'l Launch,
        first: Outcome<'l>,
        spare: &mut Spare,
    ) -> Judgement {
        let orders = if launch.items() > launch.wave_size { self.options.orders } else { 1 };
        let mut judgement = self.judge_order(launch, self.setup(0), first, spare);
        for order in 1..orders {
            if matches!(judgement, Judgement::Differs(..)) {
                break;
            }
            let before = self.before.run(launch, self.setup(order), spare);
            // An order in which BEFORE itself fails has nothing to compare.
            if before.stop.is_none() {
                match self.judge_order(launch, self.setup(order), before, spare) {
                    Judgement::Agrees => {}
                    other => judgement = other,
                }
            }
        }
        judgement
    }

    pub(super) fn setup(&self, order: u32) -> Setup {
        Setup { order, steps: self.options.steps, ..Setup::default() }
    }

    fn judge_order(
        &self,
        launch: &Launch,
        setup: Setup,
        mut before: Outcome,
        spare: &mut Spare,
    ) -> Judgement {
        let liberties = before.record.liberties;
        // Spare dynamic bytes would hide a frame that is too short.
        let dynamic_lds = if liberties.dynamic_lds == 0 {
            0
        } else {
            self.options.dynamic_lds.map_or(liberties.dynamic_lds, u64::from)
        };
        let reference = Some(Reference { dynamic_lds, ..liberties });
        let after_setup = Setup { reference, steps: setup.steps.saturating_mul(2), ..setup };
        let mut after = self.after.run(launch, after_setup, spare);
        let pairing = pair(&before.record.trace, &before.memory.spans, &after.record.trace);

        let judgement = if let Some((reason, fault)) = self.describe_overwrite(launch, &pairing) {
            Judgement::Differs(reason, fault)
        } else if after.stop.is_some() {
            self.judge_stop(launch, setup, &after, &pairing, spare)
        } else {
            let mut differences =
                outputs::differences(&mut before.memory, &mut after.memory, self.after.program);
            if differences.is_empty() {
                return Judgement::Agrees;
            }
            if before.record.doubt.is_none()
                && let Some(reason) = self.drop_unstable(launch, setup, &mut before, &mut differences, spare)
            {
                return Judgement::Open(format!(
                    "the outputs differ, but in BEFORE each differing byte {reason}"
                ));
            }
            let [old, new] = [
                outputs::byte(&mut before.memory, differences[0]),
                outputs::byte(&mut after.memory, differences[0]),
            ]
            .map(describe_byte);
            let place = self.describe_address(launch, &before.memory, differences[0]);
            let reason = format!(
                "{place} is {old} in BEFORE and {new} in AFTER ({} differing in all)",
                differences.len()
            );
            self.blame_output(launch, [setup, after_setup], differences[0], reason, &pairing, spare)
        };
        match (judgement, before.record.doubt) {
            (Judgement::Differs(_, fault), Some((what, site))) if !is_unconditional(fault.kind) => {
                Judgement::Open(format!(
                    "the runs differ, but BEFORE {what}, at {}",
                    self.before.describe_site(site)
                ))
            }
            (judgement, _) => judgement,
        }
    }

    fn judge_stop(
        &self,
        launch: &Launch,
        setup: Setup,
        after: &Outcome,
        pairing: &Pairing,
        spare: &mut Spare,
    ) -> Judgement {
        let Some((stop, place)) = &after.stop else { return Judgement::Agrees };
        let Some(kind) = fault_kind(stop) else {
            return Judgement::Open(self.after.excuse(after).unwrap_or_default());
        };
        let reason = self.after.describe_stop(stop, &after.memory);
        if matches!(stop, Stop::Misaligned { .. }) {
            let moved = self.before.run(launch, Setup { moves_lds: true, ..setup }, spare);
            if moved.record.liberties.is_misaligned {
                return Judgement::Open(format!(
                    "{reason}, but BEFORE's variables do not promise that alignment"
                ));
            }
        }
        Judgement::Differs(
            reason,
            Fault { kind, at: Some(self.after.position(launch, *place)), variables: pairing.suspects(kind) },
        )
    }

    /// Drops the differences in bytes that BEFORE does not determine. If none is left, it says why.
    fn drop_unstable(
        &self,
        launch: &Launch,
        setup: Setup,
        before: &mut Outcome,
        differences: &mut Vec<u64>,
        spare: &mut Spare,
    ) -> Option<&'static str> {
        variations(setup).into_iter().find_map(|(setup, reason)| {
            let mut other = self.before.run(launch, setup, spare);
            if other.stop.is_none() {
                differences.retain(|&address| {
                    other.record.doubt.is_none()
                        && outputs::byte(&mut other.memory, address)
                            == outputs::byte(&mut before.memory, address)
                });
            }
            differences.is_empty().then_some(reason)
        })
    }

    /// Runs again to find the instruction that wrote a differing byte.
    fn blame_output(
        &self,
        launch: &Launch,
        [before, after]: [Setup; 2],
        address: u64,
        mut reason: String,
        pairing: &Pairing,
        spare: &mut Spare,
    ) -> Judgement {
        let mut writer = |side: super::Side, setup| {
            let place = side.run(launch, Setup { watch: Some(address), ..setup }, spare).record.watched?;
            Some(side.position(launch, place))
        };
        let at = writer(self.after, after).or_else(|| {
            reason += "; only BEFORE writes it";
            writer(self.before, before)
        });
        if let Some(bad) = &pairing.bad_read {
            let read = self.after.describe_site(bad.read.place.site);
            reason += &format!("; the first LDS read that differs is {read}");
        }
        let kind = FaultKind::Output;
        Judgement::Differs(reason, Fault { kind, at, variables: pairing.suspects(kind) })
    }
}

/// Whether a fault is one on whichever path it is met.
fn is_unconditional(kind: FaultKind) -> bool {
    matches!(kind, FaultKind::DeniedInput | FaultKind::NoKernelId)
}
