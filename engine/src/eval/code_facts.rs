//! The built-ins that read instructions, values and accesses.

use super::{Access, Eval, Evaluated, Term, Val, fail};
use crate::graph::{Head, search, seed};
use lds_dsl::builtins::Builtin::{self, *};
use lds_dsl::source::Span;
use lds_facts::Object;
use lds_model::InstId;
use lds_model::ir::{Detail, Linkage, Module, Op, Value};

impl Eval<'_, '_> {
    pub(super) fn of_value(&self, builtin: Builtin, class: egg::Id) -> Val {
        let module = self.input.module;
        let mut spellings = self.graph[class].iter().filter_map(|node| match node.head {
            Head::Input(value) => Some(value),
            _ => None,
        });
        let fixed_size = |value| {
            let Value::Global(global) = value else { return None };
            let global = &module.globals[global];
            let is_known = global.initializer.is_some() && global.linkage != Linkage::Replaceable;
            (global.is_constant && is_known && !global.is_externally_initialized)
                .then(|| module.types[global.ty].size)
        };
        match builtin {
            Constant => Val::Bool(search::integer_of(self.graph, class).is_some()),
            Producers => spellings
                .filter_map(|value| if let Value::Inst(inst) = value { Some(Val::Inst(inst)) } else { None })
                .collect(),
            ConstantBytes => spellings.find_map(fixed_size).unwrap_or(0).into(),
            _ => Val::Type(self.graph[class].data),
        }
    }

    pub(super) fn of_inst(
        &mut self,
        builtin: Builtin,
        id: InstId,
        rest: &[Val],
        span: Span,
    ) -> Evaluated<Option<Val>> {
        let (module, facts) = (self.input.module, &self.input.facts);
        let inst = &module.insts[id];
        let operation = &inst.operation;
        let is_bulk = matches!(seed::op_name(module, id), "memcpy" | "memmove" | "memset");
        let constant = |index: usize| {
            module.integer(operation.operands[index]).and_then(|value| u64::try_from(value).ok())
        };
        let alloca = (operation.op == Op::Alloca).then_some(Object::Alloca(id));
        Ok(Some(match (builtin, &operation.detail, rest) {
            (InstOp, ..) => seed::op_name(module, id).into(),
            (InstFunction, ..) => Val::Function(module.function_of(id)),
            (InstType, &(Detail::Memory { ty, .. } | Detail::Alloca { ty, .. }), _) => Val::Type(ty),
            (InstType, ..) => Val::Type(inst.ty),
            (InstSize, &Detail::Memory { ty, .. }, _) => module.types[ty].store_size.into(),
            (InstSize, &Detail::Alloca { ty, .. }, _) => {
                module.types[ty].size.saturating_mul(constant(0).unwrap_or(0)).into()
            }
            (InstSize, ..) => if is_bulk { constant(2).unwrap_or(0) } else { 0 }.into(),
            (InstAlign, ..) => {
                addresses(module, id).into_iter().map(|(_, align)| align).min().unwrap_or(1).into()
            }
            (InstVolatile, &Detail::Memory { volatile, .. }, _) => Val::Bool(volatile),
            (InstVolatile, ..) => Val::Bool(is_bulk && constant(3) != Some(0)),
            (InstAtomic, ..) => Val::Bool(matches!(
                operation.detail,
                Detail::Memory { atomic: true, .. } | Detail::Fence { .. }
            )),
            (InstDepth, ..) => Val::Int(facts.loop_depth(id).into()),
            (InstCallee, ..) => module.callee(id).map_or("", |callee| &module.functions[callee].name).into(),
            (Operand, _, [index]) => {
                let index = self.operand_index(id, index, span)?;
                Val::Term(self.input_term(operation.operands[index as usize]))
            }
            (Dominates, _, &[Val::Inst(other)]) => {
                Val::Bool(module.function_of(id) == module.function_of(other) && facts.dominates(id, other))
            }
            (InstEffects, ..) => {
                let is_unknown = matches!(operation.op, Op::Call | Op::Fence | Op::Other);
                Val::Bool(is_unknown || matches!(operation.detail, Detail::Memory { .. }))
            }
            (Retypable, ..) => Val::Bool(super::retype::is_retypable(&self.input, id)),
            (SameBlock, _, &[Val::Inst(other)]) => Val::Bool(inst.block == module.insts[other].block),
            (Between, _, &[Val::Inst(other)]) if inst.block == module.insts[other].block => {
                (id.min(other).0 + 1..id.max(other).0).map(|between| Val::Inst(InstId(between))).collect()
            }
            (Between, ..) => return fail(span, "the two are in different blocks; ask `same_block` first"),
            (AccessesOfAlloca, ..) if alloca.is_none() => {
                return self.unexpected(&Val::Inst(id), "an alloca", span);
            }
            (UsersOfInst, ..) => facts.users(id).iter().copied().map(Val::Inst).collect(),
            (AccessesOfAlloca, ..) => self.accesses(alloca),
            (AllocaEscapes, ..) => {
                Val::Bool(alloca.is_none_or(|alloca| facts.bare_accesses(alloca).escape.is_some()))
            }
            _ => return Ok(None),
        }))
    }

    /// Checks that an instruction has a value as this operand.
    pub(super) fn operand_index(&self, inst: InstId, index: &Val, span: Span) -> Evaluated<u32> {
        let module = self.input.module;
        let operands = &module.insts[inst].operation.operands;
        match *index {
            Val::Int(at @ 0..)
                if operands.get(at as usize).is_some_and(|&operand| module.type_of(operand).is_some()) =>
            {
                Ok(at as u32)
            }
            _ => self.unexpected(
                index,
                &format!("the number of an operand of a `{}`", seed::op_name(module, inst)),
                span,
            ),
        }
    }

    pub(super) fn of_access(&mut self, builtin: Builtin, id: Access) -> Option<Val> {
        let input = self.input.clone();
        let access = &input.facts.bare_accesses(id.object).list[id.index];
        let address = || input.facts.accesses(id.object).list[id.index].address.as_ref();
        let indices = || address().into_iter().flat_map(|address| &address.indices);
        Some(match builtin {
            AccessInst => Val::Inst(access.inst),
            AccessPointer => {
                let pointer = self
                    .input_term(input.module.insts[access.inst].operation.operands[access.operand as usize]);
                Val::Term(Term { align: access.align, ..pointer })
            }
            AccessAlign => access.align.into(),
            AccessSize => access.size.unwrap_or(0).into(),
            AccessReads => Val::Bool(access.reads),
            AccessWrites => Val::Bool(access.writes),
            AccessDepth => Val::Int(input.facts.loop_depth(access.inst).into()),
            AccessExclusive => Val::Bool(access.exclusive),
            AccessExact => Val::Bool(address().is_some()),
            AccessOffset => Val::Int(address().map_or(0, |address| address.offset)),
            AccessIndices => (0..indices().count()).map(|index| Val::Index(id, index)).collect(),
            AccessStrides => indices().map(|index| Val::Int(index.stride)).collect(),
            _ => return None,
        })
    }

    pub(super) fn of_index(&mut self, builtin: Builtin, access: Access, index: usize) -> Option<Val> {
        let input = self.input.clone();
        let index = &input.facts.accesses(access.object).list[access.index].address.as_ref()?.indices[index];
        Some(match builtin {
            IndexValue => {
                let (value, ty) = (self.input_term(index.value), self.state().types.int(32));
                Val::Term(Term::of(seed::resized(
                    self.graph,
                    value.class,
                    ty,
                    if index.signed { Op::SExt } else { Op::ZExt },
                )))
            }
            IndexStride => Val::Int(index.stride),
            IndexMin => Val::Int(index.min),
            IndexMax => Val::Int(index.max),
            IndexRun => {
                let inst = input.facts.bare_accesses(access.object).list[access.index].inst;
                input.facts.run_length(input.module.function_of(inst), index.value).into()
            }
            IndexDivergent => Val::Bool(index.divergent),
            _ => return None,
        })
    }
}

/// The operands that an instruction accesses memory through, with the alignment that it claims for each.
/// An alloca's own alignment counts as operand 0.
pub(super) fn addresses(module: &Module, inst: InstId) -> Vec<(u32, u64)> {
    match (seed::op_name(module, inst), &module.insts[inst].operation.detail) {
        ("store", &Detail::Memory { align, .. }) => vec![(1, align)],
        (_, &(Detail::Memory { align, .. } | Detail::Alloca { align, .. })) => vec![(0, align)],
        ("memset", Detail::Call { aligns, .. }) => vec![(0, aligns[0])],
        ("memcpy" | "memmove", Detail::Call { aligns, .. }) => vec![(0, aligns[0]), (1, aligns[1])],
        _ => vec![],
    }
}
