//! What an observer can ask about memory.

use super::Space;
use crate::run::Memory;
use crate::scalar::Value;

/// The memory of a run, as an access left it.
pub struct View<'a>(pub(crate) &'a Memory<'a>);

/// An LDS variable in a run, or the memory behind an LDS pointer argument.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// Its symbol, or `argument N`.
    pub name: String,
    /// Its first address.
    pub address: u64,
    /// Its bytes.
    pub size: u64,
    /// The lengths of its nested arrays, outermost first.
    pub dimensions: Vec<u64>,
}

impl View<'_> {
    /// The variable that holds an LDS address. Of those that overlap in a lowered module, it is the one that
    /// starts last. An address that a lowered module writes as a number may have none.
    pub fn variable(&self, address: u64) -> Option<&Variable> {
        self.0.lds.variable_at(address)
    }

    /// The variable that is closest to an address which none holds, if one is near.
    pub fn nearest(&self, address: u64) -> Option<&Variable> {
        self.0.lds.nearest(address).map(|(variable, _)| variable)
    }

    /// The bytes from address 0 to the end of dynamic LDS. Variables that are not yet placed lie elsewhere.
    pub fn frame_size(&self) -> u64 {
        self.0.lds.frame_size()
    }

    /// The byte at an address that the run has accessed, if it is defined.
    pub fn byte(&self, space: Space, address: u64) -> Option<u8> {
        self.load(space, address, 1).filter(|value| value.undefined == 0).map(|value| value.bits as u8)
    }

    /// Whether a global address holds the kernel's arguments, its dispatch packet or its queue.
    pub fn describes_launch(&self, address: u64) -> bool {
        crate::run::LAUNCH_MEMORY.contains(&address)
    }

    /// Bytes within one aligned word.
    pub(crate) fn load(&self, space: Space, address: u64, size: usize) -> Option<Value> {
        match space {
            Space::Lds => Some(self.0.lds.bytes.load(self.0.lds.find(address, size as u64)?, size)),
            Space::Global => self.0.peek_global(address, size),
        }
    }
}
