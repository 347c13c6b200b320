//! Builds statements.

use super::{Builder, Pair, Parsed, Parts, Rule};
use crate::checked::Anchor;
use crate::syntax::{Block, Expr, Name, Node, Range, Stmt, StmtKind};

impl Builder<'_> {
    pub fn block(&self, pair: Pair) -> Parsed<Block> {
        let span = self.span(&pair);
        let kind = self.nested(1, span, || Parts::of(pair).map(|part| self.statement(part)).collect())?;
        Ok(Node { kind, span })
    }

    pub fn statement(&self, pair: Pair) -> Parsed<Stmt> {
        let pair = Parts::of(pair).one();
        let span = self.span(&pair);
        let mut parts = Parts::of(pair.clone());
        let mut expr = || self.expr(parts.one());
        let kind = match pair.as_rule() {
            Rule::replace => StmtKind::Replace(expr()?, expr()?),
            Rule::remove => StmtKind::Remove(expr()?),
            Rule::set => StmtKind::Set(expr()?, expr()?),
            Rule::share => StmtKind::Share(expr()?, expr()?, expr()?),
            Rule::reserve => StmtKind::Reserve(expr()?, expr()?),
            Rule::require => StmtKind::Require(expr()?),
            Rule::gain => StmtKind::Gain(expr()?),
            Rule::let_ => StmtKind::Let(self.name(parts.one()), self.expr(parts.one())?),
            Rule::layout => {
                let (variable, (offset, map)) = (expr()?, self.named_expr(parts.one())?);
                StmtKind::Layout(variable, offset, map)
            }
            Rule::cost => self.named_expr(parts.one()).map(|(term, amount)| StmtKind::Cost(term, amount))?,
            Rule::stage => StmtKind::Stage(self.name(parts.one())),
            Rule::for_ => StmtKind::For(self.generator(parts.one())?, self.block(parts.one())?),
            Rule::loop_ => StmtKind::Loop(Box::new(self.range(parts.one())?), self.block(parts.one())?),
            // Each `else if` becomes a level of the checked form.
            Rule::if_ => self.nested(pair.into_inner().len() / 2, span, || self.branches(parts))?,
            Rule::insert => {
                let anchor = Anchor::named(parts.one().as_str());
                StmtKind::Insert(anchor, self.expr(parts.one())?, self.block(parts.one())?)
            }
            _ => StmtKind::Do(self.expr(pair)?),
        };
        Ok(Node { kind, span })
    }

    /// Builds a pair that has a name and then an expression.
    pub fn named_expr(&self, pair: Pair) -> Parsed<(Name, Expr)> {
        let mut parts = Parts::of(pair);
        Ok((self.name(parts.one()), self.expr(parts.one())?))
    }

    fn branches(&self, mut parts: Parts) -> Parsed<StmtKind> {
        let mut branches = Vec::new();
        while let Some(condition) = parts.take_if(Rule::expr) {
            branches.push((self.expr(condition)?, self.block(parts.one())?));
        }
        Ok(StmtKind::If(branches, parts.next().map(|block| self.block(block)).transpose()?))
    }

    pub fn range(&self, pair: Pair) -> Parsed<Range> {
        let mut parts = Parts::of(pair);
        Ok(Range {
            counter: self.name(parts.one()),
            start: self.expr(parts.one())?,
            end: self.expr(parts.one())?,
            step: parts.next().map(|step| self.expr(step)).transpose()?,
        })
    }
}
