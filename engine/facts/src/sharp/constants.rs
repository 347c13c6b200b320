//! The values of constants, the globals whose contents can be trusted, and escapes.

use super::cells::{Cell, Content, Object, moved};
use super::sets::{Atom, Set};
use super::state::Analysis;
use crate::locals::Term;
use crate::query::{is_cast, is_lds, is_used_list, parts};
use lds_model::GlobalId;
use lds_model::ir::{ConstantKind, Detail, Linkage, Op, Value};
use lds_model::types::TypeKind;

/// A constant pointer with more casts, offsets and aliases than this escapes.
const MAX_NESTING: usize = 64;
/// Longer lists of integers are data, which selects no code.
const MAX_INTEGERS: usize = 256;

impl Analysis<'_, '_> {
    pub(super) fn term(&mut self, context: usize, term: Term) -> Set {
        match term {
            Term::Undefined => Set::UNKNOWN,
            Term::Value(Value::Argument(_, index)) => {
                *self.contexts[context].arguments.get(index as usize).unwrap_or(&Set::UNKNOWN)
            }
            Term::Value(value) if !matches!(value, Value::Inst(_)) => self.constant(value),
            _ => self
                .locals(context)
                .slot(term)
                .map_or(Set::UNKNOWN, |slot| self.contexts[context].values[slot]),
        }
    }

    pub(super) fn value(&mut self, context: usize, value: Value) -> Set {
        self.term(context, self.locals(context).resolve(value))
    }

    /// The value of a constant, a global or a function.
    pub(super) fn constant(&mut self, value: Value) -> Set {
        let Value::Constant(id) = value else { return self.pointer(value) };
        if self.constants[id.index()] == Set::EMPTY {
            let (module, constant) = (self.facts.module, &self.facts.module.constants[id]);
            self.constants[id.index()] = match constant.kind {
                ConstantKind::Int(integer) => self.sets.one(Atom::Int(integer)),
                ConstantKind::Zero if module.types.space(constant.ty).is_some() => {
                    self.sets.one(Atom::Int(0))
                }
                ref kind => self.constant_aggregate(constant.ty, kind).unwrap_or_else(|| self.pointer(value)),
            };
        }
        self.constants[id.index()]
    }

    fn pointer(&mut self, value: Value) -> Set {
        match self.strip(value) {
            Some(atom) => self.sets.one(atom),
            None => {
                self.escape_constant(value);
                Set::UNKNOWN
            }
        }
    }

    /// The function or table that `value` points to, if it is followed.
    fn strip(&mut self, mut value: Value) -> Option<Atom> {
        let module = self.facts.module;
        let mut distance = Some(0);
        for _ in 0..MAX_NESTING {
            module.types.space(module.type_of(value)?)?;
            value = match value {
                Value::Function(function) => {
                    return (distance == Some(0)).then_some(Atom::Function(function));
                }
                Value::Global(global) if !module.globals[global].is_alias => {
                    return Some(Atom::Memory(self.table(global)?, distance));
                }
                Value::Global(alias) => module.globals[alias]
                    .initializer
                    .filter(|_| module.globals[alias].linkage != Linkage::Replaceable)?,
                _ => {
                    let operation = module.operation(value)?;
                    match &operation.detail {
                        Detail::Offset { offset, strides, .. } if strides.is_empty() => {
                            distance = moved(distance, Some(*offset))
                        }
                        _ if is_cast(operation.op) => {}
                        _ => return None,
                    }
                    operation.operands[0]
                }
            };
        }
        None
    }

    /// The object for a global that holds its initialiser for ever.
    fn table(&mut self, global: GlobalId) -> Option<usize> {
        if is_lds(&self.facts.module.globals[global]) {
            return None;
        } else if let Some(&object) = self.tables.get(&global) {
            return object;
        }
        let object = self.is_unchanging(global).then(|| {
            self.objects.push(Object::table(global));
            self.objects.len() - 1
        });
        self.tables.insert(global, object);
        object
    }

    fn is_unchanging(&self, id: GlobalId) -> bool {
        let global = &self.facts.module.globals[id];
        let is_only_read = || {
            let accesses = self.facts.bare_accesses(crate::Object::Variable(id));
            let is_in_code = |at: &crate::references::Reference| matches!(at.user, Value::Inst(_));
            let has_alias = self.facts.module.globals.last().is_some_and(|last| last.is_alias);
            accesses.escape.is_none()
                && !has_alias
                && accesses.list.iter().all(|access| !access.writes)
                && self.facts.references.outermost(Value::Global(id)).iter().all(is_in_code)
        };
        global.initializer.is_some()
            && !global.is_externally_initialized
            && global.linkage != Linkage::Replaceable
            && (global.is_constant || global.linkage == Linkage::Local && is_only_read())
    }

    /// The cells of a table's initialiser.
    pub(super) fn initial_cells(&mut self, global: GlobalId) -> Vec<(Cell, Set)> {
        let module = self.facts.module;
        let mut cells = Vec::new();
        let mut work: Vec<_> =
            module.globals[global].initializer.map(|value| (0, value)).into_iter().collect();
        while let Some((start, value)) = work.pop() {
            let Some(ty) = module.type_of(value) else { continue };
            self.steps += 1;
            let cell = |start, ty, content| Cell::new(start, module.types[ty].store_size, content);
            let after = |distance: u64| i64::saturating_add_unsigned(start, distance);
            match (crate::query::constant(module, value), &module.types[ty].kind) {
                // Shared aggregates can unfold into far more cells than the module has bytes.
                _ if self.spent() > self.step_limit => {
                    cells.push((cell(start, ty, Content::Bytes), self.lose_constant(value)))
                }
                (Some(ConstantKind::Aggregate(parts)), TypeKind::Struct { fields, .. }) => {
                    work.extend(fields.iter().zip(parts).map(|(&(offset, _), &part)| (after(offset), part)));
                }
                (Some(ConstantKind::Aggregate(parts)), &TypeKind::Array { element, .. }) => {
                    work.extend((0..).zip(parts).map(|(index, &part)| {
                        (after(module.types[element].size.saturating_mul(index)), part)
                    }));
                }
                (Some(ConstantKind::Integers(integers)), &TypeKind::Array { element, .. })
                    if integers.len() <= MAX_INTEGERS =>
                {
                    for (index, &integer) in (0..).zip(integers) {
                        let start = after(module.types[element].size * index);
                        cells.push((
                            cell(start, element, Content::Scalar(element)),
                            self.sets.one(Atom::Int(integer)),
                        ));
                    }
                }
                (Some(ConstantKind::Zero), TypeKind::Array { .. } | TypeKind::Struct { .. }) => {
                    cells.push((cell(start, ty, Content::Zeros), Set::UNKNOWN))
                }
                _ => cells.push((cell(start, ty, Content::Scalar(ty)), self.constant(value))),
            }
        }
        cells
    }

    fn lose_constant(&mut self, value: Value) -> Set {
        self.escape_constant(value);
        Set::UNKNOWN
    }

    /// Notes that the host or other modules can see `global`.
    pub(super) fn expose(&mut self, global: GlobalId) {
        let module = self.facts.module;
        if !is_used_list(&module.globals[global]) {
            return self.escape_constant(Value::Global(global));
        }
        // The list gives no function's address away, but what it keeps may be used by name.
        let items = module.globals[global].initializer.and_then(|list| crate::query::constant(module, list));
        for &item in items.map_or(&[][..], parts) {
            let cast = module.operation(item).filter(|cast| cast.op == Op::AddrSpaceCast);
            match cast.map_or(item, |cast| cast.operands[0]) {
                Value::Function(function) if self.follows_pointers => {
                    self.start_from_outside(function.index())
                }
                Value::Function(_) => {}
                other => self.escape_constant(other),
            }
        }
    }

    /// Lets all that `root` names escape.
    pub(super) fn escape_constant(&mut self, root: Value) {
        let module = self.facts.module;
        let holds_pointers = |value: &Value| match *value {
            Value::Constant(constant) => !parts(&module.constants[constant].kind).is_empty(),
            Value::Global(global) => module.globals[global].initializer.is_some_and(|value| {
                !matches!(crate::query::constant(module, value), Some(ConstantKind::Undefined))
            }),
            _ => matches!(value, Value::Function(_)),
        };
        let mut work: smallvec::SmallVec<[Value; 4]> = smallvec::smallvec![root];
        while let Some(value) = work.pop() {
            if !holds_pointers(&value) || !self.escaped.insert(value) {
                continue;
            }
            match value {
                Value::Constant(constant) => work.extend_from_slice(parts(&module.constants[constant].kind)),
                Value::Global(global) => work.extend(module.globals[global].initializer),
                Value::Function(function) if self.follows_pointers => {
                    self.start_from_outside(function.index())
                }
                _ => {}
            }
        }
    }

    pub(super) fn start_from_outside(&mut self, context: usize) {
        self.start(context);
        self.contexts[context].result_escapes = true;
        self.escape(self.contexts[context].result);
    }
}
