//! One worker, from the inside.

use super::{Reply, Task};
use crate::digest::Digest;
use crate::record::{Cause, Fault, json_line};
use rustix::process::{Resource, Rlimit, Signal, getrlimit, set_parent_process_death_signal, setrlimit};
use serde::Serialize;
use std::fs;
use std::io::{self, Write};

/// What a worker does with each module.
pub trait Handler {
    /// The parent refuses a worker whose settings are not its own.
    fn settings(&self) -> Digest;

    /// Sends one reply for each of the task's steps, in order.
    fn handle(&self, task: &Task, bytes: Vec<u8>, send: &mut dyn FnMut(Reply));
}

/// Does the tasks on stdin until it closes. The process may take `memory` bytes more than it now has.
pub fn serve(handler: &dyn Handler, memory: u64) -> io::Result<()> {
    // If the parent is gone already, no task will come.
    set_parent_process_death_signal(Some(Signal::KILL))?;
    limit_memory(memory)?;
    // Only for `top`, which would show the name of the link that started it.
    let _ = fs::write("/proc/self/comm", "lds-opt");

    send(&handler.settings());
    for line in io::stdin().lines() {
        let task: Task = serde_json::from_str(&line?)?;
        match read(&task) {
            Ok(bytes) => handler.handle(&task, bytes, &mut |reply| send(&reply)),
            Err(fault) => task.steps.iter().for_each(|_| send(&task.failure(fault.clone()))),
        }
    }
    Ok(())
}

fn read(task: &Task) -> Result<Vec<u8>, Fault> {
    fs::read(&task.input).map_err(|error| match error.kind() {
        io::ErrorKind::OutOfMemory => Fault::out_of_memory(),
        _ => Fault::new(Cause::Read, format!("cannot read the input: {error}")),
    })
}

fn send(message: &impl Serialize) {
    // This fails only once the parent is gone, and then stdin ends too.
    let _ = io::stdout().write_all(json_line(message).as_bytes());
}

/// Limits the heap. The stack is mapped already, so it counts as what the process has.
fn limit_memory(more: u64) -> io::Result<()> {
    let status = fs::read_to_string("/proc/self/status")?;
    let held = status.lines().find_map(|line| line.strip_prefix("VmData:")?.split_whitespace().next());
    let kibibytes: u64 = held.and_then(|held| held.parse().ok()).ok_or(io::ErrorKind::InvalidData)?;
    let Rlimit { current, maximum } = getrlimit(Resource::Data);
    let limit = (kibibytes << 10).saturating_add(more).min(current.unwrap_or(u64::MAX));
    Ok(setrlimit(Resource::Data, Rlimit { current: Some(limit), maximum })?)
}
