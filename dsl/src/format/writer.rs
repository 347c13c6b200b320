//! Lines of output, with the comments and blank lines of the source put back among them.

use super::WIDTH;
use super::layout::{Doc, INDENT};
use crate::Form;
use crate::source::Span;
use crate::syntax::{Comment, File, Item};
use std::collections::VecDeque;

/// A comment that is still to be written, and where the code after it starts.
pub type Pending<'a> = (&'a Comment, usize);

/// The comments of a file, by what they belong to, so that they move with it.
pub struct Owned<'a> {
    /// Those of the doc and the version.
    pub header: Vec<Pending<'a>>,
    pub items: Vec<(&'a Item, Vec<Pending<'a>>)>,
    pub footer: Vec<Pending<'a>>,
}

impl<'a> Owned<'a> {
    pub fn new(file: &'a File, source: &str) -> Self {
        let mut pending: VecDeque<Pending> = VecDeque::new();
        for comment in file.comments.iter().rev() {
            let code = source.len() - source[comment.span.end as usize..].trim_start().len();
            let next = pending.front().filter(|next| next.0.span.start as usize == code);
            pending.push_front((comment, next.map_or(code, |next| next.1)));
        }
        let mut take_up_to = |end: u32| {
            let ends_line = |start: u32| !source[end as usize..start as usize].contains('\n');
            let count = pending
                .iter()
                .take_while(|(comment, _)| {
                    comment.span.start < end || comment.trailing && ends_line(comment.span.start)
                })
                .count();
            pending.drain(..count).collect::<Vec<_>>()
        };
        let first = file.items.first().map_or(u32::MAX, |item| item.node.span.start);
        let header = file
            .doc
            .iter()
            .map(|doc| doc.span.end)
            .chain(file.version.iter().map(|version| version.span.end));
        let header = header.filter(|&end| end <= first).max().map_or(Vec::new(), &mut take_up_to);
        let items = file.items.iter().map(|item| (item, take_up_to(item.node.span.end))).collect();
        Self { header, items, footer: pending.into() }
    }
}

/// What the last line was.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    /// There is none, so no blank line follows.
    Nothing,
    /// It opens a block: a comment can end it, but no blank line follows.
    Opening,
    Code,
    /// No comment can end it.
    Closed,
}

/// Collects the output.
pub struct Writer<'a> {
    source: &'a str,
    from: Form,
    to: Form,
    output: String,
    pub indent: usize,
    last: Last,
    wants_blank: bool,
    pending: VecDeque<Pending<'a>>,
}

impl<'a> Writer<'a> {
    pub fn new(source: &'a str, from: Form, to: Form) -> Self {
        let (output, pending) = Default::default();
        Self { source, from, to, output, indent: 0, last: Last::Nothing, wants_blank: false, pending }
    }

    pub fn finish(self) -> String {
        self.output
    }

    /// Writes a line at the current indentation.
    pub fn line(&mut self, text: &str) {
        if std::mem::take(&mut self.wants_blank) && matches!(self.last, Last::Code | Last::Closed) {
            self.output.push('\n');
        }
        self.output.extend([&" ".repeat(if text.is_empty() { 0 } else { self.indent }), text, "\n"]);
        self.last = Last::Code;
    }

    /// Writes lines of text, which no comment may end, one level further in.
    pub fn verbatim(&mut self, text: &str) {
        self.indent += INDENT;
        text.lines().for_each(|line| self.line(line));
        self.indent -= INDENT;
        self.close_line();
    }

    pub fn close_line(&mut self) {
        self.last = Last::Closed;
    }

    /// Lays `doc` out for the room that is left after `used` more columns.
    pub fn render(&self, doc: &Doc, used: usize) -> String {
        doc.pretty(WIDTH.saturating_sub(self.indent + used)).to_string()
    }

    pub fn doc(&mut self, doc: &Doc) {
        self.render(doc, 0).lines().for_each(|line| self.line(line));
    }

    /// Goes one level in, after a line that opens a block.
    pub fn enter(&mut self) {
        self.indent += INDENT;
        self.last = Last::Opening;
    }

    pub fn leave(&mut self) {
        self.indent -= INDENT;
    }

    /// Puts a blank line before the next one.
    pub fn blank(&mut self) {
        self.wants_blank = true;
    }

    /// Puts a blank line before the next one, if the source has one before `span`.
    pub fn keep_blank(&mut self, span: Span) {
        let before = self.source[..span.start as usize].trim_end_matches([' ', '\t', '-']);
        self.wants_blank |= before
            .strip_suffix('\n')
            .is_some_and(|above| above.trim_end_matches([' ', '\t']).ends_with('\n'));
    }

    /// Takes on the comments of the next part of the file.
    pub fn expect(&mut self, comments: Vec<Pending<'a>>) {
        self.pending.extend(comments);
    }

    pub fn has_comment_before(&self, offset: u32) -> bool {
        self.pending.front().is_some_and(|(comment, _)| comment.span.start < offset)
    }

    /// Writes the comments that start before `offset`.
    pub fn comments_before(&mut self, offset: u32) {
        while self.has_comment_before(offset) {
            self.comment(true);
        }
    }

    /// Writes the comments that are left in a block. In YAML, a block ends before the comment on its last line.
    pub fn comments_in(&mut self, block: Span) {
        let rest = self.source[block.end as usize..].trim_start_matches([' ', '\t']);
        let trailing = (self.source.len() - rest.len() + 1) as u32;
        self.comments_before(if self.from == Form::Yaml { trailing } else { block.end });
    }

    /// Writes those comments before `offset` that stand above `word` in the source.
    pub fn comments_above(&mut self, word: &str, offset: u32) {
        while self.has_comment_before(offset) && self.source[self.pending[0].1..].starts_with(word) {
            self.comment(true);
        }
    }

    /// Makes ready for the code of `span`. Comments inside it move above it.
    pub fn start(&mut self, span: Span) {
        self.comments_before(span.start);
        self.keep_blank(span);
        self.hoist(span.end);
    }

    /// Writes the comments that start before `offset`, each on a line of its own.
    pub fn hoist(&mut self, offset: u32) {
        while self.has_comment_before(offset) {
            self.comment(false);
        }
    }

    fn comment(&mut self, in_place: bool) {
        let Some((comment, _)) = self.pending.pop_front() else { return };
        let trails = in_place && comment.trailing && matches!(self.last, Last::Code | Last::Opening);
        // With a third slash, a comment that has moved could turn into a doc.
        let has_moved = !in_place || self.from == Form::Yaml || comment.trailing && !trails;
        let text = match self.to {
            Form::Yaml => format!("#{}", comment.text),
            Form::Ldsr if has_moved && comment.text.starts_with('/') => format!("// {}", comment.text),
            Form::Ldsr => format!("//{}", comment.text),
        };
        if trails {
            self.output.pop();
            self.output.extend([" ", &text, "\n"]);
        } else {
            if in_place {
                self.keep_blank(comment.span);
            }
            self.line(&text);
        }
        self.close_line();
    }
}
