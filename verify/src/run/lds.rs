//! The LDS of a run.
//!
//! Address 0 starts the frame: the bytes that `amdgpu-lds-size` declares, then the dynamic ones. A variable
//! without an address has an allocation of its own, far from the others, so that an index past its end hits
//! nothing.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::bytes::Bytes;
use crate::observe::Variable;
use crate::scalar::{Value, mask};

/// The distance between the first allocations, and so the most that one can hold.
const STRIDE_BITS: u32 = 20;
pub const MAX_LDS: u64 = 1 << (STRIDE_BITS - 1);
/// This many allocations have a stride each. Any more are packed into the addresses above them.
const SLOTS: u64 = 1024;
const PACKED: std::ops::Range<u64> = SLOTS << STRIDE_BITS..3 << 30;
/// The least distance between packed allocations.
const PACKED_GAP: u64 = 256;
/// Looking for the variable at an address passes over at most this many that end before it.
const MAX_NESTED: usize = 64;

/// A range of addresses, and where its bytes are kept.
#[derive(Clone, Copy)]
struct Allocation {
    address: u64,
    size: u64,
    start: usize,
}

pub struct Lds {
    pub bytes: Bytes,
    /// The frame comes first.
    slots: Vec<Allocation>,
    launched: u64,
    packed: BTreeMap<u64, Allocation>,
    packed_bytes: u64,
    /// Reverses the order of the allocations, and aligns each no more than it asks.
    is_moved: bool,
    /// The variables that the run has named.
    pub variables: Vec<Variable>,
    by_address: BTreeMap<(u64, Reverse<u64>), usize>,
}

impl Lds {
    /// The frame is cut to `frame_size` of the `launched` bytes.
    pub fn new(frame_size: u64, launched: u64, byte: Value, is_moved: bool) -> Lds {
        let mut bytes = Bytes::default();
        let frame = Allocation { address: 0, size: frame_size, start: bytes.grow(launched as usize, byte) };
        let (packed, by_address) = Default::default();
        Lds {
            bytes,
            slots: vec![frame],
            launched,
            packed,
            packed_bytes: 0,
            is_moved,
            variables: Vec::new(),
            by_address,
        }
    }

    pub fn uncut(&mut self) {
        self.slots[0].size = self.launched;
    }

    /// The bytes of the frame, dynamic ones included.
    pub fn frame_size(&self) -> u64 {
        self.slots[0].size
    }

    /// Gives a variable bytes outside the frame, and returns their address.
    pub fn allocate(&mut self, variable: Variable, align: u64, byte: Value) -> u64 {
        let (size, align) = (variable.size.min(MAX_LDS), align.min(MAX_LDS));
        let offset = if self.is_moved { align } else { 0 };
        let start = self.bytes.grow(size as usize, byte);
        let address = if (self.slots.len() as u64) < SLOTS {
            let address = (self.slot(self.slots.len() as u64) << STRIDE_BITS) + offset;
            self.slots.push(Allocation { address, size, start });
            address
        } else {
            let unit = PACKED_GAP.max(2 * align);
            let first = self.packed_bytes.next_multiple_of(unit);
            self.packed_bytes = first + (2 * size + unit).next_multiple_of(unit);
            let base =
                if self.is_moved { PACKED.end.wrapping_sub(self.packed_bytes) } else { PACKED.start + first };
            let address = (base + offset) & mask(32);
            if self.packed_bytes <= PACKED.end - PACKED.start {
                self.packed.insert(address, Allocation { address, size, start });
            }
            address
        };
        self.name(Variable { address, size, ..variable });
        address
    }

    /// Notes where a variable lies.
    pub fn name(&mut self, variable: Variable) {
        self.by_address.entry((variable.address, Reverse(variable.size))).or_insert(self.variables.len());
        self.variables.push(variable);
    }

    /// Maps an allocation's number to its slot in the address space, and back.
    fn slot(&self, number: u64) -> u64 {
        if self.is_moved { number.wrapping_neg() % SLOTS } else { number }
    }

    /// Where `size` bytes are kept, if one allocation holds them all.
    #[inline]
    pub fn find(&self, address: u64, size: u64) -> Option<usize> {
        let allocation = if address < PACKED.start {
            self.slots.get(self.slot(address >> STRIDE_BITS) as usize)?
        } else {
            self.packed.range(..=address).next_back()?.1
        };
        let offset = address.checked_sub(allocation.address)?;
        (offset.checked_add(size)? <= allocation.size).then_some(allocation.start + offset as usize)
    }

    fn at_or_below(&self, address: u64) -> impl Iterator<Item = &Variable> {
        self.by_address.range(..=(address, Reverse(0))).rev().map(|(_, &index)| &self.variables[index])
    }

    pub fn variable_at(&self, address: u64) -> Option<&Variable> {
        self.at_or_below(address).take(MAX_NESTED).find(|variable| address - variable.address < variable.size)
    }

    /// The variable that a stray address is closest to, and the distance from its start.
    pub fn nearest(&self, address: u64) -> Option<(&Variable, i64)> {
        let above = self.by_address.range((address, Reverse(0))..).map(|(_, &index)| &self.variables[index]);
        let gap = |v: &&Variable| v.address.abs_diff(address).min((v.address + v.size).abs_diff(address));
        let closest = self.at_or_below(address).take(1).chain(above.take(1)).min_by_key(gap);
        closest.filter(|v| gap(v) < MAX_LDS).map(|v| (v, address.wrapping_sub(v.address) as i64))
    }
}
