//! Which accesses cannot alias, and which may although their metadata says otherwise.
//!
//! Scopes also steer waits. After a direct-to-LDS load, `llc` makes an access without a scope wait for it. One
//! with a scope waits only if the load has a scope too, and only if the two may alias in the load's first word.

use super::Planner;
use crate::input::VariableId;
use crate::input::op_name;
use itertools::Itertools;
use lds_facts::{Access, Address, Object};
use lds_model::intrinsics::Intrinsic;
use lds_model::ir::{Detail, Module, Op};
use lds_model::plan::{Aliasing, Effect, TermKind};
use lds_model::types::space;
use lds_model::{FunctionId, InstId};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Each access lists all the other scopes of its function, so beyond this many they cost too much.
const MAX_SCOPES: usize = 512;
/// The bytes that `llc` takes a direct-to-LDS load to write.
const FIRST_WORD: i128 = 4;
const WIDEST_WAVE: u64 = 64;
/// With more direct-to-LDS loads into one variable, its other accesses simply wait for all.
const MAX_LOADS: usize = 64;

/// A variable, and a position in the list of its accesses.
type AccessId = (VariableId, usize);
/// By function, and by region and the stage in it.
type Groups = BTreeMap<FunctionId, BTreeMap<(u32, i128), Vec<InstId>>>;

impl Planner<'_, '_> {
    /// The instructions whose own alias metadata must go: those that may touch bytes which two variables share,
    /// and those that could miss the wait for a direct load without a scope.
    pub(super) fn overlapping(&self) -> Vec<InstId> {
        let (input, module) = (&self.state.input, self.state.input.module);
        let overlaps = self.analysis.overlaps().collect_vec();
        let variables = overlaps.iter().flat_map(|&(a, b, _)| [a, b]).unique();
        let accesses = variables
            .filter_map(|id| self.state.variables[id].global())
            .map(|global| input.facts.bare_accesses(Object::Variable(global)));
        let accesses = accesses.collect_vec();
        let kernels =
            overlaps.iter().map(|&(.., kernel)| input.kernels[kernel as usize].function).unique().collect();
        let adds_load = self.emits_direct_load();
        let functions = self.in_kernels_of(if adds_load { input.facts.kernels().to_vec() } else { kernels });
        let insts = || functions.iter().flat_map(|&id| module.functions[id].inst_ids());
        // Behind an escape the accesses are not known, and a direct load must not lose its scope alone.
        let takes_all = adds_load
            || accesses.iter().any(|it| !it.leaves.is_empty())
            || insts().any(|inst| module.intrinsic(inst).is_some_and(Intrinsic::loads_to_lds));
        let is_affected = |&inst: &InstId| match module.insts[inst].operation.detail {
            // A call's scopes speak for its callee's accesses.
            Detail::Call { .. } => takes_all || module.intrinsic(inst).is_none(),
            Detail::Memory { .. } => takes_all,
            _ => false,
        };
        accesses
            .iter()
            .flat_map(|it| &it.list)
            .map(|access| access.inst)
            .chain(insts().filter(is_affected))
            .collect()
    }

    /// Groups the accesses whose variable is `known`, by function.
    pub(super) fn scopes(&self, known: &[AccessId]) -> Vec<Aliasing> {
        let module = self.state.input.module;
        if self.emits_direct_load() {
            return Vec::new();
        }
        let regions = self.regions();
        let is_load = |access: &Access| access.dma && access.writes;
        let loading: FxHashSet<_> =
            known.iter().filter(|&&id| is_load(self.access(id))).map(|id| id.0).collect();
        let is_alone =
            |id: &VariableId| regions.iter().filter(|&&other| other == regions[id.index()]).count() == 1;
        let staged = loading.into_iter().filter(is_alone);
        let stages: FxHashMap<_, _> =
            staged.flat_map(|variable| self.stages(variable, known)).flatten().collect();
        let region_of = |id: AccessId| (regions[id.0.index()], stages.get(&id).copied().unwrap_or(0));
        let loads = known.iter().filter(|&&id| is_load(self.access(id))).map(|&id| (region_of(id), id));
        let loads: FxHashMap<_, _> = loads.into_group_map().into_iter().collect();
        let mut groups = Groups::new();
        for &id in known {
            let (access, region) = (self.access(id), region_of(id));
            let keeps_its_waits = loads.get(&region).is_none_or(|loads| {
                is_load(access)
                    || loads.len() <= MAX_LOADS && loads.iter().all(|&load| self.meets_first_word(id, load))
            });
            if keeps_its_waits && touches_nothing_else(module, access) {
                groups
                    .entry(module.function_of(access.inst))
                    .or_default()
                    .entry(region)
                    .or_default()
                    .push(access.inst);
            }
        }
        groups.retain(|_, groups| (2..=MAX_SCOPES).contains(&groups.len()));
        self.drop_near_unscoped_loads(&mut groups);
        groups.into_values().map(|groups| Aliasing { groups: groups.into_values().collect() }).collect()
    }

    /// Cuts a variable into stages that no access leaves, and gives each access the start of its own.
    fn stages(&self, variable: VariableId, known: &[AccessId]) -> Option<Vec<(AccessId, i128)>> {
        let own = known.iter().filter(|id| id.0 == variable).map(|&id| Some((self.span(id)?, id)));
        let (mut start, mut end) = (0, i128::MIN);
        let stage = |((first, last), id): ((i128, i128), AccessId)| {
            (start, end) = (if first >= end { first } else { start }, end.max(last));
            (id, start)
        };
        Some(own.collect::<Option<Vec<_>>>()?.into_iter().sorted().map(stage).collect())
    }

    /// The first byte that an access can touch, and the one after the last.
    fn span(&self, (variable, index): AccessId) -> Option<(i128, i128)> {
        let (module, access) =
            (self.state.input.module, &self.state.input.facts.accesses(self.object(variable)).list[index]);
        let (address, operation) = (access.address.as_ref()?, &module.insts[access.inst].operation);
        let (shift, bytes) = match operation.detail {
            // Its third argument is the size for a lane, and the last but one an offset.
            Detail::Call { arguments: count @ 3.., .. } if access.dma => {
                let argument = |at: u32| module.integer(operation.operands[at as usize]);
                (argument(count - 2)?, WIDEST_WAVE * if argument(2)? > 4 { 16 } else { 4 })
            }
            _ => (0, access.size?),
        };
        let start = i128::from(address.offset) + i128::from(shift);
        let ends = address
            .indices
            .iter()
            .map(|it| [it.min, it.max].map(|end| i128::from(end) * i128::from(it.stride)));
        Some(ends.fold((start, start + i128::from(bytes)), |(low, high), [a, b]| {
            (low + a.min(b), high + a.max(b))
        }))
    }

    fn emits_direct_load(&self) -> bool {
        self.terms.iter().any(|term| match &term.kind {
            TermKind::Effect { effect: Effect::Intrinsic(name), .. } => {
                Intrinsic::named(name).is_some_and(Intrinsic::loads_to_lds)
            }
            _ => false,
        })
    }

    /// Leaves no scope in any kernel that has a direct load without one.
    fn drop_near_unscoped_loads(&self, groups: &mut Groups) {
        let input = &self.state.input;
        let mut loads = input.facts.calls_of(Intrinsic::loads_to_lds);
        while !loads.is_empty() {
            let scoped: FxHashSet<_> = groups.values().flat_map(BTreeMap::values).flatten().collect();
            let unscoped = loads.extract_if(.., |load| !scoped.contains(load));
            let functions = self.in_kernels_of(unscoped.map(|load| input.module.function_of(load)).collect());
            if functions.is_empty() {
                return;
            }
            functions.iter().for_each(|function| drop(groups.remove(function)));
        }
    }

    /// By variable, a number that it has in common with those that it overlaps.
    fn regions(&self) -> Vec<u32> {
        let variables = &self.state.variables;
        let mut regions = UnionFind::<u32>::new(variables.len());
        let dynamic = (0..variables.len() as u32).filter(|&id| variables[id as usize].is_dynamic());
        for (a, b) in dynamic.tuple_windows().chain(self.analysis.overlaps().map(|(a, b, _)| (a.0, b.0))) {
            regions.union(a, b);
        }
        regions.into_labeling()
    }

    fn object(&self, variable: VariableId) -> Object {
        Object::Variable(
            self.state.variables[variable].global().expect("only the input's variables have accesses"),
        )
    }

    fn access(&self, (variable, index): AccessId) -> &Access {
        &self.state.input.facts.bare_accesses(self.object(variable)).list[index]
    }

    fn meets_first_word(&self, access: AccessId, load: AccessId) -> bool {
        let address = |(variable, index): AccessId| {
            self.state.input.facts.accesses(self.object(variable)).list[index].address.as_ref()
        };
        let addresses = address(access).zip(address(load)).zip(self.access(access).size);
        addresses.is_some_and(|((access, load), size)| {
            can_differ_by(access, load, 1 - i128::from(size), FIRST_WORD - 1)
        })
    }
}

/// Whether the ranges and strides of their indices let `a - b` lie between `least` and `most`.
fn can_differ_by(a: &Address, b: &Address, least: i128, most: i128) -> bool {
    let mut terms = BTreeMap::new();
    for (address, sign) in [(a, 1), (b, -1)] {
        for index in &address.indices {
            terms.entry((index.value, index.signed)).or_insert((0, index.min, index.max)).0 +=
                sign * i128::from(index.stride);
        }
    }
    let constant = i128::from(a.offset) - i128::from(b.offset);
    let (mut low, mut high, mut step) = (constant, constant, 0);
    for (stride, min, max) in terms.into_values() {
        let ends = [min, max].map(|end| stride.saturating_mul(end.into()));
        (low, high) = (low.saturating_add(ends[0].min(ends[1])), high.saturating_add(ends[0].max(ends[1])));
        step = gcd(step, stride.abs());
    }
    let first = low.max(least);
    first + (constant - first).rem_euclid(step.max(1)) <= high.min(most)
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// A scope speaks for all that its instruction touches. Reading device memory is harmless, as no access with
/// one of these scopes writes there.
fn touches_nothing_else(module: &Module, access: &Access) -> bool {
    let operation = &module.insts[access.inst].operation;
    let is_device = |index: usize| {
        let space = module.type_of(operation.operands[index]).and_then(|ty| module.types.space(ty));
        matches!(space, Some(space::GLOBAL | space::CONSTANT))
    };
    match op_name(module, access.inst) {
        "memcpy" | "memmove" => access.operand == 0 && is_device(1),
        "memset" => true,
        _ => operation.op != Op::Call || access.dma && access.writes,
    }
}
