//! The plots of a comparison, as inline SVG.

use super::{Comparison, Pair};
use itertools::Itertools;
use lds_engine::{Outcome, names};
use lds_table::printable;
use maud::{Markup, html};
use std::cmp::Ordering;
use std::collections::BTreeMap;

const WIDTH: u32 = 380;
/// The square that holds the points, and the room to its left and above it.
const SQUARE: u32 = 300;
const LEFT: u32 = 60;
const TOP: u32 = 10;
/// The room for a bar's label, the longest bar, and the height of a pair of bars.
const LABEL: u32 = 110;
const BAR: f64 = 215.0;
const ROW: usize = 32;
const LABEL_CHARACTERS: usize = 16;

/// Each kernel's bytes in B against those in A, on logarithmic axes.
pub(super) fn bytes(comparison: &Comparison) -> Markup {
    let most = comparison.pairs.iter().map(|pair| pair.a.bytes.max(pair.b.bytes)).max().unwrap_or(0);
    let bits = most.max(16).ilog2() + 1;
    let scale = |bytes: u64| ((bytes as f64 + 1.0).log2() / f64::from(bits) * f64::from(SQUARE)) as u32;
    let (x, y) = (|bytes| LEFT + scale(bytes), |bytes| TOP + SQUARE - scale(bytes).min(SQUARE));
    let ticks =
        std::iter::once(0).chain((0..bits).step_by(bits.div_ceil(6) as usize).skip(1).map(|bit| 1 << bit));
    // Kernels on the same spot are one point, which bounds the page. Changed ones are drawn last.
    let spot = |pair: &&Pair| (pair.growth() != 0, pair.growth().cmp(&0), x(pair.a.bytes), y(pair.b.bytes));
    let points = comparison.pairs.iter().into_group_map_by(spot).into_iter().sorted_by_key(|&(spot, _)| spot);
    let (right, bottom) = (LEFT + SQUARE, TOP + SQUARE);
    let drawing = html! {
        @for tick in ticks {
            line x1=(x(tick)) x2=(x(tick)) y1=(TOP) y2=(bottom) {}
            line x1=(LEFT) x2=(right) y1=(y(tick)) y2=(y(tick)) {}
            text x=(x(tick)) y=(bottom + 16) text-anchor="middle" { (size(tick)) }
            text x=(LEFT - 8) y=(y(tick) + 4) text-anchor="end" { (size(tick)) }
        }
        line x1=(LEFT) y1=(bottom) x2=(right) y2=(TOP) {}
        text x=(LEFT + SQUARE / 2) y=(bottom + 34) text-anchor="middle" { "bytes in A" }
        text transform={ "translate(12 " (TOP + SQUARE / 2) ") rotate(-90)" } text-anchor="middle" { "bytes in B" }
        @for ((_, growth, x, y), pairs) in points {
            @let class = match growth { Ordering::Less => "win", Ordering::Equal => "a", Ordering::Greater => "loss" };
            circle class=(class) cx=(x) cy=(y) r="3.5" { title { (describe(&pairs)) } }
        }
    };
    figure("Bytes per kernel", "Below the diagonal, B needs fewer bytes.", bottom as usize + 42, drawing)
}

fn size(bytes: u64) -> String {
    let unit = (bytes.max(1).ilog2() / 10) as usize;
    format!("{}{}", bytes >> (10 * unit), ["", "K", "M", "G", "T", "P", "E"][unit])
}

fn describe(pairs: &[&Pair]) -> String {
    let Pair { file, a, b } = pairs[0];
    let others = if pairs.len() > 1 { format!(", and {} more here", pairs.len() - 1) } else { String::new() };
    printable(&format!("{} in {file}: {} → {}{others}", names::short(&b.name), a.bytes, b.bytes))
}

/// How many kernels have each occupancy.
pub(super) fn tiers(comparison: &Comparison) -> Markup {
    let mut counts: BTreeMap<u32, [usize; 2]> = BTreeMap::new();
    for pair in &comparison.pairs {
        counts.entry(pair.a.occupancy).or_default()[0] += 1;
        counts.entry(pair.b.occupancy).or_default()[1] += 1;
    }
    let rows = counts.into_iter().rev().map(|(waves, counts)| (lds_table::counted(waves, "wave"), counts));
    bars("Kernels per tier", "The waves per SIMD that LDS allows; A above B.", &rows.collect_vec())
}

/// How often each rule was applied.
pub(super) fn firings(comparison: &Comparison) -> Markup {
    let applied = |rule: &String| {
        [&comparison.a, &comparison.b].map(|half| half.totals.count(rule, Outcome::Applied).unwrap_or(0))
    };
    let rows = comparison.rules().map(|rule| (printable(rule), applied(rule)));
    let rows = rows.filter(|&(_, counts)| counts != [0, 0]).collect_vec();
    if rows.is_empty() {
        html! {}
    } else {
        bars("Firings applied", "A above B.", &rows)
    }
}

fn bars(title: &str, remark: &str, rows: &[(String, [usize; 2])]) -> Markup {
    let most = rows.iter().flat_map(|&(_, counts)| counts).max().unwrap_or(0).max(1);
    let drawing = html! {
        @for (row, (label, counts)) in rows.iter().enumerate() {
            text x=(LABEL - 8) y=(row * ROW + 24) text-anchor="end" { title { (label) } (shortened(label)) }
            @for (side, (class, count)) in ["a", "b"].iter().zip(counts).enumerate() {
                @let (y, length) = (row * ROW + 7 + side * 13, (*count as f64 / most as f64 * BAR).ceil() as u32);
                rect class=(class) x=(LABEL) y=(y) width=(length) height="12" {}
                text x=(LABEL + length + 4) y=(y + 10) { (count) }
            }
        }
    };
    figure(title, remark, rows.len() * ROW + 10, drawing)
}

pub(super) fn shortened(label: &str) -> String {
    label.char_indices().nth(LABEL_CHARACTERS).map_or(label.into(), |(end, _)| format!("{}…", &label[..end]))
}

pub(super) fn figure(title: &str, remark: &str, height: usize, drawing: Markup) -> Markup {
    html! {
        figure {
            figcaption { (title) }
            p.aside { (remark) }
            svg role="img" aria-label=(title) viewBox={ "0 0 " (WIDTH) " " (height) } { (drawing) }
        }
    }
}
