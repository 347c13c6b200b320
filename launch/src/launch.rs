//! A launch and its parts, each with its spelling as text.

use crate::source::Origin;
use schemars::JsonSchema;
use serde::Deserialize;
use std::fmt::{self, Display};
use std::str::FromStr;

/// The most work-items in a work-group.
pub const MAX_GROUP_SIZE: u32 = 1024;
/// The most bytes of dynamic LDS, which is more than any processor has.
pub const MAX_DYNAMIC_LDS: u32 = 1 << 19;

/// What is known of how one kernel is launched.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Launch {
    /// The size of a work-group.
    pub group_size: Option<Fact<GroupSize>>,
    /// The LDS that is given at launch.
    pub dynamic_lds: Option<Fact<DynamicLds>>,
    /// Scalar arguments. If a name and an index mean one parameter, the later counts.
    pub arguments: Vec<Fact<Argument>>,
    /// What global memory holds.
    pub data: Option<Fact<Data>>,
}

/// One part of a launch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fact<T> {
    /// What was given.
    pub value: T,
    /// Where it was given.
    pub origin: Origin,
    /// A trace shows other values too, so this one cannot be promised.
    pub varies: bool,
}

impl<T> Fact<T> {
    pub(crate) fn new(value: T, origin: &Origin) -> Self {
        Self { value, origin: origin.clone(), varies: false }
    }
}

impl Launch {
    /// Nothing is known.
    pub fn is_empty(&self) -> bool {
        self.group_size.is_none()
            && self.dynamic_lds.is_none()
            && self.arguments.is_empty()
            && self.data.is_none()
    }

    /// A trace shows other group sizes or amounts of LDS too, so this launch cannot be promised.
    pub fn varies(&self) -> bool {
        self.group_size.as_ref().is_some_and(|size| size.varies)
            || self.dynamic_lds.as_ref().is_some_and(|lds| lds.varies)
    }

    pub(crate) fn override_with(&mut self, later: &Launch) {
        self.group_size = later.group_size.clone().or(self.group_size.take());
        self.dynamic_lds = later.dynamic_lds.clone().or(self.dynamic_lds.take());
        self.data = later.data.clone().or(self.data.take());
        for argument in &later.arguments {
            self.arguments.retain(|earlier| earlier.value.parameter != argument.value.parameter);
            self.arguments.push(argument.clone());
        }
    }
}

/// Text that does not spell what it should.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, miette::Diagnostic)]
#[error("`{text}` is no {what}: {advice}")]
#[diagnostic(code(launch::value))]
pub struct ValueError {
    text: String,
    what: &'static str,
    advice: String,
}

impl ValueError {
    pub(crate) fn new(text: &str, what: &'static str, advice: impl Into<String>) -> Self {
        Self { text: text.into(), what, advice: advice.into() }
    }
}

/// A work-group's size in x, y and z. It parses from `X[,Y[,Z]]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupSize([u32; 3]);

impl GroupSize {
    /// `None` unless there are 1 to 3 extents, with 1 to [`MAX_GROUP_SIZE`] work-items in all.
    pub fn new(extents: &[u32]) -> Option<Self> {
        let items = extents.iter().try_fold(1u32, |items, &extent| items.checked_mul(extent))?;
        let is_valid = (1..=3).contains(&extents.len()) && (1..=MAX_GROUP_SIZE).contains(&items);
        is_valid.then(|| Self(std::array::from_fn(|axis| *extents.get(axis).unwrap_or(&1))))
    }

    /// The size along x, y and z.
    pub fn extents(self) -> [u32; 3] {
        self.0
    }

    /// The work-items in all.
    pub fn items(self) -> u32 {
        self.0.iter().product()
    }

    /// Parses a size in a file, where a spreadsheet may have written 1024 as `1,024`.
    pub(crate) fn from_file(text: &str) -> Result<Self, ValueError> {
        if text.split(',').skip(1).any(|extent| extent.len() == 3 && extent.starts_with('0')) {
            return Err(ValueError::new(text, "group size", "commas part X, Y and Z, not thousands"));
        }
        text.parse()
    }
}

impl FromStr for GroupSize {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let extents: Result<Vec<_>, _> = text.split(',').map(|extent| extent.trim().parse()).collect();
        extents.ok().and_then(|extents| Self::new(&extents)).ok_or_else(|| {
            let advice = format!("write X[,Y[,Z]], for 1 to {MAX_GROUP_SIZE} work-items in all");
            ValueError::new(text, "group size", advice)
        })
    }
}

impl Display for GroupSize {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [x, y, z] = self.0;
        write!(f, "{x},{y},{z}")
    }
}

/// The LDS that is given at launch. It parses from a number of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum DynamicLds {
    /// So many bytes.
    Bytes(u32),
    /// So many bytes together with the kernel's static LDS.
    Total(u32),
}

impl DynamicLds {
    /// The dynamic bytes of a kernel that had `static_bytes` of its own when it was traced. `None` if those
    /// are more than the total, so that the trace is of another build.
    pub fn bytes(self, static_bytes: u64) -> Option<u32> {
        match self {
            Self::Bytes(bytes) => Some(bytes),
            Self::Total(total) => total.checked_sub(static_bytes.try_into().ok()?),
        }
    }
}

pub(crate) fn lds_bytes(text: &str) -> Result<u32, ValueError> {
    let bytes = text.trim().parse().ok().filter(|&bytes| bytes <= MAX_DYNAMIC_LDS);
    bytes.ok_or_else(|| {
        ValueError::new(text, "size of LDS", format!("write 0 to {MAX_DYNAMIC_LDS} bytes, in plain digits"))
    })
}

impl FromStr for DynamicLds {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        lds_bytes(text).map(Self::Bytes)
    }
}

/// A value for one of a kernel's parameters. Whether it suits the parameter's type is not known here.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Argument {
    /// The parameter's name, or its index from 0.
    pub parameter: String,
    /// A number, or one for each scalar of a vector or struct, with commas between them.
    pub value: String,
}

impl Argument {
    pub(crate) fn new(parameter: &str, value: &str) -> Self {
        Self { parameter: parameter.trim_start_matches('%').into(), value: value.into() }
    }
}

/// Refuses a value that no parameter could take.
pub(crate) fn scalars(text: &str) -> Result<&str, ValueError> {
    let is_scalar = |text: &str| match text.strip_prefix("0x") {
        Some(digits) => u128::from_str_radix(digits, 16).is_ok(),
        None => text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok(),
    };
    match text.split(',').map(str::trim).all(is_scalar) {
        true => Ok(text),
        false => Err(ValueError::new(
            text,
            "value of an argument",
            "write a number, or several with commas between",
        )),
    }
}

/// What global memory holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Data {
    /// Floating-point numbers.
    Floats,
    /// Small integers, for kernels whose values become indices.
    Ints,
}

impl FromStr for Data {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        match text.to_ascii_lowercase().as_str() {
            "floats" => Ok(Self::Floats),
            "ints" => Ok(Self::Ints),
            _ => Err(ValueError::new(text, "kind of data", "write `floats` or `ints`")),
        }
    }
}
