//! Expressions.

use super::{Eval, Evaluated, List, Val, fail, scalar_type};
use crate::graph::Site;
use itertools::Itertools;
use lds_dsl::checked::{Expr, ExprKind, Generator, Type};
use lds_dsl::source::Span;
use lds_solver::{Late, LateOp};
use smallvec::SmallVec;

impl Eval<'_, '_> {
    pub fn expr(&mut self, expr: &Expr) -> Evaluated {
        let span = expr.span;
        self.spend(1, span)?;
        Ok(match &expr.kind {
            ExprKind::Literal(literal) => literal.into(),
            &ExprKind::Scalar(scalar) => Val::Type(scalar_type(&mut self.state().types, scalar)),
            &ExprKind::Local(local) => self.locals[local].clone(),
            &ExprKind::Parameter(index) => (&self.graph.analysis.rules.parameters[index].value).into(),
            ExprKind::Builtin(builtin, arguments) => {
                let arguments = self.exprs(arguments)?;
                self.builtin(*builtin, &arguments, span)?
            }
            ExprKind::Call(definition, arguments) => {
                let arguments = self.exprs(arguments)?;
                self.call(*definition, arguments)?
            }
            ExprKind::Not(operand) => {
                let operand = self.expr(operand)?;
                self.not(&operand, span)?
            }
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, expr)?,
            ExprKind::If(condition, then, otherwise) => {
                let branch = if self.holds(condition)? { then } else { otherwise };
                self.expr(branch)?
            }
            ExprKind::List(items) => self.exprs(items)?.into_iter().collect(),
            ExprKind::Comprehension(generator, item) => self.comprehension(generator, item)?,
            ExprKind::Any(generator, condition) => self.quantify(generator, condition, true)?,
            ExprKind::All(generator, condition) => self.quantify(generator, condition, false)?,
            ExprKind::Index(base, index) => {
                let (base, index) = (self.expr(base)?, self.expr(index)?);
                self.index(&base, &index, span)?
            }
            ExprKind::ArrayType(element, length) => match (self.expr(element)?, self.count(length)?) {
                (Val::Type(element), length) if self.graph.analysis.types[element].store_size > 0 => {
                    Val::Type(self.state().types.array(element, length))
                }
                _ => return fail(element.span, "an array's element needs a size"),
            },
            ExprKind::NewLds { name, ty, align } => self.new_variable(name, ty, align.as_deref())?,
            ExprKind::NewConst(list) => {
                let list = self.list(list)?;
                Val::Table(self.column(&list, span)?)
            }
            ExprKind::Place { variable, position, kernels } => {
                self.place(variable, position, kernels, span)?
            }
        })
    }

    pub fn exprs(&mut self, exprs: &[Expr]) -> Evaluated<SmallVec<[Val; 3]>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    pub fn holds(&mut self, condition: &Expr) -> Evaluated<bool> {
        Ok(self.expr(condition)? == Val::Bool(true))
    }

    /// An integer that may not be negative.
    pub(super) fn count(&mut self, expr: &Expr) -> Evaluated<u64> {
        match self.expr(expr)? {
            Val::Int(value @ 0..) => Ok(value as u64),
            other => self.unexpected(&other, "a number that is not negative", expr.span),
        }
    }

    pub fn list(&mut self, expr: &Expr) -> Evaluated<List> {
        match self.expr(expr)? {
            Val::List(list) => Ok(list),
            other => self.unexpected(&other, "a list", expr.span),
        }
    }

    pub(super) fn unexpected<T>(&self, found: &Val, wanted: &str, span: Span) -> Evaluated<T> {
        fail(span, format!("this is {}, and must be {wanted}", found.describe(&self.graph.analysis)))
    }

    /// Binds the generator's name to `item`, and says whether its filter lets that through.
    pub fn admits(&mut self, generator: &Generator, item: Val) -> Evaluated<bool> {
        self.spend(1, generator.list.span)?;
        self.locals[generator.local] = item;
        generator.filter.as_ref().map_or(Ok(true), |filter| self.holds(filter))
    }

    /// Runs `body` with a definition's locals in place of the current ones.
    pub fn within<T>(
        &mut self,
        definition: usize,
        arguments: SmallVec<[Val; 3]>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut locals = arguments.into_vec();
        locals.resize(self.graph.analysis.rules.definitions[definition].locals.len(), Val::Unit);
        let outer = std::mem::replace(&mut self.locals, locals);
        let result = body(self);
        self.locals = outer;
        result
    }

    fn call(&mut self, index: usize, arguments: SmallVec<[Val; 3]>) -> Evaluated {
        let state = &self.graph.analysis;
        let definition = &state.rules.definitions[index];
        // What rules made can look different from one match to the next.
        let is_input = |argument: &Val| !matches!(*argument, Val::Variable(id) if state.variables[id].global().is_none());
        let is_stable = definition.pure
            && self.draft.layouts.is_empty()
            && arguments.iter().all(is_input)
            && self.uses.iter().all(|&site| matches!(state.site(site), Site::Uses { maker: None, .. }));
        let key = arguments
            .iter()
            .map(Val::identity)
            .collect::<Option<_>>()
            .filter(|_| is_stable)
            .map(|key| (index, key));
        if let Some((known, reads)) = key.as_ref().and_then(|key| state.caches.definitions.get(key)) {
            self.reads.extend(reads);
            return Ok(known.clone());
        }
        let earlier = self.reads.len();
        let result = self.within(index, arguments, |eval| {
            eval.run(&definition.body)?;
            definition.result.as_ref().map_or(Ok(Val::Unit), |result| eval.expr(result))
        })?;
        if let Some(key) = key {
            let reads = self.reads.drain(earlier..).sorted().dedup().collect_vec();
            self.reads.extend(&reads);
            self.state().caches.definitions.insert(key, (result.clone(), reads));
        }
        Ok(result)
    }

    fn comprehension(&mut self, generator: &Generator, item: &Expr) -> Evaluated {
        let list = self.list(&generator.list)?;
        let over_kernels = generator.list.ty == Type::List(Box::new(Type::Kernel));
        let (mut items, mut keys) = (Vec::with_capacity(list.len()), Vec::new());
        for source in list.iter() {
            if self.admits(generator, source.clone())? {
                items.push(self.expr(item)?);
                keys.extend(if let (Val::Function(kernel), true) = (source, over_kernels) {
                    Some(kernel)
                } else {
                    None
                });
            }
        }
        let keys = match list {
            List::Kernels(all) if all.len() == keys.len() => Some(all),
            _ => over_kernels.then(|| keys.into()),
        };
        Ok(Val::List(List::Items { items: items.into(), keys }))
    }

    /// `any` stops at the first true item, `all` at the first false one.
    fn quantify(&mut self, generator: &Generator, condition: &Expr, stop_at: bool) -> Evaluated {
        let mut late = Vec::new();
        for item in self.list(&generator.list)?.iter() {
            if self.admits(generator, item)? {
                match self.expr(condition)? {
                    Val::LateBool(condition) => late.push(condition),
                    value if value == Val::Bool(stop_at) => return Ok(value),
                    _ => {}
                }
            }
        }
        if late.is_empty() {
            return Ok(Val::Bool(!stop_at));
        }
        Ok(Val::LateBool(
            self.state().late_id(Late::Fold(if stop_at { LateOp::Or } else { LateOp::And }, late)),
        ))
    }

    fn index(&mut self, base: &Val, index: &Val, span: Span) -> Evaluated {
        match (base, index) {
            (Val::List(list), &Val::Int(at)) => {
                match usize::try_from(at).ok().and_then(|at| list.iter().nth(at)) {
                    Some(item) => Ok(item),
                    None => fail(span, format!("a list of {} items has no item {at}", list.len())),
                }
            }
            (Val::Map(entries), Val::String(key)) => {
                match entries.iter().find(|(known, _)| *known == **key) {
                    Some(&(_, value)) => Ok(Val::Int(value)),
                    None => fail(span, format!("the map has no key {key:?}")),
                }
            }
            _ => self.element(base, index, span).map(Val::Term),
        }
    }
}
