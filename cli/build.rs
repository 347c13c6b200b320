//! Stops the build with the name of the package to install if LLVM 22 is missing.

use std::path::PathBuf;
use std::process::{Command, ExitCode};

/// Where the `llvm-sys` crate looks before the path.
const PREFIX: &str = "LLVM_SYS_221_PREFIX";

fn main() -> ExitCode {
    println!("cargo::rerun-if-env-changed={PREFIX}");
    let folder = std::env::var_os(PREFIX).map(|prefix| PathBuf::from(prefix).join("bin")).unwrap_or_default();
    let is_22 = |name| {
        Command::new(folder.join(name))
            .arg("--version")
            .output()
            .is_ok_and(|it| it.stdout.starts_with(b"22."))
    };
    if ["llvm-config-22", "llvm-config22", "llvm22-config", "llvm-config"].into_iter().any(is_22) {
        return ExitCode::SUCCESS;
    }
    println!("cargo::error=LLVM 22 was not found: install the Debian package llvm-22-dev, or set {PREFIX}");
    ExitCode::FAILURE
}
