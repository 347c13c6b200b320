//! Runs a program for one wave, in step as the hardware does.

use super::guesses::{self, Guesses, moved, scramble};
use super::tally::{Sample, Tally};
use super::trips::{Patience, Trips};
use super::trust::Trust;
use crate::integers::mask;
use crate::program::arithmetic::{compute, lane, lanes_below, signed, work_item_id, zip};
use crate::program::{Action, Block, Cycle, Edge, ExprId, Kind, Program};
use lds_model::InstId;
use lds_model::types::space;
use smallvec::SmallVec;
use std::ops::Range;

/// The waves of a group share so many steps. Then loops are sampled thinly, and at four times that all ends.
const STEPS: usize = 1 << 18;
/// A sample costs as much as so many terms.
const STEPS_PER_SAMPLE: usize = 4;
/// Deeper loops make one trip.
const MAX_DEPTH: usize = 32;
/// A move by a multiple of this keeps every lane in its bank.
const ROW_BYTES: i64 = 256;

pub(super) struct Wave<'a, 'm> {
    program: &'a Program,
    needed: &'a [bool],
    trust: &'a [Trust],
    guesses: &'a Guesses<'a, 'm>,
    tally: &'a mut Tally,
    number: u32,
    /// Each term has one value for all lanes, or one for each.
    values: Vec<Vec<u64>>,
    /// The lanes that wait at each block, and how often the wave has run it.
    waiting: Vec<u64>,
    visits: Vec<u64>,
    /// The pointers that have been inside their objects.
    was_inside: Vec<bool>,
    steps: usize,
    budget: usize,
}

fn lanes(mut active: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (active != 0).then(|| active.trailing_zeros() as usize);
        active &= active.wrapping_sub(1);
        lane
    })
}

impl<'a, 'm> Wave<'a, 'm> {
    pub fn new(
        program: &'a Program,
        needed: &'a [bool],
        trust: &'a [Trust],
        guesses: &'a Guesses<'a, 'm>,
        tally: &'a mut Tally,
    ) -> Self {
        let (blocks, exprs) = (program.blocks.len(), program.exprs.len());
        let budget = (STEPS / guesses.likely.waves() as usize).max(2 * (blocks + exprs));
        let (values, waiting, visits) = (vec![vec![0]; exprs], vec![0; blocks], vec![0; blocks]);
        let was_inside = vec![false; exprs];
        Self {
            program,
            needed,
            trust,
            guesses,
            tally,
            number: 0,
            values,
            waiting,
            visits,
            was_inside,
            steps: 0,
            budget,
        }
    }

    fn size(&self) -> usize {
        self.guesses.likely.wave_size as usize
    }

    /// The lanes that are work-items.
    fn present(&self) -> u64 {
        let likely = self.guesses.likely;
        mask((likely.items() - self.number * likely.wave_size).min(likely.wave_size))
    }

    pub fn run(&mut self, number: u32) {
        (self.number, self.steps) = (number, 0);
        self.waiting.fill(0);
        self.visits.fill(0);
        self.waiting[0] = self.present();
        self.blocks(0..self.program.blocks.len(), 1, 0);
    }

    /// Runs the blocks at which lanes wait. Each run stands for `count`.
    fn blocks(&mut self, range: Range<usize>, count: u64, depth: usize) {
        let (program, mut at) = (self.program, range.start);
        while at < range.end {
            self.steps += 1;
            match program.blocks[at].cycle.map(|cycle| &program.cycles[cycle]) {
                Some(cycle) if at != range.start && depth < MAX_DEPTH => {
                    self.cycle(cycle, count, depth + 1);
                    at = cycle.blocks.end;
                }
                _ => {
                    self.block(at, count);
                    at += 1;
                }
            }
        }
    }

    fn cycle(&mut self, cycle: &Cycle, count: u64, depth: usize) {
        let (program, header, mut trips, mut stride) =
            (self.program, cycle.blocks.start, Trips::default(), 1);
        let counters = cycle.phis.iter().filter(|(phi, step)| self.needed[*phi] && step.is_some());
        let counters: Vec<_> = counters.map(|&(phi, _)| phi).collect();
        while self.waiting[header] != 0 {
            let before: Vec<_> = counters.iter().map(|&phi| self.values[phi].clone()).collect();
            self.blocks(cycle.blocks.clone(), count.saturating_mul(stride), depth);
            let Some(first) = lanes(self.waiting[header]).next() else { break };
            let gaps = cycle.tests.iter().map(|&test| {
                let [a, b] = [0, 1].map(|side| program.exprs[test].inputs[side]);
                let difference = lane(&self.values[a], first).wrapping_sub(lane(&self.values[b], first));
                signed(difference, program.exprs[a].bits)
            });
            let patience = if self.steps < self.budget { Patience::FULL } else { Patience::SHORT };
            let Some(next) = trips.next(gaps, patience).filter(|_| self.steps < 4 * self.budget) else {
                return self.leave(cycle);
            };
            stride = next;
            for (&phi, before) in counters.iter().zip(before).filter(|_| stride > 1) {
                let (all, now) = (mask(program.exprs[phi].bits), std::mem::take(&mut self.values[phi]));
                zip(&mut self.values[phi], &now, &before, |now, before| {
                    now.wrapping_add(now.wrapping_sub(before).wrapping_mul(stride - 1)) & all
                });
            }
        }
    }

    /// Sends the lanes that would go round again out of the loop.
    fn leave(&mut self, cycle: &Cycle) {
        let active = std::mem::take(&mut self.waiting[cycle.blocks.start]);
        let edges = self.program.blocks[cycle.blocks.clone()].iter().flat_map(|block| &block.edges);
        if let Some(exit) = edges.filter(|edge| edge.to >= cycle.blocks.end).min_by_key(|edge| edge.to) {
            self.follow(exit, active);
        }
    }

    fn block(&mut self, index: usize, count: u64) {
        let (block, active) = (&self.program.blocks[index], std::mem::take(&mut self.waiting[index]));
        if active == 0 {
            return;
        }
        self.visits[index] += 1;
        for &id in &block.exprs {
            if self.needed[id] {
                let mut out = std::mem::take(&mut self.values[id]);
                self.evaluate(id, active, &mut out);
                (self.values[id], self.steps) = (out, self.steps + 1);
            }
        }
        if self.tally.run(index, count) {
            for event in &block.events {
                if let Action::Access(access) = event.action
                    && access.may_be_lds
                    && self.trust[access.pointer] != Trust::Unknown
                {
                    self.sample((event.inst, access.operand), access.pointer, active, count);
                }
            }
        }
        self.branch(block, active);
    }

    fn branch(&mut self, block: &Block, mut active: u64) {
        let condition = block.condition.map_or(&[0][..], |condition| &self.values[condition]);
        let mut taken = SmallVec::<[u64; 2]>::new();
        for (index, edge) in block.edges.iter().enumerate() {
            let chosen = match condition {
                _ if index + 1 == block.edges.len() => active,
                &[value] => active * u64::from(value == edge.case),
                _ => lanes(active).fold(0, |sum, at| sum | u64::from(condition[at] == edge.case) << at),
            };
            active &= !chosen;
            taken.push(chosen);
        }
        for (edge, active) in block.edges.iter().zip(taken).filter(|(_, active)| *active != 0) {
            self.follow(edge, active);
        }
    }

    /// Lanes that wait elsewhere keep their phis, so what is computed from those stays right for them too.
    fn follow(&mut self, edge: &Edge, active: u64) {
        let copies = edge.copies.iter().filter(|copy| self.needed[copy.0]);
        let copies: Vec<_> = copies.map(|&(phi, source)| (phi, self.values[source].clone())).collect();
        let (is_whole, size) = (active == self.present(), self.size());
        for (phi, source) in copies {
            let values = &mut self.values[phi];
            if is_whole {
                *values = source;
            } else {
                values.resize(size, values[0]);
                lanes(active).for_each(|at| values[at] = lane(&source, at));
            }
            self.steps += 1;
        }
        self.waiting[edge.to] |= active;
    }

    fn sample(&mut self, access: (InstId, u32), pointer: ExprId, mut active: u64, count: u64) {
        while let Some(first) = lanes(active).next().map(|first| lane(&self.values[pointer], first)) {
            let pointers = &self.values[pointer];
            let alike = lanes(active).filter(|&at| lane(pointers, at) >> 32 == first >> 32);
            let alike = alike.fold(0, |sum, at| sum | 1 << at);
            active &= !alike;
            if let Some((object, size)) = self.guesses.lds_object(first) {
                let lanes = self.offsets(pointer, alike, size.clamp(1, i32::MAX as u64) as i64);
                if !lanes.is_empty() {
                    self.tally.add(access, Sample { object, lanes, wave: self.number, count });
                }
            }
        }
        self.steps += STEPS_PER_SAMPLE;
    }

    /// The offsets of the `active` lanes in an object of `size` bytes. No program goes outside it, so a lane that
    /// does shows a wrong guess: of loaded data, of where all lanes start, or else of a bound or a stride.
    fn offsets(&mut self, pointer: ExprId, active: u64, size: i64) -> Vec<(u8, u32)> {
        let offsets = || lanes(active).map(|at| (at as u8, guesses::offset(lane(&self.values[pointer], at))));
        let (mut kept, inside) = (Vec::with_capacity(active.count_ones() as usize), 0..size);
        if self.trust[pointer] == Trust::Loaded {
            kept.extend(offsets().map(|(at, offset)| (at, offset.rem_euclid(size) as u32)));
            return kept;
        }
        let mut shift = 0;
        if self.was_inside[pointer] || offsets().any(|(_, offset)| inside.contains(&offset)) {
            self.was_inside[pointer] = true;
        } else if let Some(lowest) = offsets().map(|(_, offset)| offset).min() {
            shift = lowest - lowest.rem_euclid(size.min(ROW_BYTES));
        }
        let moved = offsets().map(|(at, offset)| (at, offset - shift));
        kept.extend(
            moved.filter(|(_, offset)| inside.contains(offset)).map(|(at, offset)| (at, offset as u32)),
        );
        kept
    }

    fn evaluate(&self, id: ExprId, active: u64, out: &mut Vec<u64>) {
        let (program, guesses, expr) = (self.program, self.guesses, &self.program.exprs[id]);
        let inputs: SmallVec<[&[u64]; 3]> =
            expr.inputs.iter().map(|&input| &self.values[input][..]).collect();
        if compute(program, expr, &inputs, out).is_some() {
            return;
        }
        let (size, item) = (self.size(), |at: usize| self.number * guesses.likely.wave_size + at as u32);
        let mut fill = |len: usize, value: &dyn Fn(usize) -> u64| {
            out.clear();
            out.extend((0..len).map(|at| value(at) & mask(expr.bits)));
        };
        match expr.kind {
            Kind::Constant(value) => fill(1, &|_| value),
            Kind::Start(_) => fill(1, &|_| guesses::start(id)),
            Kind::WorkItemId(axis) => fill(size, &|at| work_item_id(guesses.likely.shape, axis, item(at))),
            Kind::GroupId(_) => fill(1, &|_| 0),
            Kind::WaveSize => fill(1, &|_| size as u64),
            Kind::Argument(index) => fill(1, &|_| guesses.argument(index)),
            Kind::FirstLane => fill(1, &|_| lane(inputs[0], active.trailing_zeros() as usize)),
            Kind::Float(ref formula) => {
                fill(inputs.iter().map(|input| input.len()).max().unwrap_or(1), &|at| {
                    formula.evaluate(expr.bits, &|index, is_signed| {
                        let (value, bits) = (lane(inputs[index], at), program.exprs[expr.inputs[index]].bits);
                        if is_signed { signed(value, bits) as f64 } else { value as f64 }
                    })
                })
            }
            Kind::LanesBelow(first) => {
                fill(size, &|at| lanes_below(lane(inputs[0], at), first, at) + lane(inputs[1], at))
            }
            Kind::Load { offset, space: space::PRIVATE, is_packed } => fill(size, &|at| {
                guesses.data(scramble(moved(lane(inputs[0], at), offset), item(at).into()), is_packed)
            }),
            Kind::Load { offset, is_packed, .. } => {
                fill(inputs[0].len(), &|at| guesses.load(moved(inputs[0][at], offset), expr.bits, is_packed))
            }
            Kind::Offset(offset, ref strides) => {
                fill(inputs[0].len(), &|at| moved(inputs[0][at], offset as u64));
                for ((&index, values), &stride) in expr.inputs[1..].iter().zip(&inputs[1..]).zip(strides) {
                    let (bits, base) = (program.exprs[index].bits, std::mem::take(out));
                    zip(out, &base, values, |base, index| {
                        moved(base, signed(index, bits).wrapping_mul(stride) as u64)
                    });
                }
            }
            ref other => {
                let is_uniform = *other == Kind::Opaque { is_uniform: true };
                let key = scramble(id as u64, self.visits[expr.block]);
                let owner = |at| if is_uniform { 0 } else { u64::from(item(at)) };
                fill(if is_uniform { 1 } else { size }, &|at| {
                    guesses.data(key.wrapping_add(owner(at)), false)
                })
            }
        }
    }
}
