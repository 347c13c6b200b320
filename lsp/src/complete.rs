//! Completion. An unknown name is put at the cursor, and the checker says what could stand there.

use crate::protocol::Position;
use crate::workspace::{Document, View, Workspace};
use lds_dsl::builtins::OPERATIONS;
use lds_dsl::index::Wanted;
use lds_dsl::syntax::{ItemKind, KEYWORDS};
use lds_dsl::types::{CONSTRAINTS, SCALARS, Signature, TYPES};
use lds_dsl::yaml::shapes::{self, Holds, Key, Shape};
use lds_dsl::{Files, Form};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// A name that no file declares.
const PLACEHOLDER: &str = "lds_opt_cursor";

/// What may finish a line that is being typed, once its brackets are closed.
const ENDINGS: &[&str] = &["", " {}", " with 0", " = 0", " in k", " => 0", " else 0", " then 0 else 0"];

/// The protocol's numbers for the kinds of a suggestion.
#[derive(Clone, Copy)]
enum Kind {
    Function = 3,
    Field = 5,
    Variable = 6,
    Type = 7,
    Module = 9,
    Keyword = 14,
    Constant = 21,
}

struct Suggestion {
    label: String,
    kind: Kind,
    detail: String,
    doc: String,
}

fn words<'a>(words: impl IntoIterator<Item = &'a str>, kind: Kind) -> impl Iterator<Item = Suggestion> {
    words.into_iter().map(move |word| Suggestion {
        label: word.to_owned(),
        kind,
        detail: String::new(),
        doc: String::new(),
    })
}

fn builtin(signature: &Signature) -> Suggestion {
    let kind = if signature.is_field { Kind::Field } else { Kind::Function };
    let (detail, doc) = (signature.builtin.signature().to_owned(), signature.builtin.doc().to_owned());
    Suggestion { label: signature.name.to_owned(), kind, detail, doc }
}

/// All that could stand at the cursor. The editor narrows it down by what was typed.
pub fn complete(workspace: &Workspace, uri: &str, position: Position) -> Option<Value> {
    let document = workspace.document(uri)?;
    let (before, after) = document.text.split_at(position.offset(&document.text));
    let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let (before, after) = (before.trim_end_matches(is_letter), after.trim_start_matches(is_letter));
    let is_yaml = Form::of(&document.path) == Form::Yaml;
    let structural = if is_yaml { in_yaml(workspace, before) } else { in_ldsr(workspace, before) };
    let mut suggestions = structural.unwrap_or_else(|| in_code(workspace, document, before, after));
    let mut seen = BTreeSet::new();
    suggestions.retain(|suggestion| seen.insert(suggestion.label.clone()));
    let item = |Suggestion { label, kind, detail, doc }| json!({"label": label, "kind": kind as u8, "detail": detail, "documentation": doc});
    Some(suggestions.into_iter().map(item).collect())
}

fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or(text)
}

fn sets(workspace: &Workspace) -> Vec<Suggestion> {
    words(workspace.shipped().iter().map(|set| set.0), Kind::Module).collect()
}

/// The suggestions outside any expression of an `.ldsr` file.
fn in_ldsr(workspace: &Workspace, before: &str) -> Option<Vec<Suggestion>> {
    match last_line(before) {
        "" => Some(words(KEYWORDS[0].iter().copied(), Kind::Keyword).collect()),
        "import " => Some(sets(workspace)),
        line if line.contains("//") => Some(Vec::new()),
        _ => None,
    }
}

/// The suggestions where a YAML key, or the name of a set, may stand.
fn in_yaml(workspace: &Workspace, before: &str) -> Option<Vec<Suggestion>> {
    let line = last_line(before);
    let column = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let mut above = before.lines().rev().map(|line| (column(line), line[column(line)..].trim_end()));
    let is_parent =
        |(indent, text): &(usize, &str)| *indent < column(line) && !text.is_empty() && !text.starts_with('#');
    let holds =
        above.find(is_parent).map(|(_, text)| key_named(text.trim_end_matches(':')).map(|key| key.holds));
    let shapes: &[Shape] = match (holds, &line[column(line)..]) {
        (Some(Some(Holds::Imports)), "set: ") => return Some(sets(workspace)),
        (None, "") => std::slice::from_ref(&shapes::FILE),
        (Some(Some(Holds::List(shape))), "") => std::slice::from_ref(shape),
        (Some(Some(Holds::Imports)), "") => std::slice::from_ref(&shapes::IMPORT),
        (Some(Some(Holds::Statements)), "") => shapes::STATEMENTS,
        _ => return None,
    };
    let key = |key: &Key| Suggestion {
        label: key.name.to_owned(),
        kind: Kind::Field,
        detail: String::new(),
        doc: key.doc.to_owned(),
    };
    let names = if matches!(holds, Some(Some(Holds::Imports))) { sets(workspace) } else { Vec::new() };
    Some(shapes.iter().flat_map(|shape| shape.keys).map(key).chain(names).collect())
}

fn key_named(name: &str) -> Option<&'static Key> {
    [&shapes::FILE]
        .into_iter()
        .chain(shapes::STATEMENTS)
        .flat_map(|shape| shape.keys)
        .find(|key| key.name == name)
}

/// The brackets that `line` leaves open, closed.
fn closers(line: &str) -> String {
    let mut open = Vec::new();
    for c in line.chars() {
        match c {
            '(' => open.push(')'),
            '[' => open.push(']'),
            ')' | ']' => drop(open.pop()),
            _ => {}
        }
    }
    open.into_iter().rev().collect()
}

/// Tries ways to finish the line and the file, until the checker reaches the cursor.
fn in_code(workspace: &Workspace, document: &Document, before: &str, after: &str) -> Vec<Suggestion> {
    let (line_rest, later) = after.split_at(after.find('\n').unwrap_or(after.len()));
    let closers = closers(&format!("{}{line_rest}", last_line(before)));
    // A name by itself is a new binding in a pattern; with operands it must be an operation.
    let finishes = ENDINGS.iter().map(|ending| ("", *ending)).chain([("(..)", ""), ("(..)", " => 0")]);
    let unclosed = document.text.matches('{').count().saturating_sub(document.text.matches('}').count());
    let braces = "\n}".repeat(unclosed);
    for (operands, ending) in finishes {
        let text = format!("{before}{PLACEHOLDER}{operands}{line_rest}{closers}{ending}{braces}{later}");
        let view = workspace.view(&document.path, &text);
        if let Some(gap) = view.analysis.index.gaps.iter().find(|gap| view.covers(gap.span, before.len())) {
            return fitting(&view, &gap.wanted);
        }
    }
    match before.ends_with('.') {
        true => Signature::all().iter().filter(|signature| signature.is_field).map(builtin).collect(),
        false => fitting(&workspace.view(&document.path, &document.text), &Wanted::Expression(Vec::new())),
    }
}

fn fitting(view: &View, wanted: &Wanted) -> Vec<Suggestion> {
    let scalars = words(SCALARS.iter().map(|row| row.0), Kind::Type);
    match wanted {
        Wanted::Field(ty) => Signature::fields_of(ty).map(builtin).collect(),
        Wanted::Type => words(TYPES.iter().map(|row| row.0), Kind::Type).collect(),
        Wanted::Pattern => {
            let operations = words(OPERATIONS.iter().map(|row| row.0), Kind::Function);
            words(CONSTRAINTS.iter().copied(), Kind::Type).chain(operations).chain(scalars).collect()
        }
        Wanted::Expression(locals) => {
            let locals = locals.iter().rev().map(|local| Suggestion {
                label: local.name.clone(),
                kind: Kind::Variable,
                detail: local.ty.to_string(),
                doc: String::new(),
            });
            let declared = view.declarations().filter_map(|(name, item)| {
                let kind = match *item.node {
                    ItemKind::Parameter(_) => Kind::Constant,
                    ItemKind::Definition(_) => Kind::Function,
                    _ => return None,
                };
                Some(Suggestion {
                    label: name.kind.clone(),
                    kind,
                    detail: view.signature(name, item),
                    doc: item.doc_text(),
                })
            });
            let builtins = Signature::all().iter().filter(|signature| !signature.is_field).map(builtin);
            let keywords = words(KEYWORDS.iter().flat_map(|group| group.iter().copied()), Kind::Keyword);
            locals.chain(declared).chain(builtins).chain(scalars).chain(keywords).collect()
        }
    }
}
