//! The best layout for one choice of firings, by branch and bound.
//!
//! Blocks are placed by rising address, each as low as those before it allow. Costs never fall as frames
//! grow, so some best layout has this form.

use std::cmp::Reverse;
use std::sync::Arc;

use super::Search;
use super::proof::Proof;
use crate::KernelId;
use crate::bound::Floor;
use crate::cost::{Cost, Extent};
use crate::pack::{Item, Span, align_up};
use crate::slots::SlotId;
use crate::state::State;

struct Piece {
    item: Item,
    /// Each slot, after the position of its kernel in the part.
    slots: Vec<(usize, SlotId)>,
    address: Option<u64>,
}

/// A kernel as it fills.
#[derive(Default)]
struct Column {
    start: u64,
    placed: Vec<Span>,
    has_shares: bool,
    /// The least extent that it can have.
    floor: Extent,
    /// The first of the columns whose ends are tied to its end.
    leader: usize,
}

impl Column {
    fn height(&self) -> u64 {
        if self.has_shares {
            return self.placed.iter().map(|span| span.end).max().unwrap_or(self.start);
        }
        self.placed.last().map_or(self.start, |span| span.end)
    }

    /// The lowest address for `slot` above all that it may not overlap.
    fn height_for(&self, slot: SlotId, state: &State) -> u64 {
        if !self.has_shares {
            return self.height();
        }
        let in_way = self.placed.iter().filter(|span| !state.may_overlap(slot, span.slot));
        in_way.map(|span| span.end).max().unwrap_or(self.start)
    }
}

pub(super) struct Skyline {
    pieces: Vec<Piece>,
    columns: Vec<Column>,
    firing_cost: Cost,
    /// For each level of the recursion, the unplaced pieces with their lowest addresses.
    choices: Vec<(u64, usize)>,
    /// By column: where its unplaced pieces can start, their bytes, and the least top.
    outlook: Vec<[u64; 3]>,
}

impl Skyline {
    pub fn new(search: &mut Search) -> Self {
        search.state.steps += 20 * search.size;
        let (pieces, columns) = (pieces(search), columns(search));
        Self { pieces, columns, firing_cost: search.firing_cost(), choices: Vec::new(), outlook: Vec::new() }
    }

    /// Offers the layouts that beat the best answer. False if the steps ran out.
    pub fn search(mut self, search: &mut Search, proof: &mut Proof) -> bool {
        self.extend(None, search, proof)
    }

    /// `last` is the address and position of the piece that was placed last.
    fn extend(&mut self, last: Option<(u64, usize)>, search: &mut Search, proof: &mut Proof) -> bool {
        search.state.steps += search.size + 20 * self.columns.len() as u64;
        if search.state.steps >= proof.deadline {
            return false;
        }
        let first = self.choices.len();
        let cost = self.list_choices(search.state).map(|()| self.least_cost(first, last, search));
        let mut is_complete = true;
        match cost.filter(|cost| search.beats(cost, proof)) {
            Some(cost) if self.choices.len() == first => self.offer(cost, search, proof),
            Some(_) => is_complete = self.try_choices(first, last, search, proof),
            None => {}
        }
        self.choices.truncate(first);
        is_complete
    }

    /// Appends each unplaced piece with its lowest address; `None` if one has no address left.
    fn list_choices(&mut self, state: &State) -> Option<()> {
        for (position, piece) in self.pieces.iter().enumerate().filter(|(_, piece)| piece.address.is_none()) {
            let heights =
                piece.slots.iter().map(|&(column, slot)| self.columns[column].height_for(slot, state));
            self.choices.push((piece.item.next(heights.max()?)?, position));
        }
        Some(())
    }

    fn try_choices(
        &mut self,
        first: usize,
        last: Option<(u64, usize)>,
        search: &mut Search,
        proof: &mut Proof,
    ) -> bool {
        self.choices[first..].sort_unstable();
        let ends =
            self.choices[first..].iter().map(|&(at, piece)| at.saturating_add(self.pieces[piece].item.size));
        // A layout with a gap that a later piece could fill has a counterpart without it.
        let soonest_end = ends.min().unwrap_or(0);
        (first..self.choices.len()).all(|choice| {
            let (address, piece) = self.choices[choice];
            if Some((address, piece)) < last || address >= soonest_end && choice > first {
                return true;
            }
            let Piece { item, slots, .. } = &self.pieces[piece];
            slots.iter().for_each(|&(column, slot)| {
                self.columns[column].placed.push(Span::new(slot, address, item.size))
            });
            self.pieces[piece].address = Some(address);
            let is_complete = self.extend(Some((address, piece)), search, proof);
            self.pieces[piece].address = None;
            self.pieces[piece].slots.iter().for_each(|&(column, _)| _ = self.columns[column].placed.pop());
            is_complete
        })
    }

    /// No completion costs less. With all pieces placed it is the cost.
    fn least_cost(&mut self, first: usize, last: Option<(u64, usize)>, search: &Search) -> Cost {
        self.outlook.clear();
        self.outlook
            .extend(self.columns.iter().map(|column| [u64::MAX, 0, column.height().max(column.floor.top)]));
        for &(address, piece) in &self.choices[first..] {
            let (address, piece) = (address.max(last.map_or(0, |last| last.0)), &self.pieces[piece]);
            for &(column, _) in &piece.slots {
                let [start, bytes, top] = &mut self.outlook[column];
                *start = address.min(*start);
                *bytes = bytes.saturating_add(piece.item.size);
                *top = address.saturating_add(piece.item.size).max(*top);
            }
        }
        for (position, column) in self.columns.iter().enumerate() {
            let [start, bytes, top] = self.outlook[position];
            let stacked = if bytes == 0 || column.has_shares { 0 } else { start.saturating_add(bytes) };
            self.outlook[column.leader][2] = self.outlook[column.leader][2].max(top).max(stacked);
        }
        let mut cost = self.firing_cost;
        for (column, &kernel) in self.columns.iter().zip(&search.part.kernels) {
            let size = align_up(self.outlook[column.leader][2], column.floor.end_align.unwrap_or(1));
            cost += search.state.kernel_cost(kernel, &Extent { size, ..column.floor });
        }
        cost
    }

    /// Tries a finished layout in the state, which checks the conditions that the search leaves out.
    fn offer(&self, cost: Cost, search: &mut Search, proof: &mut Proof) {
        let start = search.state.mark();
        let addresses =
            self.columns.iter().flat_map(|column| &column.placed).map(|span| (span.slot, span.start));
        let slots = search.slots();
        search.state.pending.extend(slots);
        search.state.adopt(&search.part.kernels, &[], addresses);
        if search.beats(&search.state.cost, proof) {
            proof.best = search.snapshot();
        }
        if search.beats(&cost, proof)
            && proof.doubt.is_none_or(|old| search.objective.compare(&cost, &old).is_lt())
        {
            proof.doubt = Some(cost);
        }
        search.state.undo(start);
    }
}

/// The blocks of the chosen firings, the widest first.
fn pieces(search: &mut Search) -> Vec<Piece> {
    let (index, kernels) = (search.index, &search.part.kernels);
    let column = |slot: SlotId| kernels.partition_point(|&kernel| kernel < index.slots[slot].kernel);
    let mut pieces = Vec::new();
    for block in search.blocks() {
        let mut item = search.state.item(&block.slots);
        let ties = block.slots.iter().flat_map(|&slot| search.state.ties_at(slot));
        ties.filter_map(|tie| index.ties[tie as usize].at)
            .for_each(|at| item.window.keep_only(&Arc::from([at])));
        pieces.push(Piece {
            item,
            slots: block.slots.iter().map(|&slot| (column(slot), slot)).collect(),
            address: None,
        });
    }
    pieces.sort_by_key(|piece| Reverse((piece.slots.len(), piece.item.align, piece.item.size)));
    pieces
}

fn columns(search: &mut Search) -> Vec<Column> {
    let (index, kernels, state) = (search.index, &search.part.kernels, &mut *search.state);
    let column = |(leader, (&kernel, floor)): (usize, (&KernelId, &Floor))| Column {
        start: index.kernel(kernel).occupied,
        has_shares: index.shares_in[kernel].iter().any(|share| state.is_chosen(share.firing)),
        floor: Extent { top: floor.extent.top, reserved: state.extent(kernel).reserved, ..Extent::default() },
        leader,
        placed: Vec::new(),
    };
    let mut columns: Vec<Column> = kernels.iter().zip(&search.floors).enumerate().map(column).collect();
    state.forget_blocks();
    for (leader, &kernel) in kernels.iter().enumerate() {
        let class = state.end_class(kernel);
        let slots = class.iter().flat_map(|&kernel| index.slots.of(kernel));
        let ends = slots.filter(|&slot| index.slots[slot].at_end && state.is_live(slot));
        let end_align = ends.map(|slot| index.slots[slot].align).max();
        for member in class {
            let column = &mut columns[kernels.partition_point(|&other| other < member)];
            (column.leader, column.floor.end_align) = (leader, end_align);
        }
    }
    columns
}
