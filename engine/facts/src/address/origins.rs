//! The objects that a pointer can point into.

use super::effect::{Effect, effect, is_nowhere};
use crate::proofs::relation::Relation;
use crate::query::{is_cast, space_of};
use crate::values::Node;
use crate::{Facts, Object};
use itertools::Itertools;
use lds_model::InstId;
use lds_model::ir::{Linkage, Op, Operation, Role, Value};
use lds_model::types::space;
use rustc_hash::FxHashSet;

/// A search for origins gives up after so many pointers.
const MAX_POINTERS: usize = 1 << 14;
/// The same for a search that is made at every access.
const MAX_NEAR_POINTERS: usize = 1 << 8;

/// How a pointer is made.
pub(crate) enum Step<'m> {
    /// It is the start of an object.
    Start(Object),
    /// It is one of these. With none, no access goes through it.
    Choice(Vec<Node>),
    /// By a `getelementptr` on this.
    Offset(Node, &'m Operation),
    /// It points somewhere into the same object as this.
    Within(Node),
    Unknown,
}

impl<'m> Facts<'m> {
    pub(crate) fn step_back(&self, pointer: Node) -> Step<'m> {
        let module = self.module;
        if let Some(mut choices) = self.choices(pointer) {
            choices.retain(|&choice| choice != Node::Undefined);
            return Step::Choice(choices);
        }
        let Node::Value(value) = pointer else { return Step::Choice(Vec::new()) };
        match (value, module.operation(value)) {
            _ if is_nowhere(module, value) => Step::Choice(Vec::new()),
            (Value::Global(id), _) => match &module.globals[id] {
                variable if !variable.is_alias => Step::Start(Object::Variable(id)),
                alias if alias.linkage == Linkage::Replaceable => Step::Unknown,
                alias => Step::Choice(alias.initializer.map(Node::Value).into_iter().collect()),
            },
            (Value::Argument(function, index), _) if module.functions[function].role == Role::Kernel => {
                Step::Start(Object::Argument(function, index))
            }
            (Value::Inst(inst), Some(alloca)) if alloca.op == Op::Alloca => Step::Start(Object::Alloca(inst)),
            (_, Some(operation)) if let Some(&first) = operation.operands.first() => {
                match effect(module, value, 0) {
                    Effect::Same => Step::Choice(vec![self.node(first)]),
                    Effect::Offset => Step::Offset(self.node(first), operation),
                    Effect::Masked => Step::Within(self.node(first)),
                    _ => {
                        self.only_stored(value).map_or(Step::Unknown, |it| Step::Choice(vec![self.node(it)]))
                    }
                }
            }
            _ => Step::Unknown,
        }
    }

    /// Whether no access can go through `pointer`.
    pub(crate) fn is_nowhere(&self, pointer: Node) -> bool {
        matches!(self.step_back(pointer), Step::Choice(sources) if sources.is_empty())
    }

    /// What `load` finds in an alloca that has one store. Kernels make such a slot `volatile` to save registers,
    /// and at `-O0` one turns a global pointer into a flat one.
    pub(crate) fn only_stored(&self, load: Value) -> Option<Value> {
        let (module, Value::Inst(inst)) = (self.module, load) else { return None };
        let alloca = |user: Value, op, at: usize| {
            let pointer = module.operation(user).filter(|it| it.op == op)?.operands[at];
            let slot =
                module.operation(pointer).filter(|it| is_cast(it.op)).map_or(pointer, |it| it.operands[0]);
            let Value::Inst(slot) = slot else { return None };
            (module.insts[slot].operation.op == Op::Alloca).then_some(slot)
        };
        let slot = alloca(load, Op::Load, 0)?;
        let accesses = Some(self.bare_accesses(Object::Alloca(slot))).filter(|it| it.escape.is_none())?;
        let store = accesses.list.iter().filter(|access| access.writes).exactly_one().ok()?.inst;
        (alloca(Value::Inst(store), Op::Store, 1) == Some(slot) && self.dominates(store, inst))
            .then_some(())?;
        let stored = module.insts[store].operation.operands[0];
        let is_made_flat =
            [stored, load].map(|it| space_of(module, it)) == [space::GLOBAL, space::FLAT].map(Some);
        (is_made_flat || module.type_of(stored) == module.type_of(load)).then_some(stored)
    }

    /// The objects that `pointers` can point into, sorted. `None` if one of them may point anywhere.
    pub(crate) fn origins(&self, pointers: impl IntoIterator<Item = Node>) -> Option<Vec<Object>> {
        self.origins_within(pointers, MAX_POINTERS)
    }

    /// The same as [`origins`](Self::origins), by a short search.
    pub(crate) fn near_origins(&self, pointer: Node) -> Option<Vec<Object>> {
        self.origins_within([pointer], MAX_NEAR_POINTERS)
    }

    /// Whether `pointer` can point into `object` when its function was entered by `calls`, the latest last.
    pub(crate) fn may_point_into(&self, pointer: Value, object: Object, calls: &[InstId]) -> bool {
        let (module, mut seen) = (self.module, FxHashSet::default());
        let mut work = vec![(self.node(pointer), calls)];
        while let Some((pointer, calls)) = work.pop() {
            if !seen.insert((pointer, calls.len())) {
                continue;
            } else if let (Node::Value(Value::Argument(function, index)), Some((&call, outer))) =
                (pointer, calls.split_last())
                && self.body_called(call) == Some(function)
                && !module.functions[function].copied.contains(index)
            {
                work.push((self.node(module.insts[call].operation.operands[index as usize]), outer));
                continue;
            }
            // The pointers in a caller or a callee belong to other runs.
            let stays = match pointer {
                Node::Value(Value::Inst(inst)) => self.body_called(inst).is_none(),
                other => matches!(other, Node::Merge(..)),
            };
            let calls = if stays { calls } else { &[] };
            match self.step_back(pointer) {
                _ if seen.len() > MAX_NEAR_POINTERS => return true,
                Step::Start(start) if self.relation(start, object) == Relation::Apart => {}
                Step::Choice(sources) => work.extend(sources.into_iter().map(|source| (source, calls))),
                Step::Offset(base, _) | Step::Within(base) => work.push((base, calls)),
                Step::Start(_) | Step::Unknown => return true,
            }
        }
        false
    }

    fn origins_within(&self, pointers: impl IntoIterator<Item = Node>, limit: usize) -> Option<Vec<Object>> {
        let (mut objects, mut seen, mut work) = (Vec::new(), FxHashSet::default(), Vec::from_iter(pointers));
        while let Some(pointer) = work.pop() {
            if !seen.insert(pointer) {
                continue;
            }
            (seen.len() <= limit).then_some(())?;
            match self.step_back(pointer) {
                Step::Start(object) => objects.push(object),
                Step::Choice(sources) => work.extend(sources),
                Step::Offset(base, _) | Step::Within(base) => work.push(base),
                Step::Unknown => return None,
            }
        }
        objects.sort_unstable();
        Some(objects)
    }
}
