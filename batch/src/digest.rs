//! Fingerprints that tell whether work must be done again.

use crate::error::{Error, Result};
use lds_engine::Engine;
use serde::{Deserialize, Serialize};
use std::fmt::{self, Debug, Display};
use std::path::Path;

/// A 128-bit hash. It tells changed bytes from unchanged ones, and is no defence against forgery.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Digest([u64; 2]);

impl Digest {
    pub(crate) fn of_bytes(bytes: &[u8]) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_128(bytes);
        Self([(hash >> 64) as u64, hash as u64])
    }

    /// Of a file's bytes.
    pub fn of_file(path: &Path) -> Result<Self> {
        std::fs::read(path).map(|bytes| Self::of_bytes(&bytes)).map_err(Error::reading(path))
    }

    /// Of all that a value shows to `{:?}`.
    pub fn of(value: impl Debug) -> Self {
        Self::of_bytes(format!("{value:?}").as_bytes())
    }

    /// Of the rules with their imports and parameters, the cost model and the options.
    pub fn of_engine(engine: &Engine) -> Self {
        let Engine { rules, cost, options } = engine;
        // A file's name can name a rule, but its folder changes nothing.
        let files: Vec<_> =
            rules.sources.files().map(|(name, text)| (Path::new(name).file_name(), text)).collect();
        let parameters: Vec<_> =
            rules.parameters.iter().map(|parameter| (&parameter.name, &parameter.value)).collect();
        Self::of((files, parameters, cost, options))
    }
}

impl Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:016x}{:016x}", self.0[0], self.0[1])
    }
}
