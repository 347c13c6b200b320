//! Proves a map on a subject, by going through every offset that each access can have.

use super::map::Map;
use super::subject::{Extent, Item, MAX_BYTES, Obstacle, Subject, is_plain};
use crate::input::{op_name, raw_bits};
use itertools::Itertools;
use lds_model::InstId;
use lds_model::ir::{Detail, Module};
use rustc_hash::FxHashMap;

/// An access is split into at most so many pieces.
const MAX_PIECES: u32 = 64;
/// A piece is compared with so many earlier ones of its family, the latest first.
const MAX_ANCHORS: usize = 24;
/// The reach of the offset field of an LDS instruction.
const MAX_FOLD: u32 = 65535;

/// The remedy for a map that is at fault itself.
const OTHER_MAP: &str =
    "no change to the kernel helps: the rule's map must send each offset to one of its own in LDS";

/// What a map does to a subject.
#[derive(Clone, Debug)]
pub struct Proof {
    /// In the order of the accesses, and within each by address.
    pub pieces: Vec<Piece>,
    /// By old offset, the new one.
    pub table: Vec<u32>,
    /// For dynamic LDS of unknown size: the map keeps each offset in its aligned block of so many bytes.
    pub block: Option<u32>,
}

/// Bytes of an access that stay adjacent. With `x` for the terms of the access's form, they start at
/// `map(x + anchor) + shift`.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub item: usize,
    /// Where it starts in the access.
    pub at: u32,
    pub bytes: u32,
    pub anchor: u32,
    pub shift: u32,
    /// The largest power of two that divides all its new offsets.
    pub align: u32,
    /// The same for how far it is from where the access was.
    pub kept_align: u32,
}

impl Proof {
    /// The bytes that a variable of this size needs.
    pub fn size(&self, size: u64) -> u64 {
        self.table.iter().take(size as usize).max().map_or(0, |&last| u64::from(last) + 1)
    }
}

/// `folds` says whether pieces may share an anchor.
pub fn prove(module: &Module, subject: &Subject, map: &Map, folds: bool) -> Result<Proof, Obstacle> {
    let table = map.apply(&(0..subject.extent.bytes()).collect_vec());
    check_one_to_one(&table)?;
    let block = check_room(&table, subject.extent)?;
    // By offset, how many bytes from there on stay adjacent.
    let mut runs = vec![1u32; table.len()];
    for offset in (1..table.len()).rev().filter(|&offset| table[offset] == table[offset - 1] + 1) {
        runs[offset - 1] = runs[offset] + 1;
    }
    let mut pieces = Vec::new();
    for items in &subject
        .accesses
        .iter()
        .enumerate()
        .chunk_by(|(_, item)| item.access.inst)
        .into_iter()
        .map(|(_, items)| items.collect_vec())
        .collect_vec()
    {
        let step = items.iter().map(|(_, item)| piece_size(item, &runs)).min().unwrap_or(1);
        for &(index, item) in items {
            let first = pieces.len();
            pieces.extend((0..item.bytes).step_by(step as usize).take(MAX_PIECES as usize + 1).map(|at| {
                let places = item.offsets.iter().map(|&offset| (table[(offset + at) as usize], offset));
                let (bits, moved) = places.fold((MAX_BYTES, MAX_BYTES), |all, (to, from)| {
                    (all.0 | to, all.1 | to.wrapping_sub(from))
                });
                let (bytes, anchor) = (step.min(item.bytes - at), item.form.constant.wrapping_add(at));
                Piece {
                    item: index,
                    at,
                    bytes,
                    anchor,
                    shift: 0,
                    align: 1 << bits.trailing_zeros(),
                    kept_align: 1 << moved.trailing_zeros(),
                }
            }));
            check_pieces(module, item, &pieces[first..], &table, &runs)?;
        }
    }
    let mut proof = Proof { pieces, table, block };
    if folds {
        share_anchors(subject, map, &mut proof);
    }
    Ok(proof)
}

fn check_one_to_one(table: &[u32]) -> Result<(), Obstacle> {
    if let Some((offset, to)) = table.iter().find_position(|&&to| to >= MAX_BYTES) {
        return Err(Obstacle::new(
            format!("it moves offset {offset} to {}, outside any LDS", *to as i32),
            None,
            OTHER_MAP,
        ));
    }
    let mut sources = vec![u32::MAX; table.iter().max().map_or(0, |&last| last as usize + 1)];
    for (&to, offset) in table.iter().zip(0..) {
        match std::mem::replace(&mut sources[to as usize], offset) {
            u32::MAX => {}
            other => {
                return Err(Obstacle::new(
                    format!("offsets {other} and {offset} both go to {to}"),
                    None,
                    OTHER_MAP,
                ));
            }
        }
    }
    Ok(())
}

/// Dynamic LDS cannot grow.
fn check_room(table: &[u32], extent: Extent) -> Result<Option<u32>, Obstacle> {
    let leaving = table.iter().find_position(|&&to| to >= extent.bytes());
    match (extent, leaving) {
        (Extent::Static(_), _) | (Extent::Promised(_), None) => Ok(None),
        (_, Some((offset, to))) => {
            let bytes = extent.bytes();
            Err(Obstacle::new(
                format!("it moves offset {offset} to {to}, and dynamic LDS of {bytes} bytes cannot grow"),
                None,
                "make the variable static, or use a map that only reorders its bytes",
            ))
        }
        (Extent::Open(_), None) => {
            let moved = table.iter().zip(0..).fold(0, |moved, (to, offset)| moved | to ^ offset);
            Ok(Some((moved + 1).next_power_of_two()))
        }
    }
}

/// The size of the pieces that stay whole: all of the access, or a power of two.
fn piece_size(item: &Item, runs: &[u32]) -> u32 {
    let stays_whole = |&step: &u32| {
        let is_whole = |offset: u32| {
            (0..item.bytes)
                .step_by(step as usize)
                .all(|at| runs[(offset + at) as usize] >= step.min(item.bytes - at))
        };
        item.offsets.iter().copied().all(is_whole)
    };
    let halves = (0..item.bytes.next_power_of_two().ilog2()).rev().map(|power| 1 << power);
    [item.bytes].into_iter().chain(halves).find(stays_whole).unwrap_or(1)
}

fn check_pieces(
    module: &Module,
    item: &Item,
    pieces: &[Piece],
    table: &[u32],
    runs: &[u32],
) -> Result<(), Obstacle> {
    let (inst, name) = (item.access.inst, op_name(module, item.access.inst));
    let is_copy = matches!(name, "memcpy" | "memset")
        && module.integer(module.insts[inst].operation.operands[3]) == Some(0);
    let is_free = is_plain(module, inst) || is_copy;
    let can_split = is_copy || is_free && has_raw_type(module, inst);
    if pieces.len() > if can_split { MAX_PIECES as usize } else { 1 } {
        let torn = item.offsets.iter().find(|&&offset| runs[offset as usize] < item.bytes);
        let parted = torn.map_or(String::new(), |&offset| {
            let after = offset + runs[offset as usize];
            format!(
                "offsets {} and {after} go to {} and {}, which tears",
                after - 1,
                table[after as usize - 1],
                table[after as usize]
            )
        });
        let why =
            if can_split { format!("into over {MAX_PIECES} pieces") } else { "that must stay whole".into() };
        let parted = if parted.is_empty() { "it tears".into() } else { parted };
        return Err(Obstacle::new(
            format!("{parted} an access of {} bytes {why}", item.bytes),
            inst,
            "make that access narrower and plain, or use a map that moves larger pieces",
        ));
    }
    let needed = item.access.align.min(item.bytes.next_power_of_two().into()) as u32;
    match item
        .offsets
        .iter()
        .find(|&&offset| !table[offset as usize].wrapping_sub(offset).is_multiple_of(needed))
    {
        Some(&offset) if !is_free && name != "memmove" => {
            let to = table[offset as usize];
            Err(Obstacle::new(
                format!("offset {offset} goes to {to}, and an access there needs an alignment of {needed}"),
                inst,
                "make that access plain, or use a map that moves bytes by multiples of its alignment",
            ))
        }
        _ => Ok(()),
    }
}

/// Lets pieces that are a constant apart under the map share its arithmetic. The back end folds that constant
/// into the instruction, and merges neighbours.
fn share_anchors(subject: &Subject, map: &Map, Proof { pieces, table, block }: &mut Proof) {
    let mut anchors = FxHashMap::<usize, Vec<u32>>::default();
    for piece in pieces.iter_mut().sorted_by_key(|piece| piece.anchor as i32) {
        let item = &subject.accesses[piece.item];
        let shift_from = |&anchor: &u32| {
            let distance = piece.anchor.wrapping_sub(anchor);
            let mut shifts = item.offsets.iter().map(|&offset| {
                let other = (offset + piece.at).wrapping_sub(distance);
                let start = table.get(other as usize).copied().unwrap_or_else(|| map.apply(&[other])[0]);
                table[(offset + piece.at) as usize].wrapping_sub(start)
            });
            // A launch may switch the map off, and the shift must be right then too.
            let first =
                shifts.next().filter(|&shift| shift <= MAX_FOLD && (block.is_none() || shift == distance))?;
            shifts.all(|shift| shift == first).then_some((anchor, first))
        };
        let earlier = anchors.entry(item.family).or_default();
        let found = earlier.iter().rev().take(MAX_ANCHORS).chain([&0]).find_map(shift_from);
        (piece.anchor, piece.shift) = found.unwrap_or((piece.anchor, 0));
        if !earlier.contains(&piece.anchor) {
            earlier.push(piece.anchor);
        }
    }
}

/// Whether the value of a load or a store is nothing but its bytes, and so can be taken apart.
fn has_raw_type(module: &Module, inst: InstId) -> bool {
    matches!(module.insts[inst].operation.detail, Detail::Memory { ty, .. } if raw_bits(&module.types, ty).is_some())
}
