//! What makes a module unfit to rewrite, whatever the rules.

use crate::diagnosis::Diagnosis;
use crate::input::{Input, is_unplaced};
use crate::names::quoted;
use lds_model::ir::{ConstantKind, Role};

/// Refuses a module with the target triple of another architecture.
pub fn check_triple(triple: &str) -> Result<(), Diagnosis> {
    let (found, help) = match triple {
        triple if triple.starts_with("amdgcn") => return Ok(()),
        "" => ("it has no target triple".to_owned(), "if it is one, give `--mtriple amdgcn-amd-amdhsa`"),
        triple => (
            format!("its target triple is `{triple}`"),
            "pass the device side, as from `clang --offload-device-only -emit-llvm`",
        ),
    };
    Err(Diagnosis::error("not-amdgpu", format!("not an AMDGPU (amdgcn) module: {found}")).with_help(help))
}

/// Refuses a module that names a variable where no run-time address can stand.
pub(crate) fn check_addresses(input: &Input) -> Result<(), Diagnosis> {
    if input.module.sanitized {
        return Ok(());
    }
    check_initializers(input)?;
    check_shaders(input)?;
    check_assembly(input)
}

fn check_initializers(input: &Input) -> Result<(), Diagnosis> {
    let globals = &input.module.globals;
    let mut holders = input.facts.readable_holders().into_iter();
    let Some((holder, variable)) = holders.find(|&(_, variable)| is_unplaced(&globals[variable])) else {
        return Ok(());
    };
    let (holder, variable) = (quoted(&globals[holder].name), quoted(&globals[variable].name));
    Err(Diagnosis::error(
        "address-in-initialiser",
        format!("the initialiser of {holder} holds the address of LDS variable {variable}, which exists only while a kernel runs"),
    )
    .with_help("store the address from inside the kernel instead"))
}

fn check_shaders(input: &Input) -> Result<(), Diagnosis> {
    for used in input.unplaced_uses().filter(|used| !used.reachers.is_empty()) {
        if input.module.functions[used.function].role == Role::Callable
            && let Some(shader) = input.facts.shader_reaching(used.function)
        {
            let [function, shader] = [used.function, shader].map(|id| quoted(input.function_name(id)));
            let variable = quoted(&input.module.globals[used.variable].name);
            let message = format!(
                "{function} uses LDS variable {variable}, and both a kernel and shader {shader} call it"
            );
            return Err(Diagnosis::error("shader", message)
                .with_help("a shader has no frame to hold the variable: inline the function first")
                .about(used.function));
        }
    }
    Ok(())
}

/// Assembly that names a variable's symbol would be left with a symbol that is gone.
fn check_assembly(input: &Input) -> Result<(), Diagnosis> {
    let texts = input.module.constants.iter().filter_map(|constant| match &constant.kind {
        ConstantKind::Assembly(text) => Some(text),
        _ => None,
    });
    let in_symbol = |c: char| c.is_alphanumeric() || "_.$".contains(c);
    let relocated = texts.flat_map(|text| text.split('@').rev().skip(1));
    for symbol in relocated.filter_map(|before| before.rsplit(|c| !in_symbol(c)).next()) {
        if input.module.globals.iter().any(|global| is_unplaced(global) && global.name == symbol) {
            let message = format!("inline assembly names LDS variable {} in its text", quoted(symbol));
            return Err(
                Diagnosis::error("assembly", message).with_help("pass the address as an operand instead")
            );
        }
    }
    Ok(())
}
