//! From what the user gave, and what the engine knows of a kernel, to the inputs of one run.

use itertools::Itertools;
use lds_engine::launch::{Given, Source};
use lds_engine::{Ir, Module, report};
use lds_launch::Data;
use lds_model::FunctionId;
use lds_model::types::TypeKind;
use lds_verify::{Argument, observe};
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;

/// The work-items of a group, if the kernel may have any number.
const USUAL_GROUP: u32 = 256;

/// A whole launch of one kernel, with where its parts come from.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct KernelLaunch {
    /// The extents of the work-group.
    pub group_size: [u32; 3],
    /// How they are known. With `bounds`, it is the kernel's most work-items, or 256 if it may have 1,024.
    pub source: Source,
    /// The flags and the lines of the launch file that gave some part.
    pub given_by: Vec<String>,
    /// The bytes of dynamic LDS; null if they are not known, and the kernel may then use 64 KiB.
    pub dynamic_lds: Option<u32>,
    /// The arguments that were given, by index.
    pub arguments: BTreeMap<usize, String>,
    /// The names or indices of the scalar parameters without a value. Small seeded numbers stand in for them.
    pub missing_arguments: Vec<String>,
    /// What global memory holds.
    pub data: Data,
    /// Whether the user said so.
    pub is_data_given: bool,
    #[serde(skip)]
    cpu: String,
    #[serde(skip)]
    bounds: (u32, u32),
    #[serde(skip)]
    parameters: usize,
    #[serde(skip)]
    has_dynamic_lds: bool,
}

impl KernelLaunch {
    /// The launch of `kernel`, whose `frame` is in the report on `module`. That was read from `ir` with
    /// [`Given::read`] and the same `path`.
    pub fn new(
        given: &Given,
        path: &str,
        (ir, module): (&Ir, &Module),
        kernel: FunctionId,
        frame: &report::Kernel,
    ) -> Self {
        let (said, names) = (given.launches.of(path, &frame.name), ir.parameter_names(kernel));
        let (mut arguments, mut origins) = (BTreeMap::new(), Vec::new());
        let is_given = matches!(frame.launch.source, Source::Given | Source::Promised);
        origins.extend(said.group_size.iter().filter(|_| is_given).map(|fact| &fact.origin));
        origins.extend(said.dynamic_lds.iter().map(|fact| &fact.origin));
        origins.extend(said.data.iter().map(|fact| &fact.origin));
        for fact in &said.arguments {
            let by_index = fact.value.parameter.parse().ok().filter(|&index| index < names.len());
            if let Some(index) =
                by_index.or_else(|| names.iter().position(|name| *name == fact.value.parameter))
            {
                arguments.insert(index, fact.value.value.clone());
                origins.push(&fact.origin);
            }
        }
        let types = &module.functions[kernel].parameters;
        let is_missing = |index: &usize| {
            !arguments.contains_key(index)
                && !matches!(module.types[types[*index]].kind, TypeKind::Pointer(_))
        };
        let label =
            |index: usize| if names[index].is_empty() { index.to_string() } else { names[index].clone() };
        let (least, most) = frame.group_size;
        let usual = if most < lds_launch::MAX_GROUP_SIZE { most } else { USUAL_GROUP.max(least) };
        Self {
            group_size: frame.launch.group_shape.unwrap_or([usual, 1, 1]),
            source: frame.launch.source,
            given_by: origins.into_iter().map(ToString::to_string).unique().collect(),
            dynamic_lds: frame.launch.dynamic_bytes.and_then(|bytes| bytes.try_into().ok()),
            missing_arguments: (0..names.len()).filter(is_missing).map(label).collect(),
            arguments,
            data: said.data.as_ref().map_or(Data::Floats, |fact| fact.value),
            is_data_given: said.data.is_some(),
            cpu: frame.cpu.clone(),
            bounds: frame.group_size,
            parameters: names.len(),
            has_dynamic_lds: frame.dynamic,
        }
    }

    /// Takes over the launch of the same kernel in another module, as far as this one allows it.
    pub fn follow(&mut self, other: &Self) {
        let fits = (self.bounds.0..=self.bounds.1).contains(&other.work_items());
        if fits && matches!(self.source, Source::Guessed | Source::Bounds) {
            (self.group_size, self.source) = (other.group_size, other.source);
        }
        if self.parameters == other.parameters {
            self.arguments.clone_from(&other.arguments);
            self.missing_arguments.clone_from(&other.missing_arguments);
            self.given_by.clone_from(&other.given_by);
        }
        self.dynamic_lds = other.dynamic_lds.or(self.dynamic_lds);
        (self.data, self.is_data_given) = (other.data, other.is_data_given);
    }

    /// The work-items of the group.
    pub fn work_items(&self) -> u32 {
        self.group_size.iter().product()
    }

    /// What the interpreter takes, for the only group of a grid. The seed and the step limit are its defaults.
    pub fn inputs(&self) -> observe::Launch {
        let argument = |(index, value): (&usize, &String)| Argument {
            kernel: None,
            parameter: index.to_string(),
            value: value.clone(),
        };
        let mut inputs = observe::Launch::new(self.group_size);
        inputs.arguments = self.arguments.iter().map(argument).collect();
        inputs.dynamic_lds = self.dynamic_lds;
        inputs.data = if self.data == Data::Ints { observe::Data::Ints } else { observe::Data::Floats };
        inputs.cpu = Some(self.cpu.clone());
        inputs
    }
}

/// `16x16 work-items, as given; 4096 bytes of dynamic LDS; floats in memory; from launch.yaml:3`.
impl fmt::Display for KernelLaunch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let axes = self.group_size.iter().rposition(|&extent| extent > 1).unwrap_or(0);
        let how = match self.source {
            Source::Promised => "as promised",
            Source::Given => "as given",
            Source::Required => "as it requires",
            Source::Guessed => "guessed from its indices",
            _ => "assumed, as no size is given",
        };
        write!(f, "{} work-items, {how}", self.group_size[..=axes].iter().join("x"))?;
        match self.dynamic_lds {
            _ if !self.has_dynamic_lds => {}
            Some(bytes) => write!(f, "; {bytes} bytes of dynamic LDS")?,
            None => write!(f, "; dynamic LDS not given")?,
        }
        if !self.missing_arguments.is_empty() {
            write!(f, "; small seeded values for arguments {}", self.missing_arguments.join(", "))?;
        }
        write!(f, "; {} in memory", if self.data == Data::Ints { "ints" } else { "floats" })?;
        if self.given_by.is_empty() { Ok(()) } else { write!(f, "; from {}", self.given_by.join(", ")) }
    }
}
