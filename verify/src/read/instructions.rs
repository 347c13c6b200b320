//! Translates instructions into operations on scalars. `None` means that the instruction is not known.

use std::ops::Range;

use super::body::{Body, NONE};
use super::llvm::{LLVMAtomicRMWBinOp::*, LLVMIntPredicate::*, LLVMOpcode, LLVMOpcode::*, LLVMTypeKind};
use super::llvm::{LLVMIntPredicate, Type, Value};
use super::types::operator;
use super::{math, sync};
use crate::float::FloatOp;
use crate::program::{Access, Constant, Op, Operand, Part, space};
use crate::scalar::{Kind, Pure};

impl Body<'_, '_> {
    pub fn instruction(&mut self, value: Value, opcode: LLVMOpcode) -> Option<()> {
        let operands = value.operands();
        match opcode {
            LLVMPHI => Some(()),
            LLVMFence => self.fence(value),
            LLVMUnreachable => self.emit(Op::Trap),
            LLVMRet => {
                let scalars = operands.first().map_or(Some(Vec::new()), |&result| self.operands(result))?;
                self.emit(Op::Return(scalars.into()))
            }
            LLVMCall => self.call(value),
            LLVMAlloca => {
                let (to, count) = (self.result(value)?.start, self.single(operands[0])?);
                self.emit(Op::Alloca { to, size: self.layout.size(value.allocated_type()), count })
            }
            LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg => self.memory(value, opcode, &operands),
            LLVMGetElementPtr | LLVMAddrSpaceCast if value.ty().space() == Some(space::FAT) => {
                self.fat_pointer(value, opcode)
            }
            LLVMGetElementPtr => self.element_pointer(value),
            LLVMICmp if !operands[0].ty().is_wide_integer() => {
                let (mut pure, args) = self.comparison(value.int_predicate(), operands[0], operands[1])?;
                pure.has_promise = value.has_same_sign();
                self.each(value, pure, &args)
            }
            LLVMFCmp => {
                let from = self.layout.part(operands[0].ty())?;
                let kind = Kind::Float(FloatOp::Compare(value.float_predicate()), from.format()?);
                self.each(value, Pure::new(kind, from.bits, 1), &operands)
            }
            LLVMSelect => self.select(value, &operands),
            LLVMFreeze => self.each(value, Pure::new(Kind::Freeze, 64, 64), &operands),
            LLVMBitCast => self.repack(value, 0),
            LLVMExtractValue | LLVMInsertValue => self.member(value, &operands),
            LLVMExtractElement | LLVMInsertElement => self.element(value, &operands),
            LLVMShuffleVector => self.shuffle(value, &operands),
            _ if value.ty().is_wide_integer() || operands.first()?.ty().is_wide_integer() => {
                self.wide(value, opcode)
            }
            _ => {
                let mut pure =
                    operator(opcode, self.layout.part(operands[0].ty())?, self.layout.part(value.ty())?)?;
                match opcode {
                    LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMTrunc => {
                        (pure.no_signed_wrap, pure.no_unsigned_wrap) = (value.has_nsw(), value.has_nuw());
                    }
                    LLVMLShr | LLVMAShr | LLVMUDiv | LLVMSDiv => pure.has_promise = value.is_exact(),
                    LLVMOr => pure.has_promise = value.is_disjoint(),
                    LLVMZExt | LLVMUIToFP => pure.has_promise = value.has_nneg(),
                    LLVMAddrSpaceCast => self.derive(value, operands[0]),
                    _ => {}
                }
                self.each(value, pure, &operands)
            }
        }
    }

    /// Applies `pure` to each scalar of the arguments. An argument with one scalar serves for all.
    pub fn each(&mut self, value: Value, pure: Pure, args: &[Value]) -> Option<()> {
        let registers = self.result(value)?;
        self.each_into(registers, pure, args)
    }

    pub fn each_into(&mut self, registers: Range<u32>, pure: Pure, args: &[Value]) -> Option<()> {
        let args: Vec<_> = args.iter().map(|&arg| self.operands(arg)).collect::<Option<_>>()?;
        args.iter().all(|arg| arg.len() == 1 || arg.len() == registers.len()).then_some(())?;
        registers.enumerate().try_for_each(|(index, to)| {
            let args: Vec<_> = args.iter().map(|arg| arg[index % arg.len()]).collect();
            self.assign(to, pure, &args)
        })
    }

    /// Each condition picks as many scalars as an element has.
    fn select(&mut self, value: Value, operands: &[Value]) -> Option<()> {
        let [conditions, first, second] = [0, 1, 2].map(|index| self.operands(operands[index]));
        let (conditions, first, second) = (conditions?, first?, second?);
        self.result(value)?.enumerate().try_for_each(|(index, to)| {
            let args = [conditions[index * conditions.len() / first.len()], first[index], second[index]];
            self.assign(to, Pure::new(Kind::Select, 1, 64), &args)
        })
    }

    pub fn comparison(&self, predicate: LLVMIntPredicate, a: Value, b: Value) -> Option<(Pure, [Value; 2])> {
        let kind = match predicate {
            LLVMIntEQ => Kind::Equal,
            LLVMIntNE => Kind::NotEqual,
            LLVMIntULT | LLVMIntUGT => Kind::Less,
            LLVMIntULE | LLVMIntUGE => Kind::LessOrEqual,
            LLVMIntSLT | LLVMIntSGT => Kind::LessSigned,
            LLVMIntSLE | LLVMIntSGE => Kind::LessOrEqualSigned,
        };
        let swapped = matches!(predicate, LLVMIntUGT | LLVMIntUGE | LLVMIntSGT | LLVMIntSGE);
        Some((Pure::new(kind, self.layout.part(a.ty())?.bits, 1), if swapped { [b, a] } else { [a, b] }))
    }

    /// The parts of a type in memory. Vectors of elements that are not whole bytes are not known.
    pub fn stored_parts(&self, ty: Type) -> Option<Vec<Part>> {
        let is_vector = ty.kind() == LLVMTypeKind::LLVMVectorTypeKind;
        let is_whole = |part: &Part| part.bits >= 8 && part.bits.is_power_of_two();
        self.layout.parts(ty).filter(|parts| !is_vector || parts.iter().all(is_whole))
    }

    pub fn stored(&mut self, value: Value) -> Option<Box<[(Part, Operand)]>> {
        Some(self.stored_parts(value.ty())?.into_iter().zip(self.operands(value)?).collect())
    }

    fn memory(&mut self, value: Value, opcode: LLVMOpcode, operands: &[Value]) -> Option<()> {
        let pointer = operands[usize::from(opcode == LLVMStore)];
        let (is_volatile, ordering) = (value.is_volatile(), sync::ordering(value));
        let at = if pointer.ty().space() == Some(space::FAT) {
            let record = self.fat_record(pointer)?;
            match opcode {
                LLVMLoad => return self.buffer_load(record, value, ordering, is_volatile),
                LLVMStore => return self.buffer_store(record, operands[0], ordering),
                _ => self.buffer_access(record, self.layout.size(operands[1].ty())),
            }
        } else {
            self.access(pointer, value.alignment())?
        };
        let at = Access { is_volatile, ordering, ..at };
        let to = self.result(value)?.start;
        let op = match opcode {
            LLVMLoad => Op::Load { from: at, to, parts: self.stored_parts(value.ty())?.into() },
            LLVMStore => Op::Store { to: at, values: self.stored(operands[0])? },
            LLVMAtomicRMW => {
                Op::Update { at, to, update: self.update(value)?, values: self.stored(operands[1])? }
            }
            _ => {
                let part = self.layout.part(operands[1].ty())?;
                Op::CompareExchange {
                    at,
                    to,
                    part,
                    expected: self.single(operands[1])?,
                    new: self.single(operands[2])?,
                }
            }
        };
        self.emit(op)
    }

    fn update(&self, atomic: Value) -> Option<Pure> {
        let name = match atomic.update() {
            LLVMAtomicRMWBinOpXchg => "swap",
            LLVMAtomicRMWBinOpAdd => "add",
            LLVMAtomicRMWBinOpSub => "sub",
            LLVMAtomicRMWBinOpAnd => "and",
            LLVMAtomicRMWBinOpOr => "or",
            LLVMAtomicRMWBinOpXor => "xor",
            LLVMAtomicRMWBinOpNand => "nand",
            LLVMAtomicRMWBinOpMax => "smax",
            LLVMAtomicRMWBinOpMin => "smin",
            LLVMAtomicRMWBinOpUMax => "umax",
            LLVMAtomicRMWBinOpUMin => "umin",
            LLVMAtomicRMWBinOpFAdd => "fadd",
            LLVMAtomicRMWBinOpFSub => "fsub",
            LLVMAtomicRMWBinOpFMax => "fmax",
            LLVMAtomicRMWBinOpFMin => "fmin",
            LLVMAtomicRMWBinOpFMaximum => "maximum",
            LLVMAtomicRMWBinOpFMinimum => "minimum",
            LLVMAtomicRMWBinOpUIncWrap => "inc",
            LLVMAtomicRMWBinOpUDecWrap => "dec",
            LLVMAtomicRMWBinOpUSubCond => "cond.sub.u32",
            LLVMAtomicRMWBinOpUSubSat => "sub.clamp.u32",
        };
        let part = self.layout.part(atomic.ty())?;
        Some(Pure::new(math::update(name, part)?, part.bits, part.bits))
    }

    fn element_pointer(&mut self, gep: Value) -> Option<()> {
        self.derive(gep, gep.operand(0));
        let (bits, bases) = (self.layout.part(gep.ty())?.bits, self.operands(gep.operand(0))?);
        let mut elements = self.result(gep)?.enumerate();
        elements.try_for_each(|(element, to)| {
            self.add_offsets(gep, bases[element % bases.len()], element, to, bits)
        })
    }

    /// Computes one element of a `getelementptr`.
    pub fn add_offsets(
        &mut self,
        gep: Value,
        mut sum: Operand,
        element: usize,
        to: u32,
        bits: u8,
    ) -> Option<()> {
        let offsets = self.layout.offsets(gep)?;
        for &(index, stride) in &offsets.scaled {
            let mut pure = Pure::new(Kind::Index, self.layout.part(index.ty())?.bits, bits);
            pure.no_unsigned_wrap = gep.has_pointer_nuw();
            let (indices, stride) = (self.operands(index)?, self.number(stride));
            self.assign(to, pure, &[sum, indices[element % indices.len()], stride]);
            sum = Operand::Register(to);
        }
        if offsets.constant != 0 || offsets.scaled.is_empty() {
            let constant = self.number(offsets.constant);
            self.assign(to, Pure::new(Kind::Add, bits, bits), &[sum, constant]);
        }
        Some(())
    }

    /// `extractvalue` and `insertvalue`.
    fn member(&mut self, value: Value, operands: &[Value]) -> Option<()> {
        let mut scalars = self.operands(operands[0])?;
        let (mut ty, mut first) = (operands[0].ty(), 0);
        for index in value.indices().into_iter().map(u64::from) {
            for earlier in 0..index {
                first += self.layout.parts(self.layout.member(ty, earlier).0)?.len();
            }
            ty = self.layout.member(ty, index).0;
        }
        let member = first..first + self.layout.parts(ty)?.len();
        let Some(&inserted) = operands.get(1) else { return self.copy(value, &scalars[member]) };
        scalars.splice(member, self.operands(inserted)?);
        self.copy(value, &scalars)
    }

    /// An undefined element of this vector type. A wide integer has several scalars.
    fn undefined_element(&mut self, vector: Type) -> Option<Vec<Operand>> {
        Some(self.layout.parts(vector.scalar())?.into_iter().map(|part| self.undefined(part.bits)).collect())
    }

    /// `extractelement` and `insertelement`.
    fn element(&mut self, value: Value, operands: &[Value]) -> Option<()> {
        let (mut scalars, index) = (self.operands(operands[0])?, operands[operands.len() - 1]);
        let inserted = if operands.len() == 3 { Some(self.operands(operands[1])?) } else { None };
        let mut extracted = self.undefined_element(operands[0].ty())?;
        let count = extracted.len();
        for (number, scalar) in scalars.iter_mut().enumerate() {
            let position = (number / count) as u64;
            let (chosen, result) = match &inserted {
                Some(inserted) => (inserted[number % count], scalar),
                None => (*scalar, &mut extracted[number % count]),
            };
            if let Some(number) = index.number() {
                *result = if number == position.into() { chosen } else { *result };
                continue;
            }
            let args = [self.single(index)?, self.number(position)];
            let is_here = self.compute(Pure::new(Kind::Equal, 64, 1), &args);
            *result = self.compute(Pure::new(Kind::Select, 1, 64), &[is_here, chosen, *result]);
        }
        self.copy(value, if inserted.is_some() { &scalars } else { &extracted })
    }

    fn shuffle(&mut self, value: Value, operands: &[Value]) -> Option<()> {
        let (both, undefined) = (self.flatten(&operands[..2])?, self.undefined_element(value.ty())?);
        let pick = |index| match usize::try_from(value.shuffle_index(index)) {
            Ok(from) => &both[from * undefined.len()..][..undefined.len()],
            Err(_) => &undefined[..],
        };
        self.copy(value, &Vec::from_iter((0..value.ty().vector_length()).flat_map(pick).copied()))
    }

    fn undefined(&mut self, bits: u8) -> Operand {
        let id = self.constants.add(Constant::Undefined { bits });
        self.constant(id)
    }

    /// Fills the result with the bits of the first operand from bit `start` on, and zeros beyond them.
    pub fn repack(&mut self, value: Value, mut start: i64) -> Option<()> {
        let source = value.operand(0);
        let pieces: Vec<_> =
            self.layout.parts(source.ty())?.into_iter().zip(self.operands(source)?).collect();
        let mut scalars = Vec::new();
        for part in self.layout.parts(value.ty())? {
            let pure = |kind| Pure::new(kind, 64, part.bits);
            let (mut packed, mut position) = (None, -start);
            for &(piece, scalar) in &pieces {
                if position < part.bits.into() && position + i64::from(piece.bits) > 0 {
                    let kind = if position < 0 { Kind::ShiftRight } else { Kind::ShiftLeft };
                    let distance = self.number(position.unsigned_abs());
                    let moved = self.compute(pure(kind), &[scalar, distance]);
                    packed = Some(packed.map_or(moved, |low| self.compute(pure(Kind::Or), &[low, moved])));
                }
                position += i64::from(piece.bits);
            }
            scalars.push(packed.unwrap_or(NONE));
            start += i64::from(part.bits);
        }
        self.copy(value, &scalars)
    }
}
