//! Why each rule did or did not apply, read from the trace of an [`Analysis`].
//!
//! A rule's *candidates* are its matches, and the instructions that have the operation of one of its
//! clauses but are in no match. A rule with neither has the module as its candidate. Each candidate gets exactly one [`Decision`].

mod advice;
mod condition;
mod decision;
mod dot;
mod firing;
mod near;
mod presence;
mod remarks;
mod route;
mod scene;
mod setting;
mod stop;
mod story;
mod subject;
mod summary;
mod unmatched;

pub use crate::select::Query;
pub use decision::*;
pub use dot::dot;
pub use lds_llvm::Listing;
pub use scene::Scene;

use crate::select::Selection;
use crate::words::{Words, one_line};
use advice::{Hints, Proposals};
use itertools::Itertools;
use lds_dsl::checked::Literal;
use lds_dsl::source::Span;
use lds_llvm::Ir;
use lds_model::{FunctionId, InstId};
use lds_rewrite::analysis::Analysis;
use lds_rewrite::diagnosis::Diagnosis;
use lds_rewrite::eval::Eval;
use lds_rewrite::graph::{Kernels, State, Verdict};
use lds_rewrite::input::op_name;
use lds_rewrite::outcome::Outcome;
use lds_rewrite::pass::Part;
use near::{Root, Walker};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::sync::Arc;
use subject::Subject;

/// The version of the JSON of explanations and reports.
pub(crate) const VERSION: u32 = 1;
/// The most times that the module is analysed again for advice.
const MAX_TRIALS: usize = 24;
/// Without a kernel or a variable to narrow them, the trials may together read this many instructions.
const TRIAL_INSTRUCTIONS: usize = 6000;

/// What there is to say about a candidate.
struct Finding {
    reason: Reason,
    message: String,
    labels: Vec<(Span, String)>,
    witnesses: Vec<Mark>,
    /// The kernel that lacks room.
    kernel: Option<FunctionId>,
    settings: Vec<(usize, Literal)>,
    prices: Vec<Price>,
    remedy: Option<String>,
}

impl Finding {
    fn new(reason: Reason, message: String, span: Span, label: impl Into<String>) -> Self {
        let labels = vec![(span, label.into())];
        Self {
            reason,
            message,
            labels,
            witnesses: vec![],
            kernel: None,
            settings: vec![],
            prices: vec![],
            remedy: None,
        }
    }
}

/// A rule at a site.
struct Candidate {
    rule: usize,
    origin: Option<usize>,
    subject: Subject,
}

/// The decisions that `query` asks for. `ir` is the input, still unchanged. Messages name
/// values as `listing` does; with `Listing::default()`, they describe them.
///
/// It fails only if the query names a kernel or a variable that does not exist.
pub fn explain(
    analysis: &mut Analysis,
    ir: &Ir,
    listing: &Listing,
    query: &Query,
) -> Result<Explanation, Diagnosis> {
    let (rules, selection) = (analysis.state().rules, Selection::new(analysis, query)?);
    let (mut decisions, mut untried) = (Vec::new(), 0);
    for round in analysis.earlier {
        let mut earlier = analysis.state().setup().analyze(&round.module, round.pass.clone())?;
        untried += decide(&mut earlier, ir, listing, query, &selection, &mut decisions);
    }
    // Only the last stage's trace is kept.
    decisions.iter_mut().for_each(|decision| decision.origin = None);
    untried += decide(analysis, ir, listing, query, &selection, &mut decisions);
    let (lineage, own_listing) = (analysis.state().pass.lineage.clone(), analysis.own_listing(listing));
    let words = Words::new(analysis.state().input.module, ir, &own_listing, lineage.as_deref());
    decisions.sort_by_cached_key(|decision| {
        let matched = if let Reason::Pattern { matched, .. } = decision.reason { matched } else { 0 };
        (decision.rule.clone(), decision.outcome.rank(), Reverse(matched))
    });
    let asked = rules.rules.iter().zip(&selection.rules).filter(|&(_, &is_asked)| is_asked);
    Ok(Explanation {
        version: VERSION,
        rules: asked.map(|(rule, _)| rule.name.clone()).collect(),
        refusal: analysis.check().err().map(|refusal| refusal.to_string()),
        decisions,
        frames: presence::presences(analysis, &selection, &words, &own_listing),
        untried,
    })
}

/// Adds this pass's decisions, and gives the number of changes that were not tried for advice.
fn decide(
    analysis: &mut Analysis,
    ir: &Ir,
    listing: &Listing,
    query: &Query,
    selection: &Selection,
    all: &mut Vec<Decision>,
) -> usize {
    let (module, lineage, listing) =
        (analysis.state().input.module, analysis.state().pass.lineage.clone(), analysis.own_listing(listing));
    let words = Words::new(module, ir, &listing, lineage.as_deref());
    let mut book = Book::new(&words, query.advise);
    analysis.graph.rebuild();
    explain_misses(analysis, selection, &mut book);
    explain_matches(analysis, selection, &mut book);

    let Book { mut decisions, proposals, .. } = book;
    let is_narrow = query.kernel.is_some() || query.variable.is_some();
    let trials = if is_narrow { MAX_TRIALS } else { TRIAL_INSTRUCTIONS / module.insts.len().max(1) };
    let untried = proposals.try_out(analysis, &words, &mut decisions, trials.clamp(1, MAX_TRIALS));
    for decision in &mut decisions {
        decision.inst =
            decision.inst.and_then(|inst| lineage.as_ref().map_or(Some(inst), |it| it.inst(inst)));
    }
    all.extend(decisions);
    untried
}

fn explain_misses(analysis: &mut Analysis, selection: &Selection, book: &mut Book) {
    let (state, module) = (analysis.state(), analysis.state().input.module);
    let is_first_round = state.pass.waiting.is_none();
    if module.sanitized
        || selection.variables.is_some()
        || !selection.takes_outcome(Outcome::NoMatch)
        || !is_first_round
    {
        return;
    }
    let matched: FxHashSet<(usize, InstId)> =
        (state.matches.iter()).flat_map(|found| found.roots(state).map(|inst| (found.rule, inst))).collect();
    let functions =
        module.function_ids().filter(|&id| selection.takes_kernels(state.input.facts.reachers(id)));
    let insts = functions.flat_map(|id| module.functions[id].inst_ids()).collect_vec();
    let is_asked = |&(index, _): &(usize, _)| selection.rules[index] && state.parts[index] == Part::Emits;
    let (fired, mut idle): (FxHashSet<_>, _) =
        (state.matches.iter().map(|found| found.rule).collect(), Vec::new());
    for (index, rule) in state.rules.rules.iter().enumerate().filter(is_asked) {
        let (roots, earlier) = (rule.clauses.iter().filter_map(Root::of).collect_vec(), book.decisions.len());
        let walker = Walker::new(&analysis.graph, rule, book.words);
        for &inst in insts.iter().take_while(|_| !roots.is_empty()) {
            let root = roots.iter().find(|root| root.takes(op_name(module, inst)));
            let Some(&root) = root.filter(|_| !matched.contains(&(index, inst))) else { continue };
            let miss = walker.miss(root, inst);
            let expected = one_line(state.rules.sources.text(miss.span));
            let reason = Reason::Pattern { expected, matched: miss.matched };
            let mut finding = Finding::new(reason, miss.message, miss.span, "this does not fit");
            finding.witnesses.extend(miss.at.map(|at| book.words.mark(at, "this differs")));
            let candidate = Candidate { rule: index, origin: None, subject: Subject::of_inst(state, inst) };
            book.add(analysis, candidate, Outcome::NoMatch, finding);
        }
        idle.extend((book.decisions.len() == earlier && !fired.contains(&index)).then_some(index));
    }
    for rule in idle {
        let finding = unmatched::finding(&mut analysis.graph, rule);
        book.add(
            analysis,
            Candidate { rule, origin: None, subject: Subject::default() },
            Outcome::NoMatch,
            finding,
        );
    }
}

fn explain_matches(analysis: &mut Analysis, selection: &Selection, book: &mut Book) {
    let state = analysis.state();
    let asked = state
        .matches
        .iter()
        .enumerate()
        .filter(|(_, found)| selection.rules[found.rule] && analysis.is_decided(found));
    let candidates = asked
        .map(|(origin, found)| (origin, found.verdict, Subject::with_partners(analysis, found)))
        .filter(|(.., it)| {
            selection.takes_kernels(&it.kernels) && selection.takes_variables(it.symbols(state))
        })
        .collect_vec();
    let mut is_asked = vec![false; state.matches.len()];
    candidates.iter().for_each(|&(origin, ..)| is_asked[origin] = true);
    let contests = analysis.contests(|id| is_asked[state.firings[id as usize].origin]);
    for (origin, verdict, subject) in candidates {
        let outcome = Outcome::of_verdict(analysis.state(), verdict, &contests);
        if selection.takes_outcome(outcome) {
            let finding = match verdict {
                Verdict::Fired(id) => {
                    let judge = firing::Judge { analysis, words: book.words, id };
                    judge.finding(contests.get(&id))
                }
                _ => screened(analysis, origin, book.words),
            };
            let rule = analysis.state().matches[origin].rule;
            book.add(analysis, Candidate { rule, origin: Some(origin), subject }, outcome, finding);
        }
    }
}

/// Why a match did not fire.
fn screened(analysis: &mut Analysis, origin: usize, words: &Words) -> Finding {
    let (found, rules) = (analysis.state().matches[origin].clone(), analysis.state().rules);
    let rule = &rules.rules[found.rule];
    let mut eval = Eval::new(&mut analysis.graph, &rule.locals, &found.bindings, &found.uses);
    let (rest, lead) = match found.verdict {
        Verdict::Failed(index) => (&rule.conditions[index..], ""),
        Verdict::Narrowed => {
            let conditions = &rule.narrowings[0];
            let index = eval.first_false(conditions).ok().flatten().unwrap_or(0);
            (&conditions[index..], "the import's condition ")
        }
        Verdict::Stopped(index) => {
            let state = &eval.graph.analysis;
            return stop::finding(state, words, &state.stops[index], &found);
        }
        _ => {
            return Finding::new(Reason::Forbidden, "`--forbid` rules it out".into(), rule.span, "forbidden");
        }
    };
    let site = found.roots(&eval.graph.analysis).next();
    let (span, cause) = (rest[0].span, condition::why_false(&mut eval, &rest[0], site, words));
    let clause = one_line(rules.sources.text(span));
    let colon = if cause.phrases.is_empty() { "" } else { ": " };
    let message = format!("{lead}`{clause}` is false{colon}{}", cause.phrases.join(", "));
    let mut finding =
        Finding::new(Reason::Condition { clause, values: cause.values }, message, span, "this is false");
    let elsewhere =
        cause.leaves.into_iter().filter(|&(leaf, _)| leaf.file != span.file || leaf.to(span) != span);
    finding.labels.extend(elsewhere.take(1).map(|(leaf, value)| (leaf, format!("as this is {value}"))));
    (finding.witnesses, finding.remedy) = (cause.witnesses, cause.remedy);
    if let Some(story) = cause.story {
        finding.message += &format!("; {}", story.text);
        finding.witnesses.splice(..0, story.marks);
        finding.remedy = Some(story.remedy);
    }
    // One change cannot help if a later condition fails as well.
    if !cause.settings.is_empty() && matches!(eval.first_false(&rest[1..]), Ok(None)) {
        finding.settings = cause.settings;
    }
    finding
}

/// The decisions so far.
struct Book<'b> {
    words: &'b Words<'b>,
    decisions: Vec<Decision>,
    advises: bool,
    proposals: Proposals,
    kernel_names: FxHashMap<Kernels, Arc<[String]>>,
    locations: FxHashMap<Span, Location>,
}

impl<'b> Book<'b> {
    fn new(words: &'b Words<'b>, advises: bool) -> Self {
        let (proposals, kernel_names, locations) = Default::default();
        Self { words, decisions: vec![], advises, proposals, kernel_names, locations }
    }

    fn add(&mut self, analysis: &Analysis, candidate: Candidate, outcome: Outcome, finding: Finding) {
        let (state, Candidate { rule, origin, subject }) = (analysis.state(), candidate);
        let name = |function: FunctionId| state.input.function_name(function).to_owned();
        let inst = subject.anchor(state);
        let mut marks = subject.marks(state, self.words, inst);
        marks.extend(finding.witnesses);
        let kernels = self.kernel_names.entry(subject.kernels.clone());
        let decision = Decision {
            rule: state.rules.rules[rule].name.clone(),
            outcome,
            kernel: finding.kernel.or(subject.kernels.iter().copied().exactly_one().ok()).map(name),
            kernels: kernels.or_insert_with(|| subject.kernels.iter().copied().map(name).collect()).clone(),
            function: subject.function.map(name),
            variables: subject.symbols(state).map(str::to_owned).collect(),
            site: subject.site(state, self.words),
            message: finding.message,
            reason: finding.reason,
            prices: finding.prices,
            advice: vec![],
            remedy: finding.remedy,
            rule_location: self.location(state, finding.labels[0].0),
            marks,
            function_id: inst.map(|inst| state.input.module.function_of(inst)).or(subject.function),
            inst,
            labels: finding.labels,
            origin,
        };
        if self.advises {
            let hints = Hints { settings: finding.settings, kernel: finding.kernel };
            self.proposals.gather(analysis, self.decisions.len(), &decision, hints);
        }
        self.decisions.push(decision);
    }

    fn location(&mut self, state: &State, span: Span) -> Location {
        let locate = || {
            let (file, line, column) = state.rules.sources.position(span);
            Location { file: file.into(), line: line as u32, column: column as u32 }
        };
        self.locations.entry(span).or_insert_with(locate).clone()
    }
}
