//! How the natural loops of a function nest.

use crate::Facts;
use crate::flow::Flow;
use crate::query::successors;
use lds_model::{BlockId, FunctionId, InstId};

/// A natural loop's place among the others.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nest {
    pub header: BlockId,
    pub parent: Option<usize>,
    pub depth: u32,
}

/// The natural loops of a function, each before those inside it. A cycle with two entries is none.
pub(crate) struct Forest {
    pub nests: Vec<Nest>,
    first: u32,
    /// By block. Empty if there are no loops.
    innermost: Vec<Option<usize>>,
}

impl Forest {
    fn new(flow: &Flow, blocks: std::ops::Range<u32>) -> Self {
        // Inner loops come first, and are then passed in one step, by way of their header.
        let mut enclosing: Vec<Option<BlockId>> = vec![None; blocks.len()];
        let mut outermost = enclosing.clone();
        for &header in flow.preorder.iter().rev() {
            let mut work: Vec<_> = flow.latches(header).collect();
            while let Some(block) = work.pop() {
                match outermost[flow.index(block)] {
                    _ if block == header => continue,
                    Some(outer) => work.push(outer),
                    None => {
                        enclosing[flow.index(block)] = Some(header);
                        work.extend(flow.predecessors(block));
                    }
                }
                outermost[flow.index(block)] = Some(header);
            }
        }
        let mut forest = Self { nests: Vec::new(), first: blocks.start, innermost: vec![None; blocks.len()] };
        for &block in &flow.preorder {
            let mut innermost = enclosing[flow.index(block)].and_then(|header| forest.innermost(header));
            if flow.latches(block).next().is_some() {
                let depth = innermost.map_or(1, |parent| forest.nests[parent].depth + 1);
                forest.nests.push(Nest { header: block, parent: innermost, depth });
                innermost = Some(forest.nests.len() - 1);
            }
            forest.innermost[flow.index(block)] = innermost;
        }
        forest
    }

    /// The innermost loop around `block`.
    pub fn innermost(&self, block: BlockId) -> Option<usize> {
        *self.innermost.get((block.0 - self.first) as usize)?
    }

    /// The loop that `block` is the header of.
    pub fn headed_by(&self, block: BlockId) -> Option<usize> {
        self.innermost(block).filter(|&index| self.nests[index].header == block)
    }

    /// Whether `block` is in the loop `index`, at any depth.
    pub fn contains(&self, index: usize, block: BlockId) -> bool {
        let mut around = std::iter::successors(self.innermost(block), |&inner| self.nests[inner].parent);
        around.find(|&outer| outer <= index) == Some(index)
    }
}

impl Facts<'_> {
    /// The number of natural loops around `inst` in its function.
    pub fn loop_depth(&self, inst: InstId) -> u32 {
        self.loop_of(inst).map_or(0, |index| self.forest(self.module.function_of(inst)).nests[index].depth)
    }

    /// The innermost loop around `inst`, as an index into the [`loops`](Self::loops) of its function.
    pub fn loop_of(&self, inst: InstId) -> Option<usize> {
        self.forest(self.module.function_of(inst)).innermost(self.module.insts[inst].block)
    }

    /// Whether `inst` is in the loop `index` of its function, at any depth.
    pub fn in_loop(&self, inst: InstId, index: usize) -> bool {
        self.forest(self.module.function_of(inst)).contains(index, self.module.insts[inst].block)
    }

    /// The loops of `function`, which has a body.
    pub(crate) fn forest(&self, function: FunctionId) -> &Forest {
        self.forests[function.index()].get_or_init(|| {
            let blocks = self.module.functions[function].blocks.clone();
            let leads_back = |block| successors(self.module, BlockId(block)).any(|to| to.0 <= block);
            Box::new(match blocks.clone().any(leads_back) {
                true => Forest::new(self.flow(function), blocks),
                false => Forest { nests: Vec::new(), first: blocks.start, innermost: Vec::new() },
            })
        })
    }
}
