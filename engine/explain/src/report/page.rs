//! A report as one self-contained web page.

use super::Report;
use crate::explain::{Decision, Explanation, Mark};
use crate::words::display;
use indexmap::IndexSet;
use itertools::Itertools;
use lds_rewrite::names;
use rustc_hash::FxHashMap;
use serde_json::json;
use std::collections::BTreeMap;

const TEMPLATE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
const SCRIPT: &str =
    concat!(include_str!("page/draw.js"), include_str!("page/list.js"), include_str!("page/page.js"));

/// How many of its places a decision shows.
const MAX_PLACES: usize = 4;

impl Report {
    /// The page. All the module's text in it is JSON, which the page's script shows only as text.
    pub fn html(&self, title: &str, explanation: &Explanation) -> String {
        let symbols = self.kernels.iter().flat_map(|kernel| {
            let variables = kernel.variables.iter().flat_map(|it| it.call_path.iter().chain([&it.name]));
            variables.chain([&kernel.name])
        });
        let symbols =
            symbols.chain(&self.skipped).chain(explanation.decisions.iter().flat_map(|it| &it.variables));
        let spellings = |symbol| [display(symbol), names::demangled(symbol), names::source_name(symbol)];
        let names: BTreeMap<_, _> = symbols.unique().map(|symbol| (symbol, spellings(symbol))).collect();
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
    /// Decisions share their lists of kernels.
    known_sets: FxHashMap<*const String, usize>,
}

impl<'t> Tables<'t> {
    fn new(report: &'t Report) -> Self {
        let kernels =
            report.kernels.iter().enumerate().map(|(index, kernel)| (&*kernel.name, index)).collect();
        Self { kernels, texts: IndexSet::new(), sets: IndexSet::new(), known_sets: FxHashMap::default() }
    }

    /// The set of kernels, then the texts: rule, outcome, site, message, advice, places, variables.
    fn row(&mut self, decision: &Decision) -> Vec<usize> {
        let kernels = decision.kernels.iter().filter_map(|name| self.kernels.get(name.as_str()).copied());
        let place = |mark: &Mark| match (&mark.source, mark.line) {
            (Some(source), _) => Some(source.to_string()),
            (None, line) => Some(format!("IR line {}", line?)),
        };
        let places = decision.marks.iter().filter_map(place).unique().take(MAX_PLACES);
        let texts = [
            decision.rule.clone(),
            decision.outcome.to_string(),
            decision.site.clone(),
            decision.message.clone(),
            decision.help().join("\n"),
            std::iter::once(decision.rule_location.to_string()).chain(places).join(" · "),
        ];
        let texts = texts.into_iter().chain(decision.variables.iter().cloned());
        let find_set = || self.sets.insert_full(kernels.collect()).0;
        let set = *self.known_sets.entry(decision.kernels.as_ptr()).or_insert_with(find_set);
        std::iter::once(set).chain(texts.map(|text| self.texts.insert_full(text).0)).collect()
    }
}
