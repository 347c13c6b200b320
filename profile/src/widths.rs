//! How instruction selection cuts an access into LDS instructions. Measured with `llc` 22.

use lds_model::ir::{Function, Module};
use lds_verify::observe::{Access, AccessKind};

/// The widths that LDS instructions have, in bytes.
const WIDTHS: [u64; 6] = [16, 12, 8, 4, 2, 1];

/// What becomes of an access that is aligned to less than a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misaligned {
    Whole,
    /// It is cut as if it were aligned to a word.
    InWords,
    /// It is cut into pieces of its alignment's size.
    InPieces,
}

/// The part of an access that one instruction makes. Each half of a `ds_read2` or `ds_write2` is one.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub offset: u64,
    pub bytes: u64,
}

impl Misaligned {
    pub fn of(module: &Module, kernel: &Function, cpu: &str) -> Self {
        let features = kernel.attribute("target-features").unwrap_or_default();
        let has = |wanted: &str| features.split(',').any(|feature| feature == wanted);
        let is_allowed =
            has("+unaligned-access-mode") || module.os() == "amdhsa" && !has("-unaligned-access-mode");
        if !is_allowed || lds_model::processors::is_before_gfx9(cpu) {
            Self::InPieces
        } else if (cpu.starts_with("gfx101") || cpu.starts_with("gfx10-1")) && !has("+cumode") {
            Self::InWords
        } else {
            Self::Whole
        }
    }

    /// The widest instruction for an address with this alignment.
    fn widest(self, align: u64) -> u64 {
        match self {
            _ if align >= 4 => align,
            Self::Whole => WIDTHS[0],
            Self::InWords => 4,
            Self::InPieces => align,
        }
    }
}

/// Gives `issue` each instruction of an access to LDS.
pub fn cut(access: &Access, misaligned: Misaligned, mut issue: impl FnMut(Piece)) {
    let (size, align) = (access.size, u64::from(access.align));
    let is_plain = matches!(access.kind, AccessKind::Load | AccessKind::Store) && access.ordering.is_none();
    let is_whole = !is_plain || access.is_flat && misaligned == Misaligned::Whole;
    let mut select = |Piece { mut offset, bytes }: Piece| {
        let (end, align) = (offset + bytes, 1 << (align | offset).trailing_zeros());
        let widest = if is_whole { WIDTHS[0] } else { misaligned.widest(align) };
        while let Some(bytes) = WIDTHS.into_iter().find(|&bytes| bytes <= widest.min(end - offset)) {
            issue(Piece { offset, bytes });
            offset += bytes;
        }
    };
    if access.is_copy || access.is_fill {
        // At an alignment of 4, a part goes in pairs of words. A pair that two parts read or fill is issued once.
        let shares_pairs = (access.kind == AccessKind::Load || access.is_fill)
            && align == 4
            && size.is_multiple_of(8)
            && !is_whole;
        return parts_of_block(size, misaligned == Misaligned::Whole && !shares_pairs).for_each(select);
    }
    // A load of 3 or 6 bytes takes the rest of its aligned word or pair.
    let is_widened = access.kind == AccessKind::Load && !access.is_volatile && size < align.min(8);
    select(Piece { offset: 0, bytes: if is_widened { size.next_power_of_two() } else { size } });
}

/// A copy or a fill goes in parts of 16 or 8 bytes. More than a word that is left over takes a whole part too, which
/// overlaps the one before.
fn parts_of_block(size: u64, may_overlap: bool) -> impl Iterator<Item = Piece> {
    let at = move |offset: u64| {
        let (part, rest) = (size.checked_ilog2().map(|bits| 1 << bits.min(4))?, size - offset);
        match rest {
            5.. if rest < part && may_overlap => Some(Piece { offset: size - part, bytes: part }),
            _ => Some(Piece { offset, bytes: part.min(1 << rest.checked_ilog2()?) }),
        }
    };
    std::iter::successors(at(0), move |last| at(last.offset + last.bytes))
}
