//! A graph of calls, whose nodes are functions in some context.

use crate::calls::{Callee, callee, calls_back};
use crate::lists::{Lists, closure};
use lds_model::ir::{Module, Op, Role};
use lds_model::{BlockId, FunctionId, GlobalId, InstId};
use petgraph::graph::DiGraph;
use std::sync::Arc;

/// A sorted set of kernels. Equal sets mostly share their memory.
pub(crate) type Kernels = Arc<[FunctionId]>;

/// A function, as it runs for some of its callers.
pub(crate) struct Node {
    /// `None` for the one node that stands for unknown code.
    pub function: Option<FunctionId>,
    /// What can run of its body; everything if `None`.
    pub live: Option<Live>,
}

/// The part of a body that can run.
pub(crate) struct Live {
    pub blocks: Box<[bool]>,
    /// The branches that blocks which run never take. Sorted.
    pub untaken: Box<[(BlockId, BlockId)]>,
    /// The selects with an LDS variable that never pick one arm, and that operand. Sorted.
    pub unpicked: Box<[(InstId, u32)]>,
}

/// One operand that holds an LDS variable.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub variable: GlobalId,
    pub inst: InstId,
    pub operand: u32,
    /// Where the operand is computed: for a phi, in the predecessor.
    pub block: BlockId,
}

/// A possible call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Edge {
    /// `None` if the caller's code is unknown.
    pub inst: Option<InstId>,
    pub to: usize,
    pub indirect: bool,
}

/// Node `i` is function `i` with any arguments. Unknown code comes next, then the special contexts.
pub(crate) struct Graph {
    pub nodes: Vec<Node>,
    /// Each node's calls, in the order of their instructions.
    pub edges: Lists<Edge>,
}

impl Node {
    /// Whether `block`, which is in the node's function, can run.
    pub fn runs(&self, module: &Module, block: BlockId) -> bool {
        let first = module.functions[module.blocks[block].function].blocks.start;
        self.live.as_ref().is_none_or(|live| live.blocks[(block.0 - first) as usize])
    }

    /// Whether `site` can run and, in a select or a phi, be the operand that is picked.
    pub fn uses(&self, module: &Module, site: &Site) -> bool {
        let (Some(live), inst) = (&self.live, &module.insts[site.inst]) else { return true };
        self.runs(module, site.block)
            && match inst.operation.op {
                Op::Phi => self.takes(site.block, inst.block),
                _ => live.unpicked.binary_search(&(site.inst, site.operand)).is_err(),
            }
    }

    /// Whether `from`, which can run, can go on to its successor `to`.
    pub fn takes(&self, from: BlockId, to: BlockId) -> bool {
        self.live.as_ref().is_none_or(|live| live.untaken.binary_search(&(from, to)).is_err())
    }
}

impl Graph {
    /// The plain call graph, in which unknown code calls all of `address_taken`.
    pub fn plain(module: &Module, address_taken: &[FunctionId]) -> Self {
        let unknown = module.functions.len();
        let mut pairs = Vec::new();
        for (from, function) in (0..).zip(&module.functions) {
            for inst in function.inst_ids() {
                let (named, open) = match callee(module, inst) {
                    None | Some(Callee::Leaf) => continue,
                    Some(Callee::Opaque | Callee::Pointer) => (None, true),
                    Some(Callee::Named { function, replaceable }) => {
                        (Some(function), replaceable || calls_back(&module.functions[function]))
                    }
                };
                if let Some(named) = named.filter(|&named| module.functions[named].role != Role::Kernel) {
                    pairs.push((from, Edge { inst: Some(inst), to: named.index(), indirect: false }));
                }
                if open {
                    pairs.push((from, Edge { inst: Some(inst), to: unknown, indirect: true }));
                }
            }
        }
        let targets =
            address_taken.iter().map(|target| Edge { inst: None, to: target.index(), indirect: true });
        pairs.extend(targets.map(|edge| (unknown as u32, edge)));
        let functions = module.function_ids().map(Some).chain([None]);
        let nodes = functions.map(|function| Node { function, live: None }).collect();
        Self { nodes, edges: Lists::new(unknown + 1, &pairs) }
    }

    /// Marks the nodes that `roots` can call, and the roots.
    pub fn reached_from(&self, roots: impl IntoIterator<Item = usize>) -> Vec<bool> {
        closure(self.nodes.len(), roots, |node, work| {
            work.extend(self.edges[node].iter().map(|edge| edge.to))
        })
    }

    /// Marks the nodes that can call one of `targets`, and the targets.
    pub fn leading_to(&self, targets: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let callers = self.callers();
        closure(callers.len(), targets, |node, work| work.extend(&callers[node]))
    }

    /// The nodes that call each node.
    fn callers(&self) -> Lists<usize> {
        let pairs: Vec<_> = self.arcs().map(|(from, to)| (to, from as usize)).collect();
        Lists::new(self.nodes.len(), &pairs)
    }

    /// For each node, the nearest of `sources` that reaches it.
    pub fn nearest(&self, sources: impl Iterator<Item = FunctionId>) -> Vec<Option<FunctionId>> {
        let mut nearest = vec![None; self.nodes.len()];
        let mut queue: std::collections::VecDeque<_> =
            sources.map(|source| (source.index(), source)).collect();
        while let Some((node, source)) = queue.pop_front() {
            if nearest[node].is_none() {
                nearest[node] = Some(source);
                queue.extend(self.edges[node].iter().map(|edge| (edge.to, source)));
            }
        }
        nearest
    }

    /// The groups of nodes that call each other, callees first.
    pub fn components(&self) -> Vec<Vec<usize>> {
        let mut graph = DiGraph::<(), ()>::with_capacity(self.nodes.len(), 0);
        for _ in &self.nodes {
            graph.add_node(());
        }
        graph.extend_with_edges(self.arcs());
        // Unlike petgraph's Tarjan, this does not recurse.
        let components = petgraph::algo::kosaraju_scc(&graph);
        components.into_iter().map(|nodes| nodes.into_iter().map(|node| node.index()).collect()).collect()
    }

    /// The kernels that reach each node.
    pub fn reachers(&self, kernels: &[FunctionId]) -> Vec<Kernels> {
        let callers = self.callers();
        let mut reachers = vec![Kernels::default(); self.nodes.len()];
        for &kernel in kernels {
            reachers[kernel.index()] = Arc::new([kernel]);
        }
        for component in self.components().iter().rev() {
            let sources = component.iter().flat_map(|node| callers[*node].iter().chain([node]));
            let kernels = union(sources.map(|&source| &reachers[source]));
            for &node in component {
                reachers[node] = kernels.clone();
            }
        }
        reachers
    }

    fn arcs(&self) -> impl Iterator<Item = (u32, u32)> {
        self.edges.pairs().map(|(from, edge)| (from, edge.to as u32))
    }
}

/// The union of `sets`, which is one of them where it can be.
pub(crate) fn union<'a>(sets: impl Iterator<Item = &'a Kernels>) -> Kernels {
    let mut sets: smallvec::SmallVec<[&Kernels; 8]> = sets.filter(|set| !set.is_empty()).collect();
    // The order by address only brings copies together, and does not show in the result.
    sets.sort_unstable_by_key(|set| (set.len(), set.as_ptr()));
    sets.dedup_by_key(|set| set.as_ptr());
    let Some(largest) = sets.pop() else { return Kernels::default() };
    let others = sets.iter().flat_map(|set| set.iter().copied());
    let mut kernels: Vec<_> = others.filter(|kernel| largest.binary_search(kernel).is_err()).collect();
    if kernels.is_empty() {
        return largest.clone();
    }
    kernels.extend_from_slice(largest);
    kernels.sort();
    kernels.dedup();
    kernels.into()
}
