//! Puts faults into words.

use crate::cure::Cure;
use crate::fault::{Detail, Fault, Step};
use crate::launches::Launches;
use crate::report::{Assumed, Cause, Finding, Launch, Place, Role, axes};
use crate::trial::{Bench, Trial};
use itertools::Itertools;
use lds_engine::names;
use lds_launch::Data;
use lds_table::counted;
use lds_verify::observe::{self, AccessKind, Clash, Racer, Site};

const RELEASE: &str = r#"`fence syncscope("workgroup") release`"#;
const ACQUIRE: &str = r#"`fence syncscope("workgroup") acquire`"#;

pub fn launch(launches: &Launches, trial: &Trial) -> Launch {
    let inputs = &trial.launch;
    Launch {
        group_size: inputs.group_size,
        group_index: inputs.group_index,
        groups: inputs.groups,
        wave_size: trial.wave_size,
        dynamic_lds: inputs.dynamic_lds,
        arguments: launches
            .scope
            .numbers
            .iter()
            .map(|&it| (it, trial.ending.arguments[it].clone()))
            .collect(),
        data: if inputs.data == observe::Data::Ints { Data::Ints } else { Data::Floats },
        assumed: Assumed { group_size: launches.is_group_assumed(), arguments: launches.open_arguments() },
    }
}

pub struct Describer<'a> {
    pub bench: &'a Bench<'a>,
    pub trial: &'a Trial,
    pub launch: Launch,
}

impl Describer<'_> {
    pub fn finding(&self, fault: &Fault, cure: Option<Cure>) -> Finding {
        let (places, help) = match fault.detail {
            Detail::Race { clash, barrier } => self.race(fault.cause, &clash, barrier, cure),
            Detail::Unwritten { read, user } => self.unwritten(fault.cause, read, user),
            Detail::Outside { access, size } => self.outside(fault, access, size),
            Detail::Divergent { barrier, absent, instead } => {
                self.divergent(fault.cause, barrier, absent, instead)
            }
        };
        Finding {
            kind: fault.kind(),
            cause: fault.cause,
            variable: fault.spot.as_ref().map(|spot| spot.variable.clone()),
            offset: fault.spot.as_ref().and_then(|spot| spot.offset),
            element: fault.spot.iter().flat_map(|spot| self.bench.variables.element(spot)).collect(),
            message: self.message(fault),
            places,
            help,
            instances: fault.instances,
            launch: self.launch.clone(),
        }
    }

    /// Words that follow the kernel as their subject.
    pub fn message(&self, fault: &Fault) -> String {
        let what = self.element(fault);
        match fault.cause {
            Cause::ReadWrite => format!("has a race between a read and a write of {what}"),
            Cause::WriteWrite => format!("has a race between two writes of {what}"),
            Cause::NoRelease => format!("has a race on {what}, as a barrier lacks its release fence"),
            Cause::NoAcquire => format!("has a race on {what}, as a barrier lacks its acquire fence"),
            Cause::NoWait => format!("has a race on {what}, as nothing waits for a direct-to-LDS load"),
            Cause::Lanes => format!("has a race on {what} between lanes of one wave"),
            Cause::ReachesMemory => format!("reads uninitialised {what}, and writes the result to memory"),
            Cause::ReachesAddress => format!("reads uninitialised {what}, and makes an address of it"),
            Cause::ReachesBranch => format!("reads uninitialised {what}, and branches on it"),
            Cause::ReadOutside => format!("reads {what} out of bounds"),
            Cause::WriteOutside => format!("writes {what} out of bounds"),
            Cause::WaveEnds | Cause::OtherBarrier => "has a barrier that only some waves reach".into(),
            Cause::SomeLanes => "has a barrier that only some lanes of a wave reach".into(),
        }
    }

    /// Why the run ended early, if it did.
    pub fn stop(&self) -> Option<String> {
        let stop = self.trial.ending.stop.as_ref()?;
        let place = self.bench.code.place(stop.site, Role::Use, String::new(), None);
        let at = match &place.source {
            Some(source) => format!("{}:{}", source.file, source.line),
            None => format!("`{}`", place.instruction),
        };
        let limit = match stop.cause {
            observe::Cause::Steps => format!(" of {} (--steps)", self.trial.launch.steps),
            _ => String::new(),
        };
        Some(format!("work-item {} {}{limit}, at {at}", self.item(stop.item), stop.description))
    }

    /// `` `tile[3][4]` ``, or ``byte 8 of `argument 2` ``.
    fn element(&self, fault: &Fault) -> String {
        let Some(spot) = &fault.spot else { return "LDS".into() };
        let name = spot.variable.split(" | ").map(names::source_name).join(" | ");
        let indices = self.bench.variables.element(spot).iter().map(|index| format!("[{index}]")).join("");
        match spot.offset {
            Some(offset) if indices.is_empty() && (offset != 0 || spot.size > 8) => {
                format!("byte {offset} of `{name}`")
            }
            _ => format!("`{name}{indices}`"),
        }
    }

    fn item(&self, number: u32) -> String {
        axes(self.trial.launch.work_item(number), self.launch.group_size)
    }

    fn who(&self, number: u32) -> String {
        format!("work-item {} of wave {}", self.item(number), number as usize / self.trial.wave_size)
    }

    fn step(&self, Step { site, item }: Step, role: Role, action: &str) -> Place {
        let label = format!("{} {action}", self.who(item));
        self.bench.code.place(site, role, label, Some(self.trial.launch.work_item(item)))
    }

    fn racer(&self, racer: Racer) -> Place {
        let (role, action) = match racer.kind {
            AccessKind::Store => (Role::Write, "writes it"),
            AccessKind::Update => (Role::Write, "updates it"),
            AccessKind::DirectLoad => (Role::Write, "loads into it"),
            _ => (Role::Read, "reads it"),
        };
        self.step(Step { site: racer.site, item: racer.item }, role, action)
    }

    fn race(
        &self,
        cause: Cause,
        clash: &Clash,
        barrier: Option<Site>,
        cure: Option<Cure>,
    ) -> (Vec<Place>, String) {
        let is_barrier_missing = matches!(cause, Cause::ReadWrite | Cause::WriteWrite);
        let cure = cure.filter(|_| is_barrier_missing);
        let mut racers = [clash.first, clash.second];
        if cure.is_some_and(|cure| cure.is_reversed) {
            racers.reverse();
        }
        let mut places = Vec::from(racers.map(|racer| self.racer(racer)));
        let mut mark =
            |site, role, label: &str| places.push(self.bench.code.place(site, role, label.into(), None));
        let help = match (cause, barrier, cure) {
            (Cause::NoRelease, Some(barrier), _) => {
                mark(barrier, Role::Barrier, "this barrier does not wait for the earlier access");
                format!("put {RELEASE} before the barrier and {ACQUIRE} after it, as `__syncthreads()` does")
            }
            (Cause::NoAcquire, Some(barrier), _) => {
                mark(barrier, Role::Barrier, "the later access may move above this barrier");
                format!("put {ACQUIRE} after the barrier")
            }
            (Cause::NoWait, ..) => format!(
                "wait for the load before the other access, and before any barrier between them: with {RELEASE}, or \
                 with an `s_waitcnt vmcnt` that covers it"
            ),
            (Cause::Lanes, ..) if racers[0].number == racers[1].number => "let only one lane write each element".into(),
            (Cause::Lanes, ..) => "put `llvm.amdgcn.wave.barrier` between the two, inside fences of wavefront scope".into(),
            (.., Some(cure)) => {
                mark(cure.before, Role::Cure, "a barrier before this would order them");
                let wait = if racers[0].kind == AccessKind::DirectLoad { ", and wait for the load before it" } else { "" };
                format!("put a barrier before {}, which every work-item of this launch reaches{wait}", line(&places[2]))
            }
            _ if self.trial.ending.stop.is_some() => "put a barrier between the two, where every work-item reaches it".into(),
            _ if racers[0].site == racers[1].site => "give each work-item an element of its own, let only one write it, or use an atomic".into(),
            _ => "no point between the two is reached by every work-item: split the branch around a barrier, or use atomics".into(),
        };
        (places, help)
    }

    fn unwritten(&self, cause: Cause, read: Step, user: Step) -> (Vec<Place>, String) {
        let action = match cause {
            Cause::ReachesBranch => "branches on the result",
            Cause::ReachesAddress => "uses the result as an address",
            _ => "writes the result to memory",
        };
        let places = vec![
            self.step(read, Role::Read, "reads it, and nothing has written it"),
            self.step(user, Role::Use, action),
        ];
        (places, "LDS starts with what an earlier group left there: write the element first, or discard the value with a select".into())
    }

    fn outside(&self, fault: &Fault, access: Step, size: u64) -> (Vec<Place>, String) {
        let (role, verb) =
            if fault.cause == Cause::WriteOutside { (Role::Write, "writes") } else { (Role::Read, "reads") };
        let bytes = counted(size, "byte");
        let action = match fault.spot.as_ref().and_then(|spot| Some((spot.offset?, spot.size))) {
            Some((offset, size)) => {
                format!("{verb} {bytes} at offset {offset}, and the variable has {}", counted(size, "byte"))
            }
            None => format!("{verb} {bytes} far outside every variable"),
        };
        (vec![self.step(access, role, &action)], "guard the access, or make the variable larger".into())
    }

    fn divergent(
        &self,
        cause: Cause,
        barrier: Step,
        absent: u32,
        instead: Option<Site>,
    ) -> (Vec<Place>, String) {
        let action = match cause {
            Cause::WaveEnds => format!("waits here, but {} ends without coming", self.who(absent)),
            Cause::SomeLanes => format!("comes here without work-item {}", self.item(absent)),
            _ => "waits here".into(),
        };
        let mut places = vec![self.step(barrier, Role::Barrier, &action)];
        places.extend(
            instead.map(|site| self.step(Step { site, item: absent }, Role::Barrier, "waits here instead")),
        );
        (
            places,
            "move the barrier out of the branch or loop, or make its condition the same for the whole group"
                .into(),
        )
    }
}

/// `tile.hip:12`, or `line 40`.
fn line(place: &Place) -> String {
    match (&place.source, place.ir_line) {
        (Some(source), _) => format!("{}:{}", source.file, source.line),
        (None, Some(line)) => format!("line {line}"),
        (None, None) => format!("`{}`", place.instruction),
    }
}
