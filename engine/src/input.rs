//! A module's kernels and variables, as the rules and the solver see them.

use crate::alignment::LlvmFrames;
use crate::cost::{CostModel, Launch};
use crate::diagnosis::Diagnosis;
use crate::launch::{Expected, PROMISE};
use crate::{Options, alignment, names};
use lds_facts::{Facts, Object, Use};
use lds_model::intrinsics::Meaning;
use lds_model::ir::{ConstantKind, Global, Module, Value};
use lds_model::types::space;
use lds_model::{FunctionId, GlobalId, TypeId};
use lds_solver::{KernelId, Tier};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The widest LDS access, and so the most alignment that is of any use.
pub(crate) const WIDEST_ACCESS: u64 = 16;

lds_model::id!(/** An LDS variable to place. */ VariableId for Variable);

/// An LDS variable without an address: the input's, or one that a rule made.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its symbol, which no other variable has.
    pub name: String,
    pub ty: TypeId,
    pub size: u64,
    pub align: u64,
    pub origin: Origin,
}

/// Where a variable comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Input(GlobalId),
    Firing(lds_solver::FiringId),
}

impl Variable {
    pub fn is_dynamic(&self) -> bool {
        self.size == 0
    }

    pub fn global(&self) -> Option<GlobalId> {
        match self.origin {
            Origin::Input(global) => Some(global),
            Origin::Firing(_) => None,
        }
    }

    /// The firing that made it.
    pub fn maker(&self) -> Option<lds_solver::FiringId> {
        match self.origin {
            Origin::Input(_) => None,
            Origin::Firing(maker) => Some(maker),
        }
    }

    /// The alignment that lets its accesses be as wide as its size allows.
    pub fn preferred_align(&self) -> u64 {
        alignment::widened(self.size, self.align)
    }
}

/// A kernel whose processor is known.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub function: FunctionId,
    pub cpu: String,
    pub launch: Launch,
    pub expected: Expected,
    pub budget: lds_solver::Kernel,
    /// Its `amdgpu-lds-size` does not cover the placed variables that it reaches.
    pub understated: bool,
    /// It finds dynamic LDS by asking for the size of its frame.
    pub reads_static_size: bool,
    /// The set of just this kernel, which every table's placements share.
    pub alone: Arc<[KernelId]>,
}

/// The module with what follows from it alone.
pub struct Input<'m> {
    pub module: &'m Module,
    pub facts: Facts<'m>,
    pub kernels: Vec<Kernel>,
    /// Why a kernel without LDS is not among them. It matters only to rules that could give it some.
    pub unknown_target: Option<Diagnosis>,
    kernel_ids: FxHashMap<FunctionId, KernelId>,
    pub llvm_frames: LlvmFrames,
}

/// What a kernel reaches before anything is placed.
#[derive(Clone, Default)]
struct Reached {
    /// The variables that its own code names.
    own: Vec<GlobalId>,
    unplaced: bool,
    dynamic: bool,
    static_size: bool,
    placed_end: u64,
    dynamic_start: Option<u64>,
}

impl<'m> Input<'m> {
    pub fn new(module: &'m Module, cost: &CostModel, options: &Options) -> Result<Self, Diagnosis> {
        let facts = Facts::new(module, options.reach);
        let reached = reached(module, &facts);
        let (mut tiers, llvm_frames) = (FxHashMap::default(), LlvmFrames::default());
        let (mut kernels, mut unknown_target) = (Vec::new(), None);
        for &function in facts.kernels().iter().filter(|_| !module.sanitized) {
            let reached = &reached[function.index()];
            match Kernel::new(&facts, function, reached, &llvm_frames, cost, options, &mut tiers) {
                Ok(kernel) => kernels.push(Kernel { alone: [kernels.len() as KernelId].into(), ..kernel }),
                Err(error) if reached.unplaced || reached.placed_end > 0 => return Err(error.about(function)),
                Err(error) => unknown_target = unknown_target.or(Some(error.about(function))),
            }
        }
        let kernel_ids = kernels.iter().zip(0..).map(|(kernel, id)| (kernel.function, id)).collect();
        Ok(Self { module, facts, kernels, unknown_target, kernel_ids, llvm_frames })
    }

    pub fn kernel_id(&self, function: FunctionId) -> Option<KernelId> {
        self.kernel_ids.get(&function).copied()
    }

    pub fn function_name(&self, function: FunctionId) -> &'m str {
        &self.module.functions[function].name
    }

    pub fn use_in(&self, variable: GlobalId, function: FunctionId) -> Option<&Use> {
        let uses = self.facts.uses_of(variable);
        uses.binary_search_by_key(&function, |used| used.function).ok().map(|at| &uses[at])
    }

    /// The uses of variables that have no address yet.
    pub fn unplaced_uses(&self) -> impl Iterator<Item = &Use> {
        self.facts.uses().iter().filter(|used| is_unplaced(&self.module.globals[used.variable]))
    }

    /// Whether a wider alignment would keep the back end from splitting an access, or let it merge two.
    pub fn gains_by_alignment(&self, variable: &Variable) -> bool {
        let Some(global) = variable.global().filter(|_| variable.align < variable.preferred_align()) else {
            return false;
        };
        let is_wider = |access: &lds_facts::Access| access.size.is_none_or(|size| size > variable.align);
        self.facts.bare_accesses(Object::Variable(global)).list.iter().any(is_wider)
            || self.facts.has_adjacent_accesses(global)
    }

    /// The variable behind an unplaced global.
    pub fn variable(&self, id: GlobalId) -> Variable {
        let global = &self.module.globals[id];
        let size = self.module.types[global.ty].size;
        let mut variable = Variable {
            name: if global.name.is_empty() { format!("unnamed.{}", id.0) } else { global.name.clone() },
            ty: global.ty,
            size,
            align: global.align,
            origin: Origin::Input(id),
        };
        variable.align = alignment::of_variable(self, id, &variable);
        variable
    }
}

/// Whether `global` is LDS data that has no address yet.
pub(crate) fn is_unplaced(global: &Global) -> bool {
    is_data(global) && global.address.is_none()
}

/// Whether `global` is a variable that takes LDS.
pub(crate) fn is_data(global: &Global) -> bool {
    global.space == space::LDS && !global.is_alias && !global.is_barrier
}

/// The initialiser of `global`, unless it leaves the contents undefined.
pub(crate) fn initial_value(module: &Module, global: GlobalId) -> Option<Value> {
    let global = &module.globals[global];
    let undefined = |value: &Value| matches!(*value, Value::Constant(constant) if matches!(module.constants[constant].kind, ConstantKind::Undefined));
    global.initializer.filter(|value| !undefined(value) && module.types[global.ty].size > 0)
}

/// The number of a kernel's arguments that point into LDS, which the runtime allocates after the frame.
pub(crate) fn lds_arguments(module: &Module, kernel: FunctionId) -> usize {
    module.functions[kernel]
        .parameters
        .iter()
        .filter(|&&ty| module.types.space(ty) == Some(space::LDS))
        .count()
}

fn reached(module: &Module, facts: &Facts) -> Vec<Reached> {
    let mut reached = vec![Reached::default(); module.functions.len()];
    for used in facts.uses().iter().filter(|used| is_data(&module.globals[used.variable])) {
        let global = &module.globals[used.variable];
        let size = module.types[global.ty].size;
        reached[used.function.index()].own.push(used.variable);
        for kernel in used.reachers.iter() {
            let reached = &mut reached[kernel.index()];
            reached.dynamic |= size == 0;
            match global.address {
                None => reached.unplaced = true,
                Some(address) if size == 0 => reached.dynamic_start = Some(address),
                Some(address) => reached.placed_end = reached.placed_end.max(address.saturating_add(size)),
            }
        }
    }
    for function in facts.callers_of(|intrinsic| intrinsic.meaning == Meaning::StaticSize) {
        facts.reachers(function).iter().for_each(|kernel| reached[kernel.index()].static_size = true);
    }
    reached
}

impl Kernel {
    /// Where only bounds are known, a row of the most work-items.
    pub fn likely_shape(&self) -> [u32; 3] {
        self.expected.shape.unwrap_or([self.launch.group_size.1, 1, 1])
    }

    fn new(
        facts: &Facts,
        id: FunctionId,
        reached: &Reached,
        llvm_frames: &LlvmFrames,
        cost: &CostModel,
        options: &Options,
        tiers: &mut FxHashMap<Launch, Arc<[Tier]>>,
    ) -> Result<Self, Diagnosis> {
        let (module, function) = (facts.module, &facts.module.functions[id]);
        let name = || names::quoted(&function.name);
        let cpu = function.attribute("target-cpu").filter(|cpu| !cpu.is_empty()).or(options.cpu.as_deref());
        let cpu = cpu.ok_or_else(|| {
            Diagnosis::error(
                "no-target",
                format!(
                    "kernel {} has no `target-cpu`, and no --mcpu is given, so its LDS limit is unknown",
                    name()
                ),
            )
            .with_help("name the processor, as in `--mcpu gfx942`")
        })?;
        let target = cost.target(cpu).ok_or_else(|| {
            Diagnosis::error("unknown-target", format!("kernel {} is for `{cpu}`, an unknown target", name()))
                .with_help(cost.unknown_target_help(cpu))
        })?;

        let mut stated =
            function.attribute("amdgpu-lds-size").unwrap_or("").split(',').map(|n| n.trim().parse().ok());
        let (least, most): (Option<u64>, Option<u64>) = (stated.next().flatten(), stated.next().flatten());
        // The check of a promise knows the size of the frame.
        let checks_size =
            lds_arguments(module, id) > 0 && function.attribute(PROMISE).is_some_and(|it| !it.ends_with(';'));
        let sealed = reached.dynamic_start.is_some() || least.is_some() && least == most || checks_size;
        let occupied = least.unwrap_or(0).max(reached.placed_end).max(reached.dynamic_start.unwrap_or(0));
        let dynamic = reached.dynamic || reached.static_size || sealed || lds_arguments(module, id) > 0;
        let traced_static = || dynamic.then(|| occupied.saturating_add(llvm_frames.size(facts, id)));
        let expected = Expected::of(facts, id, &reached.own, traced_static);
        let launch =
            Launch::of(function, target).expecting(expected.size(), expected.dynamic_bytes.unwrap_or(0));
        let promised = expected.dynamic_bytes.filter(|_| expected.is_dynamic_promised);
        let mut budget = lds_solver::Kernel {
            limit: launch.limit.saturating_sub(promised.unwrap_or(0)),
            occupied,
            sealed,
            dynamic,
            granule: launch.granule,
            weight: 1,
            tiers: tiers.entry(launch).or_insert_with(|| launch.tiers().into()).clone(),
        };
        apply_settings(&mut budget, &function.name, cost)?;
        let understated = least.unwrap_or(0) < reached.placed_end;
        let (cpu, reads_static_size) = (cpu.to_owned(), reached.static_size);
        Ok(Self {
            function: id,
            cpu,
            launch,
            expected,
            budget,
            understated,
            reads_static_size,
            alone: Arc::default(),
        })
    }
}

fn apply_settings(budget: &mut lds_solver::Kernel, symbol: &str, cost: &CostModel) -> Result<(), Diagnosis> {
    let (mut max_bytes, mut min_occupancy) = (None, None);
    for settings in cost.kernels.iter().filter(|settings| names::is_named(symbol, &settings.name)) {
        budget.weight = settings.weight.unwrap_or(budget.weight);
        max_bytes = settings.max_bytes.or(max_bytes);
        min_occupancy = settings.min_occupancy.or(min_occupancy);
    }
    budget.limit = budget.limit.min(max_bytes.unwrap_or(u64::MAX));
    if let Some(wanted) = min_occupancy {
        let tier = budget.tiers.iter().take_while(|tier| tier.waves >= wanted).last().ok_or_else(|| {
            let kernel = names::quoted(symbol);
            Diagnosis::error(
                "occupancy",
                format!("kernel {kernel} cannot have {wanted} waves per SIMD, even with no LDS"),
            )
            .with_help("lower `min_occupancy` in the cost model")
        })?;
        budget.limit = budget.limit.min(tier.up_to);
    }
    Ok(())
}
