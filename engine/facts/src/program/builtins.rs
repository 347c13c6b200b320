//! The intrinsics that are terms.

use super::shape::{Base, Kind, Pure};
use lds_model::InstId;
use lds_model::intrinsics::Meaning;
use lds_model::ir::Module;

/// What `call` computes, and of how many of its arguments.
pub(super) fn builtin(module: &Module, call: InstId) -> Option<(Kind, usize)> {
    Some(match module.meaning(call)? {
        Meaning::WorkItemId(axis) => (Kind::WorkItemId(axis), 0),
        Meaning::GroupId(axis) => (Kind::GroupId(axis), 0),
        Meaning::Expect => (Kind::Cast { signed: false }, 1),
        Meaning::Minimum { signed } => (Kind::Pure(Pure::Minimum { signed }), 2),
        Meaning::Maximum { signed } => (Kind::Pure(Pure::Maximum { signed }), 2),
        Meaning::Integer(function) => (Kind::Pure(Pure::Other(function)), function.inputs()),
        Meaning::FirstLane => (Kind::FirstLane, 1),
        Meaning::LanesBelow(first) => (Kind::LanesBelow(first), 2),
        Meaning::WaveSize => (Kind::WaveSize, 0),
        Meaning::HiddenArguments => (Kind::Start(Base::HiddenArguments), 0),
        Meaning::DispatchPacket => (Kind::Start(Base::DispatchPacket), 0),
        _ => return None,
    })
}
