//! What the IR says about global memory, and the module's instructions and functions do not.

use lds_model::{FunctionId, InstId};
use std::collections::BTreeSet;

/// The default assumes the worst.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Annotations {
    /// The parameters that are `noalias`.
    pub noalias: BTreeSet<(FunctionId, u32)>,
    /// The fences that order global memory: all but those that `!mmra` confines to other address spaces.
    pub global_fences: BTreeSet<InstId>,
}
