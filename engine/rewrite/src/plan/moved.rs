//! The instructions that rules reach indirectly, by changing a value that they depend on.

use super::{Keeps, Planner};
use crate::graph::{Action, Site};
use itertools::Itertools;
use lds_facts::Object;
use lds_model::ir::{Detail, Module, Op, Role, Value};
use lds_model::types::space;
use lds_model::{FunctionId, InstId};
use rustc_hash::FxHashSet;

impl Planner<'_, '_> {
    /// The instructions that a rule changes, and those whose operands are computed from them.
    pub(super) fn disturbed(&self) -> FxHashSet<InstId> {
        let changed = self.winners.keys().filter_map(|&site| match *self.state.site(site) {
            Site::Inst(inst) | Site::Operand(inst, _) | Site::Align(inst, _) => Some(inst),
            _ => None,
        });
        let module = self.state.input.module;
        self.downstream(changed, |inst| !matches!(module.insts[inst].operation.detail, Detail::Memory { .. }))
    }

    /// The instructions that may get a pointer which a rule has pointed elsewhere. Sorted.
    pub(super) fn moved(&self) -> Vec<InstId> {
        let (input, module) = (&self.state.input, self.state.input.module);
        let is_pointer = |value| module.type_of(value).is_some_and(|ty| module.types.space(ty).is_some());
        let (mut roots, mut losing) = (Vec::new(), Vec::new());
        for (&site, (_, action)) in &self.winners {
            match (self.state.site(site), action) {
                (&Site::Inst(inst), Action::Replace(..)) if is_pointer(Value::Inst(inst)) => {
                    roots.extend(input.facts.users(inst))
                }
                (&Site::Operand(inst, index), _)
                    if is_pointer(module.insts[inst].operation.operands[index as usize]) =>
                {
                    roots.push(inst)
                }
                (&Site::Uses { variable, function, maker: None }, Action::Replace(..))
                    if self.is_redirected(site) =>
                {
                    let Some(global) = self.state.variables[variable].global() else { continue };
                    roots.extend(input.use_in(global, function).iter().flat_map(|used| &used.insts));
                    losing.extend(&input.facts.bare_accesses(Object::Variable(global)).leaves);
                }
                _ => {}
            }
        }
        // A parameter that is `noalias` promises that nothing else leads to its memory.
        let is_callee = |&function: &FunctionId| module.functions[function].role == Role::Callable;
        let laid_out =
            self.analysis.emitted().flat_map(|id| &self.state.firings[id as usize].notes().layouts);
        let accesses = laid_out.flat_map(|layout| &layout.subject.accesses).map(|item| item.access.inst);
        losing.extend(
            accesses.chain(roots.iter().copied()).map(|inst| module.function_of(inst)).filter(is_callee),
        );
        let shared = self
            .analysis
            .overlaps()
            .filter(|_| self.keeps != Keeps::All)
            .flat_map(|(a, b, _)| [a, b])
            .unique();
        for global in shared.filter_map(|variable| self.state.variables[variable].global()) {
            losing.extend(&input.facts.bare_accesses(Object::Variable(global)).leaves);
        }
        let derives = |inst| is_pointer(Value::Inst(inst)) && module.insts[inst].operation.op != Op::Load;
        let mut moved = self.downstream(roots.into_iter(), derives);
        losing.extend(
            moved.iter().filter(|&&inst| hands_on(module, inst)).map(|&inst| module.function_of(inst)),
        );
        // Once out of sight, the pointer may turn up anywhere in the kernel.
        let may_be_moved = |&value: &Value| {
            module
                .type_of(value)
                .is_some_and(|ty| module.types.space(ty).is_some_and(|at| at != space::CONSTANT))
        };
        let anywhere = self.in_kernels_of(losing).into_iter().flat_map(|id| module.functions[id].inst_ids());
        moved.extend(anywhere.filter(|&inst| module.insts[inst].operation.operands.iter().any(may_be_moved)));
        moved.into_iter().sorted().collect()
    }

    /// The `getelementptr`s on variables whose uses go to another one, or to none. Sorted.
    pub(super) fn unbound(&self) -> Vec<InstId> {
        let (input, module) = (&self.state.input, self.state.input.module);
        let (mut roots, mut losing) = (Vec::new(), Vec::new());
        for &site in self.winners.keys() {
            if let Site::Uses { variable, function, maker: None } = *self.state.site(site)
                && let Some(global) = self.state.variables[variable].global()
            {
                roots.extend(input.use_in(global, function).iter().flat_map(|used| &used.insts));
                losing.extend(&input.facts.bare_accesses(Object::Variable(global)).leaves);
            }
        }
        let space = |inst: InstId| module.types.space(module.insts[inst].ty);
        let mut derived = self.downstream(roots.into_iter(), |inst| space(inst).is_some());
        derived.extend(self.in_kernels_of(losing).into_iter().flat_map(|id| module.functions[id].inst_ids()));
        let is_step = |&inst: &InstId| {
            module.insts[inst].operation.op == Op::GetElementPtr
                && matches!(space(inst), Some(space::LDS | space::FLAT))
        };
        derived.into_iter().filter(is_step).sorted().collect()
    }

    /// `roots` and their users, and so on through the results that `passes`.
    fn downstream(
        &self,
        roots: impl Iterator<Item = InstId>,
        passes: impl Fn(InstId) -> bool,
    ) -> FxHashSet<InstId> {
        let mut found: FxHashSet<_> = roots.collect();
        let mut work = found.iter().copied().filter(|&inst| passes(inst)).collect_vec();
        while let Some(inst) = work.pop() {
            let users = self.state.input.facts.users(inst).iter().copied();
            work.extend(users.filter(|&user| found.insert(user) && passes(user)));
        }
        found
    }

    /// Every function that can end up inlined into one kernel with one of `functions`.
    pub(super) fn in_kernels_of(&self, functions: Vec<FunctionId>) -> Vec<FunctionId> {
        if functions.is_empty() {
            return functions;
        }
        let (facts, all) = (&self.state.input.facts, || self.state.input.module.function_ids());
        let callers = facts.call_graph_callers(functions);
        let callees = facts.call_graph_callees(all().filter(|id| callers[id.index()]));
        all().filter(|id| callees[id.index()]).collect()
    }
}

/// Whether an instruction that is given a pointer may take it to where its users are not known.
fn hands_on(module: &Module, inst: InstId) -> bool {
    let operation = &module.insts[inst].operation;
    match (operation.op, &operation.detail) {
        (
            Op::Load | Op::GetElementPtr | Op::AddrSpaceCast | Op::Phi | Op::Select | Op::ICmp | Op::Freeze,
            _,
        ) => false,
        (_, &Detail::Memory { ty, .. }) => module.types.space(ty).is_some(),
        // A direct load may not lose its scope while other accesses keep theirs.
        (Op::Call, _) => module.intrinsic(inst).is_none_or(|it| !it.is_known() || it.loads_to_lds()),
        _ => true,
    }
}
