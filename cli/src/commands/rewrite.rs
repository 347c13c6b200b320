//! `lds-opt rewrite`.

use super::verify::{self, Launched, VerifyArgs};
use crate::Failure;
use crate::files::{self, Source};
use crate::launch::LaunchArgs;
use crate::output::{self, Format};
use crate::setup::RewriteArgs;
use lds_dsl::Problem;
use lds_engine::explain::Query;
use lds_engine::launch::Given;
use lds_engine::{Diagnosis, Engine, Rewritten};
use lds_verify::Program;
use miette::MietteDiagnostic;
use std::path::PathBuf;

/// Place a module's LDS variables, and apply the other rules
#[derive(Debug, clap::Args)]
pub struct Args {
    /// LLVM IR, as text or bitcode; `-` is stdin
    input: PathBuf,
    /// Where to write; `.ll` gives text, `.bc` bitcode, and `-` text on stdout
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// The output's form, whatever its name
    #[arg(long, value_enum)]
    emit: Option<Emit>,
    /// Make this an error
    #[arg(long, value_enum)]
    deny: Vec<Lint>,
    /// With `json`, print each kernel's figures; needs -o
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write each rule's decisions as LLVM's optimisation remarks, in YAML
    #[arg(long, value_name = "FILE")]
    remarks: Option<PathBuf>,
    /// Run the kernels before and after, and write nothing if they differ
    #[arg(long)]
    verify: bool,
    #[command(flatten)]
    engine: RewriteArgs,
    #[command(flatten)]
    launch: LaunchArgs,
    #[command(flatten)]
    verification: VerifyArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Emit {
    /// Text
    Ll,
    /// Bitcode
    Bc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Lint {
    /// A rule that the LDS budget keeps from firing
    OverBudget,
}

/// With the warnings about equalities that may be false.
type LoadedEngine = Result<(Engine, Vec<Problem>), Failure>;

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        self.check_outputs()?;
        let (engine, source) = self.engine_and_early_source();
        let (engine, doubts) = engine?;
        doubts.iter().for_each(|doubt| output::diagnose(doubt));
        let given = self.engine.given(&self.launch)?;
        let mut source = source.unwrap_or_else(|| Source::read(&self.input))?;
        let before = self.verify.then(|| Program::from_module(source.ir.module()));

        let rewritten = self.rewrite(&engine, &given, &mut source)?;
        for note in rewritten.warnings.iter().chain(&rewritten.over_budget) {
            output::diagnose(&note.clone().in_file(&source.name));
        }
        if self.deny.contains(&Lint::OverBudget) && !rewritten.over_budget.is_empty() {
            let message =
                format!("{}: a rule is over budget, which `--deny over-budget` makes an error", source.name);
            return Err(Failure::refused(MietteDiagnostic::new(message)));
        }
        let mut summary =
            serde_json::json!({ "version": output::JSON_VERSION, "kernels": rewritten.kernels });
        if let Some(before) = before {
            let report = self.verification.compare(
                &before,
                &Program::from_module(source.ir.module()),
                self.engine.args.mcpu.clone(),
                Launched { args: &self.launch, given: &given, path: &source.name },
            )?;
            output::remark(report.to_string());
            verify::warn_of_gaps(&report, &source.name);
            verify::judge(&report, self.verification.strict)?;
            summary["verify"] = serde_json::json!(report);
        }

        let bytes = match self.form(&source) {
            Emit::Ll => source.ir.to_text().into_bytes(),
            Emit::Bc => source.ir.to_bitcode(),
        };
        std::mem::forget(source);
        files::write(&self.output, &bytes)?;
        if self.format == Format::Json { output::print_json(&summary) } else { Ok(()) }
    }

    /// Loading the rules takes as long as reading a small module, so the two run side by side. A user's rules do
    /// not: the module would get the blame if they crashed.
    fn engine_and_early_source(&self) -> (LoadedEngine, Option<Result<Source, Failure>>) {
        let load = || self.engine.engine_and_doubts();
        std::thread::scope(|scope| {
            let is_safe = self.engine.args.is_shipped() && !files::is_standard_stream(&self.input);
            match is_safe.then(|| std::thread::Builder::new().spawn_scoped(scope, load)) {
                Some(Ok(loader)) => {
                    let source = Source::read(&self.input);
                    (loader.join().expect("a panic ends the process"), Some(source))
                }
                _ => (load(), None),
            }
        })
    }

    fn check_outputs(&self) -> Result<(), Failure> {
        let is_json = self.format == Format::Json;
        if is_json && files::is_standard_stream(&self.output) {
            let message = "the module and the JSON cannot both go to stdout";
            return Err(Failure::usage_with_help(message, "name a file with -o"));
        }
        if let Some(remarks) = &self.remarks {
            files::check_distinct(remarks, &self.input)?;
            let [a, b] = [remarks, &self.output].map(|path| std::path::absolute(path).ok());
            if a == b || is_json && files::is_standard_stream(remarks) {
                return Err(Failure::usage("--remarks needs a file of its own"));
            }
        }
        self.remarks
            .iter()
            .chain([&self.output])
            .try_for_each(|output| self.launch.check_distinct(output))?;
        files::check_distinct(&self.output, &self.input)
    }

    /// The remarks are written even if the module is then refused, as they say why.
    fn rewrite(&self, engine: &Engine, given: &Given, source: &mut Source) -> Result<Rewritten, Failure> {
        let name = source.name.clone();
        let refused = |error: Diagnosis| Failure::refused(error.in_file(&name));
        let module = source.launched(given)?;
        let stages = engine.stage(&source.ir, &module).map_err(refused)?;
        let mut analysis = stages.analyze().map_err(refused)?;
        if let Some(path) = &self.remarks {
            let listing = source.listing(&module);
            let query = Query { advise: true, ..Query::default() };
            let explanation = analysis.explain(&source.ir, &listing, &query).map_err(refused)?;
            files::write(path, explanation.remarks().as_bytes())?;
        }
        let result = analysis.apply(&mut source.ir).map_err(refused);
        // Freeing all this takes longer than ending the process.
        std::mem::forget(analysis);
        std::mem::forget(stages);
        std::mem::forget(module);
        result
    }

    /// Where the output's name says nothing, it takes the input's form.
    fn form(&self, source: &Source) -> Emit {
        let is_text = files::is_standard_stream(&self.output) || files::has_extension(&self.output, "ll");
        let is_bitcode = files::has_extension(&self.output, "bc") || !is_text && source.is_bitcode();
        self.emit.unwrap_or(if is_bitcode { Emit::Bc } else { Emit::Ll })
    }
}
