//! A module as plain data: every value is split into scalars of at most 64 bits, one register each.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::matrix::Product;
use crate::observe::{Ordering, Space};
use crate::processor::Processor;
use crate::scalar::Pure;

/// Address spaces with a meaning of their own. All the others are global memory.
pub(crate) mod space {
    pub const FLAT: u32 = 0;
    pub const REGION: u32 = 2;
    pub const LDS: u32 = 3;
    pub const PRIVATE: u32 = 5;
    /// A buffer resource with an offset.
    pub const FAT: u32 = 7;
    /// An address that was computed from a buffer resource, which keeps only 48 bits of its base.
    pub const BUFFER: u32 = 8;
}

/// An LLVM module, translated for the interpreter.
#[derive(Debug)]
pub struct Program {
    pub(crate) functions: Vec<Function>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) constants: Vec<Constant>,
    pub(crate) variable_ids: FxHashMap<String, u32>,
    /// Where the LDS variables that have an address end.
    pub(crate) placed_lds: Option<u64>,
    /// Whether any code finds dynamic LDS by itself.
    pub(crate) has_dynamic_lds: bool,
    /// The code object version, times 100.
    pub(crate) code_object: u64,
}

impl Program {
    pub(crate) fn kernels(&self) -> impl Iterator<Item = (usize, &Function, &Kernel)> {
        self.functions.iter().enumerate().filter_map(|(id, f)| Some((id, f, f.kernel.as_ref()?)))
    }

    /// The symbols of the kernels, in the module's order.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.kernels().map(|(_, function, _)| &function.name[..])
    }

    /// The instruction at a site that a run of this program gave.
    pub fn instruction(&self, site: Site) -> &Instruction {
        &self.functions[site.function as usize].instructions[site.instruction as usize]
    }

    /// The symbol of the function that holds a site.
    pub fn function_name(&self, site: Site) -> &str {
        &self.functions[site.function as usize].name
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
    /// Whether the host cannot see it, so that an optimiser may change or drop it.
    pub is_internal: bool,
    /// Whether it has a use other than being stored to.
    pub is_read: bool,
    /// The width of its type, if that is an integer.
    pub integer_bits: Option<u32>,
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
    /// The upper half of a buffer resource, which starts with its number of records.
    Extent,
    /// The offset in a fat pointer.
    Offset,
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
    /// The variables that it names.
    pub variables: Vec<u32>,
    /// The strictest alignment of the dynamic LDS variables that it names.
    pub dynamic_align: Option<u64>,
}

/// An instruction of the module.
#[derive(Debug)]
#[non_exhaustive]
pub struct Instruction {
    /// Its text, without metadata.
    pub text: Box<str>,
    /// Where it comes from, if there is debug information.
    pub source: Option<Box<Source>>,
    /// Whether it accesses memory through a pointer that visibly points to LDS.
    pub(crate) accesses_lds: bool,
    /// Read only in modules with direct-to-LDS loads.
    pub(crate) scopes: Option<Box<Scopes>>,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Source {
    /// The folder that `file` is relative to.
    pub directory: String,
    /// The file, as the compiler was given it.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1, or 0 if it is not known.
    pub column: u32,
}

/// Names an instruction of a [`Program`]. Sites sort in the module's order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Site {
    /// The function's position in the module, declarations included.
    pub function: u32,
    /// The instruction's position in the function.
    pub instruction: u32,
}

/// An instruction's `!alias.scope` and `!noalias`, as pairs of a domain and a scope.
#[derive(Debug)]
pub(crate) struct Scopes {
    own: Vec<(usize, usize)>,
    apart: FxHashSet<(usize, usize)>,
}

impl Scopes {
    pub fn new(mut own: Vec<(usize, usize)>, apart: Vec<(usize, usize)>) -> Scopes {
        own.sort_unstable();
        Scopes { own, apart: apart.into_iter().collect() }
    }

    pub fn may_alias(&self, other: &Scopes) -> bool {
        let excludes = |a: &Scopes, b: &Scopes| {
            b.own.chunk_by(|x, y| x.0 == y.0).any(|domain| domain.iter().all(|scope| a.apart.contains(scope)))
        };
        !excludes(self, other) && !excludes(other, self)
    }
}

#[derive(Debug)]
pub(crate) struct Kernel {
    pub parameters: Vec<Parameter>,
    pub lds_size: Option<u64>,
    pub id: Option<u64>,
    pub processor: Processor,
    pub wave_size: Option<usize>,
    pub required_group: Option<[u32; 3]>,
    /// The least and the most work-items of a group.
    pub group_range: (u32, u32),
    /// The most groups of a grid, on each axis.
    pub max_groups: [u32; 3],
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub name: String,
    /// The scalars of the value, or of the pointee if it is passed by reference.
    pub parts: Vec<Part>,
    pub by_reference: bool,
    pub is_used: bool,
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
