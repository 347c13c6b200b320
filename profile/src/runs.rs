//! Counts how often each block runs, for prices that rest on a profile.

use crate::Subject;
use lds_engine::launch::{Given, RunCounter};
use lds_engine::{Engine, Ir, Module};
use lds_model::{BlockId, FunctionId, InstId};
use lds_verify::Program;
use lds_verify::observe::{self, Observer, Origin};
use std::collections::BTreeMap;

/// Runs work-group 0 of each kernel as it is, at its launch.
#[derive(Debug)]
pub struct BlockCounter {
    /// It only lowers, to learn each kernel's processor and launch.
    engine: Engine,
}

struct Ends<'e> {
    module: &'e Module,
    runs: BTreeMap<BlockId, u64>,
}

impl BlockCounter {
    /// For modules that `engine` is to rewrite.
    pub fn new(engine: &Engine) -> Self {
        let mut own = Engine { cost: engine.cost.clone(), ..Engine::default() };
        (own.cost.order, own.options.cpu, own.options.effort) = (Vec::new(), engine.options.cpu.clone(), 0);
        Self { engine: own }
    }
}

impl RunCounter for BlockCounter {
    fn count(&self, given: &Given, ir: &Ir, path: &str, module: &mut Module) -> Vec<String> {
        let subjects =
            self.engine.analyze(module).and_then(|it| Subject::all(&it, ir, module, given, path, None));
        // What is wrong with the module is for the rewrite to say.
        let (subjects, _) = subjects.unwrap_or_default();
        let (program, mut failures) = (Program::from_module(ir.module()), Vec::new());
        let ids: BTreeMap<_, _> =
            module.function_ids().map(|id| (module.functions[id].name.clone(), id)).collect();
        for Subject { frame, launch, .. } in subjects {
            let mut ends = Ends { module, runs: BTreeMap::new() };
            match observe::run(&program, &frame.name, &launch.inputs(), &mut ends) {
                Ok(ending) if ending.stop.is_none() => {
                    let runs = Some(ends.runs);
                    module.launches.entry(ids[&frame.name]).or_default().runs = runs;
                }
                _ => failures.push(format!(
                    "kernel `{}` does not run to its end",
                    lds_engine::names::short(&frame.name)
                )),
            }
        }
        failures
    }
}

impl Observer for Ends<'_> {
    fn branch(&mut self, Origin { site, .. }: Origin, _: u64) {
        let inst = InstId(self.module.functions[FunctionId(site.function)].insts.start + site.instruction);
        *self.runs.entry(self.module.insts[inst].block).or_default() += 1;
    }
}
