//! Types expressions.

use super::every;
use super::scope::{Context, Scope, Stage};
use crate::checked::{BinaryOp, Expr, ExprKind, Generator, Literal, Position, Type};
use crate::limits;
use crate::problem::{Code, Problem};
use crate::source::Span;
use crate::syntax::{self, ExprKind as Written, Quantifier};

/// An expression without its span.
pub type Typed = (ExprKind, Type);

/// The error for `found` where `wanted` should stand.
pub fn mismatch(found: &Expr, wanted: &str) -> Problem {
    let problem = Problem::new(Code::Type, format!("expected {wanted}, found `{}`", found.ty))
        .at(found.span, format!("this is `{}`", found.ty));
    match &found.ty {
        ty if ty.is_late() && !wanted.contains("late") => problem.advise(
            "this is known only once the layout is, so it can stand only in emitted code and in `require`",
        ),
        Type::Function if wanted.contains("kernel") => {
            problem.advise("match `k: kernel`, or take the kernels that run a function with `reachers`")
        }
        Type::Value if wanted == "`int`" => {
            problem.advise("`n: int` in a pattern binds a constant operand as an integer")
        }
        Type::Value if wanted == "`inst`" => problem.advise("`i: inst` or `i: load(p)` binds an instruction"),
        _ => problem,
    }
}

impl Scope<'_> {
    /// Checks an expression that gives something.
    pub fn expr(&mut self, expr: &syntax::Expr) -> Option<Expr> {
        let checked = self.expr_or_unit(expr)?;
        if checked.ty == Type::Unit {
            let problem = Problem::new(Code::Type, "a definition with a block gives no result");
            return self.fail(problem.at(expr.span, "used as a value").advise("call it as a statement"));
        }
        Some(checked)
    }

    pub fn expr_or_unit(&mut self, expr: &syntax::Expr) -> Option<Expr> {
        if let Written::Parenthesized(inner) = &expr.kind {
            return self.expr_or_unit(inner);
        }
        let (kind, ty) = self.deeper(1, expr.span, |this| this.typed(expr))?;
        if ty.innermost().0 > limits::LIST_DEPTH {
            let message = format!("lists are nested more than {} deep", limits::LIST_DEPTH);
            return self.fail(Problem::new(Code::Limit, message).at(expr.span, "here"));
        }
        Some(Expr { kind, ty, span: expr.span })
    }

    /// Checks an expression that must convert to `wanted`.
    pub fn expect(&mut self, expr: &syntax::Expr, wanted: &Type) -> Option<Expr> {
        let checked = self.expr(expr)?;
        self.fit(&checked, wanted).map(|()| checked)
    }

    pub fn fit(&mut self, found: &Expr, wanted: &Type) -> Option<()> {
        if found.ty.fits(wanted) { Some(()) } else { self.fail(mismatch(found, &format!("`{wanted}`"))) }
    }

    fn boxed(&mut self, expr: &syntax::Expr, wanted: &Type) -> Option<Box<Expr>> {
        self.expect(expr, wanted).map(Box::new)
    }

    /// Checks the conditions of a `where`.
    pub fn conditions(&mut self, conditions: &[syntax::Expr]) -> Option<Vec<Expr>> {
        self.within(Context { allows: Stage::Fact, ..self.context }, |this| {
            every(conditions.iter().map(|condition| this.expect(condition, &Type::Bool)))
        })
    }

    fn typed(&mut self, expr: &syntax::Expr) -> Option<Typed> {
        let span = expr.span;
        match &expr.kind {
            Written::Int(integer) => Some((ExprKind::Literal(Literal::Int(integer.value)), Type::Int)),
            Written::Bool(value) => Some((ExprKind::Literal(Literal::Bool(*value)), Type::Bool)),
            Written::String(text) => Some((ExprKind::Literal(Literal::String(text.clone())), Type::String)),
            Written::Map(_) => match Literal::written(expr) {
                Ok(map) => Some((ExprKind::Literal(map), Type::Map)),
                Err(problem) => self.fail(problem),
            },
            Written::Name(name) => self.name(name, span),
            Written::Parenthesized(inner) => self.typed(inner),
            Written::Field(owner, name) => self.field(owner, name, span),
            Written::Call(name, arguments) => self.call(name, arguments, span),
            Written::Not(inner) => self.expr(inner).and_then(|inner| self.not(inner, span)),
            Written::Negate(inner) => self.negate(inner, span),
            Written::Binary(op, left, right) => self.binary(*op, left, right, span),
            Written::NotIn(item, list) => {
                let (kind, ty) = self.binary(BinaryOp::In, item, list, span)?;
                self.not(Expr { kind, ty, span }, span)
            }
            Written::If(condition, yes, no) => self.choice(condition, yes, no),
            Written::List(items) => self.list(items),
            Written::Each(quantifier, generator, body) => self.each(*quantifier, generator, body, span),
            Written::Index(base, index) => self.index(base, index, span),
            Written::ArrayType(element, length) => {
                let (element, length) = (self.boxed(element, &Type::Type), self.count(length, "length"));
                Some((ExprKind::ArrayType(element?, Box::new(length?)), Type::Type))
            }
            Written::NewLds(ty, align) => self.new_lds(ty, align.as_deref(), span),
            Written::NewConst(items) => {
                self.reach(Stage::Emit, span, || "`new const`".into())?;
                Some((ExprKind::NewConst(self.boxed(items, &Type::LateInt.in_lists(1))?), Type::Table))
            }
            Written::Place(variable, position, kernels) => self.place(variable, position, kernels, span),
        }
    }

    /// Checks an integer that cannot be negative.
    pub fn count(&mut self, expr: &syntax::Expr, what: &str) -> Option<Expr> {
        let checked = self.expect(expr, &Type::Int)?;
        match self.constant(&checked) {
            Some(value @ ..0) => {
                let problem = Problem::new(Code::Arithmetic, format!("negative {what} in {}", self.owner()));
                self.fail(problem.at(expr.span, format!("this is {value}")))
            }
            _ => Some(checked),
        }
    }

    /// The type that `so_far` and `next` both convert to.
    fn unite(&mut self, so_far: &Type, next: &Expr, what: &str) -> Option<Type> {
        so_far.join(&next.ty).or_else(|| self.fail(mismatch(next, &format!("`{so_far}` like the {what}"))))
    }

    fn choice(&mut self, condition: &syntax::Expr, yes: &syntax::Expr, no: &syntax::Expr) -> Option<Typed> {
        let condition = self.expr(condition).and_then(|condition| match condition.ty {
            Type::Bool => Some(condition),
            Type::Value | Type::Inst | Type::LateBool => {
                self.fail(mismatch(&condition, "`bool`").advise("`select(c, a, b)` chooses at run time"))
            }
            _ => self.fail(mismatch(&condition, "`bool`")),
        });
        let (yes, no) = (self.expr(yes), self.expr(no));
        let (yes, no) = (yes?, no?);
        let ty = self.unite(&yes.ty, &no, "other branch")?;
        Some((ExprKind::If(Box::new(condition?), Box::new(yes), Box::new(no)), ty))
    }

    fn list(&mut self, items: &[syntax::Expr]) -> Option<Typed> {
        let items = every(items.iter().map(|item| self.expr(item)))?;
        let first = items.first().map_or(Type::Unit, |item| item.ty.clone());
        let ty = items.iter().try_fold(first, |ty, item| self.unite(&ty, item, "items before it"))?;
        Some((ExprKind::List(items), ty.in_lists(1)))
    }

    pub fn item_type(&mut self, list: &Expr) -> Option<Type> {
        match &list.ty {
            Type::List(item) if **item != Type::Unit => Some((**item).clone()),
            Type::Map => self.fail(mismatch(list, "a list").advise("`keys(map)` lists the keys")),
            _ => self.fail(mismatch(list, "a list with items")),
        }
    }

    /// Checks a generator, and leaves its name in scope.
    pub fn generator(&mut self, generator: &syntax::Generator) -> Option<Generator> {
        let list = self.expr(&generator.list);
        let item = list.as_ref().and_then(|list| self.item_type(list));
        let local = self.bind(&generator.name, item.clone());
        let filters = self.conditions(&generator.filters)?;
        item.and(Some(Generator { local, list: Box::new(list?), filter: conjunction(filters) }))
    }

    fn each(
        &mut self,
        quantifier: Quantifier,
        generator: &syntax::Generator,
        body: &syntax::Expr,
        span: Span,
    ) -> Option<Typed> {
        let (generator, body) =
            self.within(self.context, |this| (this.generator(generator), this.expr(body)));
        let (generator, body) = (generator?, Box::new(body?));
        let ty = body.ty.clone();
        if quantifier == Quantifier::List {
            return Some((ExprKind::Comprehension(generator, body), ty.in_lists(1)));
        }
        match ty {
            Type::Bool => {}
            Type::LateBool => self.reach(Stage::Emit, span, || "a late condition".into())?,
            _ => return self.fail(mismatch(&body, "`bool` or `late bool`")),
        }
        Some((if quantifier == Quantifier::Any { ExprKind::Any } else { ExprKind::All }(generator, body), ty))
    }

    fn index(&mut self, base: &syntax::Expr, index: &syntax::Expr, span: Span) -> Option<Typed> {
        let (base, index) = (self.expr(base), self.expr(index));
        let (base, index) = (base?, index?);
        let (wanted, ty) = match &base.ty {
            Type::List(item) if **item != Type::Unit => (Type::Int, (**item).clone()),
            Type::Map => (Type::String, Type::Int),
            Type::Lds | Type::Table | Type::Value | Type::Inst => {
                self.reach(Stage::Emit, span, || "the address of an element".into())?;
                (Type::Value, Type::Value)
            }
            _ => {
                return self
                    .fail(mismatch(&base, "a list with items, a map, a variable, a table or a pointer"));
            }
        };
        self.fit(&index, &wanted)?;
        Some((ExprKind::Index(Box::new(base), Box::new(index)), ty))
    }

    fn new_lds(&mut self, ty: &syntax::Expr, align: Option<&syntax::Expr>, span: Span) -> Option<Typed> {
        self.reach(Stage::Emit, span, || "`new lds`".into())?;
        let ty = self.boxed(ty, &Type::Type);
        let align = match align {
            Some(align) => Some(self.boxed(align, &Type::Int)?),
            None => None,
        };
        if let Some(align) = &align
            && let Some(value) = self.constant(align).filter(|value| *value <= 0 || value.count_ones() != 1)
        {
            let problem = Problem::new(
                Code::Arithmetic,
                format!("an alignment in {} is not a power of two", self.owner()),
            );
            return self.fail(problem.at(align.span, format!("this is {value}")));
        }
        Some((ExprKind::NewLds { name: self.new_name.clone(), ty: ty?, align }, Type::Lds))
    }

    fn place(
        &mut self,
        variable: &syntax::Expr,
        position: &syntax::Position,
        kernels: &syntax::Expr,
        span: Span,
    ) -> Option<Typed> {
        self.reach(Stage::Emit, span, || "`place`".into())?;
        self.traits.places = true;
        let variable = self.boxed(variable, &Type::Lds);
        let position = match position {
            syntax::Position::Anywhere => Some(Position::Anywhere),
            syntax::Position::At(address) => self.count(address, "address").map(Box::new).map(Position::At),
            syntax::Position::End => Some(Position::End),
        };
        let kernels = Box::new(self.expr(kernels)?);
        if kernels.ty != Type::Kernel && !kernels.ty.fits(&Type::Kernel.in_lists(1)) {
            return self.fail(mismatch(&kernels, "`kernel` or `[kernel]`"));
        }
        Some((ExprKind::Place { variable: variable?, position: position?, kernels }, Type::LateInt))
    }
}

/// Joins conditions with `and`, as a balanced tree so that many of them do not make a deep one.
fn conjunction(mut conditions: Vec<Expr>) -> Option<Box<Expr>> {
    if conditions.len() < 2 {
        return conditions.pop().map(Box::new);
    }
    let right = conjunction(conditions.split_off(conditions.len() / 2))?;
    let left = conjunction(conditions)?;
    let span = left.span.to(right.span);
    Some(Box::new(Expr { kind: ExprKind::Binary(BinaryOp::And, left, right), ty: Type::Bool, span }))
}
