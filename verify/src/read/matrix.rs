//! Translates MFMA, WMMA and transposing reads.

use super::body::Body;
use super::llvm::Value;
use crate::float::Format;
use crate::matrix::{Element, Factor, Product, Spread};
use crate::program::{Access, Op, Operand, Transpose, WaveOp};

/// The formats that the operands `cbsz` and `blgp` of a scaled MFMA number: exponent and mantissa bits.
const SCALED_FORMATS: [(u8, u8); 5] = [(4, 3), (5, 2), (2, 3), (3, 2), (2, 1)];

fn element(name: &str) -> Option<Element> {
    Some(match name {
        "f16" => Element::Float(Format::Half),
        "bf16" => Element::Float(Format::Brain),
        "f32" | "xf32" => Element::Float(Format::Single),
        "f64" => Element::Float(Format::Double),
        "fp8" => Element::Small { exponent: 4, mantissa: 3 },
        "bf8" => Element::Small { exponent: 5, mantissa: 2 },
        "iu4" => Element::Integer { bits: 4, is_signed: true },
        "i8" | "iu8" => Element::Integer { bits: 8, is_signed: true },
        "i32" => Element::Integer { bits: 32, is_signed: true },
        _ => return None,
    })
}

/// What a name such as `f32.32x32x8bf16.1k` or `f32.16x16x16.fp8.bf8.v8f32` says.
struct Shape {
    sum: Element,
    size: usize,
    depth: usize,
    elements: Option<[Element; 2]>,
}

impl Shape {
    fn parse(name: &str) -> Option<Shape> {
        let (sum, rest) = name.split_once('.')?;
        let [rows, columns, rest] = Vec::from_iter(rest.splitn(3, 'x'))[..] else { return None };
        let (depth, types) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let mut types = types.trim_start_matches('.').split('.').map(element);
        let elements = types.next()?.map(|a| match (a, types.next().flatten()) {
            (Element::Small { .. }, Some(b)) => [a, b],
            _ => [a, a],
        });
        let size = rows.parse().ok().filter(|_| rows == columns)?;
        Some(Shape { sum: element(sum)?, size, depth: depth.parse().ok()?, elements })
    }
}

fn small(value: Value) -> Option<u8> {
    u8::try_from(value.number()?).ok()
}

impl Body<'_, '_> {
    /// `name` is what follows `llvm.amdgcn.mfma.`.
    pub fn mfma(&mut self, call: Value, name: &str, args: &[Value]) -> Option<()> {
        let spread = |broadcast_bits: u8, broadcast_block, lane_pattern| Spread::Cdna {
            broadcast_bits: broadcast_bits.min(4),
            broadcast_block,
            lane_pattern,
        };
        let Some(name) = name.strip_prefix("scale.") else {
            let (shape, pattern) = (Shape::parse(name)?, small(args[5])?);
            // With doubles, gfx942 reads the lane pattern as signs.
            (shape.sum.bits() < 64 || pattern == 0).then_some(())?;
            let spread = spread(small(args[3])?, small(args[4])?, pattern);
            let product = self.product(&shape, shape.elements?, [args[0], args[1], args[2]], spread)?;
            return self.multiply(call, product, &args[..3]);
        };
        let format = |code: Value| {
            let &(exponent, mantissa) = SCALED_FORMATS.get(usize::from(small(code)?))?;
            Some(Element::Small { exponent, mantissa })
        };
        let (shape, elements) = (Shape::parse(name)?, [format(args[3])?, format(args[4])?]);
        let mut product = self.product(&shape, elements, [args[0], args[1], args[2]], spread(0, 0, 0))?;
        // Two literal zeros select the instruction without scales.
        if !(args[6].is_constant() && args[6].is_zero() && args[8].is_constant() && args[8].is_zero()) {
            product.factors[0].scale_byte = Some(small(args[5])? % 4);
            product.factors[1].scale_byte = Some(small(args[7])? % 4);
        }
        self.multiply(call, product, &[args[0], args[1], args[2], args[6], args[8]])
    }

    /// The forms of gfx11 and gfx12.0. `name` is what follows `llvm.amdgcn.wmma.`.
    pub fn wmma(&mut self, call: Value, name: &str, args: &[Value]) -> Option<()> {
        let shape = Shape::parse(name)?;
        let mut elements = shape.elements?;
        let (matrices, flag) = match (elements[0], args) {
            (Element::Integer { bits, .. }, &[a_sign, a, b_sign, b, c, flag]) => {
                elements = [a_sign, b_sign].map(|sign| Element::Integer { bits, is_signed: !sign.is_zero() });
                ([a, b, c], !flag.is_zero())
            }
            (_, &[a, b, c]) => ([a, b, c], false),
            (_, &[a, b, c, flag]) => ([a, b, c], !flag.is_zero()),
            _ => return None,
        };
        let mut product = self.product(&shape, elements, matrices, Spread::Rdna4)?;
        // On gfx11 each lane holds a whole row.
        if product.factors[0].capacity() == shape.depth {
            product.spread = Spread::Rdna3 { is_high: flag, is_tied: name.contains(".tied") };
        }
        self.multiply(call, Product { saturates: flag, ..product }, &matrices)
    }

    fn product(
        &self,
        shape: &Shape,
        elements: [Element; 2],
        matrices: [Value; 3],
        spread: Spread,
    ) -> Option<Product> {
        let [a, b, c] = matrices.map(|matrix| self.layout.parts(matrix.ty()));
        let factor = |parts: Option<Vec<crate::program::Part>>, element| {
            let parts = parts?;
            Some(Factor { element, scalars: parts.len(), scalar_bits: parts.first()?.bits, scale_byte: None })
        };
        let &Shape { sum, size, depth, .. } = shape;
        let results = c.filter(|parts| parts.iter().all(|part| part.bits == sum.bits()))?.len();
        let blocks =
            if matches!(spread, Spread::Cdna { .. }) { (64 * results / size.pow(2)).max(1) } else { 1 };
        let factors = [factor(a, elements[0])?, factor(b, elements[1])?];
        Some(Product { size, depth, blocks, factors, sum, results, saturates: false, spread })
    }

    fn multiply(&mut self, call: Value, product: Product, args: &[Value]) -> Option<()> {
        let (to, args) = (self.result(call)?.start, self.flatten(args)?.into());
        self.emit(Op::Wave { op: WaveOp::Multiply(Box::new(product)), to, args })
    }

    /// `ds.read.trN` of gfx950 and `ds.load.trN` of gfx1250. Each lane loads at its own address, and then
    /// gets one element from each of several lanes.
    pub fn transposing_read(&mut self, call: Value, name: &str, pointer: Value) -> Option<()> {
        let (element_bits, bits, source): (u8, usize, fn(usize, usize) -> usize) = match name {
            "read.tr16" => (16, 64, |lane, index| (lane & !15) + lane % 16 / 4 + 4 * index),
            "read.tr8" => (8, 64, |lane, index| (lane & !15) + lane % 16 / 8 + 2 * index),
            "read.tr6" => (6, 96, |lane, index| (lane & !15) + index),
            "read.tr4" => (4, 64, |lane, index| (lane & !15) + index),
            "load.tr16" => (16, 128, |lane, index| (lane & !7) + index),
            "load.tr8" => (8, 64, |lane, index| (lane & !15) + lane % 16 / 8 * 4 + index % 4 + index / 4 * 8),
            "load.tr6" => (6, 96, |lane, index| (lane & 32) + lane % 32 / 16 * 4 + index % 4 + index / 4 * 8),
            "load.tr4" => {
                (4, 64, |lane, index| (lane & 32) + lane % 32 / 16 * 8 + index % 8 + index / 8 * 16)
            }
            _ => return None,
        };
        let (parts, scalar_bits) = (self.layout.parts(call.ty())?, self.layout.part(call.ty())?.bits);
        (parts.len() * usize::from(scalar_bits) == bits && scalar_bits >= 8).then_some(())?;
        let from =
            Access { is_for_hardware: true, ..self.access(pointer, (bits as u32 / 8).next_power_of_two())? };
        let loaded = self.fresh(parts.len() as u32);
        let args = (loaded..).take(parts.len()).map(Operand::Register).collect();
        self.emit(Op::Load { from, to: loaded, parts: parts.into() });
        let (op, to) =
            (WaveOp::Transpose(Transpose { element_bits, scalar_bits, source }), self.result(call)?.start);
        self.emit(Op::Wave { op, to, args })
    }
}
