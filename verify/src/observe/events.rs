//! What an observer is told. An event is one instruction of one wave.

use super::View;
use crate::program::Site;
use crate::run::lanes;

/// Follows a run. Events come in the order in which they happen, each after its effect.
#[allow(unused_variables)]
pub trait Observer {
    /// The run starts, with this many waves of this many lanes.
    fn start(&mut self, waves: usize, wave_size: usize) {}
    /// A wave accessed LDS or global memory. An instruction that does both gives an event for each.
    fn access(&mut self, access: &Access, view: &View) {}
    /// A lane accessed LDS outside every variable, in a run that [goes on](super::Launch::survives_strays).
    fn stray(&mut self, stray: &Stray, view: &View) {}
    /// The lanes in this mask came to the end of a block.
    fn branch(&mut self, origin: Origin, lanes: u64) {}
    /// A wave executed `llvm.amdgcn.wave.barrier`.
    fn wave_barrier(&mut self, origin: Origin) {}
    /// A wave waited for its own accesses.
    fn wait(&mut self, wait: &Wait) {}
    /// A wave executed a fence whose scope is the work-group or wider.
    fn fence(&mut self, fence: &Fence) {}
    /// A wave arrived at a barrier.
    fn arrive(&mut self, barrier: &Barrier) {}
    /// The group passed a barrier: every wave has arrived or ended.
    fn pass(&mut self) {}
    /// The lanes in this mask used an undefined value, such as one from unwritten LDS.
    fn undefined(&mut self, origin: Origin, lanes: u64, usage: Use) {}
    /// The bits of a read that are to count as undefined, in a run that [follows marks](super::Launch::follows_marks).
    fn mark(&mut self, read: &Read, view: &View) -> u64 {
        0
    }
    /// Whether the run may end, as at its step limit. It is asked after each use of an undefined value.
    fn has_seen_enough(&self) -> bool {
        false
    }
    /// A wave ended.
    fn end(&mut self, wave: usize) {}
}

/// A wave at an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The wave's number. Lane `l` is the work-item with the flat number `wave * wave_size + l`.
    pub wave: usize,
    /// The instruction, which [`Program::instruction`](crate::Program::instruction) looks up.
    pub site: Site,
}

/// The memory that the waves of a group share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Space {
    /// LDS, also through a flat pointer.
    Lds,
    /// Global and constant memory, and buffers.
    Global,
}

/// What an access does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AccessKind {
    /// A load, or the reading half of a copy or of a direct-to-LDS load.
    Load,
    /// A store, a fill, or the writing half of a copy.
    Store,
    /// `atomicrmw` or `cmpxchg`.
    Update,
    /// The writing half of a direct-to-LDS load. It is in flight until a [`Wait`] says otherwise.
    DirectLoad,
    /// `ds.read.tr` or `ds.load.tr`.
    TransposedLoad,
}

impl AccessKind {
    /// Whether it may change memory.
    pub fn writes(self) -> bool {
        !matches!(self, AccessKind::Load | AccessKind::TransposedLoad)
    }
}

/// What an atomic access or a fence orders among the waves of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ordering {
    /// Nothing: it is unordered, monotonic, or has a scope within the wave.
    Relaxed,
    /// Later accesses.
    Acquire,
    /// Earlier accesses.
    Release,
    /// Both: `acq_rel` and `seq_cst`.
    AcquireRelease,
}

impl Ordering {
    /// Whether it orders later accesses.
    pub fn acquires(self) -> bool {
        matches!(self, Ordering::Acquire | Ordering::AcquireRelease)
    }

    /// Whether it orders earlier accesses.
    pub fn releases(self) -> bool {
        matches!(self, Ordering::Release | Ordering::AcquireRelease)
    }
}

/// An access by some lanes of a wave.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Access<'a> {
    /// The wave and the instruction.
    pub origin: Origin,
    /// The memory.
    pub space: Space,
    /// What it does.
    pub kind: AccessKind,
    /// The lanes that take part, as a mask.
    pub lanes: u64,
    /// The address of each lane that takes part, by lane. An LDS variable that is not yet placed starts at
    /// a multiple of 256 or more, far from the others.
    pub addresses: &'a [u64],
    /// The bytes that each lane accesses.
    pub size: u64,
    /// Whether it is one half of a copy, which the back end cuts into accesses.
    pub is_copy: bool,
    /// Whether it is a fill, which the back end cuts likewise.
    pub is_fill: bool,
    /// Whether it goes through a flat pointer.
    pub is_flat: bool,
    /// The alignment that the instruction states, or that the hardware needs.
    pub align: u32,
    /// Set if it is atomic.
    pub ordering: Option<Ordering>,
    /// Whether it is volatile.
    pub is_volatile: bool,
    /// The lanes that read LDS bytes which nothing has written.
    pub unwritten: u64,
    /// The lanes of a store to LDS whose value a later lane replaced with another.
    pub overwritten: u64,
}

impl Access<'_> {
    /// Each lane that takes part, with its address.
    pub fn each_lane(&self) -> impl Iterator<Item = (usize, u64)> {
        lanes(self.lanes).map(|lane| (lane, self.addresses[lane]))
    }
}

/// One lane's access to LDS that no variable holds whole.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Stray {
    /// The wave and the instruction.
    pub origin: Origin,
    /// The lane.
    pub lane: usize,
    /// The first byte.
    pub address: u64,
    /// The number of bytes.
    pub size: u64,
    /// Whether it would change them.
    pub is_write: bool,
}

/// Up to 8 bytes that one lane reads from LDS.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Read {
    /// The wave and the instruction.
    pub origin: Origin,
    /// The lane.
    pub lane: usize,
    /// The first byte.
    pub address: u64,
    /// The number of bytes.
    pub size: u64,
    /// The bits that nothing has written.
    pub unwritten: u64,
}

/// A wait of a wave for its own accesses.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Wait {
    /// The wave and the instruction.
    pub origin: Origin,
    /// How many of the wave's direct-to-LDS loads, the latest ones, are still in flight.
    pub direct_loads_left: usize,
    /// Whether the wave's other LDS accesses are complete.
    pub completes_lds: bool,
    /// Whether the program asks for it. Otherwise the back end adds it before an access or a fence.
    pub is_explicit: bool,
}

/// A fence.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Fence {
    /// The wave and the instruction.
    pub origin: Origin,
    /// What it orders.
    pub ordering: Ordering,
    /// The one memory that `amdgpu-synchronize-as` confines it to.
    pub only: Option<Space>,
}

/// A wave's arrival at a barrier.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Barrier {
    /// The wave and the instruction.
    pub origin: Origin,
    /// The active lanes, as a mask.
    pub lanes: u64,
}

/// Where an undefined value starts to matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Use {
    /// It decides a branch.
    Branch,
    /// It is an address.
    Address,
    /// It is written to global memory.
    Output,
    /// It is written to LDS or private memory. Only a run that follows marks tells this.
    Kept,
}
