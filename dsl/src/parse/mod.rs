//! From `.ldsr` text to the syntax tree.

pub(crate) mod comments;
mod errors;
mod expr;
mod items;
mod statements;

use crate::limits;
use crate::problem::{Code, Problem};
use crate::source::Span;
use crate::syntax::{File, Item, KEYWORDS, Name, Node};
pub(crate) use expr::integer_value;
pub(crate) use grammar::Rule;
pub(crate) use items::unindent;
use pest::Parser;
use std::cell::Cell;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "parse/grammar.pest"]
    pub struct Grammar;
}

pub(crate) type Pair<'a> = pest::iterators::Pair<'a, Rule>;
pub(crate) type Parsed<T> = Result<T, Problem>;

/// Parses a file. Declarations with an error are left out, and reported.
pub(crate) fn file(text: &str, id: u32, problems: &mut Vec<Problem>) -> File {
    let mut file = File::default();
    let (mut offset, mut errors) = (0, 0);
    while offset < text.len() && errors < limits::PROBLEMS {
        let locate = |start: usize, end: usize| Span::new(id, offset + start, offset + end);
        match Builder::new(&locate).next_item(&text[offset..], &mut file) {
            Ok(length) => offset += length,
            Err(problem) => {
                let start = offset + comments::leading_space(&text[offset..]);
                let hides_nothing = starts_with_word(&text[start..], &["rule", "must", "equal", "test"]);
                let failure = problem.span().map_or(start, |span| span.start as usize);
                file.incomplete |= !hides_nothing || failure == text.len();
                offset =
                    if problem.kind() == Code::Version { text.len() } else { resume(text, start, failure) };
                errors += 1;
                problems.push(problem);
            }
        }
    }
    file.incomplete |= offset < text.len();
    file.comments = comments::scan(text, &|start, end| Span::new(id, start, end));
    comments::attach_docs(&mut file, text);
    file
}

fn starts_with_word(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.strip_prefix(word).is_some_and(|rest| rest.starts_with([' ', '\t'])))
}

/// The start of the first declaration at or after `failure`, other than the broken one at `start`.
fn resume(text: &str, start: usize, failure: usize) -> usize {
    let lines = text[start..].match_indices('\n').map(|(index, _)| start + index + 1);
    lines
        .filter(|&line| line >= failure)
        .find(|&line| starts_with_word(&text[line..], KEYWORDS[0]))
        .unwrap_or(text.len())
}

/// Refuses a version of the language that this one does not cover.
pub(crate) fn supported(version: Node<i64>) -> Parsed<Node<i64>> {
    let (number, newest) = (version.kind, limits::VERSION);
    let problem = match number {
        1..=limits::VERSION => return Ok(version),
        ..1 => Problem::new(Code::Version, format!("the rule language has no version {number}"))
            .advise(format!("write version {newest}")),
        _ => Problem::new(Code::Version, format!("this file needs version {number} of the rule language"))
            .advise(format!("this lds-opt reads version {newest}; install a newer one")),
    };
    Err(problem.at(version.span, "not supported"))
}

/// Turns pest's pairs into nodes.
pub(crate) struct Builder<'a> {
    /// Finds a range of the parsed text in its file.
    locate: &'a dyn Fn(usize, usize) -> Span,
    /// An upper bound on the nodes above the one being built.
    depth: Cell<usize>,
}

impl<'a> Builder<'a> {
    pub fn new(locate: &'a dyn Fn(usize, usize) -> Span) -> Self {
        Self { locate, depth: Cell::new(0) }
    }

    /// Parses the start of `text` as `rule`.
    pub fn parse<'t>(&self, rule: Rule, text: &'t str) -> Parsed<Parts<'t>> {
        let pairs = grammar::Grammar::parse(rule, text);
        pairs.map(Parts::new).map_err(|error| errors::explain(&error, text, self.locate))
    }

    /// Adds the first declaration of `text` to `file`, and gives the offset of its end.
    fn next_item(&self, text: &str, file: &mut File) -> Parsed<usize> {
        let Some(item) = self.parse(Rule::next_item, text)?.take_if(Rule::item) else {
            return Ok(text.len());
        };
        let end = item.as_span().end();
        let pair = Parts::of(item).one();
        let span = self.span(&pair);
        if pair.as_rule() != Rule::version {
            file.items.push(Item { doc: None, node: Node { kind: self.item(pair)?, span } });
        } else if file.version.is_some() || !file.items.is_empty() {
            return Err(
                Problem::new(Code::Syntax, "`version` stands once, first in the file").at(span, "here")
            );
        } else {
            file.version = Some(supported(Node { kind: self.integer(&Parts::of(pair).one())?.value, span })?);
        }
        Ok(end)
    }

    pub fn span(&self, pair: &Pair) -> Span {
        (self.locate)(pair.as_span().start(), pair.as_span().end())
    }

    pub fn name(&self, pair: Pair) -> Name {
        Node { kind: pair.as_str().to_owned(), span: self.span(&pair) }
    }

    /// Runs `build` for nodes that lie up to `levels` deeper, unless the tree would grow too deep.
    fn nested<T>(&self, levels: usize, span: Span, build: impl FnOnce() -> Parsed<T>) -> Parsed<T> {
        let outer = self.depth.get();
        if outer + levels > limits::DEPTH {
            return Err(too_long(span));
        }
        self.depth.set(outer + levels);
        let built = build();
        self.depth.set(outer);
        built
    }
}

/// The refusal of what goes past [`limits::DEPTH`].
pub(crate) fn too_long(span: Span) -> Problem {
    let message = format!("operators, statements and calls are chained more than {} deep", limits::DEPTH);
    Problem::new(Code::Limit, message).at(span.beginning(), "from here").advise("name the parts with `let`")
}

/// The refusal of what goes past [`limits::NESTING`].
pub(crate) fn too_nested(span: Span) -> Problem {
    Problem::new(Code::Limit, format!("nested more than {} deep", limits::NESTING)).at(span, "here")
}

/// The children of a pair, without the tokens that carry no meaning.
pub(crate) struct Parts<'a>(std::iter::Peekable<std::vec::IntoIter<Pair<'a>>>);

impl<'a> Parts<'a> {
    fn new(pairs: impl Iterator<Item = Pair<'a>>) -> Self {
        let parts: Vec<_> = pairs.filter(|pair| errors::token(pair.as_rule()).is_none()).collect();
        Self(parts.into_iter().peekable())
    }

    pub fn of(pair: Pair<'a>) -> Self {
        Self::new(pair.into_inner())
    }

    /// The next part, which the grammar demands.
    pub fn one(&mut self) -> Pair<'a> {
        self.0.next().expect("the grammar demands this part")
    }

    /// The next part, if it is a `rule`.
    pub fn take_if(&mut self, rule: Rule) -> Option<Pair<'a>> {
        self.0.next_if(|pair| pair.as_rule() == rule)
    }
}

impl<'a> Iterator for Parts<'a> {
    type Item = Pair<'a>;

    fn next(&mut self) -> Option<Pair<'a>> {
        self.0.next()
    }
}
