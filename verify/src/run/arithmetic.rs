//! Applies arithmetic to a whole wave.

use super::Machine;
use super::rows::{Marks, Mask, lanes};
use crate::program::{Class, Opaque, Operand, Wide};
use crate::scalar::{Kind, Pure, Value, mask};
use crate::seed::{Pattern, mix};

/// With no more active lanes than this, computing the idle ones too is not worth it.
const FEW_LANES: u32 = 6;

/// Computes every lane of a cheap operation, in a loop of its own that the compiler can vectorise.
fn all_lanes(pure: Pure, output: &mut [u64], [a, b, c]: [&[u64]; 3]) -> bool {
    macro_rules! specialise {
        ($($kind:ident)*) => {
            match pure.kind {
                $(Kind::$kind => {
                    let pure = Pure { kind: Kind::$kind, ..pure };
                    let (output, b, c) = (&mut output[..a.len()], &b[..a.len()], &c[..a.len()]);
                    for lane in 0..a.len() {
                        output[lane] = pure.bits([a[lane], b[lane], c[lane]]);
                    }
                })*
                _ => return false,
            }
        };
    }
    specialise!(Copy Address SignExtend Add Sub Mul And Or Xor ShiftLeft ShiftRight ShiftRightSigned Index
        Equal NotEqual Less LessOrEqual LessSigned LessOrEqualSigned Select);
    true
}

impl Machine<'_, '_> {
    pub(super) fn compute(&mut self, pure: Pure, to: u32, args: &[Operand; 3]) {
        let (frame, output) = (&self.wave.frame, &mut self.output);
        let row = |index: usize| frame.row(&self.wave.rows, self.constants, args[index]);
        let (a, b, c) = (row(0), row(1), row(2));
        if frame.active.count_ones() <= FEW_LANES
            || !all_lanes(pure, &mut output.bits, [a.bits, b.bits, c.bits])
        {
            for lane in lanes(frame.active) {
                output.bits[lane] = pure.bits([a.bits[lane], b.bits[lane], c.bits[lane]]);
            }
        }
        let addresses = a.marks.address | b.marks.address | c.marks.address;
        output.marks = Marks { undefined: 0, address: if pure.is_test() { 0 } else { addresses } };

        // The lanes for which plain bits are not the whole answer.
        let checks_overflow = self.setup.poisons_overflow && pure.has_flags();
        let special = match pure.kind {
            _ if checks_overflow => Mask::MAX,
            Kind::Address => Mask::MAX,
            Kind::Select => addresses,
            Kind::Sub => a.marks.address & b.marks.address,
            Kind::ShiftLeft | Kind::ShiftRight | Kind::ShiftRightSigned | Kind::Divide { .. } => {
                lanes(frame.active)
                    .filter(|&lane| pure.is_poisoned_by(b.bits[lane]))
                    .map(|lane| 1 << lane)
                    .sum()
            }
            _ => 0,
        };
        for lane in
            lanes(frame.active & (special | a.marks.undefined | b.marks.undefined | c.marks.undefined))
        {
            let mut value = pure.apply([a.get(lane), b.get(lane), c.get(lane)]);
            if checks_overflow && pure.breaks_flags([a.bits[lane], b.bits[lane], 0]) {
                value = Value { undefined: mask(pure.to), ..value };
            }
            output.set(lane, value);
        }
        self.finish(to);
    }

    pub(super) fn compute_wide(&mut self, wide: &Wide) {
        for half in 0..wide.bits.div_ceil(64) {
            let all = mask((wide.bits - 64 * half).min(64) as u8);
            for lane in lanes(self.wave.frame.active) {
                let args = wide.args.map(|halves| halves.map(|operand| self.row(operand).get(lane)));
                let numbers = args.map(|[low, high]| u128::from(high.bits) << 64 | u128::from(low.bits));
                let (result, args) = ((wide.function)(numbers, wide.from), args.as_flattened());
                let is_defined = result.is_some() && args.iter().all(|arg| arg.undefined == 0);
                let value = Value {
                    bits: (result.unwrap_or(0) >> (64 * half)) as u64 & all,
                    undefined: if is_defined { 0 } else { all },
                    address: wide.bits > 1 && args.iter().any(|arg| arg.address),
                };
                self.output.set(lane, value);
            }
            self.finish(wide.to + half);
        }
    }

    pub(super) fn compute_opaque(&mut self, opaque: &Opaque) {
        let site = self.site();
        let (first, count) = self.record.opaque.unwrap_or((site, 0));
        self.record.opaque = Some((first, count + 1));
        let join = |all: Value, next: Value| Value {
            bits: mix(all.bits, next.bits),
            undefined: all.undefined | next.undefined,
            address: all.address || next.address,
        };
        let (active, name) = (self.wave.frame.active, Value::new(opaque.name_hash));
        let own = |lane| opaque.args.iter().map(|&arg| self.row(arg).get(lane)).fold(name, join);
        let mut digests = Vec::from_iter(lanes(active).map(own));
        if opaque.reads_other_lanes {
            let all = digests.iter().copied().fold(name, join);
            digests = lanes(active).map(|lane| join(all, Value::new(lane as u64))).collect();
        }
        for (part, register) in opaque.results.iter().zip(opaque.to..) {
            for (lane, digest) in lanes(active).zip(&digests) {
                let index = u64::from(register - opaque.to);
                // A NaN or an infinity would hide later differences.
                let is_float = matches!(part.class, Class::Float(_));
                let bits =
                    if is_float { Pattern::Mixed.word(digest.bits, index) } else { mix(digest.bits, index) };
                let undefined = if digest.undefined == 0 { 0 } else { mask(part.bits) };
                self.output.set(lane, Value { bits: bits & mask(part.bits), undefined, ..*digest });
            }
            self.finish(register);
        }
    }
}
