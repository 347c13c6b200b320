//! Attributes as an older LLVM knows them. Those that it lacks are all hints.

use super::ages;
use super::release::Release;
use crate::raw::{Attr, FUNCTION, Mod, Opcode, Val, attribute_kind};

/// Each with the first release that has it.
const HINTS: [(&str, u32); 10] = [
    ("coro_elide_safe", 20),
    ("nodivergencesource", 20),
    ("noext", 20),
    ("sanitize_realtime", 20),
    ("sanitize_realtime_blocking", 20),
    ("sanitize_type", 20),
    ("dead_on_return", 21),
    ("nocreateundeforpoison", 22),
    ("sanitize_alloc_token", 22),
    // Until then, `nocapture` was all that could be said.
    (CAPTURES, 21),
];
const CAPTURES: &str = "captures";
const FEATURES: &str = "target-features";

/// The kinds of memory in `memory(...)`, which has two bits for each.
const INACCESSIBLE: u64 = 1;
const ERRNO: u64 = 2;
const OTHER: u64 = 3;
const TARGET: [u64; 2] = [4, 5];

pub fn make_old(module: Mod, release: Release) {
    let lacked = HINTS.iter().filter(|&&(_, since)| since > release.syntax());
    let lacked: Vec<_> = lacked.map(|&(name, _)| attribute_kind(name)).collect();
    let (captures, memory) = (attribute_kind(CAPTURES), attribute_kind("memory"));
    let is_lacked = |it: &Attr| {
        !it.is_string() && lacked.contains(&it.kind()) && (it.kind() != captures || it.number() != 0)
    };
    for function in module.functions() {
        let calls = function.blocks().flat_map(|block| block.insts()).filter(|inst| inst.is_call());
        let calls = calls.map(|call| (call, call.argument_count()));
        for (holder, parameters) in calls.chain([(function, function.parameter_count())]) {
            for place in (0..=parameters).chain([FUNCTION]) {
                let gone = holder.attributes(place).into_iter().filter(is_lacked);
                gone.for_each(|attribute| holder.remove_attribute(place, attribute.kind()));
            }
            if let Some(effects) = holder.attribute(FUNCTION, memory) {
                let effects = without_newer_memory(effects.number(), release);
                holder.add_attribute(FUNCTION, module.context().attribute(memory, effects));
            }
        }
        respell_strings(function, release);
    }
}

/// Counts the newer kinds of memory to those that they were part of. A kind that is like "other" is not printed.
fn without_newer_memory(mut effects: u64, release: Release) -> u64 {
    let get = |effects: u64, kind: u64| effects >> (2 * kind) & 0b11;
    let merged = TARGET
        .map(|kind| (kind, INACCESSIBLE))
        .into_iter()
        .chain((release.syntax() < 21).then_some((ERRNO, OTHER)));
    merged.clone().for_each(|(new, old)| effects |= (get(effects, new) & !get(effects, OTHER)) << (2 * old));
    merged
        .fold(effects, |effects, (new, _)| effects & !(0b11 << (2 * new)) | get(effects, OTHER) << (2 * new))
}

fn respell_strings(function: Val, release: Release) {
    if let Some(features) = function.string_attribute(FEATURES).filter(|_| !release.is_snapshot) {
        // The processor implies the others, and each would draw a warning.
        let is_known =
            |feature: &&str| ages::feature(feature.trim_start_matches(['+', '-'])) <= release.major;
        function.set_string_attribute(
            FEATURES,
            &features.split(',').filter(is_known).collect::<Vec<_>>().join(","),
        );
    }
    // Without it, half the registers are kept for matrix instructions.
    if release.major < 21 && function.string_attribute("amdgpu-agpr-alloc").is_some_and(|count| count == "0")
    {
        function.set_string_attribute("amdgpu-no-agpr", "");
    }
    if release.syntax() < 20 && allows_hardware_atomics(function) {
        function.set_string_attribute("amdgpu-unsafe-fp-atomics", "true");
    }
}

/// Whether it has floating-point atomics, and each says what LLVM 19 can only be told of the whole function.
fn allows_hardware_atomics(function: Val) -> bool {
    let context = function.ty().context();
    let has = |inst: Val, note| inst.metadata(context.kind(note)).is_some();
    let is_allowed = |inst| {
        // The second is what the reader of bitcode makes of the old attribute.
        (has(inst, "amdgpu.no.fine.grained.memory") || has(inst, "amdgpu.no.fine.grained.host.memory"))
            && (has(inst, "amdgpu.ignore.denormal.mode") || inst.ty() != context.float())
    };
    let is_atomic =
        |inst: &Val| inst.is(Opcode::LLVMAtomicRMW) && !inst.ty().is_integer() && !inst.ty().is_pointer();
    let mut atomics = function.blocks().flat_map(|block| block.insts()).filter(is_atomic).peekable();
    atomics.peek().is_some() && atomics.all(is_allowed)
}
