//! The primitives that make and place variables and tables.

use super::{Eval, Evaluated, List, Val, fail};
use crate::graph::{Column, ColumnId, Kernels};
use crate::input::{Origin, Variable, VariableId, op_name};
use crate::names;
use itertools::Itertools;
use lds_dsl::checked::{Expr, Position};
use lds_dsl::source::Span;
use lds_model::FunctionId;
use lds_solver::{KernelId, Late, Placement};
use std::sync::Arc;

/// LLVM's greatest alignment.
const MAX_ALIGN: u64 = 1 << 32;

impl Eval<'_, '_> {
    pub(super) fn new_variable(&mut self, name: &str, ty: &Expr, align: Option<&Expr>) -> Evaluated {
        let span = ty.span;
        let ty = match self.expr(ty)? {
            Val::Type(ty) => ty,
            other => return self.unexpected(&other, "a type", ty.span),
        };
        let align = match align {
            Some(align) => self.expr(align).and_then(|value| self.alignment(&value, align.span))?,
            None => self.graph.analysis.types[ty].align,
        };
        let (state, name) = (&self.graph.analysis, self.name_for(name));
        let origin = Origin::Firing(state.firings.len() as u32);
        let variable = Variable { name, ty, size: state.types[ty].size, align, origin, is_growth: false };
        self.spend(1000, span)?;
        Ok(Val::Variable(self.state().add_variable(variable)))
    }

    /// `SOURCE.RULE::NAME`, so that a rule's many variables differ and each still has the source name of its `let`.
    fn name_for(&self, name: &str) -> String {
        let (state, module) = (&self.graph.analysis, self.input.module);
        let bound = |is_wanted: fn(&Val) -> bool| self.locals.iter().find(|it| is_wanted(it))?.symbol(state);
        let site = self.matched.first().map(|&inst| {
            let function = &module.functions[module.function_of(inst)];
            format!(
                "{}.{}{}",
                names::short(&function.name),
                op_name(module, inst),
                inst.0 - function.insts.start
            )
        });
        let source = (bound(|it| matches!(it, Val::Variable(_))).map(names::short).or(site))
            .or_else(|| bound(|it| matches!(it, Val::Function(_))).map(names::short));
        let rule = Some(state.rules.rules[self.draft.firing.rule].name.clone()).filter(|rule| rule != name);
        format!("{}::{name}", source.into_iter().chain(rule).join("."))
    }

    pub(super) fn alignment(&self, value: &Val, span: Span) -> Evaluated<u64> {
        match *value {
            Val::Int(align @ 1..) if (align as u64).is_power_of_two() && align as u64 <= MAX_ALIGN => {
                Ok(align as u64)
            }
            _ => self.unexpected(value, "a power of two, up to 2^32", span),
        }
    }

    /// Places a variable, and gives its address.
    pub(super) fn place(
        &mut self,
        variable: &Expr,
        position: &Position,
        kernels: &Expr,
        span: Span,
    ) -> Evaluated {
        let id = self.variable(variable)?;
        let position = match (position, self.graph.analysis.variables[id].is_dynamic()) {
            (Position::End, true) => lds_solver::Position::End,
            (Position::Anywhere, false) => lds_solver::Position::Anywhere,
            (Position::At(address), false) => lds_solver::Position::At(self.count(address)?),
            (_, true) => return fail(span, "a dynamic variable can only be placed `at end`"),
            (_, false) => return fail(span, "only a dynamic variable can be placed `at end`"),
        };
        let kernels = self.kernel_set(kernels)?;
        let Some(&first) = kernels.first() else { return Ok(Val::Int(0)) };
        self.draft.firing.demands.placements.push(Placement { variable: id.0, kernels, position });
        self.draft.firing.place_spans.push(span);
        Ok(Val::LateInt(self.state().late_id(Late::Address(id.0, first))))
    }

    pub(super) fn variable(&mut self, expr: &Expr) -> Evaluated<VariableId> {
        match self.expr(expr)? {
            Val::Variable(variable) => Ok(variable),
            other => self.unexpected(&other, "an LDS variable", expr.span),
        }
    }

    /// The solver's ids for a kernel or a list of kernels.
    pub(super) fn kernel_set(&mut self, expr: &Expr) -> Evaluated<Arc<[KernelId]>> {
        let value = self.expr(expr)?;
        let kernels: Kernels = match &value {
            &Val::Function(kernel) => {
                return Ok(self.input.kernels[self.kernel_id(kernel, expr.span)? as usize].alone.clone());
            }
            Val::List(List::Kernels(kernels)) => kernels.clone(),
            Val::List(list) => list
                .iter()
                .filter_map(|item| if let Val::Function(kernel) = item { Some(kernel) } else { None })
                .sorted()
                .dedup()
                .collect(),
            other => return self.unexpected(other, "a kernel or a list of kernels", expr.span),
        };
        if let Some(known) = self.graph.analysis.caches.kernel_sets.get(&kernels) {
            return Ok(known.clone());
        }
        let ids: Arc<[KernelId]> =
            kernels.iter().map(|&kernel| self.kernel_id(kernel, expr.span)).try_collect()?;
        self.state().caches.kernel_sets.insert(kernels, ids.clone());
        Ok(ids)
    }

    pub(super) fn kernel_id(&self, kernel: FunctionId, span: Span) -> Evaluated<KernelId> {
        let unknown = || {
            fail(
                span,
                format!(
                    "the processor of kernel `{}` is unknown; name it with --mcpu",
                    self.input.function_name(kernel)
                ),
            )
        };
        self.input.kernel_id(kernel).map_or_else(unknown, Ok)
    }

    /// The integers of a table or of a choice by kernel. Equal lists are one column.
    pub(super) fn column(&mut self, list: &List, span: Span) -> Evaluated<ColumnId> {
        let mut column = Column { keys: None, values: self.late_items(list, span)? };
        if let List::Items { keys: Some(keys), .. } = list {
            column.keys = Some(keys.clone());
            if !keys.is_sorted_by(|a, b| a < b) {
                let entries = keys.iter().copied().zip(column.values).sorted().dedup_by(|a, b| a.0 == b.0);
                let (keys, values): (Vec<_>, _) = entries.unzip();
                column = Column { keys: Some(keys.into()), values };
            }
        }
        Ok(self.state().columns.insert_full(column).0 as ColumnId)
    }
}
