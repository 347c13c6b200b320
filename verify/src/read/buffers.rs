//! Translates accesses through buffer resources.
//!
//! A resource has 48 bits of base and 14 of stride in its lower half, and the number of records and the flags
//! in its upper one. A fat pointer is an offset of 32 bits and then a resource. Swizzled addressing is not
//! modelled, as it is the same before and after a rewrite.

use super::body::{Body, NONE};
use super::llvm::{LLVMOpcode, Value};
use super::math;
use crate::observe::Ordering;
use crate::program::{Access, Op, Operand, Part, space};
use crate::scalar::{Kind, NOWHERE, Pure, mask};

const BASE_BITS: u8 = 48;
const STRIDE_BITS: u8 = 14;

/// The place of a lane's access in a buffer.
#[derive(Clone, Copy)]
pub struct Record {
    address: Operand,
    /// How many bytes from there on lie inside the buffer. It may be negative.
    room: Operand,
}

impl Body<'_, '_> {
    fn long(&mut self, kind: Kind, args: &[Operand]) -> Operand {
        self.compute(Pure::new(kind, 64, 64), args)
    }

    fn low_bits(&mut self, value: Operand, bits: u8) -> Operand {
        self.compute(Pure::new(Kind::Copy, 64, bits), &[value])
    }

    fn joined(&mut self, low: Operand, bits: u8, high: Operand) -> Operand {
        let (low, distance) = (self.low_bits(low, bits), self.number(bits.into()));
        let high = self.long(Kind::ShiftLeft, &[high, distance]);
        self.long(Kind::Or, &[low, high])
    }

    pub fn make_resource(&mut self, call: Value, args: &[Value]) -> Option<()> {
        let [base, stride, records, flags] = self.flatten(args)?[..] else { return None };
        let limit = self.number(u32::MAX.into());
        let records =
            self.long(math::intrinsic("umin", self.layout.part(args[2].ty())?)?.0, &[records, limit]);
        let resource = [self.joined(base, BASE_BITS, stride), self.joined(records, 32, flags)];
        let is_fat = call.ty().space() == Some(space::FAT);
        self.copy(call, &[NONE, resource[0], resource[1]][usize::from(!is_fat)..])
    }

    /// `getelementptr` moves only a fat pointer's offset, and a resource becomes one with the offset 0.
    pub fn fat_pointer(&mut self, value: Value, opcode: LLVMOpcode) -> Option<()> {
        let scalars = match (opcode, &self.operands(value.operand(0))?[..]) {
            (LLVMOpcode::LLVMAddrSpaceCast, &[low, high]) => [NONE, low, high],
            (LLVMOpcode::LLVMGetElementPtr, &[offset, low, high]) => {
                let moved = self.fresh(1);
                self.add_offsets(value, offset, 0, moved, 32)?;
                [Operand::Register(moved), low, high]
            }
            _ => return None,
        };
        self.copy(value, &scalars)
    }

    /// The place that a fat pointer points to.
    pub fn fat_record(&mut self, pointer: Value) -> Option<Record> {
        let [offset, low, high] = self.operands(pointer)?[..] else { return None };
        Some(self.record([low, high], None, offset, NONE))
    }

    /// A structured buffer checks the index, and a raw one the offset. Neither checks the scalar offset.
    fn record(
        &mut self,
        [low, high]: [Operand; 2],
        index: Option<Operand>,
        offset: Operand,
        scalar: Operand,
    ) -> Record {
        let (base, records) = (self.low_bits(low, BASE_BITS), self.low_bits(high, 32));
        let start = self.long(Kind::Add, &[base, scalar]);
        let address = self.long(Kind::Add, &[start, offset]);
        let Some(index) = index else {
            return Record { address, room: self.long(Kind::Sub, &[records, offset]) };
        };
        let (distance, all) = (self.number(BASE_BITS.into()), self.number(mask(32)));
        let stride = self.compute(Pure::new(Kind::ShiftRight, 64, STRIDE_BITS), &[low, distance]);
        let is_inside = self.compute(Pure::new(Kind::Less, 64, 1), &[index, records]);
        Record {
            address: self.long(Kind::Index, &[address, index, stride]),
            room: self.long(Kind::Select, &[is_inside, all, NONE]),
        }
    }

    /// `inside` if the first `bytes` of a record lie in the buffer, or else `outside`.
    fn if_inside(&mut self, record: Record, bytes: u64, inside: Operand, outside: Operand) -> Operand {
        let bytes = self.number(bytes);
        let fits = self.compute(Pure::new(Kind::LessOrEqualSigned, 64, 1), &[bytes, record.room]);
        self.long(Kind::Select, &[fits, inside, outside])
    }

    /// An access that does nothing unless the first `bytes` lie in the buffer.
    pub fn buffer_access(&mut self, record: Record, bytes: u64) -> Access {
        let nowhere = self.number(NOWHERE);
        Access::plain(self.if_inside(record, bytes, record.address, nowhere), space::BUFFER, 1)
    }

    /// Each scalar that lies past the end is 0.
    pub fn buffer_load(
        &mut self,
        record: Record,
        value: Value,
        ordering: Option<Ordering>,
        is_volatile: bool,
    ) -> Option<()> {
        let parts = self.stored_parts(value.ty())?;
        let from = Access { ordering, is_volatile, ..self.buffer_access(record, 1) };
        let loaded = self.fresh(parts.len() as u32);
        self.emit(Op::Load { from, to: loaded, parts: parts.clone().into() });
        let checked = |(part, register): (Part, u32)| {
            self.if_inside(record, part.offset + part.size() as u64, Operand::Register(register), NONE)
        };
        let scalars = Vec::from_iter(parts.into_iter().zip(loaded..).map(checked));
        self.copy(value, &scalars)
    }

    /// Each scalar that lies past the end is dropped.
    pub fn buffer_store(&mut self, record: Record, value: Value, ordering: Option<Ordering>) -> Option<()> {
        self.stored(value)?.into_iter().try_for_each(|(part, scalar)| {
            let offset = self.number(part.offset);
            let moved = Record { address: self.long(Kind::Add, &[record.address, offset]), ..record };
            let to = Access { ordering, ..self.buffer_access(moved, part.offset + part.size() as u64) };
            self.emit(Op::Store { to, values: [(Part { offset: 0, ..part }, scalar)].into() })
        })
    }

    /// A `raw`, `struct` or `s` buffer intrinsic, by its name after `llvm.amdgcn.`.
    pub fn buffer(&mut self, call: Value, name: &str, args: &[Value]) -> Option<()> {
        let (family, action) = name.split_once(".buffer.")?;
        let data = match action {
            "load" | "load.lds" => 0,
            "atomic.cmpswap" => 2,
            _ => 1,
        };
        let resource = match self.operands(*args.get(data)?)?[..] {
            [low, high] => [low, high],
            [a, b, c, d] => [self.joined(a, 32, b), self.joined(c, 32, d)],
            _ => return None,
        };
        let mut rest =
            self.flatten(args.get(if action == "load.lds" { 3 } else { data + 1 }..)?)?.into_iter();
        let index = if family.starts_with("struct") { Some(rest.next()?) } else { None };
        let (mut offset, scalar) = (rest.next()?, if family == "s" { NONE } else { rest.next()? });
        let immediate = if action == "load.lds" { rest.next()? } else { NONE };
        offset = self.compute(Pure::new(Kind::Add, 32, 32), &[offset, immediate]);
        let record = self.record(resource, index, offset, scalar);
        match action {
            "load" => {
                self.buffer_load(record, call, family.ends_with("atomic").then_some(Ordering::Relaxed), false)
            }
            "store" => self.buffer_store(record, args[0], None),
            "load.lds" => self.buffer_to_lds(record, args[1], args[2], immediate),
            _ => self.buffer_atomic(call, action.strip_prefix("atomic.")?, record, args),
        }
    }

    /// `load.to.lds` from a fat pointer.
    pub fn fat_to_lds(&mut self, args: &[Value]) -> Option<()> {
        let [offset, low, high] = self.operands(args[0])?[..] else { return None };
        let immediate = self.single(args[3])?;
        let offset = self.compute(Pure::new(Kind::Add, 32, 32), &[offset, immediate]);
        let record = self.record([low, high], None, offset, NONE);
        self.buffer_to_lds(record, args[1], args[2], immediate)
    }

    fn buffer_to_lds(&mut self, record: Record, to: Value, size: Value, immediate: Operand) -> Option<()> {
        let size = u8::try_from(size.number()?).ok()?;
        let from = self.buffer_access(record, size.into());
        self.direct_load(from, to, size, immediate, false)
    }

    fn buffer_atomic(&mut self, call: Value, name: &str, record: Record, args: &[Value]) -> Option<()> {
        let (part, to) = (self.layout.part(call.ty())?, self.result(call)?.start);
        let at = self.buffer_access(record, self.layout.size(call.ty()));
        let at = Access { ordering: Some(Ordering::Relaxed), ..at };
        if name != "cmpswap" {
            let (update, values) =
                (Pure::new(math::update(name, part)?, part.bits, part.bits), self.stored(args[0])?);
            return self.emit(Op::Update { at, to, update, values });
        }
        let (old, new, expected) = (self.fresh(2), self.single(args[0])?, self.single(args[1])?);
        self.emit(Op::CompareExchange { at, to: old, part, expected, new });
        self.copy(call, &[Operand::Register(old)])
    }
}
