//! A YAML document as plain strings, lists and mappings with their places. `serde_yaml` gives no places.

use super::scalar::Scalar;
use crate::limits;
use crate::parse::{Parsed, comments, too_nested};
use crate::problem::{Code, Problem};
use crate::source::Span;
use crate::syntax::{Comment, Node};
use saphyr_parser::{Event, Parser, ScalarStyle, ScanError};
use std::collections::BTreeMap;
use std::rc::Rc;

/// A node of the document. An alias shares what its anchor holds.
pub type Yaml = Node<Value>;

/// The forms of a node.
#[derive(Clone)]
pub enum Value {
    Nothing,
    Scalar(Rc<Scalar>),
    List(Rc<[Yaml]>),
    /// Keys and values by turns.
    Mapping(Rc<[Yaml]>),
}

/// A node, with the size and height that it has once aliases are spelled out.
#[derive(Clone)]
struct Measured {
    node: Yaml,
    bytes: usize,
    height: usize,
}

/// A list or mapping whose end is still to come.
struct Open {
    anchor: usize,
    span: Span,
    children: Vec<Measured>,
}

struct Composer<'a> {
    text: &'a str,
    file: u32,
    /// The byte offset of each character, since the parser counts characters.
    offsets: Vec<u32>,
    open: Vec<Open>,
    anchors: BTreeMap<usize, Measured>,
    aliases: usize,
    /// The size of all nodes so far, with aliases spelled out.
    bytes: usize,
    root: Option<Yaml>,
    scalars: Vec<Rc<Scalar>>,
}

/// Parses the one document of a file, and finds its comments.
pub fn compose(text: &str, file: u32) -> Parsed<(Option<Yaml>, Vec<Comment>)> {
    let offsets = text.char_indices().map(|(offset, _)| offset as u32).collect();
    let (open, anchors, scalars) = Default::default();
    let mut composer =
        Composer { text, file, offsets, open, anchors, aliases: 0, bytes: 0, root: None, scalars };
    // The parser takes this character for the end of the file.
    if let Some(offset) = text.find('\0') {
        let problem = Problem::new(Code::Syntax, "a YAML file cannot hold a NUL character");
        return Err(problem.at(Span::new(file, offset, offset), "here"));
    }
    for event in Parser::new_from_iter(text.chars()) {
        let (event, range) = event.map_err(|error| composer.explain(&error))?;
        let span = composer.place(range.start.index()).to(composer.place(range.end.index()));
        composer.take(event, span)?;
    }
    let comments = composer.comments();
    Ok((composer.root, comments))
}

impl Composer<'_> {
    fn place(&self, character: usize) -> Span {
        let offset = self.offsets.get(character).map_or(self.text.len(), |&offset| offset as usize);
        Span::new(self.file, offset, offset)
    }

    fn explain(&self, error: &ScanError) -> Problem {
        let (place, info) = (self.place(error.marker().index()), error.info());
        if info.contains("recursion limit") {
            return too_nested(place);
        }
        let problem = Problem::new(Code::Syntax, format!("invalid YAML: {info}")).at(place, "here");
        match info {
            _ if info.contains("mapping values") => problem.advise(super::QUOTE_IT),
            _ if info.contains("tab") => problem.advise("YAML is indented with spaces"),
            _ => problem,
        }
    }

    fn take(&mut self, event: Event, span: Span) -> Parsed<()> {
        match event {
            Event::DocumentStart(_) if self.root.is_some() => {
                Err(Problem::new(Code::Syntax, "a rule file is one YAML document")
                    .at(span, "a second starts here"))
            }
            Event::Scalar(.., Some(_))
            | Event::SequenceStart(_, Some(_))
            | Event::MappingStart(_, Some(_)) => {
                let problem =
                    Problem::new(Code::Syntax, "a rule file has no YAML tags").at(span, "this has one");
                Err(problem.advise("a leading `!` makes a tag; negation is written `not`"))
            }
            Event::Scalar(text, style, anchor, None) => self.scalar(text.into_owned(), style, anchor, span),
            Event::SequenceStart(anchor, None) | Event::MappingStart(anchor, None) => {
                self.open.push(Open { anchor, span: span.beginning(), children: Vec::new() });
                if self.open.len() > limits::NESTING { Err(too_nested(span.beginning())) } else { Ok(()) }
            }
            Event::SequenceEnd => self.close(Value::List, span),
            Event::MappingEnd => self.close(Value::Mapping, span),
            Event::Alias(anchor) => self.alias(anchor, span),
            _ => Ok(()),
        }
    }

    fn scalar(&mut self, text: String, style: ScalarStyle, anchor: usize, span: Span) -> Parsed<()> {
        let bytes = text.len() + 1;
        let node = if style == ScalarStyle::Plain && matches!(text.as_str(), "" | "~") {
            let key = self.open.last().and_then(|open| open.children.last()).map(|key| key.node.span);
            Node { kind: Value::Nothing, span: key.unwrap_or(span.beginning()) }
        } else {
            let scalar = Rc::new(Scalar::new(text, style, self.text, span));
            self.scalars.push(scalar.clone());
            Node { span: span.beginning().to(scalar.extent), kind: Value::Scalar(scalar) }
        };
        self.bytes += bytes;
        self.add(anchor, Measured { node, bytes, height: 0 });
        Ok(())
    }

    fn close(&mut self, make: fn(Rc<[Yaml]>) -> Value, end: Span) -> Parsed<()> {
        let Some(Open { anchor, span, children }) = self.open.pop() else { return Ok(()) };
        let bytes = 1 + children.iter().map(|child| child.bytes).sum::<usize>();
        let height = 1 + children.iter().map(|child| child.height).max().unwrap_or(0);
        // The parser ends a block where the next token starts, past any comments.
        let last = children.last().map_or(end.beginning(), |child| child.node.span);
        let node =
            Node { span: span.to(last), kind: make(children.into_iter().map(|child| child.node).collect()) };
        self.add(anchor, Measured { node, bytes, height });
        Ok(())
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Parsed<()> {
        let Some(mut target) = self.anchors.get(&anchor).cloned() else {
            return Err(
                Problem::new(Code::Syntax, "an alias cannot stand inside its own anchor").at(span, "here")
            );
        };
        self.aliases += 1;
        self.bytes += target.bytes;
        let refuse = |message: String| Err(Problem::new(Code::Limit, message).at(span, "with this one"));
        if self.aliases > limits::YAML_ALIASES {
            return refuse(format!("more than {} YAML aliases", limits::YAML_ALIASES));
        } else if self.bytes > limits::FILE_BYTES {
            return refuse(format!("YAML aliases make this file larger than {} bytes", limits::FILE_BYTES));
        } else if self.open.len() + target.height > limits::NESTING {
            return Err(too_nested(span));
        }
        target.node.span = span;
        self.add(0, target);
        Ok(())
    }

    fn add(&mut self, anchor: usize, measured: Measured) {
        if anchor != 0 {
            self.anchors.insert(anchor, measured.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(measured),
            None => self.root = Some(measured.node),
        }
    }

    /// The `#` comments, which lie between the scalars.
    fn comments(&self) -> Vec<Comment> {
        let extents =
            self.scalars.iter().map(|scalar| (scalar.extent.start as usize, scalar.extent.end as usize));
        let (mut found, mut offset) = (Vec::new(), 0);
        for (start, end) in extents.chain([(self.text.len(), self.text.len())]) {
            while let Some(hash) =
                self.text.get(offset..start).and_then(|gap| gap.find('#')).map(|at| offset + at)
            {
                offset = hash + 1;
                if hash == 0 || self.text[..hash].ends_with([' ', '\t', '\n']) {
                    let comment =
                        comments::at(self.text, hash, "#", &|start, end| Span::new(self.file, start, end));
                    offset = comment.span.end as usize;
                    // After the header of a block scalar, it is about the lines below.
                    let is_header =
                        self.text[..hash].trim_end_matches([' ', '\t', '-', '+']).ends_with(['|', '>']);
                    found.push(Comment { trailing: comment.trailing && !is_header, ..comment });
                }
            }
            offset = offset.max(end);
        }
        found
    }
}
