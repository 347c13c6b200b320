//! Tests each `equal` by evaluating both of its sides, at every type where the engine would apply it.
//!
//! The engine unites the two sides, after which either can be emitted for the other. So they must have the
//! same bits, and be undefined for the same values.

mod builtins;
mod eval;
mod inputs;
mod left;
mod machine;
mod mentions;
mod search;
mod terms;

use crate::checked::{Equality, RuleSet};
use crate::limits;
use crate::problem::{Code, Problem, Problems};
use crate::source::Span;
use left::{Left, NodeKind, Role};
use machine::Word;
use mentions::Mentions;
use search::{Counterexample, Difference, Results, Search, odd_nodes};

impl RuleSet {
    /// Tests again the equalities that read a parameter; loading tested them with the defaults. Call it once
    /// all parameters are set. It gives the warnings.
    pub fn test_equalities(&self) -> Result<Vec<Problem>, Problems> {
        let problems = Problems::new(test(self, |_| false), &self.sources);
        if problems.errors.is_empty() { Ok(problems.warnings) } else { Err(problems) }
    }
}

/// The problems of the equalities that are `wanted` or read a parameter.
pub(crate) fn test(rules: &RuleSet, wanted: impl Fn(Span) -> bool) -> Vec<Problem> {
    let mut budget = limits::EQUALITY_STEPS;
    let test_one = |equality: &Equality| {
        let mentions = Mentions::of(equality.conditions.iter().chain([&equality.replacement]), rules);
        let has_parameter = mentions.has_parameter;
        if !has_parameter && !wanted(equality.span) {
            return None;
        }
        let Some(left) = Left::of(equality) else {
            return Some(untested("not", (equality.pattern.span.beginning(), "the pattern is too large")));
        };
        let results = Search::new(rules, equality, &left).run(mentions, &mut budget);
        // A parameter may switch it off. It is tested when that changes.
        (!(results.never_applies && has_parameter)).then(|| judge(equality, &left, &results))?
    };
    rules.equalities.iter().filter_map(test_one).collect()
}

/// The gravest problem that the trials show.
fn judge(equality: &Equality, left: &Left, results: &Results) -> Option<Problem> {
    let found = results.counterexamples.iter().filter_map(|found| {
        let is_odd = Some(odd_nodes(&found.types)) > results.fewest_odd;
        describe(equality, left, found, is_odd)
    });
    let whole = equality.pattern.span;
    found.min_by_key(Problem::is_warning).or_else(|| match (results.fewest_odd, results.gap) {
        (Some(_), None) => None,
        (Some(_), Some(gap)) => Some(untested("only partly", gap)),
        (None, Some(gap)) => Some(untested("not", gap)),
        (None, None) if results.never_applies => Some(untested(
            "not",
            (whole, "at no type that was tried do the conditions hold and both sides have one type"),
        )),
        (None, None) => Some(untested("not", (whole, "it applied to none of the values that were tried"))),
    })
}

fn untested(degree: &str, (span, why): (Span, &str)) -> Problem {
    let problem = Problem::new(Code::Arithmetic, format!("this `equal` was {degree} tested: {why}"));
    problem
        .at(span, "here")
        .advise("it is used all the same, and a false one corrupts programs")
        .into_warning()
}

/// `is_odd`: the counterexample needs a width such as `i1` or `i24`, and the equality also applies without.
fn describe(equality: &Equality, left: &Left, found: &Counterexample, is_odd: bool) -> Option<Problem> {
    const ONE_WAY: &str = "either side of an `equal` can stand for the other; a `rule` rewrites one way only";
    let (is_error, help) = match (found.kind, is_odd) {
        (Difference::Values, _) => {
            (true, "correct it, or narrow it with `where` or with a type, as in `x: i32`")
        }
        (Difference::RightUndefined, false) => (true, "correct it, or rule these values out with `where`"),
        (Difference::RightUndefined, true) => {
            (false, "such widths are rare; `where x.type in [i8, i16, i32, i64]` leaves them out")
        }
        (Difference::LeftUndefined, false) => (true, ONE_WAY),
        (Difference::LeftUndefinedButUnused, false) => (false, ONE_WAY),
        (Difference::LeftUndefined | Difference::LeftUndefinedButUnused, true) => return None,
    };
    let verdict = match (found.doubt, is_error) {
        (Some(_), _) => "was not tested with its conditions, and without them it is false",
        (None, true) => "is false",
        (None, false) => "does not always hold",
    };
    let says = |word: Word| word.bits.map_or_else(|fault| fault.to_string(), |_| format!("is {word}"));
    let (left_says, right_says) = (says(found.left), says(found.right));
    let values = values(equality, left, found);
    let message =
        format!("this `equal` {verdict}: {values}the left side {left_says} and the right side {right_says}");
    let mut problem = Problem::new(Code::Arithmetic, message)
        .at(equality.pattern.span, format!("this {left_says}"))
        .at(equality.replacement.span, format!("this {right_says}"))
        .advise(help);
    // Nothing else tells the type between two conversions.
    for (node, ty) in left.nodes.iter().zip(&found.types).skip(1) {
        if matches!(node.kind, NodeKind::Operation(op, _) if op.converts()) {
            problem = problem.at(node.span, format!("as {ty}"));
        }
    }
    if let Some((span, why)) = found.doubt {
        problem = problem.at(span, why).advise("make sure that the conditions rule such values out");
    }
    Some(if is_error && found.doubt.is_none() { problem } else { problem.into_warning() })
}

/// `for x = i32 0, n = i32 1, `.
fn values(equality: &Equality, left: &Left, found: &Counterexample) -> String {
    let values = left.inputs.iter().zip(&found.given).map(|(input, given)| {
        let name = input.local.map_or("_", |local| &equality.locals[local].name);
        let word = Word { ty: found.types[input.node], bits: Ok(given.bits) };
        match input.role {
            Role::Variable => format!("{name} = {word} (size {}, align {}), ", given.size, given.align),
            _ => format!("{name} = {word}, "),
        }
    });
    if left.inputs.is_empty() { String::new() } else { format!("for {}", values.collect::<String>()) }
}
