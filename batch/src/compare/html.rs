//! A comparison as one page that needs no other file.

use super::{Comparison, plots};
use crate::table::Table;
use maud::{DOCTYPE, Markup, PreEscaped, html};

impl Comparison {
    /// The comparison as a page, with at most `top` rows in each list of kernels or modules.
    pub fn to_html(&self, top: usize) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { "lds-opt compare: " (self.legend().join(", ")) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    h1 { "LDS comparison" }
                    @for (class, name) in ["a", "b"].iter().zip(self.legend()) {
                        p.side { span.swatch.(class) {} (name) }
                    }
                    p { (self.headlines().join(" ")) }
                    @for note in self.notes() { p.warning { (note) } }
                    (table(&self.totals()))
                    @if !self.pairs.is_empty() {
                        div.plots { (plots::bytes(self)) (plots::tiers(self)) (plots::firings(self)) }
                    }
                    @for details in self.details(top) { (table(&details)) }
                }
            }
        };
        page.into_string() + "\n"
    }
}

fn table(table: &Table) -> Markup {
    html! {
        h2 { (table.title) }
        div.scroll {
            table {
                tr {
                    @for (column, heading) in table.header.iter().enumerate() {
                        th.figure[column >= table.names] { (heading) }
                    }
                }
                @for row in &table.rows {
                    tr {
                        @for (column, cell) in row.iter().enumerate() {
                            td.figure[column >= table.names] { (cell) }
                        }
                    }
                }
            }
        }
        @if table.omitted > 0 { p.aside { "and " (table.omitted) " more" } }
    }
}
