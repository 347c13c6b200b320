//! `lds-opt explain`.

use crate::Failure;
use crate::files;
use crate::launch::LaunchArgs;
use crate::output::{self, Format};
use crate::setup::{self, RewriteArgs};
use crate::source::InputArgs;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lds_engine::Outcome;
use lds_engine::explain::{Decision, Explanation, Membership, Presence, Query, Scene};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

/// How many decisions with one rule and outcome are shown, and how many of the nearest misses.
const SHOWN: usize = 12;
const SHOWN_MISSES: usize = 5;
/// The largest source file that lines are shown from.
const MAX_SOURCE: usize = 16 << 20;

/// Say why each rule did or did not apply; without a filter, in a summary
#[derive(Debug, clap::Args)]
pub struct Args {
    /// LLVM IR, as text or bitcode; `-` is stdin
    input: PathBuf,
    /// Only this rule, or the rules of this set
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Only what this kernel runs: its symbol or source name; `*` stands for any text
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Only this LDS variable, and why it is or is not in each frame
    #[arg(long, value_name = "NAME")]
    var: Option<String>,
    /// Only this outcome
    #[arg(long, value_parser = outcome())]
    outcome: Option<Outcome>,
    /// Show every decision in full, however many there are
    #[arg(long)]
    all: bool,
    /// With `json`, print every decision that passes the filters
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Print the e-graph around the sites instead, for Graphviz
    #[arg(long, conflicts_with = "format")]
    dot: bool,
    /// Also write the decisions as LLVM's optimisation remarks, in YAML
    #[arg(long, value_name = "FILE")]
    remarks: Option<PathBuf>,
    #[command(flatten)]
    engine: RewriteArgs,
    #[command(flatten)]
    launch: LaunchArgs,
    #[command(flatten)]
    source: InputArgs,
}

fn outcome() -> impl TypedValueParser<Value = Outcome> {
    PossibleValuesParser::new(Outcome::ALL.map(<&str>::from)).try_map(|name| name.parse::<Outcome>())
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let engine = self.engine.engine()?;
        if let Some(name) = self.rule.as_ref().filter(|name| !engine.rules.has_set(name)) {
            setup::check_rule(&engine.rules, name)?;
        }
        let source = self.source.read(&self.input, engine.options.cpu.as_deref(), None)?;
        let module = source.launched(&self.engine.given(&self.launch)?)?;
        source.warn(&engine.absent_names(&module));
        let refused = |error| source.refused(error);
        // One picture shows one e-graph, so it has all rules at once.
        let stages = (!self.dot).then(|| engine.stage(&source.ir, &module)).transpose().map_err(refused)?;
        let mut analysis =
            stages.as_ref().map_or_else(|| engine.analyze(&module), |it| it.analyze()).map_err(refused)?;

        let (rule, kernel, variable) = (self.rule.clone(), self.kernel.clone(), self.var.clone());
        let mut query = Query { rule, kernel, variable, outcome: self.outcome, advise: false };
        let is_summary = self.format == Format::Text && !(query.is_filtered() || self.all || self.dot);
        query.advise = !(is_summary || self.dot) || self.remarks.is_some();
        let listing = source.listing(&module);
        let explanation = analysis.explain(&source.ir, &listing, &query);
        let explanation = explanation.map_err(|error| Failure::unusable(error.in_file(&source.name)))?;

        if let Some(path) = &self.remarks {
            files::write(path, explanation.remarks().as_bytes())?;
        }
        if self.remarks.as_deref().is_some_and(files::is_standard_stream) {
            Ok(())
        } else if self.dot {
            output::print(analysis.dot(&source.ir, &listing, &explanation.decisions))
        } else if self.format == Format::Json {
            output::print_json(&explanation)
        } else if is_summary {
            output::say(summary(&explanation))
        } else {
            let is_printed = listing.text().as_bytes() != source.bytes;
            let name = format!("{}{}", source.name, if is_printed { " (as printed)" } else { "" });
            let scene = Scene::new(&engine.rules.sources, &name, &listing);
            output::print(
                Printer { scene, text: String::new(), shows_all: self.all }.print(&explanation, &query),
            )
        }
    }
}

fn summary(explanation: &Explanation) -> String {
    let refusal = explanation.refusal.as_deref().and_then(|refusal| refusal.lines().next());
    let refusal = refusal.map(|line| format!("`rewrite` refuses this module: {line}\n")).unwrap_or_default();
    let hint = "For each site, with advice, add --rule, --kernel, --var or --outcome.";
    format!("{}\n{refusal}{hint}\n", explanation.summary())
}

/// Renders decisions in full.
struct Printer<'p> {
    scene: Scene<'p>,
    text: String,
    shows_all: bool,
}

impl Printer<'_> {
    fn print(mut self, explanation: &Explanation, query: &Query) -> String {
        explanation.frames.chunk_by(|a, b| a.variable == b.variable).for_each(|frames| self.frames(frames));
        let runs = explanation.decisions.chunk_by(|a, b| (&a.rule, a.outcome) == (&b.rule, b.outcome));
        let mut runs: Vec<_> = runs.collect();
        runs.sort_by_key(|run| Outcome::ALL.iter().position(|&outcome| outcome == run[0].outcome));
        runs.into_iter().for_each(|run| self.decisions(run));
        if explanation.decisions.is_empty() {
            self.text += if query.is_filtered() {
                "No candidate site passes the filters.\n"
            } else {
                "No rule has a candidate site.\n"
            };
        }
        if explanation.untried > 0 {
            let given = [("--kernel", &query.kernel), ("--var", &query.variable), ("--rule", &query.rule)];
            let flag = given.into_iter().find(|(_, name)| name.is_none());
            let hint =
                flag.map(|(flag, _)| format!("; {flag} narrows the search for advice")).unwrap_or_default();
            self.text += &format!("Some changes that might help were not tried{hint}.\n");
        }
        if let Some(refusal) = &explanation.refusal {
            self.text += &output::escaped_text(&format!("`rewrite` refuses this module: {refusal}\n"));
        }
        self.text
    }

    /// One variable's kernels. Of those that have nothing to do with it, a few are enough.
    fn frames(&mut self, frames: &[Presence]) {
        let (unrelated, related): (Vec<_>, _) =
            frames.iter().partition(|it| it.reason == Membership::Unreached);
        let (held, absent): (Vec<&Presence>, _) = related.into_iter().partition(|it| it.address.is_some());
        let kinds =
            [(held, SHOWN, "hold it"), (absent, SHOWN, "do not hold it"), (unrelated, 2, "never lead to it")];
        for (presences, most, what) in kinds {
            for presence in self.take(&presences, most) {
                self.scene.load(&presence.marks, read_source);
                self.text += &render(&self.scene.presence(presence));
            }
            self.rest(presences.len(), most, &format!("kernels {what}"));
        }
    }

    fn decisions(&mut self, run: &[Decision]) {
        let (rule, outcome) = (&run[0].rule, run[0].outcome);
        let most = if outcome == Outcome::NoMatch { SHOWN_MISSES } else { SHOWN };
        for decision in self.take(run, most) {
            self.scene.load(&decision.marks, read_source);
            self.text += &render(&self.scene.decision(decision));
        }
        self.rest(run.len(), most, &format!("sites of rule `{rule}` are {outcome}"));
    }

    fn take<'i, T>(&self, items: &'i [T], most: usize) -> &'i [T] {
        if self.shows_all { items } else { &items[..most.min(items.len())] }
    }

    fn rest(&mut self, count: usize, shown: usize, what: &str) {
        if count > shown && !self.shows_all {
            self.text += &format!("  … in all, {count} {what}; --all shows each.\n\n");
        }
    }
}

fn render(diagnostic: &dyn miette::Diagnostic) -> String {
    format!("{}\n\n", output::render(diagnostic, std::io::stdout().is_terminal()).trim_matches('\n'))
}

/// Debug info may name anything, such as a pipe that would never end.
fn read_source(path: &Path) -> Option<String> {
    let text = path.is_file().then(|| files::read_text(path, MAX_SOURCE).ok())??;
    Some(lds_dsl::source::normalize(&text))
}
