//! A report as one self-contained web page.

use super::Report;
use crate::explain::{Decision, Explanation};
use crate::words::display;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::json;
use std::collections::BTreeMap;

const TEMPLATE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
const SCRIPT: &str = concat!(include_str!("page/draw.js"), include_str!("page/page.js"));

impl Report {
    /// The page. All the module's text in it is JSON, which the page's script shows only as text.
    pub fn html(&self, title: &str, explanation: &Explanation) -> String {
        let symbols = self.kernels.iter().flat_map(|kernel| {
            let variables = kernel.variables.iter().flat_map(|it| it.call_path.iter().chain([&it.name]));
            variables.chain([&kernel.name])
        });
        let names: BTreeMap<_, _> = symbols.unique().map(|symbol| (symbol, display(symbol))).collect();
        let mut tables = Tables::new(self);
        let decisions = explanation.decisions.iter().map(|decision| tables.row(decision)).collect_vec();
        let data = json!({
            "title": title,
            "report": self,
            "names": Vec::from_iter(names),
            "decisions": decisions,
            "texts": tables.texts,
            "sets": tables.sets,
        });
        // Without `<`, no name can end the element or open a comment in it.
        let data = data.to_string().replace('<', "\\u003c");
        TEMPLATE.replace("/*STYLE*/", STYLE).replace("/*SCRIPT*/", SCRIPT).replace("/*DATA*/", &data)
    }
}

/// Decisions repeat their words and their kernels, so each is stored once.
struct Tables<'t> {
    kernels: FxHashMap<&'t str, usize>,
    texts: IndexSet<String>,
    sets: IndexSet<Vec<usize>>,
}

impl<'t> Tables<'t> {
    fn new(report: &'t Report) -> Self {
        let kernels =
            report.kernels.iter().enumerate().map(|(index, kernel)| (&*kernel.name, index)).collect();
        Self { kernels, texts: IndexSet::new(), sets: IndexSet::new() }
    }

    /// The set of kernels, then the texts: rule, outcome, site, message, advice, places, variables.
    fn row(&mut self, decision: &Decision) -> Vec<usize> {
        let kernels = decision.kernels.iter().filter_map(|name| self.kernels.get(name.as_str()).copied());
        let source = decision.marks.first().and_then(|mark| mark.source.as_ref());
        let texts = [
            decision.rule.clone(),
            decision.outcome.to_string(),
            decision.site.clone(),
            decision.message.clone(),
            decision.advice.iter().map(|advice| &advice.message).join("\n"),
            std::iter::once(&decision.rule_location).chain(source).join(" · "),
        ];
        let texts = texts.into_iter().chain(decision.variables.iter().cloned());
        let set = self.sets.insert_full(kernels.collect()).0;
        std::iter::once(set).chain(texts.map(|text| self.texts.insert_full(text).0)).collect()
    }
}
