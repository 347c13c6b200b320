//! The launches worth trying for a kernel that comes without a harness.

use std::cmp::Reverse;

use super::Pair;
use crate::observe::Variable;
use crate::program::Class;
use crate::report::LaunchReport;
use crate::run::{Launch, Style};
use crate::seed::Pattern;

/// At most this many group sizes are taken from the lengths of LDS arrays.
const MAX_ARRAY_SIZES: usize = 6;

/// Small counts end loops soon, large ones fill whole tiles, and small words serve as indices.
pub const STYLES: [Style; 7] = [
    Style::SMALL,
    Style { pattern: Pattern::SmallWords, least: 64, unit: 0, choices: 1, flag: false },
    Style { pattern: Pattern::Mixed, least: 300, unit: 4, choices: 50, flag: false },
    Style { pattern: Pattern::SmallWords, least: 1, unit: 0, choices: 1, flag: true },
    Style { pattern: Pattern::Zeros, least: 1, unit: 1, choices: 3, flag: false },
    Style { pattern: Pattern::SmallLongs, least: 0, unit: 0, choices: 1, flag: true },
    Style { pattern: Pattern::Mixed, least: 16384, unit: 0, choices: 1, flag: true },
];

impl Pair<'_> {
    pub(super) fn launch(&self, style: Style, group: [u32; 3]) -> Launch {
        let launch = Launch::seeded(self.before.kernel(), style, group, self.options, &self.given);
        let (before, after) = (self.before.kernel(), self.after.kernel());
        let processor = before.processor.or(after.processor).or(launch.processor);
        Launch {
            processor,
            wave_size: before.wave_size.or(after.wave_size).unwrap_or(launch.wave_size),
            ..launch
        }
    }

    /// Whether the styles differ in the kernel's arguments.
    pub(super) fn has_seeded_integers(&self) -> bool {
        self.argument_knobs().iter().any(|knob| knob.class() == Class::Integer)
    }

    /// The group size that the user or the kernel demands.
    pub(super) fn fixed_group(&self) -> Option<[u32; 3]> {
        self.options.group_size.map(|size| size.0).or(self.before.kernel().required_group)
    }

    /// Why the kernel cannot be launched with the user's group size, if it cannot.
    pub(super) fn forbidden_group(&self) -> Option<String> {
        let kernel = self.before.kernel();
        (!kernel.allows(self.options.group_size?.0))
            .then(|| format!("the kernel {}", kernel.describe_groups()))
    }

    /// The group sizes to try, largest first: powers of two, and the lengths of the arrays in `spans`.
    pub(super) fn groups(&self, spans: &[Variable], reads_y: bool) -> Vec<[u32; 3]> {
        let (least, most) = self.before.kernel().group_range;
        let mut sizes = vec![most, least];
        sizes.extend((0..=most.ilog2()).map(|power| 1 << power));
        let mut groups: Vec<_> = sizes.iter().map(|&size| [size, 1, 1]).collect();
        if reads_y {
            groups.extend(sizes.iter().filter_map(|&size| folded([size, 1, 1])));
        }
        groups.extend(array_shapes(spans, reads_y).take(MAX_ARRAY_SIZES));
        let items = |group: &[u32; 3]| group.iter().map(|&size| u64::from(size)).product::<u64>();
        groups.retain(|group| (least.into()..=most.into()).contains(&items(group)));
        groups.sort_by_key(|group| (Reverse(items(group)), group[1]));
        groups.dedup();
        groups
    }

    pub(super) fn describe_launch(&self, launch: &Launch) -> LaunchReport {
        LaunchReport {
            group_size: launch.group,
            group_index: launch.group_index[0],
            arguments: launch.spelled_arguments(self.before.kernel()),
            memory: launch.pattern.name(),
        }
    }
}

/// A row of work-items as a rectangle that is close to a square.
pub fn folded([items, y, z]: [u32; 3]) -> Option<[u32; 3]> {
    let rows = (2..=items.isqrt()).rev().find(|rows| items % rows == 0)?;
    (y * z == 1).then_some([items / rows, rows, 1])
}

fn array_shapes(variables: &[Variable], reads_y: bool) -> impl Iterator<Item = [u32; 3]> {
    let shapes = variables.iter().flat_map(move |variable| {
        let length = |&length: &u64| u32::try_from(length).unwrap_or(0);
        match Vec::from_iter(variable.dimensions.iter().map(length))[..] {
            [.., rows, columns] if reads_y => vec![[columns, rows, 1], [rows, rows, 1], [1, rows, 1]],
            [.., rows, columns] => vec![[columns, 1, 1], [rows, 1, 1]],
            [length] => vec![[length, 1, 1]],
            [] => Vec::new(),
        }
    });
    shapes.filter(|shape| shape[0] > 1 || shape[1] > 1)
}
