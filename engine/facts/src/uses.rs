//! Where LDS variables are named, and which kernels get there.

use crate::graph::{Graph, Kernels, Node, Site, union};
use crate::lists::Lists;
use crate::query::is_lds;
use crate::references::References;
use lds_model::ir::{Detail, Module, Value};
use lds_model::{FunctionId, GlobalId, InstId};
use smallvec::SmallVec;
use std::sync::Arc;

/// The uses of one variable in one function.
#[derive(Clone, Debug)]
pub struct Use {
    pub variable: GlobalId,
    pub function: FunctionId,
    /// The instructions that name the variable, or a constant or alias that holds it. Sorted.
    pub insts: Vec<InstId>,
    /// The runners that need the variable: all but those that only run selects and phis which never pick
    /// it. Sorted; may be empty.
    pub reachers: Arc<[FunctionId]>,
    /// The kernels that can run one of `insts` or, for a phi, the predecessor that the variable comes from.
    /// Code that computes the address there runs in all of these. Sorted; a superset of `reachers`.
    pub runners: Arc<[FunctionId]>,
}

/// The sites in each function, sorted by variable and instruction.
pub(crate) fn sites(module: &Module, references: &References) -> Lists<Site> {
    let mut pairs = Vec::new();
    for variable in module.global_ids().filter(|&global| is_lds(&module.globals[global])) {
        for reference in references.outermost(Value::Global(variable)) {
            let Value::Inst(inst) = reference.user else { continue };
            let block = match &module.insts[inst].operation.detail {
                Detail::Phi(predecessors) => predecessors[reference.operand as usize],
                _ => module.insts[inst].block,
            };
            pairs.push((
                module.function_of(inst).0,
                Site { variable, inst, operand: reference.operand, block },
            ));
        }
    }
    Lists::new(module.functions.len(), &pairs)
}

/// The uses, sorted by variable and function, and the kernels that reach each function.
pub(crate) fn reach(
    module: &Module,
    graph: &Graph,
    sites: &Lists<Site>,
    kernels: &[FunctionId],
) -> (Vec<Use>, Vec<Kernels>) {
    let of_node = graph.reachers(kernels);
    let pairs: Vec<_> =
        graph.nodes.iter().enumerate().filter_map(|(id, node)| Some((node.function?.0, id))).collect();
    let contexts = Lists::new(module.functions.len(), &pairs);
    let (mut uses, mut of_function) = (Vec::new(), Vec::new());
    for function in module.function_ids() {
        let contexts = &contexts[function.index()];
        let all = union(contexts.iter().map(|&node| &of_node[node]));
        for sites in sites[function.index()].chunk_by(|a, b| a.variable == b.variable) {
            let with = |holds: &dyn Fn(&Node, &Site) -> bool| -> SmallVec<[usize; 8]> {
                let has_site = |&node: &usize| sites.iter().any(|site| holds(&graph.nodes[node], site));
                contexts.iter().copied().filter(has_site).collect()
            };
            let running = with(&|node, site| node.runs(module, site.block));
            let using = with(&|node, site| node.uses(module, site));
            let kernels_of = |nodes: &[usize]| union(nodes.iter().map(|&node| &of_node[node]));
            let runners = if running.len() == contexts.len() { all.clone() } else { kernels_of(&running) };
            let reachers = if using.len() == running.len() { runners.clone() } else { kernels_of(&using) };
            let mut insts: Vec<_> = sites.iter().map(|site| site.inst).collect();
            insts.dedup();
            uses.push(Use { variable: sites[0].variable, function, insts, reachers, runners });
        }
        of_function.push(all);
    }
    uses.sort_by_key(|found| found.variable);
    (uses, of_function)
}

/// For each of so many globals and one more, how many of the `uses` are of earlier ones.
pub(crate) fn starts(uses: &[Use], globals: usize) -> Vec<usize> {
    let mut starts = vec![0; globals + 1];
    uses.iter().for_each(|found| starts[found.variable.index() + 1] += 1);
    (0..globals).for_each(|global| starts[global + 1] += starts[global]);
    starts
}
