//! Copies and fills, which pass through the machine's buffer.

use super::access::{Location, MAX_GLOBAL_BYTES};
use super::bytes::Bytes;
use super::rows::{Mask, lanes};
use super::{Machine, PAGE, Stop};
use crate::observe::{AccessKind, Use};
use crate::program::{Access, Operand};
use crate::scalar::Value;

/// A block copy takes one step for this many bytes.
const BYTES_PER_STEP: u64 = 256;

impl Machine<'_, '_> {
    pub(super) fn fill_buffer(&mut self, size: usize, byte: Value) -> &mut Bytes {
        self.buffer.truncate(0);
        self.buffer.grow(size, byte);
        &mut self.buffer
    }

    /// Reads into the buffer.
    pub(super) fn read_block(&mut self, location: Location, size: usize) {
        self.fill_buffer(size, Value::new(0));
        match location {
            Location::Nowhere => {}
            Location::Lds { at, address } if self.setup.follows_marks => {
                self.read_marked_block(at, address.into(), size)
            }
            Location::Lds { at, .. } => self.buffer.copy_from(0, &self.memory.lds.bytes, at, size),
            Location::Private { at } => self.buffer.copy_from(0, &self.wave.private, at, size),
            Location::Global { address } => {
                for (address, offset, size) in pages(address, size) {
                    let at = self.memory.find_global(address);
                    self.buffer.copy_from(offset, &self.memory.global, at, size);
                }
            }
        }
    }

    /// Writes the buffer.
    pub(super) fn write_block(&mut self, location: Location, size: usize) {
        match location {
            Location::Nowhere => {}
            Location::Lds { at, .. } => self.memory.lds.bytes.copy_from(at, &self.buffer, 0, size),
            Location::Private { at } => self.wave.private.copy_from(at, &self.buffer, 0, size),
            Location::Global { address } => {
                for (address, offset, size) in pages(address, size) {
                    let at = self.memory.find_global(address);
                    self.memory.global.copy_from(at, &self.buffer, offset, size);
                }
            }
        }
    }

    fn block_length(&mut self, length: Operand) -> Result<u64, Stop> {
        let length = self.row(length).get(self.lane);
        if length.undefined != 0 {
            self.tell_undefined(1 << self.lane, Use::Address);
            self.doubt("uses an undefined length");
        }
        let is_too_long =
            length.bits.saturating_add(self.memory.global.len() as u64) > MAX_GLOBAL_BYTES as u64;
        if is_too_long { Err(Stop::Limit("global memory")) } else { Ok(length.bits) }
    }

    pub(super) fn copy_bytes(&mut self, to: &Access, from: &Access, length: Operand) -> Result<(), Stop> {
        let (targets, sources) = (self.begin(to)?, self.begin(from)?);
        let mut shared = None;
        for lane in lanes(self.wave.frame.active) {
            self.lane = lane;
            let size = self.block_length(length)?;
            let request = Some((targets[lane], sources[lane], size));
            if size == 0 || request == shared {
                continue;
            }
            let source = self.locate(from, sources[lane], size, false)?;
            self.read_block(source, size as usize);
            self.trace(source, size, false);
            if self.tainted_lane() == Some(lane) {
                self.fill_buffer(size as usize, self.memory.undefined(8));
            }
            let target = self.write_buffer(to, targets[lane], size)?;
            shared = request.filter(|_| !source.is_private() && !target.is_private());
        }
        self.tell_block(from, AccessKind::Load, &sources, length);
        self.tell_block(to, AccessKind::Store, &targets, length);
        Ok(())
    }

    pub(super) fn fill_bytes(&mut self, to: &Access, byte: Operand, length: Operand) -> Result<(), Stop> {
        let targets = self.begin(to)?;
        let mut shared = None;
        for lane in lanes(self.wave.frame.active) {
            self.lane = lane;
            let (size, byte) = (self.block_length(length)?, self.row(byte).get(lane));
            let request = Some((targets[lane], byte, size));
            if size != 0 && request != shared {
                self.fill_buffer(size as usize, byte);
                let target = self.write_buffer(to, targets[lane], size)?;
                shared = request.filter(|_| !target.is_private());
            }
        }
        self.tell_block(to, AccessKind::Store, &targets, length);
        Ok(())
    }

    /// Gives an event for each length that some lanes have.
    fn tell_block(&mut self, access: &Access, kind: AccessKind, pointers: &[u64], length: Operand) {
        let mut rest = if self.observer.is_some() { self.wave.frame.active } else { 0 };
        while rest != 0 {
            let lengths = self.row(length).bits;
            let size = lengths[rest.trailing_zeros() as usize];
            let alike: Mask = lanes(rest).filter(|&lane| lengths[lane] == size).map(|lane| 1 << lane).sum();
            if size != 0 {
                self.tell(access, kind, pointers, alike, size);
            }
            rest &= !alike;
        }
    }

    pub(super) fn write_buffer(&mut self, to: &Access, pointer: u64, size: u64) -> Result<Location, Stop> {
        self.charge(size / BYTES_PER_STEP)?;
        let target = self.locate(to, pointer, size, true)?;
        self.write_block(target, size as usize);
        self.trace(target, size, true);
        if self.observer.is_some() && self.buffer.has_undefined(size as usize) {
            self.tell_undefined_write(target);
        }
        self.changes += u64::from(!target.is_private());
        Ok(target)
    }
}

/// Splits a range of global memory at page ends: each piece's address, offset in the range and size.
fn pages(start: u64, size: usize) -> impl Iterator<Item = (u64, usize, usize)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let address = start.wrapping_add(offset as u64);
        let length = (PAGE - address as usize % PAGE).min(size - offset);
        offset += length;
        (length != 0).then_some((address, offset - length, length))
    })
}
