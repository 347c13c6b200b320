//! The ways to an object's bytes other than its own address.

use crate::address::effect::touches;
use crate::query::space_of;
use crate::{Access, Facts, Object};
use itertools::Itertools;
use lds_model::intrinsics::Meaning;
use lds_model::ir::{Linkage, Op, Value};
use lds_model::types::space;
use lds_model::{FunctionId, GlobalId, InstId};
use rustc_hash::FxHashSet;

/// The ways to the LDS after a kernel's static frame.
pub(crate) struct Dynamic {
    /// Each kernel with each variable of no size that it reaches. Sorted.
    by_kernel: Vec<(FunctionId, GlobalId)>,
    /// Each kernel with a call of `llvm.amdgcn.groupstaticsize` that it reaches. Sorted.
    static_sizes: Vec<(FunctionId, InstId)>,
}

/// The second halves of the sorted `pairs` that start with `kernel`.
fn of_kernel<T: Copy>(pairs: &[(FunctionId, T)], kernel: FunctionId) -> impl Iterator<Item = T> {
    let rest = &pairs[pairs.partition_point(|pair| pair.0 < kernel)..];
    rest.iter().take_while(move |pair| pair.0 == kernel).map(|pair| pair.1)
}

impl Facts<'_> {
    fn dynamic(&self) -> &Dynamic {
        self.lazy().dynamic.get_or_init(|| {
            let uses = self.uses().iter().filter(|found| self.is_dynamic(found.variable));
            let by_kernel =
                uses.flat_map(|found| found.runners.iter().map(|&kernel| (kernel, found.variable)));
            let calls = self.calls_of(|intrinsic| intrinsic.meaning == Meaning::StaticSize).into_iter();
            let static_sizes = calls.flat_map(|call| {
                self.reachers(self.module.function_of(call)).iter().map(move |&kernel| (kernel, call))
            });
            Dynamic {
                by_kernel: by_kernel.sorted().dedup().collect(),
                static_sizes: static_sizes.sorted().collect(),
            }
        })
    }

    /// `object`, and the dynamic variables that share a kernel with it or with one of those.
    pub(crate) fn at_same_address(&self, object: Object) -> Vec<Object> {
        let first = match object {
            Object::Variable(variable) if self.is_dynamic(variable) => variable,
            _ => return vec![object],
        };
        let (mut variables, mut kernels, mut work) =
            (FxHashSet::default(), FxHashSet::default(), vec![first]);
        while let Some(variable) = work.pop() {
            if variables.insert(variable) {
                let runners = self.uses_of(variable).iter().flat_map(|found| found.runners.iter());
                for &kernel in runners.filter(|&&kernel| kernels.insert(kernel)) {
                    work.extend(of_kernel(&self.dynamic().by_kernel, kernel));
                }
            }
        }
        variables.into_iter().map(Object::Variable).sorted().collect()
    }

    /// An instruction by which `object` may be touched other than through its own address. `own` are the
    /// accesses through that.
    pub(crate) fn reached_otherwise(&self, object: Object, own: &[Access]) -> Option<InstId> {
        let module = self.module;
        let static_size = |kernel| of_kernel(&self.dynamic().static_sizes, kernel).next();
        match (object, self.space_of(object)) {
            (Object::Variable(variable), space::LDS) if module.globals[variable].address.is_some() => {
                own.first().map(|access| access.inst)
            }
            (Object::Variable(variable), space::LDS) if self.is_dynamic(variable) => {
                let mut kernels = self.uses_of(variable).iter().flat_map(|found| found.runners.iter());
                kernels.find_map(|&kernel| static_size(kernel).or_else(|| self.lds_parameter_use(kernel)))
            }
            (Object::Argument(kernel, _), space::LDS) => static_size(kernel).or_else(|| {
                let variable = of_kernel(&self.dynamic().by_kernel, kernel).next()?;
                self.uses_of(variable).first()?.insts.first().copied()
            }),
            (Object::Alloca(_), _) | (Object::Variable(_), space::LDS) => None,
            (Object::Variable(variable), _) if module.globals[variable].linkage == Linkage::Local => None,
            (Object::Variable(_), _) => self.stray_access(module.function_ids(), own),
            (Object::Argument(kernel, _), _) => {
                let reached = self.call_graph_callees([kernel]);
                self.stray_access(module.function_ids().filter(|id| reached[id.index()]), own)
            }
        }
    }

    /// A use of one of the kernel's pointers into LDS, which the launch puts where dynamic LDS is.
    fn lds_parameter_use(&self, kernel: FunctionId) -> Option<InstId> {
        let parameters =
            (0..self.module.functions[kernel].parameters.len() as u32).map(|at| Value::Argument(kernel, at));
        let pointers = parameters.filter(|&parameter| space_of(self.module, parameter) == Some(space::LDS));
        pointers.flat_map(|pointer| self.references.direct(pointer)).find_map(|at| match at.user {
            Value::Inst(inst) => Some(inst),
            _ => None,
        })
    }

    /// An instruction of `functions` that may touch memory which the host knows, other than by one of `own`.
    fn stray_access(&self, functions: impl Iterator<Item = FunctionId>, own: &[Access]) -> Option<InstId> {
        let module = self.module;
        let is_stray = |inst: InstId| {
            let operation = &module.insts[inst].operation;
            let is_foreign = |operand: u32| {
                let pointer = operation.operands[operand as usize];
                own.binary_search_by_key(&(inst, operand), |access| (access.inst, access.operand)).is_err()
                    && self.may_be_global(pointer)
            };
            touches(module, inst).any(|(operand, _)| is_foreign(operand))
                || operation.op == Op::Call
                    && self.body_called(inst).is_none()
                    && self.has_unknown_effects(inst)
        };
        functions.flat_map(|function| module.functions[function].inst_ids()).find(|&inst| is_stray(inst))
    }

    /// Whether `pointer` may point to memory outside the work-group, other than the launch's description.
    pub(crate) fn may_be_global(&self, pointer: Value) -> bool {
        let is_inside = |space| matches!(space, space::LDS | space::PRIVATE);
        match space_of(self.module, pointer) {
            Some(space) if is_inside(space) => false,
            space => match self.origins([self.node(pointer)]) {
                Some(objects) => objects.iter().any(|&object| !is_inside(self.space_of(object))),
                None => space != Some(space::CONSTANT),
            },
        }
    }

    /// Whether a call of something without a body may touch memory in ways that the table does not list.
    pub(crate) fn has_unknown_effects(&self, call: InstId) -> bool {
        use crate::address::effect::{Effect, effect};
        let module = self.module;
        let Some(callee) = module.callee(call).map(|callee| &module.functions[callee]) else { return true };
        let passed = crate::query::arguments(&module.insts[call].operation);
        let is_lost = |(at, &value): (u32, &Value)| {
            space_of(module, value).is_some()
                && matches!(effect(module, Value::Inst(call), at), Effect::Escape)
        };
        match callee.intrinsic().filter(|intrinsic| intrinsic.is_known()) {
            Some(intrinsic) => {
                intrinsic.loads_to_lds()
                    || intrinsic.meaning == Meaning::Call
                    || (0..).zip(passed).any(is_lost)
            }
            None => crate::calls::is_replaceable(callee) || callee.attribute("memory") != Some("none"),
        }
    }
}
