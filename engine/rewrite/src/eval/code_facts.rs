//! The built-ins that read instructions, values and accesses.

use super::{Access, Eval, Evaluated, Term, Val, fail};
use crate::graph::Aspect;
use crate::graph::{Build, Head, bits, search, spellings};
use crate::input::op_name;
use itertools::Itertools;
use lds_dsl::builtins::Builtin::{self, *};
use lds_dsl::source::Span;
use lds_facts::Object;
use lds_model::ir::{Detail, Linkage, Module, Op, Role, Value};
use lds_model::types::space;
use lds_model::{FunctionId, InstId};

impl Eval<'_, '_> {
    pub(super) fn code_fact(
        &mut self,
        builtin: Builtin,
        arguments: &[Val],
        span: Span,
    ) -> Evaluated<Option<Val>> {
        Ok(match (builtin, arguments) {
            (Same, [a, b]) => {
                let [a, b] = [self.term(a, None, span)?, self.term(b, None, span)?]
                    .map(|it| self.graph.find(it.class));
                Some(Val::Bool(a == b))
            }
            (Objects, &[Val::Function(kernel)]) => Some(self.objects(kernel)),
            (AccessesOfObject | ObjectEscapes, [value]) => {
                let object = self.object(value, span)?;
                Some(if builtin == ObjectEscapes { self.escapes(object) } else { self.accesses(object) })
            }
            (
                ValueType | Constant | Producers | ConstantBytes | ValueOnes | ValueMax | ValueDepth
                | ValueUniform,
                [value],
            ) => {
                let class = self.term(value, None, span)?.class;
                Some(self.of_value(builtin, class))
            }
            (IndexCounts, &[Val::Index(access, index), Val::Loop(function, number)]) => {
                let counter = self.input.facts.loops(function)[number].counter.map(|counter| counter.value);
                access
                    .address(&self.input)
                    .map(|address| Val::Bool(Some(address.indices[index].value) == counter))
            }
            (_, &[Val::Inst(inst), ref rest @ ..]) => self.of_inst(builtin, inst, rest, span)?,
            (_, &[Val::Access(access)]) => self.of_access(builtin, access),
            (_, &[Val::Index(access, index)]) => self.of_index(builtin, access, index),
            _ => None,
        })
    }

    /// A kernel's pointer arguments, and the globals outside LDS that its own code names.
    fn objects(&self, kernel: FunctionId) -> Val {
        let (module, function) = (self.input.module, &self.input.module.functions[kernel]);
        let pointers =
            function.parameters.iter().zip(0..).filter(|(ty, _)| module.types.space(**ty).is_some());
        let operands =
            function.inst_ids().flat_map(|inst| module.insts[inst].operation.operands.iter().copied());
        let globals = module.leaves(operands).into_iter().filter_map(|value| match value {
            Value::Global(id) if module.globals[id].space != space::LDS => Some(Object::Variable(id)),
            _ => None,
        });
        pointers
            .map(|(_, index)| Object::Argument(kernel, index))
            .chain(globals.sorted())
            .map(Val::Object)
            .collect()
    }

    /// The object whose start a value is.
    pub(super) fn object(&mut self, value: &Val, span: Span) -> Evaluated<Option<Object>> {
        let (class, state) = (self.term(value, None, span)?.class, &self.graph.analysis);
        let module = self.input.module;
        Ok(self.graph[class].iter().find_map(|node| match node.head {
            Head::Variable(variable) => state.variables[variable].global().map(Object::Variable),
            Head::Input(Value::Global(global)) if !module.globals[global].is_alias => {
                Some(Object::Variable(global))
            }
            Head::Input(Value::Argument(function, index))
                if module.functions[function].role == Role::Kernel =>
            {
                module.types.space(node.ty).map(|_| Object::Argument(function, index))
            }
            _ => None,
        }))
    }

    fn of_value(&mut self, builtin: Builtin, class: egg::Id) -> Val {
        if matches!(builtin, ValueOnes | ValueMax | ValueDepth) {
            let (known, depth) = bits::of(self.graph, class);
            let width = self.graph.analysis.types.bits(self.graph[class].data).unwrap_or(64).min(64);
            return match builtin {
                ValueOnes => Val::Int((!known.zeros & u64::MAX >> (64 - width)) as i64),
                ValueMax => known.max.into(),
                _ => Val::Int(depth.into()),
            };
        }
        let (module, mut spellings) = (self.input.module, spellings(self.graph, class));
        let fixed_size = |value| {
            let Value::Global(global) = value else { return None };
            let global = &module.globals[global];
            let is_known = global.initializer.is_some() && global.linkage != Linkage::Replaceable;
            (global.is_constant && is_known && !global.is_externally_initialized)
                .then(|| module.types[global.ty].size)
        };
        match builtin {
            Constant => Val::Bool(search::integer_of(self.graph, class).is_some()),
            ValueUniform => {
                let is_fixed = self.graph[class]
                    .iter()
                    .any(|node| matches!(node.head, Head::Int(_) | Head::Variable(_)));
                Val::Bool(is_fixed || spellings.any(|value| self.input.facts.is_uniform(value)))
            }
            Producers => spellings
                .filter_map(|value| if let Value::Inst(inst) = value { Some(Val::Inst(inst)) } else { None })
                .collect(),
            ConstantBytes => spellings.find_map(fixed_size).unwrap_or(0).into(),
            _ => Val::Type(self.graph[class].data),
        }
    }

    fn of_inst(&mut self, builtin: Builtin, id: InstId, rest: &[Val], span: Span) -> Evaluated<Option<Val>> {
        let input = self.input.clone();
        let (module, facts) = (input.module, &input.facts);
        self.reads.extend(match builtin {
            InstOp | InstFunction | InstDepth | Dominates | SameBlock => None,
            UsersOfInst => Some(Aspect::Users(id)),
            Retypable => Some(if module.insts[id].operation.op == Op::Alloca {
                Aspect::Object(Object::Alloca(id))
            } else {
                Aspect::Body(module.function_of(id))
            }),
            _ => Some(Aspect::Inst(id)),
        });
        let inst = &module.insts[id];
        let operation = &inst.operation;
        let is_bulk = matches!(op_name(module, id), "memcpy" | "memmove" | "memset");
        let constant = |index: usize| {
            module.integer(operation.operands[index]).and_then(|value| u64::try_from(value).ok())
        };
        let alloca = (operation.op == Op::Alloca).then_some(Object::Alloca(id));
        Ok(Some(match (builtin, &operation.detail, rest) {
            (InstOp, ..) => op_name(module, id).into(),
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
            (InstOrdersGlobal, ..) => Val::Bool(module.annotations.global_fences.contains(&id)),
            (InstDepth, ..) => Val::Int(facts.loop_depth(id).into()),
            (InstCallee, ..) => module.callee(id).map_or("", |callee| &module.functions[callee].name).into(),
            (Operand, _, [index]) => {
                let index = self.operand_index(id, index, span)?;
                Val::Term(self.input_term(operation.operands[index as usize]))
            }
            (Operands, ..) => {
                let values =
                    operation.operands.iter().take_while(|&&operand| module.type_of(operand).is_some());
                values.map(|&operand| Val::Term(self.input_term(operand))).collect()
            }
            (Dominates, _, &[Val::Inst(other)]) => {
                Val::Bool(module.function_of(id) == module.function_of(other) && facts.dominates(id, other))
            }
            (InstEffects, ..) => Val::Bool(crate::input::has_effects(module, id)),
            (Retypable, ..) => Val::Bool(super::retype::is_retypable(&input, id)),
            (SameBlock, _, &[Val::Inst(other)]) => Val::Bool(inst.block == module.insts[other].block),
            (Between, _, &[Val::Inst(other)]) if inst.block == module.insts[other].block => {
                let between = (id.min(other).0 + 1..id.max(other).0).map(InstId);
                self.reads.extend(between.clone().flat_map(|it| [Aspect::Gap(it), Aspect::Inst(it)]));
                self.reads.push(Aspect::Gap(id.max(other)));
                between.map(Val::Inst).collect()
            }
            (Between, ..) => return fail(span, "the two are in different blocks; ask `same_block` first"),
            (AccessesOfAlloca, ..) if alloca.is_none() => {
                return self.unexpected(&Val::Inst(id), "an alloca", span);
            }
            (UsersOfInst, ..) => facts.users(id).iter().copied().map(Val::Inst).collect(),
            (AccessesOfAlloca, ..) => self.accesses(alloca),
            (AllocaEscapes, ..) => self.escapes(alloca),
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
                &format!("the number of an operand of a `{}`", op_name(module, inst)),
                span,
            ),
        }
    }

    fn of_access(&mut self, builtin: Builtin, id: Access) -> Option<Val> {
        let input = self.input.clone();
        let (access, address) = (id.of(&input), || id.address(&input));
        let indices = || address().into_iter().flat_map(|address| &address.indices);
        Some(match builtin {
            AccessInst => Val::Inst(access.inst),
            AccessPointer => {
                let pointer = self.input_term(access.pointer(input.module));
                Val::Term(Term { align: access.align, ..pointer })
            }
            AccessAlign => access.align.into(),
            AccessSize => access.size.unwrap_or(0).into(),
            AccessEnd => input
                .facts
                .last_offset(id.object, access)
                .saturating_add(access.size.unwrap_or(1 << 32))
                .into(),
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

    fn of_index(&mut self, builtin: Builtin, access: Access, index: usize) -> Option<Val> {
        let input = self.input.clone();
        let index = &access.address(&input)?.indices[index];
        Some(match builtin {
            IndexValue => {
                let (value, ty) = (self.input_term(index.value), self.state().types.int(32));
                Val::Term(Term::of(self.graph.resized(
                    value.class,
                    ty,
                    if index.signed { Op::SExt } else { Op::ZExt },
                )))
            }
            IndexStride => Val::Int(index.stride),
            IndexMin => Val::Int(index.min),
            IndexMax => Val::Int(index.max),
            IndexRun => {
                input.facts.run_length(input.module.function_of(access.of(&input).inst), index.value).into()
            }
            IndexDivergent => Val::Bool(index.divergent),
            _ => return None,
        })
    }
}

/// The operands that an instruction accesses memory through, with the alignment that it claims for each.
/// An alloca's own alignment counts as operand 0.
pub(super) fn addresses(module: &Module, inst: InstId) -> Vec<(u32, u64)> {
    match (op_name(module, inst), &module.insts[inst].operation.detail) {
        ("store", &Detail::Memory { align, .. }) => vec![(1, align)],
        (_, &(Detail::Memory { align, .. } | Detail::Alloca { align, .. })) => vec![(0, align)],
        ("memset", Detail::Call { aligns, .. }) => vec![(0, aligns[0])],
        ("memcpy" | "memmove", Detail::Call { aligns, .. }) => vec![(0, aligns[0]), (1, aligns[1])],
        _ => vec![],
    }
}
