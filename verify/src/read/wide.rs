//! Translates arithmetic on integers of over 64 bits. Packing and unpacking works at any width, and the rest
//! up to 128 bits.

use super::body::{Body, NONE};
use super::llvm::{LLVMIntPredicate::*, LLVMOpcode, LLVMOpcode::*, Type, Value};
use crate::float::Format;
use crate::program::{Op, Operand, Wide, WideFunction};
use crate::scalar::{Kind, Pure};

fn signed(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}

fn shift(distance: u128, bits: u32) -> Option<u32> {
    u32::try_from(distance).ok().filter(|&distance| distance < bits)
}

fn format(bits: u32) -> Format {
    if bits == 64 { Format::Double } else { Format::Single }
}

fn operator(value: Value, opcode: LLVMOpcode) -> Option<WideFunction> {
    let is_plain = |ty: Type| matches!(ty.scalar().format(), Some(Format::Single | Format::Double));
    let is_double = value.ty().scalar().format() == Some(Format::Double);
    Some(match opcode {
        LLVMAdd => |[a, b, _], _| Some(a.wrapping_add(b)),
        LLVMSub => |[a, b, _], _| Some(a.wrapping_sub(b)),
        LLVMMul => |[a, b, _], _| Some(a.wrapping_mul(b)),
        LLVMUDiv => |[a, b, _], _| a.checked_div(b),
        LLVMURem => |[a, b, _], _| a.checked_rem(b),
        LLVMSDiv => |[a, b, _], n| Some(signed(a, n).checked_div(signed(b, n))? as u128),
        LLVMSRem => |[a, b, _], n| Some(signed(a, n).checked_rem(signed(b, n))? as u128),
        LLVMShl => |[a, b, _], n| Some(a << shift(b, n)?),
        LLVMLShr => |[a, b, _], n| Some(a >> shift(b, n)?),
        LLVMAShr => |[a, b, _], n| Some((signed(a, n) >> shift(b, n)?) as u128),
        LLVMSExt => |[a, ..], n| Some(signed(a, n) as u128),
        LLVMTrunc | LLVMZExt => |[a, ..], _| Some(a),
        LLVMUIToFP if is_double => |[a, ..], _| Some((a as f64).to_bits().into()),
        LLVMSIToFP if is_double => |[a, ..], n| Some((signed(a, n) as f64).to_bits().into()),
        LLVMUIToFP if is_plain(value.ty()) => |[a, ..], _| Some((a as f32).to_bits().into()),
        LLVMSIToFP if is_plain(value.ty()) => |[a, ..], n| Some((signed(a, n) as f32).to_bits().into()),
        LLVMFPToUI if is_plain(value.operand(0).ty()) => {
            |[a, ..], n| Some(format(n).decode(a as u64) as u128)
        }
        LLVMFPToSI if is_plain(value.operand(0).ty()) => {
            |[a, ..], n| Some(format(n).decode(a as u64) as i128 as u128)
        }
        LLVMICmp => match value.int_predicate() {
            LLVMIntEQ => |[a, b, _], _| Some((a == b).into()),
            LLVMIntNE => |[a, b, _], _| Some((a != b).into()),
            LLVMIntULT => |[a, b, _], _| Some((a < b).into()),
            LLVMIntULE => |[a, b, _], _| Some((a <= b).into()),
            LLVMIntUGT => |[a, b, _], _| Some((a > b).into()),
            LLVMIntUGE => |[a, b, _], _| Some((a >= b).into()),
            LLVMIntSLT => |[a, b, _], n| Some((signed(a, n) < signed(b, n)).into()),
            LLVMIntSLE => |[a, b, _], n| Some((signed(a, n) <= signed(b, n)).into()),
            LLVMIntSGT => |[a, b, _], n| Some((signed(a, n) > signed(b, n)).into()),
            LLVMIntSGE => |[a, b, _], n| Some((signed(a, n) >= signed(b, n)).into()),
        },
        _ => return None,
    })
}

/// The upper half of `upper` and `lower` joined, once they are shifted left by at most a half.
fn funnel(upper: u128, lower: u128, distance: u32, bits: u32) -> u128 {
    upper.unbounded_shl(distance) | lower.unbounded_shr(bits - distance)
}

fn intrinsic(name: &str) -> Option<(WideFunction, usize)> {
    Some(match name {
        "abs" => (|[a, ..], n| Some(signed(a, n).unsigned_abs()), 1),
        "ctpop" => (|[a, ..], _| Some(a.count_ones().into()), 1),
        "ctlz" => (|[a, ..], n| Some((a.leading_zeros() + n - 128).into()), 1),
        "cttz" => (|[a, ..], n| Some(a.trailing_zeros().min(n).into()), 1),
        "bswap" => (|[a, ..], n| Some(a.swap_bytes() >> (128 - n)), 1),
        "bitreverse" => (|[a, ..], n| Some(a.reverse_bits() >> (128 - n)), 1),
        "umin" => (|[a, b, _], _| Some(a.min(b)), 2),
        "umax" => (|[a, b, _], _| Some(a.max(b)), 2),
        "smin" => (|[a, b, _], n| Some(signed(a, n).min(signed(b, n)) as u128), 2),
        "smax" => (|[a, b, _], n| Some(signed(a, n).max(signed(b, n)) as u128), 2),
        "usub.sat" => (|[a, b, _], _| Some(a.saturating_sub(b)), 2),
        "uadd.sat" => (|[a, b, _], n| Some(a.saturating_add(b).min(u128::MAX >> (128 - n))), 2),
        "fshl" => (|[a, b, c], n| Some(funnel(a, b, (c % u128::from(n)) as u32, n)), 3),
        "fshr" => (|[a, b, c], n| Some(funnel(a, b, n - (c % u128::from(n)) as u32, n)), 3),
        _ => return None,
    })
}

/// The operator and the overflow test of `llvm.NAME.with.overflow`.
fn with_overflow(name: &str) -> Option<(LLVMOpcode, WideFunction)> {
    Some(match name {
        "uadd" => {
            (LLVMAdd, |[a, b, _], n| Some((a << (128 - n)).checked_add(b << (128 - n)).is_none().into()))
        }
        "usub" => (LLVMSub, |[a, b, _], _| Some((a < b).into())),
        "umul" => (LLVMMul, |[a, b, _], n| Some((a << (128 - n)).checked_mul(b).is_none().into())),
        "sadd" => (LLVMAdd, |[a, b, _], n| Some(high(a, n).checked_add(high(b, n)).is_none().into())),
        "ssub" => (LLVMSub, |[a, b, _], n| Some(high(a, n).checked_sub(high(b, n)).is_none().into())),
        "smul" => (LLVMMul, |[a, b, _], n| Some(high(a, n).checked_mul(signed(b, n)).is_none().into())),
        _ => return None,
    })
}

fn high(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)) as i128
}

impl Body<'_, '_> {
    pub fn wide(&mut self, value: Value, opcode: LLVMOpcode) -> Option<()> {
        let (operands, is_scalar) = (value.operands(), value.ty().member_count().is_none());
        let distance =
            operands.get(1).and_then(|distance| i32::try_from(distance.number()?).ok()).map(i64::from);
        let bitwise = |kind| Pure::new(kind, 64, 64);
        match (opcode, distance) {
            (LLVMTrunc | LLVMZExt | LLVMPtrToInt | LLVMIntToPtr, _) if is_scalar => self.repack(value, 0),
            (LLVMLShr, Some(distance)) if is_scalar => self.repack(value, distance),
            (LLVMShl, Some(distance)) if is_scalar => self.repack(value, -distance),
            (LLVMAnd, _) => self.each(value, bitwise(Kind::And), &operands),
            (LLVMOr, _) => self.each(value, bitwise(Kind::Or), &operands),
            (LLVMXor, _) => self.each(value, bitwise(Kind::Xor), &operands),
            _ => self.each_wide(value, operator(value, opcode)?, &operands),
        }
    }

    pub fn wide_intrinsic(&mut self, call: Value, name: &str, args: &[Value]) -> Option<()> {
        let Some(name) = name.strip_suffix(".with.overflow") else {
            let (function, arity) = intrinsic(name)?;
            return self.each_wide(call, function, args.get(..arity)?);
        };
        let ((opcode, overflows), to) = (with_overflow(name)?, self.result(call)?.start);
        let from = self.width(args[0].ty()).filter(|_| args[0].ty().member_count().is_none())?;
        self.emit_wide(operator(call, opcode)?, [from, from], to, args, 0)?;
        self.emit_wide(overflows, [from, 1], to + 2, args, 0)
    }

    /// The bits of a scalar, or of a vector's elements, if there are at most 128.
    fn width(&self, ty: Type) -> Option<u32> {
        let bits = self.layout.parts(ty.scalar())?.iter().map(|part| u32::from(part.bits)).sum();
        (1..=128).contains(&bits).then_some(bits)
    }

    fn each_wide(&mut self, value: Value, function: WideFunction, args: &[Value]) -> Option<()> {
        let (from, to) = (self.width(args[0].ty())?, self.width(value.ty())?);
        let mut firsts = self.result(value)?.step_by(to.div_ceil(64) as usize).enumerate();
        firsts.try_for_each(|(element, first)| self.emit_wide(function, [from, to], first, args, element))
    }

    fn emit_wide(
        &mut self,
        function: WideFunction,
        [from, bits]: [u32; 2],
        to: u32,
        args: &[Value],
        element: usize,
    ) -> Option<()> {
        let mut halves: [[Operand; 2]; 3] = [[NONE; 2]; 3];
        let count = from.div_ceil(64) as usize;
        for (halves, &arg) in halves.iter_mut().zip(args) {
            halves[..count].copy_from_slice(self.operands(arg)?.chunks(count).nth(element)?);
        }
        self.emit(Op::Wide(Box::new(Wide { function, from, bits, to, args: halves })))
    }
}
