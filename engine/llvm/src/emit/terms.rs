//! From terms to values.

use super::error::{Result, unsupported};
use super::{Emitter, needs};
use crate::raw::{Blk, Ctx, Opcode, Shape, Ty, Val};
use crate::read::{Handles, llvm_opcode, llvm_predicate};
use lds_model::ir::Op;
use lds_model::plan::{Effect, Plan, Point, Term, TermKind};
use lds_model::types::{TypeKind, Types, space};
use lds_model::{FunctionId, TableId, TermId, TypeId};
use rustc_hash::FxHashMap;

/// A place in a function, and the terms that are known there.
pub struct Cursor {
    pub function: FunctionId,
    /// New code goes before this instruction.
    pub before: Val,
    /// Variables that the terms name are replaced at once, as no later stage would.
    pub replaces_variables: bool,
    known: super::OrderedMap<TermId, Val>,
}

impl Cursor {
    pub fn new(function: FunctionId, before: Val) -> Self {
        Self { function, before, replaces_variables: false, known: Default::default() }
    }

    /// Runs `emit` before another instruction, and forgets the terms that it computes.
    pub fn nested(&mut self, before: Val, emit: impl FnOnce(&mut Self) -> Result) -> Result {
        let (outer, count) = (std::mem::replace(&mut self.before, before), self.known.len());
        let result = emit(self);
        self.before = outer;
        self.known.truncate(count);
        result
    }

    pub fn bind(&mut self, term: TermId, value: Val) {
        self.known.insert(term, value);
    }
}

pub fn llvm_types(types: &Types, handles: &Handles, context: Ctx) -> Vec<Option<Ty>> {
    let mut list: Vec<Option<Ty>> = handles.types.iter().copied().map(Some).collect();
    for id in (list.len()..types.count()).map(TypeId::new) {
        list.push(match types[id].kind {
            TypeKind::Void => Some(context.void()),
            TypeKind::Int(bits) => (1..=1 << 23).contains(&bits).then(|| context.int(bits)),
            TypeKind::Float(16) => Some(context.half()),
            TypeKind::Float(32) => Some(context.float()),
            TypeKind::Float(64) => Some(context.double()),
            TypeKind::Pointer(space) => Some(context.pointer(space)),
            TypeKind::Array { element, length } => list[element.index()].map(|ty| ty.array(length)),
            TypeKind::Vector { element, length } => {
                list[element.index()].zip(length.try_into().ok()).map(|(ty, length)| ty.vector(length))
            }
            _ => None,
        });
    }
    list
}

/// Merges terms that differ only in the serial numbers of reads that always give the same value.
pub fn canonical(plan: &Plan) -> Vec<TermId> {
    let (mut list, mut first) = (Vec::<TermId>::new(), FxHashMap::default());
    for (index, term) in plan.terms.iter().enumerate() {
        let mut term = term.clone();
        if let TermKind::Effect { effect, operands, serial } = &mut term.kind {
            let is_invariant = match effect {
                Effect::Load { .. } => plan.types.space(plan.terms[operands[0]].ty) == Some(space::CONSTANT),
                Effect::Intrinsic(name) => operands.is_empty() && needs::reads_input(name),
                _ => false,
            };
            *serial *= u32::from(!is_invariant);
        }
        operands(&mut term.kind).into_iter().for_each(|operand| *operand = list[operand.index()]);
        list.push(*first.entry(term).or_insert(TermId::new(index)));
    }
    list
}

fn operands(kind: &mut TermKind) -> Vec<&mut TermId> {
    match kind {
        TermKind::Pure(_, operands) | TermKind::Effect { operands, .. } => operands.iter_mut().collect(),
        TermKind::Compare(_, left, right) | TermKind::Offset(left, right) => vec![left, right],
        _ => Vec::new(),
    }
}

impl Emitter<'_> {
    pub(super) fn ty(&self, id: TypeId) -> Result<Ty> {
        self.types[id.index()]
            .map_or_else(|| unsupported(format!("the type {}", self.plan.types.text(id))), Ok)
    }

    /// Computes a term, and those of its operands that are not known yet.
    pub(super) fn term(&mut self, root: TermId, cursor: &mut Cursor) -> Result<Val> {
        let root = self.canonical[root.index()];
        let mut work = vec![(root, false)];
        while let Some((id, operands_are_known)) = work.pop() {
            if cursor.known.contains_key(&id) {
                continue;
            }
            let mut term = self.plan.terms[id].clone();
            let is_shared = matches!(term.kind, TermKind::At(..) | TermKind::Private(..));
            if let Some(&value) = self.shared.get(&(cursor.function, id)).filter(|_| is_shared) {
                cursor.bind(id, value);
                continue;
            }
            let operands =
                operands(&mut term.kind).into_iter().map(|operand| self.canonical[operand.index()]);
            if operands_are_known {
                let values: Vec<Val> = operands.map(|operand| cursor.known[&operand]).collect();
                let value = self.compute(&term, &values, cursor)?;
                self.shared.extend(is_shared.then_some(((cursor.function, id), value)));
                cursor.bind(
                    id,
                    if matches!(term.kind, TermKind::Input(_)) { value } else { self.hide_zero(value) },
                );
            } else {
                work.push((id, true));
                work.extend(operands.rev().map(|operand| (operand, false)));
            }
        }
        Ok(cursor.known[&root])
    }

    fn compute(&mut self, term: &Term, operands: &[Val], cursor: &mut Cursor) -> Result<Val> {
        let (ty, function) = (self.ty(term.ty)?, self.function(cursor.function));
        self.builder.before(cursor.before);
        match (&term.kind, operands) {
            (&TermKind::Input(value), _) if cursor.replaces_variables => {
                self.substitute(self.input(value)?, cursor)
            }
            (&TermKind::Input(value), _) => self.input(value),
            (&TermKind::Int(address), _) if ty.is_pointer() => Ok(ty.address(address)),
            (&TermKind::Int(value), _) if ty.is_integer() => Ok(ty.constant(value)),
            (TermKind::Poison, _) if ty.is_sized() => Ok(ty.poison()),
            (&TermKind::Frame(offset), _) => Ok(self.in_frame(cursor.function, offset)),
            (&TermKind::Base(offset), _) => self.on_base(offset),
            (TermKind::Dynamic, _) => self.dynamic_area(cursor.function),
            (&TermKind::Table(table), _) => self.table(table),
            (TermKind::Variable(declared), _) => self.variable(declared, self.ty(declared.ty)?),
            (&TermKind::At(inst, term), _) => {
                let mut home = self.cursor(Point::Before(inst))?;
                self.term(term, &mut home)
            }
            (&TermKind::Private(held, _), _) => {
                let placeholder = self.entry(cursor.function)?;
                self.builder.before(function.first_block().and_then(Blk::first).unwrap_or(placeholder));
                Ok(self.builder.alloca(self.ty(held)?))
            }
            (TermKind::Counter(_), _) => unsupported("a loop's counter outside the loop"),
            (&TermKind::Pure(op, _), _) => self.pure(op, operands, ty, function),
            (&TermKind::Compare(predicate, ..), &[left, right]) if left.ty() == right.ty() => {
                self.note_capture(function, left);
                self.note_capture(function, right);
                Ok(self.builder.compare(llvm_predicate(predicate).expect("all have a name"), left, right))
            }
            (TermKind::Offset(..), &[base, bytes]) if base.ty().is_pointer() && bytes.ty().is_integer() => {
                let address = self.builder.gep(self.context.int(8), base, &[bytes], 0);
                self.pending.offsets.extend(bytes.is_instruction().then_some(address));
                Ok(address)
            }
            (TermKind::Effect { effect, .. }, _) => self.effect(effect, operands, ty, function),
            (kind, _) => ill_typed(kind, operands, ty),
        }
    }

    fn pure(&mut self, op: Op, operands: &[Val], ty: Ty, function: Val) -> Result<Val> {
        let all_have_type = |values: &[Val]| values.iter().all(|value| value.ty() == ty);
        let is_integer = scalar(ty).is_integer();
        match (llvm_opcode(op), operands) {
            (Some(opcode), &[left, right])
                if all_have_type(operands) && (Op::Add..=Op::Xor).contains(&op) && is_integer =>
            {
                Ok(self.builder.binary(opcode, left, right))
            }
            (Some(opcode), &[left, right])
                if all_have_type(operands) && (Op::FAdd..=Op::FRem).contains(&op) && is_float(ty) =>
            {
                Ok(self.builder.binary(opcode, left, right))
            }
            (Some(Opcode::LLVMFNeg), &[value]) if all_have_type(operands) && is_float(ty) => {
                Ok(self.builder.negate(value))
            }
            (Some(Opcode::LLVMFreeze), &[value]) => Ok(self.builder.freeze(value)),
            (Some(Opcode::LLVMSelect), &[condition, then, otherwise]) if all_have_type(&operands[1..]) => {
                Ok(self.builder.select(condition, then, otherwise))
            }
            (Some(opcode), &[value]) if can_cast(op, value.ty(), ty) => {
                self.note_cast(function, value, ty);
                Ok(self.builder.cast(opcode, value, ty))
            }
            _ => ill_typed(op, operands, ty),
        }
    }

    fn table(&mut self, id: TableId) -> Result<Val> {
        if let Some(variable) = self.tables[id.index()] {
            return Ok(variable);
        }
        let table = &self.plan.tables[id];
        let element = self.ty(table.element)?;
        if !element.is_integer() {
            return unsupported(format!("a table of {}", element.print()));
        }
        let values: Vec<Val> = table
            .values
            .iter()
            .copied()
            .chain(self.table_padding(&table.values))
            .map(|value| element.constant(value))
            .collect();
        let array = element.array(values.len() as u64).aggregate(&values);
        let variable = self.target.add_constant(array, c"lds.table", space::CONSTANT);
        // Scalar loads need four bytes.
        variable.set_align(self.target.layout().align(element).max(4));
        Ok(*self.tables[id.index()].insert(variable))
    }
}

pub fn ill_typed<T>(what: impl std::fmt::Debug, operands: &[Val], ty: Ty) -> Result<T> {
    let types: Vec<String> = operands.iter().map(|operand| operand.ty().print()).collect();
    unsupported(format!("`{what:?}` from ({}) to {}", types.join(", "), ty.print()))
}

fn scalar(ty: Ty) -> Ty {
    if ty.shape() == Shape::LLVMVectorTypeKind { ty.element() } else { ty }
}

fn is_float(ty: Ty) -> bool {
    use Shape::*;
    matches!(
        scalar(ty).shape(),
        LLVMHalfTypeKind | LLVMBFloatTypeKind | LLVMFloatTypeKind | LLVMDoubleTypeKind
    )
}

/// LLVM folds a cast of a constant without checking it, and the verifier would come too late.
fn can_cast(op: Op, from: Ty, to: Ty) -> bool {
    let (source, result) = (scalar(from), scalar(to));
    let integers = source.is_integer() && result.is_integer();
    from == to
        || match op {
            Op::Trunc => integers && source.bits() > result.bits(),
            Op::ZExt | Op::SExt => integers && source.bits() < result.bits(),
            Op::FpToUi | Op::FpToSi => is_float(from) && result.is_integer(),
            Op::UiToFp | Op::SiToFp => source.is_integer() && is_float(to),
            Op::FpTrunc | Op::FpExt => is_float(from) && is_float(to),
            Op::PtrToInt => source.is_pointer() && result.is_integer(),
            Op::IntToPtr => source.is_integer() && result.is_pointer(),
            Op::AddrSpaceCast => source.is_pointer() && result.is_pointer(),
            Op::BitCast => [source, result].iter().all(|&ty| ty.is_integer() || is_float(ty)),
            _ => false,
        }
}
