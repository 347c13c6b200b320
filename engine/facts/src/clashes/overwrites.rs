//! Which accesses of a variable touch the same bytes, for one work-item.

use crate::address::identity::Identity;
use crate::query::constant;
use crate::{Access, Facts, Object};
use lds_model::GlobalId;
use lds_model::ir::ConstantKind;

/// So many accesses before a read are searched for the write that supplies it.
const MAX_CANDIDATES: usize = 256;
/// So many groups of writes are told apart.
const MAX_GROUPS: usize = 16;

/// How the writes of a variable hide earlier ones, where they touch it and no other. Both lists have an item for
/// each access.
pub(super) struct Overwrites {
    /// A write that dominates the read, and by which the same work-item fills all the bytes that it reads.
    pub suppliers: Vec<Option<usize>>,
    /// Whenever a work-item makes one of a group's writes, it fills the same bytes.
    pub groups: Vec<Option<usize>>,
}

/// The bytes of an access, after what varies in its offset.
#[derive(PartialEq, Eq)]
struct Place {
    terms: Vec<(Identity, bool, i128)>,
    bytes: std::ops::Range<i128>,
}

impl Overwrites {
    pub fn new(facts: &Facts, variable: GlobalId) -> Self {
        let object = Object::Variable(variable);
        let list = &facts.traced(object).list;
        let places: Vec<_> = list.iter().map(|access| Place::of(facts, object, access)).collect();
        let size = facts.module.types[facts.module.globals[variable].ty].size;
        let supplies = |write: usize, read: usize| {
            let holds = match (&places[write], &places[read]) {
                (Some(outer), _) if outer.is_whole(size) => true,
                (Some(outer), Some(inner)) => outer.holds(inner),
                _ => false,
            };
            fills(&list[write])
                && (holds || has_same_pointer(facts, &list[write], &list[read]))
                && facts.dominates(list[write].inst, list[read].inst)
        };
        let supplier = |read: usize| {
            let nearest = |exclusive| {
                let mut candidates = (0..read).rev().take(MAX_CANDIDATES);
                candidates.find(|&write| list[write].exclusive == exclusive && supplies(write, read))
            };
            list[read].reads.then(|| nearest(true).or_else(|| nearest(false))).flatten()
        };
        // Bytes that no work-item writes would have to keep an initial value.
        let is_blank = facts.module.globals[variable]
            .initializer
            .is_none_or(|value| matches!(constant(facts.module, value), Some(ConstantKind::Undefined)));
        let mut known = Vec::new();
        let groups = list.iter().zip(&places).map(|(access, place)| {
            let place = place.as_ref().filter(|place| is_blank && fills(access) && place.is_fixed())?;
            if known.len() < MAX_GROUPS && !known.contains(&place) {
                known.push(place);
            }
            known.iter().position(|&old| old == place)
        });
        Self { groups: groups.collect(), suppliers: (0..list.len()).map(supplier).collect() }
    }
}

/// Whether the access certainly replaces all of its bytes.
fn fills(access: &Access) -> bool {
    access.writes && !access.reads && !access.dma && access.size.is_some()
}

/// A value that dominates a write cannot be computed anew between it and a read that the write dominates.
fn has_same_pointer(facts: &Facts, write: &Access, read: &Access) -> bool {
    write.pointer(facts.module) == read.pointer(facts.module)
        && read.size.is_some()
        && read.size <= write.size
}

impl Place {
    fn of(facts: &Facts, object: Object, access: &Access) -> Option<Self> {
        let (size, sum) = (i128::from(access.size?), facts.sum(object, access));
        Some(Self { terms: sum.terms(), bytes: sum.offset..sum.offset + size })
    }

    /// Whether it is all of a variable of `size` bytes. One of no bytes is dynamic, and has no known end.
    fn is_whole(&self, size: u64) -> bool {
        size > 0 && self.terms.is_empty() && self.bytes == (0..size.into())
    }

    fn holds(&self, inner: &Self) -> bool {
        self.terms == inner.terms
            && self.bytes.start <= inner.bytes.start
            && inner.bytes.end <= self.bytes.end
    }

    /// Whether it stays the same for a work-item throughout the kernel.
    fn is_fixed(&self) -> bool {
        self.terms.iter().all(|(identity, ..)| identity.is_fixed)
    }
}
