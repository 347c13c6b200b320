//! The parts of a launch that a search may change.

use super::Pair;
use crate::program::{Class, Input, Part, space};
use crate::run::Launch;
use crate::scalar::mask;

/// No later group is tried, so that a work-item's number in the grid fits 31 bits.
const MAX_GROUP_INDEX: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub enum Knob {
    Argument {
        parameter: usize,
        scalar: usize,
        part: Part,
    },
    GroupIndex,
    /// The group's size in x.
    GroupSize,
}

impl Knob {
    pub fn class(self) -> Class {
        if let Knob::Argument { part, .. } = self { part.class } else { Class::Integer }
    }

    pub fn get(self, launch: &Launch) -> u64 {
        match self {
            Knob::Argument { parameter, scalar, .. } => launch.arguments[parameter][scalar],
            Knob::GroupIndex => launch.group_index[0].into(),
            Knob::GroupSize => launch.group[0].into(),
        }
    }
}

impl Pair<'_> {
    /// The scalars of the parameters that the user left open, and that one of the kernels uses.
    pub(super) fn argument_knobs(&self) -> Vec<Knob> {
        let (before, after) = (&self.before.kernel().parameters, &self.after.kernel().parameters);
        let is_open = |&index: &usize| {
            (before[index].is_used || after[index].is_used || self.reads(&[Input::Arguments]))
                && self.given.iter().all(|(given, _)| *given != index)
        };
        let knobs = (0..before.len()).filter(is_open).flat_map(|parameter| {
            let parts = before[parameter].parts.iter().enumerate();
            parts.map(move |(scalar, &part)| Knob::Argument { parameter, scalar, part })
        });
        let is_fixed = |class| matches!(class, Class::Pointer(space::LDS) | Class::Extent | Class::Offset);
        knobs.filter(|knob| !is_fixed(knob.class())).collect()
    }

    pub(super) fn knobs(&self) -> Vec<Knob> {
        let mut knobs = self.argument_knobs();
        knobs.extend(self.reads_group_index().then_some(Knob::GroupIndex));
        let reads_size = self.reads(&[Input::Dispatch, Input::ImplicitArguments]);
        knobs.extend((reads_size && self.fixed_group().is_none()).then_some(Knob::GroupSize));
        knobs
    }

    pub(super) fn reads(&self, inputs: &[Input]) -> bool {
        self.before.reach.reads(inputs) || self.after.reach.reads(inputs)
    }

    pub(super) fn reads_group_index(&self) -> bool {
        self.reads(&[Input::GroupX, Input::GroupY, Input::GroupZ])
    }

    /// The launch with a knob set, if the kernel allows that.
    pub(super) fn turn(&self, launch: &Launch, knob: Knob, value: u64) -> Option<Launch> {
        let mut launch = launch.clone();
        match knob {
            // A pointer is its own buffer or null.
            Knob::Argument { part: Part { class: Class::Pointer(_), .. }, .. } if value != 0 => return None,
            Knob::Argument { parameter, scalar, part } => {
                launch.arguments[parameter][scalar] = value & mask(part.bits)
            }
            Knob::GroupIndex => {
                self.move_to_group(&mut launch, (value <= MAX_GROUP_INDEX).then_some(value as u32)?)
            }
            Knob::GroupSize => {
                launch.group[0] = u16::try_from(value).ok()?.into();
                self.before.kernel().allows(launch.group).then_some(())?;
            }
        }
        Some(launch)
    }

    /// A later group has another index on each axis whose id is read, and is not the grid's last.
    fn move_to_group(&self, launch: &mut Launch, index: u32) {
        let most = self.before.kernel().max_groups;
        for (input, axis) in [Input::GroupX, Input::GroupY, Input::GroupZ].into_iter().zip(0..) {
            let moves = index > 0 && (axis == 0 || self.reads(&[input]));
            let own = if moves { (index + axis as u32).min(most[axis] - 1) } else { 0 };
            launch.group_index[axis] = own;
            launch.groups[axis] = if moves { launch.groups[axis].max(own + 2).min(most[axis]) } else { 1 };
        }
    }
}
