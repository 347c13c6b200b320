//! Sharp reachability: sparse conditional constant propagation over the whole module, with a copy of
//! each function for each set of arguments.
//!
//! One invariant makes it sound. Wherever a followed pointer is lost sight of, it *escapes*: a function
//! becomes a target of unknown calls, and an alloca may hold anything from then on.

mod aggregates;
mod calls;
mod constants;
mod evaluate;
mod memory;
mod sets;

use crate::Facts;
use crate::graph::{Edge, Graph, Live, Node};
use crate::lists::Lists;
use crate::locals::{Locals, Term};
use crate::query::successors;
use lds_model::ir::{Linkage, Op, Role, Value};
use lds_model::{BlockId, FunctionId, GlobalId, InstId};
use rustc_hash::{FxHashMap, FxHashSet};
use sets::{Atom, Set, Sets};
use std::collections::VecDeque;

/// New contexts are made for this many steps, plus so many for each instruction of the module.
const BASE_STEPS: usize = 1_000_000;
const STEPS_PER_INST: usize = 24;
/// At this many times as many steps, the plain call graph is used instead.
const GIVE_UP_FACTOR: usize = 4;

/// A function with given arguments. Its number is that of its node in the graph.
#[derive(Default)]
struct Context {
    function: Option<FunctionId>,
    /// Those past the end are unknown.
    arguments: Box<[Set]>,
    /// The context whose call made it.
    creator: Option<usize>,
    /// Some code may run it.
    is_started: bool,
    /// The value of each slot. Empty if the body is not followed, but taken as in the plain graph.
    values: Vec<Set>,
    queued: Vec<bool>,
    blocks: Vec<bool>,
    result: Set,
    /// The calls that use the result.
    readers: Vec<Place>,
    /// Unknown code may get the result.
    result_escapes: bool,
}

/// A slot in a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Place {
    context: usize,
    slot: usize,
}

struct Analysis<'f, 'm> {
    facts: &'f Facts<'m>,
    address_taken: &'f [FunctionId],
    /// Some function whose address is taken leads to LDS or to a barrier, so all code is searched for escapes.
    follows_pointers: bool,
    /// The functions in which it matters what runs.
    matters: Vec<bool>,
    sets: Sets,
    contexts: Vec<Context>,
    context_ids: FxHashMap<(FunctionId, Box<[Set]>), usize>,
    context_counts: Vec<usize>,
    work: VecDeque<Place>,
    /// Contexts that are started, but not yet set up.
    starting: Vec<usize>,
    taken_branches: FxHashSet<(usize, BlockId, BlockId)>,
    /// The latest targets of each call, by context. They cover the earlier ones.
    calls: FxHashMap<(usize, InstId), smallvec::SmallVec<[Edge; 1]>>,
    result_readers: FxHashSet<(usize, Place)>,

    constants: Vec<Set>,
    objects: Vec<memory::Object>,
    allocas: FxHashMap<Place, usize>,
    tables: FxHashMap<GlobalId, Option<usize>>,
    memory_readers: FxHashSet<(usize, Place)>,
    /// Places with no defined value so far, such as loads that have found nothing stored.
    undefined: Vec<Place>,
    /// The functions, globals and constants that have escaped.
    escaped: FxHashSet<Value>,
    steps: usize,
    step_limit: usize,
}

/// The graph of what can run, or `None` if it takes too many steps to find.
pub(crate) fn graph(facts: &Facts, address_taken: &[FunctionId]) -> Option<Graph> {
    let mut analysis = Analysis::new(facts, address_taken);
    analysis.start_roots();
    analysis.solve()?;
    Some(analysis.into_graph())
}

impl<'f, 'm> Analysis<'f, 'm> {
    fn new(facts: &'f Facts<'m>, address_taken: &'f [FunctionId]) -> Self {
        let module = facts.module;
        let has_fence = |&id: &usize| {
            module.functions[id].inst_ids().any(|inst| module.insts[inst].operation.op == Op::Fence)
        };
        let matters = facts
            .plain
            .leading_to((0..module.functions.len()).filter(|id| facts.leads_to_lds[*id] || has_fence(id)));
        let functions = module.function_ids().map(Some).chain([None]);
        Self {
            facts,
            address_taken,
            follows_pointers: address_taken.iter().any(|function| matters[function.index()]),
            matters,
            sets: Sets::new(),
            contexts: functions.map(|function| Context { function, ..Context::default() }).collect(),
            context_ids: FxHashMap::default(),
            context_counts: vec![0; module.functions.len()],
            work: VecDeque::new(),
            starting: Vec::new(),
            taken_branches: FxHashSet::default(),
            calls: FxHashMap::default(),
            result_readers: FxHashSet::default(),
            constants: vec![Set::EMPTY; module.constants.len()],
            objects: Vec::new(),
            allocas: FxHashMap::default(),
            tables: FxHashMap::default(),
            memory_readers: FxHashSet::default(),
            undefined: Vec::new(),
            escaped: FxHashSet::default(),
            steps: 0,
            step_limit: BASE_STEPS + STEPS_PER_INST * module.insts.len(),
        }
    }

    /// Starts the kernels, and all that the host or other modules can run or read.
    fn start_roots(&mut self) {
        let module = self.facts.module;
        for (id, function) in module.functions.iter().enumerate() {
            let is_entry = function.role != Role::Callable || function.linkage != Linkage::Local;
            if function.role == Role::Kernel || self.follows_pointers && is_entry {
                self.start_from_outside(id);
            }
            function.extras.iter().for_each(|&extra| self.escape_constant(extra));
        }
        for global in module.global_ids().filter(|&global| module.globals[global].linkage != Linkage::Local) {
            self.expose(global);
        }
        let unfollowed = match self.follows_pointers {
            true => crate::calls::named_in_assembly(module),
            false => self.address_taken.to_vec(),
        };
        unfollowed.into_iter().for_each(|function| self.escape_constant(Value::Function(function)));
    }

    fn solve(&mut self) -> Option<()> {
        while self.spent() < GIVE_UP_FACTOR * self.step_limit {
            self.steps += 1;
            if let Some(place) = self.work.pop_front() {
                self.contexts[place.context].queued[place.slot] = false;
                self.evaluate(place);
            } else if let Some(context) = self.starting.pop() {
                self.set_up(context);
            } else if let Some(place) = self.undefined.pop() {
                // A branch on an undefined value must still go both ways.
                if self.contexts[place.context].values[place.slot] == Set::EMPTY {
                    self.update(place, Set::UNKNOWN);
                }
            } else {
                return Some(());
            }
        }
        None
    }

    fn spent(&self) -> usize {
        self.steps + self.sets.work
    }

    fn start(&mut self, context: usize) {
        if !std::mem::replace(&mut self.contexts[context].is_started, true) {
            self.starting.push(context);
        }
    }

    fn start_from_outside(&mut self, context: usize) {
        self.start(context);
        self.contexts[context].result_escapes = true;
        self.escape(self.contexts[context].result);
    }

    fn set_up(&mut self, context: usize) {
        let Some(id) = self.contexts[context].function.filter(|&id| self.is_followed(id)) else { return };
        let (function, slots) = (&self.facts.module.functions[id], self.facts.locals(id).len());
        self.steps += slots;
        let new = &mut self.contexts[context];
        (new.values, new.queued) = (vec![Set::EMPTY; slots], vec![false; slots]);
        new.blocks = vec![false; function.blocks.len()];
        self.enter(context, BlockId(function.blocks.start));
    }

    fn locals(&self, context: usize) -> &'f Locals {
        self.facts.locals(self.contexts[context].function.expect("only functions are evaluated"))
    }

    fn block_index(&self, block: BlockId) -> usize {
        let module = self.facts.module;
        (block.0 - module.functions[module.blocks[block].function].blocks.start) as usize
    }

    /// Notes that control can get to `block`, by a way not seen before.
    fn enter(&mut self, context: usize, block: BlockId) {
        let (module, locals, index) = (self.facts.module, self.locals(context), self.block_index(block));
        locals.phis_in(module, block).for_each(|slot| self.enqueue(Place { context, slot }));
        if !std::mem::replace(&mut self.contexts[context].blocks[index], true) {
            for inst in module.blocks[block].insts.clone().map(InstId).filter(|&inst| !locals.is_gone(inst)) {
                self.enqueue(Place { context, slot: locals.inst_slot(inst) });
            }
        }
    }

    fn enqueue(&mut self, place: Place) {
        if !std::mem::replace(&mut self.contexts[place.context].queued[place.slot], true) {
            self.work.push_back(place);
        }
    }

    /// Adds `set` to the values of `place`.
    fn update(&mut self, place: Place, set: Set) {
        let (context, old) = (place.context, self.contexts[place.context].values[place.slot]);
        let new = self.sets.join(&[old, set]);
        if new != old {
            self.contexts[context].values[place.slot] = new;
            let locals = self.locals(context);
            for &slot in locals.users(place.slot) {
                if self.contexts[context].blocks[self.block_index(locals.block(self.facts.module, slot))] {
                    self.enqueue(Place { context, slot });
                }
            }
        }
    }

    fn term(&mut self, context: usize, term: Term) -> Set {
        match term {
            Term::Undefined => Set::UNKNOWN,
            Term::Value(Value::Argument(_, index)) => {
                *self.contexts[context].arguments.get(index as usize).unwrap_or(&Set::UNKNOWN)
            }
            Term::Value(value) if !matches!(value, Value::Inst(_)) => self.constant(value),
            _ => self
                .locals(context)
                .slot(term)
                .map_or(Set::UNKNOWN, |slot| self.contexts[context].values[slot]),
        }
    }

    fn value(&mut self, context: usize, value: Value) -> Set {
        self.term(context, self.locals(context).resolve(value))
    }

    fn into_graph(mut self) -> Graph {
        let unknown = self.facts.module.functions.len();
        let mut pairs: Vec<_> = self
            .calls
            .iter()
            .flat_map(|(key, edges)| edges.iter().map(|&edge| (key.0 as u32, edge)))
            .collect();
        for (id, context) in
            self.contexts[..=unknown].iter().enumerate().filter(|(_, context)| context.values.is_empty())
        {
            let is_possible = |edge: &&Edge| {
                context.function.is_some()
                    || self.escaped.contains(&Value::Function(FunctionId::new(edge.to)))
            };
            pairs
                .extend(self.facts.plain.edges[id].iter().filter(is_possible).map(|&edge| (id as u32, edge)));
        }
        pairs.sort_unstable();
        let count = self.contexts.len();
        let node = |id: usize| Node { function: self.contexts[id].function, live: self.live(id) };
        Graph { nodes: (0..count).map(node).collect(), edges: Lists::new(count, &pairs) }
    }

    fn live(&mut self, id: usize) -> Option<Live> {
        let (module, context) = (self.facts.module, &self.contexts[id]);
        let function = context.function.filter(|_| !context.values.is_empty())?;
        let blocks = module.functions[function].blocks.clone().map(BlockId);
        let running = blocks.filter(|&block| context.blocks[self.block_index(block)]);
        let branches = running.flat_map(|from| successors(module, from).map(move |to| (from, to)));
        let mut untaken: Vec<_> =
            branches.filter(|&(from, to)| !self.taken_branches.contains(&(id, from, to))).collect();
        untaken.sort_unstable();
        let blocks = context.blocks.as_slice().into();
        Some(Live { blocks, untaken: untaken.into(), unpicked: self.unpicked(id, function) })
    }

    /// The arms of selects that hold an LDS variable and that `context` never picks. Sorted.
    fn unpicked(&mut self, context: usize, function: FunctionId) -> Box<[(InstId, u32)]> {
        let (facts, mut arms) = (self.facts, Vec::new());
        for site in &facts.sites[function.index()] {
            let operation = &facts.module.insts[site.inst].operation;
            // Only a select that runs has had its condition evaluated.
            if operation.op == Op::Select && self.contexts[context].blocks[self.block_index(site.block)] {
                let condition = self.value(context, operation.operands[0]);
                if let [Atom::Int(condition)] = *self.sets.atoms(condition) {
                    arms.push((site.inst, if condition == 0 { 1 } else { 2 }));
                }
            }
        }
        arms.sort_unstable();
        arms.into()
    }
}
