//! Splits types into scalars, and turns casts and `getelementptr` into arithmetic.

use super::llvm::{LLVMOpcode, LLVMOpcode::*, LLVMTypeKind::*, Layout, Type, Value};
use crate::float::{FloatOp, Format};
use crate::program::{Class, Part, space};
use crate::scalar::{Kind, LDS_APERTURE, PRIVATE_APERTURE, Pure, signed};

/// A value with more scalars than this is not interpreted.
const MAX_PARTS: u64 = 4096;

impl Type {
    pub fn format(self) -> Option<Format> {
        match self.kind() {
            LLVMHalfTypeKind => Some(Format::Half),
            LLVMBFloatTypeKind => Some(Format::Brain),
            LLVMFloatTypeKind => Some(Format::Single),
            LLVMDoubleTypeKind => Some(Format::Double),
            _ => None,
        }
    }

    /// A vector's element type, or else the type itself.
    pub fn scalar(self) -> Type {
        if self.kind() == LLVMVectorTypeKind { self.element() } else { self }
    }

    pub fn is_wide_integer(self) -> bool {
        self.scalar().kind() == LLVMIntegerTypeKind && self.scalar().width() > 64
    }

    /// The number of members of an aggregate or a vector.
    pub fn member_count(self) -> Option<u64> {
        match self.kind() {
            LLVMStructTypeKind => Some(self.field_count().into()),
            LLVMArrayTypeKind => Some(self.array_length()),
            LLVMVectorTypeKind => Some(self.vector_length().into()),
            _ => None,
        }
    }
}

impl Part {
    pub(super) fn format(self) -> Option<Format> {
        if let Class::Float(format) = self.class { Some(format) } else { None }
    }
}

/// What a `getelementptr` adds to its base.
pub struct Offsets {
    pub constant: u64,
    /// Each index that is not a plain number, with its stride.
    pub scaled: Vec<(Value, u64)>,
}

impl Layout {
    /// The type and the offset of a member of an aggregate or a vector.
    pub fn member(&self, ty: Type, index: u64) -> (Type, u64) {
        match ty.kind() {
            LLVMStructTypeKind => (ty.field(index as u32), self.field_offset(ty, index as u32)),
            _ => (ty.element(), index.wrapping_mul(self.size(ty.element()))),
        }
    }

    /// The scalars of a type, in order. A wide integer has one for every 64 bits.
    pub fn parts(&self, ty: Type) -> Option<Vec<Part>> {
        let mut parts = Vec::new();
        let mut work = vec![(ty, 0)];
        while let Some((ty, offset)) = work.pop() {
            if let Some(count) = ty.member_count() {
                (count.saturating_add(parts.len() as u64) <= MAX_PARTS).then_some(())?;
                work.extend((0..count).rev().map(|i| self.member(ty, i)).map(|(ty, at)| (ty, offset + at)));
            } else if let Some(format) = ty.format() {
                parts.push(Part { offset, bits: format.bits(), class: Class::Float(format) });
            } else if let Some(space @ (space::FAT | space::BUFFER)) = ty.space() {
                let fat = Part { offset, bits: 32, class: Class::Offset };
                parts.extend((space == space::FAT).then_some(fat));
                let offset = offset + if space == space::FAT { 4 } else { 0 };
                parts.push(Part { offset, bits: 64, class: Class::Pointer(space) });
                parts.push(Part { offset: offset + 8, bits: 64, class: Class::Extent });
            } else if let Some(space) = ty.space() {
                let bits = Some(self.pointer_bits(space)).filter(|&bits| bits <= 64)? as u8;
                parts.push(Part { offset, bits, class: Class::Pointer(space) });
            } else if ty.kind() == LLVMIntegerTypeKind {
                parts.extend((0..ty.width()).step_by(64).map(|low| Part {
                    offset: offset + u64::from(low / 8),
                    bits: (ty.width() - low).min(64) as u8,
                    class: Class::Integer,
                }));
            } else if !matches!(ty.kind(), LLVMVoidTypeKind | LLVMTokenTypeKind) {
                return None;
            }
        }
        Some(parts)
    }

    /// The one scalar of a type, or of each of a vector's elements.
    pub fn part(&self, ty: Type) -> Option<Part> {
        match self.parts(ty.scalar())?[..] {
            [part] => Some(part),
            _ => None,
        }
    }

    pub fn offsets(&self, gep: Value) -> Option<Offsets> {
        let mut offsets = Offsets { constant: 0, scaled: Vec::new() };
        let mut ty = gep.indexed_type();
        for (position, &index) in gep.operands()[1..].iter().enumerate() {
            if position > 0 && ty.kind() == LLVMStructTypeKind {
                let field = index.number().or_else(|| index.element(0)?.number())?;
                let (field, offset) = self.member(ty, field as u64);
                (ty, offsets.constant) = (field, offsets.constant.wrapping_add(offset));
                continue;
            }
            ty = if position > 0 { ty.element() } else { ty };
            match index.number() {
                Some(number) => {
                    let number = signed(number as u64, index.ty().width().min(64) as u8) as u64;
                    offsets.constant = offsets.constant.wrapping_add(number.wrapping_mul(self.size(ty)));
                }
                None => offsets.scaled.push((index, self.size(ty))),
            }
        }
        Some(offsets)
    }
}

/// The operation of a cast or a binary operator whose first operand is `from`.
pub fn operator(opcode: LLVMOpcode, from: Part, to: Part) -> Option<Pure> {
    let float = |op| Some(Kind::Float(op, from.format().or(to.format())?));
    let kind = match opcode {
        LLVMAdd => Kind::Add,
        LLVMSub => Kind::Sub,
        LLVMMul => Kind::Mul,
        LLVMAnd => Kind::And,
        LLVMOr => Kind::Or,
        LLVMXor => Kind::Xor,
        LLVMShl => Kind::ShiftLeft,
        LLVMLShr => Kind::ShiftRight,
        LLVMAShr => Kind::ShiftRightSigned,
        LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem => Kind::Divide {
            signed: matches!(opcode, LLVMSDiv | LLVMSRem),
            remainder: matches!(opcode, LLVMURem | LLVMSRem),
        },
        LLVMFAdd => float(FloatOp::Add)?,
        LLVMFSub => float(FloatOp::Sub)?,
        LLVMFMul => float(FloatOp::Mul)?,
        LLVMFDiv => float(FloatOp::Div)?,
        LLVMFRem => float(FloatOp::Binary(libm::fmod))?,
        LLVMFNeg => Kind::Other(|[a, ..], bits| a ^ 1 << (bits - 1)),
        LLVMFPToUI => float(FloatOp::ToUnsigned)?,
        LLVMFPToSI => float(FloatOp::ToSigned)?,
        LLVMUIToFP => float(FloatOp::FromUnsigned)?,
        LLVMSIToFP => float(FloatOp::FromSigned)?,
        LLVMFPTrunc | LLVMFPExt => float(FloatOp::Convert(to.format()?))?,
        LLVMIntToPtr if to.class == Class::Pointer(space::LDS) => Kind::Address,
        LLVMTrunc | LLVMZExt | LLVMPtrToInt | LLVMPtrToAddr | LLVMIntToPtr => Kind::Copy,
        LLVMBitCast if from.bits == to.bits => Kind::Copy,
        LLVMSExt => Kind::SignExtend,
        LLVMFreeze => Kind::Freeze,
        LLVMAddrSpaceCast => match (from.class, to.class) {
            (Class::Pointer(space::LDS), _) => Kind::ToFlat { aperture: LDS_APERTURE as u32 },
            (Class::Pointer(space::PRIVATE), _) => Kind::ToFlat { aperture: PRIVATE_APERTURE as u32 },
            (_, Class::Pointer(space::LDS | space::PRIVATE)) => Kind::FromFlat,
            _ if from.bits == to.bits => Kind::Copy,
            _ => return None,
        },
        _ => return None,
    };
    Some(Pure::new(kind, from.bits, to.bits))
}
