//! Ratios of the counts, as bars on a logarithmic axis.

use super::tables::factor;
use super::{CONFLICTS, CYCLES, Counts, Metric, ratio};
use crate::compare::plots::{figure, shortened};
use itertools::Itertools;
use lds_table::printable;
use maud::{Markup, html};

/// The room for a label, where the ratio 1 lies, the longest bar, and the height of a row.
const LABEL: usize = 118;
const MIDDLE: usize = 250;
const BAR: f64 = 120.0;
const ROW: usize = 18;
const MOST_KERNELS: usize = 40;

struct Bar {
    label: String,
    hint: String,
    ratio: f64,
    is_worse: bool,
}

impl Counts {
    pub fn plots(&self) -> Markup {
        let means = self.means.iter().filter_map(|mean| {
            let (label, hint) =
                (mean.label.to_owned(), format!("{}: {} → {} in all", mean.label, mean.sum_a, mean.sum_b));
            Some(Bar { label, hint, ratio: mean.geometric_mean?, is_worse: mean.is_worse() })
        });
        html! {
            (bars("Geometric means", "B over A. Orange is worse.", &means.collect_vec()))
            @for metric in [CYCLES, CONFLICTS] { (self.by_kernel(&metric)) }
        }
    }

    fn by_kernel(&self, metric: &Metric) -> Markup {
        let changed = self.compared().filter_map(|kernel| {
            let pair @ [a, b] = metric.both(kernel).filter(|[a, b]| a != b)?;
            let label = printable(&kernel.label());
            let hint = printable(&format!("{label} in {}: {a} → {b}", kernel.file));
            Some(Bar { label, hint, ratio: ratio(pair), is_worse: metric.is_worse(pair) })
        });
        let mut changed = changed.sorted_by(|a, b| b.ratio.total_cmp(&a.ratio)).collect_vec();
        let omitted = changed.len().saturating_sub(MOST_KERNELS);
        let mut remark = "B over A, where it changed; regressions first.".to_owned();
        if omitted > 0 {
            changed.drain(MOST_KERNELS / 2..MOST_KERNELS / 2 + omitted);
            remark += &format!(" The {omitted} in the middle are not drawn.");
        }
        bars(&format!("Each kernel's {}", metric.label), &remark, &changed)
    }
}

fn bars(title: &str, remark: &str, bars: &[Bar]) -> Markup {
    let widest = bars.iter().map(|bar| bar.ratio.log2().abs()).fold(1.0, f64::max);
    let drawing = html! {
        line x1=(MIDDLE) x2=(MIDDLE) y1="0" y2=(bars.len() * ROW + 6) {}
        @for (row, bar) in bars.iter().enumerate() {
            @let (y, length) = (row * ROW + 5, (bar.ratio.log2().abs() / widest * BAR).ceil() as usize);
            @let (x, number, anchor) =
                if bar.ratio > 1.0 { (MIDDLE, MIDDLE - 5, "end") } else { (MIDDLE - length, MIDDLE + 5, "start") };
            g {
                title { (bar.hint) }
                text x=(LABEL) y=(y + 10) text-anchor="end" { (shortened(&bar.label)) }
                rect class=(if bar.is_worse { "loss" } else { "win" }) x=(x) y=(y) width=(length) height="12" {}
                text x=(number) y=(y + 10) text-anchor=(anchor) { (factor(bar.ratio)) }
            }
        }
    };
    if bars.is_empty() {
        html! {}
    } else {
        figure(title, remark, bars.len() * ROW + 10, drawing)
    }
}
