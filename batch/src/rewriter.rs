//! A worker's part of a run: from a module's bytes to its output and its record.

use crate::batch::{Batch, Variant};
use crate::corpus::has_extension;
use crate::digest::Digest;
use crate::folder;
use crate::journal::Proof;
use crate::measure::lookups;
use crate::pool::{Handler, Reply, Step, Task};
use crate::profiled::{ProfiledRecord, Profiler};
use crate::record::{Cause, Fault, Record, Verified};
use lds_engine::launch::Given;
use lds_engine::{Engine, Ir, Reading};
use lds_verify::{Program, Report, Verdict};
use std::cell::OnceCell;
use std::path::Path;

/// Rewrites the modules that a [`Batch`] sends.
pub struct Rewriter<'a> {
    /// The same as the parent's.
    pub batch: &'a Batch,
    /// Set for `--verify`.
    pub verifier: Option<Verifier<'a>>,
}

/// How to check a rewrite.
pub struct Verifier<'a> {
    /// Runs the kernels before and after, or says why the options do not suit the module.
    pub compare: &'a dyn Fn(&Program, &Program) -> Result<Report, String>,
    /// Whether a kernel that cannot be checked fails its module.
    pub strict: bool,
}

/// Like [`Verifier::compare`], given the module's path first.
pub type Compare<'a> = &'a dyn Fn(&str, &Program, &Program) -> Result<Report, String>;

/// A [`Rewriter`] that gives each module its own launches.
pub struct LaunchedRewriter<'a> {
    batch: &'a Batch,
    given: &'a Given,
    compare: Option<Compare<'a>>,
    strict: bool,
    profile: Option<lds_profile::Options>,
    reading: Reading,
}

impl<'a> LaunchedRewriter<'a> {
    /// The batch is the same as the parent's.
    pub fn new(batch: &'a Batch, given: &'a Given) -> Self {
        Self { batch, given, compare: None, strict: false, profile: None, reading: Reading::default() }
    }

    /// Reads the modules in this way, and writes them for its release.
    pub fn reading(self, reading: Reading) -> Self {
        Self { reading, ..self }
    }

    /// Records each kernel's counts, if there are options for that.
    pub fn profiling(self, profile: Option<lds_profile::Options>) -> Self {
        Self { profile, ..self }
    }

    /// Checks each rewrite, as a [`Verifier`] does.
    pub fn verifying(self, compare: Compare<'a>, strict: bool) -> Self {
        Self { compare: Some(compare), strict, ..self }
    }
}

/// A module as it was read, for all the variants.
struct Source<'a> {
    task: &'a Task,
    rewriter: &'a LaunchedRewriter<'a>,
    bytes: Vec<u8>,
    digest: Digest,
    parsed: OnceCell<Result<Ir, Fault>>,
    before: OnceCell<Program>,
}

impl Handler for Rewriter<'_> {
    fn settings(&self) -> Digest {
        self.batch.settings()
    }

    fn handle(&self, task: &Task, bytes: Vec<u8>, send: &mut dyn FnMut(Reply)) {
        self.handle_launched(task, &LaunchedRewriter::new(self.batch, &Given::default()), bytes, send)
    }
}

impl Handler for LaunchedRewriter<'_> {
    fn settings(&self) -> Digest {
        self.batch.settings()
    }

    fn handle(&self, task: &Task, bytes: Vec<u8>, send: &mut dyn FnMut(Reply)) {
        let path = task.input.to_string_lossy();
        let compare = self.compare.map(|compare| move |before: &_, after: &_| compare(&path, before, after));
        let verifier = compare.as_ref().map(|compare| Verifier { compare, strict: self.strict });
        Rewriter { batch: self.batch, verifier }.handle_launched(task, self, bytes, send)
    }
}

impl Rewriter<'_> {
    fn handle_launched(
        &self,
        task: &Task,
        rewriter: &LaunchedRewriter,
        bytes: Vec<u8>,
        send: &mut dyn FnMut(Reply),
    ) {
        let digest = Digest::of_bytes(&bytes);
        let source =
            Source { task, rewriter, bytes, digest, parsed: OnceCell::new(), before: OnceCell::new() };
        for &Step { variant, known } in &task.steps {
            let variant = &self.batch.variants[variant];
            let stands = known.is_some_and(|proof| self.still_holds(proof, &source, variant));
            send(if stands { Reply::Unchanged } else { self.redo(&source, variant) });
        }
    }

    fn still_holds(&self, proof: Proof, source: &Source, variant: &Variant) -> bool {
        let is_intact = |expected| {
            let output = std::fs::read(variant.folder.join(&source.task.relative));
            output.is_ok_and(|bytes| Digest::of_bytes(&bytes) == expected)
        };
        proof.input == source.digest && (self.batch.dry_run || proof.output.is_none_or(is_intact))
    }

    fn redo(&self, source: &Source, variant: &Variant) -> Reply {
        let mut record = ProfiledRecord::from(Record::new(&source.task.file));
        let rewritten = self.rewrite(source, &variant.engine, &mut record);
        let (record, output) = match rewritten.and_then(|ir| self.write(&ir, source, variant)) {
            Ok(output) => (record, output),
            Err(fault) => (record.record.failed(fault).into(), None),
        };
        let proof = record.is_lasting().then_some(Proof { input: source.digest, output });
        Reply::Done { record: record.into(), proof }
    }

    /// Clones share a context, whose names of types and metadata would carry over from one output to the
    /// next. So only a sweep that writes no modules can do with one parse.
    fn parse(&self, source: &Source, cpu: Option<&str>) -> Result<Ir, Fault> {
        let parse = || {
            let packed = lds_engine::unpack(&source.bytes, cpu);
            let packed = packed
                .map_err(|error| Fault::new(Cause::Invalid, error.to_string()).with_help(error.help()))?;
            Ok(Ir::parse_as(
                &source.task.file,
                packed.as_ref().unwrap_or(&source.bytes),
                &source.rewriter.reading,
            )?)
        };
        let is_shared = self.batch.dry_run && source.task.steps.len() > 1;
        if is_shared { source.parsed.get_or_init(parse).clone() } else { parse() }
    }

    fn rewrite(
        &self,
        source: &Source,
        engine: &Engine,
        ProfiledRecord { record, profile }: &mut ProfiledRecord,
    ) -> Result<Ir, Fault> {
        let mut ir = self.parse(source, engine.options.cpu.as_deref())?;
        if self.verifier.is_some() {
            source.before.get_or_init(|| Program::from_module(ir.module()));
        }
        let path = source.task.input.to_string_lossy();
        let (module, unused) = source.rewriter.given.read(&ir, &path)?;
        let stages = engine.stage(&ir, &module)?;
        let analysis = stages.analyze()?;
        record.kernels = analysis.kernels();
        record.rules = analysis.tally();
        let profiler =
            |options| Profiler::new(&analysis, (&ir, &module), (source.rewriter.given, &path), options);
        let profiler = source.rewriter.profile.map(profiler).transpose()?;
        record.warnings =
            unused.iter().chain(&analysis.apply(&mut ir)?.warnings).map(ToString::to_string).collect();
        record.lookups = lookups(&ir);
        if let Some((verifier, before)) = self.verifier.as_ref().zip(source.before.get()) {
            verifier.check(before, &Program::from_module(ir.module()), record)?;
        }
        *profile = profiler.map(|profiler| profiler.run(&ir)).transpose()?;
        Ok(ir)
    }

    fn write(&self, ir: &Ir, source: &Source, variant: &Variant) -> Result<Option<Digest>, Fault> {
        if self.batch.dry_run {
            return Ok(None);
        }
        let relative = Path::new(&source.task.relative);
        let is_bitcode = has_extension(relative, "bc")
            || lds_engine::is_bitcode(&source.bytes) && !has_extension(relative, "ll");
        let bytes =
            ir.to_bytes(is_bitcode, source.rewriter.reading.release, variant.engine.options.cpu.as_deref());
        let bytes =
            bytes.map_err(|error| Fault::new(Cause::Refused, error.to_string()).with_help(error.help()))?;
        folder::write_whole(&variant.folder, self.batch.shard, relative, &bytes)
            .map_err(|error| Fault::new(Cause::Write, format!("cannot write the output: {error}")))?;
        Ok(Some(Digest::of_bytes(&bytes)))
    }
}

impl Verifier<'_> {
    fn check(&self, before: &Program, after: &Program, record: &mut Record) -> Result<(), Fault> {
        let report = (self.compare)(before, after).map_err(|message| Fault::new(Cause::Verify, message))?;
        let [same, differs, not_checked] = [Verdict::Same, Verdict::Differs, Verdict::NotChecked]
            .map(|verdict| report.count(verdict) as u64);
        record.verify = Some(Verified { same, differs, not_checked });
        let first = |verdict| report.kernels.iter().find(|kernel| kernel.verdict == verdict);
        match first(Verdict::Differs).or(first(Verdict::NotChecked).filter(|_| self.strict)) {
            Some(kernel) => Err(Fault::new(Cause::Verify, kernel.to_string().trim_end())),
            None => Ok(()),
        }
    }
}
