//! Compiles a rule's clauses to an egg searcher, and reads bindings out of its substitutions.

use super::ids::SiteId;
use super::node::{Head, Node};
use super::seed::pure_head;
use super::state::{Bindings, Graph, Site, State};
use super::val::{Term, Val, scalar_type};
use egg::{ENodeOrVar, Id, PatternAst, SearchMatches, Searcher, Subst, Var};
use itertools::Itertools;
use lds_dsl::builtins::OPERATIONS;
use lds_dsl::checked::{Clause, ClauseKind, Constraint, Local, LocalId, Pattern, PatternKind, Scalar, Type};
use lds_model::TypeId;
use lds_model::ir::Value;
use smallvec::SmallVec;

/// Variables that are no locals are numbered from here, so that equal clauses compile alike in any rule.
const FIRST_FRESH: u32 = 1 << 31;

/// Egg patterns, joined on the variables that they share.
#[derive(Clone, PartialEq)]
pub struct Join(Vec<egg::Pattern<Node>>);

/// How a substitution becomes the values of a rule's locals. Local `n` is egg's variable `n`.
#[derive(Clone, Default, PartialEq)]
pub struct Binder {
    locals: Vec<(LocalId, Type)>,
    types: Vec<(LocalId, Scalar)>,
    integers: Vec<(Var, i64)>,
    uses: Vec<Var>,
}

struct Compiler<'r> {
    locals: &'r [Local],
    fresh: u32,
    ast: PatternAst<Node>,
    binder: Binder,
}

/// Compiles the clauses of a `match`.
pub fn compile_clauses(clauses: &[Clause], locals: &[Local]) -> (Join, Binder) {
    let mut compiler = Compiler::new(locals);
    let patterns = clauses.iter().filter_map(|clause| compiler.clause(clause)).collect();
    (Join(patterns), compiler.binder)
}

/// Compiles the left side of an `equal`.
pub fn compile_pattern(pattern: &Pattern, locals: &[Local]) -> (Join, Binder) {
    let mut compiler = Compiler::new(locals);
    compiler.pattern(pattern, None);
    (Join(vec![egg::Pattern::new(compiler.ast)]), compiler.binder)
}

impl<'r> Compiler<'r> {
    fn new(locals: &'r [Local]) -> Self {
        Self { locals, fresh: FIRST_FRESH, ast: PatternAst::default(), binder: Binder::default() }
    }

    /// `None` for a list, which is evaluated for each match of the patterns.
    fn clause(&mut self, clause: &Clause) -> Option<egg::Pattern<Node>> {
        match clause.kind {
            ClauseKind::Item { .. } => return None,
            ClauseKind::Variable(variable) => self.fact(Head::IsVariable, None, &[variable]),
            ClauseKind::Function(function) => self.fact(Head::IsFunction, None, &[function]),
            ClauseKind::Reached { variable, kernel } => self.fact(Head::ReachedBy, None, &[variable, kernel]),
            ClauseKind::Use { variable, function } => {
                let (var, site) = self.fresh();
                self.binder.uses.push(var);
                self.fact(Head::UsedIn, Some(site), &[variable, function])
            }
            ClauseKind::Instruction { ref pattern, function } => self.pattern(pattern, function),
        };
        Some(egg::Pattern::new(std::mem::take(&mut self.ast)))
    }

    fn fact(&mut self, head: Head, site: Option<Id>, locals: &[LocalId]) -> Id {
        let children = site.into_iter().chain(locals.iter().map(|&local| self.local(local))).collect();
        self.node(head, children)
    }

    fn pattern(&mut self, pattern: &Pattern, function: Option<LocalId>) -> Id {
        match &pattern.kind {
            PatternKind::Any => self.fresh().1,
            &PatternKind::Int(value) => {
                let (var, id) = self.fresh();
                self.binder.integers.push((var, value));
                id
            }
            &PatternKind::Bind(local, _) if self.locals[local].ty == Type::Inst => {
                let handles = vec![self.local(local), self.fresh().1];
                self.node(Head::AnyOperands(None), handles)
            }
            PatternKind::Bind(local, constraint) => {
                if let Some(Constraint::Type(scalar)) = constraint {
                    self.binder.types.push((*local, *scalar));
                }
                self.local(*local)
            }
            PatternKind::Operation { name, op, operands } => {
                let op =
                    OPERATIONS.iter().map(|&(known, ..)| known).find(|&known| Some(known) == op.as_deref());
                // Without a name it need not be an instruction, so it matches modulo the equalities.
                let pure = op.and_then(pure_head).filter(|_| name.is_none() && operands.is_some());
                let mut children = Vec::new();
                if pure.is_none() {
                    children.extend([*name, function].map(|local| self.local_or_fresh(local)));
                }
                children.extend(operands.iter().flatten().map(|operand| self.pattern(operand, None)));
                let instruction = op.filter(|_| operands.is_some()).map_or(Head::AnyOperands(op), Head::Inst);
                self.node(pure.unwrap_or(instruction), children)
            }
        }
    }

    fn node(&mut self, head: Head, children: Vec<Id>) -> Id {
        self.ast.add(ENodeOrVar::ENode(Node::new(head, TypeId(0), children)))
    }

    fn local(&mut self, local: LocalId) -> Id {
        if self.binder.locals.iter().all(|&(bound, _)| bound != local) {
            self.binder.locals.push((local, self.locals[local].ty.clone()));
        }
        self.ast.add(ENodeOrVar::Var(var(local)))
    }

    fn local_or_fresh(&mut self, local: Option<LocalId>) -> Id {
        match local {
            Some(local) => self.local(local),
            None => self.fresh().1,
        }
    }

    fn fresh(&mut self) -> (Var, Id) {
        self.fresh += 1;
        let var = Var::from_u32(self.fresh);
        (var, self.ast.add(ENodeOrVar::Var(var)))
    }
}

fn var(local: LocalId) -> Var {
    Var::from_u32(local as u32)
}

impl Binder {
    /// The names that it binds.
    pub fn locals(&self) -> impl Iterator<Item = LocalId> {
        self.locals.iter().map(|&(local, _)| local)
    }

    /// The bindings and the matched uses, unless a constraint fails.
    pub fn bind(&self, graph: &mut Graph, subst: &Subst) -> Option<(Bindings, SmallVec<[SiteId; 1]>)> {
        for &(local, scalar) in &self.types {
            (scalar_type(&mut graph.analysis.types, scalar) == graph[subst[var(local)]].data).then_some(())?;
        }
        for &(var, wanted) in &self.integers {
            is_integer(graph, subst[var], wanted).then_some(())?;
        }
        // Sized exactly, as the trace keeps every match.
        let mut bindings = Vec::with_capacity(self.locals.len());
        for (local, ty) in &self.locals {
            bindings.push((*local, value_of(graph, subst[var(*local)], ty)?));
        }
        let uses = self.uses.iter().map(|&var| site_of(graph, subst[var]));
        Some((bindings, uses.collect::<Option<_>>()?))
    }
}

/// The constant in a class, sign-extended.
pub fn integer_of(graph: &Graph, class: Id) -> Option<i64> {
    graph[class].iter().find_map(|node| if let Head::Int(value) = node.head { Some(value) } else { None })
}

/// Whether a class holds this constant, read as signed or as unsigned.
pub fn is_integer(graph: &Graph, class: Id, wanted: i64) -> bool {
    let bits = graph.analysis.types.bits(graph[class].data).unwrap_or(64);
    integer_of(graph, class)
        .is_some_and(|value| value == wanted || bits < 63 && value & ((1 << bits) - 1) == wanted)
}

pub fn site_of(graph: &Graph, class: Id) -> Option<SiteId> {
    graph[class].iter().find_map(|node| if let Head::Site(site) = node.head { Some(site) } else { None })
}

/// What a local of type `ty` is when it is bound to `class`.
pub fn value_of(graph: &Graph, class: Id, ty: &Type) -> Option<Val> {
    let state = &graph.analysis;
    if *ty == Type::Value {
        return Some(Val::Term(Term::of(graph.find(class))));
    }
    graph[class].iter().find_map(|node| match (ty, &node.head) {
        (Type::Int, &Head::Int(value)) => Some(Val::Int(value)),
        (Type::Lds, &Head::Variable(variable)) => Some(Val::Variable(variable)),
        (Type::Function, &Head::Input(Value::Function(function))) => Some(Val::Function(function)),
        (Type::Kernel, &Head::Input(Value::Function(function))) => {
            state.input.kernel_id(function).map(|_| Val::Function(function))
        }
        (Type::Inst, &Head::Site(site)) => match *state.site(site) {
            Site::Inst(inst) => Some(Val::Inst(inst)),
            _ => None,
        },
        _ => None,
    })
}

impl Join {
    /// Extends each match of the first pattern by the matches of the others that agree with it.
    fn join<'s>(
        &'s self,
        graph: &Graph,
        mut found: Vec<SearchMatches<'s, Node>>,
        limit: usize,
    ) -> Vec<SearchMatches<'s, Node>> {
        let mut bound = self.0[0].vars();
        for pattern in &self.0[1..] {
            let (shared, own): (Vec<Var>, Vec<Var>) =
                pattern.vars().into_iter().partition(|var| bound.contains(var));
            let key = |subst: &Subst| {
                shared.iter().map(|&var| graph.find(subst[var])).collect::<SmallVec<[Id; 4]>>()
            };
            let substs = pattern.search(graph).into_iter().flat_map(|matches| matches.substs);
            let partners = substs.into_group_map_by(key);
            let mut room = limit;
            for matches in &mut found {
                let pairs = matches.substs.iter().flat_map(|left| {
                    partners.get(&key(left)).into_iter().flatten().map(move |right| (left, right))
                });
                let joined = pairs.take(room).map(|(left, right)| {
                    let mut both = left.clone();
                    own.iter().for_each(|&var| _ = both.insert(var, right[var]));
                    both
                });
                matches.substs = joined.collect();
                room -= matches.substs.len();
            }
            bound.extend(own);
        }
        found
    }
}

impl<'a> Searcher<Node, State<'a>> for Join {
    fn search_eclass_with_limit(
        &self,
        graph: &Graph<'a>,
        class: Id,
        limit: usize,
    ) -> Option<SearchMatches<'_, Node>> {
        let first = self.0[0].search_eclass_with_limit(graph, class, limit)?;
        self.join(graph, vec![first], limit).pop()
    }

    fn search_with_limit(&self, graph: &Graph<'a>, limit: usize) -> Vec<SearchMatches<'_, Node>> {
        self.join(graph, self.0[0].search_with_limit(graph, limit), limit)
    }

    fn vars(&self) -> Vec<Var> {
        self.0.iter().flat_map(egg::Pattern::vars).unique().collect()
    }
}
