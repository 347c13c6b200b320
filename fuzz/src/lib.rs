//! What must hold of any text. `dsl/tests` holds the inputs for which it once did not.

use lds_dsl::source::Sources;
use lds_dsl::{Code, Form, Problem, Root, analyze, format, parse};
use lds_launch::{Flags, LaunchFile, Launches};
use miette::{Diagnostic, GraphicalReportHandler, GraphicalTheme};

/// Far shorter than the real sets, whose parsing would take most of each run.
const SHIPPED: &[(&str, &str)] = &[
    ("prelude", "def plain(i: inst) = not i.atomic\ndef barrier() { fence(\"release\", \"\") }"),
    ("fixed", "param least: int = 1\nv: lds used in f: function => place v in reachers(v, f)"),
    ("dynamic", "import fixed where v.dynamic"),
    ("kernel", "import fixed where f.kernel"),
    ("table", "import dynamic\nimport kernel"),
];

/// A file that parses can be laid out, and is then stable. Converting it does not panic.
pub fn formats(name: &str, text: &str) {
    let form = Form::of(name);
    let mut sources = Sources::default();
    if let Err(problems) = parse(name, text, form, &mut sources) {
        return problems.iter().for_each(|problem| can_be_shown(problem, &sources));
    }
    match format(name, text, form) {
        Ok(tidy) => assert_eq!(format(name, &tidy, form).unwrap(), tidy),
        Err(problems) => assert_ne!(problems.errors[0].kind(), Code::Format, "{problems}"),
    }
    drop(format(name, text, if form == Form::Ldsr { Form::Yaml } else { Form::Ldsr }));
}

/// Checking ends, and its problems can be shown.
pub fn checks(name: &str, text: &str) {
    let analysis = analyze(&[Root::Text { path: name.into(), text: text.into() }], &SHIPPED);
    analysis.problems.iter().for_each(|problem| can_be_shown(problem, &analysis.rules.sources));
}

/// A launch file is read or refused, gives each kernel a launch, and all that is said of it can be shown.
pub fn launches(text: &str) {
    const KERNELS: [&str; 2] = ["k", "_Z4gemmPf"];
    match LaunchFile::parse("launch", text.into()) {
        Ok(file) => {
            let launches = Launches::new(Flags::default(), Some(file));
            KERNELS.iter().for_each(|kernel| drop(launches.of("gemm.ll", kernel)));
            launches.unmatched("gemm.ll", KERNELS).iter().take(2).for_each(|unmatched| render(unmatched));
        }
        Err(error) => render(&error),
    }
}

fn can_be_shown(problem: &Problem, sources: &Sources) {
    for (span, _) in problem.places() {
        let (_, text) = sources.files().nth(span.file as usize).unwrap();
        assert!(text.get(span.start as usize..span.end as usize).is_some(), "{problem}: {span:?}");
    }
    render(problem);
}

fn render(diagnostic: &dyn Diagnostic) {
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme::none()).with_wrap_lines(false);
    handler.render_report(&mut String::new(), diagnostic).unwrap();
}
