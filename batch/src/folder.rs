//! A folder of results, which the shards of one split may share.
//!
//! Its hidden folder holds, for each shard, `I-of-N.lock`, the partial files in `I-of-N.tmp/`, and either
//! `I-of-N.journal` or, once the shard has ended, `I-of-N.done`. Only the holder of `gate` renames them.

use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::journal::{self, Entry, Journal};
use crate::profiled::ProfiledRecord;
use crate::record::json_line;
use crate::shard::Shard;
use crate::spreadsheet;
use rustix::fs::{FlockOperation, flock};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const STATE: &str = ".lds-opt";
pub(crate) const RECORDS: &str = "results.jsonl";
const SPREADSHEET: &str = "results.csv";
const MANIFEST: &str = ".lds-opt/manifest.json";
pub(crate) const RESULT_FILES: [&str; 3] = [RECORDS, SPREADSHEET, MANIFEST];

/// Which part of which run a folder's records are.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub settings: Digest,
    pub shards: Vec<Shard>,
}

impl Manifest {
    /// Records that were copied elsewhere have none.
    pub fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(MANIFEST)).ok()?).ok()
    }
}

/// Whether a run has written to this folder.
pub(crate) fn is_managed(folder: &Path) -> bool {
    folder.join(STATE).is_dir()
}

/// Whether an output at this path would take the place of a file of ours.
pub(crate) fn is_reserved(relative: &Path) -> bool {
    [STATE, RECORDS, SPREADSHEET].iter().any(|name| relative.starts_with(name))
}

/// Writes a file that appears under its name only once it is whole.
pub(crate) fn write_whole(folder: &Path, shard: Shard, relative: &Path, bytes: &[u8]) -> io::Result<()> {
    let partial = state_file(folder, shard, "tmp").join(std::process::id().to_string());
    let path = folder.join(relative);
    let result = fs::write(&partial, bytes)
        .and_then(|()| path.parent().filter(|&parent| parent != folder).map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| fs::rename(&partial, &path));
    // On a full disk, a smaller file may still fit in its place.
    result.inspect_err(|_| drop(fs::remove_file(&partial)))
}

/// Removes a file if there is one.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if !found.is_dir() => fs::remove_file(path).map_err(Error::writing(path)),
        _ => Ok(()),
    }
}

fn state_file(folder: &Path, shard: Shard, extension: &str) -> PathBuf {
    folder.join(STATE).join(shard.stem()).with_extension(extension)
}

/// The lock lasts until the file is closed, or its process ends.
fn lock(path: &Path, operation: FlockOperation) -> io::Result<File> {
    let file = File::options().create(true).append(true).open(path)?;
    flock(&file, operation)?;
    Ok(file)
}

/// One shard's hold on a folder.
pub(crate) struct Folder {
    pub path: PathBuf,
    shard: Shard,
    settings: Digest,
    _lock: File,
}

impl Folder {
    /// Makes the folder, and keeps out all other runs but the other shards of this split.
    pub fn claim(path: &Path, shard: Shard, settings: Digest) -> Result<Self> {
        fs::create_dir_all(path.join(STATE)).map_err(Error::writing(path))?;
        let _gate = gate(path)?;
        let take = |shard| {
            let file = state_file(path, shard, "lock");
            lock(&file, FlockOperation::NonBlockingLockExclusive).map_err(|error| match error.kind() {
                io::ErrorKind::WouldBlock => Error::new(
                    format!("another run is writing to {}", path.display()),
                    "wait for it, or write to another folder; only the shards of one split can share a folder",
                ),
                _ => Error::writing(&file)(error),
            })
        };
        for other in shards_with(path, "lock")?.into_iter().filter(|other| other.count != shard.count) {
            take(other)?;
        }
        Ok(Self { path: path.to_owned(), shard, settings, _lock: take(shard)? })
    }

    /// Withdraws the results that this run outdates, and gives what earlier ones did for this shard's modules.
    pub fn begin(&self) -> Result<(Journal, BTreeMap<String, Entry>)> {
        let _gate = gate(&self.path)?;
        RESULT_FILES.iter().try_for_each(|name| remove(&self.path.join(name)))?;
        for shard in self.rivals("tmp")? {
            let partial = self.file(shard, "tmp");
            fs::remove_dir_all(&partial).map_err(Error::writing(&partial))?;
        }
        for shard in self.rivals("done")? {
            let journal = self.file(shard, "journal");
            fs::rename(self.file(shard, "done"), &journal).map_err(Error::writing(&journal))?;
        }
        let mut earlier = BTreeMap::new();
        for shard in self.rivals("journal")? {
            let entries = journal::read(&self.file(shard, "journal"), self.settings)?.into_iter();
            let own = entries.filter(|entry| self.shard.holds(&entry.record.file));
            earlier.extend(own.map(|entry| (entry.record.file.clone(), entry)));
        }
        fs::create_dir(self.file(self.shard, "tmp")).map_err(Error::writing(&self.path))?;
        Ok((Journal::open(self.file(self.shard, "journal"))?, earlier))
    }

    /// Ends this shard, and writes the records of all that have ended with the same settings.
    pub fn finish(&self, entries: &BTreeMap<String, Entry>) -> Result<()> {
        let _gate = gate(&self.path)?;
        let done = state_file(Path::new(""), self.shard, "done");
        self.write(&done, entries.values().map(json_line).collect::<String>().as_bytes())?;
        remove(&self.file(self.shard, "journal"))?;

        let (mut shards, mut others) = (vec![self.shard], Vec::new());
        for shard in shards_with(&self.path, "done")?.into_iter().filter(|&shard| shard != self.shard) {
            let path = self.file(shard, "done");
            let entries = journal::read(&path, self.settings)?;
            if !entries.is_empty() || fs::metadata(&path).map_err(Error::reading(&path))?.len() == 0 {
                shards.push(shard);
                others.extend(entries);
            }
        }
        if shards.len() == self.shard.count as usize {
            self.rivals("journal")?.into_iter().try_for_each(|shard| remove(&self.file(shard, "journal")))?;
        }
        self.publish(entries.values().chain(&others).map(|entry| &entry.record).collect(), shards)
    }

    /// The records come last, as they mark the end.
    fn publish(&self, mut records: Vec<&ProfiledRecord>, mut shards: Vec<Shard>) -> Result<()> {
        records.sort_by_key(|record| &record.file);
        shards.sort_by_key(|shard| shard.index);
        self.write(MANIFEST.as_ref(), json_line(&Manifest { settings: self.settings, shards }).as_bytes())?;
        let csv = spreadsheet::csv(&records).map_err(Error::writing(&self.path))?;
        self.write(SPREADSHEET.as_ref(), &csv)?;
        self.write(RECORDS.as_ref(), records.iter().map(json_line).collect::<String>().as_bytes())
    }

    fn write(&self, relative: &Path, bytes: &[u8]) -> Result<()> {
        write_whole(&self.path, self.shard, relative, bytes)
            .map_err(Error::writing(&self.path.join(relative)))
    }

    fn file(&self, shard: Shard, extension: &str) -> PathBuf {
        state_file(&self.path, shard, extension)
    }

    /// Of the shards that have such a file, those that can hold our modules: other splits', and last our own.
    fn rivals(&self, extension: &str) -> Result<Vec<Shard>> {
        let mut shards = shards_with(&self.path, extension)?;
        shards.retain(|&shard| shard == self.shard || shard.count != self.shard.count);
        shards.sort_by_key(|&shard| (shard == self.shard, shard.count, shard.index));
        Ok(shards)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // If this fails, the next run tries again.
        let _ = fs::remove_dir_all(self.file(self.shard, "tmp"));
    }
}

fn gate(folder: &Path) -> Result<File> {
    let path = folder.join(STATE).join("gate");
    lock(&path, FlockOperation::LockExclusive).map_err(Error::writing(&path))
}

fn shards_with(folder: &Path, extension: &str) -> Result<Vec<Shard>> {
    let state = folder.join(STATE);
    let entries = fs::read_dir(&state).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let shard = |entry: &fs::DirEntry| {
        Shard::from_stem(entry.file_name().to_str()?.strip_suffix(extension)?.strip_suffix('.')?)
    };
    Ok(entries.map_err(Error::reading(&state))?.iter().filter_map(shard).collect())
}
