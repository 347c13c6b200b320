//! lds-opt as an LLVM pass plugin.
//!
//! The C++ in `shim/` decides when to run and talks to LLVM's diagnostics. This side runs the engine.

mod ffi;
mod message;
mod settings;

use lds_engine::explain::Query;
use lds_engine::{Diagnosis, Ir, Listing};
use message::{Kind, Message};
use settings::{Settings, Setup};
use std::collections::HashMap;

/// Rewrites a module in place. It failed if one of the messages is an error.
fn rewrite(ir: &mut Ir, settings: &Settings) -> Vec<Message> {
    let setup = match settings.load() {
        Ok(setup) => setup,
        Err(failure) => return failure.diagnostics.iter().map(|error| Message::of_setup(&**error)).collect(),
    };
    let mut messages = Vec::new();
    if let Err(refusal) = run(ir, &setup, settings.wants_remarks, &mut messages) {
        messages.push(Message::of_diagnosis(Kind::Error, &refusal));
    }
    messages
}

fn run(
    ir: &mut Ir,
    setup: &Setup,
    wants_remarks: bool,
    messages: &mut Vec<Message>,
) -> Result<(), Diagnosis> {
    let path = ir.module().get_source_file_name().to_string_lossy().into_owned();
    let (module, unused) = setup.launches.read(ir, &path)?;
    // One launch file serves all the translation units of a build.
    let own = unused.iter().filter(|warning| warning.kind() != "foreign-launch");
    messages.extend(own.map(|warning| Message::of_diagnosis(Kind::Warning, warning)));
    let stages = setup.engine.stage(ir, &module)?;
    let mut analysis = stages.analyze()?;
    if wants_remarks {
        let query = Query { advise: true, ..Query::default() };
        let decisions = analysis.explain(ir, &Listing::default(), &query)?.decisions;
        let sited = decisions.iter().filter(|decision| !decision.is_about_module());
        messages.extend(sited.map(|decision| Message::of_decision(decision, ir)));
        let places: HashMap<_, _> = module.functions.iter().map(|function| &function.name).zip(0..).collect();
        let kernels = analysis.kernels();
        messages.extend(
            kernels.iter().map(|kernel| Message::of_frame(kernel, places.get(&kernel.name).copied())),
        );
    }
    let rewritten =
        analysis.apply(ir).map_err(|error| setup.args.with_remedy(error, &setup.engine, ir, &module))?;
    let own = rewritten.warnings.iter().filter(|warning| !warning.is_about_absent_name());
    messages.extend(own.map(|warning| Message::of_diagnosis(Kind::Warning, warning)));
    if setup.denies_over_budget {
        messages.extend(rewritten.over_budget.iter().map(|note| Message::of_diagnosis(Kind::Error, note)));
    }
    Ok(())
}
