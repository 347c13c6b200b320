//! Measures how far a wave is from taking an edge of a branch.

use super::Machine;
use super::rows::lanes;
use crate::float::FloatOp;
use crate::program::{Edge, Op, Operand};
use crate::scalar::{Kind, Pure, signed};

/// A condition is followed through at most this many logical operations.
const MAX_DEPTH: u32 = 12;
/// And through at most this many in all.
const MAX_TERMS: usize = 64;

/// An edge of a branch: that of the case with this index, or after those the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Goal {
    pub function: u32,
    pub op: u32,
    pub edge: u32,
}

/// What keeps the closest lane from an edge.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gap {
    /// 0 if the lane takes the edge. It shrinks as the operands of the failing comparisons get closer.
    pub size: f64,
    /// The operands of those comparisons.
    pub failing: Vec<[u64; 2]>,
}

impl Gap {
    fn of(distance: f64, operands: [u64; 2]) -> Gap {
        Gap { size: 1.0 + distance.abs().min(f64::MAX).ln_1p(), failing: vec![operands] }
    }

    fn and(mut self, other: Gap) -> Gap {
        self.failing.extend(other.failing);
        Gap { size: self.size + other.size, ..self }
    }

    fn or(self, other: Gap) -> Gap {
        if other.size < self.size { other } else { self }
    }
}

/// How a condition was computed.
enum Condition {
    Both(Box<[Condition; 2]>),
    Either(Box<[Condition; 2]>),
    /// An operand that should be `wanted`, and the comparison that gave it.
    Test {
        operand: Operand,
        wanted: bool,
        comparison: Option<(Pure, [Operand; 2])>,
    },
}

impl Machine<'_, '_> {
    pub(super) fn gap(&self, on: Operand, cases: &[(u64, Edge)], edge: usize) -> Gap {
        let (values, case) = (self.row(on).bits, cases.get(edge).map(|case| case.0));
        let is_two_way =
            matches!(cases, [(0, _)]) && lanes(self.wave.frame.active).all(|lane| values[lane] <= 1);
        let condition = is_two_way.then(|| self.condition(on, case.is_none(), MAX_DEPTH, &mut 0));
        let gap = |lane: usize| match (&condition, case) {
            (Some(condition), _) => self.measure(condition, lane),
            (_, Some(case)) if case != values[lane] => {
                Gap::of(case.abs_diff(values[lane]) as f64, [values[lane], case])
            }
            (_, None) if cases.iter().any(|case| case.0 == values[lane]) => Gap::of(
                0.0,
                [values[lane], cases.iter().map(|case| case.0.wrapping_add(1)).max().unwrap_or(0)],
            ),
            _ => Gap::default(),
        };
        lanes(self.wave.frame.active).map(gap).reduce(Gap::or).unwrap_or_default()
    }

    fn condition(&self, operand: Operand, wanted: bool, depth: u32, terms: &mut usize) -> Condition {
        let frame = &self.wave.frame;
        let mut earlier =
            self.program.functions[frame.function as usize].ops[..frame.next as usize].iter().rev();
        let test = |comparison| Condition::Test { operand, wanted, comparison };
        *terms += 1;
        let definition = earlier.find_map(|op| match op {
            Op::Pure { pure, to, args } if operand == Operand::Register(*to) => Some((*pure, *args)),
            _ => None,
        });
        let Some((pure, [a, b, c])) = definition.filter(|_| depth > 0 && *terms < MAX_TERMS) else {
            return test(None);
        };
        let mut part = |operand, wanted| self.condition(operand, wanted, depth - 1, terms);
        let join = |needs_both: bool, parts| {
            if needs_both { Condition::Both(Box::new(parts)) } else { Condition::Either(Box::new(parts)) }
        };
        let fixed = |operand| matches!(operand, Operand::Constant(_)).then(|| self.row(operand).bits[0] != 0);
        match (pure.kind, fixed(b), fixed(c)) {
            (Kind::Freeze, ..) => part(a, wanted),
            (Kind::Xor, Some(flips), _) if pure.to == 1 => part(a, wanted != flips),
            (Kind::And, ..) if pure.to == 1 => join(wanted, [part(a, wanted), part(b, wanted)]),
            (Kind::Or, ..) if pure.to == 1 => join(!wanted, [part(a, wanted), part(b, wanted)]),
            (Kind::Select, _, Some(other)) => {
                join(other != wanted, [part(a, other != wanted), part(b, wanted)])
            }
            (Kind::Select, Some(other), _) => {
                join(other != wanted, [part(a, other == wanted), part(c, wanted)])
            }
            _ if pure.is_test() && pure.from > 1 => test(Some((pure, [a, b]))),
            _ => test(None),
        }
    }

    fn measure(&self, condition: &Condition, lane: usize) -> Gap {
        let value = |operand| self.row(operand).bits[lane];
        match *condition {
            Condition::Both(ref parts) => self.measure(&parts[0], lane).and(self.measure(&parts[1], lane)),
            Condition::Either(ref parts) => self.measure(&parts[0], lane).or(self.measure(&parts[1], lane)),
            Condition::Test { operand, wanted, .. } if (value(operand) != 0) == wanted => Gap::default(),
            Condition::Test { operand, wanted, comparison: None } => {
                Gap::of(0.0, [value(operand), wanted.into()])
            }
            Condition::Test { comparison: Some((pure, operands)), .. } => {
                let [a, b] = operands.map(value);
                let distance = match pure.kind {
                    Kind::Float(FloatOp::Compare(_), format) => format.decode(a) - format.decode(b),
                    Kind::Less | Kind::LessOrEqual => a.abs_diff(b) as f64,
                    _ => signed(a, pure.from).abs_diff(signed(b, pure.from)) as f64,
                };
                Gap::of(distance, [a, b])
            }
        }
    }
}
