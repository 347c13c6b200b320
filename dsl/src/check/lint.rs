//! Finds conditions that can never hold.

use super::scope::Scope;
use crate::builtins::Builtin;
use crate::checked::{BinaryOp, Expr, ExprKind, Literal, Type};
use crate::problem::{Code, Problem};
use crate::source::Span;
use std::collections::BTreeMap;

/// What the conditions so far say of one expression, each with the condition that says it.
#[derive(Default)]
struct Known {
    least: Option<(i128, Span)>,
    most: Option<(i128, Span)>,
    equal: Option<(String, Span)>,
    unequal: BTreeMap<String, Span>,
}

impl Known {
    /// Adds `== value` or `!= value`, and gives an earlier condition that forbids it.
    fn compare(&mut self, value: String, is_equal: bool, span: Span) -> Option<Span> {
        let earlier =
            self.equal.as_ref().filter(|(known, _)| (*known == value) != is_equal).map(|known| known.1);
        if !is_equal {
            self.unequal.insert(value, span);
            return earlier;
        }
        let earlier = earlier.or(self.unequal.get(&value).copied());
        self.equal = Some((value, span));
        earlier
    }

    /// Adds `op value`, and gives an earlier condition that forbids it.
    fn bound(&mut self, op: BinaryOp, value: i128, span: Span) -> Option<Span> {
        let (least, most) = match op {
            BinaryOp::Lt => (None, Some(value - 1)),
            BinaryOp::Le => (None, Some(value)),
            BinaryOp::Gt => (Some(value + 1), None),
            BinaryOp::Ge => (Some(value), None),
            BinaryOp::Eq => (Some(value), Some(value)),
            _ => (None, None),
        };
        let above = self.most.filter(|known| least.is_some_and(|least| least > known.0));
        let below = self.least.filter(|known| most.is_some_and(|most| most < known.0));
        self.least = self.least.into_iter().chain(least.map(|least| (least, span))).max();
        self.most = self.most.into_iter().chain(most.map(|most| (most, span))).min();
        let listed = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        let unequal = listed.then(|| self.compare(value.to_string(), op == BinaryOp::Eq, span)).flatten();
        above.or(below).map(|known| known.1).or(unequal)
    }
}

/// Each comparison, the one that holds when it does not, and the one for swapped operands.
const COMPARISONS: &[(BinaryOp, BinaryOp, BinaryOp)] = {
    use BinaryOp::*;
    &[(Eq, Ne, Eq), (Ne, Eq, Ne), (Lt, Ge, Gt), (Le, Gt, Ge), (Gt, Le, Lt), (Ge, Lt, Le)]
};

/// It is a size or a count.
fn is_natural(expr: &Expr) -> bool {
    use Builtin::*;
    matches!(expr.kind, ExprKind::Builtin(VariableSize | InstSize | TypeSize | AccessSize | Count, _))
}

/// What is known of each expression, by its text.
type Facts = BTreeMap<String, Known>;

impl Scope<'_> {
    pub fn never_fires(&mut self, labels: &[(Span, &str)]) {
        let problem = Problem::new(Code::NeverFires, format!("{} can never fire", self.owner()));
        self.report(labels.iter().fold(problem, |problem, (span, label)| problem.at(*span, *label)));
    }

    /// Warns if `conditions`, which share one scope, cannot all hold.
    pub fn warn_of_contradiction<'e>(&mut self, conditions: impl IntoIterator<Item = &'e Expr>) {
        let mut facts = Facts::new();
        match conditions
            .into_iter()
            .find_map(|condition| self.assume(condition, true, condition.span, &mut facts))
        {
            Some((span, earlier)) if span == earlier => self.never_fires(&[(span, "this is never true")]),
            Some((span, earlier)) => {
                self.never_fires(&[(span, "this cannot hold"), (earlier, "if this does")])
            }
            None => {}
        }
    }

    /// Adds that `expr`, a part of the condition at `span`, is `truth`. Gives two conditions that clash.
    fn assume(&self, expr: &Expr, truth: bool, span: Span, facts: &mut Facts) -> Option<(Span, Span)> {
        let earlier = match &expr.kind {
            ExprKind::Literal(Literal::Bool(value)) => (*value != truth).then_some(span),
            ExprKind::Not(inner) => return self.assume(inner, !truth, span, facts),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let sides = [left, right].map(|side| (side, if truth { side.span } else { span }));
                if (*op == BinaryOp::And) == truth {
                    return sides.into_iter().find_map(|(side, span)| self.assume(side, truth, span, facts));
                }
                let is_absurd = |side: &Expr| self.assume(side, truth, span, &mut Facts::new()).is_some();
                (is_absurd(left) && is_absurd(right)).then_some(span)
            }
            ExprKind::Binary(op, left, right) => {
                match COMPARISONS.iter().find(|row| if truth { row.0 } else { row.1 } == *op) {
                    Some(row) => self.assume_comparison(*row, left, right, span, facts),
                    None => self.assume_truth(
                        format!("{} in {}", self.key(left), self.key(right)),
                        truth,
                        span,
                        facts,
                    ),
                }
            }
            _ => self.assume_truth(self.key(expr), truth, span, facts),
        };
        earlier.map(|earlier| (span, earlier))
    }

    fn assume_truth(&self, key: String, truth: bool, span: Span, facts: &mut Facts) -> Option<Span> {
        facts.entry(key).or_default().compare(truth.to_string(), true, span)
    }

    fn assume_comparison(
        &self,
        (op, _, swapped): (BinaryOp, BinaryOp, BinaryOp),
        left: &Expr,
        right: &Expr,
        span: Span,
        facts: &mut Facts,
    ) -> Option<Span> {
        let (left_key, right_key) = (self.key(left), self.key(right));
        let is_fixed =
            |expr: &Expr| self.constant(expr).is_some() || matches!(expr.kind, ExprKind::Literal(_));
        let (op, (subject, key), (object, object_key)) =
            match (is_fixed(left), &left_key) > (is_fixed(right), &right_key) {
                true => (swapped, (right, right_key), (left, left_key)),
                false => (op, (left, left_key), (right, right_key)),
            };
        let exactly =
            |value: i128| Known { least: Some((value, span)), most: Some((value, span)), ..Known::default() };
        let decide = |difference: i128| {
            let mut known = exactly(difference);
            known.equal = Some((difference.to_string(), span));
            known.bound(op, 0, span)
        };
        match (self.constant(subject), self.constant(object)) {
            (Some(a), Some(b)) => decide(i128::from(a) - i128::from(b)),
            _ if key == object_key => decide(0),
            (_, Some(value)) => {
                let natural =
                    || Known { least: is_natural(subject).then_some((0, span)), ..Known::default() };
                natural().bound(op, value.into(), span).or(facts.entry(key).or_default().bound(
                    op,
                    value.into(),
                    span,
                ))
            }
            _ if is_fixed(subject) => decide(1),
            _ if is_fixed(object) && matches!(object.ty, Type::String | Type::Bool) => {
                facts.entry(key).or_default().compare(object_key, op == BinaryOp::Eq, span)
            }
            _ => facts.entry(format!("{key} - {object_key}")).or_default().bound(op, 0, span),
        }
    }

    /// The same for two expressions of one scope only if they mean the same.
    fn key(&self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Literal(literal) => literal.to_string(),
            _ => self.declarations.program.sources.text(expr.span).to_owned(),
        }
    }
}
