//! Runs the end-to-end tests in `tests/`.

use std::path::Path;
use std::process::Command;

#[test]
fn end_to_end() {
    let tools =
        Command::new("llvm-config-22").arg("--bindir").output().expect("llvm-config-22 is installed").stdout;
    let status = Command::new(Path::new(String::from_utf8(tools).unwrap().trim()).join("lit"))
        .args(["--succinct", "--verbose", concat!("-Dlds_opt=", env!("CARGO_BIN_EXE_lds-opt"))])
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests"))
        .status()
        .expect("lit, of the package llvm-22-tools, is installed");
    assert!(status.success(), "some end-to-end tests failed");
}
