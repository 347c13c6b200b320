//! What a clang driver says that it would run.

use super::run::{cannot_start, command, value_of};
use crate::Failure;
use lds_engine::Release;
use std::ffi::OsString;
use std::io::IsTerminal;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

/// The driver's jobs, in order.
pub struct Plan {
    pub clang: Clang,
    pub jobs: Vec<Job>,
}

/// The clang behind a compiler's command.
#[derive(Default)]
pub struct Clang {
    /// Where its programs are.
    pub folder: PathBuf,
    /// Such as `19.1.7` or `22.0.0git`.
    pub version: String,
}

/// A program with its arguments.
pub struct Job(pub Vec<OsString>);

impl Plan {
    /// The jobs name their temporary files in `scratch`. `None` if the driver refuses the command.
    pub fn of(words: &[OsString], scratch: &Path) -> Result<Option<Self>, Failure> {
        let mut probe = command(words);
        // The driver decides on colours, and would see only a pipe.
        let names_colour = words.iter().any(|word| word.to_string_lossy().contains("color"));
        if is_coloured_terminal() && !names_colour {
            probe.arg("-fdiagnostics-color=always");
        }
        probe.arg("-###").env("TMPDIR", scratch).stdin(Stdio::null());
        let output = probe.output().map_err(|error| cannot_start(&probe, &error))?;
        Ok(output.status.success().then(|| Self::parse(&output.stderr)))
    }

    fn parse(mut rest: &[u8]) -> Self {
        let mut plan = Self { clang: Clang::default(), jobs: Vec::new() };
        while !rest.is_empty() {
            let words: Vec<_> = std::iter::from_fn(|| next_word(&mut rest)).collect();
            let line = rest.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
            rest = &rest[line.len()..];
            if !words.is_empty() {
                plan.jobs.push(Job(words));
            } else if let Some(folder) = line.trim_ascii_end().strip_prefix(b"InstalledDir: ") {
                plan.clang.folder = OsString::from_vec(folder.into()).into();
            } else if let Some((_, version)) = String::from_utf8_lossy(line).split_once("clang version ") {
                plan.clang.version = version.split_whitespace().next().unwrap_or_default().into();
            }
        }
        plan
    }

    /// The wrapper of the newer driver decides for itself whether there is device code.
    pub fn may_link_device_code(&self) -> bool {
        self.jobs.iter().any(|job| is_device_link(&job.0) || job.is_linker_wrapper())
    }
}

impl Clang {
    /// What to write for it; `None` if it is newer than our LLVM, and so gets its IR back as that came.
    pub fn release(&self) -> Result<Option<Release>, Failure> {
        let mut numbers = self.version.split('.').map(|number| number.parse::<u32>().ok());
        let (major, minor) = (numbers.next().flatten().unwrap_or(0), numbers.next().flatten());
        let own = lds_engine::llvm_version().split('.').next().and_then(|major| major.parse().ok());
        match format!("{major}{}", if minor == Some(0) { ".0" } else { "" }).parse() {
            Ok(release) => Ok(Some(release)),
            Err(_) if own.is_some_and(|own| major > own) => Ok(None),
            Err(_) => Err(Failure::usage_with_help(
                format!("the compiler is clang {}, which is too old", self.version),
                "use clang 19 or later, as in ROCm 6.4",
            )),
        }
    }
}

impl Job {
    pub fn name(&self) -> String {
        Path::new(&self.0[0]).file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub fn is_linker_wrapper(&self) -> bool {
        self.name().starts_with("clang-linker-wrapper")
    }

    pub fn is_clang(&self) -> bool {
        self.0.get(1).is_some_and(|mode| mode == "-cc1" || mode == "-cc1as")
    }

    pub fn generates_device_code(&self) -> bool {
        let is_device =
            value_of(&self.0, "-triple").is_some_and(|triple| triple.to_string_lossy().starts_with("amdg"));
        is_device && self.0[1] == "-cc1" && self.0.iter().any(is_code_generation)
    }
}

pub fn is_code_generation(word: &OsString) -> bool {
    word == "-emit-obj" || word == "-S"
}

pub fn is_device_link(words: &[OsString]) -> bool {
    words
        .iter()
        .any(|word| word == "elf64_amdgpu" || word.to_string_lossy().starts_with("-plugin-opt=mcpu=gfx"))
}

/// Whether a word of a compiler's command asks for AMDGPU code.
pub fn names_device(word: &str) -> bool {
    word.ends_with(".hip")
        || word.starts_with('-') && ["=gfx", "amdgcn"].iter().any(|part| word.contains(part))
}

fn is_coloured_terminal() -> bool {
    let is_set = |name, unlike: &str| std::env::var_os(name).is_some_and(|value| value != unlike);
    std::io::stderr().is_terminal() && is_set("TERM", "dumb") && !is_set("NO_COLOR", "")
}

/// Each word of a job is a space and then text in quotes, with backslashes as escapes. It may hold line breaks.
fn next_word(rest: &mut &[u8]) -> Option<OsString> {
    let (mut bytes, mut word) = (rest.strip_prefix(b" \"")?.iter(), Vec::new());
    loop {
        match *bytes.next()? {
            b'"' => break,
            b'\\' => word.extend(bytes.next()),
            byte => word.push(byte),
        }
    }
    *rest = bytes.as_slice();
    Some(OsString::from_vec(word))
}
