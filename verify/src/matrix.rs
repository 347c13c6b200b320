//! The matrix instructions, MFMA and WMMA: which lane holds which element of `D = A * B + C`.

use crate::float::Format;
use crate::scalar::{mask, signed};

/// The type of a matrix's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    Float(Format),
    /// A float of at most 8 bits. Every bit pattern counts as a number.
    Small {
        exponent: u8,
        mantissa: u8,
    },
    Integer {
        bits: u8,
        is_signed: bool,
    },
}

impl Element {
    pub fn bits(self) -> u8 {
        match self {
            Element::Float(format) => format.bits(),
            Element::Small { exponent, mantissa } => 1 + exponent + mantissa,
            Element::Integer { bits, .. } => bits,
        }
    }

    /// `extra_bias` is what the processor adds to the usual bias of small floats.
    pub fn decode(self, bits: u64, extra_bias: i32) -> f64 {
        match self {
            Element::Float(format) => format.decode(bits),
            Element::Integer { bits: width, is_signed: true } => signed(bits, width) as f64,
            Element::Integer { .. } => bits as f64,
            Element::Small { exponent, mantissa } => {
                let (power, fraction) = (bits >> mantissa & mask(exponent), bits & mask(mantissa));
                let digits = fraction | u64::from(power != 0) << mantissa;
                let bias = mask(exponent - 1) as i32 + extra_bias + i32::from(mantissa);
                let size = libm::ldexp(digits as f64, power.max(1) as i32 - bias);
                if bits >> (exponent + mantissa) == 0 { size } else { -size }
            }
        }
    }

    pub fn encode(self, value: f64, saturates: bool) -> u64 {
        match self {
            Element::Float(format) => format.encode(value),
            _ if saturates => u64::from(value as i32 as u32),
            _ => value as i64 as u64 & mask(32),
        }
    }
}

/// How a family of processors spreads the matrices over a wave.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Spread {
    /// MFMA. The fields are its operands `cbsz`, `abid` and `blgp`, which broadcast blocks of A and lanes of B.
    Cdna { broadcast_bits: u8, broadcast_block: u8, lane_pattern: u8 },
    /// WMMA on gfx11. Results of 16 bits take one half of each register, and leave the other if tied.
    Rdna3 { is_high: bool, is_tied: bool },
    /// WMMA on gfx12.
    Rdna4,
}

/// A or B.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Factor {
    pub element: Element,
    /// The scalars that hold a lane's elements, and the bits of each.
    pub scalars: usize,
    pub scalar_bits: u8,
    /// Which byte of its scale operand is the lane's exponent, if it is scaled.
    pub scale_byte: Option<u8>,
}

impl Factor {
    pub fn capacity(self) -> usize {
        self.scalars * usize::from(self.scalar_bits) / usize::from(self.element.bits())
    }
}

/// An instruction that multiplies `blocks` pairs of `size` x `depth` and `depth` x `size` matrices. Its
/// operands are the scalars of A, B and C, and then the scales.
#[derive(Debug)]
pub(crate) struct Product {
    pub size: usize,
    pub depth: usize,
    pub blocks: usize,
    pub factors: [Factor; 2],
    pub sum: Element,
    /// The scalars of C and of D.
    pub results: usize,
    pub saturates: bool,
    pub spread: Spread,
}

impl Product {
    /// How many elements of a row of A, or of a column of B, one lane holds.
    pub fn stretch(&self, wave_size: usize) -> usize {
        match self.spread {
            Spread::Cdna { .. } => self.size * self.depth * self.blocks / wave_size,
            _ => self.factors[0].capacity().min(self.depth),
        }
    }

    /// Whether the operands are those of an instruction for this wave size.
    pub fn suits(&self, wave_size: usize) -> bool {
        let stretch = self.stretch(wave_size);
        let is_half_used = matches!(self.spread, Spread::Rdna3 { .. }) && self.sum.bits() == 16;
        self.factors.iter().all(|factor| (1..=factor.capacity()).contains(&stretch))
            && self.size * self.blocks * self.depth.div_ceil(stretch) <= wave_size
            && self.results * wave_size == (self.size * self.size * self.blocks) << usize::from(is_half_used)
            && (wave_size == 64 || !matches!(self.spread, Spread::Cdna { .. }))
    }

    /// The lanes that hold the `part`th stretch of a row of A and of a column of B.
    pub fn sources(&self, [block, row, column]: [usize; 3], part: usize) -> [usize; 2] {
        let lane = |block: usize, index: usize| index + self.size * (block + self.blocks * part);
        let Spread::Cdna { broadcast_bits, broadcast_block, lane_pattern } = self.spread else {
            return [lane(block, row), lane(block, column)];
        };
        let shared = ((1 << broadcast_bits) - 1) & (self.blocks - 1);
        let b = lane(block, column);
        let b = match usize::from(lane_pattern) {
            0 => b,
            half @ (1 | 2) => b % 32 + 32 * (half - 1),
            3 => (b + 16) % 64,
            quarter => b % 16 + 16 * (quarter % 4),
        };
        [lane(block & !shared | usize::from(broadcast_block) & shared, row), b]
    }

    /// The block, row and column of a lane's `item`th scalar of D, if that holds an element.
    pub fn coordinates(&self, lane: usize, item: usize, wave_size: usize) -> Option<[usize; 3]> {
        let (size, group, column) = (self.size, lane / self.size, lane % self.size);
        let [block, row] = match self.spread {
            Spread::Cdna { .. } if self.sum.bits() == 64 && size == 4 => [group % 4, group / 4],
            Spread::Cdna { .. } => {
                // Rows come in runs, which go to the groups of lanes in turn and on through the blocks.
                let run = if self.sum.bits() == 64 { 1 } else { 4 };
                let row = item % run + run * (group + item / run * (64 / size));
                [row / size, row % size]
            }
            Spread::Rdna3 { is_high, .. } if self.sum.bits() == 16 => {
                (item % 2 == usize::from(is_high)).then_some([0, item / 2 * (wave_size / 16) + group])?
            }
            Spread::Rdna3 { .. } => [0, item * (wave_size / 16) + group],
            Spread::Rdna4 => [0, 8 * (group % 2) + 4 * (group / 2) + item],
        };
        Some([block, row, column])
    }
}
