//! Checks rules and equalities, and makes one of those that are copies.

use super::declarations::{Declarations, Declared};
use super::narrowing::{self, Reach};
use super::scope::{Context, Scope, Stage};
use super::{Findings, duplicate, items};
use crate::builtins::Builtin;
use crate::checked::{
    Clause, ClauseKind, Equality, Expr, ExprKind, LocalId, Pattern, PatternKind, Rule, Stmt, StmtKind, Type,
};
use crate::index::Target;
use crate::limits;
use crate::problem::{Code, Problem};
use crate::source::Span;
use crate::stages::Ties;
use crate::syntax::{self, Body, ItemKind};
use std::collections::BTreeMap;

/// A rule that is checked but for its narrowings.
struct Draft<'a> {
    declared: Declared<'a, syntax::Rule>,
    span: Span,
    scope: Scope<'a>,
    parts: Option<(Vec<Clause>, Vec<Expr>, Vec<Stmt>)>,
}

/// Gives the rules, sorted by name.
pub fn check_rules(declarations: &Declarations, findings: &mut Findings) -> Vec<Rule> {
    let program = declarations.program;
    let mut by_name = BTreeMap::<&str, Vec<Declared<syntax::Rule>>>::new();
    for (module, item) in items(program) {
        if let ItemKind::Rule(syntax) = &*item.node {
            let name = syntax.name.as_ref().map_or(&program.modules[module].set, |name| &name.kind);
            by_name.entry(name).or_default().push(Declared { module, item, syntax });
        }
    }
    let reaches = narrowing::reaches(program, findings);
    let mut budget = limits::NARROWING_BYTES;
    let mut rules = Vec::new();
    for (name, copies) in by_name {
        let mut copies = copies.into_iter();
        let Some(first) = copies.next().filter(|_| !findings.is_full()) else { break };
        let mut reach = reaches[first.module].clone();
        let mut draft = Draft::new(declarations, name, first);
        for copy in copies.take_while(|_| !findings.is_full()).collect::<Vec<_>>() {
            let Reach { ways, narrowings } = reaches[copy.module].clone();
            reach.narrowings.extend(narrowings);
            ways.into_iter().for_each(|way| narrowing::add_way(&mut reach.ways, way));
            draft.absorb(Draft::new(declarations, name, copy), findings);
        }
        let narrowings = draft.narrow(&reach, &mut budget);
        rules.extend(draft.finish(narrowings, findings));
    }
    rules
}

impl<'a> Draft<'a> {
    fn new(declarations: &'a Declarations, name: &'a str, declared: Declared<'a, syntax::Rule>) -> Self {
        let rule = declared.syntax;
        let span = rule.name.as_ref().map_or(rule.clauses[0].span, |name| name.span);
        let mut scope = Scope::new(declarations, declared.module, "rule", name);
        let clauses = scope.clauses(&rule.clauses);
        let conditions = scope.conditions(&rule.conditions);
        let body = match &rule.body {
            Body::Block(block) => scope.block(block),
            Body::Expr(replacement) => {
                let parts = clauses.as_ref().zip(scope.expect(replacement, &Type::Value));
                parts.and_then(|(clauses, replacement)| scope.short_form(&clauses[0], replacement))
            }
        };
        let parts = clauses
            .zip(conditions)
            .zip(body)
            .map(|((clauses, conditions), body)| (clauses, conditions, body));
        if let Some((_, conditions, body)) = &parts {
            scope.lint(rule.must, span, conditions, body);
        }
        Draft { declared, span, scope, parts }
    }

    /// Takes in a rule of the same name, which must be a copy in another file.
    fn absorb(&mut self, other: Draft, findings: &mut Findings) {
        let (ours, theirs) = (self.declared.syntax, other.declared.syntax);
        let reads_alike = self.declared.module != other.declared.module
            && (ours.must, &ours.clauses, &ours.conditions, &ours.body)
                == (theirs.must, &theirs.clauses, &theirs.conditions, &theirs.body);
        let are_whole = self.parts.is_some() && other.parts.is_some();
        if !reads_alike || are_whole && self.scope.callees != other.scope.callees {
            let help = match (reads_alike, &theirs.name) {
                (true, _) => "they read alike, but call definitions that differ; rename one of the rules",
                (_, None) => "a bare rewrite is named after its file; write `rule NAME:` before it",
                _ => "rename one of them",
            };
            let message = format!("two rules are named `{}`", self.scope.name);
            let (first, second) =
                if self.span < other.span { (self.span, other.span) } else { (other.span, self.span) };
            findings.errors.push(duplicate(message, first, second).advise(help));
        }
        other.scope.finish(other.parts.is_some(), findings);
    }

    /// Checks each narrowing that reaches the rule, with the names of its match in scope.
    fn narrow(&mut self, reach: &Reach, budget: &mut usize) -> Option<Vec<Vec<Expr>>> {
        let program = self.scope.declarations.program;
        self.parts.as_ref()?;
        let mut checked = BTreeMap::new();
        for &narrowing in &reach.narrowings {
            let import = narrowing::import(program, narrowing);
            let bytes: u32 =
                import.conditions.iter().map(|condition| condition.span.end - condition.span.start).sum();
            let uses = 1 + reach.ways.iter().filter(|way| way.contains(&narrowing)).count();
            let Some(left) = budget.checked_sub(bytes as usize * uses) else {
                let message =
                    format!("narrowings add more than {} bytes to the rules", limits::NARROWING_BYTES);
                return self
                    .scope
                    .fail(Problem::new(Code::Limit, message).at(import.target.span, "with this one"));
            };
            *budget = left;
            self.scope.module = narrowing.0;
            checked.insert(narrowing, self.scope.conditions(&import.conditions));
        }
        let checked: BTreeMap<_, _> =
            checked.into_iter().map(|(key, list)| Some((key, list?))).collect::<Option<_>>()?;
        let mut ways: Vec<Vec<_>> = reach.ways.iter().map(|way| way.iter().collect()).collect();
        let place = |&&(module, index): &&narrowing::Narrowing| (&program.modules[module].origin, index);
        ways.iter_mut().for_each(|way| way.sort_by_key(place));
        ways.sort_by_key(|way| way.iter().map(place).collect::<Vec<_>>());
        let narrowed = ways.iter().filter(|way| !way.is_empty());
        let lists: Vec<Vec<Expr>> =
            narrowed.map(|way| way.iter().flat_map(|key| checked[key].clone()).collect()).collect();
        Some(lists)
    }

    fn finish(mut self, narrowings: Option<Vec<Vec<Expr>>>, findings: &mut Findings) -> Option<Rule> {
        let set = self.scope.declarations.program.modules[self.declared.module].set.clone();
        let (name, locals) = (self.scope.name.to_owned(), self.scope.locals.clone());
        if self.declared.syntax.name.is_some() {
            self.scope.mention(self.span, Target::Declaration(self.span));
        }
        self.scope.finish(narrowings.is_some(), findings);
        let (clauses, conditions, body) = self.parts?;
        let (doc, span, must) = (self.declared.item.doc_text(), self.span, self.declared.syntax.must);
        Some(Rule { name, set, doc, span, must, locals, clauses, conditions, narrowings: narrowings?, body })
    }
}

impl Scope<'_> {
    /// The statements that `CLAUSE => REPLACEMENT` stands for.
    fn short_form(&mut self, clause: &Clause, replacement: Expr) -> Option<Vec<Stmt>> {
        let span = clause.span;
        let mut local = |id: LocalId| {
            self.bindings[id].used = true;
            Expr { kind: ExprKind::Local(id), ty: self.locals[id].ty.clone(), span }
        };
        let (site, gain) = match &clause.kind {
            ClauseKind::Instruction {
                pattern: Pattern { kind: PatternKind::Operation { name, .. }, .. },
                ..
            } => (local((*name)?), Some(StmtKind::Gain(Expr::integer(1, span)))),
            // Some firing must replace these uses, so it needs no gain to be chosen.
            &ClauseKind::Use { variable, function } => {
                let kind = ExprKind::Builtin(Builtin::Uses, vec![local(variable), local(function)]);
                (Expr { kind, ty: Type::Site, span }, None)
            }
            _ => {
                let problem =
                    Problem::new(Code::Pattern, "this has no site that `=>` could replace").at(span, "here");
                return self.fail(problem.advise("match an instruction, or `v: lds used in f: function`"));
            }
        };
        self.traits.changes = true;
        let span = span.to(replacement.span);
        Some(
            [StmtKind::Replace(site, replacement)]
                .into_iter()
                .chain(gain)
                .map(|kind| Stmt { kind, span })
                .collect(),
        )
    }

    fn lint(&mut self, must: bool, span: Span, conditions: &[Expr], body: &[Stmt]) {
        self.warn_of_contradiction(conditions);
        // A `must rule` whose requirement fails refuses the module, which may be all that it is for.
        if !must {
            for stmt in body {
                if let StmtKind::Require(condition) = &stmt.kind {
                    self.warn_of_contradiction([condition]);
                }
            }
        }
        if !(self.traits.changes || self.traits.places || must && self.traits.requires) {
            let problem = Problem::new(Code::NoEffect, format!("{} changes nothing", self.owner()))
                .at(span, "this rule");
            self.report(problem.advise(
                "add a `replace`, `remove`, `set`, `layout`, `place`, `share`, `reserve` or inserted code",
            ));
        }
    }

    fn equality(&mut self, equality: &syntax::Equality, span: Span) -> Option<Equality> {
        let pattern = self.pattern(&equality.pattern, true);
        let conditions = self.conditions(&equality.conditions);
        let pure = Context { allows: Stage::Pure, ..self.context };
        let replacement = self.within(pure, |this| this.expect(&equality.replacement, &Type::Value));
        let mut pattern = pattern?;
        if let Some(id) = self.locals.iter().position(|local| local.ty == Type::Inst) {
            let problem = Problem::new(Code::Pattern, "an `equal` cannot name an instruction");
            return self.fail(
                problem.at(self.bindings[id].span, "here").advise("it is about values; drop the name"),
            );
        }
        if !matches!(pattern.kind, PatternKind::Operation { .. }) {
            let problem = Problem::new(Code::Pattern, "an `equal` starts with an operation");
            return self.fail(problem.at(pattern.span, "not an operation"));
        }
        self.spread_constraints(&mut pattern);
        let conditions = conditions?;
        self.warn_of_contradiction(&conditions);
        Some(Equality { span, locals: self.locals.clone(), pattern, conditions, replacement: replacement? })
    }
}

/// The error for a rule that no stage can run.
pub fn misplaced(rule: &Rule, Ties { places, lays_out, named, names_two, .. }: Ties) -> Option<Problem> {
    let (fault, help) = match named {
        _ if names_two => ("has more than one `stage`", "keep one, or make two rules"),
        _ if lays_out && (places || named == Some(crate::Stage::Place)) => {
            ("has a `layout`, which comes before placement", "place the variable in a rule of its own")
        }
        Some(stage) if places && stage != crate::Stage::Place => {
            ("needs addresses, which only the last stage has", "drop its `stage`")
        }
        _ => return None,
    };
    Some(
        Problem::new(Code::Misplaced, format!("rule `{}` {fault}", rule.name))
            .at(rule.span, "this rule")
            .advise(help),
    )
}

/// Gives the equalities, each once.
pub fn check_equalities(declarations: &Declarations, findings: &mut Findings) -> Vec<Equality> {
    let (mut seen, mut equalities) = (Vec::new(), Vec::new());
    for (module, item) in items(declarations.program) {
        let ItemKind::Equality(syntax) = &*item.node else { continue };
        if findings.is_full() {
            break;
        }
        let mut scope = Scope::new(declarations, module, "equality", "");
        let equality = scope.equality(syntax, item.node.span);
        let identity = (syntax, scope.callees.clone());
        scope.finish(equality.is_some(), findings);
        if !seen.contains(&identity) {
            seen.push(identity);
            equalities.extend(equality);
        }
    }
    equalities
}
