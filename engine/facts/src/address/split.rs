//! Takes an integer apart into a sum.

use super::low_bits::ADDRESS_BITS;
use super::ranges::guards::Guard;
use super::ranges::{Interval, Ranges};
use super::sum::{Part, Sum};
use crate::Facts;
use crate::integers::{no_wrap, unsigned};
use crate::values::Node;
use lds_model::FunctionId;
use lds_model::ir::{Op, Value};

/// Takes apart the integers of one function, at a place where `guards` hold.
pub(super) struct Splitter<'f, 'm> {
    pub facts: &'f Facts<'m>,
    pub function: FunctionId,
    pub guards: Vec<Guard>,
    /// So many more operations are taken apart.
    pub splits: u32,
}

impl Splitter<'_, '_> {
    /// The width of an integer, and its values, read as signed.
    pub fn range(&self, value: Value) -> Option<(u32, Interval)> {
        let mut ranges = Ranges::new(self.facts, self.function);
        ranges.bits(value).map(|bits| (bits, ranges.ask(value, bits, &self.guards)))
    }

    /// `value`, read as signed or unsigned, times `scale`.
    pub fn split(&mut self, value: Value, signed: bool, scale: i128) -> Option<Sum> {
        let node = self.facts.node(value);
        let value = if let Node::Value(value) = node { value } else { value };
        let (bits, range) = self.range(value)?;
        i32::try_from(scale).ok()?;
        if let Some(integer) = self.facts.module.integer(value) {
            return Some(Sum::constant(
                scale * if signed { integer.into() } else { unsigned(integer, bits) },
            ));
        }
        let (is_natural, identity) = (range.min >= 0, self.facts.identity(node));
        let signed = signed || is_natural;
        let read = if signed { range } else { range.unsigned(bits) };
        let whole = Sum::of(Part { node, identity, value: Some(value), signed, scale, range: read });
        let Some(pieces) = self.pieces(value, signed, scale, is_natural) else { return Some(whole) };
        // A comparison may bound a sum but not its terms. Only a new stride is worth that loss.
        let finds_stride = pieces.parts.iter().any(|piece| piece.scale.abs() != scale.abs());
        let is_bounded = range != Interval::full(bits) && range.max - range.min < 1 << (ADDRESS_BITS - 2);
        Some(if is_bounded && !finds_stride && !pieces.range().within(whole.range()) {
            whole
        } else {
            pieces
        })
    }

    /// The operands that add up to `value` exactly, taken apart in turn.
    fn pieces(&mut self, value: Value, is_signed: bool, scale: i128, is_natural: bool) -> Option<Sum> {
        let module = self.facts.module;
        let (operation, bits) = (module.operation(value)?, module.types.bits(module.type_of(value)?)?);
        self.splits = self.splits.checked_sub(1)?;
        let (a, b) = match (operation.op, &operation.operands[..]) {
            (Op::ZExt, &[source]) => return self.split(source, false, scale),
            (Op::SExt, &[source]) if is_signed => return self.split(source, true, scale),
            (Op::Trunc, &[source]) if is_signed => {
                // The low bits are the better index unless the wide value can be taken apart.
                let is_sum = module.operation(source).is_some_and(|it| !matches!(it.op, Op::Call | Op::Phi));
                (is_sum && self.range(source)?.1.within(Interval::full(bits))).then_some(())?;
                return self.split(source, true, scale);
            }
            (Op::Add | Op::Sub | Op::Mul | Op::Shl, &[a, b]) => (a, b),
            (Op::Or, &[a, b]) if no_wrap(operation).0 => (a, b),
            _ => return None,
        };
        let (no_signed_wrap, no_unsigned_wrap) = no_wrap(operation);
        let (left, right) = (self.range(a)?.1, self.range(b)?.1);
        let fits =
            left.apply(operation.op, right, bits).is_some_and(|range| range.within(Interval::full(bits)));
        let signed = is_signed && (no_signed_wrap || fits);
        (signed || no_unsigned_wrap && (is_natural || !is_signed)).then_some(())?;
        let factor = |range: Interval| if signed { range } else { range.unsigned(bits) }.single();
        let terms = match operation.op {
            Op::Shl => {
                vec![(a, 1 << right.single().filter(|shift| (0..ADDRESS_BITS.into()).contains(shift))?)]
            }
            Op::Mul => vec![factor(right).map(|factor| (a, factor)).or_else(|| Some((b, factor(left)?)))?],
            op => vec![(a, 1), (b, if op == Op::Sub { -1 } else { 1 })],
        };
        let mut sum = Sum::default();
        for (value, factor) in terms {
            sum.add(self.split(value, signed, scale * factor)?);
        }
        Some(sum)
    }
}
