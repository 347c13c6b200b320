//! Reads statements.

use super::fields::Fields;
use super::shapes::{BRANCH, STATEMENTS, Shape};
use super::tree::Yaml;
use super::{QUOTE_IT, Reader};
use crate::checked::Anchor;
use crate::parse::{Parsed, Rule};
use crate::problem::{Code, Problem, one_of_quoted};
use crate::syntax::{Block, Expr, Name, Node, StmtKind};

/// The statement whose first key the mapping has.
fn shape_of(node: &Yaml) -> Parsed<&'static Shape> {
    let keys: Vec<_> = node.entries()?.into_iter().map(|(key, _)| key.scalar()).collect::<Parsed<_>>()?;
    let found = keys.iter().find_map(|key| STATEMENTS.iter().find(|shape| shape.name == key.text));
    found.ok_or_else(|| {
        let Some(first) = keys.first().map(|key| &key.text) else { return node.is_not("a statement") };
        let names = STATEMENTS.iter().map(|shape| shape.name);
        let help = match first.contains([' ', '(']) {
            true => QUOTE_IT.to_owned(),
            false => format!("use {}, or write the statement as a string", one_of_quoted(names.clone())),
        };
        let problem = Problem::new(Code::UnknownName, format!("unknown statement `{first}`"));
        problem.at(node.head(), "here").advise(help).suggest(first, names)
    })
}

impl Reader {
    pub(super) fn block(&mut self, node: &Yaml) -> Parsed<Block> {
        let statements =
            node.list()?.iter().map(|item| Ok(Node { kind: self.statement(item)?, span: item.span }));
        Ok(Node { kind: statements.collect::<Parsed<_>>()?, span: node.span })
    }

    fn statement(&mut self, node: &Yaml) -> Parsed<StmtKind> {
        if node.scalar().is_ok() {
            return self.code(node, Rule::whole_statement, |builder, mut parts| {
                Ok(builder.statement(parts.one())?.kind)
            });
        }
        let shape = shape_of(node)?;
        let fields = &Fields::new(node, shape)?;
        let (key, head) = (shape.name, fields.need(shape.name)?);
        Ok(match key {
            "let" => self.code(head, Rule::whole_binding, |builder, mut parts| {
                Ok(StmtKind::Let(builder.name(parts.one()), builder.expr(parts.one())?))
            })?,
            "replace" => StmtKind::Replace(self.expr(fields, key)?, self.expr(fields, "with")?),
            "remove" => StmtKind::Remove(self.expr(fields, key)?),
            "set" => StmtKind::Set(self.expr_as(head, Rule::whole_term)?, self.expr(fields, "to")?),
            "share" => {
                let (a, b) = self.code(head, Rule::whole_sums, |builder, mut parts| {
                    Ok((builder.expr(parts.one())?, builder.expr(parts.one())?))
                })?;
                StmtKind::Share(a, b, self.expr(fields, "in")?)
            }
            "reserve" => StmtKind::Reserve(self.expr_as(head, Rule::whole_sum)?, self.expr(fields, "in")?),
            "require" => StmtKind::Require(self.expr(fields, key)?),
            "gain" => StmtKind::Gain(self.expr(fields, key)?),
            "cost" => {
                let (term, amount) = self.named_expr(head, Rule::whole_charge)?;
                StmtKind::Cost(term, amount)
            }
            "layout" => {
                let variable = self.expr_as(head, Rule::whole_term)?;
                let (offset, map) = self.named_expr(fields.need("as")?, Rule::whole_mapping)?;
                StmtKind::Layout(variable, offset, map)
            }
            "stage" => StmtKind::Stage(self.name(head, Rule::whole_word)?),
            "if" => self.branches(fields)?,
            "for" => {
                let mut generator = self
                    .code(head, Rule::whole_generator, |builder, mut parts| builder.generator(parts.one()))?;
                generator.filters.extend(self.conditions(fields)?);
                StmtKind::For(generator, self.block(fields.need("do")?)?)
            }
            "loop" => {
                let range =
                    self.code(head, Rule::whole_range, |builder, mut parts| builder.range(parts.one()))?;
                StmtKind::Loop(Box::new(range), self.block(fields.need("do")?)?)
            }
            _ => {
                StmtKind::Insert(Anchor::named(key), self.expr(fields, key)?, self.block(fields.need("do")?)?)
            }
        })
    }

    fn named_expr(&mut self, node: &Yaml, rule: Rule) -> Parsed<(Name, Expr)> {
        self.code(node, rule, |builder, mut parts| builder.named_expr(parts.one()))
    }

    fn branches(&mut self, fields: &Fields) -> Parsed<StmtKind> {
        let mut branches = vec![self.branch(fields)?];
        for node in fields.get("else_if").map_or(Ok(&[][..]), Yaml::list)? {
            branches.push(self.branch(&Fields::new(node, &BRANCH)?)?);
        }
        Ok(StmtKind::If(branches, fields.get("else").map(|block| self.block(block)).transpose()?))
    }

    fn branch(&mut self, fields: &Fields) -> Parsed<(Expr, Block)> {
        Ok((self.expr(fields, "if")?, self.block(fields.need("then")?)?))
    }
}
