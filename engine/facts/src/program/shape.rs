//! What a program is made of.

use super::floats::Formula;
use crate::address::effect::Touch;
use crate::lists::closure;
use crate::objects::Object;
use crate::values::Node;
use lds_model::intrinsics::IntegerFunction;
use lds_model::ir::{Op, Predicate};
use lds_model::{FunctionId, InstId};
use smallvec::SmallVec;
use std::ops::Range;

pub(crate) type ExprId = usize;

/// A kernel with its calls expanded.
pub(crate) struct Program {
    pub exprs: Vec<Expr>,
    /// Each loop is in one piece, with its header first. Block 0 computes what depends on no instruction.
    pub blocks: Vec<Block>,
    pub cycles: Vec<Cycle>,
    /// Every branch is understood, and none leads back but to a header.
    pub is_structured: bool,
    /// Some call that is not expanded may run code of the module.
    pub has_hidden_code: bool,
}

/// An integer of at most 64 bits, or a pointer.
#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: Kind,
    /// 64 for a pointer.
    pub bits: u32,
    pub is_pointer: bool,
    /// For a phi, what the edges copy to it.
    pub inputs: SmallVec<[ExprId; 3]>,
    pub block: usize,
    /// The value that it is, unless it is an element of a vector.
    pub node: Option<Node>,
}

/// What a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Base {
    Object(Object),
    HiddenArguments,
    DispatchPacket,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Constant(u64),
    Start(Base),
    WorkItemId(usize),
    GroupId(usize),
    WaveSize,
    /// A scalar parameter of the kernel.
    Argument(u32),
    Phi,
    Binary(Op),
    /// An `or` of operands that share no bit.
    DisjointOr,
    Compare(Predicate),
    /// To another width, or between an integer and a pointer.
    Cast {
        signed: bool,
    },
    Select,
    Freeze,
    /// The first input, plus a constant, plus each other input times its stride.
    Offset(i64, Box<[i64]>),
    Pure(Pure),
    /// To a proof it is opaque.
    Float(Box<Formula>),
    /// The second input, plus the lower lanes in the first, which is the half of a mask that starts at this lane.
    LanesBelow(u32),
    FirstLane,
    /// From so many bytes after its input.
    Load {
        offset: u64,
        space: u32,
        is_packed: bool,
    },
    Opaque {
        is_uniform: bool,
    },
}

/// An intrinsic that is a function of its integer arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pure {
    Minimum { signed: bool },
    Maximum { signed: bool },
    Other(IntegerFunction),
}

/// A piece of a basic block, between expanded calls.
#[derive(Default)]
pub(crate) struct Block {
    pub insts: Range<u32>,
    /// Each after its inputs. Phis are not among them.
    pub exprs: Vec<ExprId>,
    pub events: Vec<Event>,
    pub condition: Option<ExprId>,
    /// All the work-items that get here together go the same way.
    pub is_uniform: bool,
    /// The first whose `case` is the condition's value is taken, or else the last.
    pub edges: Vec<Edge>,
    /// The loop that it is the header of.
    pub cycle: Option<usize>,
}

pub(crate) struct Edge {
    pub to: usize,
    pub case: u64,
    /// Each phi with its new value.
    pub copies: Vec<(ExprId, ExprId)>,
}

/// One expansion of a loop of the forest.
pub(crate) struct Cycle {
    pub function: FunctionId,
    pub index: usize,
    pub blocks: Range<usize>,
    /// The header's phis, each with what a trip adds to it, if that is always the same.
    pub phis: Vec<(ExprId, Option<Step>)>,
    /// The comparisons that decide on leaving it.
    pub tests: Vec<ExprId>,
    /// What is computed in it and used after it.
    pub results: Vec<ExprId>,
}

/// A constant, plus values from outside a loop times their factors.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Step {
    pub constant: i64,
    pub parts: Vec<(ExprId, i64)>,
}

/// Something that other work-items can notice.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Event {
    pub inst: InstId,
    pub action: Action,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Action {
    Access(Access),
    Barrier,
    /// It may touch anything, and hold barriers.
    Anything,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub operand: u32,
    pub pointer: ExprId,
    pub touch: Touch,
    pub may_be_lds: bool,
    pub may_be_global: bool,
    /// It is atomic or volatile.
    pub signals: bool,
}

impl Program {
    /// Marks what the branches depend on, and the pointers of the accesses that are `wanted`.
    pub fn slice(&self, wanted: impl Fn(&Access) -> bool) -> Vec<bool> {
        let events = self.blocks.iter().flat_map(|block| &block.events);
        let pointers = events.filter_map(|event| match event.action {
            Action::Access(access) if wanted(&access) => Some(access.pointer),
            _ => None,
        });
        let roots = pointers.chain(self.blocks.iter().filter_map(|block| block.condition));
        closure(self.exprs.len(), roots, |expr, work| work.extend(&self.exprs[expr].inputs))
    }
}
