//! The instructions that arithmetic takes.

use crate::graph::{Head, Node, State};
use crate::input::price_of;
use egg::Id;
use lds_model::InstId;
use lds_model::types::space;
use rustc_hash::FxHashSet;

/// `head` gives the plainest head of an operand.
pub fn of_node(state: &State, node: &Node, head: impl Fn(Id) -> Head) -> u64 {
    let second = node
        .children
        .get(1)
        .and_then(|&child| if let Head::Int(value) = head(child) { Some(value) } else { None });
    match node.head {
        Head::Pure(op) => price_of(op, second),
        Head::Compare(_) => 1,
        // An instruction has a field for a constant, and the address of a variable is one.
        Head::Offset if second.is_some() => 0,
        Head::Offset if state.types.space(node.ty) == Some(space::LDS) => {
            u64::from(!matches!(head(node.children[0]), Head::Variable(_)))
        }
        Head::Offset => 2,
        _ => 0,
    }
}

pub fn has_arithmetic(state: &State, term: Id) -> bool {
    let (mut work, mut seen) = (vec![term], FxHashSet::default());
    while let Some(node) = work.pop().map(|term| state.term(term)) {
        if matches!(node.head, Head::Pure(_) | Head::Offset) {
            return true;
        }
        work.extend(node.children.iter().filter(|&&child| seen.insert(child)));
    }
    false
}

/// What waves execute for some terms, each of which is computed before an instruction.
pub fn executed(state: &State, roots: impl Iterator<Item = (InstId, Id)>) -> u64 {
    let (mut work, mut seen, mut total) = (Vec::from_iter(roots), FxHashSet::default(), 0u64);
    while let Some((at, term)) = work.pop() {
        let node = state.term(term);
        let at = if let Head::At(home) = node.head { home } else { at };
        if seen.insert((at, term)) {
            let price = of_node(state, node, |child| state.term(child).head.clone());
            total =
                total.saturating_add(if price == 0 { 0 } else { price.saturating_mul(state.input.runs(at)) });
            work.extend(node.children.iter().map(|&child| (at, child)));
        }
    }
    total
}
