//! Decisions in the YAML of LLVM's optimisation remarks.

use super::decision::{Decision, Explanation};
use crate::words::printable;
use lds_rewrite::outcome::Outcome;

impl Explanation {
    /// One remark for each decision, as `llvm-remarkutil` and `opt-viewer` read them.
    pub fn remarks(&self) -> String {
        self.decisions.iter().filter(|decision| !decision.is_about_module()).map(remark).collect()
    }
}

fn remark(decision: &Decision) -> String {
    let kind = match decision.outcome {
        Outcome::Applied => "Passed",
        Outcome::NoMatch => "Analysis",
        _ => "Missed",
    };
    let mut text = format!("--- !{kind}\nPass: lds-opt\nName: {}\n", decision.outcome);
    if let Some(at) = decision.marks.first().and_then(|mark| mark.source.as_ref()) {
        text += &format!(
            "DebugLoc: {{ File: {}, Line: {}, Column: {} }}\n",
            quoted(&at.file),
            at.line,
            at.column
        );
    }
    let function = decision.function.as_ref().or(decision.kernels.first());
    text += &format!("Function: {}\nArgs:\n", quoted(function.map_or("(module)", String::as_str)));
    // Readers show a remark as its arguments run together.
    let (site, outcome) = (format!("` on {}: ", decision.site), format!("{}: ", decision.outcome));
    let arguments = [
        ("String", "rule `"),
        ("Rule", &decision.rule),
        ("String", &site),
        ("String", &outcome),
        ("Reason", &decision.message),
    ];
    let help: Vec<_> = decision.help().collect();
    let advice = help.iter().flat_map(|line| [("String", "; "), ("Advice", line)]);
    text.extend(
        arguments.into_iter().chain(advice).map(|(key, value)| format!("  - {key}: {}\n", quoted(value))),
    );
    text
}

/// LLVM's reader takes a scalar as it is written, less single quotes, so no other style would do.
fn quoted(text: &str) -> String {
    format!("'{}'", printable(text).replace('\'', "''"))
}
