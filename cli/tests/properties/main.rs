//! Seeded random modules under every rule set: they keep their behaviour, pass the layout checker, are not
//! changed by a second run, and survive a later `-O2`. A failure is shrunk and printed as IR.
//!
//! `LDS_CASES` sets the number of modules, and `LDS_SEED` picks others.

mod backend;
mod decisions;
mod print;
mod shape;
mod subsets;

use lds_dsl::Root;
use lds_engine::{CostModel, Engine, Ir, Outcome, Reach, rules};
use lds_verify::{KernelReport, Program, Verdict};
use proptest::sample;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Debug;

const OPTIONAL_SETS: [&str; 8] = [
    "overlay",
    "idle-barrier",
    "buffer",
    "promote-alloca",
    "bank-pad",
    "swizzle",
    "zero-fill",
    "drop-unread",
];

fn number(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a number"))
}

/// What some cases exercised.
#[derive(Default)]
struct Seen {
    applied: BTreeSet<String>,
    /// The kernels that verified as the same, of all.
    checked: usize,
    kernels: usize,
}

/// Runs `check` on `cases` seeded values. `fired` are rules that they must exercise, lest the test pass for want
/// of matches.
fn for_all<T: Debug>(
    cases: u64,
    values: impl Strategy<Value = T>,
    print: impl Fn(&T) -> String,
    check: impl Fn(&T, &str) -> Result<Seen, String>,
    fired: &[&str],
) {
    let config = Config {
        cases: cases as u32,
        rng_seed: RngSeed::Fixed(number("LDS_SEED", 1)),
        failure_persistence: None,
        ..Config::default()
    };
    let all = RefCell::new(Seen::default());
    let result = TestRunner::new(config).run(&values, |value| {
        let (seen, mut all) = (check(&value, &print(&value)).map_err(TestCaseError::fail)?, all.borrow_mut());
        all.applied.extend(seen.applied);
        (all.checked, all.kernels) = (all.checked + seen.checked, all.kernels + seen.kernels);
        Ok(())
    });
    match result {
        Ok(()) => {
            let Seen { applied, checked, kernels } = all.into_inner();
            fired.iter().for_each(|&rule| assert!(applied.contains(rule), "`{rule}` never fired"));
            assert!(4 * checked >= 3 * kernels, "only {checked} of {kernels} kernels were checked");
        }
        Err(TestError::Fail(reason, value)) => panic!("{reason}\n{value:?}\n{}", print(&value)),
        Err(error) => panic!("{error}"),
    }
}

fn cases() -> u64 {
    number("LDS_CASES", 40)
}

fn holds(engine: &Engine, fired: &[&str]) {
    let has_initialisers = engine.rules.rules.iter().any(|rule| rule.name == "zero-fill");
    let print = |shape: &_| print::module(shape, has_initialisers);
    for_all(cases(), shape::shapes(), print, |_, text| check(engine, text, Later::SecondRun), fired);
}

/// What happens to the output.
#[derive(Clone, Copy)]
enum Later {
    Nothing,
    SecondRun,
    Optimiser,
    Races,
}

fn check(engine: &Engine, text: &str, later: Later) -> Result<Seen, String> {
    let parse = |text: &str| Ir::parse("generated", text.as_bytes()).map_err(|error| error.to_string());
    let mut ir = parse(text)?;
    let (before, module) = (Program::from_module(ir.module()), ir.read());
    let behaves = |after: &Ir| {
        let report = lds_verify::verify(&before, &Program::from_module(after.module()), &Default::default());
        let report = report.map_err(|error| error.to_string())?;
        let has_excuse =
            |kernel: &KernelReport| kernel.lds_accesses.ran == 0 || kernel.input_faults().next().is_some();
        let passes = |kernel: &KernelReport| match kernel.verdict {
            Verdict::NotChecked => has_excuse(kernel),
            verdict => verdict == Verdict::Same,
        };
        let checked = report.count(Verdict::Same);
        report.kernels.iter().all(passes).then_some((checked, report.kernels.len())).ok_or(report.to_string())
    };
    let stages = engine.stage(&ir, &module).map_err(|error| error.to_string())?;
    let analysis = stages.analyze().map_err(|error| error.to_string())?;
    let tally = analysis.tally();
    let lacked_room = tally.iter().any(|(rule, counts)| {
        ["buffer", "promote-alloca"].contains(&rule.as_str())
            && [Outcome::OverBudget, Outcome::Outbid].iter().any(|outcome| counts.contains_key(outcome))
    });
    let tally = tally.into_iter();
    let applied: BTreeSet<_> =
        tally.filter(|(_, counts)| counts.contains_key(&Outcome::Applied)).map(|(rule, _)| rule).collect();
    let rewritten = analysis.apply(&mut ir).map_err(|error| error.to_string())?;
    let once = ir.to_text();
    let (checked, kernels) = behaves(&ir)?;
    backend::check_metadata(&once)?;
    match later {
        Later::Nothing => {}
        Later::Optimiser => {
            let has_unreached = rewritten.warnings.iter().any(|warning| warning.kind() == "unreached");
            behaves(&parse(&backend::optimised(&once, has_unreached)?)?)?;
        }
        Later::Races => subsets::check_races(&parse(text)?, &ir)?,
        Later::SecondRun => {
            engine.rewrite(&mut ir).map_err(|error| format!("second run: {error}"))?;
            // An early stage must guess what the placement will need, and a second run sees what is really left.
            match (ir.to_text() == once, lacked_room || !rewritten.over_budget.is_empty()) {
                (true, _) => {}
                (false, false) => return Err("a second run changes the module".into()),
                (false, true) => _ = behaves(&ir)?,
            }
        }
    }
    Ok(Seen { applied, checked, kernels })
}

/// Random modules, each under a random lowering with a random pair of `others`.
fn holds_for_pairs(
    cases: u64,
    others: &[&'static str],
    shapes: impl Strategy<Value = shape::Shape>,
    later: Later,
    fired: &[&str],
) {
    let lowerings = ["default", "table", "hybrid", "pointer", "module"];
    let sets = (sample::select(lowerings.to_vec()), sample::subsequence(others.to_vec(), 2));
    let sets = sets.prop_map(|(lowering, pair)| [vec![lowering], pair].concat());
    let check = |(sets, _): &(Vec<&str>, _), text: &str| {
        let root = |&set: &&str| match set {
            "idle-barrier" => Root::Text {
                path: "idle-barrier.ldsr".into(),
                text: include_str!("idle-barrier.ldsr").into(),
            },
            _ => Root::Shipped(set.into()),
        };
        let shipped: Vec<_> = lds_rules::rule_sets().collect();
        let rules =
            lds_dsl::load(&sets.iter().map(root).collect::<Vec<_>>(), &shipped.as_slice()).unwrap().rules;
        check(&Engine { rules, ..Engine::default() }, text, later)
    };
    let print = |(sets, shape): &(Vec<&str>, _)| {
        let text = print::module(shape, sets.contains(&"zero-fill"));
        if sets.contains(&"idle-barrier") { print::in_one_row(&text) } else { text }
    };
    for_all(cases, (sets, shapes), print, check, fired);
}

#[test]
fn pairs_of_rule_sets() {
    holds_for_pairs(
        2 * cases(),
        &OPTIONAL_SETS,
        shape::shapes(),
        Later::Nothing,
        &["overlay", "idle-barrier", "promote-alloca"],
    );
}

#[test]
fn shared_bytes_and_removed_barriers() {
    holds_for_pairs(
        cases(),
        &OPTIONAL_SETS[..2],
        shape::phased(),
        Later::Nothing,
        &["overlay", "idle-barrier"],
    );
}

#[test]
fn optimised_afterwards() {
    holds_for_pairs(cases() / 4, &OPTIONAL_SETS, shape::shapes(), Later::Optimiser, &["kernel"]);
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
