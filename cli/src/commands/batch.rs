//! `lds-opt batch`.

use super::compare::{self, Views};
use super::verify::{Launched, VerifyArgs};
use super::worker::PoolArgs;
use crate::launch::LaunchArgs;
use crate::output::{self, Format};
use crate::setup::{self, RewriteArgs};
use crate::source::InputArgs;
use crate::{Failure, files, process};
use lds_batch::{Batch, Corpus, Digest, LaunchedRewriter, Shard, Side, Variant, printable};
use lds_engine::launch::Given;
use lds_engine::{Engine, Release};
use std::path::PathBuf;

/// Each value keeps a few files open, and a module's list of them must fit in a pipe.
const MOST_VALUES: usize = 256;
/// How many failures are shown. The records have all.
const SHOWN_FAILURES: usize = 20;

/// Rewrite many modules on all cores, and record what came of each
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Run the same command again to resume: it redoes only what is missing or has changed."
)]
pub struct Args {
    /// Modules, and folders to search for .ll and .bc files
    #[arg(value_name = "DIR|FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// The folder for the modules, results.jsonl and results.csv
    #[arg(short, long, value_name = "DIR", required_unless_present = "dry_run")]
    output: Option<PathBuf>,
    /// Write no modules; without -o, only print the summary
    #[arg(long)]
    dry_run: bool,
    /// Do only part I of N, where I counts from 1 to N
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// Try each value of a parameter, with its results in DIR/NAME=VALUE
    #[arg(long, value_name = "NAME=A,B,...", value_parser = Sweep::parse)]
    sweep: Option<Sweep>,
    /// Run the kernels before and after, and fail a module where they differ
    #[arg(long)]
    verify: bool,
    /// Write the modules for this release of LLVM; for an older one, all as .ll files
    #[arg(long, value_name = "19|20|21|22")]
    emit_for: Option<Release>,
    /// Record each kernel's LDS cycles, conflicts, barriers, registers and firings
    #[arg(long)]
    profile: bool,
    /// Profile without and with the sets of --with, in DIR/before and DIR/after, and print the comparison
    #[arg(long, requires = "with", conflicts_with = "sweep")]
    compare: bool,
    /// How to print the summary
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten, next_help_heading = "With --compare")]
    views: Views,
    #[command(flatten)]
    pool: PoolArgs,
    #[command(flatten)]
    engine: RewriteArgs,
    #[command(flatten)]
    launch: LaunchArgs,
    #[command(flatten)]
    source: InputArgs,
    #[command(flatten)]
    verification: VerifyArgs,
}

#[derive(Clone, Debug)]
struct Sweep {
    name: String,
    values: Vec<String>,
}

impl Sweep {
    fn parse(text: &str) -> Result<Self, String> {
        let (name, list) = setup::assignment(text).map_err(|_| "write NAME=A,B,...")?;
        let values: Vec<_> = list.split(',').map(|value| value.trim().to_owned()).collect();
        if values.len() > MOST_VALUES {
            return Err(format!("a sweep can have at most {MOST_VALUES} values"));
        }
        match values.iter().enumerate().find(|&(index, value)| values[..index].contains(value)) {
            Some((_, value)) => Err(format!("`{value}` is given twice")),
            None => Ok(Self { name, values }),
        }
    }
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let mut batch = self.batch(&self.engine.given(&self.launch)?)?;
        let mut corpus = Corpus::find(&self.inputs).map_err(Failure::unusable)?;
        if self.emit_for.is_some_and(|release| !release.is_own()) {
            corpus.write_as_text().map_err(Failure::unusable)?;
        }
        if !self.compare && self.views.files().next().is_some() {
            return Err(Failure::usage("--html and --table show a comparison, so they need --compare"));
        }
        self.views.check()?;
        for variant in batch.variants.iter().filter(|_| self.output.is_some()) {
            files::check_unread(corpus.outputs(&variant.folder))?;
        }
        self.views.files().try_for_each(|file| compare::check_unread(file, corpus.holds(file)))?;
        let scratch = self.output.is_none().then(tempfile::tempdir).transpose();
        let scratch =
            scratch.map_err(|error| Failure::usage(format!("cannot make a temporary folder: {error}")))?;
        if let Some(scratch) = &scratch {
            batch
                .variants
                .iter_mut()
                .for_each(|variant| variant.folder = scratch.path().join(&variant.folder));
        }
        let summary = self.pool.with_pool(|pool| batch.run(&corpus, pool))?;

        let failures: Vec<_> = summary.failures().collect();
        for (setting, record) in failures.iter().take(SHOWN_FAILURES) {
            let setting = setting.map_or(String::new(), |setting| {
                format!(" {} {setting}", if self.compare { "in" } else { "with" })
            });
            output::remark(printable(&format!("failed{setting}: {}", record.complaint())) + "\n");
        }
        if failures.len() > SHOWN_FAILURES {
            output::remark(format!(
                "and {} more, which results.jsonl lists\n",
                failures.len() - SHOWN_FAILURES
            ));
        }
        match self.format {
            _ if self.compare => self.views.show(&self.sides(&batch)?, self.format)?,
            Format::Text => output::say(summary.to_string())?,
            Format::Json => output::print_json(&summary)?,
        }
        if failures.is_empty() { Ok(()) } else { Err(Failure::silent()) }
    }

    fn sides(&self, batch: &Batch) -> Result<[Side; 2], Failure> {
        let load = |variant: &Variant, word: &str| {
            let side = self.pool.with_pool(|pool| Side::load(&variant.folder, pool, variant.settings))?;
            Ok::<_, Failure>(side.named(format!("{word} {}", self.engine.args.with.join(", "))))
        };
        Ok([load(&batch.variants[0], "without")?, load(&batch.variants[1], "with")?])
    }

    fn profile(&self) -> Option<lds_profile::Options> {
        let mut options = lds_profile::Options::default();
        (options.seed, options.steps) = (self.verification.seed, self.verification.steps);
        (self.profile || self.compare).then_some(options)
    }

    /// Works for a parent that has the same arguments.
    pub fn serve(self) -> Result<(), Failure> {
        let given = self.launch.given()?;
        let compare = |path: &str, before: &_, after: &_| {
            let launched = Launched { args: &self.launch, given: &given, path };
            let report = self.verification.compare(before, after, self.engine.args.mcpu.clone(), launched);
            report.map_err(|failure| failure.diagnostics.iter().map(ToString::to_string).collect::<String>())
        };
        let batch = self.batch(&given)?;
        let rewriter = LaunchedRewriter::new(&batch, &given)
            .profiling(self.profile())
            .reading(self.source.reading(self.emit_for));
        self.pool.serve(&if self.verify {
            rewriter.verifying(&compare, self.verification.strict)
        } else {
            rewriter
        })
    }

    fn batch(&self, given: &Given) -> Result<Batch, Failure> {
        let engine = self.engine.engine()?;
        let mut variants = match &self.sweep {
            None if self.compare => {
                let before = self.variant(self.engine.baseline()?, Some("before".into()));
                vec![before, self.variant(engine, Some("after".into()))]
            }
            None => vec![self.variant(engine, None)],
            Some(sweep) => self.swept(&engine, sweep)?,
        };
        let library =
            process::library().map(|path| Digest::of_file(path)).transpose().map_err(Failure::unusable)?;
        let launches = Digest::of((given, self.profile(), self.source.reading(self.emit_for), library));
        variants.iter_mut().for_each(|variant| variant.settings = Digest::of((variant.settings, launches)));
        Ok(Batch { variants, shard: self.shard, dry_run: self.dry_run })
    }

    fn swept(&self, engine: &Engine, Sweep { name, values }: &Sweep) -> Result<Vec<Variant>, Failure> {
        if self.engine.args.param.iter().any(|(set, _)| set == name) {
            return Err(Failure::usage(format!("both --param and --sweep set `{name}`")));
        }
        let variant = |value: &String| {
            let mut engine = engine.clone();
            engine.rules.set_parameter(name, value).map_err(Failure::unusable)?;
            engine.rules.test_equalities()?;
            Ok(self.variant(engine, Some(format!("{name}={value}"))))
        };
        values.iter().map(variant).collect()
    }

    fn variant(&self, engine: Engine, setting: Option<String>) -> Variant {
        let mut folder = self.output.clone().unwrap_or_default();
        folder.extend(setting.as_ref().map(|setting| setting.replace('%', "%25").replace('/', "%2F")));
        let settings = Digest::of((Digest::of_engine(&engine), self.verify.then_some(&self.verification)));
        Variant { setting, engine, settings, folder }
    }
}
