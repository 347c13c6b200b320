//! Varies a launch that agreed in the ways that wrong rewrites hide behind: other groups, shapes and signs.

use super::knobs::Knob;
use super::launches::{STYLES, folded};
use super::search::Search;
use crate::program::{Class, Input};
use crate::run::Launch;
use crate::seed::{Pattern, mix};

/// The steps that the variations of single arguments may take together.
const SINGLE_STEPS: u64 = 20_000;
/// Group indices: a small one, and one that needs more than 16 bits.
const LATER_GROUPS: [u64; 2] = [1, 70_001];
/// At most this many numbers that only AFTER compares with are tried as arguments.
const MAX_NEW_NUMBERS: usize = 4;

#[derive(Clone, Copy)]
enum Extreme {
    Negative,
    /// Sets every bit, so that a masked index is the last one.
    AllOnes,
    /// Positive, and too wide for a narrower type.
    Large,
    Exactly(u64),
}

impl Extreme {
    fn value(self, knob: Knob, random: u64) -> Option<u64> {
        let Knob::Argument { part, .. } = knob else { return None };
        Some(match (part.class, self) {
            (Class::Integer, Extreme::Negative) => (3 + random % 3 * 2).wrapping_neg(),
            (Class::Integer, Extreme::AllOnes) => u64::MAX,
            (Class::Integer, Extreme::Large) => (random | 1 << 63) >> (65 - part.bits.clamp(2, 35)),
            (Class::Float(format), Extreme::Negative) => format.encode(-1.75),
            (Class::Integer | Class::Float(_), Extreme::Exactly(bits)) => bits,
            _ => return None,
        })
    }
}

impl Search<'_> {
    pub(super) fn vary(&mut self, base: &Launch) {
        self.vary_group_index(base);
        for group in self.shapes(base.group) {
            self.try_variation(&Launch { group, ..base.clone() });
        }
        let pattern = if base.pattern == Pattern::Mixed { Pattern::SmallWords } else { Pattern::Mixed };
        if self.evidence.launches.iter().all(|launch| launch.memory != pattern.name()) {
            self.try_variation(&Launch { pattern, ..base.clone() });
        }
        self.vary_arguments(base);
    }

    /// Small arguments may leave a later group without work, and then larger ones are tried.
    fn vary_group_index(&mut self, base: &Launch) {
        let pair = self.pair;
        for index in LATER_GROUPS.into_iter().filter(|_| pair.reads_group_index()) {
            let styles =
                STYLES.into_iter().rev().filter(|style| style.least > 64 && pair.has_seeded_integers());
            let larger =
                styles.map(|style| Launch { pattern: base.pattern, ..pair.launch(style, base.group) });
            let mut launches = [base.clone()].into_iter().chain(larger);
            launches.any(|launch| {
                pair.turn(&launch, Knob::GroupIndex, index).is_some_and(|later| self.try_variation(&later))
            });
        }
    }

    /// Groups with rows and planes, of sides that differ, and smaller ones that end within a wave.
    fn shapes(&self, base: [u32; 3]) -> Vec<[u32; 3]> {
        let (kernel, items) = (self.pair.before.kernel(), base.iter().product::<u32>());
        let mut shapes = vec![[(items / 4 + 1).max(kernel.group_range.0), 1, 1]];
        if self.pair.reads(&[Input::ItemY, Input::ItemZ]) {
            let planes = (2..=items.isqrt()).find(|planes| items % planes == 0).unwrap_or(1);
            let rows =
                |rows: &u32| *rows != planes && (items / planes) % rows == 0 && rows * rows * planes != items;
            let block = (2..=(items / planes).isqrt())
                .rev()
                .find(rows)
                .map(|rows| [items / planes / rows, rows, planes]);
            shapes.extend(block.into_iter().chain(folded(base)).chain([
                [items / planes, 1, planes],
                [2, 3, 5],
                [4, 3, 2],
            ]));
        }
        shapes.retain(|&shape| shape != base && kernel.allows(shape) && self.pair.fixed_group().is_none());
        shapes
    }

    /// All arguments at once, and then each alone, as one that counts the work may need to stay as it is.
    fn vary_arguments(&mut self, base: &Launch) {
        let (pair, knobs) = (self.pair, self.pair.argument_knobs());
        let new_numbers =
            pair.after.reach.compared.difference(&pair.before.reach.compared).take(MAX_NEW_NUMBERS);
        let exact = new_numbers.flat_map(|&number| [number, number.wrapping_add(1)]).map(Extreme::Exactly);
        let extremes = Vec::from_iter(
            [Extreme::Negative, Extreme::AllOnes, Extreme::Large, Extreme::Exactly(0)]
                .into_iter()
                .chain(exact),
        );
        let turned = |extreme: Extreme, chosen: std::ops::Range<usize>| {
            let turn = |launch: Launch, index: usize| {
                let value = extreme.value(knobs[index], mix(base.seed, index as u64));
                value.and_then(|value| pair.turn(&launch, knobs[index], value)).unwrap_or(launch)
            };
            Some(chosen.fold(base.clone(), turn)).filter(|launch| launch != base)
        };
        let mut open = Vec::new();
        let mut limit = u64::MAX;
        for (number, &extreme) in extremes.iter().enumerate() {
            let launch = turned(extreme, 0..knobs.len()).filter(|_| self.steps < limit);
            let is_enough = launch.is_none_or(|launch| self.try_variation(&launch));
            let is_alone =
                (0..knobs.len()).filter(|&index| extreme.value(knobs[index], 0).is_some()).count() < 2;
            open.extend(
                (!is_alone && (!is_enough || matches!(extreme, Extreme::Negative | Extreme::Exactly(1..))))
                    .then_some(extreme),
            );
            if number == 0 {
                limit = self.steps.saturating_add(SINGLE_STEPS);
            }
        }
        let limit = self.steps.saturating_add(SINGLE_STEPS);
        for launch in open
            .into_iter()
            .flat_map(|extreme| (0..knobs.len()).filter_map(move |index| turned(extreme, index..index + 1)))
        {
            if self.steps >= limit {
                break;
            }
            self.try_variation(&launch);
        }
    }
}
