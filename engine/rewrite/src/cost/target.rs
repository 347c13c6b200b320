//! A processor's LDS figures.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Processors with the same figures.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Target {
    /// Their names, as in `target-cpu`.
    pub cpus: Vec<String>,
    /// The bytes that one work-group can address.
    pub limit: u64,
    /// LDS is allocated in multiples of this.
    pub granule: u64,
    /// Work-items in a wave, unless a kernel's features say otherwise.
    pub wave_size: u32,
    /// Waves that one SIMD can hold.
    pub max_waves: u32,
    /// A lower cap on the occupancy, whatever the LDS.
    pub wave_cap: Option<u32>,
    /// What work-groups share by default: a compute unit or a work-group processor.
    pub unit: Unit,
    /// What they share under `+cumode`, if that differs.
    pub cu_mode: Option<Unit>,
}

/// The hardware that resident work-groups share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unit {
    /// Its bytes of LDS.
    pub lds: u64,
    /// Its SIMDs.
    pub simds: u32,
    /// The most work-groups of several waves that it can hold, as each needs a barrier.
    pub max_groups: u32,
}

impl Target {
    pub(super) fn validate(&self) -> Result<(), String> {
        let mut figures = vec![
            ("limit", self.limit, 1 << 30),
            ("granule", self.granule, 1 << 30),
            ("wave_size", self.wave_size.into(), 1024),
            ("max_waves", self.max_waves.into(), 256),
        ];
        for unit in std::iter::once(self.unit).chain(self.cu_mode) {
            figures.push(("lds", unit.lds, 1 << 32));
            figures.push(("simds", unit.simds.into(), 64));
            figures.push(("max_groups", unit.max_groups.into(), 4096));
        }
        match figures.into_iter().find(|&(_, value, most)| !(1..=most).contains(&value)) {
            Some((name, value, most)) => Err(format!("`{name}` is {value}, and must be from 1 to {most}")),
            None => Ok(()),
        }
    }
}
