//! The intrinsics that compute one scalar from others.

use std::f64::consts::TAU;

use crate::float::{self, FloatOp};
use crate::program::Part;
use crate::scalar::{Kind, LDS_APERTURE, PRIVATE_APERTURE, mask, signed};

/// The operation of an intrinsic whose first argument is `first`, and how many arguments it reads. `name`
/// lacks the `llvm.` and the type suffixes.
pub fn intrinsic(name: &str, first: Part) -> Option<(Kind, usize)> {
    if let Some(format) = first.format()
        && let Some((op, arity)) = floating(name)
    {
        return Some((Kind::Float(op, format), arity));
    }
    Some(match name {
        "expect" | "expect.with.probability" | "launder.invariant.group" | "strip.invariant.group" => {
            (Kind::Copy, 1)
        }
        "canonicalize" | "arithmetic.fence" | "ssa.copy" | "annotation" | "ptr.annotation" => (Kind::Copy, 1),
        "ptrmask" => (Kind::And, 2),
        "amdgcn.is.shared" => (Kind::InAperture { aperture: LDS_APERTURE as u32 }, 1),
        "amdgcn.is.private" => (Kind::InAperture { aperture: PRIVATE_APERTURE as u32 }, 1),
        _ => bitwise(name).map(|(f, arity)| (Kind::Other(f), arity))?,
    })
}

fn floating(name: &str) -> Option<(FloatOp, usize)> {
    Some(match name {
        "fma" | "fmuladd" => (FloatOp::MulAdd, 3),
        "amdgcn.fmed3" => (FloatOp::Median, 3),
        "is.fpclass" | "amdgcn.class" => (FloatOp::IsClass, 2),
        "minnum" | "minimumnum" => (FloatOp::Binary(float::min), 2),
        "maxnum" | "maximumnum" => (FloatOp::Binary(float::max), 2),
        "minimum" => (FloatOp::Binary(float::minimum), 2),
        "maximum" => (FloatOp::Binary(float::maximum), 2),
        "pow" => (FloatOp::Binary(libm::pow), 2),
        "powi" => (FloatOp::Scale(|x, n| libm::pow(x, n.into())), 2),
        "ldexp" => (FloatOp::Scale(libm::ldexp), 2),
        "fptosi.sat" => (FloatOp::ToSigned, 1),
        "fptoui.sat" => (FloatOp::ToUnsigned, 1),
        "amdgcn.frexp.exp" => (FloatOp::Exponent, 1),
        _ => (FloatOp::Unary(unary(name)?), 1),
    })
}

fn unary(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "sqrt" | "amdgcn.sqrt" => f64::sqrt,
        "amdgcn.rsq" => |x| x.sqrt().recip(),
        "amdgcn.rcp" => f64::recip,
        "amdgcn.fract" => |x| x - x.floor(),
        "amdgcn.frexp.mant" => |x| libm::frexp(x).0,
        "amdgcn.sin" => |x| libm::sin(x * TAU),
        "amdgcn.cos" => |x| libm::cos(x * TAU),
        "sin" => libm::sin,
        "cos" => libm::cos,
        "tan" => libm::tan,
        "tanh" => libm::tanh,
        "exp" => libm::exp,
        "exp2" | "amdgcn.exp2" => libm::exp2,
        "exp10" => libm::exp10,
        "log" => libm::log,
        "log2" | "amdgcn.log" => libm::log2,
        "log10" => libm::log10,
        "floor" => f64::floor,
        "ceil" => f64::ceil,
        "trunc" => f64::trunc,
        "round" => f64::round,
        "rint" | "nearbyint" | "roundeven" => f64::round_ties_even,
        _ => return None,
    })
}

pub type Bitwise = fn([u64; 3], u8) -> u64;

fn bitwise(name: &str) -> Option<(Bitwise, usize)> {
    Some(match name {
        "fabs" => (|[a, ..], n| a & mask(n - 1), 1),
        "copysign" => (|[a, b, _], n| a & mask(n - 1) | b & !mask(n - 1), 2),
        "abs" => (|[a, ..], n| signed(a, n).unsigned_abs(), 1),
        "ctpop" => (|[a, ..], _| a.count_ones().into(), 1),
        "ctlz" => (|[a, ..], n| u64::from(a.leading_zeros()) + u64::from(n) - 64, 1),
        "cttz" => (|[a, ..], n| a.trailing_zeros().min(n.into()).into(), 1),
        "bswap" => (|[a, ..], n| a.swap_bytes() >> (64 - n), 1),
        "bitreverse" => (|[a, ..], n| a.reverse_bits() >> (64 - n), 1),
        "umin" => (|[a, b, _], _| a.min(b), 2),
        "umax" => (|[a, b, _], _| a.max(b), 2),
        "smin" => (|[a, b, _], n| signed(a, n).min(signed(b, n)) as u64, 2),
        "smax" => (|[a, b, _], n| signed(a, n).max(signed(b, n)) as u64, 2),
        "ucmp" => (|[a, b, _], _| a.cmp(&b) as i64 as u64, 2),
        "scmp" => (|[a, b, _], n| signed(a, n).cmp(&signed(b, n)) as i64 as u64, 2),
        "uadd.sat" => (|[a, b, _], n| a.saturating_add(b).min(mask(n)), 2),
        "usub.sat" => (|[a, b, _], _| a.saturating_sub(b), 2),
        "sadd.sat" => (|[a, b, _], n| (high(a, n).saturating_add(high(b, n)) >> (64 - n)) as u64, 2),
        "ssub.sat" => (|[a, b, _], n| (high(a, n).saturating_sub(high(b, n)) >> (64 - n)) as u64, 2),
        "fshl" => (|[a, b, c], n| (joined(a, b, n) << (c % u64::from(n)) >> n) as u64, 3),
        "fshr" => (|[a, b, c], n| (joined(a, b, n) >> (c % u64::from(n))) as u64, 3),
        "amdgcn.alignbyte" => (|[a, b, c], n| (joined(a, b, n) >> (8 * (c & 3))) as u64, 3),
        "amdgcn.mul.u24" => (|[a, b, _], _| (a & mask(24)) * (b & mask(24)), 2),
        "amdgcn.mul.i24" => (|[a, b, _], _| (signed(a, 24) * signed(b, 24)) as u64, 2),
        "amdgcn.ubfe" => (|[a, b, c], n| a >> (b % u64::from(n)) & ((1 << (c % u64::from(n))) - 1), 3),
        "amdgcn.sbfe" => (
            |[a, b, c], n| match (c % u64::from(n)) as u8 {
                0 => 0,
                width => signed((signed(a, n) >> (b % u64::from(n))) as u64, width) as u64,
            },
            3,
        ),
        "amdgcn.mulhi.u24" => (|[a, b, _], _| ((a & mask(24)) * (b & mask(24))) >> 32, 2),
        "amdgcn.mulhi.i24" => (|[a, b, _], _| ((signed(a, 24) * signed(b, 24)) >> 32) as u64, 2),
        "amdgcn.perm" => {
            (|[a, b, c], _| (0..4).map(|i| pick_byte(a << 32 | b, c >> (8 * i)) << (8 * i)).sum(), 3)
        }
        _ => return None,
    })
}

/// The operation and the overflow test of `llvm.NAME.with.overflow`.
pub fn with_overflow(name: &str) -> Option<(Kind, Bitwise)> {
    Some(match name {
        "uadd" => (Kind::Add, |[a, b, _], n| (a > mask(n) & !b).into()),
        "usub" => (Kind::Sub, |[a, b, _], _| (a < b).into()),
        "umul" => (Kind::Mul, |[a, b, _], n| (a << (64 - n)).checked_mul(b).is_none().into()),
        "sadd" => (Kind::Add, |[a, b, _], n| high(a, n).checked_add(high(b, n)).is_none().into()),
        "ssub" => (Kind::Sub, |[a, b, _], n| high(a, n).checked_sub(high(b, n)).is_none().into()),
        "smul" => (Kind::Mul, |[a, b, _], n| high(a, n).checked_mul(signed(b, n)).is_none().into()),
        _ => return None,
    })
}

/// What an atomic update computes, by the names that the buffer intrinsics give them.
pub fn update(name: &str, part: Part) -> Option<Kind> {
    Some(match name {
        "swap" => Kind::Exchange,
        "sub" => Kind::Sub,
        "fsub" => Kind::Float(FloatOp::Sub, part.format()?),
        "nand" => Kind::Other(|[a, b, _], _| !(a & b)),
        "inc" => Kind::Other(|[a, b, _], _| if a >= b { 0 } else { a + 1 }),
        "dec" => Kind::Other(|[a, b, _], _| if a == 0 || a > b { b } else { a - 1 }),
        "cond.sub.u32" => Kind::Other(|[a, b, _], _| a.checked_sub(b).unwrap_or(a)),
        "sub.clamp.u32" => intrinsic("usub.sat", part)?.0,
        _ => reduction(name, part)?,
    })
}

/// The operation that a vector or wave reduction of this name repeats.
pub fn reduction(name: &str, part: Part) -> Option<Kind> {
    Some(match name {
        "add" => Kind::Add,
        "mul" => Kind::Mul,
        "and" => Kind::And,
        "or" => Kind::Or,
        "xor" => Kind::Xor,
        "fadd" => Kind::Float(FloatOp::Add, part.format()?),
        "fmul" => Kind::Float(FloatOp::Mul, part.format()?),
        "fmin" => intrinsic("minnum", part)?.0,
        "fmax" => intrinsic("maxnum", part)?.0,
        "min" => intrinsic("smin", part)?.0,
        "max" => intrinsic("smax", part)?.0,
        _ => intrinsic(name, part)?.0,
    })
}

/// Moves a value to the top of a word, where it overflows as it would at its own width.
fn high(value: u64, bits: u8) -> i64 {
    (value << (64 - bits)) as i64
}

fn joined(upper: u64, lower: u64, bits: u8) -> u128 {
    u128::from(upper) << bits | u128::from(lower)
}

/// One byte of `v_perm_b32`.
fn pick_byte(bytes: u64, selector: u64) -> u64 {
    match selector & 0xff {
        index @ 0..8 => bytes >> (8 * index) & 0xff,
        sign @ 8..12 => 0xff * (bytes >> (16 * (sign - 8) + 15) & 1),
        12 => 0,
        _ => 0xff,
    }
}
