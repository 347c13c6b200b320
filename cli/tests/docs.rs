//! Runs the examples in the manual.

use lds_dsl::builtins::{Builtin, Kind};
use lds_engine::{CostModel, Engine, Ir, Outcome, rules};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const BINARY: &str = env!("CARGO_BIN_EXE_lds-opt");

/// The pages whose commands are run.
const PAGES: [&str; 13] = [
    "builtins.md",
    "commands.md",
    "cost.md",
    "explain.md",
    "layouts.md",
    "modules.md",
    "profile.md",
    "report.md",
    "rules.md",
    "search.md",
    "simplification.md",
    "stages.md",
    "verify.md",
];

/// The modules that those pages name without showing them, under `tests`.
const INPUTS: [&str; 5] = [
    "explain/inputs/blocked.ll",
    "explain/inputs/reach.ll",
    "explain/inputs/saves.ll",
    "profile/inputs/transpose.ll",
    "report/inputs/calls.ll",
];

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
    let (pages, folder) = (page("language.md") + &page("stages.md"), tempfile::tempdir().unwrap());
    let files: Vec<_> = blocks(&pages).filter(|&(info, _)| info == "ldsr").collect();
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

#[test]
fn the_tutorial_runs() {
    let page = page("tutorial.md");
    let idle = follow(&page, tempfile::tempdir().unwrap().path());
    assert!(idle.is_empty(), "nothing runs the blocks {idle:?}");
}

#[test]
fn the_other_pages_print_what_they_show() {
    for name in PAGES {
        let (page, folder) = (page(name), tempfile::tempdir().unwrap());
        assert!(blocks(&page).any(|(info, _)| info == "console"), "docs/{name} has no commands");
        for input in INPUTS {
            let from = root().join("tests").join(input);
            fs::copy(&from, folder.path().join(from.file_name().unwrap())).unwrap();
        }
        follow(&page, folder.path());
    }
}

/// A block named after a file is written; one marked `+ FILE` is added to it. In a `console` block, each
/// command must print the lines shown under it, where `...` stands for any text. Gives the info strings of
/// the other blocks.
fn follow<'a>(page: &'a str, folder: &Path) -> Vec<&'a str> {
    let mut idle = Vec::new();
    for (info, text) in blocks(page) {
        match info.split(' ').collect::<Vec<_>>()[..] {
            [_, file] => fs::write(folder.join(file), text).unwrap(),
            [_, "+", file] => {
                let path = folder.join(file);
                fs::write(&path, fs::read_to_string(&path).unwrap() + "\n" + text).unwrap();
            }
            ["console"] => {
                format!("\n{text}").split("\n$ ").skip(1).for_each(|session| replay(folder, session))
            }
            _ => idle.push(info),
        }
    }
    idle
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

/// The row of `docs/builtins.md` that a declaration gives.
fn row(builtin: Builtin) -> String {
    let note = if builtin.kind() == Kind::Settable { " Can be `set`." } else { "" };
    format!("| `{}` | {}{note} | `{}` |", builtin.signature(), builtin.doc(), builtin.example())
}

#[test]
fn the_rows_of_the_built_ins_are_their_declarations() {
    let page = page("builtins.md");
    let mut rows: BTreeSet<&str> = page.lines().filter(|line| line.starts_with("| `")).collect();
    for &builtin in Builtin::ALL {
        let row = row(builtin);
        assert!(rows.remove(row.as_str()), "docs/builtins.md lacks: {row}");
    }
    for definition in rules::shipped(&[]).unwrap().definitions {
        let (start, before) = (format!("| `{}(", definition.name), rows.len());
        rows.retain(|row| !row.starts_with(&start));
        assert!(rows.len() < before, "docs/builtins.md lacks `{}`", definition.name);
    }
    assert!(rows.is_empty(), "nothing declares these rows of docs/builtins.md: {rows:#?}");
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
