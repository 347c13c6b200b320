//! The early stages in order. A stage takes another round while firings wait for fresh facts.

use super::Stages;
use crate::analysis::Analysis;
use crate::diagnosis::Diagnosis;
use crate::graph::{Kernels, Val};
use crate::history::{Round, Summary, Version};
use crate::launch::Source;
use crate::lineage::{Lineage, Maker};
use crate::options::Setup;
use crate::outcome::Outcome;
use crate::pass::{Key, Keys, Limits, Part, Pass};
use crate::{launch, plan, refuse};
use lds_dsl::Stage;
use lds_llvm::Ir;
use lds_model::ir::Module;
use lds_model::plan::Plan;
use std::rc::Rc;

/// The most rounds of one stage.
const MAX_ROUNDS: usize = 32;

/// A chosen firing that the module can do without.
#[derive(Clone)]
pub(super) struct Spare {
    pub key: Key,
    pub kernels: Kernels,
    pub worth: i64,
}

struct Runner<'r, 'a> {
    input: &'r Ir,
    /// Made when a round first changes something.
    copy: Option<Ir>,
    stages: Stages<'a>,
    spares: Vec<Spare>,
}

pub(super) fn run<'a>(
    setup: Setup<'a>,
    ir: &Ir,
    module: &'a Module,
    limits: Limits,
) -> Result<(Stages<'a>, Vec<Spare>), Diagnosis> {
    let pass = Pass { limits: Rc::new(limits), ..Pass::default() };
    let stages = Stages { setup, rounds: Vec::new(), module: Version::Input(module), pass };
    let mut runner = Runner { input: ir, copy: None, stages, spares: Vec::new() };
    let used = setup.rules.stages();
    for stage in Stage::ALL.into_iter().filter(|stage| *stage < Stage::Place && used.contains(stage)) {
        runner.stage(stage)?;
    }
    (runner.stages.pass.stage, runner.stages.pass.waiting) = (Some(Stage::Place), None);
    Ok((runner.stages, runner.spares))
}

impl Runner<'_, '_> {
    fn stage(&mut self, stage: Stage) -> Result<(), Diagnosis> {
        (self.stages.pass.stage, self.stages.pass.waiting) = (Some(stage), None);
        for round in 1..=MAX_ROUNDS {
            let is_refused = self.stages.rounds.last().is_some_and(|last| last.summary.refusal.is_some());
            if is_refused || !self.round(round == MAX_ROUNDS)? {
                break;
            }
        }
        Ok(())
    }

    /// Says whether some firings wait.
    fn round(&mut self, is_last: bool) -> Result<bool, Diagnosis> {
        let (module, pass) = (self.stages.module.clone(), self.stages.pass.clone());
        let analysis = self.stages.setup.analyze(&module, pass.clone())?;
        let (state, mut summary) = (analysis.state(), analysis.summary());
        if self.stages.rounds.is_empty() {
            self.remember_input(&analysis);
        }
        self.note_lapses(&analysis);
        let key = |id| state.match_of(id).key(state);
        for id in analysis.emitted().filter(|&id| {
            !analysis.problem.firings[id as usize].must && !state.firings[id as usize].notes().is_forced
        }) {
            let kernels = state.match_of(id).kernels(state);
            self.spares.push(Spare {
                key: key(id),
                kernels,
                worth: analysis.problem.firings[id as usize].worth(),
            });
        }
        let waiting: Keys = analysis.waiting.keys().map(|&id| key(id)).collect();
        if is_last {
            give_up(&analysis, &mut summary);
        }
        let plan = self.emit(&analysis).unwrap_or_else(|refusal| {
            summary.refusal = Some(refusal);
            Plan::default()
        });
        let goes_on = !waiting.is_empty();
        self.stages.pass.waiting = Some(Rc::new(waiting));
        self.stages.rounds.push(Round { module: module.clone(), pass, plan, summary });
        Ok(goes_on)
    }

    /// Tells the round before which of its waiting matches this one has not found.
    fn note_lapses(&mut self, analysis: &Analysis) {
        let state = analysis.state();
        let (Some(waited), Some(before)) = (&state.pass.waiting, self.stages.rounds.last_mut()) else {
            return;
        };
        let mut lapsed = Keys::clone(waited);
        for found in state.matches.iter().filter(|found| state.parts[found.rule] == Part::Emits) {
            lapsed.remove(&found.key(state));
        }
        for key in &lapsed {
            let counts = before.summary.tally.entry(state.rules.rules[key.rule].name.clone()).or_default();
            *counts.entry(Outcome::Outbid).or_default() += 1;
        }
        before.pass.lapsed = Rc::new(lapsed);
    }

    fn remember_input(&mut self, analysis: &Analysis) {
        let state = analysis.state();
        let guessed = state
            .input
            .kernels
            .iter()
            .filter(|it| matches!(it.expected.source, Source::Guessed | Source::Bounds));
        self.stages.pass.expected =
            Rc::new(guessed.map(|kernel| (kernel.function, kernel.expected)).collect());
        let only_reserves = |&id: &u32| {
            let demands = &analysis.problem.firings[id as usize];
            let does_more = analysis.placements(id).count()
                + demands.shares.len()
                + state.firings[id as usize].actions.len()
                > 0;
            !demands.reserves.is_empty() && !does_more
        };
        let held = analysis.chosen().filter(only_reserves);
        self.stages.pass.held = Rc::new(held.map(|id| state.match_of(id).key(state)).collect());
    }

    /// Emits the round's firings into the copy, and reads the result.
    fn emit(&mut self, analysis: &Analysis) -> Result<Plan, Diagnosis> {
        refuse::first_early_fault(analysis).map_or(Ok(()), Err)?;
        let (plan, before) = (plan::unplaced(analysis)?, analysis.state().input.module);
        if plan.edits.is_empty() {
            return Ok(plan);
        }
        let copy = self.copy.get_or_insert_with(|| self.input.clone());
        let (mut after, kept) = copy.advance(before, &plan).map_err(|error| analysis.invalid(&error))?;
        launch::carry_over(before, &mut after, &kept);
        let earlier = self.stages.pass.lineage.take().unwrap_or_else(|| Rc::new(Lineage::of_input(before)));
        self.stages.pass.lineage = Some(Rc::new(earlier.next([before, &after], &kept, makers(analysis))));
        self.stages.module = Version::Changed(Rc::new(after));
        Ok(plan)
    }
}

fn makers(analysis: &Analysis) -> Vec<(String, Maker)> {
    let state = analysis.state();
    let made = |variable: &crate::input::Variable| {
        let id = variable.maker().filter(|&id| analysis.emits(id) && !variable.is_growth)?;
        let bound = state.match_of(id).bindings.iter().map(|(_, value)| value);
        let sources =
            bound.filter(|value| matches!(value, Val::Variable(_))).filter_map(|value| value.symbol(state));
        let maker = Maker { rule: state.rule_name(id).into(), sources: sources.map(str::to_owned).collect() };
        Some((variable.name.clone(), maker))
    };
    state.variables.iter().filter_map(made).collect()
}

/// Says what becomes of the firings that still wait after the last round.
fn give_up(analysis: &Analysis, summary: &mut Summary) {
    let is_must = |id: u32| analysis.problem.firings[id as usize].must;
    let Some(id) = analysis.waiting.keys().copied().max_by_key(|&id| is_must(id)) else { return };
    let rule = analysis.state().rule_name(id);
    let message = format!(
        "after {MAX_ROUNDS} rounds, firings of rule `{rule}` still wait for others that change what they read"
    );
    let help = "let it ask about less, such as `between` two instructions in place of all `instructions`";
    match is_must(id) {
        true => summary.refusal = Some(Diagnosis::error("limit", message).with_help(help)),
        false => summary.warnings.push(Diagnosis::warning("round-limit", message).with_help(help)),
    }
}
