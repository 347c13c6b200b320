//! Terms that touch memory or the machine.

use super::Emitter;
use super::error::{EmitError, Result, alignment};
use super::needs::{Access, Needs};
use super::terms::ill_typed;
use crate::raw::{Ty, Val};
use crate::read::llvm_ordering;
use lds_model::plan::Effect;
use lds_model::types::space;
use std::ffi::CString;

impl Emitter<'_> {
    pub(super) fn effect(&mut self, effect: &Effect, operands: &[Val], ty: Ty, function: Val) -> Result<Val> {
        let is_pointer = |value: Val| value.ty().is_pointer();
        Ok(match (effect, operands) {
            (&Effect::Load { align }, &[pointer]) if is_pointer(pointer) && ty.is_sized() => {
                let load = self.builder.load(ty, pointer);
                load.set_align(alignment(align)?);
                if pointer.ty().space() == space::CONSTANT {
                    let empty = self.context.wrap(self.context.node(&[]));
                    load.set_metadata(self.context.kind("invariant.load"), Some(empty));
                }
                self.note_access(function, pointer, Access::Read);
                load
            }
            (&Effect::Store { align }, &[value, pointer]) if is_pointer(pointer) && value.ty().is_sized() => {
                let store = self.builder.store(value, pointer);
                store.set_align(alignment(align)?);
                self.note_access(function, pointer, Access::Write);
                self.note_capture(function, value);
                store
            }
            (&Effect::Memcpy { aligns }, &[to, from, bytes])
                if is_pointer(to) && is_pointer(from) && bytes.ty().is_integer() =>
            {
                self.note_access(function, to, Access::Write);
                self.note_access(function, from, Access::Read);
                self.builder.memcpy(to, alignment(aligns[0])?, from, alignment(aligns[1])?, bytes)
            }
            (&Effect::Memset { align }, &[to, byte, bytes]) if is_pointer(to) && bytes.ty().is_integer() => {
                self.note_access(function, to, Access::Write);
                self.builder.memset(to, byte, bytes, alignment(align)?)
            }
            (Effect::Fence { ordering, scope } | Effect::LdsFence { ordering, scope }, []) => {
                self.note(function, Needs::ANY_MEMORY | Needs::SYNC);
                let ordering = llvm_ordering(*ordering).expect("all have a name");
                let fence = self.builder.fence(ordering, self.context.sync_scope(scope));
                if matches!(effect, Effect::LdsFence { .. }) {
                    let tag = ["amdgpu-synchronize-as", "local"].map(|text| self.context.string(text));
                    fence.set_metadata(
                        self.context.kind("mmra"),
                        Some(self.context.wrap(self.context.node(&tag))),
                    );
                }
                fence
            }
            (Effect::Intrinsic(name), _) => {
                let intrinsic = self.intrinsic(name, ty, operands)?;
                self.note_intrinsic(function, intrinsic, operands);
                self.builder.call(intrinsic, operands)
            }
            _ => return ill_typed(effect, operands, ty),
        })
    }

    /// Declares an intrinsic. LLVM gives it its attributes, and the verifier checks the signature.
    pub(super) fn intrinsic(&self, name: &str, result: Ty, arguments: &[Val]) -> Result<Val> {
        let unknown = || EmitError::UnknownIntrinsic(name.into());
        let symbol = CString::new(name).map_err(|_| unknown())?;
        let ty = result.function(&arguments.iter().map(|argument| argument.ty()).collect::<Vec<_>>());
        let function = self.target.function(&symbol).unwrap_or_else(|| self.target.add_function(&symbol, ty));
        if function.intrinsic_id() == 0 {
            return Err(unknown());
        }
        if function.value_type() != ty {
            let declared = function.value_type().print();
            return Err(EmitError::Signature { name: name.into(), wanted: ty.print(), declared });
        }
        Ok(function)
    }
}
