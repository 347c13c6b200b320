//! Finds lanes of one wave that pass data through LDS with no barrier or wave barrier between.

use lds_verify::observe::{Access, Clash, Racer, Space, View};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
struct Touch {
    racer: Racer,
    value: Option<u8>,
    is_atomic: bool,
}

/// The last write, and the last reads by two different lanes: any writer differs from one of them.
#[derive(Default)]
struct Byte {
    write: Option<Touch>,
    reads: [Option<Touch>; 2],
}

#[derive(Default)]
struct Wave {
    accesses: u32,
    /// What it has touched since its last barrier.
    bytes: FxHashMap<u64, Byte>,
}

pub struct Lanes {
    waves: Vec<Wave>,
    wave_size: usize,
    same_value: bool,
}

impl Lanes {
    pub fn new(same_value: bool) -> Self {
        Self { waves: Vec::new(), wave_size: 0, same_value }
    }

    pub fn start(&mut self, waves: usize, wave_size: usize) {
        self.waves.resize_with(waves, Wave::default);
        self.wave_size = wave_size;
    }

    pub fn synchronise(&mut self, wave: usize) {
        self.waves[wave].bytes.clear();
    }

    pub fn inspect(&mut self, access: &Access, view: &View, mut report: impl FnMut(Clash)) {
        let (wave, writes) = (&mut self.waves[access.origin.wave], access.kind.writes());
        let number = wave.accesses;
        wave.accesses = number.saturating_add(1);
        for (lane, start) in access.each_lane() {
            let item = (access.origin.wave * self.wave_size + lane) as u32;
            let racer = Racer::new(access.origin.site, item, access.kind, number);
            for address in start..start + access.size {
                let new = Touch {
                    racer,
                    value: view.byte(Space::Lds, address),
                    is_atomic: access.ordering.is_some(),
                };
                let byte = wave.bytes.entry(address).or_default();
                let differs = |old: &Touch| match old.racer.number == number {
                    // Memory shows only the last of one instruction's writes.
                    true => access.overwritten >> (old.racer.item as usize % self.wave_size) & 1 != 0,
                    false => !writes || old.value != new.value,
                };
                let earlier = byte.write.iter().chain(byte.reads.iter().flatten().filter(|_| writes));
                for old in earlier.filter(|old| old.racer.item != item && !(old.is_atomic && new.is_atomic)) {
                    if self.same_value || differs(old) {
                        report(Clash::new(address, old.racer, racer));
                    }
                }
                match byte.reads {
                    _ if writes => byte.write = Some(new),
                    [Some(latest), _] if latest.racer.item != item => byte.reads = [Some(new), Some(latest)],
                    _ => byte.reads[0] = Some(new),
                }
            }
        }
    }
}
