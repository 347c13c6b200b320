//! Why a kernel reaches a variable, or does not.

use crate::Facts;
use crate::graph::Site;
use crate::graph::{Edge, Graph};
use crate::query::{successors, terminator};
use lds_model::ir::Op;
use lds_model::{BlockId, FunctionId, GlobalId, InstId};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most calls that are kept at each end of a long path.
pub const PATH_ENDS: usize = 32;

/// One function on the way from a kernel to a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    pub function: FunctionId,
    /// The call of the next function or, in the last hop, the use.
    pub inst: InstId,
    /// The call goes through a pointer or through unknown code.
    pub indirect: bool,
}

/// The place where a kernel leaves the call graph's way to a variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exclusion {
    /// The branch, switch, select or call.
    pub inst: InstId,
    pub kind: ExclusionKind,
}

/// What is known at an [`Exclusion`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExclusionKind {
    /// The kernel never takes the way that leads to the variable.
    Branch,
    /// The call can go only to these functions. Sorted.
    Callees(Vec<FunctionId>),
}

/// A breadth-first tree of what one kernel reaches.
pub(crate) struct Tree {
    /// Each node, with its parent's position and the edge from there.
    visits: Vec<(usize, Option<(usize, Edge)>)>,
    /// For each node, its depth, and the position of the last on its path that is no deeper than [`PATH_ENDS`].
    heads: Vec<(usize, usize)>,
    /// For each variable, the position of the nearest node with a use, and that use.
    nearest: FxHashMap<GlobalId, (usize, Site)>,
}

impl Tree {
    fn new(facts: &Facts, graph: &Graph, kernel: FunctionId) -> Self {
        let mut tree =
            Self { visits: vec![(kernel.index(), None)], heads: vec![(0, 0)], nearest: FxHashMap::default() };
        let mut seen = FxHashSet::default();
        let mut position = 0;
        while let Some(&(id, _)) = tree.visits.get(position) {
            let node = &graph.nodes[id];
            let sites = node.function.map_or(&[][..], |function| &facts.sites[function.index()]);
            for &site in sites.iter().filter(|site| node.uses(facts.module, site)) {
                tree.nearest.entry(site.variable).or_insert((position, site));
            }
            // Unknown code is no hop, so its targets are as near as the direct callees.
            for &edge in &graph.edges[id] {
                let direct = [edge];
                let is_unknown = graph.nodes[edge.to].function.is_none();
                let targets =
                    if is_unknown && seen.insert(edge.to) { &graph.edges[edge.to] } else { &direct[..] };
                for target in targets {
                    let function = graph.nodes[target.to].function;
                    if function.is_some_and(|function| facts.leads_to_lds(function)) && seen.insert(target.to)
                    {
                        let (depth, head) = tree.heads[position];
                        tree.heads
                            .push((depth + 1, if depth < PATH_ENDS { tree.visits.len() } else { head }));
                        tree.visits.push((target.to, Some((position, edge))));
                    }
                }
            }
            position += 1;
        }
        tree
    }

    /// The calls that lead to the node at `position`, the last first.
    fn calls(&self, facts: &Facts, position: usize) -> impl Iterator<Item = Hop> {
        let edges = std::iter::successors(self.visits[position].1, |&(parent, _)| self.visits[parent].1);
        edges.filter_map(|(_, edge)| Some(hop(facts, edge.inst?, edge.indirect)))
    }

    fn path(&self, facts: &Facts, variable: GlobalId) -> Option<Vec<Hop>> {
        let &(position, site) = self.nearest.get(&variable)?;
        let mut hops: Vec<_> =
            [hop(facts, site.inst, false)].into_iter().chain(self.calls(facts, position)).collect();
        hops.reverse();
        Some(hops)
    }
}

fn hop(facts: &Facts, inst: InstId, indirect: bool) -> Hop {
    Hop { function: facts.module.function_of(inst), inst, indirect }
}

impl Facts<'_> {
    /// A shortest chain of calls from `kernel` to a use of `variable` that it can run.
    pub fn call_path(&self, kernel: FunctionId, variable: GlobalId) -> Option<Vec<Hop>> {
        self.tree(kernel).path(self, variable)
    }

    /// The same in a time that does not grow with its length: of a long chain, `ends` hops at each end, with `None`
    /// between them. It is empty if there is no chain. `ends` is from 1 to [`PATH_ENDS`].
    pub fn call_path_ends(&self, kernel: FunctionId, variable: GlobalId, ends: usize) -> Vec<Option<Hop>> {
        let tree = self.tree(kernel);
        let Some(&(position, site)) = tree.nearest.get(&variable) else { return Vec::new() };
        let backwards = [hop(self, site.inst, false)].into_iter().chain(tree.calls(self, position));
        let mut hops: Vec<_> = backwards.take(2 * ends + 2).map(Some).collect();
        if hops.len() > 2 * ends + 1 {
            let first: Vec<_> = tree.calls(self, tree.heads[position].1).map(Some).collect();
            hops.truncate(ends);
            hops.push(None);
            hops.extend(&first[first.len().saturating_sub(ends)..]);
        }
        hops.reverse();
        hops
    }

    /// Why `kernel` does not reach `variable`, if it does in the plain call graph.
    pub fn exclusion(&self, kernel: FunctionId, variable: GlobalId) -> Option<Exclusion> {
        let graph = self.sharp.as_ref()?;
        if self.tree(kernel).nearest.contains_key(&variable) {
            return None;
        }
        let plain =
            self.plain_trees[kernel.index()].get_or_init(|| Box::new(Tree::new(self, &self.plain, kernel)));
        let hops = plain.path(self, variable)?;
        // The last function of the plain path that the kernel runs is where the two part.
        let last = hops.iter().rposition(|hop| self.reachers(hop.function).binary_search(&kernel).is_ok())?;
        let Hop { function, inst, .. } = hops[last];
        let visits = self.tree(kernel).visits.iter().map(|&(node, _)| node);
        let contexts: Vec<_> = visits.filter(|&node| graph.nodes[node].function == Some(function)).collect();
        let runs = |block| contexts.iter().any(|&node| graph.nodes[node].runs(self.module, block));
        let block = if last + 1 == hops.len() {
            plain.nearest[&variable].1.block
        } else {
            self.module.insts[inst].block
        };
        if !runs(block) {
            return Some(Exclusion { inst: self.deciding_branch(block, runs)?, kind: ExclusionKind::Branch });
        }
        if last + 1 == hops.len() {
            // The use runs, so it is a select or a phi that picks something else.
            let is_phi = self.module.insts[inst].operation.op == Op::Phi;
            let inst = if is_phi { terminator(self.module, block) } else { inst };
            return Some(Exclusion { inst, kind: ExclusionKind::Branch });
        }
        let edges =
            contexts.iter().flat_map(|&node| &graph.edges[node]).filter(|edge| edge.inst == Some(inst));
        let targets = edges.flat_map(|edge| match graph.nodes[edge.to].function {
            Some(_) => std::slice::from_ref(edge),
            None => &graph.edges[edge.to],
        });
        let mut callees: Vec<_> = targets.filter_map(|edge| graph.nodes[edge.to].function).collect();
        callees.sort_unstable();
        callees.dedup();
        Some(Exclusion { inst, kind: ExclusionKind::Callees(callees) })
    }

    /// The end of a block that runs, from which only blocks that do not run lead to `block`. If `block`
    /// is dead for every caller, its own end.
    fn deciding_branch(&self, block: BlockId, runs: impl Fn(BlockId) -> bool) -> Option<InstId> {
        let module = self.module;
        let blocks = module.functions[module.blocks[block].function].blocks.clone().map(BlockId);
        let mut seen = FxHashSet::default();
        for start in blocks.filter(|&start| runs(start)) {
            let mut work: Vec<_> = successors(module, start).collect();
            while let Some(next) = work.pop() {
                if next == block {
                    return Some(terminator(module, start));
                } else if !runs(next) && seen.insert(next) {
                    work.extend(successors(module, next));
                }
            }
        }
        Some(terminator(module, block))
    }

    fn tree(&self, kernel: FunctionId) -> &Tree {
        self.trees[kernel.index()].get_or_init(|| Box::new(Tree::new(self, self.graph(), kernel)))
    }
}
