//! Private memory, in which each lane has its own copy of every alloca.

use super::access::{Location, Region, region};
use super::rows::lanes;
use super::{Machine, Stop};
use crate::program::{Access, Operand, Part};
use crate::scalar::{ALLOCATION_BITS, Value, mask};

impl Machine<'_, '_> {
    /// Each alloca has addresses of its own, far from the others.
    pub(super) fn alloca(&mut self, to: u32, size: u64, count: Operand) -> Result<(), Stop> {
        let counts = self.row(count).bits;
        let size =
            size.saturating_mul(lanes(self.wave.frame.active).map(|lane| counts[lane]).max().unwrap_or(0));
        let address = (self.wave.allocas.len() as u64 + 1) << ALLOCATION_BITS;
        if size >> ALLOCATION_BITS != 0 || address >> 32 != 0 {
            return Err(Stop::Limit("private memory"));
        }
        self.charge_stack(size as usize * self.width)?;
        let start = self.wave.private.grow(size as usize * self.width, self.memory.undefined(8));
        self.wave.allocas.push((start, size as usize));
        self.output.fill(Value::address(address));
        self.finish(to);
        Ok(())
    }

    /// Where the first lane's copy of these bytes is kept, and the distance to the next lane's.
    #[inline(always)]
    fn find_private(&self, address: u64, size: u64) -> Option<(usize, usize)> {
        let offset = address & mask(ALLOCATION_BITS as u8);
        let &(start, length) =
            self.wave.allocas.get(((address >> ALLOCATION_BITS) as usize).wrapping_sub(1))?;
        (offset.saturating_add(size) <= length as u64).then_some((start + offset as usize, length))
    }

    #[inline(always)]
    pub(super) fn locate_private(&self, address: u64, size: u64) -> Result<Location, Stop> {
        let (first, stride) = self.find_private(address, size).ok_or(Stop::OutsidePrivate)?;
        Ok(Location::Private { at: first + self.lane * stride })
    }

    /// Unoptimised code mostly accesses one whole scalar at one private address in all lanes.
    #[inline]
    fn find_local(&self, access: &Access, part: Part) -> Option<(usize, usize)> {
        let row = self.row(access.pointer);
        let pointer = row.bits[self.lane];
        let Region::Private(address) = region(access.space, pointer) else { return None };
        let active = self.wave.frame.active;
        let is_uniform = if active.count_ones() as usize == self.width {
            row.bits.iter().fold(0, |spread, bits| spread | bits ^ pointer) == 0
        } else {
            lanes(active).all(|lane| row.bits[lane] == pointer)
        };
        (is_uniform && row.marks.undefined & active == 0 && part.offset == 0 && part.bits.is_multiple_of(8))
            .then_some(())?;
        self.find_private(address, part.size() as u64)
    }

    /// Makes such a load, or fails if it is another.
    pub(super) fn load_local(&mut self, from: &Access, to: u32, parts: &[Part]) -> Option<()> {
        let &[part] = parts else { return None };
        let (first, stride) = self.find_local(from, part)?;
        self.wave.private.load_lanes(first, stride, part.size(), self.wave.frame.active, &mut self.output);
        self.finish(to);
        Some(())
    }

    /// Makes such a store, or fails if it is another.
    pub(super) fn store_local(&mut self, to: &Access, values: &[(Part, Operand)]) -> Option<()> {
        let &[(part, value)] = values else { return None };
        let (first, stride) = self.find_local(to, part)?;
        let wave = &mut self.wave;
        let row = wave.frame.row(&wave.rows, self.constants, value);
        lanes(wave.frame.active)
            .for_each(|lane| wave.private.store(first + lane * stride, part.size(), row.get(lane)));
        Some(())
    }
}
