//! Rewrites the module that a device link makes of its bitcode, as with `-fgpu-rdc`.

use super::jobs::{Clang, Plan, is_device_link};
use super::rewriter::{FALL_BACK, Rewriter};
use super::run::{command, expanded, joined, quoted, run, run_tool, scratch, value_of};
use crate::{Failure, process};
use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Clang looks here for its tools first, also where another tool has started it.
const SEARCH_PATH: &str = "COMPILER_PATH";
const LINKERS: [&str; 2] = ["lld", "ld.lld"];
/// Stops after the optimiser, with all the code in one module and LDS not yet lowered.
const TO_IR: [&str; 4] =
    ["--plugin-opt=emit-llvm", "--lto-partitions=1", "-mllvm", "-amdgpu-enable-lower-module-lds=false"];
const TO_CODE: &str = "--lto-newpm-passes=verify";

/// Runs the driver so that it finds [`link`] in place of its linker.
pub fn intercept(
    plan: &Plan,
    rewriter: &Rewriter,
    words: &[OsString],
    scratch: &Path,
) -> Result<(), Failure> {
    if links_by_itself(plan) {
        let message = "with --offload-new-driver, clang 19 links device code where lds-opt cannot get at it";
        rewriter.give_up(Failure::usage_with_help(message, "leave that option out, or use a later clang"))?;
        return run(&mut command(words));
    }
    let (folder, was_called) = (scratch.join("tools"), scratch.join("called"));
    let cannot =
        |error: std::io::Error| Failure::usage(format!("cannot write to {}: {error}", folder.display()));
    fs::create_dir(&folder).map_err(cannot)?;
    for name in LINKERS {
        let call = quoted(&stand_in(plan, rewriter, name));
        let script =
            [&b"#!/bin/sh\n: > "[..], &quoted(&[was_called.clone().into()]), b"\nexec ", &call, b"\"$@\"\n"];
        fs::write(folder.join(name), script.concat()).map_err(cannot)?;
        fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o700)).map_err(cannot)?;
    }
    let mut search_path = folder.clone().into_os_string();
    search_path.extend(std::env::var_os(SEARCH_PATH).into_iter().flat_map(|theirs| [":".into(), theirs]));
    run(command(words).env(SEARCH_PATH, search_path))?;

    if plan.jobs.iter().any(|job| is_device_link(&job.0)) && !was_called.exists() {
        let message = format!("{} chose its linker by a path, so nothing was rewritten", words[0].display());
        return rewriter.give_up(Failure::usage_with_help(message, "leave out --ld-path"));
    }
    Ok(())
}

/// Whether the link has device bitcode, and a wrapper that does not hand that to a linker.
fn links_by_itself(plan: &Plan) -> bool {
    let has_device_code =
        |word: &OsString| fs::read(word).is_ok_and(|file| lds_engine::unpack(&file, None) != Ok(None));
    let wrappers =
        plan.jobs.iter().filter(|job| job.is_linker_wrapper() && plan.clang.version.starts_with("19."));
    wrappers
        .flat_map(|job| &job.0[1..])
        .filter(|word| word.as_encoded_bytes().ends_with(b".o"))
        .any(has_device_code)
}

/// The command that stands for the linker `name`, but for that one's arguments.
fn stand_in(plan: &Plan, rewriter: &Rewriter, name: &str) -> Vec<OsString> {
    let planned = plan.jobs.iter().find(|job| job.name() == name).map(|job| PathBuf::from(&job.0[0]));
    let beside = Some(plan.clang.folder.join(name)).filter(|path| path.exists());
    let mut words = vec![process::program().into()];
    words.extend_from_slice(process::restart_arguments());
    words.extend(["cc".into(), joined("--as-linker=", &plan.clang.folder)]);
    words.push(format!("--clang-version={}", plan.clang.version).into());
    words.extend(rewriter.falls_back.then(|| FALL_BACK.into()));
    words.extend_from_slice(&rewriter.options);
    words.extend(["--".into(), planned.or(beside).unwrap_or(name.into()).into()]);
    words
}

/// Does what the linker's command would, with the rewrite between its optimiser and its code generator.
pub fn link(clang: &Clang, rewriter: &Rewriter, given: &[OsString]) -> Result<(), Failure> {
    let words = expanded(given);
    let output = value_of(&words, "-o").cloned().unwrap_or_default();
    let is_ir = |word: &OsString| *word != output && holds_bitcode(Path::new(word));
    if !is_device_link(&words) || !words[1..].iter().any(is_ir) {
        return run(&mut command(given));
    }
    let scratch = scratch()?;
    let [linked, text, result] =
        ["linked.bc", "linked.ll", "result.bc"].map(|name| scratch.path().join(name));
    run_tool(&[&words[..], &TO_IR.map(OsString::from), &["-o".into(), linked.clone().into()]].concat())?;
    convert(clang, &linked, "-emit-llvm", &text)?;
    if fs::read_to_string(&text).is_ok_and(|text| is_thin(&text)) {
        let message = "ThinLTO never has all device code in one module, which lds-opt needs";
        rewriter.give_up(Failure::usage_with_help(
            message,
            "compile with -foffload-lto=full, or with no LTO option",
        ))?;
        return run(&mut command(given));
    }
    let cpu = words.iter().find_map(|word| word.to_str()?.strip_prefix("-plugin-opt=mcpu="));
    let rewritten =
        rewriter.rewrite(clang, &text, &format!("the linked device code ({})", cpu.unwrap_or("amdgcn")))?;
    convert(clang, &rewritten, "-emit-llvm-bc", &result)?;
    let others = words
        .iter()
        .enumerate()
        .filter(|&(index, word)| index == 0 || !is_ir(word))
        .map(|(_, word)| word.clone());
    run_tool(&others.chain([result.into(), TO_CODE.into()]).collect::<Vec<_>>())
}

/// Between text and bitcode, by the compiler's own LLVM.
fn convert(clang: &Clang, input: &Path, action: &str, output: &Path) -> Result<(), Failure> {
    let options =
        ["-cc1", "-triple", "amdgcn-amd-amdhsa", "-Wno-override-module", "-disable-llvm-passes", action];
    run(command(&[clang.folder.join("clang")])
        .args(options)
        .arg("-o")
        .arg(output)
        .args(["-x", "ir"])
        .arg(input))
}

/// Modules that are compiled for LTO have the first flag, and those for full LTO the second too.
fn is_thin(text: &str) -> bool {
    text.contains("!\"EnableSplitLTOUnit\"") && !text.contains("!\"ThinLTO\", i32 0")
}

/// Whether it is a file of bitcode, or an archive with some.
fn holds_bitcode(path: &Path) -> bool {
    let mut start = Vec::new();
    let is_read =
        path.is_file() && fs::File::open(path).and_then(|file| file.take(8).read_to_end(&mut start)).is_ok();
    // A member's header ends with these two bytes.
    let has_member = |archive: Vec<u8>| {
        archive.windows(6).any(|it| it.starts_with(b"`\n") && lds_engine::is_bitcode(&it[2..]))
    };
    is_read
        && (lds_engine::is_bitcode(&start) || start == b"!<arch>\n" && fs::read(path).is_ok_and(has_member))
}
