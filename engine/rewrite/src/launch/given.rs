//! Matches the launches that the user gave to a module's kernels.

use super::{Launches, PROMISE, fix_shape, spell_promise};
use crate::cost::group_size_range;
use crate::diagnosis::Diagnosis;
use crate::names::quoted;
use itertools::Itertools;
use lds_launch::{DynamicLds, Fact, GroupSize, Origin, Unmatched};
use lds_llvm::Ir;
use lds_model::FunctionId;
use lds_model::ir::{Function, Launch, Module, Role};
use miette::Diagnostic;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The launches that the user gave, and whether they are promised. The default gives none.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Given {
    /// From flags and from a file.
    pub launches: Launches,
    /// Group sizes and dynamic bytes are promises, and not only hints.
    pub is_promised: bool,
    /// Counts how often code runs at these launches. Without one, that is estimated from trip counts.
    pub counter: Option<Arc<dyn RunCounter>>,
}

/// Something that can run kernels.
pub trait RunCounter: std::fmt::Debug + Send + Sync {
    /// Fills in the `runs` of the module's launches. It gives a line for each kernel that it could not run to its end.
    fn count(&self, given: &Given, ir: &Ir, path: &str, module: &mut Module) -> Vec<String>;
}

/// One module's share of them.
struct Matcher<'a> {
    given: &'a Given,
    ir: &'a Ir,
    warnings: Vec<Diagnosis>,
    /// For each parameter that an argument names, where it was given, and whether some kernel has it.
    parameters: BTreeMap<String, (Origin, bool)>,
}

impl Given {
    /// Hints, or else promises.
    pub fn new(launches: Launches, is_promised: bool) -> Self {
        Self { launches, is_promised, counter: None }
    }

    /// Reads the module at `path`, as [`Ir::read`] does, with its kernels' launches. The warnings are about
    /// what was given and is not used.
    pub fn read(&self, ir: &Ir, path: &str) -> Result<(Module, Vec<Diagnosis>), Diagnosis> {
        let (mut module, mut warnings) = self.matched(ir, path)?;
        for line in self.counter.iter().flat_map(|counter| counter.count(self, ir, path, &mut module)) {
            warnings.push(Diagnosis::warning("runs", line + ", so its runs are estimated"));
        }
        Ok((module, warnings))
    }

    fn matched(&self, ir: &Ir, path: &str) -> Result<(Module, Vec<Diagnosis>), Diagnosis> {
        let mut module = ir.read();
        if self.launches.is_empty() {
            return Ok((module, Vec::new()));
        }
        let is_kernel = |function: &Function| function.role == Role::Kernel && !function.is_declaration();
        let kernels = module.function_ids().filter(|&id| is_kernel(&module.functions[id])).collect_vec();
        let unmatched =
            self.launches.unmatched(path, kernels.iter().map(|&id| module.functions[id].name.as_str()));
        let warnings = unmatched.iter().map(unmatched_warning).collect();
        let mut matcher = Matcher { given: self, ir, warnings, parameters: BTreeMap::new() };
        for kernel in kernels {
            let given = self.launches.of(path, &module.functions[kernel].name);
            if !given.is_empty() {
                let launch =
                    matcher.launch(&mut module, kernel, &given).map_err(|error| error.about(kernel))?;
                module.launches.insert(kernel, launch);
            }
        }
        let Matcher { mut warnings, parameters, .. } = matcher;
        for (name, (origin, _)) in parameters.into_iter().filter(|(_, (_, is_found))| !is_found) {
            let message = format!("{origin} gives argument `{name}`, but its kernels have no such parameter");
            warnings.push(
                Diagnosis::warning("launch", message)
                    .about_absent_name()
                    .with_help("give its name in the IR, or its index from 0"),
            );
        }
        Ok((module, warnings))
    }
}

fn unmatched_warning(unmatched: &Unmatched) -> Diagnosis {
    let kind = if unmatched.is_foreign { "foreign-launch" } else { "launch" };
    let warning = Diagnosis::warning(kind, format!("{}: {unmatched}", unmatched.origin)).about_absent_name();
    unmatched.help().into_iter().fold(warning, |warning, help| warning.with_help(help.to_string()))
}

impl Matcher<'_> {
    fn launch(
        &mut self,
        module: &mut Module,
        kernel: FunctionId,
        given: &lds_launch::Launch,
    ) -> Result<Launch, Diagnosis> {
        let mut launch = Launch::default();
        launch.arguments = self.arguments(module, kernel, given);
        if let Some(size) = &given.group_size {
            match check_size(&module.functions[kernel], size) {
                Ok(()) => launch.group_shape = Some(size.value.extents()),
                Err(message) if self.given.is_promised => {
                    return Err(Diagnosis::error("launch", message)
                        .with_help("promise a size that the kernel allows"));
                }
                Err(message) => self
                    .warnings
                    .push(Diagnosis::warning("launch", message + ", so the size is ignored").about(kernel)),
            }
        }
        match given.dynamic_lds.as_ref().map(|fact| fact.value) {
            Some(DynamicLds::Total(bytes)) => launch.total_bytes = Some(bytes.into()),
            other => launch.dynamic_bytes = other.and_then(|bytes| bytes.bytes(0)).map(u64::from),
        }
        if self.given.is_promised && (launch.group_shape.is_some() || launch.dynamic_bytes.is_some()) {
            launch.is_promised = true;
            promise(module, kernel, given, &launch)?;
        }
        Ok(launch)
    }

    fn arguments(
        &mut self,
        module: &Module,
        kernel: FunctionId,
        given: &lds_launch::Launch,
    ) -> Vec<(String, i64)> {
        let (names, mut values) = (self.ir.parameter_names(kernel), BTreeMap::new());
        for Fact { value: argument, origin, .. } in &given.arguments {
            let by_name = || names.iter().position(|name| *name == argument.parameter);
            let index = argument.parameter.parse().ok().filter(|&index| index < names.len()).or_else(by_name);
            self.parameters.entry(argument.parameter.clone()).or_insert((origin.clone(), false)).1 |=
                index.is_some();
            let is_integer =
                |&index: &usize| module.types.bits(module.functions[kernel].parameters[index]).is_some();
            values.extend(index.filter(is_integer).zip(integer(&argument.value)));
        }
        let keyed =
            |(index, value): (usize, i64)| [(index.to_string(), value), (names[index].clone(), value)];
        values.into_iter().flat_map(keyed).filter(|(key, _)| !key.is_empty()).collect()
    }
}

fn integer(text: &str) -> Option<i64> {
    match text.trim().strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => text.trim().parse().ok().or(text.parse::<bool>().ok().map(i64::from)),
    }
}

/// Says why the kernel cannot be launched so, if it cannot.
fn check_size(kernel: &Function, size: &Fact<GroupSize>) -> Result<(), String> {
    let (least, most) = group_size_range(kernel);
    let allowed = match kernel.group_shape {
        Some(shape @ [x, y, z]) if shape != size.value.extents() => format!("requires {x},{y},{z}"),
        _ if (least..=most).contains(&size.value.items()) => return Ok(()),
        _ if least == most => format!("requires {most} work-items"),
        _ => format!("allows {least} to {most} work-items"),
    };
    Err(format!(
        "{} gives kernel {} a group of {}, but it {allowed}",
        size.origin,
        quoted(&kernel.name),
        size.value
    ))
}

fn promise(
    module: &mut Module,
    id: FunctionId,
    given: &lds_launch::Launch,
    launch: &Launch,
) -> Result<(), Diagnosis> {
    let has_packet = module.os() == "amdhsa";
    let kernel = &mut module.functions[id];
    let refuse = |cause: &str, help: &str| {
        let message = format!("the launch of kernel {} cannot be promised: {cause}", quoted(&kernel.name));
        Err(Diagnosis::error("launch", message).with_help(help))
    };
    let is_varied = given.group_size.as_ref().is_some_and(|size| size.varies);
    if is_varied {
        return refuse(
            "the trace shows several group sizes",
            "leave out --promise-launch, or override the size",
        );
    } else if !has_packet {
        return refuse("only with the `amdhsa` triple can it check its launch", "leave out --promise-launch");
    } else if let Some(earlier) =
        kernel.attribute(PROMISE).filter(|&earlier| earlier != spell_promise(launch))
    {
        return refuse(
            &format!("it is bound to the launch `{earlier}` already"),
            "rewrite the original module",
        );
    }
    launch.group_shape.into_iter().for_each(|shape| fix_shape(kernel, shape));
    Ok(())
}
