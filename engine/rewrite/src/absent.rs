//! Warns of names in a cost model or a parameter that match nothing in a module.

use crate::diagnosis::Diagnosis;
use crate::input::is_data;
use crate::names;
use crate::options::Setup;
use itertools::Itertools;
use lds_dsl::builtins::Builtin::{self, FunctionName, FunctionSourceName, VariableName, VariableSourceName};
use lds_dsl::checked::{BinaryOp, ExprKind, Literal, RuleSet};
use lds_model::ir::{Module, Role};

/// A warning for each such name.
pub fn absent_names(Setup { rules, cost, .. }: Setup, module: &Module) -> Vec<Diagnosis> {
    let functions = || module.functions.iter().filter(|function| !function.is_declaration());
    let kernels = || functions().filter(|it| it.role == Role::Kernel).map(|it| it.name.as_str());
    let wanted = cost.kernels.iter().map(|settings| settings.name.as_str());
    let absent = wanted.filter(|name| !kernels().any(|symbol| names::is_named(symbol, name)));
    let mut warnings = absent.map(|name| warning("the cost model", "kernel", name, kernels())).collect_vec();
    for (parameter, fields) in probed(rules) {
        let parameter = &rules.parameters[parameter];
        let of_variables = fields.iter().any(|field| matches!(field, VariableName | VariableSourceName));
        let symbols = match of_variables {
            true => module.globals.iter().filter(|it| is_data(it)).map(|it| it.name.as_str()).collect_vec(),
            false => functions().map(|it| it.name.as_str()).collect(),
        };
        let is_read = |symbol: &str, name: &str| {
            fields.iter().any(|field| match field {
                VariableName | FunctionName => symbol == name,
                _ => names::source_name(symbol) == name,
            })
        };
        let is_made = |name: &str| of_variables && rules.makes(&names::source_name(name));
        let absent = keys(&parameter.value)
            .filter(|name| !symbols.iter().any(|it| is_read(it, name)) && !is_made(name));
        let (owner, kind) = (
            format!("parameter `{}`", parameter.name),
            if of_variables { "LDS variable" } else { "function" },
        );
        warnings.extend(absent.map(|name| warning(&owner, kind, name, symbols.iter().copied())));
    }
    warnings
}

/// The parameters that are not empty, each with the names that rules look up in it, as in `v.name in pins`.
fn probed(rules: &RuleSet) -> Vec<(usize, Vec<Builtin>)> {
    if rules.parameters.iter().all(|parameter| keys(&parameter.value).next().is_none()) {
        return Vec::new();
    }
    let probes = rules.expressions().filter_map(|expr| {
        let ExprKind::Binary(BinaryOp::In, name, names) = &expr.kind else { return None };
        match (&name.kind, &names.kind) {
            (
                &ExprKind::Builtin(
                    field @ (VariableName | VariableSourceName | FunctionName | FunctionSourceName),
                    _,
                ),
                &ExprKind::Parameter(index),
            ) => Some((index, field)),
            _ => None,
        }
    });
    probes.into_group_map().into_iter().sorted_by_key(|&(index, _)| index).collect()
}

fn keys(value: &Literal) -> Box<dyn Iterator<Item = &str> + '_> {
    match value {
        Literal::Map(entries) => Box::new(entries.iter().map(|(key, _)| key.as_str())),
        Literal::List(items) => Box::new(
            items.iter().filter_map(|it| if let Literal::String(text) = it { Some(&**text) } else { None }),
        ),
        _ => Box::new(std::iter::empty()),
    }
}

fn warning<'s>(owner: &str, kind: &str, name: &str, symbols: impl Iterator<Item = &'s str>) -> Diagnosis {
    let nearest = names::likest(name, symbols);
    let help =
        nearest.map_or(format!("the module has no {kind}"), |near| format!("the nearest {kind} is `{near}`"));
    Diagnosis::warning("unmatched-name", format!("{owner} names `{name}`, which matches no {kind}"))
        .with_help(help)
        .about_absent_name()
}
