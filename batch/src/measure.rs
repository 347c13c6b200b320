//! The figures of a module that is already lowered, by whichever tool.

use crate::digest::Digest;
use crate::pool::{Handler, Reply, Task};
use crate::profiled::{ProfiledRecord, Profiler};
use crate::record::{Fault, Record};
use lds_engine::launch::Given;
use lds_engine::{Engine, Ir, KernelSummary, Module};
use lds_model::intrinsics::{KERNEL_ID, Meaning};
use lds_model::ir::Function;
use lds_model::types::space;
use std::collections::HashMap;

/// Measures the modules of a folder that has no records. Its engine places what a lowering leaves to the
/// back end, such as dynamic LDS that only a kernel uses.
pub struct Measurer<'a>(pub &'a Engine);

/// The same, with each kernel costed at its launch.
pub struct LaunchedMeasurer<'a> {
    engine: &'a Engine,
    given: &'a Given,
    profile: Option<lds_profile::Options>,
}

impl Handler for Measurer<'_> {
    fn settings(&self) -> Digest {
        Digest::of_engine(self.0)
    }

    fn handle(&self, task: &Task, bytes: Vec<u8>, send: &mut dyn FnMut(Reply)) {
        LaunchedMeasurer::new(self.0, &Given::default()).handle(task, bytes, send)
    }
}

impl Handler for LaunchedMeasurer<'_> {
    fn settings(&self) -> Digest {
        Digest::of((Digest::of_engine(self.engine), self.given, self.profile))
    }

    fn handle(&self, task: &Task, bytes: Vec<u8>, send: &mut dyn FnMut(Reply)) {
        let record = self.measure(task, &bytes);
        let record = record.unwrap_or_else(|fault| Record::new(&task.file).failed(fault).into());
        send(Reply::Done { record: record.into(), proof: None });
    }
}

impl<'a> LaunchedMeasurer<'a> {
    /// The engine is as for [`Measurer`].
    pub fn new(engine: &'a Engine, given: &'a Given) -> Self {
        Self { engine, given, profile: None }
    }

    /// Records each kernel's counts, if there are options for that.
    pub fn profiling(self, profile: Option<lds_profile::Options>) -> Self {
        Self { profile, ..self }
    }

    fn measure(&self, task: &Task, bytes: &[u8]) -> Result<ProfiledRecord, Fault> {
        let file = &task.file;
        let (mut ir, path) = (Ir::parse(file, bytes)?, task.input.to_string_lossy());
        let (module, _) = self.given.read(&ir, &path)?;
        let analysis = self.engine.analyze(&module)?;
        let kernels = analysis.kernels();
        let profile = self.profile.map(|options| {
            let mut profiler = Profiler::new(&analysis, (&ir, &module), (self.given, &path), options)?;
            profiler.firings.clear();
            analysis.apply(&mut ir)?;
            profiler.run(&ir)
        });
        let warning = "static LDS is left unplaced, and is counted as the default rules would place it";
        let warnings = is_unlowered(&module, &kernels).then(|| warning.into()).into_iter().collect();
        let record = Record { kernels, warnings, lookups: lookups_in(&module), ..Record::new(file) };
        Ok(ProfiledRecord { record, profile: profile.transpose()? })
    }
}

/// Whether some static variable has no address, and some kernel needs more than it states.
fn is_unlowered(module: &Module, kernels: &[KernelSummary]) -> bool {
    let mut variables = module.globals.iter().filter(|global| global.space == space::LDS);
    let has_unplaced = variables.any(|global| {
        global.address.is_none() && !global.is_alias && !global.is_barrier && module.types[global.ty].size > 0
    });
    let stated = |function: &Function| function.attribute("amdgpu-lds-size")?.split(',').next()?.parse().ok();
    let sizes: HashMap<_, u64> =
        module.functions.iter().map(|function| (&function.name, stated(function).unwrap_or(0))).collect();
    has_unplaced
        && kernels.iter().any(|kernel| sizes.get(&kernel.name).is_some_and(|&size| kernel.bytes > size))
}

/// How many functions read the kernel id.
pub(crate) fn lookups(ir: &Ir) -> u64 {
    // Most modules do not declare the intrinsic, which saves reading them again.
    ir.module().get_function(KERNEL_ID).map_or(0, |_| lookups_in(&ir.read()))
}

fn lookups_in(module: &Module) -> u64 {
    let is_read = |inst| module.meaning(inst) == Some(Meaning::KernelId);
    module.functions.iter().filter(|function| function.inst_ids().any(is_read)).count() as u64
}
