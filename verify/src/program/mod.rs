//! A module as plain data: every value is split into scalars of at most 64 bits, one register each.

mod ops;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::ops::*;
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

impl Function {
    /// Whether a branch is a loop's latch, which is no instruction and has the origin of the terminator before it.
    pub fn is_latch(&self, op: usize) -> bool {
        op > 0 && matches!(self.ops[op - 1], Op::Branch { .. }) && self.origins[op - 1] == self.origins[op]
    }
}

/// An instruction of the module.
#[derive(Debug)]
#[non_exhaustive]
pub struct Instruction {
    /// Its text, without metadata.
    pub text: Box<str>,
    /// Where it comes from, if there is debug information.
    pub source: Option<Box<Source>>,
    /// If it was inlined from another file, such as a header, the call in its function's own file.
    pub call: Option<Box<Source>>,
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
