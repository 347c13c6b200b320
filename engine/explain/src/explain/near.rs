//! Finds where an instruction differs from a pattern that it does not match.

use crate::words::{Words, one, one_line};
use egg::Id;
use lds_dsl::checked::{Clause, ClauseKind, Constraint, LocalId, Pattern, PatternKind, Rule, Scalar, Type};
use lds_dsl::source::Span;
use lds_model::InstId;
use lds_model::ir::{Role, Value};
use lds_model::types::TypeKind;
use lds_rewrite::eval::Val;
use lds_rewrite::graph::seed::pure_head;
use lds_rewrite::graph::{Graph, Head, Node, search};
use lds_rewrite::input::op_name;
use std::cell::Cell;

/// The most nodes to look at for one candidate, and the most instructions to try for another clause.
const MAX_STEPS: u32 = 2000;
const MAX_PARTNERS: usize = 32;

/// How an instruction misses a rule.
pub(super) struct Miss {
    /// The parts of the pattern that fit.
    pub matched: u32,
    /// The first that does not.
    pub span: Span,
    pub message: String,
    /// The instruction at which they part, if it is not the candidate.
    pub at: Option<InstId>,
}

/// A clause that ranges over instructions.
#[derive(Clone, Copy)]
pub(super) struct Root<'r> {
    pub pattern: &'r Pattern,
    op: Option<&'r str>,
    function: Option<LocalId>,
    span: Span,
}

impl<'r> Root<'r> {
    pub fn of(clause: &'r Clause) -> Option<Self> {
        let ClauseKind::Instruction { pattern, function } = &clause.kind else { return None };
        let PatternKind::Operation { op, .. } = &pattern.kind else { return None };
        Some(Self { pattern, op: op.as_deref(), function: *function, span: clause.span })
    }

    pub fn takes(&self, op: &str) -> bool {
        self.op.is_none_or(|wanted| wanted == op)
    }
}

/// One reading of an instruction as a pattern.
#[derive(Clone)]
struct Fit<'r> {
    /// By local, the class that it is bound to.
    bound: Vec<Option<Id>>,
    matched: u32,
    first: Option<Difference<'r>>,
}

#[derive(Clone, Copy)]
struct Difference<'r> {
    pattern: &'r Pattern,
    operand: Operand<'r>,
    found: Id,
    /// What a name in the pattern stands for already.
    earlier: Option<Id>,
}

/// A place among an operation's operands.
#[derive(Clone, Copy, Default)]
struct Operand<'r> {
    op: &'r str,
    index: usize,
    inst: Option<InstId>,
}

impl Fit<'_> {
    fn rank(&self) -> (bool, u32) {
        (self.first.is_none(), self.matched)
    }
}

/// Compares instructions with the patterns of one rule, modulo the equalities in the graph.
pub(super) struct Walker<'w, 'a> {
    graph: &'w Graph<'a>,
    rule: &'w Rule,
    words: &'w Words<'w>,
    steps: Cell<u32>,
}

impl<'w, 'a> Walker<'w, 'a> {
    pub fn new(graph: &'w Graph<'a>, rule: &'w Rule, words: &'w Words<'w>) -> Self {
        Self { graph, rule, words, steps: Cell::new(0) }
    }

    /// Why `inst`, which has the operation of `root`, is in no match.
    pub fn miss(&self, root: Root<'w>, inst: InstId) -> Miss {
        self.steps.set(0);
        let (module, function) = (self.words.module, self.words.module.function_of(inst));
        let wants_kernel = root.function.is_some_and(|local| self.rule.locals[local].ty == Type::Kernel);
        let start = Fit { bound: vec![None; self.rule.locals.len()], matched: 0, first: None };
        let is_kernel = self.graph.analysis.input.kernel_id(function).is_some();
        let Some(fit) = self.instruction(root, inst, start).filter(|_| is_kernel || !wants_kernel) else {
            let message = match module.functions[function].role {
                Role::Kernel => "the kernel's processor is unknown; name it with --mcpu".into(),
                _ => format!("{} is no kernel", self.words.function(function)),
            };
            return Miss { matched: 0, span: root.span, message, at: None };
        };
        match fit.first {
            Some(difference) => self.describe(difference, fit.matched, inst),
            None => self.partners(root, inst, fit),
        }
    }

    /// The instruction fits its own clause, so another clause finds nothing that agrees with it.
    fn partners(&self, own: Root<'w>, inst: InstId, mut fit: Fit<'w>) -> Miss {
        let module = self.words.module;
        let others = || self.rule.clauses.iter().filter(|clause| clause.span != own.span);
        let alone = |span: Span, matched| {
            let clause = one_line(self.graph.analysis.rules.sources.text(span));
            Miss {
                matched,
                span,
                message: format!("it fits, but nothing goes with it as `{clause}`"),
                at: None,
            }
        };
        for root in others().filter_map(Root::of) {
            let body = &module.functions[module.function_of(inst)].insts;
            let near =
                (inst.0 + 1..body.end).chain((body.start..inst.0).rev()).map(InstId).take(MAX_STEPS as usize);
            let partners = near.filter(|&other| root.takes(op_name(module, other))).take(MAX_PARTNERS);
            let fits = partners.filter_map(|other| self.instruction(root, other, fit.clone()));
            match fits.min_by_key(|fit| std::cmp::Reverse(fit.rank())) {
                Some(Fit { first: Some(difference), matched, .. }) => {
                    let miss = self.describe(difference, matched, inst);
                    let message =
                        format!("{}; in the nearest, {}", alone(root.span, 0).message, miss.message);
                    return Miss { message, ..miss };
                }
                Some(both) => fit = both,
                None => return alone(root.span, fit.matched),
            }
        }
        let lacking = others().find(|clause| Root::of(clause).is_none()).or_else(|| others().next());
        alone(lacking.map_or(own.span, |clause| clause.span), fit.matched)
    }

    /// `None` if the graph left the instruction out.
    fn instruction(&self, root: Root<'w>, inst: InstId, fit: Fit<'w>) -> Option<Fit<'w>> {
        let ty = self.words.module.insts[inst].ty;
        let class = self.graph.lookup(Node::new(Head::Input(Value::Inst(inst)), ty, []))?;
        let is_itself = |node: &&Node| self.inst_of(node) == Some(inst);
        self.graph[class].iter().find(is_itself)?;
        let operand = Operand { inst: Some(inst), ..Operand::default() };
        Some(self.operation(root.pattern, class, operand, fit, Some(inst)))
    }

    fn pattern(&self, pattern: &'w Pattern, class: Id, operand: Operand<'w>, mut fit: Fit<'w>) -> Fit<'w> {
        let (graph, class) = (self.graph, self.graph.find(class));
        let mut earlier = None;
        let fits = match &pattern.kind {
            PatternKind::Any => true,
            &PatternKind::Int(value) => search::is_integer(graph, class, value),
            PatternKind::Operation { .. } => return self.operation(pattern, class, operand, fit, None),
            PatternKind::Bind(local, constraint) => {
                earlier = fit.bound[*local];
                let is_same = *fit.bound[*local].get_or_insert(class) == class;
                let ty = &self.rule.locals[*local].ty;
                let is_kind = match ty {
                    Type::Inst => graph[class].iter().any(|node| self.inst_of(node).is_some()),
                    _ => search::value_of(graph, class, ty).is_some(),
                };
                let is_typed = |scalar| is_scalar(&graph.analysis.types[graph[class].data].kind, scalar);
                earlier = earlier.filter(|_| !is_same);
                is_same
                    && is_kind
                    && !matches!(constraint, &Some(Constraint::Type(scalar)) if !is_typed(scalar))
            }
        };
        fit.matched += u32::from(fits);
        fit.first = fit.first.or((!fits).then_some(Difference { pattern, operand, found: class, earlier }));
        fit
    }

    /// The best reading of a class as an operation; with `only`, as that instruction.
    fn operation(
        &self,
        pattern: &'w Pattern,
        class: Id,
        operand: Operand<'w>,
        mut fit: Fit<'w>,
        only: Option<InstId>,
    ) -> Fit<'w> {
        let PatternKind::Operation { name, op, operands } = &pattern.kind else { return fit };
        let (op, parts) = (op.as_deref(), operands.as_deref().unwrap_or_default());
        let pure = op.and_then(pure_head).filter(|_| name.is_none() && operands.is_some());
        let earlier =
            name.and_then(|local| fit.bound[local]).filter(|&bound| bound != self.graph.find(class));
        let reading = |node: &Node| {
            let inst = self.inst_of(node);
            let children = match (&node.head, operands) {
                (head, _) if pure.is_some() => (Some(head) == pure.as_ref()).then_some(&node.children[..])?,
                (&Head::Inst(found), Some(_)) if Some(found) == op => &node.children[2..],
                (&Head::AnyOperands(found), None) if found == op => &[],
                _ => return None,
            };
            let steps = self.steps.replace(self.steps.get() + 1);
            (children.len() == parts.len() && only.is_none_or(|only| Some(only) == inst)).then_some(())?;
            (steps < MAX_STEPS && earlier.is_none()).then_some(())?;
            let mut fit = Fit { matched: fit.matched + 1, ..fit.clone() };
            name.inspect(|&local| fit.bound[local] = Some(self.graph.find(class)));
            Some(parts.iter().zip(children).enumerate().fold(fit, |fit, (index, (part, &child))| {
                let operand = Operand { op: op.unwrap_or(""), index, inst: inst.or(operand.inst) };
                self.pattern(part, child, operand, fit)
            }))
        };
        // The last of equal readings has seen through the most casts.
        let best = self.graph[class].iter().filter_map(reading).max_by_key(Fit::rank);
        best.unwrap_or_else(|| {
            fit.first.get_or_insert(Difference { pattern, operand, found: class, earlier });
            fit
        })
    }

    fn inst_of(&self, node: &Node) -> Option<InstId> {
        let site = matches!(node.head, Head::Inst(_) | Head::AnyOperands(_)).then(|| node.children[0])?;
        match search::value_of(self.graph, site, &Type::Inst)? {
            Val::Inst(inst) => Some(inst),
            _ => None,
        }
    }

    fn describe(&self, difference: Difference, matched: u32, candidate: InstId) -> Miss {
        let Difference { pattern, operand, found, earlier } = difference;
        let (state, name) = (&self.graph.analysis, self.class(found));
        let text = one_line(state.rules.sources.text(pattern.span));
        let maker = self.graph[found].iter().find_map(|node| self.inst_of(node));
        let made =
            maker.map(|inst| format!(" ({})", one(op_name(self.words.module, inst)))).unwrap_or_default();
        let contrast = match (&pattern.kind, earlier) {
            (_, Some(earlier)) => format!("{name}, not {}", self.class(earlier)),
            (PatternKind::Operation { op: Some(op), .. }, _)
                if maker.is_some_and(|inst| op_name(self.words.module, inst) == op) =>
            {
                format!("{} with another number of operands", one(op))
            }
            (PatternKind::Operation { op: Some(op), .. }, _) => format!("{name}{made}, not {}", one(op)),
            (PatternKind::Int(value), _) => format!("{name}{made}, not {value}"),
            (PatternKind::Bind(_, Some(Constraint::Type(_))), _) => {
                format!("{name} of type {}, not `{text}`", state.types.text(self.graph[found].data))
            }
            (&PatternKind::Bind(local, _), _) => {
                format!("{name}{made}, not {}", noun(&self.rule.locals[local].ty))
            }
            _ => format!("{name}, not an instruction"),
        };
        let at = operand.inst.filter(|&inst| inst != candidate);
        Miss { matched, span: pattern.span, message: format!("{} {contrast}", role(operand)), at }
    }

    /// A class by the plainest value in it.
    fn class(&self, class: Id) -> String {
        let spelling = |node: &Node| match node.head {
            Head::Int(value) => Some((0, value.to_string())),
            Head::Variable(variable) => {
                Some((0, self.words.symbol(&self.graph.analysis.variables[variable].name)))
            }
            Head::Input(value @ (Value::Inst(_) | Value::Constant(_))) => Some((2, self.words.value(value))),
            Head::Input(value) => Some((1, self.words.value(value))),
            _ => None,
        };
        let plainest = self.graph[class].iter().filter_map(spelling).min_by_key(|&(rank, _)| rank);
        plainest.map_or_else(|| "a computed value".into(), |(_, name)| name)
    }
}

fn is_scalar(kind: &TypeKind, scalar: Scalar) -> bool {
    *kind
        == match scalar {
            Scalar::Void => TypeKind::Void,
            Scalar::Int(bits) => TypeKind::Int(bits),
            Scalar::Float(bits) => TypeKind::Float(bits),
            Scalar::Pointer(space) => TypeKind::Pointer(space),
        }
}

fn noun(ty: &Type) -> &'static str {
    match ty {
        Type::Int => "a constant",
        Type::Lds => "an LDS variable",
        Type::Function => "a function",
        Type::Kernel => "a kernel",
        _ => "an instruction",
    }
}

/// The start of a sentence about an operand.
fn role(Operand { op, index, .. }: Operand) -> String {
    match (op, index) {
        ("", _) => "it is".into(),
        ("store", 0) => "the store writes".into(),
        ("store", 1) | ("memcpy" | "memmove" | "memset" | "call" | "atomicrmw" | "cmpxchg", 0) => {
            format!("the {op} goes to")
        }
        ("load", 0) | ("memcpy" | "memmove", 1) => format!("the {op} reads from"),
        ("memcpy" | "memmove" | "memset", 2) => format!("the size of the {op} is"),
        _ => format!("operand {index} of the {op} is"),
    }
}
