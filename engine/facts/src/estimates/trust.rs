//! How far the differences between the lanes of a term can be believed.

use crate::lists::{Lists, closure};
use crate::program::{Expr, Kind, Program};
use lds_model::types::space;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trust {
    /// They follow from the ids. What is guessed is the same for all lanes.
    Computed,
    /// Each lane has loaded data of its own, for which random numbers are a fair guess.
    Loaded,
    /// They come from code that is not understood, and may have any pattern.
    Unknown,
}

/// The trust in each term of `program`.
pub(super) fn of_terms(program: &Program) -> Vec<Trust> {
    let exprs = &program.exprs;
    let uses =
        exprs.iter().enumerate().flat_map(|(id, it)| it.inputs.iter().map(move |&input| (input as u32, id)));
    let users = Lists::new(exprs.len(), &uses.collect::<Vec<_>>());
    // A truth only picks among numbers that are computed.
    let made_from = |is_root: &dyn Fn(&Expr) -> bool| {
        let is_number = |id: &usize| exprs[*id].bits > 1;
        let roots = (0..exprs.len()).filter(|&id| is_root(&exprs[id])).filter(is_number);
        closure(exprs.len(), roots, |id, work| work.extend(users[id].iter().copied().filter(is_number)))
    };
    let varies = made_from(&|expr| matches!(expr.kind, Kind::WorkItemId(_) | Kind::LanesBelow(_)));
    let loaded = made_from(&|expr| matches!(expr.kind, Kind::Load { .. }) && varies[expr.inputs[0]]);
    let unknown = made_from(&|expr| {
        matches!(expr.kind, Kind::Opaque { is_uniform: false } | Kind::Load { space: space::PRIVATE, .. })
    });
    let trust = |marks| match marks {
        (true, _) => Trust::Unknown,
        (_, true) => Trust::Loaded,
        _ => Trust::Computed,
    };
    unknown.into_iter().zip(loaded).map(trust).collect()
}
