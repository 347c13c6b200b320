//! A profile as one page that needs no other file, and no script.

use super::{LDS_COLUMNS, plot};
use crate::profile::{Kernel, Profile};
use itertools::Itertools;
use lds_engine::names;
use lds_table::{Table, from_to, printable};
use maud::{Markup, html};
use std::cmp::Reverse;

/// This many kernels have their accesses drawn, and start unfolded.
const DRAWN_KERNELS: usize = 20;
const HOW_TO_READ: &str = "Each picture is one instruction of one wave. A column is a lane, and a row is a bank. \
The lanes between two lines form a phase, which takes the cycles written above it. Marks in one row of a phase are \
served one after another, unless they read or write the same word: those that conflict are orange.";

impl Profile {
    /// The page, with at most `top` rows in each list. The kernels with the most conflicts come first.
    pub fn to_html(&self, title: &str, top: usize) -> String {
        let conflicts = |kernel: &&Kernel| {
            Reverse(kernel.sides().map(|(_, run)| run.figures.counts.bank_conflicts).max())
        };
        let kernels = self.kernels.iter().sorted_by_key(conflicts).collect_vec();
        let body = html! {
            h1 { "LDS profile" }
            p { (printable(title)) }
            @for line in self.closing() { p.aside { (line) } }
            @if kernels.len() > 1 { (overview(&kernels)) }
            @for (place, kernel) in kernels.iter().enumerate() { (section(kernel, top, place < DRAWN_KERNELS)) }
        };
        lds_table::page(&format!("lds-opt profile: {}", printable(title)), include_str!("page.css"), body)
    }
}

fn overview(kernels: &[&Kernel]) -> Table {
    let row = |kernel: &&Kernel| {
        let (before, after) = (kernel.before.as_ref().unwrap_or(&kernel.measurement), &kernel.measurement);
        let cells = LDS_COLUMNS
            .iter()
            .map(|(_, figure)| from_to(figure(&before.figures.counts), figure(&after.figures.counts)));
        let state = if kernel.warnings().is_empty() { "" } else { " (incomplete)" };
        let name =
            super::marked(&names::short(&after.name), before.figures.varies() || after.figures.varies());
        [name + state].into_iter().chain(cells).collect()
    };
    let headings = LDS_COLUMNS.iter().map(|column| column.0).collect_vec();
    Table::new("Kernels", &["kernel"], &headings, kernels.iter().map(row))
}

fn section(kernel: &Kernel, top: usize, is_drawn: bool) -> Markup {
    let has_conflicts = kernel.sides().any(|(_, run)| run.figures.counts.bank_conflicts > 0);
    html! {
        details.kernel open[is_drawn] {
            summary { (kernel.title()) }
            @for line in kernel.launches() { p.aside { (line) } }
            @for line in kernel.warnings() { p.warning { b { "Incomplete: " } (line) } }
            @for line in kernel.notes() { p.aside { (line) } }
            @if has_conflicts && is_drawn {
                @for (side, run) in kernel.sides() {
                    h2 { "The worst accesses" @if let Some(side) = side { ", " (side) } }
                    @if run.figures.counts.bank_conflicts == 0 { p { "No access has a conflict." } }
                    div.plots { @for access in run.accesses.iter().take(top) { (plot::lanes_against_banks(access)) } }
                }
                p.aside { (HOW_TO_READ) }
            }
            div.tables { @for table in kernel.tables(top) { div { (table) } } }
        }
    }
}
