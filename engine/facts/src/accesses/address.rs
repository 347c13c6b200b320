//! An access's address as a sum of indices times strides.

use super::list::{Address, Index};
use crate::Facts;
use crate::chains::Chain;
use crate::divergence::Sources;
use crate::integers::{no_wrap, unsigned};
use crate::locals::Term;
use crate::low_bits::ADDRESS_BITS;
use crate::query::space_of;
use crate::ranges::guards::{self, Guard};
use crate::ranges::{Interval, Ranges};
use lds_model::ir::{Op, Role, Value};
use lds_model::{FunctionId, InstId};

/// A pointer may be so many casts and offsets away from its object.
const MAX_CHAIN: usize = 64;
/// So many operations of one address are taken apart.
const MAX_SPLITS: u32 = 32;

/// An integer, read as signed or unsigned, times a factor.
#[derive(Clone, Copy)]
struct Part {
    value: Value,
    signed: bool,
    scale: i128,
}

/// A sum of parts that are not taken apart further.
#[derive(Default)]
struct Sum {
    offset: i128,
    parts: Vec<(Part, Interval)>,
}

struct Splitter<'f, 'm> {
    facts: &'f Facts<'m>,
    function: FunctionId,
    ranges: Ranges<'f, 'm>,
    guards: Vec<Guard>,
    splits: u32,
}

/// The offset from `root` of the pointer that is `inst`'s `operand`.
pub(super) fn address(facts: &Facts, root: Value, inst: InstId, operand: u32) -> Option<Address> {
    let module = facts.module;
    let pointer = module.insts[inst].operation.operands[operand as usize];
    let Chain { base, offset, indices, mut is_inbounds } = Chain::new(module, pointer, Some(root), MAX_CHAIN);
    let mut sum = Sum { offset, parts: Vec::new() };
    if base != root {
        return None;
    } else if indices.is_empty() {
        return Some(Address { offset: i32::try_from(sum.offset).ok()?.into(), indices: Vec::new() });
    }
    let function = module.function_of(inst);
    let guards = guards::at(facts, inst);
    let mut splitter =
        Splitter { facts, function, ranges: Ranges::new(facts, function), guards, splits: MAX_SPLITS };
    for (value, stride) in indices {
        let parts = splitter.split(Part { value, signed: true, scale: stride.into() })?;
        // An index that is wider than the pointer loses its high bits, even in bounds.
        let is_cut = splitter.ranges.bits(value)? > ADDRESS_BITS
            && space_of(module, root) == space_of(module, pointer);
        is_inbounds &= !is_cut;
        sum.add(parts);
    }
    (is_inbounds || sum.range().within(Interval::full(ADDRESS_BITS))).then(|| splitter.finish(sum)).flatten()
}

impl Sum {
    fn add(&mut self, other: Self) {
        self.offset += other.offset;
        for (part, range) in other.parts {
            match self.parts.iter_mut().find(|(old, _)| (old.value, old.signed) == (part.value, part.signed))
            {
                Some((old, _)) => old.scale += part.scale,
                None => self.parts.push((part, range)),
            }
        }
    }

    fn range(&self) -> Interval {
        let terms = self.parts.iter().map(|(part, range)| range.times(Interval::point(part.scale)));
        terms.fold(Interval::point(self.offset), Interval::plus)
    }
}

impl Splitter<'_, '_> {
    fn split(&mut self, part: Part) -> Option<Sum> {
        let value = match self.facts.locals(self.function).resolve(part.value) {
            Term::Value(value) => value,
            _ => part.value,
        };
        let (bits, scale) = (self.ranges.bits(value)?, i128::from(i32::try_from(part.scale).ok()?));
        if let Some(integer) = self.facts.module.integer(value) {
            let integer = if part.signed { integer.into() } else { unsigned(integer, bits) };
            return Some(Sum { offset: integer * scale, parts: Vec::new() });
        }
        let range = self.ranges.ask(value, bits, &self.guards);
        let part = Part { value, signed: part.signed || range.min >= 0, scale };
        let whole =
            Sum { offset: 0, parts: vec![(part, if part.signed { range } else { range.unsigned(bits) })] };
        let Some(pieces) = self.pieces(part, bits, range.min >= 0) else { return Some(whole) };
        // A comparison may bound a sum but not its terms. Only a new stride is worth that loss.
        let finds_stride = pieces.parts.iter().any(|(piece, _)| piece.scale.abs() != scale.abs());
        let is_bounded = range != Interval::full(bits) && range.max - range.min < 1 << (ADDRESS_BITS - 2);
        Some(if is_bounded && !finds_stride && !pieces.range().within(whole.range()) {
            whole
        } else {
            pieces
        })
    }

    /// The operands that add up to `part` exactly, taken apart in turn.
    fn pieces(&mut self, part: Part, bits: u32, is_natural: bool) -> Option<Sum> {
        let operation = self.facts.module.operation(part.value)?;
        self.splits = self.splits.checked_sub(1)?;
        let (a, b) = match (operation.op, &operation.operands[..]) {
            (Op::ZExt, &[value]) => return self.split(Part { value, signed: false, ..part }),
            (Op::SExt, &[value]) if part.signed => return self.split(Part { value, ..part }),
            (Op::Trunc, &[value]) if part.signed => {
                let source = self.ranges.ask(value, self.ranges.bits(value)?, &self.guards);
                // The low bits are the better index unless the wide value can be taken apart.
                let is_sum = self
                    .facts
                    .module
                    .operation(value)
                    .is_some_and(|operation| !matches!(operation.op, Op::Call | Op::Phi));
                return (is_sum && source.within(Interval::full(bits)))
                    .then(|| self.split(Part { value, ..part }))
                    .flatten();
            }
            (Op::Add | Op::Sub | Op::Mul | Op::Shl, &[a, b]) => (a, b),
            (Op::Or, &[a, b]) if no_wrap(operation).0 => (a, b),
            _ => return None,
        };
        let (no_signed_wrap, no_unsigned_wrap) = no_wrap(operation);
        let [left, right] = [a, b].map(|value| self.ranges.ask(value, bits, &self.guards));
        let fits =
            left.apply(operation.op, right, bits).is_some_and(|range| range.within(Interval::full(bits)));
        let signed = part.signed && (no_signed_wrap || fits);
        (signed || no_unsigned_wrap && (is_natural || !part.signed)).then_some(())?;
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
            sum.add(self.split(Part { value, signed, scale: part.scale * factor })?);
        }
        Some(sum)
    }

    fn finish(&self, sum: Sum) -> Option<Address> {
        let is_kernel = self.facts.module.functions[self.function].role == Role::Kernel;
        let divergent = if is_kernel { Sources::WORK_ITEM } else { Sources::ALL };
        let index = |&(Part { value, signed, scale }, range): &(Part, Interval)| {
            let widest =
                if signed { Interval::full(ADDRESS_BITS) } else { Interval::new(0, u32::MAX.into()) };
            let range = if range.within(widest) { range } else { widest };
            let sources = self.facts.sources(self.function, self.facts.locals(self.function).resolve(value));
            Index {
                value,
                signed,
                stride: scale as i64,
                min: range.min as i64,
                max: range.max as i64,
                divergent: sources.meets(divergent),
            }
        };
        let mut indices: Vec<_> = sum.parts.iter().filter(|(part, _)| part.scale != 0).map(index).collect();
        indices.sort_by_key(|index| std::cmp::Reverse(index.stride.abs()));
        Some(Address { offset: i32::try_from(sum.offset).ok()?.into(), indices })
    }
}
