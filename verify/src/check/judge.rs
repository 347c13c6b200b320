//! Runs AFTER on a launch that BEFORE completed, and decides whether a difference is AFTER's fault.

use super::describe::{describe_byte, fault_kind};
use super::pairing::{Pairing, pair};
use super::{Pair, Side, outputs};
use crate::observe::{Observer, Race, Races, Space};
use crate::report::{Fault, FaultKind};
use crate::run::{Context, Launch, Memory, Outcome, Place, Reference, Setup, Spare, Stop, run};

pub enum Judgement {
    Agrees,
    Differs(String, Fault),
    /// The runs allow no conclusion, for this reason.
    Open(String),
    /// The runs differ, but on this launch BEFORE has no defined meaning.
    Void(String),
}

/// How thoroughly a launch is compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// In one order of the waves.
    Once,
    Full,
}

/// What the comparison of one launch showed.
pub struct Finding {
    pub judgement: Judgement,
    /// The faults of BEFORE itself: what each concerns, and its note.
    pub input_faults: Vec<(String, String)>,
    pub after_accessed_lds: bool,
    /// An intrinsic of unknown meaning that ran.
    pub opaque: Option<String>,
}

/// A launch, and a completed run of BEFORE on it.
pub struct Trial<'a> {
    pub(super) pair: &'a Pair<'a>,
    pub launch: &'a Launch,
    pub setup: Setup,
    /// What an earlier launch left in BEFORE's and in AFTER's variables.
    pub earlier: Option<[&'a Memory<'a>; 2]>,
    pub before: Outcome<'a>,
    /// Whether AFTER did what makes the order of its waves matter, as far as its races show.
    needs_interleaving: bool,
}

impl<'a> Pair<'a> {
    /// `before` is BEFORE's run with the first order of the waves.
    pub(super) fn judge(
        &'a self,
        launch: &'a Launch,
        before: Outcome<'a>,
        depth: Depth,
        spare: &mut Spare,
    ) -> Finding {
        let orders =
            if launch.items() > launch.wave_size && depth == Depth::Full { self.options.orders } else { 1 };
        let opaque = before.record.opaque.map(|(site, _)| self.before.describe_site(site));
        let mut finding = Finding {
            judgement: Judgement::Agrees,
            input_faults: Vec::new(),
            after_accessed_lds: false,
            opaque,
        };
        let mut first = Trial {
            pair: self,
            launch,
            setup: self.setup(0),
            earlier: None,
            before,
            needs_interleaving: false,
        };
        finding.judgement = first.judge(spare, Some(&mut finding));
        let dynamic = first.before.record.liberties.dynamic_lds;
        if let Some(reason) = self.lack_of_lds(dynamic).filter(|_| depth == Depth::Full) {
            let fault = Fault { kind: FaultKind::MissingKernel, at: None, variables: Vec::new() };
            finding.judgement = Judgement::Differs(reason, fault);
        }
        for setup in (1..orders).map(|order| self.setup(order)) {
            if matches!(finding.judgement, Judgement::Differs(..)) {
                break;
            }
            // An order in which BEFORE itself fails has nothing to compare.
            match Trial::new(self, launch, setup, None, spare).map(|mut trial| trial.judge(spare, None)) {
                None | Some(Judgement::Agrees) => {}
                Some(other) => finding.judgement = other,
            }
        }
        if orders > 1 && first.needs_interleaving && matches!(finding.judgement, Judgement::Agrees) {
            finding.judgement = first.judge_interleaved(spare);
        }
        finding
    }

    fn setup(&self, order: u32) -> Setup {
        Setup { order, steps: self.options.steps, ..Setup::default() }
    }
}

impl<'a> Trial<'a> {
    /// Runs BEFORE, and fails if that does not complete.
    pub(super) fn new(
        pair: &'a Pair<'a>,
        launch: &'a Launch,
        setup: Setup,
        earlier: Option<[&'a Memory<'a>; 2]>,
        spare: &mut Spare,
    ) -> Option<Self> {
        let context = Context { observer: None, earlier: earlier.map(|memories| memories[0]) };
        let before = run(pair.before.program, pair.before.kernel, launch, setup, spare, context);
        before.stop.is_none().then_some(Trial {
            pair,
            launch,
            setup,
            earlier,
            before,
            needs_interleaving: false,
        })
    }

    fn run(&self, side: Side<'a>, setup: Setup, spare: &mut Spare, races: Option<&mut Races>) -> Outcome<'a> {
        let earlier = self.earlier.map(|memories| memories[usize::from(setup.reference.is_some())]);
        let observer = races.map(|races| -> &mut dyn Observer { races });
        run(side.program, side.kernel, self.launch, setup, spare, Context { observer, earlier })
    }

    fn run_before(&self, setup: Setup, spare: &mut Spare) -> Outcome<'a> {
        self.run(self.pair.before, setup, spare, None)
    }

    pub fn run_after(&self, setup: Setup, spare: &mut Spare) -> Outcome<'a> {
        self.run(self.pair.after, setup, spare, None)
    }

    pub fn after_setup(&self) -> Setup {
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

    /// With a `finding` to fill in, it also looks for races, which show whatever the order of the waves.
    pub fn judge(&mut self, spare: &mut Spare, finding: Option<&mut Finding>) -> Judgement {
        let (setup, mut races) = (self.after_setup(), Races::new(&[Space::Lds]));
        let mut after = self.run(self.pair.after, setup, spare, finding.is_some().then_some(&mut races));
        let pairing = pair(&self.before.record.trace, &self.before.memory.lds.variables, &after.record.trace);
        let mut judgement = self.compare(&mut after, setup, &pairing, spare);
        // With variables missing from the pairing, an overwrite only explains a fault that shows otherwise.
        if (pairing.lost.is_empty() || matches!(judgement, Judgement::Differs(..)))
            && let Some((reason, fault)) = self.pair.describe_overwrite(self.launch, &pairing)
        {
            judgement = Judgement::Differs(reason, fault);
        }
        if matches!(judgement, Judgement::Agrees) {
            judgement = self
                .judge_unwritten(&after)
                .or_else(|| self.judge_assumptions(&after))
                .or_else(|| self.judge_sequels(&after.memory, spare))
                .unwrap_or(judgement);
        }
        // A difference that BEFORE's own doubt voids still needs the input's faults named.
        let is_settled = matches!(judgement, Judgement::Differs(..)) && self.before.record.doubt.is_none();
        if let Some(finding) = finding.filter(|_| !is_settled) {
            judgement = self.examine(judgement, &after, races.into_races(), &pairing, finding, spare);
        }
        match judgement {
            Judgement::Differs(_, ref fault) if !is_unconditional(fault.kind) => {
                self.defend(&after, fault.kind, spare).unwrap_or(judgement)
            }
            _ => judgement,
        }
    }

    /// Looks for what the output does not show, given AFTER's races in LDS.
    fn examine(
        &mut self,
        judgement: Judgement,
        after: &Outcome,
        mut new: Vec<Race>,
        pairing: &Pairing,
        finding: &mut Finding,
        spare: &mut Spare,
    ) -> Judgement {
        let orders_less = after.stop.is_none()
            && after.record.synchronisation.is_less_than(self.before.record.synchronisation);
        // Watching global memory takes long, so it is done only if AFTER may have lost some ordering.
        let spaces: &[Space] = if orders_less { &[Space::Lds, Space::Global] } else { &[Space::Lds] };
        if orders_less {
            new = self.races(self.pair.after, self.after_setup(), spaces, spare);
        }
        let is_calm = new.is_empty() && matches!(judgement, Judgement::Agrees);
        let old = if is_calm { Vec::new() } else { self.races(self.pair.before, self.setup, spaces, spare) };
        self.needs_interleaving = !new.is_empty() || after.record.has_atomics;
        finding.input_faults = self.input_faults(&old);
        finding.after_accessed_lds = !after.record.sites.is_empty();
        if matches!(judgement, Judgement::Differs(..)) {
            return judgement;
        }
        match self.judge_races([&old, &new], pairing, orders_less, spare).unwrap_or(judgement) {
            Judgement::Agrees => self.judge_layout(after).unwrap_or(Judgement::Agrees),
            other => other,
        }
    }

    fn races(&self, side: Side<'a>, setup: Setup, spaces: &[Space], spare: &mut Spare) -> Vec<Race> {
        let mut races = Races::new(spaces);
        self.run(side, setup, spare, Some(&mut races));
        races.into_races()
    }

    /// A reason not to blame AFTER for a difference.
    fn defend(&self, after: &Outcome, kind: FaultKind, spare: &mut Spare) -> Option<Judgement> {
        let side = self.pair.before;
        // Differing outputs have already been put to that test.
        let strict = Setup { poisons_overflow: true, ..self.setup };
        let doubt =
            self.before.record.doubt.or_else(|| {
                (kind != FaultKind::Output).then(|| self.run_before(strict, spare).record.doubt)?
            });
        if let Some((what, site)) = doubt {
            return Some(Judgement::Void(format!(
                "the runs differ, but BEFORE {what}, at {}",
                side.describe_site(site)
            )));
        }
        let count = |outcome: &Outcome| outcome.record.opaque.map(|(_, count)| count);
        (after.stop.is_none() && count(&self.before) != count(after)).then(|| {
            Judgement::Open(
                "the runs differ, and so does their use of an intrinsic whose meaning is not known".into(),
            )
        })
    }

    fn judge_assumptions(&self, after: &Outcome) -> Option<Judgement> {
        let place = after.record.false_assumption.filter(|_| self.before.record.doubt.is_none())?;
        let at = Some(self.pair.after.position(self.launch, place));
        let fault = Fault { kind: FaultKind::Crash, at, variables: Vec::new() };
        Some(Judgement::Differs("AFTER assumes what is false".into(), fault))
    }

    /// Looks for a race that AFTER adds, by switching waves after each of its writes to LDS. The two runs
    /// no longer interleave alike, so this counts only if no schedule changes BEFORE's output at all.
    fn judge_interleaved(&mut self, spare: &mut Spare) -> Judgement {
        if self.before.record.doubt.is_some() {
            return Judgement::Agrees;
        }
        let setup = Setup { interleaves: true, ..self.after_setup() };
        let mut after = self.run_after(setup, spare);
        let Judgement::Differs(reason, mut fault) =
            self.compare(&mut after, setup, &Pairing::default(), spare)
        else {
            return Judgement::Agrees;
        };
        for schedule in self.schedules() {
            let mut other = self.run_before(schedule, spare);
            let is_steady = match other.stop {
                Some((Stop::Steps | Stop::Limit(_), _)) => schedule.splits_waves,
                Some(_) => false,
                None => outputs::differences(&mut self.before.memory, &mut other.memory).is_empty(),
            };
            if !is_steady || other.record.doubt.is_some() {
                return Judgement::Agrees;
            }
        }
        fault.variables = self.before.memory.lds.variables.iter().map(|span| span.name.clone()).collect();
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
        let mut writer = |side: Side<'a>, setup| {
            let place = self.run(side, Setup { watch: Some(first), ..setup }, spare, None).record.watched?;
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
        if matches!(stop, Stop::Misaligned { is_for_hardware: false, .. }) {
            let moved = self.run_before(Setup { moves_lds: true, ..self.setup }, spare);
            if moved.record.liberties.is_misaligned[0] {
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
            let mut other = self.run_before(variation, spare);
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
            Some(Judgement::Void(because("come from an operation that breaks a flag such as `nsw`")))
        } else {
            None
        }
    }
}

/// Whether a fault is one on whichever path it is met.
fn is_unconditional(kind: FaultKind) -> bool {
    matches!(kind, FaultKind::DeniedInput | FaultKind::NoKernelId)
}
