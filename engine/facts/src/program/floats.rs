//! Integers that are computed by way of floating point. The back end may fuse or approximate such arithmetic, so
//! only estimates evaluate it.

use crate::integers::mask;
use lds_model::intrinsics::FloatFunction;
use lds_model::ir::Op;

/// How a term follows from floating-point numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Formula {
    Converted {
        signed: bool,
        number: Number,
    },
    /// By the predicate with this number in LLVM.
    Compared(u8, [Number; 2]),
}

/// A number that depends only on constants and on the term's inputs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Number {
    /// The bits of a `double`.
    Constant(u64),
    Input {
        index: usize,
        signed: bool,
    },
    /// The first if this input is true.
    Select(usize, Box<[Number]>),
    Operation(Op, Box<[Number]>),
    Call(FloatFunction, Box<[Number]>),
    /// Rounded to a `float`.
    Single(Box<Number>),
}

/// Gives an input's value, read as signed or as unsigned.
type Inputs<'a> = &'a dyn Fn(usize, bool) -> f64;

impl Formula {
    /// Its value as an integer of `bits` bits. A conversion saturates, as on the hardware.
    pub fn evaluate(&self, bits: u32, inputs: Inputs) -> u64 {
        match self {
            Self::Converted { signed: false, number } => (number.evaluate(inputs) as u64).min(mask(bits)),
            Self::Converted { signed: true, number } => {
                let max = (mask(bits) >> 1) as i64;
                (number.evaluate(inputs) as i64).clamp(-max - 1, max) as u64
            }
            Self::Compared(predicate, [a, b]) => {
                use std::cmp::Ordering::*;
                let bit = match a.evaluate(inputs).partial_cmp(&b.evaluate(inputs)) {
                    Some(Equal) => 0,
                    Some(Greater) => 1,
                    Some(Less) => 2,
                    None => 3,
                };
                (predicate >> bit & 1).into()
            }
        }
    }
}

impl Number {
    fn evaluate(&self, inputs: Inputs) -> f64 {
        let each =
            |numbers: &[Self]| [0, 1, 2].map(|at| numbers.get(at).map_or(0.0, |it| it.evaluate(inputs)));
        match self {
            Self::Constant(bits) => f64::from_bits(*bits),
            Self::Input { index, signed } => inputs(*index, *signed),
            Self::Select(condition, arms) => {
                arms[usize::from(inputs(*condition, false) == 0.0)].evaluate(inputs)
            }
            Self::Operation(op, operands) => operate(*op, each(operands)),
            Self::Call(function, arguments) => call(*function, each(arguments)),
            Self::Single(number) => (number.evaluate(inputs) as f32).into(),
        }
    }
}

fn operate(op: Op, [a, b, _]: [f64; 3]) -> f64 {
    match op {
        Op::FNeg => -a,
        Op::FAdd => a + b,
        Op::FSub => a - b,
        Op::FMul => a * b,
        Op::FDiv => a / b,
        Op::FRem => a % b,
        // A change of width.
        _ => a,
    }
}

fn call(function: FloatFunction, [a, b, c]: [f64; 3]) -> f64 {
    match function {
        FloatFunction::Minimum => a.min(b),
        FloatFunction::Maximum => a.max(b),
        FloatFunction::Absolute => a.abs(),
        FloatFunction::Floor => a.floor(),
        FloatFunction::Ceiling => a.ceil(),
        FloatFunction::Truncated => a.trunc(),
        FloatFunction::Rounded => a.round(),
        FloatFunction::RoundedToEven => a.round_ties_even(),
        FloatFunction::Reciprocal => a.recip(),
        FloatFunction::SquareRoot => a.sqrt(),
        FloatFunction::Log2 => a.log2(),
        FloatFunction::Exp2 => a.exp2(),
        FloatFunction::MultiplyAdd => a.mul_add(b, c),
    }
}
