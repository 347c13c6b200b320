//! The accesses made through pointers derived from one object.

mod address;
pub(crate) mod effect;
mod list;

pub use list::{Access, Accesses, Address, Index};

use crate::low_bits::{self, ADDRESS_BITS};
use crate::references::Reference;
use crate::{Facts, Known, Object};
use effect::{Effect, effect, is_nowhere, is_null, subtracted};
use lds_model::ir::{Linkage, Op, Value};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

/// An object's accesses, without and with their addresses.
pub(crate) struct Local {
    root: Value,
    bare: Accesses,
    /// Something other than an access may depend on the bits of the address.
    shows_address: bool,
    addressed: OnceCell<Accesses>,
}

/// The pointers derived from an object, each with its offset, or `None` if it may point elsewhere too.
type Derived = FxHashMap<Value, Option<Known>>;

impl Facts<'_> {
    /// The accesses through pointers derived from `object`. Pointers are not followed into calls or memory.
    pub fn accesses(&self, object: Object) -> &Accesses {
        let local = self.local(object);
        local.addressed.get_or_init(|| {
            let mut accesses = local.bare.clone();
            for access in accesses.list.iter_mut().filter(|access| access.exclusive) {
                access.address = address::address(self, local.root, access.inst, access.operand);
            }
            accesses
        })
    }

    /// The same list as [`accesses`](Self::accesses) without the addresses, which are most of the work.
    pub fn bare_accesses(&self, object: Object) -> &Accesses {
        &self.local(object).bare
    }

    /// The alignment that the accesses of `object` claim or that the hardware needs for them. `None` if the
    /// address has some other use, which may rely on any alignment.
    pub fn needed_align(&self, object: Object) -> Option<u64> {
        let Local { bare, shows_address, .. } = self.local(object);
        // What a copy from device memory needs is documented only for its narrow forms.
        let is_known = !shows_address && bare.list.iter().all(|access| !access.dma);
        is_known.then(|| bare.list.iter().map(|access| access.align).max().unwrap_or(1))
    }

    fn local(&self, object: Object) -> &Local {
        self.accesses
            .of(self.module, object)
            .get_or_init(|| Box::new(self.collect_accesses(object.pointer())))
    }

    fn collect_accesses(&self, root: Value) -> Local {
        let module = self.module;
        let derived = self.derive(root);
        let is_own = |value| derived.get(&value).is_some_and(Option::is_some);
        let (mut list, mut escapes, mut compares) = (Vec::new(), Vec::new(), Vec::new());
        let mut shows_address = false;
        let mut escape = |user| match user {
            Value::Inst(inst) => escapes.push(inst),
            Value::Constant(_) => {
                escapes.extend(self.references.outermost(user).iter().filter_map(|at| match at.user {
                    Value::Inst(inst) => Some(inst),
                    _ => None,
                }))
            }
            _ => {}
        };
        for (&pointer, offset) in &derived {
            for &Reference { user, operand } in self.references.direct(pointer) {
                match (user, effect(module, user, operand)) {
                    (Value::Inst(inst), Effect::Touch(touch)) => {
                        let offset_align = offset.map_or(1, |it| 1 << it.trailing_zeros().min(ADDRESS_BITS));
                        list.push(Access::new(inst, operand, touch, offset.is_some(), offset_align));
                    }
                    (Value::Inst(inst), Effect::Compare) => {
                        let other = module.insts[inst].operation.operands[1 - operand as usize];
                        compares.extend((!is_null(module, other) && !is_own(other)).then_some(inst));
                    }
                    (_, Effect::Integer) => {
                        let is_inside = |at: &Reference| {
                            subtracted(module, at.user).is_some_and(|both| both.into_iter().all(is_own))
                        };
                        let users = self.references.direct(user);
                        shows_address |= users.iter().any(is_inside);
                        match user {
                            Value::Inst(_) if !users.is_empty() && users.iter().all(is_inside) => {}
                            Value::Inst(_) => escape(user),
                            _ => users.iter().filter(|at| !is_inside(at)).for_each(|at| escape(at.user)),
                        }
                    }
                    (_, Effect::Escape) => escape(user),
                    (_, Effect::Masked | Effect::Nothing) => shows_address = true,
                    _ => {}
                }
            }
        }
        list.sort_unstable_by_key(|access| (access.inst, access.operand));
        let mut leaves: Vec<_> = escapes.iter().map(|&inst| module.function_of(inst)).collect();
        leaves.sort_unstable();
        leaves.dedup();
        let escape = escapes.into_iter().chain(compares).min();
        let (bare, shows_address) = (Accesses { list, escape, leaves }, shows_address || escape.is_some());
        Local { root, bare, shows_address, addressed: OnceCell::new() }
    }

    fn derive(&self, root: Value) -> Derived {
        let module = self.module;
        let mut derived = Derived::from_iter([(root, Some(Known::constant(0, ADDRESS_BITS)))]);
        let mut merges = self.spread(&mut derived, vec![root]);
        merges.retain(|&merge| {
            let Some(operation) = module.operation(merge) else { return false };
            let sources = &operation.operands[usize::from(operation.op == Op::Select)..];
            sources.iter().any(|&source| !derived.contains_key(&source) && !is_nowhere(module, source))
        });
        derived.extend(merges.iter().map(|&merge| (merge, None)));
        self.spread(&mut derived, merges);
        derived
    }

    /// Carries what is known of the pointers in `work` to those made from them. Returns the new merges.
    fn spread(&self, derived: &mut Derived, mut work: Vec<Value>) -> Vec<Value> {
        let module = self.module;
        let mut merges = Vec::new();
        while let Some(pointer) = work.pop() {
            let offset = derived[&pointer];
            for at in self.references.direct(pointer) {
                let effect = effect(module, at.user, at.operand);
                let next = match (at.user, effect) {
                    (Value::Global(alias), _) if module.globals[alias].is_alias => {
                        offset.filter(|_| module.globals[alias].linkage != Linkage::Replaceable)
                    }
                    (_, Effect::Same | Effect::Merge) => offset,
                    (_, Effect::Offset) => offset
                        .zip(module.operation(at.user))
                        .map(|(base, gep)| low_bits::moved(module, base, gep)),
                    (_, Effect::Masked) => offset.map(|_| Known::unknown(ADDRESS_BITS)),
                    _ => continue,
                };
                let old = derived.get(&at.user).copied();
                let new =
                    old.map_or(next, |old| old.zip(next).map(|(old, next)| low_bits::either(old, next)));
                if old != Some(new) {
                    derived.insert(at.user, new);
                    work.push(at.user);
                    merges.extend((old.is_none() && matches!(effect, Effect::Merge)).then_some(at.user));
                }
            }
        }
        merges
    }
}
