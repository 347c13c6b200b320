//! A run over a corpus, as its parent process sees it.

use crate::corpus::Corpus;
use crate::digest::Digest;
use crate::error::Result;
use crate::folder::{self, Folder};
use crate::journal::{Entry, Journal, Proof};
use crate::pool::{self, Pool, Reply, Step, Task};
use crate::shard::Shard;
use crate::summary::{Run, Summary};
use lds_engine::Engine;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// What to do to each module. The parent and its workers each build one from the same arguments.
pub struct Batch {
    /// One for each value of a sweep, or just one.
    pub variants: Vec<Variant>,
    /// The part of the corpus to do.
    pub shard: Shard,
    /// Whether to leave the modules in the output folders as they are.
    pub dry_run: bool,
}

/// One way to rewrite, with its own folder of results.
pub struct Variant {
    /// `NAME=VALUE` in a sweep.
    pub setting: Option<String>,
    /// The rules and options.
    pub engine: Engine,
    /// Of the engine and of all else that can change a record, but not of the program itself.
    pub settings: Digest,
    /// Where its modules and records go.
    pub folder: PathBuf,
}

impl Batch {
    /// What a worker must arrive at, too.
    pub fn settings(&self) -> Digest {
        Digest::of(self.variants.iter().map(|variant| variant.settings).collect::<Vec<_>>())
    }

    /// Rewrites the modules that earlier runs have not, and writes the records of all.
    pub fn run(&self, corpus: &Corpus, pool: &Pool) -> Result<Summary> {
        self.variants.iter().try_for_each(|variant| corpus.check_output(&variant.folder))?;
        let build = build()?;
        let claim = |variant: &Variant| {
            let settings = Digest::of((variant.settings, build));
            Ok((Folder::claim(&variant.folder, self.shard, settings)?, settings))
        };
        let claims: Vec<_> = self.variants.iter().map(claim).collect::<Result<_>>()?;
        let mut ledgers: Vec<_> = claims.into_iter().map(Ledger::begin).collect::<Result<_>>()?;

        let own = corpus.modules.iter().filter(|(file, _)| self.shard.holds(file));
        let tasks = own.map(|(file, input)| {
            let known = ledgers.iter().map(|ledger| ledger.proof(file, self.dry_run));
            Task::new(
                file,
                input,
                known.enumerate().map(|(variant, known)| Step { variant, known }).collect(),
            )
        });
        pool.run(tasks.collect(), self.settings(), |task, step, reply| {
            ledgers[step.variant].note(task, reply, self.dry_run)
        })?;

        let finish = |(ledger, variant): (Ledger, &Variant)| {
            ledger.folder.finish(&ledger.entries)?;
            let records = ledger.entries.values().map(|entry| &entry.record);
            Ok(Run::new(variant.setting.clone(), records, ledger.reused))
        };
        ledgers.into_iter().zip(&self.variants).map(finish).collect::<Result<_>>().map(Summary::new)
    }
}

/// Builds with one version number can differ, so the program's own bytes count.
fn build() -> Result<Digest> {
    Ok(Digest::of((Digest::of_file(Path::new(pool::PROGRAM))?, lds_engine::llvm_version())))
}

/// What is known of the modules of one variant.
struct Ledger {
    folder: Folder,
    settings: Digest,
    journal: Journal,
    earlier: BTreeMap<String, Entry>,
    entries: BTreeMap<String, Entry>,
    reused: usize,
}

impl Ledger {
    fn begin((folder, settings): (Folder, Digest)) -> Result<Self> {
        let (journal, earlier) = folder.begin()?;
        Ok(Self { folder, settings, journal, earlier, entries: BTreeMap::new(), reused: 0 })
    }

    /// What a worker must find for an earlier record to stand.
    fn proof(&self, file: &str, dry_run: bool) -> Option<Proof> {
        let entry = self.earlier.get(file)?;
        entry.proof.filter(|proof| dry_run || proof.output.is_some() || !entry.record.is_ok())
    }

    fn note(&mut self, task: &Task, reply: Reply, dry_run: bool) -> Result<()> {
        let is_new = !matches!(reply, Reply::Unchanged);
        let entry = match reply {
            Reply::Done { record, proof } => Entry { settings: self.settings, proof, record: *record },
            Reply::Unchanged => self.earlier.remove(&task.file).expect("a proof comes from an earlier entry"),
        };
        if !entry.record.is_ok() && !dry_run {
            folder::remove(&self.folder.path.join(&task.relative))?;
        }
        if is_new {
            self.journal.append(&entry)?;
        } else {
            self.reused += 1;
        }
        self.entries.insert(task.file.clone(), entry);
        Ok(())
    }
}
