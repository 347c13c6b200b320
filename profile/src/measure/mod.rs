//! Compiles kernels, runs them, and puts their figures together.

mod breakdown;
mod runs;

use crate::figures::{Backend, Counts, Figures, Stop, StopCause};
use crate::profile::{Measurement, Variable};
use crate::subject::Subject;
use breakdown::Breakdown;
use itertools::Itertools;
use lds_engine::{BackendError, Ir};
use lds_model::banks::Family;
use lds_verify::observe::{Cause, Stopped};
use lds_verify::{OptionsError, Program};
use runs::Runs;
use std::collections::HashMap;

/// How kernels are run.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Decides the values in global memory, and the arguments that are not given.
    pub seed: u64,
    /// The most operations that the waves of one run may execute together.
    pub steps: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 0, steps: lds_verify::Options::default().steps }
    }
}

/// Measures kernels of a rewritten module, in the order given. It forks, as [`lds_engine::Compilation`] says.
///
/// # Errors
/// If an argument's value does not suit its parameter.
pub fn measure(ir: &Ir, subjects: &[Subject], options: &Options) -> Result<Vec<Measurement>, OptionsError> {
    let mut measurer = Measurer { ir, options, done: HashMap::new() };
    for cpu in subjects.iter().map(|subject| &subject.frame.cpu).unique() {
        measurer.measure(cpu, &subjects.iter().filter(|subject| subject.frame.cpu == *cpu).collect_vec())?;
    }
    Ok(subjects.iter().filter_map(|subject| measurer.done.remove(&subject.frame.name)).collect())
}

struct Measurer<'a> {
    ir: &'a Ir,
    options: &'a Options,
    done: HashMap<String, Measurement>,
}

impl Measurer<'_> {
    /// One kernel can make the back end give up on all, so a set that fails is tried in halves.
    fn measure(&mut self, cpu: &str, subjects: &[&Subject]) -> Result<(), OptionsError> {
        let names = subjects.iter().map(|subject| subject.frame.name.as_str()).collect_vec();
        let compilation = self.ir.compilation(cpu, &names);
        let compiled = compilation.compile();
        if compiled.is_err() && subjects.len() > 1 {
            return subjects.chunks(subjects.len().div_ceil(2)).try_for_each(|half| self.measure(cpu, half));
        }
        let prepared = compilation.prepare();
        let program = Program::from_module(prepared.as_ref().unwrap_or(self.ir).module());
        let failure = compiled.as_ref().err().map(|error| failure(error, prepared.is_ok()));
        let failure = failure.or(prepared.as_ref().err().map(|error| self::failure(error, false)));
        let mut backends: HashMap<_, _> =
            compiled.into_iter().flatten().map(|kernel| (kernel.name.clone(), kernel.into())).collect();
        for subject in subjects {
            let runs = Runs::new(&program, subject, self.options)?;
            let mut measurement = measurement(&program, subject, runs, backends.remove(&subject.frame.name));
            measurement.figures.notes.extend(failure.clone());
            self.done.insert(measurement.name.clone(), measurement);
        }
        Ok(())
    }
}

fn failure(error: &BackendError, is_prepared: bool) -> String {
    let loss = if is_prepared { "" } else { ", so accesses are counted as the IR has them" };
    format!("the back end cannot compile it{loss}: {error}")
}

fn measurement(program: &Program, subject: &Subject, runs: Runs, backend: Option<Backend>) -> Measurement {
    let mut counts = Counts::default();
    runs.tally.counts().for_each(|(.., part)| counts += part);
    let breakdown = Breakdown { program, runs: &runs, frame: &subject.frame };
    let variables = breakdown.variables();
    Measurement {
        name: subject.frame.name.clone(),
        cpu: subject.frame.cpu.clone(),
        wave_size: runs.tally.wave_size,
        figures: Figures {
            counts,
            operations: runs.operations,
            complete: runs.stop.is_none(),
            stop: runs.stop.as_ref().map(|stopped| stop(program, stopped)),
            depends_on_data: runs.depends_on_data,
            depends_on_arguments: runs.depends_on_arguments,
            lds_occupancy: subject.frame.occupancy,
            backend,
            notes: notes(subject, &runs, &counts, &variables),
        },
        variables,
        lines: breakdown.lines(),
        accesses: breakdown.accesses(),
        launch: runs.launch,
    }
}

fn stop(program: &Program, stopped: &Stopped) -> Stop {
    let cause = match stopped.cause {
        Cause::Steps => StopCause::StepLimit,
        Cause::OutsideLds { .. } => StopCause::OutOfBounds,
        Cause::Crash => StopCause::Crash,
        _ => StopCause::Unsupported,
    };
    let place = breakdown::source_line(program, stopped.site)
        .map_or_else(|| format!("`{}`", program.instruction(stopped.site).text), |line| line.to_string());
    Stop { cause, message: format!("work-item {} {}, at {place}", stopped.item, stopped.description) }
}

fn notes(subject: &Subject, runs: &Runs, counts: &Counts, variables: &[Variable]) -> Vec<String> {
    let (frame, wave_size) = (&subject.frame, runs.tally.wave_size);
    let (family, has_lds) = (Family::of(&frame.cpu), frame.bytes > 0 || frame.dynamic);
    let mut notes = Vec::new();
    if counts.lds_instructions == 0 {
        let why = if has_lds {
            "although the kernel has LDS: check its launch and arguments"
        } else {
            "as the kernel has no LDS"
        };
        notes.push(format!("no LDS access ran, {why}"));
    } else if let Some(like) = family.assumption {
        notes.push(format!("the banks of {} are not known, and are taken to be those of {like}", frame.cpu));
    } else if wave_size > family.wave_size {
        notes.push(format!(
            "the phases of wave64 on {} are not known: each half counts as a wave32",
            frame.cpu
        ));
    }
    if variables.iter().any(|variable| variable.name.starts_with(breakdown::PRIVATE_ARRAY)) {
        notes.push("the back end moves private arrays into LDS, and their accesses count too".into());
    }
    if counts.barriers > 0 && runs.launch.work_items() as usize <= wave_size {
        notes.push("the group is one wave, so its barriers wait for no other".into());
    }
    notes
}
