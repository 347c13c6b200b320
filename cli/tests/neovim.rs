//! The language server and the published set-up, through a real editor's client.

use std::path::Path;
use std::process::{Command, Stdio};

#[test]
fn neovim_checks_completes_navigates_and_formats_both_forms() {
    let scripts = Path::new(env!("CARGO_MANIFEST_DIR")).join("../editors/neovim");
    let binaries = Path::new(env!("CARGO_BIN_EXE_lds-opt")).with_file_name("");
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new("nvim")
        .args(["--headless", "--clean", "-n", "-S"])
        .arg(scripts.join("lds-opt.lua"))
        .arg("-S")
        .arg(scripts.join("test.lua"))
        // Reached only if the script cannot be loaded, which would leave Neovim waiting.
        .args(["-c", "cquit!"])
        .current_dir(&folder)
        .env(
            "PATH",
            std::env::join_paths([binaries].into_iter().chain(std::env::split_paths(&path))).unwrap(),
        )
        .envs(["XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"].map(|name| (name, folder.path())))
        .stdin(Stdio::null())
        .output()
        .expect("this test needs `nvim`, from the package `neovim`");
    let said = String::from_utf8_lossy(&output.stdout);
    assert_eq!(said, "passed\n", "{}", String::from_utf8_lossy(&output.stderr));
}
