//! `lds-opt rewrite`.

use super::verify::{self, Launched, VerifyArgs};
use crate::launch::LaunchArgs;
use crate::output::{self, Format};
use crate::setup::RewriteArgs;
use crate::source::{InputArgs, Source};
use crate::{Failure, files};
use lds_dsl::Problem;
use lds_engine::explain::Query;
use lds_engine::launch::Given;
use lds_engine::{Diagnosis, Engine, Release, Rewritten};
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
    /// Write what this release of LLVM reads; `22.0` and the like are snapshots that wrote the input
    #[arg(long, value_name = "19|20|21|22")]
    emit_for: Option<Release>,
    /// Let rules pad or cut the --dynamic-lds; each kernel must then be launched with the `bytes` of the JSON
    #[arg(long, requires = "dynamic_lds")]
    resize_dynamic_lds: bool,
    /// With `json`, print each kernel's figures; needs -o
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write each rule's decisions as LLVM's optimisation remarks, in YAML
    #[arg(long, value_name = "FILE")]
    remarks: Option<PathBuf>,
    /// The module is one of many that get these options, so a name in them need not be in it
    #[arg(long)]
    one_of_many: bool,
    #[command(flatten)]
    how: How,
    #[command(flatten)]
    source: InputArgs,
}

/// What decides the result of a rewrite, whatever the files.
#[derive(Debug, clap::Args)]
pub struct How {
    /// Make this an error
    #[arg(long, value_enum)]
    deny: Vec<Lint>,
    /// Run the kernels before and after, and write nothing if they differ
    #[arg(long)]
    verify: bool,
    #[command(flatten)]
    pub engine: RewriteArgs,
    #[command(flatten)]
    pub launch: LaunchArgs,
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

impl How {
    /// What the engine and the launches do not show.
    pub fn checks(&self) -> impl std::fmt::Debug {
        (&self.deny, self.verify.then_some(&self.verification), self.engine.measure_runs)
    }
}

/// With the warnings about equalities that may be false.
type LoadedEngine = Result<(Engine, Vec<Problem>), Failure>;

impl Args {
    pub fn run(mut self) -> Result<(), Failure> {
        self.check_outputs()?;
        let mut dynamic_bytes = None;
        if self.resize_dynamic_lds {
            (self.how.launch, dynamic_bytes) = self.how.launch.split_dynamic_lds();
        }
        let (engine, source) = self.engine_and_early_source();
        let (engine, doubts) = engine?;
        doubts.iter().for_each(|doubt| output::diagnose(doubt));
        let given = self.how.engine.given(&self.how.launch)?;
        let mut source = source.unwrap_or_else(|| self.read())?;
        files::check_unread(self.remarks.iter().chain([&self.output]))?;
        if let Some(bytes) = dynamic_bytes {
            let resized = source.ir.make_lds_static(bytes.into());
            resized.map_err(|error| source.refused(Diagnosis::error("resize", error.to_string())))?;
        }
        let before = self.how.verify.then(|| Program::from_module(source.ir.module()));

        let rewritten = self.rewrite(&engine, &given, &mut source)?;
        self.warn(&source, rewritten.warnings.iter().chain(&rewritten.over_budget));
        if self.how.deny.contains(&Lint::OverBudget) && !rewritten.over_budget.is_empty() {
            let message =
                format!("{}: a rule is over budget, which `--deny over-budget` makes an error", source.name);
            return Err(Failure::refused(MietteDiagnostic::new(message)));
        }
        let is_changed = source.ir.is_changed();
        let report = before.map(|before| self.verified(&before, &source, &given)).transpose()?;
        if dynamic_bytes.is_some() {
            source.ir.make_frames_dynamic();
        }

        let bytes =
            source.ir.to_bytes(self.form(&source) == Emit::Bc, self.emit_for, engine.options.cpu.as_deref());
        let bytes = bytes.map_err(|error| {
            source.refused(Diagnosis::error("emit-for", error.to_string()).with_help(error.help()))
        })?;
        std::mem::forget(source);
        files::write(&self.output, &bytes)?;
        if self.format != Format::Json {
            return Ok(());
        }
        let mut summary = serde_json::json!({"version": output::JSON_VERSION, "kernels": rewritten.kernels, "changed": is_changed});
        if let Some(report) = report {
            summary["verify"] = serde_json::json!(report);
        }
        output::print_json(&summary)
    }

    fn read(&self) -> Result<Source, Failure> {
        self.source.read(&self.input, self.how.engine.args.mcpu.as_deref(), self.emit_for)
    }

    fn warn<'w>(&self, source: &Source, warnings: impl Iterator<Item = &'w Diagnosis>) {
        source.warn(warnings.filter(|warning| !(self.one_of_many && warning.is_about_absent_name())));
    }

    fn verified(
        &self,
        before: &Program,
        source: &Source,
        given: &Given,
    ) -> Result<lds_verify::Report, Failure> {
        let How { engine, launch, verification, .. } = &self.how;
        let (after, launched) =
            (Program::from_module(source.ir.module()), Launched { args: launch, given, path: &source.name });
        let report = verification.compare(before, &after, engine.args.mcpu.clone(), launched)?;
        output::remark(report.to_string());
        verify::warn_of_gaps(&report, &source.name);
        verify::judge(&report, verification.strict)?;
        Ok(report)
    }

    /// Loading the rules takes as long as reading a small module, so the two run side by side. A user's rules do
    /// not: the module would get the blame if they crashed.
    fn engine_and_early_source(&self) -> (LoadedEngine, Option<Result<Source, Failure>>) {
        let load = || self.how.engine.engine_and_doubts();
        std::thread::scope(|scope| {
            let is_safe = self.how.engine.args.is_shipped() && !files::is_standard_stream(&self.input);
            match is_safe.then(|| std::thread::Builder::new().spawn_scoped(scope, load)) {
                Some(Ok(loader)) => {
                    let source = self.read();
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
            let [a, b] = [remarks, &self.output].map(|path| std::path::absolute(path).ok());
            if a == b || is_json && files::is_standard_stream(remarks) {
                return Err(Failure::usage("--remarks needs a file of its own"));
            }
        }
        let asks_bitcode =
            self.emit.map_or(files::has_extension(&self.output, "bc"), |form| form == Emit::Bc);
        match self.emit_for.filter(|release| asks_bitcode && !release.is_own()) {
            Some(release) => Err(Failure::usage_with_help(
                format!("LLVM {release} cannot read the bitcode of a later release"),
                "write text, to a .ll file",
            )),
            None => Ok(()),
        }
    }

    /// The remarks are written even if the module is then refused, as they say why.
    fn rewrite(&self, engine: &Engine, given: &Given, source: &mut Source) -> Result<Rewritten, Failure> {
        let name = source.name.clone();
        let refused = |error: Diagnosis| Failure::refused(error.in_file(&name));
        let (module, warnings) = given.read(&source.ir, &name).map_err(refused)?;
        self.warn(source, warnings.iter());
        let stages = engine.stage(&source.ir, &module).map_err(refused)?;
        let mut analysis = stages.analyze().map_err(refused)?;
        if let Some(path) = &self.remarks {
            let listing = source.listing(&module);
            let query = Query { advise: true, ..Query::default() };
            let explanation = analysis.explain(&source.ir, &listing, &query).map_err(refused)?;
            files::write(path, explanation.remarks().as_bytes())?;
        }
        let result = analysis.apply(&mut source.ir);
        let result =
            result.map_err(|error| refused(self.how.engine.with_remedy(error, engine, &source.ir, &module)));
        // Freeing all this takes longer than ending the process.
        std::mem::forget(analysis);
        std::mem::forget(stages);
        std::mem::forget(module);
        result
    }

    /// Where the output's name says nothing, it takes the input's form.
    fn form(&self, source: &Source) -> Emit {
        let is_text = files::is_standard_stream(&self.output) || files::has_extension(&self.output, "ll");
        let is_bitcode =
            files::has_extension(&self.output, "bc") || !is_text && lds_engine::is_bitcode(&source.bytes);
        self.emit.unwrap_or(if is_bitcode { Emit::Bc } else { Emit::Ll })
    }
}
