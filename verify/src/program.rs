//! A module as plain data: every value is split into scalars of at most 64 bits, one register each.

use crate::scalar::Pure;

/// Address spaces with a meaning of their own. All the others are global memory.
pub(crate) mod space {
    pub const FLAT: u32 = 0;
    pub const REGION: u32 = 2;
    pub const LDS: u32 = 3;
    pub const PRIVATE: u32 = 5;
}

/// An LLVM module, translated for the interpreter.
#[derive(Debug)]
pub struct Program {
    pub(crate) functions: Vec<Function>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) constants: Vec<Constant>,
}

impl Program {
    pub(crate) fn kernels(&self) -> impl Iterator<Item = (usize, &Function, &Kernel)> {
        self.functions.iter().enumerate().filter_map(|(id, f)| Some((id, f, f.kernel.as_ref()?)))
    }

    pub(crate) fn instruction(&self, site: Site) -> &Instruction {
        &self.functions[site.function as usize].instructions[site.instruction as usize]
    }
}

/// An index into [`Program::constants`].
pub(crate) type ConstantId = u32;

/// One scalar of a constant. Addresses are known only once a kernel is launched.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Constant {
    Bits(u64),
    Undefined { bits: u8 },
    Function(u32),
    Variable(u32),
    Expression(Pure, [ConstantId; 3]),
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub space: u32,
    pub size: u64,
    pub align: u64,
    /// The lengths of its nested arrays, outermost first.
    pub dimensions: Vec<u64>,
    pub absolute: Option<u64>,
    pub contents: Contents,
}

impl Variable {
    pub fn is_dynamic(&self) -> bool {
        self.space == space::LDS && self.size == 0
    }
}

#[derive(Debug)]
pub(crate) enum Contents {
    /// A declaration, or an initialiser that the reader does not know.
    External,
    Undefined,
    /// Zeros, but for these pieces, which are sorted by offset.
    Defined(Vec<(Part, ConstantId)>),
}

/// One scalar of a value in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub offset: u64,
    pub bits: u8,
    pub class: Class,
}

impl Part {
    pub fn size(self) -> usize {
        usize::from(self.bits.div_ceil(8))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Integer,
    Float(crate::float::Format),
    Pointer(u32),
}

#[derive(Debug, Default)]
pub(crate) struct Function {
    pub name: String,
    pub kernel: Option<Kernel>,
    /// Empty for a declaration. A loop's blocks come before its exits, so lanes that wait at a later
    /// operation are joined by the others.
    pub ops: Vec<Op>,
    /// For each operation, its index in `instructions`.
    pub origins: Vec<u32>,
    pub instructions: Vec<Instruction>,
    pub constants: Vec<ConstantId>,
    /// The parameters' scalars take the first registers.
    pub parameter_registers: u32,
    pub registers: u32,
    pub denied: Inputs,
    pub address_taken: bool,
    /// The strictest alignment of the dynamic LDS variables that it names.
    pub dynamic_align: Option<u64>,
}

#[derive(Debug)]
pub(crate) struct Instruction {
    pub text: Box<str>,
    /// `file:line`, from debug information.
    pub source: Option<Box<str>>,
    /// Whether it accesses memory through a pointer that visibly points to LDS.
    pub accesses_lds: bool,
}

/// An instruction of a program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Site {
    pub function: u32,
    pub instruction: u32,
}

#[derive(Debug)]
pub(crate) struct Kernel {
    pub parameters: Vec<Parameter>,
    pub lds_size: Option<u64>,
    pub id: Option<u64>,
    pub wave_size: Option<usize>,
    pub required_group: Option<[u32; 3]>,
    /// The least and the most work-items of a group.
    pub group_range: (u32, u32),
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub name: String,
    /// The scalars of the value, or of the pointee if it is passed by reference.
    pub parts: Vec<Part>,
    pub by_reference: bool,
    /// Its place in the kernel-argument segment.
    pub offset: u64,
}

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
    Call {
        callee: Callee,
        args: Box<[Operand]>,
        to: u32,
        results: u32,
        denied: Inputs,
    },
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
    /// Volatile or atomic, so a loop around it may be waiting for another wave.
    pub polls: bool,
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
    Permute16 {
        across: bool,
    },
    SwapHalves,
    Reduce(Pure),
    /// A one-block MFMA of `size` x `size` x `depth`, with inputs of this format and f32 results.
    Matrix {
        size: u8,
        depth: u8,
        format: crate::float::Format,
    },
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
