//! The launch at which a kernel is costed.

use crate::cost::{MAX_GROUP_SIZE, group_size_range};
use lds_facts::Facts;
use lds_model::ir::Launch;
use lds_model::{FunctionId, GlobalId};
use schemars::JsonSchema;
use serde::Serialize;

/// How a kernel's group size is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Source {
    /// The user promised it.
    Promised,
    /// The user gave it as a hint.
    Given,
    /// The IR requires it.
    Required,
    /// It is guessed from how the kernel's ids index LDS.
    Guessed,
    /// Only the IR's bounds are known, which are 1 to 1,024 unless it states others.
    Bounds,
}

/// A kernel's most likely launch.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Expected {
    /// `None` if only bounds are known.
    pub shape: Option<[u32; 3]>,
    pub source: Source,
    pub dynamic_bytes: Option<u64>,
    pub is_dynamic_promised: bool,
}

impl Expected {
    /// `variables` are those that the kernel itself names. `traced_static` gives the static bytes that a profiler
    /// saw in it, or `None` if it has no dynamic LDS.
    pub fn of(
        facts: &Facts,
        kernel: FunctionId,
        variables: &[GlobalId],
        traced_static: impl FnOnce() -> Option<u64>,
    ) -> Self {
        let (function, nothing) = (&facts.module.functions[kernel], Launch::default());
        let given = facts.module.launches.get(&kernel).unwrap_or(&nothing);
        let is_possible = |shape: &[u32; 3]| {
            (1..=MAX_GROUP_SIZE).contains(&shape.iter().copied().fold(1, u32::saturating_mul))
        };
        let guess = || {
            (group_size_range(function) == (1, MAX_GROUP_SIZE)).then(|| facts.guess_group(kernel, variables))
        };
        let (shape, source) = match (given.group_shape, function.group_shape.filter(is_possible)) {
            (Some(shape), _) => {
                (Some(shape), if given.is_promised { Source::Promised } else { Source::Given })
            }
            (_, Some(shape)) => (Some(shape), Source::Required),
            _ => guess().flatten().map_or((None, Source::Bounds), |shape| (Some(shape), Source::Guessed)),
        };
        let traced = || given.total_bytes.and_then(|total| Some(total.saturating_sub(traced_static()?)));
        let is_dynamic_promised = given.is_promised && given.dynamic_bytes.is_some();
        Self { shape, source, dynamic_bytes: given.dynamic_bytes.or_else(traced), is_dynamic_promised }
    }

    /// The work-items in a group.
    pub fn size(&self) -> Option<u32> {
        self.shape.map(|shape| shape.iter().product())
    }
}
