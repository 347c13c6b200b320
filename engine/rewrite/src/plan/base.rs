//! How a constant address is spelled. The back end merges neighbouring accesses only where it sees that they
//! are offsets into one global, so a bare number is the last resort.

use super::Planner;
use crate::graph::{Action, Head, Site};
use crate::input::VariableId;
use egg::Id;
use lds_facts::Object;
use lds_model::ir::{Op, Role};
use lds_model::plan::{BASE, TermKind};
use lds_model::types::space;
use lds_model::{FunctionId, InstId, TermId};
use lds_solver::{KernelId, Late};
use rustc_hash::FxHashSet;

impl Planner<'_, '_> {
    /// The functions with a constant address that can use the base, and the kernels that may call those. Two
    /// globals count as not aliasing, so these kernels cannot use their frames.
    pub(super) fn functions_on_base(&self) -> FxHashSet<FunctionId> {
        let (input, module) = (&self.state.input, self.state.input.module);
        let has_constant = |(&site, &(_, action)): (_, &(_, &Action))| match (self.state.site(site), action) {
            (&Site::Uses { variable, function, maker: None }, &Action::Replace(_, term)) => {
                let is_callee = module.functions[function].role == Role::Callable;
                (is_callee
                    && self.gains_by_base(variable, function)
                    && self.placing_kernel(variable, term).is_some())
                .then_some(function)
            }
            _ => None,
        };
        let mut functions: FxHashSet<_> = self.winners.iter().filter_map(has_constant).collect();
        if functions.is_empty()
            || !module.places_declarations()
            || module.globals.iter().any(|it| it.name == BASE)
        {
            return FxHashSet::default();
        }
        let is_barred =
            |&id: &FunctionId| module.functions[id].role != Role::Callable && !self.can_name_base(id);
        let barred = input.facts.call_graph_callees(module.function_ids().filter(is_barred));
        functions.retain(|function| !barred[function.index()]);
        let callers = input.facts.call_graph_callers(functions.iter().copied());
        functions.extend(input.facts.kernels().iter().filter(|kernel| callers[kernel.index()]));
        functions
    }

    /// Copies and fills through flat pointers are merged without it, and then take fewer registers.
    fn gains_by_base(&self, id: VariableId, function: FunctionId) -> bool {
        let (module, variable) = (self.state.input.module, &self.state.variables[id]);
        let Some(global) = variable.global().filter(|_| !variable.is_dynamic()) else { return false };
        let (accesses, insts) = (
            &self.state.input.facts.bare_accesses(Object::Variable(global)).list,
            &module.functions[function].insts,
        );
        let own = accesses[accesses.partition_point(|access| access.inst.0 < insts.start)..].iter();
        own.take_while(|access| access.inst.0 < insts.end).any(|access| {
            let operation = &module.insts[access.inst].operation;
            let pointer = module.type_of(access.pointer(module));
            operation.op != Op::Call || pointer.is_some_and(|ty| module.types.space(ty) == Some(space::LDS))
        })
    }

    /// The base's one byte must lie in the frame. The back end also counts that byte a second time when it
    /// decides which private arrays to move into LDS.
    fn can_name_base(&self, entry: FunctionId) -> bool {
        let input = &self.state.input;
        let is_alloca = |inst: InstId| input.module.insts[inst].operation.op == Op::Alloca;
        input.kernel_id(entry).is_some_and(|kernel| self.analysis.solution.frames[kernel as usize].size > 0)
            && !input.module.functions[entry].inst_ids().any(is_alloca)
    }

    /// If `term` is just the variable's address in some kernel, that kernel.
    fn placing_kernel(&self, variable: VariableId, term: Id) -> Option<KernelId> {
        let Head::Late(late) = self.state.term(term).head else { return None };
        match self.state.late[late as usize] {
            Late::Address(placed, kernel) if placed == variable.0 => Some(kernel),
            _ => None,
        }
    }

    /// `term` as an offset into a global, if it is the variable's address and `function` can name one.
    pub(super) fn through_global(
        &mut self,
        id: VariableId,
        function: FunctionId,
        term: Id,
    ) -> Option<TermId> {
        let (input, variable) = (&self.state.input, &self.state.variables[id]);
        let kernel = self.placing_kernel(id, term)?;
        let address = self.analysis.solution.frames[kernel as usize].address(id.0)?;
        // A kernel's own global could be propagated into a callee, where it is wrong.
        let leaves = &input.facts.bare_accesses(Object::Variable(variable.global()?)).leaves;
        let is_own = input.kernel_id(function) == Some(kernel) && leaves.binary_search(&function).is_err();
        let kind = match variable.is_dynamic() {
            false if self.on_base.contains(&function) => {
                self.gains_by_base(id, function).then_some(TermKind::Base(address))?
            }
            false if is_own => TermKind::Frame(address),
            true if is_own => TermKind::Dynamic,
            _ => return None,
        };
        let ty = self.plan.types.pointer(space::LDS);
        Some(self.term(ty, kind))
    }
}
