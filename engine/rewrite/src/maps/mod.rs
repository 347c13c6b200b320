//! Maps on byte offsets: what they apply to, their proofs, and the traffic under them.

mod figures;
mod form;
mod map;
mod proof;
mod subject;
mod traffic;

pub use figures::Traffic;
pub use map::{Map, Step};
pub use proof::{Piece, Proof, prove};
pub use subject::{Extent, Item, KEEP_ADDRESS, Member, OWN_ACCESS, Obstacle, Root, Scene, Subject};
pub use traffic::{cycles_of_inst, estimate, traffic_of_access, traffic_under, unchanged};

use crate::input::VariableId;
use lds_dsl::source::Span;
use lds_facts::Object;
use std::rc::Rc;

/// What a `layout` statement asks for.
pub struct Request {
    /// `None` for a variable that a firing of the same pass makes.
    pub object: Option<Object>,
    pub map: Map,
    pub span: Span,
}

/// A proven layout.
#[derive(Clone, Debug)]
pub struct Layout {
    pub subject: Rc<Subject>,
    pub map: Map,
    /// The variables that grow, each with its new size.
    pub grown: Vec<(VariableId, u64)>,
    /// Before and after.
    pub cycles: [u64; 2],
    /// What it adds in LDS instructions, and in arithmetic.
    pub accesses: i64,
    pub arithmetic: i64,
    /// The accesses that it splits.
    pub split: usize,
}

impl Layout {
    /// The instructions that it adds to a work-group's waves.
    pub fn instructions(&self) -> i64 {
        self.accesses.saturating_add(self.arithmetic)
    }

    pub fn saved_cycles(&self) -> i64 {
        difference(self.cycles[0], self.cycles[1])
    }
}

/// `a - b`, within what a price can be.
pub fn difference(a: u64, b: u64) -> i64 {
    (i128::from(a) - i128::from(b)).clamp(i32::MIN.into(), i32::MAX.into()) as i64
}
