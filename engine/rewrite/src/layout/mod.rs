//! Layouts. A rule states a map on a variable's byte offsets, and this proves it, prices it and applies it.

mod code;

use crate::cost::Term;
use crate::eval::{Draft, Evaluated, fail};
use crate::graph::Aspect;
use crate::graph::{Action, State, Stop, subject};
use crate::input::{Origin, Variable, VariableId, widened};
use crate::maps::{
    self, Extent, Layout, Map, Obstacle, Piece, Proof, Request, Subject, difference, unchanged,
};
use crate::simplify;
use code::Coder;
use itertools::Itertools;
use lds_dsl::source::Span;
use lds_solver::{FiringId, Placement, Position};
use std::rc::Rc;

/// So many of a rule's candidates for one variable have their code simplified, to learn its true price.
const REFINED: usize = 4;

/// Proves the layouts that a rule's body asked for, and adds them to its firing at a first, rough price.
pub(crate) fn settle(state: &mut State, draft: &mut Draft) -> Evaluated<Result<(), Stop>> {
    let (mut layouts, requests) = (Vec::<Layout>::new(), std::mem::take(&mut draft.layouts));
    let id = state.firings.len() as FiringId;
    for Request { object, map, span } in &requests {
        if !draft.actions.is_empty() || state.variables.last().is_some_and(|it| it.maker() == Some(id)) {
            return fail(
                *span,
                "a firing with a `layout` may change nothing else; put the rest in a rule of its own",
            );
        }
        let Some(subject) = object.map(|object| subject(state, object)) else {
            return Ok(Err(Stop::Layout(
                *span,
                Obstacle::new(
                    "the variable is made in the same stage",
                    None,
                    "give the rule that makes it an earlier stage",
                ),
            )));
        };
        let offered = state.caches.maps.entry((draft.firing.rule, subject.variables[0].object)).or_default();
        if offered.contains(map) && requests.len() == 1 && subject.variables.len() > 1 {
            return Ok(Err(Stop::Repeated));
        }
        match layouts.iter().find(|other| Rc::ptr_eq(&other.subject, &subject)) {
            Some(other) if other.map == *map => {}
            Some(_) => {
                return Ok(Err(Stop::Layout(
                    *span,
                    Obstacle::new(
                        "two variables that share a pointer get different maps",
                        None,
                        maps::OWN_ACCESS,
                    ),
                )));
            }
            None => match lay_out(state, subject, map) {
                Ok(layout) => {
                    let key = (draft.firing.rule, layout.subject.variables[0].object);
                    state
                        .caches
                        .maps
                        .entry(key)
                        .or_default()
                        .extend((layout.subject.variables.len() > 1).then(|| map.clone()));
                    layouts.push(layout)
                }
                Err(obstacle) => return Ok(Err(Stop::Layout(*span, obstacle))),
            },
        }
    }
    let insts =
        layouts.iter().flat_map(|layout| layout.subject.accesses.iter().map(|it| it.access.inst).dedup());
    if let Some(inst) = insts.duplicates().next().filter(|_| layouts.iter().any(|layout| layout.split > 0)) {
        return Ok(Err(Stop::Layout(
            requests[0].span,
            Obstacle::new("two of its layouts would split one copy", inst, "copy element by element"),
        )));
    }
    for layout in layouts {
        for &(variable, size) in &layout.grown {
            add_growth(state, draft, variable, size, requests[0].span);
        }
        let notes = draft.firing.notes_mut();
        notes.reads.extend(layout.subject.variables.iter().map(|it| Aspect::Object(it.object)));
        notes.layouts.push(layout);
    }
    Ok(Ok(()))
}

fn lay_out(state: &State, subject: Rc<Subject>, map: &Map) -> Result<Layout, Obstacle> {
    subject.obstacle.clone().map_or(Ok(()), Err)?;
    let (input, proof) = (&*state.input, prove(state, &subject, map)?);
    if let Some(block) = proof.block {
        let kernels =
            subject.accesses.iter().flat_map(|it| input.runners(input.module.function_of(it.access.inst)));
        if let Some(bytes) =
            kernels.filter_map(|it| it.expected.dynamic_bytes).find(|it| !it.is_multiple_of(block.into()))
        {
            let message = format!(
                "it moves bytes within blocks of {block}, and the launch's {bytes} bytes do not fill those"
            );
            return Err(Obstacle::new(message, None, "round the launch's dynamic LDS up to whole blocks"));
        }
    }
    let (before, after) = (unchanged(input, &subject), maps::estimate(input, &subject, &proof));
    let grown = subject.variables.iter().filter(|_| matches!(subject.extent, Extent::Static(_))).filter_map(
        |member| {
            let (id, size) = (member.id?, state.variables[member.id?].size);
            let needed = proof.size(size);
            (needed > size).then(|| (id, needed.next_multiple_of(widened(needed, 1))))
        },
    );
    // Each new start of a family takes the map's operations, and one to add its anchor.
    let starts = proof.pieces.iter().unique_by(|piece| (subject.accesses[piece.item].family, piece.anchor));
    let price = |piece: &Piece| {
        let item = &subject.accesses[piece.item];
        let leaves = item.form.terms.keys().map(|&(value, _)| value).chain([item.form.root]);
        let operations = map.operations() + u64::from(piece.anchor != 0) + u64::from(proof.block.is_some());
        operations.saturating_mul(simplify::fewest_runs(input, item.access.inst, leaves))
    };
    Ok(Layout {
        map: map.clone(),
        grown: grown.collect(),
        cycles: [before.cycles(), after.cycles()],
        accesses: difference(after.instructions, before.instructions),
        arithmetic: difference(starts.map(price).fold(0, u64::saturating_add), 0),
        split: proof.pieces.iter().filter(|piece| piece.at > 0).map(|piece| piece.item).dedup().count(),
        subject,
    })
}

/// The budget sees a variable's growth as a variable of its own.
fn add_growth(state: &mut State, draft: &mut Draft, id: VariableId, size: u64, span: Span) {
    let kernels =
        state.reachers_of(id).iter().filter_map(|&kernel| state.input.kernel_id(kernel)).collect_vec();
    let (byte, variable) = (state.types.int(8), &state.variables[id]);
    let (name, size) = (format!("{}.growth", variable.name), size - variable.size);
    let origin = Origin::Firing(state.firings.len() as FiringId);
    let growth =
        Variable { name, ty: state.types.array(byte, size), size, align: 1, origin, is_growth: true };
    if !kernels.is_empty() {
        let placement = Placement {
            variable: state.add_variable(growth).0,
            kernels: kernels.into(),
            position: Position::Anywhere,
        };
        draft.firing.demands.placements.push(placement);
        draft.firing.place_spans.push(span);
    }
}

fn prove(state: &State, subject: &Subject, map: &Map) -> Result<Proof, Obstacle> {
    maps::prove(state.input.module, subject, map, state.options.effort > 0)
}

/// Works out the code of the most promising candidates, and charges every layout to its firing.
pub(crate) fn refine_prices(state: &mut State) {
    let layouts = |state: &State, id: usize| state.firings[id].notes().layouts.clone();
    let candidates =
        (0..state.firings.len()).filter(|&id| !state.firings[id].notes().layouts.is_empty()).collect_vec();
    let rival = |&id: &usize| {
        (state.firings[id].rule, state.firings[id].notes().layouts[0].subject.variables[0].object)
    };
    for (_, rivals) in candidates.iter().copied().into_group_map_by(rival).into_iter().sorted() {
        let figures = rivals.iter().map(|&id| {
            let sum = |figure: fn(&Layout) -> i64| {
                layouts(state, id).iter().map(figure).fold(0, i64::saturating_add)
            };
            (id, sum(Layout::saved_cycles).saturating_sub(sum(|it| it.accesses)), sum(|it| it.arithmetic))
        });
        // Simplification tends to take about half of the arithmetic away.
        let promising =
            figures.filter(|&(_, saved, _)| saved > 0).sorted_by_key(|&(_, saved, added)| added / 2 - saved);
        let best = promising.take(REFINED).map(|(id, ..)| id).collect_vec();
        best.iter().for_each(|&id| elaborate(state, id as FiringId));
        // The rough price leaves out what finding an offset takes, and must not let a worse candidate win.
        let least = best.iter().map(|&id| layouts(state, id)[0].arithmetic).min().unwrap_or(0);
        for id in rivals {
            let arithmetic = &mut state.firings[id].notes_mut().layouts[0].arithmetic;
            *arithmetic = least.max(*arithmetic);
        }
    }
    for id in candidates {
        let notes = state.firings[id].notes_mut();
        let is_charged = |term: Term| notes.amounts.iter().any(|amount| amount.0 == term);
        let amounts = notes
            .layouts
            .iter()
            .flat_map(|it| [(Term::Cycles, -it.saved_cycles()), (Term::Instructions, it.instructions())]);
        let amounts = amounts.filter(|&(term, _)| !is_charged(term)).collect_vec();
        notes.amounts.extend(amounts);
    }
}

/// Gives a firing the actions of its layouts, unless it has them.
pub(crate) fn elaborate(state: &mut State, id: FiringId) {
    if !state.firings[id as usize].actions.is_empty() {
        return;
    }
    for (index, Layout { subject, map, .. }) in
        state.firings[id as usize].notes().layouts.clone().iter().enumerate()
    {
        let before = *subject.arithmetic.get_or_init(|| code(state, subject, None).1);
        let (actions, after) = code(state, subject, Some(map));
        let firing = &mut state.firings[id as usize];
        firing.actions.extend(actions);
        firing.notes_mut().layouts[index].arithmetic = difference(after, before).max(0);
    }
}

/// The simplified code of a proven map, and the arithmetic that waves execute for it.
fn code(state: &mut State, subject: &Subject, map: Option<&Map>) -> (Vec<Action>, u64) {
    let proof = prove(state, subject, map.unwrap_or(&Map::identity()));
    // Only the identity can fail here, on an access that claims more alignment than it has.
    let Ok(proof) = proof else { return (Vec::new(), 0) };
    let mut coder = Coder { state, subject, map, proof: &proof, given: Default::default() };
    let (actions, given) = (coder.actions(), coder.given);
    simplify::actions(state, actions, given)
}
