//! What the interpreter cannot see: whether LLVM's later passes and its back end are told the truth.

use std::io::Write;
use std::process::{Command, Stdio};

/// The stdout of one of LLVM's tools. Any message of the tool is a failure, unless it ends with `excused`.
fn run(tool: &str, arguments: &[&str], input: &str, excused: Option<&str>) -> Result<String, String> {
    let mut command = Command::new(tool);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().expect("LLVM 22's tools are installed");
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    let is_excused = |line: &str| line.is_empty() || excused.is_some_and(|end| line.ends_with(end));
    match output.status.success() && messages.lines().all(is_excused) {
        true => Ok(String::from_utf8(output.stdout).unwrap()),
        false => Err(format!("{tool}: {messages}")),
    }
}

/// The module after `opt -O2`, which `llc` must then compile. An exported function that no kernel reaches keeps
/// its variables, and both lds-opt and `llc` warn of that.
pub fn optimised(text: &str, has_unreached: bool) -> Result<String, String> {
    let excused = has_unreached.then_some("local memory global used by non-kernel function");
    let optimised = run("opt-22", &["-S", "-O2"], text, None)?;
    run("llc-22", &["-O1", "-filetype=null"], &optimised, excused)?;
    Ok(optimised)
}

/// Holds each function of a rewritten module to what its metadata promises.
pub fn check_metadata(text: &str) -> Result<(), String> {
    for function in text.split("\ndefine ").skip(1) {
        let has = |wanted: &str, metadata: &str, is_present: bool| {
            function.lines().any(|line| line.contains(wanted) && line.contains(metadata) == is_present)
        };
        if has("call void @llvm.amdgcn.global.load.lds", "!alias.scope", false)
            && has("= load", "!alias.scope", true)
        {
            return Err("a read with a scope will not wait for a direct load without one".into());
        } else if !function.contains("%stack = alloca") && function.contains("!noalias.addrspace") {
            return Err("an atomic in LDS promises to stay out of LDS".into());
        }
    }
    Ok(())
}
