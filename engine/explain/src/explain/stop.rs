//! Words for why the engine kept a match from firing.

use super::decision::Reason;
use super::{Finding, route};
use crate::words::{Words, counted, one_line};
use lds_facts::Object;
use lds_model::InstId;
use lds_rewrite::cost::Term;
use lds_rewrite::eval::Val;
use lds_rewrite::graph::{Match, State, Stop};
use lds_rewrite::maps::cycles_of_inst;
use lds_rewrite::pass::Loss;

pub(super) fn finding(state: &State, words: &Words, stop: &Stop, found: &Match) -> Finding {
    let rule = state.rules.rules[found.rule].span;
    let loses = |winner, term, message| {
        Finding::new(Reason::Cost { winner, term, margin: None }, message, rule, "this is withdrawn")
    };
    match stop {
        Stop::Layout(span, obstacle) => {
            let reason = Reason::Layout { clause: one_line(state.rules.sources.text(*span)) };
            let message = format!("its layout cannot be applied: {}", obstacle.message);
            let mut finding = Finding::new(reason, message, *span, "this is not proven");
            finding.witnesses.extend(obstacle.inst.map(|inst| words.mark(inst, "this stands in the way")));
            if let Some(inst) = obstacle.inst {
                finding.message += &format!("; {} stands in the way", words.inst(inst));
                if let Some(other) = busiest(state, found, inst) {
                    let path = route::through(words, &[inst.min(other), inst.max(other)]);
                    finding.message += &format!(" of {}, which must move with it{path}", words.inst(other));
                    finding.witnesses.push(words.mark(other, "this has the most cycles to save"));
                }
            }
            Finding { remedy: Some(obstacle.remedy.into()), ..finding }
        }
        Stop::Repeated => loses(
            Some(state.rules.rules[found.rule].name.clone()),
            None,
            "another match of the rule offers the same map on the same bytes".into(),
        ),
        Stop::Disturbed(other) => {
            loses(Some(other.clone()), None, format!("rule `{other}` changes what it relies on"))
        }
        Stop::Lapsed(other) => loses(
            Some(other.clone()),
            None,
            format!("rule `{other}` goes first and changes what it relies on, and then it no longer matches"),
        ),
        &Stop::Withdrawn(kernel, Loss::Room { wanted, left, waves }) => {
            let bound = waves.map_or("below its limit".into(), |(from, to)| {
                format!("before its occupancy falls from {from} to {to} waves per SIMD")
            });
            let (bytes, name) = (counted(wanted, "byte"), words.function(kernel));
            let message =
                format!("after all stages, it and its like want {bytes}, and {name} has {left} left {bound}");
            let reason = Reason::Budget { wanted, left, waves, holders: vec![] };
            Finding { kernel: Some(kernel), ..Finding::new(reason, message, rule, "this is withdrawn") }
        }
        Stop::Withdrawn(kernel, Loss::Backend(loss)) => loses(
            None,
            Some(Term::Backend),
            format!("with it, the back end's code for {} {loss}", words.function(*kernel)),
        ),
        Stop::Withdrawn(_, Loss::Elsewhere) => {
            loses(None, None, "another kernel would end up worse for it".into())
        }
    }
}

/// The access of the matched object, other than `inst`, that takes the most LDS cycles.
fn busiest(state: &State, found: &Match, inst: InstId) -> Option<InstId> {
    let object = found.values().find_map(|value| match *value {
        Val::Variable(variable) => state.variables[variable].global().map(Object::Variable),
        Val::Object(object) => Some(object),
        _ => None,
    })?;
    let others =
        state.input.facts.traced(object).list.iter().map(|access| access.inst).filter(|&other| other != inst);
    others.max_by_key(|&other| cycles_of_inst(&state.input, other))
}
