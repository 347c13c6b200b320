//! Parameters and definitions: who sees which, and the order in which definitions are checked.

use super::scope::{Scope, Stage, Traits};
use super::{Findings, duplicate, items};
use crate::checked::{Definition, Literal, Parameter, Type};
use crate::imports::{Origin, Program};
use crate::literal::{PARAMETER_TYPES, misfit};
use crate::problem::{Code, Problem, one_of_quoted};
use crate::syntax::{self, Body, Item, ItemKind};
use std::collections::BTreeMap;

/// One declaration of a name.
pub struct Declared<'a, T> {
    pub module: usize,
    pub item: &'a Item,
    pub syntax: &'a T,
}

/// All declarations of one parameter.
pub struct Shared<'a> {
    pub declared: Vec<Declared<'a, syntax::Parameter>>,
    /// Absent if they are in error.
    pub checked: Option<(Parameter, Type)>,
}

/// How far a definition has been checked.
pub enum State {
    Waiting,
    /// It waits for definitions that it calls.
    Open,
    Broken,
    Done(Summary),
}

/// What a caller needs to know of a definition.
pub struct Summary {
    /// Its place among the checked definitions.
    pub index: usize,
    /// The same for definitions that are copies of each other, down to all that they call.
    pub identity: usize,
    callees: Vec<usize>,
    pub arguments: Vec<Type>,
    pub result: Type,
    pub traits: Traits,
    pub depth: usize,
    constant: Option<i64>,
}

/// The names that files declare.
pub struct Declarations<'a> {
    pub program: &'a Program,
    /// Sorted by name.
    pub parameters: Vec<(&'a str, Shared<'a>)>,
    pub definitions: Vec<(Declared<'a, syntax::Definition>, State)>,
    pub definitions_by_name: BTreeMap<&'a str, Vec<usize>>,
    /// The result of each checked definition, if it is a constant integer.
    pub constants: Vec<Option<i64>>,
}

impl<'a> Declarations<'a> {
    pub fn collect(program: &'a Program, findings: &mut Findings) -> Self {
        let mut this = Self {
            program,
            parameters: Vec::new(),
            definitions: Vec::new(),
            definitions_by_name: BTreeMap::new(),
            constants: Vec::new(),
        };
        let mut parameters = BTreeMap::<_, Vec<_>>::new();
        let mut seen = BTreeMap::new();
        for (module, item) in items(program) {
            let (what, name) = match &*item.node {
                ItemKind::Parameter(parameter) => ("parameter", &parameter.name),
                ItemKind::Definition(definition) => ("definition", &definition.name),
                _ => continue,
            };
            if let Some(first) = seen.insert((module, what, name.as_str()), name.span) {
                let message = format!("this file has two {what}s named `{}`", name.kind);
                findings.errors.push(duplicate(message, first, name.span));
            } else if let ItemKind::Parameter(syntax) = &*item.node {
                parameters.entry(name.as_str()).or_default().push(Declared { module, item, syntax });
            } else if let ItemKind::Definition(syntax) = &*item.node {
                this.definitions_by_name.entry(name).or_default().push(this.definitions.len());
                this.definitions.push((Declared { module, item, syntax }, State::Waiting));
            }
        }
        for (name, declared) in parameters {
            let checked = this.merge(&declared).map_err(|problem| findings.errors.push(problem)).ok();
            this.parameters.push((name, Shared { declared, checked }));
        }
        this
    }

    /// `module` is `other`, or imports it.
    pub fn sees(&self, module: usize, other: usize) -> bool {
        module == other || self.program.modules[module].sees.contains(&other)
    }

    /// The one parameter that several declarations make. A default in an importer overrides that in the
    /// import, and one in a user's file that in a shipped set.
    fn merge(&self, declared: &[Declared<syntax::Parameter>]) -> Result<(Parameter, Type), Problem> {
        let all = declared.iter().map(parameter).collect::<Result<Vec<_>, _>>()?;
        let is_shipped = |module: usize| matches!(self.program.modules[module].origin, Origin::Shipped(_));
        let overrides = |a: usize, b: usize| a != b && (self.sees(a, b) || is_shipped(b) && !is_shipped(a));
        let stands =
            |&index: &usize| !declared.iter().any(|other| overrides(other.module, declared[index].module));
        let standing: Vec<_> = (0..all.len()).filter(stands).map(|index| &all[index]).collect();
        let (first, ty) = standing[0];
        let name = &first.name;
        if let Some((other, _)) = all.iter().find(|other| other.0.ty != first.ty) {
            let message = format!("parameter `{name}` is declared as `{}` and as `{}`", first.ty, other.ty);
            let help = "parameters of one name share a value; give them one type, or rename one";
            return Err(duplicate(message, other.span, first.span).advise(help));
        }
        if let Some((other, _)) = standing.iter().find(|other| other.0.value != first.value) {
            let message = format!("parameter `{name}` has two defaults, {} and {}", first.value, other.value);
            let help = "parameters of one name share a value; a file that imports both can declare which";
            return Err(duplicate(message, other.span, first.span).advise(help));
        }
        let docs = [first].into_iter().chain(all.iter().map(|other| &other.0)).map(|other| &other.doc);
        let doc = docs.into_iter().find(|doc| !doc.is_empty()).cloned().unwrap_or_default();
        Ok((Parameter { doc, ..first.clone() }, ty.clone()))
    }

    pub fn warn_of_unused_parameters(&self, findings: &mut Findings) {
        for (index, (name, shared)) in self.parameters.iter().enumerate() {
            if !findings.used_parameters.contains(&index) && !name.starts_with('_') {
                let warning = Problem::new(Code::Unused, format!("parameter `{name}` is never used"));
                let at = |declared: &Declared<syntax::Parameter>| {
                    warning.clone().at(declared.syntax.name.span, "declared here")
                };
                findings.warnings.extend(shared.declared.iter().map(at));
            }
        }
    }

    pub fn into_parameters(self) -> Vec<Parameter> {
        self.parameters.into_iter().filter_map(|(_, shared)| Some(shared.checked?.0)).collect()
    }

    /// Checks each definition after those that it calls. A first try finds them out, so that a long chain
    /// of calls needs no recursion here.
    pub fn check_definitions(&mut self, findings: &mut Findings) -> Vec<Definition> {
        let mut checked = Vec::new();
        let mut work: Vec<usize> = (0..self.definitions.len()).rev().collect();
        while let Some(id) = work.pop() {
            if findings.is_full() || matches!(self.definitions[id].1, State::Done(_) | State::Broken) {
                continue;
            }
            self.definitions[id].1 = State::Open;
            let declared = &self.definitions[id].0;
            let mut scope = Scope::new(self, declared.module, "definition", &declared.syntax.name);
            let outcome = scope.definition(declared, checked.len());
            if !scope.awaited.is_empty() {
                work.push(id);
                work.extend(&scope.awaited);
                continue;
            }
            scope.finish(outcome.is_some(), findings);
            self.definitions[id].1 = outcome.map_or(State::Broken, |(definition, summary)| {
                checked.push(definition);
                self.constants.push(summary.constant);
                State::Done(Summary { identity: self.identity(id, &summary.callees), ..summary })
            });
        }
        checked
    }

    fn identity(&self, id: usize, callees: &[usize]) -> usize {
        let syntax = self.definitions[id].0.syntax;
        let copy = self.definitions_by_name[syntax.name.as_str()].iter().find_map(|&other| {
            match &self.definitions[other] {
                (declared, State::Done(summary))
                    if declared.syntax == syntax && summary.callees == callees =>
                {
                    Some(summary.identity)
                }
                _ => None,
            }
        });
        copy.unwrap_or(id)
    }
}

/// One declaration of a parameter, by itself.
fn parameter(declared: &Declared<syntax::Parameter>) -> Result<(Parameter, Type), Problem> {
    let syntax::Parameter { name, ty, default } = declared.syntax;
    let names = PARAMETER_TYPES.iter().map(|row| row.0);
    let Some(checked_type) = Type::named(ty).filter(|_| names.clone().any(|known| known == ty.kind)) else {
        return Err(Problem::new(Code::Type, format!("a parameter cannot have the type `{}`", ty.kind))
            .at(ty.span, "here")
            .advise(format!("use {}", one_of_quoted(names.clone())))
            .suggest(ty, names));
    };
    let value = fitting(name, ty, default)?;
    let (doc, span) = (declared.item.doc_text(), name.span);
    Ok((Parameter { name: name.kind.clone(), doc, span, ty: ty.kind.clone(), value }, checked_type))
}

/// The value that `expr` writes out for the parameter `name` of type `ty`.
pub fn fitting(name: &str, ty: &str, expr: &syntax::Expr) -> Result<Literal, Problem> {
    let value = Literal::written(expr)?;
    if value.is_a(ty) { Ok(value) } else { Err(misfit(name, ty, value).at(expr.span, "here")) }
}

impl Scope<'_> {
    fn definition(
        &mut self,
        declared: &Declared<syntax::Definition>,
        index: usize,
    ) -> Option<(Definition, Summary)> {
        let syntax::Definition { name, arguments, body } = declared.syntax;
        for (argument, ty) in arguments {
            if let Some(first) = self.lookup(argument) {
                let message = format!("two arguments are named `{}`", argument.kind);
                self.report(duplicate(message, self.bindings[first].span, argument.span));
            }
            let ty = self.named_type(ty);
            self.bind(argument, ty);
        }
        let (body, result) = match body {
            Body::Expr(expr) => (Vec::new(), Some(self.expr(expr)?)),
            Body::Block(block) => (self.block(block)?, None),
        };
        let traits = self.traits;
        let summary = Summary {
            index,
            identity: 0,
            callees: self.callees.clone(),
            arguments: self.locals.iter().take(arguments.len()).map(|local| local.ty.clone()).collect(),
            result: result.as_ref().map_or(Type::Unit, |result| result.ty.clone()),
            traits,
            depth: self.deepest,
            constant: result.as_ref().and_then(|result| self.constant(result)),
        };
        let definition = Definition {
            name: name.kind.clone(),
            doc: declared.item.doc_text(),
            span: name.span,
            locals: self.locals.clone(),
            arity: arguments.len(),
            pure: result.is_some() && traits.stage == Stage::Fact,
            body,
            result,
        };
        self.findings.errors.is_empty().then_some((definition, summary))
    }
}
