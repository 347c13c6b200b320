//! The launches worth trying for a kernel that comes without a harness.

use std::cmp::Reverse;

use super::Pair;
use crate::program::{Class, Part, Program, space};
use crate::report::LaunchReport;
use crate::run::{Launch, Span, pointer_argument, wave_size_of};
use crate::scalar::{mask, signed};
use crate::seed::{Pattern, mix};

const DEFAULT_DYNAMIC_LDS: u64 = 1 << 16;
/// At most this many group sizes are taken from the lengths of LDS arrays.
const MAX_ARRAY_SIZES: usize = 6;

/// A way to seed arguments and memory.
#[derive(Clone, Copy)]
pub struct Style {
    pattern: Pattern,
    /// Integer arguments are `least + unit * n`, with a seeded `n` below `choices`.
    least: u64,
    unit: u64,
    choices: u64,
    flag: bool,
    group_index: u32,
}

/// Small counts end loops soon, large ones fill whole tiles, and small words serve as indices.
pub const STYLES: [Style; 7] = [
    Style { pattern: Pattern::Mixed, least: 2, unit: 1, choices: 6, flag: true, group_index: 0 },
    Style { pattern: Pattern::SmallWords, least: 64, unit: 0, choices: 1, flag: false, group_index: 0 },
    Style { pattern: Pattern::Mixed, least: 300, unit: 4, choices: 50, flag: false, group_index: 0 },
    Style { pattern: Pattern::SmallWords, least: 1, unit: 0, choices: 1, flag: true, group_index: 1 },
    Style { pattern: Pattern::Zeros, least: 1, unit: 1, choices: 3, flag: false, group_index: 0 },
    Style { pattern: Pattern::SmallLongs, least: 0, unit: 0, choices: 1, flag: true, group_index: 0 },
    Style { pattern: Pattern::Mixed, least: 16384, unit: 0, choices: 1, flag: true, group_index: 0 },
];

impl Pair<'_> {
    pub(super) fn launch(&self, style: Style, group: [u32; 3]) -> Launch {
        let seed = self.options.seed;
        let (mut scalars, mut pointers) = (0.., 0..);
        let mut scalar = |part: &Part| {
            let random = mix(seed, scalars.next().unwrap_or(0));
            mask(part.bits)
                & match part.class {
                    Class::Pointer(_) => pointer_argument(pointers.next().unwrap_or(0)),
                    Class::Float(format) => format.encode(0.5 + (random % 64) as f64 / 32.0),
                    Class::Integer if part.bits == 1 => style.flag.into(),
                    Class::Integer => style.least + style.unit * (random % style.choices),
                }
        };
        let parameters = self.kernel.parameters.iter();
        let mut arguments: Vec<Vec<u64>> =
            parameters.map(|p| p.parts.iter().map(&mut scalar).collect()).collect();
        for (index, given) in &self.given {
            arguments[*index].clone_from(given);
        }
        let after = self.after.program.functions[self.after.kernel].kernel.as_ref();
        let wave_size = self.kernel.wave_size.or(after.and_then(|kernel| kernel.wave_size));
        Launch {
            group,
            group_index: style.group_index,
            wave_size: wave_size
                .unwrap_or_else(|| wave_size_of(self.options.cpu.as_deref().unwrap_or_default())),
            arguments,
            pattern: style.pattern,
            seed,
            dynamic_lds: self.options.dynamic_lds.map_or(DEFAULT_DYNAMIC_LDS, u64::from),
        }
    }

    /// Whether the styles differ in the kernel's arguments.
    pub(super) fn has_seeded_integers(&self) -> bool {
        let parameters = self.kernel.parameters.iter().enumerate();
        let mut seeded = parameters.filter(|(index, _)| self.given.iter().all(|(given, _)| given != index));
        seeded.any(|(_, parameter)| parameter.parts.iter().any(|part| part.class == Class::Integer))
    }

    /// The group size that the user or the kernel demands.
    pub(super) fn fixed_group(&self) -> Option<[u32; 3]> {
        self.options.group_size.map(|size| size.0).or(self.kernel.required_group)
    }

    /// Why the kernel cannot be launched with the user's group size, if it cannot.
    pub(super) fn forbidden_group(&self) -> Option<String> {
        let (group, (least, most)) = (self.options.group_size?.0, self.kernel.group_range);
        if let Some([x, y, z]) = self.kernel.required_group.filter(|&required| required != group) {
            return Some(format!("the kernel requires the group size {x},{y},{z}"));
        }
        let is_allowed = (least..=most).contains(&group.iter().product());
        (!is_allowed).then(|| format!("the kernel allows only groups of {least} to {most} work-items"))
    }

    /// The group sizes to try, largest first: powers of two, and the lengths of the arrays in `spans`.
    pub(super) fn groups(&self, spans: &[Span], reads_y: bool) -> Vec<[u32; 3]> {
        let (least, most) = self.kernel.group_range;
        let mut sizes = vec![most, least];
        sizes.extend((0..=most.ilog2()).map(|power| 1 << power));
        let mut groups: Vec<_> = sizes.iter().map(|&size| [size, 1, 1]).collect();
        if reads_y {
            groups.extend(sizes.iter().filter_map(|&size| folded([size, 1, 1])));
        }
        groups.extend(array_shapes(self.before.program, spans, reads_y).take(MAX_ARRAY_SIZES));
        let items = |group: &[u32; 3]| group.iter().map(|&size| u64::from(size)).product::<u64>();
        groups.retain(|group| (least.into()..=most.into()).contains(&items(group)));
        groups.sort_by_key(|group| (Reverse(items(group)), group[1]));
        groups.dedup();
        groups
    }

    pub(super) fn describe_launch(&self, launch: &Launch) -> LaunchReport {
        let scalar = |(part, &bits): (&Part, &u64)| match part.class {
            Class::Pointer(space::LDS) => "LDS".into(),
            Class::Pointer(_) => format!("{bits:#x}"),
            Class::Float(format) => format.decode(bits).to_string(),
            Class::Integer if part.bits == 1 => bits.to_string(),
            Class::Integer => signed(bits, part.bits).to_string(),
        };
        let arguments = self.kernel.parameters.iter().zip(&launch.arguments);
        LaunchReport {
            group_size: launch.group,
            group_index: launch.group_index,
            arguments: arguments
                .map(|(p, bits)| Vec::from_iter(p.parts.iter().zip(bits).map(scalar)).join(","))
                .collect(),
            memory: launch.pattern.name(),
        }
    }
}

/// A row of work-items as a rectangle that is close to a square.
pub fn folded([items, y, z]: [u32; 3]) -> Option<[u32; 3]> {
    let rows = (2..=items.isqrt()).rev().find(|rows| items % rows == 0)?;
    (y * z == 1).then_some([items / rows, rows, 1])
}

fn array_shapes<'a>(
    program: &'a Program,
    spans: &'a [Span],
    reads_y: bool,
) -> impl Iterator<Item = [u32; 3]> {
    let used =
        program.variables.iter().filter(|v| v.space == space::LDS && spans.iter().any(|s| s.name == v.name));
    let shapes = used.flat_map(move |variable| {
        let length = |&length: &u64| u32::try_from(length).unwrap_or(0);
        match Vec::from_iter(variable.dimensions.iter().map(length))[..] {
            [.., rows, columns] if reads_y => vec![[columns, rows, 1], [rows, rows, 1]],
            [.., rows, columns] => vec![[columns, 1, 1], [rows, 1, 1]],
            [length] => vec![[length, 1, 1]],
            [] => Vec::new(),
        }
    });
    shapes.filter(|shape| shape[0] > 1)
}
