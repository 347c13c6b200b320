//! A kernel with its calls expanded, as a graph of events.

use super::events::{Event, Events};
use crate::divergence::Sources;
use crate::graph::{Edge, Node};
use crate::lists::Lists;
use crate::query::{arguments, successors, terminator};
use crate::{Facts, Object};
use itertools::Itertools;
use lds_model::ir::{Op, Value};
use lds_model::{BlockId, FunctionId, InstId};
use rustc_hash::{FxHashMap, FxHashSet};

/// A kernel may expand to so many instructions.
const MAX_STEPS: usize = 2_000_000;
/// Deeper calls are taken to do what they do in any order.
const MAX_DEPTH: usize = 64;
/// So many other objects of an access are ruled out, call by call.
const MAX_PARTNERS: usize = 16;

/// The events of a kernel. It starts at point 0.
#[derive(Clone)]
pub(super) struct Expansion {
    pub events: Vec<Event>,
    pub successors: Lists<usize>,
    pub exit: usize,
    /// For each access whose order is known, the first point of the run of its function.
    pub runs: FxHashMap<usize, usize>,
    /// The writes that may touch another object in place of their variable.
    pub doubtful: FxHashSet<usize>,
    pub gaps: Vec<Gap>,
}

/// Room for a fenced barrier before an instruction of the kernel's own body.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub before: InstId,
    /// The first of as many empty points as [`Event::FENCED_BARRIER`] has.
    pub point: usize,
}

struct Expander<'f, 'm> {
    facts: &'f Facts<'m>,
    module_events: &'f Events,
    events: Vec<Event>,
    arcs: Vec<(u32, usize)>,
    runs: FxHashMap<usize, usize>,
    doubtful: FxHashSet<usize>,
    /// The nodes being expanded.
    stack: Vec<usize>,
    /// The calls that are being expanded.
    calls: Vec<InstId>,
    /// `None` if none are wanted.
    gaps: Option<Vec<Gap>>,
    steps: usize,
}

/// One run of a function.
#[derive(Clone, Copy)]
struct Frame {
    node: usize,
    function: FunctionId,
    divergent: Sources,
    first: usize,
}

/// The expansion of `kernel`, or `None` if it is too large. If it is to have gaps, there is one before each
/// of its own instructions in which something happens, and at the end of each of its blocks.
pub(super) fn expand(facts: &Facts, kernel: FunctionId, has_gaps: bool) -> Option<Expansion> {
    let mut expander = Expander {
        facts,
        module_events: facts.events.get_or_init(|| Events::new(facts)),
        events: vec![Event::Nothing],
        arcs: Vec::new(),
        runs: FxHashMap::default(),
        doubtful: FxHashSet::default(),
        stack: Vec::new(),
        calls: Vec::new(),
        gaps: has_gaps.then(Vec::new),
        steps: MAX_STEPS,
    };
    let exit = expander.node(kernel.index(), Sources::WORK_ITEM, 0)?;
    Some(Expansion {
        successors: Lists::new(expander.events.len(), &expander.arcs),
        events: expander.events,
        exit,
        runs: expander.runs,
        doubtful: expander.doubtful,
        gaps: expander.gaps.unwrap_or_default(),
    })
}

impl<'f> Expander<'f, '_> {
    fn point(&mut self, event: Event) -> usize {
        self.events.push(event);
        self.events.len() - 1
    }

    fn then(&mut self, from: usize, event: Event) -> usize {
        let to = self.point(event);
        self.arcs.push((from as u32, to));
        to
    }

    fn graph_node(&self, node: usize) -> &'f Node {
        &self.facts.graph().nodes[node]
    }

    /// Adds a run of `node` after the point `from`, and returns the point at which it has returned.
    fn node(&mut self, node: usize, divergent: Sources, from: usize) -> Option<usize> {
        let module = self.facts.module;
        let function = match self.graph_node(node).function {
            _ if !self.module_events.eventful[node] => return Some(from),
            Some(id)
                if !module.functions[id].is_declaration()
                    && self.stack.len() < MAX_DEPTH
                    && !self.stack.contains(&node) =>
            {
                id
            }
            _ => return self.jumble(node, from),
        };
        let blocks = module.functions[function].blocks.clone();
        self.steps = self.steps.checked_sub(module.functions[function].insts.len())?;
        let first = self.events.len();
        let start_of = |block: BlockId| first + (block.0 - blocks.start) as usize;
        self.events.resize(first + blocks.len(), Event::Nothing);
        self.arcs.push((from as u32, first));
        let (exit, frame, live) =
            (self.point(Event::Nothing), Frame { node, function, divergent, first }, self.graph_node(node));
        self.stack.push(node);
        for block in blocks.clone().map(BlockId).filter(|&block| live.runs(module, block)) {
            let mut at = self.block(frame, block, start_of(block))?;
            let end = terminator(module, block);
            let mut targets: Vec<_> = successors(module, block)
                .filter(|&to| live.takes(block, to))
                .map(start_of)
                .sorted()
                .dedup()
                .collect();
            targets.extend(matches!(module.insts[end].operation.op, Op::Ret | Op::Other).then_some(exit));
            if targets.len() > 1 && self.is_divergent(frame, Value::Inst(end)) {
                at = self.then(at, Event::Fork);
            }
            self.arcs.extend(targets.into_iter().map(|to| (at as u32, to)));
        }
        self.stack.pop();
        Some(exit)
    }

    fn block(&mut self, frame: Frame, block: BlockId, mut at: usize) -> Option<usize> {
        let insts = self.facts.module.blocks[block].insts.clone();
        let edges = &self.facts.graph().edges[frame.node];
        let mut edges = &edges[edges.partition_point(|edge| edge.inst < Some(InstId(insts.start)))..];
        let has_gaps = self.gaps.is_some() && self.stack.len() == 1;
        for inst in insts.clone().map(InstId) {
            let events = &self.module_events.of_inst[inst.index()];
            let calls = edges.split_off(..edges.iter().take_while(|edge| edge.inst == Some(inst)).count())?;
            let is_eventful_call =
                calls.iter().any(|edge| self.module_events.happen_in(self.facts.module, edge));
            if has_gaps && (is_eventful_call || !events.is_empty() || inst.0 + 1 == insts.end) {
                at = self.gap(inst, at);
            }
            for &event in events {
                if !self.can_happen(event) {
                    continue;
                }
                at = self.then(at, event);
                self.runs.extend(matches!(event, Event::Access(..)).then_some((at, frame.first)));
                self.note_doubt(at, true);
            }
            if is_eventful_call {
                at = self.call(frame, inst, calls, at)?;
            }
        }
        Some(at)
    }

    fn gap(&mut self, before: InstId, from: usize) -> usize {
        self.gaps.get_or_insert_default().push(Gap { before, point: self.events.len() });
        Event::FENCED_BARRIER.iter().fold(from, |at, _| self.then(at, Event::Nothing))
    }

    fn call(&mut self, frame: Frame, inst: InstId, targets: &[Edge], mut at: usize) -> Option<usize> {
        let call = &self.facts.module.insts[inst].operation;
        let passed =
            arguments(call).iter().enumerate().filter(|&(_, &value)| self.is_divergent(frame, value));
        let divergent = passed.fold(Sources::WORK_ITEM, |sum, (index, _)| sum.with(Sources::argument(index)));
        if targets.len() > 1 && self.is_divergent(frame, *call.operands.last()?) {
            at = self.then(at, Event::Fork);
        }
        let after = self.point(Event::Nothing);
        self.calls.push(inst);
        for target in targets {
            let end = self.node(target.to, divergent, at)?;
            self.arcs.push((end as u32, after));
        }
        self.calls.pop();
        Some(after)
    }

    /// A function that is passed one variable here does not touch those that it is passed elsewhere.
    fn can_happen(&self, event: Event) -> bool {
        let Event::Access(variable, index) = event else { return true };
        let object = Object::Variable(variable);
        let access = &self.facts.traced(object).list[index];
        let pointer = access.pointer(self.facts.module);
        access.exclusive || self.facts.may_point_into(pointer, object, &self.calls)
    }

    /// A helper that is passed several variables still writes only one of them in each call.
    fn note_doubt(&mut self, point: usize, knows_calls: bool) {
        let Event::Access(variable, index) = self.events[point] else { return };
        let (facts, traced) = (self.facts, self.facts.traced(Object::Variable(variable)));
        let access = &traced.list[index];
        let is_rival =
            |&other: &Object| facts.may_point_into(access.pointer(facts.module), other, &self.calls);
        let is_alone = || {
            knows_calls
                && traced.escape.is_none()
                && traced.partners.len() <= MAX_PARTNERS
                && !traced.partners.iter().any(is_rival)
        };
        if access.writes && !access.exclusive && !is_alone() {
            self.doubtful.insert(point);
        }
    }

    /// Adds all that `root` can do, in any order and any number of times, for each work-item differently.
    fn jumble(&mut self, root: usize, from: usize) -> Option<usize> {
        let (module, hub) = (self.facts.module, self.then(from, Event::Fork));
        let (mut seen, mut work) = (FxHashSet::from_iter([root]), vec![root]);
        while let Some(id) = work.pop() {
            let (node, edges) = (self.graph_node(id), &self.facts.graph().edges[id]);
            let insts = node.function.map_or(0..0, |function| module.functions[function].insts.clone());
            self.steps = self.steps.checked_sub(insts.len() + edges.len() + 1)?;
            let running = insts.clone().filter(|&inst| node.runs(module, module.insts[inst as usize].block));
            let events = running.flat_map(|inst| &self.module_events.of_inst[inst as usize]).copied();
            for event in events.chain(insts.is_empty().then_some(Event::UNKNOWN_CODE)) {
                let point = self.then(hub, event);
                self.note_doubt(point, false);
                self.arcs.push((point as u32, hub));
            }
            work.extend(
                edges
                    .iter()
                    .filter(|edge| self.module_events.happen_in(module, edge) && seen.insert(edge.to))
                    .map(|edge| edge.to),
            );
        }
        Some(self.then(hub, Event::Nothing))
    }

    fn is_divergent(&self, frame: Frame, value: Value) -> bool {
        let term = self.facts.locals(frame.function).resolve(value);
        self.facts.sources(frame.function, term).meets(frame.divergent)
    }
}
