//! The list of an object's accesses.

use super::effect::Touch;
use crate::objects::Object;
use lds_model::ir::{Module, Value};
use lds_model::{FunctionId, InstId};

/// What is done with an object's address.
#[derive(Clone, Debug, Default)]
pub struct Accesses {
    /// Sorted by instruction and operand.
    pub list: Vec<Access>,
    /// The first instruction at which the address goes where it is not followed.
    pub escape: Option<InstId>,
    /// The functions in which the address escapes other than into a comparison. Sorted.
    pub leaves: Vec<FunctionId>,
}

impl Accesses {
    /// Where the list has the operand of `access`.
    pub(crate) fn position(&self, access: &Access) -> Option<usize> {
        self.list.binary_search_by_key(&(access.inst, access.operand), |it| (it.inst, it.operand)).ok()
    }
}

/// A proof of what touches an object.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Traced {
    /// Sorted by instruction and operand. Without an escape, nothing else touches the object. No access has
    /// an `address`, and `offset_align` holds for the offset in whichever object it touches.
    pub list: Vec<Access>,
    /// The first instruction at which the address goes where it is not followed, or at which the object may
    /// be touched by way of some other address.
    pub escape: Option<InstId>,
    /// The other objects that the accesses which are not exclusive can touch. Sorted.
    pub partners: Vec<Object>,
}

/// One pointer operand through which memory is touched.
#[derive(Clone, Debug)]
pub struct Access {
    pub inst: InstId,
    pub operand: u32,
    pub size: Option<u64>,
    /// The alignment that the instruction claims.
    pub align: u64,
    pub reads: bool,
    pub writes: bool,
    /// It goes on after the instruction, as a copy between device memory and LDS does.
    pub dma: bool,
    /// The pointer can point into no other object.
    pub exclusive: bool,
    /// The largest power of two, up to 2^32, known to divide the offset from the object's start. Outside
    /// [`Facts::traced`] it is 1 unless the access is exclusive.
    pub offset_align: u64,
    /// Always `None` in [`Facts::bare_accesses`] and [`Facts::traced`].
    pub address: Option<Address>,
}

impl Access {
    pub(crate) fn new(inst: InstId, operand: u32, touch: Touch, exclusive: bool, offset_align: u64) -> Self {
        let Touch { size, align, reads, writes, dma } = touch;
        Self { inst, operand, size, align, reads, writes, dma, exclusive, offset_align, address: None }
    }

    /// The operand's value.
    pub fn pointer(&self, module: &Module) -> Value {
        module.insts[self.inst].operation.operands[self.operand as usize]
    }
}

/// An offset from an object's start: `offset` plus each index times its stride, with no wrapping.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Address {
    pub offset: i64,
    pub indices: Vec<Index>,
}

/// A variable part of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Index {
    /// An integer that dominates the access.
    pub value: Value,
    /// Whether `value` is extended with its sign or with zeros. One of more than 32 bits is truncated.
    pub signed: bool,
    pub stride: i64,
    pub min: i64,
    pub max: i64,
    /// It may depend on the work-item's id.
    pub divergent: bool,
}
