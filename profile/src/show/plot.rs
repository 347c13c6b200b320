//! One LDS instruction as lanes against banks, in inline SVG.

use crate::profile::{Access, Phase, Worst};
use itertools::Itertools;
use lds_model::banks::words;
use lds_table::{counted, printable};
use maud::{Markup, html};

/// The grid, and the room around it.
const WIDTH: usize = 320;
const HEIGHT: usize = 192;
const LEFT: usize = 40;
const TOP: usize = 20;
const BOTTOM: usize = 36;

/// Nothing, unless the access kept its worst instruction.
pub(super) fn lanes_against_banks(access: &Access) -> Markup {
    let Some(worst) = &access.worst else { return html! {} };
    let (span, row) = (WIDTH / worst.phases.len(), HEIGHT / worst.banks as usize);
    let title = printable(&access.describe());
    html! {
        figure {
            figcaption { (title) ": " (counted(access.counts.bank_conflicts, "conflict")) }
            p.aside { code { (printable(&access.place())) } br; (worst.describe()) }
            svg role="img" aria-label=(title) viewBox={ "0 0 " (LEFT + WIDTH + 2) " " (TOP + HEIGHT + BOTTOM) } {
                @for bank in (0..worst.banks as usize).step_by(8) {
                    @let y = TOP + bank * row;
                    line x1=(LEFT) x2=(LEFT + WIDTH) y1=(y) y2=(y) {}
                    text x=(LEFT - 5) y=(y + 8) text-anchor="end" { (bank) }
                }
                text transform={ "translate(10 " (TOP + HEIGHT / 2) ") rotate(-90)" } text-anchor="middle" { "bank" }
                text x=(LEFT + WIDTH / 2) y=(TOP + HEIGHT + 32) text-anchor="middle" { "lanes, by phase" }
                @for (index, lanes) in worst.phases.iter().enumerate() {
                    g transform={ "translate(" (LEFT + index * span) " " (TOP) ")" } {
                        (phase(worst, lanes, span, access.kind == "atomic"))
                    }
                }
            }
        }
    }
}

fn phase(worst: &Worst, phase: &Phase, span: usize, is_atomic: bool) -> Markup {
    let (column, row) = (span / phase.lanes.len(), HEIGHT / worst.banks as usize);
    let active =
        phase.lanes.iter().enumerate().filter_map(|(place, lane)| Some((place, lane.lane, lane.address?)));
    let marks = active.flat_map(|(place, lane, address)| {
        words(address, worst.bytes).map(move |word| (place, lane, address, word))
    });
    let marks = marks.collect_vec();
    let queued = marks.iter().map(|&(_, lane, _, word)| (word, is_atomic.then_some(lane)));
    let depths = queued.unique().counts_by(|(word, _)| word % worst.banks);
    let follows = |place: usize| place > 0 && phase.lanes[place - 1].lane + 1 == phase.lanes[place].lane;
    html! {
        @for (bank, _) in depths.iter().filter(|&(_, &depth)| depth > 1).sorted() {
            rect.crowded y=(*bank as usize * row) width=(span) height=(row) {}
        }
        rect.phase width=(span) height=(HEIGHT) {}
        text.slow[phase.cycles > 1] x=(span / 2) y="-6" text-anchor="middle" { (phase.cycles) }
        @for (place, lane) in phase.lanes.iter().enumerate().filter(|&(place, _)| place % 8 == 0 || !follows(place)) {
            text.lane x=(place * column) y=(HEIGHT + 14) { (lane.lane) }
        }
        @for &(place, lane, address, word) in &marks {
            @let (bank, depth) = (word % worst.banks, depths[&(word % worst.banks)]);
            rect class=(if depth > 1 { "loss" } else { "b" }) x=(place * column) y=(bank as usize * row) width=(column - 1) height=(row) {
                title { "lane " (lane) ", address " (address) ", bank " (bank) ": " (counted(depth, "cycle")) }
            }
        }
    }
}
