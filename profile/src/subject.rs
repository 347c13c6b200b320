//! What must be known of a kernel before it is rewritten.

use crate::launch::KernelLaunch;
use crate::widths::Misaligned;
use itertools::Itertools;
use lds_engine::launch::Given;
use lds_engine::report::{self, Report};
use lds_engine::{Analysis, Diagnosis, Ir, Listing, Module};
use std::collections::HashMap;

/// A kernel to be measured.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Subject {
    /// Its frame, as the rewrite leaves it.
    pub frame: report::Kernel,
    /// How to launch it.
    pub launch: KernelLaunch,
    pub(crate) misaligned: Misaligned,
}

impl Subject {
    /// All kernels, or those that `kernel` names: first those with a symbol and a known processor, then the symbols
    /// of the rest. `module` is the analysed one, which [`Given::read`] made of `ir` and `path`.
    ///
    /// # Errors
    /// If `kernel` names none.
    pub fn all(
        analysis: &Analysis,
        ir: &Ir,
        module: &Module,
        given: &Given,
        path: &str,
        kernel: Option<&str>,
    ) -> Result<(Vec<Self>, Vec<String>), Diagnosis> {
        let listing = if Report::needs_listing(module) { ir.listing() } else { Listing::default() };
        let ids: HashMap<_, _> = module.function_ids().map(|id| (&module.functions[id].name, id)).collect();
        let subject = |frame: report::Kernel| {
            let id = *ids.get(&frame.name).filter(|_| !frame.name.is_empty()).ok_or(frame.name.clone())?;
            let launch = KernelLaunch::new(given, path, (ir, module), id, &frame);
            Ok::<_, String>(Self {
                misaligned: Misaligned::of(module, &module.functions[id], &frame.cpu),
                frame,
                launch,
            })
        };
        let Report { kernels, skipped, .. } = analysis.report(&listing, kernel)?;
        Ok(kernels.into_iter().map(subject).chain(skipped.into_iter().map(Err)).partition_result())
    }

    /// The frame cut at every start and end of a variable: each part's first address, and who holds it.
    pub(crate) fn holders(&self) -> Vec<(u64, Option<String>)> {
        let variables = &self.frame.variables;
        let end = |variable: &report::Variable| match variable.size {
            0 => u64::MAX,
            size => variable.address.saturating_add(size),
        };
        let cuts = variables.iter().flat_map(|variable| [variable.address, end(variable)]).chain([0]);
        let part = |cut: u64| {
            let holders =
                variables.iter().filter(|variable| (variable.address..end(variable)).contains(&cut));
            let names = holders.map(|variable| &variable.name).join(" | ");
            (cut, Some(names).filter(|names| !names.is_empty()))
        };
        cuts.sorted().dedup().map(part).collect()
    }
}
