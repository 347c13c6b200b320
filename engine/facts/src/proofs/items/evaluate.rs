//! The form of a term, from those of its inputs.

use super::form::{Form, OFFSET_BITS, Symbol, UNSURE, gcd};
use super::group::{Group, Items};
use crate::Facts;
use crate::address::known::Known;
use crate::integers::mask;
use crate::program::arithmetic::{compute, lane, lanes_below, signed, work_item_id};
use crate::program::memory::{field, tabled};
use crate::program::{Base, Expr, Kind, Program, Pure};
use itertools::Itertools;
use lds_model::FunctionId;
use lds_model::ir::{Op, Predicate};
use lds_model::types::space;
use rustc_hash::FxHashMap;

/// A longer sum becomes one symbol.
const MAX_PARTS: usize = 16;

pub(super) struct Evaluator<'f, 'm> {
    facts: &'f Facts<'m>,
    program: &'f Program,
    kernel: FunctionId,
    group: Group,
    symbols: u32,
    /// The unknown results of operations on fixed inputs.
    fixed: FxHashMap<(Kind, u32, Vec<Form>), Form>,
}

/// The width of a term's form.
pub(super) fn width(expr: &Expr) -> u32 {
    if expr.is_pointer { OFFSET_BITS } else { expr.bits }
}

impl<'f, 'm> Evaluator<'f, 'm> {
    pub fn new(facts: &'f Facts<'m>, kernel: FunctionId, group: Group) -> Self {
        Self { facts, program: facts.program(kernel), kernel, group, symbols: 0, fixed: FxHashMap::default() }
    }

    pub fn symbol(&mut self, max: u64, is_fixed: bool) -> Symbol {
        self.symbols += 1;
        Symbol { id: self.symbols, max, is_fixed }
    }

    /// A new unknown value of which `known` holds.
    fn unknown(&mut self, known: Known, bits: u32, is_fixed: bool) -> Form {
        let steady = (known.zeros | known.ones).trailing_ones().min(63);
        let symbol = self.symbol(known.max.saturating_sub(known.ones) >> steady, is_fixed);
        Form::constant(known.ones, bits).plus(&Form::multiple(symbol, 1 << steady, bits))
    }

    /// Any value that `expr` can have anywhere.
    pub fn anything(&mut self, expr: &Expr) -> Form {
        let bits = width(expr);
        let known = expr.node.filter(|_| bits > 1).map(|node| self.facts.solve((node, bits)));
        self.unknown(known.unwrap_or(Known::unknown(bits)), bits, false)
    }

    pub fn evaluate(&mut self, expr: &Expr, inputs: &[&Form], active: Items) -> Form {
        let (bits, exprs) = (width(expr), &self.program.exprs);
        let has_pointers = expr.is_pointer || expr.inputs.iter().any(|&input| exprs[input].is_pointer);
        let mut values = Vec::new();
        if !has_pointers && inputs.iter().all(|input| input.is_exact()) {
            let lanes = inputs.iter().map(|input| &*input.lanes).collect_vec();
            if compute(self.program, expr, &lanes, &mut values).is_some() {
                return Form::of_lanes(values, bits, active);
            }
        }
        let is_named = |(&id, input): (&usize, &&Form)| !exprs[id].is_pointer || input.base.is_some();
        let is_fixed = expr.inputs.iter().zip(inputs).all(|pair| pair.1.is_fixed() && is_named(pair))
            && match expr.kind {
                Kind::Load { space, .. } => space == space::CONSTANT,
                Kind::WorkItemId(_) | Kind::LanesBelow(_) | Kind::Float(_) | Kind::Opaque { .. } => false,
                _ => true,
            };
        let is_fixed = is_fixed && !expr.is_pointer;
        match self.structured(expr, inputs, active, is_fixed).filter(|form| form.parts.len() <= MAX_PARTS) {
            Some(form) if form.is_fixed() || !is_fixed => form,
            _ if expr.is_pointer => self.anything(expr),
            _ if !is_fixed => self.unknown(self.bounds(expr, inputs, active), bits, false),
            _ => {
                let key = (expr.kind.clone(), bits, inputs.iter().copied().cloned().collect());
                if !self.fixed.contains_key(&key) {
                    let form = self.unknown(self.bounds(expr, inputs, active), bits, true);
                    self.fixed.insert(key.clone(), form);
                }
                self.fixed[&key].clone()
            }
        }
    }

    fn each(&self, bits: u32, active: Items, value: impl Fn(usize) -> u64) -> Form {
        Form::of_lanes((0..self.group.len()).map(value).collect(), bits, active)
    }

    /// A form that keeps what is known of each work-item, where there is one.
    fn structured(&mut self, expr: &Expr, inputs: &[&Form], active: Items, is_fixed: bool) -> Option<Form> {
        let (bits, group, exprs) = (width(expr), self.group, &self.program.exprs);
        let takes_pointer = expr.inputs.first().is_some_and(|&input| exprs[input].is_pointer);
        let wave = group.wave_size.filter(|_| group.is_numbered);
        Some(match (&expr.kind, inputs) {
            (&Kind::Constant(value), _) if !expr.is_pointer => Form::constant(value, bits),
            (&Kind::Start(base), _) => Form { base: Some(base), ..Form::constant(0, bits) },
            (&Kind::WorkItemId(axis), _) => {
                let shape = group.shape?;
                self.each(bits, active, |item| work_item_id(shape, axis, item as u32))
            }
            (Kind::WaveSize, _) => Form::constant(group.wave_size? as u64, bits),
            (&Kind::LanesBelow(first), [half, start]) if let Some(half) = half.as_constant() => {
                let wave = wave?;
                self.each(bits, active, |item| lanes_below(half, first, item % wave)).plus(start)
            }
            (Kind::FirstLane, &[input]) if input.is_fixed() => input.clone(),
            (Kind::FirstLane, &[input]) if input.is_exact() && !expr.is_pointer && group.is_numbered => {
                let is_alike = |(a, b)| a ^ b >= wave.unwrap_or(64) || input.lanes[a] == input.lanes[b];
                active.iter().tuple_windows().all(is_alike).then(|| input.clone())?
            }
            (&Kind::Load { offset, .. }, [pointer]) if !expr.is_pointer => {
                let (module, base) = (self.facts.module, pointer.base?);
                let at = pointer.as_constant()? + offset;
                let value = match field(module, base, at, bits) {
                    Some(field) => field.of_shape(group.shape?)?,
                    None => tabled(module, base, at, bits)?,
                };
                Form::constant(value, bits)
            }
            (Kind::Offset(offset, strides), [base, indices @ ..]) => {
                let mut sum = base.plus(&Form::constant(*offset as u64, bits));
                for (index, &stride) in indices.iter().zip(strides) {
                    sum = sum.plus(&cast(index, bits, true, active)?.times(stride as u64));
                }
                sum
            }
            (&Kind::Cast { signed }, [input]) if !takes_pointer && !expr.is_pointer => {
                cast(input, bits, signed, active)?
            }
            (&Kind::Compare(predicate), [a, b]) => {
                let is_lds =
                    matches!(a.base, Some(Base::Object(it)) if self.facts.space_of(it) == space::LDS);
                (!takes_pointer || is_lds && a.base == b.base).then_some(())?;
                let truth = comparison(predicate, a, b, takes_pointer);
                let len = a.lanes.len().max(b.lanes.len());
                Form::of_lanes((0..len).map(truth).collect(), 1, active)
            }
            (Kind::Select, &[condition, yes, no]) => {
                let side = |other| active.iter().filter(|&item| condition.truth(item) != other).collect();
                let sides =
                    [(side(0), yes), (side(1), no)].into_iter().filter(|it: &(Items, _)| !it.0.is_empty());
                let sides = sides.collect_vec();
                (sides.len() == 1 || !is_fixed).then(|| self.merge(expr, &sides))?
            }
            (&Kind::Binary(op), [a, b]) if bits == 1 => {
                let len = a.lanes.len().max(b.lanes.len());
                Form::of_lanes(
                    (0..len).map(|item| logic(op, a.truth(item), b.truth(item))).collect(),
                    1,
                    active,
                )
            }
            (Kind::DisjointOr, [a, b]) if bits > 1 => a.plus(b),
            (&Kind::Binary(op), [a, b]) => linear(op, a, b, active)?,
            _ => return None,
        })
    }

    /// What is known of a result that has no better form.
    fn bounds(&self, expr: &Expr, inputs: &[&Form], active: Items) -> Known {
        let (bits, known) = (expr.bits, |at: usize| inputs[at].known(active));
        let is_natural = || known(0).max.max(known(1).max) <= mask(bits) >> 1;
        let takes_pointer = expr.inputs.iter().any(|&input| self.program.exprs[input].is_pointer);
        match expr.kind {
            _ if takes_pointer => Known::unknown(bits),
            Kind::WorkItemId(axis) => {
                Known::between(0, u64::from(self.facts.group_bounds(self.kernel)[axis]) - 1)
            }
            Kind::Binary(op) => Known::apply(op, known(0), known(1), bits),
            Kind::Cast { signed: true } => known(0).sign_extend(inputs[0].bits, bits),
            Kind::Cast { signed: false } | Kind::FirstLane => known(0).truncate(bits),
            Kind::Select => known(1).join(known(2)),
            Kind::Pure(Pure::Minimum { signed }) if !signed || is_natural() => {
                known(0).join(known(1)).meet(Known::between(0, known(0).max.min(known(1).max)))
            }
            Kind::Pure(Pure::Minimum { .. } | Pure::Maximum { .. }) => known(0).join(known(1)),
            _ => Known::unknown(bits),
        }
    }

    /// The form of `expr`, which is each of `sides` for some work-items. A work-item may be on several.
    pub fn merge(&mut self, expr: &Expr, sides: &[(Items, &Form)]) -> Form {
        let Some(&(_, first)) = sides.first() else { return self.anything(expr) };
        if sides.iter().all(|side| side.1 == first) {
            return first.clone();
        }
        let (bits, active) = (first.bits, sides.iter().fold(Items::default(), |all, side| all.with(side.0)));
        let base = first.base.filter(|_| sides.iter().all(|side| side.1.base == first.base));
        if bits > 1 && sides.iter().any(|side| side.1.parts != first.parts || side.1.is_low != first.is_low) {
            let known = sides.iter().map(|&(items, form)| form.known(items)).reduce(Known::join);
            return Form { base, ..self.unknown(known.unwrap_or(Known::unknown(bits)), bits, false) };
        }
        // Each work-item has its first number, and a new symbol stands for the distance to its others.
        let (mut lanes, mut low, mut high, mut stride) = (vec![None; self.group.len()], 0i64, 0i64, 0);
        for (item, form) in sides.iter().flat_map(|&(items, form)| items.iter().map(move |item| (item, form)))
        {
            let value = if bits == 1 { form.truth(item) } else { lane(&form.lanes, item) };
            let old = lanes[item].get_or_insert(value);
            if bits == 1 {
                *old = if *old == value { value } else { UNSURE };
            } else {
                let distance = signed(value.wrapping_sub(*old), bits);
                (low, high, stride) =
                    (low.min(distance), high.max(distance), gcd(distance.unsigned_abs(), stride));
            }
        }
        let merged =
            Form::of_lanes(lanes.into_iter().map(|value| value.unwrap_or(0)).collect(), bits, active);
        if bits == 1 {
            return merged;
        }
        let symbol = self.symbol(high.abs_diff(low).checked_div(stride).unwrap_or(0), false);
        let merged = Form { base, lanes: merged.lanes, ..first.clone() };
        merged.plus(&Form::constant(low as u64, bits).plus(&Form::multiple(symbol, stride, bits)))
    }
}

/// An integer at another width.
pub(super) fn cast(form: &Form, bits: u32, is_signed: bool, active: Items) -> Option<Form> {
    match bits {
        1 if form.bits > 1 && !form.is_exact() => None,
        _ if bits == form.bits => Some(form.clone()),
        _ if bits < form.bits => Some(form.mapped(bits, |value| value)),
        _ => form.widened(bits, is_signed, active).or_else(|| {
            (form.bits >= OFFSET_BITS).then(|| Form { is_low: true, ..form.mapped(bits, |value| value) })
        }),
    }
}

fn linear(op: Op, a: &Form, b: &Form, active: Items) -> Option<Form> {
    let steady = a.parts.iter().map(|part| part.1.trailing_zeros()).min().unwrap_or(a.bits);
    let amount = b.as_constant().filter(|&amount| amount < a.bits.into());
    Some(match (op, a.as_constant(), b.as_constant()) {
        (Op::Add, ..) => a.plus(b),
        (Op::Sub, ..) => a.plus(&b.times(u64::MAX)),
        (Op::Mul, _, Some(factor)) => a.times(factor),
        (Op::Mul, Some(factor), _) => b.times(factor),
        (Op::Shl, ..) => a.times(1 << amount?),
        (Op::And, _, Some(kept)) if kept <= mask(steady.min(OFFSET_BITS)) => {
            Form::of_lanes(a.lanes.iter().map(|value| value & kept).collect(), a.bits, active)
        }
        (Op::LShr, ..) if a.bits < 64 && amount? <= steady.into() => {
            let (wide, amount) = (a.widened(64, false, active)?, amount?);
            wide.mapped(a.bits, |value| (value as i64 >> amount) as u64)
        }
        _ => return None,
    })
}

fn logic(op: Op, a: u64, b: u64) -> u64 {
    match (op, a.min(b), a.max(b)) {
        (Op::And, 0, _) => 0,
        (Op::Or, ..) if a == 1 || b == 1 => 1,
        (Op::And | Op::Or, _, greater) => greater,
        (Op::Xor, _, 0 | 1) => a ^ b,
        _ => UNSURE,
    }
}

/// A function that gives the comparison's truth for each work-item.
fn comparison(predicate: Predicate, a: &Form, b: &Form, are_offsets: bool) -> impl Fn(usize) -> u64 {
    use Predicate::*;
    let is_signed = matches!(predicate, Sgt | Sge | Slt | Sle);
    let (left, right) = (a.ranges(is_signed), b.ranges(is_signed));
    let decide = move |item| {
        let (a, b) = (left(item)?, right(item)?);
        // An address before its object, or far behind it, may have wrapped.
        (!are_offsets || a.0.min(b.0) >= 0 && a.1.max(b.1) < 1 << 30).then_some(())?;
        let (holds, fails) = match predicate {
            Eq | Ne => (a.0 == b.1 && a.1 == b.0, a.1 < b.0 || b.1 < a.0),
            Ult | Slt | Uge | Sge => (a.1 < b.0, a.0 >= b.1),
            Ugt | Sgt | Ule | Sle => (a.0 > b.1, a.1 <= b.0),
        };
        (holds || fails).then_some(holds != matches!(predicate, Ne | Uge | Sge | Ule | Sle))
    };
    move |item| decide(item).map_or(UNSURE, u64::from)
}
