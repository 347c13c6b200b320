//! Follows an object's address to all that is done with it.

use super::effect::{Effect, Touch, effect, is_nowhere, is_null, subtracted};
use super::known::Known;
use super::list::Access;
use super::low_bits::{self, ADDRESS_BITS};
use super::origins::Step;
use crate::query::{arguments, is_used_list, space_of};
use crate::references::Reference;
use crate::values::Node;
use crate::{Facts, Object};
use itertools::Itertools;
use lds_model::InstId;
use lds_model::ir::{Linkage, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// Two pointers are followed back through so many others to see whether they have one base.
const MAX_CHAIN: usize = 64;

/// How far an address is followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// Through the values that are made of it directly. This needs no other analysis, so reach can rest on it.
    Function,
    /// Also through scalar allocas, and into and out of functions whose callers are all known.
    Module,
}

type Made = SmallVec<[Node; 2]>;

/// A pointer that is made from the address.
struct Pointer {
    /// Those that are made from it in turn.
    made: Made,
    /// It may point elsewhere too.
    is_mixed: bool,
    /// The low bits of its offset. They are worked out only within a function.
    low_bits: Option<Known>,
}

/// The pointers that are made from some objects' addresses.
pub(super) struct Trace<'f, 'm> {
    facts: &'f Facts<'m>,
    scope: Scope,
    pointers: FxHashMap<Node, Pointer>,
    /// The operands at which no pointer is made, each with the pointer and what becomes of it.
    ends: Vec<(Value, Reference, Effect)>,
    /// Where other pointers come in, each with that other. In the order of the module.
    pub foreign: Vec<(Node, Node)>,
    is_masked: bool,
}

/// What is done with the pointers of a trace.
#[derive(Default)]
pub(super) struct Ends {
    /// Sorted by instruction and operand.
    pub accesses: Vec<Access>,
    /// Where an address goes out of sight. `None` is an initialiser.
    pub escapes: Vec<Option<InstId>>,
    /// Where it is compared with that of another object.
    pub compares: Vec<InstId>,
    /// Something that is no access and no escape may depend on the bits of the address.
    pub shows_address: bool,
}

impl<'f, 'm> Trace<'f, 'm> {
    pub fn new(facts: &'f Facts<'m>, roots: &[Object], scope: Scope) -> Self {
        let (pointers, ends, foreign) = Default::default();
        let mut trace = Self { facts, scope, pointers, ends, foreign, is_masked: false };
        let starts = || roots.iter().map(|root| Node::Value(root.pointer()));
        trace.spread(starts().collect());
        trace.mark_mixed();
        if scope == Scope::Function {
            trace.carry_low_bits(starts());
        }
        trace
    }

    fn spread(&mut self, mut work: Vec<Node>) {
        let facts = self.facts;
        while let Some(pointer) = work.pop() {
            if self.pointers.contains_key(&pointer) {
                continue;
            }
            let mut made = Made::new();
            match pointer {
                Node::Merge(function, _) => made.extend_from_slice(facts.copies(function, pointer)),
                Node::Value(value) => {
                    for &at in facts.references.direct(value) {
                        let effect = effect(facts.module, at.user, at.operand);
                        self.is_masked |= matches!(effect, Effect::Masked);
                        match self.made_by(pointer, at, effect) {
                            Some(pointers) => made.extend(pointers),
                            None => self.ends.push((value, at, effect)),
                        }
                    }
                }
                Node::Undefined => {}
            }
            work.extend(&made);
            self.pointers.insert(pointer, Pointer { made, is_mixed: false, low_bits: None });
        }
    }

    /// The pointers that a user makes of `pointer`, if that is all that it does with this operand.
    fn made_by(&self, pointer: Node, Reference { user, operand }: Reference, effect: Effect) -> Option<Made> {
        let (facts, module, only) =
            (self.facts, self.facts.module, |value| Made::from_iter([Node::Value(value)]));
        let inst = match (user, effect) {
            (Value::Global(alias), _) if module.globals[alias].is_alias => return Some(only(user)),
            (Value::Constant(_), Effect::Merge) => return None,
            (_, Effect::Same | Effect::Offset | Effect::Masked | Effect::Merge) => return Some(only(user)),
            (Value::Inst(inst), Effect::Escape) if self.scope == Scope::Module => inst,
            _ => return None,
        };
        let (function, operation) = (module.function_of(inst), &module.insts[inst].operation);
        match operation.op {
            Op::Store if facts.locals(function).is_gone(inst) => Some(facts.copies(function, pointer).into()),
            Op::Ret => {
                Some(facts.known_calls(function)?.iter().map(|&it| Node::Value(Value::Inst(it))).collect())
            }
            Op::Call if (operand as usize) < arguments(operation).len() => {
                let callee = facts.body_called(inst).filter(|&callee| facts.known_calls(callee).is_some())?;
                let is_copied = module.functions[callee].copied.contains(operand);
                (!is_copied).then(|| only(Value::Argument(callee, operand)))
            }
            _ => None,
        }
    }

    /// The pointers that `pointer` may be a copy of, and through which an access may go. `None` if they are unknown.
    fn sources(&self, pointer: Node) -> Option<Vec<Node>> {
        let (facts, module) = (self.facts, self.facts.module);
        Some(match (self.scope, pointer) {
            (Scope::Function, Node::Value(Value::Global(id))) => {
                let global = &module.globals[id];
                (!global.is_alias || global.linkage != Linkage::Replaceable).then(Vec::new)?
            }
            (Scope::Function, Node::Value(value)) => {
                let merge = module.operation(value).filter(|it| matches!(it.op, Op::Phi | Op::Select));
                let sources = merge.iter().flat_map(|it| &it.operands[usize::from(it.op == Op::Select)..]);
                sources.filter(|&&source| !is_nowhere(module, source)).map(|&it| Node::Value(it)).collect()
            }
            (_, Node::Value(value)) if facts.node(value) != pointer => Vec::new(),
            _ => match facts.step_back(pointer) {
                Step::Choice(sources) => sources.into_iter().filter(|&it| !facts.is_nowhere(it)).collect(),
                Step::Unknown => return None,
                _ => Vec::new(),
            },
        })
    }

    fn mark_mixed(&mut self) {
        let others = |&pointer: &Node| {
            let sources =
                self.sources(pointer).map(|it| it.into_iter().filter(|it| !self.pointers.contains_key(it)));
            let unknown = sources.is_none().then_some(pointer);
            sources.into_iter().flatten().chain(unknown).map(move |source| (pointer, source))
        };
        self.foreign = self.pointers.keys().flat_map(others).collect();
        self.foreign.sort_by_key(|&(merge, _)| self.facts.place_of(merge));
        let mut work = self.foreign.iter().map(|&(merge, _)| merge).collect_vec();
        while let Some(pointer) = work.pop().and_then(|it| self.pointers.get_mut(&it)) {
            if !std::mem::replace(&mut pointer.is_mixed, true) {
                work.extend(&pointer.made);
            }
        }
    }

    fn carry_low_bits(&mut self, starts: impl Iterator<Item = Node>) {
        let module = self.facts.module;
        let mut work = starts.map(|start| (start, Known::constant(0, ADDRESS_BITS))).collect_vec();
        while let Some((node, before)) = work.pop() {
            let (Node::Value(value), Some(pointer)) = (node, self.pointers.get_mut(&node)) else { continue };
            let new = low_bits::made(module, value, before);
            let new = pointer.low_bits.map_or(new, |old| low_bits::either(old, new));
            if pointer.low_bits.replace(new) != Some(new) {
                work.extend(pointer.made.iter().map(|&made| (made, new)));
            }
        }
    }

    fn is_own(&self, value: Value) -> bool {
        self.pointers.get(&Node::Value(value)).is_some_and(|pointer| !pointer.is_mixed)
    }

    pub fn ends(&self) -> Ends {
        let (facts, module) = (self.facts, self.facts.module);
        let mut ends = Ends { shows_address: self.is_masked, ..Ends::default() };
        for &(pointer, Reference { user, operand }, effect) in &self.ends {
            match (user, effect) {
                (Value::Inst(inst), Effect::Touch(touch)) => {
                    ends.accesses.push(self.access(pointer, inst, operand, touch))
                }
                (Value::Inst(inst), Effect::Compare) => {
                    let other = module.insts[inst].operation.operands[1 - operand as usize];
                    let is_inside =
                        self.is_own(pointer) && self.is_own(other) || self.have_one_base([pointer, other]);
                    ends.compares.extend((!is_null(module, other) && !is_inside).then_some(inst));
                }
                (_, Effect::Integer) => {
                    ends.shows_address = true;
                    let is_inside = |both: [Value; 2]| both.into_iter().all(|it| self.is_own(it));
                    let users = facts.references.direct(user).iter().map(|at| at.user);
                    for lost in users.filter(|&it| !subtracted(module, it).is_some_and(is_inside)) {
                        self.escape(
                            if matches!(user, Value::Inst(_)) { user } else { lost },
                            &mut ends.escapes,
                        );
                    }
                }
                (_, Effect::Nothing) => ends.shows_address = true,
                _ => self.escape(user, &mut ends.escapes),
            }
        }
        ends.accesses.sort_unstable_by_key(|access| (access.inst, access.operand));
        ends
    }

    fn access(&self, pointer: Value, inst: InstId, operand: u32, touch: Touch) -> Access {
        let Pointer { is_mixed, low_bits, .. } = self.pointers[&Node::Value(pointer)];
        let offset = match self.scope {
            Scope::Function => low_bits.filter(|_| !is_mixed),
            Scope::Module => Some(self.facts.known_offset(pointer)),
        };
        let offset_align = offset.map_or(1, |it| 1 << it.trailing_zeros().min(ADDRESS_BITS));
        Access::new(inst, operand, touch, !is_mixed, offset_align)
    }

    fn escape(&self, user: Value, escapes: &mut Vec<Option<InstId>>) {
        let place = |user| if let Value::Inst(inst) = user { Some(inst) } else { None };
        let Value::Constant(_) = user else { return escapes.push(place(user)) };
        let is_listed =
            |user| matches!(user, Value::Global(list) if is_used_list(&self.facts.module.globals[list]));
        let holders = self.facts.references.outermost(user).into_iter().map(|at| at.user);
        escapes.extend(holders.filter(|&holder| !is_listed(holder)).map(place));
    }

    /// Whether both pointers are made from one parameter alone, and so point into one object.
    fn have_one_base(&self, pointers: [Value; 2]) -> bool {
        let facts = self.facts;
        if self.scope == Scope::Function {
            return false;
        }
        let (mut work, mut seen) = (pointers.map(|it| facts.node(it)).to_vec(), FxHashSet::default());
        let mut bases = 0;
        while let Some(pointer) = work.pop() {
            let is_call = matches!(pointer, Node::Value(it) if facts.module.operation(it).is_some_and(|it| it.op == Op::Call));
            match facts.step_back(pointer) {
                _ if !seen.insert(pointer) => {}
                _ if matches!(pointer, Node::Value(Value::Argument(..))) => bases += 1,
                _ if is_call || seen.len() > MAX_CHAIN => return false,
                Step::Choice(sources) => work.extend(sources),
                Step::Offset(base, _) => work.push(base),
                _ => return false,
            }
        }
        bases == 1 && space_of(facts.module, pointers[0]).is_some()
    }
}

impl Facts<'_> {
    /// An instruction that stands for `node` in a message.
    pub(super) fn place_of(&self, node: Node) -> Option<InstId> {
        match node {
            Node::Value(Value::Inst(inst)) => Some(inst),
            _ => self.module.functions[self.home(node)?].inst_ids().next(),
        }
    }
}
