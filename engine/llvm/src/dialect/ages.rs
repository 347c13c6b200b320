//! Since which release LLVM has a processor, a feature or an intrinsic. It gives 0 for those of every release.

use crate::raw::{Val, intrinsic_named};

fn of_kind(kind: &str) -> impl Iterator<Item = (u32, &'static str)> {
    include_str!("ages.txt").lines().filter_map(move |line| {
        let (since, rest) = line.split_once(' ')?;
        Some((since.parse().ok()?, rest.strip_prefix(kind)?.trim_start()))
    })
}

fn named(kind: &str, wanted: &str) -> u32 {
    of_kind(kind).find(|&(_, name)| name == wanted).map_or(0, |(since, _)| since)
}

pub fn processor(name: &str) -> u32 {
    named("processor", name)
}

pub fn feature(name: &str) -> u32 {
    named("feature", name)
}

pub fn intrinsic(function: Val) -> u32 {
    let (name, id) = (function.name(), function.intrinsic_id());
    // One intrinsic's name may start with another's.
    let found = of_kind("intrinsic").find(|&(_, stem)| name.starts_with(stem) && intrinsic_named(stem) == id);
    found.map_or(0, |(since, _)| since)
}
