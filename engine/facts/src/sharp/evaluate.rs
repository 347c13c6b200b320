//! What one instruction makes of sets of values.

use super::cells::moved;
use super::context::Place;
use super::sets::{Atom, Set};
use super::state::Analysis;
use crate::integers::{fold, unsigned, wrap};
use crate::locals::Term;
use crate::query::{space_of, successors};
use lds_model::FunctionId;
use lds_model::ir::{Detail, Linkage, Op, Operation, Predicate, Value};
use lds_model::types::space;
use lds_model::{BlockId, InstId};
use smallvec::SmallVec;

/// The most pairs of pointers that one comparison looks at.
const MAX_PAIRS: usize = 4096;

impl Analysis<'_, '_> {
    pub(super) fn evaluate(&mut self, place: Place) {
        let (module, locals, context) = (self.facts.module, self.locals(place.context), place.context);
        let term = locals.term(place.slot);
        if let Some(mut incoming) = locals.incoming(module, term) {
            let block = locals.block(module, place.slot);
            self.steps += incoming.len();
            incoming.retain(|&(from, _)| self.taken_branches.contains(&(context, from, block)));
            let sets: Vec<_> = incoming.into_iter().map(|(_, input)| self.term(context, input)).collect();
            let set = self.sets.join(&sets);
            return self.update(place, set);
        }
        let Term::Value(Value::Inst(inst)) = term else { return };
        let operation = &module.insts[inst].operation;
        // A callee or a block is no value here, and naming it must not make it escape.
        let count = operation.operands.len() - usize::from(operation.op == Op::Call);
        let operands: SmallVec<[Set; 8]> =
            operation.operands[..count].iter().map(|&value| self.value(context, value)).collect();
        self.steps += count / 4;
        if operands.contains(&Set::EMPTY) {
            return;
        }
        if matches!(operation.op, Op::Br | Op::Switch | Op::Call | Op::Other)
            && inst.0 + 1 == module.blocks[module.insts[inst].block].insts.end
        {
            self.branch(context, inst, &operands);
        }
        let set = self.operate(place, inst, &operands);
        self.update(place, set);
    }

    fn operate(&mut self, place: Place, inst: InstId, operands: &[Set]) -> Set {
        let module = self.facts.module;
        let (operation, ty) = (&module.insts[inst].operation, module.insts[inst].ty);
        let is_pointer = module.types.space(ty).is_some();
        match (operation.op, operands) {
            (Op::Br | Op::Switch, _) => Set::UNKNOWN,
            (Op::Call, _) => self.call(place, inst, operands),
            (Op::Ret, &[result]) => self.give_back(place.context, result),
            (Op::Alloca, _) => self.alloca(place),
            (Op::Load, &[pointer]) => self.load(place, operation, pointer),
            (Op::Store, &[value, pointer]) => self.store(operation, value, pointer),
            (Op::GetElementPtr, _) if is_pointer => self.offset(place, operation, operands),
            (Op::AddrSpaceCast | Op::BitCast, &[pointer]) if is_pointer => {
                // Null is another number in another address space.
                self.sets.map(pointer, |atom| if atom.is_pointer() { atom } else { Atom::Unknown })
            }
            (Op::ExtractValue, &[whole]) => self.extract(place, operation, whole).unwrap_or(Set::UNKNOWN),
            (Op::InsertValue, &[whole, part]) => match &operation.detail {
                Detail::Indices(indices) => self.insert(ty, whole, indices, part),
                _ => None,
            }
            .unwrap_or_else(|| self.lose(operands)),
            // The sets leave out poison and unset memory, whose use is undefined. Frozen, they are any value.
            (Op::Freeze, &[value]) => self.sets.join(&[value, Set::UNKNOWN]),
            (Op::Select, &[condition, yes, no]) => match *self.sets.atoms(condition) {
                [Atom::Int(0)] => no,
                [Atom::Int(_)] => yes,
                _ => self.sets.join(&[yes, no]),
            },
            (Op::ICmp, &[a, b]) if space_of(module, operation.operands[0]).is_some() => {
                self.compare_pointers(operation, a, b)
            }
            _ => self.arithmetic(inst, operands).unwrap_or_else(|| self.lose(operands)),
        }
    }

    /// Lets `sets` escape, and gives the value of an operation that is not understood.
    pub(super) fn lose(&mut self, sets: &[Set]) -> Set {
        sets.iter().for_each(|&set| self.escape(set));
        Set::UNKNOWN
    }

    fn branch(&mut self, context: usize, inst: InstId, operands: &[Set]) {
        let module = self.facts.module;
        let (operation, from) = (&module.insts[inst].operation, module.insts[inst].block);
        let known = |&condition: &Set| {
            self.sets.atoms(condition).iter().map(|&atom| self.target(operation, atom)).collect()
        };
        let targets: Option<SmallVec<[BlockId; 4]>> = operands.first().and_then(known);
        for to in targets.unwrap_or_else(|| successors(module, from).collect()) {
            if self.taken_branches.insert((context, from, to)) {
                self.enter(context, to);
            }
        }
    }

    fn target(&self, branch: &Operation, condition: Atom) -> Option<BlockId> {
        let Atom::Int(condition) = condition else { return None };
        let target = match (branch.op, &branch.operands[..]) {
            (Op::Br, &[_, yes, no]) => {
                if condition == 0 {
                    no
                } else {
                    yes
                }
            }
            (Op::Switch, [_, default, cases @ ..]) => {
                let is_chosen = |case: &&[Value]| self.facts.module.integer(case[0]) == Some(condition);
                cases.chunks(2).find(is_chosen).map_or(*default, |case| case[1])
            }
            _ => return None,
        };
        if let Value::Block(block) = target { Some(block) } else { None }
    }

    fn arithmetic(&mut self, inst: InstId, operands: &[Set]) -> Option<Set> {
        let module = self.facts.module;
        let operation = &module.insts[inst].operation;
        let bits = |ty| module.types.bits(ty).filter(|&bits| bits <= 64);
        let (to, from) = (bits(module.insts[inst].ty)?, bits(module.type_of(*operation.operands.first()?)?)?);
        match (operation.op, operands) {
            (Op::ZExt | Op::SExt | Op::Trunc, &[set]) => Some(self.sets.map(set, |atom| match atom {
                Atom::Int(value) if operation.op == Op::ZExt => Atom::Int(wrap(unsigned(value, from), to)),
                Atom::Int(value) => Atom::Int(wrap(value.into(), to)),
                _ => Atom::Unknown,
            })),
            (_, &[Set::UNKNOWN, Set::UNKNOWN]) => None,
            (op, &[a, b]) => {
                let (a, b) = (self.sets.atoms(a), self.sets.atoms(b));
                // A counter would pass through many sets on its way to `Unknown`.
                if matches!(op, Op::Add | Op::Sub) && a.len() * b.len() > 1 && self.facts.loop_depth(inst) > 0
                {
                    return None;
                }
                let result = |pair| match (op, pair) {
                    (_, (&Atom::Int(a), &Atom::Int(b))) => fold(operation, a, b, from).map(Atom::Int),
                    (Op::And, (Atom::Int(0), _) | (_, Atom::Int(0))) => Some(Atom::Int(0)),
                    (Op::Or, (Atom::Int(-1), _) | (_, Atom::Int(-1))) => Some(Atom::Int(-1)),
                    _ => None,
                };
                Some(
                    self.sets
                        .of(itertools::iproduct!(a.iter(), b.iter()).map(result).collect::<Option<_>>()?),
                )
            }
            _ => None,
        }
    }

    /// Decides tests for null, and those of functions, which is what `-O2` makes of a callback.
    fn compare_pointers(&mut self, compare: &Operation, a: Set, b: Set) -> Set {
        let module = self.facts.module;
        let Detail::Compare(predicate @ (Predicate::Eq | Predicate::Ne)) = compare.detail else {
            return Set::UNKNOWN;
        };
        let is_flat = space_of(module, compare.operands[0]) == Some(space::FLAT);
        let is_there = |id: FunctionId| is_flat && module.functions[id].linkage != Linkage::Replaceable;
        let is_apart = |id: FunctionId| {
            is_there(id) && !module.functions[id].is_declaration() && !module.functions[id].is_mergeable
        };
        let answer = |(&a, &b): (&Atom, &Atom)| {
            let is_equal = match (a, b) {
                (Atom::Int(0), Atom::Int(0)) => true,
                (Atom::Function(a), Atom::Function(b)) if a == b => true,
                (Atom::Function(a), Atom::Function(b)) if is_apart(a) && is_apart(b) => false,
                (Atom::Int(0), Atom::Function(id)) | (Atom::Function(id), Atom::Int(0)) if is_there(id) => {
                    false
                }
                (Atom::Int(0), Atom::Memory(_, Some(0))) | (Atom::Memory(_, Some(0)), Atom::Int(0))
                    if is_flat =>
                {
                    false
                }
                _ => return Atom::Unknown,
            };
            Atom::Int(-i64::from(is_equal == (predicate == Predicate::Eq)))
        };
        let (a, b) = (self.sets.atoms(a), self.sets.atoms(b));
        if a.len() * b.len() > MAX_PAIRS {
            return Set::UNKNOWN;
        }
        self.sets.of(itertools::iproduct!(a.iter(), b.iter()).map(answer).collect())
    }

    fn offset(&mut self, place: Place, gep: &Operation, operands: &[Set]) -> Set {
        let Detail::Offset { offset, strides, inbounds } = &gep.detail else { return self.lose(operands) };
        // In bounds of null, only the offset 0 is defined.
        let moves_on = *inbounds && *offset != 0 && strides.is_empty();
        let bases =
            if moves_on { self.without_null(place, gep.operands[0], operands[0]) } else { operands[0] };
        if !self.sets.has_pointer(bases) {
            return if bases == Set::EMPTY { bases } else { Set::UNKNOWN };
        }
        let mut moves = vec![Some(*offset)];
        for &(operand, stride) in strides {
            let indices = self.sets.atoms(operands[operand as usize]);
            let add = |(sum, index): (&Option<i64>, &Atom)| match index {
                Atom::Int(index) => sum.and_then(|sum| sum.checked_add(index.checked_mul(stride)?)),
                _ => None,
            };
            moves = if moves.len() > 1 {
                vec![None]
            } else {
                itertools::iproduct!(&moves, indices.iter()).map(add).collect()
            };
        }
        let mut atoms = Vec::new();
        for &atom in self.sets.atoms(bases).iter() {
            if let Atom::Memory(object, base) = atom {
                atoms.extend(moves.iter().map(|&distance| Atom::Memory(object, moved(base, distance))));
            } else {
                let set = self.sets.one(atom);
                self.escape(set);
                atoms.push(Atom::Unknown);
            }
        }
        self.sets.of(atoms)
    }
}
