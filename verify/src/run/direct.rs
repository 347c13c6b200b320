//! Loads from global memory straight into LDS.

use super::rows::lanes;
use super::{Machine, Stop};
use crate::observe::AccessKind;
use crate::program::{Access, DirectLoad};
use crate::scalar::{Value, mask};

impl Machine<'_, '_> {
    pub(super) fn direct_load(&mut self, load: &DirectLoad) -> Result<(), Stop> {
        let (sources, mut targets) = (self.begin(&load.from)?, self.begin(&load.to)?);
        let (size, mut written) = (u64::from(load.size), u64::from(load.size));
        if !load.is_async {
            // The wave has one base, in a scalar register. A byte or a short fills a whole word.
            let (base, stride) = (targets[self.lane], size.next_power_of_two().max(4));
            targets = std::array::from_fn(|lane| (base + lane as u64 * stride) & mask(32));
            written = size.max(4);
        }
        let active = self.wave.frame.active;
        for lane in lanes(active) {
            self.lane = lane;
            let source = self.locate(&load.from, sources[lane], size, false)?;
            self.read_block(source, size as usize);
            self.buffer.grow((written - size) as usize, Value::new(0));
            self.write_buffer(&load.to, targets[lane], written)?;
        }
        // It takes one place in the counter of loads, so its reading half must not take another.
        self.tell(&Access { is_counted: false, ..load.from }, AccessKind::Load, &sources, active, size);
        self.tell(&load.to, AccessKind::DirectLoad, &targets, active, written);
        self.issue_direct_load(load.is_async);
        Ok(())
    }
}
