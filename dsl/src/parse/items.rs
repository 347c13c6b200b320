//! Builds declarations and patterns.

use super::{Builder, Pair, Parsed, Parts, Rule};
use crate::checked::Expectation;
use crate::syntax::{
    self, Body, Clause, Definition, Equality, Import, ItemKind, Name, Node, Parameter, Pattern, PatternKind,
    Test, TestLine,
};

impl Builder<'_> {
    pub fn item(&self, pair: Pair) -> Parsed<ItemKind> {
        let mut parts = Parts::of(pair.clone());
        Ok(match pair.as_rule() {
            Rule::import => {
                let target = parts.one();
                let is_path = target.as_rule() == Rule::string;
                let target = if is_path { self.string(target)? } else { self.name(target) };
                ItemKind::Import(Import { target, is_path, conditions: self.conditions(&mut parts)? })
            }
            Rule::parameter => ItemKind::Parameter(Parameter {
                name: self.name(parts.one()),
                ty: self.type_name(parts.one()),
                default: self.expr(parts.one())?,
            }),
            Rule::definition => {
                let (name, arguments) = self.signature(parts.one());
                let body = match parts.take_if(Rule::block) {
                    Some(block) => Body::Block(self.block(block)?),
                    None => Body::Expr(self.expr(parts.one())?),
                };
                ItemKind::Definition(Definition { name, arguments, body })
            }
            Rule::equality => ItemKind::Equality(Equality {
                pattern: self.pattern(parts.one())?,
                replacement: self.expr(parts.one())?,
                conditions: self.conditions(&mut parts)?,
            }),
            Rule::test => ItemKind::Test(Test {
                name: self.string(parts.one())?,
                lines: parts.map(|line| self.test_line(line)).collect::<Parsed<_>>()?,
            }),
            Rule::named_rule => {
                let must = parts.take_if(Rule::must).is_some();
                ItemKind::Rule(self.rule(Some(self.name(parts.one())), must, parts.one())?)
            }
            _ => ItemKind::Rule(self.rule(None, false, pair)?),
        })
    }

    /// Builds a `matcher` or a `rewrite`.
    fn rule(&self, name: Option<Name>, must: bool, pair: Pair) -> Parsed<syntax::Rule> {
        let mut parts = Parts::of(pair);
        let clauses = std::iter::from_fn(|| parts.take_if(Rule::clause));
        let clauses = clauses.map(|clause| self.clause(clause)).collect::<Parsed<_>>()?;
        let replacement = parts.take_if(Rule::expr);
        let conditions = self.conditions(&mut parts)?;
        let body = match replacement {
            Some(replacement) => Body::Expr(self.expr(replacement)?),
            None => Body::Block(self.block(parts.one())?),
        };
        Ok(syntax::Rule { name, must, clauses, conditions, body })
    }

    pub fn signature(&self, pair: Pair) -> (Name, Vec<(Name, Name)>) {
        let mut parts = Parts::of(pair);
        let name = self.name(parts.one());
        (name, std::iter::from_fn(|| Some((self.name(parts.next()?), self.type_name(parts.one())))).collect())
    }

    pub fn type_name(&self, pair: Pair) -> Name {
        let words: Vec<_> = pair.as_str().split_whitespace().collect();
        Node { kind: words.join(" ").replace("[ ", "[").replace(" ]", "]"), span: self.span(&pair) }
    }

    pub fn clause(&self, pair: Pair) -> Parsed<Node<Clause>> {
        let span = self.span(&pair);
        let mut parts = Parts::of(pair);
        let pattern = match parts.take_if(Rule::item_of) {
            Some(item) => {
                let (name, list) = self.named_expr(item)?;
                Node { kind: PatternKind::Item(name, Box::new(list)), span }
            }
            None => self.pattern(parts.one())?,
        };
        let used = parts.take_if(Rule::used).is_some();
        let within = parts.next().map(|name| (self.name(name), parts.next().map(|ty| self.type_name(ty))));
        Ok(Node { kind: Clause { pattern, used, within }, span })
    }

    pub fn pattern(&self, pair: Pair) -> Parsed<Pattern> {
        let span = self.span(&pair);
        let mut parts = Parts::of(pair);
        let name = parts.take_if(Rule::name).map(|name| self.name(name));
        let kind = match (name, parts.take_if(Rule::operation)) {
            (name, Some(operation)) => {
                let mut parts = Parts::of(operation);
                let op = self.name(parts.one());
                let listed = parts.take_if(Rule::rest).is_none();
                let operands =
                    listed.then(|| parts.map(|operand| self.pattern(operand)).collect()).transpose()?;
                PatternKind::Operation { name, op, operands }
            }
            (Some(name), None) => PatternKind::Bind(name, parts.next().map(|ty| self.type_name(ty))),
            (None, None) => PatternKind::Int(self.integer(&parts.one())?),
        };
        Ok(Node { kind, span })
    }

    fn test_line(&self, line: Pair) -> Parsed<Node<TestLine>> {
        let span = self.span(&line);
        let pair = Parts::of(line).one();
        let mut parts = Parts::of(pair.clone());
        let kind = match pair.as_rule() {
            Rule::test_with => TestLine::With(self.name(parts.one())),
            Rule::test_parameter => TestLine::Parameter(self.name(parts.one()), self.expr(parts.one())?),
            Rule::test_ir => TestLine::Ir(unindent(parts.one().as_str())),
            _ => TestLine::Expect(self.expectation(pair)?),
        };
        Ok(Node { kind, span })
    }

    pub fn expectation(&self, pair: Pair) -> Parsed<Expectation> {
        let mut outer = Parts::of(pair);
        let first = outer.one();
        let (rule, mut parts) = (first.as_str().to_owned(), Parts::of(first.clone()));
        Ok(match first.as_rule() {
            Rule::expect_bytes => Expectation::Bytes(
                self.string(parts.one())?.kind,
                self.integer(&parts.one())?.value.unsigned_abs(),
            ),
            Rule::expect_error => Expectation::Error(self.string(parts.one())?.kind),
            _ => match outer.one().as_str() {
                "fires" => Expectation::Fires(rule),
                "skips" => Expectation::Skips(rule),
                _ => Expectation::Blocked(rule),
            },
        })
    }
}

/// Drops the indentation that all lines share, space at their ends, and blank lines around them.
pub fn unindent(text: &str) -> String {
    let lines: Vec<_> =
        text.trim_end().lines().map(str::trim_end).skip_while(|line| line.is_empty()).collect();
    let indent = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = lines.iter().filter(|line| !line.is_empty()).map(indent).min().unwrap_or(0);
    lines.iter().flat_map(|line| [line.get(shared..).unwrap_or(""), "\n"]).collect()
}
