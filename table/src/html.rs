//! Tables in a page that needs no other file.

use crate::Table;
use maud::{DOCTYPE, Markup, PreEscaped, Render, html};

/// A whole page. `style` adds to the rules that all pages share.
pub fn page(title: &str, style: &'static str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) (PreEscaped(style)) }
            }
            body { (body) }
        }
    };
    page.into_string() + "\n"
}

impl Render for Table {
    fn render(&self) -> Markup {
        html! {
            h2 { (self.title) }
            div.scroll {
                table {
                    tr {
                        @for (column, heading) in self.header.iter().enumerate() {
                            th.figure[column >= self.names] { (heading) }
                        }
                    }
                    @for row in &self.rows {
                        tr {
                            @for (column, cell) in row.iter().enumerate() {
                                td.figure[column >= self.names] { (cell) }
                            }
                        }
                    }
                }
            }
            @if self.omitted > 0 { p.aside { "and " (self.omitted) " more" } }
        }
    }
}
