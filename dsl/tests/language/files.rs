//! Rule files that pass, warn and fail.

use crate::common::{Disk, SHIPPED, assert_snapshot, files_in, load_text, ok, render};
use lds_dsl::{Form, Root, format, load};
use std::fs;
use std::path::Path;

/// All that `check` would say of a file with this text.
fn report(path: &Path, text: &str) -> Result<String, String> {
    match load_text(path.to_str().unwrap(), text) {
        Ok(loaded) => Ok(render(&loaded.warnings)),
        Err(problems) => Err(render(problems.iter())),
    }
}

/// The same for the file itself, which must not depend on its line ends or a byte order mark.
fn report_file(path: &Path) -> Result<String, String> {
    let text = fs::read_to_string(path).unwrap();
    let clean = report(path, &text);
    assert_eq!(report(path, &format!("\u{feff}{}", text.replace('\n', "\r\n"))), clean);
    clean
}

#[test]
fn good_files_pass_in_silence() {
    for path in files_in("tests/pass") {
        assert_eq!(report_file(&path).unwrap_or_else(|errors| panic!("{errors}")), "");
        let text = fs::read_to_string(&path).unwrap();
        let untidy = if Form::of(&path) == Form::Ldsr { text.replace("  ", "\t") } else { text };
        assert_eq!(report(&path, untidy.trim_end()), Ok(String::new()));
    }
}

#[test]
fn doubtful_files_get_their_warnings() {
    for path in files_in("tests/warn") {
        assert_snapshot(&path, &report_file(&path).unwrap_or_else(|errors| panic!("{errors}")));
    }
}

#[test]
fn bad_files_get_their_errors() {
    for path in files_in("tests/fail") {
        assert_snapshot(&path, &report_file(&path).expect_err(path.to_str().unwrap()));
    }
}

#[test]
fn a_shipped_set_and_its_copy_in_either_form_are_one_and_get_no_warning() {
    for (name, text) in SHIPPED.iter() {
        let set = Root::Shipped(name.to_string());
        let alone = ok(load(std::slice::from_ref(&set), &Disk)).rules;
        for (extension, form) in [("ldsr", Form::Ldsr), ("yaml", Form::Yaml)] {
            let copy =
                Root::Text { path: format!("{name}.{extension}").into(), text: ok(format(name, text, form)) };
            let both = ok(load(&[set.clone(), copy], &Disk));
            assert_eq!(render(&both.warnings), "");
            assert_eq!(both.rules.rules.len(), alone.rules.len());
            assert_eq!(both.rules.equalities.len(), alone.equalities.len());
        }
    }
}

#[test]
fn what_cannot_be_read_is_told_from_what_is_wrong() {
    for root in [Root::File("absent.ldsr".into()), Root::Shipped("absent".into())] {
        assert!(load(&[root], &Disk).unwrap_err().is_unreadable());
    }
    assert!(!load_text("a.ldsr", "import absent").unwrap_err().is_unreadable());
}
