//! What LLVM's back end makes of a rewrite.

use crate::analysis::Analysis;
use itertools::Itertools;
use lds_llvm::{Compiled, Ir};
use lds_model::FunctionId;
use std::collections::{BTreeMap, BTreeSet};

/// Compiles some kernels as the analysis would leave them in `ir`.
pub(super) fn compile(
    analysis: &Analysis,
    ir: &Ir,
    kernels: &BTreeSet<FunctionId>,
) -> BTreeMap<FunctionId, Result<Compiled, String>> {
    if kernels.is_empty() {
        return BTreeMap::new();
    }
    let (input, mut copy) = (&analysis.state().input, ir.clone());
    let emitted = analysis.apply(&mut copy).map_err(|error| error.to_string());
    let wanted = input.kernels.iter().filter(|kernel| kernels.contains(&kernel.function));
    let mut results = BTreeMap::new();
    for (cpu, group) in wanted.map(|kernel| (&kernel.cpu, kernel.function)).into_group_map() {
        let names = group.iter().map(|&id| input.function_name(id)).collect_vec();
        let compile = |_| copy.compilation(cpu, &names).compile().map_err(|error| error.to_string());
        let all = emitted.as_ref().map_err(Clone::clone).and_then(compile);
        for (id, name) in group.into_iter().zip(&names) {
            let own = all.as_ref().map(|all| all.iter().find(|it| it.name == *name).cloned());
            results.insert(
                id,
                own.map_err(Clone::clone).and_then(|own| own.ok_or("it gives no figures".into())),
            );
        }
    }
    results
}

/// What is worse than `before`. Waves that the frame's own tier, with `lds_waves`, takes are not counted.
pub(super) fn loss(now: &Compiled, before: &Compiled, lds_waves: u32) -> Option<String> {
    let grows = |what: &str, figure: fn(&Compiled) -> Option<u32>| {
        let (from, to) = figure(before).zip(figure(now)).filter(|(from, to)| to > from)?;
        Some(format!("{what} {to} in place of {from}"))
    };
    let waves = before.occupancy.zip(now.occupancy).filter(|&(from, to)| to < from.min(lds_waves));
    (waves.map(|(from, to)| format!("fits {to} waves per SIMD in place of {from}")))
        .or_else(|| grows("spills vector registers,", |it| it.vgpr_spills))
        .or_else(|| grows("spills scalar registers,", |it| it.sgpr_spills))
        .or_else(|| grows("needs bytes of scratch memory,", |it| it.scratch_bytes))
}
