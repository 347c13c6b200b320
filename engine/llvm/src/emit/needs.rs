//! Records what new code does that a function's attributes may deny.

use super::Emitter;
use crate::raw::{FUNCTION, Kind, Opcode, Ty, Val, attribute_kind};
use lds_model::intrinsics::{Intrinsic, Meaning};
use lds_model::types::space;

/// The implicit inputs, as in `"amdgpu-no-..."`.
#[rustfmt::skip]
const INPUTS: [&str; 20] = [
    "lds-kernel-id", "workitem-id-x", "workitem-id-y", "workitem-id-z",
    "workgroup-id-x", "workgroup-id-y", "workgroup-id-z", "cluster-id-x", "cluster-id-y", "cluster-id-z",
    "dispatch-ptr", "dispatch-id", "flat-scratch-init", "queue-ptr", "implicitarg-ptr",
    "hostcall-ptr", "heap-ptr", "multigrid-sync-arg", "default-queue", "completion-action",
];

/// Parameter attributes that a new access, or a new copy of the pointer, can make untrue.
pub const PARAMETER_PROMISES: [&str; 5] = ["readnone", "readonly", "writeonly", "captures", "initializes"];

/// A set of things that a function now does. The low bits are the implicit inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs(u32);

impl std::ops::BitOr for Needs {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Needs {
    const INPUTS: Self = Self((1 << INPUTS.len()) - 1);
    pub const READS: Self = Self(1 << 20);
    pub const WRITES: Self = Self(1 << 21);
    /// The reads and writes may go through arguments.
    pub const ARGUMENTS: Self = Self(1 << 22);
    pub const ANY_MEMORY: Self = Self(1 << 23);
    pub const SYNC: Self = Self(1 << 24);
    pub const CONVERGENT: Self = Self(1 << 25);
    pub const MAY_NOT_RETURN: Self = Self(1 << 26);
    /// A parameter has lost a promise, which callers may have passed on to theirs.
    pub const PARAMETERS: Self = Self(1 << 27);
    /// Nothing more than that it cannot be speculated.
    const GUARDED: Self = Self(1 << 28);

    pub fn input(name: &str) -> Self {
        Self(INPUTS.iter().position(|&input| input == name).map_or(0, |bit| 1 << bit))
    }

    pub fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    pub fn only_inputs(self) -> Self {
        Self(self.0 & Self::INPUTS.0)
    }

    pub fn input_names(self) -> impl Iterator<Item = &'static str> {
        INPUTS.into_iter().zip(0..).filter(move |&(_, bit)| self.has(Self(1 << bit))).map(|(name, _)| name)
    }

    /// The apertures of flat addresses, and the trap handler's queue, come by one of these.
    fn queue() -> Self {
        Self::input("queue-ptr") | Self::input("implicitarg-ptr")
    }

    fn of_intrinsic(name: &str) -> Self {
        let inputs = Intrinsic::named(name).into_iter().flat_map(|intrinsic| intrinsic.inputs);
        inputs.fold(Self(0), |all, name| all | Self::input(name))
    }
}

/// Whether an intrinsic without arguments only gives one of the kernel's implicit inputs.
pub fn reads_input(name: &str) -> bool {
    Intrinsic::named(name)
        .is_some_and(|intrinsic| intrinsic.is_uniform || matches!(intrinsic.meaning, Meaning::WorkItemId(_)))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

impl Emitter<'_> {
    pub(super) fn note(&mut self, function: Val, needs: Needs) {
        let known = self.needs.entry(function).or_default();
        *known = *known | needs;
    }

    pub(super) fn note_access(&mut self, function: Val, pointer: Val, access: Access) {
        let (needs, broken) = match access {
            Access::Read => (Needs::READS, ["readnone", "writeonly", "initializes"].as_slice()),
            Access::Write => (Needs::WRITES, ["readnone", "readonly"].as_slice()),
        };
        let through_argument = self.break_promises(function, pointer, broken);
        self.note(
            function,
            match (through_argument, pointer.ty().space()) {
                (true, _) => needs | Needs::ARGUMENTS,
                (false, space::CONSTANT) => Needs::GUARDED,
                (false, _) => needs,
            },
        );
    }

    /// The value, if it is a pointer, is copied where it cannot be followed.
    pub(super) fn note_capture(&mut self, function: Val, value: Val) {
        if value.ty().is_pointer() && self.break_promises(function, value, &PARAMETER_PROMISES) {
            self.note(function, Needs::READS | Needs::WRITES | Needs::ARGUMENTS);
        }
    }

    /// Code that was there already now uses `value`, and may do anything with it.
    pub(super) fn note_redirection(&mut self, function: Val, value: Val) {
        if value.ty().is_pointer() {
            self.note(function, Needs::READS | Needs::WRITES);
            self.note_capture(function, value);
        }
    }

    pub(super) fn note_cast(&mut self, function: Val, value: Val, to: Ty) {
        if !to.is_pointer() {
            return self.note_capture(function, value);
        }
        let from =
            Some(value.ty()).filter(|from| from.is_pointer() && to.space() == space::FLAT).map(Ty::space);
        if from == Some(space::PRIVATE) {
            self.note(function, Needs::input("flat-scratch-init"));
        }
        if matches!(from, Some(space::LDS | space::PRIVATE)) && !has_aperture_registers(function) {
            self.note(function, Needs::queue());
        }
    }

    pub(super) fn note_intrinsic(&mut self, function: Val, intrinsic: Val, arguments: &[Val]) {
        let attribute = |name| intrinsic.attribute(FUNCTION, attribute_kind(name));
        let is_pure = attribute("memory").is_some_and(|memory| memory.number() == 0);
        let conditions = [
            (!is_pure, Needs::ANY_MEMORY),
            (attribute("nosync").is_none(), Needs::SYNC),
            (attribute("convergent").is_some(), Needs::CONVERGENT),
            (attribute("willreturn").is_none(), Needs::MAY_NOT_RETURN),
            (attribute("speculatable").is_none(), Needs::GUARDED),
            (
                Intrinsic::named(&intrinsic.name()).is_some_and(|it| it.meaning == Meaning::Call),
                Needs::INPUTS,
            ),
        ];
        let needs = conditions.into_iter().filter(|&(holds, _)| holds).map(|(_, needs)| needs);
        self.note(function, needs.fold(Needs::of_intrinsic(&intrinsic.name()), |all, needs| all | needs));
        arguments.iter().for_each(|&argument| self.note_capture(function, argument));
    }

    /// Takes attributes from the parameters that `pointer` may come from, and says whether there are any.
    fn break_promises(&mut self, function: Val, pointer: Val, promises: &[&str]) -> bool {
        let is_derived =
            |value: &Val| value.is(Opcode::LLVMGetElementPtr) || value.is(Opcode::LLVMAddrSpaceCast);
        // Unreachable code may derive a pointer from itself.
        let chain = std::iter::successors(Some(pointer), |value| is_derived(value).then(|| value.operand(0)));
        let base = chain.take(64).last().unwrap_or(pointer);
        let is_input = base.intrinsic().is_some() && base.argument_count() == 0;
        let is_own = base.is(Opcode::LLVMAlloca) || base.is(Opcode::LLVMIntToPtr) || is_input;
        if base.is_constant() || is_own {
            return false;
        }
        let may_be = |parameter: Val| parameter == base || base.kind() != Kind::LLVMArgumentValueKind;
        for (_, place) in function.parameters().zip(1..).filter(|&(parameter, _)| may_be(parameter)) {
            for kind in promises.iter().map(|name| attribute_kind(name)) {
                if function.attribute(place, kind).is_some() {
                    function.remove_attribute(place, kind);
                    self.note(function, Needs::PARAMETERS);
                }
            }
        }
        true
    }
}

fn has_aperture_registers(function: Val) -> bool {
    function.string_attribute("target-cpu").is_some_and(|cpu| !lds_model::processors::is_before_gfx9(&cpu))
}
