//! The rule sets, cost models and target table that ship with lds-opt, as text.

use include_dir::{Dir, include_dir};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR");

/// The LDS figures of each processor, as YAML.
pub const TARGETS: &str = include_str!("../targets.yaml");

/// The name of the rule set, and of the cost model, that are used unless others are asked for.
pub const DEFAULT: &str = "default";

/// The flags with shipped sets that may get round a refusal of this kind, the least change first.
pub fn remedies(kind: &str) -> impl Iterator<Item = &'static str> {
    include_str!("../remedies.txt").lines().filter_map(move |line| line.strip_prefix(kind)?.strip_prefix(' '))
}

/// The name and source of each rule set, sorted by name.
pub fn rule_sets() -> impl Iterator<Item = (&'static str, &'static str)> {
    texts(Some(&FILES), "ldsr")
}

/// The source of one rule set.
pub fn rule_set(name: &str) -> Option<&'static str> {
    FILES.get_file(format!("{name}.ldsr"))?.contents_utf8()
}

/// The name and YAML of each cost model, sorted by name.
pub fn cost_models() -> impl Iterator<Item = (&'static str, &'static str)> {
    texts(FILES.get_dir("cost"), "yaml")
}

fn texts(
    folder: Option<&'static Dir>,
    extension: &str,
) -> impl Iterator<Item = (&'static str, &'static str)> {
    folder
        .into_iter()
        .flat_map(Dir::files)
        .filter(move |file| file.path().extension().is_some_and(|found| found == extension))
        .filter_map(|file| Some((file.path().file_stem()?.to_str()?, file.contents_utf8()?)))
}
