//! What a user can set, and the checks on it.

use std::str::FromStr;

use crate::processor::Processor;
use crate::program::{Class, Function, Parameter, Program, space};
use crate::run::{MAX_GROUP_SIZE, MAX_LDS};
use crate::scalar::mask;

const MAX_ORDERS: u32 = 1000;

/// How kernels are launched and compared.
#[derive(Clone, Debug)]
pub struct Options {
    /// Decides the arguments, the contents of global memory and the orders of the waves.
    pub seed: u64,
    /// The work-group size. Without one, sizes that suit the kernel are tried.
    pub group_size: Option<GroupSize>,
    /// Arguments that replace the seeded ones. A later one overrides an earlier one.
    pub arguments: Vec<Argument>,
    /// The bytes of dynamic LDS. Without a number, as many as BEFORE uses, up to 64 KiB.
    pub dynamic_lds: Option<u32>,
    /// How many orders of the waves to try: forwards, backwards, then seeded ones.
    pub orders: u32,
    /// The most operations that the waves of one run may execute together.
    pub steps: u64,
    /// The symbol of the only kernel to check.
    pub kernel: Option<String>,
    /// The processor, and so the wave size, of kernels without a `target-cpu`.
    pub cpu: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            seed: 0,
            group_size: None,
            arguments: Vec::new(),
            dynamic_lds: None,
            orders: 2,
            steps: 4_000_000,
            kernel: None,
            cpu: None,
        }
    }
}

/// An option that is malformed or does not fit the module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OptionsError {
    /// The group size is malformed, empty or too large.
    #[error("`{0}` is no group size: write X[,Y[,Z]], for 1 to {MAX_GROUP_SIZE} work-items in all")]
    GroupSize(String),
    /// An argument is malformed.
    #[error("`{0}` is no argument: write [KERNEL:]ARG=VALUE, where ARG is a parameter's name or index")]
    Argument(String),
    /// A number is out of range.
    #[error("{what} must be between {least} and {most}")]
    Range {
        /// The option.
        what: &'static str,
        /// Its least value.
        least: u64,
        /// Its greatest value.
        most: u64,
    },
    /// A kernel's name is not in BEFORE.
    #[error("there is no kernel `{0}`")]
    UnknownKernel(String),
    /// No checked kernel has a parameter that an argument names.
    #[error("no checked kernel has a parameter `{0}`")]
    UnknownParameter(String),
    /// An argument's value does not suit its parameter.
    #[error("parameter `{parameter}` of kernel `{kernel}` cannot be `{value}`: {expected}")]
    Value {
        /// The kernel's symbol.
        kernel: String,
        /// The parameter, as the user named it.
        parameter: String,
        /// The value, as the user wrote it.
        value: String,
        /// What the parameter takes.
        expected: String,
    },
}

/// A work-group's size in x, y and z. It parses from `X[,Y[,Z]]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupSize(pub [u32; 3]);

impl GroupSize {
    fn is_valid(self) -> bool {
        let items = self.0.into_iter().try_fold(1u32, u32::checked_mul);
        items.is_some_and(|items| (1..=MAX_GROUP_SIZE).contains(&items))
    }
}

impl FromStr for GroupSize {
    type Err = OptionsError;

    fn from_str(text: &str) -> Result<Self, OptionsError> {
        let sizes: Option<Vec<u32>> = text.split(',').map(|size| size.trim().parse().ok()).collect();
        let sizes = sizes.filter(|sizes| sizes.len() <= 3);
        let size =
            sizes.map(|sizes| GroupSize(std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1))));
        size.filter(|size| size.is_valid()).ok_or_else(|| OptionsError::GroupSize(text.into()))
    }
}

/// A value for a kernel parameter. It parses from `[KERNEL:]ARG=VALUE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// The kernel that it is for. Without one, it is for every kernel with such a parameter.
    pub kernel: Option<String>,
    /// The parameter's name, or its index from 0.
    pub parameter: String,
    /// A number, or one for each scalar of a vector or struct, with commas between them.
    pub value: String,
}

impl FromStr for Argument {
    type Err = OptionsError;

    fn from_str(text: &str) -> Result<Self, OptionsError> {
        let (target, value) = text.rsplit_once('=').unwrap_or_default();
        let (kernel, parameter) = target.rsplit_once(':').map_or((None, target), |(k, p)| (Some(k), p));
        if parameter.is_empty() || value.is_empty() || kernel == Some("") {
            return Err(OptionsError::Argument(text.into()));
        }
        let kernel = kernel.map(|name| name.trim_start_matches('@').into());
        Ok(Argument { kernel, parameter: parameter.trim_start_matches('%').into(), value: value.into() })
    }
}

impl Argument {
    /// The index of the parameter that it sets in this kernel.
    fn target(&self, function: &Function) -> Option<usize> {
        let parameters = &function.kernel.as_ref()?.parameters;
        let index = || self.parameter.parse().ok().filter(|&index| index < parameters.len());
        let index = parameters.iter().position(|parameter| parameter.name == self.parameter).or_else(index);
        index.filter(|_| self.kernel.as_ref().is_none_or(|name| *name == function.name))
    }

    /// The scalars, or what was expected instead.
    fn scalars(&self, parameter: &Parameter) -> Result<Vec<u64>, String> {
        let texts: Vec<_> = self.value.split(',').map(str::trim).collect();
        if texts.len() != parameter.parts.len() {
            return Err(format!("the number of values must be {}", parameter.parts.len()));
        }
        let scalars = parameter.parts.iter().zip(texts).map(|(part, text)| match part.class {
            Class::Float(format) => {
                text.parse().map(|x| format.encode(x)).map_err(|_| "it takes a number".into())
            }
            Class::Pointer(space::LDS) => {
                Err("it points to dynamic LDS, of which only the size can be set".into())
            }
            _ => integer(text, part.bits).ok_or_else(|| format!("it takes an integer of {} bits", part.bits)),
        });
        scalars.collect()
    }
}

fn integer(text: &str, bits: u8) -> Option<u64> {
    let value = match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok()?,
        None => text.parse().ok().or_else(|| text.parse::<bool>().ok().map(i128::from))?,
    };
    (-(1 << (bits - 1))..1 << bits).contains(&value).then_some(value as u64 & mask(bits))
}

/// The scalars that the user gave for some of a kernel's parameters, by parameter index.
pub(crate) type Given = Vec<(usize, Vec<u64>)>;

impl Options {
    pub(crate) fn processor(&self) -> Processor {
        Processor::named(self.cpu.as_deref().unwrap_or_default())
    }

    pub(crate) fn selects(&self, kernel: &Function) -> bool {
        self.kernel.as_ref().is_none_or(|name| *name == kernel.name)
    }

    pub(crate) fn check(&self, program: &Program) -> Result<(), OptionsError> {
        if let Some(GroupSize([x, y, z])) = self.group_size.filter(|size| !size.is_valid()) {
            return Err(OptionsError::GroupSize(format!("{x},{y},{z}")));
        }
        for (what, value, least, most) in [
            ("the number of orders", self.orders.into(), 1, MAX_ORDERS.into()),
            ("the step limit", self.steps, 1, u64::MAX),
            ("the bytes of dynamic LDS", self.dynamic_lds.unwrap_or(0).into(), 0, MAX_LDS),
        ] {
            if !(least..=most).contains(&value) {
                return Err(OptionsError::Range { what, least, most });
            }
        }
        let kernels = || program.kernels().map(|(_, function, _)| function);
        let mut names = self.kernel.iter().chain(self.arguments.iter().flat_map(|argument| &argument.kernel));
        if let Some(name) = names.find(|&name| kernels().all(|kernel| kernel.name != *name)) {
            return Err(OptionsError::UnknownKernel(name.clone()));
        }
        let is_used = |argument: &Argument| {
            kernels().any(|kernel| {
                (argument.kernel.is_some() || self.selects(kernel)) && argument.target(kernel).is_some()
            })
        };
        match self.arguments.iter().find(|argument| !is_used(argument)) {
            Some(unused) => Err(OptionsError::UnknownParameter(unused.parameter.clone())),
            None => Ok(()),
        }
    }

    pub(crate) fn given(&self, function: &Function, parameters: &[Parameter]) -> Result<Given, OptionsError> {
        let targets =
            self.arguments.iter().filter_map(|argument| Some((argument, argument.target(function)?)));
        let given = targets.map(|(argument, index)| match argument.scalars(&parameters[index]) {
            Ok(scalars) => Ok((index, scalars)),
            Err(expected) => Err(OptionsError::Value {
                kernel: function.name.clone(),
                parameter: argument.parameter.clone(),
                value: argument.value.clone(),
                expected,
            }),
        });
        given.collect()
    }
}
