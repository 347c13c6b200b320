//! The public Rust paths of version 1, used as its users do. Removing or changing one fails to compile.
//!
//! Never update this file to follow a change: keep the old path working instead.

// Most of this only has to compile.
#![allow(dead_code, unused_imports, clippy::type_complexity)]

use lds_engine::cost::{KernelSettings, Launch, Level, MAX_SIZE, Operation, Target, Term, Unit};
use lds_engine::explain::{
    Advice, Change, Decision, Explanation, Holder, Location, Mark, Membership, Presence, Query, Reading,
    Reason, Scene,
};
use lds_engine::report::{Cost, Group, Kernel, PrivateArray, Report, Step, Variable};
use lds_engine::survey::{Bound, Found};
use lds_engine::{
    Analysis, CostModel, Diagnosis, Engine, Ir, KernelSummary, Listing, Module, Options, Outcome, Reach,
    ReadError, ReadErrorKind, Rewritten, RuleSet, Selector, Tally, check_triple, llvm_version, names,
    on_fatal_error, rules,
};

const MODULE: &str = r#"
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [32 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="32,32" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr [32 x i32], ptr addrspace(3) @tile, i32 %id
  store i32 %id, ptr addrspace(3) %p
  %x = load i32, ptr addrspace(3) %p
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %x, ptr addrspace(1) %mine
  ret void
}
"#;

fn module() -> Ir {
    Ir::parse("k.ll", MODULE.as_bytes()).unwrap()
}

/// Built with struct literals that name every field.
fn engine(sets: &[&str]) -> Engine {
    let options = Options {
        cpu: Some("gfx942".into()),
        reach: Reach::Sharp,
        effort: 10,
        forbid: Vec::new(),
        force: Vec::new(),
    };
    Engine { rules: rules::shipped(sets).unwrap(), cost: CostModel::shipped("default").unwrap(), options }
}

#[test]
fn an_engine_rewrites_a_module() {
    let mut ir = module();
    let Rewritten { kernels, warnings, over_budget } = engine(&["default"]).rewrite(&mut ir).unwrap();
    let expected = KernelSummary {
        name: "k".into(),
        bytes: 4096,
        allocated: 4096,
        limit: 65536,
        occupancy: 4,
        llc_occupancy: 4,
    };
    assert_eq!(kernels, [expected]);
    assert!(warnings.is_empty() && over_budget.is_empty());
    assert!(ir.verify().is_ok());
    assert!(Ir::parse("k.bc", &ir.to_bitcode()).unwrap().to_text().contains(r#""amdgpu-lds-size"="4096""#));
}

/// `analyze` has no `Ir`, and a rule that changes code must still get its way through it.
#[test]
fn an_analysis_explains_reports_and_applies() {
    let (engine, mut ir) = (engine(&["default", "bank-pad"]), module());
    let (module, listing): (Module, Listing) = (ir.read(), ir.listing());
    let mut analysis: Analysis = engine.analyze(&module).unwrap();
    analysis.check().unwrap();
    let tally: Tally = analysis.tally();
    assert_eq!(tally["bank-pad"][&Outcome::Applied], 1);
    assert!(!analysis.is_blocked("kernel"));
    assert_eq!(analysis.kernels()[0].bytes, 4224);
    assert!(analysis.facts().is_object());
    let _: Vec<Found> = analysis.found();

    let query = Query {
        rule: Some("bank-pad".into()),
        kernel: None,
        variable: None,
        outcome: Some(Outcome::Applied),
        advise: true,
    };
    assert!(query.is_filtered());
    let explanation: Explanation = analysis.explain(&ir, &listing, &query).unwrap();
    assert!(explanation.summary().contains("bank-pad") && explanation.remarks().contains("bank-pad"));
    assert!(!explanation.decisions[0].remark().is_empty());
    assert!(analysis.dot(&ir, &listing, &explanation.decisions).contains("digraph"));

    let report: Report = analysis.report(&listing, Some("k")).unwrap();
    assert!(report.to_string().contains("4224") && report.html("k.ll", &explanation).contains("tile"));

    assert_eq!(analysis.apply(&mut ir).unwrap().kernels[0].bytes, 4224);
    assert!(ir.to_text().contains(r#""amdgpu-lds-size"="4224""#));
}

#[test]
fn rules_models_and_selectors_are_read_from_text() {
    let mut rules: RuleSet = rules::from_text("mine.ldsr", "import default\nimport buffer\n").unwrap();
    assert!(rules.set_parameter("max_bytes", "32").is_ok());
    let cost = CostModel::parse("mine.yaml", "order: [occupancy, bytes]").unwrap();
    assert!(matches!(cost.order[..], [Level::Term(Term::Occupancy), Level::Term(Term::Bytes)]));
    assert_eq!(cost.target("gfx942").map(|target| target.limit), Some(65536));
    assert!(CostModel::schema().contains("loop_weight") && !cost.unknown_target_help("gfx0").is_empty());
    let selector = Selector { rule: "buffer".into(), site: vec!["k".into()] };
    assert_eq!("buffer@k".parse::<Selector>().ok(), Some(selector));
}

#[test]
fn errors_say_what_they_are() {
    let unread: ReadError = Ir::parse("k.ll", b"not IR").unwrap_err();
    assert!(!unread.to_string().is_empty());
    let refusal: Diagnosis = check_triple("x86_64-linux-gnu").unwrap_err().in_file("k.ll");
    assert!(!refusal.kind().is_empty() && refusal.function().is_none());
    let diagnostic: &dyn miette::Diagnostic = &refusal;
    assert!(diagnostic.to_string().contains("k.ll"));
}

fn functions() {
    let _: [fn(&str) -> String; 3] = [names::demangled, names::short, names::source_name];
    let _: fn(&str, &str) -> bool = names::is_named;
    let _: fn(u64) -> String = names::bytes;
    let _: Option<&str> = names::nearest("a", ["b"]);
    let _: fn(&Module) -> bool = Report::needs_listing;
    let _: fn(&Kernel) -> u64 = Kernel::held;
    let _: fn(&Ir) -> String = Ir::triple;
    let _: fn(&mut Ir) = Ir::assume_amdhsa;
    let _: fn(&Ir) -> bool = Ir::lost_debug_info;
    let _: fn(&str, &Module) -> Option<Listing> = Listing::of_text;
    let _: fn(&Listing) -> &str = Listing::text;
    let _: [fn(&Launch, u64) -> u32; 2] = [Launch::waves, Launch::llc_waves];
    let _ = (Launch::of, Launch::tiers, Ir::apply, Ir::module, Ir::borrow, Listing::name);
    let _: (Engine, Options, CostModel, Query) = Default::default();
    let _: [Outcome; 5] = Outcome::ALL;
    let _: usize = MAX_SIZE;
    let _: [Reach; 2] = [Reach::Sharp, Reach::CallGraph];
}

fn scene(
    rules: &lds_dsl::source::Sources,
    ir: &Ir,
    listing: &Listing,
    decision: &Decision,
    presence: &Presence,
) {
    let mut scene = Scene::new(rules, "k.ll", listing);
    scene.load(&decision.marks, |_| None);
    let _ = (scene.decision(decision).to_string(), scene.presence(presence).to_string());
    let item = decision.marks[0].item;
    let _ = (listing.span(item), ir.source_location(item).map(|it| (it.path(), it.line, it.column)));
}

fn cost_model() -> CostModel {
    let unit = || Unit { lds: 65536, simds: 4, max_groups: 16 };
    let target = Target {
        cpus: vec!["gfx0".into()],
        limit: 65536,
        granule: 512,
        wave_size: 64,
        max_waves: 8,
        wave_cap: None,
        unit: unit(),
        cu_mode: Some(unit()),
    };
    let terms = [Term::Occupancy, Term::LlcOccupancy, Term::Gain, Term::Allocated, Term::Access, Term::Bytes];
    let operations = {
        use Operation::*;
        [KernelId, ByKernel, ConstantLoad, LdsLoad, Load, Store, Copy, Fence, Intrinsic, Arithmetic]
    };
    CostModel {
        version: 1,
        order: vec![Level::Term(Term::Gain), Level::Sum(terms.map(|term| (term, 1)).into())],
        prices: operations.map(|operation| (operation, 1)).into(),
        loop_weight: Some(4),
        kernels: vec![KernelSettings {
            name: "k".into(),
            weight: Some(2),
            max_bytes: None,
            min_occupancy: None,
        }],
        targets: vec![target],
    }
}

fn launch_fields(launch: &Launch) -> (u64, u64, u32, (u32, u32)) {
    (launch.limit, launch.granule, launch.wave_size, launch.group_size)
}

fn explanation_fields(explanation: &Explanation) {
    let Explanation { version: _, rules: _, refusal: _, decisions, frames, untried: _, .. } = explanation;
    let Decision { rule: _, outcome, kernel: _, kernels: _, function: _, variables: _, site: _, .. } =
        &decisions[0];
    let Decision { message: _, reason, advice, rule_location, marks, function_id: _, inst: _, .. } =
        &decisions[0];
    let Location { file: _, line: _, column: _, .. } = rule_location;
    let Mark { label: _, line: _, source: _, item: _, .. } = &marks[0];
    let Advice { message: _, change, .. } = &advice[0];
    let Presence { variable: _, kernel: _, address: _, message: _, call_path: _, marks: _, .. } = &frames[0];
    match outcome {
        Outcome::Applied
        | Outcome::NoMatch
        | Outcome::ConditionFailed
        | Outcome::OverBudget
        | Outcome::Outbid => {}
    }
    match reason {
        Reason::Chosen { produced: _, bytes: _, access: _, gain: _, .. } => {}
        Reason::Pattern { expected: _, matched: _, .. } => {}
        Reason::Condition { clause: _, values, .. } => {
            let Reading { expression: _, value: _, .. } = &values[0];
        }
        Reason::Budget { wanted: _, left: _, waves: _, holders, .. } => {
            let Holder { name: _, size: _, .. } = &holders[0];
        }
        Reason::Cost { winner: _, term: _, margin: _, .. } => {}
        Reason::Layout { clause: _, .. } | Reason::Parent { parent: _, .. } => {}
        Reason::Unplaceable | Reason::Forbidden => {}
        #[allow(unreachable_patterns)]
        _ => {}
    }
    let _ = matches!(change, Change::Parameter { name: _, value: _ })
        || matches!(change, Change::FreeBytes { kernel: _, bytes: _, variable: _ })
        || matches!(change, Change::GroupSize { kernel: _, size: _ });
    let _: &Membership = &frames[0].reason;
    let _ = [
        Membership::Reached,
        Membership::Placed,
        Membership::BranchNotTaken,
        Membership::OtherCallees,
        Membership::Unreached,
    ];
}

fn report_fields(report: &Report) {
    let Report { version: _, refusal: _, kernels, skipped: _, groups, .. } = report;
    let Kernel { name: _, cpu: _, group_size: _, bytes: _, allocated: _, padding: _, reserved: _, .. } =
        &kernels[0];
    let Kernel { floor: _, limit: _, dynamic: _, occupancy: _, llc_occupancy: _, group: _, .. } = &kernels[0];
    let Kernel { tier_up: _, tier_down: _, tiers, variables, private_arrays, .. } = &kernels[0];
    let Step { bytes: _, occupancy: _, .. } = &tiers[0];
    let Variable { name: _, address: _, size: _, strategy: _, .. } = &variables[0];
    let Variable { made_by: _, placed_earlier: _, call_path: _, .. } = &variables[0];
    let PrivateArray { name: _, size: _, bytes: _, .. } = &private_arrays[0];
    let Group { kernels: _, proven: _, costs, .. } = &groups[0];
    let Cost { terms: _, cost: _, bound: _, .. } = &costs[0];
}

fn survey_fields(found: &Found) -> bool {
    matches!(found.bindings[0].1, Bound::Inst(_) | Bound::Symbol(_) | Bound::Int(_) | Bound::Value(_))
}

mod verify {
    use lds_verify::{
        Argument, Coverage, Fault, FaultKind, GroupSize, KernelReport, LaunchReport, Options, OptionsError,
        Position, Program, Report, Verdict, verify,
    };

    #[test]
    fn a_rewrite_is_verified() {
        let (before, mut after) = (super::module(), super::module());
        super::engine(&["default"]).rewrite(&mut after).unwrap();
        let options = Options {
            seed: 0,
            group_size: Some(GroupSize([32, 1, 1])),
            arguments: Vec::<Argument>::new(),
            dynamic_lds: None,
            orders: 2,
            steps: 100_000,
            kernel: None,
            cpu: Some("gfx942".into()),
        };
        let programs = [Program::from_module(before.module()), Program::from_module(after.module())];
        let report: Result<Report, OptionsError> = verify(&programs[0], &programs[1], &options);
        let report = report.unwrap();
        assert!(report.passes(true));
        assert_eq!(report.count(Verdict::Same), 1);
    }

    fn fields(report: &Report) {
        let Report { version: _, kernels, .. } = report;
        let KernelReport { name: _, verdict: _, reason: _, fault, lds_accesses, .. } = &kernels[0];
        let KernelReport { bytes_compared: _, launches, notes: _, .. } = &kernels[0];
        let Coverage { ran: _, total: _, .. } = lds_accesses;
        let LaunchReport { group_size: _, group_index: _, arguments: _, memory: _, .. } = &launches[0];
        let Fault { kind: _, at, variables: _, .. } = fault.as_ref().unwrap();
        let Position { work_item: _, function: _, instruction: _, source: _, .. } = at.as_ref().unwrap();
        let _ = Argument { kernel: None, parameter: "n".into(), value: "1".into() };
        let _ = [Verdict::Same, Verdict::Differs, Verdict::NotChecked];
        use FaultKind::*;
        let _ =
            [Output, OutsideFrame, Misaligned, Overwritten, DeniedInput, NoKernelId, Crash, MissingKernel];
    }
}

mod dsl {
    use lds_dsl::limits::{
        BINDINGS, DEPTH, FILE_BYTES, IMPORT_DEPTH, IMPORT_WAYS, IMPORTS, ITEMS, LIST_DEPTH, NARROWING_BYTES,
        NESTING, PROBLEMS, VERSION, YAML_ALIASES,
    };
    use lds_dsl::{
        Analysis, Code, Files, Form, Loaded, Origin, Outline, ParsedFile, Problem, Problems, Root, analyze,
        builtins, checked, format, index, load, nearest, parse, source, syntax, types, yaml,
    };
    use std::io;
    use std::path::Path;

    struct OneFile;

    impl Files for OneFile {
        fn shipped(&self) -> &[(&str, &str)] {
            &[]
        }

        fn read(&self, _: &Path) -> io::Result<String> {
            Ok(String::new())
        }
    }

    fn functions(problems: &Problems, problem: &Problem) {
        let roots = [
            Root::Shipped("default".into()),
            Root::File("a.ldsr".into()),
            Root::Text { path: "b.ldsr".into(), text: String::new() },
        ];
        let _: Analysis = analyze(&roots, &OneFile);
        let Loaded { rules: _, warnings: _, outlines: _, .. } = load(&roots, &OneFile).unwrap();
        let _: Result<String, Problems> = format("a.ldsr", "", Form::of("a.yaml"));
        let _: fn(&str, &str, Form, &mut source::Sources) -> Result<syntax::File, Problems> = parse;
        let _: (usize, bool) = (problems.iter().count(), problems.is_unreadable());
        let _: (Code, &str, Option<&str>, bool) =
            (problem.kind(), problem.message(), problem.advice(), problem.is_warning());
        let _: (Option<source::Span>, &[(source::Span, String)]) = (problem.span(), problem.places());
    }
}

mod others {
    use lds_batch::{
        Batch, Cause, Comparison, Corpus, Digest, Error, Handler, Measurer, Pool, Progress, Record, Rewriter,
        Shard, Side, Status, Summary, VERSION, Variant, Verified, Verifier, printable, serve,
    };
    use lds_lsp::{Error as LspError, serve as serve_editor, serve_on};
    use lds_opt::setup::{EngineArgs, ModuleArgs, assignment, check_rule, load, root};
    use lds_opt::{Cli, Failure, main as run};
    use lds_rules::{TARGETS, cost_models, rule_set, rule_sets};

    fn batch(engine: lds_engine::Engine, shard: Shard, corpus: &Corpus, pool: &Pool, sides: [&Side; 2]) {
        let settings = Digest::of_engine(&engine);
        let variant = Variant { setting: None, engine, settings, folder: "out".into() };
        let batch = Batch { variants: vec![variant], shard, dry_run: true };
        let _: Result<Summary, Error> = batch.run(corpus, pool);
        let comparison = Comparison::new(sides[0], sides[1]);
        let _: [String; 2] = [comparison.to_text(10), comparison.to_html(10)];
        let _ = (Corpus::find, Corpus::holds, Side::load, Side::was_read_from, Batch::settings);
    }

    fn record_fields(record: &Record) {
        let Record { version: _, file: _, status: _, cause: _, error: _, help: _, warnings: _, .. } = record;
        let Record { kernels: _, lookups: _, rules: _, verify, .. } = record;
        let Verified { same: _, differs: _, not_checked: _, .. } = verify.as_ref().unwrap();
    }

    fn setup(args: &EngineArgs, rules: lds_engine::RuleSet) -> [Result<lds_engine::Engine, Failure>; 2] {
        [args.engine(), args.engine_with(rules)]
    }
}
