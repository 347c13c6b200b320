//! Fills the layout into the terms of chosen firings.

use super::{Keeps, Planner};
use crate::analysis::Analysis;
use crate::diagnosis::Diagnosis;
use crate::graph::{Action, Head, Site, SiteId};
use crate::input::VariableId;
use egg::Id;
use lds_model::intrinsics::KERNEL_ID;
use lds_model::ir::Value;
use lds_model::plan::{Declared, Effect, Term, TermKind};
use lds_model::types::space;
use lds_model::{FunctionId, TermId, TypeId};
use lds_solver::{FiringId, LateId};
use rustc_hash::FxHashMap;

/// The code of one firing in one function.
pub struct Scope {
    firing: FiringId,
    function: FunctionId,
    resolved: FxHashMap<Id, TermId>,
}

impl Scope {
    pub fn new(firing: FiringId, function: FunctionId) -> Self {
        Self { firing, function, resolved: FxHashMap::default() }
    }
}

impl Planner<'_, '_> {
    pub(super) fn term(&mut self, ty: TypeId, kind: TermKind) -> TermId {
        TermId::new(self.terms.insert_full(Term { ty, kind }).0)
    }

    /// A call of an intrinsic without arguments.
    pub(super) fn intrinsic(&mut self, name: &str, ty: TypeId) -> TermId {
        self.term(
            ty,
            TermKind::Effect { effect: Effect::Intrinsic(name.into()), operands: vec![], serial: 0 },
        )
    }

    pub(super) fn poison(&mut self) -> TermId {
        let ty = self.plan.types.pointer(space::LDS);
        self.term(ty, TermKind::Poison)
    }

    /// A variable as an early stage leaves it.
    pub(super) fn declared(&mut self, id: VariableId) -> Declared {
        let (variable, byte) = (&self.state.variables[id], self.plan.types.int(8));
        let ty = self.sizes.get(&id).map_or(variable.ty, |&size| self.plan.types.array(byte, size));
        Declared { name: variable.name.clone(), ty, align: variable.align, input: variable.global() }
    }

    /// The address that the chosen way gives a variable's uses.
    pub(super) fn replacement(&mut self, site: SiteId, function: FunctionId) -> Result<TermId, Diagnosis> {
        match self.winners[&site] {
            (firing, &Action::Replace(_, term)) => self.resolve(term, &mut Scope::new(firing, function)),
            // Not poison: a loop may still compare two pointers into the variable.
            _ => {
                let ty = self.plan.types.pointer(space::LDS);
                Ok(self.term(ty, TermKind::Int(0)))
            }
        }
    }

    pub(super) fn resolve(&mut self, id: Id, scope: &mut Scope) -> Result<TermId, Diagnosis> {
        if let Some(&known) = scope.resolved.get(&id) {
            return Ok(known);
        }
        let (state, node) = (self.state, self.state.term(id));
        let operands =
            node.children.iter().map(|&child| self.resolve(child, scope)).collect::<Result<Vec<_>, _>>()?;
        let kind = match node.head {
            Head::Variable(variable) if self.keeps == Keeps::All => {
                TermKind::Variable(self.declared(variable).into())
            }
            Head::Variable(variable)
                if self.keeps == Keeps::Inputs
                    && let Some(global) = state.variables[variable].global() =>
            {
                TermKind::Input(Value::Global(global))
            }
            Head::Variable(variable) => {
                let site = state.find_site(&Site::Uses {
                    variable,
                    function: scope.function,
                    maker: Some(scope.firing),
                });
                return self.replacement(
                    site.expect("a firing makes a site for each variable in its code"),
                    scope.function,
                );
            }
            Head::ByKernel(column) => return Ok(self.by_kernel(column, operands[0])),
            Head::Table(column) => TermKind::Table(self.table(column, scope.firing)?),
            Head::Late(late) => TermKind::Int(late_value(self.analysis, late, node.ty, scope.firing)?),
            Head::Input(value) => TermKind::Input(value),
            Head::Int(value) => TermKind::Int(value),
            Head::Counter(serial) => TermKind::Counter(serial),
            Head::Pure(op) => TermKind::Pure(op, operands),
            Head::Compare(predicate) => TermKind::Compare(predicate, operands[0], operands[1]),
            Head::Offset => TermKind::Offset(operands[0], operands[1]),
            Head::Effect(ref effect, serial) => {
                TermKind::Effect { effect: (**effect).clone(), operands, serial }
            }
            Head::At(inst) => TermKind::At(inst, operands[0]),
            Head::Private(ty, serial) => TermKind::Private(ty, serial),
            Head::KernelId => {
                self.id_readers.insert(scope.function);
                return Ok(self.intrinsic(KERNEL_ID, node.ty));
            }
            ref fact => unreachable!("{fact:?} is no value"),
        };
        let term = self.term(node.ty, kind);
        scope.resolved.insert(id, term);
        Ok(term)
    }
}

/// The value of a late integer, which must fit the type that it is emitted as.
pub fn late_value(
    analysis: &Analysis,
    late: LateId,
    ty: impl Into<Option<TypeId>>,
    firing: FiringId,
) -> Result<i64, Diagnosis> {
    let state = analysis.state();
    let bits = ty.into().and_then(|ty| state.types.bits(ty)).unwrap_or(32);
    let value = analysis
        .problem
        .evaluate(late, &analysis.solution.frames)
        .filter(|&value| crate::eval::fits(value, bits));
    value.ok_or_else(|| {
        let firing = &state.firings[firing as usize];
        let message = format!("with the final addresses, it divides by zero or overflows {bits} bits");
        crate::eval::Failure::new(state.rules.rules[firing.rule].span, message)
            .in_match(state, &state.matches[firing.origin])
    })
}
