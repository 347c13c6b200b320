//! Hands the users of replaced instructions over, then erases those and what only they needed.

use super::error::{Result, describe, still_used, unsupported};
use super::{Emitter, OrderedMap, OrderedSet};
use crate::raw::{FUNCTION, Opcode, Val, attribute_kind};
use lds_model::intrinsics::Meaning;
use rustc_hash::FxHashSet;

/// What waits until all new code is made.
#[derive(Default)]
pub struct Pending {
    /// The instructions that go, and what their users get.
    pub replaced: OrderedMap<Val, Option<Val>>,
    /// Calls of memory intrinsics that have a pointer into another address space.
    pub mistyped: OrderedSet<Val>,
    /// Instructions that have lost a user.
    orphans: OrderedSet<Val>,
    /// The new additions to pointers that are still there.
    pub offsets: OrderedSet<Val>,
    pub erased: FxHashSet<Val>,
}

impl Pending {
    pub fn replace(&mut self, inst: Val, with: Option<Val>) -> Result {
        if inst.is_terminator() {
            return unsupported(format!("a block without {}", describe(inst)));
        }
        self.replaced.insert(inst, with);
        Ok(())
    }

    pub fn maybe_unused(&mut self, value: Val) {
        if value.is_instruction() {
            self.orphans.insert(value);
        }
    }

    /// Lifetime markers take nothing but an alloca.
    pub fn drop_markers(&mut self, pointer: Val) {
        self.replaced.extend(pointer.users().filter(|&user| is_marker(user)).map(|marker| (marker, None)));
    }

    /// Follows replacements that keep the type, and shortens the way for the next caller.
    fn resolve(&mut self, start: Val) -> Result<Val> {
        let (mut path, mut value) = (Vec::new(), start);
        while let Some(next) =
            self.replaced.get(&value).copied().flatten().filter(|next| next.ty() == value.ty())
        {
            if path.len() > self.replaced.len() {
                return unsupported(format!("a replacement of {} by itself", describe(start)));
            }
            path.push(std::mem::replace(&mut value, next));
        }
        self.replaced.extend(path.into_iter().map(|step| (step, Some(value))));
        Ok(value)
    }

    pub fn erase_replaced(&mut self) -> Result {
        let replaced = std::mem::take(&mut self.replaced);
        for &inst in replaced.keys() {
            if let Some(user) = inst.users().find(|user| !replaced.contains_key(user)) {
                return still_used(inst, user);
            }
            inst.operands().for_each(|operand| self.maybe_unused(operand));
        }
        self.orphans.retain(|orphan| !replaced.contains_key(orphan));
        for inst in replaced.keys().filter(|inst| inst.first_use().is_some()) {
            inst.replace_uses(inst.ty().poison());
        }
        replaced.into_keys().for_each(|inst| self.erase(inst));
        Ok(())
    }

    pub fn erase_orphans(&mut self) {
        while let Some(inst) = self.orphans.pop() {
            if inst.is(Opcode::LLVMAlloca) && inst.users().all(is_marker) {
                inst.users().collect::<Vec<_>>().into_iter().for_each(|marker| self.erase(marker));
            }
            if inst.first_use().is_none() && is_removable(inst) {
                inst.operands().for_each(|operand| self.maybe_unused(operand));
                self.erase(inst);
            }
        }
    }

    fn erase(&mut self, inst: Val) {
        self.erased.insert(inst);
        self.offsets.swap_remove(&inst);
        inst.erase();
    }
}

impl Emitter<'_> {
    pub(super) fn finish_replacements(&mut self) -> Result {
        let mut retyped = Vec::new();
        for (inst, with) in self.pending.replaced.clone() {
            let Some(with) = with else { continue };
            let with = self.pending.resolve(with)?;
            if inst.is(Opcode::LLVMAlloca) {
                self.pending.drop_markers(inst);
            }
            if with.ty() == inst.ty() && inst.ty().is_sized() {
                inst.replace_uses(with);
            } else if with.ty().is_pointer() && inst.ty().is_pointer() {
                retyped.push((inst, with));
            }
        }
        self.retype(retyped)?;
        self.redeclare_mistyped()?;
        self.pending.erase_replaced()?;
        self.pending.erase_orphans();
        Ok(())
    }
}

fn is_marker(inst: Val) -> bool {
    inst.means(Meaning::Lifetime)
}

fn is_removable(inst: Val) -> bool {
    use Opcode::*;
    match inst.opcode() {
        LLVMLoad => !inst.is_volatile() && !inst.is_atomic(),
        LLVMCall => {
            inst.intrinsic().is_some()
                && inst.callee().attribute(FUNCTION, attribute_kind("speculatable")).is_some()
        }
        LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMVAArg | LLVMLandingPad | LLVMCatchPad | LLVMCleanupPad => {
            false
        }
        _ => !inst.is_terminator(),
    }
}
