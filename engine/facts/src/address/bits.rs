//! The known bits of integers and of pointers' offsets, as a fixed point over the graph of values.

use super::known::Known;
use super::low_bits::ADDRESS_BITS;
use super::origins::Step;
use super::ranges::Ranges;
use crate::Facts;
use crate::query::{space_of, width};
use crate::values::Node;
use lds_model::FunctionId;
use lds_model::ir::{Detail, Op, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// After so many changes a value's maximum is only what its bits say, so that the search ends.
const PATIENCE: u32 = 3;

/// A value, and the width of the integer or offset that it is.
pub(crate) type Key = (Node, u32);

/// How a value follows from its inputs.
enum Rule {
    Fixed(Known),
    /// It is one of them.
    Choice,
    Binary(Op),
    Cast {
        signed: bool,
    },
    /// The first, a constant, and each other input times its stride.
    Sum(Known, Vec<i64>),
}

struct Equation {
    key: Key,
    rule: Rule,
    inputs: Vec<Key>,
    /// What its range says.
    limit: Known,
}

impl Facts<'_> {
    /// A proof about an integer of at most 64 bits, wherever it is defined and not poison. `function` holds it.
    pub fn known(&self, function: FunctionId, value: Value) -> Known {
        debug_assert!(self.home(Node::Value(value)).is_none_or(|home| home == function));
        match width(self.module, value).filter(|_| space_of(self.module, value).is_none()) {
            Some(bits) => self.solve((self.node(value), bits)),
            None => Known::unknown(64),
        }
    }

    /// A proof about the low 32 bits of a pointer's offset from the start of the object that it points into.
    pub fn known_offset(&self, pointer: Value) -> Known {
        match space_of(self.module, pointer) {
            Some(_) => self.solve((self.node(pointer), ADDRESS_BITS)),
            None => Known::unknown(ADDRESS_BITS),
        }
    }

    /// Solves the equations of all that `root` depends on, and keeps the results.
    pub(crate) fn solve(&self, root: Key) -> Known {
        let solved = &self.lazy().bits;
        let (mut equations, mut numbers) = (Vec::new(), FxHashMap::default());
        // Inputs are numbered before their users, except round a cycle.
        let mut work = vec![(root, None)];
        while let Some((key, equation)) = work.pop() {
            if let Some(equation) = equation {
                numbers.insert(key, equations.len());
                equations.push(equation);
            } else if !solved.borrow().contains_key(&key) && !numbers.contains_key(&key) {
                numbers.insert(key, usize::MAX);
                let equation = self.equation(key);
                let inputs = equation.inputs.clone();
                work.push((key, Some(equation)));
                work.extend(inputs.into_iter().map(|input| (input, None)));
            }
        }
        let mut users = vec![Vec::new(); equations.len()];
        for (user, equation) in equations.iter().enumerate() {
            equation
                .inputs
                .iter()
                .filter_map(|input| numbers.get(input))
                .for_each(|&at| users[at].push(user));
        }
        let (mut solved, mut changes) = (solved.borrow_mut(), vec![0; equations.len()]);
        let mut stale: BTreeSet<_> = (0..equations.len()).collect();
        while let Some(at) = stale.pop_first() {
            let equation: &Equation = &equations[at];
            let Some(mut new) = equation.evaluate(|input| *solved.get(input)?) else { continue };
            if let Some(&Some(old)) = solved.get(&equation.key) {
                new = old.join(new);
                if new == old {
                    continue;
                } else if changes[at] >= PATIENCE {
                    new = Known::new(new.zeros, new.ones, equation.limit.max.max(new.max));
                }
            }
            changes[at] += 1;
            solved.insert(equation.key, Some(new));
            stale.extend(&users[at]);
        }
        for equation in &equations {
            solved.entry(equation.key).or_insert(None);
        }
        solved[&root].unwrap_or(Known::unknown(root.1))
    }

    fn equation(&self, key @ (node, bits): Key) -> Equation {
        let is_pointer = self.is_pointer(node);
        let (rule, inputs) = self
            .counted(key)
            .or_else(|| if is_pointer { self.offset_rule(node) } else { self.integer_rule(key) })
            .unwrap_or((Rule::Fixed(Known::unknown(bits)), Vec::new()));
        // Elsewhere a range adds nothing to the bits.
        let is_ranged = !is_pointer && !matches!(rule, Rule::Cast { .. }) && !self.is_bitwise(node);
        let range = self
            .home(node)
            .filter(|_| is_ranged)
            .map(|function| Ranges::new(self, function).ask_term(node.term(), bits, &[]).unsigned(bits));
        let limit = range.map_or(Known::unknown(bits), |it| Known::between(it.min as u64, it.max as u64));
        Equation { key, rule, inputs, limit }
    }

    fn is_bitwise(&self, node: Node) -> bool {
        let Node::Value(value) = node else { return false };
        self.module.operation(value).is_some_and(|it| match it.op {
            Op::Add => self.module.integer(it.operands[1]).is_none_or(|added| added >= 0),
            op => matches!(op, Op::And | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::Mul),
        })
    }

    fn is_pointer(&self, node: Node) -> bool {
        match node {
            Node::Value(value) => space_of(self.module, value).is_some(),
            Node::Merge(function, merge) => {
                self.locals(function).merges[merge].ty.is_some_and(|ty| self.module.types.space(ty).is_some())
            }
            Node::Undefined => false,
        }
    }

    /// A counter is its start plus its step times the number of trips so far.
    fn counted(&self, (node, bits): Key) -> Option<(Rule, Vec<Key>)> {
        let function = self.home(node)?;
        let counter = self.recurrence(function, node.term())?;
        let step = counter.step?;
        let trips = self.loops(function)[self.forest(function).headed_by(counter.header)?].max_trips;
        let trip = trips.map_or(Known::unknown(bits), |trips| Known::between(0, trips - 1));
        let moved = Known::apply(Op::Mul, trip, Known::constant(step as u64, bits), bits);
        Some((Rule::Sum(moved, Vec::new()), vec![(Node::of(function, counter.start), bits)]))
    }

    fn offset_rule(&self, node: Node) -> Option<(Rule, Vec<Key>)> {
        let key = |node| (node, ADDRESS_BITS);
        Some(match self.step_back(node) {
            Step::Start(_) => (Rule::Fixed(Known::constant(0, ADDRESS_BITS)), Vec::new()),
            Step::Choice(sources) => (Rule::Choice, sources.into_iter().map(key).collect()),
            Step::Offset(base, gep) => {
                let Detail::Offset { offset, strides, .. } = &gep.detail else { return None };
                let mut inputs = vec![key(base)];
                for &(operand, _) in strides {
                    let index = gep.operands[operand as usize];
                    inputs.push((self.node(index), width(self.module, index)?));
                }
                let strides = strides.iter().map(|&(_, stride)| stride).collect();
                (Rule::Sum(Known::constant(*offset as u64, ADDRESS_BITS), strides), inputs)
            }
            Step::Within(_) | Step::Unknown => return None,
        })
    }

    fn integer_rule(&self, (node, bits): Key) -> Option<(Rule, Vec<Key>)> {
        if let Some(choices) = self.choices(node) {
            return Some((Rule::Choice, choices.into_iter().map(|choice| (choice, bits)).collect()));
        }
        let Node::Value(value) = node else { return None };
        if let Some(integer) = self.module.integer(value) {
            return Some((Rule::Fixed(Known::constant(integer as u64, bits)), Vec::new()));
        }
        use Op::*;
        let operation = self.module.operation(value)?;
        let rule = match operation.op {
            op @ (ZExt | SExt | Trunc) => Rule::Cast { signed: op == SExt },
            op @ (Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor) => {
                Rule::Binary(op)
            }
            _ => return None,
        };
        let inputs = operation.operands.iter().map(|&it| Some((self.node(it), width(self.module, it)?)));
        Some((rule, inputs.collect::<Option<_>>()?))
    }
}

impl Equation {
    /// `None` while the inputs have no value.
    fn evaluate(&self, value: impl Fn(&Key) -> Option<Known>) -> Option<Known> {
        let (bits, inputs) = (self.key.1, &self.inputs);
        let known = match &self.rule {
            Rule::Fixed(known) => *known,
            Rule::Choice => inputs.iter().filter_map(value).reduce(Known::join)?,
            Rule::Binary(op) => Known::apply(*op, value(&inputs[0])?, value(&inputs[1])?, bits),
            Rule::Cast { signed: true } => value(&inputs[0])?.sign_extend(inputs[0].1, bits),
            Rule::Cast { signed: false } => value(&inputs[0])?.truncate(bits),
            Rule::Sum(constant, strides) => {
                let mut sum = Known::apply(Op::Add, value(&inputs[0])?, *constant, bits);
                for (index, &stride) in inputs[1..].iter().zip(strides) {
                    let index = value(index)?.sign_extend(index.1, bits);
                    let moved = Known::apply(Op::Mul, index, Known::constant(stride as u64, bits), bits);
                    sum = Known::apply(Op::Add, sum, moved, bits);
                }
                sum
            }
        };
        Some(known.meet(self.limit))
    }
}
