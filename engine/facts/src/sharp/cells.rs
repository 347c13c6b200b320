//! Memory as cells, each with the values that were stored to it.

use super::context::Place;
use super::sets::Set;
use lds_model::types::Types;
use lds_model::{GlobalId, TypeId};
use std::collections::BTreeMap;

/// Offsets are known up to this far from an object's start, so that none wraps in 32 bits.
const MAX_OFFSET: i64 = 1 << 30;

/// How a cell's bytes are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Content {
    Zeros,
    /// One value of this type, which fills the cell.
    Scalar(TypeId),
    /// Values of this type, anywhere in the cell.
    Scattered(TypeId),
    /// Anything.
    Bytes,
}

/// A range of bytes that something was stored to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cell {
    pub start: i64,
    pub end: i64,
    pub content: Content,
}

/// An alloca in one context, or a table.
#[derive(Default)]
pub(super) struct Object {
    pub table: Option<GlobalId>,
    pub cells: BTreeMap<Cell, Set>,
    /// The size of the largest cell.
    pub widest: i64,
    pub readers: Vec<Place>,
    /// Unknown code may write it. Never so for a table.
    pub is_escaped: bool,
}

impl Cell {
    pub fn new(start: i64, size: u64, content: Content) -> Self {
        Self {
            start: start.min(MAX_OFFSET),
            end: start.saturating_add_unsigned(size).min(2 * MAX_OFFSET),
            content,
        }
    }

    /// The cell of a value of type `ty` that lies `start` bytes after `offset`.
    pub fn scalar(types: &Types, offset: Option<i64>, start: u64, ty: TypeId) -> Self {
        Self::at(moved(offset, start.try_into().ok()), Some(types[ty].store_size), Content::Scalar(ty))
    }

    /// The cell of an access, which covers the whole object unless its place is known.
    pub fn at(offset: Option<i64>, size: Option<u64>, content: Content) -> Self {
        match (offset.zip(size), content) {
            (Some((offset, size)), _) => Self::new(offset, size, content),
            (None, Content::Scalar(ty) | Content::Scattered(ty)) => {
                Self::new(0, u64::MAX, Content::Scattered(ty))
            }
            (None, _) => Self::new(0, u64::MAX, Content::Bytes),
        }
    }
}

impl Object {
    pub fn table(global: GlobalId) -> Self {
        Self { table: Some(global), ..Self::default() }
    }

    pub fn set(&mut self, cell: Cell, set: Set) {
        self.widest = self.widest.max(cell.end - cell.start);
        self.cells.insert(cell, set);
    }
}

/// An offset after a move, if both are known.
pub(super) fn moved(offset: Option<i64>, distance: Option<i64>) -> Option<i64> {
    offset?.checked_add(distance?).filter(|offset| (0..MAX_OFFSET).contains(offset))
}
