//! Other programs, whose messages and exit codes pass through.

use crate::Failure;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use tempfile::TempDir;

/// The exit codes of a shell for a program that is missing, and for one that a signal ended.
const NOT_FOUND: u8 = 127;
const SIGNALLED: i32 = 128;

pub fn scratch() -> Result<TempDir, Failure> {
    let folder = tempfile::Builder::new().prefix("lds-opt-").tempdir();
    folder.map_err(|error| Failure::usage(format!("cannot make a temporary folder: {error}")))
}

pub fn command(words: &[impl AsRef<OsStr>]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

pub fn cannot_start(command: &Command, error: &io::Error) -> Failure {
    Failure {
        code: NOT_FOUND,
        ..Failure::usage(format!("cannot run {}: {error}", command.get_program().display()))
    }
}

pub fn run(command: &mut Command) -> Result<(), Failure> {
    let status = command.status().map_err(|error| cannot_start(command, &error))?;
    outcome(command, status)
}

/// The same for one of LLVM's tools, which can take its arguments from a file if they are too long for the system.
pub fn run_tool(words: &[OsString]) -> Result<(), Failure> {
    let mut direct = command(words);
    match direct.status() {
        Ok(status) => outcome(&direct, status),
        Err(error) if error.kind() == io::ErrorKind::ArgumentListTooLong => {
            let mut file = tempfile::NamedTempFile::new().map_err(|error| cannot_start(&direct, &error))?;
            // Clang and lld choose what to be by their first arguments.
            let (first, rest) = words.split_at(if words[1] == "-flavor" { 3 } else { 2 });
            file.write_all(&quoted(rest)).map_err(|error| cannot_start(&direct, &error))?;
            run(command(first).arg(joined("@", file.path())))
        }
        Err(error) => Err(cannot_start(&direct, &error)),
    }
}

pub fn outcome(command: &Command, status: ExitStatus) -> Result<(), Failure> {
    match (status.code(), status.signal()) {
        (Some(0), _) => Ok(()),
        (Some(code), _) => Err(Failure { code: code as u8, ..Failure::silent() }),
        (None, signal) => Err(Failure {
            code: (SIGNALLED + signal.unwrap_or(0)) as u8,
            ..Failure::usage(format!("{} ended with {status}", command.get_program().display()))
        }),
    }
}

/// Words as a shell and a response file both read them.
pub fn quoted(words: &[OsString]) -> Vec<u8> {
    let escaped = |byte: &u8| [b'\\', *byte].into_iter().skip(usize::from(!b"\"\\$`".contains(byte)));
    let quote = |word: &OsString| {
        [b'"'].into_iter().chain(word.as_bytes().iter().flat_map(escaped)).chain(*b"\" ").collect::<Vec<_>>()
    };
    words.iter().flat_map(quote).collect()
}

/// The words, with those of each response file in its place.
pub fn expanded(words: &[OsString]) -> Vec<OsString> {
    let of_file = |word: &OsString| {
        let text = std::fs::read(OsStr::from_bytes(word.as_bytes().strip_prefix(b"@")?)).ok()?;
        Some(shlex::bytes::split(&text)?.into_iter().map(OsString::from_vec).collect())
    };
    words.iter().flat_map(|word| of_file(word).unwrap_or_else(|| vec![word.clone()])).collect()
}

pub fn joined(prefix: &str, path: &Path) -> OsString {
    OsString::from_iter([OsStr::new(prefix), path.as_os_str()])
}

/// The word after the last `flag`.
pub fn value_of<'w>(words: &'w [OsString], flag: &str) -> Option<&'w OsString> {
    words.windows(2).rfind(|pair| pair[0] == flag).map(|pair| &pair[1])
}
