//! The AMDGPU back end. All of it is for a [`child`] process, whose module and options it changes.

use super::*;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMDiagnosticSeverity, support};
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{FileType, TargetMachine, TargetMachineOptions};
use std::ffi::c_void;

/// The back end for one processor, at `-O2`.
pub struct Backend {
    module: std::mem::ManuallyDrop<inkwell::module::Module<'static>>,
    machine: TargetMachine,
}

impl Backend {
    /// `options` are LLVM's own, as `llc` takes them.
    pub fn new(module: Mod, cpu: &str, options: &[&CStr]) -> Result<Self, String> {
        // Some errors arrive only here, while emission returns success.
        extern "C" fn on_diagnostic(info: LLVMDiagnosticInfoRef, _: *mut c_void) {
            // SAFETY: LLVM passes a live diagnostic.
            unsafe {
                if LLVMGetDiagInfoSeverity(info) == LLVMDiagnosticSeverity::LLVMDSError {
                    child::fail(String::from_raw(LLVMGetDiagInfoDescription(info)))
                }
            }
        }
        let machine = module.machine(TargetMachineOptions::default().set_cpu(cpu))?;
        machine.set_asm_verbosity(true);
        let arguments = Vec::from_iter([c"lds-opt"].iter().chain(options).map(|word| word.as_ptr()));
        // SAFETY: the strings outlive the call, and the module is live and is not freed here.
        let module = unsafe {
            support::LLVMParseCommandLineOptions(arguments.len() as i32, arguments.as_ptr(), c"".as_ptr());
            LLVMContextSetDiagnosticHandler(module.context().0, Some(on_diagnostic), std::ptr::null_mut());
            std::mem::ManuallyDrop::new(inkwell::module::Module::new(module.0))
        };
        Ok(Self { module, machine })
    }

    /// Runs passes that are spelled as for `opt -passes`.
    pub fn run(&self, passes: &str) -> Result<(), String> {
        let result = self.module.run_passes(passes, &self.machine, PassBuilderOptions::create());
        result.map_err(|error| error.to_string())
    }

    /// Runs `llc`'s passes on the module itself, and gives what they print.
    pub fn emit(&self) -> Result<Vec<u8>, String> {
        let buffer = self.machine.write_to_memory_buffer(&self.module, FileType::Assembly);
        Ok(buffer.map_err(|error| error.to_string())?.as_slice().to_vec())
    }
}
