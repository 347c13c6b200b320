//! The state of checking one rule, equality or definition.

use super::Findings;
use super::declarations::Declarations;
use crate::checked::{Local, LocalId, Type};
use crate::index::{Mention, Target};
use crate::limits;
use crate::parse::too_long;
use crate::problem::{Code, Problem};
use crate::source::Span;
use crate::syntax::Name;
use std::collections::BTreeSet;

/// What an expression does at most, from the most harmless on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// It reads the input.
    #[default]
    Fact,
    /// It builds run-time values that have no effect.
    Pure,
    /// It builds operations, makes variables, or depends on the layout.
    Emit,
}

/// What some code does, directly or through the definitions that it calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub stage: Stage,
    /// It places a variable.
    pub places: bool,
    /// It has a statement that changes the module.
    pub changes: bool,
    pub requires: bool,
    /// It has a statement that holds for the whole firing, so that no run-time condition can guard it.
    pub decides: bool,
    /// It has an `at entry`, a `before` or an `after`.
    pub inserts: bool,
    /// It has a statement that can stand only in inserted code, outside any.
    pub needs_insertion: bool,
}

/// Where the code being checked stands.
#[derive(Clone, Copy)]
pub struct Context {
    /// The most that an expression may do.
    pub allows: Stage,
    pub inserted: bool,
    /// Under a run-time `if` or `loop`.
    pub guarded: bool,
}

/// What the checker knows of a local, beyond its name and type.
pub struct Binding {
    pub span: Span,
    pub used: bool,
    /// Its type is unknown after an error, so its uses are not judged.
    pub broken: bool,
    pub constant: Option<i64>,
}

/// Checks one declaration. Methods give `None` after an error, and callers then stay silent.
pub struct Scope<'a> {
    pub declarations: &'a Declarations<'a>,
    /// The module whose declarations are visible.
    pub module: usize,
    /// `rule`, `definition` or `equality`.
    pub what: &'static str,
    pub name: &'a str,
    /// The name that a `new lds` gets.
    pub new_name: String,
    pub locals: Vec<Local>,
    pub bindings: Vec<Binding>,
    /// The locals in scope, innermost last.
    pub visible: Vec<LocalId>,
    /// The locals that a clause takes from a list.
    pub listed: Vec<LocalId>,
    pub context: Context,
    pub traits: Traits,
    /// The identity of each definition that was called.
    pub callees: Vec<usize>,
    /// Definitions that were called before they were checked.
    pub awaited: BTreeSet<usize>,
    pub depth: usize,
    pub deepest: usize,
    pub findings: Findings,
}

impl<'a> Scope<'a> {
    pub fn new(declarations: &'a Declarations<'a>, module: usize, what: &'static str, name: &'a str) -> Self {
        Self {
            declarations,
            module,
            what,
            name,
            new_name: name.to_owned(),
            locals: Vec::new(),
            bindings: Vec::new(),
            visible: Vec::new(),
            listed: Vec::new(),
            context: Context { allows: Stage::Emit, inserted: false, guarded: false },
            traits: Traits::default(),
            callees: Vec::new(),
            awaited: BTreeSet::new(),
            depth: 0,
            deepest: 0,
            findings: Findings::default(),
        }
    }

    /// Such as "rule `buffer`".
    pub fn owner(&self) -> String {
        if self.name.is_empty() {
            format!("an {}", self.what)
        } else {
            format!("{} `{}`", self.what, self.name)
        }
    }

    pub fn report(&mut self, problem: Problem) {
        if problem.is_warning() { &mut self.findings.warnings } else { &mut self.findings.errors }
            .push(problem);
    }

    pub fn fail<T>(&mut self, problem: Problem) -> Option<T> {
        self.report(problem);
        None
    }

    pub fn mention(&mut self, span: Span, target: Target) {
        self.findings.index.mentions.push(Mention { span, target });
    }

    /// Adds a local, and brings it into scope. It has no type after an error.
    pub fn bind(&mut self, name: &Name, ty: Option<Type>) -> LocalId {
        let id = self.locals.len();
        if id == limits::BINDINGS {
            let message = format!("{} binds more than {} names", self.owner(), limits::BINDINGS);
            self.report(Problem::new(Code::Limit, message).at(name.span, "the first too many"));
        }
        self.bindings.push(Binding { span: name.span, used: false, broken: ty.is_none(), constant: None });
        self.locals.push(Local { name: name.kind.clone(), ty: ty.unwrap_or(Type::Unit) });
        if name.kind != "_" && id < limits::BINDINGS {
            self.visible.push(id);
        }
        id
    }

    pub fn lookup(&self, name: &str) -> Option<LocalId> {
        self.visible.iter().rev().copied().find(|&id| self.locals[id].name == name)
    }

    pub fn mention_local(&mut self, span: Span, id: LocalId) {
        self.mention(span, Target::Local(self.locals[id].clone(), self.bindings[id].span));
    }

    /// Runs `check` in `context`, and forgets the names that it binds.
    pub fn within<T>(&mut self, context: Context, check: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, visible) = (std::mem::replace(&mut self.context, context), self.visible.len());
        let checked = check(self);
        self.context = outer;
        self.visible.truncate(visible);
        checked
    }

    /// Runs `check` for a node that the engine reaches `levels` calls deeper.
    pub fn deeper<T>(
        &mut self,
        levels: usize,
        span: Span,
        check: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        if self.findings.is_full() || self.locals.len() > limits::BINDINGS {
            return None;
        }
        if self.depth + levels > limits::DEPTH {
            return self.fail(too_long(span));
        }
        self.depth += levels;
        self.deepest = self.deepest.max(self.depth);
        let checked = check(self);
        self.depth -= levels;
        checked
    }

    /// Notes that `what` is at `stage`, and refuses it if the context does not allow that.
    pub fn reach(&mut self, stage: Stage, span: Span, what: impl FnOnce() -> String) -> Option<()> {
        self.traits.stage = self.traits.stage.max(stage);
        if stage <= self.context.allows {
            return Some(());
        }
        let (place, label, help) = match (self.context.allows, stage) {
            (Stage::Pure, _) if self.what != "equality" => (
                "a map",
                "not arithmetic",
                "a map works out the new offset from the old one and from numbers",
            ),
            (Stage::Pure, _) => {
                ("an `equal`", "not a pure value", "an equality is between values with no effect")
            }
            (_, Stage::Pure) => (
                "a condition",
                "computed at run time",
                "conditions read only facts; `n: int` in a pattern binds a constant operand as an integer",
            ),
            _ => (
                "a condition",
                "not known when rules are matched",
                "conditions read only facts; `require` states one on the final layout",
            ),
        };
        let problem = Problem::new(Code::Misplaced, format!("{} cannot stand in {place}", what()));
        self.fail(problem.at(span, label).advise(help))
    }

    /// Hands over what was found. Warnings count only if the declaration is `whole`.
    pub fn finish(mut self, whole: bool, findings: &mut Findings) {
        for id in 0..self.locals.len().min(limits::BINDINGS) {
            let (name, Binding { span, used, broken, .. }) = (&self.locals[id].name, &self.bindings[id]);
            let span = *span;
            let unused = (!used && !name.starts_with('_')).then(|| {
                Problem::new(Code::Unused, format!("`{name}` is never used in {}", self.owner()))
                    .at(span, "bound here")
                    .advise(format!("if that is meant, name it `_{name}`"))
            });
            if !broken && span.start < span.end {
                self.mention_local(span, id);
            }
            self.findings.warnings.extend(unused);
        }
        if !whole || !self.findings.errors.is_empty() {
            self.findings.warnings.clear();
        }
        findings.absorb(self.findings);
    }
}
