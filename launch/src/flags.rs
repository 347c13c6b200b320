//! A launch as the command line gives it.

use crate::launch::{Argument, DynamicLds, Fact, GroupSize, Launch, ValueError};
use crate::names::Spellings;
use crate::source::Origin;
use crate::unmatched::Unmatched;
use std::str::FromStr;

/// The flags. Each value parses from its text on the command line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flags {
    /// `--group-size X[,Y[,Z]]`, for every kernel.
    pub group_size: Option<GroupSize>,
    /// `--dynamic-lds BYTES`, for every kernel.
    pub dynamic_lds: Option<DynamicLds>,
    /// Each `--arg`. A later one overrides an earlier one.
    pub arguments: Vec<KernelArgument>,
}

/// It parses from `[KERNEL:]ARG=VALUE`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelArgument {
    /// The name of the kernels that it is for. Without one, it is for every kernel with such a parameter.
    pub kernel: Option<String>,
    /// The parameter and its value.
    pub argument: Argument,
}

impl FromStr for KernelArgument {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        // A C++ name has colons of its own, so the text is taken apart from its end.
        let parts = text.rsplit_once('=').map(|(target, value)| match target.rsplit_once(':') {
            Some((kernel, parameter)) => {
                (Some(kernel.trim_start_matches('@')), Argument::new(parameter, value))
            }
            None => (None, Argument::new(target, value)),
        });
        match parts {
            Some((kernel, argument))
                if kernel != Some("") && !argument.parameter.is_empty() && !argument.value.is_empty() =>
            {
                Ok(Self { kernel: kernel.map(Into::into), argument })
            }
            _ => Err(ValueError::new(
                text,
                "argument",
                "write [KERNEL:]ARG=VALUE, where ARG is a parameter's name or index",
            )),
        }
    }
}

const ARG: Origin = Origin::Flag("--arg");

impl Flags {
    pub(crate) fn launch(&self, kernel: &Spellings) -> Launch {
        let own = self
            .arguments
            .iter()
            .filter(|given| given.kernel.as_ref().is_none_or(|name| kernel.is_named(name)));
        Launch {
            group_size: self.group_size.map(|size| Fact::new(size, &Origin::Flag("--group-size"))),
            dynamic_lds: self.dynamic_lds.map(|lds| Fact::new(lds, &Origin::Flag("--dynamic-lds"))),
            arguments: own.map(|given| Fact::new(given.argument.clone(), &ARG)).collect(),
            data: None,
        }
    }

    pub(crate) fn unmatched(&self, module: &str, kernels: &[Spellings]) -> Vec<Unmatched> {
        let names: indexmap::IndexSet<_> = self.arguments.iter().flat_map(|given| &given.kernel).collect();
        let unknown = names.into_iter().filter(|name| !kernels.iter().any(|kernel| kernel.is_named(name)));
        unknown.map(|name| Unmatched::new(name, ARG, module, kernels)).collect()
    }
}
