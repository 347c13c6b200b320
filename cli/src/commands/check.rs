//! `lds-opt check`.

use crate::output::{self, Format};
use crate::{Failure, setup};
use lds_dsl::{Loaded, Problem, Problems};
use miette::Diagnostic;
use serde_json::{Value, json};

/// Check rule files, without any IR
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Rule files, or the names of shipped sets
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let (mut code, mut all) = (0, Vec::new());
        for file in &self.files {
            let (rules, problems) = match load(file) {
                Ok(loaded) => (Some(loaded.rules.rules.len()), loaded.warnings),
                Err(problems) => {
                    code = code.max(if problems.is_unreadable() { 2 } else { 1 });
                    (None, problems.iter().cloned().collect())
                }
            };
            if self.format == Format::Text {
                problems.iter().for_each(|problem| output::diagnose(problem));
                if let Some(rules) = rules {
                    output::say(format!("{file}: ok, {rules} rule{}\n", if rules == 1 { "" } else { "s" }))?;
                }
            }
            all.extend(problems.iter().map(|problem| describe(file, problem)));
        }
        if self.format == Format::Json {
            output::print_json(&json!({ "version": output::JSON_VERSION, "problems": all }))?;
        }
        if code == 0 { Ok(()) } else { Err(Failure { code, ..Failure::silent() }) }
    }
}

fn load(file: &str) -> Result<Loaded, Problems> {
    let loaded = setup::load(&[setup::root(file)])?;
    let warnings = loaded.warnings.clone();
    lds_engine::rules::check_intrinsics(&loaded.rules)
        .map_err(|problems| Problems { warnings, ..problems })?;
    Ok(loaded)
}

fn describe(file: &str, problem: &Problem) -> Value {
    let label = problem.labels().and_then(|mut labels| labels.next());
    let place = label.and_then(|label| problem.source_code()?.read_span(label.inner(), 0, 0).ok());
    json!({
        "severity": if problem.is_warning() { "warning" } else { "error" },
        "message": problem.message(),
        "help": problem.advice(),
        "file": place.as_ref().and_then(|place| place.name()).unwrap_or(file),
        "line": place.as_ref().map(|place| place.line() + 1),
        "column": place.as_ref().map(|place| place.column() + 1),
    })
}
