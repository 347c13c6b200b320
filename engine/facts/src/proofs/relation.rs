//! Where objects are, and how two of them lie.

use crate::Facts;
use crate::objects::Object;
use crate::query::{is_lds, space_of};
use lds_model::GlobalId;
use lds_model::ir::Linkage;
use lds_model::types::space;

/// How two objects lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relation {
    Apart,
    /// They start at one address.
    Same,
    Unknown,
}

impl Facts<'_> {
    /// Whether `variable` stands for the LDS that a launch adds.
    pub(crate) fn is_dynamic(&self, variable: GlobalId) -> bool {
        let global = &self.module.globals[variable];
        is_lds(global) && !global.is_barrier && self.module.types[global.ty].size == 0
    }

    /// The address space that `object` is in. A kernel's flat parameter points into global memory.
    pub fn space_of(&self, object: Object) -> u32 {
        match (object, space_of(self.module, object.pointer())) {
            (Object::Alloca(_), _) => space::PRIVATE,
            (_, None | Some(space::FLAT)) => space::GLOBAL,
            (_, Some(space)) => space,
        }
    }

    /// The bytes of `object`, if it is a variable that states them.
    pub(crate) fn size_of(&self, object: Object) -> Option<u64> {
        let Object::Variable(variable) = object else { return None };
        Some(self.module.types[self.module.globals[variable].ty].size).filter(|&size| size > 0)
    }

    /// How two objects lie in a kernel that uses both, as far as a write to one of them is concerned.
    pub(crate) fn relation(&self, a: Object, b: Object) -> Relation {
        use Object::{Argument, Variable};
        let is_placed = |it| matches!(it, Variable(id) if self.module.globals[id].address.is_some());
        let is_dynamic = |it| matches!(it, Variable(id) if self.is_dynamic(id));
        let is_alone = |it| match it {
            Argument(kernel, index) => self.module.annotations.noalias.contains(&(kernel, index)),
            _ => false,
        };
        let is_lds = [a, b].map(|it| self.space_of(it) == space::LDS);
        match (a.min(b), a.max(b), is_lds) {
            _ if a == b => Relation::Same,
            (.., [true, true]) if is_placed(a) || is_placed(b) => Relation::Unknown,
            _ if is_dynamic(a) && is_dynamic(b) => Relation::Same,
            (first, Argument(..), [true, true]) if is_dynamic(first) => Relation::Unknown,
            (Variable(_) | Argument(..), Argument(..), [false, false]) if !is_alone(a) && !is_alone(b) => {
                Relation::Unknown
            }
            // The linker may make two names one.
            (Variable(a), Variable(b), [false, false])
                if [a, b].iter().all(|&id| self.module.globals[id].linkage != Linkage::Local) =>
            {
                Relation::Unknown
            }
            _ => Relation::Apart,
        }
    }
}
