//! What is known of an integer in the graph: its bits, its range, and how often it changes.

use super::node::{Head, Node};
use super::search::integer_of;
use super::state::{Graph, State};
use egg::Id;
use lds_facts::Known;
use lds_model::ir::{Op, Value};
use rustc_hash::FxHashMap;

/// Operands are followed so deep.
const MAX_DEPTH: u32 = 48;
/// The depth of what stays where it is written, in whatever loops.
const PINNED: i32 = 64;

/// The bits of a class, and the number of loops in which it changes: -1 for a constant.
pub fn of(graph: &mut Graph, class: Id) -> (Known, i32) {
    let mut found =
        graph.analysis.emitting.as_mut().map(|it| std::mem::take(&mut it.found)).unwrap_or_default();
    let result = of_class(graph, class, &mut found, 0);
    if let Some(emitting) = &mut graph.analysis.emitting {
        emitting.found = found;
    }
    result
}

fn of_class(graph: &Graph, class: Id, found: &mut FxHashMap<Id, (Known, i32)>, depth: u32) -> (Known, i32) {
    let (class, state) = (graph.find(class), &graph.analysis);
    let bits = state.types.bits(graph[class].data).filter(|&bits| bits <= 64);
    let unknown = (Known::unknown(bits.unwrap_or(64)), PINNED);
    if let Some(&known) = found.get(&class) {
        return known;
    } else if let Some((value, bits)) = integer_of(graph, class).zip(bits) {
        return (Known::constant(value as u64, bits), -1);
    } else if depth > MAX_DEPTH {
        return unknown;
    }
    // What is proven of one spelling may rest on its flags or on its place, so only what all share counts.
    let spellings = super::spellings(graph, class).map(|value| of_value(state, value));
    let result = spellings.reduce(|a, b| (a.0.join(b.0), a.1.min(b.1))).unwrap_or_else(|| {
        found.insert(class, unknown);
        let nodes = graph[class].iter().map(|node| of_node(graph, node, bits, found, depth));
        nodes.fold(unknown, |a, b| (a.0.meet(b.0), a.1.min(b.1)))
    });
    found.insert(class, result);
    result
}

fn of_node(
    graph: &Graph,
    node: &Node,
    bits: Option<u32>,
    found: &mut FxHashMap<Id, (Known, i32)>,
    depth: u32,
) -> (Known, i32) {
    let state = &graph.analysis;
    let unknown = Known::unknown(bits.unwrap_or(64));
    match node.head {
        Head::Pure(_) | Head::Compare(_) | Head::Offset => {}
        Head::Variable(_) => return (unknown, 0),
        Head::Finished(term) => {
            let given = state.emitting.as_ref().and_then(|it| it.given.get(&term).copied());
            let Head::At(home) = state.term(term).head else { return (unknown, PINNED) };
            return (given.unwrap_or(unknown), state.input.facts.loop_depth(home) as i32);
        }
        _ => return (unknown, PINNED),
    }
    let operands: Vec<_> =
        node.children.iter().map(|&child| of_class(graph, child, found, depth + 1)).collect();
    let from = state.types.bits(graph[node.children[0]].data).filter(|&bits| bits <= 64);
    let known = match (&node.head, &operands[..], from, bits) {
        (Head::Pure(Op::ZExt | Op::Trunc), [value], Some(_), Some(to)) => value.0.truncate(to),
        (Head::Pure(Op::SExt), [value], Some(from), Some(to)) => value.0.sign_extend(from, to),
        (Head::Pure(Op::Select), [_, a, b], _, Some(_)) => a.0.join(b.0),
        (&Head::Pure(op), [a, b], Some(_), Some(bits)) => Known::apply(op, a.0, b.0, bits),
        _ => unknown,
    };
    (known, operands.iter().map(|operand| operand.1).max().unwrap_or(PINNED))
}

/// The same for a value of the input.
pub fn of_value(state: &State, value: Value) -> (Known, i32) {
    let (module, facts) = (state.input.module, &state.input.facts);
    match value {
        Value::Inst(inst) => (facts.known(module.function_of(inst), value), facts.loop_depth(inst) as i32),
        Value::Argument(function, _) => (facts.known(function, value), 0),
        _ => (Known::unknown(64), 0),
    }
}
