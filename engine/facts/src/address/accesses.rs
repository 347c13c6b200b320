//! The accesses of an object, within functions and through them.

use super::list::{Accesses, Address, Traced};
use super::trace::{Ends, Scope, Trace};
use crate::{Facts, Object};
use itertools::Itertools;
use lds_model::InstId;
use std::cell::OnceCell;

/// An object's accesses within functions, without and with their addresses.
pub(crate) struct Local {
    bare: Accesses,
    /// Something other than an access may depend on the bits of the address.
    shows_address: bool,
    addressed: OnceCell<Accesses>,
}

/// Its accesses in the whole module, and their addresses.
pub(crate) struct Whole {
    traced: Traced,
    addresses: OnceCell<Vec<Option<Address>>>,
}

impl Facts<'_> {
    /// The accesses through pointers derived from `object`. Pointers are not followed into calls or memory.
    pub fn accesses(&self, object: Object) -> &Accesses {
        let local = self.local(object);
        local.addressed.get_or_init(|| {
            let mut accesses = local.bare.clone();
            accesses.list.iter_mut().for_each(|access| access.address = self.exact_address(object, access));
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

    /// The accesses of `object`. Unlike [`accesses`](Self::accesses), it follows pointers through scalar
    /// allocas, and into and out of functions whose callers are all known.
    pub fn traced(&self, object: Object) -> &Traced {
        &self.whole(object).traced
    }

    /// For each of the [`traced`](Self::traced) accesses, its address if that is exact.
    pub fn traced_addresses(&self, object: Object) -> &[Option<Address>] {
        let Whole { traced, addresses } = self.whole(object);
        addresses
            .get_or_init(|| traced.list.iter().map(|access| self.exact_address(object, access)).collect())
    }

    fn local(&self, object: Object) -> &Local {
        self.accesses.of(self.module, object).get_or_init(|| {
            let Ends { accesses, escapes, compares, shows_address } =
                Trace::new(self, &[object], Scope::Function).ends();
            let escapes = || escapes.iter().flatten().copied();
            let leaves = escapes().map(|inst| self.module.function_of(inst)).sorted().dedup().collect();
            let bare = Accesses { list: accesses, escape: escapes().chain(compares).min(), leaves };
            Box::new(Local {
                shows_address: shows_address || bare.escape.is_some(),
                bare,
                addressed: OnceCell::new(),
            })
        })
    }

    fn whole(&self, object: Object) -> &Whole {
        let whole = || Box::new(Whole { traced: self.trace(object), addresses: OnceCell::new() });
        self.lazy().traced.of(self.module, object).get_or_init(whole)
    }

    fn trace(&self, object: Object) -> Traced {
        let roots = self.at_same_address(object);
        let trace = Trace::new(self, &roots, Scope::Module);
        let Ends { accesses: mut list, mut escapes, compares, .. } = trace.ends();
        escapes.extend(compares.into_iter().map(Some));
        let others = self.origins(trace.foreign.iter().map(|&(_, source)| source)).unwrap_or_else(|| {
            let lost = trace.foreign.iter().find(|&&(_, source)| self.origins([source]).is_none());
            escapes.push(lost.and_then(|&(merge, _)| self.place_of(merge)));
            Vec::new()
        });
        list.iter_mut().for_each(|access| access.exclusive &= roots.len() == 1);
        escapes.extend(roots.iter().filter_map(|&root| self.reached_otherwise(root, &list)).map(Some));
        let partners = others.into_iter().flat_map(|other| self.at_same_address(other)).chain(roots);
        let partners = partners.filter(|&partner| partner != object).sorted().dedup().collect();
        // An escape into an initialiser has no instruction of its own.
        let anywhere =
            list.first().map(|access| access.inst).or((!self.module.insts.is_empty()).then_some(InstId(0)));
        Traced { escape: escapes.into_iter().filter_map(|at| at.or(anywhere)).min(), list, partners }
    }
}
