//! One copy of a function, and the places in it.

use super::sets::Set;
use lds_model::FunctionId;

/// A function with given arguments. Its number is that of its node in the graph.
#[derive(Default)]
pub(super) struct Context {
    pub function: Option<FunctionId>,
    /// Those past the end are unknown.
    pub arguments: Box<[Set]>,
    /// The context whose call made it.
    pub creator: Option<usize>,
    /// Some code may run it.
    pub is_started: bool,
    /// The value of each slot. Empty if the body is not followed, but taken as in the plain graph.
    pub values: Vec<Set>,
    pub queued: Vec<bool>,
    pub blocks: Vec<bool>,
    pub result: Set,
    /// The calls that use the result.
    pub readers: Vec<Place>,
    /// Unknown code may get the result.
    pub result_escapes: bool,
}

/// A slot in a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub context: usize,
    pub slot: usize,
}
