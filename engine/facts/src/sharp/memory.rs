//! The contents of allocas and constant tables. A load sees every store, whatever their order.

use super::aggregates::fields;
use super::cells::{Cell, Content, Object, moved};
use super::context::Place;
use super::sets::{Atom, Set};
use super::state::Analysis;
use crate::query::space_of;
use lds_model::TypeId;
use lds_model::ir::{Detail, Operation, Value};
use lds_model::types::space;

/// An alloca with more cells than this escapes.
const MAX_CELLS: usize = 256;

impl Analysis<'_, '_> {
    pub(super) fn alloca(&mut self, place: Place) -> Set {
        let object = *self.allocas.entry(place).or_insert_with(|| {
            self.objects.push(Object::default());
            self.objects.len() - 1
        });
        self.sets.one(Atom::Memory(object, Some(0)))
    }

    pub(super) fn load(&mut self, place: Place, load: &Operation, pointer: Set) -> Set {
        let Detail::Memory { ty, volatile, .. } = load.detail else { return self.lose(&[pointer]) };
        if volatile || pointer == Set::UNKNOWN {
            return self.lose(&[pointer]);
        }
        let pointer = self.without_null(place, load.operands[0], pointer);
        let set = match fields(&self.facts.module.types, ty) {
            Some(fields) => {
                self.aggregate(&fields, |this, start, ty| this.load_at(place, pointer, start, ty))
            }
            None => self.load_at(place, pointer, 0, ty),
        };
        if set == Set::EMPTY {
            self.undefined.push(place);
        }
        set
    }

    /// The values of type `ty` that lie `start` bytes after `pointer`.
    fn load_at(&mut self, place: Place, pointer: Set, start: u64, ty: TypeId) -> Set {
        let mut found = Vec::new();
        for &atom in self.sets.atoms(pointer).iter() {
            let Atom::Memory(object, offset) = atom else {
                found.push(Set::UNKNOWN);
                continue;
            };
            let wanted = Cell::scalar(&self.facts.module.types, offset, start, ty);
            for (cell, set) in self.read(place, object, wanted) {
                let set = self.interpret(cell, set, wanted, ty);
                found.push(set);
            }
        }
        self.sets.join(&found)
    }

    /// The values of `pointer` that `place` may dereference. A zeroed object has a null vtable at first.
    pub(super) fn without_null(&mut self, place: Place, pointer: Value, set: Set) -> Set {
        let atoms = self.sets.atoms(set);
        let is_invalid = matches!(
            space_of(self.facts.module, pointer),
            Some(space::FLAT | space::GLOBAL | space::CONSTANT)
        );
        if !is_invalid || !atoms.contains(&Atom::Int(0)) {
            return set;
        }
        self.undefined.push(place);
        self.sets.of(atoms.iter().copied().filter(|&atom| atom != Atom::Int(0)).collect())
    }

    /// What a load of `ty` from `wanted` gets out of an overlapping cell.
    fn interpret(&mut self, cell: Cell, set: Set, wanted: Cell, ty: TypeId) -> Set {
        let types = &self.facts.module.types;
        let is_pointer = types.space(ty).is_some();
        let is_inside = cell.start <= wanted.start && wanted.end <= cell.end;
        match cell.content {
            Content::Scalar(_) if cell == wanted => set,
            // Bytes from two pointers make no pointer, but bytes from two integers make an integer.
            Content::Scalar(held) | Content::Scattered(held) if is_pointer && held == ty => set,
            Content::Zeros if is_pointer || is_inside && types.bits(ty).is_some_and(|bits| bits <= 64) => {
                self.sets.one(Atom::Int(0))
            }
            _ => self.lose(&[set]),
        }
    }

    /// The cells of `object` that overlap `wanted`. `place` is evaluated again when the object changes.
    fn read(&mut self, place: Place, object: usize, wanted: Cell) -> Vec<(Cell, Set)> {
        match self.objects[object] {
            Object { is_escaped: true, .. } => {
                return vec![(Cell { content: Content::Bytes, ..wanted }, Set::UNKNOWN)];
            }
            Object { table: Some(global), widest: 0, .. } => {
                self.initial_cells(global)
                    .into_iter()
                    .for_each(|(cell, set)| self.objects[object].set(cell, set));
            }
            Object { table: None, .. } if self.memory_readers.insert((object, place)) => {
                self.objects[object].readers.push(place);
            }
            _ => {}
        }
        let Object { cells, widest, .. } = &self.objects[object];
        let bound = |start| Cell { start, end: i64::MIN, content: Content::Zeros };
        let near = cells.range(bound(wanted.start - widest)..bound(wanted.end)).inspect(|_| self.steps += 1);
        near.filter(|(cell, _)| cell.end > wanted.start).map(|(&cell, &set)| (cell, set)).collect()
    }

    pub(super) fn store(&mut self, store: &Operation, value: Set, pointer: Set) -> Set {
        let Detail::Memory { ty, .. } = store.detail else { return self.lose(&[value, pointer]) };
        let types = &self.facts.module.types;
        let Some(fields) = fields(types, ty).filter(|_| value != Set::UNKNOWN) else {
            return self.write(pointer, value, |offset| Cell::scalar(types, offset, 0, ty));
        };
        for (start, ty) in fields {
            let field = self.sets.field(value, start);
            self.write(pointer, field, |offset| Cell::scalar(types, offset, start, ty));
        }
        Set::UNKNOWN
    }

    /// Evaluates `memset`.
    pub(super) fn fill(&mut self, pointer: Set, byte: Set, size: Option<u64>) -> Set {
        let content = if *self.sets.atoms(byte) == [Atom::Int(0)] { Content::Zeros } else { Content::Bytes };
        self.write(pointer, Set::UNKNOWN, |offset| Cell::at(offset, size, content))
    }

    /// Evaluates `memcpy` and `memmove`.
    pub(super) fn copy(&mut self, place: Place, to: Set, from: Set, size: Option<u64>) -> Set {
        for &atom in self.sets.atoms(from).iter() {
            let Atom::Memory(object, source) = atom else {
                self.write(to, Set::UNKNOWN, |offset| Cell::at(offset, size, Content::Bytes));
                continue;
            };
            let window = Cell::at(source, size, Content::Bytes);
            for (cell, set) in self.read(place, object, window) {
                let (start, end) = (cell.start.max(window.start), cell.end.min(window.end));
                let is_cut =
                    matches!(cell.content, Content::Scalar(_)) && (start, end) != (cell.start, cell.end);
                let content = if is_cut { Content::Bytes } else { cell.content };
                let distance = source.and(size).map(|_| start - window.start);
                self.write(to, set, |offset| {
                    Cell::at(moved(offset, distance), Some((end - start) as u64), content)
                });
            }
        }
        Set::UNKNOWN
    }

    /// Adds `value` to the cell that `cell` makes of each offset in `pointer`.
    fn write(&mut self, pointer: Set, value: Set, cell: impl Fn(Option<i64>) -> Cell) -> Set {
        if !self.sets.has_pointer(pointer) {
            return self.lose(&[value]);
        }
        for &atom in self.sets.atoms(pointer).iter() {
            self.steps += 1;
            match atom {
                Atom::Memory(object, offset)
                    if self.objects[object].table.is_none() && !self.objects[object].is_escaped =>
                {
                    let cell = cell(offset);
                    let old = self.objects[object].cells.get(&cell).copied().unwrap_or(Set::EMPTY);
                    let new = self.sets.join(&[old, value]);
                    if new != old {
                        self.objects[object].set(cell, new);
                        self.wake_readers(object);
                    }
                    if self.objects[object].cells.len() > MAX_CELLS {
                        self.escape(pointer);
                    }
                }
                _ => self.escape(value),
            }
        }
        Set::UNKNOWN
    }

    fn wake_readers(&mut self, object: usize) {
        self.steps += self.objects[object].readers.len();
        self.objects[object].readers.clone().into_iter().for_each(|reader| self.enqueue(reader));
    }

    /// Hands the pointers in `set`, and all that they lead to, to unknown code.
    pub(super) fn escape(&mut self, set: Set) {
        if !self.sets.has_pointer(set) {
            return;
        }
        let mut work = vec![set];
        while let Some(set) = work.pop() {
            for &atom in self.sets.atoms(set).iter() {
                self.steps += 1;
                match atom {
                    Atom::Function(function) => self.escape_constant(Value::Function(function)),
                    Atom::Memory(object, _) => match self.objects[object] {
                        Object { table: Some(global), .. } => self.escape_constant(Value::Global(global)),
                        Object { is_escaped: false, .. } => {
                            self.objects[object].is_escaped = true;
                            work.extend(std::mem::take(&mut self.objects[object].cells).into_values());
                            self.wake_readers(object);
                        }
                        _ => {}
                    },
                    Atom::Unknown | Atom::Int(_) | Atom::Field(..) => {}
                }
            }
        }
    }
}
