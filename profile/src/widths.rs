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
        if !is_allowed || cpu.starts_with("gfx7") || cpu.starts_with("gfx8") {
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

pub fn pieces(access: &Access, misaligned: Misaligned) -> impl Iterator<Item = Piece> + use<> {
    let size = access.size;
    let widest = match access.kind {
        AccessKind::Load | AccessKind::Store if access.ordering.is_none() => {
            misaligned.widest(access.align.into())
        }
        _ => WIDTHS[0],
    };
    let at = move |offset: u64| {
        let bytes = WIDTHS.into_iter().find(|&bytes| bytes <= widest.min(size - offset))?;
        Some(Piece { offset, bytes })
    };
    std::iter::successors(at(0), move |last| at(last.offset + last.bytes))
}
