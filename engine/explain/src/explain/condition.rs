//! Finds what makes a condition false, by evaluating its parts again.

use super::decision::{Mark, Reading};
use super::story::{self, Story};
use crate::words::{NAMED, Words, one_line, some_of};
use itertools::Itertools;
use lds_dsl::builtins::Builtin;
use lds_dsl::checked::{BinaryOp, Expr, ExprKind, Generator, Literal, RuleSet};
use lds_dsl::source::Span;
use lds_facts::Object;
use lds_model::InstId;
use lds_rewrite::eval::{Eval, Evaluated, Val};
use lds_rewrite::graph::State;
use lds_rewrite::maps::KEEP_ADDRESS;

/// A cause stops growing at this many phrases.
const MAX_PHRASES: usize = 6;

/// Why a condition has the value that it has.
#[derive(Default)]
pub(super) struct Cause {
    pub phrases: Vec<String>,
    pub values: Vec<Reading>,
    pub witnesses: Vec<Mark>,
    /// The innermost parts that decided, with their values.
    pub leaves: Vec<(Span, bool)>,
    /// Parameters, each with the nearest value that turns one of those parts round.
    pub settings: Vec<(usize, Literal)>,
    /// Of the first clash or hazard that it met.
    pub story: Option<Story>,
    pub remedy: Option<String>,
}

/// Why `condition` is false for the match that `eval` is bound to, whose instruction is `site`.
pub(super) fn why_false(eval: &mut Eval, condition: &Expr, site: Option<InstId>, words: &Words) -> Cause {
    let rules = eval.graph.analysis.rules;
    let mut tracer = Tracer {
        rules,
        words,
        whole: condition.span,
        site,
        arguments: vec![],
        lead: "",
        cause: Cause::default(),
    };
    // The match evaluated this once already; if a part now runs out of steps, what was found stands.
    let _ = tracer.trace(eval, condition, false);
    tracer.cause
}

struct Tracer<'t> {
    rules: &'t RuleSet,
    words: &'t Words<'t>,
    whole: Span,
    site: Option<InstId>,
    /// Inside a definition, its arguments in the rule's own words.
    arguments: Vec<String>,
    /// What ties the next phrase to the last.
    lead: &'static str,
    cause: Cause,
}

impl Tracer<'_> {
    fn trace(&mut self, eval: &mut Eval, expr: &Expr, actual: bool) -> Evaluated<()> {
        if self.cause.phrases.len() >= MAX_PHRASES {
            return Ok(());
        }
        match &expr.kind {
            ExprKind::Not(operand) => self.trace(eval, operand, !actual),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                if actual == (*op == BinaryOp::And) {
                    self.trace(eval, left, actual)?;
                    return self.trace(eval, right, actual);
                }
                let decider = if eval.holds(left)? == actual { left } else { right };
                self.trace(eval, decider, actual)
            }
            ExprKind::If(condition, then, otherwise) => {
                let taken = eval.holds(condition)?;
                self.trace(eval, condition, taken)?;
                self.trace(eval, if taken { then } else { otherwise }, actual)
            }
            ExprKind::Call(definition, arguments) => self.call(eval, *definition, arguments, actual),
            ExprKind::Any(generator, test) | ExprKind::All(generator, test) => {
                let has_witness = actual == matches!(expr.kind, ExprKind::Any(..));
                self.quantifier(eval, generator, test, actual, has_witness)
            }
            ExprKind::Binary(op, left, right) => self.comparison(eval, expr, *op, [left, right], actual),
            _ => self.fact(eval, expr, actual),
        }
    }

    fn call(&mut self, eval: &mut Eval, index: usize, arguments: &[Expr], actual: bool) -> Evaluated<()> {
        let definition = &self.rules.definitions[index];
        let Some(result) = &definition.result else { return Ok(()) };
        let (values, texts) =
            (eval.exprs(arguments)?, arguments.iter().map(|expr| self.text(expr)).collect());
        let outer = std::mem::replace(&mut self.arguments, texts);
        let traced = eval.within(index, values, |eval| self.trace(eval, result, actual));
        self.arguments = outer;
        traced
    }

    /// Names the item that decided, or where all agree, takes the first as an example.
    fn quantifier(
        &mut self,
        eval: &mut Eval,
        generator: &Generator,
        test: &Expr,
        actual: bool,
        has_witness: bool,
    ) -> Evaluated<()> {
        let (list, text) = (eval.list(&generator.list)?, self.text(&generator.list));
        for item in list.iter().sorted_by_key(|item| story::rank(&eval.graph.analysis.input, item)) {
            if eval.admits(generator, item.clone())? && eval.holds(test)? == actual {
                let name = self.describe(&item, &eval.graph.analysis);
                self.say(match (has_witness, actual) {
                    (true, _) => format!("{text} holds {name}"),
                    (false, true) => format!("all of {text} are like {name}"),
                    (false, false) => format!("none of {text} does better than {name}"),
                });
                self.witness(&item, &eval.graph.analysis, format!("one of {text}"));
                self.lead = "for which ";
                return self.trace(eval, test, actual);
            }
        }
        self.say(match &generator.filter {
            Some(filter) if !list.is_empty() => format!("none of {text} meets `{}`", self.text(filter)),
            _ => format!("{text} is empty"),
        });
        Ok(())
    }

    fn comparison(
        &mut self,
        eval: &mut Eval,
        expr: &Expr,
        op: BinaryOp,
        sides: [&Expr; 2],
        actual: bool,
    ) -> Evaluated<()> {
        self.cause.leaves.push((expr.span, actual));
        if expr.span != self.whole {
            self.say(format!("`{}` is {actual}", self.text(expr)));
        }
        for side in sides.into_iter().filter(|side| !matches!(side.kind, ExprKind::Literal(_))) {
            let value = eval.expr(side)?;
            let mut shown = self.describe(&value, &eval.graph.analysis);
            if let ExprKind::Builtin(Builtin::Count, list) = &side.kind {
                shown += &self.items(eval, &list[0])?;
            }
            // The labels show which instructions these are.
            if expr.span == self.whole || !matches!(value, Val::Inst(_)) {
                self.read(side, shown);
            }
        }
        let settings = super::setting::turning(eval, expr, op, sides, actual);
        self.cause.settings.extend(settings);
        Ok(())
    }

    /// The first items of a list that was counted, in brackets.
    fn items(&mut self, eval: &mut Eval, list: &Expr) -> Evaluated<String> {
        let (items, state) = (eval.list(list)?, &eval.graph.analysis);
        let shown =
            items.iter().sorted_by_key(|item| story::rank(&state.input, item)).take(NAMED).collect_vec();
        let named = some_of(shown.iter().map(|item| self.describe(item, state)), items.len());
        if let ExprKind::Builtin(Builtin::Clashes, arguments) = &list.kind
            && let [Val::Variable(a), Val::Variable(b), Val::Function(kernel)] = eval.exprs(arguments)?[..]
        {
            let state = &eval.graph.analysis;
            let pair = state.variables[a].global().zip(state.variables[b].global());
            let story = || story::of_clash(&state.input, self.words, pair?.into(), kernel);
            self.cause.story = self.cause.story.take().or_else(story);
        }
        for item in &shown {
            self.witness(item, &eval.graph.analysis, format!("one of {}", self.text(list)));
        }
        Ok(if named.is_empty() { named } else { format!(" ({named})") })
    }

    fn fact(&mut self, eval: &mut Eval, expr: &Expr, actual: bool) -> Evaluated<()> {
        self.cause.leaves.push((expr.span, actual));
        let mut shown = actual.to_string();
        match &expr.kind {
            &ExprKind::Parameter(index) => self.cause.settings.push((index, Literal::Bool(!actual))),
            ExprKind::Builtin(Builtin::VariableEscapes | Builtin::AllocaEscapes, arguments) => {
                let (value, state) = (eval.expr(&arguments[0])?, &eval.graph.analysis);
                let object = match value {
                    Val::Variable(variable) => state.variables[variable].global().map(Object::Variable),
                    _ => value.inst(state).map(Object::Alloca),
                };
                if let Some(escape) = object.and_then(|object| state.input.accesses(object).escape) {
                    shown += &format!(" (through {})", self.words.inst(escape));
                    self.cause.witnesses.push(self.words.mark(escape, "the address escapes here"));
                    self.cause.remedy.get_or_insert(KEEP_ADDRESS.into());
                }
            }
            // A field's owner is plain from the site; a function's arguments may not be.
            ExprKind::Builtin(_, arguments) if arguments.len() > 1 => {
                for argument in arguments.iter().filter(|expr| !matches!(expr.kind, ExprKind::Literal(_))) {
                    let value = eval.expr(argument)?;
                    self.read(argument, self.describe(&value, &eval.graph.analysis));
                }
            }
            _ => {}
        }
        if expr.span != self.whole {
            self.read(expr, shown);
        }
        Ok(())
    }

    fn say(&mut self, phrase: String) {
        self.cause.phrases.push(format!("{}{phrase}", std::mem::take(&mut self.lead)));
    }

    fn read(&mut self, expr: &Expr, value: String) {
        let expression = self.text(expr);
        self.say(format!("{expression} is {value}"));
        self.cause.values.push(Reading { expression, value });
    }

    fn witness(&mut self, value: &Val, state: &State, label: String) {
        if let &Val::Hazard(hazard) = value {
            let barrier = self.site.filter(|&inst| state.input.module.intrinsic(inst).is_some());
            self.cause
                .story
                .get_or_insert_with(|| story::of_hazard(&state.input, self.words, hazard, barrier));
        }
        self.cause.witnesses.extend(value.inst(state).map(|inst| self.words.mark(inst, label)));
    }

    fn describe(&self, value: &Val, state: &State) -> String {
        match (value, value.symbol(state), value.inst(state)) {
            (Val::Inst(_) | Val::Access(_), _, Some(inst)) => self.words.inst(inst),
            (Val::Index(..), _, Some(inst)) => format!("an index of {}", self.words.inst(inst)),
            (&Val::Hazard(hazard), ..) => {
                format!("{} and then {}", self.words.inst(hazard.before), self.words.inst(hazard.after))
            }
            (_, Some(symbol), _) => self.words.symbol(symbol),
            (Val::List(list), ..) if !matches!(list.iter().next(), Some(Val::List(_))) => {
                format!("[{}]", some_of(list.iter().map(|item| self.describe(&item, state)), list.len()))
            }
            _ => value.describe(state),
        }
    }

    /// An expression as written, with a definition's parameters replaced by its arguments.
    fn text(&self, expr: &Expr) -> String {
        let (mut names, mut work) = (Vec::new(), vec![expr]);
        while let Some(part) = work.pop().filter(|_| !self.arguments.is_empty()) {
            if let ExprKind::Local(local) = part.kind {
                names.extend(self.arguments.get(local).map(|argument| (part.span, argument)));
            }
            work.extend(part.operands());
        }
        let (mut text, mut rest) = (String::new(), expr.span);
        for (span, argument) in names.into_iter().sorted() {
            text.extend([self.rules.sources.text(Span { end: span.start, ..rest }), argument]);
            rest.start = span.end;
        }
        one_line(&(text + self.rules.sources.text(rest)))
    }
}
