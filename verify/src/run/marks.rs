//! Lets an observer decide which bits of a read from LDS are undefined, and so follow them to their uses.

use super::Machine;
use super::access::Location;
use crate::observe::{Read, Use, View};
use crate::scalar::{Value, mask};

impl Machine<'_, '_> {
    /// Up to 8 bytes of LDS, which are kept at `at`.
    #[cold]
    pub(super) fn read_marked(&mut self, at: usize, address: u64, size: usize) -> Value {
        let bytes = &self.memory.lds.bytes;
        let value = bytes.load(at, size);
        let untouched = (0..size).filter(|&byte| !bytes.is_written(at + byte));
        let unwritten = value.undefined & untouched.fold(0, |bits, byte| bits | 0xff << (8 * byte));
        let read = Read { origin: self.origin(), lane: self.lane, address, size: size as u64, unwritten };
        let marked = self.observer.as_mut().map_or(0, |observer| observer.mark(&read, &View(&self.memory)));
        Value { undefined: value.undefined & !unwritten | marked & mask(8 * size as u8), ..value }
    }

    /// Reads any number of bytes into the buffer.
    pub(super) fn read_marked_block(&mut self, at: usize, address: u64, size: usize) {
        for offset in (0..size).step_by(8) {
            let size = (size - offset).min(8);
            let value = self.read_marked(at + offset, address + offset as u64, size);
            self.buffer.store(offset, size, value);
        }
    }

    /// Reports that the running lane has written an undefined value.
    pub(super) fn tell_undefined_write(&mut self, target: Location) {
        let usage = if matches!(target, Location::Global { .. }) { Use::Output } else { Use::Kept };
        self.tell_undefined(1 << self.lane, usage);
    }
}
