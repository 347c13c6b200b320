//! Floating-point operations on raw bits. Every NaN result is the same NaN.

use half::{bf16, f16};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Half,
    Brain,
    Single,
    Double,
}

impl Format {
    pub fn bits(self) -> u8 {
        match self {
            Format::Half | Format::Brain => 16,
            Format::Single => 32,
            Format::Double => 64,
        }
    }

    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Format::Half => f16::from_bits(bits as u16).to_f64(),
            Format::Brain => bf16::from_bits(bits as u16).to_f64(),
            Format::Single => f32::from_bits(bits as u32).into(),
            Format::Double => f64::from_bits(bits),
        }
    }

    #[inline]
    pub fn encode(self, value: f64) -> u64 {
        let value = if value.is_nan() { f64::NAN } else { value };
        match self {
            Format::Half => f16::from_f64(value).to_bits().into(),
            Format::Brain => bf16::from_f64(value).to_bits().into(),
            Format::Single => (value as f32).to_bits().into(),
            Format::Double => value.to_bits(),
        }
    }

    /// The bit of `llvm.is.fpclass`'s mask that describes `bits`.
    fn class(self, bits: u64) -> u64 {
        let (mantissa, least_normal) = match self {
            Format::Half => (10, f16::MIN_POSITIVE.to_f64()),
            Format::Brain => (7, bf16::MIN_POSITIVE.to_f64()),
            Format::Single => (23, f32::MIN_POSITIVE.into()),
            Format::Double => (52, f64::MIN_POSITIVE),
        };
        let value = self.decode(bits);
        if value.is_nan() {
            return 1 << (bits >> (mantissa - 1) & 1);
        }
        let rank =
            [f64::from_bits(1), least_normal, f64::INFINITY].iter().filter(|&&m| value.abs() >= m).count();
        if value.is_sign_negative() { 1 << (5 - rank) } else { 1 << (6 + rank) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    MulAdd,
    Median,
    /// An `fcmp` predicate: its bits accept equal, greater, less and unordered.
    Compare(u8),
    IsClass,
    Convert(Format),
    ToSigned,
    ToUnsigned,
    FromSigned,
    FromUnsigned,
    Exponent,
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
    /// The second operand is a 32-bit integer.
    Scale(fn(f64, i32) -> f64),
}

impl FloatOp {
    /// `from` and `to` are the widths of the first operand and of the result.
    #[inline]
    pub fn apply(self, format: Format, from: u8, to: u8, [a, b, c]: [u64; 3]) -> u64 {
        let (x, y) = (format.decode(a), format.decode(b));
        format.encode(match self {
            FloatOp::Add => x + y,
            FloatOp::Sub => x - y,
            FloatOp::Mul => x * y,
            FloatOp::Div => x / y,
            FloatOp::MulAdd if format == Format::Single => {
                (x as f32).mul_add(y as f32, f32::from_bits(c as u32)).into()
            }
            FloatOp::MulAdd => x.mul_add(y, format.decode(c)),
            FloatOp::Median => max(min(x, y), min(max(x, y), format.decode(c))),
            FloatOp::Compare(accepts) => {
                let outcome = x.partial_cmp(&y).map_or(3, |order| [2, 0, 1][(order as i8 + 1) as usize]);
                return u64::from(accepts >> outcome & 1);
            }
            FloatOp::IsClass => return u64::from(format.class(a) & b != 0),
            FloatOp::Convert(to) => return to.encode(x),
            FloatOp::ToSigned => {
                return (x as i64).clamp(i64::MIN >> (64 - to), i64::MAX >> (64 - to)) as u64;
            }
            FloatOp::ToUnsigned => return (x as u64).min(crate::scalar::mask(to)),
            FloatOp::FromSigned if format == Format::Single => (crate::scalar::signed(a, from) as f32).into(),
            FloatOp::FromSigned => crate::scalar::signed(a, from) as f64,
            FloatOp::FromUnsigned if format == Format::Single => (a as f32).into(),
            FloatOp::FromUnsigned => a as f64,
            FloatOp::Exponent => return if x.is_finite() { libm::frexp(x).1 as u64 } else { 0 },
            FloatOp::Unary(f) => f(x),
            FloatOp::Binary(f) => f(x, y),
            FloatOp::Scale(f) => f(x, b as i32),
        })
    }
}

/// The lesser number, with -0 below +0, so that the order of the operands does not matter.
pub(crate) fn min(x: f64, y: f64) -> f64 {
    if y.is_nan() || (!x.is_nan() && x.total_cmp(&y).is_le()) { x } else { y }
}

pub(crate) fn max(x: f64, y: f64) -> f64 {
    -min(-x, -y)
}

pub(crate) fn minimum(x: f64, y: f64) -> f64 {
    if x.is_nan() || y.is_nan() { f64::NAN } else { min(x, y) }
}

pub(crate) fn maximum(x: f64, y: f64) -> f64 {
    -minimum(-x, -y)
}
