//! Operations across the lanes of a wave, as the instruction set manuals define them.

use super::rows::{Mask, Row, lanes};
use super::{Machine, Stop};
use crate::program::{LaneOp, Operand};
use crate::scalar::{Value, mask};

/// The operands of a cross-lane operation.
struct Operands<'r> {
    rows: Vec<Row<'r>>,
    active: Mask,
    width: usize,
}

impl Machine<'_, '_> {
    pub(super) fn cross_lane(&mut self, op: LaneOp, to: u32, args: &[Operand]) -> Result<(), Stop> {
        let frame = &self.wave.frame;
        let rows = args.iter().map(|&arg| frame.row(&self.wave.rows, self.constants, arg)).collect();
        let operands = Operands { rows, active: frame.active, width: self.width };
        if let Some(value) = operands.uniform(op) {
            self.output.fill(value);
        } else {
            for lane in lanes(frame.active) {
                self.output.set(lane, operands.lane(op, lane).ok_or(Stop::Unknown)?);
            }
        }
        self.finish(to);
        Ok(())
    }
}

impl Operands<'_> {
    /// The result, if it is the same in all lanes.
    fn uniform(&self, op: LaneOp) -> Option<Value> {
        let first = self.rows[0];
        Some(match op {
            LaneOp::Ballot { shift, bits } => {
                let set: Mask = lanes(self.active).map(|lane| (first.bits[lane] & 1) << lane).sum();
                let field = |lanes: Mask| lanes >> shift & mask(bits);
                Value {
                    bits: field(set),
                    undefined: field(first.marks.undefined & self.active),
                    address: false,
                }
            }
            LaneOp::ReadFirst => first.get(self.active.trailing_zeros() as usize),
            LaneOp::Reduce(pure) => lanes(self.active)
                .map(|lane| first.get(lane))
                .reduce(|a, b| pure.apply([a, b, Value::new(0)]))?,
            _ => return None,
        })
    }

    /// An operand in another lane, if that lane is active.
    fn fetch(&self, operand: usize, lane: usize) -> Option<Value> {
        (lane < self.width && self.active >> lane & 1 != 0).then(|| self.rows[operand].get(lane))
    }

    fn lane(&self, op: LaneOp, lane: usize) -> Option<Value> {
        let own = |operand: usize| self.rows[operand].get(lane);
        let number = |operand: usize| own(operand).bits as usize;
        let (zero, undefined) = (Value::new(0), Value { undefined: mask(32), ..Value::default() });
        let chosen_by =
            |operand: usize, value: Value| if own(operand).undefined == 0 { value } else { undefined };
        // What a permutation reads from an idle lane, by its last two operands, `fi` and `bound_ctrl`.
        let missing = |old: Value| match [2, 1].map(|back| number(self.rows.len() - back)) {
            [0, 0] => old,
            [0, _] => zero,
            _ => undefined,
        };
        Some(match op {
            LaneOp::InverseBallot => chosen_by(0, Value::new(own(0).bits >> lane & 1)),
            LaneOp::CountBelow { high } => {
                let below = ((1u64 << lane) - 1) >> (32 * u32::from(high));
                let count = u64::from((below & own(0).bits).count_ones());
                let is_undefined = below & own(0).undefined != 0;
                if is_undefined {
                    undefined
                } else {
                    chosen_by(1, Value::new((count + own(1).bits) & mask(32)))
                }
            }
            LaneOp::Read => chosen_by(1, self.fetch(0, number(1) % self.width).unwrap_or(undefined)),
            LaneOp::Write => own(if number(1) % self.width == lane { 0 } else { 2 }),
            LaneOp::BackwardPermute => {
                chosen_by(0, self.fetch(1, number(0) / 4 % self.width).unwrap_or(zero))
            }
            LaneOp::ForwardPermute => {
                let sends = |&from: &usize| self.rows[0].bits[from] as usize / 4 % self.width == lane;
                lanes(self.active).filter(sends).last().map_or(zero, |from| self.rows[1].get(from))
            }
            LaneOp::Swizzle => self.fetch(0, swizzle_source(number(1), lane)).unwrap_or(zero),
            LaneOp::Dpp if number(3) >> (lane / 16) & number(4) >> (lane / 4 % 4) & 1 == 0 => own(0),
            LaneOp::Dpp => {
                let missing = if number(5) != 0 { zero } else { own(0) };
                self.fetch(1, dpp_source(number(2), lane)?).unwrap_or(missing)
            }
            LaneOp::Dpp8 => self.fetch(0, lane & !7 | number(1) >> (3 * (lane % 8)) & 7).unwrap_or(zero),
            LaneOp::Permute16 { across, is_variable } => {
                let selector = if is_variable {
                    own(2).bits
                } else {
                    (own(3).bits << 32 | own(2).bits) >> (4 * (lane % 16))
                };
                let source = ((lane & !15) ^ (16 * usize::from(across))) + (selector & 15) as usize;
                self.fetch(1, source).unwrap_or(missing(own(0)))
            }
            // The odd rows of the first operand change places with the even rows of the second.
            LaneOp::Swap { lanes, is_second } => {
                let (kept, lanes) = (usize::from(is_second), usize::from(lanes));
                let stays = (lane & lanes != 0) == is_second;
                if stays {
                    own(kept)
                } else {
                    self.fetch(1 - kept, lane ^ lanes).unwrap_or(missing(own(kept)))
                }
            }
            LaneOp::WholeWave => (self.active == mask(self.width as u8)).then(|| own(0))?,
            LaneOp::SwapHalves => self.fetch(0, (lane ^ 32) % self.width).unwrap_or(undefined),
            LaneOp::Ballot { .. } | LaneOp::ReadFirst | LaneOp::Reduce(_) => return None,
        })
    }
}

fn quad_source(pattern: usize, lane: usize) -> usize {
    lane & !3 | pattern >> (2 * (lane % 4)) & 3
}

/// The lane that `ds_swizzle_b32` reads, in its bit-mask, quad, rotate and FFT modes.
fn swizzle_source(pattern: usize, lane: usize) -> usize {
    let (kept, amount) = (pattern & 31, pattern >> 5 & 31);
    let source = match pattern & 0xffff {
        ..0x8000 => (lane & kept | amount) ^ pattern >> 10,
        0x8000..0xc000 => quad_source(pattern, lane),
        0xc000..0xe000 => {
            lane & kept | (lane + if pattern & 0x400 == 0 { amount } else { 32 - amount }) & !kept
        }
        _ => lane & kept | usize::from((lane as u8).reverse_bits()) >> (3 + kept.count_ones()),
    };
    lane & 32 | source & 31
}

/// The lane that a DPP control reads, which lies outside the wave if there is none.
fn dpp_source(control: usize, lane: usize) -> Option<usize> {
    const NO_LANE: usize = usize::MAX;
    let (row, column, amount) = (lane & !15, lane % 16, control % 16);
    let in_row = |column: usize| if column < 16 { row + column } else { NO_LANE };
    Some(match control {
        ..=0xff => quad_source(control, lane),
        0x101..=0x10f => in_row(column + amount),
        0x111..=0x11f => in_row(column.wrapping_sub(amount)),
        0x121..0x130 => row + (column + 16 - amount) % 16,
        0x130 => lane + 1,
        0x134 => (lane + 1) % 64,
        0x138 => lane.wrapping_sub(1),
        0x13c => (lane + 63) % 64,
        0x140 => lane ^ 15,
        0x141 => lane ^ 7,
        0x142 => row.wrapping_sub(1),
        0x143 if lane >= 32 => 31,
        0x143 => NO_LANE,
        0x150..0x160 => row + amount,
        0x160..0x170 => lane ^ amount,
        _ => return None,
    })
}
