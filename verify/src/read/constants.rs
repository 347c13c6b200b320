//! Translates constants and initialisers, without recursion.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::llvm::{LLVMOpcode, LLVMValueKind::*, Layout, Value};
use super::types::operator;
use crate::program::{Class, Constant, ConstantId, Contents, Part, space};
use crate::scalar::{Kind, Pure, mask};

/// The constant 0, which also stands for an operand that an operation lacks.
pub const ZERO: ConstantId = 0;

pub struct Constants<'a> {
    pub layout: &'a Layout,
    pub all: Vec<Constant>,
    /// The scalars of each constant seen so far, or `None` if it cannot be translated.
    known: FxHashMap<Value, Option<Rc<[ConstantId]>>>,
    numbers: FxHashMap<u64, ConstantId>,
}

impl<'a> Constants<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        let numbers = FxHashMap::from_iter([(0, ZERO)]);
        Constants { layout, all: vec![Constant::Bits(0)], known: FxHashMap::default(), numbers }
    }

    pub fn add(&mut self, constant: Constant) -> ConstantId {
        self.all.push(constant);
        self.all.len() as ConstantId - 1
    }

    pub fn define(&mut self, symbol: Value, constant: Constant) {
        let id = self.add(constant);
        self.known.insert(symbol, Some([id].into()));
    }

    pub fn number(&mut self, bits: u64) -> ConstantId {
        *self.numbers.entry(bits).or_insert_with(|| {
            self.all.push(Constant::Bits(bits));
            self.all.len() as ConstantId - 1
        })
    }

    pub fn scalars(&mut self, constant: Value) -> Option<Rc<[ConstantId]>> {
        let mut work = vec![(constant, false)];
        while let Some((value, inputs_done)) = work.pop() {
            if inputs_done {
                let scalars = self.translate(value).map(Rc::from);
                self.known.insert(value, scalars);
            } else if let Entry::Vacant(entry) = self.known.entry(value) {
                entry.insert(None);
                work.push((value, true));
                work.extend(self.inputs(value).into_iter().map(|input| (input, false)));
            }
        }
        self.known[&constant].clone()
    }

    fn inputs(&self, value: Value) -> Vec<Value> {
        match (value.kind(), value.ty().member_count()) {
            (LLVMConstantExprValueKind, _) => value.operands(),
            (LLVMGlobalAliasValueKind, _) => vec![value.aliasee()],
            (_, Some(count)) if self.layout.parts(value.ty()).is_some() => {
                (0..count as u32).filter_map(|index| value.element(index)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn translate(&mut self, value: Value) -> Option<Vec<ConstantId>> {
        let parts = self.layout.parts(value.ty())?;
        if let Some(opcode) = value.opcode() {
            return Some(vec![self.expression(value, opcode, &parts)?]);
        }
        if value.kind() == LLVMGlobalAliasValueKind || value.ty().member_count().is_some() {
            let members: Option<Vec<_>> =
                self.inputs(value).iter().map(|input| self.known[input].clone()).collect();
            return Some(members?.concat());
        }
        let scalar = |(index, part): (usize, &Part)| match value.kind() {
            _ if value.is_undefined() => Some(self.add(Constant::Undefined { bits: part.bits })),
            LLVMConstantPointerNullValueKind if part.class == Class::Pointer(space::LDS) => {
                Some(self.add(Constant::Expression(Pure::new(Kind::Address, 32, 32), [ZERO; 3])))
            }
            _ if value.is_zero() => Some(ZERO),
            _ => Some(self.number(value.number()?.checked_shr(64 * index as u32)? as u64 & mask(part.bits))),
        };
        parts.iter().enumerate().map(scalar).collect()
    }

    fn single(&self, value: Value) -> Option<ConstantId> {
        match self.known[&value].as_deref()? {
            &[id] => Some(id),
            _ => None,
        }
    }

    fn expression(&mut self, value: Value, opcode: LLVMOpcode, parts: &[Part]) -> Option<ConstantId> {
        let &[to] = parts else { return None };
        let operands = value.operands();
        let mut result = self.single(operands[0])?;
        if opcode != LLVMOpcode::LLVMGetElementPtr {
            let pure = operator(opcode, self.layout.part(operands[0].ty())?, to)?;
            let second = operands.get(1).map_or(Some(ZERO), |&second| self.single(second))?;
            return Some(self.add(Constant::Expression(pure, [result, second, ZERO])));
        }
        let offsets = self.layout.offsets(value)?;
        for (index, stride) in offsets.scaled {
            let pure = Pure::new(Kind::Index, self.layout.part(index.ty())?.bits, to.bits);
            let args = [result, self.single(index)?, self.number(stride)];
            result = self.add(Constant::Expression(pure, args));
        }
        let args = [result, self.number(offsets.constant), ZERO];
        Some(self.add(Constant::Expression(Pure::new(Kind::Add, to.bits, to.bits), args)))
    }

    pub fn contents(&mut self, variable: Value) -> Contents {
        match variable.initializer() {
            Some(initializer) if initializer.is_undefined() => Contents::Undefined,
            Some(initializer) => self.pieces(initializer).map_or(Contents::External, Contents::Defined),
            None => Contents::External,
        }
    }

    fn pieces(&mut self, initializer: Value) -> Option<Vec<(Part, ConstantId)>> {
        let mut pieces = Vec::new();
        let mut work = vec![(initializer, 0)];
        while let Some((value, offset)) = work.pop() {
            if value.is_zero() {
                continue;
            }
            if let Some(count) = value.ty().member_count() {
                for index in (0..if value.is_undefined() { 0 } else { count }).rev() {
                    work.push((
                        value.element(index as u32)?,
                        offset + self.layout.member(value.ty(), index).1,
                    ));
                }
                continue;
            }
            let parts = self.layout.parts(value.ty())?.into_iter();
            let placed = parts.map(|part| Part { offset: offset + part.offset, ..part });
            pieces.extend(placed.zip(self.scalars(value)?.iter().copied()));
        }
        Some(pieces)
    }
}
