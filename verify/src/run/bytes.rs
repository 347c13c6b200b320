//! Memory that knows which of its bits are undefined and which of its bytes belong to addresses.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::rows::{Marks, Mask, Output, lanes};
use crate::scalar::{Value, mask};

const ADDRESS: u8 = 1;
const WRITTEN: u8 = 2;
const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
/// Spare bytes at the end, so that every access can use whole words.
const SLACK: usize = 8;

#[derive(Default)]
pub struct Bytes {
    data: Vec<u8>,
    undefined: Vec<u8>,
    flags: Vec<u8>,
    length: usize,
}

#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    let mut word = [0; 8];
    word.copy_from_slice(&bytes[at..at + 8]);
    u64::from_le_bytes(word)
}

#[inline(always)]
fn merge(bytes: &mut [u8], at: usize, new: u64, mask: u64) {
    let merged = word(bytes, at) & !mask | new & mask;
    bytes[at..at + 8].copy_from_slice(&merged.to_le_bytes());
}

impl Bytes {
    pub fn len(&self) -> usize {
        self.length
    }

    /// Appends `size` unwritten copies of `byte`, and returns where they start.
    pub fn grow(&mut self, size: usize, byte: Value) -> usize {
        let start = self.length;
        self.length += size;
        for (bytes, fill) in
            [(&mut self.data, byte.bits), (&mut self.undefined, byte.undefined), (&mut self.flags, 0)]
        {
            bytes.truncate(start);
            bytes.resize(self.length + SLACK, fill as u8);
        }
        start
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = length;
    }

    #[inline(always)]
    pub fn load(&self, at: usize, size: usize) -> Value {
        let mask = mask(8 * size as u8);
        Value {
            bits: word(&self.data, at) & mask,
            undefined: word(&self.undefined, at) & mask,
            address: word(&self.flags, at) & mask & (EACH_BYTE * u64::from(ADDRESS)) != 0,
        }
    }

    /// Loads for each lane, `stride` bytes after the one before.
    pub fn load_lanes(&self, first: usize, stride: usize, size: usize, active: Mask, output: &mut Output) {
        let mut marks = Marks::default();
        for lane in lanes(active) {
            let value = self.load(first + lane * stride, size);
            (output.bits[lane], output.undefined[lane]) = (value.bits, value.undefined);
            marks.undefined |= Mask::from(value.undefined != 0) << lane;
            marks.address |= Mask::from(value.address) << lane;
        }
        output.marks = marks;
    }

    #[inline(always)]
    pub fn store(&mut self, at: usize, size: usize, value: Value) {
        self.set(at, size, value, WRITTEN);
    }

    /// Stores a value that was there before the kernel started.
    pub fn preset(&mut self, at: usize, size: usize, value: Value) {
        self.set(at, size, value, 0);
    }

    #[inline(always)]
    fn set(&mut self, at: usize, size: usize, value: Value, flags: u8) {
        let mask = mask(8 * size as u8);
        merge(&mut self.data, at, value.bits, mask);
        merge(&mut self.undefined, at, value.undefined, mask);
        merge(&mut self.flags, at, EACH_BYTE * u64::from(flags | (u8::from(value.address) * ADDRESS)), mask);
    }

    pub fn copy_from(&mut self, at: usize, source: &Bytes, from: usize, size: usize) {
        self.data[at..at + size].copy_from_slice(&source.data[from..from + size]);
        self.undefined[at..at + size].copy_from_slice(&source.undefined[from..from + size]);
        for (flags, copied) in self.flags[at..at + size].iter_mut().zip(&source.flags[from..from + size]) {
            *flags = copied | WRITTEN;
        }
    }

    pub fn is_written(&self, at: usize) -> bool {
        self.flags[at] & WRITTEN != 0
    }

    /// The offset of the first of these bytes that is undefined because nothing wrote it.
    pub fn first_unwritten(&self, at: usize, size: usize) -> Option<usize> {
        (at..at + size).position(|at| !self.is_written(at) && self.undefined[at] != 0)
    }

    /// Whether any of the first bytes has an undefined bit.
    pub fn has_undefined(&self, size: usize) -> bool {
        self.undefined[..size].iter().any(|&bits| bits != 0)
    }

    /// Whether any of these bytes is written.
    pub fn has_written(&self, at: usize, size: usize) -> bool {
        self.flags[at..at + size].iter().fold(0, |all, flags| all | flags) & WRITTEN != 0
    }

    /// A hash of these bytes, if all are defined and none belongs to an address.
    #[inline]
    pub fn fingerprint(&self, at: usize, size: usize) -> Option<u32> {
        let mut hasher = FxHasher::default();
        for offset in (0..size).step_by(8) {
            let value = self.load(at + offset, (size - offset).min(8));
            if value.undefined != 0 || value.address {
                return None;
            }
            hasher.write_u64(value.bits);
        }
        Some(hasher.finish() as u32)
    }
}
