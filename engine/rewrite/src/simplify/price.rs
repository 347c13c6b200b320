//! The instructions that arithmetic takes.

use crate::graph::{Head, Node, State};
use crate::input::price_of;
use egg::Id;
use lds_model::InstId;
use lds_model::ir::Op;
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
        let (at, term) = placed(state, at, term);
        if seen.insert((at, term)) {
            let node = state.term(term);
            let (price, operands) = address_steps(state, at, node).unwrap_or_else(|| {
                let price = of_node(state, node, |child| state.term(child).head.clone());
                (price, node.children.iter().map(|&child| (at, child)).collect())
            });
            total =
                total.saturating_add(if price == 0 { 0 } else { price.saturating_mul(state.input.runs(at)) });
            work.extend(operands);
        }
    }
    total
}

/// A term without its `At`, and where it is computed.
fn placed(state: &State, at: InstId, term: Id) -> (InstId, Id) {
    match state.term(term) {
        Node { head: Head::At(home), children, .. } => placed(state, *home, children[0]),
        _ => (at, term),
    }
}

/// An LDS address is emitted as one or two steps, each of which includes its stride. This gives their number, and
/// the terms that they need.
fn address_steps(state: &State, at: InstId, node: &Node) -> Option<(u64, Vec<(InstId, Id)>)> {
    let is_number = |term: Id| matches!(state.term(term).head, Head::Int(_));
    if node.head != Head::Offset
        || state.types.space(node.ty) != Some(space::LDS)
        || is_number(node.children[1])
    {
        return None;
    }
    let operands_of = |(home, term): (InstId, Id), op: Op| {
        let (home, term) = placed(state, home, term);
        let is_it = state.term(term).head == Head::Pure(op) && state.input.runs(home) == state.input.runs(at);
        is_it.then(|| [0, 1].map(|index| (home, state.term(term).children[index])))
    };
    let index =
        |part| operands_of(part, Op::Mul).filter(|[_, stride]| is_number(stride.1)).map(|[index, _]| index);
    let bytes = (at, node.children[1]);
    let sum = operands_of(bytes, Op::Add).filter(|parts| parts.iter().any(|&part| index(part).is_some()));
    let parts = sum.map_or(vec![bytes], Vec::from);
    let needed = parts.iter().map(|&part| index(part).unwrap_or(part));
    Some((parts.len() as u64, needed.chain([(at, node.children[0])]).collect()))
}
