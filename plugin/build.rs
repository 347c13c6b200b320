//! Compiles the C++ shim against the LLVM that the engine links.

use std::process::Command;

fn main() {
    let llvm_config = std::env::var("DEP_LLVM_22_CONFIG_PATH")
        .expect("LLVM 22 was not found: install the Debian package llvm-22-dev");
    let flags = Command::new(llvm_config).arg("--cxxflags").output().expect("llvm-config runs").stdout;
    let mut shim = cc::Build::new();
    for flag in String::from_utf8_lossy(&flags).split_whitespace() {
        // As system headers, LLVM's own give no warnings.
        match flag.strip_prefix("-I") {
            Some(folder) => shim.flag("-isystem").flag(folder),
            None => shim.flag(flag),
        };
    }
    shim.cpp(true)
        .opt_level(1)
        .define("LDS_OPT_VERSION", concat!('"', env!("CARGO_PKG_VERSION"), '"'))
        .files(["shim/plugin.cpp", "shim/reminder.cpp", "shim/rewrite.cpp"])
        .compile("shim");
    println!("cargo::rerun-if-changed=shim");
}
