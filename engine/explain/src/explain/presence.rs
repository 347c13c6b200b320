//! Why a variable is or is not in a kernel's frame.

use super::decision::{Mark, Membership, Presence};
use crate::contents::{Contents, Variable};
use crate::select::Selection;
use crate::words::Words;
use itertools::Itertools;
use lds_facts::{Exclusion, ExclusionKind, Hop, PATH_ENDS};
use lds_llvm::Listing;
use lds_model::{FunctionId, GlobalId};
use lds_rewrite::analysis::Analysis;
use lds_rewrite::input::{GAP, is_data};

/// How many calls at each end of a long path are marked and named.
const MARKED: usize = 3;

/// An entry for each selected variable and kernel.
pub(super) fn presences(
    analysis: &Analysis,
    selection: &Selection,
    words: &Words,
    listing: &Listing,
) -> Vec<Presence> {
    let Some(symbols) = &selection.variables else { return vec![] };
    let (state, contents) = (analysis.state(), Contents::new(analysis, listing));
    let module = state.input.module;
    let globals = module.global_ids().filter(|&id| is_data(&module.globals[id]));
    let globals: rustc_hash::FxHashMap<_, _> = globals.map(|id| (&module.globals[id].name, id)).collect();
    let mut presences = Vec::new();
    for (kernel, id) in state.input.kernels.iter().zip(0..) {
        if selection.takes_kernels(&[kernel.function]) {
            let frame = contents.of(id);
            let by_name: rustc_hash::FxHashMap<_, _> =
                frame.iter().rev().map(|held| (&held.name, held)).collect();
            presences.extend(symbols.iter().map(|symbol| {
                let held = by_name.get(symbol).copied();
                presence(analysis, words, kernel.function, (symbol, globals.get(symbol).copied()), held)
            }));
        }
    }
    presences.sort_by(|a, b| a.variable.cmp(&b.variable));
    presences
}

fn presence(
    analysis: &Analysis,
    words: &Words,
    kernel: FunctionId,
    (symbol, global): (&str, Option<GlobalId>),
    held: Option<&Variable>,
) -> Presence {
    let input = &analysis.state().input;
    let hops = global.map(|global| input.facts.call_path_ends(kernel, global, MARKED)).unwrap_or_default();
    let exclusion = global.and_then(|global| input.facts.exclusion(kernel, global));
    let (reason, why, marks) = match (&hops[..], held, exclusion) {
        ([_, ..], ..) => reached(words, &hops, held.is_some()),
        (_, Some(held), _) => (Membership::Placed, format!("`{}` put it there", held.strategy), vec![]),
        (.., Some(exclusion)) => excluded(words, exclusion),
        _ => (Membership::Unreached, "no chain of calls leads from the kernel to a use".into(), vec![]),
    };
    let (variable, name) = (words.symbol(symbol), words.function(kernel));
    Presence {
        variable: symbol.into(),
        kernel: input.function_name(kernel).into(),
        address: held.map(|held| held.address),
        reason,
        message: match held {
            Some(held) => format!("{variable} is in the frame of {name}, at {}: {why}", held.address),
            None => format!("{variable} is not in the frame of {name}: {why}"),
        },
        call_path: global.map(|global| input.call_path(kernel, global, PATH_ENDS)).unwrap_or_default(),
        marks,
    }
}

fn reached(words: &Words, hops: &[Option<Hop>], is_held: bool) -> (Membership, String, Vec<Mark>) {
    let name = |hop: &Option<Hop>| hop.map_or(GAP.into(), |hop| words.function(hop.function));
    let label = |index: usize, hop: Hop| match hops.get(index + 1) {
        None => "used here".into(),
        Some(None) => "this leads on".into(),
        Some(next) if hop.indirect => format!("this may call {}", name(next)),
        Some(next) => format!("this calls {}", name(next)),
    };
    let mark = |(index, hop): (usize, &Option<Hop>)| hop.map(|hop| words.mark(hop.inst, label(index, hop)));
    let marks = hops.iter().enumerate().filter_map(mark).collect();
    let mut why = match hops {
        [_] => "the kernel uses it".into(),
        _ => format!("the kernel reaches it through {}", hops[1..].iter().map(name).dedup().join(" -> ")),
    };
    if !is_held {
        why += ", but no chosen rule places it";
    }
    (Membership::Reached, why, marks)
}

fn excluded(words: &Words, Exclusion { inst, kind }: Exclusion) -> (Membership, String, Vec<Mark>) {
    let place = format!("{} in {}", words.inst(inst), words.function(words.module.function_of(inst)));
    let (reason, why, label) = match kind {
        ExclusionKind::Branch => (
            Membership::BranchNotTaken,
            format!("with this kernel's constants, {place} never goes the way of a use"),
            "the kernel goes another way here",
        ),
        ExclusionKind::Callees(callees) => {
            let callees = if callees.is_empty() { "no function".into() } else { words.functions(&callees) };
            let why = format!("for this kernel, {place} can only go to {callees}");
            (Membership::OtherCallees, why, "the call graph alone would count this")
        }
    };
    (reason, why, vec![words.mark(inst, label)])
}
