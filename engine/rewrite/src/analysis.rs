//! A module after the choice among one pass's firings is made.

use crate::diagnosis::Diagnosis;
use crate::graph::{Action, Graph, State, Stop, Verdict};
use crate::history::Round;
use crate::input::Input;
use crate::input::VariableId;
use crate::options::Setup;
use crate::pass::{Part, Pass};
use crate::twins::Merged;
use crate::{admit, fire, layout, order, problem, simplify};
use itertools::Itertools;
use lds_dsl::source::Span;
use lds_llvm::Listing;
use lds_model::ir::Module;
use lds_solver::{Contest, FiringId, KernelId, Placement, Problem, Solution};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

/// What the rules would do to a module, and the trace of how that was decided.
pub struct Analysis<'a> {
    pub graph: Graph<'a>,
    pub problem: Problem,
    /// What the solver got in its place, if it is not that.
    merged: Option<Merged>,
    pub solution: Solution,
    /// The chosen firings that need fresh facts, each with one that changes what it read.
    pub waiting: BTreeMap<FiringId, FiringId>,
    /// What led from the input to the module that is analysed.
    pub earlier: &'a [Round<'a>],
}

impl<'a> Setup<'a> {
    /// Runs one pass.
    pub fn analyze(self, module: &'a Module, pass: Pass) -> Result<Analysis<'a>, Diagnosis> {
        admit::check_triple(&module.triple)?;
        self.cost.check_terms(self.rules)?;
        let input = Rc::new(Input::new(module, self.cost, self.options, &pass.expected)?);
        let mut graph = fire::saturate(State::new(input, self, pass))?;
        layout::refine_prices(&mut graph.analysis);
        let problem = problem::pose(&mut graph);
        let tie_breaks = problem::tie_breaks(&graph.analysis);
        let merged = Merged::of(&graph.analysis, &problem)?;
        let solve = |problem| lds_solver::solve_with(problem, self.options.effort, &tie_breaks);
        let mut solution =
            merged.as_ref().map_or_else(|| solve(&problem), |it| it.spread(solve(&it.problem)));
        problem::pad_ends(&graph.analysis.input, &mut solution);
        let mut analysis =
            Analysis { graph, problem, merged, solution, waiting: BTreeMap::new(), earlier: &[] };
        analysis.waiting =
            order::waiting(analysis.state(), &analysis.problem, &analysis.emitted().collect_vec());
        if analysis.state().pass.is_early() {
            for id in analysis.emitted().collect_vec() {
                layout::elaborate(&mut analysis.graph.analysis, id);
                simplify::firing(&mut analysis.graph.analysis, id);
            }
            analysis.note_lapses();
        }
        Ok(analysis)
    }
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
    /// No later round reports on a match that is gone by then, so this one does.
    fn note_lapses(&mut self) {
        let state = &mut self.graph.analysis;
        for (&id, &disturber) in &self.waiting {
            if state.pass.lapsed.contains(&state.match_of(id).key(state)) {
                state.matches[state.firings[id as usize].origin].verdict =
                    Verdict::Stopped(state.stops.len());
                state.stops.push(Stop::Lapsed(state.rule_name(disturber).into()));
            }
        }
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

    pub fn state(&self) -> &State<'a> {
        &self.graph.analysis
    }

    pub fn chosen(&self) -> impl Iterator<Item = FiringId> + '_ {
        self.solution.chosen.iter().zip(0..).filter_map(|(&chosen, id)| chosen.then_some(id))
    }

    /// Whether this pass carries the firing out.
    pub fn emits(&self, id: FiringId) -> bool {
        let state = self.state();
        let is_its_turn =
            || state.parts[state.firings[id as usize].rule] == Part::Emits && !self.waiting.contains_key(&id);
        self.solution.chosen[id as usize] && (!state.pass.is_early() || is_its_turn())
    }

    pub fn emitted(&self) -> impl Iterator<Item = FiringId> + '_ {
        self.chosen().filter(|&id| self.emits(id))
    }

    /// What those firings change.
    pub fn actions(&self) -> impl Iterator<Item = (FiringId, &Action)> {
        self.emitted()
            .flat_map(|id| self.state().firings[id as usize].actions.iter().map(move |action| (id, action)))
    }

    /// Whether the module is complete without the firing.
    pub fn can_do_without(&self, id: FiringId) -> bool {
        let firing = &self.problem.firings[id as usize];
        let is_needed = |&site: &u32| self.problem.sites[site as usize] != lds_solver::Site::Optional;
        !firing.must && (firing.is_gainful() || !firing.claims.iter().any(is_needed))
    }

    /// The input's listing, for the module that is analysed.
    pub fn own_listing<'l>(&self, listing: &'l Listing) -> Cow<'l, Listing> {
        self.state()
            .pass
            .lineage
            .as_ref()
            .map_or(Cow::Borrowed(listing), |it| Cow::Owned(it.listing(listing)))
    }

    /// A firing's placements, each with where it is written.
    pub fn placements(&self, firing: FiringId) -> impl Iterator<Item = (&Placement, Span)> + Clone {
        let placer = self.state().placer(firing) as usize;
        self.problem.firings[placer]
            .placements
            .iter()
            .zip(self.state().firings[placer].place_spans.iter().copied())
    }

    pub fn places(&self, firing: FiringId, variable: VariableId) -> bool {
        self.placements(firing).any(|(placement, _)| placement.variable == variable.0)
    }

    /// By firing: why it was not chosen, for the unchosen ones that `wanted` picks.
    pub fn contests(&self, wanted: impl Fn(FiringId) -> bool) -> Contests {
        self.try_losers(wanted, true)
    }

    /// The same without the prices, which only an explanation shows.
    pub(crate) fn unpriced_contests(&self, wanted: impl Fn(FiringId) -> bool) -> Contests {
        self.try_losers(wanted, false)
    }

    fn try_losers(&self, wanted: impl Fn(FiringId) -> bool, priced: bool) -> Contests {
        let chosen = &self.solution.chosen;
        let ids =
            (0..chosen.len() as FiringId).filter(|&id| !chosen[id as usize] && wanted(id)).collect_vec();
        let contests = match &self.merged {
            _ if ids.is_empty() => Vec::new(),
            Some(merged) => merged.contests(&self.problem, &self.solution, &ids, priced),
            None => lds_solver::contests(&self.problem, &self.solution, &ids, priced),
        };
        ids.into_iter().zip(contests).collect()
    }

    /// The pairs that chosen firings allow to overlap in a kernel.
    pub fn shares(&self) -> impl Iterator<Item = (VariableId, VariableId, KernelId)> {
        let shares = self.chosen().flat_map(|id| &self.problem.firings[id as usize].shares);
        shares.map(|&(a, b, kernel)| (VariableId(a), VariableId(b), kernel))
    }

    /// Those of them that do overlap.
    pub fn overlaps(&self) -> impl Iterator<Item = (VariableId, VariableId, KernelId)> {
        self.shares().filter(|&(a, b, kernel)| {
            let (variables, frame) = (&self.state().variables, &self.solution.frames[kernel as usize]);
            let addresses = frame.address(a.0).zip(frame.address(b.0));
            addresses.is_some_and(|(at_a, at_b)| {
                at_a < at_b + variables[b].size && at_b < at_a + variables[a].size
            })
        })
    }

    /// For each variable in each frame, the firings that hold its chosen placements, with the index of each.
    pub fn placers(&self) -> Placers {
        let mut placers = Placers::default();
        for id in self.chosen().map(|id| self.state().placer(id)).unique() {
            for (index, placement) in self.problem.firings[id as usize].placements.iter().enumerate() {
                for &kernel in placement.kernels.iter() {
                    placers.entry((VariableId(placement.variable), kernel)).or_default().push((id, index));
                }
            }
        }
        placers
    }

    /// The names of the rules that placed a variable in a kernel.
    pub fn strategy(&self, placers: &Placers, variable: VariableId, kernel: KernelId) -> String {
        let firings = placers.get(&(variable, kernel)).into_iter().flatten();
        firings.map(|&(id, _)| self.state().rule_name(id)).sorted().dedup().join(", ")
    }
}

pub type Placers = FxHashMap<(VariableId, KernelId), smallvec::SmallVec<[(FiringId, usize); 1]>>;
pub type Contests = FxHashMap<FiringId, Contest>;
