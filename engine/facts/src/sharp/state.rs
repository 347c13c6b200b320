//! What has been found so far, and what is still to be looked at.

use super::cells::Object;
use super::context::{Context, Place};
use super::sets::{Set, Sets};
use crate::Facts;
use crate::graph::Edge;
use crate::locals::Locals;
use lds_model::ir::{Op, Value};
use lds_model::{BlockId, FunctionId, GlobalId, InstId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// New contexts are made for this many steps, plus so many for each instruction of the module.
const BASE_STEPS: usize = 1_000_000;
const STEPS_PER_INST: usize = 24;

pub(super) struct Analysis<'f, 'm> {
    pub facts: &'f Facts<'m>,
    pub address_taken: &'f [FunctionId],
    /// Some function whose address is taken leads to LDS or to a barrier, so all code is searched for escapes.
    pub follows_pointers: bool,
    /// The functions in which it matters what runs.
    pub matters: Vec<bool>,
    pub sets: Sets,
    pub contexts: Vec<Context>,
    pub context_ids: FxHashMap<(FunctionId, Box<[Set]>), usize>,
    pub context_counts: Vec<usize>,
    pub work: VecDeque<Place>,
    /// Contexts that are started, but not yet set up.
    pub starting: Vec<usize>,
    pub taken_branches: FxHashSet<(usize, BlockId, BlockId)>,
    /// The latest targets of each call, by context. They cover the earlier ones.
    pub calls: FxHashMap<(usize, InstId), smallvec::SmallVec<[Edge; 1]>>,
    pub result_readers: FxHashSet<(usize, Place)>,

    pub constants: Vec<Set>,
    pub objects: Vec<Object>,
    pub allocas: FxHashMap<Place, usize>,
    pub tables: FxHashMap<GlobalId, Option<usize>>,
    pub memory_readers: FxHashSet<(usize, Place)>,
    /// Places with no defined value so far, such as loads that have found nothing stored.
    pub undefined: Vec<Place>,
    /// The functions, globals and constants that have escaped.
    pub escaped: FxHashSet<Value>,
    pub steps: usize,
    pub step_limit: usize,
}

impl<'f, 'm> Analysis<'f, 'm> {
    pub fn new(facts: &'f Facts<'m>, address_taken: &'f [FunctionId]) -> Self {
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

    pub fn spent(&self) -> usize {
        self.steps + self.sets.work
    }

    pub fn start(&mut self, context: usize) {
        if !std::mem::replace(&mut self.contexts[context].is_started, true) {
            self.starting.push(context);
        }
    }

    pub fn locals(&self, context: usize) -> &'f Locals {
        self.facts.locals(self.contexts[context].function.expect("only functions are evaluated"))
    }

    pub fn block_index(&self, block: BlockId) -> usize {
        let module = self.facts.module;
        (block.0 - module.functions[module.blocks[block].function].blocks.start) as usize
    }

    /// Notes that control can get to `block`, by a way not seen before.
    pub fn enter(&mut self, context: usize, block: BlockId) {
        let (module, locals, index) = (self.facts.module, self.locals(context), self.block_index(block));
        locals.phis_in(module, block).for_each(|slot| self.enqueue(Place { context, slot }));
        if !std::mem::replace(&mut self.contexts[context].blocks[index], true) {
            for inst in module.blocks[block].insts.clone().map(InstId).filter(|&inst| !locals.is_gone(inst)) {
                self.enqueue(Place { context, slot: locals.inst_slot(inst) });
            }
        }
    }

    pub fn enqueue(&mut self, place: Place) {
        if !std::mem::replace(&mut self.contexts[place.context].queued[place.slot], true) {
            self.work.push_back(place);
        }
    }

    /// Adds `set` to the values of `place`.
    pub fn update(&mut self, place: Place, set: Set) {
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
}
