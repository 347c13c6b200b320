//! What the plugin has to say, for the shim to hand to LLVM's diagnostics.

use lds_engine::explain::Decision;
use lds_engine::{Diagnosis, Ir, KernelSummary, Outcome};
use lds_llvm::SourceLocation;
use miette::{Diagnostic, LabeledSpan};

/// The last three are remarks, for `-Rpass`, `-Rpass-missed` and `-Rpass-analysis`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Kind {
    Error,
    Warning,
    Passed,
    Missed,
    Analysis,
}

pub struct Message {
    pub kind: Kind,
    /// A remark's name in optimisation records.
    pub name: String,
    pub body: String,
    /// A place in the module's list of functions. A remark needs one.
    pub function: Option<usize>,
    /// Without one, the message stands at its function.
    pub place: Option<SourceLocation>,
}

impl Message {
    pub fn new(kind: Kind, body: String) -> Self {
        Self { kind, name: String::new(), body, function: None, place: None }
    }

    /// An error in the options or in a rule file.
    pub fn of_setup(diagnostic: &dyn Diagnostic) -> Self {
        Self::new(Kind::Error, describe(diagnostic))
    }

    pub fn of_diagnosis(kind: Kind, diagnosis: &Diagnosis) -> Self {
        let function = diagnosis.function().map(|function| function.index());
        Self { name: diagnosis.kind().into(), function, ..Self::new(kind, describe(diagnosis)) }
    }

    pub fn of_decision(decision: &Decision, ir: &Ir) -> Self {
        let kind = if decision.outcome == Outcome::Applied { Kind::Passed } else { Kind::Missed };
        Self {
            name: decision.outcome.to_string(),
            function: decision.function_id.map(|function| function.index()),
            place: decision.inst.and_then(|inst| ir.source_location(inst)),
            ..Self::new(kind, decision.remark())
        }
    }

    pub fn of_frame(kernel: &KernelSummary, function: Option<usize>) -> Self {
        let KernelSummary { bytes, limit, occupancy, .. } = kernel;
        let name = lds_engine::names::short(&kernel.name);
        let body = format!(
            "kernel `{name}` has {bytes} of {limit} bytes of LDS, which allows {occupancy} waves per SIMD"
        );
        Self { name: "frame".into(), function, ..Self::new(Kind::Analysis, body) }
    }
}

/// In a compiler's style: the message, then indented lines for places in rule files and for help.
fn describe(diagnostic: &dyn Diagnostic) -> String {
    let places = diagnostic.labels().into_iter().flatten().filter_map(|label| place(diagnostic, &label));
    let help = diagnostic.help().map(|help| format!("help: {help}"));
    let related = diagnostic.related().into_iter().flatten().map(describe);
    places.chain(help).chain(related).fold(diagnostic.to_string(), |text, line| text + "\n  " + &line)
}

fn place(diagnostic: &dyn Diagnostic, label: &LabeledSpan) -> Option<String> {
    let span = diagnostic.source_code()?.read_span(label.inner(), 0, 0).ok()?;
    let text = label.label().unwrap_or("here");
    Some(format!("{}:{}:{}: {text}", span.name()?, span.line() + 1, span.column() + 1))
}
