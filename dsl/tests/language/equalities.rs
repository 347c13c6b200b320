//! An `equal` is tested by evaluating both of its sides.

use crate::common::{SHIPPED, load_text, ok, render};
use lds_dsl::builtins::OPERATIONS;
use lds_dsl::{Form, Root, format, load};
use std::fs;

#[derive(Debug, PartialEq)]
enum Verdict {
    Silent,
    Warned,
    Refused,
}

fn verdict(name: &str, text: &str) -> (Verdict, String) {
    let (verdict, problems) = match load_text(name, text) {
        Ok(loaded) if loaded.warnings.is_empty() => (Verdict::Silent, Vec::new()),
        Ok(loaded) => (Verdict::Warned, loaded.warnings),
        Err(problems) => (Verdict::Refused, problems.errors),
    };
    let shown = render(&problems);
    let is_about_it = problems.iter().any(|problem| problem.message().starts_with("this `equal`"));
    assert!(verdict == Verdict::Silent || is_about_it, "{shown}");
    (verdict, shown)
}

/// Each equality of the file gets this verdict by itself, in both forms.
fn assert_all(file: &str, wanted: Verdict) {
    let text = fs::read_to_string(format!("tests/equalities/{file}.ldsr")).unwrap();
    let mut wrong = String::new();
    for line in text.lines().filter(|line| !line.starts_with("//")) {
        let yaml = ok(format("a.ldsr", line, Form::Yaml));
        for (found, shown) in [verdict("a.ldsr", line), verdict("a.yaml", &yaml)] {
            if found != wanted {
                wrong += &format!("{found:?}: {line}\n{shown}");
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn true_equalities_pass() {
    assert_all("true", Verdict::Silent);
}

#[test]
fn false_equalities_are_refused() {
    assert_all("false", Verdict::Refused);
}

#[test]
fn doubtful_equalities_get_a_warning() {
    assert_all("doubtful", Verdict::Warned);
}

#[test]
fn every_pure_operation_is_evaluated() {
    for (name, ..) in OPERATIONS.iter().filter(|row| row.2) {
        let (found, shown) = verdict("a.ldsr", &format!("equal {name}(..) => 5"));
        assert_eq!(found, Verdict::Refused, "{shown}");
    }
}

#[test]
fn the_shipped_equalities_hold() {
    let no_prelude: &[(&str, &str)] = &[("prelude", "")];
    let mut tested = 0;
    for (_, text) in SHIPPED.iter().filter(|(_, text)| text.contains("\nequal ")) {
        let text = text[text.find("\nequal ").unwrap()..].to_owned();
        let loaded = ok(load(&[Root::Text { path: "copy.ldsr".into(), text }], &no_prelude));
        assert_eq!(render(&loaded.warnings), "");
        tested += loaded.rules.equalities.len();
    }
    let roots: Vec<_> = SHIPPED.iter().map(|(name, _)| Root::Shipped(name.to_string())).collect();
    assert_eq!(tested, ok(load(&roots, &SHIPPED.as_slice())).rules.equalities.len());
}

#[test]
fn parameters_are_tested_as_they_are_set() {
    let text = "param on: bool = false\nparam factor: int = 2\nparam bits: int = 1\n\
                def shifted(x: value) = x << bits\n\
                equal mul(x, n: int) => shifted(x) where on, n == factor";
    let loaded = ok(load_text("a.ldsr", text));
    assert_eq!(render(&loaded.warnings), "");
    let mut rules = loaded.rules;
    for (name, value, holds) in [("factor", "8", true), ("on", "true", false), ("bits", "3", true)] {
        rules.set_parameter(name, value).unwrap();
        assert_eq!(rules.test_equalities().is_ok(), holds, "{name}");
    }
}
