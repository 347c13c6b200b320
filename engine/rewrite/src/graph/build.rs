//! Makes run-time values, in the e-graph or as finished terms.

use super::node::{Head, Node};
use super::state::{Graph, State};
use crate::input::{MAX_RAW_BITS, raw_bits};
use egg::Id;
use lds_model::TypeId;
use lds_model::ir::Op;
use lds_model::types::Types;
use std::cmp::Ordering;

pub trait Build {
    fn types(&mut self) -> &mut Types;
    fn type_of(&self, value: Id) -> TypeId;
    fn make(&mut self, node: Node) -> Id;

    /// An integer, cut to the width of `ty`.
    fn integer(&mut self, value: i64, ty: TypeId) -> Id {
        let unused = 64 - self.types().bits(ty).unwrap_or(64).min(64);
        self.make(Node::new(Head::Int(value << unused >> unused), ty, []))
    }

    fn unary(&mut self, op: Op, value: Id, ty: TypeId) -> Id {
        if self.type_of(value) == ty { value } else { self.make(Node::new(Head::Pure(op), ty, [value])) }
    }

    fn binary(&mut self, op: Op, left: Id, right: Id) -> Id {
        self.make(Node::new(Head::Pure(op), self.type_of(left), [left, right]))
    }

    fn with_constant(&mut self, op: Op, left: Id, right: i64) -> Id {
        let right = self.integer(right, self.type_of(left));
        self.binary(op, left, right)
    }

    /// An integer at the width of `ty`.
    fn resized(&mut self, value: Id, ty: TypeId, widen: Op) -> Id {
        let from = self.type_of(value);
        let types = self.types();
        let op = if types.bits(from).cmp(&types.bits(ty)) == Ordering::Less { widen } else { Op::Trunc };
        self.unary(op, value, ty)
    }

    /// The integer type as wide as a pointer.
    fn offset_type(&mut self, pointer: TypeId) -> TypeId {
        let bits = self.types()[pointer].store_size as u32 * 8;
        self.types().int(bits)
    }

    /// `index * stride` as an integer of type `ty`.
    fn scaled(&mut self, index: Id, stride: i64, ty: TypeId) -> Id {
        let index = self.resized(index, ty, Op::SExt);
        if stride == 1 { index } else { self.with_constant(Op::Mul, index, stride) }
    }

    /// The integer type with the bytes of `ty`, if a value of that is nothing but those bytes.
    fn raw_type(&mut self, ty: TypeId) -> Option<TypeId> {
        raw_bits(self.types(), ty).map(|bits| self.types().int(bits))
    }

    fn frozen(&mut self, value: Id) -> Id {
        self.make(Node::new(Head::Pure(Op::Freeze), self.type_of(value), [value]))
    }

    fn raw(&mut self, value: Id) -> Option<Id> {
        let ty = self.type_of(value);
        let (raw, is_pointer) = (self.raw_type(ty)?, self.types().space(ty).is_some());
        // In an integer, one element that is poison would spoil the others.
        let value = if self.types().elements(ty).is_some() { self.frozen(value) } else { value };
        Some(self.unary(if is_pointer { Op::PtrToInt } else { Op::BitCast }, value, raw))
    }

    /// The value of type `ty` that starts `at` bytes into `value`.
    fn part(&mut self, value: Id, at: u64, ty: TypeId) -> Option<Id> {
        let (whole, raw) = (self.raw(value)?, self.raw_type(ty)?);
        let whole_type = self.type_of(whole);
        let types = self.types();
        (at.checked_add(types[raw].store_size)? <= types[whole_type].store_size).then_some(())?;
        let cast = if types.space(ty).is_some() { Op::IntToPtr } else { Op::BitCast };
        let shifted = if at == 0 { whole } else { self.with_constant(Op::LShr, whole, at as i64 * 8) };
        let low = self.unary(Op::Trunc, shifted, raw);
        Some(self.unary(cast, low, ty))
    }

    /// One integer with the bytes of all `values`, the first lowest.
    fn joined(&mut self, values: &[Id]) -> Option<Id> {
        let mut pieces = Vec::new();
        let mut bits = 0;
        for &value in values {
            let raw = self.raw(value)?;
            let ty = self.type_of(raw);
            pieces.push((self.frozen(raw), bits));
            bits = Some(bits + self.types().bits(ty)?).filter(|&bits| bits <= MAX_RAW_BITS)?;
        }
        let ty = self.types().int(bits.max(1));
        let mut whole = None;
        for (piece, at) in pieces {
            let wide = self.unary(Op::ZExt, piece, ty);
            let shifted = if at == 0 { wide } else { self.with_constant(Op::Shl, wide, at.into()) };
            whole = Some(whole.map_or(shifted, |low| self.binary(Op::Or, low, shifted)));
        }
        whole
    }
}

impl Build for Graph<'_> {
    fn types(&mut self) -> &mut Types {
        &mut self.analysis.types
    }

    fn type_of(&self, class: Id) -> TypeId {
        self[class].data
    }

    fn make(&mut self, node: Node) -> Id {
        self.add(node)
    }
}

impl Build for State<'_> {
    fn types(&mut self) -> &mut Types {
        &mut self.types
    }

    fn type_of(&self, term: Id) -> TypeId {
        self.term(term).ty
    }

    fn make(&mut self, node: Node) -> Id {
        Id::from(self.terms.insert_full(node).0)
    }
}
