//! The formatter, within each form and between them.

use crate::common::{assert_snapshot, files_in, ok};
use lds_dsl::source::Sources;
use lds_dsl::{Code, Form, format, parse};
use std::fs;

#[test]
fn untidy_files_are_laid_out_in_both_forms() {
    for path in files_in("tests/format") {
        let (name, text) = (path.to_str().unwrap(), fs::read_to_string(&path).unwrap());
        let [ldsr, yaml] = [Form::Ldsr, Form::Yaml].map(|form| ok(format(name, &text, form)));
        assert_snapshot(&path, &format!("{ldsr}\n======== YAML ========\n\n{yaml}"));
    }
}

#[test]
fn every_file_keeps_its_tree_and_comments_and_is_then_stable() {
    let shipped =
        files_in("../rules").into_iter().filter(|path| path.extension().is_some_and(|e| e == "ldsr"));
    for path in ["tests/pass", "tests/warn", "tests/format"].into_iter().flat_map(files_in).chain(shipped) {
        let read = |name: &str, text: &str| {
            let file = ok(parse(name, text, Form::of(name), &mut Sources::default()));
            let mut comments: Vec<_> =
                file.comments.iter().map(|comment| comment.text.trim().to_owned()).collect();
            comments.sort();
            (file, comments)
        };
        let (mut name, mut text) = (path.to_str().unwrap(), fs::read_to_string(&path).unwrap());
        let original = read(name, &text);
        for next in [name, "a.ldsr", "a.yaml", "a.ldsr"] {
            (name, text) = (next, ok(format(name, &text, Form::of(next))));
            assert!(read(name, &text) == original, "{}:\n{text}", path.display());
            assert_eq!(ok(format(name, &text, Form::of(name))), text);
        }
    }
}

#[test]
fn what_the_other_form_cannot_say_is_refused() {
    let quotes = "tests:\n  - name: t\n    ir: '\"\"\"'\n";
    assert_eq!(format("a.yaml", quotes, Form::Ldsr).unwrap_err().errors[0].kind(), Code::Format);
}
