//! Run-time values, and LLVM's pure operations on them.

use crate::checked::Scalar;
use crate::types::SCALARS;
use std::fmt::{self, Display};
use std::ops::{Add, Div, Mul, Sub};

pub const FLAT: u32 = 0;
pub const LDS: u32 = 3;
pub const PRIVATE: u32 = 5;

/// The type of a run-time value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ty {
    Void,
    Int(u32),
    Float(u32),
    Pointer(u32),
    /// Of integers.
    Vector {
        lanes: u32,
        width: u32,
    },
}

impl Ty {
    pub fn bits(self) -> u32 {
        match self {
            Ty::Void => 0,
            Ty::Int(bits) | Ty::Float(bits) => bits,
            Ty::Pointer(LDS | PRIVATE) => 32,
            Ty::Pointer(_) => 64,
            Ty::Vector { lanes, width } => lanes * width,
        }
    }

    /// The number of integers that it holds and their width; `None` for any other type.
    pub fn integers(self) -> Option<(u32, u32)> {
        match self {
            Ty::Int(width) => Some((1, width)),
            Ty::Vector { lanes, width } => Some((lanes, width)),
            _ => None,
        }
    }

    /// It is an integer that does not fill the bytes that `type.size` gives.
    pub fn is_odd(self) -> bool {
        matches!(self, Ty::Int(bits) if bits < 8 || !bits.is_power_of_two())
    }

    /// A `bitcast` can turn it into `other`.
    pub fn has_the_bits_of(self, other: Ty) -> bool {
        let is_pointer = |ty| matches!(ty, Ty::Pointer(_));
        self == other || self.bits() == other.bits() && !is_pointer(self) && !is_pointer(other)
    }

    pub fn wrap(self, bits: u128) -> u128 {
        bits & mask(self.bits())
    }
}

impl From<Scalar> for Ty {
    fn from(scalar: Scalar) -> Ty {
        match scalar {
            Scalar::Void => Ty::Void,
            Scalar::Int(bits) => Ty::Int(bits),
            Scalar::Float(bits) => Ty::Float(bits),
            Scalar::Pointer(space) => Ty::Pointer(space),
        }
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Ty::Int(bits) => write!(f, "i{bits}"),
            Ty::Vector { lanes, width } => write!(f, "<{lanes} x i{width}>"),
            named => f.write_str(SCALARS.iter().find(|row| named == row.1.into()).map_or("", |row| row.0)),
        }
    }
}

/// Why an operation has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Fault {
    #[strum(to_string = "shifts by the width or more")]
    Shift,
    #[strum(to_string = "divides by zero")]
    Division,
    #[strum(to_string = "overflows in a signed division")]
    SignedDivision,
    #[strum(to_string = "casts a pointer to an address space that it is not in")]
    Space,
}

impl Fault {
    /// It is undefined behaviour, not poison, so no `select` can hide it.
    fn is_immediate(self) -> bool {
        matches!(self, Fault::Division | Fault::SignedDivision)
    }
}

/// A run-time value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    pub ty: Ty,
    pub bits: Result<u128, Fault>,
}

/// A pure operation, by its name in patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
#[rustfmt::skip]
pub enum Op {
    Offset, Cast, Select, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor,
    ZExt, SExt, Trunc, PtrToInt, IntToPtr, BitCast,
}

impl Op {
    /// Its one operand can have another type than its result.
    pub fn converts(self) -> bool {
        use Op::*;
        matches!(self, Cast | ZExt | SExt | Trunc | PtrToInt | IntToPtr | BitCast)
    }

    /// The result, of type `ty`. `None` for arithmetic on `half`, which is not modelled.
    pub fn apply(self, ty: Ty, operands: &[Word]) -> Option<Word> {
        let faults = || operands.iter().filter_map(|operand| operand.bits.err());
        let bits = match (self, operands) {
            _ if let Some(fault) = faults().find(|fault| fault.is_immediate()) => Err(fault),
            (Op::Select, [condition, a, b]) => {
                condition.bits.and_then(|bit| if bit == 1 { a } else { b }.bits)
            }
            (Op::UDiv | Op::SDiv | Op::URem | Op::SRem, [_, Word { bits: Err(_), .. }])
                if ty.integers().is_some() =>
            {
                Err(Fault::Division)
            }
            (_, &[Word { ty: from, bits: Ok(a) }]) => self.convert(a, from, ty),
            (_, &[Word { bits: Ok(a), .. }, Word { bits: Ok(b), .. }]) => match ty {
                Ty::Float(_) => Ok(self.float(a, b, ty)?),
                Ty::Vector { lanes, width } => {
                    by_lane(lanes, width, |at| self.integer(lane(a, at, width), lane(b, at, width), width))
                }
                _ => self.integer(a, b, ty.bits()),
            },
            _ => Err(faults().next()?),
        };
        Some(Word { ty, bits: bits.map(|bits| ty.wrap(bits)) })
    }

    fn integer(self, a: u128, b: u128, width: u32) -> Result<u128, Fault> {
        let (signed_a, signed_b) = (signed(a, width), signed(b, width));
        Ok(match self {
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem if b == 0 => return Err(Fault::Division),
            Op::SDiv | Op::SRem if signed_b == -1 && a == 1 << (width - 1) => {
                return Err(Fault::SignedDivision);
            }
            Op::Shl | Op::LShr | Op::AShr if b >= width.into() => return Err(Fault::Shift),
            Op::Add | Op::Offset => a.wrapping_add(b),
            Op::Sub => a.wrapping_sub(b),
            Op::Mul => a.wrapping_mul(b),
            Op::UDiv => a / b,
            Op::URem => a % b,
            Op::SDiv => (signed_a / signed_b) as u128,
            Op::SRem => (signed_a % signed_b) as u128,
            Op::Shl => a << b,
            Op::LShr => a >> b,
            Op::AShr => (signed_a >> b) as u128,
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            _ => unreachable!("`{self:?}` does not have two operands"),
        })
    }

    /// LLVM may give any operation that yields a NaN the usual quiet one, so this does.
    fn float(self, a: u128, b: u128, ty: Ty) -> Option<u128> {
        match ty.bits() {
            32 => {
                let result = self.real(f32::from_bits(a as u32), f32::from_bits(b as u32));
                Some(if result.is_nan() { 0x7fc << 20 } else { result.to_bits().into() })
            }
            64 => {
                let result = self.real(f64::from_bits(a as u64), f64::from_bits(b as u64));
                Some(if result.is_nan() { 0x7ff8 << 48 } else { result.to_bits().into() })
            }
            _ => None,
        }
    }

    fn real<T: Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T>>(self, a: T, b: T) -> T {
        match self {
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Mul => a * b,
            _ => a / b,
        }
    }

    fn convert(self, bits: u128, from: Ty, to: Ty) -> Result<u128, Fault> {
        match (self, from.integers().zip(to.integers()), from, to) {
            (Op::Cast, _, Ty::Pointer(from), Ty::Pointer(to)) => change_space(bits, from, to),
            (Op::SExt, Some(((lanes, from), (_, to))), ..) => {
                by_lane(lanes, to, |at| Ok(signed(lane(bits, at, from), from) as u128))
            }
            (Op::ZExt | Op::Trunc, Some(((lanes, from), (_, to))), ..) => {
                by_lane(lanes, to, |at| Ok(lane(bits, at, from)))
            }
            _ => Ok(bits),
        }
    }
}

/// The flat address at which LDS or private memory starts. The hardware chooses it; any will do here.
pub fn aperture(space: u32) -> Option<u128> {
    matches!(space, LDS | PRIVATE).then(|| u128::from(space) << 48)
}

/// The back end can cast a pointer from one of these spaces to the other.
pub fn is_castable(from: u32, to: u32) -> bool {
    from != to && (from == FLAT || to == FLAT || aperture(from).or(aperture(to)).is_none())
}

fn change_space(address: u128, from: u32, to: u32) -> Result<u128, Fault> {
    /// The null pointer of LDS and of private memory.
    const NULL: u128 = u32::MAX as u128;
    match (aperture(from), aperture(to)) {
        _ if !is_castable(from, to) => Err(Fault::Space),
        (Some(start), _) => Ok(if address == NULL { 0 } else { start + address }),
        (_, Some(_)) if address == 0 => Ok(NULL),
        (_, Some(start)) => address.checked_sub(start).filter(|&offset| offset < NULL).ok_or(Fault::Space),
        _ => Ok(address),
    }
}

fn mask(width: u32) -> u128 {
    u128::MAX.checked_shr(u128::BITS - width).unwrap_or(0)
}

/// The low `width` bits, as a signed number.
pub fn signed(bits: u128, width: u32) -> i128 {
    (bits << (u128::BITS - width)) as i128 >> (u128::BITS - width)
}

fn lane(bits: u128, at: u32, width: u32) -> u128 {
    bits >> (at * width) & mask(width)
}

fn by_lane(lanes: u32, width: u32, each: impl Fn(u32) -> Result<u128, Fault>) -> Result<u128, Fault> {
    (0..lanes).try_fold(0, |all, at| Ok(all | (each(at)? & mask(width)) << (at * width)))
}

impl Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Ok(bits) = self.bits else { return f.write_str("undefined") };
        write!(f, "{} ", self.ty)?;
        match self.ty {
            Ty::Int(1) => write!(f, "{bits}"),
            Ty::Int(width) => write!(f, "{}", signed(bits, width)),
            Ty::Vector { lanes, width } => {
                let items: Vec<_> =
                    (0..lanes).map(|at| signed(lane(bits, at, width), width).to_string()).collect();
                write!(f, "<{}>", items.join(", "))
            }
            _ => write!(f, "{bits:#x}"),
        }
    }
}
