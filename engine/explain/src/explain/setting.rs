//! Looks for the value of a parameter that turns a comparison round.

use lds_dsl::checked::{BinaryOp, Expr, ExprKind, Literal};
use lds_rewrite::eval::{Eval, Val};

/// For each parameter in a comparison that is now `actual`, the nearest value that makes it the opposite.
pub(super) fn turning(
    eval: &mut Eval,
    comparison: &Expr,
    op: BinaryOp,
    [left, right]: [&Expr; 2],
    actual: bool,
) -> Vec<(usize, Literal)> {
    let mut settings = Vec::new();
    for (side, other) in [(left, right), (right, left)] {
        for parameter in parameters(side) {
            let now = &eval.graph.analysis.rules.parameters[parameter].value;
            let other = eval.expr(other).ok().and_then(|value| literal(&value));
            let mut turns = |value: &Literal| {
                eval.holds(&substituted(comparison, parameter, value)).is_ok_and(|holds| holds != actual)
            };
            let value = match (op, now) {
                (BinaryOp::In, Literal::List(items)) => {
                    other.map(|item| Literal::List(items.iter().cloned().chain([item]).collect()))
                }
                (BinaryOp::Eq | BinaryOp::Ne, _) if other.as_ref().is_some_and(&mut turns) => other,
                (_, &Literal::Int(now)) => {
                    nearest(now, |value| turns(&Literal::Int(value))).map(Literal::Int)
                }
                _ => None,
            };
            settings.extend(value.filter(&mut turns).map(|value| (parameter, value)));
        }
    }
    settings
}

/// The integer next to `start` at which `turns` begins to hold: by doubling steps, then by halving them.
fn nearest(start: i64, mut turns: impl FnMut(i64) -> bool) -> Option<i64> {
    let probes = (0..40).flat_map(|power| [start.checked_add(1 << power), start.checked_sub(1 << power)]);
    let (mut near, mut far) = (start, probes.flatten().find(|&value| turns(value))?);
    while near.abs_diff(far) > 1 {
        let middle = near.midpoint(far);
        *(if turns(middle) { &mut far } else { &mut near }) = middle;
    }
    Some(far)
}

fn parameters(expr: &Expr) -> Vec<usize> {
    match &expr.kind {
        &ExprKind::Parameter(index) => vec![index],
        ExprKind::Binary(_, left, right) => [parameters(left), parameters(right)].concat(),
        _ => vec![],
    }
}

fn substituted(expr: &Expr, parameter: usize, value: &Literal) -> Expr {
    let part = |part| Box::new(substituted(part, parameter, value));
    let kind = match &expr.kind {
        &ExprKind::Parameter(index) if index == parameter => ExprKind::Literal(value.clone()),
        ExprKind::Binary(op, left, right) => ExprKind::Binary(*op, part(left), part(right)),
        other => other.clone(),
    };
    Expr { kind, ty: expr.ty.clone(), span: expr.span }
}

fn literal(value: &Val) -> Option<Literal> {
    match *value {
        Val::Int(value) => Some(Literal::Int(value)),
        Val::Bool(value) => Some(Literal::Bool(value)),
        Val::String(ref text) => Some(Literal::String(text.to_string())),
        _ => None,
    }
}
