//! The e-graph's language.

use super::ids::{ColumnId, SiteId};
use crate::input::VariableId;
use egg::{Id, Language};
use lds_model::ir::{Op, Predicate, Value};
use lds_model::plan::Effect;
use lds_model::{InstId, TypeId};
use lds_solver::{FiringId, LateId};
use smallvec::SmallVec;

/// An operator with its operands. Patterns match the head and the number of operands, whatever the type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub head: Head,
    pub children: SmallVec<[Id; 4]>,
    pub ty: TypeId,
}

/// What a node stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Head {
    /// A value as the input spells it. A function's address is also the handle by which rules bind it.
    Input(Value),
    Int(i64),
    /// The address of an unplaced variable.
    Variable(VariableId),
    /// An integer that the layout decides.
    Late(LateId),
    /// The address of a constant table.
    Table(ColumnId),
    KernelId,
    /// The running kernel's entry of a column; its operand is the kernel id.
    ByKernel(ColumnId),
    Counter(u32),
    Pure(Op),
    Compare(Predicate),
    /// Pointer, bytes.
    Offset,
    /// An emitted operation. The number keeps two that look alike apart.
    Effect(Box<Effect>, u32),
    /// A pointer to new private memory of this type. The number tells pieces apart.
    Private(TypeId, u32),
    /// Its operand, computed before this instruction, once for all that use it.
    At(InstId),
    /// A finished term, which the simplifier does not look into.
    Finished(Id),

    /// Something that firings can replace. Its class gathers their ways.
    Site(SiteId),
    /// One firing's replacement for a site, valid only if the firing is chosen. A removal has no operand.
    Way(FiringId, SiteId),

    /// Site, function, operands: an instruction of the input, in the class of its result.
    Inst(&'static str),
    /// Site, function: the same for patterns that take any operands, or with `None` any instruction.
    AnyOperands(Option<&'static str>),
    /// Variable.
    IsVariable,
    /// Function.
    IsFunction,
    /// Site, variable, function.
    UsedIn,
    /// Variable, kernel.
    ReachedBy,
}

impl Node {
    pub fn new(head: Head, ty: TypeId, children: impl IntoIterator<Item = Id>) -> Self {
        Self { head, children: children.into_iter().collect(), ty }
    }
}

impl Language for Node {
    // egg keeps a set of classes for each, so every leaf must not have its own.
    type Discriminant = std::mem::Discriminant<Head>;

    fn discriminant(&self) -> Self::Discriminant {
        std::mem::discriminant(&self.head)
    }

    fn matches(&self, other: &Self) -> bool {
        self.head == other.head && self.children.len() == other.children.len()
    }

    fn children(&self) -> &[Id] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.children
    }
}
