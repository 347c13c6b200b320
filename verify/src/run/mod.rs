//! Runs one work-group of one kernel.
//!
//! The lanes of a wave run together. A wave runs until it ends, reaches a barrier or seems to wait for
//! another, so two programs that differ only in how they find their variables interleave alike.

mod access;
mod arithmetic;
mod bytes;
mod control;
mod cross_lane;
mod inputs;
mod memory;
mod rows;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use self::bytes::Bytes;
use self::control::{Frame, Pause};
pub(crate) use self::inputs::pointer_argument;
pub(crate) use self::memory::{MAX_LDS, Memory, PAGE};
use self::rows::{Output, Rows};
use crate::program::{Input, Inputs, Program, Site};
use crate::seed::{Pattern, mix};

pub(crate) const MAX_GROUP_SIZE: u32 = 1024;
/// After this many turns in which every wave only waited, nothing will change any more.
const MAX_IDLE_ROUNDS: u32 = 100;

/// The default wave size of a processor: 32 from gfx10 on.
pub(crate) fn wave_size_of(cpu: &str) -> usize {
    if cpu.starts_with("gfx1") { 32 } else { 64 }
}

/// What the host decides. Both modules get the same.
#[derive(Clone, Debug)]
pub(crate) struct Launch {
    pub group: [u32; 3],
    /// The group's x index. It is the grid's last group.
    pub group_index: u32,
    pub wave_size: usize,
    /// The scalars of each parameter.
    pub arguments: Vec<Vec<u64>>,
    pub pattern: Pattern,
    pub seed: u64,
    pub dynamic_lds: u64,
}

impl Launch {
    pub fn items(&self) -> usize {
        self.group.iter().product::<u32>() as usize
    }

    /// The ids of the work-item with this flat number.
    pub fn item_id(&self, item: u32) -> [u32; 3] {
        let [x, y, _] = self.group;
        [item % x, item / x % y, item / (x * y)]
    }
}

/// What the interpreter decides.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setup {
    /// The order of the waves: 0 is forwards, 1 backwards, and the others are seeded.
    pub order: u32,
    pub steps: u64,
    /// Ends a wave's turn after each of its writes to LDS.
    pub interleaves: bool,
    /// Makes every work-item a wave of its own.
    pub splits_waves: bool,
    /// Reverses the order of the LDS variables, and aligns each no more than it asks.
    pub moves_lds: bool,
    /// Makes arithmetic that breaks `nsw` or `nuw` undefined, instead of letting it wrap.
    pub poisons_overflow: bool,
    /// A byte of global memory whose last writer is wanted.
    pub watch: Option<u64>,
    /// Set for AFTER.
    pub reference: Option<Reference>,
}

/// What a run of BEFORE says about how to run AFTER. A liberty that BEFORE takes is no fault in AFTER.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reference {
    /// The bytes of dynamic LDS in use.
    pub dynamic_lds: u64,
    /// Whether nothing undefined steered the run.
    pub is_certain: bool,
    pub is_misaligned: bool,
    pub denied_inputs: Inputs,
}

/// A work-item at an instruction.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    pub site: Site,
    pub item: u32,
}

/// Why a run ended early.
#[derive(Clone, Debug)]
pub(crate) enum Stop {
    OutsideLds { address: u64, size: u64 },
    Misaligned { address: u64, align: u32 },
    OutsidePrivate,
    Denied { input: Input, function: u32 },
    NoKernelId,
    Trap,
    NoFunction,
    Deadlock,
    Unknown,
    NoBody { function: u32 },
    Steps,
    Limit(&'static str),
}

/// One work-item's access to LDS.
#[derive(Clone, Copy)]
pub(crate) struct Event {
    pub place: Place,
    pub address: u32,
    pub size: u32,
    pub is_write: bool,
    /// A hash of the bytes, if they are defined and no address.
    pub data: Option<u32>,
}

/// An LDS variable's addresses.
#[derive(Clone)]
pub(crate) struct Span {
    pub name: String,
    pub address: u64,
    pub size: u64,
}

/// What is noted during a run.
#[derive(Default)]
pub(crate) struct Record {
    pub steps: u64,
    pub trace: Vec<Event>,
    /// The instructions that accessed LDS.
    pub sites: BTreeSet<Site>,
    last_site: Option<Site>,
    /// The first thing the run did that has no defined meaning.
    pub doubt: Option<(&'static str, Site)>,
    pub liberties: Reference,
    pub reads_y: bool,
    pub watched: Option<Place>,
}

pub(crate) struct Outcome<'a> {
    pub stop: Option<(Stop, Place)>,
    pub memory: Memory<'a>,
    pub record: Record,
}

/// Registers and private memory, which runs hand on to save allocating them again.
#[derive(Default)]
pub(crate) struct Spare {
    waves: Vec<Wave>,
    constants: Rows,
}

#[derive(Default)]
struct Wave {
    first_item: u32,
    rows: Rows,
    frame: Frame,
    callers: Vec<Frame>,
    private: Bytes,
    /// The start in `private` and the size of each live alloca. The lanes' copies follow each other.
    allocas: Vec<(usize, usize)>,
    /// Accesses since the wave's turn began that may be part of a wait.
    polls: u32,
}

struct Machine<'a, 's> {
    program: &'a Program,
    kernel: u32,
    launch: &'a Launch,
    setup: Setup,
    /// The lanes of a wave.
    width: usize,
    memory: Memory<'a>,
    record: Record,
    constants: &'s mut Rows,
    /// The first row in `constants` of each function that has run.
    constant_rows: FxHashMap<u32, usize>,
    wave: Wave,
    output: Output,
    /// The bytes that a `memcpy` or `memset` is about to write.
    buffer: Bytes,
    /// The lane to blame if the running operation stops.
    lane: usize,
    /// Counts the changes to memory that other waves can see.
    changes: u64,
    /// The lanes' registers and private bytes in use, in bytes.
    stack_bytes: usize,
}

/// Runs the function with index `kernel`.
pub(crate) fn run<'a>(
    program: &'a Program,
    kernel: usize,
    launch: &'a Launch,
    setup: Setup,
    spare: &mut Spare,
) -> Outcome<'a> {
    let width = if setup.splits_waves { 1 } else { launch.wave_size };
    let count = launch.items().div_ceil(width);
    spare.constants.reset(width);
    spare.waves.resize_with(spare.waves.len().max(count), Wave::default);
    let mut machine = Machine {
        program,
        kernel: kernel as u32,
        launch,
        setup,
        width,
        memory: Memory::new(program, &program.functions[kernel], launch, setup),
        record: Record::default(),
        constants: &mut spare.constants,
        constant_rows: FxHashMap::default(),
        wave: Wave::default(),
        output: Output::new(),
        buffer: Bytes::default(),
        lane: 0,
        changes: 0,
        stack_bytes: 0,
    };
    let stop = machine.run_group(&mut spare.waves[..count]).err();
    machine.record.liberties.is_certain = machine.record.doubt.is_none();
    Outcome { stop, memory: machine.memory, record: machine.record }
}

impl Machine<'_, '_> {
    fn run_group(&mut self, waves: &mut [Wave]) -> Result<(), (Stop, Place)> {
        let arguments = self.prepare_launch();
        for (index, wave) in waves.iter_mut().enumerate() {
            self.with_wave(wave, |machine| machine.start_wave(index, &arguments))?;
        }
        let mut ready = self.wave_order(waves.len());
        let mut idle_rounds = 0;
        while !ready.is_empty() {
            let mut states = vec![Pause::Waiting; ready.len()];
            while states.contains(&Pause::Waiting) {
                let changes = self.changes;
                for (state, &index) in
                    states.iter_mut().zip(&ready).filter(|(state, _)| **state == Pause::Waiting)
                {
                    *state = self.with_wave(&mut waves[index], |machine| match machine.run_wave()? {
                        Pause::Waiting if idle_rounds > MAX_IDLE_ROUNDS => Err(Stop::Deadlock),
                        pause => Ok(pause),
                    })?;
                }
                idle_rounds = if changes == self.changes { idle_rounds + 1 } else { 0 };
            }
            idle_rounds = 0;
            ready = ready
                .into_iter()
                .zip(states)
                .filter(|&(_, state)| state == Pause::Barrier)
                .map(|w| w.0)
                .collect();
        }
        Ok(())
    }

    /// The order is the same after every barrier, so that a barrier more or less does not change it.
    fn wave_order(&self, count: usize) -> Vec<usize> {
        let mut order = Vec::from_iter(0..count);
        match self.setup.order {
            0 => {}
            1 => order.reverse(),
            other => order.sort_by_key(|&wave| mix(mix(self.launch.seed, other.into()), wave as u64)),
        }
        order
    }

    fn with_wave<T>(
        &mut self,
        wave: &mut Wave,
        action: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, (Stop, Place)> {
        std::mem::swap(&mut self.wave, wave);
        let result = action(self).map_err(|stop| (stop, self.place(self.lane)));
        std::mem::swap(&mut self.wave, wave);
        result
    }

    /// The running instruction.
    fn site(&self) -> Site {
        let frame = &self.wave.frame;
        let origins = &self.program.functions[frame.function as usize].origins;
        Site { function: frame.function, instruction: origins[frame.next.saturating_sub(1) as usize] }
    }

    fn place(&self, lane: usize) -> Place {
        Place { site: self.site(), item: self.wave.first_item + lane as u32 }
    }

    fn doubt(&mut self, what: &'static str) {
        if self.record.doubt.is_none() {
            self.record.doubt = Some((what, self.site()));
        }
    }
}
