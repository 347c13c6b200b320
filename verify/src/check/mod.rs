//! Compares the kernels of two programs.

mod describe;
mod evidence;
mod judge;
mod launches;
mod outputs;
mod pairing;
mod reach;
mod search;

use rustc_hash::FxHashMap;

use self::search::Search;
use crate::options::{Given, Options, OptionsError};
use crate::program::{Kernel, Program};
use crate::report::{Coverage, Fault, FaultKind, KernelReport, Report, Verdict};
use crate::run::{Launch, Outcome, Setup, Spare, run};

/// The version of the report's JSON form.
const VERSION: u32 = 1;

/// A kernel of one of the two programs.
#[derive(Clone, Copy)]
struct Side<'a> {
    name: &'static str,
    program: &'a Program,
    kernel: usize,
}

impl<'a> Side<'a> {
    fn run(self, launch: &'a Launch, setup: Setup, spare: &mut Spare) -> Outcome<'a> {
        run(self.program, self.kernel, launch, setup, spare)
    }
}

/// The two versions of a kernel.
struct Pair<'a> {
    before: Side<'a>,
    after: Side<'a>,
    /// BEFORE's.
    kernel: &'a Kernel,
    options: &'a Options,
    given: Given,
}

/// Runs each kernel of `before` and its namesake in `after`, and compares what they write to global memory.
///
/// # Errors
/// If an option is out of range, or names a kernel or a parameter that `before` lacks.
pub fn verify(before: &Program, after: &Program, options: &Options) -> Result<Report, OptionsError> {
    options.check(before)?;
    let selected = before.kernels().filter(|(_, function, _)| options.selects(function));
    let selected: Vec<_> = selected
        .map(|(id, function, kernel)| Ok((id, kernel, options.given(function, &kernel.parameters)?)))
        .collect::<Result<_, _>>()?;
    let namesakes: FxHashMap<_, _> = after.kernels().map(|(id, f, kernel)| (&f.name, (id, kernel))).collect();
    let mut spare = Spare::default();
    let kernels = selected.into_iter().map(|(id, kernel, given)| {
        let before = Side { name: "BEFORE", program: before, kernel: id };
        match namesakes.get(&before.program.functions[id].name) {
            None => missing(before, "AFTER has no such kernel"),
            Some((_, other)) if !has_same_parameters(kernel, other) => {
                missing(before, "AFTER's kernel has other parameters")
            }
            Some(&(id, _)) => {
                let after = Side { name: "AFTER", program: after, kernel: id };
                Search::run(&Pair { before, after, kernel, options, given }, &mut spare)
            }
        }
    });
    Ok(Report { version: VERSION, kernels: kernels.collect() })
}

fn has_same_parameters(a: &Kernel, b: &Kernel) -> bool {
    let sizes = |kernel: &Kernel| -> Vec<Vec<_>> {
        kernel
            .parameters
            .iter()
            .map(|p| p.parts.iter().map(|part| (p.offset + part.offset, part.bits)).collect())
            .collect()
    };
    sizes(a) == sizes(b)
}

fn missing(before: Side, reason: &str) -> KernelReport {
    KernelReport {
        name: before.program.functions[before.kernel].name.clone(),
        verdict: Verdict::Differs,
        reason: Some(reason.into()),
        fault: Some(Fault { kind: FaultKind::MissingKernel, at: None, variables: Vec::new() }),
        lds_accesses: Coverage { ran: 0, total: reach::lds_accesses(before.program, before.kernel).len() },
        bytes_compared: 0,
        launches: Vec::new(),
        notes: Vec::new(),
    }
}
