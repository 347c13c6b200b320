//! Puts the blocks of a kernel and of its callees in one order.

use super::shape::{Block, Cycle, Edge, Program};
use crate::Facts;
use crate::calls::{Callee, callee};
use crate::divergence::Sources;
use crate::integers::mask;
use crate::query::{arguments, space_of, terminator, width};
use itertools::Itertools;
use lds_model::ir::{Op, Value};
use lds_model::types::space;
use lds_model::{BlockId, FunctionId, InstId};
use std::collections::BTreeMap;

/// Calls are expanded until they have added so many instructions, and to this depth.
const MAX_INSTS: usize = 100_000;
const MAX_DEPTH: usize = 32;

/// One run of a function.
pub(super) struct Frame {
    pub function: FunctionId,
    /// The calling frame, and the call.
    pub caller: Option<(usize, InstId)>,
    pub divergent: Sources,
    /// The first and the last piece of each block that can be reached.
    pub pieces: BTreeMap<BlockId, (usize, usize)>,
    /// For each call that is expanded, its frame and the piece after it.
    pub calls: BTreeMap<InstId, (usize, usize)>,
    pub returns: Vec<(usize, InstId)>,
}

/// A program that has blocks and edges, but no terms or events yet.
pub(super) struct Layout {
    pub program: Program,
    pub frames: Vec<Frame>,
    /// The frame of each block.
    pub owners: Vec<usize>,
    insts_left: usize,
}

pub(super) fn lay_out(facts: &Facts, kernel: FunctionId) -> Layout {
    let program = Program {
        exprs: Vec::new(),
        blocks: Vec::new(),
        cycles: Vec::new(),
        is_structured: true,
        has_hidden_code: false,
    };
    let mut layout = Layout { program, frames: Vec::new(), owners: Vec::new(), insts_left: MAX_INSTS };
    layout.piece(0, 0);
    layout.connect(0, 1, 0);
    layout.frame(facts, kernel, None, Sources::WORK_ITEM);
    layout
}

/// The blocks that can be reached, each before its successors but for headers, and each loop in one piece.
fn in_order(facts: &Facts, function: FunctionId) -> Vec<BlockId> {
    let (flow, forest) = (facts.flow(function), facts.forest(function));
    let mut members = vec![Vec::new(); forest.nests.len() + 1];
    let list = |nest: Option<usize>| nest.map_or(0, |nest| nest + 1);
    for &block in flow.preorder.iter().rev() {
        let around =
            forest.headed_by(block).map_or(forest.innermost(block), |nest| forest.nests[nest].parent);
        members[list(around)].push(block);
    }
    let (mut order, mut work) = (Vec::new(), std::mem::take(&mut members[0]));
    while let Some(block) = work.pop() {
        order.push(block);
        if let Some(nest) = forest.headed_by(block) {
            work.append(&mut members[nest + 1]);
        }
    }
    order
}

impl Frame {
    /// Whether `value` may differ between the work-items that run this frame together.
    pub fn diverges(&self, facts: &Facts, value: Value) -> bool {
        facts.sources(self.function, facts.locals(self.function).resolve(value)).meets(self.divergent)
    }
}

impl Layout {
    fn piece(&mut self, frame: usize, first: u32) -> usize {
        self.program.blocks.push(Block { insts: first..first, is_uniform: true, ..Block::default() });
        self.owners.push(frame);
        self.owners.len() - 1
    }

    fn connect(&mut self, from: usize, to: usize, case: u64) {
        self.program.blocks[from].edges.push(Edge { to, case, copies: Vec::new() });
    }

    fn frame(
        &mut self,
        facts: &Facts,
        function: FunctionId,
        caller: Option<(usize, InstId)>,
        divergent: Sources,
    ) -> usize {
        let (frame, forest, order) = (self.frames.len(), facts.forest(function), in_order(facts, function));
        let (pieces, calls, returns) = Default::default();
        self.frames.push(Frame { function, caller, divergent, pieces, calls, returns });
        let mut open: Vec<usize> = Vec::new();
        for &block in &order {
            while open.pop_if(|cycle| !forest.contains(self.program.cycles[*cycle].index, block)).is_some() {}
            let (first, last) = self.block(facts, frame, block);
            self.frames[frame].pieces.insert(block, (first, last));
            if let Some(index) = forest.headed_by(block) {
                let (phis, tests, results) = Default::default();
                open.push(self.program.cycles.len());
                self.program.blocks[first].cycle = open.last().copied();
                self.program.cycles.push(Cycle {
                    function,
                    index,
                    blocks: first..first,
                    phis,
                    tests,
                    results,
                });
            }
            open.iter().for_each(|&cycle| self.program.cycles[cycle].blocks.end = last + 1);
        }
        order.into_iter().for_each(|block| self.branch(facts, frame, block));
        frame
    }

    /// Adds the pieces of `block` and what it calls. Returns its first and its last piece.
    fn block(&mut self, facts: &Facts, frame: usize, block: BlockId) -> (usize, usize) {
        let insts = facts.module.blocks[block].insts.clone();
        let first = self.piece(frame, insts.start);
        let mut last = first;
        for inst in insts.map(InstId) {
            self.program.blocks[last].insts.end = inst.0 + 1;
            let Some(function) = self.expanded(facts, frame, inst) else {
                self.program.has_hidden_code |= match callee(facts.module, inst) {
                    None | Some(Callee::Leaf) => false,
                    Some(Callee::Named { function, .. }) => {
                        let function = &facts.module.functions[function];
                        !function.is_declaration() || crate::calls::calls_back(function)
                    }
                    Some(_) => true,
                };
                continue;
            };
            let passed = arguments(&facts.module.insts[inst].operation).iter();
            let divergent = passed.positions(|&value| self.frames[frame].diverges(facts, value));
            let divergent = divergent.map(Sources::argument).fold(Sources::WORK_ITEM, Sources::with);
            self.connect(last, self.owners.len(), 0);
            let inner = self.frame(facts, function, Some((frame, inst)), divergent);
            last = self.piece(frame, inst.0 + 1);
            for (piece, _) in self.frames[inner].returns.clone() {
                self.connect(piece, last, 0);
            }
            self.frames[frame].calls.insert(inst, (inner, last));
        }
        (first, last)
    }

    /// The function whose body takes the place of `inst`.
    fn expanded(&mut self, facts: &Facts, frame: usize, inst: InstId) -> Option<FunctionId> {
        let (module, function) = (facts.module, facts.body_called(inst)?);
        let callers = std::iter::successors(Some(frame), |&frame| Some(self.frames[frame].caller?.0));
        let stack = callers.map(|frame| self.frames[frame].function).collect_vec();
        let copies_shared_memory = (0..).zip(arguments(&module.insts[inst].operation)).any(|(at, &value)| {
            module.functions[function].copied.contains(at)
                && space_of(module, value).is_some_and(|space| space != space::PRIVATE)
        });
        (stack.len() < MAX_DEPTH && !stack.contains(&function) && !copies_shared_memory).then_some(())?;
        self.insts_left = self.insts_left.checked_sub(module.functions[function].insts.len())?;
        Some(function)
    }

    fn branch(&mut self, facts: &Facts, frame: usize, block: BlockId) {
        let (module, end, from) =
            (facts.module, terminator(facts.module, block), self.frames[frame].pieces[&block].1);
        let branch = &module.insts[end].operation;
        let targets = match (branch.op, &branch.operands[..]) {
            (Op::Ret, _) => return self.frames[frame].returns.push((from, end)),
            (Op::Unreachable, _) => return,
            (Op::Br, &[to]) => vec![(to, 0)],
            (Op::Br, &[_, yes, no]) => vec![(yes, 1), (no, 0)],
            (Op::Switch, &[value, default, ref cases @ ..]) if let Some(bits) = width(module, value) => {
                let number = |case| module.integer(case).unwrap_or(0) as u64 & mask(bits);
                cases.chunks(2).map(|case| (case[1], number(case[0]))).chain([(default, 0)]).collect()
            }
            (_, operands) => {
                self.program.is_structured = false;
                operands.iter().map(|&to| (to, 0)).collect()
            }
        };
        for (target, case) in targets {
            let Value::Block(target) = target else { continue };
            let to = self.frames[frame].pieces[&target].0;
            let is_latch = facts.flow(self.frames[frame].function).dominates(target, block);
            self.program.is_structured &= to > from || is_latch;
            self.connect(from, to, case);
        }
    }
}
