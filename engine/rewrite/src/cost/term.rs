//! The quantities that a cost model can name.

use crate::names;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A quantity to make small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Term {
    /// Waves per SIMD that LDS takes away, with the hardware's granule.
    Occupancy,
    /// The same as `llc` counts them.
    LlcOccupancy,
    /// The gain that the rules declare, negated, and their costs on terms that the model does not name.
    Gain,
    /// Bytes rounded up to the granule; exact bytes where a kernel has dynamic LDS.
    Allocated,
    /// The prices of the operations that rules emit.
    Access,
    /// Exact bytes.
    Bytes,
    /// The same as `occupancy`. A model that names it lets optional firings lower a tier.
    Tier,
    /// A model that names it withdraws the firings with which the back end loses a wave or spills.
    Backend,
    /// The LDS cycles that firings add to a work-group.
    Cycles,
    /// The instructions that they add to its waves.
    Instructions,
    /// The barriers that they make it pass.
    Barriers,
    /// A term that rules charge with `cost`.
    #[serde(untagged)]
    Named(&'static str),
}

impl Term {
    const BUILT_IN: [(Term, &str); 11] = [
        (Self::Occupancy, "occupancy"),
        (Self::LlcOccupancy, "llc-occupancy"),
        (Self::Gain, "gain"),
        (Self::Allocated, "allocated"),
        (Self::Access, "access"),
        (Self::Bytes, "bytes"),
        (Self::Tier, "tier"),
        (Self::Backend, "backend"),
        (Self::Cycles, "cycles"),
        (Self::Instructions, "instructions"),
        (Self::Barriers, "barriers"),
    ];

    /// The term with this name.
    pub fn named(name: &str) -> Self {
        let known = Self::BUILT_IN.iter().find(|(_, known)| *known == name);
        known.map_or_else(|| Self::Named(egg::Symbol::from(name).as_str()), |&(term, _)| term)
    }

    pub(crate) fn built_in_names() -> impl Iterator<Item = &'static str> + Clone {
        Self::BUILT_IN.iter().map(|&(_, name)| name)
    }

    /// Whether firings add to it one by one, whatever the frames.
    pub(crate) fn is_charged(self) -> bool {
        matches!(self, Self::Cycles | Self::Instructions | Self::Barriers | Self::Named(_))
    }

    pub(crate) fn for_solver(self) -> Option<lds_solver::Term> {
        Some(match self {
            Self::Occupancy | Self::Tier => lds_solver::Term::Occupancy,
            Self::LlcOccupancy => lds_solver::Term::LlcOccupancy,
            Self::Gain => lds_solver::Term::Gain,
            Self::Allocated => lds_solver::Term::Allocated,
            Self::Access => lds_solver::Term::Access,
            Self::Bytes => lds_solver::Term::Bytes,
            _ => return None,
        })
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Named(name) => f.write_str(name),
            _ => f.write_str(Self::BUILT_IN.iter().find(|(term, _)| term == self).map_or("", |row| row.1)),
        }
    }
}

impl<'de> Deserialize<'de> for Term {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Name;
        impl serde::de::Visitor<'_> for Name {
            type Value = Term;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a term")
            }

            fn visit_str<E: serde::de::Error>(self, name: &str) -> Result<Term, E> {
                match (Term::named(name), names::nearest(name, Term::built_in_names())) {
                    (Term::Named(_), Some(near)) => Err(E::custom(format!(
                        "unknown term `{name}`: did you mean `{near}`? One of your own must differ more"
                    ))),
                    (term, _) => Ok(term),
                }
            }
        }
        deserializer.deserialize_str(Name)
    }
}
