//! Runs the examples in the manual.

use lds_dsl::builtins::Builtin;
use lds_engine::{CostModel, Engine, Ir, Outcome, rules};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const BINARY: &str = env!("CARGO_BIN_EXE_lds-opt");

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn page(name: &str) -> String {
    fs::read_to_string(root().join("docs").join(name)).unwrap()
}

/// The info string and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// Runs a line of shell, and gives what it printed and whether it succeeded.
fn shell(folder: &Path, line: &str) -> (String, bool) {
    let path =
        format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let output = Command::new("bash")
        .args(["-c", &format!("exec 2>&1; {line}")])
        .env("PATH", path)
        .current_dir(folder)
        .output()
        .unwrap();
    (String::from_utf8(output.stdout).unwrap(), output.status.success())
}

#[test]
fn the_reference_s_rule_files_pass_their_tests() {
    let (page, folder) = (page("language.md"), tempfile::tempdir().unwrap());
    let files: Vec<_> = blocks(&page).filter(|&(info, _)| info == "ldsr").collect();
    assert!(!files.is_empty());
    for (_, text) in files {
        fs::write(folder.path().join("example.ldsr"), text).unwrap();
        let (output, passed) =
            shell(folder.path(), "lds-opt check example.ldsr && lds-opt test example.ldsr");
        assert!(passed && !output.contains('⚠'), "{text}\n{output}");
    }
}

#[test]
fn the_cost_model_loads() {
    let page = page("cost.md");
    let (_, text) = blocks(&page).find(|&(info, _)| info == "yaml cost").unwrap();
    assert_eq!(CostModel::parse("example", text).unwrap().target("gfx9999").unwrap().limit, 131072);
}

#[test]
fn the_cost_schema_is_current() {
    let (path, schema) = (root().join("schemas/cost.schema.json"), CostModel::schema());
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        fs::write(&path, &schema).unwrap();
    }
    assert_eq!(fs::read_to_string(path).unwrap(), schema, "run the tests with UPDATE_EXPECT=1");
}

/// A block named after a file is written; one marked `+ FILE` is added to it. In a `console` block, each
/// command must print the lines shown under it, where `...` stands for any text.
#[test]
fn the_tutorial_runs() {
    let (page, folder) = (page("tutorial.md"), tempfile::tempdir().unwrap());
    for (info, text) in blocks(&page) {
        match info.split(' ').collect::<Vec<_>>()[..] {
            [_, file] => fs::write(folder.path().join(file), text).unwrap(),
            [_, "+", file] => {
                let path = folder.path().join(file);
                fs::write(&path, fs::read_to_string(&path).unwrap() + "\n" + text).unwrap();
            }
            ["console"] => {
                format!("\n{text}").split("\n$ ").skip(1).for_each(|session| replay(folder.path(), session))
            }
            _ => panic!("nothing runs the block `{info}`"),
        }
    }
}

fn replay(folder: &Path, session: &str) {
    let (command, shown) = session.split_once('\n').unwrap_or((session, ""));
    let (output, succeeded) = shell(folder, command);
    assert!(succeeded || shown.contains(['×']) || shown.contains("FAIL"), "$ {command}\n{output}");
    let mut rest = output.as_str();
    for piece in shown.lines().flat_map(|line| line.split("...")).map(str::trim) {
        rest = rest.split_once(piece).unwrap_or_else(|| panic!("$ {command}\nlacks `{piece}`:\n{output}")).1;
    }
}

#[test]
fn every_built_in_is_described() {
    let page = page("builtins.md");
    for builtin in Builtin::ALL {
        let row = format!("| `{}` | {}", builtin.signature(), builtin.doc());
        assert!(page.contains(&row), "docs/builtins.md lacks: {row}");
    }
    for definition in rules::shipped(&[]).unwrap().definitions {
        assert!(
            page.contains(&format!("| `{}(", definition.name)),
            "docs/builtins.md lacks `{}`",
            definition.name
        );
    }
}

#[test]
fn every_built_in_s_example_fires() {
    let page = page("builtins.md");
    let (facts, actions) = page.split_once("## Actions").unwrap();
    let (statements, code) = actions.split_once("### Emitting code").unwrap();
    let holds = |condition| {
        format!("where any(a in accesses(v) where a.inst == ld: any(i in a.indices: {condition}))")
    };
    let bodies = examples(facts).map(holds).chain(examples(statements).map(str::to_owned));
    let clauses = page.split('`').find(|code| code.starts_with("match ")).unwrap();
    let (_, module) = blocks(&page).next().unwrap();
    for body in bodies.chain(examples(code).map(|code| format!("before st {{ {code} }}"))) {
        let text = format!("import default\nmust rule example {{\n{clauses}\n{body}\n}}");
        let rules =
            rules::from_text("example.ldsr", &text).unwrap_or_else(|problems| panic!("{body}: {problems}"));
        let (engine, mut ir) =
            (Engine { rules, ..Engine::default() }, Ir::parse("example.ll", module.as_bytes()).unwrap());
        let module = ir.read();
        let applied =
            engine.analyze(&module).and_then(|analysis| analysis.apply(&mut ir).map(|_| analysis.tally()));
        let tally = applied.unwrap_or_else(|error| panic!("{body}: {error}"));
        assert!(tally["example"].contains_key(&Outcome::Applied), "{body} does not fire");
    }
}

fn examples(tables: &str) -> impl Iterator<Item = &str> {
    tables.lines().filter(|line| line.starts_with("| `")).filter_map(|row| row.rsplit('`').nth(1))
}
