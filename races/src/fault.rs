//! What a run shows, before it is put into words.

use crate::report::{Cause, Kind};
use crate::variables::Spot;
use lds_verify::observe::{Clash, Site};

/// A work-item at an instruction.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub site: Site,
    /// Its flat number.
    pub item: u32,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub cause: Cause,
    pub spot: Option<Spot>,
    pub detail: Detail,
    /// How many instructions, or pairs of them, have it.
    pub instances: usize,
}

#[derive(Clone, Debug)]
pub enum Detail {
    /// `barrier` is the last one that the group passed.
    Race {
        clash: Clash,
        barrier: Option<Site>,
    },
    Unwritten {
        read: Step,
        user: Step,
    },
    Outside {
        access: Step,
        size: u64,
    },
    /// `absent` is a work-item that does not come, and `instead` the barrier at which it waits.
    Divergent {
        barrier: Step,
        absent: u32,
        instead: Option<Site>,
    },
}

impl Fault {
    pub fn kind(&self) -> Kind {
        self.cause.kind()
    }

    /// The instruction that is at fault.
    pub fn site(&self) -> Site {
        match self.detail {
            Detail::Race { clash, .. } => clash.second.site,
            Detail::Unwritten { read: step, .. }
            | Detail::Outside { access: step, .. }
            | Detail::Divergent { barrier: step, .. } => step.site,
        }
    }

    /// Whether both are a race between the same two instructions, as after the barrier before a loop and the one in it.
    pub fn is_same_race(&self, other: &Fault) -> bool {
        let race = |fault: &Fault| {
            let Detail::Race { clash: Clash { first, second, .. }, .. } = fault.detail else { return None };
            let variable = fault.spot.as_ref()?.variable.clone();
            Some((variable, fault.cause, first.site.min(second.site), first.site.max(second.site)))
        };
        race(self).is_some_and(|it| Some(it) == race(other))
    }

    /// Whether another launch shows the same fault.
    pub fn is_like(&self, other: &Fault) -> bool {
        let name = |fault: &Fault| fault.spot.as_ref().map(|spot| spot.variable.clone());
        let race = |fault: &Fault| match fault.detail {
            Detail::Race { barrier, .. } => Some((fault.cause, barrier)),
            _ => None,
        };
        (self.kind(), name(self), race(self)) == (other.kind(), name(other), race(other))
    }
}
