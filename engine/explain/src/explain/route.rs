//! A way from one instruction to another, in words.

use crate::words::Words;
use itertools::Itertools;
use lds_model::ir::Value;
use lds_model::{BlockId, InstId};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// How many branches of a way are named.
const NAMED: usize = 4;

/// A shortest way through the instructions in turn, as a phrase that starts with a comma.
pub(super) fn through(words: &Words, stops: &[InstId]) -> String {
    let module = words.module;
    let functions = stops.iter().map(|&inst| module.function_of(inst)).dedup().collect_vec();
    if functions.len() > 1 {
        return format!(", on the path {}", functions.iter().map(|&it| words.function(it)).join(" -> "));
    }
    let legs = stops.iter().tuple_windows().map(|(&from, &to)| edges(words, from, to));
    let Some(edges) = legs.collect::<Option<Vec<_>>>().map(|legs| legs.concat()) else {
        return functions
            .first()
            .map_or(String::new(), |&it| format!(", in separate runs of {}", words.function(it)));
    };
    let way = |&(from, to): &(BlockId, BlockId)| {
        let direction = if to <= from { "back " } else { "" };
        format!("{direction}to {}", words.block(to))
    };
    match edges.len() {
        0 => ", on a path without a branch".into(),
        1..=NAMED => format!(", on the path that branches {}", edges.iter().map(way).join(", ")),
        _ => {
            let (first, last) = (&edges[..NAMED / 2], &edges[edges.len() - NAMED / 2..]);
            format!(
                ", on the path that branches {}, ..., {}",
                first.iter().map(way).join(", "),
                last.iter().map(way).join(", ")
            )
        }
    }
}

/// The fewest edges that lead from one instruction to another of its function.
fn edges(words: &Words, from: InstId, to: InstId) -> Option<Vec<(BlockId, BlockId)>> {
    let module = words.module;
    let (start, goal) = (module.insts[from].block, module.insts[to].block);
    if start == goal && from < to {
        return Some(Vec::new());
    }
    let (mut sources, mut queue) = (FxHashMap::default(), VecDeque::from([start]));
    while !sources.contains_key(&goal) {
        let block = queue.pop_front()?;
        for &operand in &module.insts[InstId(module.blocks[block].insts.end - 1)].operation.operands {
            if let Value::Block(next) = operand {
                sources.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    block
                });
            }
        }
    }
    let before = |&(from, _): &(BlockId, BlockId)| (from != start).then(|| (sources[&from], from));
    let mut edges = std::iter::successors(Some((sources[&goal], goal)), before).collect_vec();
    edges.reverse();
    Some(edges)
}
