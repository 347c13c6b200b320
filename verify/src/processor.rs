//! What the interpreter needs to know of a processor.

/// A processor, by the digits of its name: `gfx90a` is `0x90a`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Processor(Option<u32>);

impl Processor {
    pub fn named(name: &str) -> Processor {
        let digits = name.strip_prefix("gfx").and_then(|rest| rest.split(':').next());
        Processor(digits.and_then(|digits| match digits.strip_suffix("-generic") {
            Some(family) => {
                let (major, minor) = family.split_once('-').unwrap_or((family, "0"));
                u32::from_str_radix(&format!("{major}{minor}0"), 16).ok()
            }
            None => u32::from_str_radix(digits, 16).ok(),
        }))
    }

    pub fn or(self, other: Processor) -> Processor {
        Processor(self.0.or(other.0))
    }

    pub fn wave_size(self) -> usize {
        if self.0 >= Some(0x1000) { 32 } else { 64 }
    }

    /// The most LDS that a work-group can have. An unknown processor may have as much as any.
    pub fn lds_limit(self) -> u64 {
        1024 * match self.0 {
            Some(..0x700) => 32,
            Some(0x950) => 160,
            Some(0x1250..) | None => 320,
            _ => 64,
        }
    }

    /// What its 8-bit floats add to the usual bias of the exponent.
    pub fn extra_bias(self) -> i32 {
        matches!(self.0, Some(0x940..0x950)).into()
    }

    /// The direct-to-LDS loads and the LDS accesses that the operand of `s_waitcnt` leaves outstanding.
    pub fn wait_counts(self, operand: u32) -> (u32, u32) {
        let loads = operand & 0xf | operand >> 10 & 0x30;
        match self.0 {
            Some(0x1100..) => (operand >> 10 & 0x3f, operand >> 4 & 0x3f),
            Some(0x1000..) => (loads, operand >> 8 & 0x3f),
            _ => (loads, operand >> 8 & 0xf),
        }
    }
}
