//! Moves the pointers derived from a replaced one into its new address space.

use super::error::{EmitError, Result, describe};
use super::{Emitter, OrderedMap, OrderedSet};
use crate::raw::{FUNCTION, Kind, Opcode, Ty, Val};
use lds_model::types::space;

#[derive(Default)]
struct Retyping {
    /// Each old pointer's new one. It is also the work list.
    moved: OrderedMap<Val, Val>,
    /// Phis, selects and compares, which wait for all their operands, with the new pointer type.
    merges: OrderedMap<Val, Ty>,
}

impl Emitter<'_> {
    pub(super) fn retype(&mut self, roots: Vec<(Val, Val)>) -> Result {
        let mut state = Retyping { moved: roots.into_iter().collect(), ..Retyping::default() };
        let mut next = 0;
        while let Some((&old, &new)) = state.moved.get_index(next) {
            next += 1;
            self.pending.replaced.insert(old, None);
            self.pending.drop_markers(old);
            self.pending.maybe_unused(new);
            for user in old.users().collect::<OrderedSet<_>>() {
                if !self.pending.replaced.contains_key(&user) {
                    self.retype_user(user, old, new, &mut state)?;
                }
            }
        }
        state.merges.iter().try_for_each(|(&merge, &ty)| self.fill_merge(merge, ty, &state.moved))
    }

    fn retype_user(&mut self, user: Val, old: Val, new: Val, state: &mut Retyping) -> Result {
        let is_flat = |pointer: Val| pointer.ty().is_pointer() && pointer.ty().space() == space::FLAT;
        self.builder.before(user);
        let derived = match user.opcode() {
            Opcode::LLVMGetElementPtr if user.ty() == old.ty() => {
                let indices: Vec<Val> = user.operands().skip(1).collect();
                let gep = self.builder.gep(user.indexed_type(), new, &indices, user.gep_flags());
                if gep != new {
                    gep.take_name(user);
                }
                gep
            }
            Opcode::LLVMAddrSpaceCast if is_flat(user) || user.ty() == new.ty() => new,
            Opcode::LLVMAddrSpaceCast => return cannot_retype(user, new.ty()),
            Opcode::LLVMPHI | Opcode::LLVMSelect | Opcode::LLVMICmp if !is_flat(old) => {
                if state.merges.insert(user, new.ty()).is_some() || user.is(Opcode::LLVMICmp) {
                    return Ok(());
                }
                self.empty_merge(user, new.ty())
            }
            _ => return self.retype_operands(user, old, new),
        };
        if derived.ty() == user.ty() {
            user.replace_uses(derived);
            self.pending.replaced.insert(user, None);
        } else {
            state.moved.insert(user, derived);
        }
        Ok(())
    }

    /// Accesses take the new pointer. Any other user of a flat pointer can have a cast of it.
    fn retype_operands(&mut self, user: Val, old: Val, new: Val) -> Result {
        for index in 0..user.operand_count() as u32 {
            if user.operand(index) != old || self.set_address(user, index, new) {
                continue;
            }
            if old.ty().space() != space::FLAT {
                return cannot_retype(user, new.ty());
            }
            self.note_cast(user.function(), new, old.ty());
            user.set_use(index, |before| {
                self.builder.before(before);
                Ok::<_, EmitError>(self.builder.cast(Opcode::LLVMAddrSpaceCast, new, old.ty()))
            })?;
        }
        Ok(())
    }

    fn empty_merge(&self, old: Val, ty: Ty) -> Val {
        let merge = if old.is(Opcode::LLVMPHI) {
            self.builder.phi(ty)
        } else {
            // The builder would fold a select of constants.
            let unknown = self.builder.freeze(ty.poison());
            let select = self.builder.select(old.operand(0), unknown, unknown);
            unknown.replace_uses(ty.poison());
            unknown.erase();
            select
        };
        merge.take_name(old);
        merge
    }

    fn fill_merge(&self, old: Val, ty: Ty, moved: &OrderedMap<Val, Val>) -> Result {
        let new = moved.get(&old).copied().unwrap_or(old);
        for index in u32::from(old.is(Opcode::LLVMSelect))..old.operand_count() as u32 {
            let operand = old.operand(index);
            let known = moved.get(&operand).copied().or_else(|| self.retype_constant(operand, ty));
            let Some(value) = known.filter(|value| value.ty() == ty) else { return cannot_retype(old, ty) };
            if old.is(Opcode::LLVMPHI) {
                new.add_incoming(value, old.incoming_block(index));
            } else {
                new.set_operand(index, value);
            }
        }
        Ok(())
    }

    /// Only poison and null pointers mean the same in another space. Null is a cast of the flat one.
    fn retype_constant(&self, constant: Val, ty: Ty) -> Option<Val> {
        let null =
            |ty| self.builder.cast(Opcode::LLVMAddrSpaceCast, self.context.pointer(space::FLAT).zero(), ty);
        let zero_is_null = matches!(constant.ty().space(), space::GLOBAL | space::CONSTANT);
        match constant.kind() {
            Kind::LLVMUndefValueValueKind | Kind::LLVMPoisonValueKind => Some(ty.poison()),
            Kind::LLVMConstantPointerNullValueKind if zero_is_null => Some(null(ty)),
            _ => (constant == null(constant.ty())).then(|| null(ty)),
        }
    }

    /// Gives an access an address in another space, unless the operand is not an access's address.
    pub(super) fn set_address(&mut self, inst: Val, index: u32, address: Val) -> bool {
        let is_address = match inst.opcode() {
            Opcode::LLVMLoad | Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg => index == 0,
            Opcode::LLVMStore => index == 1,
            _ => memory_intrinsic(inst).is_some_and(|(_, pointers)| index < pointers),
        };
        if is_address {
            inst.set_operand(index, address);
            self.forget_pointers(inst);
            if inst.is_call() {
                self.pending.mistyped.insert(inst);
            }
        }
        is_address
    }

    pub(super) fn redeclare_mistyped(&mut self) -> Result {
        for old in std::mem::take(&mut self.pending.mistyped) {
            let Some((base, pointers)) = memory_intrinsic(old) else { continue };
            if self.pending.replaced.contains_key(&old) {
                continue;
            }
            let arguments: Vec<Val> = old.operands().take(old.argument_count() as usize).collect();
            let spaces: String =
                (0..pointers).map(|index| format!(".p{}", old.operand(index).ty().space())).collect();
            let name = format!("llvm.{base}{spaces}.i{}", arguments[2].ty().bits());
            self.builder.before(old);
            let call = self.builder.call(self.intrinsic(&name, old.ty(), &arguments)?, &arguments);
            for place in (1..=old.argument_count()).chain([FUNCTION]) {
                old.attributes(place).into_iter().for_each(|attribute| call.add_attribute(place, attribute));
            }
            call.copy_metadata(old);
            self.pending.replaced.insert(old, None);
        }
        Ok(())
    }
}

/// The name of an intrinsic that is overloaded on its pointers' address spaces, and the number of those.
fn memory_intrinsic(inst: Val) -> Option<(&'static str, u32)> {
    let intrinsic = inst.intrinsic().filter(|intrinsic| intrinsic.is_bulk())?;
    Some((intrinsic.name, intrinsic.pointers.len() as u32))
}

fn cannot_retype(user: Val, ty: Ty) -> Result {
    Err(EmitError::Retype { user: describe(user), space: ty.space() })
}
