//! Every access that can touch an object, wherever its address is passed.

use super::origins::Step;
use crate::accesses::effect::{Effect, effect, is_null, subtracted};
use crate::query::{arguments, is_used_list, space_of};
use crate::references::Reference;
use crate::values::Node;
use crate::{Access, Facts, Object};
use itertools::Itertools;
use lds_model::InstId;
use lds_model::ir::{Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Two pointers are followed back through so many others to see whether they have one base.
const MAX_CHAIN: usize = 64;

/// A proof of what touches an object.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Traced {
    /// Sorted by instruction and operand. Without an escape, nothing else touches the object. No access has
    /// an `address`, and `offset_align` holds for the offset in whichever object it touches.
    pub list: Vec<Access>,
    /// The first instruction at which the address goes where it is not followed, or at which the object may
    /// be touched by way of some other address.
    pub escape: Option<InstId>,
    /// The other objects that the accesses which are not exclusive can touch. Sorted.
    pub partners: Vec<Object>,
}

/// The pointers that are made from some objects' addresses.
struct Trace<'f, 'm> {
    facts: &'f Facts<'m>,
    /// Each pointer, with those that are made from it.
    derived: FxHashMap<Node, Vec<Node>>,
    /// Those that may point elsewhere too.
    mixed: FxHashSet<Node>,
    /// The operands at which no pointer is made, each as its user and its number.
    ends: Vec<(Node, Value, u32)>,
}

impl Facts<'_> {
    /// The accesses of `object`. Unlike [`accesses`](Self::accesses), it follows pointers through scalar
    /// allocas, and into and out of functions whose callers are all known.
    pub fn traced(&self, object: Object) -> &Traced {
        self.lazy().traced.of(self.module, object).get_or_init(|| Box::new(self.trace(object)))
    }

    fn trace(&self, object: Object) -> Traced {
        let roots = self.at_same_address(object);
        let mut trace = Trace::new(self, &roots);
        let foreign = trace.find_mixed();
        let (mut list, mut escapes) = trace.classify();
        let mut partners = self.origins(foreign.iter().map(|&(_, source)| source)).unwrap_or_else(|| {
            let lost = foreign.iter().find(|&&(_, source)| self.origins([source]).is_none());
            escapes.push(lost.and_then(|&(merge, _)| self.place_of(merge)));
            Vec::new()
        });
        list.iter_mut().for_each(|access| access.exclusive &= roots.len() == 1);
        escapes.extend(roots.iter().filter_map(|&root| self.reached_otherwise(root, &list)).map(Some));
        partners =
            partners.into_iter().flat_map(|partner| self.at_same_address(partner)).chain(roots).collect();
        let partners = partners.into_iter().filter(|&partner| partner != object).sorted().dedup().collect();
        // An escape into an initialiser has no instruction of its own.
        let anywhere =
            list.first().map(|access| access.inst).or((!self.module.insts.is_empty()).then_some(InstId(0)));
        Traced { escape: escapes.into_iter().filter_map(|at| at.or(anywhere)).min(), list, partners }
    }

    /// An instruction that stands for `node` in a message.
    fn place_of(&self, node: Node) -> Option<InstId> {
        match node {
            Node::Value(Value::Inst(inst)) => Some(inst),
            _ => self.module.functions[self.home(node)?].inst_ids().next(),
        }
    }
}

impl<'f, 'm> Trace<'f, 'm> {
    fn new(facts: &'f Facts<'m>, roots: &[Object]) -> Self {
        let mut trace =
            Self { facts, derived: FxHashMap::default(), mixed: FxHashSet::default(), ends: Vec::new() };
        let mut work = roots.iter().map(|root| Node::Value(root.pointer())).collect_vec();
        while let Some(pointer) = work.pop() {
            if trace.derived.contains_key(&pointer) {
                continue;
            }
            let mut made = Vec::new();
            match pointer {
                Node::Merge(function, _) => made.extend(facts.copies(function, pointer)),
                Node::Value(value) => {
                    for &Reference { user, operand } in facts.references.direct(value) {
                        match trace.made_by(pointer, user, operand) {
                            Some(pointers) => made.extend(pointers),
                            None => trace.ends.push((pointer, user, operand)),
                        }
                    }
                }
                Node::Undefined => {}
            }
            work.extend(&made);
            trace.derived.insert(pointer, made);
        }
        trace
    }

    /// The pointers that `user` makes of `pointer`, if that is all that it does with this operand.
    fn made_by(&self, pointer: Node, user: Value, operand: u32) -> Option<Vec<Node>> {
        let (facts, module) = (self.facts, self.facts.module);
        let inst = match (user, effect(module, user, operand)) {
            (Value::Global(alias), _) if module.globals[alias].is_alias => {
                return Some(vec![Node::Value(user)]);
            }
            (Value::Constant(_), Effect::Merge) => return None,
            (_, Effect::Same | Effect::Offset | Effect::Masked | Effect::Merge) => {
                return Some(vec![Node::Value(user)]);
            }
            (Value::Inst(inst), Effect::Escape) => inst,
            _ => return None,
        };
        let (function, operation) = (module.function_of(inst), &module.insts[inst].operation);
        match operation.op {
            Op::Store if facts.locals(function).is_gone(inst) => {
                Some(facts.copies(function, pointer).to_vec())
            }
            Op::Ret => {
                Some(facts.known_calls(function)?.iter().map(|&it| Node::Value(Value::Inst(it))).collect())
            }
            Op::Call if (operand as usize) < arguments(operation).len() => {
                let callee = facts.body_called(inst).filter(|&callee| facts.known_calls(callee).is_some())?;
                let is_copied = module.functions[callee].copied.contains(operand);
                (!is_copied).then(|| vec![Node::Value(Value::Argument(callee, operand))])
            }
            _ => None,
        }
    }

    /// Marks the pointers that may point elsewhere. Returns where others come in, each with that other.
    fn find_mixed(&mut self) -> Vec<(Node, Node)> {
        let (facts, mut foreign) = (self.facts, Vec::new());
        for &pointer in self.derived.keys() {
            if matches!(pointer, Node::Value(value) if facts.node(value) != pointer) {
                continue;
            }
            match facts.step_back(pointer) {
                Step::Choice(sources) => {
                    let is_nowhere =
                        |source| matches!(facts.step_back(source), Step::Choice(it) if it.is_empty());
                    let others =
                        sources.into_iter().filter(|it| !self.derived.contains_key(it) && !is_nowhere(*it));
                    foreign.extend(others.map(|source| (pointer, source)));
                }
                Step::Unknown => foreign.push((pointer, pointer)),
                _ => {}
            }
        }
        foreign.sort_by_key(|&(merge, _)| facts.place_of(merge));
        let mut work = foreign.iter().map(|&(merge, _)| merge).collect_vec();
        while let Some(pointer) = work.pop() {
            if self.mixed.insert(pointer) {
                work.extend(&self.derived[&pointer]);
            }
        }
        foreign
    }

    /// The accesses, and the places at which the address escapes.
    fn classify(&self) -> (Vec<Access>, Vec<Option<InstId>>) {
        let (facts, module) = (self.facts, self.facts.module);
        let is_own = |value| {
            self.derived.contains_key(&Node::Value(value)) && !self.mixed.contains(&Node::Value(value))
        };
        let (mut list, mut escapes) = (Vec::new(), Vec::new());
        let mut escape = |user| match user {
            Value::Inst(inst) => escapes.push(Some(inst)),
            Value::Constant(_) => {
                escapes.extend(facts.references.outermost(user).iter().filter_map(|at| match at.user {
                    Value::Global(list) if is_used_list(&module.globals[list]) => None,
                    user => Some(facts.place_of(Node::Value(user))),
                }))
            }
            _ => escapes.push(None),
        };
        for &(pointer, user, operand) in &self.ends {
            let Node::Value(pointer) = pointer else { continue };
            match (user, effect(module, user, operand)) {
                (Value::Inst(inst), Effect::Touch(touch)) => {
                    let offset_align = 1 << facts.known_offset(pointer).trailing_zeros().min(32);
                    list.push(Access::new(inst, operand, touch, is_own(pointer), offset_align));
                }
                (Value::Inst(inst), Effect::Compare) => {
                    let other = module.insts[inst].operation.operands[1 - operand as usize];
                    let is_inside = is_own(pointer) && is_own(other) || self.have_one_base([pointer, other]);
                    if !is_null(module, other) && !is_inside {
                        escape(user);
                    }
                }
                (_, Effect::Integer) => {
                    for at in facts.references.direct(user) {
                        if !subtracted(module, at.user)
                            .is_some_and(|pointers| pointers.into_iter().all(is_own))
                        {
                            escape(at.user);
                        }
                    }
                }
                (_, Effect::Nothing) => {}
                _ => escape(user),
            }
        }
        list.sort_unstable_by_key(|access| (access.inst, access.operand));
        (list, escapes)
    }

    /// Whether both pointers are made from one parameter alone, and so point into one object.
    fn have_one_base(&self, pointers: [Value; 2]) -> bool {
        let facts = self.facts;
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
