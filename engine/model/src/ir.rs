//! An LLVM module as plain data: all that the analyses and the rules can see.

use crate::intrinsics::{Intrinsic, Meaning};
use crate::types::Types;
use crate::{BlockId, ConstantId, FunctionId, GlobalId, InstId, TypeId};
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// A module. Every list is in the module's own order.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub triple: String,
    /// AddressSanitizer's own LDS lowering is still to run on it, and needs the variables unplaced.
    pub sanitized: bool,
    pub types: Types,
    /// Operands come before the constants that use them.
    pub constants: Vec<Constant>,
    /// The variables, then the aliases.
    pub globals: Vec<Global>,
    pub functions: Vec<Function>,
    pub blocks: Vec<Block>,
    pub insts: Vec<Inst>,
    /// What the user has said of the kernels' launches. The IR holds none of it.
    pub launches: BTreeMap<FunctionId, Launch>,
    pub annotations: Annotations,
}

/// What the IR says about global memory and floating point, beyond its instructions. The default assumes the worst.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Annotations {
    /// The parameters of kernels that are `noalias`.
    pub noalias: BTreeSet<(FunctionId, u32)>,
    /// The fences that order global memory: all but those that `!mmra` confines to other address spaces.
    pub global_fences: BTreeSet<InstId>,
    /// The values of scalar floating-point constants. Only estimates use them.
    pub floats: BTreeMap<ConstantId, f64>,
    /// The predicate of each `fcmp`, by LLVM's number: 1 for equal, plus 2 for greater, 4 for less and 8 for
    /// unordered. Only estimates use them.
    pub float_predicates: BTreeMap<InstId, u8>,
    /// By function, its row if it is an intrinsic. Looking one up by its name is slow.
    pub intrinsics: Vec<Option<&'static Intrinsic>>,
}

/// What is known of how a kernel is launched.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Launch {
    pub group_shape: Option<[u32; 3]>,
    pub dynamic_bytes: Option<u64>,
    /// Static and dynamic LDS together, as a profiler saw them after LLVM's lowering. It is never promised.
    pub total_bytes: Option<u64>,
    /// Integer arguments, by their indices and by their names.
    pub arguments: Vec<(String, i64)>,
    /// The shape and the dynamic bytes hold for every launch that does not trap.
    pub is_promised: bool,
    /// From a profile: how often waves came to the end of each block that ends in a branch. Those left out have 0.
    pub runs: Option<BTreeMap<BlockId, u64>>,
}

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Inst(InstId),
    Argument(FunctionId, u32),
    Constant(ConstantId),
    Global(GlobalId),
    Function(FunctionId),
    Block(BlockId),
    /// Metadata passed to an intrinsic.
    Metadata,
}

/// A constant.
#[derive(Clone, Debug)]
pub struct Constant {
    pub ty: TypeId,
    pub kind: ConstantKind,
}

/// What a constant is.
#[derive(Clone, Debug)]
pub enum ConstantKind {
    /// An integer of at most 64 bits, sign-extended: `i1 true` is -1.
    Int(i64),
    /// `null`, `zeroinitializer`, `0.0`, or a wider integer's 0.
    Zero,
    /// `undef` or `poison`.
    Undefined,
    /// An array, vector or struct of operands.
    Aggregate(Vec<Value>),
    /// A packed array or vector of integers, sign-extended. Long ones are `Other`.
    Integers(Vec<i64>),
    Expression(Operation),
    /// The text of inline assembly, as a callee.
    Assembly(String),
    /// Anything else, with the operands that it holds.
    Other(Vec<Value>),
}

/// Who else can see or replace a global or a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// `internal`, `private`.
    Local,
    /// `linkonce_odr`, `available_externally`: any copy means the same, and an unused one may go.
    Discardable,
    /// `external`, `weak_odr`, `appending`.
    Exported,
    /// `weak`, `linkonce`, `common`, `extern_weak`: the linker may pick another definition.
    Replaceable,
}

/// A global variable or an alias.
#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    /// The type of what it holds.
    pub ty: TypeId,
    pub pointer_ty: TypeId,
    pub space: u32,
    /// As written, or else the one that LLVM prefers for its type.
    pub align: u64,
    pub linkage: Linkage,
    /// For an alias, the aliasee.
    pub initializer: Option<Value>,
    pub is_alias: bool,
    pub is_constant: bool,
    pub is_externally_initialized: bool,
    /// Holds named barriers, which take no LDS.
    pub is_barrier: bool,
    /// From `!absolute_symbol`.
    pub address: Option<u64>,
    /// For a frame that lds-opt emitted, the variables in it.
    pub contents: Vec<Content>,
}

/// A variable inside an emitted frame. The output records these, so that it can be reported on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    pub name: String,
    pub address: u64,
    pub size: u64,
    /// The rules that placed it.
    pub strategy: String,
}

/// How a function is started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `amdgpu_kernel` or `spir_kernel`.
    Kernel,
    /// A graphics or chain entry point, whose LDS the back end allocates by itself.
    Shader,
    Callable,
}

/// A function.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub role: Role,
    pub linkage: Linkage,
    /// It is in a comdat that is not named after it.
    pub shares_comdat: bool,
    /// `unnamed_addr`: it may be given the address of another with the same code.
    pub is_mergeable: bool,
    pub pointer_ty: TypeId,
    pub parameters: Vec<TypeId>,
    pub copied: Copied,
    /// Function attributes; those without a value have an empty one.
    pub attributes: std::sync::Arc<[(String, String)]>,
    /// From `!llvm.amdgcn.lds.kernel.id`.
    pub kernel_id: Option<u32>,
    /// From `!reqd_work_group_size`.
    pub group_shape: Option<[u32; 3]>,
    /// Personality, prefix and prologue constants.
    pub extras: Vec<Value>,
    /// Indices into `Module::blocks`, entry first. Empty for a declaration.
    pub blocks: Range<u32>,
    /// Indices into `Module::insts`.
    pub insts: Range<u32>,
}

/// The arguments that are `byval`, `inalloca` or `preallocated`: the callee gets memory of its own.
/// Those from the 32nd on count as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Copied(u32);

impl Copied {
    /// Adds the argument with this index.
    pub fn with(self, index: u32) -> Self {
        Self(self.0 | 1 << index.min(u32::BITS - 1))
    }

    /// Whether the argument with this index may be one of them.
    pub fn contains(self, index: u32) -> bool {
        self.with(index) == self
    }
}

/// A basic block. Its successors are the `Value::Block` operands of its last instruction.
#[derive(Clone, Debug)]
pub struct Block {
    pub function: FunctionId,
    /// Indices into `Module::insts`.
    pub insts: Range<u32>,
}

/// An instruction.
#[derive(Clone, Debug)]
pub struct Inst {
    pub block: BlockId,
    pub ty: TypeId,
    pub operation: Operation,
}

/// What an instruction or a constant expression does.
#[derive(Clone, Debug)]
pub struct Operation {
    pub op: Op,
    /// In LLVM's order: `store` has value, pointer; a call has arguments, bundle operands, callee. But
    /// `br` has condition, true block, false block, and `switch` has value, default, then value and
    /// block of each case.
    pub operands: SmallVec<[Value; 3]>,
    pub detail: Detail,
}

/// An opcode, spelled as in LLVM's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[rustfmt::skip]
pub enum Op {
    Ret, Br, Switch, Unreachable,
    Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor,
    FNeg, FAdd, FSub, FMul, FDiv, FRem,
    Alloca, Load, Store, GetElementPtr, Fence, CmpXchg, AtomicRmw,
    Trunc, ZExt, SExt, FpToUi, FpToSi, UiToFp, SiToFp, FpTrunc, FpExt,
    PtrToInt, IntToPtr, BitCast, AddrSpaceCast,
    ICmp, FCmp, Phi, Select, Freeze,
    /// Also `invoke` and `callbr`, whose blocks are operands before the callee.
    Call,
    ExtractElement, InsertElement, ShuffleVector, ExtractValue, InsertValue,
    Other,
}

/// What the operands do not say.
#[derive(Clone, Debug)]
pub enum Detail {
    None,
    /// `load`, `store`, `atomicrmw`, `cmpxchg`: the type accessed.
    Memory {
        ty: TypeId,
        align: u64,
        volatile: bool,
        atomic: bool,
    },
    /// One element's type; the count is the operand.
    Alloca {
        ty: TypeId,
        align: u64,
    },
    /// The result is operand 0 plus `offset` plus each (operand number, stride), the operand
    /// sign-extended or truncated to the pointer's width. Constant indices are in `offset`.
    Offset {
        offset: i64,
        strides: Box<[(u32, i64)]>,
        inbounds: bool,
    },
    /// The number of arguments, and the `align` attribute of the first two (1 if absent).
    Call {
        arguments: u32,
        aligns: [u64; 2],
        copied: Copied,
    },
    Compare(Predicate),
    /// Integer arithmetic: `nuw`, `nsw`, and `disjoint` on `or`.
    Flags {
        no_unsigned_wrap: bool,
        no_signed_wrap: bool,
        disjoint: bool,
    },
    /// The predecessor of each operand.
    Phi(Box<[BlockId]>),
    /// `extractvalue`, `insertvalue`.
    Indices(Box<[u32]>),
    /// `scope` is empty for the whole system. `partial` if `!mmra` limits it to address spaces other than LDS.
    Fence {
        ordering: Ordering,
        scope: Box<str>,
        partial: bool,
    },
}

/// An `icmp` predicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[rustfmt::skip]
pub enum Predicate { Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle }

/// The ordering of a fence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Ordering {
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

impl Predicate {
    /// For values that are sign-extended. That keeps the unsigned order, so their width does not matter.
    pub fn holds(self, a: i64, b: i64) -> bool {
        let (ua, ub) = (a as u64, b as u64);
        match self {
            Self::Eq => a == b,
            Self::Ne => a != b,
            Self::Ugt => ua > ub,
            Self::Uge => ua >= ub,
            Self::Ult => ua < ub,
            Self::Ule => ua <= ub,
            Self::Sgt => a > b,
            Self::Sge => a >= b,
            Self::Slt => a < b,
            Self::Sle => a <= b,
        }
    }
}

impl ConstantKind {
    /// The values that it is made of.
    pub fn parts(&self) -> &[Value] {
        match self {
            Self::Aggregate(parts) | Self::Other(parts) => parts,
            Self::Expression(operation) => &operation.operands,
            _ => &[],
        }
    }
}

impl Function {
    /// Its row, if it is an intrinsic.
    pub fn intrinsic(&self) -> Option<&'static Intrinsic> {
        Intrinsic::named(&self.name)
    }

    /// The value of a function attribute.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Whether it has no body here.
    pub fn is_declaration(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Whether it is one of LLVM's intrinsics.
    pub fn is_intrinsic(&self) -> bool {
        self.name.starts_with("llvm.")
    }

    /// Its instructions, in order.
    pub fn inst_ids(&self) -> impl DoubleEndedIterator<Item = InstId> + use<> {
        self.insts.clone().map(InstId)
    }
}

impl Module {
    /// The intrinsic that `inst` calls.
    pub fn intrinsic(&self, inst: InstId) -> Option<&'static Intrinsic> {
        let callee = self.callee(inst)?;
        self.annotations
            .intrinsics
            .get(callee.index())
            .copied()
            .unwrap_or_else(|| self.functions[callee].intrinsic())
    }

    /// What the intrinsic that `inst` calls computes.
    pub fn meaning(&self, inst: InstId) -> Option<Meaning> {
        self.intrinsic(inst).map(|intrinsic| intrinsic.meaning)
    }

    /// Every function.
    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len()).map(FunctionId::new)
    }

    /// Every global variable and alias.
    pub fn global_ids(&self) -> impl Iterator<Item = GlobalId> + use<> {
        (0..self.globals.len()).map(GlobalId::new)
    }

    /// The function that holds `inst`.
    pub fn function_of(&self, inst: InstId) -> FunctionId {
        self.blocks[self.insts[inst].block].function
    }

    /// The type of `value`; blocks and metadata have none.
    pub fn type_of(&self, value: Value) -> Option<TypeId> {
        match value {
            Value::Inst(inst) => Some(self.insts[inst].ty),
            Value::Argument(function, index) => Some(self.functions[function].parameters[index as usize]),
            Value::Constant(constant) => Some(self.constants[constant].ty),
            Value::Global(global) => Some(self.globals[global].pointer_ty),
            Value::Function(function) => Some(self.functions[function].pointer_ty),
            Value::Block(_) | Value::Metadata => None,
        }
    }

    /// The operation behind an instruction or a constant expression.
    pub fn operation(&self, value: Value) -> Option<&Operation> {
        match value {
            Value::Inst(inst) => Some(&self.insts[inst].operation),
            Value::Constant(constant) => match &self.constants[constant].kind {
                ConstantKind::Expression(operation) => Some(operation),
                _ => None,
            },
            _ => None,
        }
    }

    /// The value of an integer constant, sign-extended.
    pub fn integer(&self, value: Value) -> Option<i64> {
        match value {
            Value::Constant(constant) => match self.constants[constant].kind {
                ConstantKind::Int(integer) => Some(integer),
                _ => None,
            },
            _ => None,
        }
    }

    /// The function that `inst` calls by name.
    pub fn callee(&self, inst: InstId) -> Option<FunctionId> {
        let operation = &self.insts[inst].operation;
        match (operation.op, operation.operands.last()) {
            (Op::Call, Some(&Value::Function(function))) => Some(function),
            _ => None,
        }
    }

    /// The globals and functions that some values name, inside constants and behind aliases too.
    pub fn leaves(&self, values: impl IntoIterator<Item = Value>) -> Vec<Value> {
        let (mut found, mut work, mut seen) =
            (Vec::new(), Vec::from_iter(values), rustc_hash::FxHashSet::default());
        while let Some(value) = work.pop() {
            match value {
                Value::Constant(_) | Value::Global(_) | Value::Function(_) if !seen.insert(value) => {}
                Value::Global(global) if self.globals[global].is_alias => {
                    work.extend(self.globals[global].initializer)
                }
                Value::Global(_) | Value::Function(_) => found.push(value),
                Value::Constant(constant) => work.extend(self.constants[constant].kind.parts()),
                _ => {}
            }
        }
        found
    }

    /// Whether the back end honours the address of a declared variable. Elsewhere it becomes a relocation.
    pub fn places_declarations(&self) -> bool {
        matches!(self.os(), "amdhsa" | "amdpal")
    }

    /// The operating system of the triple: `amdhsa`, `amdpal`, `mesa3d`.
    pub fn os(&self) -> &str {
        self.triple.split('-').nth(2).unwrap_or("")
    }
}
