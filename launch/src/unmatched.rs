//! Names that match no kernel of a module.

use crate::names::Spellings;
use crate::source::Origin;
use miette::{Diagnostic, LabeledSpan, Severity, SourceCode};
use std::fmt::{self, Display};

/// The most entries listed of a file in which nothing matches.
pub(crate) const MAX_FOREIGN: usize = 10;
/// The characters of a name that are compared, which bounds the time for C++ names.
const COMPARED: usize = 128;

/// An entry, a row or an `--arg` that names no kernel of a module. As a diagnostic it is a warning.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unmatched {
    /// The name as it was given.
    pub name: String,
    /// Where it was given.
    pub origin: Origin,
    /// The symbol of the kernel whose name is most like it; `None` if the module has no kernel.
    pub nearest: Option<String>,
    /// It may well be for another module, and is listed only because nothing in its file is for this one.
    pub is_foreign: bool,
    /// The module that its row is for, if that is another one.
    pub other_module: Option<String>,
    module: String,
}

impl Unmatched {
    pub(crate) fn new(name: &str, origin: Origin, module: &str, kernels: &[Spellings]) -> Self {
        let distance = |kernel: &&Spellings| kernel.all().map(|known| name_distance(name, known)).min();
        let nearest = kernels.iter().min_by_key(distance).map(|kernel| kernel.symbol().into());
        Self {
            name: name.into(),
            origin,
            nearest,
            is_foreign: false,
            other_module: None,
            module: module.into(),
        }
    }
}

/// The edits that turn one name into the other, whatever their case.
pub fn name_distance(a: &str, b: &str) -> usize {
    let start = |name: &str| name.chars().take(COMPARED).collect::<String>().to_lowercase();
    strsim::osa_distance(&start(a), &start(b))
}

impl Display for Unmatched {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, origin, module, .. } = self;
        match &self.other_module {
            Some(other) => {
                write!(f, "{origin}: the launch of `{name}` is for {other}, and none is for {module}")
            }
            None => write!(f, "{origin}: `{name}` matches no kernel of {module}"),
        }
    }
}

impl std::error::Error for Unmatched {}

impl Diagnostic for Unmatched {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new("launch::unmatched"))
    }

    fn severity(&self) -> Option<Severity> {
        Some(Severity::Warning)
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        let kernel = Spellings::of(self.nearest.as_ref()?);
        Some(Box::new(format!("the nearest kernel is `{}`", kernel.readable())))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.origin.place()?.source_code())
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(self.origin.place()?.labels())
    }
}
