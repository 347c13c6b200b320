//! A finished rewrite: every address is known and every choice made. The emitter only carries it out.

use crate::ir::{Content, Op, Ordering, Predicate, Value};
use crate::types::Types;
use crate::{FunctionId, GlobalId, InstId, TableId, TermId, TypeId};

/// The name of the global behind [`TermKind::Base`]. GlobalISel allows functions no other LDS global.
pub const BASE: &str = "llvm.amdgcn.module.lds";

/// What to do to a module. An empty plan leaves it as it is.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The module's types, then those that rules added.
    pub types: Types,
    /// Operands come before the terms that use them.
    pub terms: Vec<Term>,
    pub tables: Vec<Table>,
    /// The kernels whose frame is new or grows.
    pub frames: Vec<Frame>,
    /// Kernels that get `!llvm.amdgcn.lds.kernel.id`.
    pub kernel_ids: Vec<(FunctionId, u32)>,
    pub edits: Vec<Edit>,
    pub aliasing: Vec<Aliasing>,
    /// Accesses to bytes that two variables share, and calls that may lead to one. They lose what they promise about aliasing.
    pub overlapping: Vec<InstId>,
    /// Discardable functions that nothing live refers to.
    pub dead_functions: Vec<FunctionId>,
    /// LDS variables that no instruction names after the edits. They go, with their aliases, their
    /// entries in `llvm.used` lists and the unread globals that hold their address.
    pub dead_variables: Vec<GlobalId>,
}

/// One kernel's LDS.
#[derive(Clone, Debug)]
pub struct Frame {
    pub kernel: FunctionId,
    /// The value of `"amdgpu-lds-size"`. With dynamic LDS, it is where that starts.
    pub size: u64,
    /// The strictest alignment of anything in it.
    pub align: u64,
    /// The alignment of the dynamic area, if the kernel has one or keeps room for one.
    pub dynamic_align: Option<u64>,
    /// The kernel gets an `"ExplicitUse"` of the frame, which no later optimisation removes.
    pub explicit_use: bool,
    pub contents: Vec<Content>,
}

/// A table in constant memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    /// An integer type.
    pub element: TypeId,
    pub values: Vec<i64>,
}

/// A value to compute at run time. Within one insertion point, a term is emitted once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub ty: TypeId,
    pub kind: TermKind,
}

/// How a term is computed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TermKind {
    /// A value of the input that dominates the insertion point. If another edit replaces it, that value.
    Input(Value),
    /// An integer; with a pointer type, `inttoptr` of it.
    Int(i64),
    Poison,
    /// A pointer so many bytes into the frame of the kernel that holds the code. It never escapes.
    Frame(u64),
    /// A pointer so many bytes into LDS, by way of the one global that functions and kernels can both name.
    /// Every kernel that may call the code has a frame, and uses no `Frame` term.
    Base(u64),
    /// A pointer to the dynamic area of the kernel that holds the code. It never escapes.
    Dynamic,
    /// A pointer to a table.
    Table(TableId),
    /// The counter of the enclosing `Step::Loop` that names this term. The number tells loops apart.
    Counter(u32),
    /// Integer or floating-point arithmetic on two terms, a cast of one, or a `select` of three.
    Pure(Op, Vec<TermId>),
    Compare(Predicate, TermId, TermId),
    /// A pointer plus a signed number of bytes.
    Offset(TermId, TermId),
    /// An operation that touches memory. `serial` keeps two that look alike apart.
    Effect {
        effect: Effect,
        operands: Vec<TermId>,
        serial: u32,
    },
    /// A pointer to an LDS variable that stays without an address.
    Variable(Box<Declared>),
    /// A term that is computed before this instruction, once for all that use it. The instruction dominates them.
    At(InstId, TermId),
    /// A pointer to a new piece of the function's stack frame. The number tells pieces apart.
    Private(TypeId, u32),
}

/// An LDS variable as a stage leaves it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Declared {
    pub name: String,
    pub ty: TypeId,
    pub align: u64,
    /// The variable of the input that it is, or that it succeeds with another type.
    pub input: Option<GlobalId>,
}

/// An operation that touches memory or the machine.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effect {
    /// Operand: pointer. From constant memory, it is `!invariant.load`.
    Load {
        align: u64,
    },
    /// Operands: value, pointer.
    Store {
        align: u64,
    },
    /// Operands: destination, source, bytes.
    Memcpy {
        aligns: [u64; 2],
    },
    /// Operands: destination, `i8` value, bytes.
    Memset {
        align: u64,
    },
    Fence {
        ordering: Ordering,
        scope: String,
    },
    /// A call of the intrinsic with this full name.
    Intrinsic(String),
    /// A fence that orders only LDS.
    LdsFence {
        ordering: Ordering,
        scope: String,
    },
}

/// One change to the code.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Replaces an LDS variable, also inside constant expressions and behind aliases, throughout one
    /// function. The term is computed once on entry, after any code inserted there, or else before each
    /// instruction that names the variable (for a phi, at the end of the predecessor).
    Uses { variable: GlobalId, function: FunctionId, with: TermId, at_each_use: bool },
    /// Computes `with` in the instruction's place, gives its users that value, and removes it. A pointer
    /// into another address space retypes the pointers derived from it.
    Replace { inst: InstId, with: TermId },
    /// Removes an instruction. Every user of it is removed or replaced too.
    Remove { inst: InstId },
    /// Sets an operand. The address of an access may change its address space.
    Operand { inst: InstId, index: u32, with: TermId },
    /// Sets the alignment that an access claims for the address in operand `index`, or that of an alloca.
    Align { inst: InstId, index: u32, align: u64 },
    /// An instruction's pointers may now point elsewhere, so it loses what it promises about them.
    Moved { inst: InstId },
    /// Sets `!reqd_work_group_size`.
    GroupShape { kernel: FunctionId, shape: [u32; 3] },
    /// Sets a string attribute.
    Attribute { function: FunctionId, name: String, value: String },
    /// Inserts code. Several insertions at one point keep their order.
    Insert { at: Point, code: Vec<Step> },
    /// Takes away a variable's initialiser.
    Uninitialise { variable: GlobalId },
    /// A `getelementptr` may now leave its variable, so it loses its promises not to.
    Unbound { inst: InstId },
    /// A variable's bytes are no longer in the order that its debug info describes.
    Rearranged { variable: GlobalId },
    /// Gives a variable this type, whether or not new code names it.
    Declare(Declared),
}

/// A place for new code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Point {
    Entry(FunctionId),
    Before(InstId),
    After(InstId),
}

/// A statement of new code. `T` is a term.
#[derive(Clone, Debug)]
pub enum Step<T = TermId> {
    /// Computes a term here. Later steps of this block and of those inside it reuse the value.
    Compute(T),
    If {
        condition: T,
        then: Vec<Step<T>>,
        otherwise: Vec<Step<T>>,
    },
    /// Runs `body` with `counter` = `start`, `start + step`, ... while it is below `end`, unsigned.
    Loop {
        counter: T,
        start: T,
        end: T,
        step: T,
        body: Vec<Step<T>>,
    },
}

/// Groups of accesses in one function. Accesses of different groups never touch the same bytes, and
/// each group gets an alias scope that says so, beside the scopes that its accesses have.
#[derive(Clone, Debug)]
pub struct Aliasing {
    pub groups: Vec<Vec<InstId>>,
}

impl<T> Step<T> {
    /// The same step with each term converted, in the order in which they are computed.
    pub fn try_map<U, E>(&self, convert: &mut impl FnMut(&T) -> Result<U, E>) -> Result<Step<U>, E> {
        fn block<T, U, E>(
            steps: &[Step<T>],
            convert: &mut impl FnMut(&T) -> Result<U, E>,
        ) -> Result<Vec<Step<U>>, E> {
            steps.iter().map(|step| step.try_map(convert)).collect()
        }
        Ok(match self {
            Step::Compute(term) => Step::Compute(convert(term)?),
            Step::If { condition, then, otherwise } => Step::If {
                condition: convert(condition)?,
                then: block(then, convert)?,
                otherwise: block(otherwise, convert)?,
            },
            Step::Loop { counter, start, end, step, body } => Step::Loop {
                counter: convert(counter)?,
                start: convert(start)?,
                end: convert(end)?,
                step: convert(step)?,
                body: block(body, convert)?,
            },
        })
    }
}
