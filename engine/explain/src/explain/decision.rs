//! What `explain` answers, as data.

pub use crate::mark::{Location, Mark};

use lds_dsl::source::Span;
use lds_model::{FunctionId, InstId};
use lds_rewrite::cost::Term;
use lds_rewrite::outcome::Outcome;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use std::sync::Arc;

/// Why each rule did or did not apply to a module.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Explanation {
    /// The version of this format: 1.
    pub version: u32,
    /// The rules that were asked about.
    pub rules: Vec<String>,
    /// Why `rewrite` refuses the module, if it does. The decisions are then those of the best attempt.
    pub refusal: Option<String>,
    /// One for each candidate site of each rule, by rule and outcome. The nearest misses come first.
    pub decisions: Vec<Decision>,
    /// For the variables that were asked about, why each is or is not in each kernel's frame.
    pub frames: Vec<Presence>,
    /// How many possible changes were not tried out, and so gave no advice. A filter leaves fewer.
    pub untried: usize,
}

/// What came of one rule at one site.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Decision {
    /// The rule's name.
    pub rule: String,
    /// What came of it.
    pub outcome: Outcome,
    /// The kernel that it is about: the one that is over budget, or else the only one that runs the site.
    pub kernel: Option<String>,
    /// All the kernels that can run the site.
    #[serde(serialize_with = "as_list")]
    #[schemars(with = "Vec<String>")]
    pub kernels: Arc<[String]>,
    /// The function that holds the site.
    pub function: Option<String>,
    /// The variables that the rule matched or made.
    pub variables: Vec<String>,
    /// The site, for people.
    pub site: String,
    /// What happened and why, in one line for people.
    pub message: String,
    /// The same in figures.
    #[serde(flatten)]
    pub reason: Reason,
    /// If it was outbid on cost: its price and the winner's, on each term of the cost model in turn.
    pub prices: Vec<Price>,
    /// Changes, each of which was tried out and got the rule applied here.
    pub advice: Vec<Advice>,
    /// A change to the source that would take away the cause that the message names. Others may remain.
    pub remedy: Option<String>,
    /// The part of the rule that decided.
    pub rule_location: Location,
    /// The site in the IR, then whatever else bears on the outcome.
    pub marks: Vec<Mark>,
    /// The function to report it on: that of the site, or else one that uses its variable.
    #[serde(skip)]
    pub function_id: Option<FunctionId>,
    /// The instruction to report it on: the matched one, or the first use of the variable.
    #[serde(skip)]
    pub inst: Option<InstId>,
    /// Labels in the rule files; the first is at `rule_location`.
    #[serde(skip)]
    pub(crate) labels: Vec<(Span, String)>,
    /// An index into the trace, unless nothing matched.
    #[serde(skip)]
    pub(crate) origin: Option<usize>,
}

/// The cause of an outcome.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "reason", rename_all = "kebab-case")]
pub enum Reason {
    /// `applied`.
    Chosen {
        /// Each thing that it does, for people.
        produced: Vec<String>,
        /// The size of the variables that it places or makes.
        bytes: u64,
        /// The price of the operations that it emits.
        access: u64,
        /// The gain that it declares.
        gain: i64,
    },
    /// `no-match`.
    Pattern {
        /// The part of the pattern that differs.
        expected: String,
        /// How many parts of the pattern fit.
        matched: u32,
    },
    /// `condition-failed`: a `where` of the rule, or of the import that brought the rule in.
    Condition {
        /// The condition that is false.
        clause: String,
        /// The values that make it so.
        values: Vec<Reading>,
    },
    /// `condition-failed`: no layout was found that meets a `require`, or gives a `place` its address.
    Layout {
        /// That statement.
        clause: String,
    },
    /// `condition-failed`: no rule can place a variable that its code uses.
    Unplaceable,
    /// `condition-failed`: `--forbid` names it.
    Forbidden,
    /// `over-budget`.
    Budget {
        /// The bytes that it would add to the kernel's frame.
        wanted: u64,
        /// The bytes that the kernel has left in its tier, or below its limit.
        left: u64,
        /// The occupancy now and with the rule; null if the limit is what stops it.
        waves: Option<(u32, u32)>,
        /// The largest variables in the frame.
        holders: Vec<Holder>,
    },
    /// `outbid`.
    Cost {
        /// The rule that was chosen instead; null if leaving the site alone is no worse.
        winner: Option<String>,
        /// The first term of the cost model on which it loses; null for a tie, or a winner that is needed.
        term: Option<Term>,
        /// By how much.
        margin: Option<i64>,
    },
    /// `outbid`: it matched what a firing made that was not chosen.
    Parent {
        /// The rule of that firing.
        parent: String,
    },
}

/// What a firing and its rival cost on one term. Less is better, so `gain` is negated. Terms of frames count the kernels that either touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Price {
    /// The term.
    pub term: Term,
    /// With this firing.
    pub own: i64,
    /// With what was chosen.
    pub winner: i64,
}

/// The value of a part of a condition.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Reading {
    /// As the rule writes it.
    pub expression: String,
    /// For people.
    pub value: String,
}

/// A variable that takes part of a budget.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Holder {
    /// Its symbol.
    pub name: String,
    /// Its bytes.
    pub size: u64,
}

/// One change that gets a rule applied.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Advice {
    /// For people.
    pub message: String,
    /// For programs.
    #[serde(flatten)]
    pub change: Change,
}

/// A change to the command line or to the program.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Change {
    /// Pass `--param NAME=VALUE`.
    Parameter {
        /// The parameter.
        name: String,
        /// As `--param` takes it.
        value: String,
    },
    /// Take bytes out of a kernel's frame.
    FreeBytes {
        /// The kernel's symbol.
        kernel: String,
        /// How many.
        bytes: u64,
        /// The variable that was made so much smaller in the trial.
        variable: String,
    },
    /// Lower the greatest size in a kernel's `amdgpu-flat-work-group-size`.
    GroupSize {
        /// The kernel's symbol.
        kernel: String,
        /// The most work-items.
        size: u32,
    },
}

/// Why a variable is or is not in a kernel's frame.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Presence {
    /// The variable's symbol.
    pub variable: String,
    /// The kernel's symbol.
    pub kernel: String,
    /// Its address in the frame; null if it is not there.
    pub address: Option<u64>,
    /// Why, in a word.
    pub reason: Membership,
    /// Why, in one line for people.
    pub message: String,
    /// The functions from the kernel to a use, if it reaches one. A long path is cut as in a report.
    pub call_path: Vec<String>,
    /// The calls and the use, or the place where the kernel goes another way.
    pub marks: Vec<Mark>,
}

/// How a kernel stands to a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Membership {
    /// It can run a use.
    Reached,
    /// It runs no use in the input, but a rule or an earlier lowering put the variable there.
    Placed,
    /// It never takes the branch that leads to a use.
    BranchNotTaken,
    /// A call through a pointer never goes to the function that leads to a use.
    OtherCallees,
    /// No chain of calls leads to a use.
    Unreached,
}

fn as_list<S: Serializer>(symbols: &Arc<[String]>, serializer: S) -> Result<S::Ok, S::Error> {
    symbols[..].serialize(serializer)
}

impl Decision {
    /// The site, the message and the advice in one line, as for a compiler's remark.
    pub fn remark(&self) -> String {
        let help: String = self.help().map(|line| format!("; {line}")).collect();
        format!("rule `{}` on {}: {}: {}{help}", self.rule, self.site, self.outcome, self.message)
    }

    /// Whether it says that a rule has no candidate in the whole module. No remark is made of that.
    pub fn is_about_module(&self) -> bool {
        self.outcome == Outcome::NoMatch && self.function.is_none()
    }

    /// The advice and the remedy, a line each.
    pub(crate) fn help(&self) -> impl Iterator<Item = String> {
        let remedy = self.remedy.iter().map(|remedy| format!("to unblock it, {remedy}"));
        self.advice.iter().map(|advice| advice.message.clone()).chain(remedy)
    }
}
