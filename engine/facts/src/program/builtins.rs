//! The intrinsics that are terms.

use super::shape::{Base, Kind, Pure};
use lds_model::InstId;
use lds_model::intrinsics::{DISPATCH_PACKET, Meaning};
use lds_model::ir::Module;

/// What `call` computes, and of how many of its arguments.
pub(super) fn builtin(module: &Module, call: InstId) -> Option<(Kind, usize)> {
    let function = &module.functions[module.callee(call)?];
    let (row, pure) = (function.intrinsic()?, |pure, inputs| (Kind::Pure(pure), inputs));
    Some(match (row.meaning, row.name, function.name.as_str()) {
        (Meaning::WorkItemId(axis), ..) => (Kind::WorkItemId(axis), 0),
        (Meaning::GroupId(axis), ..) => (Kind::GroupId(axis), 0),
        (Meaning::Expect, ..) => (Kind::Cast { signed: false }, 1),
        (Meaning::Minimum { signed }, ..) => pure(Pure::Minimum { signed }, 2),
        (Meaning::Maximum { signed }, ..) => pure(Pure::Maximum { signed }, 2),
        // The table gives these no meaning.
        (_, "abs", _) => pure(Pure::Absolute, 1),
        (_, "ctlz", _) => pure(Pure::LeadingZeros, 1),
        (_, "cttz", _) => pure(Pure::TrailingZeros, 1),
        (_, "ctpop", _) => pure(Pure::Ones, 1),
        (_, "fshl", _) => pure(Pure::Funnel { left: true }, 3),
        (_, "fshr", _) => pure(Pure::Funnel { left: false }, 3),
        (_, "usub.sat", _) => pure(Pure::SaturatingSub, 2),
        (_, "amdgcn.readfirstlane", _) => (Kind::FirstLane, 1),
        (_, "amdgcn.wavefrontsize", _) => (Kind::WaveSize, 0),
        (_, "amdgcn.implicitarg.ptr", _) => (Kind::Start(Base::HiddenArguments), 0),
        (.., DISPATCH_PACKET) => (Kind::Start(Base::DispatchPacket), 0),
        (.., "llvm.amdgcn.mbcnt.lo") => (Kind::LanesBelow(0), 2),
        (.., "llvm.amdgcn.mbcnt.hi") => (Kind::LanesBelow(32), 2),
        (.., name) if name.starts_with("llvm.bitreverse.") => pure(Pure::Reversed, 1),
        _ => return None,
    })
}
