//! Reads the solver's problem off the saturated e-graph.

use crate::graph::{Graph, Head, Site};
use lds_solver::Problem;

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
    for firing in &mut firings {
        firing.claims.sort_unstable();
        let is_needed = firing.claims.iter().any(|&site| sites[site as usize] != lds_solver::Site::Optional);
        firing.optional = !firing.must && (firing.gain > 0 || !is_needed);
    }
    let variables = state.variables.iter().map(|variable| lds_solver::Variable {
        size: variable.size,
        align: variable.align,
        preferred_align: variable.preferred_align(),
        is_worth_padding: state.input.has_split_access(variable),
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

fn need(site: &Site) -> lds_solver::Site {
    match *site {
        Site::Uses { maker: Some(maker), .. } => lds_solver::Site::MadeBy(maker),
        Site::Uses { maker: None, .. } | Site::Initializer(_) => lds_solver::Site::Required,
        _ => lds_solver::Site::Optional,
    }
}
