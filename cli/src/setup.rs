//! The arguments that choose rules, parameters and the cost model, and the engine made from them.

use crate::launch::LaunchArgs;
use crate::{Failure, files};
use lds_dsl::{Code, Files, Loaded, Problem, Root};
use lds_engine::launch::Given;
use lds_engine::{CostModel, Engine, Options, Reach, RuleSet, Selector, names};
use lds_profile::BlockCounter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What decides a rewrite.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Rules and cost")]
pub struct EngineArgs {
    /// A rule set to use, shipped or from a file; repeatable
    #[arg(long, value_name = "NAME|FILE", default_value = "default")]
    pub rules: Vec<String>,
    /// A rule set on top of those; repeatable
    #[arg(long, value_name = "NAME|FILE")]
    pub with: Vec<String>,
    /// Set a parameter of the rules; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub param: Vec<(String, String)>,
    /// The cost model: `default`, `speed`, or a YAML file
    #[arg(long, value_name = "NAME|FILE", default_value = "default")]
    pub cost: String,
    /// The processor of kernels that have no `target-cpu`
    #[arg(long, value_name = "CPU")]
    pub mcpu: Option<String>,
    /// How to decide which variables a kernel reaches
    #[arg(long, value_enum, default_value_t = ReachArg::Sharp)]
    pub reach: ReachArg,
    /// How hard to search, in proportion; 0 takes the first answer
    #[arg(long, value_name = "N", default_value_t = Options::default().effort)]
    pub effort: u32,
    /// Keep a rule from firing, or only where it binds these variables and functions; repeatable
    #[arg(long, value_name = "RULE[@NAME,...]")]
    pub forbid: Vec<Selector>,
    /// Choose a rule wherever it fires, or only where it binds these; repeatable
    #[arg(long, value_name = "RULE[@NAME,...]")]
    pub force: Vec<Selector>,
}

/// The same, for commands that choose among firings.
#[derive(Clone, Debug, clap::Args)]
pub struct RewriteArgs {
    #[command(flatten)]
    pub(crate) args: EngineArgs,
    /// Compile the result, and withdraw the optional firings with which a kernel loses a wave or spills
    #[arg(long, help_heading = "Rules and cost")]
    check_backend: bool,
    /// Run work-group 0 of each kernel first, and price by how often its code ran, not by trip counts
    #[arg(long, help_heading = "Rules and cost")]
    pub(crate) measure_runs: bool,
}

/// What decides the facts about a module, for commands that choose nothing.
#[derive(Clone, Debug, clap::Args)]
pub struct ModuleArgs {
    /// The processor of kernels that have no `target-cpu`
    #[arg(long, value_name = "CPU")]
    mcpu: Option<String>,
    /// How to decide which variables a kernel reaches
    #[arg(long, value_enum, default_value_t = ReachArg::Sharp)]
    reach: ReachArg,
    /// A cost model that describes more processors
    #[arg(long, value_name = "NAME|FILE", default_value = "default")]
    cost: String,
}

impl ModuleArgs {
    pub(crate) fn engine(&self, rules: RuleSet) -> Result<Engine, Failure> {
        let Self { mcpu, reach, cost } = self.clone();
        let (with, param, forbid, force) = Default::default();
        EngineArgs { rules: vec![], with, param, cost, mcpu, reach, effort: 0, forbid, force }
            .engine_with(rules)
    }
}

/// The values of `--reach`.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum ReachArg {
    /// Follow constants and function pointers from each kernel
    Sharp,
    /// Count every call, as LLVM does
    Callgraph,
}

/// Splits `NAME=VALUE`.
pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("write NAME=VALUE")
}

impl RewriteArgs {
    /// Loads and checks everything that the arguments name.
    pub fn engine(&self) -> Result<Engine, Failure> {
        self.args.engine().map(|engine| self.checking(engine))
    }

    /// The same, with the warnings about equalities that may be false.
    pub(crate) fn engine_and_doubts(&self) -> Result<(Engine, Vec<Problem>), Failure> {
        self.args.engine_and_doubts().map(|(engine, doubts)| (self.checking(engine), doubts))
    }

    /// The engine without the sets of `--with`.
    pub(crate) fn baseline(&self) -> Result<Engine, Failure> {
        self.args.baseline().map(|engine| self.checking(engine))
    }

    /// The launches, with what counts runs at them if that is asked for.
    pub fn given(&self, launch: &LaunchArgs) -> Result<Given, Failure> {
        let mut given = launch.given()?;
        if self.measure_runs {
            given.counter = Some(Arc::new(BlockCounter::new(&self.engine()?)));
        }
        Ok(given)
    }

    fn checking(&self, engine: Engine) -> Engine {
        if self.check_backend { Engine { cost: engine.cost.checking_backend(), ..engine } } else { engine }
    }
}

impl EngineArgs {
    /// Loads and checks everything that the arguments name.
    pub fn engine(&self) -> Result<Engine, Failure> {
        self.engine_with(self.loaded()?.rules)
    }

    /// The same, with the warnings about equalities that may be false.
    pub fn engine_and_doubts(&self) -> Result<(Engine, Vec<Problem>), Failure> {
        let Loaded { rules, mut warnings, .. } = self.loaded()?;
        let engine = self.engine_with(rules)?;
        if !self.param.is_empty() {
            warnings.extend(engine.rules.test_equalities()?);
        }
        warnings.retain(|warning| warning.kind() == Code::Arithmetic);
        warnings.sort_by_key(Problem::span);
        warnings.dedup_by(|a, b| (a.span(), a.message()) == (b.span(), b.message()));
        Ok((engine, warnings))
    }

    /// The engine without the sets of `--with`, and without the parameters and ablations that only they know.
    fn baseline(&self) -> Result<Engine, Failure> {
        let mut plain = Self { with: Vec::new(), ..self.clone() };
        let rules = plain.loaded()?.rules;
        let is_known = |selector: &Selector| check_rule(&rules, &selector.rule).is_ok();
        plain.param.retain(|(name, _)| rules.parameters.iter().any(|parameter| parameter.name == *name));
        plain.forbid.retain(is_known);
        plain.force.retain(is_known);
        plain.engine_with(rules)
    }

    /// Whether all rules are shipped ones, with their own parameters.
    pub(crate) fn is_shipped(&self) -> bool {
        self.param.is_empty()
            && self.rules.iter().chain(&self.with).all(|name| lds_rules::rule_set(name).is_some())
    }

    fn loaded(&self) -> Result<Loaded, lds_dsl::Problems> {
        load(&self.rules.iter().chain(&self.with).map(|name| root(name)).collect::<Vec<_>>())
    }

    /// The same, with rules that are already loaded.
    pub fn engine_with(&self, mut rules: RuleSet) -> Result<Engine, Failure> {
        for (name, value) in &self.param {
            rules.set_parameter(name, value).map_err(Failure::unusable)?;
        }
        if !self.param.is_empty() {
            rules.test_equalities()?;
        }
        self.forbid.iter().chain(&self.force).try_for_each(|selector| check_rule(&rules, &selector.rule))?;
        let cost = cost_model(&self.cost)?;
        cost.check_terms(&rules).map_err(|error| Failure::unusable(error.in_file(&self.cost)))?;
        if let Some(cpu) = self.mcpu.as_ref().filter(|cpu| cost.target(cpu).is_none()) {
            return Err(Failure::usage_with_help(
                format!("--mcpu: `{cpu}` is an unknown target"),
                cost.unknown_target_help(cpu),
            ));
        }
        let reach = match self.reach {
            ReachArg::Sharp => Reach::Sharp,
            ReachArg::Callgraph => Reach::CallGraph,
        };
        let (forbid, force) = (self.forbid.clone(), self.force.clone());
        Ok(Engine {
            rules,
            cost,
            options: Options { cpu: self.mcpu.clone(), reach, effort: self.effort, forbid, force },
        })
    }
}

/// Refuses the name of a rule that is not loaded.
pub fn check_rule(rules: &RuleSet, name: &str) -> Result<(), Failure> {
    let known = || rules.rules.iter().map(|rule| rule.name.as_str());
    if known().any(|known| known == name) {
        return Ok(());
    }
    let help = match names::nearest(name, known()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => {
            format!("the rules in use are {}; add others with --with", known().collect::<Vec<_>>().join(", "))
        }
    };
    Err(Failure::usage_with_help(format!("no rule in use is named `{name}`"), help))
}

/// A shipped set's name wins over a file's; `./NAME` is always a file.
pub fn root(name: &str) -> Root {
    if lds_rules::rule_set(name).is_none() && names_file(name) {
        Root::File(name.into())
    } else {
        Root::Shipped(name.into())
    }
}

/// Loads rule sets, with files from the disk.
pub fn load(roots: &[Root]) -> Result<Loaded, lds_dsl::Problems> {
    lds_dsl::load(roots, &disk())
}

pub(crate) fn disk() -> impl Files {
    Disk(lds_rules::rule_sets().collect())
}

fn names_file(name: &str) -> bool {
    name.contains(['.', '/']) || Path::new(name).is_file()
}

fn cost_model(name: &str) -> Result<CostModel, Failure> {
    if let Some(model) = CostModel::shipped(name) {
        return Ok(model);
    } else if !names_file(name) {
        return Err(unknown_cost_model(name));
    }
    let text = files::read_text(Path::new(name), lds_engine::cost::MAX_SIZE);
    let text = text.map_err(|error| Failure::usage(format!("cannot read {name}: {error}")))?;
    CostModel::parse(name, &text).map_err(Failure::unusable)
}

pub(crate) fn unknown_cost_model(name: &str) -> Failure {
    let known: Vec<_> = lds_rules::cost_models().map(|(name, _)| name).collect();
    let help = format!("the shipped ones are {}; or give a YAML file", known.join(", "));
    Failure::usage_with_help(format!("no cost model is named `{name}`"), help)
}

struct Disk(Vec<(&'static str, &'static str)>);

impl Files for Disk {
    fn shipped(&self) -> &[(&str, &str)] {
        &self.0
    }

    fn read(&self, path: &Path) -> std::io::Result<String> {
        files::read_text(path, lds_dsl::limits::FILE_BYTES)
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }
}
