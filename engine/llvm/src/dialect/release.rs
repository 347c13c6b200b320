//! The readers that a module can be written for.

use std::fmt::{self, Display};
use std::str::FromStr;

const OLDEST: u32 = 19;
/// The release that lds-opt is built on.
pub const OWN: u32 = 22;

/// A release of LLVM, spelled `21`; or, spelled `21.0`, a snapshot from before it, as ROCm and Triton ship.
///
/// A snapshot's syntax lies somewhere between two releases, so it is given the earlier one's. It is taken to have
/// written the input, and so to know the processors and intrinsics there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Release {
    pub(super) major: u32,
    pub(super) is_snapshot: bool,
}

impl Release {
    /// Whether it reads all that lds-opt's own LLVM writes, bitcode too.
    pub fn is_own(self) -> bool {
        self.syntax() == OWN
    }

    /// The release whose syntax it surely reads.
    pub(super) fn syntax(self) -> u32 {
        (self.major - u32::from(self.is_snapshot)).max(OLDEST)
    }
}

impl FromStr for Release {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (major, is_snapshot) = text.strip_suffix(".0").map_or((text, false), |major| (major, true));
        let major = major.parse().ok().filter(|major| (OLDEST..=OWN).contains(major));
        let expected = || format!("write a release from {OLDEST} to {OWN}, or a snapshot such as {OWN}.0");
        Ok(Self { major: major.ok_or_else(expected)?, is_snapshot })
    }
}

impl Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", self.major, if self.is_snapshot { ".0" } else { "" })
    }
}

/// Something in a module that an older LLVM has no words for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("LLVM {release} does not have {construct}")]
#[non_exhaustive]
pub struct WriteError {
    pub release: Release,
    pub construct: String,
    /// The first release that has it.
    pub since: u32,
}

impl WriteError {
    /// What to do about it.
    pub fn help(&self) -> String {
        format!("it needs LLVM {} or later; if a rule emitted it, leave that rule out", self.since)
    }
}

impl Release {
    /// Fails if `construct` came after this release.
    pub(super) fn require(self, since: u32, construct: impl FnOnce() -> String) -> Result<(), WriteError> {
        if since <= self.syntax() {
            Ok(())
        } else {
            Err(WriteError { release: self, construct: construct(), since })
        }
    }
}
