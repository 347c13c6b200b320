//! The objects that a pointer can point into.

use crate::accesses::effect::{Effect, effect, is_nowhere};
use crate::values::Node;
use crate::{Facts, Object};
use lds_model::ir::{Linkage, Op, Operation, Role, Value};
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
                    _ => Step::Unknown,
                }
            }
            _ => Step::Unknown,
        }
    }

    /// The objects that `pointers` can point into, sorted. `None` if one of them may point anywhere.
    pub(crate) fn origins(&self, pointers: impl IntoIterator<Item = Node>) -> Option<Vec<Object>> {
        self.origins_within(pointers, MAX_POINTERS)
    }

    /// The same as [`origins`](Self::origins), by a short search.
    pub(crate) fn near_origins(&self, pointer: Node) -> Option<Vec<Object>> {
        self.origins_within([pointer], MAX_NEAR_POINTERS)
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
