//! Takes a pointer's offset apart into a sum, through offsets, phis, selects, stack slots and calls.

use super::list::{Access, Address, Index};
use super::low_bits::ADDRESS_BITS;
use super::origins::Step;
use super::ranges::Interval;
use super::ranges::guards::{self, Guard};
use super::split::Splitter;
use super::sum::{Part, Sum};
use crate::divergence::Sources;
use crate::query::space_of;
use crate::values::Node;
use crate::{Facts, Object};
use itertools::Itertools;
use lds_model::ir::{Detail, Operation, Role, Value};
use lds_model::types::space;
use lds_model::{FunctionId, InstId};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// So many pointers behind one access are followed.
const MAX_POINTERS: u32 = 96;
/// So many operations on integers are taken apart.
const MAX_SPLITS: u32 = 32;

/// By instruction and operand, and by whether the object is in LDS or private memory.
pub(crate) type Sums = FxHashMap<(InstId, u32, bool), Rc<Sum>>;

struct Follower<'f, 'm> {
    facts: &'f Facts<'m>,
    integers: Splitter<'f, 'm>,
    /// The object is in LDS or private memory.
    is_small: bool,
    /// The function is looked into for one call, which knows its parameters better.
    is_called: bool,
    /// The pointers that are being followed.
    open: Vec<Node>,
    steps: u32,
}

impl Facts<'_> {
    /// The offset at which `access` touches `object`. The clashes of each kernel ask for it again.
    pub(crate) fn sum(&self, object: Object, access: &Access) -> Rc<Sum> {
        let is_small = matches!(self.space_of(object), space::LDS | space::PRIVATE);
        let follow = || {
            let (function, guards) = (self.module.function_of(access.inst), guards::at(self, access.inst));
            let integers = Splitter { facts: self, function, guards, splits: MAX_SPLITS };
            let mut follower = Follower {
                facts: self,
                integers,
                is_small,
                is_called: false,
                open: Vec::new(),
                steps: MAX_POINTERS,
            };
            Rc::new(follower.offset(self.node(access.pointer(self.module))))
        };
        self.lazy()
            .sums
            .borrow_mut()
            .entry((access.inst, access.operand, is_small))
            .or_insert_with(follow)
            .clone()
    }

    /// A proof that `access` starts at no greater offset in `object`. It is under 2^32.
    pub fn last_offset(&self, object: Object, access: &Access) -> u64 {
        let by_range =
            self.sum(object, access).bounds().map(|range| range.max.clamp(0, u32::MAX.into()) as u64);
        self.known_offset(access.pointer(self.module)).max.min(by_range.unwrap_or(u64::MAX))
    }

    /// The address of `access`, if code just before it can compute that from the object's.
    pub(super) fn exact_address(&self, object: Object, access: &Access) -> Option<Address> {
        let sum = access.exclusive.then(|| self.sum(object, access)).filter(|sum| sum.is_own)?;
        sum.bounds()?;
        let function = self.module.function_of(access.inst);
        let is_kernel = self.module.functions[function].role == Role::Kernel;
        let divergent = if is_kernel { Sources::WORK_ITEM } else { Sources::ALL };
        let is_at_hand =
            |&value: &Value| !matches!(value, Value::Inst(inst) if !self.dominates(inst, access.inst));
        let index = |&Part { node, value, signed, scale, range, .. }: &Part| {
            let widest =
                if signed { Interval::full(ADDRESS_BITS) } else { Interval::new(0, u32::MAX.into()) };
            let range = if range.within(widest) { range } else { widest };
            Some(Index {
                value: value.filter(is_at_hand)?,
                signed,
                stride: scale as i64,
                min: range.min as i64,
                max: range.max as i64,
                divergent: self.sources(function, node.term()).meets(divergent),
            })
        };
        let mut indices = sum.parts.iter().map(index).collect::<Option<Vec<_>>>()?;
        indices.sort_by_key(|index| std::cmp::Reverse(index.stride.abs()));
        Some(Address { offset: i32::try_from(sum.offset).ok()?.into(), indices })
    }
}

impl Follower<'_, '_> {
    fn offset(&mut self, pointer: Node) -> Sum {
        if self.steps == 0 || self.open.contains(&pointer) {
            return self.whole(pointer, None);
        }
        self.steps -= 1;
        self.open.push(pointer);
        let sum = match self.facts.step_back(pointer) {
            Step::Start(_) => Some(Sum { is_own: true, ..Sum::default() }),
            Step::Offset(base, gep) => self.moved(base, gep),
            Step::Choice(sources) => self.chosen(pointer, sources),
            Step::Within(_) | Step::Unknown => None,
        };
        self.open.pop();
        sum.unwrap_or_else(|| self.whole(pointer, None))
    }

    /// The offset of `pointer` as one part. It is within `bounds`, if there are any.
    fn whole(&self, pointer: Node, bounds: Option<Interval>) -> Sum {
        let known = self.facts.solve((pointer, ADDRESS_BITS));
        let by_bits = Interval::new(known.ones.into(), known.max.into());
        let is_natural = |it: &Interval| it.within(Interval::new(0, u32::MAX.into()));
        let range = bounds.filter(is_natural).map(|it| it.meet(by_bits)).filter(|it| !it.is_empty());
        let (identity, range) = (self.facts.identity(pointer), range.unwrap_or(by_bits));
        let part = Part { node: pointer, identity, value: None, signed: false, scale: 1, range };
        Sum { may_wrap: true, ..Sum::of(part) }
    }

    fn moved(&mut self, base: Node, gep: &Operation) -> Option<Sum> {
        let Detail::Offset { offset, strides, inbounds } = &gep.detail else { return None };
        let mut sum = Sum::constant((*offset).into());
        for &(at, stride) in strides {
            let index = gep.operands[at as usize];
            sum.add(self.integers.split(index, true, stride.into())?);
            sum.may_wrap |= !inbounds || self.is_cut(index, gep);
        }
        sum.add(self.offset(base));
        Some(sum)
    }

    /// Whether an index may lose high bits, in the pointer or as the `i32` that rules see, even in bounds.
    fn is_cut(&self, index: Value, gep: &Operation) -> bool {
        let module = self.facts.module;
        let is_wide = module.type_of(index).and_then(|ty| module.types.bits(ty)) > Some(ADDRESS_BITS);
        is_wide && !(self.is_small && space_of(module, gep.operands[0]) == Some(space::FLAT))
    }

    fn chosen(&mut self, pointer: Node, mut sources: Vec<Node>) -> Option<Sum> {
        let facts = self.facts;
        match pointer {
            Node::Value(Value::Argument(function, index)) => return self.passed(function, index),
            Node::Value(Value::Inst(call)) if let Some(callee) = facts.body_called(call) => {
                return self.returned(call, callee, sources.into_iter().exactly_one().ok()?);
            }
            _ => {}
        }
        (sources.len() <= self.steps as usize).then_some(())?;
        sources.retain(|&source| !facts.is_nowhere(source));
        if facts.locals(self.integers.function).incoming(facts.module, pointer.term()).is_some() {
            return self.stepped(pointer).or_else(|| self.merged(pointer, &sources));
        }
        let sums = sources.iter().map(|&source| self.offset(source)).collect_vec();
        self.common(pointer, sums, |_| true)
    }

    /// The sum of a pointer that has one of `sums`: theirs, if they agree and all its parts still hold.
    fn common(&self, pointer: Node, sums: Vec<Sum>, holds: impl Fn(&Part) -> bool) -> Option<Sum> {
        let (first, others) = sums.split_first()?;
        let agreed =
            others.iter().try_fold(first.clone(), Sum::either).filter(|sum| sum.parts.iter().all(holds));
        let bounds = || sums.iter().try_fold(Interval::EMPTY, |all, sum| Some(all.join(sum.bounds()?)));
        Some(agreed.unwrap_or_else(|| self.whole(pointer, bounds())))
    }

    /// What comes into a phi may stem from an earlier trip, of which the comparisons at the access say nothing.
    fn merged(&mut self, phi: Node, sources: &[Node]) -> Option<Sum> {
        let (facts, function) = (self.facts, self.integers.function);
        let sums = sources.iter().map(|&source| self.within(function, Vec::new(), self.is_called, source));
        let (sums, locals) = (sums.collect(), facts.locals(function));
        let block = |node: Node| locals.slot(node.term()).map(|slot| locals.block(facts.module, slot));
        let own = block(phi)?;
        let comes_before = |part: &Part| {
            facts.home(part.node).is_none_or(|home| home == function)
                && block(part.node).is_none_or(|it| it != own && facts.flow(function).dominates(it, own))
        };
        let mut sum = self.common(phi, sums, |part| part.identity.is_fixed || comes_before(part))?;
        for part in sum.parts.iter_mut().filter(|part| comes_before(part)) {
            if let Some((bits, range)) = part.value.and_then(|value| self.integers.range(value)) {
                let narrowed = part.range.meet(if part.signed { range } else { range.unsigned(bits) });
                part.range = if narrowed.is_empty() { part.range } else { narrowed };
            }
        }
        Some(sum)
    }

    /// A pointer that walks through a loop moves in step with the loop's counter.
    fn stepped(&mut self, phi: Node) -> Option<Sum> {
        let (facts, function) = (self.facts, self.integers.function);
        let walk = facts.recurrence(function, phi.term())?;
        let cycle = &facts.loops(function)[facts.forest(function).headed_by(walk.header)?];
        // A counter that decides on the next trip is not poison.
        let counter = cycle.counter.filter(|counter| counter.bound.is_some())?;
        let (step, counter_step) = (i128::from(walk.step?), i128::from(counter.step));
        let scale = (step % counter_step == 0).then(|| step / counter_step)?;
        let (bits, first) = self.integers.range(counter.start)?;
        let counted = first
            .plus(Interval::new(0, i128::from(cycle.max_trips?) - 1).times(Interval::point(counter_step)));
        counted.within(Interval::full(bits)).then_some(())?;

        let (mut sum, back) =
            (self.offset(Node::of(function, walk.start)), self.integers.split(counter.start, true, -scale)?);
        back.parts.iter().all(|part| sum.parts.iter().any(|own| own.is_like(part))).then_some(())?;
        let mut ahead = self.integers.split(counter.value, true, scale)?;
        for part in ahead.parts.iter_mut().filter(|part| !part.range.meet(counted).is_empty()) {
            part.range = part.range.meet(counted);
        }
        let is_inbounds = matches!(
            facts.step_back(Node::of(function, walk.next)),
            Step::Offset(base, Operation { detail: Detail::Offset { inbounds: true, .. }, .. }) if base == phi
        );
        sum.may_wrap |= !is_inbounds || !self.is_small;
        sum.add(back);
        sum.add(ahead);
        Some(sum)
    }

    /// A parameter has what all calls pass, as far as that means the same in another function.
    fn passed(&mut self, function: FunctionId, index: u32) -> Option<Sum> {
        let (facts, module) = (self.facts, self.facts.module);
        let calls =
            facts.known_calls(function).filter(|it| !self.is_called && it.len() <= self.steps as usize)?;
        let of_call = |&call: &InstId| {
            let passed = facts.node(module.insts[call].operation.operands[index as usize]);
            foreign(self.within(module.function_of(call), guards::at(facts, call), false, passed))
        };
        let sums = calls.iter().map(of_call).collect();
        self.common(Node::Value(Value::Argument(function, index)), sums, |part| part.identity.is_fixed)
    }

    /// A call gives its callee's `result`, with the arguments in place of the parameters.
    fn returned(&mut self, call: InstId, callee: FunctionId, result: Node) -> Option<Sum> {
        let (facts, module) = (self.facts, self.facts.module);
        let inner = foreign(self.within(callee, Vec::new(), true, result));
        let mut sum = Sum { may_wrap: inner.may_wrap, ..Sum::constant(inner.offset) };
        for part in inner.parts {
            sum.add(match part.node {
                Node::Value(Value::Argument(function, index)) if function == callee => {
                    let passed = module.insts[call].operation.operands[index as usize];
                    match space_of(module, passed) {
                        None => self.integers.split(passed, part.signed, part.scale)?,
                        Some(_) if module.functions[callee].copied.contains(index) => return None,
                        Some(_) => self.offset(facts.node(passed)),
                    }
                }
                _ => Sum::of(Some(part).filter(|part| part.identity.is_fixed)?),
            });
        }
        Some(sum)
    }

    /// The offset of a pointer at another place.
    fn within(&mut self, function: FunctionId, guards: Vec<Guard>, is_called: bool, pointer: Node) -> Sum {
        let integers = Splitter { function, guards, ..self.integers };
        let outer = (
            std::mem::replace(&mut self.integers, integers),
            std::mem::replace(&mut self.is_called, is_called),
        );
        let (sum, splits) = (self.offset(pointer), self.integers.splits);
        (self.integers, self.is_called) = outer;
        self.integers.splits = splits;
        sum
    }
}

/// A sum as it is seen from another function.
fn foreign(mut sum: Sum) -> Sum {
    sum.parts.iter_mut().for_each(|part| part.value = None);
    Sum { is_own: false, ..sum }
}
