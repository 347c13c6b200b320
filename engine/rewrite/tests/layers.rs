//! Keeps the modules free of cycles.

use std::path::Path;

/// Each may use only those before it.
const LAYERS: [&str; 31] = [
    "names",
    "diagnosis",
    "outcome",
    "cost",
    "options",
    "launch",
    "input",
    "absent",
    "admit",
    "maps",
    "lineage",
    "pass",
    "history",
    "graph",
    "eval",
    "equate",
    "simplify",
    "layout",
    "fire",
    "problem",
    "twins",
    "order",
    "analysis",
    "tally",
    "refuse",
    "check",
    "plan",
    "sharing",
    "stages",
    "apply",
    "lib",
];

fn code(path: &Path) -> String {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| code(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path).unwrap().split("#[cfg(test)]").next().unwrap().into(),
    }
}

#[test]
fn no_module_uses_a_later_one() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let path = entry.unwrap().path();
        let own = LAYERS.iter().position(|&layer| path.file_stem().unwrap() == layer);
        let own = own.unwrap_or_else(|| panic!("{path:?} has no layer"));
        for rest in code(&path).split("crate::").skip(1) {
            let ends = |c: char| if rest.starts_with('{') { c == '}' } else { !c.is_alphanumeric() };
            let used = rest.split(ends).next().unwrap().split(|c: char| !c.is_alphanumeric());
            let later: Vec<_> = used.filter(|name| LAYERS[own + 1..].contains(name)).collect();
            assert!(later.is_empty(), "{path:?} uses {later:?}");
        }
    }
}
