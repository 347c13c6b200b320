//! Tries other rule sets on a module that is refused, and names the first with which it is not.

use crate::setup::RewriteArgs;
use itertools::Itertools;
use lds_engine::{Diagnosis, Engine, Ir, Module};
use miette::Diagnostic;

impl RewriteArgs {
    /// The refusal, with flags that were tried and work if there are any. `ir` must be unchanged.
    pub fn with_remedy(&self, refusal: Diagnosis, engine: &Engine, ir: &Ir, module: &Module) -> Diagnosis {
        let works = |flags: &&str| {
            let other = self.with_flags(flags, engine).and_then(|other| other.engine().ok());
            let Some(Engine { rules, .. }) = other else { return false };
            let trial = Engine { rules, ..engine.clone() };
            trial.stage(ir, module).and_then(|stages| stages.analyze()?.apply(&mut ir.clone())).is_ok()
        };
        let Some(flags) = lds_rules::remedies(refusal.kind()).find(works) else { return refusal };
        let help = refusal.help().map(|help| format!("{help}\n")).unwrap_or_default();
        refusal.with_help(format!("{help}it can be rewritten with `{flags}`"))
    }

    /// These arguments with more flags. `None` if that would only load the sets of `engine` again.
    fn with_flags(&self, flags: &str, engine: &Engine) -> Option<Self> {
        let sets_of =
            |wanted| flags.split(' ').tuples().filter(move |&(flag, _)| flag == wanted).map(|(_, set)| set);
        let mut other = self.clone();
        other.args.with.extend(sets_of("--with").map(Into::into));
        let is_new = match sets_of("--rules").next() {
            Some(set) => {
                other.args.rules = vec![set.into()];
                other.args.rules != self.args.rules
            }
            None => sets_of("--with").all(|set| !engine.rules.has_set(set)),
        };
        is_new.then_some(other)
    }
}
