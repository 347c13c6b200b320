//! Input past a limit is refused, and input up to it overflows no stack.

use crate::common::{load_text, ok};
use lds_dsl::{Code, Files, Form, Root, format, limits, load};
use std::path::Path;

#[track_caller]
fn assert_limit(name: &str, text: &str, message: &str) {
    let problems = load_text(name, text).map(drop).unwrap_err();
    let error = &problems.errors[0];
    assert!(error.kind() == Code::Limit && error.message().contains(message), "{error}");
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn deep_nesting_is_refused() {
    for opener in [
        "(",
        "[",
        "count(",
        "x[",
        "if ",
        "if true then 1 else ",
        "place ",
        "new const ",
        "any(x in ",
        "{\"a\": ",
    ] {
        assert_limit("a.ldsr", &format!("def f() = {}1", opener.repeat(20_000)), "nested more than 64");
    }
    assert_limit("a.ldsr", &format!("def f() {{{}", "if true {\n".repeat(20_000)), "nested more than 64");
    assert_limit("a.ldsr", &"load(".repeat(20_000), "nested more than 64");
    for opener in ["[", "- ", "{a: "] {
        assert_limit("a.yaml", &opener.repeat(20_000), "nested more than 64");
    }
    let lists = lines(20, |_| "let a = [a]".into());
    assert_limit("a.ldsr", &format!("def f(a: int) {{\n{lists}}}"), "lists are nested");
}

#[test]
fn long_chains_are_refused() {
    for (before, after) in [("1 + ", ""), ("not ", ""), ("-", ""), ("", ".type"), ("", "[0]")] {
        assert_limit(
            "a.ldsr",
            &format!("def f() = {}x{}", before.repeat(20_000), after.repeat(20_000)),
            "chained",
        );
    }
    assert_limit("a.ldsr", &format!("def f() {{\n{}{{}}\n}}", "if true {} else ".repeat(20_000)), "chained");
    let calls = lines(3000, |index| format!("def f{index}() = f{}()", index + 1));
    assert_limit("a.ldsr", &(calls + "def f3000() = 1"), "chained");
}

#[test]
fn input_just_within_the_limits_works() {
    let (deep, long) = (limits::NESTING - 1, limits::DEPTH - 2);
    let conditions = vec!["x > 0"; 5000].join(", ");
    for value in [
        format!("{}1{}", "(".repeat(deep), ")".repeat(deep)),
        format!("{}1{}", "gcd(1, ".repeat(deep), ")".repeat(deep)),
        format!("{}1", "1 + ".repeat(long)),
        format!("{}true", "not ".repeat(long)),
        format!("[for x in [1] where {conditions}: x]"),
    ] {
        let text = format!("def f() = {value}");
        ok(load_text("a.ldsr", &text));
        ok(format("a.ldsr", &text, Form::Yaml));
    }
}

#[test]
fn large_files_are_refused() {
    assert_limit("a.ldsr", &" ".repeat(limits::FILE_BYTES + 1), "larger than");
    assert_limit("a.ldsr", &lines(limits::ITEMS, |index| format!("def f{index}() = 1")), "declarations");
    assert_limit("a.ldsr", &"import fixed\n".repeat(limits::IMPORTS + 1), "imports");
    assert_limit("a.ldsr", &lines(100, |index| format!("import fixed where v.size == {index}")), "ways");
    let bindings = lines(2000, |index| format!("let a{index} = 1"));
    assert_limit("a.ldsr", &format!("def f() {{\n{bindings}}}"), "binds more than");
    let errors = load_text("a.ldsr", &"rule ?\n".repeat(10_000)).unwrap_err().errors;
    assert_eq!(errors.len(), limits::PROBLEMS);
}

#[test]
fn yaml_aliases_cannot_multiply() {
    let doubling = lines(40, |index| format!("a{0}: &a{0} [*a{index}, *a{index}]", index + 1));
    assert_limit("a.yaml", &format!("a0: &a0 text\n{doubling}"), "aliases make this file larger");
    assert_limit("a.yaml", &format!("- &a x\n{}", "- *a\n".repeat(300)), "more than 256 YAML aliases");
    let deepening = lines(100, |index| format!("a{0}: &a{0} [*a{index}]", index + 1));
    assert_limit("a.yaml", &format!("a0: &a0 text\n{deepening}"), "nested more than 64");
}

/// Every file imports one in a folder further down.
struct Endless;

impl Files for Endless {
    fn shipped(&self) -> &[(&str, &str)] {
        &[("prelude", "")]
    }

    fn read(&self, _: &Path) -> std::io::Result<String> {
        Ok("import \"down/a.ldsr\"".into())
    }
}

#[test]
fn endless_imports_are_refused() {
    let problems = load(&[Root::File("a.ldsr".into())], &Endless).unwrap_err();
    assert_eq!(problems.to_string(), "imports are nested more than 32 deep");
}
