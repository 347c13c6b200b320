//! Resolves the names of bindings, parameters, definitions and types.

use super::declarations::{State, Summary};
use super::scope::Scope;
use crate::checked::{ExprKind, Scalar, Type};
use crate::index::{Gap, Target, Wanted};
use crate::problem::{Code, Problem, one_of_quoted};
use crate::source::Span;
use crate::syntax::Name;
use crate::types::{SCALARS, Signature, TYPES};

impl<'a> Scope<'a> {
    /// Resolves a name in an expression: a binding, else a parameter, else an LLVM type.
    pub fn name(&mut self, name: &str, span: Span) -> Option<(ExprKind, Type)> {
        if let Some(id) = self.lookup(name) {
            self.bindings[id].used = true;
            if self.bindings[id].broken {
                return None;
            }
            self.mention_local(span, id);
            return Some((ExprKind::Local(id), self.locals[id].ty.clone()));
        }
        let parameters = &self.declarations.parameters;
        if let Some(index) = parameters
            .binary_search_by_key(&name, |row| row.0)
            .ok()
            .filter(|&index| self.sees_parameter(index))
        {
            self.findings.used_parameters.insert(index);
            let (parameter, ty) = parameters[index].1.checked.as_ref()?;
            self.mention(span, Target::Declaration(parameter.span));
            return Some((ExprKind::Parameter(index), ty.clone()));
        }
        match Scalar::named(name) {
            Some(scalar) => Some((ExprKind::Scalar(scalar), Type::Type)),
            None => self.unknown(self.unknown_name(name, span), span),
        }
    }

    fn sees_parameter(&self, index: usize) -> bool {
        let declared = &self.declarations.parameters[index].1.declared;
        declared.iter().any(|declared| self.declarations.sees(self.module, declared.module))
    }

    fn unknown_name(&self, name: &str, span: Span) -> Problem {
        let parameters = self.declarations.parameters.iter().enumerate();
        let parameters = parameters.filter(|(index, _)| self.sees_parameter(*index)).map(|(_, row)| row.0);
        let locals = self.visible.iter().map(|&id| self.locals[id].name.as_str());
        let bound: Vec<_> = locals.clone().filter(|name| !name.starts_with('_')).take(12).collect();
        let mut problem =
            Problem::new(Code::UnknownName, format!("`{name}` is not bound in {}", self.owner()))
                .at(span, "unknown name");
        if self.function_names().any(|function| function == name) {
            return problem.advise(format!("it is a function; call it as `{name}(...)`"));
        } else if !bound.is_empty() {
            problem = problem.advise(format!("here you can use {}", one_of_quoted(bound)));
        }
        problem.suggest(
            name,
            locals.chain(parameters).chain(SCALARS.iter().map(|row| row.0)).chain(["true", "false"]),
        )
    }

    /// Reports a name that is not declared, unless an earlier error may have hidden its declaration.
    pub fn unknown<T>(&mut self, problem: Problem, span: Span) -> Option<T> {
        let locals = self.visible.iter().filter(|&&id| !self.bindings[id].broken);
        self.gap(span, Wanted::Expression(locals.map(|&id| self.locals[id].clone()).collect()));
        let modules = &self.declarations.program.modules;
        let mut seen = modules[self.module].sees.iter().copied().chain([self.module]);
        if seen.any(|module| modules[module].tree.incomplete) {
            self.findings.hidden += 1;
            return None;
        }
        self.fail(problem)
    }

    pub fn gap(&mut self, span: Span, wanted: Wanted) {
        self.findings.index.gaps.push(Gap { span, wanted });
    }

    /// The definitions and built-ins that can be called here.
    pub fn function_names(&self) -> impl Iterator<Item = &'a str> {
        let declarations = self.declarations;
        let visible = declarations
            .definitions
            .iter()
            .filter(|(declared, _)| declarations.sees(self.module, declared.module));
        let builtins = Signature::all().iter().filter(|signature| !signature.is_field);
        visible
            .map(|(declared, _)| declared.syntax.name.as_str())
            .chain(builtins.map(|signature| signature.name))
    }

    /// The visible definitions of `name` that no importer of theirs shadows.
    pub fn definitions_named(&self, name: &str) -> Vec<usize> {
        let declarations = self.declarations;
        let module = |id: &usize| declarations.definitions[*id].0.module;
        let all = declarations.definitions_by_name.get(name).into_iter().flatten().copied();
        let visible: Vec<_> = all.filter(|id| declarations.sees(self.module, module(id))).collect();
        let shadowed = |id: &usize| {
            visible.iter().any(|other| other != id && declarations.sees(module(other), module(id)))
        };
        visible.iter().copied().filter(|id| !shadowed(id)).collect()
    }

    /// The one definition that `candidates` stand for.
    pub fn choose_definition(&mut self, name: &Name, candidates: &[usize]) -> Option<&'a Summary> {
        let definitions = &self.declarations.definitions;
        let place = |id: usize| definitions[id].0.syntax.name.span;
        self.mention(name.span, Target::Declaration(place(candidates[0])));
        let summaries = super::every(candidates.iter().map(|&id| match &definitions[id].1 {
            State::Done(summary) => Some(summary),
            State::Broken => None,
            State::Waiting => {
                self.awaited.insert(id);
                None
            }
            State::Open => self.fail(self.recursion(name, place(id))),
        }))?;
        if let Some(other) = summaries.iter().position(|other| other.identity != summaries[0].identity) {
            let problem =
                Problem::new(Code::Duplicate, format!("two imports define `{}` differently", name.kind))
                    .at(name.span, "which one?")
                    .at(place(candidates[0]), "one definition")
                    .at(place(candidates[other]), "the other one");
            return self.fail(problem.advise("rename one, or define it in this file"));
        }
        self.callees.push(summaries[0].identity);
        Some(summaries[0])
    }

    fn recursion(&self, callee: &Name, declared: Span) -> Problem {
        let through =
            if callee.kind == self.name { String::new() } else { format!(" through `{}`", self.name) };
        Problem::new(Code::Recursion, format!("definition `{}` calls itself{through}", callee.kind))
            .at(callee.span, "this call")
            .at(declared, "leads back here")
            .advise("definitions cannot be recursive; go over a list with `for`, `any` or `all`")
    }

    pub fn named_type(&mut self, name: &Name) -> Option<Type> {
        Type::named(name).or_else(|| {
            self.gap(name.span, Wanted::Type);
            let names = TYPES.iter().map(|row| row.0);
            let problem = Problem::new(Code::UnknownName, format!("unknown type `{}`", name.kind))
                .at(name.span, "here")
                .advise(format!("a type is {}, or a list such as `[int]`", one_of_quoted(names.clone())));
            self.fail(problem.suggest(name.trim_matches(['[', ']']), names))
        })
    }
}
