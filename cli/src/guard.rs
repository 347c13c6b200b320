//! Ends the process with a message and an exit code where it would otherwise crash.
//!
//! LLVM's bitcode reader trusts its input: on a damaged file it can abort, fault, loop or ask for all memory. A crash
//! while reading is therefore the file's fault. Some damage also passes LLVM's verifier, so after a later crash the
//! process starts afresh as an autopsy, to see whether LLVM can write that file back unchanged. If so, the fault is ours.
#![allow(unsafe_code)]

use crate::{output, process};
use lds_engine::Ir;
use libc::{c_char, c_int};
use miette::MietteDiagnostic;
use std::ffi::{CStr, CString};
use std::fs::{self, File};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{io, ptr};

/// Reading may take this much memory, and as much again for each 4 MiB of input.
const READING_BYTES: u64 = 512 << 20;

/// The processor time after which reading is taken to loop, and as much again for each 2 MiB. It needs under a fiftieth.
const READING_SECONDS: usize = 10;

const CRASHES: [(c_int, &CStr); 7] = [
    (libc::SIGABRT, c"aborted; memory may have run out"),
    (libc::SIGBUS, c"bus error"),
    (libc::SIGFPE, c"arithmetic fault"),
    (libc::SIGILL, c"illegal instruction"),
    (libc::SIGSEGV, c"segmentation fault"),
    (libc::SIGTRAP, c"trap"),
    (libc::SIGVTALRM, c"endless loop"),
];

/// What to say after a crash in the reader, made beforehand because a signal handler may not allocate.
struct Blame {
    message: String,
    stderr: OwnedFd,
}

/// Set while LLVM reads a file.
static BLAME: AtomicPtr<Blame> = AtomicPtr::new(ptr::null_mut());
/// The name of the file that was read last.
static SUSPECT: AtomicPtr<c_char> = AtomicPtr::new(ptr::null_mut());
/// The first argument of an autopsy. The others are the cause of the crash and the suspect.
const AUTOPSY: &CStr = c"(autopsy)";
/// The words that start this program again, and room for them with an autopsy's.
static RESTART: OnceLock<Vec<CString>> = OnceLock::new();
const MOST_WORDS: usize = 16;

/// Catches panics, LLVM's fatal errors and fatal signals from now on.
pub fn install() {
    let words = std::env::args_os().take(1).chain(process::restart_arguments().iter().cloned());
    RESTART.get_or_init(|| words.filter_map(|word| CString::new(word.as_bytes()).ok()).collect());
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" ({place})")).unwrap_or_default();
        die(&format!("{}{place}", panic.payload_as_str().unwrap_or("panic")))
    }));
    lds_engine::on_fatal_error(die);
    // SAFETY: the handler makes only calls that are safe in one. Rust gives each thread a stack for signals.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_NODEFER;
        for (signal, _) in CRASHES {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
        // A write past `ulimit -f` then fails like any other, and its temporary file is removed.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// Has `read` parse the file `name` of `size` bytes, with bounded memory and work. If it crashes, the process exits with 2.
pub fn reading<T>(name: &str, size: usize, read: impl FnOnce() -> T) -> T {
    // The limit and stderr belong to the whole process.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let (Ok(stderr), Ok(null)) = (io::stderr().as_fd().try_clone_to_owned(), File::create("/dev/null"))
    else {
        return read();
    };
    // Not dropped by unwinding: a C++ exception ends in an abort, which must still find it.
    let blame = Box::into_raw(Box::new(Blame { message: damaged(name), stderr }));
    BLAME.store(blame, Ordering::SeqCst);
    // LLVM and the C++ runtime print their own last words.
    redirect_stderr(&null);
    let limit = data_limit();
    let allowed = data_in_use().saturating_add(READING_BYTES + size as u64 * (READING_BYTES >> 22));
    set_data_limit(libc::rlimit { rlim_cur: limit.rlim_cur.min(allowed), ..limit });

    set_alarm(READING_SECONDS * (1 + (size >> 21)));
    let result = read();
    set_alarm(0);

    set_data_limit(limit);
    // SAFETY: it came from `into_raw` above, and is no longer shared.
    let blame = unsafe { Box::from_raw(BLAME.swap(ptr::null_mut(), Ordering::SeqCst)) };
    redirect_stderr(&blame.stderr);
    // Never freed, as a signal handler may be reading it.
    SUSPECT.store(CString::new(name).map_or(ptr::null_mut(), CString::into_raw), Ordering::SeqCst);
    result
}

/// If this process is an autopsy, holds it and exits.
pub fn hold_autopsy() {
    let arguments: Vec<_> =
        process::arguments().iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let [first, cause, suspect] = &arguments[..] else { return };
    if first.as_bytes() != AUTOPSY.to_bytes() {
        return;
    }
    // A pipe cannot be read twice.
    if fs::metadata(suspect).is_ok_and(|file| file.is_file())
        && let Ok(bytes) = fs::read(suspect)
    {
        let write_back = || Ir::parse(suspect, &bytes).map(|ir| (ir.to_text().len(), ir.to_bitcode().len()));
        let _ = reading(suspect, bytes.len(), write_back);
    }
    die(cause)
}

fn damaged(name: &str) -> String {
    let message = format!("{name}: the file is damaged: LLVM crashed or ran out of memory while reading it");
    let help = "the file may be cut short: build or copy it again";
    output::message(&MietteDiagnostic::new(message).with_code("lds::input").with_help(help), false)
}

extern "C" fn on_signal(signal: c_int) {
    let cause = CRASHES.iter().find(|crash| crash.0 == signal).map_or(c"fatal signal", |crash| crash.1);
    let suspect = SUSPECT.load(Ordering::SeqCst).cast_const();
    if BLAME.load(Ordering::SeqCst).is_null() && !suspect.is_null() {
        let restart = RESTART.get().into_iter().flatten().map(|word| word.as_ptr());
        let mut arguments = [ptr::null(); MOST_WORDS + 1];
        let words = restart.chain([AUTOPSY.as_ptr(), cause.as_ptr(), suspect]);
        arguments[..MOST_WORDS].iter_mut().zip(words).for_each(|(place, word)| *place = word);
        // SAFETY: the strings are never freed, and `execv` is safe in a signal handler.
        unsafe { libc::execv(c"/proc/self/exe".as_ptr(), arguments.as_ptr()) };
    }
    die(cause.to_str().unwrap_or_default())
}

fn die(cause: &str) -> ! {
    // SAFETY: a pointer that is set is live. `write` and `_exit` are safe in a signal handler.
    unsafe {
        let write = |fd, text: &str| libc::write(fd, text.as_ptr().cast(), text.len());
        if let Some(blame) = BLAME.load(Ordering::SeqCst).as_ref() {
            write(blame.stderr.as_raw_fd(), &blame.message);
            libc::_exit(2);
        }
        for text in
            ["lds-opt: internal error: ", cause, "\nPlease report this, with the command and its input.\n"]
        {
            write(libc::STDERR_FILENO, text);
        }
        libc::_exit(1)
    }
}

/// In the process's own processor time, which a busy machine does not use up. 0 turns it off.
fn set_alarm(seconds: usize) {
    let never = libc::timeval { tv_sec: 0, tv_usec: 0 };
    let timer =
        libc::itimerval { it_interval: never, it_value: libc::timeval { tv_sec: seconds as _, ..never } };
    // SAFETY: it only reads `timer`.
    unsafe {
        libc::syscall(libc::SYS_setitimer, libc::ITIMER_VIRTUAL, &timer, ptr::null::<libc::itimerval>())
    };
}

fn redirect_stderr(to: &impl AsRawFd) {
    // SAFETY: both descriptors are open.
    unsafe { libc::dup2(to.as_raw_fd(), libc::STDERR_FILENO) };
}

/// The bytes that count towards the data limit now; without /proc, so many that nothing is limited.
fn data_in_use() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmData:"));
    let kibibytes = line.and_then(|line| line.split_whitespace().next()?.parse::<u64>().ok());
    kibibytes.map_or(u64::MAX, |kibibytes| kibibytes << 10)
}

fn data_limit() -> libc::rlimit {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: it only writes `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_DATA, &mut limit) };
    limit
}

fn set_data_limit(limit: libc::rlimit) {
    // SAFETY: it only reads `limit`.
    unsafe { libc::setrlimit(libc::RLIMIT_DATA, &limit) };
}
