//! Evaluates the conditions and the right side of an `equal` as the engine does, but on numbers.

use super::left::{Given, fits};
use super::machine::{Ty, Word, signed};
use crate::check::calculate;
use crate::checked::{BinaryOp, Expr, ExprKind, Generator, Literal, RuleSet, Type};
use crate::source::Span;
use std::rc::Rc;

/// The most steps of one trial.
const MAX_STEPS: usize = 100_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Val {
    Int(i64),
    Bool(bool),
    String(Rc<str>),
    Map(Rc<[(String, i64)]>),
    List(Rc<[Val]>),
    Type(Ty),
    /// A run-time value, and the input that it is, if any.
    Word(Word, Option<usize>),
}

/// Why there is no value.
#[derive(Clone, Copy, Debug)]
pub enum Stop {
    /// The engine would fail here, and so leave the equality out.
    Inapplicable,
    /// What cannot be worked out here, and the reason.
    Unknown(Span, &'static str),
}

pub type Evaluated<T = Val> = Result<T, Stop>;

pub fn needs_module(span: Span) -> Stop {
    Stop::Unknown(span, "this is known only with a module")
}

/// The state of one trial.
pub struct Eval<'a> {
    pub rules: &'a RuleSet,
    pub given: &'a [Given],
    pub locals: Vec<Val>,
    pub steps: usize,
    /// The numbers that were compared and differed, from which the search learns what to try next.
    pub compared: Vec<(i128, i128)>,
    /// More than the types of the inputs may have decided the course so far.
    pub saw_values: bool,
}

impl From<&Literal> for Val {
    fn from(literal: &Literal) -> Val {
        match literal {
            &Literal::Int(value) => Val::Int(value),
            &Literal::Bool(value) => Val::Bool(value),
            Literal::String(text) => Val::String(text.as_str().into()),
            Literal::List(items) => Val::List(items.iter().map(Val::from).collect()),
            Literal::Map(entries) => Val::Map(entries.as_slice().into()),
        }
    }
}

impl Eval<'_> {
    pub fn spend(&mut self, steps: usize, span: Span) -> Evaluated<()> {
        self.steps = self.steps.saturating_add(steps).min(MAX_STEPS);
        if self.steps < MAX_STEPS { Ok(()) } else { Err(Stop::Unknown(span, "this takes too many steps")) }
    }

    pub fn holds(&mut self, condition: &Expr) -> Evaluated<bool> {
        Ok(self.expr(condition)? == Val::Bool(true))
    }

    pub fn expr(&mut self, expr: &Expr) -> Evaluated {
        let span = expr.span;
        self.spend(1, span)?;
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal, span),
            &ExprKind::Parameter(index) => self.literal(&self.rules.parameters[index].value, span),
            &ExprKind::Scalar(scalar) => Ok(Val::Type(scalar.into())),
            &ExprKind::Local(local) => {
                self.saw_values |= expr.ty == Type::Int;
                Ok(self.locals[local].clone())
            }
            ExprKind::Builtin(builtin, arguments) => {
                let arguments = self.exprs(arguments)?;
                self.builtin(*builtin, &arguments, span)
            }
            ExprKind::Call(index, arguments) => self.call(*index, arguments, span),
            ExprKind::Not(operand) => match self.expr(operand)? {
                Val::Bool(value) => Ok(Val::Bool(!value)),
                other => self.arithmetic(BinaryOp::Eq, &other, &Val::Int(0), span),
            },
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, expr),
            ExprKind::If(condition, then, otherwise) => {
                let branch = if self.holds(condition)? { then } else { otherwise };
                self.expr(branch)
            }
            ExprKind::List(items) => Ok(Val::List(self.exprs(items)?.into())),
            ExprKind::Comprehension(generator, item) => {
                let mut items = Vec::new();
                for source in self.list(&generator.list)?.iter() {
                    if self.admits(generator, source)? {
                        items.push(self.expr(item)?);
                    }
                }
                Ok(Val::List(items.into()))
            }
            ExprKind::Any(generator, condition) => self.quantify(generator, condition, true),
            ExprKind::All(generator, condition) => self.quantify(generator, condition, false),
            ExprKind::Index(base, index) => match (self.expr(base)?, self.expr(index)?) {
                (Val::List(list), Val::Int(at)) => {
                    usize::try_from(at).ok().and_then(|at| list.get(at)).cloned().ok_or(Stop::Inapplicable)
                }
                (Val::Map(entries), Val::String(key)) => {
                    let entry = entries.iter().find(|entry| *entry.0 == *key);
                    entry.map(|entry| Val::Int(entry.1)).ok_or(Stop::Inapplicable)
                }
                _ => Err(needs_module(span)),
            },
            ExprKind::ArrayType(..) => Err(Stop::Unknown(span, "arrays are not tried")),
            ExprKind::NewLds { .. } | ExprKind::NewConst(_) | ExprKind::Place { .. } => {
                Err(needs_module(span))
            }
        }
    }

    fn literal(&mut self, literal: &Literal, span: Span) -> Evaluated {
        match literal {
            Literal::List(items) => self.spend(items.len(), span)?,
            Literal::Map(entries) => self.spend(entries.len(), span)?,
            Literal::String(text) => self.spend(text.len(), span)?,
            Literal::Int(_) | Literal::Bool(_) => {}
        }
        Ok(literal.into())
    }

    fn exprs(&mut self, exprs: &[Expr]) -> Evaluated<Vec<Val>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn list(&mut self, expr: &Expr) -> Evaluated<Rc<[Val]>> {
        let Val::List(list) = self.expr(expr)? else { return Err(Stop::Inapplicable) };
        Ok(list)
    }

    fn call(&mut self, index: usize, arguments: &[Expr], span: Span) -> Evaluated {
        let definition = &self.rules.definitions[index];
        let result = definition.result.as_ref().ok_or(needs_module(span))?;
        let mut locals = self.exprs(arguments)?;
        locals.resize(definition.locals.len(), Val::Int(0));
        let outer = std::mem::replace(&mut self.locals, locals);
        let result = self.expr(result);
        self.locals = outer;
        // The definition may be a shipped one, so the call is what the user can be shown.
        result.map_err(|stop| if let Stop::Unknown(_, why) = stop { Stop::Unknown(span, why) } else { stop })
    }

    fn admits(&mut self, generator: &Generator, item: &Val) -> Evaluated<bool> {
        self.locals[generator.local] = item.clone();
        generator.filter.as_ref().map_or(Ok(true), |filter| self.holds(filter))
    }

    fn quantify(&mut self, generator: &Generator, condition: &Expr, stop_at: bool) -> Evaluated {
        for item in self.list(&generator.list)?.iter() {
            if self.admits(generator, item)? && self.holds(condition)? == stop_at {
                return Ok(Val::Bool(stop_at));
            }
        }
        Ok(Val::Bool(!stop_at))
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, whole: &Expr) -> Evaluated {
        let (left, span) = (self.expr(left)?, whole.span);
        if matches!((op, &left), (BinaryOp::And, Val::Bool(false)) | (BinaryOp::Or, Val::Bool(true))) {
            return Ok(left);
        }
        let right = self.expr(right)?;
        match (op, &left, &right) {
            (BinaryOp::In, Val::String(key), Val::Map(entries)) => {
                Ok(Val::Bool(entries.iter().any(|entry| *entry.0 == **key)))
            }
            (BinaryOp::In, _, Val::List(list)) => self.contains(list, &left, span).map(Val::Bool),
            (BinaryOp::And | BinaryOp::Or, Val::Bool(_), _) => Ok(right),
            (BinaryOp::Add, Val::String(a), Val::String(b)) => {
                self.spend(a.len() + b.len(), span)?;
                Ok(Val::String(format!("{a}{b}").into()))
            }
            (_, Val::Int(_), Val::Int(_)) => self.arithmetic(op, &left, &right, span),
            (BinaryOp::Eq | BinaryOp::Ne, ..) if whole.ty == Type::Bool => {
                Ok(Val::Bool(self.is_same(&left, &right, span)? == (op == BinaryOp::Eq)))
            }
            _ if whole.ty == Type::Bool => Err(needs_module(span)),
            _ => self.arithmetic(op, &left, &right, span),
        }
    }

    pub fn arithmetic(&mut self, op: BinaryOp, left: &Val, right: &Val, span: Span) -> Evaluated {
        let (&Val::Int(a), &Val::Int(b)) = (left, right) else { return self.operate(op, left, right, span) };
        match self.compare(op, a.into(), b.into()) {
            Some(truth) => Ok(Val::Bool(truth)),
            None => calculate(op, a, b).map(Val::Int).ok_or(Stop::Inapplicable),
        }
    }

    /// `None` if `op` is no comparison.
    pub fn compare(&mut self, op: BinaryOp, a: i128, b: i128) -> Option<bool> {
        let truth = match op {
            BinaryOp::Eq => a == b,
            BinaryOp::Ne => a != b,
            BinaryOp::Lt => a < b,
            BinaryOp::Le => a <= b,
            BinaryOp::Gt => a > b,
            BinaryOp::Ge => a >= b,
            _ => return None,
        };
        self.compared.extend((a != b).then_some((a, b)));
        Some(truth)
    }

    pub fn contains(&mut self, list: &[Val], wanted: &Val, span: Span) -> Evaluated<bool> {
        for item in list {
            if self.is_same(wanted, item, span)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Two run-time values are the same if they are one value of the IR, not if their bits agree.
    fn is_same(&mut self, left: &Val, right: &Val, span: Span) -> Evaluated<bool> {
        self.spend(1, span)?;
        self.saw_values |= matches!(left, Val::Word(..)) || matches!(right, Val::Word(..));
        match (left, right) {
            (&Val::Int(a), &Val::Int(b)) => Ok(self.compare(BinaryOp::Eq, a.into(), b.into()) == Some(true)),
            (Val::List(a), Val::List(b)) if a.len() == b.len() => {
                a.iter().zip(b.iter()).try_fold(true, |same, (a, b)| Ok(same && self.is_same(a, b, span)?))
            }
            (&Val::Word(x, Some(a)), &Val::Word(y, Some(b))) => {
                let (a, b) = (self.given[a], self.given[b]);
                Ok(a.identity == b.identity || a.is_constant && b.is_constant && x == y)
            }
            (&Val::Word(word, Some(input)), &Val::Int(value))
            | (&Val::Int(value), &Val::Word(word, Some(input))) => {
                let (given, width) = (self.given[input], word.ty.bits());
                let is_equal = signed(given.bits, width) == signed(value as u128, width);
                Ok(given.is_constant && fits(value, width) && is_equal)
            }
            (Val::Word(..), _) | (_, Val::Word(..)) => Err(needs_module(span)),
            _ => Ok(left == right),
        }
    }
}
