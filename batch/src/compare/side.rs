//! One side of a comparison: records from a run, or measured from lowered modules.

use crate::VERSION;
use crate::corpus::{self, Corpus};
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::folder::{self, Manifest};
use crate::pool::{Pool, Reply, Step, Task};
use crate::profiled::ProfiledRecord;
use itertools::Itertools;
use lds_table::counted;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

/// The longest record, which is enough for millions of kernels.
const LONGEST_LINE: u64 = 1 << 30;

/// The records of a corpus.
#[derive(Debug, Default)]
pub struct Side {
    pub(super) name: String,
    pub(super) records: BTreeMap<String, ProfiledRecord>,
    /// What makes its figures doubtful.
    pub(super) notes: Vec<String>,
    sources: Vec<PathBuf>,
    corpus: Corpus,
}

impl Side {
    /// Reads a file of records, a folder of results, or a folder of those. Any other folder is taken for
    /// lowered modules, which the workers of `pool` measure with these `settings`.
    pub fn load(path: &Path, pool: &Pool, settings: Digest) -> Result<Self> {
        let mut side =
            Self { name: path.display().to_string(), sources: record_files(path)?, ..Self::default() };
        if side.sources.is_empty() {
            side.measure(path, pool, settings)?;
        } else {
            side.read()?;
        }
        Ok(side)
    }

    /// The same side, under a name other than its path.
    pub fn named(self, name: String) -> Self {
        Self { name, ..self }
    }

    pub(super) fn is_profiled(&self) -> bool {
        self.records.values().any(|record| record.profile.is_some())
    }

    /// Whether the file is one that was read, under any name.
    pub fn was_read_from(&self, path: &Path) -> bool {
        let is_same = |source| same_file::is_same_file(source, path).unwrap_or(false);
        path.is_file() && (self.corpus.holds(path) || self.sources.iter().any(is_same))
    }

    fn measure(&mut self, folder: &Path, pool: &Pool, settings: Digest) -> Result<()> {
        self.corpus = Corpus::find(&[folder.to_owned()])?;
        let tasks =
            self.corpus.modules.iter().map(|(file, input)| Task::new(file, input, vec![Step::default()]));
        pool.run(tasks.collect(), settings, |task, _, reply| {
            if let Reply::Done { record, .. } = reply {
                self.records.insert(task.file.clone(), *record);
            }
            Ok(())
        })?;
        let mut warned =
            self.records.values().filter_map(|record| Some((&record.file, record.warnings.first()?)));
        if let Some((file, warning)) = warned.next() {
            self.notes
                .push(format!("in {} such as {file}, {warning}", counted(warned.count() + 1, "module")));
        }
        Ok(())
    }

    fn read(&mut self) -> Result<()> {
        for source in &self.sources {
            for record in read_records(source)? {
                if let Some(first) = self.records.insert(record.file.clone(), record) {
                    let message = format!("{} has two records of {}", self.name, first.file);
                    let help = "a side is one run or its shards: of a sweep, name the folder of one value";
                    return Err(Error::new(message, help));
                }
            }
        }
        let own = self.sources.iter().filter(|source| source.ends_with(folder::RECORDS));
        let manifests: Vec<_> = own.filter_map(|source| Manifest::read(source.parent()?)).collect();
        if !manifests.iter().map(|manifest| manifest.settings).all_equal() {
            self.notes.push("its shards were run with different rules, options or builds".into());
        }
        let shards = manifests.iter().flat_map(|manifest| &manifest.shards);
        for (count, found) in shards.counts_by(|shard| shard.count).into_iter().sorted() {
            if found < count as usize {
                self.notes.push(format!("it holds only {found} of {count} shards"));
            }
        }
        Ok(())
    }
}

fn record_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !std::fs::metadata(path).map_err(Error::reading(path))?.is_dir() {
        return Ok(if corpus::is_module(path) { vec![] } else { vec![path.to_owned()] });
    } else if path.join(folder::RECORDS).exists() {
        return Ok(vec![path.join(folder::RECORDS)]);
    }
    let files = corpus::walk(path, |_| true)?.files.into_iter().map(|file| path.join(file)).collect_vec();
    let folders =
        files.iter().flat_map(|file| file.ancestors().skip(1)).filter(|folder| folder.starts_with(path));
    let mut runs = folders.unique().filter(|folder| folder::is_managed(folder));
    if let Some(folder) = runs.find(|folder| !folder.join(folder::RECORDS).exists()) {
        let message = format!("the run in {} has not ended", folder.display());
        return Err(Error::new(message, "wait for it, or run its command again"));
    }
    let (records, others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| file.ends_with(folder::RECORDS));
    // Results that lie among modules are not what the folder stands for.
    let is_output =
        |file: &Path| records.iter().any(|records| records.parent().is_some_and(|run| file.starts_with(run)));
    let has_own_modules = others.iter().any(|file| corpus::is_module(file) && !is_output(file));
    Ok(if has_own_modules { vec![] } else { records })
}

fn read_records(path: &Path) -> Result<Vec<ProfiledRecord>> {
    let mut reader = BufReader::new(File::open(path).map_err(Error::reading(path))?);
    let mut records = Vec::new();
    for number in 1.. {
        let mut line = Vec::new();
        if reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).map_err(Error::reading(path))? == 0
        {
            break;
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        if !line.is_empty() {
            records.push(parse(line, &format!("{}:{number}", path.display()))?);
        }
    }
    Ok(records)
}

fn parse(line: &[u8], place: &str) -> Result<ProfiledRecord> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u64,
    }
    let damaged = |error: serde_json::Error| {
        let cause = error.to_string().replace(" at line 1 column", " at column");
        Error::new(format!("{place}: not a record of `lds-opt batch`: {cause}"), "run the batch again")
    };
    match serde_json::from_slice::<Versioned>(line).map_err(damaged)?.version {
        version if version == u64::from(VERSION) => serde_json::from_slice(line).map_err(damaged),
        version => Err(Error::new(
            format!("{place}: the record has version {version}, and this lds-opt reads version {VERSION}"),
            "use the lds-opt that wrote it, or a newer one",
        )),
    }
}
