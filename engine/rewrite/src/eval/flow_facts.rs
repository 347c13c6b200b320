//! The built-ins about what runs when: loops, barriers, and how often.

use super::{Eval, Evaluated, Hazard, Val, fail};
use crate::graph::Aspect;
use crate::graph::{Build, Head};
use crate::input::Input;
use lds_dsl::builtins::Builtin::{self, *};
use lds_dsl::source::Span;
use lds_model::ir::{Block, Linkage, Role};
use lds_model::types::space;
use lds_model::{FunctionId, InstId};

impl Eval<'_, '_> {
    pub(super) fn flow_fact(
        &mut self,
        builtin: Builtin,
        arguments: &[Val],
        span: Span,
    ) -> Evaluated<Option<Val>> {
        let input = self.input.clone();
        let (module, facts) = (input.module, &input.facts);
        Ok(Some(match (builtin, arguments) {
            (InstRuns, &[Val::Inst(inst)]) => input.runs(inst).into(),
            (KernelWork, &[Val::Function(kernel)]) => {
                let (own, reached) = (
                    &input.kernels[self.kernel_id(kernel, span)? as usize],
                    facts.call_graph_callees([kernel]),
                );
                let blocks = module
                    .blocks
                    .iter()
                    .filter(|block| reached[block.function.index()] && !block.insts.is_empty());
                let of_block = |it: &Block| {
                    input.runs_in(own, InstId(it.insts.start)).saturating_mul(it.insts.len() as u64)
                };
                blocks.map(of_block).fold(0, u64::saturating_add).into()
            }
            (LoopsOfFunction, &[Val::Function(function)]) => {
                (0..facts.loops(function).len()).map(|index| Val::Loop(function, index)).collect()
            }
            (LoopsOfInst, &[Val::Inst(inst)]) => {
                let function = module.function_of(inst);
                let around =
                    std::iter::successors(facts.loop_of(inst), |&index| facts.loops(function)[index].parent);
                around.map(|index| Val::Loop(function, index)).collect()
            }
            (_, &[Val::Loop(function, index)]) => return self.of_loop(builtin, function, index, span),
            (Barriers, &[Val::Function(kernel)]) => {
                self.reads.push(Aspect::Ordering(kernel));
                facts.barriers(kernel).iter().map(|barrier| Val::Inst(barrier.inst)).collect()
            }
            (Fences | Hazards | HasWaveTrips | InWaveTrip, &[Val::Inst(inst), Val::Function(kernel)]) => {
                self.of_barrier(builtin, inst, kernel, span)?
            }
            (HazardBefore, [Val::Hazard(hazard)]) => Val::Inst(hazard.before),
            (HazardAfter, [Val::Hazard(hazard)]) => Val::Inst(hazard.after),
            (HazardSpace, [Val::Hazard(hazard)]) => if hazard.is_in_lds { "lds" } else { "global" }.into(),
            (HazardWithinWave, [Val::Hazard(hazard)]) => Val::Bool(hazard.within_wave),
            _ => return Ok(None),
        }))
    }

    fn of_loop(
        &mut self,
        builtin: Builtin,
        function: FunctionId,
        index: usize,
        span: Span,
    ) -> Evaluated<Option<Val>> {
        let input = self.input.clone();
        let found = &input.facts.loops(function)[index];
        let counter = found.counter.and_then(|counter| Some((counter, counter.bound?)));
        Ok(Some(match (builtin, counter) {
            (InstructionsOfLoop, _) => {
                self.reads.push(Aspect::Body(function));
                let insts = input.module.functions[function].inst_ids();
                insts.filter(|&inst| input.facts.in_loop(inst, index)).map(Val::Inst).collect()
            }
            (LoopDepth, _) => Val::Int(found.depth.into()),
            (LoopMaxTrips, _) => found.max_trips.unwrap_or(0).into(),
            (LoopCounted, _) => Val::Bool(counter.is_some()),
            (_, None) => return fail(span, "the loop has no counter; ask `counted` first"),
            (LoopCounter, Some((counter, _))) => Val::Term(self.input_term(counter.value)),
            (LoopStart, Some((counter, _))) => Val::Term(self.input_term(counter.start)),
            (LoopStep, Some((counter, _))) => Val::Int(counter.step),
            (LoopBound, Some((_, bound))) => Val::Term(self.input_term(bound)),
            _ => return Ok(None),
        }))
    }

    fn of_barrier(&mut self, builtin: Builtin, inst: InstId, kernel: FunctionId, span: Span) -> Evaluated {
        let input = self.input.clone();
        let barriers = input.facts.barriers(kernel);
        let Some(barrier) = barriers.iter().find(|barrier| barrier.inst == inst) else {
            return self.unexpected(&Val::Inst(inst), "one of the kernel's `barriers`", span);
        };
        let parts = |barrier: &lds_facts::Barrier| {
            barrier.fences.iter().copied().chain([barrier.inst]).map(Aspect::Inst).collect::<Vec<_>>()
        };
        self.reads.extend(parts(barrier));
        if builtin == Fences {
            return Ok(barrier.fences.iter().copied().map(Val::Inst).collect());
        }
        if is_called_from_elsewhere(&input, input.module.function_of(inst)) {
            let unknown =
                |is_in_lds| Val::Hazard(Hazard { before: inst, after: inst, is_in_lds, within_wave: false });
            return match builtin {
                Hazards => Ok([true, false].map(unknown).into_iter().collect()),
                HasWaveTrips => Ok(Val::Bool(false)),
                _ => self.term(&Val::Bool(false), None, span).map(Val::Term),
            };
        }
        let hazards = input.facts.hazards(kernel, inst);
        self.spend(hazards.list.len(), span)?;
        self.reads.push(Aspect::Traffic(kernel));
        self.reads
            .extend(barriers.iter().filter(|other| hazards.relies_on.contains(&other.inst)).flat_map(parts));
        let bit = self.state().types.int(1);
        match (builtin, hazards.wave_trips) {
            (HasWaveTrips, trips) => return Ok(Val::Bool(trips.is_some())),
            (InWaveTrip, None) => return Ok(Val::Term(self.term(&Val::Bool(false), None, span)?)),
            (InWaveTrip, Some(trips)) => {
                let counter = self.input_term(trips.counter);
                let bound = self.graph.integer(trips.bound as i64, self.type_of(counter));
                return Ok(Val::Term(self.node(Head::Compare(trips.predicate), bit, [counter.class, bound])));
            }
            _ => {}
        }
        let hazard = |it: &lds_facts::Hazard| {
            Val::Hazard(Hazard {
                before: it.before,
                after: it.after,
                is_in_lds: it.space == space::LDS,
                within_wave: it.within_wave,
            })
        };
        Ok(hazards.list.iter().map(hazard).collect())
    }
}

/// Whether code that is linked in later may run a function, and need its barriers for reasons of its own.
fn is_called_from_elsewhere(input: &Input, function: FunctionId) -> bool {
    let is_open = |(it, &leads_to_it): (&lds_model::ir::Function, &bool)| {
        leads_to_it && it.role != Role::Kernel && it.linkage != Linkage::Local
    };
    input.module.functions[function].role != Role::Kernel
        && input.module.functions.iter().zip(&input.facts.call_graph_callers([function])).any(is_open)
}
