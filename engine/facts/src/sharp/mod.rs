//! Sharp reachability: sparse conditional constant propagation over the whole module, with a copy of
//! each function for each set of arguments.
//!
//! One invariant makes it sound. Wherever a followed pointer is lost sight of, it *escapes*: a function
//! becomes a target of unknown calls, and an alloca may hold anything from then on.

mod aggregates;
mod calls;
mod cells;
mod constants;
mod context;
mod evaluate;
mod memory;
mod sets;
mod state;

use crate::Facts;
use crate::graph::{Edge, Graph, Live, Node};
use crate::lists::Lists;
use crate::query::successors;
use lds_model::ir::{Linkage, Op, Role, Value};
use lds_model::{BlockId, FunctionId, InstId};
use sets::{Atom, Set};
use state::Analysis;

/// At this many times the steps for new contexts, the plain call graph is used instead.
const GIVE_UP_FACTOR: usize = 4;

/// The graph of what can run, or `None` if it takes too many steps to find.
pub(crate) fn graph(facts: &Facts, address_taken: &[FunctionId]) -> Option<Graph> {
    let mut analysis = Analysis::new(facts, address_taken);
    analysis.start_roots();
    analysis.solve()?;
    Some(analysis.into_graph())
}

impl Analysis<'_, '_> {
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

    fn set_up(&mut self, context: usize) {
        let Some(id) = self.contexts[context].function.filter(|&id| self.is_followed(id)) else { return };
        let (function, slots) = (&self.facts.module.functions[id], self.facts.locals(id).len());
        self.steps += slots;
        let new = &mut self.contexts[context];
        (new.values, new.queued) = (vec![Set::EMPTY; slots], vec![false; slots]);
        new.blocks = vec![false; function.blocks.len()];
        self.enter(context, BlockId(function.blocks.start));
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
