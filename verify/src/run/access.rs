//! Loads, stores and atomics, with the checks on their addresses.

use super::control::POLLS_PER_TURN;
use super::rows::{MAX_LANES, Mask, lanes};
use super::{Event, Machine, PAGE, Stop};
use crate::observe::{AccessKind, Use};
use crate::program::{Access, Operand, Part, space};
use crate::scalar::{LDS_APERTURE, NOWHERE, PRIVATE_APERTURE, Pure, Value, mask};

pub const MAX_GLOBAL_BYTES: usize = 1 << 26;
const MAX_EVENTS: usize = 1 << 21;
/// A flat pointer this close to an aperture, in units of 4 GiB, left it by a wild index.
const APERTURE_MARGIN: u64 = 1 << 16;
/// Global addresses below this come from a null pointer.
const NULL_PAGE: u64 = 4096;
/// No more reads of unwritten LDS than this are remembered.
const MAX_UNWRITTEN: usize = 64;

/// The memory that a pointer points to, and its address there.
pub enum Region {
    Lds(u64),
    Private(u64),
    Global(u64),
    Buffer(u64),
    Nowhere,
}

#[inline(always)]
pub fn region(space: u32, pointer: u64) -> Region {
    let is_near = |aperture: u64| (pointer >> 32).abs_diff(aperture) < APERTURE_MARGIN;
    match space {
        space::LDS => Region::Lds(pointer),
        space::PRIVATE => Region::Private(pointer),
        space::FLAT if is_near(PRIVATE_APERTURE) => {
            Region::Private(pointer.wrapping_sub(PRIVATE_APERTURE << 32))
        }
        space::FLAT if is_near(LDS_APERTURE) => Region::Lds(pointer.wrapping_sub(LDS_APERTURE << 32)),
        space::BUFFER if pointer == NOWHERE => Region::Nowhere,
        space::BUFFER => Region::Buffer(pointer),
        _ => Region::Global(pointer),
    }
}

/// The bytes that one lane accesses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Location {
    /// Past the end of a buffer, where loads give zeros and stores are dropped.
    Nowhere,
    Lds {
        at: usize,
        address: u32,
    },
    Private {
        at: usize,
    },
    Global {
        address: u64,
    },
}

impl Location {
    pub fn is_private(self) -> bool {
        matches!(self, Location::Private { .. })
    }
}

fn extent(last: Option<Part>) -> u64 {
    last.map_or(0, |part| part.offset + part.size() as u64)
}

impl Machine<'_, '_> {
    /// Does what an access needs once for the wave, and returns the lanes' pointers.
    pub(super) fn begin(&mut self, access: &Access) -> Result<[u64; MAX_LANES], Stop> {
        let mut pointers = [0; MAX_LANES];
        let row = self.row(access.pointer);
        pointers[..row.bits.len()].copy_from_slice(row.bits);
        let laid_out = row.marks.address;
        let undefined = row.marks.undefined & self.wave.frame.active;
        (self.unwritten, self.overwritten) = (0, 0);
        if undefined != 0 {
            self.tell_undefined(undefined, Use::Address);
            self.doubt("uses an undefined address");
        }
        // The sum of two flat addresses lies past both apertures, at a place that the layout decides.
        let is_sum = |lane: usize| pointers[lane] >> 32 > PRIVATE_APERTURE + APERTURE_MARGIN;
        if access.space == space::FLAT && lanes(laid_out & self.wave.frame.active).any(is_sum) {
            self.doubt("makes a global address out of LDS or private ones");
        }
        if self.memory.global.len() > MAX_GLOBAL_BYTES {
            Err(Stop::Limit("global memory"))
        } else {
            Ok(pointers)
        }
    }

    #[inline(always)]
    pub(super) fn locate(
        &mut self,
        access: &Access,
        pointer: u64,
        size: u64,
        is_write: bool,
    ) -> Result<Location, Stop> {
        let address = match region(access.space, pointer) {
            Region::Lds(address) => return self.locate_lds(access, address, size, is_write),
            Region::Private(address) => return self.locate_private(address, size),
            Region::Nowhere => return Ok(Location::Nowhere),
            Region::Global(address) => address,
            Region::Buffer(address) => self.memory.widen(address),
        };
        // Code that asks how much LDS it has may use all of it.
        if address == super::inputs::LDS_BYTES_FIELD {
            self.memory.lds.uncut();
        }
        if address < NULL_PAGE {
            self.doubt("uses a null pointer");
        }
        if is_write && self.setup.watch.is_some_and(|byte| byte.wrapping_sub(address) < size) {
            self.record.watched = Some(self.place(self.lane));
        }
        Ok(Location::Global { address })
    }

    #[inline]
    fn locate_lds(
        &mut self,
        access: &Access,
        address: u64,
        size: u64,
        is_write: bool,
    ) -> Result<Location, Stop> {
        let is_misaligned = address & u64::from(access.align - 1) != 0;
        let demand = usize::from(access.is_for_hardware);
        let stop = match self.memory.lds.find(address, size) {
            None if self.setup.survives_strays => {
                self.tell_stray(address, size, is_write);
                return Ok(Location::Nowhere);
            }
            None => Stop::OutsideLds { address, size },
            Some(_)
                if is_misaligned
                    && self.setup.reference.is_some_and(|before| !before.is_misaligned[demand]) =>
            {
                Stop::Misaligned { address, align: access.align, is_for_hardware: access.is_for_hardware }
            }
            Some(at) => {
                let liberties = &mut self.record.liberties;
                liberties.is_misaligned[demand] |= is_misaligned;
                if address < self.memory.lds.frame_size() && address + size > self.memory.static_size {
                    let used = (address + size).saturating_sub(self.memory.dynamic_start);
                    liberties.dynamic_lds = liberties.dynamic_lds.max(used);
                }
                return Ok(Location::Lds { at, address: address as u32 });
            }
        };
        // The faulty access is traced too, so that its variable can be named.
        self.push_event(address as u32, size, is_write, None);
        Err(stop)
    }

    #[inline(always)]
    pub(super) fn trace(&mut self, location: Location, size: u64, is_write: bool) {
        if let Location::Lds { at, address } = location {
            if is_write && self.setup.interleaves {
                self.wave.polls = POLLS_PER_TURN;
            }
            let data = self.memory.lds.bytes.fingerprint(at, size as usize);
            if data.is_none() && !is_write {
                self.check_written(at, address, size as usize);
            }
            self.push_event(address, size, is_write, data);
        }
    }

    #[cold]
    fn check_written(&mut self, at: usize, address: u32, size: usize) {
        let Some(offset) = self.memory.lds.bytes.first_unwritten(at, size) else { return };
        self.unwritten |= 1 << self.lane;
        let (site, known) = (self.site(), &mut self.record.unwritten);
        if known.len() < MAX_UNWRITTEN && known.iter().rev().all(|&(other, _)| other != site) {
            known.push((site, u64::from(address) + offset as u64));
        }
    }

    /// A loop around a volatile or atomic read may be waiting for another wave.
    fn count_poll(&mut self, access: &Access) {
        let polls = access.is_volatile || access.ordering.is_some();
        self.record.has_atomics |= access.ordering.is_some();
        self.wave.polls += u32::from(polls && access.space != space::PRIVATE);
    }

    fn push_event(&mut self, address: u32, size: u64, is_write: bool, data: Option<u32>) {
        let (place, record) = (self.place(self.lane), &mut self.record);
        if record.last_site.replace(place.site) != Some(place.site) {
            record.sites.insert(place.site);
        }
        if record.trace.len() < MAX_EVENTS && !self.setup.interleaves && !self.setup.is_observed {
            record.trace.push(Event { place, address, size: size as u32, is_write, data });
        }
    }

    #[inline(always)]
    fn read(&mut self, location: Location, part: Part) -> Value {
        let (offset, size) = (part.offset as usize, part.size());
        let value = match location {
            Location::Nowhere => Value::new(0),
            Location::Lds { at, address } if self.setup.follows_marks => {
                self.read_marked(at + offset, u64::from(address) + part.offset, size)
            }
            Location::Lds { at, .. } => self.memory.lds.bytes.load(at + offset, size),
            Location::Private { at } => self.wave.private.load(at + offset, size),
            Location::Global { address } => {
                let address = address.wrapping_add(part.offset);
                if address as usize % PAGE + size <= PAGE {
                    let at = self.memory.find_global(address);
                    self.memory.global.load(at, size)
                } else {
                    self.read_block(Location::Global { address }, size);
                    self.buffer.load(0, size)
                }
            }
        };
        Value { bits: value.bits & mask(part.bits), undefined: value.undefined & mask(part.bits), ..value }
    }

    #[inline(always)]
    fn write(&mut self, location: Location, part: Part, value: Value) {
        let (offset, size) = (part.offset as usize, part.size());
        match location {
            Location::Nowhere => {}
            Location::Lds { at, .. } => self.memory.lds.bytes.store(at + offset, size, value),
            Location::Private { at } => self.wave.private.store(at + offset, size, value),
            Location::Global { address } => {
                let address = address.wrapping_add(part.offset);
                if address as usize % PAGE + size <= PAGE {
                    let at = self.memory.find_global(address);
                    self.memory.global.store(at, size, value);
                } else {
                    self.fill_buffer(size, Value::new(0)).store(0, size, value);
                    self.write_block(Location::Global { address }, size);
                }
            }
        }
    }

    /// The lane whose read is to count as undefined.
    pub(super) fn tainted_lane(&self) -> Option<usize> {
        let taint = self.setup.taint.filter(|taint| taint.site == self.site())?;
        Some(taint.item.checked_sub(self.wave.first_item)? as usize).filter(|&lane| lane < self.width)
    }

    pub(super) fn load(&mut self, from: &Access, to: u32, parts: &[Part]) -> Result<(), Stop> {
        if self.load_local(from, to, parts).is_some() {
            return Ok(());
        }
        let (pointers, size) = (self.begin(from)?, extent(parts.last().copied()));
        for (&part, register) in parts.iter().zip(to..) {
            let mut shared: Option<(u64, Value)> = None;
            for lane in lanes(self.wave.frame.active) {
                if let Some((_, value)) = shared.filter(|&(pointer, _)| pointer == pointers[lane]) {
                    self.output.set(lane, value);
                    self.unwritten |= (self.unwritten >> self.lane & 1) << lane;
                    continue;
                }
                self.lane = lane;
                let location = self.locate(from, pointers[lane], size, false)?;
                let value = self.read(location, part);
                self.output.set(lane, value);
                shared = (!location.is_private()).then_some((pointers[lane], value));
                if register == to {
                    self.trace(location, size, false);
                }
            }
            if let Some(lane) = self.tainted_lane() {
                self.output
                    .set(lane, Value { undefined: mask(part.bits), ..Value::new(self.output.bits[lane]) });
            }
            self.finish(register);
        }
        self.count_poll(from);
        let kind = if from.is_for_hardware { AccessKind::TransposedLoad } else { AccessKind::Load };
        self.tell(from, kind, &pointers, self.wave.frame.active, size);
        Ok(())
    }

    pub(super) fn store(&mut self, to: &Access, values: &[(Part, Operand)]) -> Result<(), Stop> {
        if !self.setup.follows_marks && self.store_local(to, values).is_some() {
            return Ok(());
        }
        let (pointers, size) = (self.begin(to)?, extent(values.last().map(|&(part, _)| part)));
        let (mut global, mut shared) = (0, None);
        for lane in lanes(self.wave.frame.active) {
            let repeats = |earlier: usize| {
                let is_alike =
                    |&(_, value): &(Part, Operand)| self.row(value).get(lane) == self.row(value).get(earlier);
                pointers[lane] == pointers[earlier] && values.iter().all(is_alike)
            };
            if shared.is_some_and(repeats) {
                global |= (global >> self.lane & 1) << lane;
                continue;
            }
            self.lane = lane;
            let location = self.locate(to, pointers[lane], size, true)?;
            shared = (!location.is_private()).then_some(lane);
            // A store leaves the padding between fields, and the spare bits of a byte, unspecified.
            let mut end = 0;
            for &(part, value) in values {
                for offset in end..part.offset {
                    self.write(
                        location,
                        Part { offset, bits: 8, ..part },
                        Value { undefined: 0xff, ..Value::new(0) },
                    );
                }
                let value = self.row(value).get(lane);
                self.write(
                    location,
                    part,
                    Value { undefined: value.undefined | !crate::scalar::mask(part.bits), ..value },
                );
                end = part.offset + part.size() as u64;
            }
            self.changes += u64::from(!location.is_private());
            self.trace(location, size, true);
            global |= Mask::from(matches!(location, Location::Global { .. })) << lane;
        }
        if self.setup.is_observed && global != self.wave.frame.active {
            self.overwritten = self.find_overwritten(to, &pointers, values);
        }
        self.tell(to, AccessKind::Store, &pointers, self.wave.frame.active, size);
        let undefined = values.iter().fold(0, |lanes, &(_, value)| lanes | self.row(value).marks.undefined);
        self.tell_undefined(undefined & global, Use::Output);
        self.tell_undefined(undefined & self.wave.frame.active & !global, Use::Kept);
        Ok(())
    }

    pub(super) fn update(
        &mut self,
        at: &Access,
        to: u32,
        update: Pure,
        values: &[(Part, Operand)],
    ) -> Result<(), Stop> {
        for (&(part, operand), register) in values.iter().zip(to..) {
            self.modify(at, part, |machine, old| {
                update.apply([old, machine.row(operand).get(machine.lane), Value::new(0)])
            })?;
            self.finish(register);
        }
        Ok(())
    }

    pub(super) fn compare_exchange(
        &mut self,
        at: &Access,
        to: u32,
        part: Part,
        args: [Operand; 2],
    ) -> Result<(), Stop> {
        let [expected, new] = args;
        let equal = Pure::new(crate::scalar::Kind::Equal, part.bits, 1);
        self.modify(at, part, |machine, old| {
            let matches = equal.apply([old, machine.row(expected).get(machine.lane), Value::new(0)]);
            if matches.undefined != 0 {
                machine.tell_undefined(1 << machine.lane, Use::Branch);
                machine.doubt("exchanges an undefined value");
            }
            if matches.bits != 0 { machine.row(new).get(machine.lane) } else { old }
        })?;
        self.finish(to);
        self.compute(equal, to + 1, &[Operand::Register(to), expected, expected]);
        Ok(())
    }

    /// Lets each lane in turn replace a scalar, and leaves the old values in the output.
    fn modify(
        &mut self,
        at: &Access,
        part: Part,
        new: impl Fn(&mut Self, Value) -> Value,
    ) -> Result<(), Stop> {
        let (pointers, size) = (self.begin(at)?, extent(Some(part)));
        for lane in lanes(self.wave.frame.active) {
            self.lane = lane;
            let location = self.locate(at, pointers[lane], size, true)?;
            let old = self.read(location, part);
            self.trace(location, size, false);
            let new = new(self, old);
            self.write(location, part, new);
            self.trace(location, size, true);
            if new.undefined != 0 {
                self.tell_undefined_write(location);
            }
            self.changes += u64::from(new != old && !location.is_private());
            self.output.set(lane, old);
        }
        self.count_poll(at);
        self.tell(at, AccessKind::Update, &pointers, self.wave.frame.active, size);
        Ok(())
    }
}
