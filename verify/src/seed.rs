//! Seeded data: the same seed and place always give the same value.

/// The SplitMix64 finaliser over two words.
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let mut x =
        (a ^ 0x9e37_79b9_7f4a_7c15).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(29).wrapping_add(b);
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

pub(crate) fn hash(name: &str) -> u64 {
    name.bytes().fold(0, |hash, byte| mix(hash, byte.into()))
}

/// What global memory holds before anything writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pattern {
    /// Large as integers, and of moderate size as floats of any width.
    Mixed,
    /// 32-bit words below 16.
    SmallWords,
    /// 64-bit words below 16.
    SmallLongs,
    Zeros,
}

impl Pattern {
    /// The eight bytes at an aligned address.
    pub fn word(self, seed: u64, address: u64) -> u64 {
        let random = mix(seed, address);
        match self {
            Pattern::Mixed => random & 0x81ff_8fff_81ff_8fff | 0x3e00_3000_3e00_3000,
            Pattern::SmallWords => random & 0xf_0000_000f,
            Pattern::SmallLongs => random & 0xf,
            Pattern::Zeros => 0,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Pattern::Mixed => "mixed",
            Pattern::SmallWords => "small-words",
            Pattern::SmallLongs => "small-longs",
            Pattern::Zeros => "zeros",
        }
    }
}
