//! Statements.

use super::retype::is_retypable;
use super::{Eval, Evaluated, Term, Val, code_facts, fail};
use crate::cost;
use crate::graph::{Action, Head, Site, SiteId};
use crate::input::op_name;
use crate::maps::{Map, Request};
use egg::Id;
use lds_dsl::builtins::Builtin;
use lds_dsl::checked::{Anchor, Expr, Stmt, StmtKind};
use lds_dsl::source::Span;
use lds_facts::Object;
use lds_model::InstId;
use lds_model::ir::{Op, Value};
use lds_model::plan::{Point, Step};
use lds_model::types::{TypeKind, space};

impl Eval<'_, '_> {
    pub fn run(&mut self, body: &[Stmt]) -> Evaluated<()> {
        body.iter().try_for_each(|stmt| self.stmt(stmt))
    }

    fn stmt(&mut self, stmt: &Stmt) -> Evaluated<()> {
        let span = stmt.span;
        self.spend(10, span)?;
        match &stmt.kind {
            StmtKind::Let(local, value) => self.locals[*local] = self.expr(value)?,
            StmtKind::Do(expr) => {
                if let Val::Term(term) = self.expr(expr)? {
                    self.add_step(Step::Compute(term.class), span)?;
                }
            }
            StmtKind::Replace(site, with) => {
                let (site, value) = (self.site(site)?, self.expr(with)?);
                let term = self.replacement(site, &value, with.span)?;
                self.draft.actions.push((Action::Replace(site, term.class), span));
            }
            StmtKind::Remove(site) => {
                let site = self.site(site)?;
                self.draft.actions.push((Action::Remove(site), span));
            }
            StmtKind::Set { target, arguments, value } => {
                let (arguments, value) = (self.exprs(arguments)?, self.expr(value)?);
                self.set(*target, &arguments, &value, span)?;
            }
            StmtKind::Share(a, b, kernels) => {
                let (a, b, kernels) = (self.variable(a)?, self.variable(b)?, self.kernel_set(kernels)?);
                if a == b
                    || [a, b].iter().any(|&variable| self.graph.analysis.variables[variable].is_dynamic())
                {
                    return fail(span, "only two different static variables can share bytes");
                }
                self.draft.firing.demands.shares.extend(kernels.iter().map(|&kernel| (a.0, b.0, kernel)));
            }
            StmtKind::Reserve(bytes, kernels) => {
                let (bytes, kernels) = (self.count(bytes)?, self.kernel_set(kernels)?);
                self.draft.firing.demands.reserves.extend(kernels.iter().map(|&kernel| (kernel, bytes)));
            }
            StmtKind::Require(condition) => {
                let late = self.expr(condition).and_then(|value| self.late(&value, span))?;
                self.draft.firing.demands.requires.push(late);
                self.draft.firing.require_spans.push(span);
            }
            StmtKind::Gain(gain) => {
                let total = Val::Int(self.draft.firing.demands.gain);
                let gain = self.expr(gain)?;
                if let Val::Int(total) =
                    self.arithmetic(lds_dsl::checked::BinaryOp::Add, &total, &gain, span)?
                {
                    self.draft.firing.demands.gain = total;
                }
            }
            StmtKind::Cost(term, amount) => {
                if let Val::Int(amount) = self.expr(amount)? {
                    self.draft.firing.notes_mut().amounts.push((cost::Term::named(term), amount));
                }
            }
            StmtKind::Layout { variable, offset, map } => {
                let (value, word) = (self.expr(variable)?, self.state().types.int(32));
                let object =
                    self.object(&value, span)?.filter(|&it| self.input.facts.space_of(it) == space::LDS);
                if object.is_none() && !matches!(value, Val::Variable(_)) {
                    return self.unexpected(
                        &value,
                        "an LDS variable, or a kernel's LDS pointer argument",
                        variable.span,
                    );
                }
                let input = self.node(Head::Counter(0), word, []);
                self.locals[*offset] = Val::Term(input);
                let output = self.expr(map).and_then(|value| self.typed(&value, word, map.span))?;
                let map = Map::of(self.graph, output.class).or_else(|fault| fail(map.span, fault))?;
                self.add_layout(object, map, span);
            }
            StmtKind::Stage(_) => {}
            StmtKind::For(generator, body) => {
                for item in self.list(&generator.list)?.iter() {
                    if self.admits(generator, item)? {
                        self.run(body)?;
                    }
                }
            }
            StmtKind::If(condition, then, otherwise) => match self.expr(condition)? {
                Val::Bool(holds) => self.run(if holds { then } else { otherwise })?,
                value => {
                    let bit = self.state().types.int(1);
                    let condition = self.typed(&value, bit, condition.span)?.class;
                    let step =
                        Step::If { condition, then: self.block(then)?, otherwise: self.block(otherwise)? };
                    self.add_step(step, span)?;
                }
            },
            StmtKind::Insert(anchor, target, body) => {
                let point = self.point(*anchor, target)?;
                let code = self.block(body)?;
                self.draft.actions.push((Action::Insert(point, code), span));
            }
            StmtKind::Loop { counter, start, end, step, body } => {
                let word = self.state().types.int(32);
                let mut bound =
                    |expr: &Expr| self.expr(expr).and_then(|value| self.typed(&value, word, expr.span));
                let (start, end, step) = (bound(start)?.class, bound(end)?.class, bound(step)?.class);
                let serial = self.next_serial();
                let term = self.node(Head::Counter(serial), word, []);
                self.locals[*counter] = Val::Term(term);
                let body = self.block(body)?;
                self.add_step(Step::Loop { counter: term.class, start, end, step, body }, span)?;
            }
        }
        Ok(())
    }

    /// A second map for one variable applies to the result of the first.
    fn add_layout(&mut self, object: Option<Object>, map: Map, span: Span) {
        match self.draft.layouts.iter_mut().find(|request| request.object == object) {
            Some(earlier) => earlier.map = earlier.map.then(&map),
            None => self.draft.layouts.push(Request { object, map, span }),
        }
    }

    fn block(&mut self, body: &[Stmt]) -> Evaluated<Vec<Step<Id>>> {
        self.code.push(Vec::new());
        self.run(body)?;
        Ok(self.code.pop().unwrap_or_default())
    }

    fn add_step(&mut self, step: Step<Id>, span: Span) -> Evaluated<()> {
        match self.code.last_mut() {
            Some(code) => {
                code.push(step);
                Ok(())
            }
            None => fail(span, "this runs on the GPU, so it belongs in `at entry of`, `before` or `after`"),
        }
    }

    fn point(&mut self, anchor: Anchor, target: &Expr) -> Evaluated<Point> {
        match (anchor, self.expr(target)?) {
            (Anchor::Entry, Val::Function(function))
                if !self.input.module.functions[function].is_declaration() =>
            {
                Ok(Point::Entry(function))
            }
            (Anchor::Before, Val::Inst(inst)) if !self.is_phi(inst) => Ok(Point::Before(inst)),
            (Anchor::After, Val::Inst(inst)) if !self.is_phi(inst) && !self.ends_block(inst) => {
                Ok(Point::After(inst))
            }
            (_, other) => self.unexpected(&other, "a place where code can go", target.span),
        }
    }

    fn site(&mut self, expr: &Expr) -> Evaluated<SiteId> {
        match self.expr(expr)? {
            Val::Site(site) => Ok(site),
            Val::Inst(inst) if !self.is_phi(inst) && !self.ends_block(inst) => {
                Ok(self.state().site_id(Site::Inst(inst)))
            }
            other => self.unexpected(&other, "a site, and no phi or end of a block", expr.span),
        }
    }

    fn is_phi(&self, inst: InstId) -> bool {
        self.input.module.insts[inst].operation.op == Op::Phi
    }

    fn ends_block(&self, inst: InstId) -> bool {
        let module = self.input.module;
        module.blocks[module.insts[inst].block].insts.end == inst.0 + 1
    }

    /// The value as a term that can stand in for the site.
    fn replacement(&mut self, site: SiteId, value: &Val, span: Span) -> Evaluated<Term> {
        match *self.graph.analysis.site(site) {
            Site::Uses { .. } => {
                let (term, lds) = (self.pointer(value, span)?, self.state().types.pointer(space::LDS));
                self.typed(&Val::Term(term), lds, span)
            }
            Site::Inst(inst) => {
                let ty = self.input.module.insts[inst].ty;
                let term = self.term(value, Some(ty), span)?;
                let types = &self.graph.analysis.types;
                match (&types[ty].kind, &types[self.type_of(term)].kind) {
                    (TypeKind::Void, _) | (_, TypeKind::Void) => Ok(term),
                    (TypeKind::Pointer(old), TypeKind::Pointer(new)) if old != new => {
                        match is_retypable(&self.input, inst) {
                            true => Ok(term),
                            false => fail(
                                span,
                                "this pointer's users cannot move to another address space; ask `retypable` first",
                            ),
                        }
                    }
                    _ => self.typed(&Val::Term(term), ty, span),
                }
            }
            _ => fail(span, "an initialiser can be removed, but not replaced"),
        }
    }

    fn set(&mut self, target: Builtin, arguments: &[Val], value: &Val, span: Span) -> Evaluated<()> {
        let input = self.input.clone();
        let access = |access: super::Access| access.of(&input);
        match (target, arguments, value) {
            (Builtin::Attribute, &[Val::Function(function), Val::String(ref name)], Val::String(text)) => {
                let site = self.state().site_id(Site::Attribute(function, name.to_string()));
                self.draft.actions.push((Action::Attribute(site, text.to_string()), span));
                Ok(())
            }
            (Builtin::Operand, &[Val::Inst(inst), ref index], _) => {
                let index = self.operand_index(inst, index, span)?;
                self.set_operand(inst, index, value, span)
            }
            (Builtin::AccessPointer, &[Val::Access(id)], _) => {
                self.set_operand(access(id).inst, access(id).operand, value, span)
            }
            (Builtin::AccessAlign, &[Val::Access(id)], _) => {
                self.set_align(access(id).inst, Some(access(id).operand), value, span)
            }
            (Builtin::InstAlign, &[Val::Inst(inst)], _) => self.set_align(inst, None, value, span),
            _ => fail(span, "this cannot be set"),
        }
    }

    fn set_operand(&mut self, inst: InstId, index: u32, value: &Val, span: Span) -> Evaluated<()> {
        let module = self.input.module;
        let old: Value = module.insts[inst].operation.operands[index as usize];
        let is_address = module.insts[inst].operation.op != Op::Alloca
            && code_facts::addresses(module, inst).iter().any(|&(operand, _)| operand == index);
        let term = match module.type_of(old) {
            _ if is_address => self.pointer(value, span)?,
            Some(ty) if !self.is_phi(inst) => self.typed(value, ty, span)?,
            _ => return fail(span, "the operands of a phi cannot be set"),
        };
        let site = self.state().site_id(Site::Operand(inst, index));
        self.draft.actions.push((Action::Replace(site, term.class), span));
        Ok(())
    }

    /// Sets the alignment of one address of an instruction, or of all.
    fn set_align(&mut self, inst: InstId, operand: Option<u32>, value: &Val, span: Span) -> Evaluated<()> {
        let align = self.alignment(value, span)?;
        let mut addresses = code_facts::addresses(self.input.module, inst);
        addresses.retain(|&(index, _)| operand.is_none_or(|operand| operand == index));
        if addresses.is_empty() {
            return fail(span, format!("a `{}` has no alignment", op_name(self.input.module, inst)));
        }
        for (index, _) in addresses {
            let site = self.state().site_id(Site::Align(inst, index));
            self.draft.actions.push((Action::Align(site, align), span));
        }
        Ok(())
    }
}
