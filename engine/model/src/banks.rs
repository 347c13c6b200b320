//! The hardware's banks, and what one instruction of one wave costs in them.
//!
//! An instruction is served in phases, each a fixed set of lanes. A phase takes as many cycles as its fullest bank
//! holds words, and one if it is idle. `docs/profile.md` gives the basis of each row of the table.

use itertools::Itertools;

/// The bytes of a bank.
pub const WORD: u64 = 4;

/// How accesses of one width are served.
#[derive(Clone, Copy, Debug)]
pub struct Service {
    pub banks: u64,
    /// Bit `n` of a lane's phase is the parity of the lane's number under the `n`th mask.
    masks: &'static [usize],
}

/// The banks of some processors.
#[derive(Debug)]
pub struct Family {
    /// The starts of their names. The first family that fits counts.
    prefixes: &'static [&'static str],
    /// What is assumed, if no source describes them.
    pub assumption: Option<&'static str>,
    /// The lanes of the waves that the sources describe.
    pub wave_size: usize,
    /// For up to 4, up to 8 and up to 16 bytes a lane.
    reads: [Service; 3],
    writes: [Service; 3],
}

const BY_32: Service = Service { banks: 32, masks: &[32] };
const BY_16: Service = Service { banks: 32, masks: &[16, 32] };
const BY_8: Service = Service { banks: 32, masks: &[8, 16, 32] };
/// Lanes 0-3 with 20-23, 4-7 with 16-19, and so on.
const INTERLEAVED_8: Service = Service { banks: 32, masks: &[4 | 16, 8, 32] };
/// Lanes 0-3, 12-15 and 20-27; then 4-11, 16-19 and 28-31.
const INTERLEAVED_16: Service = Service { banks: 64, masks: &[4 | 8 | 16, 32] };
const CONSECUTIVE: [Service; 3] = [BY_32, BY_16, BY_8];

const CDNA: Family = Family {
    prefixes: &["gfx90a", "gfx942", "gfx9-4"],
    assumption: None,
    wave_size: 64,
    reads: [BY_32, BY_16, INTERLEAVED_8],
    writes: CONSECUTIVE,
};
const RDNA4: Family = Family { prefixes: &["gfx120", "gfx12-"], wave_size: 32, reads: CONSECUTIVE, ..CDNA };

static FAMILIES: [Family; 5] = [
    CDNA,
    // Some guides give reads of 4 bytes 64 banks too, in one phase. AMD's own model does not.
    Family { prefixes: &["gfx950"], reads: [BY_32, Service { banks: 64, ..BY_32 }, INTERLEAVED_16], ..CDNA },
    Family { prefixes: &["gfx10", "gfx11"], wave_size: 32, ..CDNA },
    RDNA4,
    Family { prefixes: &["gfx125"], assumption: Some("gfx1201"), ..RDNA4 },
];
static OTHERS: Family = Family { prefixes: &[], assumption: Some("gfx942"), ..CDNA };

impl Family {
    pub fn of(cpu: &str) -> &'static Family {
        let fits = |family: &&Family| family.prefixes.iter().any(|prefix| cpu.starts_with(prefix));
        FAMILIES.iter().find(fits).unwrap_or(&OTHERS)
    }

    pub fn service(&self, bytes: u64, writes: bool) -> Service {
        let services = if writes { &self.writes } else { &self.reads };
        services[usize::from(bytes > 4) + usize::from(bytes > 8)]
    }
}

/// One instruction of one wave.
#[derive(Clone, Debug)]
pub struct Request {
    pub service: Service,
    pub wave_size: usize,
    /// Each active lane with its address.
    pub lanes: Vec<(usize, u64)>,
    pub bytes: u64,
    /// Lanes on one word then queue up, instead of sharing a cycle.
    pub is_atomic: bool,
}

/// What a request costs.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// By phase. Those that the wave does not have are 0.
    pub cycles: [u64; 8],
    /// The cycles beyond one a phase.
    pub conflicts: u64,
    /// Those of them that would go if an atomic's lanes could share a word.
    pub address_conflicts: u64,
}

impl Service {
    pub fn phase(self, lane: usize) -> usize {
        self.masks
            .iter()
            .enumerate()
            .map(|(bit, mask)| ((lane & mask).count_ones() as usize & 1) << bit)
            .sum()
    }

    fn phases(self, wave_size: usize) -> usize {
        1 << self.masks.iter().filter(|&&mask| mask < wave_size).count()
    }
}

/// The words that an access touches.
pub fn words(address: u64, bytes: u64) -> std::ops::Range<u64> {
    address / WORD..(address + bytes).div_ceil(WORD)
}

impl Request {
    /// `touched` only lends its memory.
    pub fn cost(&self, touched: &mut Vec<u64>) -> Cost {
        const BANK_SHIFT: u32 = 40;
        const PHASE_SHIFT: u32 = 48;
        touched.clear();
        for &(lane, address) in &self.lanes {
            let phase = (self.service.phase(lane) as u64) << PHASE_SHIFT;
            let key = |word: u64| phase | (word & (self.service.banks - 1)) << BANK_SHIFT | word;
            touched.extend(words(address, self.bytes).map(key));
        }
        touched.sort_unstable();
        let phases = self.service.phases(self.wave_size);
        let mut shared: [u64; 8] = std::array::from_fn(|phase| (phase < phases).into());
        let mut queued = shared;
        for bank in touched.chunk_by(|a, b| a >> BANK_SHIFT == b >> BANK_SHIFT) {
            let phase = (bank[0] >> PHASE_SHIFT) as usize;
            shared[phase] = shared[phase].max(bank.iter().dedup().count() as u64);
            queued[phase] = queued[phase].max(bank.len() as u64);
        }
        let cycles = if self.is_atomic { queued } else { shared };
        let total: u64 = cycles.iter().sum();
        Cost {
            cycles,
            conflicts: total - phases as u64,
            address_conflicts: total - shared.iter().sum::<u64>(),
        }
    }
}
