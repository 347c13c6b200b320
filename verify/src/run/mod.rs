//! Runs one work-group of one kernel.
//!
//! The lanes of a wave run together. A wave runs until it ends, reaches a barrier or seems to wait for
//! another, so two programs that differ only in how they find their variables interleave alike.

mod access;
mod arithmetic;
mod blocks;
mod bytes;
mod control;
mod cross_lane;
mod direct;
mod gap;
mod inputs;
mod launch;
mod lds;
mod marks;
mod matrix;
mod memory;
mod private;
mod rows;
mod stop;
mod sync;
mod tell;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use self::bytes::Bytes;
use self::control::{Frame, Pause};
pub(crate) use self::gap::{Gap, Goal};
pub(crate) use self::inputs::LAUNCH_MEMORY;
pub(crate) use self::launch::{Launch, Style, item_id};
pub(crate) use self::lds::MAX_LDS;
pub(crate) use self::memory::{Memory, PAGE};
pub(crate) use self::rows::lanes;
use self::rows::{Mask, Output, Rows};
pub(crate) use self::stop::Stop;
use self::sync::{InFlight, Synchronisation};
use crate::observe::Observer;
use crate::program::{Inputs, Program, Site};
use crate::scalar::Value;
use crate::seed::mix;

pub(crate) const MAX_GROUP_SIZE: u32 = 1024;
/// After this many turns in which every wave only waited, nothing will change any more.
const MAX_IDLE_ROUNDS: u32 = 100;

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
    /// Makes arithmetic that breaks a flag such as `nsw` undefined, instead of letting it wrap.
    pub poisons_overflow: bool,
    /// A byte of global memory whose last writer is wanted.
    pub watch: Option<u64>,
    /// A read whose result is to count as undefined.
    pub taint: Option<Place>,
    /// Ends the run at this edge's branch, and measures how far it is from being taken.
    pub goal: Option<Goal>,
    /// Keeps no trace, which would grow with the steps.
    pub is_observed: bool,
    /// As in [`crate::observe::Launch`].
    pub survives_strays: bool,
    pub follows_marks: bool,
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
    /// Whether an access lacked the alignment that it states, and one that the hardware needs.
    pub is_misaligned: [bool; 2],
    pub denied_inputs: Inputs,
}

/// A work-item at an instruction.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    pub site: Site,
    pub item: u32,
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
    /// The first reads of LDS bytes that nothing had written, each with its address.
    pub unwritten: Vec<(Site, u64)>,
    /// The first intrinsic of unknown meaning that ran, and how many did.
    pub opaque: Option<(Site, u64)>,
    /// The first `llvm.assume` that was false.
    pub false_assumption: Option<Place>,
    /// The edges of conditional branches that were taken.
    pub edges: FxHashSet<Goal>,
    pub gap: Option<Gap>,
    pub has_atomics: bool,
    pub synchronisation: Synchronisation,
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
    /// Waves that have ended.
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
    in_flight: InFlight,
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
    /// The lanes in which the running operation has read LDS bytes that nothing had written.
    unwritten: Mask,
    /// The lanes whose value the running store has replaced with another.
    overwritten: Mask,
    /// Whether some access has been outside LDS.
    has_strayed: bool,
    observer: Option<&'s mut dyn Observer>,
}

/// What surrounds a run.
#[derive(Default)]
pub(crate) struct Context<'c> {
    pub observer: Option<&'c mut dyn Observer>,
    /// What an earlier launch left in the module's variables.
    pub earlier: Option<&'c Memory<'c>>,
}

/// Runs the function with index `kernel`.
pub(crate) fn run<'a>(
    program: &'a Program,
    kernel: usize,
    launch: &'a Launch,
    setup: Setup,
    spare: &mut Spare,
    context: Context,
) -> Outcome<'a> {
    let stated = program.functions[kernel].kernel.as_ref().and_then(|kernel| kernel.wave_size);
    let width = if setup.splits_waves { 1 } else { stated.unwrap_or(launch.wave_size) };
    spare.constants.reset(width);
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
        unwritten: 0,
        overwritten: 0,
        has_strayed: false,
        observer: context.observer.map(|observer| -> &mut dyn Observer { observer }),
    };
    context.earlier.into_iter().for_each(|earlier| machine.memory.inherit(earlier));
    let mut waves = Vec::from_iter((0..launch.items().div_ceil(width)).map(|_| None));
    let stop = machine.run_group(&mut waves, &mut spare.waves).err();
    spare.waves.extend(waves.into_iter().flatten());
    machine.record.liberties.is_certain = machine.record.doubt.is_none();
    Outcome { stop, memory: machine.memory, record: machine.record }
}

impl Machine<'_, '_> {
    fn run_group(&mut self, waves: &mut [Option<Wave>], spare: &mut Vec<Wave>) -> Result<(), (Stop, Place)> {
        let arguments = self.prepare_launch();
        self.observer.iter_mut().for_each(|observer| observer.start(waves.len(), self.width));
        let mut ready =
            Vec::from_iter(self.wave_order(waves.len()).into_iter().map(|wave| (wave, Pause::Waiting)));
        let mut idle_rounds = 0;
        while !ready.is_empty() {
            let changes = self.changes;
            for (index, state) in ready.iter_mut().filter(|(_, state)| *state == Pause::Waiting) {
                *state = self.take_turn(*index, &mut waves[*index], spare, &arguments, idle_rounds)?;
            }
            idle_rounds = if changes == self.changes { idle_rounds + 1 } else { 0 };
            ready.retain(|&(_, state)| state != Pause::Ended);
            if !ready.is_empty() && ready.iter().all(|&(_, state)| state == Pause::Barrier) {
                self.observer.iter_mut().for_each(|observer| observer.pass());
                ready.iter_mut().for_each(|(_, state)| *state = Pause::Waiting);
                idle_rounds = 0;
            }
        }
        Ok(())
    }

    /// A wave starts with its first turn, so it can have the registers of one that has ended.
    fn take_turn(
        &mut self,
        index: usize,
        slot: &mut Option<Wave>,
        spare: &mut Vec<Wave>,
        arguments: &[Value],
        idle_rounds: u32,
    ) -> Result<Pause, (Stop, Place)> {
        let is_new = slot.is_none();
        let pause =
            self.with_wave(slot.get_or_insert_with(|| spare.pop().unwrap_or_default()), |machine| {
                if is_new {
                    machine.start_wave(index, arguments)?;
                }
                match machine.run_wave()? {
                    Pause::Waiting if idle_rounds > MAX_IDLE_ROUNDS => Err(Stop::Deadlock),
                    pause => Ok(pause),
                }
            })?;
        if let Some(wave) = slot.take_if(|_| pause == Pause::Ended) {
            self.stack_bytes -= wave.rows.len() * self.width * size_of::<u64>();
            spare.push(wave);
            self.observer.iter_mut().for_each(|observer| observer.end(index));
        }
        Ok(pause)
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
