//! The built-ins that read the module.

use super::{Access, Eval, Evaluated, List, Term, Val, fail};
use crate::graph::{Head, Site, SiteId, search, seed};
use crate::input::{Kernel, VariableId, initial_value};
use crate::names;
use lds_dsl::builtins::Builtin::{self, *};
use lds_dsl::source::Span;
use lds_facts::Object;
use lds_model::ir::{ConstantKind, Detail, Linkage, Module, Op, Role, Value};
use lds_model::types::TypeKind as Kind;
use lds_model::{FunctionId, InstId, TypeId};

impl Eval<'_, '_> {
    pub fn fact(&mut self, builtin: Builtin, arguments: &[Val], span: Span) -> Evaluated {
        let result = match arguments {
            [] if builtin == Kernels => Some(self.kernels()),
            [] if builtin == Variables => {
                Some(self.graph.analysis.reached_variables().map(Val::Variable).collect())
            }
            [] if builtin == NamedVariables => {
                Some(self.graph.analysis.input_variables().map(Val::Variable).collect())
            }
            [value] if matches!(builtin, ValueType | Constant | Producers | ConstantBytes) => {
                let class = self.term(value, None, span)?.class;
                Some(self.of_value(builtin, class))
            }
            &[Val::Variable(variable), ref rest @ ..] => self.of_variable(builtin, variable, rest, span)?,
            &[Val::Function(function), ref rest @ ..] => self.of_function(builtin, function, rest, span)?,
            &[Val::Inst(inst), ref rest @ ..] => self.of_inst(builtin, inst, rest, span)?,
            &[Val::Type(ty)] => self.of_type(builtin, ty),
            &[Val::Access(access)] => self.of_access(builtin, access),
            &[Val::Index(access, index)] => self.of_index(builtin, access, index),
            _ => None,
        };
        result.map_or_else(
            || fail(span, format!("`{}` does not apply to these arguments", builtin.signature())),
            Ok,
        )
    }

    fn kernels(&self) -> Val {
        Val::List(List::Kernels(self.input.kernels.iter().map(|kernel| kernel.function).collect()))
    }

    fn of_value(&self, builtin: Builtin, class: egg::Id) -> Val {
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

    fn of_variable(
        &mut self,
        builtin: Builtin,
        id: VariableId,
        rest: &[Val],
        span: Span,
    ) -> Evaluated<Option<Val>> {
        let state = &self.graph.analysis;
        let (variable, module) = (&state.variables[id], self.input.module);
        let object = variable.global().map(Object::Variable);
        Ok(Some(match (builtin, rest) {
            (VariableName, _) => variable.name.as_str().into(),
            (VariableSourceName, _) => names::source_name(&variable.name).as_str().into(),
            (VariableSize, _) => variable.size.into(),
            (VariableAlign, _) => variable.align.into(),
            (VariableType, _) => Val::Type(variable.ty),
            (VariableDynamic, _) => Val::Bool(variable.is_dynamic()),
            (VariableNew, _) => Val::Bool(object.is_none()),
            (VariableZeroed, _) => Val::Bool(
                variable
                    .global()
                    .and_then(|global| initial_value(module, global))
                    .is_some_and(|value| is_zero(module, value)),
            ),
            (ReachersOfVariable, _) => {
                let known = state.caches.variable_reachers.get(&id).cloned();
                let reachers = known.unwrap_or_else(|| state.reachers_of(id));
                if object.is_some() {
                    self.state().caches.variable_reachers.insert(id, reachers.clone());
                }
                Val::List(List::Kernels(reachers))
            }
            (ReachersOfUses, &[Val::Function(function)]) => Val::List(List::Kernels(
                self.uses_in(id, function).map(|site| state.reachers[&site].clone()).unwrap_or_default(),
            )),
            (UsersOfVariable, _) => (state.uses[id.index()].iter())
                .filter_map(|&site| {
                    if let Site::Uses { function, .. } = *state.site(site) {
                        Some(Val::Function(function))
                    } else {
                        None
                    }
                })
                .collect(),
            (Namers, _) => (variable.global().into_iter())
                .flat_map(|global| self.input.facts.uses_of(global))
                .map(|used| Val::Function(used.function))
                .collect(),
            (Uses, &[Val::Function(function)]) => match self.uses_in(id, function) {
                Some(site) => Val::Site(site),
                None => {
                    return fail(
                        span,
                        format!("`{}` has no use in `{}`", variable.name, self.input.function_name(function)),
                    );
                }
            },
            (Initializer, _) => match state.find_site(&Site::Initializer(id)) {
                Some(site) => Val::Site(site),
                None => return fail(span, format!("`{}` has no initialiser", variable.name)),
            },
            (AccessesOfVariable, _) => self.accesses(object),
            // Analyses read the input only, so they cannot follow what a rule made.
            (VariableEscapes, _) => {
                Val::Bool(object.is_none_or(|object| self.input.facts.bare_accesses(object).escape.is_some()))
            }
            (Clashes, &[Val::Variable(other), Val::Function(kernel)]) => {
                match (variable.global(), state.variables[other].global()) {
                    (Some(a), Some(b)) => (self.input.facts.clashes(a, b, kernel).into_iter())
                        .map(|(global, index)| {
                            Val::Access(Access { object: Object::Variable(global), index })
                        })
                        .collect(),
                    _ => {
                        return fail(
                            span,
                            "the liveness of a variable that a rule made is unknown; ask `not escapes` first",
                        );
                    }
                }
            }
            _ => return Ok(None),
        }))
    }

    /// The uses that the match bound, or else the variable's own in that function.
    fn uses_in(&self, variable: VariableId, function: FunctionId) -> Option<SiteId> {
        let state = &self.graph.analysis;
        let is_here = |&site: &SiteId| matches!(*state.site(site), Site::Uses { variable: v, function: f, .. } if (v, f) == (variable, function));
        let maker = state.variables[variable].maker();
        self.uses
            .iter()
            .copied()
            .find(is_here)
            .or_else(|| state.find_site(&Site::Uses { variable, function, maker }))
    }

    fn accesses(&self, object: Option<Object>) -> Val {
        let state = &self.graph.analysis;
        let runs = |access: &Access| match access.object {
            Object::Variable(global) => {
                let inst = self.input.facts.bare_accesses(access.object).list[access.index].inst;
                let (variable, function) = (state.variable_of[&global], self.input.module.function_of(inst));
                state.find_site(&Site::Uses { variable, function, maker: None }).is_some()
            }
            Object::Alloca(_) => true,
        };
        let all = |object| {
            (0..self.input.facts.bare_accesses(object).list.len()).map(move |index| Access { object, index })
        };
        object.into_iter().flat_map(all).filter(runs).map(Val::Access).collect()
    }

    fn of_function(
        &mut self,
        builtin: Builtin,
        id: FunctionId,
        rest: &[Val],
        span: Span,
    ) -> Evaluated<Option<Val>> {
        let input = self.input.clone();
        let function = &input.module.functions[id];
        let kernel = || -> Evaluated<&Kernel> { Ok(&input.kernels[self.kernel_id(id, span)? as usize]) };
        Ok(Some(match (builtin, rest) {
            (FunctionName, _) => function.name.as_str().into(),
            (FunctionSourceName, _) => names::source_name(&function.name).as_str().into(),
            (FunctionKernel, _) => Val::Bool(function.role == Role::Kernel),
            (Attribute, [Val::String(name)]) => function.attribute(name).unwrap_or("").into(),
            (HasAttribute, [Val::String(name)]) => Val::Bool(function.attribute(name).is_some()),
            (Instructions, _) => function.inst_ids().map(Val::Inst).collect(),
            (ReachersOfFunction, _) => Val::List(List::Kernels(input.facts.reachers(id).clone())),
            (KernelCpu, _) => kernel()?.cpu.as_str().into(),
            (KernelOs, _) => input.module.os().into(),
            (KernelLimit, _) => kernel()?.budget.limit.into(),
            (KernelWaveSize, _) => Val::Int(kernel()?.launch.wave_size.into()),
            (KernelMaxWaves, _) => Val::Int(kernel()?.launch.waves(0).into()),
            (KernelDynamic, _) => Val::Bool(kernel()?.budget.dynamic),
            (KernelMaxGroupSize, _) => {
                let required =
                    function.group_shape.map(|shape| shape.into_iter().fold(1, u32::saturating_mul));
                Val::Int(kernel()?.launch.group_size.1.min(required.unwrap_or(u32::MAX).max(1)).into())
            }
            (VariablesOf, _) => self.variables_of(id),
            _ => return Ok(None),
        }))
    }

    fn variables_of(&mut self, kernel: FunctionId) -> Val {
        let state = self.state();
        let by_kernel = state.caches.kernel_variables.take().unwrap_or_else(|| {
            let mut by_kernel = rustc_hash::FxHashMap::<_, Vec<_>>::default();
            for variable in state.reached_variables() {
                state
                    .reachers_of(variable)
                    .iter()
                    .for_each(|&kernel| by_kernel.entry(kernel).or_default().push(variable));
            }
            by_kernel
        });
        state
            .caches
            .kernel_variables
            .insert(by_kernel)
            .get(&kernel)
            .into_iter()
            .flatten()
            .copied()
            .map(Val::Variable)
            .collect()
    }

    fn of_inst(&mut self, builtin: Builtin, id: InstId, rest: &[Val], span: Span) -> Evaluated<Option<Val>> {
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

    fn of_type(&self, builtin: Builtin, id: TypeId) -> Option<Val> {
        let types = &self.graph.analysis.types;
        let (element, length) = types.elements(id).unwrap_or((id, 1));
        Some(match builtin {
            TypeSize => types[id].size.into(),
            TypeAlign => types[id].align.into(),
            TypeElement => Val::Type(element),
            TypeLength => length.into(),
            TypeKind => Val::from(match types[id].kind {
                Kind::Void => "void",
                Kind::Int(_) => "int",
                Kind::Float(_) => "float",
                Kind::Pointer(_) => "pointer",
                Kind::Array { .. } => "array",
                Kind::Vector { .. } => "vector",
                Kind::Struct { .. } => "struct",
                Kind::Other(_) => "other",
            }),
            _ => return None,
        })
    }

    fn of_access(&mut self, builtin: Builtin, id: Access) -> Option<Val> {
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

    fn of_index(&mut self, builtin: Builtin, access: Access, index: usize) -> Option<Val> {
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

fn is_zero(module: &Module, value: Value) -> bool {
    matches!(value, Value::Constant(constant) if matches!(module.constants[constant].kind, ConstantKind::Zero | ConstantKind::Int(0)))
}
