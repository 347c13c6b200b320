//! Orders blocks so that always running the earliest waiting block keeps the lanes of a wave together.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub enum Position {
    Block(usize),
    /// The end of the loop with this header, where lanes wait for the rest of the iteration.
    Latch(usize),
}

enum Work {
    Place(Position),
    Order(Vec<usize>),
}

/// A topological order of the blocks that the entry reaches, in which every loop is contiguous.
pub fn order(successors: &[Vec<usize>]) -> Vec<Position> {
    let mut positions = Vec::new();
    let mut work = vec![Work::Order(reverse_postorder(successors))];
    while let Some(next) = work.pop() {
        let blocks = match next {
            Work::Place(position) => {
                positions.push(position);
                continue;
            }
            Work::Order(blocks) => blocks,
        };
        // The components come last first, as the stack needs them.
        for mut component in kosaraju_scc(&subgraph(successors, &blocks)) {
            component.sort_unstable();
            let header = blocks[component[0].index()];
            if component.len() > 1 || successors[header].contains(&header) {
                work.push(Work::Place(Position::Latch(header)));
                work.push(Work::Order(component[1..].iter().map(|node| blocks[node.index()]).collect()));
            }
            work.push(Work::Place(Position::Block(header)));
        }
    }
    positions
}

fn reverse_postorder(successors: &[Vec<usize>]) -> Vec<usize> {
    let graph = subgraph(successors, &Vec::from_iter(0..successors.len()));
    let mut search = DfsPostOrder::new(&graph, NodeIndex::new(0));
    let mut blocks: Vec<_> = std::iter::from_fn(|| search.next(&graph)).map(NodeIndex::index).collect();
    blocks.reverse();
    blocks
}

/// The graph of `blocks`, whose nodes are numbered by their position in that list.
fn subgraph(successors: &[Vec<usize>], blocks: &[usize]) -> DiGraph<(), ()> {
    let mut graph = DiGraph::new();
    let nodes: FxHashMap<_, _> = blocks.iter().map(|&block| (block, graph.add_node(()))).collect();
    for block in blocks {
        for &target in successors[*block].iter().filter_map(|target| nodes.get(target)) {
            graph.add_edge(nodes[block], target, ());
        }
    }
    graph
}
