//! Words for the solver's faults.

use crate::analysis::{Analysis, Placers};
use crate::diagnosis::Diagnosis;
use crate::graph::{Action, Site, SiteId};
use crate::input::VariableId;
use crate::names::{self, bytes, quoted};
use crate::pass::Part;
use itertools::Itertools;
use lds_dsl::source::Span;
use lds_llvm::{EmitError, Ir};
use lds_model::plan::Plan;
use lds_solver::{Fault, FiringId, KernelId};
use std::cmp::Reverse;

/// How many variables or kernels a message lists.
const LISTED: usize = 12;

/// The fault that the user should mend first: the others may follow from it.
pub(crate) fn first_fault(analysis: &Analysis) -> Option<Diagnosis> {
    let state = analysis.state();
    let rank = |fault: &&Fault| match **fault {
        Fault::Unclaimed(site) => (u8::from(!matches!(state.site(site), Site::Initializer(_))), Reverse(0)),
        Fault::Sealed(_) => (2, Reverse(0)),
        Fault::BadAddress(..) | Fault::Conflict(..) => (3, Reverse(0)),
        Fault::OverLimit(kernel) => (4, Reverse(analysis.solution.frames[kernel as usize].size)),
        Fault::Unmet(..) => (5, Reverse(0)),
    };
    let refusal = Refusal { analysis };
    Some(match *analysis.solution.faults.iter().min_by_key(rank)? {
        Fault::Unclaimed(site) => refusal.unclaimed(site),
        Fault::OverLimit(kernel) => refusal.over_limit(kernel),
        Fault::Sealed(kernel) => refusal.sealed(kernel),
        Fault::Unmet(firing, index) => refusal.unmet(firing, index),
        Fault::Conflict(a, b) => refusal.conflict(a, b),
        Fault::BadAddress(firing, variable) => refusal.bad_address(firing, VariableId(variable)),
    })
}

/// The same for an early stage. Frames are not final there, so only what its own firings cannot do counts.
pub(crate) fn first_early_fault(analysis: &Analysis) -> Option<Diagnosis> {
    let refusal = Refusal { analysis };
    let is_own =
        |id: FiringId| analysis.state().parts[analysis.state().firings[id as usize].rule] == Part::Emits;
    analysis.solution.faults.iter().find_map(|fault| match *fault {
        Fault::Conflict(a, b) if is_own(a) || is_own(b) => Some(refusal.conflict(a, b)),
        Fault::Unmet(firing, index) if is_own(firing) => Some(refusal.unmet(firing, index)),
        _ => None,
    })
}

impl Analysis<'_> {
    pub(crate) fn emit(&self, ir: &mut Ir, plan: &Plan) -> Result<(), Diagnosis> {
        ir.apply(self.state().input.module, plan).map_err(|error| self.invalid(&error))
    }

    /// The refusal of what the emitter could not do. It names the rules that do more than give uses an address.
    pub(crate) fn invalid(&self, error: &EmitError) -> Diagnosis {
        let state = self.state();
        let is_address =
            |action: &Action| action.site().is_some_and(|site| matches!(state.site(site), Site::Uses { .. }));
        let emitting =
            self.emitted().filter(|&id| !state.firings[id as usize].actions.iter().all(is_address));
        let suspects = Some(emitting.collect_vec())
            .filter(|ids| !ids.is_empty())
            .unwrap_or_else(|| self.emitted().collect());
        let rules = suspects.into_iter().map(|id| state.rule_name(id)).unique().join(", ");
        Diagnosis::error("emit", format!("the rules' result is not valid IR: {error}"))
            .with_help(format!("check what these rules emit: {rules}"))
    }
}

struct Refusal<'r, 'a> {
    analysis: &'r Analysis<'a>,
}

impl Refusal<'_, '_> {
    fn unclaimed(&self, site: SiteId) -> Diagnosis {
        let state = self.analysis.state();
        match *state.site(site) {
            Site::Initializer(variable) => initialised(&state.variables[variable].name),
            Site::Uses { variable, function, .. } => {
                let name = quoted(state.input.function_name(function));
                let kernels = state.reachers[site]
                    .iter()
                    .take(LISTED)
                    .map(|&kernel| quoted(state.input.function_name(kernel)));
                let reached = match state.input.kernel_id(function) {
                    Some(_) => format!("kernel {name}"),
                    None => format!("{name}, which is called from {}", { kernels }.join(", ")),
                };
                let variable = self.variable(variable);
                Diagnosis::error(
                    "unplaced",
                    format!("no chosen rule places LDS variable {variable} for its uses in {reached}"),
                )
                .with_help("add rules that do; `lds-opt explain` says why each rule passed it by")
                .about(function)
            }
            ref other => unreachable!("{other:?} needs no firing"),
        }
    }

    fn over_limit(&self, id: KernelId) -> Diagnosis {
        let (analysis, state) = (self.analysis, self.analysis.state());
        let (kernel, frame) = (&state.input.kernels[id as usize], &analysis.solution.frames[id as usize]);
        let needed = frame.size.saturating_add(frame.reserved.unwrap_or(0));
        let promised =
            kernel.expected.dynamic_bytes.filter(|_| kernel.expected.is_dynamic_promised).unwrap_or(0);
        let source = match kernel.budget.limit < kernel.launch.limit.saturating_sub(promised) {
            true => "the cost model".into(),
            false if promised > 0 => {
                format!("{}, with {} of dynamic LDS promised,", kernel.cpu, bytes(promised))
            }
            false => kernel.cpu.clone(),
        };
        let (name, limit) = (self.kernel(id), bytes(kernel.budget.limit));
        let mut message = format!(
            "kernel {name} needs {} of LDS, over the limit of {limit} that {source} sets",
            bytes(needed)
        );
        let placers = analysis.placers();
        message.extend(self.breakdown(id, &placers).into_iter().map(|line| format!("\n{line}")));
        let others = analysis.solution.faults.iter().filter_map(|fault| match *fault {
            Fault::OverLimit(other) if other != id => Some(other),
            _ => None,
        });
        let others = others.collect_vec();
        if !others.is_empty() {
            let sized = |&other: &KernelId| {
                format!("{} ({})", self.kernel(other), analysis.solution.frames[other as usize].size)
            };
            let more = if others.len() > LISTED {
                format!(", and {} more", others.len() - LISTED)
            } else {
                String::new()
            };
            message +=
                &format!("\nalso over the limit: {}{more}", others.iter().take(LISTED).map(sized).join(", "));
        }

        let excess = bytes(needed - kernel.budget.limit.min(needed));
        let own = frame.addresses.iter().filter(|&&(variable, _)| self.reaches(id, VariableId(variable)));
        let own = own.fold(frame.reserved.unwrap_or(0), |sum, &(variable, _)| {
            sum.saturating_add(state.variables[variable as usize].size)
        });
        let help = match own.saturating_add(kernel.budget.occupied) {
            own if own <= kernel.budget.limit => {
                format!("its own variables take only {}, so other placing rules may fit them", bytes(own))
            }
            _ => format!("free {excess}: shrink a variable, or move one to global memory"),
        };
        let diagnosis = Diagnosis::error("over-limit", message).with_help(help).about(kernel.function);
        match self.heaviest_placement(id, &placers) {
            Some((firing, span, size)) => diagnosis.at_rule(
                &state.rules.sources,
                span,
                format!("rule `{}` places {} here", state.rule_name(firing), bytes(size)),
            ),
            None => diagnosis,
        }
    }

    /// Where a frame's bytes went, largest first.
    fn breakdown(&self, id: KernelId, placers: &Placers) -> Vec<String> {
        let (analysis, state) = (self.analysis, self.analysis.state());
        let (kernel, frame) = (&state.input.kernels[id as usize], &analysis.solution.frames[id as usize]);
        let size = |variable: &VariableId| state.variables[*variable].size;
        let variables = frame
            .addresses
            .iter()
            .map(|&(variable, _)| VariableId(variable))
            .filter(|variable| size(variable) > 0);
        let variables = variables.sorted_by_key(|variable| Reverse(size(variable))).collect_vec();
        let total = |variables: &[VariableId]| variables.iter().map(size).fold(0, u64::saturating_add);
        let (listed, rest) = variables.split_at(variables.len().min(LISTED));
        let describe = |&variable: &VariableId| {
            let strategy = analysis.strategy(placers, variable, id);
            (
                size(&variable),
                format!("{}, placed by {strategy}, {}", self.variable(variable), self.way_in(id, variable)),
            )
        };
        let mut lines = listed.iter().map(describe).collect_vec();
        lines.extend([
            (total(rest), format!("in {} smaller variables", rest.len())),
            (kernel.budget.occupied, "placed earlier".into()),
            (frame.reserved.unwrap_or(0), "reserved for the launch".into()),
            (
                frame.size.saturating_sub(total(&variables)).saturating_sub(kernel.budget.occupied),
                "padding".into(),
            ),
        ]);
        let width = lines.iter().map(|(size, _)| size.to_string().len()).max().unwrap_or(0);
        lines
            .into_iter()
            .filter(|&(size, _)| size > 0)
            .map(|(size, what)| format!("  {size:>width$}  {what}"))
            .collect()
    }

    fn way_in(&self, kernel: KernelId, variable: VariableId) -> String {
        let state = self.analysis.state();
        let Some(global) = state.variables[variable].global().filter(|_| state.made_by(variable).is_none())
        else {
            return "made by a rule".into();
        };
        let kernel = state.input.kernels[kernel as usize].function;
        match &state.input.call_path(kernel, global, LISTED / 2)[..] {
            [] => "never reached".into(),
            [_] => "used by the kernel".into(),
            [_, rest @ ..] => format!("through {}", rest.iter().map(|name| names::short(name)).join(" -> ")),
        }
    }

    fn reaches(&self, kernel: KernelId, variable: VariableId) -> bool {
        let state = self.analysis.state();
        let function = state.input.kernels[kernel as usize].function;
        state.variables[variable].global().is_none()
            || state.uses[variable.index()]
                .iter()
                .any(|&site| state.reachers[site].binary_search(&function).is_ok())
    }

    /// The `place` that puts the most bytes into a kernel.
    fn heaviest_placement(&self, kernel: KernelId, placers: &Placers) -> Option<(FiringId, Span, u64)> {
        let state = self.analysis.state();
        let placements =
            self.analysis.solution.frames[kernel as usize].addresses.iter().flat_map(|&(variable, _)| {
                let firings = placers.get(&(VariableId(variable), kernel)).into_iter().flatten();
                let spans = firings
                    .map(|&(firing, index)| (state.firings[firing as usize].place_spans[index], firing));
                spans
                    .unique_by(|&(span, _)| span)
                    .map(move |(span, firing)| (span, (firing, state.variables[variable as usize].size)))
            });
        let totals = placements
            .into_grouping_map()
            .reduce(|(firing, sum), _, (_, size)| (firing, sum.saturating_add(size)));
        totals
            .into_iter()
            .map(|(span, (firing, size))| (firing, span, size))
            .max_by_key(|&(_, span, size)| (size, span))
    }

    fn sealed(&self, id: KernelId) -> Diagnosis {
        let kernel = &self.analysis.state().input.kernels[id as usize];
        let addresses = &self.analysis.solution.frames[id as usize].addresses;
        let variables = addresses
            .iter()
            .take(LISTED)
            .map(|&(variable, _)| self.variable(VariableId(variable)))
            .join(", ");
        let (name, start) = (self.kernel(id), kernel.budget.occupied);
        let message = format!(
            "kernel {name} has no room for {variables}: an earlier lowering fixed the start of its dynamic LDS at {start}"
        );
        Diagnosis::error("sealed", message)
            .with_help("link the unlowered modules, and lower them together")
            .about(kernel.function)
    }

    fn unmet(&self, firing: FiringId, index: usize) -> Diagnosis {
        let state = self.analysis.state();
        let span = state.firings[firing as usize].require_spans[index];
        let message =
            format!("{} is blocked: no layout was found that meets its condition", self.firing(firing));
        Diagnosis::error("blocked", message)
            .at_rule(&state.rules.sources, span, "this is not met")
            .with_help("add rules that offer another way, or use less LDS")
    }

    fn conflict(&self, a: FiringId, b: FiringId) -> Diagnosis {
        let state = self.analysis.state();
        let labelled = |diagnosis: Diagnosis, firing: FiringId| {
            diagnosis.at_rule(
                &state.rules.sources,
                state.rules.rules[state.firings[firing as usize].rule].span,
                "this cannot be done without",
            )
        };
        let message = format!(
            "{} and {} cannot both apply: they want one site, or addresses that differ or overlap",
            self.firing(a),
            self.firing(b)
        );
        labelled(Diagnosis::error("conflict", message), a)
            .with_help("change what one of them asks for, or leave it out with --forbid")
            .with_related([labelled(Diagnosis::error("conflict", "the other firing"), b)])
    }

    fn bad_address(&self, firing: FiringId, variable: VariableId) -> Diagnosis {
        let state = self.analysis.state();
        let asked = self.analysis.placements(firing).find_map(|(placement, span)| match placement.position {
            lds_solver::Position::At(address) if placement.variable == variable.0 => Some((address, span)),
            _ => None,
        });
        let (address, span) = asked.unwrap_or_default();
        let align = state.variables[variable].align;
        let cause = if address % align == 0 {
            "is taken".into()
        } else {
            format!("is no multiple of its alignment, {align}")
        };
        let message = format!(
            "rule `{}` puts {} at address {address}, which {cause}",
            state.rule_name(firing),
            self.variable(variable)
        );
        Diagnosis::error("address", message)
            .at_rule(&state.rules.sources, span, "here")
            .with_help("choose another address")
    }

    fn firing(&self, id: FiringId) -> String {
        let state = self.analysis.state();
        format!(
            "rule `{}` on {}",
            state.rule_name(id),
            state.matches[state.firings[id as usize].origin].site(state)
        )
    }

    fn variable(&self, id: VariableId) -> String {
        quoted(&self.analysis.state().variables[id].name)
    }

    fn kernel(&self, id: KernelId) -> String {
        let input = &self.analysis.state().input;
        quoted(input.function_name(input.kernels[id as usize].function))
    }
}

/// The refusal of a variable with an initialiser.
pub(crate) fn initialised(name: &str) -> Diagnosis {
    Diagnosis::error(
        "initialised",
        format!("LDS variable {} has an initialiser, but nothing initialises LDS at launch", quoted(name)),
    )
    .with_help("store the values in the kernel")
}
