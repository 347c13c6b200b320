//! The `requires` of firings, sorted by how the search can work towards them.

use std::sync::Arc;
use std::sync::OnceLock;

use crate::late::Program;
use crate::lists::sorted_set;
use crate::pack::Window;
use crate::slots::{SlotId, Slots};
use crate::{FiringId, KernelId, Late, LateId, LateOp, Problem};

/// The most addresses at which a condition on one address is tried.
const MOST_SCANNED: u64 = 1 << 18;

pub(crate) enum Shape {
    /// One address is at most this.
    AtMost(u64),
    /// Any other condition on one address. The addresses that meet it are listed on first use.
    Single(OnceLock<Arc<[u64]>>),
    /// The addresses take at most so many different values.
    Few(usize),
    /// It can only be checked on a finished layout.
    Joint,
}

/// A condition that some layouts fail.
pub(crate) struct Condition {
    pub firing: FiringId,
    /// Its index in the firing's `requires`.
    pub position: usize,
    pub program: Program,
    pub shape: Shape,
    /// The static variables whose addresses it reads.
    pub slots: Vec<SlotId>,
    /// The kernels whose sizes it reads.
    pub ends: Vec<KernelId>,
}

impl Condition {
    /// `None` if every layout within the limits meets it.
    pub fn new(problem: &Problem, all: &Slots, firing: FiringId, position: usize) -> Option<Self> {
        let root = problem.firings[firing as usize].requires[position];
        let bounded = upper_bound(&problem.late, root);
        let is_address = |id: &LateId| matches!(problem.late[*id as usize], Late::Address(..));
        let is_trivial = match bounded {
            Some((Late::Distinct(ids), most)) => ids.len() as u64 <= most && ids.iter().all(is_address),
            Some((&Late::Address(variable, kernel), last)) => {
                last.saturating_add(problem.variables[variable as usize].size)
                    >= problem.kernels[kernel as usize].limit
            }
            _ => false,
        };
        if is_trivial {
            return None;
        }
        let program = Program::new(&problem.late, root);
        let (mut slots, mut ends) = (Vec::new(), Vec::new());
        for (kernel, variable) in program.inputs() {
            match variable.and_then(|variable| all.find(variable, kernel)) {
                Some(slot) if !all[slot].at_end => slots.push(slot),
                _ => ends.push(kernel),
            }
        }
        let (slots, ends) = (sorted_set(slots), sorted_set(ends));
        let scanned = |slot: SlotId| problem.kernels[all[slot].kernel as usize].limit / all[slot].align;
        let shape = match (&slots[..], bounded) {
            _ if !ends.is_empty() => Shape::Joint,
            (_, Some((Late::Distinct(ids), most))) if ids.iter().all(is_address) => Shape::Few(most as usize),
            ([_], Some((Late::Address(..), last))) => Shape::AtMost(last),
            (&[slot], _) if scanned(slot) <= MOST_SCANNED => Shape::Single(OnceLock::new()),
            _ => Shape::Joint,
        };
        Some(Self { firing, position, program, shape, slots, ends })
    }

    /// Whether packing meets it, by keeping one variable to a window.
    pub fn is_window(&self) -> bool {
        matches!(self.shape, Shape::AtMost(_) | Shape::Single(_))
    }

    /// Takes the addresses that fail it out of the window of its one variable.
    pub fn narrow(&self, window: &mut Window, problem: &Problem, all: &Slots) {
        match &self.shape {
            Shape::AtMost(last) => window.last = window.last.min(*last),
            Shape::Single(listed) => window.keep_only(listed.get_or_init(|| {
                let slot = &all[self.slots[0]];
                let limit = problem.kernels[slot.kernel as usize].limit;
                let addresses = (0..=limit / slot.align).map(|step| step * slot.align);
                addresses.filter(|&address| self.program.holds(|_, _| Some(address))).collect()
            })),
            Shape::Few(_) | Shape::Joint => {}
        }
    }
}

/// Reads `root` as `expression <= constant`.
fn upper_bound(late: &[Late], root: LateId) -> Option<(&Late, u64)> {
    let Late::Binary(op, left, right) = late[root as usize] else { return None };
    let (expression, most) = match (op, &late[left as usize], &late[right as usize]) {
        (LateOp::Le, expression, &Late::Int(n)) | (LateOp::Ge, &Late::Int(n), expression) => (expression, n),
        (LateOp::Lt, expression, &Late::Int(n)) | (LateOp::Gt, &Late::Int(n), expression) => {
            (expression, n.checked_sub(1)?)
        }
        _ => return None,
    };
    Some((expression, most.try_into().ok()?))
}
