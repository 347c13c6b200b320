//! On seeded random modules, every candidate has exactly one outcome, and the applied ones are what the
//! rewrite did.

use crate::{print, shape};
use lds_engine::explain::{Decision, Explanation, Query};
use lds_engine::{Engine, Ir, Module, Outcome, rules};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

/// The rules with one instruction clause, and how that instruction is written.
const ROOTS: [(&str, &str); 2] = [("buffer", "store "), ("promote-alloca", "alloca ")];

fn holds(sets: &[&str], outcomes: &[Outcome]) {
    let engine = Engine { rules: rules::shipped(sets).unwrap(), ..Engine::default() };
    let config =
        Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let seen = RefCell::new(BTreeSet::new());
    let result = TestRunner::new(config).run(&shape::shapes(), |shape| {
        let explanation = check(&engine, &print::module(&shape, false));
        seen.borrow_mut().extend(explanation.decisions.iter().map(|decision| decision.outcome));
        Ok(())
    });
    result.unwrap();
    assert_eq!(seen.into_inner(), outcomes.iter().copied().collect(), "the modules exercise these outcomes");
}

fn check(engine: &Engine, text: &str) -> Explanation {
    let mut ir = Ir::parse("generated", text.as_bytes()).unwrap();
    let (module, listing, mut plain) = (ir.read(), ir.listing(), ir.clone());
    let stages = engine.stage(&ir, &module).unwrap();
    let mut analysis = stages.analyze().unwrap();
    let explanation = analysis.explain(&ir, &listing, &Query::default()).unwrap();
    analysis.apply(&mut ir).unwrap();
    engine.rewrite(&mut plain).unwrap();
    assert_eq!(ir.to_text(), plain.to_text(), "explaining changes the result");

    let mut counts: BTreeMap<_, BTreeMap<_, usize>> =
        explanation.rules.iter().map(|rule| (rule.clone(), BTreeMap::new())).collect();
    for decision in explanation.decisions.iter().filter(|decision| decision.outcome != Outcome::NoMatch) {
        *counts.get_mut(&decision.rule).unwrap().entry(decision.outcome).or_default() += 1;
    }
    assert_eq!(counts, analysis.tally());
    each_candidate_once(&explanation, listing.text());
    applied_is_done(&explanation.decisions, listing.text(), &ir.to_text(), &ir.read());
    explanation
}

/// The lines of a module, counted from 1, that hold some instruction.
fn lines_with(text: &str, instruction: &str) -> Vec<u32> {
    let is_it =
        |line: &str| line.split(" = ").last().is_some_and(|rest| rest.trim().starts_with(instruction));
    text.lines().zip(1..).filter(|(line, _)| is_it(line)).map(|(_, number)| number).collect()
}

/// Other functions may lose instructions for being unreached.
fn count_in_kernels(text: &str, instruction: &str) -> usize {
    let kernels = text.split("\ndefine ").filter(|function| function.starts_with("amdgpu_kernel"));
    kernels.map(|kernel| lines_with(kernel, instruction).len()).sum()
}

fn each_candidate_once(explanation: &Explanation, text: &str) {
    let mut sites = BTreeSet::new();
    for Decision { rule, site, .. } in &explanation.decisions {
        assert!(sites.insert((rule, site)), "`{rule}` has two outcomes on {site}");
    }
    for (rule, instruction) in
        ROOTS.into_iter().filter(|(rule, _)| explanation.rules.iter().any(|it| it == rule))
    {
        let decisions = explanation.decisions.iter().filter(|decision| decision.rule == rule);
        let mut lines: Vec<_> = decisions.filter_map(|decision| decision.marks[0].line).collect();
        lines.sort_unstable();
        assert_eq!(lines, lines_with(text, instruction), "the candidates of `{rule}`");
    }
}

/// The output records which rules placed each variable in each frame, and shows what was replaced.
fn applied_is_done(decisions: &[Decision], before: &str, after: &str, output: &Module) {
    let applied = || decisions.iter().filter(|decision| decision.outcome == Outcome::Applied);
    let places = |decision: &&Decision| decision.message.starts_with("places ");
    let said: BTreeSet<_> = (applied().filter(places))
        .flat_map(|it| {
            it.kernels.iter().map(|kernel| (kernel.as_str(), it.variables[0].as_str(), it.rule.as_str()))
        })
        .collect();
    let mut done = BTreeSet::new();
    for frame in &output.globals {
        let kernel = frame
            .name
            .trim_start_matches("llvm.amdgcn.")
            .trim_end_matches(".dynlds")
            .trim_end_matches(".lds.frame");
        for held in &frame.contents {
            done.extend(held.strategy.split(", ").map(|rule| (kernel, held.name.as_str(), rule)));
        }
    }
    assert_eq!(said, done);
    for (rule, instruction) in ROOTS {
        let gone = count_in_kernels(before, instruction) - count_in_kernels(after, instruction);
        assert_eq!(
            applied().filter(|decision| decision.rule == rule).count(),
            gone,
            "what `{rule}` replaced"
        );
    }
}

#[test]
fn placing_rules() {
    holds(&["default"], &[Outcome::Applied, Outcome::ConditionFailed, Outcome::Outbid]);
}

#[test]
fn optional_rules() {
    holds(&["default", "buffer", "promote-alloca", "overlay"], &Outcome::ALL);
}
