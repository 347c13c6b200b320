//! Cost models: what the solver makes small, and the processors that it knows.

mod objective;
mod occupancy;
mod target;
mod term;

pub use objective::Amounts;
pub use occupancy::GROUP_SIZE;
pub use occupancy::Launch;
pub(crate) use occupancy::{MAX_GROUP_SIZE, group_size_range};
pub use target::{Target, Unit};
pub use term::Term;

use crate::diagnosis::Diagnosis;
use crate::names;
use miette::{LabeledSpan, NamedSource};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The largest cost model, in bytes.
pub const MAX_SIZE: usize = 1 << 20;
/// The largest weight or price, which keeps the solver's sums far from overflow.
const MAX_WEIGHT: u64 = 1_000_000;

/// How to choose among the rules' firings. What a file leaves out is as in the model `default`.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CostModel {
    /// The version of this format: 1.
    #[serde(default = "first_version")]
    pub version: u32,
    /// What to make small, most important first. Every kernel fitting its limit comes before all of these.
    #[serde(default)]
    pub order: Vec<Level>,
    /// The price of each kind of operation that a rule emits, for the term `access`.
    #[serde(default)]
    pub prices: BTreeMap<Operation, u64>,
    /// Each loop around a site multiplies its prices by this.
    #[serde(default)]
    pub loop_weight: Option<u64>,
    /// Settings for some kernels. Later entries override earlier ones.
    #[serde(default)]
    pub kernels: Vec<KernelSettings>,
    /// More processors. They take precedence over the shipped ones.
    #[serde(default)]
    pub targets: Vec<Target>,
}

/// One term, or a weighted sum of terms.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Level {
    /// The term by itself.
    Term(Term),
    /// Each term with its weight.
    Sum(BTreeMap<Term, u64>),
}

/// A kind of operation that a rule emits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Operation {
    /// Reading the kernel id, once in a function.
    KernelId,
    /// Choosing a value by comparing the kernel id.
    ByKernel,
    /// A load from constant memory, such as a table.
    ConstantLoad,
    /// A load from LDS.
    LdsLoad,
    /// Any other load.
    Load,
    /// A store.
    Store,
    /// A `memcpy` or `memset`.
    Copy,
    /// A fence.
    Fence,
    /// A call of an intrinsic.
    Intrinsic,
    /// Arithmetic, a comparison or a cast.
    Arithmetic,
}

/// Settings for the kernels with some name.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KernelSettings {
    /// The kernel's symbol, C++ name or source name; `*` stands for any text.
    pub name: String,
    /// How much its occupancy and bytes count; 1 if not given.
    pub weight: Option<u64>,
    /// The most LDS that it may have.
    pub max_bytes: Option<u64>,
    /// The fewest waves per SIMD that its LDS must allow.
    pub min_occupancy: Option<u32>,
}

fn first_version() -> u32 {
    1
}

impl CostModel {
    /// The shipped model of this name.
    pub fn shipped(name: &str) -> Option<Self> {
        let (_, text) = lds_rules::cost_models().find(|&(found, _)| found == name)?;
        Self::parse(name, text).ok()
    }

    /// Reads a model from YAML. `name` is for messages.
    pub fn parse(name: &str, text: &str) -> Result<Self, Diagnosis> {
        let mut model = Self::read(name, text)?;
        let default = lds_rules::cost_models()
            .find(|&(name, _)| name == lds_rules::DEFAULT)
            .map_or("", |(_, text)| text);
        let default = Self::read(lds_rules::DEFAULT, default)?;
        if model.order.is_empty() {
            model.order = default.order;
        }
        model.prices = default.prices.into_iter().chain(model.prices).collect();
        model.loop_weight = model.loop_weight.or(default.loop_weight);
        model.targets.extend(Self::read("targets.yaml", lds_rules::TARGETS)?.targets);
        Ok(model)
    }

    /// The JSON schema of a cost model's file.
    pub fn schema() -> String {
        format!("{:#}\n", schemars::schema_for!(Self).as_value())
    }

    /// The figures for a processor, which may carry features: `gfx90a:xnack+`.
    pub fn target(&self, cpu: &str) -> Option<&Target> {
        let cpu = cpu.split(':').next().unwrap_or(cpu);
        let named = |cpu| self.targets.iter().find(|target| target.cpus.iter().any(|known| known == cpu));
        named(cpu).or_else(|| named(lds_model::processors::successor(cpu)))
    }

    /// What to do about a processor that [`Self::target`] does not know.
    pub fn unknown_target_help(&self, cpu: &str) -> String {
        let known = self.targets.iter().flat_map(|target| &target.cpus).map(String::as_str);
        let guess = names::nearest(cpu, known).map(|near| format!("did you mean `{near}`? If not, "));
        format!(
            "{}describe it under `targets` in a cost model, and pass that with --cost",
            guess.unwrap_or_default()
        )
    }

    /// The price of an operation inside so many loops.
    pub(crate) fn price(&self, operation: Operation, loops: u32) -> u64 {
        let weight = self.loop_weight.unwrap_or(1).saturating_pow(loops).min(MAX_WEIGHT);
        self.prices.get(&operation).copied().unwrap_or(0) * weight
    }

    fn read(name: &str, text: &str) -> Result<Self, Diagnosis> {
        let invalid = |message: String| Diagnosis::error("cost-model", format!("{name}: {message}"));
        if text.len() > MAX_SIZE {
            return Err(invalid(format!("a cost model may have at most {}", names::bytes(MAX_SIZE as u64))));
        }
        let text = text.trim_start_matches('\u{feff}');
        let model: Self = serde_yaml::from_str(text).map_err(|error| {
            let mut diagnosis = invalid(error.to_string());
            if let Some(near) = misspelling(&error.to_string()) {
                diagnosis = diagnosis.with_help(format!("did you mean `{near}`?"));
            }
            match error.location() {
                Some(at) => diagnosis.with_label(
                    NamedSource::new(name, text.into()),
                    LabeledSpan::at_offset(at.index(), "here"),
                ),
                None => diagnosis,
            }
        })?;
        model.validate().map_err(invalid)?;
        Ok(model)
    }

    fn validate(&self) -> Result<(), String> {
        if self.version != 1 {
            return Err(format!("version is {}, and this lds-opt reads version 1", self.version));
        }
        if self.order.iter().filter(|level| level.is_charged()).count() > lds_solver::CHARGES {
            return Err(format!(
                "order: at most {} levels may hold terms that firings charge",
                lds_solver::CHARGES
            ));
        }
        let levels = self.order.iter().flat_map(Level::terms).map(|(_, weight)| ("order", weight));
        let prices = self.prices.values().map(|&price| ("prices", price));
        let kernels = self.kernels.iter().filter_map(|kernel| Some(("kernels", kernel.weight?)));
        let mut weights =
            levels.chain(prices).chain(kernels).chain(self.loop_weight.map(|w| ("loop_weight", w)));
        if let Some((key, weight)) = weights.find(|&(_, weight)| weight > MAX_WEIGHT) {
            return Err(format!("{key}: {weight} is above the largest weight or price, {MAX_WEIGHT}"));
        }
        self.targets.iter().enumerate().try_for_each(|(index, target)| {
            target.validate().map_err(|problem| format!("targets[{index}]: {problem}"))
        })
    }
}

impl Default for CostModel {
    fn default() -> Self {
        Self::shipped(lds_rules::DEFAULT).expect("the shipped model is valid")
    }
}

// By hand, as an untagged enum would hide which term is misspelled.
impl<'de> Deserialize<'de> for Level {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::IntoDeserializer;
        serde_untagged::UntaggedEnumVisitor::new()
            .expecting("a term, or a mapping from terms to weights")
            .string(|name| Term::deserialize(name.into_deserializer()).map(Level::Term))
            .map(|terms| terms.deserialize().map(Level::Sum))
            .deserialize(deserializer)
    }
}

/// The likely meaning of the first name in serde's "unknown field `a`, expected one of `b`, `c`".
fn misspelling(message: &str) -> Option<&str> {
    let mut quoted = message.split('`').skip(1).step_by(2);
    names::nearest(quoted.next()?, quoted)
}
