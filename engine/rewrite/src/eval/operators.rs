//! Operators, at each of the three stages: now, once the layout is known, and at run time.

use super::{Eval, Evaluated, Val, fail};
use crate::graph::{Head, seed};
use lds_dsl::checked::{BinaryOp, Expr, Type};
use lds_dsl::source::Span;
use lds_model::ir::{Op, Predicate, Value};
use lds_model::types::TypeKind;
use lds_solver::{Late, LateId, LateOp};
use std::cmp::Ordering;

impl Eval<'_, '_> {
    pub(super) fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, whole: &Expr) -> Evaluated {
        let (left, span) = (self.expr(left)?, whole.span);
        if matches!((op, &left), (BinaryOp::And, Val::Bool(false)) | (BinaryOp::Or, Val::Bool(true))) {
            return Ok(left);
        }
        let right = self.expr(right)?;
        match (op, &left, &right) {
            (BinaryOp::In, Val::String(key), Val::Map(entries)) => {
                Ok(Val::Bool(entries.iter().any(|(known, _)| *known == **key)))
            }
            (BinaryOp::In, _, Val::List(list)) => {
                self.weigh(&right, span)?;
                Ok(Val::Bool(list.iter().any(|item| self.compare(&left, &item).is_eq())))
            }
            (BinaryOp::And | BinaryOp::Or, Val::Bool(_), _) => Ok(right),
            (BinaryOp::Add, Val::String(a), Val::String(b)) => {
                self.spend(a.len() + b.len(), span)?;
                Ok(format!("{a}{b}").as_str().into())
            }
            _ if whole.ty == Type::Bool => {
                self.weigh(&left, span)?;
                let order = self.compare(&left, &right) as i64;
                Ok(Val::Bool(late_op(op).apply(order, 0) == Some(1)))
            }
            _ => self.arithmetic(op, &left, &right, span),
        }
    }

    /// Computes at the earliest stage at which both operands are known.
    pub(super) fn arithmetic(&mut self, op: BinaryOp, left: &Val, right: &Val, span: Span) -> Evaluated {
        let is_truth = predicate(op).is_some() || matches!(op, BinaryOp::And | BinaryOp::Or);
        if let (&Val::Int(a), &Val::Int(b)) = (left, right) {
            return match late_op(op).apply(a, b) {
                Some(result) if is_truth => Ok(Val::Bool(result != 0)),
                Some(result) => Ok(Val::Int(result)),
                None if b == 0 => fail(span, format!("division by zero: it divides {a} by 0")),
                None => fail(span, format!("overflow: the result for {a} and {b} does not fit 64 bits")),
            };
        }
        if is_known_by_layout(left) && is_known_by_layout(right) {
            let late = Late::Binary(late_op(op), self.late(left, span)?, self.late(right, span)?);
            let late = self.state().late_id(late);
            return Ok(if is_truth { Val::LateBool(late) } else { Val::LateInt(late) });
        }
        let [a, b] = self.same_type(left, right, span)?;
        let ty = self.graph[a.class].data;
        let types = &mut self.graph.analysis.types;
        let (head, ty) = match (predicate(op), &types[ty].kind) {
            (Some(predicate), TypeKind::Int(_) | TypeKind::Pointer(_)) => {
                (Some(Head::Compare(predicate)), types.int(1))
            }
            (None, TypeKind::Int(_)) => (integer_op(op).map(Head::Pure), ty),
            (None, TypeKind::Float(_)) => (float_op(op).map(Head::Pure), ty),
            _ => (None, ty),
        };
        match head {
            Some(head) => Ok(Val::Term(self.node(head, ty, [a.class, b.class]))),
            None => fail(span, format!("this operator does not take values of type {}", types.text(ty))),
        }
    }

    pub(super) fn not(&mut self, operand: &Val, span: Span) -> Evaluated {
        match *operand {
            Val::Bool(value) => Ok(Val::Bool(!value)),
            _ => self.arithmetic(BinaryOp::Eq, operand, &Val::Int(0), span),
        }
    }

    pub(super) fn late(&mut self, value: &Val, span: Span) -> Evaluated<LateId> {
        match *value {
            Val::LateInt(late) | Val::LateBool(late) => Ok(late),
            Val::Int(value) => Ok(self.state().late_id(Late::Int(value))),
            Val::Bool(value) => Ok(self.state().late_id(Late::Int(value.into()))),
            _ => self.unexpected(value, "an integer", span),
        }
    }

    /// Orders two values that are known now. Run-time values are equal if the graph says so.
    pub(super) fn compare(&mut self, left: &Val, right: &Val) -> Ordering {
        match (left, right) {
            (Val::List(a), Val::List(b)) if a != b => a.iter().cmp(b.iter()),
            (&Val::Term(term), &Val::Int(value)) | (&Val::Int(value), &Val::Term(term)) => {
                if crate::graph::search::is_integer(self.graph, term.class, value) {
                    Ordering::Equal
                } else {
                    Ordering::Less
                }
            }
            (Val::Term(_), _) | (_, Val::Term(_)) => {
                let [a, b] = [left, right].map(|value| match *value {
                    Val::Term(term) => Some(term.class),
                    Val::Inst(inst) => Some(seed::value_class(self.graph, Value::Inst(inst))),
                    Val::Object(object) => Some(seed::value_class(self.graph, object.pointer())),
                    Val::Variable(variable) => Some(seed::variable_class(self.graph, variable)),
                    _ => None,
                });
                a.map(|class| self.graph.find(class)).cmp(&b.map(|class| self.graph.find(class)))
            }
            _ => left.cmp(right),
        }
    }
}

pub(super) fn is_known_by_layout(value: &Val) -> bool {
    matches!(value, Val::Int(_) | Val::Bool(_) | Val::LateInt(_) | Val::LateBool(_))
}

fn late_op(op: BinaryOp) -> LateOp {
    match op {
        BinaryOp::Add => LateOp::Add,
        BinaryOp::Sub => LateOp::Sub,
        BinaryOp::Mul => LateOp::Mul,
        BinaryOp::Div => LateOp::Div,
        BinaryOp::Rem => LateOp::Rem,
        BinaryOp::Shl => LateOp::Shl,
        BinaryOp::Shr => LateOp::Shr,
        BinaryOp::BitAnd | BinaryOp::And => LateOp::And,
        BinaryOp::BitOr | BinaryOp::Or => LateOp::Or,
        BinaryOp::BitXor => LateOp::Xor,
        BinaryOp::Eq | BinaryOp::In => LateOp::Eq,
        BinaryOp::Ne => LateOp::Ne,
        BinaryOp::Lt => LateOp::Lt,
        BinaryOp::Le => LateOp::Le,
        BinaryOp::Gt => LateOp::Gt,
        BinaryOp::Ge => LateOp::Ge,
    }
}

/// Run-time integers are unsigned, as addresses, sizes and ids are.
fn predicate(op: BinaryOp) -> Option<Predicate> {
    Some(match op {
        BinaryOp::Eq => Predicate::Eq,
        BinaryOp::Ne => Predicate::Ne,
        BinaryOp::Lt => Predicate::Ult,
        BinaryOp::Le => Predicate::Ule,
        BinaryOp::Gt => Predicate::Ugt,
        BinaryOp::Ge => Predicate::Uge,
        _ => return None,
    })
}

fn integer_op(op: BinaryOp) -> Option<Op> {
    Some(match op {
        BinaryOp::Add => Op::Add,
        BinaryOp::Sub => Op::Sub,
        BinaryOp::Mul => Op::Mul,
        BinaryOp::Div => Op::UDiv,
        BinaryOp::Rem => Op::URem,
        BinaryOp::Shl => Op::Shl,
        BinaryOp::Shr => Op::LShr,
        BinaryOp::BitAnd | BinaryOp::And => Op::And,
        BinaryOp::BitOr | BinaryOp::Or => Op::Or,
        BinaryOp::BitXor => Op::Xor,
        _ => return None,
    })
}

fn float_op(op: BinaryOp) -> Option<Op> {
    Some(match op {
        BinaryOp::Add => Op::FAdd,
        BinaryOp::Sub => Op::FSub,
        BinaryOp::Mul => Op::FMul,
        BinaryOp::Div => Op::FDiv,
        _ => return None,
    })
}
