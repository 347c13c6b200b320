//! Who touches which bytes of an object.

use super::footprint::Footprint;
use super::group::{Group, Items, Sharing};
use crate::proofs::relation::Relation;
use crate::query::space_of;
use crate::{Access, Facts, Object};
use itertools::Itertools;
use lds_model::FunctionId;
use lds_model::types::space;
use std::ops::Range;

/// The steps for comparing the accesses of one object in one kernel.
const MAX_STEPS: usize = 1 << 22;

/// A proof of who in a work-group may touch a byte. Both lists are sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Touchers {
    /// Flat numbers, in which x counts fastest.
    pub items: Vec<u32>,
    pub waves: Vec<u32>,
}

impl Facts<'_> {
    /// A proof of how widely any one byte of `object` is shared within a work-group, by reads or writes, in all
    /// kernels. It does not cover other work-groups, which may touch global memory too.
    pub fn sharing(&self, object: Object) -> Sharing {
        **self.lazy().sharing.of(self.module, object).get_or_init(|| {
            Box::new(match object {
                Object::Alloca(_) => Sharing::WorkItem,
                _ if self.traced(object).escape.is_some() => Sharing::Group,
                _ => self
                    .users_of(object)
                    .map(|it| self.sharing_in(it, object))
                    .max()
                    .unwrap_or(Sharing::WorkItem),
            })
        })
    }

    /// A proof of which work-items of `kernel` may touch the byte of `object` at `offset`. Without a required or
    /// promised shape it is all or none.
    pub fn touchers(&self, kernel: FunctionId, object: Object, offset: u64, wave_size: u32) -> Touchers {
        let (group, wave_size) = (Group::of(self, kernel), wave_size.max(1));
        let found = self.footprints(kernel, object).map(|footprints| {
            let offset = |it: &Footprint| {
                (it.relation(self, Some(&[object])) == Relation::Same).then_some(offset as u32)
            };
            footprints.into_iter().flat_map(|it| it.touchers(offset(it).map(i64::from))).collect::<Items>()
        });
        let all = 0..group.most_items as u32;
        let items = match found {
            Some(items) if group.shape.is_some() || items.is_empty() => {
                items.iter().map(|it| it as u32).collect()
            }
            _ => all.clone().collect_vec(),
        };
        let numbers = if group.is_numbered || items.is_empty() { items.clone() } else { all.collect() };
        Touchers { items, waves: numbers.into_iter().map(|item| item / wave_size).dedup().collect() }
    }

    /// A proof that no kernel touches `object` outside these offsets.
    pub fn touched_bytes(&self, object: Object) -> Option<Range<u64>> {
        let traced = Some(self.traced(object)).filter(|traced| traced.escape.is_none())?;
        let end_of = |access| Some(self.last_offset(object, access).saturating_add(access.size?));
        let by_offsets = traced.list.iter().try_fold(0, |end, access| Some(end_of(access)?.max(end)));
        let end = by_offsets.filter(|&end| end < 1 << 31).into_iter().chain(self.size_of(object)).min();
        let by_items = self.users_of(object).try_fold((u64::MAX, 0), |hull, kernel| {
            self.footprints(kernel, object)?.into_iter().try_fold(hull, |(first, last), footprint| {
                let extent = footprint
                    .extent()
                    .filter(|_| footprint.relation(self, Some(&[object])) == Relation::Same)?;
                Some((first.min(extent.start.max(0) as u64), last.max(extent.end.max(0) as u64)))
            })
        });
        let end = end.into_iter().chain(by_items.map(|hull| hull.1)).min()?;
        Some(by_items.map_or(0, |hull| hull.0.min(end))..end)
    }

    /// The kernels that can run an access of `object`.
    fn users_of(&self, object: Object) -> impl Iterator<Item = FunctionId> {
        let functions =
            self.traced(object).list.iter().map(|access| self.module.function_of(access.inst)).dedup();
        functions.flat_map(|function| self.reachers(function).iter().copied()).sorted().dedup()
    }

    fn sharing_in(&self, kernel: FunctionId, object: Object) -> Sharing {
        let (group, mut found, mut steps) = (Group::of(self, kernel), Sharing::WorkItem, 0);
        let Some(footprints) = self.footprints(kernel, object) else { return group.whole() };
        for (index, footprint) in footprints.iter().enumerate() {
            for other in &footprints[index..] {
                let (sharing, cost) = footprint.sharing(other, self, group);
                (found, steps) = (found.max(sharing), steps + cost);
                if found == group.whole() || steps > MAX_STEPS {
                    return group.whole();
                }
            }
        }
        found
    }

    /// All that `kernel` may do to `object`, if that is known.
    fn footprints(&self, kernel: FunctionId, object: Object) -> Option<Vec<&Footprint>> {
        let (module, traced, walk) = (self.module, self.traced(object), self.walk(kernel)?);
        let is_seen = |access: &Access| {
            let function = module.function_of(access.inst);
            // The other intrinsics touch memory for the whole wave.
            let is_plain = module.intrinsic(access.inst).is_none_or(|intrinsic| intrinsic.is_bulk())
                && !matches!(space_of(module, access.pointer(module)), Some(space::CONSTANT));
            self.reachers(function).binary_search(&kernel).is_err()
                || is_plain && (function == kernel || !self.program(kernel).has_hidden_code)
        };
        let is_shared = self.space_of(object) != space::PRIVATE && self.space_of(object) != space::CONSTANT;
        (is_shared && traced.escape.is_none() && traced.list.iter().all(is_seen)).then_some(())?;
        let own = walk.visits.iter().filter_map(|visit| {
            let (access, footprint) = visit.access?;
            let key = (visit.inst, access.operand);
            traced.list.binary_search_by_key(&key, |it| (it.inst, it.operand)).is_ok().then_some(footprint)
        });
        let own = own.sorted().dedup().map(|footprint| &*walk.footprints[footprint]);
        Some(own.filter(|footprint| footprint.relation(self, Some(&[object])) != Relation::Apart).collect())
    }
}
