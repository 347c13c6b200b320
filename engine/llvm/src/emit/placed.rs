//! Makes the variables that an earlier lowering placed safe from later optimisation.
//!
//! The optimiser splits or realigns their definitions and moves their names into callees, where
//! GlobalISel traps. So they become declarations that only markers name, and code uses their addresses.

use super::constants::each_user;
use super::error::Result;
use super::uses::Replacement;
use super::{Emitter, OrderedSet, dead, frames};
use crate::raw::{Kind, Val};
use lds_model::FunctionId;
use lds_model::intrinsics::Meaning;
use lds_model::ir::{Global, Role};
use lds_model::types::space;
use rustc_hash::{FxHashMap, FxHashSet};

impl Emitter<'_> {
    /// Each such variable with its address, if a frame grows.
    fn placed(&self) -> Vec<(Val, Val)> {
        let address = |global: &Global, variable: Val| {
            let is_undefined = |value: Val| {
                matches!(value.kind(), Kind::LLVMUndefValueValueKind | Kind::LLVMPoisonValueKind)
            };
            let address = global.address.filter(|_| global.space == space::LDS && !global.is_barrier)?;
            // The back end ignores the address of a variable without a size, unless it is a kernel's marker.
            let has_address = self.module.types[global.ty].size > 0 || global.name.ends_with(".dynlds");
            let is_data = variable.initializer().is_none_or(is_undefined)
                && !global.name.ends_with(frames::FRAME_SUFFIX);
            (has_address && is_data).then(|| self.hide_zero(variable.ty().address(address as i64)))
        };
        let globals =
            self.module.globals.iter().zip(&self.handles.globals).filter(|_| !self.plan.frames.is_empty());
        globals.filter_map(|(global, &variable)| Some((variable, address(global, variable)?))).collect()
    }

    pub(super) fn secure_placed_variables(&mut self) {
        let placed = self.placed();
        if placed.is_empty() {
            return;
        }
        let ids: FxHashMap<Val, FunctionId> =
            self.handles.functions.iter().copied().zip(self.module.function_ids()).collect();
        for &(variable, address) in &placed {
            let (mut functions, mut holders) = (Vec::new(), FxHashSet::default());
            each_user(variable, &mut holders, |user, _| {
                functions.extend(user.is_instruction().then(|| ids[&user.function()]));
            });
            functions.sort_unstable();
            functions.dedup();
            for function in functions {
                self.uses
                    .planned
                    .entry(function)
                    .or_default()
                    .entry(variable)
                    .or_insert(Replacement::Constant(address));
                if self.module.functions[function].role != Role::Callable {
                    self.globals.explicit_uses.push((function, variable));
                }
            }
            variable.detach(self.context.kind("dbg"));
            if variable.initializer().is_none() {
                continue;
            }
            if self.module.places_declarations() {
                variable.undefine();
                // An alias needs a definition. Nothing will name it.
                self.globals
                    .dead_aliases
                    .extend(holders.into_iter().filter(|&holder| crate::read::is_alias(holder)));
            } else {
                self.globals.kept.push(variable);
            }
        }
        self.globals.placed = placed.into_iter().collect();
    }

    pub(super) fn is_marker_of_placed(&self, inst: Val, operand: Val) -> bool {
        self.globals.placed.contains_key(&operand) && inst.means(Meaning::Marker)
    }

    /// The optimiser can fold a load from a lookup table into the variable's name.
    pub(super) fn replace_placed_in_initializers(&mut self) -> Result {
        let placed: Vec<(Val, Val)> = std::mem::take(&mut self.globals.placed).into_iter().collect();
        let (mut holders, mut seen) = (OrderedSet::default(), FxHashSet::default());
        for &(variable, _) in &placed {
            each_user(variable, &mut seen, |user, _| {
                if user.kind() == Kind::LLVMGlobalVariableValueKind && !dead::is_list(user) {
                    holders.insert(user);
                }
            });
        }
        self.substitute_in_initializers(&Vec::from_iter(holders), &placed)
    }
}
