//! Looks for values at which the two sides of an `equal` differ.

use super::eval::{Eval, Stop, Val};
use super::inputs::Inputs;
use super::left::{Given, Left, NodeKind, Role};
use super::machine::{Ty, Word, signed};
use super::mentions::Mentions;
use super::terms::typed;
use crate::checked::{Equality, RuleSet};
use crate::source::Span;

/// The random trials of one equality, which its typings share, and the least and most for each of those.
const TRIALS: usize = 6000;
const TRIALS_OF_TYPING: (usize, usize) = (32, 1500);
/// The steps that a trial may take on average. If they take more, there are fewer trials.
const STEPS_OF_TRIAL: usize = 400;
/// The most steps for one equality, so that it leaves some for the others.
const MAX_STEPS: usize = 3_000_000;
/// The trials that follow a random one, each steered by the comparisons of the one before.
const STEERED: usize = 3;

/// Values at which the sides differ.
#[derive(Clone)]
pub struct Counterexample {
    pub types: Vec<Ty>,
    pub given: Vec<Given>,
    pub left: Word,
    pub right: Word,
    pub kind: Difference,
    /// A condition that could not be evaluated and may rule these values out, and why it could not.
    pub doubt: Option<(Span, &'static str)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Difference {
    Values,
    RightUndefined,
    /// The engine can emit the left side in place of the right one.
    LeftUndefined,
    /// The right side is a constant or an operand of the left one, so the left is never emitted for it.
    LeftUndefinedButUnused,
}

/// What the trials showed.
#[derive(Default)]
pub struct Results {
    /// The first of each kind, with doubt and without.
    pub counterexamples: Vec<Counterexample>,
    /// The fewest nodes of an odd width in a typing where both sides were evaluated. `None` if none was.
    pub fewest_odd: Option<usize>,
    /// The types alone, with the parameters, rule every trial out.
    pub never_applies: bool,
    /// What kept some trials from being made.
    pub gap: Option<(Span, &'static str)>,
}

enum Outcome {
    /// The conditions or the types rule the trial out, and whether they would for any values.
    Excluded {
        always: bool,
    },
    Unknown(Span, &'static str),
    Same,
    Differs(Counterexample),
}

pub struct Search<'a> {
    rules: &'a RuleSet,
    equality: &'a Equality,
    left: &'a Left,
    /// For each condition, whether it mentions an input. One that does not cannot make a false equality true.
    is_about_inputs: Vec<bool>,
    steps: usize,
    compared: Vec<(i128, i128)>,
    results: Results,
}

pub fn odd_nodes(types: &[Ty]) -> usize {
    types.iter().filter(|ty| ty.is_odd()).count()
}

impl<'a> Search<'a> {
    pub fn new(rules: &'a RuleSet, equality: &'a Equality, left: &'a Left) -> Self {
        let about_inputs = |condition| {
            let locals = Mentions::of([condition], rules).locals;
            left.inputs.iter().filter_map(|input| input.local).any(|local| locals.contains(&local))
        };
        let is_about_inputs = equality.conditions.iter().map(about_inputs).collect();
        Self {
            rules,
            equality,
            left,
            is_about_inputs,
            steps: 0,
            compared: Vec::new(),
            results: Results::default(),
        }
    }

    /// Makes the trials, and takes their steps from `budget`.
    pub fn run(mut self, mentions: Mentions, budget: &mut usize) -> Results {
        let (left, whole) = (self.left, self.equality.pattern.span);
        let allowed = MAX_STEPS.min(*budget);
        let mut numbers = mentions.numbers;
        numbers.extend(
            left.nodes
                .iter()
                .filter_map(|node| if let NodeKind::Int(n) = node.kind { Some(n) } else { None }),
        );
        let numbers = Vec::from_iter(numbers);
        let (mut typings, is_whole) = left.typings();
        if !is_whole {
            self.results.gap = Some((whole, "this can have too many types to try all; give its names types"));
        }
        typings.retain(|types| {
            let given = Inputs::new(left, types, &numbers, 0).zeros();
            self.steps >= allowed / 2
                || !matches!(self.trial(types, &given), Outcome::Excluded { always: true })
        });
        typings.sort_by_key(|types| odd_nodes(types));
        self.results.never_applies = is_whole && typings.is_empty();
        // The usual widths get more of the trials.
        let fewest_odd = typings.first().map(|types| odd_nodes(types));
        let weight = |types: &[Ty]| if Some(odd_nodes(types)) == fewest_odd { 4 } else { 1 };
        let weights: usize = typings.iter().map(|types| weight(types)).sum();
        for (seed, types) in typings.iter().enumerate() {
            if self.steps >= allowed {
                self.results.gap.get_or_insert((whole, "the limit on steps was reached"));
                break;
            }
            let trials = (TRIALS * weight(types) / weights).clamp(TRIALS_OF_TYPING.0, TRIALS_OF_TYPING.1);
            self.try_typing(types, Inputs::new(left, types, &numbers, seed as u64), trials);
            let is_settled =
                |found: &Counterexample| found.kind == Difference::Values && found.doubt.is_none();
            if self.results.counterexamples.iter().any(is_settled) {
                break;
            }
        }
        *budget = budget.saturating_sub(self.steps);
        self.results
    }

    fn try_typing(&mut self, types: &[Ty], mut inputs: Inputs, trials: usize) {
        let (count, end) = (self.left.inputs.len(), self.steps + trials * STEPS_OF_TRIAL);
        let mut made = 0;
        let mut attempt = |this: &mut Self, inputs: &Inputs, given: &[Given]| {
            if this.steps < end {
                made += 1;
                this.attempt(types, inputs, given);
            }
            this.steps < end
        };
        // Inputs of few bits are given every value, and the others each of their edges.
        let combinations = inputs.combinations(trials.next_power_of_two());
        for number in 0..combinations.unwrap_or(0) {
            attempt(self, &inputs, &inputs.combination(number));
        }
        for index in (0..count).filter(|_| combinations.is_none()) {
            for bits in inputs.edges(index).take(trials) {
                let mut given = inputs.random();
                inputs.set(&mut given, index, bits);
                if !attempt(self, &inputs, &given) {
                    break;
                }
            }
        }
        let mut given = Vec::new();
        for trial in 0..combinations.map_or(trials, |all| trials.min(4 * all)) {
            if trial % (STEERED + 1) == 0 || self.compared.is_empty() || count == 0 {
                given = inputs.random();
            } else {
                inputs.steer(&mut given, &self.compared);
            }
            if !attempt(self, &inputs, &given) {
                break;
            }
        }
        if self.steps >= end && made < trials / 4 {
            self.results.gap.get_or_insert((self.equality.pattern.span, "each trial takes too many steps"));
        }
    }

    fn attempt(&mut self, types: &[Ty], inputs: &Inputs, given: &[Given]) {
        match self.trial(types, given) {
            Outcome::Excluded { .. } => return,
            Outcome::Unknown(span, why) => {
                self.results.gap.get_or_insert((span, why));
                return;
            }
            Outcome::Same => {}
            Outcome::Differs(found) => {
                // Typings come with the fewest odd widths first, so the first of a kind is the gravest.
                if !self.results.counterexamples.iter().any(|known| is_alike(known, &found)) {
                    let simplest = self.simplify(found, inputs);
                    self.results.counterexamples.push(simplest);
                }
            }
        }
        self.results.fewest_odd.get_or_insert_with(|| odd_nodes(types));
    }

    /// Makes the numbers of a counterexample small, where that keeps it one.
    fn simplify(&mut self, mut found: Counterexample, inputs: &Inputs) -> Counterexample {
        for index in 0..found.given.len() {
            for bits in [0, 1, 2, 3, u128::MAX] {
                let mut given = found.given.clone();
                inputs.set(&mut given, index, bits);
                if let Outcome::Differs(simpler) = self.trial(&found.types, &given)
                    && is_alike(&simpler, &found)
                {
                    found = simpler;
                    break;
                }
            }
        }
        found
    }

    fn trial(&mut self, types: &[Ty], given: &[Given]) -> Outcome {
        let mut locals = vec![Val::Int(0); self.equality.locals.len()];
        for (index, input) in self.left.inputs.iter().enumerate() {
            let (Some(local), ty, bits) = (input.local, types[input.node], given[index].bits) else {
                continue;
            };
            locals[local] = match input.role {
                Role::Constant => Val::Int(signed(bits, ty.bits()) as i64),
                _ => Val::Word(Word { ty, bits: Ok(bits) }, Some(index)),
            };
        }
        let mut compared = std::mem::take(&mut self.compared);
        compared.clear();
        let mut eval =
            Eval { rules: self.rules, given, locals, steps: types.len(), compared, saw_values: false };
        let outcome = self.compare_sides(&mut eval, types).unwrap_or_else(|stop| match stop {
            Stop::Inapplicable => Outcome::Excluded { always: !eval.saw_values },
            Stop::Unknown(span, why) => Outcome::Unknown(span, why),
        });
        self.steps += eval.steps;
        self.compared = eval.compared;
        outcome
    }

    fn compare_sides(&self, eval: &mut Eval, types: &[Ty]) -> Result<Outcome, Stop> {
        let mut doubt = None;
        for (condition, &is_about_inputs) in self.equality.conditions.iter().zip(&self.is_about_inputs) {
            match eval.holds(condition) {
                Ok(true) => {}
                Err(Stop::Unknown(span, why)) => doubt = doubt.or(is_about_inputs.then_some((span, why))),
                Ok(false) | Err(Stop::Inapplicable) => return Err(Stop::Inapplicable),
            }
        }
        let value = eval.expr(&self.equality.replacement)?;
        let right = typed(&value, types[0])?;
        let Some(left) = self.left.value(0, types, eval.given) else {
            return Ok(Outcome::Excluded { always: false });
        };
        let kind = match (left.bits, right.bits) {
            (Ok(a), Ok(b)) if a != b => Difference::Values,
            (Ok(_), Err(_)) => Difference::RightUndefined,
            (Err(_), Ok(_)) if matches!(value, Val::Word(_, None)) => Difference::LeftUndefined,
            (Err(_), Ok(_)) => Difference::LeftUndefinedButUnused,
            _ => return Ok(Outcome::Same),
        };
        Ok(Outcome::Differs(Counterexample {
            types: types.to_vec(),
            given: eval.given.to_vec(),
            left,
            right,
            kind,
            doubt,
        }))
    }
}

fn is_alike(a: &Counterexample, b: &Counterexample) -> bool {
    a.kind == b.kind && a.doubt.is_some() == b.doubt.is_some()
}
