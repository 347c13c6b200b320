//! Where the arms of a branch meet again.

use crate::lists::Lists;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashSet;

/// Each node's immediate post-dominator. Ways that never get to `exit` do not count.
pub(crate) fn rejoins(successors: &Lists<usize>, exit: usize) -> Vec<Option<usize>> {
    let mut reversed = DiGraph::<(), ()>::with_capacity(successors.len(), 0);
    for _ in 0..successors.len() {
        reversed.add_node(());
    }
    reversed.extend_with_edges(successors.pairs().map(|(from, to)| (to as u32, from)));
    let dominators = petgraph::algo::dominators::simple_fast(&reversed, (exit as u32).into());
    reversed
        .node_indices()
        .map(|node| dominators.immediate_dominator(node).map(|node| node.index()))
        .collect()
}

/// The nodes after `fork` and before `rejoin`. `None` if the steps run out, or a node is not `allowed`.
pub(crate) fn region(
    successors: &Lists<usize>,
    (fork, rejoin): (usize, Option<usize>),
    steps: &mut usize,
    allowed: impl Fn(usize) -> bool,
) -> Option<Vec<usize>> {
    let (mut region, mut seen, mut work) = (Vec::new(), FxHashSet::default(), successors[fork].to_vec());
    while let Some(node) = work.pop() {
        *steps = steps.checked_sub(1)?;
        if Some(node) != rejoin && seen.insert(node) {
            region.push(allowed(node).then_some(node)?);
            work.extend(&successors[node]);
        }
    }
    Some(region)
}
