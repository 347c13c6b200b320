//! The operations that a function's instructions become.

use super::Part;
use crate::matrix::Product;
use crate::observe::{Ordering, Space};
use crate::scalar::Pure;

/// A register of the running function, or one of its constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Register(u32),
    Constant(u32),
}

#[derive(Debug)]
pub(crate) enum Op {
    Pure {
        pure: Pure,
        to: u32,
        args: [Operand; 3],
    },
    Input {
        input: Input,
        to: u32,
    },
    Alloca {
        to: u32,
        size: u64,
        count: Operand,
    },
    Load {
        from: Access,
        to: u32,
        parts: Box<[Part]>,
    },
    Store {
        to: Access,
        values: Box<[(Part, Operand)]>,
    },
    /// Replaces each part with `update(old, value)` and yields the old ones.
    Update {
        at: Access,
        to: u32,
        update: Pure,
        values: Box<[(Part, Operand)]>,
    },
    CompareExchange {
        at: Access,
        to: u32,
        part: Part,
        expected: Operand,
        new: Operand,
    },
    Copy {
        to: Access,
        from: Access,
        length: Operand,
    },
    Fill {
        to: Access,
        byte: Operand,
        length: Operand,
    },
    Lanes {
        op: LaneOp,
        to: u32,
        args: Box<[Operand]>,
    },
    Wave {
        op: WaveOp,
        to: u32,
        args: Box<[Operand]>,
    },
    Wide(Box<Wide>),
    Opaque(Box<Opaque>),
    Assume(Operand),
    Call {
        callee: Callee,
        args: Box<[Operand]>,
        to: u32,
        results: u32,
        denied: Inputs,
    },
    DirectLoad(Box<DirectLoad>),
    Fence {
        ordering: Ordering,
        only: Option<Space>,
    },
    Wait(Counts),
    /// Arrives at the group's barrier.
    Arrive,
    /// Waits until all waves have arrived.
    Barrier,
    /// Relies on the lanes of a wave running together, and does nothing else.
    WaveBarrier,
    Sleep,
    /// Takes the edge of the first case that equals `on`, or else `default`.
    Branch {
        on: Operand,
        cases: Box<[(u64, Edge)]>,
        default: Edge,
    },
    Return(Box<[Operand]>),
    Trap,
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub pointer: Operand,
    pub space: u32,
    pub align: u32,
    /// Whether the hardware needs that alignment, whatever the module promises.
    pub is_for_hardware: bool,
    /// Whether, as a load from global memory, it takes a place in the counter that `vmcnt` tests.
    pub is_counted: bool,
    pub is_volatile: bool,
    pub ordering: Option<Ordering>,
}

impl Access {
    pub fn plain(pointer: Operand, space: u32, align: u32) -> Access {
        let align = align.max(1);
        Access {
            pointer,
            space,
            align,
            is_for_hardware: false,
            is_counted: true,
            is_volatile: false,
            ordering: None,
        }
    }
}

/// A load from global memory straight into LDS.
#[derive(Debug)]
pub(crate) struct DirectLoad {
    pub from: Access,
    pub to: Access,
    pub size: u8,
    pub is_async: bool,
}

/// How many of a wave's accesses a wait leaves outstanding.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Counts {
    /// The operand of `s_waitcnt`, whose fields depend on the processor.
    Packed(u32),
    Named {
        loads: Option<u32>,
        lds: Option<u32>,
    },
    Async(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Callee {
    Direct(u32),
    Indirect(Operand),
}

#[derive(Debug)]
pub(crate) struct Edge {
    pub target: u32,
    /// The target's phis, as copies to be made in this order.
    pub moves: Box<[(u32, Operand)]>,
}

/// An operation that reads other lanes of the wave, or the lane's position in it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum LaneOp {
    Ballot {
        shift: u8,
        bits: u8,
    },
    InverseBallot,
    CountBelow {
        high: bool,
    },
    ReadFirst,
    Read,
    Write,
    BackwardPermute,
    ForwardPermute,
    Swizzle,
    Dpp,
    Dpp8,
    Permute16 {
        across: bool,
        /// Whether each lane has a selector of its own.
        is_variable: bool,
    },
    SwapHalves,
    Reduce(Pure),
    /// `v_permlane16_swap` and `v_permlane32_swap`, of which this is the first or the second result.
    Swap {
        lanes: u8,
        is_second: bool,
    },
    /// A copy, if no lane is idle. The values of idle lanes are not kept.
    WholeWave,
}

/// An operation on several registers of all lanes at once.
#[derive(Debug)]
pub(crate) enum WaveOp {
    Multiply(Box<Product>),
    Transpose(Transpose),
}

/// Each lane gets, as its `n`th element, the one of lane `source(lane, n)` whose index is the lane's number
/// modulo the number of elements.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transpose {
    pub element_bits: u8,
    pub scalar_bits: u8,
    pub source: fn(usize, usize) -> usize,
}

/// Gives the result for the operands and their width, unless it is poison.
pub(crate) type WideFunction = fn([u128; 3], u32) -> Option<u128>;

/// An operation on integers of up to 128 bits, which take two registers each.
#[derive(Debug)]
pub(crate) struct Wide {
    pub function: WideFunction,
    /// The widths of the operands and of the result.
    pub from: u32,
    pub bits: u32,
    pub to: u32,
    pub args: [[Operand; 2]; 3],
}

/// An intrinsic without effects whose meaning is not known. Its results are a hash of its name and operands,
/// which serves to compare two runs: they agree if they give it the same.
#[derive(Debug)]
pub(crate) struct Opaque {
    pub name_hash: u64,
    pub reads_other_lanes: bool,
    pub to: u32,
    pub results: Box<[Part]>,
    pub args: Box<[Operand]>,
}

/// A value that the launch provides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    ItemX,
    ItemY,
    ItemZ,
    GroupX,
    GroupY,
    GroupZ,
    Dispatch,
    DispatchId,
    Queue,
    ImplicitArguments,
    KernelId,
    Arguments,
    WaveSize,
    WaveId,
    StaticLdsSize,
}

impl Input {
    /// The inputs that an attribute can deny.
    pub const ATTRIBUTES: [(Input, &str); 11] = [
        (Input::ItemX, "amdgpu-no-workitem-id-x"),
        (Input::ItemY, "amdgpu-no-workitem-id-y"),
        (Input::ItemZ, "amdgpu-no-workitem-id-z"),
        (Input::GroupX, "amdgpu-no-workgroup-id-x"),
        (Input::GroupY, "amdgpu-no-workgroup-id-y"),
        (Input::GroupZ, "amdgpu-no-workgroup-id-z"),
        (Input::Dispatch, "amdgpu-no-dispatch-ptr"),
        (Input::DispatchId, "amdgpu-no-dispatch-id"),
        (Input::Queue, "amdgpu-no-queue-ptr"),
        (Input::ImplicitArguments, "amdgpu-no-implicitarg-ptr"),
        (Input::KernelId, "amdgpu-no-lds-kernel-id"),
    ];

    pub fn bit(self) -> Inputs {
        1 << self as u16
    }
}

/// A set of [`Input::bit`]s.
pub(crate) type Inputs = u16;
