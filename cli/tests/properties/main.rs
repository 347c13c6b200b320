//! Seeded random modules under every rule set: they keep their behaviour, pass the layout checker, and are
//! not changed by a second run. A failure is shrunk and printed as IR.
//!
//! `LDS_CASES` sets the number of modules, and `LDS_SEED` picks others.

mod print;
mod shape;

use lds_engine::{CostModel, Engine, Ir, Outcome, Reach, rules};
use lds_verify::{Program, Verdict};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use std::cell::RefCell;
use std::collections::BTreeSet;

fn number(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a number"))
}

/// `fired` are the rules that the modules must exercise, lest the test pass for want of matches.
fn holds(engine: &Engine, fired: &[&str]) {
    let has_initialisers = engine.rules.rules.iter().any(|rule| rule.name == "zero-fill");
    let config = Config {
        cases: number("LDS_CASES", 40) as u32,
        rng_seed: RngSeed::Fixed(number("LDS_SEED", 1)),
        failure_persistence: None,
        ..Config::default()
    };
    let applied = RefCell::new(BTreeSet::new());
    let result = TestRunner::new(config).run(&shape::shapes(), |shape| {
        applied
            .borrow_mut()
            .extend(check(engine, &print::module(&shape, has_initialisers)).map_err(TestCaseError::fail)?);
        Ok(())
    });
    match result {
        Ok(()) => {
            fired.iter().for_each(|&rule| assert!(applied.borrow().contains(rule), "`{rule}` never fired"))
        }
        Err(TestError::Fail(reason, shape)) => {
            panic!("{reason}\n{shape:?}\n{}", print::module(&shape, has_initialisers))
        }
        Err(error) => panic!("{error}"),
    }
}

/// Gives the rules that were applied.
fn check(engine: &Engine, text: &str) -> Result<Vec<String>, String> {
    let mut ir = Ir::parse("generated", text.as_bytes()).map_err(|error| error.to_string())?;
    let (before, module) = (Program::from_module(ir.module()), ir.read());
    let analysis = engine.analyze(&module).map_err(|error| error.to_string())?;
    analysis.apply(&mut ir).map_err(|error| error.to_string())?;

    let report = lds_verify::verify(&before, &Program::from_module(ir.module()), &Default::default())
        .map_err(|error| error.to_string())?;
    if report.kernels.iter().any(|kernel| kernel.verdict != Verdict::Same) {
        return Err(report.to_string());
    }
    let once = ir.to_text();
    engine.rewrite(&mut ir).map_err(|error| format!("second run: {error}"))?;
    if ir.to_text() != once {
        return Err("a second run changes the module".into());
    }
    Ok(analysis
        .tally()
        .into_iter()
        .filter(|(_, counts)| counts.contains_key(&Outcome::Applied))
        .map(|(rule, _)| rule)
        .collect())
}

fn engine(sets: &[&str]) -> Engine {
    Engine { rules: rules::shipped(sets).unwrap(), ..Engine::default() }
}

macro_rules! rule_sets {
    ($($name:ident: $sets:expr => $fired:expr;)*) => {$(
        #[test]
        fn $name() {
            holds(&engine(&$sets), &$fired);
        }
    )*};
}

rule_sets! {
    default: ["default"] => ["kernel", "fixed", "dynamic"];
    table: ["table"] => ["table"];
    module: ["module"] => ["module"];
    hybrid: ["hybrid"] => ["fixed", "table"];
    pointer: ["pointer"] => ["pointer"];
    fixed: ["fixed", "dynamic"] => ["fixed"];
    select: ["select", "table"] => ["select"];
    buffer: ["default", "buffer"] => ["buffer"];
    overlay: ["default", "overlay"] => ["overlay"];
    gallery: ["default", "promote-alloca", "bank-pad", "zero-fill", "drop-unread"] => ["promote-alloca", "bank-pad", "zero-fill", "drop-unread"];
    all_at_once: ["pointer", "buffer", "overlay", "promote-alloca", "bank-pad", "zero-fill", "drop-unread"] => ["pointer", "zero-fill"];
}

#[test]
fn pinned_and_reserved() {
    let mut engine = engine(&["default", "pin", "reserve"]);
    engine.rules.set_parameter("pins", "tile:1024").unwrap();
    engine.rules.set_parameter("reserve_bytes", "1000").unwrap();
    holds(&engine, &["pin", "reserve"]);
}

#[test]
fn call_graph_reach_and_speed() {
    let mut engine = Engine { cost: CostModel::shipped("speed").unwrap(), ..Engine::default() };
    engine.options.reach = Reach::CallGraph;
    holds(&engine, &["fixed"]);
}
