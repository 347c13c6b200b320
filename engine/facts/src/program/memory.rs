//! The memory whose contents are known: constant tables, and the description of the launch.

use super::shape::Base;
use crate::integers::mask;
use crate::objects::Object;
use crate::query::constant;
use lds_model::ir::{ConstantKind, Linkage, Module};

/// A field of the dispatch packet or of the hidden arguments. Most have an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    GroupSize(usize),
    /// The sizes along x and y, in one word.
    GroupPlane,
    Groups,
    GridSize(usize),
    DynamicBytes,
    Other,
}

/// The field that a load reads, if it reads the description of the launch.
pub(crate) fn field(module: &Module, base: Base, offset: u64, bits: u32) -> Option<Field> {
    let axis = |first: u64| ((offset - first) / u64::from(bits / 8)) as usize;
    Some(match (base, offset, bits) {
        (Base::Object(_), ..) => return None,
        _ if module.os() != "amdhsa" => Field::Other,
        (Base::HiddenArguments, 0 | 4 | 8, 32) => Field::Groups,
        (Base::HiddenArguments, 12 | 14 | 16, 16) => Field::GroupSize(axis(12)),
        (Base::HiddenArguments, 120, 32) => Field::DynamicBytes,
        (Base::DispatchPacket, 4 | 6 | 8, 16) => Field::GroupSize(axis(4)),
        (Base::DispatchPacket, 12 | 16 | 20, 32) => Field::GridSize(axis(12)),
        (Base::DispatchPacket, 4, 32) => Field::GroupPlane,
        _ => Field::Other,
    })
}

impl Field {
    /// Its value, if the work-group's shape decides it.
    pub fn of_shape(self, shape: [u32; 3]) -> Option<u64> {
        match self {
            Self::GroupSize(axis) => Some(shape[axis].into()),
            Self::GroupPlane => Some((shape[0] | shape[1] << 16).into()),
            _ => None,
        }
    }
}

/// The integer at `offset` in a constant, or in a constant array of them.
pub(crate) fn tabled(module: &Module, base: Base, offset: u64, bits: u32) -> Option<u64> {
    let Base::Object(Object::Variable(id)) = base else { return None };
    let global = &module.globals[id];
    let is_fixed =
        global.is_constant && !global.is_externally_initialized && global.linkage != Linkage::Replaceable;
    let element = module.types.elements(global.ty).map_or(global.ty, |(element, _)| element);
    let size = module.types[element].size;
    (is_fixed && module.types.bits(element) == Some(bits) && bits >= 8 && offset.is_multiple_of(size))
        .then_some(())?;
    let integer = match constant(module, global.initializer?)? {
        ConstantKind::Int(integer) => integer,
        ConstantKind::Integers(items) => items.get((offset / size) as usize)?,
        _ => return None,
    };
    Some(*integer as u64 & mask(bits))
}
