//! The launch that estimates are made for.

use lds_model::FunctionId;
use lds_model::ir::Module;
use std::collections::BTreeMap;

const MOST_ITEMS: u32 = 1024;

/// How a kernel is likely to be launched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Likely {
    pub(super) shape: [u32; 3],
    pub(super) wave_size: u32,
    pub(super) dynamic_bytes: Option<u64>,
    arguments: BTreeMap<u32, i64>,
}

impl Likely {
    /// A shape is cut to 1,024 work-items, and a wave to 64 lanes.
    pub fn new(shape: [u32; 3], wave_size: u32, dynamic_bytes: impl Into<Option<u64>>) -> Self {
        let mut room = MOST_ITEMS;
        let shape = shape.map(|extent| {
            let extent = extent.clamp(1, room);
            room /= extent;
            extent
        });
        let dynamic_bytes = dynamic_bytes.into().filter(|&bytes| bytes > 0);
        Self { shape, wave_size: wave_size.clamp(1, 64), dynamic_bytes, arguments: BTreeMap::new() }
    }

    /// With a value for the kernel's integer parameter `index`.
    pub fn with_argument(mut self, index: u32, value: i64) -> Self {
        self.arguments.insert(index, value);
        self
    }

    /// With the arguments that the user gave for `kernel`, where it has none of its own.
    pub(super) fn with_hints(&self, module: &Module, kernel: FunctionId) -> Self {
        let given = module.launches.get(&kernel).into_iter().flat_map(|launch| &launch.arguments);
        let numbered = given.filter_map(|(key, value)| Some((key.parse().ok()?, *value)));
        Self { arguments: numbered.chain(self.arguments.clone()).collect(), ..*self }
    }

    pub(super) fn argument(&self, index: u32) -> Option<i64> {
        self.arguments.get(&index).copied()
    }

    pub(super) fn items(&self) -> u32 {
        self.shape.iter().product()
    }

    pub(super) fn waves(&self) -> u32 {
        self.items().div_ceil(self.wave_size)
    }
}
