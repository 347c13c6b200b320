//! Runs a program on forms, and notes what happens in which order. Short loops are unrolled. In the rest of a
//! loop the trip is a symbol.

use super::evaluate::{Evaluator, cast, width};
use super::footprint::Footprint;
use super::form::Form;
use super::group::{Group, Items};
use crate::Facts;
use crate::lists::Lists;
use crate::program::{Access, Action, Base, Block, Cycle, ExprId, Program, Step};
use crate::values::Node;
use itertools::Itertools;
use lds_model::ir::Value;
use lds_model::{FunctionId, InstId};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;

/// A step is one term for one work-item. No loop is unrolled after the first number, and at the second all ends.
const UNROLLING_STEPS: usize = 1 << 21;
const MAX_STEPS: usize = 1 << 23;
/// What a term or a point costs, however few the work-items.
const OVERHEAD: usize = 48;
/// The trips that are unrolled of a loop with a barrier or an uneven counter, and of any other.
const MANY_TRIPS: u64 = 40;
const FEW_TRIPS: u64 = 8;
const MAX_DEPTH: usize = 32;

/// What the work-items of a kernel may do. Point 0 is its start, and point 1 its end.
pub(crate) struct Walk {
    pub group: Group,
    pub points: Vec<Point>,
    pub successors: Lists<usize>,
    pub visits: Vec<Visit>,
    pub footprints: Vec<Rc<Footprint>>,
}

pub(crate) const EXIT: usize = 1;

pub(crate) enum Point {
    Nothing,
    /// A branch on which work-items may part.
    Fork,
    Visit(usize),
    /// With the phis of the loop around it that have one known value in this trip.
    Barrier(InstId, Vec<(Value, u64)>),
}

/// An instruction's way of touching memory, in some of its executions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Visit {
    pub inst: InstId,
    /// The access and its footprint. `None` for unknown code.
    pub access: Option<(Access, usize)>,
}

/// Work-items on their way to a block, with the new values of its phis.
struct Arrival {
    from: usize,
    items: Items,
    phis: Vec<(ExprId, Form)>,
}

/// A loop that is being run.
struct Open<'f> {
    cycle: &'f Cycle,
    /// For each time that work-items have left it, they and its results.
    exits: Vec<(Items, Vec<Option<Form>>)>,
}

struct Walker<'f, 'm> {
    facts: &'f Facts<'m>,
    program: &'f Program,
    evaluator: Evaluator<'f, 'm>,
    walk: Walk,
    arcs: Vec<(u32, usize)>,
    values: Vec<Option<Form>>,
    arrivals: Vec<Vec<Arrival>>,
    open: Vec<Open<'f>>,
    footprints: FxHashMap<Rc<Footprint>, usize>,
    visits: FxHashMap<(InstId, Option<(u32, usize)>), usize>,
    steps: usize,
}

impl Facts<'_> {
    /// `None` if the kernel is too large, or has a cycle with two entries.
    pub(crate) fn walk(&self, kernel: FunctionId) -> Option<&Walk> {
        self.lazy().walks[kernel.index()].get_or_init(|| Box::new(walk(self, kernel))).as_ref().as_ref()
    }
}

fn walk(facts: &Facts, kernel: FunctionId) -> Option<Walk> {
    (!facts.module.functions[kernel].is_declaration()).then_some(())?;
    let (program, group) =
        (Some(facts.program(kernel)).filter(|it| it.is_structured)?, Group::of(facts, kernel));
    let (points, successors) = (vec![Point::Nothing, Point::Nothing], Lists::new(0, &[]));
    let mut walker = Walker {
        facts,
        program,
        evaluator: Evaluator::new(facts, kernel, group),
        walk: Walk { group, points, successors, visits: Vec::new(), footprints: Vec::new() },
        arcs: Vec::new(),
        values: vec![None; program.exprs.len()],
        arrivals: program.blocks.iter().map(|_| Vec::new()).collect(),
        open: Vec::new(),
        footprints: FxHashMap::default(),
        visits: FxHashMap::default(),
        steps: 0,
    };
    walker.arrivals[0].push(Arrival { from: 0, items: (0..group.len()).collect(), phis: Vec::new() });
    walker.blocks(0..program.blocks.len())?;
    Some(Walk { successors: Lists::new(walker.walk.points.len(), &walker.arcs), ..walker.walk })
}

impl<'f> Walker<'f, '_> {
    fn point(&mut self, from: impl IntoIterator<Item = usize>, point: Point) -> usize {
        let to = self.walk.points.len();
        self.walk.points.push(point);
        self.arcs.extend(from.into_iter().map(|from| (from as u32, to)));
        self.steps += OVERHEAD;
        to
    }

    fn blocks(&mut self, range: Range<usize>) -> Option<()> {
        let (program, mut at) = (self.program, range.start);
        while at < range.end {
            self.steps += 1;
            (self.steps < MAX_STEPS && self.open.len() < MAX_DEPTH).then_some(())?;
            match program.blocks[at].cycle.map(|cycle| &program.cycles[cycle]) {
                Some(cycle) if at != range.start => {
                    self.cycle(cycle)?;
                    at = cycle.blocks.end;
                }
                _ => {
                    self.block(at)?;
                    at += 1;
                }
            }
        }
        Some(())
    }

    /// Gives the phis of a block their values. Returns its point and the work-items that may be there.
    fn enter(&mut self, block: usize) -> Option<(usize, Items)> {
        let arrivals = std::mem::take(&mut self.arrivals[block]);
        for (index, &(phi, _)) in arrivals.first()?.phis.iter().enumerate() {
            let sides = arrivals.iter().map(|arrival| (arrival.items, &arrival.phis[index].1)).collect_vec();
            self.merge(phi, &sides);
        }
        let point = match &arrivals[..] {
            [only] if !matches!(self.walk.points[only.from], Point::Fork) => only.from,
            _ => self.point(arrivals.iter().map(|arrival| arrival.from), Point::Nothing),
        };
        Some((point, arrivals.iter().fold(Items::default(), |all, arrival| all.with(arrival.items))))
    }

    fn merge(&mut self, id: ExprId, sides: &[(Items, &Form)]) {
        self.steps += OVERHEAD + sides.len().saturating_sub(1) * self.walk.group.len();
        self.values[id] = Some(self.evaluator.merge(&self.program.exprs[id], sides));
    }

    fn block(&mut self, index: usize) -> Option<()> {
        let (program, block) = (self.program, &self.program.blocks[index]);
        let Some((mut point, active)) = self.enter(index) else { return Some(()) };
        for &id in &block.exprs {
            let inputs = program.exprs[id].inputs.iter().map(|&input| self.values[input].as_ref());
            let form =
                self.evaluator.evaluate(&program.exprs[id], &inputs.collect::<Option<Vec<_>>>()?, active);
            self.steps += OVERHEAD + form.lanes.len();
            (self.steps < MAX_STEPS).then_some(())?;
            self.values[id] = Some(form);
        }
        for event in &block.events {
            let next = match event.action {
                Action::Barrier => Point::Barrier(event.inst, self.counters(event.inst)),
                Action::Anything => self.visit(event.inst, None),
                Action::Access(access) => {
                    let footprint = self.footprint(access, active)?;
                    self.visit(event.inst, Some((access, footprint)))
                }
            };
            point = self.point([point], next);
        }
        self.branch(block, point, active)
    }

    fn counters(&self, barrier: InstId) -> Vec<(Value, u64)> {
        let open =
            self.open.last().filter(|open| open.cycle.function == self.facts.module.function_of(barrier));
        let counter = |&(phi, _): &(ExprId, _)| match &self.program.exprs[phi] {
            expr if let (Some(Node::Value(value)), false) = (expr.node, expr.is_pointer) => {
                Some((value, self.values[phi].as_ref()?.as_constant()?))
            }
            _ => None,
        };
        open.into_iter().flat_map(|open| &open.cycle.phis).filter_map(counter).collect()
    }

    fn footprint(&mut self, access: Access, active: Items) -> Option<usize> {
        let offset = self.values[access.pointer].as_ref()?;
        let objects = match offset.base {
            Some(Base::Object(object)) => Some(vec![object]),
            _ => self.program.exprs[access.pointer].node.and_then(|node| self.facts.near_origins(node)),
        };
        let footprint = Rc::new(Footprint::new(objects, offset, access.touch.size, active));
        self.steps += self.walk.group.len();
        (self.steps < MAX_STEPS).then_some(())?;
        Some(*self.footprints.entry(footprint.clone()).or_insert_with(|| {
            self.walk.footprints.push(footprint);
            self.walk.footprints.len() - 1
        }))
    }

    fn visit(&mut self, inst: InstId, access: Option<(Access, usize)>) -> Point {
        let key = (inst, access.map(|(access, footprint)| (access.operand, footprint)));
        Point::Visit(*self.visits.entry(key).or_insert_with(|| {
            self.walk.visits.push(Visit { inst, access });
            self.walk.visits.len() - 1
        }))
    }

    fn branch(&mut self, block: &Block, mut point: usize, active: Items) -> Option<()> {
        let (mut taken, mut left, mut is_uniform) = (Vec::new(), active, block.is_uniform);
        let Some((last, cases)) = block.edges.split_last() else {
            self.arcs.push((point as u32, EXIT));
            return Some(());
        };
        for edge in cases {
            let condition = self.values[block.condition?].as_ref()?;
            let (ranges, case) = (condition.ranges(false), i128::from(edge.case));
            let may = left.iter().filter(|&item| ranges(item).is_none_or(|it| (it.0..=it.1).contains(&case)));
            let may: Items = may.collect();
            left = left.without(may.iter().filter(|&item| ranges(item) == Some((case, case))).collect());
            is_uniform |= condition.is_fixed();
            self.steps += self.walk.group.len();
            taken.push((edge, may));
        }
        taken.push((last, left));
        taken.retain(|(_, items)| !items.is_empty());
        if !is_uniform && !taken.iter().map(|(edge, _)| edge.to).all_equal() {
            point = self.point([point], Point::Fork);
        }
        for (edge, items) in taken {
            for open in self.open.iter_mut().filter(|open| !open.cycle.blocks.contains(&edge.to)) {
                open.exits
                    .push((items, open.cycle.results.iter().map(|&id| self.values[id].clone()).collect()));
                self.steps += OVERHEAD * open.cycle.results.len();
            }
            let phis = edge.copies.iter().map(|&(phi, source)| Some((phi, self.values[source].clone()?)));
            self.arrivals[edge.to].push(Arrival { from: point, items, phis: phis.collect::<Option<_>>()? });
        }
        Some(())
    }

    fn cycle(&mut self, cycle: &'f Cycle) -> Option<()> {
        let header = cycle.blocks.start;
        if self.arrivals[header].is_empty() {
            return Some(());
        }
        let most = self.facts.loops(cycle.function)[cycle.index].max_trips;
        let mut events = self.program.blocks[cycle.blocks.clone()].iter().flat_map(|block| &block.events);
        let is_plain = cycle.phis.iter().all(|(_, step)| step.is_some())
            && !events.any(|event| matches!(event.action, Action::Barrier));
        let limit = if is_plain { FEW_TRIPS } else { MANY_TRIPS };
        let is_short = most.is_some_and(|most| most <= limit);
        // A loose bound may hide an end that is near.
        let (mut trips, mut is_worth_unrolling) =
            (0, !is_plain || most.is_none_or(|most| most <= limit || most > 1 << 16));
        self.open.push(Open { cycle, exits: Vec::new() });
        while !self.arrivals[header].is_empty() && most.is_none_or(|most| trips < most) {
            if !is_worth_unrolling || trips == limit || self.steps > UNROLLING_STEPS {
                self.summarise(cycle, most.map_or(u64::MAX, |most| most - trips - 1))?;
                break;
            }
            let earlier = self.open.last()?.exits.len();
            self.blocks(cycle.blocks.clone())?;
            let mut pairs =
                self.open.last()?.exits[earlier..].iter().cartesian_product(&self.arrivals[header]);
            is_worth_unrolling = is_short || !pairs.any(|(exit, arrival)| exit.0.meets(arrival.items));
            trips += 1;
        }
        self.arrivals[header].clear();
        let exits = self.open.pop()?.exits;
        for (index, &id) in cycle.results.iter().enumerate() {
            let sides = exits.iter().filter_map(|(items, results)| Some((*items, results[index].as_ref()?)));
            self.merge(id, &sides.collect_vec());
        }
        Some(())
    }

    /// Runs one trip that stands for this one and for up to `further` more.
    fn summarise(&mut self, cycle: &Cycle, further: u64) -> Option<()> {
        let (from, items) = self.enter(cycle.blocks.start)?;
        let (hub, trip) = (self.point([from], Point::Nothing), self.evaluator.symbol(further, false));
        for (phi, step) in &cycle.phis {
            let (expr, start) = (&self.program.exprs[*phi], self.values[*phi].clone()?);
            let step =
                step.as_ref().filter(|_| start.bits > 1).and_then(|it| self.step(it, width(expr), items));
            self.values[*phi] = Some(match step {
                Some(step) if let Some(step) = step.as_constant() => {
                    start.plus(&Form::multiple(trip, step, start.bits))
                }
                Some(step) => {
                    let stride = 1 << step.known(items).trailing_zeros().min(63);
                    start.plus(&Form::multiple(self.evaluator.symbol(u64::MAX, false), stride, start.bits))
                }
                None => self.evaluator.anything(expr),
            });
        }
        self.arrivals[cycle.blocks.start].push(Arrival { from: hub, items, phis: Vec::new() });
        self.blocks(cycle.blocks.clone())?;
        let latches = std::mem::take(&mut self.arrivals[cycle.blocks.start]);
        self.arcs.extend(latches.iter().map(|latch| (latch.from as u32, hub)));
        Some(())
    }

    fn step(&self, step: &Step, bits: u32, active: Items) -> Option<Form> {
        step.parts.iter().try_fold(Form::constant(step.constant as u64, bits), |sum, &(id, factor)| {
            Some(sum.plus(&cast(self.values[id].as_ref()?, bits, true, active)?.times(factor as u64)))
        })
    }
}
