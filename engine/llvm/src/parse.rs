//! From bytes to a verified module, or to the reason why they are not one.

use crate::container::is_bitcode;
use crate::dialect::{Origin, Reading, floats, newer, retired};
use crate::raw::{Ctx, Mod, process};
use std::ffi::CStr;

const AMDGCN_LAYOUT: &CStr = c"e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// An input that is not valid LLVM IR.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name}{}: {kind}", .kind.place())]
pub struct ReadError {
    /// The input's name.
    pub name: String,
    pub kind: ReadErrorKind,
}

/// What is wrong with an input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadErrorKind {
    /// `line` and `column` count from 1; `offset` is in the bytes as given.
    #[error("{message}")]
    Syntax { message: String, line: usize, column: usize, offset: usize },
    #[error("the module fails LLVM's verifier: {0}")]
    Invalid(String),
    #[error("the bitcode is damaged: {0}")]
    Damaged(String),
    #[error("this IR comes from {producer}, and LLVM {} cannot read it: {message}", process::version()[0])]
    Newer { producer: String, message: String },
    #[error("this is an ELF object, not LLVM IR")]
    Object,
    #[error("this is an archive, not LLVM IR")]
    Archive,
    #[error("this is an offload bundle (a fat binary), not one module of LLVM IR")]
    Bundle,
    #[error("this is neither LLVM bitcode nor UTF-8 text")]
    Binary,
    #[error("the input is empty")]
    Empty,
}

impl ReadError {
    /// What to do about it.
    pub fn help(&self) -> String {
        const DEVICE_IR: &str = "`--offload-device-only --no-gpu-bundle-output -emit-llvm -c`";
        let llvm = process::version()[0];
        match self.kind {
            ReadErrorKind::Syntax { .. } => {
                format!("the input must be LLVM IR that `llvm-as-{llvm}` accepts")
            }
            ReadErrorKind::Invalid(_) => {
                format!("fix what wrote the module; `opt-{llvm} -passes=verify` reports the same fault")
            }
            ReadErrorKind::Damaged(_) => "the file may be cut short: build or copy it again".into(),
            ReadErrorKind::Newer { .. } => format!("compile the source with clang {llvm} or older"),
            ReadErrorKind::Object => {
                format!("compile the source with `-fgpu-rdc`, or to device IR with {DEVICE_IR}")
            }
            ReadErrorKind::Archive => {
                format!("extract its bitcode with `llvm-ar-{llvm} x`, and join it with `llvm-link-{llvm}`")
            }
            ReadErrorKind::Bundle => format!(
                "compile with {DEVICE_IR}, or take the device's module out with \
                 `clang-offload-bundler-{llvm} --unbundle`"
            ),
            ReadErrorKind::Binary => "give a .bc file, or a .ll file saved as UTF-8".into(),
            ReadErrorKind::Empty => "check that the step that writes this file succeeded".into(),
        }
    }
}

impl ReadErrorKind {
    fn place(&self) -> String {
        match self {
            Self::Syntax { line, column, .. } => format!(":{line}:{column}"),
            _ => String::new(),
        }
    }
}

/// A verified module.
pub struct Parsed {
    pub module: Mod,
    pub origin: Origin,
    pub lost_debug_info: bool,
    /// The input is bitcode, and nothing in it had to be put right.
    pub is_exact_bitcode: bool,
}

/// After an error, the context frees what was parsed.
pub fn parse(context: Ctx, bytes: &[u8], reading: &Reading) -> Result<Parsed, ReadErrorKind> {
    read(context, bytes, reading).map_err(|error| {
        let producer = match is_bitcode(bytes) {
            true => newer::bitcode_producer(bytes),
            false => newer::text_producer(&String::from_utf8_lossy(bytes)),
        };
        let message = match &error {
            ReadErrorKind::Syntax { message, line, .. } => format!("line {line}: {message}"),
            ReadErrorKind::Invalid(message) | ReadErrorKind::Damaged(message) => message.clone(),
            _ => return error,
        };
        producer.map_or(error, |producer| ReadErrorKind::Newer { producer, message })
    })
}

fn read(context: Ctx, bytes: &[u8], reading: &Reading) -> Result<Parsed, ReadErrorKind> {
    process::leave_debug_info_unchecked();
    context.silence();
    let module = match is_bitcode(bytes) {
        true => context.parse(bytes).map_err(|message| bitcode_error(&message))?,
        false => parse_text(context, bytes, reading)?,
    };
    let origin = Origin::adopt(module, reading.triple.as_deref());
    let got_layout = complete_layout(module);
    let outdated = !module.has_current_debug_version() && module.strip_debug_info();
    let lost_debug_info = match module.verify() {
        Ok(()) => outdated,
        Err(_) if module.strip_debug_info() && module.verify().is_ok() => true,
        Err(message) => return Err(ReadErrorKind::Invalid(first_lines(&message))),
    };
    let is_exact_bitcode = is_bitcode(bytes) && !got_layout && !lost_debug_info && !origin.is_adapted;
    Ok(Parsed { module, origin, lost_debug_info, is_exact_bitcode })
}

/// Gives an AMDGCN module the layout that `llc` would, if its own is missing or partial, and says so.
/// The bitcode reader turns a missing one into a partial one.
pub fn complete_layout(module: Mod) -> bool {
    let is_partial = module.triple().starts_with("amdgcn") && !module.layout_text().contains("p3:32");
    if is_partial {
        module.set_layout(AMDGCN_LAYOUT);
    }
    is_partial
}

/// The start of the verifier's report, which can be as long as the module.
pub fn first_lines(report: &str) -> String {
    report.lines().take(8).collect::<Vec<_>>().join("\n")
}

fn parse_text(context: Ctx, bytes: &[u8], reading: &Reading) -> Result<Mod, ReadErrorKind> {
    let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    if let Some(kind) = other_format(text) {
        return Err(kind);
    }
    // The parser takes omitted alignments from the layout, so it must know that first. The text's own wins.
    let layout = if is_for_amdgcn(text) { AMDGCN_LAYOUT.to_bytes() } else { b"" };
    let parse = |text: &[u8]| context.parse(&[b"target datalayout = \"", layout, b"\"\n", text].concat());
    let kept = reading.release.and_then(|release| retired::hide(std::str::from_utf8(text).ok()?, release));
    let first = kept.as_deref().map_or(text, str::as_bytes);
    let parsed = parse(first).or_else(|message| {
        let respelled = std::str::from_utf8(first).ok().and_then(floats::respell);
        respelled.map_or(Err(message), |text| parse(text.as_bytes()))
    });
    parsed.map_err(|message| text_error(&message, text, bytes.len() - text.len()))
}

/// Whether the text names an AMDGCN triple, or none.
fn is_for_amdgcn(text: &[u8]) -> bool {
    let triple = text.split(|&byte| byte == b'\n').find_map(|line| {
        line.trim_ascii_start().strip_prefix(b"target")?.trim_ascii_start().strip_prefix(b"triple")
    });
    triple.is_none_or(|triple| find(triple, "\"amdg").is_some())
}

fn find(bytes: &[u8], text: &str) -> Option<usize> {
    bytes.windows(text.len()).position(|window| window == text.as_bytes())
}

fn other_format(bytes: &[u8]) -> Option<ReadErrorKind> {
    let head = &bytes[..bytes.len().min(128)];
    Some(match head {
        [0x7f, b'E', b'L', b'F', ..] => ReadErrorKind::Object,
        _ if head.starts_with(b"!<arch>") || head.starts_with(b"!<thin>") => ReadErrorKind::Archive,
        [b'C', b'C', b'O', b'B', ..] | [0x10, 0xff, 0x10, 0xad, ..] => ReadErrorKind::Bundle,
        _ if find(head, "__CLANG_OFFLOAD_BUNDLE__").is_some() => ReadErrorKind::Bundle,
        _ if head.contains(&0) => ReadErrorKind::Binary,
        _ if bytes.trim_ascii().is_empty() => ReadErrorKind::Empty,
        _ => return None,
    })
}

/// Splits LLVM's message into the place and the cause.
fn split(message: &str) -> (&str, &str) {
    let first = message.lines().next().unwrap_or_default();
    first.split_once(" error: ").unwrap_or(("", first))
}

fn bitcode_error(message: &str) -> ReadErrorKind {
    let (_, cause) = split(message);
    ReadErrorKind::Damaged(cause.split(" (Producer: '").next().unwrap_or_default().into())
}

fn text_error(message: &str, text: &[u8], skipped: usize) -> ReadErrorKind {
    let (place, cause) = split(message);
    let mut numbers = place.split(':').map(|number| number.parse().unwrap_or(1));
    // The first line that LLVM saw is the layout.
    let line = usize::max(numbers.next().unwrap_or(1), 2) - 1;
    let column = numbers.next().unwrap_or(1).max(1);
    let start: usize = text.split_inclusive(|&byte| byte == b'\n').take(line - 1).map(<[u8]>::len).sum();
    let offset = skipped + (start + column - 1).min(text.len());
    ReadErrorKind::Syntax { message: cause.into(), line, column, offset }
}
