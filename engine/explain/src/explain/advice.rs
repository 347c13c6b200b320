//! Tries out changes that might get a rule applied, and keeps those that do.

use super::decision::{Advice, Change, Decision, Reason};
use crate::words::{Words, counted, printable};
use indexmap::IndexMap;
use itertools::Itertools;
use lds_dsl::checked::Literal;
use lds_model::ir::Module;
use lds_model::{FunctionId, GlobalId};
use lds_rewrite::analysis::Analysis;
use lds_rewrite::cost::GROUP_SIZE;
use lds_rewrite::graph::{Kernels, State};
use lds_rewrite::input::VariableId;
use lds_rewrite::launch::set_attribute;
use lds_rewrite::options::Setup;
use lds_rewrite::pass::Key;
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::cmp::Reverse;
use std::mem::discriminant;

/// How to make a change to the engine or to the module.
enum Edit {
    Parameter,
    Shrink { global: GlobalId, to: u64 },
    GroupSize { kernel: FunctionId, range: (u32, u32) },
}

struct Proposal {
    edit: Edit,
    /// The kernels that it alters; `None` for all. Proposals for different kernels share a trial.
    footprint: Option<Kernels>,
    /// The decisions that it might turn.
    askers: Vec<usize>,
}

/// The changes that are still to be tried.
#[derive(Default)]
pub(super) struct Proposals(IndexMap<Change, Proposal>);

impl Proposals {
    /// Notes what might help the decision with index `asker`.
    pub fn gather(&mut self, analysis: &Analysis, asker: usize, decision: &Decision, hints: Hints) {
        for (index, value) in hints.settings {
            let name = analysis.state().rules.parameters[index].name.clone();
            self.add(Change::Parameter { name, value: argument(&value) }, Edit::Parameter, None, asker);
        }
        if let (&Reason::Budget { wanted, .. }, Some(kernel)) = (&decision.reason, hints.kernel) {
            self.free_bytes(analysis, asker, kernel, wanted, &decision.variables);
            self.smaller_groups(analysis.state(), asker, kernel);
        }
    }

    fn free_bytes(
        &mut self,
        analysis: &Analysis,
        asker: usize,
        kernel: FunctionId,
        wanted: u64,
        own: &[String],
    ) {
        let state = analysis.state();
        let Some(id) = state.input.kernel_id(kernel).map(|id| id as usize) else { return };
        let frame = &analysis.solution.frames[id];
        let Some(bytes) = state.input.kernels[id].budget.bytes_to_free(frame, wanted) else { return };
        let held = frame.addresses.iter().map(|&(id, _)| (VariableId(id), &state.variables[VariableId(id)]));
        let others = held.filter(|(_, held)| held.size > bytes && bytes > 0 && !own.contains(&held.name));
        let inputs = others.filter_map(|(id, held)| Some((id, held, held.global()?)));
        if let Some((id, held, global)) = inputs.max_by_key(|(_, held, _)| held.size) {
            let kernel = state.input.function_name(kernel).into();
            let change = Change::FreeBytes { kernel, bytes, variable: held.name.clone() };
            self.add(
                change,
                Edit::Shrink { global, to: held.size - bytes },
                Some(state.reachers_of(id)),
                asker,
            );
        }
    }

    /// The powers of two below the kernel's group size, down to one wave.
    fn smaller_groups(&mut self, state: &State, asker: usize, kernel: FunctionId) {
        let function = &state.input.module.functions[kernel];
        let Some(id) = state.input.kernel_id(kernel).filter(|_| function.group_shape.is_none()) else {
            return;
        };
        let launch = state.input.kernels[id as usize].launch;
        let sizes = (0..u32::BITS).rev().map(|power| 1 << power);
        for size in sizes.filter(|size| (launch.wave_size..launch.group_size.1).contains(size)) {
            let edit = Edit::GroupSize { kernel, range: (launch.group_size.0.min(size), size) };
            self.add(
                Change::GroupSize { kernel: function.name.clone(), size },
                edit,
                Some([kernel].into()),
                asker,
            );
        }
    }

    fn add(&mut self, change: Change, edit: Edit, footprint: Option<Kernels>, asker: usize) {
        self.0.entry(change).or_insert(Proposal { edit, footprint, askers: vec![] }).askers.push(asker);
    }

    /// Adds the advice that works to `decisions`, and gives the number of changes left untried.
    pub fn try_out(
        self,
        analysis: &Analysis,
        words: &Words,
        decisions: &mut [Decision],
        trials: usize,
    ) -> usize {
        let mut waiting = self.0.into_iter().collect_vec();
        waiting.sort_by_key(|(_, proposal)| Reverse(proposal.askers.len()));
        for _ in 0..trials {
            let batch = take_batch(&mut waiting);
            if batch.is_empty() {
                break;
            }
            let applied = trial(analysis, &batch).unwrap_or_default();
            for (change, proposal) in &batch {
                for &asker in proposal.askers.iter().dedup() {
                    let found = decisions[asker].origin.map(|origin| &analysis.state().matches[origin]);
                    if found.is_some_and(|found| applied.contains(&found.key(analysis.state()))) {
                        decisions[asker]
                            .advice
                            .push(Advice { message: say(change, words), change: change.clone() });
                    }
                }
            }
            waiting.retain_mut(|(change, proposal)| {
                let is_alike = |advice: &Advice| discriminant(&advice.change) == discriminant(change);
                proposal.askers.retain(|&asker| !decisions[asker].advice.iter().any(is_alike));
                !proposal.askers.is_empty()
            });
        }
        waiting.len()
    }
}

/// What a finding offers towards advice.
#[derive(Default)]
pub(super) struct Hints {
    pub settings: Vec<(usize, Literal)>,
    /// The kernel that lacks room.
    pub kernel: Option<FunctionId>,
}

/// Takes the first proposal, and all later ones that touch none of the same kernels.
fn take_batch(waiting: &mut Vec<(Change, Proposal)>) -> Vec<(Change, Proposal)> {
    let (mut taken, mut is_full) = (FxHashSet::<FunctionId>::default(), false);
    let joins = |(_, proposal): &mut (Change, Proposal)| match &proposal.footprint {
        _ if is_full => false,
        None => {
            is_full = taken.is_empty();
            is_full
        }
        Some(kernels) if kernels.iter().any(|kernel| taken.contains(kernel)) => false,
        Some(kernels) => {
            taken.extend(kernels.iter());
            true
        }
    };
    waiting.extract_if(.., joins).collect()
}

/// The matches that are applied after the changes; `None` if those make the module worse off.
fn trial(analysis: &Analysis, batch: &[(Change, Proposal)]) -> Option<FxHashSet<Key>> {
    let state = analysis.state();
    let mut rules = state.rules.clone();
    let mut module = Cow::Borrowed(state.input.module);
    for (change, proposal) in batch {
        match change {
            Change::Parameter { name, value } => rules.set_parameter(name, value).ok()?,
            _ => edit(module.to_mut(), &proposal.edit),
        }
    }
    rules.test_equalities().ok()?;
    let after = Setup { rules: &rules, ..state.setup() }.analyze(&module, state.pass.clone()).ok()?;
    let state = after.state();
    let applied = after.chosen().map(|id| state.match_of(id).key(state));
    (after.solution.faults.len() <= analysis.solution.faults.len()).then(|| applied.collect())
}

fn edit(module: &mut Module, edit: &Edit) {
    match *edit {
        Edit::Parameter => {}
        Edit::Shrink { global, to } => {
            let byte = module.types.int(8);
            module.globals[global].ty = module.types.array(byte, to);
        }
        Edit::GroupSize { kernel, range: (least, most) } => {
            set_attribute(&mut module.functions[kernel], GROUP_SIZE, format!("{least},{most}"))
        }
    }
}

/// A value as `--param` takes it.
fn argument(value: &Literal) -> String {
    match value {
        Literal::String(text) => text.clone(),
        Literal::List(items) => items.iter().map(argument).join(","),
        other => other.to_string(),
    }
}

fn say(change: &Change, words: &Words) -> String {
    match change {
        Change::Parameter { name, value } => {
            let is_plain = value.chars().all(|c| c.is_ascii_alphanumeric() || "_-.,".contains(c));
            let value = if is_plain { value.clone() } else { format!("'{}'", value.replace('\'', r"'\''")) };
            format!("it applies with `--param {name}={}`", printable(&value))
        }
        Change::FreeBytes { kernel, bytes, variable } => {
            let (bytes, kernel) = (counted(*bytes, "byte"), words.symbol(kernel));
            format!("it applies if you free {bytes} in {kernel}, as by shrinking {}", words.symbol(variable))
        }
        Change::GroupSize { kernel, size } => {
            format!("it applies if {} has work-groups of at most {size} work-items", words.symbol(kernel))
        }
    }
}
