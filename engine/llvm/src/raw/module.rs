//! Contexts and modules.

use super::*;
use inkwell::llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::transforms::pass_builder::LLVMRunPassesOnFunction;
use inkwell::llvm_sys::{bit_writer, debuginfo, error, ir_reader, target};
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{InitializationConfig, Target, TargetMachine, TargetMachineOptions, TargetTriple};
use std::ffi::c_void;
use std::iter::successors;
use std::ptr::null_mut;

/// Stands for the file in LLVM's messages. The real name would end up in the output.
const BUFFER: &CStr = c"<lds-opt input>";

impl Ctx {
    /// Drops the diagnostics that LLVM would print. Parse errors come back as values all the same.
    pub fn silence(self) {
        extern "C" fn ignore(_: LLVMDiagnosticInfoRef, _: *mut c_void) {}
        // SAFETY: the handler uses neither argument.
        unsafe { LLVMContextSetDiagnosticHandler(self.0, Some(ignore), null_mut()) }
    }

    /// Parses text or bitcode. An error is `LINE:COLUMN: error: ...` or ` error: ...`.
    pub fn parse(self, input: &[u8]) -> Result<Mod, String> {
        let (mut module, mut message) = (null_mut(), null_mut());
        // SAFETY: the buffer is a terminated copy, and the module is complete before it is freed.
        unsafe {
            let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(
                input.as_ptr().cast(),
                input.len(),
                BUFFER.as_ptr(),
            );
            let failed = ir_reader::LLVMParseIRInContext2(self.0, buffer, &mut module, &mut message) != 0;
            LLVMDisposeMemoryBuffer(buffer);
            if failed {
                let message: String = FromRaw::from_raw(message);
                return Err(message.replacen(&format!("{}:", BUFFER.to_string_lossy()), "", 1));
            }
            LLVMSetModuleIdentifier(module, c"".as_ptr(), 0);
            if bytes(|length| LLVMGetSourceFileName(module, length)) == BUFFER.to_bytes() {
                LLVMSetSourceFileName(module, c"".as_ptr(), 0);
            }
        }
        Ok(Mod(module))
    }
}

impl Mod {
    calls! {
        fn context() -> Ctx = LLVMGetModuleContext;
        fn triple() -> String = LLVMGetTarget;
        fn set_triple(triple: &CStr) = LLVMSetTarget;
        fn layout() -> Layout = target::LLVMGetModuleDataLayout;
        fn layout_text() -> String = LLVMGetDataLayoutStr;
        fn set_layout(layout: &CStr) = LLVMSetDataLayout;
        fn print() -> String = LLVMPrintModuleToString;
        fn copy() -> Mod = LLVMCloneModule;
        /// Frees a copy.
        fn dispose() = LLVMDisposeModule;
        fn debug_version() -> u32 = debuginfo::LLVMGetModuleDebugMetadataVersion;
        /// Whether there was any.
        fn strip_debug_info() -> bool = debuginfo::LLVMStripModuleDebugInfo;
        fn first_variable() -> Option<Val> = LLVMGetFirstGlobal;
        fn last_variable() -> Option<Val> = LLVMGetLastGlobal;
        fn first_alias() -> Option<Val> = LLVMGetFirstGlobalAlias;
        fn first_function() -> Option<Val> = LLVMGetFirstFunction;
    }

    pub fn variables(self) -> impl Iterator<Item = Val> {
        successors(self.first_variable(), |variable| variable.next_variable())
    }

    pub fn aliases(self) -> impl Iterator<Item = Val> {
        successors(self.first_alias(), |alias| alias.next_alias())
    }

    pub fn functions(self) -> impl Iterator<Item = Val> {
        successors(self.first_function(), |function| function.next_function())
    }

    /// Adds a line to the module's own assembly.
    pub fn append_assembly(self, line: &str) {
        // SAFETY: the length is the line's.
        unsafe { LLVMAppendModuleInlineAsm(self.0, line.as_ptr().cast(), line.len()) }
    }

    pub fn has_flag(self, name: &str) -> bool {
        // SAFETY: the length is the name's.
        !unsafe { LLVMGetModuleFlag(self.0, name.as_ptr().cast(), name.len()) }.is_null()
    }

    pub fn has_current_debug_version(self) -> bool {
        // SAFETY: it returns a constant.
        self.debug_version() == unsafe { debuginfo::LLVMDebugMetadataVersion() }
    }

    pub fn verify(self) -> Result<(), String> {
        let mut message = null_mut();
        // SAFETY: with this action, the verifier neither prints nor aborts.
        let failed = unsafe {
            LLVMVerifyModule(self.0, LLVMVerifierFailureAction::LLVMReturnStatusAction, &mut message)
        };
        let message: String = FromRaw::from_raw(message);
        if failed == 0 { Ok(()) } else { Err(message.trim_end().into()) }
    }

    /// The back end for the module's triple.
    pub fn machine(self, options: TargetMachineOptions) -> Result<TargetMachine, String> {
        Target::initialize_amd_gpu(&InitializationConfig::default());
        let triple = TargetTriple::create(&self.triple());
        let target = Target::from_triple(&triple).map_err(|error| error.to_string())?;
        Ok(target.create_target_machine_from_options(&triple, options).ok_or("code for this triple")?)
    }

    /// Runs one of the AMDGPU back end's passes.
    pub fn run_amdgpu_pass(self, pass: &str) -> Result<(), String> {
        let machine = self.machine(TargetMachineOptions::default())?;
        // SAFETY: the module is live, and is not freed here.
        let module = std::mem::ManuallyDrop::new(unsafe { inkwell::module::Module::new(self.0) });
        module.run_passes(pass, &machine, PassBuilderOptions::create()).map_err(|error| error.to_string())
    }

    pub fn bitcode(self) -> Vec<u8> {
        // SAFETY: the buffer is copied before it is freed.
        unsafe {
            let buffer = bit_writer::LLVMWriteBitcodeToMemoryBuffer(self.0);
            let bitcode = bytes(|length| {
                *length = LLVMGetBufferSize(buffer);
                LLVMGetBufferStart(buffer)
            });
            LLVMDisposeMemoryBuffer(buffer);
            bitcode
        }
    }
}

impl Val {
    /// Runs a pass on this function alone.
    pub fn run_pass(self, pass: &CStr, machine: &TargetMachine) -> Result<(), String> {
        let options = PassBuilderOptions::create();
        // SAFETY: all arguments are live, and an error's message is copied before it is freed.
        unsafe {
            let failure =
                LLVMRunPassesOnFunction(self.0, pass.as_ptr(), machine.as_mut_ptr(), options.as_mut_ptr());
            if failure.is_null() {
                return Ok(());
            }
            let raw = error::LLVMGetErrorMessage(failure);
            let message = String::from_raw(raw.cast_const());
            error::LLVMDisposeErrorMessage(raw);
            Err(message)
        }
    }
}
