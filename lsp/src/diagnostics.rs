//! The errors and warnings of a document.

use crate::protocol::Range;
use crate::workspace::{View, Workspace};
use lds_dsl::index::Target;
use lds_dsl::source::Span;
use lds_dsl::{Code, Problem};
use serde_json::{Value, json};

const ERROR: u8 = 1;
const WARNING: u8 = 2;
/// The tag that makes an editor fade the text.
const UNNECESSARY: u8 = 1;

/// The diagnostics of an open document. An error in a file that it imports shows at the `import`.
pub fn of(workspace: &Workspace, uri: &str) -> Vec<Value> {
    let Some(document) = workspace.document(uri) else { return Vec::new() };
    let view = workspace.view(&document.path, &document.text);
    view.analysis.problems.iter().filter_map(|problem| diagnostic(workspace, &view, problem)).collect()
}

fn diagnostic(workspace: &Workspace, view: &View, problem: &Problem) -> Option<Value> {
    let own = problem.places().iter().map(|place| place.0).find(|span| Some(span.file) == view.own);
    let (span, mut message) = match (own, problem.span()) {
        (None, Some(_)) if problem.is_warning() => return None,
        (None, Some(elsewhere)) => {
            let (file, line, column) = view.analysis.rules.sources.position(elsewhere);
            (import_of(view, elsewhere.file), format!("{file}:{line}:{column}: {problem}"))
        }
        _ => (own, problem.to_string()),
    };
    if let Some(advice) = problem.advice() {
        message += &format!("\nhelp: {advice}");
    }
    let others = problem.places().iter().filter(|place| Some(place.0) != own);
    let related = others.filter_map(|(span, label)| {
        Some(json!({"location": workspace.location(view, *span)?, "message": label}))
    });
    Some(json!({
        "range": span.map_or(Range::of("", 0, 0), |span| view.range(span)),
        "severity": if problem.is_warning() { WARNING } else { ERROR },
        "code": problem.kind().to_string(),
        "source": "lds-opt",
        "message": message,
        "tags": Vec::from_iter((problem.kind() == Code::Unused).then_some(UNNECESSARY)),
        "relatedInformation": related.collect::<Vec<_>>(),
    }))
}

/// The document's `import` that brings in `file`.
fn import_of(view: &View, file: u32) -> Option<Span> {
    let brings =
        |import: u32| import == file || view.analysis.files[import as usize].sees.contains(&(file as usize));
    let mut own = view.analysis.index.mentions.iter().filter(|mention| Some(mention.span.file) == view.own);
    own.find(|mention| matches!(mention.target, Target::File(import) if brings(import)))
        .map(|mention| mention.span)
}
