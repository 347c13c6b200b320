//! Which rules, kernels and variables a question is about.

use crate::words::display;
use itertools::Itertools;
use lds_dsl::checked::Rule;
use lds_model::FunctionId;
use lds_rewrite::analysis::Analysis;
use lds_rewrite::diagnosis::Diagnosis;
use lds_rewrite::graph::State;
use lds_rewrite::input::is_data;
use lds_rewrite::names;
use lds_rewrite::outcome::Outcome;
use std::collections::BTreeSet;

/// What to explain. The default is everything, without advice.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// The name of a rule or of a set. A set stands for all its rules.
    pub rule: Option<String>,
    /// Kernels, as [`names::is_named`] reads the text.
    pub kernel: Option<String>,
    /// Variables, likewise.
    pub variable: Option<String>,
    /// Only this outcome.
    pub outcome: Option<Outcome>,
    /// Try out changes that might get a rule applied. Each trial analyses the module again.
    pub advise: bool,
}

impl Query {
    /// Whether it leaves anything out.
    pub fn is_filtered(&self) -> bool {
        self.rule.is_some() || self.kernel.is_some() || self.variable.is_some() || self.outcome.is_some()
    }
}

/// A query with its names looked up. `None` takes all.
pub(crate) struct Selection {
    /// By rule.
    pub rules: Vec<bool>,
    /// Sorted.
    pub kernels: Option<Vec<FunctionId>>,
    pub variables: Option<BTreeSet<String>>,
    outcome: Option<Outcome>,
}

impl Selection {
    pub fn new(analysis: &Analysis, query: &Query) -> Result<Self, Diagnosis> {
        let (state, rules) = (analysis.state(), &analysis.state().rules.rules);
        // A set that has a rule of its own name is asked about without what it imports.
        let is_rule = |name: &&String| rules.iter().any(|rule| rule.name == **name);
        let sets = query.rule.as_ref().filter(|name| !is_rule(name)).map(|name| state.rules.sets_in(name));
        let is_wanted = |rule: &Rule| {
            query.rule.as_ref().is_none_or(|name| *name == rule.name || *name == rule.set)
                || sets.as_ref().is_some_and(|sets| sets.contains(&rule.set))
        };
        Ok(Self {
            rules: rules.iter().map(is_wanted).collect(),
            kernels: query.kernel.as_deref().map(|name| kernels_named(state, name)).transpose()?,
            variables: query.variable.as_deref().map(|name| variables_named(analysis, name)).transpose()?,
            outcome: query.outcome,
        })
    }

    pub fn takes_outcome(&self, outcome: Outcome) -> bool {
        self.outcome.is_none_or(|wanted| wanted == outcome)
    }

    pub fn takes_kernels(&self, kernels: &[FunctionId]) -> bool {
        self.kernels.as_ref().is_none_or(|wanted| kernels.iter().any(|id| wanted.binary_search(id).is_ok()))
    }

    pub fn takes_variables<'n>(&self, mut symbols: impl Iterator<Item = &'n str>) -> bool {
        self.variables.as_ref().is_none_or(|wanted| symbols.any(|symbol| wanted.contains(symbol)))
    }
}

/// The kernels with this name, sorted. There must be one.
pub(crate) fn kernels_named(state: &State, wanted: &str) -> Result<Vec<FunctionId>, Diagnosis> {
    let (all, name) = (state.input.facts.kernels(), |&kernel: &FunctionId| state.input.function_name(kernel));
    let found = all.iter().copied().filter(|kernel| names::is_named(name(kernel), wanted)).collect_vec();
    if found.is_empty() { Err(unknown("kernel", wanted, all.iter().map(name))) } else { Ok(found) }
}

/// The variables with this name in any stage, and those that rules made for them.
fn variables_named(analysis: &Analysis, wanted: &str) -> Result<BTreeSet<String>, Diagnosis> {
    let state = analysis.state();
    let globals = state.input.module.globals.iter().filter(|global| is_data(global));
    let earlier = globals.clone().flat_map(|global| &global.contents).map(|content| &content.name);
    let own = state.variables.iter().filter(|variable| !variable.is_growth).map(|variable| &variable.name);
    let own = own.chain(analysis.earlier.iter().flat_map(|round| &round.summary.variables));
    let is_named = |symbol: &str| names::is_named(symbol, wanted);
    let descends = |symbol: &&str| {
        state.pass.lineage.as_ref().map_or(is_named(symbol), |it| it.descends(symbol, &is_named))
    };
    let all = own.chain(earlier).chain(globals.map(|global| &global.name)).unique().map(String::as_str);
    let found: BTreeSet<_> = all.clone().filter(descends).map(str::to_owned).collect();
    if found.is_empty() { Err(unknown("LDS variable", wanted, all)) } else { Ok(found) }
}

fn unknown<'n>(kind: &str, wanted: &str, symbols: impl Iterator<Item = &'n str>) -> Diagnosis {
    const LISTED: usize = 8;
    let symbols = symbols.collect_vec();
    let plain = symbols.iter().map(|symbol| names::source_name(symbol)).unique().collect_vec();
    let spellings = plain.iter().map(String::as_str).chain(symbols.iter().copied());
    let help = match names::nearest(wanted, spellings) {
        Some(near) => format!("did you mean `{}`?", crate::words::printable(near)),
        None if plain.is_empty() => format!("the module has no {kind}"),
        None => {
            let more = if plain.len() > LISTED { ", ..." } else { "" };
            format!("the module has {}{more}", plain.iter().take(LISTED).map(|name| display(name)).join(", "))
        }
    };
    Diagnosis::error("unknown-name", format!("no {kind} is named `{wanted}`")).with_help(help)
}
