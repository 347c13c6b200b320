//! Splitting a corpus among machines.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// One of the parts of a corpus: `I/N`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub(crate) index: u32,
    pub(crate) count: u32,
}

impl Shard {
    /// Whether a module belongs here, which depends on its name and on nothing else.
    pub fn holds(self, file: &str) -> bool {
        xxhash_rust::xxh3::xxh3_64(file.as_bytes()) % u64::from(self.count) == u64::from(self.index - 1)
    }

    /// Its name as part of a file's.
    pub(crate) fn stem(self) -> String {
        format!("{}-of-{}", self.index, self.count)
    }

    pub(crate) fn from_stem(stem: &str) -> Option<Self> {
        stem.replace("-of-", "/").parse().ok()
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        match numbers {
            None => Err("write I/N, as in 3/8".into()),
            Some((_, 0)) => Err("there must be at least one shard".into()),
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            Some((_, count)) => Err(format!("shards count from 1, so I must be from 1 to {count}")),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
