//! The inputs of a run, and how those that nobody gave are seeded.

use crate::options::{Given, Options};
use crate::processor::Processor;
use crate::program::{Class, Kernel, Part, space};
use crate::scalar::{mask, signed};
use crate::seed::{Pattern, mix};

const DEFAULT_DYNAMIC_LDS: u64 = 1 << 16;

/// What the host decides. Both modules get the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    pub group: [u32; 3],
    pub group_index: [u32; 3],
    /// The number of groups in the grid.
    pub groups: [u32; 3],
    /// The processor and the wave size of a kernel that states none.
    pub processor: Processor,
    pub wave_size: usize,
    /// The scalars of each parameter.
    pub arguments: Vec<Vec<u64>>,
    pub pattern: Pattern,
    pub seed: u64,
    pub dynamic_lds: u64,
}

/// A way to seed arguments and memory.
#[derive(Clone, Copy)]
pub struct Style {
    pub pattern: Pattern,
    /// Integer arguments are `least + unit * n`, with a seeded `n` below `choices`.
    pub least: u64,
    pub unit: u64,
    pub choices: u64,
    pub flag: bool,
}

impl Style {
    pub const SMALL: Style = Style { pattern: Pattern::Mixed, least: 2, unit: 1, choices: 6, flag: true };
}

impl Launch {
    /// The only group of a grid.
    pub fn seeded(
        kernel: &Kernel,
        style: Style,
        group: [u32; 3],
        options: &Options,
        given: &Given,
    ) -> Launch {
        let (mut scalars, mut pointers) = (0.., 1u64..);
        let mut scalar = |part: &Part| {
            let random = mix(options.seed, scalars.next().unwrap_or(0));
            mask(part.bits)
                & match part.class {
                    // Buffers are 1 TiB apart.
                    Class::Pointer(_) => pointers.next().unwrap_or(0) << 40,
                    Class::Offset => 0,
                    Class::Extent => u32::MAX.into(),
                    Class::Float(format) => format.encode(0.5 + (random % 64) as f64 / 32.0),
                    Class::Integer if part.bits == 1 => style.flag.into(),
                    Class::Integer => style.least + style.unit * (random % style.choices),
                }
        };
        let parameters = kernel.parameters.iter();
        let mut arguments: Vec<Vec<u64>> =
            parameters.map(|p| p.parts.iter().map(&mut scalar).collect()).collect();
        for (index, given) in given {
            arguments[*index].clone_from(given);
        }
        let processor = kernel.processor.or(options.processor());
        Launch {
            group,
            group_index: [0; 3],
            groups: [1; 3],
            processor,
            wave_size: kernel.wave_size.unwrap_or(processor.wave_size()),
            arguments,
            pattern: style.pattern,
            seed: options.seed,
            dynamic_lds: options.dynamic_lds.map_or(DEFAULT_DYNAMIC_LDS, u64::from),
        }
    }

    /// The value of each parameter, as a user would write it.
    pub fn spelled_arguments(&self, kernel: &Kernel) -> Vec<String> {
        let scalar = |(part, &bits): (&Part, &u64)| match part.class {
            Class::Pointer(space::LDS) => "LDS".into(),
            Class::Pointer(_) | Class::Extent | Class::Offset => format!("{bits:#x}"),
            Class::Float(format) => format.decode(bits).to_string(),
            Class::Integer if part.bits == 1 => bits.to_string(),
            Class::Integer => signed(bits, part.bits).to_string(),
        };
        let arguments = kernel.parameters.iter().zip(&self.arguments);
        arguments.map(|(p, bits)| Vec::from_iter(p.parts.iter().zip(bits).map(scalar)).join(",")).collect()
    }

    pub fn items(&self) -> usize {
        self.group.iter().product::<u32>() as usize
    }

    pub fn item_id(&self, item: u32) -> [u32; 3] {
        item_id(self.group, item)
    }
}

/// The ids of the work-item with this flat number.
pub fn item_id([x, y, _]: [u32; 3], item: u32) -> [u32; 3] {
    [item % x, item / x % y, item / (x * y)]
}
