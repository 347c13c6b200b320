//! Checks statements, and where each may stand.

use super::every;
use super::expr::mismatch;
use super::scope::{Context, Scope, Stage, Traits};
use crate::builtins::{Builtin, Kind};
use crate::checked::{Anchor, Expr, ExprKind, Stmt, StmtKind, Type};
use crate::problem::{Code, Problem, one_of_quoted};
use crate::source::Span;
use crate::syntax::{self, Block, Name, Range, StmtKind as Written};

/// The terms of a cost model that no `cost` can add to.
const FRAME_TERMS: [&str; 8] =
    ["occupancy", "llc-occupancy", "tier", "backend", "gain", "allocated", "access", "bytes"];

/// The start of a statement with a block, so that a label does not cover all its lines.
fn head(span: Span, last: &syntax::Expr) -> Span {
    span.beginning().to(last.span)
}

impl Scope<'_> {
    pub fn block(&mut self, block: &Block) -> Option<Vec<Stmt>> {
        self.block_in(self.context, block)
    }

    fn block_in(&mut self, context: Context, block: &Block) -> Option<Vec<Stmt>> {
        self.within(context, |this| {
            every(block.iter().map(|stmt| {
                let kind = this.deeper(1, stmt.span, |this| this.statement(stmt))?;
                Some(Stmt { kind, span: stmt.span })
            }))
        })
    }

    /// Takes on what a statement, or a definition that is called here, does; or refuses it here.
    pub fn inherit(&mut self, traits: Traits, span: Span, what: &str) -> Option<()> {
        let Context { inserted, guarded, .. } = self.context;
        self.traits.places |= traits.places;
        self.traits.changes |= traits.changes;
        self.traits.requires |= traits.requires;
        self.traits.decides |= traits.decides;
        self.traits.inserts |= traits.inserts;
        self.traits.needs_insertion |= traits.needs_insertion && !inserted;
        // A definition passes the need for inserted code on to its callers.
        let (fault, help) = if traits.needs_insertion && !inserted && self.what != "definition" {
            (
                "can stand only in inserted code",
                "put it in `at entry of f { ... }`, `before i { ... }` or `after i { ... }`",
            )
        } else if traits.inserts && (inserted || guarded) {
            ("inserts code, inside inserted code", "`at entry`, `before` and `after` do not nest")
        } else if traits.decides && guarded {
            ("cannot depend on a run-time `if` or `loop`", "it holds for the whole firing; move it out")
        } else {
            return Some(());
        };
        self.fail(Problem::new(Code::Misplaced, format!("{what} {fault}")).at(span, "here").advise(help))
    }

    fn statement(&mut self, stmt: &syntax::Stmt) -> Option<StmtKind> {
        let span = stmt.span;
        let deciding = Traits { decides: true, ..Traits::default() };
        let changing = Traits { changes: true, ..deciding };
        let (word, traits, kind) = match &stmt.kind {
            Written::Let(name, value) => return self.binding(name, value),
            Written::Do(expr) => return self.action(expr),
            Written::If(branches, otherwise) => return self.branches(branches, otherwise.as_ref()),
            Written::Insert(anchor, place, body) => {
                return self.insertion(*anchor, place, body, head(span, place));
            }
            Written::Loop(range, body) => return self.repetition(range, body, head(span, &range.end)),
            Written::For(generator, body) => {
                let (generator, body) =
                    self.within(self.context, |this| (this.generator(generator), this.block(body)));
                return Some(StmtKind::For(generator?, body?));
            }
            Written::Replace(site, value) => {
                let parts = self.site(site).zip(self.expect(value, &Type::Value));
                ("`replace`", changing, parts.map(|(site, value)| StmtKind::Replace(site, value)))
            }
            Written::Remove(site) => ("`remove`", changing, self.site(site).map(StmtKind::Remove)),
            Written::Set(target, value) => ("`set`", changing, self.setting(target, value)),
            Written::Share(a, b, kernel) => {
                let pair = self.expect(a, &Type::Lds).zip(self.expect(b, &Type::Lds));
                let parts = pair.zip(self.expect(kernel, &Type::Kernel));
                ("`share`", changing, parts.map(|((a, b), kernel)| StmtKind::Share(a, b, kernel)))
            }
            Written::Reserve(bytes, kernel) => {
                let parts = self.count(bytes, "size").zip(self.expect(kernel, &Type::Kernel));
                ("`reserve`", changing, parts.map(|(bytes, kernel)| StmtKind::Reserve(bytes, kernel)))
            }
            Written::Require(condition) => {
                let kind = self.expect(condition, &Type::LateBool).map(StmtKind::Require);
                ("`require`", Traits { requires: true, ..deciding }, kind)
            }
            Written::Gain(amount) => {
                ("`gain`", deciding, self.expect(amount, &Type::Int).map(StmtKind::Gain))
            }
            Written::Cost(term, amount) => ("`cost`", deciding, self.charge(term, amount)),
            Written::Layout(variable, offset, map) => {
                ("`layout`", changing, self.layout(variable, offset, map))
            }
            Written::Stage(name) => return self.stage(name, span),
        };
        self.inherit(traits, span, word).and(kind)
    }

    fn binding(&mut self, name: &Name, value: &syntax::Expr) -> Option<StmtKind> {
        let outer = std::mem::replace(&mut self.new_name, name.kind.clone());
        let value = self.expr(value);
        self.new_name = outer;
        let id = self.bind(name, value.as_ref().map(|value| value.ty.clone()));
        let value = value?;
        self.bindings[id].constant = self.constant(&value);
        Some(StmtKind::Let(id, value))
    }

    fn charge(&mut self, term: &Name, amount: &syntax::Expr) -> Option<StmtKind> {
        let amount = self.expect(amount, &Type::Int);
        if FRAME_TERMS.contains(&term.as_str()) {
            let problem =
                Problem::new(Code::Misplaced, format!("a rule cannot charge the term `{}`", term.kind))
                    .at(term.span, "the engine works this out");
            return self
                .fail(problem.advise("charge `cycles`, `instructions`, `barriers`, or a term of your own"));
        }
        Some(StmtKind::Cost(term.kind.clone(), amount?))
    }

    fn layout(&mut self, variable: &syntax::Expr, offset: &Name, map: &syntax::Expr) -> Option<StmtKind> {
        let variable = self.expect(variable, &Type::Value);
        let (offset, map) = self.within(Context { allows: Stage::Pure, ..self.context }, |this| {
            (this.bind(offset, Some(Type::Value)), this.expect(map, &Type::Value))
        });
        Some(StmtKind::Layout { variable: variable?, offset, map: map? })
    }

    fn stage(&mut self, name: &Name, span: Span) -> Option<StmtKind> {
        let names = crate::Stage::ALL.map(crate::Stage::name);
        let problem = match crate::Stage::ALL.into_iter().find(|stage| stage.name() == name.kind) {
            Some(stage) if self.what == "rule" && self.depth == 1 => return Some(StmtKind::Stage(stage)),
            Some(_) => {
                Problem::new(Code::Misplaced, "`stage` stands directly in a rule's body").at(span, "here")
            }
            None => Problem::new(Code::UnknownName, format!("unknown stage `{}`", name.kind))
                .at(name.span, "here")
                .advise(format!("use {}", one_of_quoted(names)))
                .suggest(name, names),
        };
        self.fail(problem)
    }

    fn site(&mut self, site: &syntax::Expr) -> Option<Expr> {
        let site = self.expr(site)?;
        let problem = match site.ty {
            Type::Inst | Type::Site => return Some(site),
            Type::Lds => {
                mismatch(&site, "`inst` or `site`").advise("`uses(v, f)` is a variable's site in a function")
            }
            Type::Access => {
                mismatch(&site, "`inst` or `site`").advise("`.inst` is the instruction of an access")
            }
            _ => mismatch(&site, "`inst` or `site`"),
        };
        self.fail(problem)
    }

    fn setting(&mut self, target: &syntax::Expr, value: &syntax::Expr) -> Option<StmtKind> {
        let (target, value) = (self.expr(target), self.expr(value));
        let Expr { kind, ty, span } = target?;
        match kind {
            ExprKind::Builtin(target, arguments) if target.kind() == Kind::Settable => {
                let value = value?;
                self.fit(&value, &ty).map(|()| StmtKind::Set { target, arguments, value })
            }
            _ => {
                let settable = Builtin::ALL.iter().filter(|builtin| builtin.kind() == Kind::Settable);
                let names =
                    one_of_quoted(settable.filter_map(|builtin| builtin.signature().split(" ->").next()));
                let problem = Problem::new(Code::Type, "this cannot be set").at(span, "read-only");
                self.fail(problem.advise(format!("`set` changes {names}")))
            }
        }
    }

    /// An expression as a statement.
    fn action(&mut self, expr: &syntax::Expr) -> Option<StmtKind> {
        let placed_before = std::mem::take(&mut self.traits.places);
        let checked = self.expr_or_unit(expr);
        let places = self.traits.places;
        self.traits.places |= placed_before;
        let checked = checked?;
        match checked.ty {
            Type::Unit => {}
            Type::Value => self.emit(expr.span, "an operation by itself")?,
            _ if places && checked.ty.is_late() => {}
            _ => {
                let problem = Problem::new(Code::Type, format!("a `{}` by itself does nothing", checked.ty));
                let help = match checked.ty.fits(&Type::LateBool) {
                    true => "a condition belongs after `where`, `if` or `require`",
                    false => "name it with `let`, or drop it",
                };
                return self.fail(problem.at(expr.span, "not used").advise(help));
            }
        }
        Some(StmtKind::Do(checked))
    }

    fn emit(&mut self, span: Span, what: &str) -> Option<()> {
        self.inherit(Traits { needs_insertion: true, changes: true, ..Traits::default() }, span, what)
    }

    /// The context of the blocks of a run-time `if` or `loop`, which has asked for inserted code itself.
    fn guarded(&self) -> Context {
        Context { inserted: true, guarded: true, ..self.context }
    }

    fn branches(
        &mut self,
        branches: &[(syntax::Expr, Block)],
        otherwise: Option<&Block>,
    ) -> Option<StmtKind> {
        let ((condition, yes), rest) = branches.split_first()?;
        let checked = self.expr(condition);
        let (allowed, context) = match &checked {
            Some(Expr { ty: Type::Bool, .. }) => (Some(()), self.context),
            Some(Expr { ty: Type::Value | Type::Inst | Type::LateBool, .. }) => {
                (self.emit(condition.span, "an `if` on a run-time or late condition"), self.guarded())
            }
            Some(other) => (self.fail(mismatch(other, "a condition")), self.context),
            None => (None, self.context),
        };
        let yes = self.block_in(context, yes);
        let no = match (rest.first(), otherwise) {
            (Some((next, _)), _) => {
                let kind = self
                    .within(context, |this| this.deeper(1, next.span, |this| this.branches(rest, otherwise)));
                vec![Stmt { kind: kind?, span: next.span }]
            }
            (None, Some(block)) => self.block_in(context, block)?,
            (None, None) => Vec::new(),
        };
        allowed.and(Some(StmtKind::If(checked?, yes?, no)))
    }

    fn insertion(
        &mut self,
        anchor: Anchor,
        place: &syntax::Expr,
        body: &Block,
        span: Span,
    ) -> Option<StmtKind> {
        let allowed = self.inherit(Traits { inserts: true, ..Traits::default() }, span, "this");
        let place = self.expect(place, if anchor == Anchor::Entry { &Type::Function } else { &Type::Inst });
        let body = self.block_in(Context { inserted: true, ..self.context }, body);
        allowed.and(Some(StmtKind::Insert(anchor, place?, body?)))
    }

    fn repetition(&mut self, range: &Range, body: &Block, span: Span) -> Option<StmtKind> {
        let allowed = self.emit(span, "`loop`");
        let (start, end) = (self.expect(&range.start, &Type::Value), self.expect(&range.end, &Type::Value));
        let step = match &range.step {
            Some(step) => self.expect(step, &Type::Value),
            None => Some(Expr::integer(1, span)),
        };
        let (counter, body) = self
            .within(self.guarded(), |this| (this.bind(&range.counter, Some(Type::Value)), this.block(body)));
        let step = step?;
        if let Some(value @ ..1) = self.constant(&step) {
            let problem =
                Problem::new(Code::Arithmetic, format!("a loop in {} does not count up", self.owner()));
            return self.fail(problem.at(step.span, format!("the step is {value}")));
        }
        allowed.and(Some(StmtKind::Loop { counter, start: start?, end: end?, step, body: body? }))
    }
}
