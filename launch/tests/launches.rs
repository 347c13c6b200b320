//! Launch files and flags. A new case is a new file in `tests/files` or `tests/refused`.

use lds_launch::{DynamicLds, Fact, Flags, Form, GroupSize, KernelArgument, Launch, LaunchFile, Launches};
use miette::{Diagnostic, GraphicalReportHandler, GraphicalTheme};
use std::fs;
use std::path::Path;

/// The kernels of the module that the files are read for.
const KERNELS: [&str; 4] =
    ["_ZN4blas4gemmIfLj16EEEvPKT_i", "_ZN4blas4gemmIdLj16EEEvPKT_i", "_Z4scanPi", "reduce"];

fn render(diagnostic: &dyn Diagnostic) -> String {
    let mut text = String::new();
    let handler =
        GraphicalReportHandler::new_themed(GraphicalTheme::none()).with_width(200).with_context_lines(0);
    handler.render_report(&mut text, diagnostic).unwrap();
    text
}

fn parts(launch: &Launch) -> Vec<String> {
    fn show<T>(fact: &Fact<T>, value: String) -> String {
        format!("{value} from {}{}", fact.origin, if fact.varies { ", among others" } else { "" })
    }
    let size = launch.group_size.iter().map(|fact| show(fact, fact.value.to_string()));
    let lds = launch.dynamic_lds.iter().map(|fact| show(fact, format!("{:?}", fact.value)));
    let arguments = launch
        .arguments
        .iter()
        .map(|fact| show(fact, format!("{}={}", fact.value.parameter, fact.value.value)));
    let data = launch.data.iter().map(|fact| show(fact, format!("{:?}", fact.value)));
    size.chain(lds).chain(arguments).chain(data).collect()
}

fn report(name: &str, text: String) -> Result<String, String> {
    let file = LaunchFile::parse(name, text).map_err(|error| render(&error))?;
    let mut report = format!("{:?}\n", file.form());
    let launches = Launches::new(Flags::default(), Some(file));
    for kernel in KERNELS {
        report += &format!("{kernel}\n");
        report.extend(parts(&launches.of("build/blas.bc", kernel)).iter().map(|part| format!("  {part}\n")));
    }
    report.extend(launches.unmatched("build/blas.bc", KERNELS).iter().map(|unmatched| render(unmatched)));
    Ok(report)
}

/// The report on a file, which must not depend on how the file was saved.
fn report_file(path: &Path) -> Result<String, String> {
    let (name, text) = (path.file_name().unwrap().to_str().unwrap(), fs::read_to_string(path).unwrap());
    let clean = report(name, text.clone());
    assert_eq!(report(name, format!("\u{feff}{}", text.replace('\n', "\r\n"))), clean);
    assert_eq!(report(name, text.trim_end().into()), clean);
    clean
}

fn launches(flags: Flags, text: &str) -> Launches {
    Launches::new(flags, Some(LaunchFile::parse("file", text.into()).unwrap()))
}

#[test]
fn reads() {
    insta::glob!("files/*", |path| insta::assert_snapshot!(report_file(path).unwrap()));
}

#[test]
fn refuses() {
    insta::glob!("refused/*", |path| insta::assert_snapshot!(report_file(path).unwrap_err()));
}

#[test]
fn flags_are_parsed() {
    assert_eq!("16, 4".parse::<GroupSize>().map(|size| (size.extents(), size.items())), Ok(([16, 4, 1], 64)));
    for wrong in ["", "0", "1025", "32,33", "1,1,1,1", "16x16", "65536,65536", "-1"] {
        assert!(wrong.parse::<GroupSize>().is_err(), "{wrong}");
    }
    assert_eq!("524288".parse(), Ok(DynamicLds::Bytes(1 << 19)));
    assert!("524289".parse::<DynamicLds>().is_err());
    let KernelArgument { kernel, argument, .. } = "@blas::gemm:%n=1,2".parse().unwrap();
    assert_eq!((kernel.as_deref(), &*argument.parameter, &*argument.value), (Some("blas::gemm"), "n", "1,2"));
    for wrong in ["n", "n=", "=1", ":n=1", "k:=1"] {
        assert!(wrong.parse::<KernelArgument>().is_err(), "{wrong}");
    }
}

#[test]
fn flags_override_the_file_part_by_part() {
    let mut flags = Flags::default();
    flags.group_size = "32".parse().ok();
    flags.arguments = ["0=7", "scan:1=8", "scam:1=9"].map(|text| text.parse().unwrap()).into();
    let launches = launches(flags, "kernel,group_size,dynamic_lds,args\n*,64,16,0=1 1=2");
    let expected = ["32,1,1 from --group-size", "Bytes(16) from file:2", "1=2 from file:2", "0=7 from --arg"];
    assert_eq!(parts(&launches.of("a.bc", "reduce")), expected);
    assert_eq!(parts(&launches.of("a.bc", "_Z4scanPi"))[2..], ["0=7 from --arg", "1=8 from --arg"]);
    let [unmatched] = &launches.unmatched("a.bc", KERNELS)[..] else { panic!() };
    assert_eq!(unmatched.to_string(), "--arg: `scam` matches no kernel of a.bc");
    assert_eq!(unmatched.nearest.as_deref(), Some("_Z4scanPi"));
    assert!(Launches::default().of("a.bc", "reduce").is_empty());
}

#[test]
fn a_flag_settles_what_varies_in_a_trace() {
    let trace = include_str!("files/older_trace.csv");
    let mut flags = Flags::default();
    assert!(launches(flags.clone(), trace).of("a.bc", "reduce").varies());
    flags.group_size = "64".parse().ok();
    let launch = launches(flags, trace).of("a.bc", "reduce");
    assert!(!launch.varies());
    let total = launch.dynamic_lds.unwrap().value;
    assert_eq!([0, 1000, 1025].map(|fixed| total.bytes(fixed)), [Some(1024), Some(24), None]);
}

#[test]
fn a_module_takes_the_rows_of_the_path_most_like_its_own() {
    let table =
        "file,kernel,group_size\nk.bc,k,1\nk.ll,k,2\na/k.bc,k,3\n./b\\k.bc,k,4\na/m.bc,k,5\nb/m.bc,k,6";
    let launches = launches(Flags::default(), table);
    for (module, items) in [
        ("k.bc", Some(1)),
        ("/top/c/k.bc", Some(1)),
        ("k.ll", Some(2)),
        ("/top/a/k.bc", Some(3)),
        ("../b/k.ll", Some(4)),
        ("b/m.bc", Some(6)),
        ("m.bc", None),
        ("c/m.bc", None),
        ("kk.bc", None),
    ] {
        assert_eq!(launches.of(module, "k").group_size.map(|size| size.value.items()), items, "{module}");
    }
}

#[test]
fn a_trace_may_come_from_any_demangler() {
    for (symbol, name) in include_str!("names.tsv").lines().map(|line| line.split_once('\t').unwrap()) {
        let trace =
            format!("Kernel_Name,Workgroup_Size_X,Workgroup_Size_Y,Workgroup_Size_Z\n\"{name}\",64,1,1");
        assert!(!launches(Flags::default(), &trace).of("a.bc", symbol).is_empty(), "{name}");
    }
}

#[test]
fn a_long_trace_is_summed_whatever_its_order() {
    let row =
        |index: u32| format!("k{},0,{},{},1,1\n", index % 1000, 1 + u32::from(index % 7 == 3), 1 + index % 7);
    let header =
        "Kernel_Name,Start_Timestamp,End_Timestamp,Workgroup_Size_X,Workgroup_Size_Y,Workgroup_Size_Z\n";
    for rows in [(0..70_000).map(row).collect::<String>(), (0..70_000).rev().map(row).collect()] {
        let size =
            launches(Flags::default(), &(header.to_owned() + &rows)).of("a.bc", "k5").group_size.unwrap();
        assert_eq!((size.value.items(), size.varies), (4, true));
    }
}

#[test]
fn yaml_past_its_limits_is_refused() {
    let refusal = |text: String| LaunchFile::parse("a", text).unwrap_err().to_string();
    assert!(refusal("# \n".repeat(lds_launch::MAX_YAML_BYTES)).contains("at most 1048576 bytes"));
    assert!(refusal(format!("kernels:\n{}", "- ".repeat(100_000))).contains("nested more than 16"));
}

#[test]
fn the_manuals_examples_are_read() {
    let blocks = include_str!("../../docs/launches.md").split("```").skip(1).step_by(2);
    let files = blocks.filter_map(|block| block.split_once('\n')).filter(|(language, _)| *language != "sh");
    let forms: Vec<_> =
        files.map(|(_, text)| LaunchFile::parse("example", text.into()).unwrap().form()).collect();
    assert_eq!(forms, [Form::Yaml, Form::Table]);
}

#[test]
fn the_schema_is_current() {
    const PATH: &str = "../schemas/launch.schema.json";
    if std::env::var("UPDATE_EXPECT").is_ok_and(|value| !value.is_empty()) {
        fs::write(PATH, lds_launch::schema()).unwrap();
    }
    assert!(fs::read_to_string(PATH).unwrap() == lds_launch::schema(), "run this test with UPDATE_EXPECT=1");
}
