//! A kernel's processor, launch and budget.

use super::alignment::LlvmFrames;
use super::variable::is_data;
use crate::cost::{CostModel, Launch};
use crate::diagnosis::Diagnosis;
use crate::launch::{Expected, PROMISE};
use crate::names;
use crate::options::Options;
use lds_facts::Facts;
use lds_model::intrinsics::Meaning;
use lds_model::ir::Module;
use lds_model::types::space;
use lds_model::{FunctionId, GlobalId};
use lds_solver::{KernelId, Tier};
use rustc_hash::FxHashMap;
use std::sync::Arc;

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

/// What a kernel reaches before anything is placed.
#[derive(Clone, Default)]
pub(super) struct Reached {
    /// The variables that its own code names.
    own: Vec<GlobalId>,
    pub unplaced: bool,
    dynamic: bool,
    static_size: bool,
    pub placed_end: u64,
    dynamic_start: Option<u64>,
}

/// What all kernels of a module are described from.
pub(super) struct Known<'k, 'm> {
    pub facts: &'k Facts<'m>,
    pub llvm_frames: &'k LlvmFrames,
    pub cost: &'k CostModel,
    pub options: &'k Options,
    pub guessed: &'k FxHashMap<FunctionId, Expected>,
}

/// The number of a kernel's arguments that point into LDS, which the runtime allocates after the frame.
pub fn lds_arguments(module: &Module, kernel: FunctionId) -> usize {
    module.functions[kernel]
        .parameters
        .iter()
        .filter(|&&ty| module.types.space(ty) == Some(space::LDS))
        .count()
}

pub(super) fn reached(module: &Module, facts: &Facts) -> Vec<Reached> {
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

    pub(super) fn new(
        &Known { facts, llvm_frames, cost, options, guessed }: &Known,
        id: FunctionId,
        reached: &Reached,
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
        let expected =
            guessed.get(&id).copied().unwrap_or_else(|| Expected::of(facts, id, &reached.own, traced_static));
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
        let (cpu, reads_static_size) =
            (lds_model::processors::successor(cpu).to_owned(), reached.static_size);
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
