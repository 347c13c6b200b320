//! Translates instructions into operations on scalars. `None` means that the instruction is not known.

use std::ops::Range;

use super::body::{Body, NONE};
use super::llvm::{LLVMAtomicRMWBinOp::*, LLVMIntPredicate::*, LLVMOpcode, LLVMOpcode::*, LLVMTypeKind};
use super::llvm::{LLVMIntPredicate, Type, Value};
use super::math;
use super::types::operator;
use crate::float::FloatOp;
use crate::program::{Constant, Op, Operand, Part};
use crate::scalar::{Kind, Pure};

impl Body<'_, '_> {
    pub fn instruction(&mut self, value: Value, opcode: LLVMOpcode) -> Option<()> {
        let operands = value.operands();
        match opcode {
            LLVMPHI | LLVMFence => Some(()),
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
            LLVMGetElementPtr => self.element_pointer(value),
            LLVMICmp => {
                let (pure, args) = self.comparison(value.int_predicate(), operands[0], operands[1])?;
                self.each(value, pure, &args)
            }
            LLVMFCmp => {
                let from = self.layout.part(operands[0].ty())?;
                let kind = Kind::Float(FloatOp::Compare(value.float_predicate()), from.format()?);
                self.each(value, Pure::new(kind, from.bits, 1), &operands)
            }
            LLVMSelect => self.each(value, Pure::new(Kind::Select, 1, 64), &operands),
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
                if matches!(opcode, LLVMAdd | LLVMSub | LLVMMul | LLVMShl) {
                    (pure.no_signed_wrap, pure.no_unsigned_wrap) = (value.has_nsw(), value.has_nuw());
                }
                if opcode == LLVMAddrSpaceCast {
                    self.derive(value, operands[0]);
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
    fn stored_parts(&self, ty: Type) -> Option<Vec<Part>> {
        let is_vector = ty.kind() == LLVMTypeKind::LLVMVectorTypeKind;
        let is_whole = |part: &Part| part.bits >= 8 && part.bits.is_power_of_two();
        self.layout.parts(ty).filter(|parts| !is_vector || parts.iter().all(is_whole))
    }

    fn stored(&mut self, value: Value) -> Option<Box<[(Part, Operand)]>> {
        Some(self.stored_parts(value.ty())?.into_iter().zip(self.operands(value)?).collect())
    }

    fn memory(&mut self, value: Value, opcode: LLVMOpcode, operands: &[Value]) -> Option<()> {
        let polls = match opcode {
            LLVMLoad => value.is_volatile() || value.is_atomic(),
            _ => opcode != LLVMStore,
        };
        let at = self.access(operands[usize::from(opcode == LLVMStore)], value.alignment(), polls)?;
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
        let part = self.layout.part(atomic.ty())?;
        let like = |intrinsic| math::intrinsic(intrinsic, part).map(|(kind, _)| kind);
        let kind = match atomic.update() {
            LLVMAtomicRMWBinOpXchg => Kind::Exchange,
            LLVMAtomicRMWBinOpAdd => Kind::Add,
            LLVMAtomicRMWBinOpSub => Kind::Sub,
            LLVMAtomicRMWBinOpAnd => Kind::And,
            LLVMAtomicRMWBinOpOr => Kind::Or,
            LLVMAtomicRMWBinOpXor => Kind::Xor,
            LLVMAtomicRMWBinOpNand => Kind::Other(|[a, b, _], _| !(a & b)),
            LLVMAtomicRMWBinOpMax => like("smax")?,
            LLVMAtomicRMWBinOpMin => like("smin")?,
            LLVMAtomicRMWBinOpUMax => like("umax")?,
            LLVMAtomicRMWBinOpUMin => like("umin")?,
            LLVMAtomicRMWBinOpFAdd => Kind::Float(FloatOp::Add, part.format()?),
            LLVMAtomicRMWBinOpFSub => Kind::Float(FloatOp::Sub, part.format()?),
            LLVMAtomicRMWBinOpFMax => like("maxnum")?,
            LLVMAtomicRMWBinOpFMin => like("minnum")?,
            LLVMAtomicRMWBinOpFMaximum => like("maximum")?,
            LLVMAtomicRMWBinOpFMinimum => like("minimum")?,
            LLVMAtomicRMWBinOpUIncWrap => Kind::Other(|[a, b, _], _| if a >= b { 0 } else { a + 1 }),
            LLVMAtomicRMWBinOpUDecWrap => Kind::Other(|[a, b, _], _| if a == 0 || a > b { b } else { a - 1 }),
            LLVMAtomicRMWBinOpUSubCond => Kind::Other(|[a, b, _], _| a.checked_sub(b).unwrap_or(a)),
            LLVMAtomicRMWBinOpUSubSat => like("usub.sat")?,
        };
        Some(Pure::new(kind, part.bits, part.bits))
    }

    fn element_pointer(&mut self, gep: Value) -> Option<()> {
        self.derive(gep, gep.operand(0));
        let (offsets, bits) = (self.layout.offsets(gep)?, self.layout.part(gep.ty())?.bits);
        let bases = self.operands(gep.operand(0))?;
        for (element, to) in self.result(gep)?.enumerate() {
            let mut sum = bases[element % bases.len()];
            for &(index, stride) in &offsets.scaled {
                let pure = Pure::new(Kind::Index, self.layout.part(index.ty())?.bits, bits);
                let (indices, stride) = (self.operands(index)?, self.number(stride));
                self.assign(to, pure, &[sum, indices[element % indices.len()], stride]);
                sum = Operand::Register(to);
            }
            if offsets.constant != 0 || offsets.scaled.is_empty() {
                let constant = self.number(offsets.constant);
                self.assign(to, Pure::new(Kind::Add, bits, bits), &[sum, constant]);
            }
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

    /// `extractelement` and `insertelement`.
    fn element(&mut self, value: Value, operands: &[Value]) -> Option<()> {
        let bits = self.layout.part(value.ty())?.bits;
        let (mut scalars, index) = (self.operands(operands[0])?, operands[operands.len() - 1]);
        let inserted = if operands.len() == 3 { Some(self.single(operands[1])?) } else { None };
        let mut extracted = self.undefined(bits);
        for (scalar, position) in scalars.iter_mut().zip(0..) {
            let (chosen, result) = match inserted {
                Some(inserted) => (inserted, scalar),
                None => (*scalar, &mut extracted),
            };
            if let Some(number) = index.number() {
                *result = if number == position.into() { chosen } else { *result };
                continue;
            }
            let args = [self.single(index)?, self.number(position)];
            let is_here = self.compute(Pure::new(Kind::Equal, 64, 1), &args);
            *result = self.compute(Pure::new(Kind::Select, 1, 64), &[is_here, chosen, *result]);
        }
        if inserted.is_some() { self.copy(value, &scalars) } else { self.copy(value, &[extracted]) }
    }

    fn shuffle(&mut self, value: Value, operands: &[Value]) -> Option<()> {
        let both = [self.operands(operands[0])?, self.operands(operands[1])?].concat();
        let undefined = self.undefined(self.layout.part(value.ty())?.bits);
        let pick = |index| usize::try_from(value.shuffle_index(index)).map_or(undefined, |from| both[from]);
        self.copy(value, &Vec::from_iter((0..value.ty().vector_length()).map(pick)))
    }

    fn undefined(&mut self, bits: u8) -> Operand {
        let id = self.constants.add(Constant::Undefined { bits });
        self.constant(id)
    }

    /// What optimisers do with integers of over 64 bits: they pack and unpack smaller values.
    fn wide(&mut self, value: Value, opcode: LLVMOpcode) -> Option<()> {
        let distance = || i64::try_from(value.operand(1).number()?).ok();
        let bitwise = |kind| Pure::new(kind, 64, 64);
        match opcode {
            _ if value.ty().member_count().is_some() => None,
            LLVMTrunc | LLVMZExt => self.repack(value, 0),
            LLVMLShr => self.repack(value, distance()?),
            LLVMShl => self.repack(value, -distance()?),
            LLVMAnd => self.each(value, bitwise(Kind::And), &value.operands()),
            LLVMOr => self.each(value, bitwise(Kind::Or), &value.operands()),
            LLVMXor => self.each(value, bitwise(Kind::Xor), &value.operands()),
            _ => None,
        }
    }

    /// Fills the result with the bits of the first operand from bit `start` on, and zeros beyond them.
    fn repack(&mut self, value: Value, mut start: i64) -> Option<()> {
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
