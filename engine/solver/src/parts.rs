//! Splits a problem into parts that have no bearing on each other.

use petgraph::unionfind::UnionFind;

use crate::index::Index;
use crate::{FiringId, KernelId, Site, SiteId};

/// Kernels, firings and sites that are solved together. Each list is sorted.
#[derive(Default)]
pub(crate) struct Part {
    pub kernels: Vec<KernelId>,
    pub firings: Vec<FiringId>,
    pub sites: Vec<SiteId>,
}

/// The parts, in the order of their first kernels; those without a kernel come last.
pub(crate) fn split(index: &Index) -> Vec<Part> {
    let problem = index.problem;
    let first_firing = problem.kernels.len() as u32;
    let first_site = first_firing + problem.firings.len() as u32;
    let first_operation = first_site + problem.sites.len() as u32;
    let first_variable = first_operation + problem.prices.len() as u32;
    let mut sets = UnionFind::<u32>::new(first_variable as usize + problem.variables.len());
    for (firing, id) in problem.firings.iter().zip(0..) {
        let read = index.requires(id).flat_map(|condition| condition.program.inputs());
        let shared = firing.shares.iter().flat_map(|&(a, b, _)| [a, b]);
        let contested = (firing.touches.iter().copied().chain(shared))
            .filter(|&variable| !index.touchers[variable].is_empty() && !index.sharers[variable].is_empty());
        let sites = firing.claims.iter().chain(&firing.relies_on).chain(&index.made[id]);
        let priced = firing.operations.iter().filter(|&&operation| problem.prices[operation as usize] > 0);
        (index.placed[id].iter().map(|&slot| index.slots[slot].kernel))
            .chain(firing.shares.iter().map(|share| share.2))
            .chain(firing.reserves.iter().map(|reserve| reserve.0))
            .chain(read.map(|input| input.0))
            .chain(firing.parents.iter().map(|parent| first_firing + parent))
            .chain(sites.map(|site| first_site + site))
            .chain(priced.map(|operation| first_operation + operation))
            .chain(contested.map(|variable| first_variable + variable))
            .for_each(|other| _ = sets.union(first_firing + id, other));
    }
    let mut parts: Vec<Part> = Vec::new();
    let mut part_of = vec![None; sets.len()];
    for node in 0..first_operation {
        let is_idle = |site| index.site(site) == Site::Optional && index.claimants[site].is_empty();
        if node >= first_site && is_idle(node - first_site) {
            continue;
        }
        let position = *part_of[sets.find_mut(node) as usize].get_or_insert(parts.len());
        if position == parts.len() {
            parts.push(Part::default());
        }
        match node {
            _ if node < first_firing => parts[position].kernels.push(node),
            _ if node < first_site => parts[position].firings.push(node - first_firing),
            _ => parts[position].sites.push(node - first_site),
        }
    }
    parts
}
