//! How this process was started, and how to start another like it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

/// An interpreter that runs the command from a library, as Python does.
#[derive(Debug)]
pub struct Host {
    /// What makes the interpreter run the command, with the command's arguments after these.
    pub restart: Vec<OsString>,
    /// The file that holds the command's code.
    pub library: PathBuf,
    /// The command's arguments, without its name.
    pub arguments: Vec<OsString>,
}

static HOST: OnceLock<Host> = OnceLock::new();

pub fn set_host(host: Host) {
    HOST.get_or_init(|| host);
}

/// The command's arguments, without its name.
pub fn arguments() -> Vec<OsString> {
    HOST.get().map_or_else(|| std::env::args_os().skip(1).collect(), |host| host.arguments.clone())
}

/// What goes between this program's name and the arguments of another run.
pub fn restart_arguments() -> &'static [OsString] {
    HOST.get().map_or(&[], |host| &host.restart)
}

pub fn program() -> PathBuf {
    std::env::current_exe().unwrap_or_else(|_| "lds-opt".into())
}

/// Another run of the command.
pub fn command() -> Command {
    let mut command = Command::new(program());
    command.args(restart_arguments());
    command
}

/// The file that holds the command's code, if that is not the program.
pub fn library() -> Option<&'static PathBuf> {
    HOST.get().map(|host| &host.library)
}
