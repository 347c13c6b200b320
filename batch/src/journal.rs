//! What lets a run resume: each record with the fingerprints that it holds for.

use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::profiled::ProfiledRecord;
use crate::record::json_line;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

/// The bytes that a record describes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Proof {
    pub input: Digest,
    /// Absent if the module failed or the run was dry.
    pub output: Option<Digest>,
}

/// A line of a journal.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// Of the rules, the options and the program.
    pub settings: Digest,
    /// Absent if the failure may pass.
    pub proof: Option<Proof>,
    pub record: ProfiledRecord,
}

/// A file that grows by a line for each module.
pub(crate) struct Journal {
    path: PathBuf,
    file: File,
}

impl Journal {
    pub fn open(path: PathBuf) -> Result<Self> {
        let mut file =
            File::options().create(true).append(true).open(&path).map_err(Error::writing(&path))?;
        // This ends a line that was torn.
        file.write_all(b"\n").map_err(Error::writing(&path))?;
        Ok(Self { path, file })
    }

    pub fn append(&mut self, entry: &Entry) -> Result<()> {
        self.file.write_all(json_line(entry).as_bytes()).map_err(Error::writing(&self.path))
    }
}

/// The entries for these settings, oldest first. A torn line only means that its module is done again.
pub(crate) fn read(path: &Path, settings: Digest) -> Result<Vec<Entry>> {
    let bytes = fs::read(path).map_err(Error::reading(path))?;
    let entries = bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    Ok(entries.filter(|entry: &Entry| entry.settings == settings).collect())
}
