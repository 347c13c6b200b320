//! The search for one part: a construction, then local and exact improvement.

mod align;
mod arrange;
mod exact;
mod extras;
mod gather;
mod proof;
mod shrink;
mod skyline;
mod tidy;
mod ties;

use crate::bound::{self, Floor};
use crate::choice::Chooser;
use crate::cost::{Cost, Extent, Objective};
use crate::index::Index;
use crate::pack::align_up;
use crate::parts::Part;
use crate::repair::{Block, Growth};
use crate::state::{Hold, Mark, State};
use crate::{FiringId, Frame, Group, KernelId, TieBreaks};

/// So many parts of equal size each get all the base steps of a phase.
const FULL_SHARES: u64 = 16;
/// No part gets less than the base steps divided by this.
const SMALLEST_SHARE: u64 = 8;

/// What the search says of a part, whose answer it leaves in the state.
pub(crate) struct Outcome {
    pub group: Group,
    /// By kernel of the part.
    pub frames: Vec<Frame>,
}

/// Solves a part in which nothing is chosen yet.
pub(crate) fn solve<'p>(
    state: &mut State<'p>,
    chooser: &mut Chooser<'p>,
    part: &Part,
    effort: u32,
    tie_breaks: &TieBreaks,
) -> Outcome {
    let objective = state.index.objective;
    let has_spare = part.firings.iter().any(|&firing| chooser.role(firing).spare);
    chooser.allows_spare = false;
    let mut search = Search::new(state, chooser, part, effort);
    search.run();
    let baselines: Vec<u64> =
        part.kernels.iter().map(|&kernel| search.state.extent(kernel).needed()).collect();
    let are_ceilings_sure = !has_spare || search.is_proven();
    if has_spare {
        search.add_spare();
    }
    let proven = are_ceilings_sure && search.is_proven();
    let bound = match (proven, are_ceilings_sure) {
        (true, _) => search.state.cost,
        (false, true) => search.bound,
        // The exact search may have ruled out answers that the true ceilings allow.
        (false, false) => search.first_bound,
    };
    let index = search.index;
    let mut slots = part.kernels.iter().flat_map(|&kernel| index.slots.of(kernel));
    let may_pad =
        slots.any(|slot| index.problem.variables[index.slots[slot].variable as usize].is_worth_padding);
    let padded = objective.without_last_bytes().filter(|_| may_pad);
    search.tidy(padded);
    part.kernels.iter().for_each(|&kernel| search.arrange(kernel, padded.unwrap_or(objective), tie_breaks));
    let sizes = search.floors.iter().map(|floor| floor.extent.size).zip(baselines);
    let frame = |(&kernel, (floor, baseline))| Frame { floor, baseline, ..search.state.frame(kernel) };
    let frames = part.kernels.iter().zip(sizes).map(frame).collect();
    let [cost, bound] = [search.state.cost, bound].map(|cost| objective.values(&cost));
    Outcome { group: Group { kernels: part.kernels.clone(), cost, bound, proven }, frames }
}

struct Search<'s, 'p> {
    index: &'p Index<'p>,
    objective: Objective<'p>,
    state: &'s mut State<'p>,
    chooser: &'s mut Chooser<'p>,
    part: &'s Part,
    effort: u64,
    /// The number of slots in the part.
    size: u64,
    floors: Vec<Floor>,
    /// No valid answer costs less.
    bound: Cost,
    /// The bound before any exact search.
    first_bound: Cost,
    /// The bound with each kernel's best known packing for its floor: where local search may stop.
    target: Cost,
}

/// An answer for a part, apart from the state.
struct Snapshot {
    cost: Cost,
    chosen: Vec<FiringId>,
    addresses: Vec<u64>,
}

impl<'s, 'p> Search<'s, 'p> {
    fn new(state: &'s mut State<'p>, chooser: &'s mut Chooser<'p>, part: &'s Part, effort: u32) -> Self {
        let index = state.index;
        Self {
            index,
            objective: index.objective,
            state,
            chooser,
            part,
            effort: effort.into(),
            size: part.kernels.iter().map(|&kernel| index.slots.of(kernel).len() as u64).sum(),
            floors: Vec::new(),
            bound: Cost::default(),
            first_bound: Cost::default(),
            target: Cost::default(),
        }
    }

    fn run(&mut self) {
        self.state.enter(self.part);
        self.find_bounds();
        self.construct();
        self.mend();
        self.choose_extras();
        self.add_ties();
        self.shrink();
        self.take_free_savings();
        self.prove();
    }

    /// Holds every kernel to the tier that it has now, and searches again with the spare firings.
    fn add_spare(&mut self) {
        let baseline = self.snapshot();
        for &kernel in self.part.kernels.iter().filter(|_| baseline.cost.broken == 0) {
            let given = self.index.kernel(kernel);
            let tier = given.tier(self.state.extent(kernel).needed());
            self.state.ceilings[kernel as usize] = tier.up_to.min(given.limit);
        }
        self.clear();
        self.chooser.allows_spare = true;
        self.run();
        if self.objective.compare(&baseline.cost, &self.state.cost).is_le() {
            self.restore(&baseline);
        }
    }

    fn find_bounds(&mut self) {
        self.floors = bound::floors(self.state, self.chooser, self.part);
        self.bound = bound::least_firing_cost(self.index, self.chooser, self.part);
        self.target = self.bound;
        for (&kernel, floor) in self.part.kernels.iter().zip(&self.floors) {
            self.state.floors[kernel as usize] = floor.top;
            self.bound += self.state.kernel_cost(kernel, &floor.extent);
            self.target += self.state.kernel_cost(kernel, &reached(floor));
        }
        self.first_bound = self.bound;
    }

    /// The loosest choice, starting from each kernel's own best packing.
    fn construct(&mut self) {
        self.chooser.start(self.state, self.part);
        for (&kernel, floor) in self.part.kernels.iter().zip(&self.floors) {
            floor.layout.iter().for_each(|&(slot, address)| self.state.put(slot, address, Hold::Fluid));
            self.state.measure(kernel);
        }
        self.state.repair(Growth::Least);
        self.tighten_all();
    }

    fn is_proven(&self) -> bool {
        self.state.cost.is_valid() && self.objective.compare(&self.state.cost, &self.bound).is_le()
    }

    /// Whether local search has nothing left to win on `levels`.
    fn is_at_target(&self, levels: Objective) -> bool {
        levels.compare(&self.state.cost, &self.target).is_le()
    }

    /// Whether a kernel costs more on `levels` than its own best packing would.
    fn is_swollen(&self, kernel: KernelId, levels: Objective) -> bool {
        let floor = &self.floors[self.part.kernels.partition_point(|&other| other < kernel)];
        let [now, least] =
            [self.state.extent(kernel), &reached(floor)].map(|e| self.state.kernel_cost(kernel, e));
        levels.compare(&now, &least).is_gt()
    }

    /// The step count at which a phase ends that gets `base` steps and `per_slot` more for each slot.
    /// The parts of a large problem divide the base among them, down to a fraction each.
    fn deadline(&self, base: u64, per_slot: u64) -> u64 {
        let share = base * FULL_SHARES * self.size / self.index.slots.count().max(1) as u64;
        let steps = share.clamp(base / SMALLEST_SHARE, base) + per_slot * self.size;
        self.state.steps.saturating_add(self.effort.saturating_mul(steps))
    }

    /// The step count at which a greedy pass is cut short, at any effort. Only huge frames reach it.
    fn cutoff(&self) -> u64 {
        self.state.steps + 2_000_000 + 2000 * self.size
    }

    /// Keeps what happened since `start` if it worked and lowered the cost.
    fn keep_if_better(&mut self, start: Mark, worked: bool) -> bool {
        self.keep_if(start, worked && self.objective.compare(&self.state.cost, &start.cost).is_lt())
    }

    fn keep_if_no_worse(&mut self, start: Mark, worked: bool) -> bool {
        self.keep_if(start, worked && self.objective.compare(&self.state.cost, &start.cost).is_le())
    }

    fn keep_if(&mut self, start: Mark, keep: bool) -> bool {
        if !keep {
            self.state.undo(start);
        }
        keep
    }

    /// Switches to `firings` if the answer is then better.
    fn try_switch(&mut self, firings: &[FiringId], growth: Growth<'p>) -> bool {
        let start = self.state.mark();
        self.chooser.switch(self.state, firings);
        let worked = self.state.repair(growth);
        self.keep_if_better(start, worked)
    }

    fn slots(&self) -> impl Iterator<Item = u32> + use<'s, 'p> {
        let index = self.index;
        self.part.kernels.iter().flat_map(move |&kernel| index.slots.of(kernel))
    }

    /// The blocks of the static slots that chosen firings place.
    fn blocks(&mut self) -> Vec<Block> {
        self.state.forget_blocks();
        let mut blocks = Vec::new();
        for slot in self.slots() {
            if self.state.is_live(slot) && !self.index.slots[slot].at_end {
                blocks.extend(self.state.block(slot, usize::MAX));
            }
        }
        blocks
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot {
            cost: self.state.cost,
            chosen: self
                .part
                .firings
                .iter()
                .copied()
                .filter(|&firing| self.state.is_chosen(firing))
                .collect(),
            addresses: self.slots().map(|slot| self.state.spot(slot).address).collect(),
        }
    }

    /// Drops every firing of the part.
    fn clear(&mut self) {
        for &firing in &self.part.firings {
            if self.state.is_chosen(firing) {
                self.state.toggle(firing);
            }
        }
        self.slots().for_each(|slot| self.state.set_hold(slot, Hold::Absent));
        self.part.kernels.iter().for_each(|&kernel| self.state.measure(kernel));
        self.state.repair(Growth::Least);
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        self.clear();
        let addresses = self.slots().zip(snapshot.addresses.iter().copied());
        self.state.adopt(&self.part.kernels, &snapshot.chosen, addresses);
    }
}

/// The extent of a floor's best known packing.
fn reached(floor: &Floor) -> Extent {
    Extent { top: floor.top, size: align_up(floor.top, floor.extent.end_align.unwrap_or(1)), ..floor.extent }
}
