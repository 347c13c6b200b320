//! Drops the attributes that new code makes untrue, up through all callers.

use super::constants::each_user;
use super::needs::{Needs, PARAMETER_PROMISES};
use super::{Emitter, OrderedMap, dead};
use crate::raw::{FUNCTION, Kind, Mod, Val, attribute_kind};
use lds_model::ir::Role;
use rustc_hash::{FxHashMap, FxHashSet};

/// `memory(...)` has a bit to read and a bit to write for each kind of memory. These are their places.
const ARGUMENT_MEMORY: u32 = 0;
const OTHER_MEMORY: u32 = 6;

/// How a function is named.
#[derive(Default)]
struct Callers {
    calls: Vec<Val>,
    address_is_taken: bool,
}

fn callers(function: Val) -> Callers {
    let mut found = Callers::default();
    let is_kernel = crate::read::role(function.convention()) == Role::Kernel;
    each_user(function, &mut FxHashSet::default(), |user, operand| {
        let is_callee = user.is_call() && user.callee() == operand;
        found.calls.extend(is_callee.then_some(user));
        let only_calls = is_callee && user.operands().filter(|&other| other == operand).count() == 1;
        found.address_is_taken |=
            !is_kernel && !only_calls && (user.is_instruction() || !dead::is_list(user));
    });
    found
}

/// Calls through a pointer, and calls of code elsewhere that may call back.
fn open_calls(module: Mod) -> Vec<Val> {
    let closed = attribute_kind("nocallback");
    let is_open = |callee: Val| match callee.kind() {
        Kind::LLVMInlineAsmValueKind => false,
        Kind::LLVMFunctionValueKind => {
            callee.first_block().is_none()
                && callee.intrinsic_id() == 0
                && callee.attribute(FUNCTION, closed).is_none()
        }
        _ => true,
    };
    let insts = module.functions().flat_map(Val::blocks).flat_map(|block| block.insts());
    insts.filter(|inst| inst.is_call() && is_open(inst.callee())).collect()
}

/// Needs that only grow, with the functions and calls whose needs have yet to be passed on.
struct Spread {
    needs: OrderedMap<Val, Needs>,
    work: Vec<Val>,
}

impl Spread {
    fn add(&mut self, owner: Val, needs: Needs) {
        let known = self.needs.entry(owner).or_default();
        if *known | needs != *known {
            *known = *known | needs;
            self.work.push(owner);
        }
    }
}

impl Emitter<'_> {
    pub(super) fn drop_stale_attributes(&mut self) {
        let needs = std::mem::take(&mut self.needs);
        let mut spread = Spread { work: needs.keys().copied().collect(), needs };
        let (mut known, mut indirect) = (FxHashMap::default(), Needs::default());
        // Functions that broke a parameter's promise themselves have dropped just that one.
        let mut callers_of_changed = FxHashSet::default();
        let (mut open, mut targets) = (None, None);
        while let Some(owner) = spread.work.pop() {
            let needs = spread.needs[&owner];
            if owner.is_instruction() {
                callers_of_changed.extend(
                    needs.has(Needs::PARAMETERS).then(|| [owner, owner.function()]).into_iter().flatten(),
                );
                spread.add(owner.function(), needs);
                continue;
            }
            let found = known.entry(owner).or_insert_with(|| callers(owner));
            found.calls.iter().for_each(|&call| spread.add(call, needs));
            if found.address_is_taken && indirect | needs != indirect {
                indirect = indirect | needs;
                open.get_or_insert_with(|| open_calls(self.target))
                    .iter()
                    .for_each(|&call| spread.add(call, indirect));
                let taken = || {
                    self.target.functions().filter(|&function| callers(function).address_is_taken).collect()
                };
                let targets: &Vec<Val> = targets.get_or_insert_with(taken);
                targets.iter().for_each(|&target| spread.add(target, indirect.only_inputs()));
            }
        }
        for (owner, needs) in spread.needs {
            self.weaken(owner, needs);
            if callers_of_changed.contains(&owner) {
                drop_parameter_promises(owner);
            }
        }
    }

    /// `owner` is a function or a call.
    fn weaken(&self, owner: Val, needs: Needs) {
        for input in needs.input_names() {
            owner.remove_string_attribute(&format!("amdgpu-no-{input}"));
        }
        if needs == needs.only_inputs() {
            return;
        }
        let untrue = [
            (true, "speculatable"),
            (needs.has(Needs::ANY_MEMORY), "memory"),
            (needs.has(Needs::SYNC), "nosync"),
            (needs.has(Needs::MAY_NOT_RETURN), "willreturn"),
            (needs.has(Needs::MAY_NOT_RETURN), "mustprogress"),
        ];
        for (_, name) in untrue.into_iter().filter(|&(is_untrue, _)| is_untrue) {
            owner.remove_attribute(FUNCTION, attribute_kind(name));
        }
        if let Some(memory) = owner.attribute(FUNCTION, attribute_kind("memory")) {
            let bits = u64::from(needs.has(Needs::READS)) | u64::from(needs.has(Needs::WRITES)) << 1;
            let through_arguments = if needs.has(Needs::ARGUMENTS) { bits << ARGUMENT_MEMORY } else { 0 };
            let effects = memory.number() | bits << OTHER_MEMORY | through_arguments;
            owner.add_attribute(FUNCTION, self.context.attribute(memory.kind(), effects));
        }
        if needs.has(Needs::CONVERGENT) {
            owner.add_attribute(FUNCTION, self.context.attribute(attribute_kind("convergent"), 0));
        }
    }
}

fn drop_parameter_promises(owner: Val) {
    let count = if owner.is_instruction() { owner.argument_count() } else { owner.parameter_count() };
    for kind in PARAMETER_PROMISES.map(attribute_kind) {
        (1..=count).for_each(|place| owner.remove_attribute(place, kind));
    }
}
