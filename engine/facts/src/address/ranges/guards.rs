//! The comparisons that are known to hold at a place.

use crate::Facts;
use crate::locals::{Locals, Term};
use crate::query::terminator;
use lds_model::intrinsics::Meaning;
use lds_model::ir::{Detail, Module, Op, Predicate, Value};
use lds_model::{BlockId, InstId};

/// So many dominators are searched, for at most so many comparisons.
const MAX_DOMINATORS: usize = 48;
const MAX_GUARDS: usize = 48;
/// A condition is taken apart into at most so many pieces.
const MAX_PIECES: usize = 16;

/// `left predicate right`. Each comparison is listed both ways round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Guard {
    pub left: Term,
    pub predicate: Predicate,
    pub right: Term,
}

/// What holds in `block`.
pub(crate) fn in_block(facts: &Facts, block: BlockId) -> Vec<Guard> {
    let mut guards = Vec::new();
    add_dominating(facts, block, &mut guards);
    guards
}

/// What holds at `inst`: what holds in its block, and what has been assumed on every way to it.
pub(crate) fn at(facts: &Facts, inst: InstId) -> Vec<Guard> {
    let (module, function) = (facts.module, facts.module.function_of(inst));
    let all =
        facts.assumptions.get_or_init(|| facts.calls_of(|intrinsic| intrinsic.meaning == Meaning::Assume));
    let earlier = all[..all.partition_point(|&call| call < inst)].iter().rev().take(MAX_GUARDS);
    let mut guards = in_block(facts, module.insts[inst].block);
    for &call in earlier.filter(|&&call| facts.dominates(call, inst)) {
        let condition = module.insts[call].operation.operands[0];
        add_condition(module, facts.locals(function), condition, true, &mut guards);
    }
    guards
}

/// What holds on the way from `from` to its successor `to`.
pub(crate) fn on_edge(facts: &Facts, from: BlockId, to: BlockId) -> Vec<Guard> {
    let mut guards = Vec::new();
    add_edge(facts, from, to, &mut guards);
    add_dominating(facts, from, &mut guards);
    guards
}

fn add_dominating(facts: &Facts, block: BlockId, guards: &mut Vec<Guard>) {
    let function = facts.module.blocks[block].function;
    if facts.module.functions[function].blocks.start == block.0 {
        return;
    }
    let flow = facts.flow(function);
    for to in std::iter::successors(Some(block), |&block| flow.parent(block)).take(MAX_DOMINATORS) {
        let mut entries = flow.predecessors(to).iter().filter(|&&from| !flow.dominates(to, from));
        if let (Some(&from), None, true) = (entries.next(), entries.next(), guards.len() < MAX_GUARDS) {
            add_edge(facts, from, to, guards);
        }
    }
}

fn add_edge(facts: &Facts, from: BlockId, to: BlockId, guards: &mut Vec<Guard>) {
    let (module, to) = (facts.module, Value::Block(to));
    let (branch, locals) =
        (&module.insts[terminator(module, from)].operation, facts.locals(module.blocks[from].function));
    let mut add = |left, predicate, right| add_comparison(locals, left, predicate, right, guards);
    match (branch.op, &branch.operands[..]) {
        (Op::Br, &[condition, yes, no]) if yes != no => {
            add_condition(module, locals, condition, yes == to, guards)
        }
        (Op::Switch, &[value, default, ref cases @ ..]) if cases.len() <= 2 * MAX_PIECES => {
            let (chosen, others): (Vec<_>, Vec<_>) =
                cases.chunks(2).partition(|case: &&[Value]| case[1] == to);
            match chosen[..] {
                _ if default == to => others.iter().for_each(|case| add(value, Predicate::Ne, case[0])),
                [case] => add(value, Predicate::Eq, case[0]),
                _ => {}
            }
        }
        _ => {}
    }
}

fn add_comparison(locals: &Locals, left: Value, predicate: Predicate, right: Value, guards: &mut Vec<Guard>) {
    let (left, right) = (locals.resolve(left), locals.resolve(right));
    guards.extend([
        Guard { left, predicate, right },
        Guard { left: right, predicate: swapped(predicate), right: left },
    ]);
}

fn add_condition(module: &Module, locals: &Locals, condition: Value, holds: bool, guards: &mut Vec<Guard>) {
    let mut work = vec![(condition, holds)];
    for _ in 0..MAX_PIECES {
        let Some((condition, holds)) = work.pop() else { break };
        let Some(operation) = module.operation(condition) else { continue };
        match (operation.op, &operation.detail, &operation.operands[..], holds) {
            (Op::ICmp, &Detail::Compare(predicate), &[a, b], _) => {
                let predicate = if holds { predicate } else { negated(predicate) };
                for left in bounded_with(module, a, predicate) {
                    add_comparison(locals, left, predicate, b, guards);
                }
            }
            (Op::And, _, &[a, b], true) | (Op::Or, _, &[a, b], false) => {
                work.extend([(a, holds), (b, holds)])
            }
            (Op::Select, _, &[a, b, no], true) if module.integer(no) == Some(0) => {
                work.extend([(a, true), (b, true)])
            }
            (Op::Select, _, &[a, yes, b], false) if module.integer(yes) == Some(-1) => {
                work.extend([(a, false), (b, false)])
            }
            (Op::Xor, _, &[a, b], _) if module.integer(b) == Some(-1) => work.push((a, !holds)),
            _ => {}
        }
    }
}

/// `value`, and the operands of an `or` that share its upper bound: `-O2` tests `x | y` in place of both.
fn bounded_with(module: &Module, value: Value, predicate: Predicate) -> Vec<Value> {
    let mut values = vec![value];
    for next in (0..MAX_PIECES).take_while(|_| matches!(predicate, Predicate::Ult | Predicate::Ule)) {
        let Some(&value) = values.get(next) else { break };
        values
            .extend(module.operation(value).iter().filter(|or| or.op == Op::Or).flat_map(|or| &or.operands));
    }
    values
}

fn swapped(predicate: Predicate) -> Predicate {
    use Predicate::*;
    opposite(predicate, &[(Ult, Ugt), (Ule, Uge), (Slt, Sgt), (Sle, Sge)])
}

pub(crate) fn negated(predicate: Predicate) -> Predicate {
    use Predicate::*;
    opposite(predicate, &[(Eq, Ne), (Ult, Uge), (Ule, Ugt), (Slt, Sge), (Sle, Sgt)])
}

fn opposite(predicate: Predicate, pairs: &[(Predicate, Predicate)]) -> Predicate {
    let mut both_ways = pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    both_ways.find(|&(from, _)| from == predicate).map_or(predicate, |(_, to)| to)
}
