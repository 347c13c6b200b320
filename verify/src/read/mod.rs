//! Translates an LLVM module into a [`Program`]. Nothing else in the crate sees LLVM.

mod body;
mod calls;
mod constants;
mod instructions;
mod llvm;
mod math;
mod order;
mod types;

use std::iter::successors;

use inkwell::module::Module;
use rustc_hash::FxHashMap;

use self::body::Body;
use self::constants::Constants;
use self::llvm::{LLVMTypeKind, Layout, Value};
use crate::program::{Constant, Function, Input, Inputs, Kernel, Parameter, Program, Variable};
use crate::run::{MAX_GROUP_SIZE, wave_size_of};

impl Program {
    /// Translates a module that passes LLVM's verifier. An operation that the interpreter does not know
    /// matters only if a kernel executes it.
    pub fn from_module(module: &Module) -> Program {
        let layout = Layout::of(module);
        let (functions, variables) = (llvm::functions(module), llvm::variables(module));
        let mut constants = Constants::new(&layout);
        let ids: FxHashMap<Value, u32> = functions.iter().copied().zip(0..).collect();
        for (&function, id) in functions.iter().zip(0..) {
            constants.define(function, Constant::Function(id));
        }
        for (&variable, id) in variables.iter().zip(0..) {
            constants.define(variable, Constant::Variable(id));
        }
        let variables: Vec<_> =
            named(&variables).map(|(value, name)| variable(value, name, &mut constants)).collect();

        // Printing one instruction costs as much as printing the module, so the module is printed once.
        let printed = module.print_to_string();
        let printed = printed.to_string_lossy();
        let mut bodies = printed.split("\ndefine ").skip(1);
        let functions = named(&functions).map(|(value, name)| {
            let mut function = Function::default();
            if !value.blocks().is_empty() {
                function = Body::translate(value, bodies.next().unwrap_or_default(), &mut constants, &ids);
                function.dynamic_align = dynamic_align(&function, &constants.all, &variables);
            }
            let kernel = value.is_kernel().then(|| kernel(value, &layout));
            Function {
                name,
                kernel,
                denied: denied(value),
                address_taken: value.is_address_taken(),
                ..function
            }
        });
        Program { functions: functions.collect(), variables, constants: constants.all }
    }
}

/// Pairs each symbol with its name, or with its number among the unnamed ones.
fn named(symbols: &[Value]) -> impl Iterator<Item = (Value, String)> {
    let mut unnamed = 0..;
    symbols.iter().map(move |&symbol| match symbol.name() {
        name if name.is_empty() => (symbol, unnamed.next().unwrap_or(0).to_string()),
        name => (symbol, name),
    })
}

fn variable(value: Value, name: String, constants: &mut Constants) -> Variable {
    let ty = value.value_type();
    let is_array = |ty: &llvm::Type| ty.kind() == LLVMTypeKind::LLVMArrayTypeKind;
    let arrays = successors(Some(ty).filter(is_array), |ty| Some(ty.element()).filter(is_array));
    Variable {
        name,
        space: value.ty().space().unwrap_or_default(),
        size: constants.layout.size(ty),
        align: if value.alignment() == 0 { constants.layout.align(ty) } else { value.alignment().into() },
        dimensions: arrays.map(llvm::Type::array_length).collect(),
        absolute: value.metadata("absolute_symbol").first().copied(),
        contents: constants.contents(value),
    }
}

fn kernel(function: Value, layout: &Layout) -> Kernel {
    let numbers = |key| -> Vec<u64> {
        function
            .attribute(key)
            .iter()
            .flat_map(|text| text.split(','))
            .flat_map(|n| n.trim().parse())
            .collect()
    };
    let size = |n: u64| n.clamp(1, MAX_GROUP_SIZE.into()) as u32;
    let features = function.attribute("target-features").unwrap_or_default();
    let chosen = [32, 64].into_iter().find(|size| features.contains(&format!("+wavefrontsize{size}")));
    Kernel {
        parameters: parameters(function, layout),
        lds_size: numbers("amdgpu-lds-size").first().copied(),
        id: function.metadata("llvm.amdgcn.lds.kernel.id").first().copied(),
        wave_size: chosen.or_else(|| function.attribute("target-cpu").map(|cpu| wave_size_of(&cpu))),
        required_group: <[u64; 3]>::try_from(function.metadata("reqd_work_group_size"))
            .ok()
            .map(|group| group.map(size))
            .filter(|group| group.iter().product::<u32>() <= MAX_GROUP_SIZE),
        group_range: match numbers("amdgpu-flat-work-group-size")[..] {
            [least, most] if least <= most => (size(least), size(most)),
            _ => (1, MAX_GROUP_SIZE),
        },
    }
}

fn parameters(kernel: Value, layout: &Layout) -> Vec<Parameter> {
    let mut end = 0u64;
    let parameter = |(value, index): (Value, u32)| {
        let pointee = kernel.parameter_pointee(index, "byref");
        let ty = pointee.unwrap_or(value.ty());
        let align = pointee.and_then(|_| kernel.parameter_align(index)).unwrap_or(layout.align(ty));
        let offset = end.next_multiple_of(align);
        end = offset + layout.size(ty).min(u32::MAX.into());
        let parts = layout.parts(ty).unwrap_or_default();
        Parameter { name: value.name(), parts, by_reference: pointee.is_some(), offset }
    };
    kernel.parameters().into_iter().zip(0..).map(parameter).collect()
}

/// The inputs that the `amdgpu-no-*` attributes of a function or a call deny.
fn denied(value: Value) -> Inputs {
    Input::ATTRIBUTES
        .iter()
        .filter(|(_, key)| value.attribute(key).is_some())
        .map(|(input, _)| input.bit())
        .sum()
}

fn dynamic_align(function: &Function, constants: &[Constant], variables: &[Variable]) -> Option<u64> {
    let mut seen = rustc_hash::FxHashSet::default();
    let mut work = function.constants.clone();
    let mut align = None;
    while let Some(id) = work.pop() {
        match constants[id as usize] {
            Constant::Expression(_, args) if seen.insert(id) => work.extend(args),
            Constant::Variable(id) if variables[id as usize].is_dynamic() => {
                align = align.max(Some(variables[id as usize].align));
            }
            _ => {}
        }
    }
    align
}
