//! Words for why the engine kept a match from firing.

use super::Finding;
use super::decision::Reason;
use crate::words::{Words, counted, one_line};
use lds_dsl::source::Span;
use lds_rewrite::cost::Term;
use lds_rewrite::graph::{State, Stop};
use lds_rewrite::pass::Loss;

/// `rule` is where the match's rule is named.
pub(super) fn finding(state: &State, words: &Words, stop: &Stop, rule: Span) -> Finding {
    let loses = |winner, term, message| {
        Finding::new(Reason::Cost { winner, term, margin: None }, message, rule, "this is withdrawn")
    };
    match stop {
        Stop::Layout(span, obstacle) => {
            let reason = Reason::Layout { clause: one_line(state.rules.sources.text(*span)) };
            let message = format!("its layout cannot be applied: {}", obstacle.message);
            let mut finding = Finding::new(reason, message, *span, "this is not proven");
            finding.witnesses.extend(obstacle.inst.map(|inst| words.mark(inst, "this stands in the way")));
            finding
        }
        Stop::Repeated => {
            loses(None, None, "another match of the rule offers the same map on the same bytes".into())
        }
        Stop::Disturbed(other) => {
            loses(Some(other.clone()), None, format!("rule `{other}` changes what it relies on"))
        }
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
