//! Why two variables clash and why a barrier stays: the accesses, the path, and the change that would unblock it.

use super::decision::Mark;
use super::route;
use crate::words::Words;
use itertools::Itertools;
use lds_facts::{Clash, ClashCause};
use lds_model::{FunctionId, GlobalId, InstId};
use lds_rewrite::eval::{Hazard, Val};
use lds_rewrite::input::{Input, op_name};
use lds_rewrite::maps::OWN_ACCESS;

pub(super) struct Story {
    pub text: String,
    pub remedy: String,
    pub marks: Vec<Mark>,
}

pub(super) fn of_clash(
    input: &Input,
    words: &Words,
    [a, b]: [GlobalId; 2],
    kernel: FunctionId,
) -> Option<Story> {
    let Clash { variable, inst, cause } = input.facts.first_clash(a, b, kernel)?;
    let name = |global: GlobalId| words.symbol(&input.module.globals[global].name);
    let (own, other, access) = (name(variable), name(if variable == a { b } else { a }), words.inst(inst));
    let mut marks = vec![words.mark(inst, format!("this accesses {own}"))];
    let mut mark = |at: InstId, label: &str| {
        marks.push(words.mark(at, format!("{label} {other}")));
        words.inst(at)
    };
    let (text, remedy) = match cause {
        ClashCause::Unknown => (
            "the kernel and its calls are too large to follow".into(),
            "split the kernel, or make fewer calls that use LDS".into(),
        ),
        ClashCause::Direct => (
            format!("{access} loads directly into {own}, and may still be writing when {other} is used"),
            format!("fill {own} with a load and a store"),
        ),
        ClashCause::Mixed => (format!("{access} may go to {own} or elsewhere"), OWN_ACCESS.into()),
        ClashCause::Live { write, read } => {
            let writer = write.map_or("an earlier run".into(), |write| mark(write, "this writes"));
            let path = route::through(words, &write.into_iter().chain([inst, read]).collect_vec());
            let reader = mark(read, "this may read that from");
            (
                format!("{access} touches {own} while {other} holds what {writer} wrote for {reader}{path}"),
                format!(
                    "be done with one before using the other: move {access} after {reader}, with a barrier between"
                ),
            )
        }
        ClashCause::Unordered { earlier, has_barrier } => {
            let (first, path) = (
                mark(earlier, "a slower wave may still be here, in"),
                route::through(words, &[earlier, inst]),
            );
            let lack = if has_barrier { "a barrier that lacks its fences" } else { "no barrier" };
            (
                format!(
                    "{first} touches {other} and then {access} touches {own}, with {lack} between them{path}"
                ),
                format!("put a fenced barrier, as `__syncthreads()` is, between {first} and {access}"),
            )
        }
        ClashCause::Concurrent { other: beside } => {
            let second = mark(beside, "other work-items may be here, in");
            (
                format!(
                    "work-items part at a branch, so that some run {access} on {own} while others run {second} on {other}"
                ),
                "take the two accesses out of that branch, and put a barrier between them".into(),
            )
        }
    };
    // Where barriers alone are proven to do, that is the least change.
    let separators = input.facts.separators(a, b, kernel);
    let places = separators.iter().map(|&inst| words.inst(inst)).join(" and before ");
    let remedy = if places.is_empty() {
        remedy
    } else {
        format!("put a fenced barrier, as `__syncthreads()` is, before {places}")
    };
    Some(Story { text, remedy, marks })
}

/// Puts first the hazards that tell most: those between waves, in LDS, that pass a value.
pub(super) fn rank(input: &Input, item: &Val) -> [bool; 3] {
    let Val::Hazard(hazard) = item else { return [false; 3] };
    [hazard.within_wave, !hazard.is_in_lds, !passes_value(input, hazard)]
}

fn passes_value(input: &Input, hazard: &Hazard) -> bool {
    op_name(input.module, hazard.before) != "load"
        && !matches!(op_name(input.module, hazard.after), "store" | "memset")
}

/// `barrier` is the one that orders it, if that is known.
pub(super) fn of_hazard(input: &Input, words: &Words, hazard: Hazard, barrier: Option<InstId>) -> Story {
    let (module, Hazard { before, after, is_in_lds, within_wave }) = (input.module, hazard);
    let memory = if is_in_lds { "LDS" } else { "global memory" };
    if before == after && Some(before) == barrier {
        let text = format!(
            "nothing is proved of what it orders in {memory}: code outside the module may call its function, or the kernel is too large or irregular to follow"
        );
        return Story {
            text,
            remedy: "make its function `static` and inline it, outside any branch on the work-item".into(),
            marks: vec![],
        };
    }
    let is_unknown = |&inst: &InstId| op_name(module, inst) == "call" && module.intrinsic(inst).is_none();
    let remedy = match [before, after].into_iter().find(is_unknown) {
        Some(call) => format!("{} may touch any memory: define its callee in this module", words.inst(call)),
        None if !is_in_lds => {
            "if the two use different arrays, declare those pointers `__restrict__`; else let each work-item keep to its own elements".into()
        }
        None if passes_value(input, &hazard) => {
            let scope = if within_wave { "it wrote itself" } else { "its own wave wrote" };
            format!("a value passes through LDS here: let each work-item read only what {scope}")
        }
        None => format!("let {} write to a second buffer, and use the two in turn", words.inst(after)),
    };
    let has_open_size = input
        .runners(module.function_of(after))
        .any(|it| module.functions[it.function].group_shape.is_none());
    let size = if has_open_size && !within_wave {
        "; a required work-group size may also let more be proved"
    } else {
        ""
    };
    let who = if within_wave { "two lanes of a wave" } else { "different waves" };
    let path =
        route::through(words, &[Some(before), barrier, Some(after)].into_iter().flatten().collect_vec());
    Story {
        text: format!(
            "{who} may meet on a byte of {memory}, in {} and then {}{path}",
            words.inst(before),
            words.inst(after)
        ),
        remedy: remedy + size,
        marks: vec![
            words.mark(before, "this comes before the barrier"),
            words.mark(after, "and this after it"),
        ],
    }
}
