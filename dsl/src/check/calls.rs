//! Types fields, and calls of built-ins and definitions.

use super::declarations::Summary;
use super::every;
use super::expr::{Typed, mismatch};
use super::scope::{Scope, Stage};
use crate::builtins::{Builtin, Kind};
use crate::checked::{Expr, ExprKind, Literal, Type};
use crate::index::{Target, Wanted};
use crate::problem::{Code, Problem, one_of, one_of_quoted};
use crate::source::Span;
use crate::syntax::{self, Name};
use crate::types::{Shape, Signature};

const ORDERINGS: &[&str] = &["acquire", "release", "acq_rel", "seq_cst"];
/// LLVM writes the scope of the whole system as the empty string.
#[rustfmt::skip]
const SCOPES: &[&str] = &[
    "singlethread", "wavefront", "workgroup", "cluster", "agent", "",
    "singlethread-one-as", "wavefront-one-as", "workgroup-one-as", "cluster-one-as", "agent-one-as", "one-as",
];

fn overloads(name: &str, is_field: bool) -> impl Iterator<Item = &'static Signature> + Clone {
    Signature::all().iter().filter(move |signature| signature.is_field == is_field && signature.name == name)
}

/// The first overload that fits, and its result.
fn select(name: &str, is_field: bool, arguments: &[Expr]) -> Option<(&'static Signature, Type)> {
    let types: Vec<_> = arguments.iter().map(|argument| &argument.ty).collect();
    overloads(name, is_field).find_map(|signature| Some((signature, signature.apply(&types)?)))
}

impl Scope<'_> {
    pub fn field(&mut self, owner: &syntax::Expr, name: &Name, span: Span) -> Option<Typed> {
        let arguments = vec![self.expr(owner)?];
        if let Some((signature, ty)) = select(name, true, &arguments) {
            return self.builtin(signature, name, arguments, span).map(|kind| (kind, ty));
        }
        let ty = &arguments[0].ty;
        self.gap(name.span, Wanted::Field(ty.clone()));
        let mut fields: Vec<_> = Signature::fields_of(ty).map(|signature| signature.name).collect();
        fields.sort_unstable();
        let problem = Problem::new(Code::UnknownName, format!("`{ty}` has no field `{}`", name.kind))
            .at(name.span, "unknown field");
        let owners: Vec<_> =
            overloads(name, true).filter_map(|other| other.builtin.signature().split('.').next()).collect();
        self.fail(if !owners.is_empty() {
            problem.advise(format!("it is a field of {}", one_of_quoted(owners)))
        } else if self.function_names().any(|function| function == name.kind) {
            problem.advise(format!("it is a function; call it as `{}(...)`", name.kind))
        } else if fields.is_empty() {
            problem
        } else {
            problem.advise(format!("use {}", one_of_quoted(&fields))).suggest(name, fields)
        })
    }

    pub fn call(&mut self, name: &Name, arguments: &[syntax::Expr], span: Span) -> Option<Typed> {
        let arguments = every(arguments.iter().map(|argument| self.expr(argument)));
        let definitions = self.definitions_named(name);
        if !definitions.is_empty() {
            let summary = self.choose_definition(name, &definitions)?;
            return self.call_definition(summary, name, arguments?, span);
        }
        if overloads(name, false).next().is_none() {
            let problem = Problem::new(Code::UnknownName, format!("unknown function `{}`", name.kind))
                .at(name.span, "not a built-in or a definition");
            let problem = match overloads(name, true).next() {
                Some(_) => problem.advise(format!("it is a field; write `x.{}`", name.kind)),
                None => problem.suggest(name, self.function_names().chain(["any", "all"])),
            };
            return self.unknown(problem, name.span);
        }
        let arguments = arguments?;
        match select(name, false, &arguments) {
            Some((signature, ty)) => self.builtin(signature, name, arguments, span).map(|kind| (kind, ty)),
            None => self.fail(no_overload(name, &arguments, span)),
        }
    }

    fn builtin(
        &mut self,
        signature: &Signature,
        name: &Name,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Option<ExprKind> {
        let builtin = signature.builtin;
        self.mention(name.span, Target::Builtin(builtin));
        let stage = match builtin.kind() {
            Kind::Fact | Kind::Settable => Stage::Fact,
            Kind::Pure => Stage::Pure,
            Kind::Emit => Stage::Emit,
        };
        self.reach(stage, span, || format!("`{}`", name.kind))?;
        // A list of late integers can be counted and taken apart early, but its items cannot be looked at.
        let compares = matches!(builtin, Builtin::Distinct | Builtin::Intersection | Builtin::Without);
        let inspects = |index| compares || matches!(signature.argument(index), Shape::Exact(_));
        let mut inspected =
            arguments.iter().enumerate().filter(|(index, _)| stage == Stage::Fact && inspects(*index));
        if let Some((_, late)) = inspected.find(|(_, argument)| argument.ty.is_late()) {
            return self.fail(mismatch(late, "something known when rules are matched"));
        }
        if let (Builtin::Fence, [ordering, scope]) = (builtin, &arguments[..]) {
            let (ordering, scope) =
                (self.word(ordering, "ordering", ORDERINGS), self.word(scope, "scope", SCOPES));
            ordering.and(scope)?;
        }
        Some(ExprKind::Builtin(builtin, arguments))
    }

    /// Refuses a literal string that is not among `known`.
    fn word(&mut self, argument: &Expr, what: &str, known: &[&str]) -> Option<()> {
        match &argument.kind {
            ExprKind::Literal(Literal::String(word)) if !known.contains(&word.as_str()) => {
                let problem = Problem::new(Code::UnknownName, format!("a fence has no {what} {word:?}"))
                    .at(argument.span, "here")
                    .advise(format!("use {}", one_of(known.iter().map(|word| format!("{word:?}")))));
                self.fail(problem.suggest(word, known.iter().copied()))
            }
            _ => Some(()),
        }
    }

    fn call_definition(
        &mut self,
        callee: &Summary,
        name: &Name,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Option<Typed> {
        if arguments.len() != callee.arguments.len() {
            let types: Vec<_> = callee.arguments.iter().map(Type::to_string).collect();
            let problem = wrong_count(name, arguments.len(), span);
            return self.fail(problem.advise(format!("it is `{}({})`", name.kind, types.join(", "))));
        }
        every(arguments.iter().zip(&callee.arguments).map(|(argument, wanted)| self.fit(argument, wanted)))?;
        let what = || format!("`{}`", name.kind);
        self.deeper(callee.depth, span, |this| this.reach(callee.traits.stage, span, what))?;
        self.inherit(callee.traits, span, &what())?;
        Some((ExprKind::Call(callee.index, arguments), callee.result.clone()))
    }
}

fn wrong_count(name: &Name, count: usize, span: Span) -> Problem {
    let plural = if count == 1 { "" } else { "s" };
    Problem::new(Code::Type, format!("`{}` cannot take {count} argument{plural}", name.kind))
        .at(span, "in this call")
}

fn no_overload(name: &Name, arguments: &[Expr], span: Span) -> Problem {
    let all = overloads(name, false);
    let candidates: Vec<_> = all.clone().filter(|signature| signature.takes(arguments.len())).collect();
    let misfit = |signature: &Signature| {
        arguments.iter().enumerate().find_map(|(index, argument)| match signature.argument(index) {
            Shape::Exact(wanted) if !argument.ty.fits(wanted) => {
                Some(mismatch(argument, &format!("`{wanted}`")))
            }
            _ => None,
        })
    };
    let problem = match candidates[..] {
        [] => Some(wrong_count(name, arguments.len(), span)),
        [only] => misfit(only),
        _ => None,
    };
    let problem = problem.unwrap_or_else(|| {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty.to_string()).collect();
        Problem::new(Code::Type, format!("`{}` cannot take `({})`", name.kind, types.join(", ")))
            .at(span, "in this call")
    });
    match problem.advice() {
        Some(_) => problem,
        None => problem
            .advise(format!("it is {}", one_of_quoted(all.map(|signature| signature.builtin.signature())))),
    }
}
