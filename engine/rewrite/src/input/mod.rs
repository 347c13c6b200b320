//! A module's kernels and variables, as the rules and the solver see them.

mod alignment;
mod kernel;
mod operation;
mod variable;

pub use kernel::{Kernel, lds_arguments};
pub use operation::{MAX_RAW_BITS, has_effects, op_name, price_of, raw_bits};
pub use variable::{
    Origin, Variable, VariableId, WIDEST_ACCESS, initial_value, is_data, is_unplaced, widened,
};

use crate::cost::CostModel;
use crate::diagnosis::Diagnosis;
use crate::launch::Expected;
use crate::options::Options;
use alignment::LlvmFrames;
use kernel::{Known, reached};
use lds_facts::{Access, Estimates, Facts, Hop, Likely, Object, Use};
use lds_model::ir::{Module, Op};
use lds_model::{FunctionId, GlobalId, InstId};
use lds_solver::KernelId;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// What stands for the middle of a long call path.
pub const GAP: &str = "...";

/// The module with what follows from it alone.
pub struct Input<'m> {
    pub module: &'m Module,
    pub facts: Facts<'m>,
    pub kernels: Vec<Kernel>,
    /// Why a kernel without LDS is not among them. It matters only to rules that could give it some.
    pub unknown_target: Option<Diagnosis>,
    /// By function.
    kernel_ids: Vec<Option<KernelId>>,
    pub llvm_frames: LlvmFrames,
}

/// What rules see of an object's accesses.
#[derive(Clone, Copy)]
pub struct Accesses<'f> {
    pub list: &'f [Access],
    pub escape: Option<InstId>,
    /// The list follows the address through calls or memory.
    pub is_traced: bool,
}

impl<'m> Input<'m> {
    /// `guessed` has the launches that an earlier stage has guessed.
    pub fn new(
        module: &'m Module,
        cost: &CostModel,
        options: &Options,
        guessed: &FxHashMap<FunctionId, Expected>,
    ) -> Result<Self, Diagnosis> {
        let facts = Facts::new(module, options.reach);
        let reached = reached(module, &facts);
        let (mut tiers, llvm_frames) = (FxHashMap::default(), LlvmFrames::default());
        let (mut kernels, mut unknown_target) = (Vec::new(), None);
        let known = Known { facts: &facts, llvm_frames: &llvm_frames, cost, options, guessed };
        for &function in facts.kernels().iter().filter(|_| !module.sanitized) {
            let reached = &reached[function.index()];
            match Kernel::new(&known, function, reached, &mut tiers) {
                Ok(kernel) => kernels.push(Kernel { alone: [kernels.len() as KernelId].into(), ..kernel }),
                Err(error) if reached.unplaced || reached.placed_end > 0 => return Err(error.about(function)),
                Err(error) => unknown_target = unknown_target.or(Some(error.about(function))),
            }
        }
        let mut kernel_ids = vec![None; module.functions.len()];
        kernels.iter().zip(0..).for_each(|(kernel, id)| kernel_ids[kernel.function.index()] = Some(id));
        Ok(Self { module, facts, kernels, unknown_target, kernel_ids, llvm_frames })
    }

    pub fn kernel_id(&self, function: FunctionId) -> Option<KernelId> {
        self.kernel_ids[function.index()]
    }

    pub fn function_name(&self, function: FunctionId) -> &'m str {
        &self.module.functions[function].name
    }

    pub fn use_in(&self, variable: GlobalId, function: FunctionId) -> Option<&Use> {
        let uses = self.facts.uses_of(variable);
        uses.binary_search_by_key(&function, |used| used.function).ok().map(|at| &uses[at])
    }

    /// The address is traced only where that is needed, and leads to a complete list.
    pub fn accesses(&self, object: Object) -> Accesses<'_> {
        let bare = self.facts.bare_accesses(object);
        // The rules that move private memory need all its pointers in one function.
        let is_worth_tracing = bare.escape.is_some() && !matches!(object, Object::Alloca(_));
        match is_worth_tracing.then(|| self.facts.traced(object)).filter(|it| it.escape.is_none()) {
            Some(traced) => Accesses { list: &traced.list, escape: None, is_traced: true },
            None => Accesses { list: &bare.list, escape: bare.escape, is_traced: false },
        }
    }

    /// The accesses that forbid two variables to overlap in a kernel, as indices into [`Self::accesses`].
    pub fn clashes(&self, a: GlobalId, b: GlobalId, kernel: FunctionId) -> Vec<(GlobalId, usize)> {
        let listed = |(global, index): (GlobalId, usize)| {
            let (object, place) = (Object::Variable(global), |it: &Access| (it.inst, it.operand));
            let wanted = place(&self.facts.traced(object).list[index]);
            Some((global, self.accesses(object).list.binary_search_by_key(&wanted, place).ok()?))
        };
        self.facts.traced_clashes(a, b, kernel).into_iter().filter_map(listed).collect()
    }

    /// The symbols from a kernel to a use of a variable. Of a long path, so many at each end, and [`GAP`] between.
    pub fn call_path(&self, kernel: FunctionId, variable: GlobalId, ends: usize) -> Vec<String> {
        let name = |hop: &Option<Hop>| hop.map_or(GAP, |hop| self.function_name(hop.function)).to_owned();
        self.facts.call_path_ends(kernel, variable, ends).iter().map(name).collect()
    }

    /// The kernels that can run a function.
    pub fn runners(&self, function: FunctionId) -> impl Iterator<Item = &Kernel> {
        self.facts
            .reachers(function)
            .iter()
            .filter_map(|&id| Some(&self.kernels[self.kernel_id(id)? as usize]))
    }

    /// What a kernel is likely to do at the launch that it is costed at.
    pub fn estimates(&self, kernel: &Kernel) -> Rc<Estimates> {
        let likely =
            Likely::new(kernel.likely_shape(), kernel.launch.wave_size, kernel.expected.dynamic_bytes);
        self.facts.estimates(kernel.function, &likely)
    }

    /// An estimate of how often waves execute an instruction, in one work-group of each kernel.
    pub fn runs(&self, inst: InstId) -> u64 {
        let kernels = self.runners(self.module.function_of(inst));
        kernels.map(|kernel| self.runs_in(kernel, inst)).fold(0, u64::saturating_add)
    }

    /// The same for one kernel. A profile goes before trip counts.
    pub fn runs_in(&self, kernel: &Kernel, inst: InstId) -> u64 {
        let block = self.module.insts[inst].block;
        let branches = matches!(
            self.module.insts[InstId(self.module.blocks[block].insts.end - 1)].operation.op,
            Op::Br | Op::Switch
        );
        match self.module.launches.get(&kernel.function).and_then(|launch| launch.runs.as_ref()) {
            Some(runs) if branches => runs.get(&block).copied().unwrap_or(0),
            _ => self.estimates(kernel).runs(inst),
        }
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
            is_growth: false,
        };
        variable.align = alignment::of_variable(&self.facts, &self.llvm_frames, id, &variable);
        variable
    }
}
