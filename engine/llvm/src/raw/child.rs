//! Runs work in a forked copy of the process, as LLVM ends the process on many errors.

use super::FromRaw;
use inkwell::llvm_sys::error_handling::{LLVMInstallFatalErrorHandler, LLVMResetFatalErrorHandler};
use std::ffi::c_char;
use std::fs::File;
use std::io::{self, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::sync::OnceLock;

/// The last byte that a child writes says what the others are. Without one, it crashed.
const RESULT: u8 = 0;
const ERROR: u8 = 1;

/// Set in the child only.
static ANSWER: OnceLock<PipeWriter> = OnceLock::new();

/// Gives what `work` returns, or why it did not return. Nothing that it changes is seen here.
///
/// No other thread may be inside LLVM meanwhile, as the child would wait for the locks that it holds.
pub fn in_child(work: impl FnOnce() -> Result<Vec<u8>, String>) -> Result<Vec<u8>, String> {
    let cannot = |error: io::Error| format!("cannot start a process: {error}");
    let (mut reader, writer) = io::pipe().map_err(cannot)?;
    // SAFETY: the child has only this thread, and never returns from here.
    let child = match unsafe { libc::fork() } {
        -1 => return Err(cannot(io::Error::last_os_error())),
        0 => {
            ANSWER.get_or_init(|| writer);
            detach();
            let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
            answer(result.unwrap_or_else(|_| Err("it crashed".into())))
        }
        child => child,
    };
    drop(writer);
    let (mut bytes, mut status) = (Vec::new(), 0);
    let read = reader.read_to_end(&mut bytes);
    drop(reader);
    // SAFETY: it only writes `status`.
    while unsafe { libc::waitpid(child, &mut status, 0) } == -1
        && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
    {}
    match bytes.pop().filter(|_| read.is_ok() && status == 0) {
        Some(RESULT) => Ok(bytes),
        Some(ERROR) => Err(String::from_utf8_lossy(&bytes).into()),
        _ => Err("it crashed, or ran out of memory".into()),
    }
}

/// Ends the child with an error.
pub fn fail(message: String) -> ! {
    answer(Err(message))
}

fn answer(result: Result<Vec<u8>, String>) -> ! {
    let (mut bytes, last) = result.map_or_else(|error| (error.into(), ERROR), |bytes| (bytes, RESULT));
    bytes.push(last);
    let is_sent = ANSWER.get().is_some_and(|mut pipe| pipe.write_all(&bytes).is_ok());
    // SAFETY: it skips the parent's destructors and buffers.
    unsafe { libc::_exit((!is_sent).into()) }
}

/// Makes the child end with its parent and in silence, whatever handlers the parent has.
fn detach() {
    extern "C" fn on_fatal_error(reason: *const c_char) {
        fail(String::from_raw(reason))
    }
    // SAFETY: these calls change only this process's own settings.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        for signal in [libc::SIGABRT, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGSEGV, libc::SIGTRAP]
        {
            libc::signal(signal, libc::SIG_DFL);
        }
        if let Ok(null) = File::create("/dev/null") {
            libc::dup2(null.as_raw_fd(), libc::STDOUT_FILENO);
            libc::dup2(null.as_raw_fd(), libc::STDERR_FILENO);
        }
        LLVMResetFatalErrorHandler();
        LLVMInstallFatalErrorHandler(Some(on_fatal_error));
    }
}
