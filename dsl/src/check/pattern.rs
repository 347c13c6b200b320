//! Checks the clauses of a `match`, and the patterns in them.

use super::every;
use super::scope::{Context, Scope, Stage};
use crate::builtins::OPERATIONS;
use crate::checked::{Clause, ClauseKind, Constraint, LocalId, Pattern, PatternKind, Scalar, Type};
use crate::index::Wanted;
use crate::problem::{Code, Problem, one_of_quoted};
use crate::source::Span;
use crate::syntax::{self, Name, Node, PatternKind as Written};
use crate::types::{CONSTRAINTS, SCALARS};

/// The operations that give no value.
const VOID: &[&str] =
    &["store", "fence", "memcpy", "memmove", "memset", "ret", "br", "switch", "unreachable"];

fn malformed(message: &str, span: Span, help: &str) -> Problem {
    Problem::new(Code::Pattern, message).at(span, "here").advise(help)
}

/// The pattern is `i: inst` or names an operation.
fn is_instruction(pattern: &syntax::Pattern) -> bool {
    match &pattern.kind {
        Written::Bind(_, constraint) => constraint.as_ref().is_some_and(|name| name.kind == "inst"),
        other => matches!(other, Written::Operation { .. }),
    }
}

impl Scope<'_> {
    pub fn clauses(&mut self, clauses: &[Node<syntax::Clause>]) -> Option<Vec<Clause>> {
        let kinds = every(clauses.iter().map(|clause| self.clause(clause)));
        let mut checked = Vec::new();
        for (mut kind, clause) in kinds?.into_iter().zip(clauses) {
            if let ClauseKind::Instruction { pattern, .. } = &mut kind {
                self.name_root(pattern);
                self.spread_constraints(pattern);
            }
            checked.push(Clause { kind, span: clause.span });
        }
        if let Some(first) = checked.first().filter(|it| matches!(it.kind, ClauseKind::Item { .. })) {
            let help = "start with `v: lds`, `f: function`, `k: kernel` or an instruction";
            return self.fail(malformed("a `match` cannot start with a list", first.span, help));
        }
        Some(checked)
    }

    /// Gives a root with no name of its own the name `it`, which refers to the first such root.
    fn name_root(&mut self, pattern: &mut Pattern) {
        if let PatternKind::Operation { name: name @ None, .. } = &mut pattern.kind {
            let taken = self.lookup("it").is_some();
            let id = self.bind(&Node { kind: "it".into(), span: pattern.span.beginning() }, Some(Type::Inst));
            self.bindings[id].used = true;
            self.visible.retain(|&other| !taken || other != id);
            *name = Some(id);
        }
    }

    /// Repeats at each use of a name the constraint that another use put on it.
    pub fn spread_constraints(&self, pattern: &mut Pattern) {
        match &mut pattern.kind {
            PatternKind::Bind(id, constraint @ None) => *constraint = implied(&self.locals[*id].ty),
            PatternKind::Operation { operands: Some(operands), .. } => {
                operands.iter_mut().for_each(|operand| self.spread_constraints(operand));
            }
            _ => {}
        }
    }

    /// Binds a name, or joins on one that the match has bound already.
    fn declare(&mut self, name: &Name, ty: Option<Type>) -> Option<LocalId> {
        let Some(id) = self.lookup(name) else {
            let id = self.bind(name, ty.clone());
            return ty.map(|_| id);
        };
        if self.listed.contains(&id) {
            let help = "give this another name, and compare the two after `where`";
            return self.fail(malformed("a name from a list cannot stand in a pattern", name.span, help));
        }
        self.bindings[id].used = true;
        self.bindings[id].broken |= ty.is_none();
        let (old, new) = (self.locals[id].ty.clone(), ty.filter(|_| !self.bindings[id].broken)?);
        self.locals[id].ty = match (&old, &new) {
            (Type::Value, _) | (Type::Function, Type::Kernel) => new,
            (_, Type::Value) | (Type::Kernel, Type::Function) => old,
            _ if old == new => old,
            _ => {
                let problem = Problem::new(
                    Code::Pattern,
                    format!("`{}` cannot be both `{old}` and `{new}`", name.kind),
                );
                self.bindings[id].broken = true;
                return self.fail(
                    problem
                        .at(name.span, format!("`{new}` here"))
                        .at(self.bindings[id].span, "first bound here"),
                );
            }
        };
        self.mention_local(name.span, id);
        Some(id)
    }

    fn clause(&mut self, clause: &Node<syntax::Clause>) -> Option<ClauseKind> {
        let syntax::Clause { pattern, used, within } = &clause.kind;
        if let Written::Item(name, list) = &pattern.kind {
            return self.item(name, list);
        }
        let checked = self.pattern(pattern, true);
        let function = match within {
            Some((name, ty)) => Some(self.container(name, ty.as_ref(), is_instruction(pattern))?),
            None => None,
        };
        let in_kernel = function.is_some_and(|id| self.locals[id].ty == Type::Kernel);
        let checked = checked?;
        let (message, help) = match (&checked.kind, function) {
            (PatternKind::Operation { .. }, _) if !used => {
                return Some(ClauseKind::Instruction { pattern: checked, function });
            }
            (&PatternKind::Bind(variable, Some(Constraint::Variable)), _) => match function {
                None => return Some(ClauseKind::Variable(variable)),
                Some(function) if *used => return Some(ClauseKind::Use { variable, function }),
                Some(kernel) if in_kernel => return Some(ClauseKind::Reached { variable, kernel }),
                Some(_) => (
                    "a variable is `in` a kernel, not a function",
                    "write `v: lds used in f: function`, or `v: lds in k: kernel`",
                ),
            },
            (&PatternKind::Bind(id, Some(Constraint::Function)), None) => {
                return Some(ClauseKind::Function(id));
            }
            (PatternKind::Operation { .. }, _) => {
                ("only a variable is `used in` a function", "write just `in`")
            }
            _ => (
                "this clause ranges over nothing",
                "a clause is `v: lds`, `f: function`, `k: kernel`, `i: inst`, or an operation such as `load(p)`",
            ),
        };
        self.fail(malformed(message, clause.span, help))
    }

    /// `NAME in LIST`.
    fn item(&mut self, name: &Name, list: &syntax::Expr) -> Option<ClauseKind> {
        let list = self.within(Context { allows: Stage::Fact, ..self.context }, |this| this.expr(list));
        let ty = list.as_ref().and_then(|list| self.item_type(list));
        if self.lookup(name).is_some() {
            return self.fail(malformed("this name is bound already", name.span, "ask `in` after `where`"));
        }
        let local = self.bind(name, ty.clone());
        self.listed.push(local);
        ty.and(Some(ClauseKind::Item { local, list: list? }))
    }

    /// The function or kernel after `in`.
    fn container(&mut self, name: &Name, written: Option<&Name>, is_optional: bool) -> Option<LocalId> {
        let ty = match written.map(|ty| (ty.as_str(), ty)) {
            None | Some(("function", _)) => Some(Type::Function),
            Some(("kernel", _)) => Some(Type::Kernel),
            Some((_, other)) => {
                self.gap(other.span, Wanted::Pattern);
                let problem =
                    malformed("expected `function` or `kernel`", other.span, "as in `in k: kernel`");
                self.fail(problem.suggest(other, ["function", "kernel"]))
            }
        };
        // Unless it could be left out, it says what is matched even if nothing else names it.
        let selects = !is_optional || ty == Some(Type::Kernel);
        let id = self.declare(name, ty)?;
        self.bindings[id].used |= selects;
        Some(id)
    }

    pub fn pattern(&mut self, pattern: &syntax::Pattern, is_root: bool) -> Option<Pattern> {
        let kind = match &pattern.kind {
            Written::Item(..) => unreachable!("the grammar has a list only as a whole clause"),
            Written::Int(integer) => PatternKind::Int(integer.value),
            Written::Bind(name, None) if name.kind == "_" => PatternKind::Any,
            Written::Bind(name, None) => PatternKind::Bind(self.declare(name, Some(Type::Value))?, None),
            Written::Bind(name, Some(constraint)) => self.constrained(name, constraint, is_root)?,
            Written::Operation { name, op, operands } => {
                let name = name.as_ref().map(|name| self.declare(name, Some(Type::Inst)));
                let known = self.operation(op, operands.as_ref().map(Vec::len), is_root, pattern.span);
                let operands = match operands {
                    Some(operands) => {
                        Some(every(operands.iter().map(|operand| self.pattern(operand, false)))?)
                    }
                    None => None,
                };
                known?;
                let name = if let Some(id) = name { Some(id?) } else { None };
                PatternKind::Operation { name, op: Some(op.kind.clone()), operands }
            }
        };
        Some(Pattern { kind, span: pattern.span })
    }

    fn constrained(&mut self, name: &Name, constraint: &Name, is_root: bool) -> Option<PatternKind> {
        if let Some(scalar) = Scalar::named(constraint) {
            return Some(PatternKind::Bind(
                self.declare(name, Some(Type::Value))?,
                Some(Constraint::Type(scalar)),
            ));
        }
        let ty = Type::named(constraint).filter(|_| CONSTRAINTS.contains(&constraint.as_str()));
        let id = self.declare(name, ty.clone());
        match ty {
            Some(Type::Inst) => Some(PatternKind::Operation { name: Some(id?), op: None, operands: None }),
            Some(Type::Kernel) if !is_root => {
                let help = "bind it as `f: function`, and ask `f.kernel`";
                self.fail(malformed("an operand cannot be bound as a `kernel`", constraint.span, help))
            }
            Some(ty) => Some(PatternKind::Bind(id?, implied(&ty))),
            None => {
                self.gap(constraint.span, Wanted::Pattern);
                let names = CONSTRAINTS.iter().copied().chain(SCALARS.iter().map(|row| row.0));
                let problem =
                    Problem::new(Code::UnknownName, format!("unknown constraint `{}`", constraint.kind))
                        .at(constraint.span, "here");
                self.fail(match OPERATIONS.iter().any(|row| row.0 == constraint.kind) {
                    true => {
                        problem.advise(format!("for any such instruction, write `{}(..)`", constraint.kind))
                    }
                    false => problem
                        .advise(format!("use {}", one_of_quoted(names.clone())))
                        .suggest(constraint, names),
                })
            }
        }
    }

    fn operation(&mut self, op: &Name, operands: Option<usize>, is_root: bool, span: Span) -> Option<()> {
        let name = op.as_str();
        let Some(&(_, arity, is_pure)) = OPERATIONS.iter().find(|row| row.0 == name) else {
            self.gap(op.span, Wanted::Pattern);
            let problem =
                Problem::new(Code::UnknownName, format!("unknown operation `{name}`")).at(op.span, "here");
            return self.fail(match name {
                "getelementptr" | "gep" => problem.advise("write `offset(pointer, bytes)`"),
                "addrspacecast" => problem.advise("write `cast(pointer)`"),
                _ => problem.suggest(name, OPERATIONS.iter().map(|row| row.0)),
            });
        };
        if let Some((wanted, found)) = arity.zip(operands).filter(|(wanted, found)| wanted != found) {
            let message =
                format!("`{name}` has {wanted} operand{}, not {found}", if wanted == 1 { "" } else { "s" });
            return self.fail(malformed(
                &message,
                span,
                &format!("`_` matches any operand, and `{name}(..)` all of them"),
            ));
        }
        if self.what == "equality" && !is_pure {
            let message = format!("`{name}` cannot stand in an `equal`");
            return self.fail(malformed(&message, op.span, "only pure operations can; write a rule"));
        }
        if !is_root && VOID.contains(&name) {
            self.never_fires(&[(span, &format!("a `{name}` gives no value, so it is never an operand"))]);
        }
        Some(())
    }
}

/// The constraint that makes a bound value a `ty`.
fn implied(ty: &Type) -> Option<Constraint> {
    match ty {
        Type::Int => Some(Constraint::Constant),
        Type::Lds => Some(Constraint::Variable),
        Type::Function | Type::Kernel => Some(Constraint::Function),
        _ => None,
    }
}
