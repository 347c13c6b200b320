//! LDS variables that new code names while they have no address.

use super::Emitter;
use super::error::{Result, alignment, unsupported};
use crate::raw::{Link, Ty, Val};
use lds_model::plan::{Declared, Edit};
use lds_model::types::space;
use std::ffi::CString;

impl Emitter<'_> {
    /// A variable of the input gets a stand-in too, as its own uses may be about to be replaced.
    pub(super) fn variable(&mut self, declared: &Declared, ty: Ty) -> Result<Val> {
        if let Some(&variable) = self.declared.get(declared) {
            return Ok(variable);
        }
        let name = if declared.input.is_some() { "" } else { declared.name.as_str() };
        let name = CString::new(name).or_else(|_| unsupported("a name with a zero byte"))?;
        let variable = self.target.add_variable(ty, &name, space::LDS);
        variable.set_align(alignment(declared.align)?);
        if self.plan.types[declared.ty].size > 0 {
            variable.set_initializer(Some(ty.poison()));
            variable.set_linkage(Link::LLVMInternalLinkage);
        }
        self.declared.insert(declared.clone(), variable);
        Ok(variable)
    }

    /// Makes one variable of each stand-in and its original.
    pub(super) fn settle_variables(&mut self) -> Result {
        for edit in &self.plan.edits {
            match edit {
                Edit::Uninitialise { variable } => {
                    let variable = self.handles.globals[variable.index()];
                    variable.set_initializer(Some(variable.value_type().poison()));
                }
                Edit::Declare(declared) => _ = self.variable(declared, self.ty(declared.ty)?)?,
                _ => {}
            }
        }
        for (declared, new) in std::mem::take(&mut self.declared) {
            let Some(old) = declared.input.map(|id| self.handles.globals[id.index()]) else { continue };
            if old.value_type() == new.value_type() {
                old.set_align(old.align().max(new.align()));
                new.replace_uses(old);
                new.delete();
            } else {
                old.replace_uses(new);
                old.delete();
                new.set_name(declared.name.as_bytes());
            }
        }
        Ok(())
    }
}
