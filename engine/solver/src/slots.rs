//! Numbers each variable in each kernel.

use std::ops::Range;

use crate::lists::{Lists, sorted_set};
use crate::{KernelId, Position, Problem, VariableId};

pub(crate) type SlotId = u32;

/// A variable in one kernel.
pub(crate) struct Slot {
    pub variable: VariableId,
    pub kernel: KernelId,
    pub size: u64,
    pub align: u64,
    pub preferred_align: u64,
    pub at_end: bool,
}

/// Every slot that some firing places, by kernel and then variable.
pub(crate) struct Slots {
    all: Vec<Slot>,
    starts: Vec<SlotId>,
}

impl Slots {
    pub fn new(problem: &Problem) -> Self {
        let placements = || problem.firings.iter().flat_map(|firing| &firing.placements);
        let mut at_end = vec![false; problem.variables.len()];
        for placement in placements().filter(|placement| placement.position == Position::End) {
            at_end[placement.variable as usize] = true;
        }
        let pairs = placements().flat_map(|p| p.kernels.iter().map(|&kernel| (kernel, p.variable)));
        let placed = Lists::new(problem.kernels.len(), pairs);
        let mut slots = Self { all: Vec::new(), starts: vec![0] };
        for kernel in 0..problem.kernels.len() as KernelId {
            slots.all.extend(sorted_set(placed[kernel].iter().copied()).into_iter().map(|variable| {
                let (given, at_end) = (problem.variables[variable as usize], at_end[variable as usize]);
                let align = given.align.max(1);
                let preferred_align = given.preferred_align.max(align);
                Slot { variable, kernel, size: given.size, align, preferred_align, at_end }
            }));
            slots.starts.push(slots.all.len() as SlotId);
        }
        slots
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn of(&self, kernel: KernelId) -> Range<SlotId> {
        self.starts[kernel as usize]..self.starts[kernel as usize + 1]
    }

    pub fn find(&self, variable: VariableId, kernel: KernelId) -> Option<SlotId> {
        let Range { start, end } = self.of(kernel);
        let found = self.all[start as usize..end as usize].binary_search_by_key(&variable, |s| s.variable);
        Some(start + found.ok()? as SlotId)
    }
}

impl std::ops::Index<SlotId> for Slots {
    type Output = Slot;

    fn index(&self, slot: SlotId) -> &Slot {
        &self.all[slot as usize]
    }
}
