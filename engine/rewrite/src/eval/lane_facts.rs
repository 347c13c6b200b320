//! The built-ins about which lanes go where: cycles, conflicts, and who shares a byte.

use super::{Eval, Evaluated, Val, fail};
use crate::graph;
use crate::graph::Aspect;
use crate::maps::{self, Traffic};
use lds_dsl::builtins::Builtin::{self, *};
use lds_dsl::source::Span;
use lds_facts::Object;
use lds_model::types::space;

impl Eval<'_, '_> {
    pub(super) fn lane_fact(
        &mut self,
        builtin: Builtin,
        arguments: &[Val],
        span: Span,
    ) -> Evaluated<Option<Val>> {
        let input = self.input.clone();
        let object = match arguments.first() {
            Some(Val::Access(access)) => Some(access.object),
            Some(value) => self.object(value, span)?,
            None => return Ok(None),
        };
        let pick = |traffic: Traffic| {
            if matches!(builtin, CyclesOfAccess | CyclesOfVariable | CyclesOfObject) {
                traffic.cycles
            } else {
                traffic.conflicts
            }
        };
        Ok(Some(match (builtin, arguments, object) {
            (Sharing, ..) => {
                self.reads.extend(object.map(Aspect::Object));
                match object.map(|object| input.facts.sharing(object)) {
                    Some(lds_facts::Sharing::WorkItem) => "work-item",
                    Some(lds_facts::Sharing::Wave) => "wave",
                    _ => "group",
                }
                .into()
            }
            (Touchers, &[_, Val::Int(offset), Val::Function(kernel)], Some(object)) => {
                let Ok(offset) = u64::try_from(offset) else {
                    return fail(span, "an offset cannot be negative");
                };
                let wave_size = input.kernels[self.kernel_id(kernel, span)? as usize].launch.wave_size;
                self.reads.push(Aspect::Object(object));
                self.spend(10_000, span)?;
                input
                    .facts
                    .touchers(kernel, object, offset, wave_size)
                    .items
                    .into_iter()
                    .map(|id| Val::Int(id.into()))
                    .collect()
            }
            (Touched, &[Val::Variable(variable)], _) => {
                self.reads.extend(object.map(Aspect::Object));
                let size = self.graph.analysis.variables[variable].size;
                let bytes = object.and_then(|object| input.facts.touched_bytes(object)).unwrap_or(0..size);
                [bytes.start, bytes.end].into_iter().map(|end| Val::from(end.min(size))).collect()
            }
            (Touchers, ..) => return fail(span, "who touches a variable that this stage made is unknown"),
            (_, [Val::Access(access)], Some(object)) if input.facts.space_of(object) == space::LDS => {
                let own = access.of(&input);
                pick(self.traffic(object, span, |it| (it.inst, it.operand) == (own.inst, own.operand))?)
                    .into()
            }
            (.., Some(object)) if input.facts.space_of(object) == space::LDS => {
                let own = &input.facts.traced(object).list;
                let is_own = |it: &lds_facts::Access| {
                    own.binary_search_by_key(&(it.inst, it.operand), |it| (it.inst, it.operand)).is_ok()
                };
                pick(self.traffic(object, span, is_own)?).into()
            }
            _ => Val::Int(0),
        }))
    }

    /// Of some accesses of a variable, under the layout that the rule has stated so far.
    fn traffic(
        &mut self,
        object: Object,
        span: Span,
        is_wanted: impl Fn(&lds_facts::Access) -> bool,
    ) -> Evaluated<Traffic> {
        let subject = graph::subject(&mut self.graph.analysis, object);
        self.spend(subject.accesses.len(), span)?;
        let is_on_it =
            |request: &&maps::Request| subject.variables.iter().any(|it| Some(it.object) == request.object);
        let map = self.draft.layouts.iter().find(is_on_it).map(|request| &request.map);
        let all = maps::traffic_under(&self.input, &subject, map);
        Ok(subject
            .accesses
            .iter()
            .zip(all)
            .filter(|(it, _)| is_wanted(&it.access))
            .map(|(_, traffic)| traffic)
            .sum())
    }
}
