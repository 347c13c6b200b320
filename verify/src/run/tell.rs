//! Turns what a wave did into events for the observer.

use super::Machine;
use super::access::{Region, region};
use super::rows::{MAX_LANES, Mask, lanes};
use crate::observe::{self, AccessKind, Observer, Origin, Space, Stray, Use, View};
use crate::program::{Access, Op, Operand, Part, space};
use crate::scalar::mask;

impl Machine<'_, '_> {
    pub(super) fn origin(&self) -> Origin {
        Origin { wave: self.wave.first_item as usize / self.width, site: self.site() }
    }

    /// Reports an access that these lanes have made.
    #[inline]
    pub(super) fn tell(&mut self, access: &Access, kind: AccessKind, pointers: &[u64], by: Mask, size: u64) {
        if self.observer.is_some() && access.space != space::PRIVATE {
            self.tell_observer(access, kind, pointers, by, size);
        }
    }

    fn tell_observer(&mut self, access: &Access, kind: AccessKind, pointers: &[u64], by: Mask, size: u64) {
        let (mut addresses, [mut lds, mut global]) = ([0; MAX_LANES], [Mask::MIN; 2]);
        for lane in lanes(by) {
            match region(access.space, pointers[lane]) {
                Region::Lds(address) if self.has_strayed && self.memory.lds.find(address, size).is_none() => {
                }
                Region::Lds(address) => (addresses[lane], lds) = (address, lds | 1 << lane),
                Region::Global(address) => (addresses[lane], global) = (address, global | 1 << lane),
                Region::Buffer(address) => {
                    (addresses[lane], global) = (self.memory.widen(address), global | 1 << lane);
                }
                Region::Private(_) | Region::Nowhere => {}
            }
        }
        if access.ordering.is_some_and(observe::Ordering::releases) && kind.writes() {
            self.await_before_release();
        }
        if lds != 0 && kind != AccessKind::DirectLoad {
            self.await_before_access();
        }
        // A load of one address for the whole wave may become a scalar one, which is counted elsewhere.
        let first = addresses[global.trailing_zeros() as usize % MAX_LANES];
        if access.is_counted && !kind.writes() && lanes(global).any(|lane| addresses[lane] != first) {
            self.wave.in_flight.count_load();
        }
        let unwritten = if kind == AccessKind::Update || !kind.writes() { self.unwritten } else { 0 };
        let origin = self.origin();
        let op =
            &self.program.functions[origin.site.function as usize].ops[self.wave.frame.next as usize - 1];
        for (space, lanes) in [(Space::Lds, lds), (Space::Global, global)] {
            if let Some(observer) = self.observer.as_mut().filter(|_| lanes != 0) {
                let event = observe::Access {
                    origin,
                    space,
                    kind,
                    lanes,
                    addresses: &addresses[..self.width],
                    size,
                    is_copy: matches!(op, Op::Copy { .. }),
                    is_fill: matches!(op, Op::Fill { .. }),
                    is_flat: access.space == space::FLAT,
                    align: access.align,
                    ordering: access.ordering,
                    is_volatile: access.is_volatile,
                    unwritten: unwritten & lanes,
                    overwritten: self.overwritten & lanes,
                };
                observer.access(&event, &View(&self.memory));
            }
        }
    }

    pub(super) fn tell_undefined(&mut self, lanes: Mask, usage: Use) {
        if lanes == 0 || usage == Use::Kept && !self.setup.follows_marks {
            return;
        }
        self.tell_at(|observer, origin| observer.undefined(origin, lanes, usage));
        if self.observer.as_ref().is_some_and(|observer| observer.has_seen_enough()) {
            self.setup.steps = 0;
        }
    }

    #[inline]
    pub(super) fn tell_at(&mut self, event: impl FnOnce(&mut dyn Observer, Origin)) {
        if self.observer.is_some() {
            let origin = self.origin();
            if let Some(observer) = &mut self.observer {
                event(*observer, origin);
            }
        }
    }

    #[cold]
    pub(super) fn tell_stray(&mut self, address: u64, size: u64, is_write: bool) {
        let stray = Stray { origin: self.origin(), lane: self.lane, address, size, is_write };
        self.has_strayed = true;
        self.observer.iter_mut().for_each(|observer| observer.stray(&stray, &View(&self.memory)));
    }

    /// The lanes of a store that has just run whose bytes of LDS hold another value.
    pub(super) fn find_overwritten(&self, to: &Access, pointers: &[u64], values: &[(Part, Operand)]) -> Mask {
        let lds = &self.memory.lds;
        let is_lost = |&lane: &usize| {
            let Region::Lds(address) = region(to.space, pointers[lane]) else { return false };
            values.iter().any(|&(part, value)| {
                let found = lds.find(address + part.offset, part.size() as u64);
                found.is_some_and(|at| {
                    (lds.bytes.load(at, part.size()).bits ^ self.row(value).bits[lane]) & mask(part.bits) != 0
                })
            })
        };
        lanes(self.wave.frame.active).filter(is_lost).map(|lane| 1 << lane).sum()
    }
}
