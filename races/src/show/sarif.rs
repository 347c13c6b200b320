//! A report as a log in SARIF 2.1.0, which code scanners read.

use super::Input;
use crate::report::{Finding, Kernel, Kind, Place, Report};
use itertools::Itertools;
use lds_engine::names;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::path::Path;
use strum::VariantArray;

/// What a path may not hold once it is a URI.
const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

impl Report {
    /// The log of one run. A kernel that was not checked to its end is a notification in it.
    pub fn to_sarif(&self, input: Input) -> Value {
        let rule =
            |&kind: &Kind| json!({ "id": kind.to_string(), "shortDescription": { "text": meaning(kind) } });
        let notification = |kernel: &Kernel| {
            let text =
                format!("`{}` is not checked: {}", names::short(&kernel.name), kernel.reason.as_ref()?);
            Some(json!({ "level": "warning", "message": message(&text) }))
        };
        let notifications = self.kernels.iter().filter_map(notification).collect_vec();
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": {
                    "name": "lds-opt",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": Kind::VARIANTS.iter().map(rule).collect_vec(),
                } },
                "invocations": [{
                    "executionSuccessful": notifications.is_empty(),
                    "toolExecutionNotifications": notifications,
                }],
                "results": self.findings().map(|(kernel, finding)| result(kernel, finding, input)).collect_vec(),
            }],
        })
    }
}

fn meaning(kind: Kind) -> &'static str {
    match kind {
        Kind::Race => "Two work-items access one byte of LDS, one of them writes, and nothing orders them.",
        Kind::Uninitialised => "LDS that nothing wrote reaches global memory, an address or a branch.",
        Kind::OutOfBounds => "An access lies outside its LDS variable.",
        Kind::DivergentBarrier => "Only some waves reach a barrier.",
    }
}

fn result(kernel: &Kernel, finding: &Finding, input: Input) -> Value {
    let text = [finding.title(kernel)].into_iter().chain(finding.advice()).join("\n");
    let mut locations = finding.places.iter().enumerate().map(|(id, place)| location(id, place, input));
    json!({
        "ruleId": finding.kind.to_string(),
        "level": "error",
        "message": message(&text),
        "locations": locations.next().into_iter().collect_vec(),
        "relatedLocations": locations.collect_vec(),
        "properties": { "kernel": kernel.name, "variable": finding.variable, "cause": finding.cause },
    })
}

fn location(id: usize, place: &Place, input: Input) -> Value {
    let (path, line) = match &place.source {
        Some(source) => (Path::new(&source.directory).join(&source.file), Some(source.line as usize)),
        None => (input.name.into(), place.ir_line.filter(|_| input.is_text)),
    };
    let path = path.strip_prefix(input.folder).unwrap_or(&path);
    let scheme = if path.is_absolute() { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(&path.to_string_lossy(), RESERVED));
    let mut physical = json!({ "artifactLocation": { "uri": uri } });
    if let Some(line) = line {
        physical["region"] = json!({ "startLine": line });
    }
    json!({
        "id": id,
        "physicalLocation": physical,
        "logicalLocations": [{ "kind": "function", "name": names::short(&place.function), "decoratedName": place.function }],
        "message": message(&place.label),
        "properties": { "instruction": place.instruction },
    })
}

/// Even in plain text, `[text](target)` is a link and `{0}` a placeholder.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "] (").replace('{', "{{").replace('}', "}}") })
}
