//! The values that rules compute with.

use super::ids::{ColumnId, Kernels, SiteId};
use crate::input::{Input, VariableId};
use egg::Id;
use itertools::Either;
use lds_dsl::checked::{Literal, Scalar};
use lds_facts::Object;
use lds_model::types::Types;
use lds_model::{FunctionId, InstId, TypeId};
use lds_solver::LateId;
use std::rc::Rc;

/// The value of an expression while a rule is applied.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Val {
    Unit,
    Int(i64),
    Bool(bool),
    String(Rc<str>),
    Map(Rc<[(String, i64)]>),
    LateInt(LateId),
    LateBool(LateId),
    Type(TypeId),
    Variable(VariableId),
    Function(FunctionId),
    Inst(InstId),
    Term(Term),
    Site(SiteId),
    Access(Access),
    /// One of an access's indices.
    Index(Access, usize),
    Table(ColumnId),
    List(List),
    /// One of a function's loops.
    Loop(FunctionId, usize),
    Hazard(Hazard),
    /// The start of a global or of what a kernel's argument points to.
    Object(Object),
}

/// Two accesses that a barrier orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hazard {
    pub before: InstId,
    pub after: InstId,
    pub is_in_lds: bool,
    pub within_wave: bool,
}

/// A run-time value, and for a pointer what is known of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub class: Id,
    pub pointee: Option<TypeId>,
    pub align: u64,
}

/// An entry in the accesses of a variable or an alloca.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Access {
    pub object: Object,
    pub index: usize,
}

/// A list. Sets of kernels are large and many, so they are shared with the facts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum List {
    Kernels(Kernels),
    /// A list made from kernels keeps them as its keys, so that the running kernel can find its item.
    Items {
        items: Rc<[Val]>,
        keys: Option<Kernels>,
    },
}

impl Access {
    pub fn of<'i>(self, input: &'i Input) -> &'i lds_facts::Access {
        &input.accesses(self.object).list[self.index]
    }

    /// `None` unless it is exact.
    pub fn address<'i>(self, input: &'i Input) -> Option<&'i lds_facts::Address> {
        match input.accesses(self.object).is_traced {
            true => input.facts.traced_addresses(self.object)[self.index].as_ref(),
            false => input.facts.accesses(self.object).list[self.index].address.as_ref(),
        }
    }
}

impl Term {
    pub fn of(class: Id) -> Self {
        Self { class, pointee: None, align: 1 }
    }
}

impl List {
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Kernels(kernels) => kernels.len(),
            Self::Items { items, .. } => items.len(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Val> + '_ {
        match self {
            Self::Kernels(kernels) => Either::Left(kernels.iter().map(|&kernel| Val::Function(kernel))),
            Self::Items { items, .. } => Either::Right(items.iter().cloned()),
        }
    }
}

impl FromIterator<Val> for Val {
    fn from_iter<I: IntoIterator<Item = Val>>(items: I) -> Self {
        Val::List(List::Items { items: items.into_iter().collect(), keys: None })
    }
}

impl From<&str> for Val {
    fn from(text: &str) -> Self {
        Val::String(text.into())
    }
}

impl From<u64> for Val {
    fn from(count: u64) -> Self {
        Val::Int(i64::try_from(count).unwrap_or(i64::MAX))
    }
}

impl From<&Literal> for Val {
    fn from(literal: &Literal) -> Self {
        match literal {
            &Literal::Int(value) => Val::Int(value),
            &Literal::Bool(value) => Val::Bool(value),
            Literal::String(text) => text.as_str().into(),
            Literal::List(items) => items.iter().map(Val::from).collect(),
            Literal::Map(entries) => Val::Map(entries.as_slice().into()),
        }
    }
}

impl Val {
    /// A number that tells it from the other values of its type, if it is that simple.
    pub fn identity(&self) -> Option<u64> {
        match *self {
            Val::Int(value) => Some(value as u64),
            Val::Variable(variable) => Some(variable.0.into()),
            Val::Function(function) => Some(function.0.into()),
            Val::Inst(inst) => Some(inst.0.into()),
            _ => None,
        }
    }
}

/// The LLVM type that the language calls `scalar`.
pub fn scalar_type(types: &mut Types, scalar: Scalar) -> TypeId {
    match scalar {
        Scalar::Void => types.void(),
        Scalar::Int(bits) => types.int(bits),
        Scalar::Float(bits) => types.float(bits),
        Scalar::Pointer(space) => types.pointer(space),
    }
}
