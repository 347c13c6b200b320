//! The language server for rule files, in both forms: diagnostics, hover, completion, go to definition and
//! formatting.

mod complete;
mod diagnostics;
mod framing;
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
    let (mut input, mut output) = (std::io::stdin().lock(), std::io::stdout().lock());
    let mut session = Session::new(files);
    while session.phase != Phase::Over
        && let Some(body) = framing::read(&mut input)?
    {
        match framing::parse(&body) {
            Ok(message) => session.handle(message).iter().try_for_each(|reply| reply.write(&mut output))?,
            Err(complaint) => framing::write(&mut output, &complaint)?,
        }
    }
    session.end()
}

/// The same on any connection.
pub fn serve_on(connection: Connection, files: &dyn Files) -> Result<(), Error> {
    let mut session = Session::new(files);
    while session.phase != Phase::Over
        && let Ok(message) = connection.receiver.recv()
    {
        for reply in session.handle(message) {
            connection.sender.send(reply).map_err(|_| Error::NoShutdown)?;
        }
    }
    session.end()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
    Over,
}

/// The protocol's life cycle around a workspace.
struct Session<'f> {
    workspace: Workspace<'f>,
    phase: Phase,
    was_shut_down: bool,
}

impl<'f> Session<'f> {
    fn new(files: &'f dyn Files) -> Self {
        Self { workspace: Workspace::new(files), phase: Phase::Starting, was_shut_down: false }
    }

    fn handle(&mut self, message: Message) -> Vec<Message> {
        match message {
            Message::Request(request) => return vec![self.request(request).into()],
            Message::Notification(notification) if notification.method == "exit" => self.phase = Phase::Over,
            Message::Notification(notification) if self.phase == Phase::Serving => {
                return update(&mut self.workspace, notification);
            }
            _ => {}
        }
        Vec::new()
    }

    fn request(&mut self, request: Request) -> Response {
        let refuse = |id, code: ErrorCode, why: &str| Response::new_err(id, code as i32, why.into());
        match (self.phase, request.method.as_str()) {
            (Phase::Starting, "initialize") => {
                self.phase = Phase::Serving;
                Response::new_ok(request.id, introduction())
            }
            (Phase::Starting, _) => {
                refuse(request.id, ErrorCode::ServerNotInitialized, "`initialize` comes first")
            }
            (Phase::Serving, "initialize") => {
                refuse(request.id, ErrorCode::InvalidRequest, "it is initialized already")
            }
            (Phase::Serving, "shutdown") => {
                (self.phase, self.was_shut_down) = (Phase::ShutDown, true);
                Response::new_ok(request.id, ())
            }
            (Phase::Serving, _) => answer(&self.workspace, request),
            _ => refuse(request.id, ErrorCode::InvalidRequest, "the server is shut down"),
        }
    }

    fn end(self) -> Result<(), Error> {
        if self.was_shut_down { Ok(()) } else { Err(Error::NoShutdown) }
    }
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
