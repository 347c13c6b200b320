//! Reads the solver's problem off the saturated e-graph.

use crate::cost::Term;
use crate::graph::{Graph, Head, Site, State};
use crate::input::{Input, Variable};
use itertools::Itertools;
use lds_solver::{Problem, Solution, TieBreaks};

/// More than any price of a layout.
const FORCED_GAIN: i64 = 1 << 40;

/// Moves the firings' demands into a problem. Each way in a site's class is a claim on that site.
pub(crate) fn pose(graph: &mut Graph) -> Problem {
    let mut firings: Vec<_> =
        graph.analysis.firings.iter_mut().map(|firing| std::mem::take(&mut firing.demands)).collect();
    for node in graph.classes().flat_map(|class| class.iter()) {
        if let Head::Way(firing, site) = node.head {
            firings[firing as usize].claims.push(site);
        }
    }
    let state = &graph.analysis;
    let sites: Vec<_> = state.sites.iter().map(need).collect();
    let trades_tiers = state.cost.names(Term::Tier);
    for (firing, own) in firings.iter_mut().zip(&state.firings) {
        state.cost.charge(firing, &own.notes().amounts);
        firing.claims.sort_unstable();
        let is_needed = firing.claims.iter().any(|&site| sites[site as usize] != lds_solver::Site::Optional);
        firing.optional = !firing.must && (firing.is_gainful() || !is_needed) && !trades_tiers;
        if own.notes().is_forced {
            (firing.optional, firing.gain) = (false, firing.gain.saturating_add(FORCED_GAIN));
        }
    }
    let variables = state.variables.iter().map(|variable| lds_solver::Variable {
        size: variable.size,
        align: variable.align,
        preferred_align: variable.preferred_align(),
        is_worth_padding: state.input.gains_by_alignment(variable),
    });
    Problem {
        kernels: state.input.kernels.iter().map(|kernel| kernel.budget.clone()).collect(),
        variables: variables.collect(),
        sites,
        firings,
        late: state.late.iter().cloned().collect(),
        prices: state.prices.clone(),
        objective: state.cost.objective(),
    }
}

/// The price of an address that needs a register of its own, against 1 for a pair, which may share one.
const REGISTER: u64 = 8;

/// Among equally good layouts, LLVM's is kept, unless another lets more offsets fit their instructions.
pub(crate) fn tie_breaks(state: &State) -> TieBreaks {
    let mut tie_breaks = TieBreaks::default();
    tie_breaks.ranks = vec![0; state.variables.len()];
    let by_name = state.variables.iter().enumerate().sorted_by_key(|(_, variable)| &variable.name);
    by_name.zip(0..).for_each(|((id, _), rank)| tie_breaks.ranks[id] = rank);
    let reaches = |variable: &Variable| {
        let folds = variable.global().into_iter().flat_map(|global| state.input.facts.folds(global));
        folds.map(|fold| (fold.last, if fold.is_pair { 1 } else { REGISTER })).collect()
    };
    tie_breaks.reaches = state.variables.iter().map(reaches).collect();
    tie_breaks
}

fn need(site: &Site) -> lds_solver::Site {
    match *site {
        Site::Uses { maker: Some(maker), .. } => lds_solver::Site::MadeBy(maker),
        Site::Uses { maker: None, .. } | Site::Initializer(_) => lds_solver::Site::Required,
        _ => lds_solver::Site::Optional,
    }
}

/// Pads the frames whose size is where their code takes dynamic LDS to start.
pub(crate) fn pad_ends(input: &Input, solution: &mut Solution) {
    for (kernel, frame) in input.kernels.iter().zip(&mut solution.frames) {
        if kernel.reads_static_size && frame.end_align.is_none() && !frame.addresses.is_empty() {
            let padded = frame
                .size
                .checked_next_multiple_of(input.llvm_frames.end_align(&input.facts, kernel.function));
            frame.size = padded.filter(|&size| size <= kernel.budget.limit).unwrap_or(frame.size);
        }
    }
}
