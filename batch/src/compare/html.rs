//! A comparison as one page that needs no other file.

use super::{Comparison, plots};
use maud::html;

impl Comparison {
    /// The comparison as a page, with at most `top` rows in each list of kernels or modules.
    pub fn to_html(&self, top: usize) -> String {
        let body = html! {
            h1 { "LDS comparison" }
            @for (class, name) in ["a", "b"].iter().zip(self.legend()) {
                p.side { span.swatch.(class) {} (name) }
            }
            p { (self.headlines().join(" ")) }
            @for note in self.notes() { p.warning { (note) } }
            @for table in self.regressions(top) { (table) }
            @if let Some(counts) = &self.profile {
                div.plots { (counts.plots()) }
                @for table in counts.other_tables(top) { (table) }
            }
            (self.totals())
            @if !self.pairs.is_empty() {
                div.plots { (plots::bytes(self)) (plots::tiers(self)) (plots::firings(self)) }
            }
            @for details in self.other_details(top) { (details) }
        };
        lds_table::page(&format!("lds-opt compare: {}", self.legend().join(", ")), "", body)
    }
}
