//! Compares the kernels of two programs.

mod blame;
mod describe;
mod evidence;
mod fitness;
mod guards;
mod judge;
mod knobs;
mod launches;
mod layout;
mod outputs;
mod pairing;
mod reach;
mod search;
mod sequel;
mod variations;

use rustc_hash::FxHashMap;

use self::evidence::Evidence;
pub(crate) use self::reach::Reach;
use self::search::Search;
use crate::options::{Given, Options, OptionsError};
use crate::program::{Kernel, Program};
use crate::report::{Fault, FaultKind, KernelReport, Report};
use crate::run::{Context, Launch, Outcome, Setup, Spare, run};

/// The version of the report's JSON form.
const VERSION: u32 = 1;

/// A kernel of one of the two programs.
#[derive(Clone, Copy)]
struct Side<'a> {
    name: &'static str,
    program: &'a Program,
    kernel: usize,
    reach: &'a Reach,
}

impl<'a> Side<'a> {
    fn kernel(self) -> &'a Kernel {
        self.program.functions[self.kernel].kernel.as_ref().expect("a side is a kernel")
    }

    fn run(self, launch: &'a Launch, setup: Setup, spare: &mut Spare) -> Outcome<'a> {
        run(self.program, self.kernel, launch, setup, spare, Context::default())
    }
}

/// The two versions of a kernel.
struct Pair<'a> {
    before: Side<'a>,
    after: Side<'a>,
    options: &'a Options,
    given: Given,
    modules: &'a Modules<'a>,
}

struct Modules<'a> {
    before: &'a Program,
    after: &'a Program,
    /// AFTER's kernels.
    namesakes: FxHashMap<&'a str, usize>,
    options: &'a Options,
}

impl Modules<'_> {
    /// Pairs a kernel of BEFORE with its namesake, if it has one.
    fn with_pair<T>(&self, kernel: usize, given: Given, action: impl FnOnce(&Pair) -> T) -> Option<T> {
        let namesake = *self.namesakes.get(&self.before.functions[kernel].name[..])?;
        let reaches = [Reach::of(self.before, kernel), Reach::of(self.after, namesake)];
        Some(action(&Pair {
            before: Side { name: "BEFORE", program: self.before, kernel, reach: &reaches[0] },
            after: Side { name: "AFTER", program: self.after, kernel: namesake, reach: &reaches[1] },
            options: self.options,
            given,
            modules: self,
        }))
    }

    fn check(&self, kernel: usize, given: Given, spare: &mut Spare) -> KernelReport {
        let missing = |reach: &Reach, reason: String| {
            let mut evidence = Evidence::new(reach, reach);
            evidence.fault =
                Some((reason, Fault { kind: FaultKind::MissingKernel, at: None, variables: Vec::new() }));
            evidence
        };
        let evidence = self.with_pair(kernel, given, |pair| match pair.lost_launch() {
            Some(reason) => missing(pair.before.reach, reason),
            None => Search::run(pair, spare),
        });
        evidence
            .unwrap_or_else(|| missing(&Reach::of(self.before, kernel), "AFTER has no such kernel".into()))
            .report(self.before.functions[kernel].name.clone())
    }
}

/// Runs each kernel of `before` and its namesake in `after`, and compares what they write to global memory.
///
/// # Errors
/// If an option is out of range, or names a kernel or a parameter that `before` lacks.
pub fn verify(before: &Program, after: &Program, options: &Options) -> Result<Report, OptionsError> {
    options.check(before)?;
    let selected = before.kernels().filter(|(_, function, _)| options.selects(function));
    let selected: Vec<_> = selected
        .map(|(id, function, kernel)| Ok((id, options.given(function, &kernel.parameters)?)))
        .collect::<Result<_, _>>()?;
    let namesakes = after.kernels().map(|(id, function, _)| (&function.name[..], id)).collect();
    let (modules, mut spare) = (Modules { before, after, namesakes, options }, Spare::default());
    let kernels = selected.into_iter().map(|(id, given)| modules.check(id, given, &mut spare));
    Ok(Report { version: VERSION, kernels: kernels.collect() })
}
