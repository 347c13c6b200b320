//! Run-time values: the built-ins that emit code, and their LLVM types.

use super::operators::is_known_by_layout;
use super::{Eval, Evaluated, Term, Val, fail};
use crate::graph::{Build, Head, Node, seed};
use egg::Id;
use lds_dsl::builtins::Builtin::{self, *};
use lds_dsl::checked::Expr;
use lds_dsl::source::Span;
use lds_model::TypeId;
use lds_model::ir::{Op, Value};
use lds_model::plan::{Effect, Step};
use lds_model::types::{TypeKind as Kind, space};
use lds_solver::Late;

impl Eval<'_, '_> {
    pub fn value(&mut self, expr: &Expr, hint: Option<TypeId>) -> Evaluated<Term> {
        let value = self.expr(expr)?;
        self.term(&value, hint, expr.span)
    }

    /// A value as a run-time one. A number takes the type `hint` if it can, and else `i32`.
    pub(super) fn term(&mut self, value: &Val, hint: Option<TypeId>, span: Span) -> Evaluated<Term> {
        let types = &mut self.graph.analysis.types;
        let hint = hint.filter(|&ty| matches!(types[ty].kind, Kind::Int(..=64) | Kind::Pointer(space::LDS)));
        let (bit, word) = (types.int(1), types.int(32));
        let ty = hint.unwrap_or(word);
        Ok(match *value {
            Val::Term(term) => term,
            Val::Inst(inst) => self.input_term(Value::Inst(inst)),
            Val::Object(object) => self.input_term(object.pointer()),
            Val::Bool(value) => Term::of(self.graph.integer(value.into(), bit)),
            Val::Int(value) => {
                let ty = if hint.is_none() && !fits(value, 32) { types.int(64) } else { ty };
                if !fits(value, types.bits(ty).unwrap_or(32)) {
                    return fail(span, format!("overflow: {value} does not fit {}", types.text(ty)));
                }
                Term::of(self.graph.integer(value, ty))
            }
            Val::LateBool(late) => self.node(Head::Late(late), bit, []),
            Val::LateInt(late) => {
                let term = self.node(Head::Late(late), ty, []);
                match self.graph.analysis.late[late as usize] {
                    Late::Address(variable, _) => {
                        self.pointing_at(crate::input::VariableId(variable), term.class)
                    }
                    _ => term,
                }
            }
            Val::Variable(variable) => {
                let class = seed::variable_class(self.graph, variable);
                self.pointing_at(variable, class)
            }
            Val::Table(column) => {
                let pointer = types.pointer(space::CONSTANT);
                let pointee = Some(types.array(word, 0));
                Term { pointee, align: 4, ..self.node(Head::Table(column), pointer, []) }
            }
            _ => return self.unexpected(value, "a run-time value", span),
        })
    }

    pub(super) fn input_term(&mut self, value: Value) -> Term {
        self.draft.spellings.push(value);
        Term::of(seed::value_class(self.graph, value))
    }

    /// A value that must have the type `ty`.
    pub(super) fn typed(&mut self, value: &Val, ty: TypeId, span: Span) -> Evaluated<Term> {
        let term = self.term(value, Some(ty), span)?;
        if self.type_of(term) == ty {
            Ok(term)
        } else {
            self.wrong_type(term, &self.graph.analysis.types.text(ty), span)
        }
    }

    /// Two values of one type, which a number takes from the other.
    pub(super) fn same_type(&mut self, a: &Val, b: &Val, span: Span) -> Evaluated<[Term; 2]> {
        if is_known_by_layout(a) && !is_known_by_layout(b) {
            return self.same_type(b, a, span).map(|[b, a]| [a, b]);
        }
        let a = self.term(a, None, span)?;
        Ok([a, self.typed(b, self.type_of(a), span)?])
    }

    /// A pointer. An integer is an address in LDS.
    pub(super) fn pointer(&mut self, value: &Val, span: Span) -> Evaluated<Term> {
        let lds = self.state().types.pointer(space::LDS);
        let term = self.term(value, Some(lds), span)?;
        match self.graph.analysis.types[self.type_of(term)].kind {
            Kind::Pointer(_) => Ok(term),
            Kind::Int(32) => Ok(self.node(Head::Pure(Op::IntToPtr), lds, [term.class])),
            _ => self.wrong_type(term, "a pointer, or an i32 address", span),
        }
    }

    /// A pointer to an element of the array that `base` points to.
    pub(super) fn element(&mut self, base: &Val, index: &Val, span: Span) -> Evaluated<Term> {
        let pointer = self.pointer(base, span)?;
        let Some((element, _)) = pointer.pointee.and_then(|ty| self.graph.analysis.types.elements(ty)) else {
            return fail(span, "only a pointer to an array can be indexed; `offset` takes any pointer");
        };
        if let Val::Table(column) = *base {
            let is_id = matches!(*index, Val::Term(term) if self.graph[term.class].iter().any(|node| node.head == Head::KernelId));
            if self.graph.analysis.columns[column as usize].keys.is_some() != is_id {
                return fail(
                    span,
                    "`kernel_id()` is the index of a table made from a list over kernels, and of no other",
                );
            }
        }
        let stride = self.graph.analysis.types[element].size;
        let stride = i64::try_from(stride).or_else(|_| fail(span, "overflow: the element is too large"))?;
        Ok(Term { pointee: Some(element), ..self.offset(pointer, index, stride, span)? })
    }

    pub(super) fn emit(&mut self, builtin: Builtin, arguments: &[Val], span: Span) -> Evaluated<Option<Val>> {
        let types = &mut self.graph.analysis.types;
        let (void, bit, byte, word) = (types.void(), types.int(1), types.int(8), types.int(32));
        Ok(Some(Val::Term(match (builtin, arguments) {
            (KernelBytes, &[Val::Function(kernel)]) => {
                let late = Late::Bytes(self.kernel_id(kernel, span)?);
                return Ok(Some(Val::LateInt(self.state().late_id(late))));
            }
            (Offset, [pointer, bytes]) => {
                let pointer = self.pointer(pointer, span)?;
                self.offset(pointer, bytes, 1, span)?
            }
            (Zext | Sext | Trunc, &[ref value, Val::Type(ty)]) => self.resize(builtin, value, ty, span)?,
            (Cast, &[ref value, Val::Type(ty)]) => self.cast(value, ty, span)?,
            (Select, [condition, a, b]) => {
                let (condition, [a, b]) = (self.typed(condition, bit, span)?, self.same_type(a, b, span)?);
                self.node(Head::Pure(Op::Select), self.type_of(a), [condition.class, a.class, b.class])
            }
            (Part, &[ref value, Val::Int(at), Val::Type(ty)]) => {
                let whole = self.term(value, None, span)?;
                match u64::try_from(at).ok().and_then(|at| self.graph.part(whole.class, at, ty)) {
                    Some(part) => Term::of(part),
                    None => {
                        let wanted = format!(
                            "plain bytes with room for {} at {at}",
                            self.graph.analysis.types.text(ty)
                        );
                        return self.wrong_type(whole, &wanted, span);
                    }
                }
            }
            (Joined, [Val::List(list)]) => {
                let parts = list.iter().map(|item| Ok(self.term(&item, None, span)?.class));
                let parts = parts.collect::<Evaluated<Vec<_>>>()?;
                match self.graph.joined(&parts) {
                    Some(whole) => Term::of(whole),
                    None => {
                        return fail(
                            span,
                            "`joined` takes numbers, vectors and pointers of 1 to 256 bytes in all",
                        );
                    }
                }
            }
            (Private, &[Val::Type(ty)]) if self.graph.analysis.types[ty].size == 0 => {
                return fail(span, "private memory needs a type with a size");
            }
            (Private, &[Val::Type(ty)]) => {
                let (pointer, serial) = (self.state().types.pointer(space::PRIVATE), self.next_serial());
                let align = self.graph.analysis.types[ty].align.min(4);
                Term { pointee: Some(ty), align, ..self.node(Head::Private(ty, serial), pointer, []) }
            }
            (Aligned, [pointer, align]) => {
                Term { align: self.alignment(align, span)?, ..self.pointer(pointer, span)? }
            }
            (Load | LoadAs, [pointer, ty @ ..]) => {
                let pointer = self.pointer(pointer, span)?;
                let ty = if let &[Val::Type(ty)] = ty { Some(ty) } else { pointer.pointee };
                match ty.filter(|&ty| self.graph.analysis.types[ty].store_size > 0) {
                    Some(ty) => self.effect(Effect::Load { align: pointer.align }, ty, &[pointer]),
                    None => {
                        return fail(span, "what this loads is unknown; give its type, as in `load(p, i32)`");
                    }
                }
            }
            (Store, [value, pointer]) => {
                let pointer = self.pointer(pointer, span)?;
                let value = self.term(value, pointer.pointee, span)?;
                if self.type_of(value) == void {
                    return self.wrong_type(value, "a value", span);
                }
                self.effect(Effect::Store { align: pointer.align }, void, &[value, pointer])
            }
            (Memcpy, [to, from, bytes]) => {
                let operands =
                    [self.pointer(to, span)?, self.pointer(from, span)?, self.integer(bytes, span)?];
                self.effect(
                    Effect::Memcpy { aligns: [operands[0].align, operands[1].align] },
                    void,
                    &operands,
                )
            }
            (Memset, [to, value, bytes]) => {
                let operands =
                    [self.pointer(to, span)?, self.typed(value, byte, span)?, self.integer(bytes, span)?];
                self.effect(Effect::Memset { align: operands[0].align }, void, &operands)
            }
            (Fence | LdsFence, [Val::String(ordering), Val::String(scope)]) => match ordering.parse() {
                Ok(ordering) if builtin == LdsFence => {
                    self.effect(Effect::LdsFence { ordering, scope: scope.to_string() }, void, &[])
                }
                Ok(ordering) => self.effect(Effect::Fence { ordering, scope: scope.to_string() }, void, &[]),
                Err(_) => {
                    return fail(span, format!("{ordering:?} is not acquire, release, acq_rel or seq_cst"));
                }
            },
            (Intrinsic, [Val::String(name), Val::Type(ty), operands @ ..]) => {
                let operands = operands
                    .iter()
                    .map(|operand| self.term(operand, None, span))
                    .collect::<Evaluated<Vec<_>>>()?;
                self.effect(Effect::Intrinsic(name.to_string()), *ty, &operands)
            }
            (KernelId, []) => self.node(Head::KernelId, word, []),
            (ByKernel, [Val::List(list)]) => {
                let column = self.column(list, span)?;
                if self.graph.analysis.columns[column as usize].keys.is_none() {
                    return fail(
                        span,
                        "`by_kernel` needs a list over kernels, as in `[for k in reachers(f): ...]`",
                    );
                }
                let id = self.node(Head::KernelId, word, []);
                self.node(Head::ByKernel(column), word, [id.class])
            }
            _ => return Ok(None),
        })))
    }

    pub(super) fn type_of(&self, term: Term) -> TypeId {
        self.graph[term.class].data
    }

    pub(super) fn node(&mut self, head: Head, ty: TypeId, children: impl IntoIterator<Item = Id>) -> Term {
        let node = Node::new(head, ty, children.into_iter().map(|child| self.graph.find(child)));
        self.draft.written.insert(node.clone());
        Term::of(self.graph.add(node))
    }

    pub(super) fn next_serial(&mut self) -> u32 {
        self.state().serial += 1;
        self.state().serial
    }

    pub(super) fn wrong_type<T>(&self, term: Term, wanted: &str, span: Span) -> Evaluated<T> {
        fail(
            span,
            format!(
                "a value here has type {}, and must be {wanted}",
                self.graph.analysis.types.text(self.type_of(term))
            ),
        )
    }

    fn pointing_at(&self, variable: crate::input::VariableId, class: Id) -> Term {
        let variable = &self.graph.analysis.variables[variable];
        Term { class, pointee: Some(variable.ty), align: variable.align }
    }

    fn integer(&mut self, value: &Val, span: Span) -> Evaluated<Term> {
        let term = self.term(value, None, span)?;
        if self.graph.analysis.types.bits(self.type_of(term)).is_some() {
            Ok(term)
        } else {
            self.wrong_type(term, "an integer", span)
        }
    }

    /// In inserted code an effect happens where it is written; elsewhere, where its value is needed.
    fn effect(&mut self, effect: Effect, ty: TypeId, operands: &[Term]) -> Term {
        // Constant memory never changes, so equal loads from it are one.
        let is_constant = matches!(effect, Effect::Load { .. })
            && self.graph.analysis.types.space(self.type_of(operands[0])) == Some(space::CONSTANT);
        let serial = if is_constant { 0 } else { self.next_serial() };
        let term = self.node(
            Head::Effect(Box::new(effect), serial),
            ty,
            operands.iter().map(|operand| operand.class),
        );
        if let Some(code) = self.code.last_mut() {
            code.push(Step::Compute(term.class));
        }
        term
    }

    fn offset(&mut self, pointer: Term, index: &Val, stride: i64, span: Span) -> Evaluated<Term> {
        let ty = self.type_of(pointer);
        let (bytes, step) = if let Val::Int(index) = *index {
            let Some(bytes) = index.checked_mul(stride) else {
                return fail(span, "overflow: the offset does not fit 64 bits");
            };
            let width = self.graph.offset_type(ty);
            (self.term(&Val::Int(bytes), Some(width), span)?.class, bytes)
        } else {
            let index = self.integer(index, span)?;
            let width = self.graph.offset_type(ty);
            (self.graph.scaled(index.class, stride, width), stride)
        };
        let align = pointer.align.min(1 << step.trailing_zeros().min(32));
        Ok(Term { align, ..self.node(Head::Offset, ty, [pointer.class, bytes]) })
    }

    fn resize(&mut self, builtin: Builtin, value: &Val, ty: TypeId, span: Span) -> Evaluated<Term> {
        let term = self.integer(value, span)?;
        let types = &self.graph.analysis.types;
        let from = types.bits(self.type_of(term));
        match types.bits(ty).map(|to| Some(to).cmp(&from)) {
            Some(order) if order.is_eq() || order.is_lt() == (builtin == Trunc) => Ok(Term::of(
                self.graph.resized(term.class, ty, if builtin == Sext { Op::SExt } else { Op::ZExt }),
            )),
            _ => self.wrong_type(
                term,
                &format!("{} than {}", if builtin == Trunc { "wider" } else { "narrower" }, types.text(ty)),
                span,
            ),
        }
    }

    fn cast(&mut self, value: &Val, ty: TypeId, span: Span) -> Evaluated<Term> {
        let term = self.term(value, Some(ty), span)?;
        let types = &self.graph.analysis.types;
        let (from, to) = (&types[self.type_of(term)], &types[ty]);
        let is_bits = |kind: &Kind| matches!(kind, Kind::Int(_) | Kind::Float(_) | Kind::Vector { .. });
        let op = match (&from.kind, &to.kind) {
            _ if from == to => return Ok(term),
            (Kind::Pointer(_), Kind::Pointer(_)) => Op::AddrSpaceCast,
            (Kind::Pointer(_), Kind::Int(_)) => Op::PtrToInt,
            (Kind::Int(_), Kind::Pointer(_)) => Op::IntToPtr,
            (Kind::Int(_), Kind::Int(_)) => {
                return fail(span, "change an integer's width with `zext`, `sext` or `trunc`");
            }
            (a, b) if is_bits(a) && is_bits(b) && from.store_size == to.store_size => Op::BitCast,
            _ => return self.wrong_type(term, &format!("as large as {}", types.text(ty)), span),
        };
        let cast = self.node(Head::Pure(op), ty, [term.class]);
        Ok(if op == Op::AddrSpaceCast { Term { class: cast.class, ..term } } else { cast })
    }
}

/// Whether so many bits hold the value, as signed or as unsigned.
pub fn fits(value: i64, bits: u32) -> bool {
    bits >= 64 || (-(1 << (bits - 1))..1i128 << bits).contains(&i128::from(value))
}
