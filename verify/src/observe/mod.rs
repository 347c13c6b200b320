//! Runs one work-group of one kernel, and tells an [`Observer`] what each wave does.
//!
//! ```
//! use lds_verify::Program;
//! use lds_verify::observe::{Access, Launch, Observer, Space, View, run};
//!
//! #[derive(Default)]
//! struct Traffic(u64);
//!
//! impl Observer for Traffic {
//!     fn access(&mut self, access: &Access, _: &View) {
//!         if access.space == Space::Lds {
//!             self.0 += access.size * u64::from(access.lanes.count_ones());
//!         }
//!     }
//! }
//!
//! fn lds_bytes(program: &Program, kernel: &str) -> Option<u64> {
//!     let mut traffic = Traffic::default();
//!     let ending = run(program, kernel, &Launch::new([256, 1, 1]), &mut traffic).ok()?;
//!     ending.stop.is_none().then_some(traffic.0)
//! }
//! ```

mod events;
mod races;
mod scope;
mod view;

pub use self::events::{
    Access, AccessKind, Barrier, Fence, Observer, Ordering, Origin, Read, Space, Stray, Use, Wait,
};
pub use self::races::{Clash, Race, Racer, Races};
pub use self::scope::Scope;
pub use self::view::{Variable, View};
use crate::options::{Argument, GroupSize, Options, OptionsError};
use crate::program::Program;
pub use crate::program::{Instruction, Site, Source};
use crate::run::{self, Context, Setup, Spare, Stop, Style};
use crate::seed::Pattern;

/// What global memory holds before the kernel writes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Data {
    /// Floats of moderate size, at any width.
    #[default]
    Floats,
    /// 32-bit integers below 16, which can serve as indices.
    Ints,
}

/// The inputs of one run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Launch {
    /// The work-group's size in x, y and z.
    pub group_size: [u32; 3],
    /// The index of the group that runs.
    pub group_index: [u32; 3],
    /// The number of groups in the grid. It is raised to hold `group_index`.
    pub groups: [u32; 3],
    /// Arguments that replace the seeded ones. Seeded integers are small.
    pub arguments: Vec<Argument>,
    /// The bytes of dynamic LDS, or 64 KiB.
    pub dynamic_lds: Option<u32>,
    /// What global memory holds.
    pub data: Data,
    /// Decides the other arguments and the values in global memory.
    pub seed: u64,
    /// The most operations that the waves may execute together.
    pub steps: u64,
    /// The processor of a kernel without a `target-cpu`.
    pub cpu: Option<String>,
    /// The value of every integer argument that is not given, in place of small seeded ones.
    pub integers: Option<u64>,
    /// An access outside LDS reads zeros or writes nothing, and the run goes on.
    pub survives_strays: bool,
    /// Unwritten memory and `poison` count as zeros, and what [`Observer::mark`] picks as undefined.
    pub follows_marks: bool,
}

impl Launch {
    /// The only group of a grid.
    pub fn new(group_size: [u32; 3]) -> Launch {
        Launch {
            group_size,
            group_index: [0; 3],
            groups: [1; 3],
            arguments: Vec::new(),
            dynamic_lds: None,
            data: Data::default(),
            seed: 0,
            steps: Options::default().steps,
            cpu: None,
            integers: None,
            survives_strays: false,
            follows_marks: false,
        }
    }

    /// The x, y and z ids of the work-item with this flat number.
    pub fn work_item(&self, number: u32) -> [u32; 3] {
        run::item_id(self.group_size, number)
    }
}

/// How a run ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ending {
    /// The operations that the waves executed.
    pub steps: u64,
    /// Set if the kernel did not run to its end.
    pub stop: Option<Stopped>,
    /// The value that each parameter had, as [`Argument`] writes it.
    pub arguments: Vec<String>,
}

/// Why and where a run ended early.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stopped {
    /// The cause.
    pub cause: Cause,
    /// The cause in words that follow a subject, such as "reaches the step limit".
    pub description: String,
    /// The instruction.
    pub site: Site,
    /// The work-item's flat number.
    pub item: u32,
}

/// The ways in which a run ends early.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// An LDS access lies outside every variable, or outside the frame of a lowered kernel.
    #[non_exhaustive]
    OutsideLds {
        /// The closest variable, and the distance of the access from its start.
        near: Option<(String, i64)>,
    },
    /// The kernel traps, hangs, leaves an alloca or calls what is no function.
    Crash,
    /// The step limit was reached.
    Steps,
    /// The interpreter lacks an operation or a function, or met a limit of its own.
    Unsupported,
}

/// Runs one work-group of the kernel with this symbol.
///
/// # Errors
/// If there is no such kernel, or the launch does not suit it.
pub fn run(
    program: &Program,
    kernel: &str,
    launch: &Launch,
    observer: &mut dyn Observer,
) -> Result<Ending, OptionsError> {
    let options = Options {
        seed: launch.seed,
        group_size: Some(GroupSize(launch.group_size)),
        arguments: launch.arguments.clone(),
        dynamic_lds: launch.dynamic_lds,
        steps: launch.steps,
        kernel: Some(kernel.into()),
        cpu: launch.cpu.clone(),
        ..Options::default()
    };
    options.check(program)?;
    let found = program.kernels().find(|(_, function, _)| options.selects(function));
    let (id, function, kernel) = found.ok_or_else(|| OptionsError::UnknownKernel(kernel.into()))?;
    let pattern = match launch.data {
        Data::Floats => Pattern::Mixed,
        Data::Ints => Pattern::SmallWords,
    };
    let given = options.given(function, &kernel.parameters)?;
    let small = Style { pattern, ..Style::SMALL };
    let style = launch.integers.map_or(small, |least| Style { least, unit: 0, ..small });
    let inputs = run::Launch {
        group_index: launch.group_index,
        groups: std::array::from_fn(|axis| {
            launch.groups[axis].max(launch.group_index[axis].saturating_add(1))
        }),
        ..run::Launch::seeded(kernel, style, launch.group_size, &options, &given)
    };
    let setup = Setup {
        steps: launch.steps,
        is_observed: true,
        survives_strays: launch.survives_strays,
        follows_marks: launch.follows_marks,
        ..Setup::default()
    };
    let context = Context { observer: Some(observer), earlier: None };
    let outcome = run::run(program, id, &inputs, setup, &mut Spare::default(), context);
    let stop = outcome.stop.as_ref().map(|(stop, place)| Stopped {
        cause: match *stop {
            Stop::OutsideLds { address, .. } => Cause::OutsideLds {
                near: outcome.memory.lds.nearest(address).map(|(span, offset)| (span.name.clone(), offset)),
            },
            Stop::Steps => Cause::Steps,
            _ if stop.is_the_interpreters() => Cause::Unsupported,
            _ => Cause::Crash,
        },
        description: stop.describe(&outcome.memory),
        site: place.site,
        item: place.item,
    });
    Ok(Ending { steps: outcome.record.steps, stop, arguments: inputs.spelled_arguments(kernel) })
}
