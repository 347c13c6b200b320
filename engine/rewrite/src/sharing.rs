//! Holds shared bytes to the code as it will be emitted. A rule lets two variables overlap for what it saw
//! in the input, and another may have removed the barrier or the store that made that safe.

use crate::analysis::Analysis;
use crate::diagnosis::Diagnosis;
use crate::graph::{Action, Site};
use crate::input::VariableId;
use crate::names::quoted;
use crate::plan;
use itertools::Itertools;
use lds_facts::{Facts, Object};
use lds_llvm::Ir;
use lds_model::ir::Op;
use lds_model::plan::Point;
use lds_model::{FunctionId, GlobalId, InstId};
use lds_solver::{FiringId, KernelId};
use rustc_hash::FxHashMap;

/// A chosen firing's change to the code of a function.
#[derive(Clone, Copy)]
struct Change {
    firing: FiringId,
    /// It takes away or alters a fence or a call, and so may take away an ordering.
    loosens: bool,
}

/// Refuses the rewrite if some overlap is no longer safe. `ir` is the module that was analysed.
pub(crate) fn recheck(analysis: &Analysis, ir: &Ir) -> Result<(), Diagnosis> {
    let state = analysis.state();
    if analysis.overlaps().next().is_none() {
        return Ok(());
    }
    let changes = changes_by_kernel(analysis);
    let kernel_of = |kernel: KernelId| state.input.kernels[kernel as usize].function;
    let overlaps =
        analysis.overlaps().filter(|&(.., kernel)| changes.contains_key(&kernel_of(kernel))).collect_vec();
    if overlaps.is_empty() {
        return Ok(());
    }
    let mut copy = ir.clone();
    analysis.emit(&mut copy, &plan::code_only(analysis)?)?;
    let module = copy.read();
    let emitted = Facts::new(&module, state.options.reach);
    for (a, b, id) in overlaps {
        let (kernel, changes) = (kernel_of(id), &changes[&kernel_of(id)]);
        let Some(pair) = state.variables[a].global().zip(state.variables[b].global()) else { continue };
        let after = hazards(&emitted, pair, kernel);
        if after == 0 {
            continue;
        }
        let shares =
            |&firing: &FiringId| analysis.problem.firings[firing as usize].shares.contains(&(a.0, b.0, id));
        let sharer = analysis.chosen().find(shares).expect("an overlap has its firing");
        // A rule may share in spite of hazards, for reasons of its own. Those hold while no ordering goes.
        if after > hazards(&state.input.facts, pair, kernel)
            || changes.iter().any(|it| it.loosens && it.firing != sharer)
        {
            return Err(refusal(analysis, [a, b], kernel, sharer, changes));
        }
    }
    Ok(())
}

/// The number of reasons against overlapping two variables in a kernel.
fn hazards(facts: &Facts, (a, b): (GlobalId, GlobalId), kernel: FunctionId) -> usize {
    let escapes = |&variable: &GlobalId| facts.traced(Object::Variable(variable)).escape.is_some();
    facts.traced_clashes(a, b, kernel).len() + [a, b].into_iter().filter(escapes).count()
}

fn changes_by_kernel(analysis: &Analysis) -> FxHashMap<FunctionId, Vec<Change>> {
    let (state, module) = (analysis.state(), analysis.state().input.module);
    let orders = |inst: InstId| matches!(module.insts[inst].operation.op, Op::Fence | Op::Call);
    let mut changes = FxHashMap::<_, Vec<_>>::default();
    for (firing, action) in analysis.actions() {
        let (function, loosens) = match (action, action.site().map(|site| state.site(site))) {
            (&Action::Insert(Point::Entry(function), _), _) | (_, Some(&Site::Attribute(function, _))) => {
                (function, false)
            }
            (&Action::Insert(Point::Before(inst) | Point::After(inst), _), _) => {
                (module.function_of(inst), false)
            }
            (_, Some(&(Site::Inst(inst) | Site::Operand(inst, _)))) => {
                (module.function_of(inst), orders(inst))
            }
            (_, Some(&Site::Uses { variable, function, maker: None }))
                if !analysis.places(firing, variable) =>
            {
                (function, false)
            }
            _ => continue,
        };
        for &kernel in state.input.facts.reachers(function).iter() {
            changes.entry(kernel).or_default().push(Change { firing, loosens });
        }
    }
    changes
}

fn refusal(
    analysis: &Analysis,
    pair: [VariableId; 2],
    kernel: FunctionId,
    sharer: FiringId,
    changes: &[Change],
) -> Diagnosis {
    let state = analysis.state();
    let [a, b] = pair.map(|variable| &state.variables[variable].name);
    let any_loosens = changes.iter().any(|change| change.loosens);
    let suspects = changes.iter().filter(|change| change.loosens || !any_loosens);
    let suspects =
        suspects.map(|change| format!("`{}`", state.rule_name(change.firing))).unique().join(" and ");
    let rule = state.rule_name(sharer);
    let message = format!(
        "rule `{rule}` lets {} and {} share bytes in kernel {}, which is no longer safe after the changes of {suspects}",
        quoted(a),
        quoted(b),
        quoted(state.input.function_name(kernel)),
    );
    Diagnosis::error("sharing", message)
        .with_help(format!("use one rule or the other there, as with `--forbid {rule}@{a},{b}`"))
        .about(kernel)
}
