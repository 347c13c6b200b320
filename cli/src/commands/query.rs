//! `lds-opt query`.

use crate::Failure;
use crate::launch::LaunchArgs;
use crate::output::{self, Format};
use crate::setup::{self, ModuleArgs};
use crate::source::{InputArgs, Source};
use lds_dsl::Root;
use lds_engine::launch::Given;
use lds_engine::survey::{Bound, Found};
use lds_engine::{Engine, Listing, Module};
use serde::Serialize;
use serde_json::{Map, Value, json};
use std::path::PathBuf;

/// The processor of kernels that name none; few patterns depend on it.
const ASSUMED_CPU: &str = "gfx942";

/// List and count the matches of a pattern
#[derive(Debug, clap::Args)]
#[command(after_help = "Example: lds-opt query 'v: lds used in f: function where v.size > 1024' *.bc")]
pub struct Args {
    /// What may follow `match` in a rule, with its `where`
    pattern: String,
    /// LLVM IR, as text or bitcode; kernels without a processor are taken to be for gfx942
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print only the counts
    #[arg(long)]
    count: bool,
    /// How to print the matches
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    module: ModuleArgs,
    #[command(flatten)]
    launch: LaunchArgs,
    #[command(flatten)]
    source: InputArgs,
}

#[derive(Serialize)]
struct Match {
    file: String,
    /// The function and the line of the first instruction bound. For bitcode, the line is `llvm-dis`'s or near it.
    function: Option<String>,
    line: Option<usize>,
    bindings: Map<String, Value>,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let text = format!("rule query {{ match\n{}\n}}\n", self.pattern);
        let mut engine =
            self.module.engine(setup::load(&[Root::Text { path: "<pattern>".into(), text }])?.rules)?;
        let cpu = engine.options.cpu.clone();
        engine.options.cpu.get_or_insert(ASSUMED_CPU.into());
        let given = self.launch.given()?;
        let (mut all, mut counts, mut failure) = (Vec::new(), Map::new(), None::<Failure>);
        for path in &self.files {
            match self
                .source
                .read(path, cpu.as_deref(), None)
                .and_then(|source| matches(&engine, &given, &source))
            {
                Ok(found) => {
                    counts.insert(path.display().to_string(), found.len().into());
                    all.extend(found);
                }
                // One bad module should not cost the counts of a whole corpus.
                Err(bad) => {
                    bad.diagnostics.iter().for_each(|diagnostic| output::diagnose(&**diagnostic));
                    failure = Some(Failure {
                        code: bad.code.max(failure.map_or(0, |worst| worst.code)),
                        ..Failure::silent()
                    });
                }
            }
        }
        let (total, listed) = (all.len(), if self.count { &[][..] } else { &all });
        if self.format == Format::Json {
            output::print_json(
                &json!({ "version": output::JSON_VERSION, "count": total, "files": counts, "matches": listed }),
            )?;
        } else {
            let by_file =
                counts.iter().filter(|_| self.count).map(|(file, count)| format!("{file}: {count}\n"));
            let summary = format!(
                "{total} match{} in {} file{}\n",
                if total == 1 { "" } else { "es" },
                counts.len(),
                if counts.len() == 1 { "" } else { "s" }
            );
            output::say(
                listed.iter().map(Match::to_line).chain(by_file).chain([summary]).collect::<String>(),
            )?;
        }
        failure.map_or(Ok(()), Err)
    }
}

fn matches(engine: &Engine, given: &Given, source: &Source) -> Result<Vec<Match>, Failure> {
    let module = source.launched(given)?;
    let found =
        engine.analyze(&module).map_err(|error| Failure::refused(error.in_file(&source.name)))?.found();
    if found.is_empty() {
        return Ok(Vec::new());
    }
    let listing = source.listing(&module);
    let line_ends: Vec<_> = listing.text().match_indices('\n').map(|(at, _)| at).collect();
    Ok(found.iter().map(|found| Match::new(found, &source.name, &module, &listing, &line_ends)).collect())
}

impl Match {
    fn new(found: &Found, file: &str, module: &Module, listing: &Listing, line_ends: &[usize]) -> Self {
        let shown = |bound: &Bound| match *bound {
            Bound::Inst(inst) => json!(listing.span(inst).map(|span| &listing.text()[span])),
            Bound::Symbol(ref symbol) => json!(symbol),
            Bound::Int(value) => json!(value),
            Bound::Value(value) => json!(listing.name(value).unwrap_or("a constant")),
        };
        let inst = found
            .bindings
            .iter()
            .find_map(|(_, bound)| if let Bound::Inst(inst) = *bound { Some(inst) } else { None });
        Self {
            file: file.to_owned(),
            function: inst.map(|inst| module.functions[module.function_of(inst)].name.clone()),
            line: inst
                .and_then(|inst| listing.span(inst))
                .map(|span| line_ends.partition_point(|&end| end < span.start) + 1),
            bindings: found.bindings.iter().map(|(name, bound)| (name.clone(), shown(bound))).collect(),
        }
    }

    fn to_line(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let function = self.function.as_ref().map(|function| format!(" in {function}:")).unwrap_or_default();
        let bindings = self.bindings.iter().map(|(name, value)| format!(" {name}={value}"));
        format!("{}{line}:{function}{}\n", self.file, bindings.collect::<String>())
    }
}
