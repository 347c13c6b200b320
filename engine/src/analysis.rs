//! A module after the choice is made, and the last stages: plan, check, emit.

use crate::diagnosis::Diagnosis;
use crate::graph::{Action, Graph, Site, State};
use crate::input::VariableId;
use crate::{admit, check, plan, refuse, sharing};
use itertools::Itertools;
use lds_llvm::Ir;
use lds_model::plan::Plan;
use lds_solver::{FiringId, KernelId, Problem, Solution};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// What the rules would do to a module, and the trace of how that was decided.
pub struct Analysis<'a> {
    pub(crate) graph: Graph<'a>,
    pub(crate) problem: Problem,
    pub(crate) solution: Solution,
}

/// What a rewrite did.
#[derive(Clone, Debug)]
pub struct Rewritten {
    /// The kernels whose processor is known, in the module's order.
    pub kernels: Vec<KernelSummary>,
    /// Things that the user should know.
    pub warnings: Vec<Diagnosis>,
    /// A note for each rule that the budget kept from firing somewhere.
    pub over_budget: Vec<Diagnosis>,
}

/// A kernel's frame in figures.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct KernelSummary {
    /// The kernel's symbol.
    pub name: String,
    /// The size of its static frame.
    pub bytes: u64,
    /// That size rounded up to the hardware's granule.
    pub allocated: u64,
    /// The most that it may have.
    pub limit: u64,
    /// The waves per SIMD that its LDS allows.
    pub occupancy: u32,
    /// The same as `llc` counts them, without the granule.
    pub llc_occupancy: u32,
}

impl<'a> Analysis<'a> {
    /// Rewrites `ir`, from which the analysed module was read.
    pub fn apply(&self, ir: &mut Ir) -> Result<Rewritten, Diagnosis> {
        self.check()?;
        let plan::Planned { plan, expected, mut warnings } = plan::make(self)?;
        check::check(&self.state().input.facts, &plan, &expected).map_err(|fault| {
            Diagnosis::error("layout", format!("the rules give a wrong layout: {fault}")).with_help(
                "a rule must `place` a variable in every kernel that can run the uses that it replaces",
            )
        })?;
        sharing::recheck(self, ir)?;
        self.emit(ir, &plan)?;
        warnings.splice(..0, self.state().warnings.iter().cloned());
        if ir.lost_debug_info() {
            warnings.push(Diagnosis::warning(
                "debug-info",
                "its debug info is invalid or of another version, and is dropped",
            ));
        }
        Ok(Rewritten { kernels: self.kernels(), warnings, over_budget: self.budget_notes() })
    }

    /// Why the module cannot be rewritten, if it cannot.
    pub fn check(&self) -> Result<(), Diagnosis> {
        admit::check_addresses(&self.state().input)?;
        refuse::first_fault(self).map_or(Ok(()), Err)
    }

    /// The figures of each kernel whose processor is known.
    pub fn kernels(&self) -> Vec<KernelSummary> {
        let input = &self.state().input;
        let summary = |(kernel, frame): (&crate::input::Kernel, &lds_solver::Frame)| {
            let held = frame.size.saturating_add(frame.reserved.unwrap_or(0));
            KernelSummary {
                name: input.function_name(kernel.function).to_owned(),
                bytes: frame.size,
                allocated: frame.size.checked_next_multiple_of(kernel.launch.granule).unwrap_or(u64::MAX),
                limit: kernel.budget.limit,
                occupancy: kernel.launch.waves(held),
                llc_occupancy: kernel.launch.llc_waves(held),
            }
        };
        input.kernels.iter().zip(&self.solution.frames).map(summary).collect()
    }

    pub(crate) fn emit(&self, ir: &mut Ir, plan: &Plan) -> Result<(), Diagnosis> {
        ir.apply(self.state().input.module, plan).map_err(|error| {
            Diagnosis::error("emit", format!("the rules' result is not valid IR: {error}"))
                .with_help(format!("check what these rules emit: {}", self.emitting_rules()))
        })
    }

    /// The rules whose chosen firings do more than give uses an address.
    fn emitting_rules(&self) -> String {
        let state = self.state();
        let is_address =
            |action: &Action| action.site().is_some_and(|site| matches!(state.site(site), Site::Uses { .. }));
        let emitting = self.chosen().filter(|&id| !state.firings[id as usize].actions.iter().all(is_address));
        let suspects = Some(emitting.collect_vec())
            .filter(|ids| !ids.is_empty())
            .unwrap_or_else(|| self.chosen().collect());
        suspects.into_iter().map(|id| state.rule_name(id)).unique().join(", ")
    }

    pub(crate) fn state(&self) -> &State<'a> {
        &self.graph.analysis
    }

    pub(crate) fn chosen(&self) -> impl Iterator<Item = FiringId> + '_ {
        self.solution.chosen.iter().zip(0..).filter_map(|(&chosen, id)| chosen.then_some(id))
    }

    /// What the chosen firings change.
    pub(crate) fn actions(&self) -> impl Iterator<Item = (FiringId, &Action)> {
        self.chosen()
            .flat_map(|id| self.state().firings[id as usize].actions.iter().map(move |action| (id, action)))
    }

    pub(crate) fn places(&self, firing: FiringId, variable: VariableId) -> bool {
        self.problem.firings[firing as usize]
            .placements
            .iter()
            .any(|placement| placement.variable == variable.0)
    }

    /// The pairs that chosen firings allow to overlap in a kernel.
    pub(crate) fn shares(&self) -> impl Iterator<Item = (VariableId, VariableId, KernelId)> {
        let shares = self.chosen().flat_map(|id| &self.problem.firings[id as usize].shares);
        shares.map(|&(a, b, kernel)| (VariableId(a), VariableId(b), kernel))
    }

    /// Those of them that do overlap.
    pub(crate) fn overlaps(&self) -> impl Iterator<Item = (VariableId, VariableId, KernelId)> {
        self.shares().filter(|&(a, b, kernel)| {
            let (variables, frame) = (&self.state().variables, &self.solution.frames[kernel as usize]);
            let addresses = frame.address(a.0).zip(frame.address(b.0));
            addresses.is_some_and(|(at_a, at_b)| {
                at_a < at_b + variables[b].size && at_b < at_a + variables[a].size
            })
        })
    }

    /// For each variable in each frame, the chosen firings that put it there, with the index of the placement.
    pub(crate) fn placers(&self) -> Placers {
        let mut placers = Placers::default();
        for id in self.chosen() {
            for (index, placement) in self.problem.firings[id as usize].placements.iter().enumerate() {
                for &kernel in placement.kernels.iter() {
                    placers.entry((VariableId(placement.variable), kernel)).or_default().push((id, index));
                }
            }
        }
        placers
    }

    /// The names of the rules that placed a variable in a kernel.
    pub(crate) fn strategy(&self, placers: &Placers, variable: VariableId, kernel: KernelId) -> String {
        let firings = placers.get(&(variable, kernel)).into_iter().flatten();
        firings.map(|&(id, _)| self.state().rule_name(id)).sorted().dedup().join(", ")
    }
}

pub(crate) type Placers = FxHashMap<(VariableId, KernelId), smallvec::SmallVec<[(FiringId, usize); 1]>>;
