//! A kernel's run, and the runs on other inputs that show what its counts depend on.

use super::Options;
use crate::counter::{Counter, Tally};
use crate::launch::KernelLaunch;
use crate::subject::Subject;
use lds_verify::observe::{self, Cause, Data, Ending, Launch, Stopped};
use lds_verify::{OptionsError, Program};

/// A run on other inputs that takes this many times the steps has shown that they matter.
const LONGEST_PROBE: u64 = 4;

pub struct Runs {
    /// The launch that was counted.
    pub launch: KernelLaunch,
    pub tally: Tally,
    pub operations: u64,
    pub stop: Option<Stopped>,
    pub depends_on_data: bool,
    pub depends_on_arguments: bool,
    /// The runs on other inputs that came to their end.
    pub probes: Vec<Tally>,
}

impl Runs {
    pub fn new(program: &Program, subject: &Subject, options: &Options) -> Result<Self, OptionsError> {
        let run = |inputs: &Launch| -> Result<(Tally, Ending), OptionsError> {
            let mut counter = Counter::new(subject);
            let ending = observe::run(program, &subject.frame.name, inputs, &mut counter)?;
            Ok((counter.tally, ending))
        };
        let (mut launch, mut inputs) = (subject.launch.clone(), subject.launch.inputs());
        (inputs.seed, inputs.steps) = (options.seed, options.steps);
        let (mut tally, mut ending) = run(&inputs)?;
        // Floats make wild indices and counts, so a kernel that they stop may want integers.
        let may_be_data = ending.stop.as_ref().is_some_and(|stop| stop.cause != Cause::Unsupported);
        if may_be_data && !launch.is_data_given && inputs.data == Data::Floats {
            let retried = run(&with_other_data(&inputs))?;
            if retried.1.stop.is_none() {
                ((tally, ending), inputs.data, launch.data) = (retried, Data::Ints, lds_launch::Data::Ints);
            }
        }
        let (stop, probes) = (ending.stop, Vec::new());
        let mut runs = Self {
            launch,
            tally,
            operations: ending.steps,
            stop,
            depends_on_data: false,
            depends_on_arguments: false,
            probes,
        };
        if runs.stop.is_none() {
            inputs.steps = inputs.steps.min(ending.steps.saturating_mul(LONGEST_PROBE).max(1 << 16));
            runs.depends_on_data = runs.differs_from(run(&with_other_data(&inputs))?);
            inputs.seed = inputs.seed.wrapping_add(1);
            // The seed decides the missing arguments too.
            let is_seeded = !runs.launch.missing_arguments.is_empty();
            let differs = runs.differs_from(run(&inputs)?);
            runs.depends_on_arguments = differs && is_seeded;
            runs.depends_on_data |= differs && !is_seeded;
        }
        Ok(runs)
    }

    fn differs_from(&mut self, (tally, ending): (Tally, Ending)) -> bool {
        let differs = ending.stop.is_some() || tally.counts().ne(self.tally.counts());
        self.probes.extend(ending.stop.is_none().then_some(tally));
        differs
    }
}

fn with_other_data(inputs: &Launch) -> Launch {
    let mut other = inputs.clone();
    other.data = if inputs.data == Data::Ints { Data::Floats } else { Data::Ints };
    other
}
