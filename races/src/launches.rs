//! Chooses the launches to run where the user has left some part open.

use crate::fault::Fault;
use crate::report::Kind;
use crate::trial::{Bench, Trial};
use itertools::Itertools;
use lds_engine::launch::Source;
use lds_verify::observe::{Cause, Data, Launch, Scope};
use lds_verify::{Argument, GroupSize, LaunchReport, OptionsError};

/// No further launch is tried after this many times the step limit.
const EFFORT: u64 = 3;
/// Once a launch has run to its end, a further one gets only this fraction of the step limit.
const FURTHER_EFFORT: u64 = 8;
/// The groups of a grid that shares out work which is too much for one.
const LARGE_GRID: u32 = 1024;
/// No smaller group is guessed.
const LEAST_GROUP: u32 = 16;

/// The runs of a kernel.
pub struct Launches<'a> {
    bench: &'a Bench<'a>,
    pub scope: Scope,
    /// The likeliest launch comes first. The others differ from it in the arguments that are not given.
    pub kept: Vec<Trial>,
    /// The guesses that others replaced, because they had faults.
    pub replaced: Vec<Trial>,
    steps: u64,
}

impl<'a> Launches<'a> {
    pub fn run(bench: &'a Bench<'a>, scope: Scope) -> Result<Self, OptionsError> {
        let mut launch = bench.subject.launch.inputs();
        (launch.seed, launch.steps, launch.survives_strays) = (bench.options.seed, bench.options.steps, true);
        let first = bench.trial(launch)?;
        let mut launches =
            Self { bench, scope, steps: first.ending.steps, kept: vec![first], replaced: Vec::new() };
        launches.improve_guess();
        launches.vary_arguments();
        launches.pass_guards(Some(GroupSize(launches.kept[0].launch.group_size)));
        // `verify` drops a launch that goes astray, so it may get past a guard only with a smaller group.
        if launches.kept.iter().all(|trial| trial.accesses.is_empty()) {
            launches.pass_guards(None);
        }
        (1..launches.kept.len()).for_each(|index| launches.improve_group(index));
        Ok(launches)
    }

    pub fn is_group_assumed(&self) -> bool {
        let (launch, (least, most)) = (&self.bench.subject.launch, self.bench.subject.frame.group_size);
        matches!(launch.source, Source::Guessed | Source::Bounds) && (least < most || self.scope.reads_rows)
    }

    /// The indices of the parameters that matter and have no value.
    pub fn open_arguments(&self) -> Vec<usize> {
        let given = &self.bench.subject.launch.arguments;
        self.scope.numbers.iter().copied().filter(|index| !given.contains_key(index)).collect()
    }

    /// Whether it ran to its end, and through LDS if the kernel has any.
    pub fn is_complete(&self, trial: &Trial) -> bool {
        trial.ending.stop.is_none() && (!trial.accesses.is_empty() || !self.bench.has_lds(&self.scope))
    }

    /// Whether other assumed arguments run the same instruction without the fault.
    pub fn is_refuted(&self, fault: &Fault) -> bool {
        self.kept.iter().any(|other| {
            self.is_complete(other)
                && other.has_run(fault.site())
                && !other.has(Kind::OutOfBounds)
                && !other.faults.iter().any(|it| it.is_like(fault))
        })
    }

    fn try_launch(&mut self, mut launch: Launch) -> Option<Trial> {
        let limit = self.bench.options.steps;
        let is_settled = self.kept.iter().any(|trial| self.is_complete(trial));
        let usual = self.kept[0].ending.steps.saturating_mul(4).max(limit / FURTHER_EFFORT);
        launch.steps = if is_settled { usual.clamp(1, limit) } else { limit };
        let trial = (self.steps / EFFORT < limit).then(|| self.bench.trial(launch).ok())??;
        self.steps = self.steps.saturating_add(trial.ending.steps);
        // Such as with a shift by an argument that is too large.
        (!trial.is_undefined || self.kept[0].is_undefined).then_some(trial)
    }

    /// A kernel that goes astray on a guessed launch is most likely meant for another.
    fn improve_guess(&mut self) {
        if self.kept[0].stopped_by(&Cause::Steps) && self.scope.reads_grid {
            self.consider(0, |launch| launch.groups[0] = LARGE_GRID);
        }
        let guess = &self.kept[0];
        let may_be_data = guess.has(Kind::OutOfBounds) || !self.is_complete(guess);
        if may_be_data && !self.bench.subject.launch.is_data_given && !guess.stopped_by(&Cause::Unsupported) {
            self.consider(0, |launch| launch.data = Data::Ints);
        }
        self.improve_group(0);
    }

    fn improve_group(&mut self, index: usize) {
        let is_astray = |trial: &Trial| trial.has(Kind::OutOfBounds) || trial.stopped_by(&Cause::Crash);
        let was_astray = is_astray(&self.kept[index]);
        for group in self.groups() {
            let guess = &self.kept[index];
            // A smaller group would only hide an unwritten read, and a narrower one a race.
            let is_larger = group.iter().product::<u32>() >= guess.items();
            let is_wider = group[0] > guess.launch.group_size[0].max(guess.wave_size as u32);
            let is_unwritten = guess.has(Kind::Uninitialised);
            let may_be_group = is_astray(guess)
                || is_unwritten && is_larger
                || was_astray && is_wider && (is_unwritten || guess.may_race());
            if may_be_group && group != guess.launch.group_size {
                self.consider(index, |launch| launch.group_size = group);
            }
        }
    }

    /// Takes a changed guess if it has less wrong with it.
    fn consider(&mut self, index: usize, change: impl FnOnce(&mut Launch)) {
        let mut launch = self.kept[index].launch.clone();
        change(&mut launch);
        let Some(trial) = self.try_launch(launch) else { return };
        let guess = &self.kept[index];
        let flaws = |it: &Trial| {
            (it.has(Kind::OutOfBounds), !self.is_complete(it), it.has(Kind::Uninitialised), it.may_race())
        };
        let mut faults = guess.faults.iter().filter(|fault| fault.kind() != Kind::DivergentBarrier);
        let is_fair = self.is_complete(&trial) && faults.all(|fault| trial.has_run(fault.site()));
        if is_fair && !trial.has(Kind::OutOfBounds) && flaws(&trial) < flaws(guess) {
            self.replaced.push(std::mem::replace(&mut self.kept[index], trial));
        }
    }

    /// The other sizes that the kernel allows, largest first: rows, and rectangles if it reads a y id.
    fn groups(&self) -> Vec<[u32; 3]> {
        let (least, most) = self.bench.subject.frame.group_size;
        let powers = (LEAST_GROUP.ilog2()..=most.max(1).ilog2()).rev().map(|power| 1 << power);
        let sizes = [most].into_iter().chain(powers).filter(|&size| size >= least && self.is_group_assumed());
        let shapes = |size: u32| {
            let square = (1..=size.isqrt()).rev().find(|rows| size.is_multiple_of(*rows)).unwrap_or(1);
            let widths = if self.scope.reads_rows { vec![size / square, 32, 64, size] } else { vec![size] };
            widths
                .into_iter()
                .filter(move |&width| size.is_multiple_of(width))
                .map(move |width| [width, size / width, 1])
        };
        sizes.flat_map(shapes).unique().collect()
    }

    /// Small numbers end loops soon. Large ones fill tiles and take several trips, and 1 suits a stride.
    fn vary_arguments(&mut self) {
        let items = u64::from(self.kept[0].items());
        let values = [4 * items, items, 1, 0].into_iter().unique();
        for value in values.filter(|_| !self.open_arguments().is_empty()).collect_vec() {
            // With a count of 0 little runs, so it is only worth trying as the offset that cures a fault.
            if value == 0 && !self.kept.iter().all(|trial| trial.has(Kind::OutOfBounds)) {
                continue;
            }
            let mut launch = self.kept[0].launch.clone();
            launch.integers = Some(value);
            let trial = self.try_launch(launch);
            let is_new =
                |trial: &Trial| self.kept.iter().all(|it| it.ending.arguments != trial.ending.arguments);
            self.kept.extend(trial.filter(is_new));
        }
    }

    /// `verify` solves for the arguments and the group index that take the branches which no launch has taken.
    fn pass_guards(&mut self, group_size: Option<GroupSize>) {
        let (open, base) = (self.open_arguments(), self.kept[0].launch.clone());
        let is_covered = |launches: &Self| {
            launches
                .scope
                .lds_accesses
                .iter()
                .all(|&site| launches.kept.iter().any(|trial| trial.has_run(site)))
        };
        let is_given = open.is_empty() && !base.arguments.is_empty();
        if is_given || is_covered(self) || self.steps / EFFORT >= self.bench.options.steps {
            return;
        }
        let options = lds_verify::Options {
            seed: base.seed,
            group_size,
            arguments: base.arguments.clone(),
            dynamic_lds: base.dynamic_lds,
            orders: 1,
            steps: self.bench.options.steps.div_ceil(FURTHER_EFFORT),
            kernel: Some(self.bench.kernel().into()),
            cpu: base.cpu.clone(),
        };
        let program = &self.bench.code.program;
        let kernels = lds_verify::verify(program, program, &options).into_iter().flat_map(|it| it.kernels);
        for found in kernels.flat_map(|kernel| kernel.launches) {
            if is_covered(self) {
                break;
            }
            let trial = self.try_launch(steered(&base, &open, &found));
            let is_new = |site| self.kept.iter().all(|trial| !trial.has_run(site));
            let trial = trial.filter(|trial| trial.accesses.iter().copied().any(is_new));
            self.kept.extend(trial);
        }
    }
}

/// `base` with the open arguments and the group index of a launch that `verify` found.
fn steered(base: &Launch, open: &[usize], found: &LaunchReport) -> Launch {
    let mut launch = base.clone();
    let argument = |&index: &usize| Argument {
        kernel: None,
        parameter: index.to_string(),
        value: found.arguments[index].clone(),
    };
    launch.arguments.extend(open.iter().map(argument));
    if found.group_index > 0 {
        (launch.group_index[0], launch.groups[0]) =
            (found.group_index, launch.groups[0].max(found.group_index + 2));
    }
    launch
}
