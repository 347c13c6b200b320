//! One run of the rules over a module: which of them take part, and what earlier runs have settled.

use crate::launch::Expected;
use crate::lineage::Lineage;
use lds_dsl::Stage;
use lds_dsl::checked::{ClauseKind, RuleSet};
use lds_model::FunctionId;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;

/// The default runs all rules at once, on the input.
#[derive(Clone, Default)]
pub struct Pass {
    pub stage: Option<Stage>,
    /// In a stage's later rounds, the matches that had to wait. No others are tried.
    pub waiting: Option<Rc<Keys>>,
    /// Matches that wait in this round, and that the next did not find again.
    pub lapsed: Rc<Keys>,
    /// Matches that may not fire, each with the rule that changes what it read.
    pub disturbed: Rc<FxHashMap<Key, String>>,
    /// Matches that reserved bytes for the input. They still do, whatever the stages have changed.
    pub held: Rc<Keys>,
    pub limits: Rc<Limits>,
    /// `None` on the input itself.
    pub lineage: Option<Rc<Lineage>>,
    /// The launches that were guessed from the input, whose code may no longer suggest them.
    pub expected: Rc<FxHashMap<FunctionId, Expected>>,
}

/// What a match is known by in every pass over one input.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub rule: usize,
    pub numbers: Vec<u64>,
    pub symbols: Vec<String>,
}

pub type Keys = FxHashSet<Key>;

/// The kernels from which optional firings are withdrawn.
pub type Limits = BTreeMap<FunctionId, Limit>;

#[derive(Clone)]
pub struct Limit {
    pub allowed: Keys,
    /// What the others would do to the kernel.
    pub loss: Loss,
}

#[derive(Clone, Debug)]
pub enum Loss {
    /// `waves` is `None` if it would pass its limit.
    Room { wanted: u64, left: u64, waves: Option<(u32, u32)> },
    /// What the back end shows, in words.
    Backend(String),
    /// Some other kernel would suffer.
    Elsewhere,
}

/// What a rule does in a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Absent,
    Emits,
    /// Its firings only show what the frames would be.
    Prices,
    /// Its stage is over, but it still gets to see the variables that the last stage makes.
    Follows,
}

impl Pass {
    pub fn is_early(&self) -> bool {
        self.stage.is_some_and(|stage| stage < Stage::Place)
    }

    /// By rule, given the stage of each.
    pub fn parts(&self, rules: &RuleSet, stages: &[Stage]) -> Vec<Part> {
        let names_variable = |kind: &ClauseKind| {
            matches!(kind, ClauseKind::Variable(_) | ClauseKind::Use { .. } | ClauseKind::Reached { .. })
        };
        let part = |(rule, &own): (&lds_dsl::checked::Rule, &Stage)| match self.stage {
            None => Part::Emits,
            Some(stage) if stage == own => Part::Emits,
            _ if own == Stage::Place => Part::Prices,
            Some(Stage::Place)
                if own != Stage::Layout && rule.clauses.iter().any(|it| names_variable(&it.kind)) =>
            {
                Part::Follows
            }
            _ => Part::Absent,
        };
        rules.rules.iter().zip(stages).map(part).collect()
    }
}
