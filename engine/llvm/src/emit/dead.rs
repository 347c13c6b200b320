//! Removes globals and functions, and keeps the `llvm.used` lists right.

use super::constants::{each_user, is_object};
use super::error::{Result, still_used};
use super::{Emitter, OrderedMap, OrderedSet};
use crate::raw::{Kind, Link, Mod, Opcode, OwnedBuilder, Val};
use lds_model::FunctionId;
use lds_model::types::space;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ffi::CStr;

const LISTS: [&CStr; 2] = [c"llvm.used", c"llvm.compiler.used"];

/// What earlier stages leave to do about globals.
#[derive(Default)]
pub struct Changes {
    /// Variables that had an address already, with it as a pointer.
    pub placed: OrderedMap<Val, Val>,
    /// Kernels and the variables that they must go on naming.
    pub explicit_uses: Vec<(FunctionId, Val)>,
    /// Frames of an earlier run, and their successors.
    pub superseded: Vec<(Val, Val)>,
    /// For `llvm.compiler.used`.
    pub kept: Vec<Val>,
    pub dead_aliases: Vec<Val>,
    /// A replaced variable's address, if it is one number everywhere.
    addresses: FxHashMap<Val, Option<i64>>,
}

impl Changes {
    pub fn note_address(&mut self, variable: Val, address: Option<i64>) {
        let known = self.addresses.entry(variable).or_insert(address);
        *known = known.filter(|_| *known == address);
    }
}

/// Whether a variable only keeps others alive.
pub fn is_list(variable: Val) -> bool {
    LISTS.iter().any(|name| name.to_bytes() == variable.raw_name())
}

impl Emitter<'_> {
    pub(super) fn remove_dead(&mut self) -> Result {
        let (dead, holders) = self.find_dead()?;
        let kept = std::mem::take(&mut self.globals.kept);
        let outdated: FxHashSet<Val> = self.globals.superseded.iter().map(|&(old, _)| old).collect();
        let stays = |entry: Val| {
            !dead.contains(&entry) && !holders.contains(&entry) && !outdated.contains(&strip_cast(entry))
        };
        update_list(self.target, LISTS[0], stays, &[]);
        update_list(self.target, LISTS[1], stays, &kept);
        for &(old, new) in &self.globals.superseded {
            old.replace_uses(new);
            old.delete();
        }
        // Cutting all references first lets each go without its holders being made anew.
        for &global in &dead {
            match global.kind() {
                Kind::LLVMFunctionValueKind => global.drop_constants(),
                Kind::LLVMGlobalVariableValueKind => global.set_initializer(None),
                _ => global.set_operand(0, global.ty().poison()),
            }
        }
        let has_debug_info = self.target.debug_version() != 0;
        for &global in &dead {
            // Only debug records can still name it.
            match self.globals.addresses.get(&global) {
                Some(&Some(address)) if has_debug_info => global.replace_uses(global.ty().address(address)),
                _ => global.drop_unused_constants(),
            }
            global.delete();
        }
        Ok(())
    }

    /// The globals that go, and the constants and aliases that hold one of them.
    fn find_dead(&self) -> Result<(OrderedSet<Val>, FxHashSet<Val>)> {
        let functions = self.plan.dead_functions.iter().map(|&function| self.function(function));
        let variables =
            self.plan.dead_variables.iter().map(|variable| self.handles.globals[variable.index()]);
        let mut dead: OrderedSet<Val> =
            functions.chain(variables).chain(self.globals.dead_aliases.iter().copied()).collect();
        let (mut holders, mut next) = (FxHashSet::default(), 0);
        while let Some(&global) = dead.get_index(next) {
            next += 1;
            let mut users = Vec::new();
            each_user(global, &mut holders, |user, _| users.push(user));
            for user in users {
                let owner = if user.is_instruction() { user.function() } else { user };
                if owner.kind() == Kind::LLVMFunctionValueKind && !dead.contains(&owner) {
                    return still_used(global, user);
                }
                if is_object(user) && !is_list(user) {
                    dead.insert(user);
                }
            }
        }
        dead.extend(self.target.aliases().filter(|alias| holders.contains(alias)));
        Ok((dead, holders))
    }
}

/// Keeps later passes from deleting these globals.
pub fn keep_alive(module: Mod, globals: &[Val]) {
    update_list(module, LISTS[1], |_| true, globals);
}

/// A list's length is part of its type, so a changed one is a new variable.
fn update_list(module: Mod, name: &CStr, stays: impl Fn(Val) -> bool, additions: &[Val]) {
    let (list, builder) = (module.variable(name), OwnedBuilder::new(module.context()));
    let old: Vec<Val> = list.and_then(Val::initializer).into_iter().flat_map(Val::operands).collect();
    let pointer = list.map_or(module.context().pointer(space::FLAT), |list| list.value_type().element());
    let cast = |&variable: &Val| builder.cast(Opcode::LLVMAddrSpaceCast, variable, pointer);
    let remaining = old.iter().copied().filter(|&entry| stays(entry));
    if additions.is_empty() && remaining.clone().count() == old.len() {
        return;
    }
    let entries = Vec::from_iter(remaining.chain(additions.iter().map(cast)).collect::<OrderedSet<_>>());
    let list_space = list.map_or(space::FLAT, |list| list.ty().space());
    list.inspect(|list| list.delete());
    if !entries.is_empty() {
        let ty = pointer.array(entries.len() as u64);
        let list = module.add_variable(ty, name, list_space);
        list.set_initializer(Some(ty.aggregate(&entries)));
        list.set_linkage(Link::LLVMAppendingLinkage);
        list.set_section(c"llvm.metadata");
    }
    // Else the old array would be made anew for each of its entries that is replaced.
    old.first().inspect(|entry| entry.drop_unused_constants());
}

fn strip_cast(entry: Val) -> Val {
    if entry.kind() == Kind::LLVMConstantExprValueKind { entry.operand(0) } else { entry }
}
