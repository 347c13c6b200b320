//! Comments, which the grammar skips, and the docs among them.

use crate::source::Span;
use crate::syntax::{Comment, File, ItemKind, Node};

/// The length of the space and comments at the start of `text`.
pub fn leading_space(text: &str) -> usize {
    let mut rest = text.trim_start();
    while rest.starts_with("//") {
        rest = rest.split_once('\n').map_or("", |(_, after)| after.trim_start());
    }
    text.len() - rest.len()
}

/// The comments of `text`.
pub fn scan(text: &str, locate: &dyn Fn(usize, usize) -> Span) -> Vec<Comment> {
    let mut comments = Vec::new();
    let mut offset = 0;
    while let Some(found) = text[offset..].find(['"', '/']) {
        let start = offset + found;
        let rest = &text[start..];
        offset = start + 1;
        if rest.starts_with("//") {
            let comment = at(text, start, "//", locate);
            offset += 1 + comment.text.len();
            comments.push(comment);
        } else if let Some(body) = rest.strip_prefix(r#"""""#) {
            offset = body.find(r#"""""#).map_or(text.len(), |length| start + length + 6);
        } else if let Some(body) = rest.strip_prefix('"') {
            offset += string_length(body);
        }
    }
    comments
}

/// The comment that `marker` opens at `start`.
pub fn at(text: &str, start: usize, marker: &str, locate: &dyn Fn(usize, usize) -> Span) -> Comment {
    let body = text[start + marker.len()..].split('\n').next().unwrap_or("").trim_end();
    let before = text[..start].trim_end_matches([' ', '\t']);
    let trailing = !before.is_empty() && !before.ends_with('\n');
    Comment { text: body.to_owned(), span: locate(start, start + marker.len() + body.len()), trailing }
}

/// The length of the rest of a string, with its closing quote.
fn string_length(body: &str) -> usize {
    let mut escaped = false;
    let end = body.find(|c| {
        let ends = c == '\n' || c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        ends
    });
    end.map_or(body.len(), |end| end + 1)
}

fn is_doc(comment: &Comment) -> bool {
    !comment.trailing && comment.text.starts_with('/') && !comment.text.starts_with("//")
}

/// Nothing but one line end lies between the comment and `next`.
fn touches(comment: &Comment, next: Span, text: &str) -> bool {
    text[comment.span.end as usize..next.start as usize].trim_matches([' ', '\t']) == "\n"
}

/// Moves the `///` lines above each declaration, and those that open the file, into the tree.
pub fn attach_docs(file: &mut File, text: &str) {
    let mut comments: Vec<Comment> = std::mem::take(&mut file.comments);
    let mut later = Vec::new();
    for item in file.items.iter_mut().rev().filter(|item| !matches!(*item.node, ItemKind::Import(_))) {
        let mut next = item.node.span;
        later.extend(std::iter::from_fn(|| comments.pop_if(|comment| comment.span.start > next.start)));
        let mut lines = Vec::new();
        while let Some(above) = comments.pop_if(|comment| !comment.trailing && touches(comment, next, text)) {
            next = above.span;
            if is_doc(&above) { lines.push(above) } else { later.push(above) }
        }
        lines.reverse();
        item.doc = doc(&lines);
    }
    comments.extend(later.into_iter().rev());

    let code = leading_space(text) as u32;
    if let Some(first) = comments.iter().position(|comment| comment.span.start < code && is_doc(comment)) {
        let joined = |pair: &&[Comment]| is_doc(&pair[1]) && touches(&pair[0], pair[1].span, text);
        let last = first + comments[first..].windows(2).take_while(joined).count();
        file.doc = doc(comments.drain(first..=last).as_slice());
    }
    file.comments = comments;
}

fn doc(lines: &[Comment]) -> Option<Node<String>> {
    let span = lines.first()?.span.to(lines.last()?.span);
    let lines: Vec<_> =
        lines.iter().map(|line| line.text.strip_prefix("/ ").unwrap_or(&line.text[1..])).collect();
    Some(Node { kind: lines.join("\n").trim().to_owned(), span })
}
