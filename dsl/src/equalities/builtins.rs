//! The built-ins that can be evaluated without a module.

use super::eval::{Eval, Evaluated, Stop, Val, needs_module};
use super::machine::{Op, Ty, Word};
use super::terms::{cast, offset, resize, select, word};
use crate::builtins::Builtin::{self, *};
use crate::checked::BinaryOp;
use crate::source::Span;
use wildmatch::WildMatchPattern;

impl Eval<'_> {
    pub fn builtin(&mut self, builtin: Builtin, arguments: &[Val], span: Span) -> Evaluated {
        let computed = |word| Val::Word(word, None);
        self.saw_values |=
            matches!(builtin, Constant | VariableSize | VariableAlign | ValueOnes | ValueMax | ValueDepth);
        Ok(match (builtin, arguments) {
            (Offset, [pointer, bytes]) => computed(offset(pointer, bytes, span)?),
            (Zext, [value, Val::Type(ty)]) => computed(resize(Op::ZExt, word(value, None)?, *ty, span)?),
            (Sext, [value, Val::Type(ty)]) => computed(resize(Op::SExt, word(value, None)?, *ty, span)?),
            (Trunc, [value, Val::Type(ty)]) => computed(resize(Op::Trunc, word(value, None)?, *ty, span)?),
            (Cast, [value, Val::Type(ty)]) => computed(cast(value, *ty, span)?),
            (Select, [condition, a, b]) => computed(select(condition, a, b, span)?),
            (ValueType, [value]) => Val::Type(word(value, None)?.ty),
            (Constant, [Val::Int(_) | Val::Bool(_)]) => Val::Bool(true),
            (Constant, &[Val::Word(_, Some(input))]) => Val::Bool(self.given[input].is_constant),
            // The tightest answer lets the conditions hold most often.
            (ValueOnes | ValueMax, [value]) => match word(value, None)? {
                Word { ty: Ty::Int(..=64), bits: Ok(bits) } if builtin == ValueOnes => Val::Int(bits as i64),
                Word { ty: Ty::Int(..=63), bits: Ok(bits) } => Val::Int(bits as i64),
                _ => Val::Int(if builtin == ValueOnes { -1 } else { i64::MAX }),
            },
            (ValueDepth, [Val::Int(_)]) => Val::Int(-1),
            (ValueDepth, &[Val::Word(_, Some(input))]) if self.given[input].is_constant => Val::Int(-1),
            // Any depth can come with any value.
            (ValueDepth, [value]) => Val::Int(word(value, None)?.bits.map_or(0, |bits| bits % 3) as i64),
            (Emitting, []) => Val::Bool(true),
            (Log2, &[Val::Int(number)]) => Val::Int(number.checked_ilog2().ok_or(Stop::Inapplicable)?.into()),
            (VariableSize, &[Val::Word(_, Some(input))]) => Val::Int(self.given[input].size),
            (VariableAlign, &[Val::Word(_, Some(input))]) => Val::Int(self.given[input].align),
            (Range, &[Val::Int(from), Val::Int(to)]) => {
                self.spend((from..to).size_hint().0, span)?;
                Val::List((from..to).map(Val::Int).collect())
            }
            (Gcd, &[Val::Int(a), Val::Int(b)]) => {
                Val::Int(gcd(a.unsigned_abs(), b.unsigned_abs()).try_into().unwrap_or(i64::MAX))
            }
            (Keys, [Val::Map(entries)]) => {
                Val::List(entries.iter().map(|entry| Val::String(entry.0.as_str().into())).collect())
            }
            (Glob, [Val::String(text), Val::String(pattern)]) => {
                Val::Bool(WildMatchPattern::<'*', '\0'>::new(pattern).matches(text))
            }
            (_, &[Val::Type(ty)]) => of_type(builtin, ty).ok_or(needs_module(span))?,
            (_, [Val::List(list), rest @ ..]) => self.of_list(builtin, list, rest, span)?,
            _ => return Err(needs_module(span)),
        })
    }

    fn of_list(&mut self, builtin: Builtin, list: &[Val], rest: &[Val], span: Span) -> Evaluated {
        self.spend(list.len(), span)?;
        let numbers =
            || list.iter().filter_map(|item| if let &Val::Int(number) = item { Some(number) } else { None });
        let mut items = Vec::new();
        match (builtin, rest) {
            (Count, _) => return Ok(Val::Int(list.len() as i64)),
            (First, _) => return list.first().cloned().ok_or(Stop::Inapplicable),
            (Max, _) => return Ok(Val::Int(numbers().max().unwrap_or(0))),
            (Min, _) => return Ok(Val::Int(numbers().min().unwrap_or(0))),
            (Sum | SumValues, _) => {
                let Some((first, others)) = list.split_first() else { return Ok(Val::Int(0)) };
                return others
                    .iter()
                    .try_fold(first.clone(), |sum, item| self.arithmetic(BinaryOp::Add, &sum, item, span));
            }
            (Flatten, _) => {
                for inner in list {
                    let Val::List(inner) = inner else { return Err(Stop::Inapplicable) };
                    self.spend(inner.len(), span)?;
                    items.extend_from_slice(inner);
                }
            }
            // Anything but numbers and text is sorted in the module's order.
            (Distinct, _) if list.iter().all(|item| matches!(item, Val::Int(_) | Val::String(_))) => {
                items.extend_from_slice(list);
                items.sort_by_key(|item| match item {
                    Val::String(text) => (0, Some(text.clone())),
                    &Val::Int(number) => (number, None),
                    _ => (0, None),
                });
                items.dedup();
            }
            (Intersection | Without, [Val::List(other)]) => {
                for item in list {
                    if self.contains(other, item, span)? == (builtin == Intersection) {
                        items.push(item.clone());
                    }
                }
            }
            _ => return Err(needs_module(span)),
        }
        Ok(Val::List(items.into()))
    }
}

fn of_type(builtin: Builtin, ty: Ty) -> Option<Val> {
    let size = if ty == Ty::Void { 0 } else { ty.bits().div_ceil(8).next_power_of_two().into() };
    let (length, element) = ty.integers().map_or((1, ty), |(lanes, width)| (lanes, Ty::Int(width)));
    let kind = match ty {
        Ty::Void => "void",
        Ty::Int(_) => "int",
        Ty::Float(_) => "float",
        Ty::Pointer(_) => "pointer",
        Ty::Vector { .. } => "vector",
    };
    Some(match builtin {
        TypeSize => Val::Int(size),
        TypeAlign => Val::Int(size.clamp(1, 8)),
        TypeKind => Val::String(kind.into()),
        TypeElement => Val::Type(element),
        TypeLength => Val::Int(length.into()),
        _ => return None,
    })
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
