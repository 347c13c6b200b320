//! Types operators, and works out constant integers.

use super::expr::{Typed, mismatch};
use super::scope::{Scope, Stage};
use crate::checked::{BinaryOp, Expr, ExprKind, Literal, Type};
use crate::problem::{Code, Problem};
use crate::source::Span;
use crate::syntax;

const NUMBERS: [Type; 3] = [Type::Int, Type::LateInt, Type::Value];
const TRUTHS: [Type; 3] = [Type::Bool, Type::LateBool, Type::Value];

/// When an operand is known, as an index into `ladder`: at once, with the layout, or at run time.
fn rung(ty: &Type, ladder: &[Type; 3]) -> Option<usize> {
    ladder.iter().position(|step| step == ty || *step == Type::Value && *ty == Type::Inst)
}

fn later_rung(left: &Type, right: &Type, ladder: &[Type; 3]) -> Option<usize> {
    Some(rung(left, ladder)?.max(rung(right, ladder)?))
}

/// The result of an integer operator; `None` for overflow, division by zero, or another operator.
pub fn calculate(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    let shift = || u32::try_from(b).ok().filter(|&bits| bits < 64);
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::Div => a.checked_div(b),
        BinaryOp::Rem => a.checked_rem(b),
        BinaryOp::Shl => i64::try_from(i128::from(a) << shift()?).ok(),
        BinaryOp::Shr => Some(a >> shift()?),
        BinaryOp::BitAnd => Some(a & b),
        BinaryOp::BitOr => Some(a | b),
        BinaryOp::BitXor => Some(a ^ b),
        _ => None,
    }
}

impl Expr {
    /// An integer that the text at `span` implies.
    pub(crate) fn integer(value: i64, span: Span) -> Expr {
        Expr { kind: ExprKind::Literal(Literal::Int(value)), ty: Type::Int, span }
    }
}

impl Scope<'_> {
    /// The value of an integer that depends neither on the input nor on a parameter.
    pub fn constant(&self, expr: &Expr) -> Option<i64> {
        match &expr.kind {
            ExprKind::Literal(Literal::Int(value)) => Some(*value),
            ExprKind::Local(id) => self.bindings[*id].constant,
            ExprKind::Binary(op, left, right) if expr.ty == Type::Int => {
                calculate(*op, self.constant(left)?, self.constant(right)?)
            }
            ExprKind::Call(index, _) => self.declarations.constants[*index],
            _ => None,
        }
    }

    pub fn not(&mut self, inner: Expr, span: Span) -> Option<Typed> {
        let Some(step) = rung(&inner.ty, &TRUTHS) else { return self.fail(mismatch(&inner, "`bool`")) };
        let ty = TRUTHS[step].clone();
        self.operate("not", &ty, span)?;
        Some((ExprKind::Not(Box::new(inner)), ty))
    }

    pub fn negate(&mut self, inner: &syntax::Expr, span: Span) -> Option<Typed> {
        let inner = self.expr(inner)?;
        match inner.kind {
            ExprKind::Literal(Literal::Int(value)) => {
                Some((ExprKind::Literal(Literal::Int(-value)), Type::Int))
            }
            _ if rung(&inner.ty, &NUMBERS).is_none() => self.fail(mismatch(&inner, "a number")),
            _ => self.combine(BinaryOp::Sub, Expr::integer(0, span), inner, span),
        }
    }

    pub fn binary(
        &mut self,
        op: BinaryOp,
        left: &syntax::Expr,
        right: &syntax::Expr,
        span: Span,
    ) -> Option<Typed> {
        let (left, right) = (self.expr(left), self.expr(right));
        self.combine(op, left?, right?, span)
    }

    fn combine(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Option<Typed> {
        let Some(ty) = self.result(op, &left.ty, &right.ty) else {
            return self.fail(misuse(op, &left, &right));
        };
        self.operate(op.symbol(), &ty, span)?;
        self.refuse_bad_constants(op, &left, &right, span)?;
        Some((ExprKind::Binary(op, Box::new(left), Box::new(right)), ty))
    }

    /// Notes the stage of an operator whose result has the type `ty`.
    fn operate(&mut self, symbol: &str, ty: &Type, span: Span) -> Option<()> {
        match ty {
            Type::Value => self.reach(Stage::Pure, span, || format!("`{symbol}` on a run-time value")),
            _ if ty.is_late() => self.reach(Stage::Emit, span, || format!("`{symbol}` on a late value")),
            _ => Some(()),
        }
    }

    fn result(&self, op: BinaryOp, left: &Type, right: &Type) -> Option<Type> {
        use BinaryOp::*;
        let (number, truth) = (later_rung(left, right, &NUMBERS), later_rung(left, right, &TRUTHS));
        let step = match op {
            And | Or => truth?,
            Eq | Ne if self.are_comparable(left, right) => 0,
            Eq | Ne => number.or(truth)?,
            Lt | Le | Gt | Ge
                if [Type::Lds, Type::Function].iter().any(|ty| left.fits(ty) && right.fits(ty)) =>
            {
                0
            }
            Lt | Le | Gt | Ge => number?,
            In => match right {
                Type::Map => (*left == Type::String).then_some(0)?,
                Type::List(item) => (**item == Type::Unit || self.are_comparable(left, item)).then_some(0)?,
                _ => return None,
            },
            Add if *left == Type::String && *right == Type::String => return Some(Type::String),
            _ => return Some(NUMBERS[number?].clone()),
        };
        Some(TRUTHS[step].clone())
    }

    /// Whether the two are the same is known when rules are matched. In a condition, values are the same
    /// if they are one value of the IR.
    fn are_comparable(&self, left: &Type, right: &Type) -> bool {
        let is_operand =
            |ty: &Type| matches!(ty.innermost().1, Type::Value | Type::Inst | Type::Lds | Type::Unit);
        match left.join(right) {
            Some(ty) if *ty.innermost().1 == Type::Value => {
                self.context.allows == Stage::Fact && is_operand(left) && is_operand(right)
            }
            joined => joined.is_some_and(|ty| !ty.is_late()),
        }
    }

    fn refuse_bad_constants(&mut self, op: BinaryOp, left: &Expr, right: &Expr, span: Span) -> Option<()> {
        use BinaryOp::*;
        let (fault, place, label) = match (op, self.constant(left), self.constant(right)) {
            (Div | Rem, _, Some(0)) => ("division by zero", right.span, "this is 0".to_owned()),
            (Shl | Shr, _, Some(bits)) if !(0..64).contains(&bits) => {
                ("overflow", right.span, format!("a shift by {bits} bits, not by 0 to 63"))
            }
            (Add | Sub | Mul | Div | Rem | Shl, Some(a), Some(b)) if calculate(op, a, b).is_none() => {
                ("overflow", span, format!("{a} {} {b} does not fit in 64 bits", op.symbol()))
            }
            _ => return Some(()),
        };
        self.fail(Problem::new(Code::Arithmetic, format!("{fault} in {}", self.owner())).at(place, label))
    }
}

fn misuse(op: BinaryOp, left: &Expr, right: &Expr) -> Problem {
    let problem =
        Problem::new(Code::Type, format!("`{}` cannot take `{}` and `{}`", op.symbol(), left.ty, right.ty))
            .at(left.span, format!("`{}`", left.ty))
            .at(right.span, format!("`{}`", right.ty));
    match (op, &left.ty, &right.ty) {
        (BinaryOp::Add | BinaryOp::Sub, Type::Lds | Type::Table, Type::Int | Type::Value) => {
            problem.advise("`offset(pointer, bytes)` moves a pointer")
        }
        (BinaryOp::BitAnd | BinaryOp::BitOr, Type::Bool, _) => {
            problem.advise("conditions are joined by `and` and `or`")
        }
        (_, Type::Lds, Type::Int) => problem.advise("did you mean the variable's `.size`?"),
        (_, Type::List(_), Type::Int) => problem.advise("`count(list)` gives the length of a list"),
        _ => problem,
    }
}
