//! The server, as an editor meets it. A `$` in a text marks the cursor.

use lsp_server::{Connection, Message, Notification, Request, ResponseError};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::thread::{self, JoinHandle};

const SHIPPED: &[(&str, &str)] = &[
    ("prelude", "/// Neither volatile nor atomic.\ndef plain(i: inst) = not i.volatile and not i.atomic\n"),
    ("fixed", "/// One address.\n\nrule fixed: v: lds used in f: function => place v in reachers(v, f)\n"),
];
const LDSR: &str = "file:///r%C3%A8gles/mine.ldsr";
const YAML: &str = "file:///r%C3%A8gles/mine.yaml";

struct Editor {
    connection: Connection,
    server: JoinHandle<Result<(), lds_lsp::Error>>,
    diagnostics: BTreeMap<String, Value>,
}

impl Editor {
    fn start() -> Self {
        let (connection, theirs) = Connection::memory();
        let server = thread::spawn(move || lds_lsp::serve_on(theirs, &SHIPPED));
        let mut editor = Self { connection, server, diagnostics: BTreeMap::new() };
        let introduction = editor.request("initialize", json!({"capabilities": {}})).unwrap();
        assert_eq!(introduction["capabilities"]["positionEncoding"], "utf-16");
        editor.notify("initialized", json!({}));
        editor
    }

    fn notify(&self, method: &str, params: Value) {
        self.connection.sender.send(Notification::new(method.into(), params).into()).unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.connection.sender.send(Request::new(1.into(), method.into(), params).into()).unwrap();
        loop {
            match self.connection.receiver.recv().unwrap() {
                Message::Response(response) => return response.response_result,
                Message::Notification(Notification { params, .. }) => {
                    self.diagnostics
                        .insert(params["uri"].as_str().unwrap().into(), params["diagnostics"].clone());
                }
                Message::Request(request) => panic!("{request:?}"),
            }
        }
    }

    fn open(&self, uri: &str, text: &str) {
        self.notify("textDocument/didOpen", json!({"textDocument": {"uri": uri, "text": text}}));
    }

    fn change(&self, uri: &str, text: &str) {
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": {"uri": uri}, "contentChanges": [{"text": text}]}),
        );
    }

    /// The latest diagnostics. The server works in order, so they come before the answer to any request.
    fn diagnostics(&mut self, uri: &str) -> Vec<Value> {
        self.request("unknown", json!({})).unwrap_err();
        self.diagnostics[uri].as_array().unwrap().clone()
    }

    fn ask(&mut self, what: &str, uri: &str, marked: &str) -> Value {
        let before = marked.split('$').next().unwrap();
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": character});
        self.open(uri, &marked.replace('$', ""));
        self.request(
            &format!("textDocument/{what}"),
            json!({"textDocument": {"uri": uri}, "position": position}),
        )
        .unwrap()
    }
}

fn range(line: usize, start: usize, end: usize) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

#[test]
fn diagnostics_follow_typing_in_utf16_columns() {
    let mut editor = Editor::start();
    editor.open(LDSR, "\r\nrule r: ld: load(p) => p where \"é😀\" == ld.calee\r\n");
    let [error] = &editor.diagnostics(LDSR)[..] else { panic!() };
    assert_eq!(error["range"], range(1, 43, 48));
    assert_eq!(error["message"], "`inst` has no field `calee`\nhelp: did you mean `callee`?");
    editor.change(LDSR, "rule r: load(p) => 0");
    let [warning] = &editor.diagnostics(LDSR)[..] else { panic!() };
    assert_eq!((&warning["severity"], &warning["range"]), (&json!(2), &range(0, 13, 14)));
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": LDSR}}));
    assert!(editor.diagnostics(LDSR).is_empty());
}

#[test]
fn a_false_equality_shows_its_counterexample() {
    let mut editor = Editor::start();
    editor.open(LDSR, "equal add(x, 1) => x");
    let [error] = &editor.diagnostics(LDSR)[..] else { panic!() };
    assert_eq!((&error["severity"], &error["range"]), (&json!(1), &range(0, 6, 15)));
    assert!(error["message"].as_str().unwrap().contains("for x = i32 0, the left side is i32 1"));
}

#[test]
fn an_unsaved_import_counts_and_its_errors_show_at_the_import() {
    let mut editor = Editor::start();
    editor.open(YAML, "defs:\n  - name: limit\n    value: 64\n");
    editor.open("file:///r%C3%A8gles/top.ldsr", "import mine\ndef twice() = 2 * limit()\n");
    assert!(editor.diagnostics("file:///r%C3%A8gles/top.ldsr").is_empty());
    editor.change(YAML, "defs:\n  - name: limit\n    value: \"64 / 0\"\n");
    assert_eq!(editor.diagnostics(YAML)[0]["range"], range(2, 17, 18));
    let [error] = &editor.diagnostics("file:///r%C3%A8gles/top.ldsr")[..] else { panic!() };
    assert_eq!(error["range"], range(0, 7, 11));
    assert_eq!(error["message"], "/règles/mine.yaml:3:18: division by zero in definition `limit`");
}

#[test]
fn hover_gives_types_and_docs() {
    let mut editor = Editor::start();
    for (uri, marked, expected) in [
        (LDSR, "rule r: ld: load(p) => p where plain(l$d)", "ld: inst\n```"),
        (
            LDSR,
            "rule r: ld: load(p) => p where $plain(ld)",
            "def plain(i: inst) -> bool\n```\nNeither volatile nor atomic.",
        ),
        (LDSR, "rule r: ld: load(p) => p where ld.vol$atile", "inst.volatile -> bool\n```\nIt is volatile."),
        (LDSR, "/// The cap.\nparam c$ap: bytes = 1KiB", "param cap: bytes = 1024\n```\nThe cap."),
        (LDSR, "import fi$xed", "import fixed\n```\nOne address."),
        (YAML, "rules:\n  - match: 'add(x, n: int)'\n    rewrite: x - $n", "n: int\n```"),
    ] {
        assert_eq!(editor.ask("hover", uri, marked)["contents"]["value"], format!("```ldsr\n{expected}"));
    }
    assert_eq!(editor.ask("hover", LDSR, "// noth$ing"), Value::Null);
}

#[test]
fn definitions_are_found_in_the_file_and_in_shipped_sets() {
    let mut editor = Editor::start();
    let local = editor.ask("definition", YAML, "rules:\n  - match: \"add(x, n: int)\"\n    rewrite: x - $n");
    assert_eq!(local, json!({"uri": YAML, "range": range(1, 19, 20)}));
    let shipped = editor.ask("definition", LDSR, "rule r: ld: load(p) => p where pl$ain(ld)");
    assert_eq!(shipped["range"], range(1, 4, 9));
    let copy = shipped["uri"].as_str().unwrap().strip_prefix("file://").unwrap();
    assert_eq!(std::fs::read_to_string(copy).unwrap(), SHIPPED[0].1);
}

#[test]
fn completion_fits_the_place_in_unfinished_text() {
    let mut editor = Editor::start();
    for (uri, marked, present, absent) in [
        (LDSR, "rule r {\n  match v: lds where v.$\n}", "dynamic", "volatile"),
        (LDSR, "rule r {\n  match k: kernel\n  if k.wa$", "wave_size", "size"),
        (LDSR, "rule r {\n  match i: inst where count(reachers(i.function.$\n}", "kernel", "cpu"),
        (LDSR, "rule r {\n  match load: load(p)\n  replace $\n}", "p", "fadd"),
        (LDSR, "param cap: int = 1\nrule r {\n  match v: lds where v.size < c$\n}", "cap", "size"),
        (LDSR, "rule r {\n  match st: store(x: $\n}", "fadd", "plain"),
        (LDSR, "rule r {\n  match sto$\n}", "store", "plain"),
        (LDSR, "def f(a: $) = 1", "late int", "plain"),
        (LDSR, "import $", "fixed", "plain"),
        (LDSR, "ru$", "rule", "size"),
        (YAML, "rules:\n  - name: r\n    match: 'v: lds'\n    where: v.$\n    do: []", "dynamic", "volatile"),
        (YAML, "rules:\n  - name: r\n    wh$", "where", "imports"),
        (YAML, "rules:\n  - name: r\n    do:\n      - $", "replace", "match"),
        (YAML, "imports:\n  - $", "fixed", "match"),
        (YAML, "version: 1\n$", "rules", "match"),
    ] {
        let items = editor.ask("completion", uri, marked);
        let offers = |label| items.as_array().unwrap().iter().any(|item| item["label"] == label);
        assert!(offers(present) && !offers(absent), "{marked}\n{items}");
    }
}

#[test]
fn formatting_replaces_the_whole_text_unless_it_is_broken_or_tidy() {
    let mut editor = Editor::start();
    let edits = editor.ask("formatting", LDSR, "def  one()=1 // 😀");
    assert_eq!(edits, json!([{"range": range(0, 0, 18), "newText": "def one() = 1 // 😀\n"}]));
    assert_eq!(editor.ask("formatting", YAML, "imports: [fixed]")[0]["newText"], "imports:\n  - fixed\n");
    assert_eq!(editor.ask("formatting", LDSR, "def one() = 1\n"), json!([]));
    assert_eq!(editor.ask("formatting", LDSR, "def one( = 1\n"), Value::Null);
}

#[test]
fn bad_requests_are_answered_and_only_a_shutdown_ends_well() {
    let mut editor = Editor::start();
    assert_eq!(editor.request("textDocument/hover", json!({})).unwrap_err().code, -32602);
    assert_eq!(editor.request("textDocument/rename", json!({})).unwrap_err().code, -32601);
    editor.open(LDSR, "");
    let far = json!({"textDocument": {"uri": LDSR}, "position": {"line": 9, "character": 9}});
    assert_eq!(editor.request("textDocument/hover", far).unwrap(), Value::Null);
    editor.request("shutdown", Value::Null).unwrap();
    editor.notify("exit", Value::Null);
    editor.server.join().unwrap().unwrap();

    let editor = Editor::start();
    editor.notify("exit", Value::Null);
    assert!(editor.server.join().unwrap().is_err());
}
