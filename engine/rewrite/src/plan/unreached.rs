//! What becomes of the uses that no kernel can run, and of the variables themselves.

use super::Planner;
use crate::diagnosis::Diagnosis;
use crate::input::{initial_value, is_unplaced};
use crate::names::quoted;
use crate::refuse;
use itertools::Itertools;
use lds_facts::{Facts, Use};
use lds_model::intrinsics::{Meaning, TRAP};
use lds_model::ir::{Role, Value};
use lds_model::plan::{Edit, Point, Step};
use lds_model::{FunctionId, GlobalId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

impl Planner<'_, '_> {
    pub(super) fn unreached(&mut self) -> Result<(), Diagnosis> {
        let (input, module) = (&self.state.input, self.state.input.module);
        if module.sanitized {
            let message = "the module is built with AddressSanitizer, whose checks need unplaced variables: it is left as it is";
            self.warnings.push(
                Diagnosis::warning("sanitized", message)
                    .with_help("build without -fsanitize=address to rewrite it"),
            );
            return Ok(());
        }
        let (mut dead, mut kept, mut trapping) = (BTreeSet::new(), FxHashSet::default(), BTreeSet::new());
        let mut exported = BTreeMap::<FunctionId, Vec<GlobalId>>::new();
        // LLVM takes inline assembly, a call through an alias and even `llvm.trap` to reach every function whose
        // address is taken. It aborts if a kernel then seems to reach both placed and unplaced variables.
        let (has_frames, behind_pointers) = (!self.plan.frames.is_empty(), OnceCell::new());
        let may_be_mixed = |function: FunctionId| {
            has_frames && behind_pointers.get_or_init(|| input.facts.behind_pointers())[function.index()]
        };
        for used @ &Use { variable, function, .. } in
            input.unplaced_uses().filter(|used| used.reachers.is_empty())
        {
            if module.functions[function].role == Role::Shader {
                kept.insert(variable);
                continue;
            } else if !input.facts.call_graph_reached(function) {
                if input.facts.discardable(function) {
                    dead.insert(function);
                    continue;
                }
                exported.entry(function).or_default().push(variable);
                // Left alone, the function can still be linked to its kernel and lowered then.
                if !may_be_mixed(function)
                    && !self.is_lowered_in_functions(used)
                    && initial_value(module, variable).is_none()
                {
                    kept.insert(variable);
                    continue;
                }
                trapping.insert(function);
            }
            let with = self.poison();
            self.plan.edits.push(Edit::Uses { variable, function, with, at_each_use: false });
        }
        if let Some(&variable) =
            kept.iter().filter(|&&variable| initial_value(module, variable).is_some()).min()
        {
            return Err(refuse::initialised(&module.globals[variable].name));
        }
        for function in trapping {
            let void = self.plan.types.void();
            let trap = self.intrinsic(TRAP, void);
            self.plan
                .edits
                .push(Edit::Insert { at: Point::Entry(function), code: vec![Step::Compute(trap)] });
        }
        self.warnings.extend(
            exported
                .into_iter()
                .filter_map(|(function, variables)| link_first(&input.facts, function, &variables)),
        );
        self.warn_of_static_size();
        self.plan.dead_functions = with_referrers(&input.facts, dead);
        self.plan.dead_variables = module
            .global_ids()
            .filter(|id| is_unplaced(&module.globals[*id]) && !kept.contains(id))
            .collect();
        Ok(())
    }

    /// LLVM lowers such a variable in every function, so leaving it here would make `llc` warn anew.
    fn is_lowered_in_functions(&self, used: &Use) -> bool {
        let facts = &self.state.input.facts;
        let is_called = |other: &Use| {
            facts.module.functions[other.function].role == Role::Callable
                && facts.call_graph_reached(other.function)
        };
        facts.uses_of(used.variable).iter().any(is_called)
    }

    /// The back end makes `groupstaticsize` 0 outside kernels, with or without us.
    fn warn_of_static_size(&mut self) {
        let (input, module) = (&self.state.input, self.state.input.module);
        for id in input.facts.callers_of(|intrinsic| intrinsic.meaning == Meaning::StaticSize) {
            if module.functions[id].role == Role::Callable && input.facts.call_graph_reached(id) {
                let message = format!(
                    "{} calls `llvm.amdgcn.groupstaticsize`, which gives 0 outside a kernel",
                    quoted(input.function_name(id))
                );
                self.warnings.push(
                    Diagnosis::warning("static-size", message)
                        .with_help("use a dynamic LDS variable to find the end of the frame")
                        .about(id),
                );
            }
        }
    }
}

fn link_first(facts: &Facts, function: FunctionId, variables: &[GlobalId]) -> Option<Diagnosis> {
    let (module, entry) = (facts.module, facts.exported_entry(function)?);
    let name = |function: FunctionId| quoted(&module.functions[function].name);
    let through = if entry == function { String::new() } else { format!(" through {}", name(function)) };
    let variables = variables.iter().map(|&variable| quoted(&module.globals[variable].name)).join(", ");
    let message = format!(
        "exported function {} uses LDS ({variables}){through}, but no kernel here calls it, so it would trap",
        name(entry)
    );
    Some(
        Diagnosis::warning("unreached", message)
            .with_help("link the module with its kernels first, as with llvm-link")
            .about(function),
    )
}

/// The functions, with the discardable ones that refer to them.
fn with_referrers(facts: &Facts, mut dead: BTreeSet<FunctionId>) -> Vec<FunctionId> {
    let module = facts.module;
    let mut referrers = FxHashMap::<FunctionId, Vec<FunctionId>>::default();
    for id in module.function_ids().filter(|&id| !dead.is_empty() && facts.discardable(id)) {
        let operands = module.functions[id]
            .inst_ids()
            .flat_map(|inst| module.insts[inst].operation.operands.iter().copied());
        for value in module.leaves(operands.chain(module.functions[id].extras.iter().copied())) {
            if let Value::Function(named) = value {
                referrers.entry(named).or_default().push(id);
            }
        }
    }
    let mut work = dead.iter().copied().collect_vec();
    while let Some(function) = work.pop() {
        work.extend(
            referrers.remove(&function).into_iter().flatten().filter(|&referrer| dead.insert(referrer)),
        );
    }
    dead.into_iter().collect()
}
