//! Translates an LLVM module into a [`Program`]. Nothing else in the crate sees LLVM.

mod assembly;
mod body;
mod buffers;
mod calls;
mod constants;
mod instructions;
mod lanes;
mod llvm;
mod math;
mod matrix;
mod order;
mod sync;
mod types;
mod wide;

use std::iter::successors;

use inkwell::module::Module;

use self::body::{Body, Surroundings};
use self::constants::Constants;
use self::llvm::{LLVMOpcode, LLVMTypeKind, Layout, Value};
use crate::processor::Processor;
use crate::program::{Constant, Function, Input, Inputs, Kernel, Op, Parameter, Program, Variable, space};
use crate::run::{MAX_GROUP_SIZE, MAX_LDS};

/// The version of a module that states none.
const DEFAULT_CODE_OBJECT: u64 = 600;

impl Program {
    /// Translates a module that passes LLVM's verifier. An operation that the interpreter does not know
    /// matters only if a kernel executes it.
    pub fn from_module(module: &Module) -> Program {
        let layout = Layout::of(module);
        let (functions, variables) = (llvm::functions(module), llvm::variables(module));
        let mut constants = Constants::new(&layout);
        let surroundings = Surroundings {
            function_ids: functions.iter().copied().zip(0..).collect(),
            has_direct_loads: functions.iter().any(|function| sync::is_direct_load(&function.name())),
        };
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
                function =
                    Body::translate(value, bodies.next().unwrap_or_default(), &mut constants, &surroundings);
                function.variables = named_variables(&function, &constants.all);
                let named = function.variables.iter().map(|&id| &variables[id as usize]);
                function.dynamic_align = named.filter(|v| v.is_dynamic()).map(|v| v.align).max();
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
        let functions: Vec<_> = functions.collect();
        let lds = || variables.iter().filter(|variable| variable.space == space::LDS);
        let mut ops = functions.iter().flat_map(|function| &function.ops);
        Program {
            variable_ids: variables.iter().map(|variable| variable.name.clone()).zip(0..).collect(),
            placed_lds: lds()
                .filter_map(|v| v.absolute?.checked_add(v.size))
                .filter(|&end| end <= MAX_LDS)
                .max(),
            has_dynamic_lds: lds().any(|variable| variable.is_dynamic() && variable.absolute.is_none())
                || ops.any(|op| matches!(op, Op::Input { input: Input::StaticLdsSize, .. })),
            code_object: llvm::flag(module, "amdhsa_code_object_version").unwrap_or(DEFAULT_CODE_OBJECT),
            functions,
            variables,
            constants: constants.all,
        }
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
        align: constants.layout.variable_align(value),
        dimensions: arrays.map(llvm::Type::array_length).collect(),
        absolute: value.metadata("absolute_symbol").first().copied(),
        contents: constants.contents(value),
        is_internal: value.is_discardable() && !value.is_externally_initialized(),
        is_read: is_read(value),
        integer_bits: (ty.kind() == LLVMTypeKind::LLVMIntegerTypeKind).then(|| ty.width()),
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
    let processor = function.attribute("target-cpu").map(|cpu| Processor::named(&cpu));
    Kernel {
        parameters: parameters(function, layout),
        lds_size: numbers("amdgpu-lds-size").first().copied(),
        id: function.metadata("llvm.amdgcn.lds.kernel.id").first().copied(),
        processor: processor.unwrap_or_default(),
        wave_size: chosen.or(processor.map(Processor::wave_size)),
        required_group: <[u64; 3]>::try_from(function.metadata("reqd_work_group_size"))
            .ok()
            .map(|group| group.map(size))
            .filter(|group| group.iter().product::<u32>() <= MAX_GROUP_SIZE),
        group_range: match numbers("amdgpu-flat-work-group-size")[..] {
            [least, most] if least <= most => (size(least), size(most)),
            _ => (1, MAX_GROUP_SIZE),
        },
        // A limit of 0 means none.
        max_groups: <[u64; 3]>::try_from(numbers("amdgpu-max-num-workgroups"))
            .unwrap_or_default()
            .map(|most| u32::try_from(most).ok().filter(|&most| most > 0).unwrap_or(u32::MAX)),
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
        let is_used = value.users().next().is_some();
        Parameter { name: value.name(), parts, is_used, by_reference: pointee.is_some(), offset }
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

fn named_variables(function: &Function, constants: &[Constant]) -> Vec<u32> {
    let mut seen = rustc_hash::FxHashSet::default();
    let (mut work, mut variables) = (function.constants.clone(), Vec::new());
    while let Some(id) = work.pop() {
        match constants[id as usize] {
            Constant::Expression(_, args) if seen.insert(id) => work.extend(args),
            Constant::Variable(variable) if seen.insert(id) => variables.push(variable),
            _ => {}
        }
    }
    variables.sort_unstable();
    variables
}

fn is_read(variable: Value) -> bool {
    let mut work = vec![variable];
    while let Some(pointer) = work.pop() {
        for user in pointer.users() {
            match user.opcode() {
                Some(LLVMOpcode::LLVMGetElementPtr | LLVMOpcode::LLVMAddrSpaceCast) => work.push(user),
                Some(LLVMOpcode::LLVMStore) if user.operand(0) != pointer => {}
                _ => return true,
            }
        }
    }
    false
}
