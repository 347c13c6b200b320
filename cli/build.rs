//! Finds LLVM 22, and has a release of the command carry the parts of it that it uses.

use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{env, fs};

/// Where the `llvm-sys` crate looks before the path.
const PREFIX: &str = "LLVM_SYS_221_PREFIX";
const COMPONENTS: [&str; 6] = ["amdgpu", "passes", "irreader", "bitwriter", "linker", "executionengine"];

fn main() -> ExitCode {
    println!("cargo::rerun-if-env-changed={PREFIX}");
    let folder = env::var_os(PREFIX).map(|prefix| PathBuf::from(prefix).join("bin")).unwrap_or_default();
    let ask = |name: &str, arguments: &[&str]| {
        let output = Command::new(folder.join(name)).args(arguments).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    };
    let names = ["llvm-config-22", "llvm-config22", "llvm22-config", "llvm-config"];
    let Some(config) =
        names.into_iter().find(|name| ask(name, &["--version"]).is_some_and(|it| it.starts_with("22.")))
    else {
        println!(
            "cargo::error=LLVM 22 was not found: install the Debian package llvm-22-dev, or set {PREFIX}"
        );
        return ExitCode::FAILURE;
    };
    // Loading the shared library takes longer than rewriting a small module. Archives take long to link, so
    // other profiles do without.
    let is_release = env::var("PROFILE").is_ok_and(|profile| profile == "release");
    let archives =
        is_release.then(|| ask(config, &[&["--link-static", "--libs"][..], &COMPONENTS].concat())).flatten();
    let archives: Vec<_> =
        archives.iter().flat_map(|it| it.split_whitespace()).filter_map(|it| it.strip_prefix("-l")).collect();
    // Else all that the shared library also defines is exported, and so kept.
    archives.iter().for_each(|name| println!("cargo::rustc-link-arg-bins=-Wl,--exclude-libs=lib{name}.a"));
    let links = if archives.is_empty() { String::new() } else { links(&archives) };
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    match fs::write(out.join("llvm.rs"), links) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            println!("cargo::error=cannot write to {}: {error}", out.display());
            ExitCode::FAILURE
        }
    }
}

/// As attributes, since flags for Cargo would reach the plugin too, which must use its host's LLVM.
fn links(archives: &[&str]) -> String {
    let archives = archives.iter().map(|name| format!("#[link(name = {name:?}, kind = \"static\")]\n"));
    // By their full names, so that no development package is needed.
    let system = ["libstdc++.so.6", "libz.so.1", "libzstd.so.1"];
    let system =
        system.map(|name| format!("#[link(name = {name:?}, kind = \"dylib\", modifiers = \"+verbatim\")]\n"));
    archives.chain(system).collect::<String>() + "#[allow(unsafe_code)]\nunsafe extern \"C\" {}\n"
}
