//! A map on byte offsets, as a small program that can be both evaluated and emitted.

use lds_model::ir::{Op, Predicate};

/// Arithmetic on 32 bits, unsigned and wrapping. The last step gives the result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map(pub Vec<Step>);

/// Operands are the indices of earlier steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Offset,
    Int(u32),
    Binary(Op, [usize; 2]),
    Compare(Predicate, [usize; 2]),
    Select([usize; 3]),
}

impl Map {
    pub fn identity() -> Self {
        Self(vec![Step::Offset])
    }

    /// This map, and then `next`.
    pub fn then(&self, next: &Self) -> Self {
        let (mut steps, shift) = (self.0.clone(), self.0.len());
        let moved = |index: usize| if next.0[index] == Step::Offset { shift - 1 } else { index + shift };
        steps.extend(next.0.iter().map(|&step| match step {
            Step::Binary(op, operands) => Step::Binary(op, operands.map(moved)),
            Step::Compare(predicate, operands) => Step::Compare(predicate, operands.map(moved)),
            Step::Select(operands) => Step::Select(operands.map(moved)),
            other => other,
        }));
        if next.0.last() == Some(&Step::Offset) { self.clone() } else { Self(steps) }
    }

    /// Where each of the offsets goes.
    pub fn apply(&self, offsets: &[u32]) -> Vec<u32> {
        let mut result = Vec::with_capacity(offsets.len());
        for chunk in offsets.chunks(256) {
            let mut columns: Vec<Vec<u32>> = Vec::with_capacity(self.0.len());
            for &step in &self.0 {
                let pairs = |[a, b]: [usize; 2]| columns[a].iter().copied().zip(columns[b].iter().copied());
                columns.push(match step {
                    Step::Offset => chunk.to_vec(),
                    Step::Int(value) => vec![value; chunk.len()],
                    Step::Binary(op, operands) => pairs(operands).map(|(a, b)| binary(op, a, b)).collect(),
                    Step::Compare(predicate, operands) => pairs(operands)
                        .map(|(a, b)| predicate.holds((a as i32).into(), (b as i32).into()).into())
                        .collect(),
                    Step::Select([condition, a, b]) => pairs([a, b])
                        .zip(&columns[condition])
                        .map(|((a, b), &holds)| if holds != 0 { a } else { b })
                        .collect(),
                });
            }
            result.extend(columns.pop().unwrap_or_default());
        }
        result
    }

    /// The instructions that it takes as it is written.
    pub fn operations(&self) -> u64 {
        let price = |step: &Step| match *step {
            Step::Offset | Step::Int(_) => 0,
            Step::Binary(op, [_, b]) => {
                crate::input::price_of(op, if let Step::Int(it) = self.0[b] { Some(it.into()) } else { None })
            }
            _ => 1,
        };
        self.0.iter().map(price).sum()
    }
}

fn binary(op: Op, a: u32, b: u32) -> u32 {
    match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::UDiv => a / b,
        Op::URem => a % b,
        Op::Shl => a << b,
        Op::LShr => a >> b,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        _ => unreachable!("a map has no {op:?}"),
    }
}
