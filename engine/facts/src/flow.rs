//! The control flow of one function: predecessors and dominators.

use crate::lists::Lists;
use crate::query::successors;
use lds_model::ir::Module;
use lds_model::{BlockId, FunctionId, InstId};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};

/// The shape of a function's body. Blocks that the entry cannot reach have no edges here.
pub(crate) struct Flow {
    first: u32,
    /// The reachable blocks, each after its dominators, with every subtree of the dominator tree in one piece.
    pub preorder: Vec<BlockId>,
    predecessors: Lists<BlockId>,
    parents: Vec<Option<BlockId>>,
    /// Each block's subtree, as positions in `preorder`. Empty if it is unreachable.
    subtrees: Vec<std::ops::Range<u32>>,
}

impl Flow {
    /// The flow of `function`, which has a body.
    pub fn new(module: &Module, function: FunctionId) -> Self {
        let blocks = module.functions[function].blocks.clone();
        let (first, len) = (blocks.start, blocks.len());
        let mut graph = DiGraph::<(), ()>::with_capacity(len, 2 * len);
        for _ in 0..len {
            graph.add_node(());
        }
        for from in blocks {
            graph.extend_with_edges(successors(module, BlockId(from)).map(|to| (from - first, to.0 - first)));
        }
        let block = |node: NodeIndex| BlockId(first + node.index() as u32);
        let postorder: Vec<_> = DfsPostOrder::new(&graph, 0.into()).iter(&graph).collect();
        let edges = postorder.iter().rev().flat_map(|&from| graph.neighbors(from).map(move |to| (to, from)));
        let mut pairs: Vec<_> = edges.map(|(to, from)| (to.index() as u32, block(from))).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let dominators = petgraph::algo::dominators::simple_fast(&graph, 0.into());
        let parents =
            graph.node_indices().map(|node| dominators.immediate_dominator(node).map(block)).collect();
        let mut flow = Self {
            first,
            preorder: vec![BlockId(first); postorder.len()],
            predecessors: Lists::new(len, &pairs),
            parents,
            subtrees: vec![0..0; len],
        };
        flow.number(&postorder.into_iter().map(block).collect::<Vec<_>>());
        flow
    }

    /// Lays out the dominator tree. In `postorder` every block comes before its dominators.
    fn number(&mut self, postorder: &[BlockId]) {
        let mut sizes = vec![1; self.parents.len()];
        for &block in postorder {
            if let Some(parent) = self.parent(block) {
                sizes[self.index(parent)] += sizes[self.index(block)];
            }
        }
        let mut next = vec![0; sizes.len()];
        for &block in postorder.iter().rev() {
            let index = self.index(block);
            let start = self.parent(block).map_or(0, |parent| {
                next[self.index(parent)] += sizes[index];
                next[self.index(parent)] - sizes[index]
            });
            next[index] = start + 1;
            self.subtrees[index] = start..start + sizes[index];
            self.preorder[start as usize] = block;
        }
    }

    /// The block's position in its function.
    pub fn index(&self, block: BlockId) -> usize {
        (block.0 - self.first) as usize
    }

    /// The reachable blocks that branch to `block`, sorted.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[self.index(block)]
    }

    /// The immediate dominator.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.parents[self.index(block)]
    }

    /// Whether `b` is reachable, and only through `a`. A block dominates itself.
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        let inner = &self.subtrees[self.index(b)];
        !inner.is_empty() && self.subtrees[self.index(a)].contains(&inner.start)
    }

    /// Each block's dominance frontier, or `None` if that takes more than `steps`.
    pub fn frontiers(&self, steps: usize) -> Option<Lists<BlockId>> {
        let (mut pairs, mut latest) = (Vec::new(), vec![None; self.parents.len()]);
        for &block in &self.preorder {
            for &predecessor in self.predecessors(block) {
                let dominators = std::iter::successors(Some(predecessor), |&runner| self.parent(runner));
                for runner in dominators.take_while(|&runner| Some(runner) != self.parent(block)) {
                    if latest[self.index(runner)].replace(block) == Some(block) {
                        break;
                    }
                    pairs.push((self.index(runner) as u32, block));
                }
            }
            if pairs.len() > steps {
                return None;
            }
        }
        Some(Lists::new(self.parents.len(), &pairs))
    }

    /// The blocks that branch back to `header`, which dominates them.
    pub fn latches(&self, header: BlockId) -> impl Iterator<Item = BlockId> {
        self.predecessors(header).iter().copied().filter(move |&latch| self.dominates(header, latch))
    }
}

impl crate::Facts<'_> {
    /// Whether `a` and `b` are different instructions of one function, and every path to `b` passes `a`.
    pub fn dominates(&self, a: InstId, b: InstId) -> bool {
        let (function, first, second) =
            (self.module.function_of(a), self.module.insts[a].block, self.module.insts[b].block);
        if first == second {
            a < b
        } else {
            function == self.module.function_of(b) && self.flow(function).dominates(first, second)
        }
    }

    pub(crate) fn flow(&self, function: FunctionId) -> &Flow {
        self.flows[function.index()].get_or_init(|| Box::new(Flow::new(self.module, function)))
    }
}
