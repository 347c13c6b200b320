//! What the IR says about global memory and floating point, and the module's instructions and functions do not.

use lds_model::{ConstantId, FunctionId, InstId};
use std::collections::{BTreeMap, BTreeSet};

/// The default assumes the worst.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Annotations {
    /// The parameters that are `noalias`.
    pub noalias: BTreeSet<(FunctionId, u32)>,
    /// The fences that order global memory: all but those that `!mmra` confines to other address spaces.
    pub global_fences: BTreeSet<InstId>,
    /// The values of scalar floating-point constants. Only estimates use them.
    pub floats: BTreeMap<ConstantId, f64>,
    /// The predicate of each `fcmp`, by LLVM's number: 1 for equal, plus 2 for greater, 4 for less and 8 for
    /// unordered. Only estimates use them.
    pub float_predicates: BTreeMap<InstId, u8>,
}
