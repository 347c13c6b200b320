//! Rules after checking: every name is resolved and every expression typed. The engine runs only these.

use crate::Stage;
use crate::builtins::Builtin;
use crate::source::{Sources, Span};

/// Some rule files with all that they import, and the prelude.
#[derive(Clone, Debug, Default)]
pub struct RuleSet {
    pub sources: Sources,
    /// Sorted by name, so that the order of files and imports cannot matter.
    pub rules: Vec<Rule>,
    pub equalities: Vec<Equality>,
    pub definitions: Vec<Definition>,
    pub parameters: Vec<Parameter>,
    /// Those of the files asked for, not of their imports.
    pub tests: Vec<Test>,
}

/// An index into the `locals` of the enclosing rule, equality or definition.
pub type LocalId = usize;

/// A name bound by a pattern, a `let`, a `for` or a definition's signature.
#[derive(Clone, Debug)]
pub struct Local {
    pub name: String,
    pub ty: Type,
}

/// The type of an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Also spelled `bytes`.
    Int,
    Bool,
    String,
    /// From strings to integers.
    Map,
    /// An integer that is known once the layout is.
    LateInt,
    /// A condition that is known once the layout is.
    LateBool,
    /// An LLVM type.
    Type,
    /// An LDS variable.
    Lds,
    Function,
    Kernel,
    Inst,
    /// A value computed at run time.
    Value,
    /// A variable's uses in one function, or its initialiser.
    Site,
    Access,
    /// One scaled index of an access's address.
    Index,
    /// A table in constant memory.
    Table,
    List(Box<Type>),
    /// What a statement gives.
    Unit,
    Loop,
    /// Two accesses that a barrier orders.
    Hazard,
}

/// A rule.
#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    /// The stem of the file that holds it.
    pub set: String,
    pub doc: String,
    /// The name, where it is declared.
    pub span: Span,
    pub must: bool,
    pub locals: Vec<Local>,
    /// Joined on the names that they share.
    pub clauses: Vec<Clause>,
    pub conditions: Vec<Expr>,
    /// One list for each way in which it was imported; all conditions of one list must hold. Empty if
    /// some way has no condition.
    pub narrowings: Vec<Vec<Expr>>,
    pub body: Vec<Stmt>,
}

/// `equal PATTERN => EXPR where ...`: two spellings of one value.
#[derive(Clone, Debug)]
pub struct Equality {
    pub span: Span,
    pub locals: Vec<Local>,
    /// Pure operations only, none of them named.
    pub pattern: Pattern,
    pub conditions: Vec<Expr>,
    pub replacement: Expr,
}

/// One comma-separated part of a `match`. Its span is in `span`.
#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    pub span: Span,
}

/// What a clause ranges over. A function's local has the type `Function` or `Kernel`, which filters.
#[derive(Clone, Debug)]
pub enum ClauseKind {
    /// `v: lds`.
    Variable(LocalId),
    /// `f: function`, `k: kernel`.
    Function(LocalId),
    /// `v: lds used in f: function`.
    Use { variable: LocalId, function: LocalId },
    /// `v: lds in k: kernel`: the kernel reaches the variable.
    Reached { variable: LocalId, kernel: LocalId },
    /// `st: store(x, p) in k: kernel`, or `i: inst`. The pattern is an `Operation` with a name: one
    /// that is not written gets a local named `it`.
    Instruction { pattern: Pattern, function: Option<LocalId> },
    /// `x in LIST`. The list may use the names of the clauses before it.
    Item { local: LocalId, list: Expr },
}

/// A pattern over values.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

/// The forms of a pattern.
#[derive(Clone, Debug)]
pub enum PatternKind {
    /// `_`.
    Any,
    /// An integer constant with this value.
    Int(i64),
    /// `p` or `p: CONSTRAINT`. A name that is repeated, or that names an instruction elsewhere in the
    /// match, must be the same value.
    Bind(LocalId, Option<Constraint>),
    /// `op(a, b)` or `name: op(a, b)`. `operands` is `None` for `op(..)`, and `op` is `None` for `name: inst`.
    /// The names are those of [`crate::builtins::OPERATIONS`].
    Operation { name: Option<LocalId>, op: Option<String>, operands: Option<Vec<Pattern>> },
}

/// What a bound value must be.
#[derive(Clone, Debug)]
pub enum Constraint {
    /// `n: int`: an integer constant; the local is an `Int`.
    Constant,
    /// `v: lds`: the address of an LDS variable; the local is an `Lds`.
    Variable,
    /// `f: function`: the address of a function; the local is a `Function`.
    Function,
    /// `p: ptr<global>`, `x: i32`; the local is a `Value`. A flat pointer that is a cast of a pointer into
    /// the space matches too.
    Type(Scalar),
}

/// An LLVM type that has a name in the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Void,
    /// `i1`, `i8`, `i16`, `i32`, `i64`.
    Int(u32),
    /// `half`, `float`, `double`.
    Float(u32),
    /// `ptr<flat>` 0, `ptr<global>` 1, `ptr<lds>` 3, `ptr<constant>` 4, `ptr<private>` 5.
    Pointer(u32),
}

/// `def name(a: type) = EXPR` or `def name(a: type) { ... }`. Definitions are not recursive.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    pub doc: String,
    pub span: Span,
    /// The parameters come first.
    pub locals: Vec<Local>,
    pub arity: usize,
    pub body: Vec<Stmt>,
    /// The expression of the first form.
    pub result: Option<Expr>,
    /// It only reads facts, so it may stand in a `where`.
    pub pure: bool,
}

/// `param name: type = DEFAULT`. Files that declare one name share the parameter.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub doc: String,
    pub span: Span,
    /// The type as written.
    pub ty: String,
    /// The default, until [`RuleSet::set_parameter`] changes it.
    pub value: Literal,
}

/// A value written out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Literal {
    Int(i64),
    Bool(bool),
    String(String),
    List(Vec<Literal>),
    Map(Vec<(String, i64)>),
}

/// A statement.
#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// The forms of a statement.
#[derive(Clone, Debug)]
pub enum StmtKind {
    Let(LocalId, Expr),
    /// An expression by itself: a `place`, a call of a definition with a block, or in inserted code an
    /// operation to emit.
    Do(Expr),
    /// `replace SITE with VALUE`; the site is an `Inst` or a `Site`.
    Replace(Expr, Expr),
    /// `remove SITE`.
    Remove(Expr),
    /// `set TARGET = VALUE`, where the target is a call of a built-in that can be set.
    Set {
        target: Builtin,
        arguments: Vec<Expr>,
        value: Expr,
    },
    /// `share a, b in k`.
    Share(Expr, Expr, Expr),
    /// `reserve BYTES in k`.
    Reserve(Expr, Expr),
    /// `require CONDITION`, which may be late.
    Require(Expr),
    /// `gain N`. Gains add up.
    Gain(Expr),
    /// `for x in LIST where FILTER { ... }`.
    For(Generator, Vec<Stmt>),
    /// With a `Value` as its condition, it is emitted; that is allowed only in inserted code.
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// `at entry of f { ... }`, `before i { ... }`, `after i { ... }`. These do not nest.
    Insert(Anchor, Expr, Vec<Stmt>),
    /// `loop i from START to END step STEP { ... }`, in inserted code. `step` defaults to 1.
    Loop {
        counter: LocalId,
        start: Expr,
        end: Expr,
        step: Expr,
        body: Vec<Stmt>,
    },
    /// `layout v as offset => MAP`.
    Layout {
        variable: Expr,
        offset: LocalId,
        map: Expr,
    },
    /// `cost TERM = N`. Costs add up.
    Cost(String, Expr),
    /// `stage NAME`, directly in a rule's body.
    Stage(Stage),
}

/// Where code is inserted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Entry,
    Before,
    After,
}

/// `x in LIST where FILTER`.
#[derive(Clone, Debug)]
pub struct Generator {
    pub local: LocalId,
    pub list: Box<Expr>,
    pub filter: Option<Box<Expr>>,
}

/// An expression.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

impl Expr {
    /// The expressions directly inside it, if it can stand in a condition or an `equal`.
    pub fn operands(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Builtin(_, items) | ExprKind::Call(_, items) | ExprKind::List(items) => {
                items.iter().collect()
            }
            ExprKind::Not(operand) => vec![operand],
            ExprKind::Binary(_, a, b) | ExprKind::Index(a, b) | ExprKind::ArrayType(a, b) => vec![a, b],
            ExprKind::If(condition, then, otherwise) => vec![condition, then, otherwise],
            ExprKind::Comprehension(Generator { list, filter, .. }, item)
            | ExprKind::Any(Generator { list, filter, .. }, item)
            | ExprKind::All(Generator { list, filter, .. }, item) => {
                [list, item].into_iter().chain(filter).map(|part| &**part).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The forms of an expression. Conversions are not spelled out: the engine makes a `Value` of an
/// integer, a truth value, a late integer, a variable, an instruction or a table where it needs one.
#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Scalar(Scalar),
    Local(LocalId),
    /// An index into [`RuleSet::parameters`].
    Parameter(usize),
    /// A field or a function.
    Builtin(Builtin, Vec<Expr>),
    /// An index into [`RuleSet::definitions`], and the arguments.
    Call(usize, Vec<Expr>),
    Not(Box<Expr>),
    /// `-x` is `0 - x`.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `if C then A else B`; the condition is a `Bool`.
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// `[a, b, c]`.
    List(Vec<Expr>),
    /// `[for x in LIST where FILTER: EXPR]`.
    Comprehension(Generator, Box<Expr>),
    /// `any(x in LIST where FILTER: CONDITION)`.
    Any(Generator, Box<Expr>),
    /// `all(x in LIST where FILTER: CONDITION)`.
    All(Generator, Box<Expr>),
    /// `list[n]`, `map["key"]`, or a pointer to an element: `variable[i]`, `table[i]`, `value[i]`.
    Index(Box<Expr>, Box<Expr>),
    /// `[ELEMENT; LENGTH]`, an array type.
    ArrayType(Box<Expr>, Box<Expr>),
    /// `new lds TYPE align N`. `name` is that of the enclosing `let`, or else the rule's.
    NewLds {
        name: String,
        ty: Box<Expr>,
        align: Option<Box<Expr>>,
    },
    /// `new const LIST`.
    NewConst(Box<Expr>),
    /// `place v in KERNELS`, `place v at N in KERNELS`, `place v at end in KERNELS`; one kernel or a list.
    Place {
        variable: Box<Expr>,
        position: Position,
        kernels: Box<Expr>,
    },
}

/// Where `place` puts a variable.
#[derive(Clone, Debug)]
pub enum Position {
    Anywhere,
    At(Box<Expr>),
    End,
}

/// A binary operator. `And` and `Or` are `and` and `or`; `In` is membership of a list or a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum BinaryOp { Add, Sub, Mul, Div, Rem, Shl, Shr, BitAnd, BitOr, BitXor, Eq, Ne, Lt, Le, Gt, Ge, And, Or, In }

/// `test "name" { ... }`.
#[derive(Clone, Debug)]
pub struct Test {
    pub name: String,
    pub span: Span,
    /// `with NAME`: shipped sets to use beside the file's own rules.
    pub with: Vec<String>,
    /// `param NAME = VALUE`.
    pub parameters: Vec<(String, Literal)>,
    /// `ir """ ... """`, without its indentation.
    pub ir: String,
    pub expectations: Vec<(Expectation, Span)>,
}

/// What a test expects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expectation {
    /// `expect RULE fires`.
    Fires(String),
    /// `expect RULE skips`: no match meets its conditions, or it is outbid.
    Skips(String),
    /// `expect RULE blocked`: the budget or a `require` stops it.
    Blocked(String),
    /// `expect bytes "KERNEL" = N`.
    Bytes(String, u64),
    /// `expect error "TEXT"`: the module is refused with a message that holds the text.
    Error(String),
}
