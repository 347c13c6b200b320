//! `lds-opt test`: the tests inside rule files.

use crate::output::{self, Format};
use crate::{Failure, setup};
use lds_dsl::Root;
use lds_dsl::checked::{Expectation, Test};
use lds_dsl::source::{Sources, Span};
use lds_engine::{Analysis, Diagnosis, Engine, Ir, Options, Outcome, Rewritten};
use lds_verify::{Program, Verdict};
use miette::{LabeledSpan, MietteDiagnostic, Report};
use serde_json::json;

/// The processor of a test's kernels that name none.
const TEST_CPU: &str = "gfx942";

/// Run the tests in rule files, and verify each rewrite
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Rule files, or the names of shipped sets
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// Why a test failed, and the place in it to show.
struct Miss(Span, String);

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let (mut results, mut failed) = (Vec::new(), 0);
        for file in &self.files {
            let rules = setup::load(&[setup::root(file)])?.rules;
            for test in &rules.tests {
                let miss = run(test, engine(file, test)?).err();
                failed += usize::from(miss.is_some());
                results.push(json!({ "file": file, "name": test.name, "passed": miss.is_none(), "reason": miss.as_ref().map(|miss| &miss.1) }));
                if self.format == Format::Text {
                    output::say(format!(
                        "{} {file}: {}\n",
                        if miss.is_some() { "FAIL" } else { "ok  " },
                        test.name
                    ))?;
                    miss.inspect(|miss| output::diagnose(&*miss.report(&rules.sources)));
                }
            }
        }
        match self.format {
            Format::Text => output::say(format!("{} passed, {failed} failed\n", results.len() - failed))?,
            Format::Json => {
                output::print_json(&json!({ "version": output::JSON_VERSION, "tests": results }))?
            }
        }
        if failed == 0 { Ok(()) } else { Err(Failure::silent()) }
    }
}

impl Miss {
    fn report(&self, sources: &Sources) -> Report {
        Report::new(MietteDiagnostic::new(&self.1).with_label(LabeledSpan::underline(self.0)))
            .with_source_code(sources.named(self.0))
    }
}

fn engine(file: &str, test: &Test) -> Result<Engine, Failure> {
    let roots: Vec<_> =
        [setup::root(file)].into_iter().chain(test.with.iter().cloned().map(Root::Shipped)).collect();
    let mut rules = setup::load(&roots)?.rules;
    for (name, value) in &test.parameters {
        rules.set_parameter_value(name, value.clone()).map_err(Failure::unusable)?;
    }
    rules.test_equalities()?;
    Ok(Engine {
        rules,
        cost: Default::default(),
        options: Options { cpu: Some(TEST_CPU.into()), ..Options::default() },
    })
}

fn run(test: &Test, engine: Engine) -> Result<(), Miss> {
    let mut ir =
        Ir::parse("its IR", test.ir.as_bytes()).map_err(|error| Miss(test.span, error.to_string()))?;
    ir.assume_amdhsa();
    let (before, module) = (Program::from_module(ir.module()), ir.read());
    let stages = engine.stage(&ir, &module);
    let analysis = stages.as_ref().map_err(Clone::clone).and_then(|stages| stages.analyze());
    let result = analysis.as_ref().map_err(Clone::clone).and_then(|analysis| analysis.apply(&mut ir));
    let expects_error =
        test.expectations.iter().any(|(expectation, _)| matches!(expectation, Expectation::Error(_)));
    if let (Err(error), false) = (&result, expects_error) {
        return Err(Miss(test.span, format!("the module is refused: {error}")));
    }
    for (expectation, span) in &test.expectations {
        meets(expectation, analysis.as_ref().ok(), &result).map_err(|found| Miss(*span, found))?;
    }
    if expects_error {
        return Ok(());
    }
    let options = lds_verify::Options { cpu: engine.options.cpu.clone(), ..Default::default() };
    match lds_verify::verify(&before, &Program::from_module(ir.module()), &options) {
        Ok(report) if report.kernels.iter().all(|kernel| kernel.verdict == Verdict::Same) => Ok(()),
        Ok(report) => Err(Miss(test.span, format!("the rewrite does not verify:\n{report}"))),
        Err(error) => Err(Miss(test.span, error.to_string())),
    }
}

/// Says what happened instead, if the expectation is not met.
fn meets(
    expectation: &Expectation,
    analysis: Option<&Analysis>,
    result: &Result<Rewritten, Diagnosis>,
) -> Result<(), String> {
    let (rule, fires, blocked) = match (expectation, result) {
        (Expectation::Error(text), Err(error)) if error.to_string().contains(text) => return Ok(()),
        (Expectation::Error(_), Ok(_)) => return Err("the module is accepted".into()),
        (Expectation::Error(_) | Expectation::Bytes(..), Err(error)) => {
            return Err(format!("the error is: {error}"));
        }
        (Expectation::Bytes(name, bytes), Ok(rewritten)) => {
            return match rewritten.kernels.iter().find(|kernel| kernel.name == *name) {
                Some(kernel) if kernel.bytes == *bytes => Ok(()),
                Some(kernel) => Err(format!("kernel `{name}` has {} bytes", kernel.bytes)),
                None => Err(format!("there is no kernel `{name}`")),
            };
        }
        (Expectation::Fires(rule), _) => (rule, true, false),
        (Expectation::Skips(rule), _) => (rule, false, false),
        (Expectation::Blocked(rule), _) => (rule, false, true),
    };
    let analysis = analysis.ok_or("the rules could not be applied")?;
    let outcomes =
        analysis.tally().remove(rule).ok_or_else(|| format!("no rule in use is named `{rule}`"))?;
    let (has_fired, is_blocked) = (outcomes.contains_key(&Outcome::Applied), analysis.is_blocked(rule));
    if fires && has_fired || blocked && is_blocked || !(fires || blocked || has_fired || is_blocked) {
        return Ok(());
    }
    let counts: Vec<_> = outcomes.iter().map(|(outcome, count)| format!("{count} {outcome}")).collect();
    Err(format!(
        "the outcomes of rule `{rule}` are: {}",
        if counts.is_empty() { "no match".into() } else { counts.join(", ") }
    ))
}
