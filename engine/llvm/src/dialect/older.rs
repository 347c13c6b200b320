//! Writes a module for an older LLVM.

use super::calls::{self, Buffers};
use super::origin::{CPU, Origin};
use super::release::{OWN, Release, WriteError};
use super::{ages, attributes, private_arrays, syntax};
use crate::emit::keep_alive;
use crate::raw::{AMDGPU_KERNEL, Link, Mod, Val};
use std::collections::BTreeSet;
use std::ffi::CString;

/// Descriptors have another format from here on.
const WIDE_BUFFERS: &str = "gfx125";

/// The text for `release`. It uses up `module`, which is then no longer valid IR of LLVM 22.
pub fn write_for(
    module: Mod,
    origin: &Origin,
    release: Release,
    cpu: Option<&str>,
) -> Result<String, WriteError> {
    let processors = module.functions().filter_map(|function| function.string_attribute(CPU));
    let processors: Vec<_> = processors.chain(cpu.map(String::from)).collect();
    for name in processors.iter().filter(|_| !release.is_snapshot) {
        release.require(ages::processor(name), || format!("the processor {name}"))?;
    }
    let unprepared =
        |cause| WriteError { release, construct: format!("a form for this module: {cause}"), since: OWN };
    private_arrays::settle(module, cpu).map_err(unprepared)?;
    if release.syntax() < 20 {
        keep_doomed_functions(module).map_err(unprepared)?;
    }

    let buffers = match release.major {
        _ if origin.has_narrow_buffers => Buffers::Narrow,
        ..=20 => Buffers::Narrow,
        OWN => Buffers::Wide,
        _ if processors.iter().any(|name| name.starts_with(WIDE_BUFFERS)) => Buffers::Narrow,
        _ => Buffers::Spelled,
    };
    let respelled = calls::make_old(module, buffers);
    let intrinsics =
        module.functions().filter(|function| function.intrinsic_id() != 0 && !respelled.contains(function));
    intrinsics.collect::<Vec<_>>().into_iter().try_for_each(|intrinsic| check(intrinsic, origin, release))?;
    attributes::make_old(module, release);
    if release.major <= 20 {
        origin.restore_processors(module);
    }
    module.set_layout(&layout(&module.layout_text(), release));
    syntax::make_old(&module.print(), release)
}

/// The back end of LLVM 19 crashes if its own clean-up removes the last call of an internal function, which happens
/// in code that was linked and not optimised since.
fn keep_doomed_functions(module: Mod) -> Result<(), String> {
    let is_local =
        |function: &Val| matches!(function.linkage(), Link::LLVMInternalLinkage | Link::LLVMPrivateLinkage);
    // The back end itself removes those that need features which the processor lacks, and would leave nulls in the list.
    let features = |function: Val| {
        let list = function.string_attribute("target-features").unwrap_or_default();
        list.split_terminator(',').map(String::from).collect::<Vec<_>>()
    };
    let kernels = module.functions().filter(|function| function.convention() == AMDGPU_KERNEL);
    let usual: BTreeSet<_> = kernels.flat_map(features).collect();
    let is_usual = |&function: &Val| features(function).iter().all(|feature| usual.contains(feature));
    let locals: Vec<_> = module.functions().filter(is_local).filter(is_usual).collect();
    if locals.is_empty() {
        return Ok(());
    }
    // Without a name it could neither be found in the copy nor be kept.
    locals
        .iter()
        .filter(|function| function.raw_name().is_empty())
        .for_each(|function| function.set_name(b"unnamed"));
    let copy = module.copy();
    let cleaned = copy.run_amdgpu_pass("function(early-cse,instsimplify,simplifycfg),globaldce");
    let is_gone =
        |function: &Val| CString::new(function.raw_name()).is_ok_and(|name| copy.function(&name).is_none());
    let doomed: Vec<_> = locals.into_iter().filter(is_gone).collect();
    copy.dispose();
    keep_alive(module, &doomed);
    cleaned
}

/// A reader takes an intrinsic that it lacks for a function, and says nothing until the link.
fn check(intrinsic: Val, origin: &Origin, release: Release) -> Result<(), WriteError> {
    let Some(call) = intrinsic.users().last() else {
        intrinsic.delete();
        return Ok(());
    };
    let is_its_own = release.is_snapshot && origin.intrinsics.contains(&intrinsic.intrinsic_id());
    let caller = || if call.is_instruction() { call.function().name() } else { call.name() };
    let construct = || format!("the intrinsic `{}`, which `{}` calls", intrinsic.name(), caller());
    release.require(if is_its_own { 0 } else { ages::intrinsic(intrinsic) }, construct)
}

/// Clang refuses a layout that is not its own.
fn layout(own: &str, release: Release) -> CString {
    let parts = own.split('-').filter(|&part| part != "m:e" || release.major == OWN);
    let parts =
        parts.map(|part| if part.starts_with("p8:") && release.major < 21 { "p8:128:128" } else { part });
    CString::new(parts.collect::<Vec<_>>().join("-")).unwrap_or_default()
}
