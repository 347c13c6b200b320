//! The pieces of memory that pointers point into.

use crate::lists::{Cells, cells};
use lds_model::ir::{Module, Value};
use lds_model::{FunctionId, GlobalId, InstId};
use std::cell::OnceCell;

/// A piece of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Object {
    /// A global of any address space.
    Variable(GlobalId),
    Alloca(InstId),
    /// What a kernel's pointer parameter points into: LDS, or global memory.
    Argument(FunctionId, u32),
}

impl Object {
    /// The pointer to its start.
    pub fn pointer(self) -> Value {
        match self {
            Self::Variable(global) => Value::Global(global),
            Self::Alloca(inst) => Value::Inst(inst),
            Self::Argument(function, index) => Value::Argument(function, index),
        }
    }
}

/// A result for each object, computed on demand.
pub(crate) struct PerObject<T> {
    variables: OnceCell<Cells<T>>,
    allocas: OnceCell<Cells<T>>,
    arguments: OnceCell<Cells<Cells<T>>>,
}

impl<T> PerObject<T> {
    pub fn new() -> Self {
        Self { variables: OnceCell::new(), allocas: OnceCell::new(), arguments: OnceCell::new() }
    }

    pub fn of(&self, module: &Module, object: Object) -> &OnceCell<Box<T>> {
        match object {
            Object::Variable(global) => {
                &self.variables.get_or_init(|| cells(module.globals.len()))[global.index()]
            }
            Object::Alloca(inst) => &self.allocas.get_or_init(|| cells(module.insts.len()))[inst.index()],
            Object::Argument(function, index) => {
                let functions = self.arguments.get_or_init(|| cells(module.functions.len()));
                let parameters = module.functions[function].parameters.len();
                &functions[function.index()].get_or_init(|| Box::new(cells(parameters)))[index as usize]
            }
        }
    }
}
