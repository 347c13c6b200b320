//! What the stages before the last one did.

use crate::diagnosis::Diagnosis;
use crate::outcome::Tally;
use crate::pass::Pass;
use lds_model::ir::Module;
use lds_model::plan::Plan;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;
use std::rc::Rc;

/// The input, or what some round made of it.
#[derive(Clone)]
pub enum Version<'a> {
    Input(&'a Module),
    Changed(Rc<Module>),
}

/// One pass of an early stage.
pub struct Round<'a> {
    pub module: Version<'a>,
    pub pass: Pass,
    pub plan: Plan,
    pub summary: Summary,
}

/// What is kept of a round's analysis. `explain` runs it again for the rest.
#[derive(Default)]
pub struct Summary {
    pub tally: Tally,
    pub blocked: BTreeSet<String>,
    pub firings_by_kernel: BTreeMap<String, BTreeMap<String, u64>>,
    /// The symbols of all variables, also of those that unchosen firings would make.
    pub variables: Vec<String>,
    pub warnings: Vec<Diagnosis>,
    pub over_budget: Vec<Diagnosis>,
    /// Why nothing of it was emitted, and the module is refused.
    pub refusal: Option<Diagnosis>,
}

impl Deref for Version<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        match self {
            Self::Input(module) => module,
            Self::Changed(module) => module,
        }
    }
}
