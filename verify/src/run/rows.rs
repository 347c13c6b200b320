//! Registers. A row holds one scalar for every lane of a wave.

use crate::scalar::Value;

pub const MAX_LANES: usize = 64;

/// A set of lanes.
pub type Mask = u64;

#[inline(always)]
pub fn lanes(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// The lanes of a row that hold more than plain bits.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    pub undefined: Mask,
    pub address: Mask,
}

#[derive(Default)]
pub struct Rows {
    width: usize,
    bits: Vec<u64>,
    /// Meaningful only for the lanes marked undefined, and grown only for those.
    undefined: Vec<u64>,
    marks: Vec<Marks>,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub bits: &'a [u64],
    pub marks: Marks,
    undefined: &'a [u64],
}

impl Row<'_> {
    #[inline(always)]
    pub fn get(self, lane: usize) -> Value {
        let undefined = if self.marks.undefined >> lane & 1 != 0 { self.undefined[lane] } else { 0 };
        Value { bits: self.bits[lane], undefined, address: self.marks.address >> lane & 1 != 0 }
    }
}

/// A row being computed.
pub struct Output {
    pub bits: [u64; MAX_LANES],
    pub marks: Marks,
    pub undefined: [u64; MAX_LANES],
}

impl Output {
    pub fn new() -> Output {
        Output { bits: [0; MAX_LANES], marks: Marks::default(), undefined: [0; MAX_LANES] }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: Value) {
        (self.bits[lane], self.undefined[lane]) = (value.bits, value.undefined);
        self.marks.undefined = self.marks.undefined & !(1 << lane) | u64::from(value.undefined != 0) << lane;
        self.marks.address = self.marks.address & !(1 << lane) | u64::from(value.address) << lane;
    }

    pub fn copy(&mut self, row: Row) {
        self.bits[..row.bits.len()].copy_from_slice(row.bits);
        self.marks = row.marks;
        for lane in lanes(row.marks.undefined) {
            self.undefined[lane] = row.undefined[lane];
        }
    }

    pub fn fill(&mut self, value: Value) {
        self.bits.fill(value.bits);
        if value.undefined != 0 {
            self.undefined.fill(value.undefined);
        }
        let all = |is_set: bool| if is_set { Mask::MAX } else { 0 };
        self.marks = Marks { undefined: all(value.undefined != 0), address: all(value.address) };
    }
}

impl Rows {
    /// Forgets all rows, but keeps their memory.
    pub fn reset(&mut self, width: usize) {
        self.width = width;
        self.marks.clear();
    }

    pub fn len(&self) -> usize {
        self.marks.len()
    }

    pub fn reserve(&mut self, rows: usize) {
        if self.marks.len() < rows {
            self.marks.resize(rows, Marks::default());
        }
        if self.bits.len() < rows * self.width {
            self.bits.resize(rows * self.width, 0);
        }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Row<'_> {
        let start = row * self.width;
        let undefined = self.undefined.get(start..).unwrap_or_default();
        Row { bits: &self.bits[start..start + self.width], marks: self.marks[row], undefined }
    }

    /// Writes the active lanes.
    #[inline]
    pub fn write(&mut self, row: usize, output: &Output, active: Mask) {
        let start = row * self.width;
        let bits = &mut self.bits[start..start + self.width];
        if active.trailing_ones() as usize == self.width {
            bits.copy_from_slice(&output.bits[..self.width]);
        } else {
            lanes(active).for_each(|lane| bits[lane] = output.bits[lane]);
        }
        let marks = &mut self.marks[row];
        marks.undefined = marks.undefined & !active | output.marks.undefined & active;
        marks.address = marks.address & !active | output.marks.address & active;
        if output.marks.undefined & active != 0 {
            self.undefined.resize(self.undefined.len().max(start + self.width), 0);
            lanes(active).for_each(|lane| self.undefined[start + lane] = output.undefined[lane]);
        }
    }
}
