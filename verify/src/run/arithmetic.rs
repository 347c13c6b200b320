//! Applies a scalar operation to a whole wave.

use super::Machine;
use super::rows::{Marks, Mask, lanes};
use crate::program::Operand;
use crate::scalar::{Kind, Pure, Value, mask};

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
        let checks_overflow = self.setup.poisons_overflow && (pure.no_signed_wrap || pure.no_unsigned_wrap);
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
            if checks_overflow && pure.overflows([a.bits[lane], b.bits[lane], 0]) {
                value = Value { undefined: mask(pure.to), ..value };
            }
            output.set(lane, value);
        }
        self.finish(to);
    }
}
