//! Tries other rule sets on a module that is refused, and names the first with which it is not.

use crate::setup::RewriteArgs;
use itertools::Itertools;
use lds_engine::{Diagnosis, Engine, Ir, Module};
use miette::Diagnostic;

impl RewriteArgs {
    /// The refusal, with flags that were tried and work if there are any. `ir` must be unchanged.
    pub fn with_remedy(&self, refusal: Diagnosis, engine: &Engine, ir: &Ir, module: &Module) -> Diagnosis {
        let works = |flags: &&str| {
            let mut other = self.clone();
            for (flag, set) in flags.split(' ').tuples() {
                match flag {
                    "--rules" => other.args.rules = vec![set.into()],
                    _ if engine.rules.sets_in(set).is_empty() || flags.contains("--rules") => {
                        other.args.with.push(set.into())
                    }
                    _ => return false,
                }
            }
            let is_new = other.args.rules != self.args.rules || !flags.contains("--rules");
            let Some(Ok(Engine { rules, .. })) = is_new.then(|| other.engine()) else { return false };
            let trial = Engine { rules, ..engine.clone() };
            trial.stage(ir, module).and_then(|stages| stages.analyze()?.apply(&mut ir.clone())).is_ok()
        };
        let Some(flags) = lds_rules::remedies(refusal.kind()).find(works) else { return refusal };
        let help = refusal.help().map(|help| format!("{help}\n")).unwrap_or_default();
        refusal.with_help(format!("{help}it can be rewritten with `{flags}`"))
    }
}
