//! Hover, and go to definition.

use crate::protocol::Position;
use crate::workspace::{View, Workspace};
use lds_dsl::index::{Mention, Target};
use lds_dsl::source::Span;
use serde_json::{Value, json};

/// The name under the cursor.
fn mention(workspace: &Workspace, uri: &str, position: Position) -> Option<(View, Mention)> {
    let document = workspace.document(uri)?;
    let (view, offset) = (workspace.view(&document.path, &document.text), position.offset(&document.text));
    let declared = view
        .declarations()
        .map(|(name, _)| Mention { span: name.span, target: Target::Declaration(name.span) });
    let all = view.analysis.index.mentions.iter().cloned().chain(declared);
    let found = all.filter(|mention| view.covers(mention.span, offset)).last()?;
    Some((view, found))
}

/// The type or signature of the name under the cursor, and its doc.
pub fn hover(workspace: &Workspace, uri: &str, position: Position) -> Option<Value> {
    let (view, Mention { span, target }) = mention(workspace, uri, position)?;
    let (signature, doc) = match target {
        Target::Local(local, _) => (format!("{}: {}", local.name, local.ty), String::new()),
        Target::Builtin(builtin) => (builtin.signature().to_owned(), builtin.doc().to_owned()),
        Target::Declaration(declared) => {
            let (name, item) = view.declarations().find(|(name, _)| name.span == declared)?;
            (view.signature(name, item), item.doc_text())
        }
        Target::File(file) => {
            let file = &view.analysis.files[file as usize];
            (
                format!("import {}", file.set),
                file.tree.doc.as_ref().map_or(String::new(), |doc| doc.kind.clone()),
            )
        }
    };
    let markdown = format!("```ldsr\n{signature}\n```\n{doc}");
    Some(json!({"contents": {"kind": "markdown", "value": markdown.trim_end()}, "range": view.range(span)}))
}

/// Where the name under the cursor is bound or declared. A built-in has no such place.
pub fn definition(workspace: &Workspace, uri: &str, position: Position) -> Option<Value> {
    let (view, mention) = mention(workspace, uri, position)?;
    let span = match mention.target {
        Target::Local(_, span) | Target::Declaration(span) => span,
        Target::File(file) => Span { file, start: 0, end: 0 },
        Target::Builtin(_) => return None,
    };
    workspace.location(&view, span)
}
