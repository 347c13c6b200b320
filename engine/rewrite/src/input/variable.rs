//! The LDS variables that are to be placed.

use lds_model::ir::{ConstantKind, Global, Module, Value};
use lds_model::types::space;
use lds_model::{GlobalId, TypeId};

/// The widest LDS access, and so the most alignment that is of any use.
pub const WIDEST_ACCESS: u64 = 16;

lds_model::id!(/** An LDS variable to place. */ VariableId for Variable);

/// An LDS variable without an address: the input's, or one that a rule made.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its symbol, which no other variable has.
    pub name: String,
    pub ty: TypeId,
    pub size: u64,
    pub align: u64,
    pub origin: Origin,
    /// It only stands for the bytes by which a layout makes another variable grow.
    pub is_growth: bool,
}

/// Where a variable comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Input(GlobalId),
    Firing(lds_solver::FiringId),
}

impl Variable {
    pub fn is_dynamic(&self) -> bool {
        self.size == 0
    }

    pub fn global(&self) -> Option<GlobalId> {
        match self.origin {
            Origin::Input(global) => Some(global),
            Origin::Firing(_) => None,
        }
    }

    /// The firing that made it.
    pub fn maker(&self) -> Option<lds_solver::FiringId> {
        match self.origin {
            Origin::Input(_) => None,
            Origin::Firing(maker) => Some(maker),
        }
    }

    /// The alignment that lets its accesses be as wide as its size allows.
    pub fn preferred_align(&self) -> u64 {
        widened(self.size, self.align)
    }
}

/// Whether `global` is LDS data that has no address yet.
pub fn is_unplaced(global: &Global) -> bool {
    is_data(global) && global.address.is_none()
}

/// Whether `global` is a variable that takes LDS.
pub fn is_data(global: &Global) -> bool {
    global.space == space::LDS && !global.is_alias && !global.is_barrier
}

/// The initialiser of `global`, unless it leaves the contents undefined.
pub fn initial_value(module: &Module, global: GlobalId) -> Option<Value> {
    let global = &module.globals[global];
    let undefined = |value: &Value| matches!(*value, Value::Constant(constant) if matches!(module.constants[constant].kind, ConstantKind::Undefined));
    global.initializer.filter(|value| !undefined(value) && module.types[global.ty].size > 0)
}

/// The alignment that LLVM's lowering gives a variable of `size` bytes.
pub fn widened(size: u64, align: u64) -> u64 {
    size.min(WIDEST_ACCESS).next_power_of_two().max(align)
}
