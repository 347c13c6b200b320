//! Tells LLVM what the layout knows about accesses, so that they stay wide and freely scheduled: their
//! alignment, and which of them cannot alias.

use super::Planner;
use crate::graph::{Action, Site, seed};
use crate::input::{VariableId, WIDEST_ACCESS};
use lds_facts::{Access, Object};
use lds_model::ir::Op;
use lds_model::plan::{Aliasing, Edit};
use lds_model::types::space;
use lds_model::{FunctionId, InstId};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// Each access lists all the other scopes of its function, so beyond this many they cost too much.
const MAX_SCOPES: usize = 512;

impl Planner<'_, '_> {
    pub(super) fn annotate(&mut self) {
        let state = self.state;
        let (regions, overlapping) = self.regions();
        let mut groups = BTreeMap::<FunctionId, BTreeMap<u32, Vec<InstId>>>::new();
        for (variable, id) in state.variables.iter().zip((0..).map(VariableId)) {
            let Some(global) = variable.global() else { continue };
            let accesses = &state.input.facts.bare_accesses(Object::Variable(global)).list;
            if overlapping[id.index()] {
                self.plan.overlapping.extend(accesses.iter().map(|access| access.inst));
            }
            let Some(aligns) = self.base_aligns(id) else { continue };
            for access in accesses.iter().filter(|access| access.exclusive) {
                let function = state.input.module.function_of(access.inst);
                let Some(base) = aligns.get(&function).filter(|_| !self.is_changed(access)) else { continue };
                let align = access.offset_align.min(*base);
                if align > access.align && self.has_alignment(access) {
                    self.plan.edits.push(Edit::Align { inst: access.inst, index: access.operand, align });
                }
                if self.touches_nothing_else(access) {
                    groups
                        .entry(function)
                        .or_default()
                        .entry(regions[id.index()])
                        .or_default()
                        .push(access.inst);
                }
            }
        }
        self.plan.overlapping.extend(self.calls_towards(&overlapping));
        let groups = groups.into_values().filter(|groups| (2..=MAX_SCOPES).contains(&groups.len()));
        self.plan.aliasing =
            groups.map(|groups| Aliasing { groups: groups.into_values().collect() }).collect();
    }

    /// The calls in the kernels that have overlapping variables. A call's scopes speak for its callee's accesses.
    fn calls_towards(&self, overlapping: &[bool]) -> Vec<InstId> {
        let (input, module) = (&self.state.input, self.state.input.module);
        let shares = self.shares().into_iter().filter(|(a, ..)| overlapping[a.index()]);
        let kernels: FxHashSet<_> =
            shares.map(|(.., kernel)| input.kernels[kernel as usize].function).collect();
        let is_run = |&id: &FunctionId| {
            !kernels.is_empty() && input.facts.reachers(id).iter().any(|kernel| kernels.contains(kernel))
        };
        let is_call = |&inst: &InstId| {
            module.insts[inst].operation.op == Op::Call
                && module.callee(inst).is_none_or(|callee| !module.functions[callee].is_intrinsic())
        };
        module
            .function_ids()
            .filter(is_run)
            .flat_map(|id| module.functions[id].inst_ids())
            .filter(is_call)
            .collect()
    }

    /// By variable: a number that it has in common with those that it overlaps, and whether there are any.
    fn regions(&self) -> (Vec<u32>, Vec<bool>) {
        let variables = &self.state.variables;
        let (mut regions, mut overlapping) =
            (UnionFind::<u32>::new(variables.len()), vec![false; variables.len()]);
        let dynamic: Vec<u32> =
            (0..variables.len() as u32).filter(|&id| variables[id as usize].is_dynamic()).collect();
        for pair in dynamic.windows(2) {
            regions.union(pair[0], pair[1]);
        }
        for (a, b, kernel) in self.shares() {
            let frame = &self.analysis.solution.frames[kernel as usize];
            if let (Some(at_a), Some(at_b)) = (frame.address(a.0), frame.address(b.0))
                && at_a < at_b + variables[b].size
                && at_b < at_a + variables[a].size
            {
                regions.union(a.0, b.0);
                (overlapping[a.index()], overlapping[b.index()]) = (true, true);
            }
        }
        (regions.into_labeling(), overlapping)
    }

    /// The alignment of the variable's address in each function that uses it; `None` if some use no longer
    /// points at it.
    fn base_aligns(&self, id: VariableId) -> Option<BTreeMap<FunctionId, u64>> {
        let state = self.state;
        let align = |site: &u32| {
            let Site::Uses { function, .. } = *state.site(*site) else { return None };
            let frames = state.reachers[site]
                .iter()
                .map(|&kernel| Some(&self.analysis.solution.frames[state.input.kernel_id(kernel)? as usize]));
            let bits = frames
                .map(|frame| frame?.address(id.0))
                .try_fold(WIDEST_ACCESS, |bits, address| Some(bits | address?))?;
            matches!(self.winners[site], (firing, Action::Replace(..)) if self.places(firing, id))
                .then(|| (function, 1 << bits.trailing_zeros()))
        };
        state.uses[id.index()].iter().map(align).collect()
    }

    fn is_changed(&self, access: &Access) -> bool {
        let Access { inst, operand, .. } = *access;
        let sites = [Site::Inst(inst), Site::Operand(inst, operand), Site::Align(inst, operand)];
        sites
            .iter()
            .any(|site| self.state.find_site(site).is_some_and(|site| self.winners.contains_key(&site)))
    }

    fn has_alignment(&self, access: &Access) -> bool {
        seed::op_name(self.state.input.module, access.inst) != "call"
    }

    /// A scope speaks for all that its instruction touches. Reading device memory is harmless, as no access
    /// with one of these scopes writes there.
    fn touches_nothing_else(&self, access: &Access) -> bool {
        let module = self.state.input.module;
        let operation = &module.insts[access.inst].operation;
        let is_device = |index: usize| {
            let space = module.type_of(operation.operands[index]).and_then(|ty| module.types.space(ty));
            matches!(space, Some(space::GLOBAL | space::CONSTANT))
        };
        match seed::op_name(module, access.inst) {
            "memcpy" | "memmove" => access.operand == 0 && is_device(1),
            "memset" => true,
            _ => operation.op != Op::Call || access.dma && access.writes && !access.reads,
        }
    }
}
