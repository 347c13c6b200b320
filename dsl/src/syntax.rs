//! Rule files as written, in either form. Trees are equal if they differ only in their spans.

use crate::checked::{Anchor, BinaryOp, Expectation};
use crate::source::Span;
use std::ops::Deref;

/// A part of the tree, with its place.
#[derive(Clone, Debug)]
pub struct Node<T> {
    pub kind: T,
    pub span: Span,
}

impl<T: PartialEq> PartialEq for Node<T> {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl<T> Deref for Node<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.kind
    }
}

/// A name, or a type in its canonical spelling.
pub type Name = Node<String>;
/// An expression.
pub type Expr = Node<ExprKind>;
/// A statement.
pub type Stmt = Node<StmtKind>;
/// Statements in braces.
pub type Block = Node<Vec<Stmt>>;
/// A pattern over values.
pub type Pattern = Node<PatternKind>;

/// A rule file.
#[derive(Clone, Debug, Default)]
pub struct File {
    pub doc: Option<Node<String>>,
    pub version: Option<Node<i64>>,
    pub items: Vec<Item>,
    /// All but the docs, in order.
    pub comments: Vec<Comment>,
    /// A syntax error may have hidden a declaration.
    pub incomplete: bool,
}

impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        let items = |file| grouped(file, |item: &Item| item.node.rank());
        (&self.doc, &self.version, items(&self.items)) == (&other.doc, &other.version, items(&other.items))
    }
}

/// Parts by their kind. YAML lists each kind by itself, and the order of kinds has no meaning.
fn grouped<T>(parts: &[T], rank: impl Fn(&T) -> usize) -> Vec<&T> {
    let mut parts: Vec<_> = parts.iter().collect();
    parts.sort_by_key(|part| rank(part));
    parts
}

/// A comment.
#[derive(Clone, Debug)]
pub struct Comment {
    /// What follows the `//` or `#`.
    pub text: String,
    pub span: Span,
    /// Code stands before it on its line.
    pub trailing: bool,
}

/// A declaration and its doc.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub doc: Option<Node<String>>,
    pub node: Node<ItemKind>,
}

impl Item {
    /// The text of its doc; empty if it has none.
    pub fn doc_text(&self) -> String {
        self.doc.as_ref().map(|doc| doc.kind.clone()).unwrap_or_default()
    }
}

/// The forms of a declaration.
#[derive(Clone, Debug, PartialEq)]
pub enum ItemKind {
    Import(Import),
    Parameter(Parameter),
    Definition(Definition),
    Equality(Equality),
    Rule(Rule),
    Test(Test),
}

impl ItemKind {
    /// The place of its kind in a YAML file.
    pub(crate) fn rank(&self) -> usize {
        match self {
            ItemKind::Import(_) => 0,
            ItemKind::Parameter(_) => 1,
            ItemKind::Definition(_) => 2,
            ItemKind::Equality(_) => 3,
            ItemKind::Rule(_) => 4,
            ItemKind::Test(_) => 5,
        }
    }
}

/// `import NAME where ...` or `import "path" where ...`.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    pub target: Name,
    pub is_path: bool,
    pub conditions: Vec<Expr>,
}

/// `param NAME: TYPE = DEFAULT`.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: Name,
    pub ty: Name,
    pub default: Expr,
}

/// `def NAME(NAME: TYPE, ...)` and its body.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub name: Name,
    pub arguments: Vec<(Name, Name)>,
    pub body: Body,
}

/// What a rule or definition gives: one expression, or statements.
#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Expr(Expr),
    Block(Block),
}

/// `equal PATTERN => EXPR where ...`.
#[derive(Clone, Debug, PartialEq)]
pub struct Equality {
    pub pattern: Pattern,
    pub replacement: Expr,
    pub conditions: Vec<Expr>,
}

/// A rule. The short form has one clause, and an expression as its body.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// Absent from a bare `PATTERN => EXPR`.
    pub name: Option<Name>,
    pub must: bool,
    pub clauses: Vec<Node<Clause>>,
    pub conditions: Vec<Expr>,
    pub body: Body,
}

/// `PATTERN`, `PATTERN in f: function` or `PATTERN used in f: function`.
#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    pub pattern: Pattern,
    pub used: bool,
    /// The name after `in`, and its type.
    pub within: Option<(Name, Option<Name>)>,
}

/// The forms of a pattern.
#[derive(Clone, Debug, PartialEq)]
pub enum PatternKind {
    Int(Integer),
    /// A name or `_`, and its constraint.
    Bind(Name, Option<Name>),
    /// `operands` is `None` for `op(..)`.
    Operation {
        name: Option<Name>,
        op: Name,
        operands: Option<Vec<Pattern>>,
    },
    /// `x in LIST`, as a whole clause.
    Item(Name, Box<Expr>),
}

/// An integer and its spelling.
#[derive(Clone, Debug)]
pub struct Integer {
    pub value: i64,
    pub text: String,
}

impl PartialEq for Integer {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

/// The forms of a statement; see [`crate::checked::StmtKind`].
#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    Let(Name, Expr),
    Do(Expr),
    Replace(Expr, Expr),
    Remove(Expr),
    Set(Expr, Expr),
    Share(Expr, Expr, Expr),
    Reserve(Expr, Expr),
    Require(Expr),
    Gain(Expr),
    For(Generator, Block),
    /// The `if` and each `else if`, then the `else`.
    If(Vec<(Expr, Block)>, Option<Block>),
    Insert(Anchor, Expr, Block),
    Loop(Box<Range>, Block),
    /// The variable, the name of the offset, and the map.
    Layout(Expr, Name, Expr),
    Cost(Name, Expr),
    Stage(Name),
}

/// `i from START to END step STEP`.
#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    pub counter: Name,
    pub start: Expr,
    pub end: Expr,
    pub step: Option<Expr>,
}

/// `x in LIST where FILTER, ...`.
#[derive(Clone, Debug, PartialEq)]
pub struct Generator {
    pub name: Name,
    pub list: Box<Expr>,
    pub filters: Vec<Expr>,
}

/// The forms of an expression; see [`crate::checked::ExprKind`].
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Int(Integer),
    Bool(bool),
    String(String),
    /// A binding, a parameter or a scalar type.
    Name(String),
    Parenthesized(Box<Expr>),
    Field(Box<Expr>, Name),
    Call(Name, Vec<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    NotIn(Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    List(Vec<Expr>),
    Map(Vec<(Name, Expr)>),
    Each(Quantifier, Box<Generator>, Box<Expr>),
    Index(Box<Expr>, Box<Expr>),
    ArrayType(Box<Expr>, Box<Expr>),
    NewLds(Box<Expr>, Option<Box<Expr>>),
    NewConst(Box<Expr>),
    Place(Box<Expr>, Position, Box<Expr>),
}

/// What is made of a generator's items.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantifier {
    List,
    Any,
    All,
}

/// Where `place` puts a variable.
#[derive(Clone, Debug, PartialEq)]
pub enum Position {
    Anywhere,
    At(Box<Expr>),
    End,
}

/// `test "name" { ... }`.
#[derive(Clone, Debug)]
pub struct Test {
    pub name: Name,
    pub lines: Vec<Node<TestLine>>,
}

impl PartialEq for Test {
    fn eq(&self, other: &Self) -> bool {
        let rank = |line: &Node<TestLine>| match line.kind {
            TestLine::With(_) => 0,
            TestLine::Parameter(..) => 1,
            TestLine::Ir(_) => 2,
            TestLine::Expect(_) => 3,
        };
        self.name == other.name && grouped(&self.lines, rank) == grouped(&other.lines, rank)
    }
}

/// A line of a test.
#[derive(Clone, Debug, PartialEq)]
pub enum TestLine {
    With(Name),
    Parameter(Name, Expr),
    /// Without its indentation; every line is ended.
    Ir(String),
    Expect(Expectation),
}

/// The words of the language: those that begin a declaration, those that begin a line inside one, and the
/// rest. Few of them are reserved.
#[rustfmt::skip]
pub const KEYWORDS: [&[&str]; 3] = [
    &["version", "import", "param", "def", "equal", "must", "rule", "test"],
    &["match", "where", "let", "replace", "remove", "set", "share", "reserve", "require", "gain", "for", "if", "at",
      "before", "after", "loop", "with", "ir", "expect", "layout", "cost", "stage"],
    &["and", "or", "not", "in", "used", "then", "else", "any", "all", "new", "const", "align", "place", "end",
      "entry", "of", "from", "to", "step", "true", "false", "fires", "skips", "blocked", "as"],
];

/// Each binary operator, its spelling, and how tightly it binds.
#[rustfmt::skip]
pub const OPERATORS: &[(BinaryOp, &str, u8)] = {
    use BinaryOp::*;
    &[
        (Or, "or", 1), (And, "and", 2),
        (Eq, "==", 4), (Ne, "!=", 4), (Lt, "<", 4), (Le, "<=", 4), (Gt, ">", 4), (Ge, ">=", 4), (In, "in", 4),
        (BitOr, "|", 5), (BitXor, "^", 6), (BitAnd, "&", 7), (Shl, "<<", 8), (Shr, ">>", 8),
        (Add, "+", 9), (Sub, "-", 9), (Mul, "*", 10), (Div, "/", 10), (Rem, "%", 10),
    ]
};

impl Anchor {
    /// `before` and `after` are named so; any other spelling is the entry's.
    pub(crate) fn named(name: &str) -> Anchor {
        [Anchor::Before, Anchor::After]
            .into_iter()
            .find(|anchor| anchor.name() == name)
            .unwrap_or(Anchor::Entry)
    }

    /// Its key in YAML.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Anchor::Entry => "at_entry",
            Anchor::Before => "before",
            Anchor::After => "after",
        }
    }
}

impl BinaryOp {
    fn row(self) -> &'static (BinaryOp, &'static str, u8) {
        OPERATORS.iter().find(|row| row.0 == self).expect("every operator has a row")
    }

    /// How it is written.
    pub fn symbol(self) -> &'static str {
        self.row().1
    }

    /// How tightly it binds; `or` has the least.
    pub fn precedence(self) -> u8 {
        self.row().2
    }
}
