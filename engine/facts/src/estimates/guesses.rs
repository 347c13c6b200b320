//! Values for what is not known: addresses, arguments and the contents of memory.

use super::likely::Likely;
use crate::program::memory::{Field, field, tabled};
use crate::program::{Base, Kind, Program};
use crate::{Facts, Object};
use lds_model::types::space;

/// Unknown arguments are given so many sets of values, until all the code that matters has run.
pub(super) const TRIALS: u32 = 5;
/// Data that is not taken apart is taken to be an index or a count below this.
const SMALL: u64 = 256;
/// The size of dynamic LDS, if the launch does not say.
const ALL_LDS: u64 = 1 << 16;
/// A pointer's high half is 1 more than the term that starts its object. Its low half is the offset plus this.
const BIAS: u32 = 1 << 31;

pub(super) struct Guesses<'f, 'm> {
    facts: &'f Facts<'m>,
    program: &'f Program,
    pub likely: &'f Likely,
    trial: u32,
}

/// Mixes two numbers into one that looks random.
pub(super) fn scramble(a: u64, b: u64) -> u64 {
    let mix = |x: u64| (x ^ x >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = mix(mix(mix(a.wrapping_add(1)) ^ b));
    mixed ^ mixed >> 32
}

/// The pointer that the term `start` gives.
pub(super) fn start(start: usize) -> u64 {
    (start as u64 + 1) << 32 | u64::from(BIAS)
}

/// `pointer`, moved by `bytes` inside its object.
pub(super) fn moved(pointer: u64, bytes: u64) -> u64 {
    pointer >> 32 << 32 | u64::from(pointer.wrapping_add(bytes) as u32)
}

/// The offset of `pointer`, which wrong guesses may have put outside its object.
pub(super) fn offset(pointer: u64) -> i64 {
    ((pointer as u32 ^ BIAS) as i32).into()
}

impl<'f, 'm> Guesses<'f, 'm> {
    pub fn new(facts: &'f Facts<'m>, program: &'f Program, likely: &'f Likely, trial: u32) -> Self {
        Self { facts, program, likely, trial }
    }

    fn locate(&self, pointer: u64) -> Option<(Base, u32)> {
        match self.program.exprs.get(((pointer >> 32) as usize).checked_sub(1)?)?.kind {
            Kind::Start(base) => Some((base, pointer as u32 ^ BIAS)),
            _ => None,
        }
    }

    /// The object in LDS that `pointer` points into, and its size.
    pub fn lds_object(&self, pointer: u64) -> Option<(Object, u64)> {
        let (Base::Object(object), _) = self.locate(pointer)? else { return None };
        let size = || self.facts.size_of(object).or(self.likely.dynamic_bytes).unwrap_or(ALL_LDS);
        (self.facts.space_of(object) == space::LDS).then(|| (object, size()))
    }

    /// Equal large sizes come first, then rising and falling ones for ranges, and then flags.
    pub fn argument(&self, index: u32) -> u64 {
        let guess = match self.trial {
            0 => 1024,
            1 => 64 * (u64::from(index) + 1),
            2 => 1,
            3 => 64 * u64::from(64 - index % 64),
            _ => 0,
        };
        self.likely.argument(index).map_or(guess, |given| given as u64)
    }

    /// What a load of `bits` bits finds at `pointer`. Packed data has all its bits set at random.
    pub fn load(&self, pointer: u64, bits: u32, is_packed: bool) -> u64 {
        let (module, likely) = (self.facts.module, self.likely);
        let known =
            self.locate(pointer).and_then(|(base, offset)| match field(module, base, offset.into(), bits) {
                Some(Field::Groups) => Some(1),
                Some(Field::GridSize(axis)) => Some(likely.shape[axis].into()),
                Some(Field::DynamicBytes) => Some(likely.dynamic_bytes.unwrap_or(ALL_LDS)),
                Some(field) => Some(field.of_shape(likely.shape).unwrap_or(0)),
                None => match base {
                    // A struct that is passed by reference holds arguments.
                    Base::Object(object @ Object::Argument(..))
                        if self.facts.space_of(object) == space::CONSTANT =>
                    {
                        Some(self.argument(u32::from(u16::MAX) + 1 + offset / 4))
                    }
                    _ => tabled(module, base, offset.into(), bits),
                },
            });
        known.unwrap_or_else(|| self.data(pointer, is_packed))
    }

    /// Some data, which is the same for the same `key`.
    pub fn data(&self, key: u64, is_packed: bool) -> u64 {
        let random = scramble(key, self.trial.into());
        if is_packed { random } else { random % SMALL }
    }
}
