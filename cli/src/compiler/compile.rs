//! Runs a driver's jobs in its place.

use super::jobs::{Job, Plan, is_code_generation, is_device_link};
use super::rewriter::Rewriter;
use super::run::{command, run, run_tool, value_of};
use crate::{Failure, output};
use std::ffi::OsString;
use std::path::Path;

/// What must not act a second time, or does not go with IR as text; each with the number of its values.
const FRONT_END_ONLY: [(&str, usize); 4] = [
    ("-discard-value-names", 0),
    ("-mlink-bitcode-file", 1),
    ("-mlink-builtin-bitcode", 1),
    ("-dependency-file", 1),
];

pub fn replay(plan: &Plan, rewriter: &Rewriter, words: &[OsString], scratch: &Path) -> Result<(), Failure> {
    // For the driver's own messages and files.
    run(command(words).arg("-fdriver-only"))?;
    for (index, job) in plan.jobs.iter().enumerate() {
        let output = value_of(&job.0, "-o").map(Path::new);
        // The driver has taken its temporary folders away again.
        if let Some(folder) = output.and_then(Path::parent).filter(|folder| folder.starts_with(scratch)) {
            std::fs::create_dir_all(folder).ok();
        }
        let result = match job.generates_device_code() {
            true => in_halves(job, plan, rewriter, &scratch.join(format!("{index}.ll"))),
            false => run_tool(&job.0),
        };
        if let Err(failure) = result {
            // An older output would pass for this one.
            output.filter(|output| output.is_file()).inspect(|output| drop(std::fs::remove_file(output)));
            report_like_the_driver(&words[0], job, &failure);
            return Err(failure);
        }
    }
    Ok(())
}

/// Optimises to IR, rewrites that, and generates code from the result with the same options.
fn in_halves(job: &Job, plan: &Plan, rewriter: &Rewriter, ir: &Path) -> Result<(), Failure> {
    let to_ir = |word: &OsString| if is_code_generation(word) { "-emit-llvm".into() } else { word.clone() };
    // Of two options, the last one counts.
    run_tool(&job.0.iter().map(to_ir).chain(["-o".into(), ir.into()]).collect::<Vec<_>>())?;

    let [file, cpu] =
        ["-main-file-name", "-target-cpu"].map(|flag| value_of(&job.0, flag).cloned().unwrap_or_default());
    let rewritten = rewriter.rewrite(&plan.clang, ir, &format!("{} ({})", file.display(), cpu.display()))?;

    // The job ends with `-x LANGUAGE FILE`.
    let (mut words, mut rest) = (Vec::new(), job.0[..job.0.len().saturating_sub(3)].iter());
    while let Some(word) = rest.next() {
        match FRONT_END_ONLY.iter().find(|(flag, _)| word == flag) {
            Some(&(_, values)) => rest.by_ref().take(values).for_each(drop),
            None => words.push(word.clone()),
        }
    }
    words.extend(["-disable-llvm-passes".into(), "-x".into(), "ir".into(), rewritten.into()]);
    run_tool(&words)
}

/// Clang's own jobs explain themselves. After any other, the driver adds a line.
fn report_like_the_driver(driver: &OsString, job: &Job, failure: &Failure) {
    if job.is_clang() || !failure.diagnostics.is_empty() {
        return;
    }
    let tool = match job.name() {
        _ if job.0.iter().any(|word| word == "elf64_amdgpu") => "amdgcn-link".into(),
        name if is_device_link(&job.0) || name.contains("ld") => "linker".into(),
        name => name,
    };
    let (driver, code) = (Path::new(driver).file_name().unwrap_or_default().display(), failure.code);
    output::remark(format!(
        "{driver}: error: {tool} command failed with exit code {code} (use -v to see invocation)\n"
    ));
}
