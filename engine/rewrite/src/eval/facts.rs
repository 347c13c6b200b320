//! The built-ins that read the module: here, its variables, functions and types.

use super::{Access, Eval, Evaluated, List, Val, fail};
use crate::graph::Aspect;
use crate::graph::{Site, SiteId};
use crate::input::{Kernel, VariableId, initial_value};
use crate::names;
use lds_dsl::builtins::Builtin::{self, *};
use lds_dsl::source::Span;
use lds_facts::Object;
use lds_model::ir::{ConstantKind, Module, Role, Value};
use lds_model::types::TypeKind as Kind;
use lds_model::{FunctionId, TypeId};

impl Eval<'_, '_> {
    pub(super) fn module_fact(
        &mut self,
        builtin: Builtin,
        arguments: &[Val],
        span: Span,
    ) -> Evaluated<Option<Val>> {
        let state = &self.graph.analysis;
        Ok(match (builtin, arguments) {
            (Kernels, _) => Some(self.kernels()),
            (Variables, _) => Some(state.reached_variables().map(Val::Variable).collect()),
            (NamedVariables, _) => Some(state.input_variables().map(Val::Variable).collect()),
            (Emitting, _) => Some(Val::Bool(state.emitting.is_some())),
            (_, &[Val::Variable(variable), ref rest @ ..]) => {
                self.of_variable(builtin, variable, rest, span)?
            }
            (_, &[Val::Function(function), ref rest @ ..]) => {
                self.of_function(builtin, function, rest, span)?
            }
            (_, &[Val::Type(ty)]) => self.of_type(builtin, ty),
            _ => None,
        })
    }

    fn kernels(&self) -> Val {
        Val::List(List::Kernels(self.input.kernels.iter().map(|kernel| kernel.function).collect()))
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
            (VariableNew, _) => Val::Bool(state.made_by(id).is_some()),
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
                self.uses_in(id, function).map(|site| state.reachers[site].clone()).unwrap_or_default(),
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
            (VariableEscapes, _) => self.escapes(object),
            (Clashes | Separators, &[Val::Variable(other), Val::Function(kernel)]) => {
                match (variable.global(), state.variables[other].global()) {
                    (Some(a), Some(b)) => {
                        self.reads.extend([a, b].map(|global| Aspect::Object(Object::Variable(global))));
                        self.reads.push(Aspect::Ordering(kernel));
                        if builtin == Separators {
                            return Ok(Some(
                                self.input
                                    .facts
                                    .separators(a, b, kernel)
                                    .into_iter()
                                    .map(Val::Inst)
                                    .collect(),
                            ));
                        }
                        let access =
                            |(global, index)| Val::Access(Access { object: Object::Variable(global), index });
                        self.input.clashes(a, b, kernel).into_iter().map(access).collect()
                    }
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

    /// Those that some kernel can run.
    pub(super) fn accesses(&mut self, object: Option<Object>) -> Val {
        let Some(object) = object else { return std::iter::empty().collect() };
        self.reads.push(Aspect::Object(object));
        let (state, accesses) = (&self.graph.analysis, self.input.accesses(object));
        let variable =
            if let Object::Variable(global) = object { state.variable_of.get(&global) } else { None };
        let runs = |&index: &usize| {
            let function = self.input.module.function_of(accesses.list[index].inst);
            match variable.filter(|_| !accesses.is_traced) {
                Some(&variable) => state.find_site(&Site::Uses { variable, function, maker: None }).is_some(),
                None => {
                    matches!(object, Object::Alloca(_)) || !self.input.facts.reachers(function).is_empty()
                }
            }
        };
        (0..accesses.list.len()).filter(runs).map(|index| Val::Access(Access { object, index })).collect()
    }

    pub(super) fn escapes(&mut self, object: Option<Object>) -> Val {
        self.reads.extend(object.map(Aspect::Object));
        Val::Bool(object.is_none_or(|object| self.input.accesses(object).escape.is_some()))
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
        self.reads.extend(match builtin {
            Instructions => Some(Aspect::Body(id)),
            Attribute | HasAttribute | KernelMaxGroupSize | KernelFixedGroup | KernelWaveSize => {
                Some(Aspect::Attributes(id))
            }
            _ => None,
        });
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
            (KernelFreeBytes, _) => kernel()?.budget.tier(0).up_to.into(),
            (KernelDynamic, _) => Val::Bool(kernel()?.budget.dynamic),
            (KernelMaxGroupSize, _) => {
                let required =
                    function.group_shape.map(|shape| shape.into_iter().fold(1, u32::saturating_mul));
                Val::Int(kernel()?.launch.group_size.1.min(required.unwrap_or(u32::MAX).max(1)).into())
            }
            (KernelGroupShape, _) => {
                kernel()?.likely_shape().into_iter().map(|extent| Val::Int(extent.into())).collect()
            }
            (KernelGroupSize, _) => Val::Int(kernel()?.likely_shape().into_iter().product::<u32>().into()),
            (KernelFixedGroup, _) => {
                Val::Bool(kernel()?.expected.shape.is_some_and(|shape| function.group_shape == Some(shape)))
            }
            (KernelDynamicBytes, _) => kernel()?.expected.dynamic_bytes.unwrap_or(0).into(),
            (KernelFixedDynamic, _) => {
                Val::Bool(!kernel()?.budget.dynamic || kernel()?.expected.is_dynamic_promised)
            }
            (KernelArguments, _) => {
                Val::Map(input.module.launches.get(&id).map_or(&[][..], |launch| &launch.arguments).into())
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

    fn of_type(&self, builtin: Builtin, id: TypeId) -> Option<Val> {
        let types = &self.graph.analysis.types;
        let (element, length) = types.elements(id).unwrap_or((id, 1));
        let fields = if let Kind::Struct { fields, .. } = &types[id].kind { &fields[..] } else { &[] };
        Some(match builtin {
            TypeSize => types[id].size.into(),
            TypeAlign => types[id].align.into(),
            TypeElement => Val::Type(element),
            TypeLength => length.into(),
            TypeFields => fields.iter().map(|&(_, ty)| Val::Type(ty)).collect(),
            TypeOffsets => fields.iter().map(|&(offset, _)| Val::from(offset)).collect(),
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
}

fn is_zero(module: &Module, value: Value) -> bool {
    matches!(value, Value::Constant(constant) if matches!(module.constants[constant].kind, ConstantKind::Zero | ConstantKind::Int(0)))
}
