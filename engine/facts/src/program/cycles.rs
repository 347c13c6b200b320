//! What the loops of a program carry round, test and leave behind.

use super::shape::{Action, Cycle, ExprId, Kind, Program, Step};
use itertools::Itertools;
use lds_model::ir::Op;

/// A step or a condition is taken apart into at most so many pieces.
const MAX_PIECES: usize = 32;

pub(super) fn describe(program: &mut Program) {
    // The last block that uses each term. An edge's copies are made in the block that it leaves.
    let mut last_use = vec![0; program.exprs.len()];
    let mut members = vec![Vec::new(); program.blocks.len()];
    for (index, block) in program.blocks.iter().enumerate() {
        let inputs = block.exprs.iter().flat_map(|&id| program.exprs[id].inputs.iter().copied());
        let pointers = block.events.iter().filter_map(|event| match event.action {
            Action::Access(access) => Some(access.pointer),
            _ => None,
        });
        let sources = block.edges.iter().flat_map(|edge| &edge.copies).map(|copy| copy.1);
        inputs.chain(pointers).chain(sources).chain(block.condition).for_each(|id| last_use[id] = index);
    }
    program.exprs.iter().enumerate().for_each(|(id, expr)| members[expr.block].push(id));
    for index in 0..program.cycles.len() {
        let cycle = &program.cycles[index];
        let phis = members[cycle.blocks.start].iter().filter(|&&id| program.exprs[id].kind == Kind::Phi);
        let phis = phis.map(|&phi| (phi, step(program, cycle, phi))).collect();
        let inside = members[cycle.blocks.clone()].iter().flatten().copied();
        let results = inside.filter(|&id| last_use[id] >= cycle.blocks.end).collect();
        program.cycles[index] =
            Cycle { phis, tests: tests(program, cycle), results, blocks: cycle.blocks.clone(), ..*cycle };
    }
}

fn step(program: &Program, cycle: &Cycle, phi: ExprId) -> Option<Step> {
    let edges = program.blocks[cycle.blocks.clone()].iter().flat_map(|block| &block.edges);
    let copies = edges.filter(|edge| edge.to == cycle.blocks.start).flat_map(|edge| &edge.copies);
    let next = copies.filter(|copy| copy.0 == phi).map(|copy| copy.1).all_equal_value().ok()?;
    let (mut step, mut work, mut found) = (Step::default(), vec![(next, 1i64)], 0i64);
    for _ in 0..MAX_PIECES {
        let Some((id, factor)) = work.pop() else { return (found == 1).then_some(step) };
        let expr = &program.exprs[id];
        match (&expr.kind, &expr.inputs[..]) {
            _ if id == phi => found = found.wrapping_add(factor),
            _ if expr.block < cycle.blocks.start => step.parts.push((id, factor)),
            (Kind::Binary(Op::Add) | Kind::DisjointOr, &[a, b]) if expr.bits >= program.exprs[phi].bits => {
                work.extend([(a, factor), (b, factor)])
            }
            (Kind::Binary(Op::Sub), &[a, b]) if expr.bits >= program.exprs[phi].bits => {
                work.extend([(a, factor), (b, factor.wrapping_neg())])
            }
            (Kind::Offset(offset, strides), &[base, ref indices @ ..]) => {
                step.constant = step.constant.wrapping_add(*offset);
                work.push((base, factor));
                work.extend(indices.iter().copied().zip(strides.iter().copied()));
            }
            _ => return None,
        }
    }
    None
}

fn tests(program: &Program, cycle: &Cycle) -> Vec<ExprId> {
    let blocks = program.blocks[cycle.blocks.clone()].iter();
    let exits = blocks.filter(|block| block.edges.iter().any(|edge| !cycle.blocks.contains(&edge.to)));
    let (mut work, mut tests) = (exits.filter_map(|block| block.condition).collect_vec(), Vec::new());
    for _ in 0..MAX_PIECES {
        let Some(id) = work.pop() else { break };
        match &program.exprs[id] {
            expr if matches!(expr.kind, Kind::Compare(_)) => tests.push(id),
            expr if expr.bits == 1 && expr.block > cycle.blocks.start => work.extend(&expr.inputs),
            expr if expr.bits == 1 && expr.kind != Kind::Phi => work.extend(&expr.inputs),
            _ => {}
        }
    }
    tests
}
