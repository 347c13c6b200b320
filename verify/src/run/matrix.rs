//! Runs matrix instructions and transposing reads, which treat a wave's registers as one array.

use super::rows::{Row, lanes};
use super::{Machine, Stop};
use crate::matrix::{Product, Spread};
use crate::program::{Operand, Transpose};
use crate::scalar::{Value, mask};

/// The exponent of a scale of 1.
const SCALE_BIAS: i32 = 127;

/// A field of the bits that `rows` hold together in one lane.
fn field(rows: &[Row], row_bits: u8, lane: usize, index: usize, bits: u8) -> Value {
    let (row_bits, mut field, mut filled) = (usize::from(row_bits), Value::new(0), 0);
    while filled < usize::from(bits) {
        let position = index * usize::from(bits) + filled;
        let (piece, shift) = (rows[position / row_bits].get(lane), position % row_bits);
        field.bits |= piece.bits >> shift << filled & mask(bits);
        field.undefined |= piece.undefined >> shift << filled & mask(bits);
        field.address |= piece.address;
        filled += row_bits - shift;
    }
    field
}

impl Machine<'_, '_> {
    pub(super) fn multiply(&mut self, product: &Product, to: u32, args: &[Operand]) -> Result<(), Stop> {
        if !product.suits(self.width) {
            return Err(Stop::Unknown);
        }
        let (stretch, active) = (product.stretch(self.width), self.wave.frame.active);
        self.charge(product.results as u64)?;
        let [a, b] = [0, 1].map(|side| self.factor(product, side, args));
        let sums = &args[product.factors[0].scalars + product.factors[1].scalars..][..product.results];
        for (item, &sum) in sums.iter().enumerate() {
            for lane in lanes(active) {
                let mut value = self.row(sum).get(lane);
                let mut is_defined = value.undefined == 0;
                if let Some(coordinates) = product.coordinates(lane, item, self.width) {
                    let mut total = product.sum.decode(value.bits, 0);
                    for part in 0..product.depth / stretch {
                        let [row, column] = product.sources(coordinates, part);
                        let (Some(row), Some(column)) = (&a[row], &b[column]) else {
                            is_defined = false;
                            break;
                        };
                        total += row.iter().zip(column).map(|(a, b)| a * b).sum::<f64>();
                    }
                    value.bits = product.sum.encode(total, product.saturates);
                } else {
                    is_defined &= matches!(product.spread, Spread::Rdna3 { is_tied: true, .. });
                }
                value.undefined = if is_defined { 0 } else { mask(product.sum.bits()) };
                self.output.set(lane, value);
            }
            self.finish(to + item as u32);
        }
        Ok(())
    }

    /// The elements of A or of B in each lane, if they are defined. The hardware reads idle lanes too.
    fn factor(&self, product: &Product, side: usize, args: &[Operand]) -> Vec<Option<Vec<f64>>> {
        let factor = product.factors[side];
        let scalars = &args[side * product.factors[0].scalars..][..factor.scalars];
        let rows = Vec::from_iter(scalars.iter().map(|&scalar| self.row(scalar)));
        let extra_bias = self.processor().extra_bias();
        let elements = |lane: usize| {
            let defined = |value: Value| (value.undefined == 0).then_some(value.bits);
            let scale = factor.scale_byte.map_or(Some(0), |byte| {
                let scale = field(&[self.row(args[args.len() - 2 + side])], 32, lane, byte.into(), 8);
                Some(defined(scale)? as i32 - SCALE_BIAS)
            })?;
            let element = |index| {
                let bits = defined(field(&rows, factor.scalar_bits, lane, index, factor.element.bits()))?;
                Some(libm::ldexp(factor.element.decode(bits, extra_bias), scale))
            };
            (0..product.stretch(self.width)).map(element).collect()
        };
        (0..self.width)
            .map(|lane| (self.wave.frame.active >> lane & 1 != 0).then(|| elements(lane))?)
            .collect()
    }

    /// Exchanges the elements that the lanes of a transposing read have loaded.
    pub(super) fn transpose(&mut self, transpose: Transpose, to: u32, args: &[Operand]) {
        let Transpose { element_bits, scalar_bits, source } = transpose;
        let count = args.len() * usize::from(scalar_bits) / usize::from(element_bits);
        let frame = &self.wave.frame;
        for scalar in 0..args.len() {
            let rows =
                Vec::from_iter(args.iter().map(|&arg| frame.row(&self.wave.rows, self.constants, arg)));
            let first = scalar * usize::from(scalar_bits);
            for lane in lanes(frame.active) {
                let mut value = Value::new(0);
                for index in 0..count {
                    let shift = (index * usize::from(element_bits)) as i32 - first as i32;
                    if shift <= -i32::from(element_bits) || shift >= scalar_bits.into() {
                        continue;
                    }
                    let from = source(lane, index);
                    let element = match frame.active >> from & 1 {
                        0 => Value { undefined: mask(element_bits), ..Value::default() },
                        _ => field(&rows, scalar_bits, from, lane % count, element_bits),
                    };
                    let place = |bits: u64| (bits << shift.max(0) >> (-shift).max(0)) & mask(scalar_bits);
                    value.bits |= place(element.bits);
                    value.undefined |= place(element.undefined);
                    value.address |= element.address;
                }
                self.output.set(lane, value);
            }
            self.wave.rows.write(frame.registers + to as usize + scalar, &self.output, frame.active);
        }
    }
}
