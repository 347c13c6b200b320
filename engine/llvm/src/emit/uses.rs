//! Replaces variables, one function at a time.

use super::constants::{each_user, parts};
use super::error::{Result, describe, unsupported};
use super::terms::Cursor;
use super::{Emitter, OrderedMap};
use crate::raw::{Opcode, Val};
use lds_model::plan::{Edit, TermKind};
use lds_model::{FunctionId, TermId};
use rustc_hash::{FxHashMap, FxHashSet};

/// What stands for a variable in one function.
#[derive(Clone, Copy)]
pub enum Replacement {
    Constant(Val),
    Term { term: TermId, at_each_use: bool },
}

#[derive(Default)]
pub struct Uses {
    pub planned: OrderedMap<FunctionId, FxHashMap<Val, Replacement>>,
    /// Some go to another variable, which may be smaller.
    pub are_redirected: bool,
    /// The variables that are replaced somewhere, and the constants that hold one.
    affected: FxHashSet<Val>,
    /// The rest is about the function at hand.
    replacements: FxHashMap<Val, Replacement>,
    /// What constants have become, where that is known throughout the function.
    rebuilt: FxHashMap<Val, Val>,
    /// Terms computed on entry.
    on_entry: Option<Cursor>,
    /// The code at hand runs after those terms.
    past_entry: bool,
    /// Variables whose replacement is being computed.
    open: Vec<Val>,
}

impl Emitter<'_> {
    pub(super) fn plan_uses(&mut self) {
        self.uses.are_redirected =
            self.plan.terms.iter().any(|term| matches!(term.kind, TermKind::Variable(_)));
        for edit in &self.plan.edits {
            if let Edit::Uses { variable, function, with, at_each_use } = *edit {
                let variable = self.handles.globals[variable.index()];
                let replacement = Replacement::Term { term: with, at_each_use };
                self.uses.planned.entry(function).or_default().insert(variable, replacement);
                let address = match self.plan.terms[with].kind {
                    TermKind::Int(address) => Some(address),
                    TermKind::Frame(address) | TermKind::Base(address) => Some(address as i64),
                    _ => None,
                };
                self.globals.note_address(variable, address);
            }
        }
    }

    pub(super) fn replace_uses(&mut self) -> Result {
        let planned = std::mem::take(&mut self.uses.planned);
        self.find_affected(planned.values().flat_map(|replacements| replacements.keys().copied()));
        for (function, replacements) in planned {
            self.uses.replacements = replacements;
            self.uses.rebuilt = FxHashMap::default();
            self.replace_in(function)?;
        }
        Ok(())
    }

    fn find_affected(&mut self, variables: impl Iterator<Item = Val>) {
        for variable in variables {
            if self.uses.affected.insert(variable) {
                each_user(variable, &mut self.uses.affected, |_, _| {});
            }
        }
    }

    fn replace_in(&mut self, function: FunctionId) -> Result {
        if self.module.functions[function].is_declaration() {
            return Ok(());
        }
        let entry = self.entry(function)?;
        (self.uses.on_entry, self.uses.past_entry) = (Some(replacing(function, entry)), false);
        for inst in self.function(function).blocks().flat_map(|block| block.insts()).collect::<Vec<_>>() {
            self.uses.past_entry |= inst == entry;
            // The instructions that one user needs, by where they go.
            let mut cursors = FxHashMap::default();
            for index in 0..inst.operand_count() as u32 {
                let operand = inst.operand(index);
                if !self.uses.affected.contains(&operand) || self.is_marker_of_placed(inst, operand) {
                    continue;
                }
                let before = if inst.is(Opcode::LLVMPHI) { inst.incoming_block(index).last() } else { inst };
                let (cursor, made) = cursors
                    .entry(before)
                    .or_insert_with(|| (replacing(function, before), FxHashMap::default()));
                inst.set_operand(index, self.substitute_with(operand, Some(cursor), made)?);
            }
        }
        Ok(())
    }

    /// A value of the input with the function's variables replaced.
    pub(super) fn substitute(&mut self, value: Val, cursor: &mut Cursor) -> Result<Val> {
        self.substitute_with(value, Some(cursor), &mut FxHashMap::default())
    }

    /// Replaces variables by constants in each initializer.
    pub(super) fn substitute_in_initializers(&mut self, holders: &[Val], constants: &[(Val, Val)]) -> Result {
        self.uses = Uses::default();
        self.uses.replacements =
            constants.iter().map(|&(old, new)| (old, Replacement::Constant(new))).collect();
        self.find_affected(constants.iter().map(|&(variable, _)| variable));
        for holder in holders {
            let new = self.substitute_with(holder.operand(0), None, &mut FxHashMap::default())?;
            holder.set_initializer(Some(new));
        }
        Ok(())
    }

    /// `made` holds the instructions that stand for constants at the cursor.
    fn substitute_with(
        &mut self,
        root: Val,
        mut cursor: Option<&mut Cursor>,
        made: &mut FxHashMap<Val, Val>,
    ) -> Result<Val> {
        let known = |uses: &Uses, made: &FxHashMap<Val, Val>, value: Val| match uses.affected.contains(&value)
        {
            true => uses.rebuilt.get(&value).or(made.get(&value)).copied(),
            false => Some(value),
        };
        let mut work = vec![root];
        while let Some(&constant) = work.last() {
            if known(&self.uses, made, constant).is_some() {
                work.pop();
                continue;
            }
            let old =
                if self.uses.replacements.contains_key(&constant) { Vec::new() } else { parts(constant) };
            let Some(new) = old.iter().map(|&part| known(&self.uses, made, part)).collect::<Option<Vec<_>>>()
            else {
                work.extend(old.into_iter().rev());
                continue;
            };
            let value = match (self.uses.replacements.get(&constant), cursor.as_deref_mut()) {
                (Some(&Replacement::Constant(value)), _) => value,
                (Some(&Replacement::Term { term, at_each_use }), Some(cursor)) => {
                    self.address_of(constant, term, at_each_use, cursor)?
                }
                _ if new == old => constant,
                (_, cursor) => {
                    cursor.inspect(|cursor| self.builder.before(cursor.before));
                    self.rebuild(constant, &new)?
                }
            };
            if value.is_constant() { &mut self.uses.rebuilt } else { &mut *made }.insert(constant, value);
        }
        Ok(known(&self.uses, made, root).unwrap_or(root))
    }

    fn address_of(
        &mut self,
        variable: Val,
        term: TermId,
        at_each_use: bool,
        cursor: &mut Cursor,
    ) -> Result<Val> {
        if self.uses.open.contains(&variable) {
            return unsupported(format!("a replacement of {} by itself", describe(variable)));
        }
        self.uses.open.push(variable);
        // While a term is computed on entry, `cursor` is there already.
        let on_entry = self.uses.on_entry.take_if(|_| self.uses.past_entry && !at_each_use);
        let address = match on_entry {
            Some(mut on_entry) => {
                let address = self.term(term, &mut on_entry);
                self.uses.on_entry = Some(on_entry);
                address?
            }
            None => self.term(term, cursor)?,
        };
        self.uses.open.pop();
        if address.ty() != variable.ty() {
            return unsupported(format!("{} in the place of {}", address.ty().print(), describe(variable)));
        }
        Ok(address)
    }
}

fn replacing(function: FunctionId, before: Val) -> Cursor {
    let mut cursor = Cursor::new(function, before);
    cursor.replaces_variables = true;
    cursor
}
