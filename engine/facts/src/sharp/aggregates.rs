//! Small structs and arrays as values. Their integers are followed, and their pointers escape.

use super::context::Place;
use super::sets::{Atom, Set};
use super::state::Analysis;
use lds_model::TypeId;
use lds_model::ir::{ConstantKind, Detail, Operation};
use lds_model::types::{TypeKind, Types};
use smallvec::{SmallVec, smallvec};

/// An aggregate with more members than this, nested ones included, is not followed.
const MAX_MEMBERS: u64 = 32;

/// The innermost members of an aggregate, each with its offset.
pub(super) type Fields = SmallVec<[(u64, TypeId); 4]>;

/// The fields of `ty`, if it is a small aggregate that holds an integer.
pub(super) fn fields(types: &Types, ty: TypeId) -> Option<Fields> {
    member_count(types, ty)?;
    let (mut found, mut work, mut left): (Fields, Fields, _) = (smallvec![], smallvec![(0, ty)], MAX_MEMBERS);
    while let Some((start, ty)) = work.pop() {
        match member_count(types, ty) {
            Some(count) => {
                left = left.checked_sub(count)?;
                for index in (0..count as u32).rev() {
                    let (offset, part) = member(types, ty, &[index])?;
                    work.push((start.checked_add(offset)?, part));
                }
            }
            // Fields are told apart by their offsets.
            None if types[ty].size == 0 => return None,
            None => found.push((start, ty)),
        }
    }
    found.iter().any(|&(_, ty)| is_integer(types, ty)).then_some(found)
}

fn is_integer(types: &Types, ty: TypeId) -> bool {
    types.bits(ty).is_some_and(|bits| bits <= 64)
}

fn member_count(types: &Types, ty: TypeId) -> Option<u64> {
    match &types[ty].kind {
        TypeKind::Struct { fields, .. } => Some(fields.len() as u64),
        TypeKind::Array { length, .. } => Some(*length),
        _ => None,
    }
}

/// The offset and the type of the member that `indices` name.
fn member(types: &Types, ty: TypeId, indices: &[u32]) -> Option<(u64, TypeId)> {
    indices.iter().try_fold((0u64, ty), |(start, ty), &index| {
        let (offset, part) = match &types[ty].kind {
            TypeKind::Struct { fields, .. } => *fields.get(index as usize)?,
            &TypeKind::Array { element, .. } => (types[element].size.checked_mul(index.into())?, element),
            _ => return None,
        };
        Some((start.checked_add(offset)?, part))
    })
}

impl Analysis<'_, '_> {
    /// The aggregate whose fields have the values that `value` gives for their offsets and types.
    pub(super) fn aggregate(
        &mut self,
        fields: &Fields,
        mut value: impl FnMut(&mut Self, u64, TypeId) -> Set,
    ) -> Set {
        let mut atoms = Vec::new();
        for &(offset, ty) in fields {
            let set = value(self, offset, ty);
            self.escape(set);
            atoms.extend(self.sets.atoms(set).iter().map(|&atom| match atom {
                Atom::Int(integer) if is_integer(&self.facts.module.types, ty) => {
                    Atom::Field(offset, Some(integer))
                }
                _ => Atom::Field(offset, None),
            }));
        }
        let is_unknown = atoms.iter().copied().eq(fields.iter().map(|field| Atom::Field(field.0, None)));
        if is_unknown { Set::UNKNOWN } else { self.sets.of(atoms) }
    }

    /// The value of a constant, if it is an aggregate that is followed.
    pub(super) fn constant_aggregate(&mut self, ty: TypeId, kind: &ConstantKind) -> Option<Set> {
        let types = &self.facts.module.types;
        let fields = fields(types, ty)?;
        match kind {
            ConstantKind::Zero => Some(self.aggregate(&fields, |this, _, _| this.sets.one(Atom::Int(0)))),
            ConstantKind::Integers(integers) => Some(self.aggregate(&fields, |this, offset, ty| {
                this.sets.one(Atom::Int(integers[(offset / types[ty].size) as usize]))
            })),
            // The recursion is no deeper than `MAX_MEMBERS`.
            ConstantKind::Aggregate(parts) => {
                (0..).zip(parts).try_fold(Set::UNKNOWN, |whole, (index, &part)| {
                    let part = self.constant(part);
                    self.insert(ty, whole, &[index], part)
                })
            }
            _ => None,
        }
    }

    /// `whole` with `part` as the member at `indices`, if its type is followed.
    pub(super) fn insert(&mut self, ty: TypeId, whole: Set, indices: &[u32], part: Set) -> Option<Set> {
        let types = &self.facts.module.types;
        let (fields, (start, part_ty)) = (fields(types, ty)?, member(types, ty, indices)?);
        Some(self.aggregate(&fields, |this, offset, _| {
            match offset.checked_sub(start).filter(|&inner| inner < types[part_ty].size) {
                None => this.sets.field(whole, offset),
                Some(inner) if member_count(types, part_ty).is_some() => this.sets.field(part, inner),
                Some(_) => part,
            }
        }))
    }

    /// Evaluates `extractvalue`, if its result is followed.
    pub(super) fn extract(&mut self, place: Place, extract: &Operation, whole: Set) -> Option<Set> {
        let (module, types) = (self.facts.module, &self.facts.module.types);
        let Detail::Indices(indices) = &extract.detail else { return None };
        let (start, ty) = member(types, module.type_of(extract.operands[0])?, indices)?;
        let set = match fields(types, ty) {
            _ if whole == Set::UNKNOWN => return None,
            Some(fields) => self.aggregate(&fields, |this, offset, _| this.sets.field(whole, start + offset)),
            None if is_integer(types, ty) => self.sets.field(whole, start),
            None => return None,
        };
        // The aggregate may come from an alloca in which this field was not initialised.
        if set == Set::EMPTY {
            self.undefined.push(place);
        }
        Some(set)
    }
}
