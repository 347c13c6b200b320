//! The built-ins on lists, maps, numbers and strings.

use super::operators::is_known_by_layout;
use super::{Eval, Evaluated, List, Val, fail};
use itertools::Itertools;
use lds_dsl::builtins::Builtin;
use lds_dsl::checked::BinaryOp;
use lds_dsl::source::Span;
use lds_solver::{Late, LateId, LateOp};
use std::collections::BTreeSet;

/// The longest list that `range` makes.
const MAX_RANGE: u64 = 1 << 20;

impl Eval<'_, '_> {
    pub(super) fn collection(
        &mut self,
        builtin: Builtin,
        arguments: &[Val],
        span: Span,
    ) -> Evaluated<Option<Val>> {
        use Builtin::*;
        match (builtin, arguments) {
            (Count | First, _) => {}
            (Flatten, [Val::List(lists)]) => self.spend(lists.len(), span)?,
            _ => arguments.iter().try_for_each(|argument| self.weigh(argument, span))?,
        }
        Ok(Some(match (builtin, arguments) {
            (Count, [Val::List(list)]) => (list.len() as u64).into(),
            (First, [Val::List(list)]) => {
                return list
                    .iter()
                    .next()
                    .map_or_else(|| fail(span, "the list is empty"), |item| Ok(Some(item)));
            }
            (Flatten, [Val::List(lists)]) => {
                let mut items = Vec::new();
                for list in lists.iter() {
                    if let Val::List(list) = list {
                        self.spend(list.len(), span)?;
                        items.extend(list.iter());
                    }
                }
                items.into_iter().collect()
            }
            (Distinct, [Val::List(list)]) => list.iter().sorted().dedup().collect(),
            (Intersection | Without, [Val::List(list), Val::List(other)]) => {
                let other: BTreeSet<Val> = other.iter().collect();
                list.iter().filter(|item| other.contains(item) == (builtin == Intersection)).collect()
            }
            (Range, &[Val::Int(from), Val::Int(to)]) if from < to && to.abs_diff(from) > MAX_RANGE => {
                return fail(span, format!("a range may have at most {MAX_RANGE} items"));
            }
            (Range, &[Val::Int(from), Val::Int(to)]) => {
                self.spend((from..to).count(), span)?;
                (from..to).map(Val::Int).collect()
            }
            (CountDistinct, [Val::List(list)]) => {
                let late = Late::Distinct(self.late_items(list, span)?);
                Val::LateInt(self.state().late_id(late))
            }
            (SumLate, [Val::List(list)])
                if !list.is_empty() && list.iter().all(|item| is_known_by_layout(&item)) =>
            {
                self.fold(LateOp::Add, list, span)?
            }
            (Sum | SumLate | SumValues, [Val::List(list)]) => {
                let mut items = list.iter();
                let first = items.next().unwrap_or(Val::Int(0));
                items.try_fold(first, |sum, item| self.arithmetic(BinaryOp::Add, &sum, &item, span))?
            }
            (MaxLate, [Val::List(list)]) if !list.is_empty() => self.fold(LateOp::Max, list, span)?,
            (MinLate, [Val::List(list)]) if !list.is_empty() => self.fold(LateOp::Min, list, span)?,
            (Max | MaxLate, [Val::List(list)]) => list.iter().max().unwrap_or(Val::Int(0)),
            (Min | MinLate, [Val::List(list)]) => list.iter().min().unwrap_or(Val::Int(0)),
            (Gcd, &[Val::Int(a), Val::Int(b)]) => gcd(a.unsigned_abs(), b.unsigned_abs()).into(),
            (Log2, &[Val::Int(number @ 1..)]) => Val::Int(number.ilog2().into()),
            (Log2, [other]) => return self.unexpected(other, "a positive number", span),
            (Keys, [Val::Map(entries)]) => entries.iter().map(|(key, _)| key.as_str().into()).collect(),
            (Glob, [Val::String(text), Val::String(pattern)]) => Val::Bool(crate::names::glob(text, pattern)),
            _ => return Ok(None),
        }))
    }

    pub(super) fn late_items(&mut self, list: &List, span: Span) -> Evaluated<Vec<LateId>> {
        list.iter().map(|item| self.late(&item, span)).collect()
    }

    fn fold(&mut self, op: LateOp, list: &List, span: Span) -> Evaluated {
        let late = Late::Fold(op, self.late_items(list, span)?);
        Ok(Val::LateInt(self.state().late_id(late)))
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
