//! What each name in a rule file refers to, for editors.

use crate::builtins::Builtin;
use crate::checked::{Local, Type};
use crate::source::Span;

/// The names in all loaded files.
#[derive(Clone, Debug, Default)]
pub struct Index {
    pub mentions: Vec<Mention>,
    pub gaps: Vec<Gap>,
}

/// A name that was resolved.
#[derive(Clone, Debug)]
pub struct Mention {
    pub span: Span,
    pub target: Target,
}

/// What a name refers to.
#[derive(Clone, Debug)]
pub enum Target {
    /// A binding, and the name that binds it.
    Local(Local, Span),
    /// A parameter, definition or rule, by the name in its declaration.
    Declaration(Span),
    Builtin(Builtin),
    /// An imported file, by the number that its spans carry.
    File(u32),
}

/// A name that was not resolved, with what could stand there.
#[derive(Clone, Debug)]
pub struct Gap {
    pub span: Span,
    pub wanted: Wanted,
}

/// What could stand in a gap.
#[derive(Clone, Debug)]
pub enum Wanted {
    /// A field of this type.
    Field(Type),
    /// An expression, with these bindings in scope.
    Expression(Vec<Local>),
    /// An operation or a constraint.
    Pattern,
    Type,
}
