//! Operations on one lane's scalars, and what they do to undefined bits and to addresses.

use crate::float::{FloatOp, Format};

/// The upper half of a flat pointer to LDS.
pub(crate) const LDS_APERTURE: u64 = 0x7f10_0000;
/// The upper half of a flat pointer to private memory.
pub(crate) const PRIVATE_APERTURE: u64 = 0x7f20_0000;
/// The address of an access past the end of a buffer.
pub(crate) const NOWHERE: u64 = u64::MAX;
/// The null pointer of LDS and of private memory.
const SEGMENT_NULL: u64 = 0xffff_ffff;
/// Separate allocations lie at least `1 << ALLOCATION_BITS` bytes apart.
pub(crate) const ALLOCATION_BITS: u32 = 18;

/// A scalar, zero-extended to 64 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Value {
    pub bits: u64,
    /// The bits that come from `undef`, `poison` or uninitialised memory.
    pub undefined: u64,
    /// Whether it depends on where something was placed, which a rewrite may change.
    pub address: bool,
}

impl Value {
    pub fn new(bits: u64) -> Value {
        Value { bits, undefined: 0, address: false }
    }

    pub fn address(bits: u64) -> Value {
        Value { bits, undefined: 0, address: true }
    }
}

#[inline]
pub(crate) fn mask(bits: u8) -> u64 {
    u64::MAX >> (64 - bits)
}

#[inline]
pub(crate) fn signed(value: u64, bits: u8) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

/// An operation without effects, on up to three operands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pure {
    pub kind: Kind,
    /// The width of the first operand; for [`Kind::Index`], of the index.
    pub from: u8,
    /// The width of the result.
    pub to: u8,
    pub no_signed_wrap: bool,
    pub no_unsigned_wrap: bool,
    /// `exact`, `disjoint`, `nneg` or `samesign`, whichever suits its kind.
    pub has_promise: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    /// Also truncates and zero-extends.
    Copy,
    /// A copy that is known to be an address.
    Address,
    Freeze,
    SignExtend,
    ToFlat {
        aperture: u32,
    },
    FromFlat,
    InAperture {
        aperture: u32,
    },
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    /// `a + b * c`, with `b` sign-extended.
    Index,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    LessSigned,
    LessOrEqualSigned,
    Select,
    /// The second operand.
    Exchange,
    Divide {
        signed: bool,
        remainder: bool,
    },
    Float(FloatOp, Format),
    /// A rarer integer operation, given the operands and their width.
    Other(fn([u64; 3], u8) -> u64),
}

impl Pure {
    pub fn new(kind: Kind, from: u8, to: u8) -> Pure {
        Pure { kind, from, to, no_signed_wrap: false, no_unsigned_wrap: false, has_promise: false }
    }

    #[inline(always)]
    pub fn bits(self, [a, b, c]: [u64; 3]) -> u64 {
        let sign = |value| signed(value, self.from);
        mask(self.to)
            & match self.kind {
                Kind::Copy | Kind::Address | Kind::Freeze => a,
                Kind::SignExtend => sign(a) as u64,
                Kind::ToFlat { .. } if a == SEGMENT_NULL => 0,
                Kind::ToFlat { aperture } => u64::from(aperture) << 32 | a,
                Kind::FromFlat if a == 0 => SEGMENT_NULL,
                Kind::FromFlat => a,
                Kind::InAperture { aperture } => u64::from(a >> 32 == u64::from(aperture)),
                Kind::Add => a.wrapping_add(b),
                Kind::Sub => a.wrapping_sub(b),
                Kind::Mul => a.wrapping_mul(b),
                Kind::And => a & b,
                Kind::Or => a | b,
                Kind::Xor => a ^ b,
                Kind::ShiftLeft => a << (b & 63),
                Kind::ShiftRight => a >> (b & 63),
                Kind::ShiftRightSigned => (sign(a) >> (b & 63)) as u64,
                Kind::Index => a.wrapping_add((sign(b) as u64).wrapping_mul(c)),
                Kind::Equal => u64::from(a == b),
                Kind::NotEqual => u64::from(a != b),
                Kind::Less => u64::from(a < b),
                Kind::LessOrEqual => u64::from(a <= b),
                Kind::LessSigned => u64::from(sign(a) < sign(b)),
                Kind::LessOrEqualSigned => u64::from(sign(a) <= sign(b)),
                Kind::Select if a != 0 => b,
                Kind::Select => c,
                Kind::Exchange => b,
                Kind::Divide { .. } if b == 0 => 0,
                Kind::Divide { signed: false, remainder: false } => a / b,
                Kind::Divide { signed: false, remainder: true } => a % b,
                Kind::Divide { signed: true, remainder: false } => sign(a).wrapping_div(sign(b)) as u64,
                Kind::Divide { signed: true, remainder: true } => sign(a).wrapping_rem(sign(b)) as u64,
                Kind::Float(op, format) => op.apply(format, self.from, self.to, [a, b, c]),
                Kind::Other(f) => f([a, b, c], self.from),
            }
    }

    /// Whether this second operand makes the result poison.
    #[inline(always)]
    pub fn is_poisoned_by(self, b: u64) -> bool {
        match self.kind {
            Kind::ShiftLeft | Kind::ShiftRight | Kind::ShiftRightSigned => b >= u64::from(self.from),
            Kind::Divide { .. } => b == 0,
            _ => false,
        }
    }

    pub fn makes_lds_flat(self) -> bool {
        matches!(self.kind, Kind::ToFlat { aperture } if u64::from(aperture) == LDS_APERTURE)
    }

    pub fn has_flags(self) -> bool {
        self.no_signed_wrap || self.no_unsigned_wrap || self.has_promise
    }

    /// Whether the operands break one of the flags, which makes the result poison.
    pub fn breaks_flags(self, [a, b, _]: [u64; 3]) -> bool {
        let is_negative = |value| signed(value, self.from) < 0;
        match self.kind {
            Kind::Index => is_negative(b),
            _ if !self.has_promise => self.overflows(a, b),
            Kind::Or => a & b != 0,
            Kind::ShiftRight | Kind::ShiftRightSigned => u64::from(a.trailing_zeros()) < b,
            Kind::Divide { signed, .. } => {
                Pure { kind: Kind::Divide { signed, remainder: true }, ..self }.bits([a, b, 0]) != 0
            }
            Kind::Copy | Kind::Float(..) => is_negative(a),
            _ => is_negative(a) != is_negative(b),
        }
    }

    fn overflows(self, a: u64, b: u64) -> bool {
        let exact = |a: i128, by: i128| match self.kind {
            Kind::Add => a + by,
            Kind::Sub => a - by,
            Kind::Mul => a.wrapping_mul(by),
            Kind::Copy => a,
            _ => a << (b & 63),
        };
        let (result, sign) = (self.bits([a, b, 0]), |value| i128::from(signed(value, self.from)));
        (self.no_signed_wrap && exact(sign(a), sign(b)) != i128::from(signed(result, self.to)))
            || (self.no_unsigned_wrap && exact(a.into(), b.into()) != i128::from(result))
    }

    /// The result, with its undefined bits and whether it is an address.
    pub fn apply(self, args: [Value; 3]) -> Value {
        let [a, b, c] = args;
        let address = match self.kind {
            Kind::Select => (if a.bits != 0 { b } else { c }).address,
            Kind::Exchange => b.address,
            Kind::Address => true,
            Kind::Sub if a.address && b.address => (a.bits ^ b.bits) >> ALLOCATION_BITS != 0,
            _ => !self.is_test() && (a.address || b.address || c.address),
        };
        Value {
            bits: self.bits([a.bits, b.bits, c.bits]),
            undefined: mask(self.to) & self.undefined(args),
            address,
        }
    }

    /// Whether it compares addresses, rather than computing one.
    pub fn is_test(self) -> bool {
        self.to == 1
    }

    fn undefined(self, [a, b, c]: [Value; 3]) -> u64 {
        let any = a.undefined | b.undefined | c.undefined;
        match self.kind {
            _ if self.is_poisoned_by(b.bits) => u64::MAX,
            _ if any == 0 => 0,
            Kind::Copy | Kind::Address | Kind::Freeze | Kind::Xor => any,
            Kind::Exchange => b.undefined,
            Kind::And => any & (a.bits | a.undefined) & (b.bits | b.undefined),
            Kind::Or => any & (!a.bits | a.undefined) & (!b.bits | b.undefined),
            Kind::SignExtend | Kind::ShiftLeft | Kind::ShiftRight | Kind::ShiftRightSigned
                if b.undefined == 0 =>
            {
                self.bits([a.undefined, b.bits, 0])
            }
            Kind::Mul if a == Value::new(0) || b == Value::new(0) => 0,
            // Carries only travel upwards.
            Kind::Add | Kind::Sub | Kind::Mul | Kind::Index => any | any.wrapping_neg(),
            Kind::Equal | Kind::NotEqual if (a.bits ^ b.bits) & !any != 0 => 0,
            Kind::Less | Kind::LessOrEqual => {
                let (low, high) = (|v: Value| v.bits & !v.undefined, |v: Value| v.bits | v.undefined);
                self.bits([low(a), high(b), 0]) ^ self.bits([high(a), low(b), 0])
            }
            Kind::Select if a.undefined != 0 => b.undefined | c.undefined | (b.bits ^ c.bits),
            Kind::Select => (if a.bits != 0 { b } else { c }).undefined,
            _ => u64::MAX,
        }
    }
}
