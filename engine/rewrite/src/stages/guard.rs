//! Withdraws optional firings from the kernels that end up worse for them.
//!
//! An early stage prices its firings on the frames as they then are. Only the end shows what a later stage could no
//! longer share, and only the back end knows the registers.

use super::rounds::{self, Spare};
use super::{Stages, backend};
use crate::cost::Term;
use crate::diagnosis::Diagnosis;
use crate::options::Setup;
use crate::pass::{Key, Keys, Limit, Limits, Loss};
use itertools::Itertools;
use lds_llvm::{Compiled, Ir};
use lds_model::FunctionId;
use lds_model::ir::Module;
use lds_solver::{Fault, Tier};
use std::collections::{BTreeMap, BTreeSet};

/// The most runs of all stages that go into finding which firings a kernel can keep.
const MAX_TRIALS: usize = 12;

/// How a kernel ends up.
struct Figure {
    bytes: u64,
    tier: Tier,
    limit: u64,
    fits: bool,
    has_best_tier: bool,
    /// `None` if the back end was not asked.
    compiled: Option<Result<Compiled, String>>,
}

type Figures = BTreeMap<FunctionId, Figure>;

struct Guard<'g, 'a> {
    setup: Setup<'a>,
    ir: &'g Ir,
    module: &'a Module,
    /// The kernels to compile.
    compiled: BTreeSet<FunctionId>,
}

pub(super) fn run<'a>(setup: Setup<'a>, ir: &Ir, module: &'a Module) -> Result<Stages<'a>, Diagnosis> {
    let (free, spares) = rounds::run(setup, ir, module, Limits::new())?;
    if spares.is_empty() || free.rounds.iter().any(|round| round.summary.refusal.is_some()) {
        return Ok(free);
    }
    let concerned = spares.iter().flat_map(|spare| spare.kernels.iter().copied());
    let compiled = concerned.filter(|_| setup.cost.names(Term::Backend)).collect();
    let guard = Guard { setup, ir, module, compiled };
    let Some(figures) = guard.figures(&free)? else { return Ok(free) };
    if guard.compiled.is_empty() && figures.values().all(|figure| figure.fits && figure.has_best_tier) {
        return Ok(free);
    }
    let nothing = |&kernel| (kernel, Limit { allowed: Keys::default(), loss: Loss::Elsewhere });
    let everywhere: Limits = figures.keys().map(nothing).collect();
    let (bare, _) = rounds::run(setup, ir, module, everywhere.clone())?;
    let Some(baseline) = guard.figures(&bare)? else { return Ok(free) };
    let losses = guard.losses(&figures, &baseline);
    let mut stages =
        if losses.is_empty() { free } else { guard.withdraw(losses, &spares, &baseline, everywhere)? };
    stages.rounds[0].summary.warnings.extend(unchecked(module, &baseline));
    Ok(stages)
}

impl<'a> Guard<'_, 'a> {
    /// `None` if the module is refused for something other than a frame's size.
    fn figures(&self, stages: &Stages) -> Result<Option<Figures>, Diagnosis> {
        let analysis = stages.analyze()?;
        let (input, solution) = (&analysis.state().input, &analysis.solution);
        let too_large = |fault: &Fault| match *fault {
            Fault::OverLimit(kernel) | Fault::Sealed(kernel) => Some(kernel),
            _ => None,
        };
        let Some(too_large) = solution.faults.iter().map(too_large).collect::<Option<BTreeSet<_>>>() else {
            return Ok(None);
        };
        let mut compiled = backend::compile(&analysis, self.ir, &self.compiled);
        let figures = input.kernels.iter().zip(&solution.frames).zip(0..).map(|((kernel, frame), id)| {
            let bytes = frame.size.saturating_add(frame.reserved.unwrap_or(0));
            let (tier, limit) = (kernel.budget.tier(bytes), kernel.budget.limit);
            let (fits, has_best_tier) = (!too_large.contains(&id), tier == kernel.budget.tier(0));
            let compiled = compiled.remove(&kernel.function);
            (kernel.function, Figure { bytes, tier, limit, fits, has_best_tier, compiled })
        });
        Ok(Some(figures.collect()))
    }

    fn losses(&self, figures: &Figures, baseline: &Figures) -> BTreeMap<FunctionId, Loss> {
        let loss = |(&kernel, now): (_, &Figure)| Some((kernel, self.loss(now, baseline.get(&kernel)?)?));
        figures.iter().filter_map(loss).collect()
    }

    fn loss(&self, now: &Figure, before: &Figure) -> Option<Loss> {
        let room = |most: u64, waves| {
            let (wanted, left) = (now.bytes.saturating_sub(before.bytes), most.saturating_sub(before.bytes));
            Some(Loss::Room { wanted, left, waves })
        };
        let waves = [(before.tier.waves, now.tier.waves), (before.tier.llc_waves, now.tier.llc_waves)];
        let (lost, trades) =
            (waves.into_iter().find(|(from, to)| to < from), self.setup.cost.names(Term::Tier));
        match (&now.compiled, &before.compiled) {
            _ if !before.fits => None,
            _ if !now.fits => room(before.limit, None),
            _ if lost.is_some() && !trades => room(before.tier.up_to.min(before.limit), lost),
            (Some(Ok(compiled)), Some(Ok(earlier))) => {
                backend::loss(compiled, earlier, now.tier.llc_waves).map(Loss::Backend)
            }
            (Some(Err(error)), Some(Ok(_))) => Some(Loss::Backend(format!("fails: {error}"))),
            _ => None,
        }
    }

    /// Takes all optional firings from the kernels that lose, and gives back by halves those that do no harm.
    fn withdraw(
        &self,
        losses: BTreeMap<FunctionId, Loss>,
        spares: &[Spare],
        baseline: &Figures,
        everywhere: Limits,
    ) -> Result<Stages<'a>, Diagnosis> {
        let trial = |limits: &Limits| -> Result<_, Diagnosis> {
            let (stages, _) = rounds::run(self.setup, self.ir, self.module, limits.clone())?;
            let losses = self.figures(&stages)?.map(|figures| self.losses(&figures, baseline));
            Ok((stages, losses))
        };
        let mut untried: BTreeMap<FunctionId, Vec<Vec<Key>>> = BTreeMap::new();
        for &kernel in losses.keys() {
            let own = spares.iter().filter(|spare| spare.kernels.binary_search(&kernel).is_ok());
            let best_first = own.sorted_by_key(|spare| std::cmp::Reverse(spare.worth));
            untried.insert(kernel, halves(best_first.map(|spare| spare.key.clone()).collect()));
        }
        let limit = |(kernel, loss)| (kernel, Limit { allowed: Keys::default(), loss });
        let mut limits: Limits = losses.into_iter().map(limit).collect();
        for _ in 0..MAX_TRIALS {
            let tried =
                untried.iter_mut().filter_map(|(&kernel, rest)| Some((kernel, rest.pop()?))).collect_vec();
            if tried.is_empty() {
                break;
            }
            let mut wider = limits.clone();
            for (kernel, keys) in &tried {
                wider.entry(*kernel).and_modify(|limit| limit.allowed.extend(keys.iter().cloned()));
            }
            let (_, losses) = trial(&wider)?;
            for (kernel, keys) in tried {
                if losses.as_ref().is_some_and(|losses| !losses.contains_key(&kernel)) {
                    limits.insert(kernel, wider[&kernel].clone());
                } else {
                    untried.entry(kernel).or_default().extend(halves(keys));
                }
            }
        }
        // Kernels that share code or addresses can upset each other's trials.
        for _ in 0..2 {
            match trial(&limits)? {
                (stages, Some(losses)) if losses.is_empty() => return Ok(stages),
                (_, losses) => limits.extend(losses.into_iter().flatten().map(limit)),
            }
        }
        let emptied = limits.into_iter().map(|(kernel, it)| limit((kernel, it.loss)));
        Ok(rounds::run(self.setup, self.ir, self.module, everywhere.into_iter().chain(emptied).collect())?.0)
    }
}

/// The second half and then the first; nothing of a single key.
fn halves(mut keys: Vec<Key>) -> Vec<Vec<Key>> {
    if keys.len() < 2 { Vec::new() } else { vec![keys.split_off(keys.len() / 2), keys] }
}

fn unchecked(module: &Module, baseline: &Figures) -> Option<Diagnosis> {
    let (kernel, error) =
        baseline.iter().find_map(|(&id, it)| Some((id, it.compiled.as_ref()?.as_ref().err()?)))?;
    let name = crate::names::quoted(&module.functions[kernel].name);
    let message =
        format!("kernel {name} is not checked, as the back end fails on it with no optional firing: {error}");
    Some(Diagnosis::warning("backend", message).about(kernel))
}
