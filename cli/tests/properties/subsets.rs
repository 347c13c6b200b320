//! Rules that are sound alone are sound together: random subsets of all shipped and example sets.

use super::{Later, cases, check, for_all, print, shape};
use lds_dsl::Root;
use lds_engine::launch::Given;
use lds_engine::{Engine, Ir};
use lds_profile::Subject;
use lds_races::{Checker, Kind, Options};
use proptest::sample::subsequence;
use std::collections::BTreeSet;

/// Every shipped set and every example.
fn all_sets() -> Vec<String> {
    let examples = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/rules")).unwrap();
    let examples = examples.map(|entry| entry.unwrap().path().display().to_string());
    let shipped = lds_rules::rule_sets().map(|(name, _)| name.to_owned());
    let mut all: Vec<_> = shipped.chain(examples).collect();
    all.sort();
    all
}

fn engine(sets: &[String]) -> Engine {
    let root = |set: &String| match std::fs::read_to_string(set) {
        Ok(text) => Root::Text { path: set.into(), text },
        Err(_) => Root::Shipped(set.clone()),
    };
    let roots: Vec<_> = sets.iter().map(root).chain([Root::Shipped("default".into())]).collect();
    let shipped: Vec<_> = lds_rules::rule_sets().collect();
    Engine { rules: lds_dsl::load(&roots, &shipped.as_slice()).unwrap().rules, ..Engine::default() }
}

/// The kernels in which `races` finds something, each with its kind.
fn findings(ir: &Ir) -> Result<BTreeSet<(String, Kind)>, Box<dyn std::error::Error>> {
    let (module, listing, engine) = (ir.read(), ir.listing(), Engine::default());
    let (subjects, _) =
        Subject::all(&engine.analyze(&module)?, ir, &module, &Given::default(), "generated", None)?;
    let (checker, mut found) = (Checker::new(ir, &module, &listing, Options::default()), BTreeSet::new());
    for subject in &subjects {
        found.extend(checker.check(subject)?.findings.iter().map(|it| (subject.frame.name.clone(), it.kind)));
    }
    Ok(found)
}

pub fn check_races(before: &Ir, after: &Ir) -> Result<(), String> {
    let new = findings(after).map_err(|error| error.to_string())?;
    let old =
        if new.is_empty() { BTreeSet::new() } else { findings(before).map_err(|error| error.to_string())? };
    // A race hides the unwritten reads of its word, and a variable that moves has other words.
    let was_hidden = |(kernel, kind): &&(String, Kind)| {
        *kind == Kind::Uninitialised && old.contains(&(kernel.clone(), Kind::Race))
    };
    new.difference(&old)
        .find(|finding| !was_hidden(finding))
        .map_or(Ok(()), |finding| Err(format!("`races` has a new finding: {finding:?}")))
}

#[test]
fn random_subsets_of_all_sets() {
    let values = (subsequence(all_sets(), 2..all_sets().len()), shape::shapes());
    let print =
        |(sets, shape): &(Vec<String>, _)| print::module(shape, sets.iter().any(|set| set == "zero-fill"));
    let check = |(sets, _): &(Vec<String>, _), text: &str| check(&engine(sets), text, Later::Races);
    for_all(cases(), values, print, check, &["overlay", "promote-alloca", "drop-unread"]);
}
