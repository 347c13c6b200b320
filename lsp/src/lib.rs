//! The language server for rule files, in both forms: diagnostics, hover, completion, go to definition and
//! formatting.

mod complete;
mod diagnostics;
mod navigate;
mod protocol;
mod workspace;

use lds_dsl::Files;
use lsp_server::{Connection, ErrorCode, Message, Notification, ProtocolError, Request, Response};
use protocol::{Change, Params, Position, Range};
use serde_json::{Value, json};
use workspace::Workspace;

/// Why the server stopped early.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the editor broke the protocol: {0}")]
    Protocol(#[from] ProtocolError),
    #[error("cannot talk to the editor: {0}")]
    Io(#[from] std::io::Error),
    #[error("the editor left without a shutdown request")]
    NoShutdown,
}

/// Serves an editor on standard input and output until it shuts the server down. `files` gives the shipped
/// sets, and the files that are not open in the editor.
pub fn serve(files: &dyn Files) -> Result<(), Error> {
    let (connection, threads) = Connection::stdio();
    serve_on(connection, files)?;
    Ok(threads.join()?)
}

/// The same on any connection.
pub fn serve_on(connection: Connection, files: &dyn Files) -> Result<(), Error> {
    let (id, _) = connection.initialize_start()?;
    connection.initialize_finish(id, introduction())?;
    let mut workspace = Workspace::new(files);
    for message in &connection.receiver {
        let replies = match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => return Ok(()),
            Message::Request(request) => vec![answer(&workspace, request).into()],
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) => update(&mut workspace, notification),
            Message::Response(_) => Vec::new(),
        };
        for reply in replies {
            connection.sender.send(reply).map_err(|_| Error::NoShutdown)?;
        }
    }
    Err(Error::NoShutdown)
}

fn introduction() -> Value {
    const WHOLE_TEXT: u8 = 1;
    json!({
        "serverInfo": {"name": "lds-opt", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": {"openClose": true, "change": WHOLE_TEXT, "save": true},
            "hoverProvider": true,
            "completionProvider": {"triggerCharacters": ["."]},
            "definitionProvider": true,
            "documentFormattingProvider": true,
        },
    })
}

fn answer(workspace: &Workspace, Request { id, method, params }: Request) -> Response {
    let handler: fn(&Workspace, &str, Position) -> Option<Value> = match method.as_str() {
        "textDocument/hover" => navigate::hover,
        "textDocument/definition" => navigate::definition,
        "textDocument/completion" => complete::complete,
        "textDocument/formatting" => |workspace, uri, _| format(workspace, uri),
        _ => return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("no method `{method}`")),
    };
    match serde_json::from_value::<Params>(params) {
        Ok(params) => Response::new_ok(id, handler(workspace, &params.text_document.uri, params.position)),
        Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
    }
}

/// Follows a change to a document, and checks every open one again, since it may import that one.
fn update(workspace: &mut Workspace, Notification { method, params }: Notification) -> Vec<Message> {
    let Ok(Params { text_document: document, mut content_changes, .. }) = serde_json::from_value(params)
    else {
        return Vec::new();
    };
    let publish = |uri: &str, diagnostics: Vec<Value>| {
        Notification::new(
            "textDocument/publishDiagnostics".into(),
            json!({"uri": uri, "diagnostics": diagnostics}),
        )
        .into()
    };
    let mut messages = Vec::new();
    match (method.as_str(), content_changes.pop()) {
        ("textDocument/didOpen", _) => workspace.open(document),
        ("textDocument/didChange", Some(Change { text })) => workspace.change(&document.uri, &text),
        ("textDocument/didSave", _) => {}
        ("textDocument/didClose", _) => {
            workspace.close(&document.uri);
            messages.push(publish(&document.uri, Vec::new()));
        }
        _ => return messages,
    }
    messages.extend(workspace.uris().map(|uri| publish(uri, diagnostics::of(workspace, uri))));
    messages
}

/// The edits that lay a document out. One that does not parse gets none; its diagnostics say why.
fn format(workspace: &Workspace, uri: &str) -> Option<Value> {
    let document = workspace.document(uri)?;
    let (name, text) = (document.path.to_string_lossy(), &document.text);
    let formatted = lds_dsl::format(&name, text, lds_dsl::Form::of(&document.path)).ok()?;
    let whole = Range::of(text, 0, text.len());
    Some(if formatted == *text { json!([]) } else { json!([{"range": whole, "newText": formatted}]) })
}
