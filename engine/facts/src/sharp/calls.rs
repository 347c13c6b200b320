//! Calls: their targets, the context that each target runs in, and their results.

use super::aggregates::fields;
use super::context::{Context, Place};
use super::sets::{Atom, Set};
use super::state::Analysis;
use crate::address::effect::{Effect, effect};
use crate::calls::{Callee, callee, calls_back, is_replaceable};
use crate::graph::Edge;
use crate::query::{arguments, result_type};
use lds_model::intrinsics::Meaning;
use lds_model::ir::{Detail, Role, Value};
use lds_model::{FunctionId, InstId};
use smallvec::SmallVec;

/// A function that leads to no LDS is followed for its result if it has at most this many instructions.
const SMALL_FUNCTION: usize = 128;
/// The contexts of one function: so many, and so many more for each kernel.
const BASE_CONTEXTS: usize = 256;
const CONTEXTS_PER_KERNEL: usize = 8;
/// Arguments are forgotten once a function stands so often among so many of its nearest callers.
const MAX_RECURSION: usize = 8;
const RECURSION_WINDOW: usize = 32;

/// C++ puts these in vtable slots that it is undefined to call. HIP gives them weak bodies.
const EMPTY_SLOTS: [&str; 2] = ["__cxa_pure_virtual", "__cxa_deleted_virtual"];

/// What one call is found to do.
#[derive(Default)]
struct Outcome {
    edges: SmallVec<[Edge; 1]>,
    results: SmallVec<[Set; 2]>,
}

impl Analysis<'_, '_> {
    /// Whether the function's body is evaluated.
    pub(super) fn is_followed(&self, id: FunctionId) -> bool {
        let (module, function) = (self.facts.module, &self.facts.module.functions[id]);
        let types = &module.types;
        let is_known =
            |ty| types.bits(ty).is_some() || types.space(ty).is_some() || fields(types, ty).is_some();
        let gives_value =
            || function.insts.len() <= SMALL_FUNCTION && result_type(module, id).is_some_and(is_known);
        !function.is_declaration() && (self.follows_pointers || self.matters[id.index()] || gives_value())
    }

    /// Evaluates a call, given all its operands but the callee.
    pub(super) fn call(&mut self, place: Place, inst: InstId, operands: &[Set]) -> Set {
        let module = self.facts.module;
        let call = &module.insts[inst].operation;
        let (passed, bundled) = operands.split_at(arguments(call).len());
        let mut outcome = Outcome::default();
        let mut is_open = false;
        match callee(module, inst) {
            None | Some(Callee::Leaf) => return self.leaf(place, inst, operands),
            Some(Callee::Opaque) => is_open = true,
            Some(Callee::Named { function, replaceable }) => {
                is_open =
                    self.call_function(place, (inst, false), function, passed, &mut outcome) | replaceable;
            }
            Some(Callee::Pointer) => {
                let targets = self.value(place.context, call.operands[operands.len()]);
                for &target in self.sets.atoms(targets).iter() {
                    match target {
                        Atom::Function(function)
                            if EMPTY_SLOTS.contains(&module.functions[function].name.as_str()) => {}
                        Atom::Function(function) => {
                            is_open |= self.call_function(place, (inst, true), function, passed, &mut outcome)
                        }
                        Atom::Int(_) => outcome.results.push(Set::UNKNOWN),
                        Atom::Unknown | Atom::Field(..) | Atom::Memory(..) => is_open = true,
                    }
                }
            }
        }
        self.lose(bundled);
        if is_open {
            outcome.edges.push(Edge { inst: Some(inst), to: module.functions.len(), indirect: true });
            outcome.results.push(self.lose(passed));
        }
        self.calls.insert((place.context, inst), outcome.edges);
        self.sets.join(&outcome.results)
    }

    /// Evaluates a call of one function. Returns whether unknown code may run in its place.
    fn call_function(
        &mut self,
        place: Place,
        (inst, indirect): (InstId, bool),
        id: FunctionId,
        passed: &[Set],
        outcome: &mut Outcome,
    ) -> bool {
        let (module, function) = (self.facts.module, &self.facts.module.functions[id]);
        let is_callable = function.role == Role::Callable || !indirect && function.role == Role::Shader;
        let is_followed = is_callable && self.is_followed(id);
        let types = arguments(&module.insts[inst].operation).iter().map(|&argument| module.type_of(argument));
        let fits = types.eq(function.parameters.iter().copied().map(Some));
        let passed = &self.received(inst, id, passed);
        let to = match (is_followed && fits).then(|| self.context_for(place.context, id, passed)).flatten() {
            Some(context) => context,
            None => {
                self.lose(passed);
                id.index()
            }
        };
        if is_callable {
            self.start(to);
            outcome.edges.push(Edge { inst: Some(inst), to, indirect });
        }
        let ty = module.insts[inst].ty;
        if is_followed && module.types[ty].size > 0 && result_type(module, id) == Some(ty) {
            if self.result_readers.insert((to, place)) {
                self.contexts[to].readers.push(place);
            }
            outcome.results.push(self.contexts[to].result);
        } else {
            if is_followed && module.types[ty].size > 0 {
                self.start_from_outside(to);
            }
            outcome.results.push(Set::UNKNOWN);
        }
        is_replaceable(function) || calls_back(function)
    }

    /// What `function` gets for `passed`. Where it gets a copy of the memory, the pointer is another one.
    fn received(&mut self, inst: InstId, function: FunctionId, passed: &[Set]) -> SmallVec<[Set; 8]> {
        let module = self.facts.module;
        let is_copied = |index| {
            module.functions[function].copied.contains(index)
                || matches!(module.insts[inst].operation.detail, Detail::Call { copied, .. } if copied.contains(index))
        };
        (0..)
            .zip(passed)
            .map(|(index, &set)| if is_copied(index) { self.lose(&[set]) } else { set })
            .collect()
    }

    /// The context of `function` for these arguments, or `None` if it must do without them.
    fn context_for(&mut self, caller: usize, function: FunctionId, passed: &[Set]) -> Option<usize> {
        let follows = self.follows_pointers || self.matters[function.index()];
        if passed.iter().all(|&set| set == Set::UNKNOWN) {
            return None;
        }
        let mut keep = |set| if !follows && self.sets.has_pointer(set) { self.lose(&[set]) } else { set };
        let mut key = (function, passed.iter().map(|&set| keep(set)).collect::<Box<[Set]>>());
        let ancestors = std::iter::successors(Some(caller), |&context| self.contexts[context].creator);
        let repeats = ancestors
            .take(RECURSION_WINDOW)
            .filter(|&context| self.contexts[context].function == Some(function));
        if !self.context_ids.contains_key(&key) && repeats.count() >= MAX_RECURSION {
            // Only what this recursion passes on unchanged is kept, so that it comes to an end.
            let mut ancestors =
                std::iter::successors(Some(caller), |&context| self.contexts[context].creator);
            let previous = ancestors.find(|&context| self.contexts[context].function == Some(function))?;
            for (index, set) in key.1.iter_mut().enumerate() {
                if self.contexts[previous].arguments.get(index) != Some(set) {
                    *set = self.lose(&[*set]);
                }
            }
        }
        if let Some(&context) = self.context_ids.get(&key) {
            return Some(context);
        }
        let count = &mut self.context_counts[function.index()];
        *count += 1;
        if *count > BASE_CONTEXTS + CONTEXTS_PER_KERNEL * self.facts.kernels.len()
            || self.spent() > self.step_limit
        {
            return None;
        }
        let arguments = key.1.clone();
        self.context_ids.insert(key, self.contexts.len());
        self.contexts.push(Context {
            function: Some(function),
            arguments,
            creator: Some(caller),
            ..Context::default()
        });
        Some(self.contexts.len() - 1)
    }

    /// Evaluates `ret`.
    pub(super) fn give_back(&mut self, context: usize, set: Set) -> Set {
        let old = self.contexts[context].result;
        let new = self.sets.join(&[old, set]);
        if new != old {
            self.contexts[context].result = new;
            self.contexts[context].readers.clone().into_iter().for_each(|reader| self.enqueue(reader));
            if self.contexts[context].result_escapes {
                self.escape(new);
            }
        }
        Set::UNKNOWN
    }

    /// Evaluates an intrinsic or inline assembly that calls nothing.
    fn leaf(&mut self, place: Place, inst: InstId, operands: &[Set]) -> Set {
        let module = self.facts.module;
        let meaning = module.meaning(inst).unwrap_or(Meaning::Other);
        if meaning == Meaning::Expect {
            return operands[0];
        } else if let (Some(pick), &[a, b]) = (extremum(meaning), operands) {
            let (a, b) = (self.sets.atoms(a), self.sets.atoms(b));
            let result = |pair| match pair {
                (&Atom::Int(a), &Atom::Int(b)) => Atom::Int(pick(a, b)),
                _ => Atom::Unknown,
            };
            return self.sets.of(itertools::iproduct!(a.iter(), b.iter()).map(result).collect());
        } else if !operands.iter().any(|&set| self.sets.has_pointer(set)) {
            return Set::UNKNOWN;
        }
        match (effect(module, Value::Inst(inst), 0), operands) {
            _ if matches!(meaning, Meaning::Assume | Meaning::Marker) => Set::UNKNOWN,
            (Effect::Nothing, [_, rest @ ..]) => self.lose(rest),
            (Effect::Same, &[pointer]) => {
                self.sets.map(pointer, |atom| if atom.is_pointer() { atom } else { Atom::Unknown })
            }
            (Effect::Touch(touch), &[to, byte, ..]) if matches!(meaning, Meaning::Memset { .. }) => {
                self.fill(to, byte, touch.size)
            }
            (Effect::Touch(touch), &[to, from, ..])
                if matches!(meaning, Meaning::Memcpy { .. } | Meaning::Memmove) =>
            {
                self.copy(place, to, from, touch.size)
            }
            _ => self.lose(operands),
        }
    }
}

/// What an intrinsic computes, if it is a minimum or a maximum of integers.
fn extremum(meaning: Meaning) -> Option<fn(i64, i64) -> i64> {
    // Sign extension keeps the unsigned order, so the width does not matter.
    match meaning {
        Meaning::Minimum { signed: true } => Some(i64::min),
        Meaning::Maximum { signed: true } => Some(i64::max),
        Meaning::Minimum { signed: false } => Some(|a, b| (a as u64).min(b as u64) as i64),
        Meaning::Maximum { signed: false } => Some(|a, b| (a as u64).max(b as u64) as i64),
        _ => None,
    }
}
