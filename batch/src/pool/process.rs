//! One worker, as its parent sees it.

use super::{PROGRAM, Task, death};
use crate::record::{Cause, Fault, json_line};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::de::DeserializeOwned;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

/// Time is counted in slices, so that a run that is suspended for an hour is charged one of them.
const SLICE: Duration = Duration::from_millis(500);
/// How much of the end of its stderr is kept.
const LAST_WORDS: usize = 4096;
const CHUNK: usize = 16 << 10;

/// It is killed when this is dropped.
pub(super) struct Process {
    child: Child,
    stdin: ChildStdin,
    stdout: ChildStdout,
    stderr: ChildStderr,
    /// From stdout, and not yet a whole line that was asked for.
    received: Vec<u8>,
    /// From stderr, since the last task was sent.
    remarks: Vec<u8>,
}

impl Process {
    pub fn spawn(arguments: &[OsString]) -> io::Result<Self> {
        let mut command = Command::new(PROGRAM);
        command.arg0(std::env::args_os().next().unwrap_or_default()).args(arguments);
        // A backtrace would push the cause out of its last words.
        command.env("RUST_BACKTRACE", "0");
        // The allocator would map a GiB before the memory limit is set, and abort without saying why.
        command.env("MIMALLOC_ARENA_RESERVE", "32M").env("MIMALLOC_SHOW_ERRORS", "1");
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((stdin, stdout), stderr) = pipes.expect("all three are piped");
        Ok(Self { child, stdin, stdout, stderr, received: Vec::new(), remarks: Vec::new() })
    }

    /// A task fits in the pipe, so this does not wait.
    pub fn send(&mut self, task: &Task) -> io::Result<()> {
        self.remarks.clear();
        self.stdin.write_all(json_line(task).as_bytes())
    }

    /// Its next line. After a fault, it is of no more use.
    pub fn receive<T: DeserializeOwned>(&mut self, timeout: Duration) -> Result<T, Fault> {
        let lost =
            |error: &dyn std::error::Error| Fault::new(Cause::Crash, format!("lost the worker: {error}"));
        let (mut left, mut searched) = (timeout, 0);
        loop {
            if let Some(end) = self.received[searched..].iter().position(|&byte| byte == b'\n') {
                let line: Vec<_> = self.received.drain(..=searched + end).collect();
                return serde_json::from_slice(&line).map_err(|error| lost(&error));
            } else if left.is_zero() {
                let message = format!("the worker was stopped after {} s", timeout.as_secs_f64());
                return Err(Fault::new(Cause::Timeout, message).with_help("raise --timeout"));
            }
            searched = self.received.len();
            let start = Instant::now();
            match self.read_some(left.min(SLICE)) {
                Ok(false) => return Err(self.post_mortem().unwrap_or_else(|error| lost(&error))),
                Err(error) if error.kind() != io::ErrorKind::Interrupted => return Err(lost(&error)),
                _ => left = left.saturating_sub(start.elapsed().min(SLICE)),
            }
        }
    }

    /// Waits for either stream, and says whether stdout is still open.
    fn read_some(&mut self, time: Duration) -> io::Result<bool> {
        let mut streams =
            [PollFd::new(&self.stdout, PollFlags::IN), PollFd::new(&self.stderr, PollFlags::IN)];
        poll(&mut streams, Timespec::try_from(time).ok().as_ref())?;
        let [has_output, has_remark] = streams.map(|stream| !stream.revents().is_empty());
        if has_remark {
            append(&mut self.stderr, &mut self.remarks)?;
            self.remarks.drain(..self.remarks.len().saturating_sub(LAST_WORDS));
        }
        Ok(!has_output || append(&mut self.stdout, &mut self.received)? > 0)
    }

    fn post_mortem(&mut self) -> io::Result<Fault> {
        self.stderr.read_to_end(&mut self.remarks)?;
        Ok(death::explain(self.child.wait()?, &String::from_utf8_lossy(&self.remarks)))
    }
}

fn append(stream: &mut impl Read, bytes: &mut Vec<u8>) -> io::Result<usize> {
    let mut chunk = [0; CHUNK];
    let count = stream.read(&mut chunk)?;
    bytes.extend_from_slice(&chunk[..count]);
    Ok(count)
}

impl Drop for Process {
    fn drop(&mut self) {
        // Either fails only if it is already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
