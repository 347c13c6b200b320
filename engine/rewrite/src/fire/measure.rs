//! What a firing's code adds to the terms that the engine supplies, for a model that names them.

use crate::cost::Term;
use crate::graph::Head;
use crate::graph::{Action, Firing, Site, State};
use crate::maps;
use egg::Id;
use lds_model::InstId;
use lds_model::intrinsics::{Intrinsic, Synchronisation};
use lds_model::plan::{Effect, Point};
use lds_model::types::space;
use rustc_hash::FxHashSet;

const TERMS: [Term; 3] = [Term::Instructions, Term::Cycles, Term::Barriers];

/// A rule that charges a term itself is taken at its word.
pub fn charge(state: &State, firing: &mut Firing) {
    let is_wanted =
        |term: Term| state.cost.names(term) && firing.notes().amounts.iter().all(|it| it.0 != term);
    if firing.actions.is_empty() || !TERMS.into_iter().any(is_wanted) {
        return;
    }
    let (wanted, mut totals) = (TERMS.map(is_wanted), [0i64; 3]);
    let mut add = |amounts: [u64; 3], sign: i64| {
        for (total, amount) in totals.iter_mut().zip(amounts) {
            *total = total.saturating_add(sign * amount.min(i32::MAX as u64) as i64);
        }
    };
    let module = state.input.module;
    for action in &firing.actions {
        let mut terms = Vec::new();
        let at = match (action, action.site().map(|site| state.site(site))) {
            (Action::Insert(point, code), _) => {
                let mut note = |&term: &_| {
                    terms.push(term);
                    Ok::<_, ()>(())
                };
                code.iter().for_each(|step| _ = step.try_map(&mut note));
                match *point {
                    Point::Entry(function) => InstId(module.functions[function].insts.start),
                    Point::Before(inst) | Point::After(inst) => inst,
                }
            }
            (_, Some(&Site::Inst(inst))) => {
                let is_barrier = module.intrinsic(inst).is_some_and(|it| it.sync == Synchronisation::Barrier);
                let cycles = maps::cycles_of_inst(&state.input, inst);
                add([state.input.runs(inst), cycles, if is_barrier { passes(state, inst) } else { 0 }], -1);
                inst
            }
            (_, Some(&Site::Operand(inst, _))) => inst,
            (_, Some(&Site::Uses { function, .. })) => InstId(module.functions[function].insts.start),
            _ => continue,
        };
        terms.extend(if let Action::Replace(_, term) = *action { Some(term) } else { None });
        add(of_terms(state, terms, at), 1);
    }
    let amounts =
        TERMS.into_iter().zip(totals).zip(wanted).filter(|&((_, total), wanted)| wanted && total != 0);
    amounts.for_each(|(amount, _)| firing.notes_mut().amounts.push(amount));
}

/// New accesses are taken to have no conflicts, and inserted branches and loops to run once.
fn of_terms(state: &State, mut work: Vec<Id>, at: InstId) -> [u64; 3] {
    let (mut seen, [mut instructions, mut cycles, mut barriers]) = (FxHashSet::default(), [0u64; 3]);
    let lanes = state.input.runners(state.input.module.function_of(at)).map(|it| it.launch.wave_size).max();
    while let Some(term) = work.pop() {
        let node = state.term(term);
        if !seen.insert(term) {
            continue;
        }
        work.extend(&node.children);
        instructions += u64::from(!node.children.is_empty() || matches!(node.head, Head::Effect(..)));
        let Head::Effect(effect, _) = &node.head else { continue };
        let operands = || node.children.iter().map(|&child| state.term(child));
        let bytes = match **effect {
            Effect::Load { .. } => state.types[node.ty].store_size,
            Effect::Store { .. } => state.types[state.term(node.children[0]).ty].store_size,
            _ => operands()
                .next_back()
                .map_or(0, |it| if let Head::Int(bytes @ 0..4096) = it.head { bytes as u64 } else { 4 }),
        };
        let in_lds = operands().filter(|it| state.types.space(it.ty) == Some(space::LDS)).count() as u64;
        cycles += in_lds * bytes.div_ceil(4) * u64::from(lanes.unwrap_or(0) / 32);
        let intrinsic = if let Effect::Intrinsic(name) = &**effect { Intrinsic::named(name) } else { None };
        barriers += u64::from(intrinsic.is_some_and(|it| it.sync == Synchronisation::Barrier));
    }
    let runs = state.input.runs(at);
    [
        instructions.saturating_mul(runs),
        cycles.saturating_mul(runs),
        barriers.saturating_mul(passes(state, at)),
    ]
}

/// How often a whole work-group gets to an instruction.
fn passes(state: &State, inst: InstId) -> u64 {
    let of_kernel = |kernel: &crate::input::Kernel| {
        let waves = kernel.likely_shape().iter().product::<u32>().div_ceil(kernel.launch.wave_size);
        state.input.runs_in(kernel, inst).div_ceil(waves.max(1).into())
    };
    state.input.runners(state.input.module.function_of(inst)).map(of_kernel).fold(0, u64::saturating_add)
}
