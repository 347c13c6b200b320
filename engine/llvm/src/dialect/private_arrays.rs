//! Each back end has its own mind about which private arrays go to LDS. To get the frames that LLVM 22 would give,
//! its choice is carried out here, and the older back end is kept from making another.

use super::origin::CPU;
use crate::emit::{LDS_SIZE, frame_size, set_address};
use crate::raw::{FUNCTION, Mod, Opcode, OwnedBuilder, Val, attribute_kind};
use inkwell::targets::TargetMachineOptions;
use lds_model::types::space;
use std::ffi::CString;

/// `cpu` is that of kernels that name none.
pub fn settle(module: Mod, cpu: Option<&str>) -> Result<(), String> {
    // The sanitiser's module is left as it came, with variables that have no address.
    if module.has_flag("nosanitize_address") {
        return Ok(());
    }
    let is_optimised = |kernel: &Val| kernel.attribute(FUNCTION, attribute_kind("optnone")).is_none();
    let kernels = module.functions().filter(|function| function.is_kernel());
    let kernels: Vec<_> = kernels.filter(is_optimised).filter(|&kernel| has_private_arrays(kernel)).collect();
    let Some(first) = kernels.first() else { return Ok(()) };
    let cpu = first.string_attribute(CPU).or(cpu.map(String::from)).unwrap_or_default();
    let machine =
        module.machine(TargetMachineOptions::default().set_cpu(cpu.split(':').next().unwrap_or_default()))?;
    for kernel in kernels {
        let last = module.last_variable();
        kernel.run_pass(c"amdgpu-promote-alloca", &machine)?;
        let first_new = last.map_or(module.first_variable(), Val::next_variable);
        let moved: Vec<_> = std::iter::successors(first_new, |variable| variable.next_variable()).collect();
        let size = moved.iter().fold(frame_size(kernel), |end, &variable| place(module, variable, end));
        if !moved.is_empty() {
            kernel.set_string_attribute(LDS_SIZE, &size.to_string());
        }
        if has_private_arrays(kernel) {
            close_frame(module, kernel, size);
        }
    }
    Ok(())
}

fn has_private_arrays(kernel: Val) -> bool {
    kernel.first_block().is_some_and(|entry| entry.insts().any(|inst| inst.is(Opcode::LLVMAlloca)))
}

/// Puts a variable after a frame that has `end` bytes, and gives the new end.
fn place(module: Mod, variable: Val, end: u64) -> u64 {
    let (layout, ty) = (module.layout(), variable.value_type());
    let align = Some(variable.align()).filter(|&align| align > 0).unwrap_or(layout.align(ty));
    let address = end.next_multiple_of(align.into());
    set_address(variable, address);
    if !module.triple().contains("mesa3d") {
        variable.undefine();
    }
    address + layout.size(ty)
}

/// The back end takes an array of no size for dynamic LDS, and then moves nothing there. It emits nothing for it.
fn close_frame(module: Mod, kernel: Val, end: u64) {
    let name = CString::new([&kernel.raw_name()[..], b".lds.end"].concat()).unwrap_or_default();
    let marker = module
        .variable(&name)
        .unwrap_or_else(|| module.add_variable(module.context().int(8).array(0), &name, space::LDS));
    set_address(marker, end);
    if marker.first_use().is_none() {
        let builder = OwnedBuilder::new(module.context());
        let mut entry = kernel.first_block().into_iter().flat_map(|entry| entry.insts());
        entry.find(|inst| !inst.is(Opcode::LLVMAlloca)).inspect(|&inst| builder.before(inst));
        crate::emit::explicit_use(module, *builder, marker);
    }
}
