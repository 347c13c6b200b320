//! Run-time values on the right side of an `equal`, with the types that the engine gives them.

use super::eval::{Eval, Evaluated, Stop, Val};
use super::left::fits;
use super::machine::{LDS, Op, Ty, Word};
use crate::checked::BinaryOp;
use crate::source::Span;

/// A value as a run-time one. A number takes the type `hint` if it can, and else `i32`, or `i64` if it must.
pub fn word(value: &Val, hint: Option<Ty>) -> Evaluated<Word> {
    match *value {
        Val::Word(word, _) => Ok(word),
        Val::Bool(truth) => Ok(Word { ty: Ty::Int(1), bits: Ok(truth.into()) }),
        Val::Int(number) => {
            let hint = hint.filter(|ty| matches!(ty, Ty::Int(..=64) | Ty::Pointer(LDS)));
            let ty = hint.unwrap_or(Ty::Int(if fits(number, 32) { 32 } else { 64 }));
            let word = Word { ty, bits: Ok(ty.wrap(number as u128)) };
            fits(number, ty.bits()).then_some(word).ok_or(Stop::Inapplicable)
        }
        _ => Err(Stop::Inapplicable),
    }
}

/// A value that must have the type `ty`.
pub fn typed(value: &Val, ty: Ty) -> Evaluated<Word> {
    Some(word(value, Some(ty))?).filter(|word| word.ty == ty).ok_or(Stop::Inapplicable)
}

/// Two values of one type, which a number takes from the other.
fn same_type(a: &Val, b: &Val) -> Evaluated<[Word; 2]> {
    if let (Val::Int(_) | Val::Bool(_), Val::Word(b, _)) = (a, b) {
        return Ok([typed(a, b.ty)?, *b]);
    }
    let a = word(a, None)?;
    Ok([a, typed(b, a.ty)?])
}

fn apply(op: Op, ty: Ty, operands: &[Word], span: Span) -> Evaluated<Word> {
    op.apply(ty, operands).ok_or(Stop::Unknown(span, "arithmetic on `half` is not evaluated"))
}

pub fn select(condition: &Val, a: &Val, b: &Val, span: Span) -> Evaluated<Word> {
    let (condition, [a, b]) = (typed(condition, Ty::Int(1))?, same_type(a, b)?);
    apply(Op::Select, a.ty, &[condition, a, b], span)
}

pub fn offset(pointer: &Val, bytes: &Val, span: Span) -> Evaluated<Word> {
    let pointer = match word(pointer, Some(Ty::Pointer(LDS)))? {
        pointer @ Word { ty: Ty::Pointer(_), .. } => pointer,
        address @ Word { ty: Ty::Int(32), .. } => Word { ty: Ty::Pointer(LDS), ..address },
        _ => return Err(Stop::Inapplicable),
    };
    let width = Ty::Int(pointer.ty.bits());
    let bytes = word(bytes, Some(width))?;
    let op = if bytes.ty.bits() < width.bits() { Op::SExt } else { Op::Trunc };
    apply(Op::Offset, pointer.ty, &[pointer, resize(op, bytes, width, span)?], span)
}

/// `zext`, `sext` or `trunc`, each of which also takes a value that has the width already.
pub fn resize(op: Op, value: Word, ty: Ty, span: Span) -> Evaluated<Word> {
    match (value.ty, ty) {
        (Ty::Int(from), Ty::Int(to)) if from == to || (to < from) == (op == Op::Trunc) => {
            apply(op, ty, &[value], span)
        }
        _ => Err(Stop::Inapplicable),
    }
}

pub fn cast(value: &Val, ty: Ty, span: Span) -> Evaluated<Word> {
    let value = word(value, Some(ty))?;
    let op = match (value.ty, ty) {
        (from, to) if from.has_the_bits_of(to) => Op::BitCast,
        (Ty::Pointer(_), Ty::Pointer(_)) => Op::Cast,
        (Ty::Pointer(_), Ty::Int(_)) => Op::PtrToInt,
        (Ty::Int(_), Ty::Pointer(_)) => Op::IntToPtr,
        _ => return Err(Stop::Inapplicable),
    };
    apply(op, ty, &[value], span)
}

impl Eval<'_> {
    /// An operator at run time, where integers are unsigned.
    pub fn operate(&mut self, op: BinaryOp, left: &Val, right: &Val, span: Span) -> Evaluated {
        let [a, b] = same_type(left, right)?;
        let operation = match (op, a.ty) {
            (BinaryOp::Add, Ty::Int(_) | Ty::Float(_)) => Op::Add,
            (BinaryOp::Sub, Ty::Int(_) | Ty::Float(_)) => Op::Sub,
            (BinaryOp::Mul, Ty::Int(_) | Ty::Float(_)) => Op::Mul,
            (BinaryOp::Div, Ty::Int(_) | Ty::Float(_)) => Op::UDiv,
            (BinaryOp::Rem, Ty::Int(_)) => Op::URem,
            (BinaryOp::Shl, Ty::Int(_)) => Op::Shl,
            (BinaryOp::Shr, Ty::Int(_)) => Op::LShr,
            (BinaryOp::BitAnd | BinaryOp::And, Ty::Int(_)) => Op::And,
            (BinaryOp::BitOr | BinaryOp::Or, Ty::Int(_)) => Op::Or,
            (BinaryOp::BitXor, Ty::Int(_)) => Op::Xor,
            (_, Ty::Int(_) | Ty::Pointer(_)) => {
                // Flipping the top bit makes the signed order the unsigned one, and keeps the difference.
                let flip = if a.ty.bits() == u128::BITS { i128::MIN } else { 0 };
                let [x, y] = [a, b].map(|word| word.bits.unwrap_or(0) as i128 ^ flip);
                let truth = self.compare(op, x, y).ok_or(Stop::Inapplicable)?;
                let defined = apply(Op::Xor, a.ty, &[a, b], span)?.bits;
                return Ok(Val::Word(Word { ty: Ty::Int(1), bits: defined.map(|_| truth.into()) }, None));
            }
            _ => return Err(Stop::Inapplicable),
        };
        Ok(Val::Word(apply(operation, a.ty, &[a, b], span)?, None))
    }
}
