//! Intrinsics that LLVM 22 reads as `atomicrmw`. An older back end would refuse that, or expand it into a loop, so
//! they pass under another name, as calls that may do anything.

use super::release::Release;
use crate::tokens::{splice, tokens};

const HIDDEN: &str = "@lds.retired.";
/// Each after the last release that has it.
const RETIRED: [(u32, &str); 8] = [
    (19, "@llvm.amdgcn.flat.atomic.fadd."),
    (19, "@llvm.amdgcn.flat.atomic.fmax.f"),
    (19, "@llvm.amdgcn.flat.atomic.fmin.f"),
    (19, "@llvm.amdgcn.global.atomic.fadd."),
    (19, "@llvm.amdgcn.global.atomic.fmax.f"),
    (19, "@llvm.amdgcn.global.atomic.fmin.f"),
    (21, "@llvm.amdgcn.atomic.cond.sub.u32."),
    (21, "@llvm.amdgcn.global.atomic.csub."),
];

/// The text with those that `release` has renamed, if it names any.
pub fn hide(text: &str, release: Release) -> Option<String> {
    let named = RETIRED.iter().filter(|&&(last, stem)| release.syntax() <= last && text.contains(stem));
    let stems: Vec<_> = named.map(|&(_, stem)| stem).collect();
    let calls = tokens(text).filter(|token| stems.iter().any(|stem| token.text.starts_with(stem)));
    (!stems.is_empty()).then(|| splice(text, calls.map(|token| (token.start..token.start + 1, HIDDEN))))
}

/// The true name behind a token that [`hide`] made.
pub fn reveal(token: &str) -> Option<String> {
    token.strip_prefix(HIDDEN).map(|name| format!("@{name}"))
}
