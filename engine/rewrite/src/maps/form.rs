//! A pointer as another pointer, plus integers times constants, plus a constant.

use lds_facts::{Facts, Known};
use lds_model::FunctionId;
use lds_model::ir::{Detail, Module, Op, Value};
use std::collections::BTreeMap;

/// So many operations behind a pointer are taken apart.
const MAX_STEPS: u32 = 96;

/// The sum wraps at 32 bits, which is all of an LDS address.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Form {
    pub root: Value,
    /// Each integer, and whether it is widened with its sign, with its factor.
    pub terms: BTreeMap<(Value, bool), u32>,
    pub constant: u32,
}

impl Form {
    /// The pointer by itself.
    pub fn whole(pointer: Value) -> Self {
        Self { root: pointer, terms: BTreeMap::new(), constant: 0 }
    }

    pub fn of(module: &Module, pointer: Value) -> Self {
        let (mut form, mut steps) = (Self::whole(pointer), MAX_STEPS);
        while let Some(operation) = module.operation(form.root).filter(|_| steps > 0) {
            steps -= 1;
            match &operation.detail {
                Detail::Offset { offset, strides, .. } => {
                    form.constant = form.constant.wrapping_add(*offset as u32);
                    for &(operand, stride) in strides {
                        form.add(
                            module,
                            operation.operands[operand as usize],
                            stride as u32,
                            true,
                            &mut steps,
                        );
                    }
                }
                _ if operation.op == Op::AddrSpaceCast => {}
                _ => break,
            }
            form.root = operation.operands[0];
        }
        form.terms.retain(|_, factor| *factor != 0);
        form
    }

    fn add(&mut self, module: &Module, value: Value, factor: u32, is_signed: bool, steps: &mut u32) {
        let bits = width(module, value);
        if let Some(integer) = module.integer(value) {
            let integer =
                if is_signed || bits >= 32 { integer as u32 } else { integer as u32 & ((1 << bits) - 1) };
            self.constant = self.constant.wrapping_add(integer.wrapping_mul(factor));
            return;
        }
        // Narrower arithmetic wraps before it is widened.
        let operation = module.operation(value).filter(|_| bits >= 32 && *steps > 0);
        *steps = steps.saturating_sub(1);
        let parts = operation.and_then(|it| {
            let constant = it.operands.get(1).and_then(|&operand| module.integer(operand));
            Some(match (it.op, constant, &it.detail) {
                (Op::Add, ..) | (Op::Or, _, Detail::Flags { disjoint: true, .. }) => vec![1, 1],
                (Op::Sub, ..) if module.operation(it.operands[0]).is_none_or(|it| it.op != Op::PtrToInt) => {
                    vec![1, u32::MAX]
                }
                (Op::Mul, Some(times), _) => vec![times as u32],
                (Op::Shl, Some(by @ 0..32), _) => vec![1 << by],
                (Op::ZExt | Op::SExt | Op::Trunc, ..) => vec![1],
                _ => return None,
            })
        });
        match operation.zip(parts) {
            Some((it, parts)) => {
                for (&operand, times) in it.operands.iter().zip(parts) {
                    self.add(module, operand, factor.wrapping_mul(times), it.op == Op::SExt, steps);
                }
            }
            None => {
                let own = self.terms.entry((value, is_signed && bits < 32)).or_default();
                *own = own.wrapping_add(factor);
            }
        }
    }

    /// A proof about the sum of its terms.
    pub fn known(&self, facts: &Facts, function: FunctionId) -> Known {
        let term = |(&(value, is_signed), &factor): (&(Value, bool), &u32)| {
            let (known, bits) = (facts.known(function, value), width(facts.module, value));
            let word = if is_signed { known.sign_extend(bits, 32) } else { known.truncate(32) };
            Known::apply(Op::Mul, word, Known::constant(factor.into(), 32), 32)
        };
        self.terms
            .iter()
            .map(term)
            .fold(Known::constant(0, 32), |sum, term| Known::apply(Op::Add, sum, term, 32))
    }
}

fn width(module: &Module, value: Value) -> u32 {
    module.type_of(value).and_then(|ty| module.types.bits(ty)).unwrap_or(0)
}
