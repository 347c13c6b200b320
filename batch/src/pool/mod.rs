//! Worker processes, which keep a module that crashes, hangs or swells from ending a run.
//!
//! They talk in lines of JSON. A worker first sends the digest of its settings, and then one [`Reply`] for
//! each step of each [`Task`].

mod death;
mod process;
mod worker;

pub use worker::{Handler, serve};

use crate::corpus::Input;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::journal::Proof;
use crate::profiled::ProfiledRecord;
use crate::record::{Cause, Fault, Record};
use process::Process;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::time::Duration;

/// The running program, even if its file has been replaced since.
pub(crate) const PROGRAM: &str = "/proc/self/exe";
/// A worker can be killed before it has begun, which is no module's fault.
const STARTS: usize = 3;
/// The least time that a worker gets to load LLVM and the rules.
const START_TIME: Duration = Duration::from_secs(30);

/// Is told how many steps are done, and how many there are.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// How to start and watch workers.
pub struct Pool<'a> {
    /// What makes this program [`serve`].
    pub arguments: Vec<OsString>,
    /// How many work at once.
    pub jobs: NonZeroUsize,
    /// The longest that one step may take.
    pub timeout: Duration,
    /// Called after each step.
    pub progress: Progress<'a>,
}

/// A module to read once, and what to do with it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub file: String,
    pub input: OsString,
    pub relative: OsString,
    pub size: u64,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Step {
    pub variant: usize,
    /// If the files still match this, there is nothing to do.
    pub known: Option<Proof>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Unchanged,
    Done { record: Box<ProfiledRecord>, proof: Option<Proof> },
}

impl Task {
    pub(crate) fn new(file: &str, input: &Input, steps: Vec<Step>) -> Self {
        let (path, relative) = (input.path.clone().into(), input.relative.clone().into());
        Self { file: file.to_owned(), input: path, relative, size: input.size, steps }
    }

    fn failure(&self, fault: Fault) -> Reply {
        Reply::Done { record: Box::new(Record::new(&self.file).failed(fault).into()), proof: None }
    }
}

/// What the threads that drive the workers share.
struct Shared<F> {
    waiting: Vec<Task>,
    done: usize,
    note: F,
}

impl Pool<'_> {
    /// Gives `note` exactly one reply for each step. Workers must have loaded these `settings`.
    pub(crate) fn run(
        &self,
        mut tasks: Vec<Task>,
        settings: Digest,
        note: impl FnMut(&Task, Step, Reply) -> Result<()> + Send,
    ) -> Result<()> {
        // The largest go first, so that none is left to run alone at the end.
        tasks.reverse();
        tasks.sort_by_key(|task| task.size);
        let (threads, total) =
            (self.jobs.get().min(tasks.len()), tasks.iter().map(|task| task.steps.len()).sum());
        let shared = Mutex::new(Shared { waiting: tasks, done: 0, note });
        let shared = || shared.lock().expect("no thread panics");
        let deliver = |task: &Task, step, reply| {
            let mut shared = shared();
            shared.done += 1;
            (self.progress)(shared.done, total);
            (shared.note)(task, step, reply)
        };
        let drive = || {
            let mut seat = Seat { pool: self, settings, process: None };
            let result =
                std::iter::from_fn(|| shared().waiting.pop()).try_for_each(|task| seat.run(task, deliver));
            result.inspect_err(|_| shared().waiting.clear())
        };
        (self.progress)(0, total);
        std::thread::scope(|scope| {
            let threads: Vec<_> = (0..threads).map(|_| scope.spawn(drive)).collect();
            threads.into_iter().try_for_each(|thread| thread.join().expect("no thread panics"))
        })
    }
}

/// The place of one worker, which is filled again when it dies.
struct Seat<'a> {
    pool: &'a Pool<'a>,
    settings: Digest,
    process: Option<Process>,
}

impl Seat<'_> {
    fn run(&mut self, mut task: Task, deliver: impl Fn(&Task, Step, Reply) -> Result<()>) -> Result<()> {
        let mut busy = None;
        while let Some(&step) = task.steps.first() {
            let (mut process, is_fresh) = match busy.take() {
                Some(process) => (process, false),
                None => self.hand_over(&task)?,
            };
            let reply = process.receive::<Reply>(self.pool.timeout);
            let cause = reply.as_ref().map_or_else(|fault| Some(fault.cause), Reply::cause);
            // Earlier work may have damaged or fragmented its heap, so a fresh worker decides.
            if !is_fresh && matches!(cause, Some(Cause::Memory | Cause::Crash)) {
                continue;
            }
            busy = reply.is_ok().then_some(process);
            deliver(&task, step, reply.unwrap_or_else(|fault| task.failure(fault)))?;
            task.steps.remove(0);
        }
        self.process = busy;
        Ok(())
    }

    /// A worker that has been sent the task, and whether it is its first.
    fn hand_over(&mut self, task: &Task) -> Result<(Process, bool)> {
        if let Some(mut process) = self.process.take()
            && process.send(task).is_ok()
        {
            return Ok((process, false));
        }
        let help = "each worker reads the rule files and the cost model itself: leave them as they are, and use no pipes";
        let mut reason = String::new();
        for _ in 0..STARTS {
            match self.start(task) {
                Ok((process, settings)) if settings == self.settings => return Ok((process, true)),
                Ok(_) => return Err(Error::new("the rules or the cost model changed during the run", help)),
                Err(fault) => reason = fault.message,
            }
        }
        Err(Error::new(format!("cannot start a worker: {reason}"), help))
    }

    fn start(&self, task: &Task) -> Result<(Process, Digest), Fault> {
        let broken = |error: std::io::Error| Fault::new(Cause::Crash, error.to_string());
        let mut process = Process::spawn(&self.pool.arguments).map_err(broken)?;
        let settings = process.receive(self.pool.timeout.max(START_TIME))?;
        if settings == self.settings {
            process.send(task).map_err(broken)?;
        }
        Ok((process, settings))
    }
}

impl Reply {
    fn cause(&self) -> Option<Cause> {
        match self {
            Self::Unchanged => None,
            Self::Done { record, .. } => record.cause,
        }
    }
}
