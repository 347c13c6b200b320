//! Takes back the metadata, attributes and assumptions that a new place makes untrue.

use super::Emitter;
use super::error::Result;
use crate::raw::{Kind, Ty, Val, attribute_kind};
use lds_model::intrinsics::Meaning;
use lds_model::ir::Op;
use lds_model::plan::Edit;
use lds_model::types::space;

/// Metadata on which other accesses an access keeps clear of.
#[rustfmt::skip]
const ABOUT_ALIASING: [&str; 8] = [
    "alias.scope", "noalias", "tbaa", "tbaa.struct", "invariant.load", "invariant.group",
    "llvm.access.group", "llvm.mem.parallel_loop_access",
];
/// Metadata on which memory a pointer is in.
#[rustfmt::skip]
const ABOUT_MEMORY: [&str; 6] = [
    "noalias.addrspace", "amdgpu.noclobber", "amdgpu.uniform", "amdgpu.last.use",
    "amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory",
];
/// What is said of a pointer itself, as an attribute or as metadata of its load.
const ABOUT_POINTER: [&str; 3] = ["nonnull", "dereferenceable", "dereferenceable_or_null"];

impl Emitter<'_> {
    pub(super) fn take_back_promises(&mut self) -> Result {
        for inst in &self.plan.overlapping {
            self.drop_metadata(self.handles.insts[inst.index()], &ABOUT_ALIASING);
        }
        for edit in &self.plan.edits {
            match edit {
                Edit::Moved { inst } => self.forget_pointers(self.handles.insts[inst.index()]),
                Edit::Unbound { inst } => self.handles.insts[inst.index()].set_gep_flags(0),
                _ => {}
            }
        }
        if self.plan.frames.is_empty() { Ok(()) } else { self.forget_separate_variables() }
    }

    /// Drops what an instruction, and the function that it calls, say about its pointers.
    pub(super) fn forget_pointers(&self, inst: Val) {
        for kinds in [&ABOUT_ALIASING[..], &ABOUT_MEMORY, &ABOUT_POINTER] {
            self.drop_metadata(inst, kinds);
        }
        if !inst.is_call() {
            return;
        }
        let is_own =
            |callee: &Val| callee.kind() == Kind::LLVMFunctionValueKind && callee.intrinsic_id() == 0;
        for owner in std::iter::once(inst).chain(Some(inst.callee()).filter(is_own)) {
            for kind in ABOUT_POINTER.into_iter().chain(["noalias"]).map(attribute_kind) {
                (0..=inst.argument_count()).for_each(|place| owner.remove_attribute(place, kind));
            }
        }
    }

    fn drop_metadata(&self, inst: Val, kinds: &[&str]) {
        kinds.iter().for_each(|name| inst.set_metadata(self.context.kind(name), None));
    }

    /// Variables become parts of one object, and one of them gets address 0, which LLVM spells `null`.
    fn forget_separate_variables(&mut self) -> Result {
        let (attribute, metadata) = (attribute_kind("nonnull"), self.context.kind("nonnull"));
        let lds = self.context.pointer(space::LDS);
        let strip = |owner: Val, result: Ty, arguments: &mut dyn Iterator<Item = Val>| {
            let places = std::iter::once(result).chain(arguments.map(Val::ty)).zip(0..);
            places
                .filter(|&(ty, _)| ty == lds)
                .for_each(|(_, place)| owner.remove_attribute(place, attribute));
        };
        for &function in &self.handles.functions {
            strip(function, function.value_type().result(), &mut function.parameters());
        }
        for (data, &inst) in self.module.insts.iter().zip(&self.handles.insts) {
            match data.operation.op {
                Op::Call if assumes_separate_variables(inst) => self.pending.replace(inst, None)?,
                Op::Call => strip(inst, inst.ty(), &mut inst.operands().take(inst.argument_count() as usize)),
                Op::Load if inst.ty() == lds => inst.set_metadata(metadata, None),
                _ => {}
            }
        }
        Ok(())
    }
}

fn assumes_separate_variables(call: Val) -> bool {
    let has = |wanted| {
        call.operands().any(|it| it.ty().is_pointer() && it != call.callee() && it.ty().space() == wanted)
    };
    let is_untrue = |tag: &String| match tag.as_str() {
        "nonnull" => has(space::LDS),
        "separate_storage" => has(space::LDS) || has(space::FLAT),
        _ => false,
    };
    call.bundle_tags().iter().any(is_untrue) && call.means(Meaning::Assume)
}
